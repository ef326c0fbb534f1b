//! Telling formats apart: by content first, and then by extension.

use infer::MatcherType;

use super::codec::Source;
use super::literal::{self, cell_objects};
use super::preamble::Numbers;
use super::scanner::WINDOW;
use super::text::{self, lines};
use super::value::Alive;
use super::{Format, mcell, plaintext, rle, table};
use crate::error::{Error, Remedy, Result};
use crate::geometry::Size;
use crate::object::apgcode::is_code;

/// The binary format of a file that begins with `start`, which is a whole window or all of it.
/// `label` is the format that the caller or the extension names.
pub(super) fn binary(
    start: &[u8],
    label: Option<Format>,
    source: &Source<'_>,
) -> Result<Option<Format>> {
    let is_signed =
        |format: &Format| format.codec().signature.is_some_and(|matches| matches(start));
    match (Format::ALL.iter().copied().find(is_signed), label.filter(|_| source.named)) {
        (_, Some(Format::Raw)) => Ok(label),
        (Some(found), Some(named)) if !named.is_binary() => Err(is_not(found, named)),
        (Some(found), named) => Ok(named.or(Some(found))),
        (None, None) if is_raw(start, label, source) => Ok(Some(Format::Raw)),
        (None, _) => {
            // The reader of a format with a signature says best that it is damaged. Netpbm may be text.
            let is_damaged = |format: &Format| {
                matches!(format, Format::Lgrid | Format::Png | Format::Npy | Format::Bmp)
                    && text::is_binary(start)
            };
            foreign(start).map_or(Ok(label.filter(is_damaged)), Err)
        }
    }
}

fn is_not(found: Format, named: Format) -> Error {
    Error::invalid(format!("its format is {found}, and not {named}"))
}

/// Raw cells are no text, and have their extension or the length of the caller's board.
fn is_raw(start: &[u8], extension: Option<Format>, source: &Source<'_>) -> bool {
    // Many states can be any bytes.
    if extension == Some(Format::Raw) && source.states() > 9 {
        return true;
    }
    let fits = |size: Size| size.cells().min(WINDOW as u128) == start.len().min(WINDOW) as u128;
    (extension == Some(Format::Raw) || source.size.is_some_and(fits))
        && text::is_binary(start)
        && foreign(start).is_none()
}

/// The error for a file of another program, with what to do about it.
fn foreign(start: &[u8]) -> Option<Error> {
    // Text can start with a short signature by chance, and so can bytes that are all cells or ages.
    let has_other_bytes = || start.iter().any(|byte| !matches!(byte, 0..32 | 255));
    let kind = infer::get(start)
        .filter(|kind| kind.extension() == "pdf" || text::is_binary(start) && has_other_bytes())?;
    let name = kind.mime_type().rsplit(['/', '-', '.']).next()?;
    let extension = kind.extension();
    Some(Error::invalid(match (kind.matcher_type(), extension) {
        (_, "gz" | "zst") => "it is compressed twice; unpack it once with gunzip or unzstd".into(),
        (_, "zip") => {
            "it is a zip archive (as .npz is); unpack it, or save it as .npy or CSV".into()
        }
        (_, "bz2" | "xz" | "lz4") => {
            format!("it is compressed with {name}; unpack it, or use gzip or zstd")
        }
        (_, "tar" | "7z" | "rar") => format!("it is a .{extension} archive; unpack it"),
        (MatcherType::Image, _) | (_, "pdf") => {
            format!("it is a {} image; convert it to a black-and-white PNG", name.to_uppercase())
        }
        (MatcherType::Doc, _) => "it is an Office document; save it as CSV".into(),
        _ => format!("it seems to be a .{extension} file, which holds no cells"),
    }))
}

/// Refuses decoded text that begins with `start` if it is not text after all.
pub(super) fn check_text(start: &[u8]) -> Result<()> {
    if text::is_binary(start) {
        return Err(Error::invalid(
            "it is not text, and has no signature that is known; if it is UTF-16, save it as UTF-8 \
             or with a byte-order mark, and if it is a byte a cell, give the size that it fills",
        ));
    }
    Ok(())
}

/// The reader for decoded text that begins with `start`, whose format the caller has `named`.
pub(super) fn named_text(start: &[u8], named: Format) -> Result<Format> {
    match netpbm_kind(lines(start).next().unwrap_or_default()) {
        // Its size would pass for a cell.
        Some(found) if !named.is_matrix() => Err(is_not(found, named)),
        _ if named == Format::Json && cell_objects::are_in(start) => Ok(Format::Coords),
        _ => Ok(named),
    }
}

/// The format whose plain form starts with this line.
fn netpbm_kind(line: &[u8]) -> Option<Format> {
    let [b'P' | b'p', kind @ b'1'..=b'3', rest @ ..] = line else { return None };
    let format = [Format::Pbm, Format::Pgm, Format::Ppm][usize::from(kind - b'1')];
    matches!(rest, [] | [b'#' | b' ' | b'\t', ..]).then_some(format)
}

/// The format of decoded text that begins with `start`.
pub(super) fn text(
    start: &[u8],
    extension: Option<Format>,
    alive: Option<&Alive>,
) -> Result<Format> {
    let commented = || match lines(start).next()? {
        [b'#', b'C' | b'N' | b'O', ..] => Some(Format::Rle),
        [b'!', ..] => Some(Format::Cells),
        _ => None,
    };
    let unknown = || {
        let error = Error::invalid("its format is not recognised");
        error.with_remedy(Remedy::NameFormat).with_remedy(Remedy::NameAlive)
    };
    let extension = extension.filter(|&format| format != Format::Raw);
    by_content(start, extension, alive).or(extension).or_else(commented).ok_or_else(unknown)
}

/// The format that the lines of the text show, if they show one.
pub(super) fn by_content(
    start: &[u8],
    extension: Option<Format>,
    alive: Option<&Alive>,
) -> Option<Format> {
    let lines = || lines(start);
    let data = || {
        lines().filter(|line| {
            !line.starts_with(b"#") && !line.starts_with(b"!") && !line.starts_with(b"//")
        })
    };
    let starts = |line: &[u8], prefix: &[u8]| {
        line.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
    };
    let is_life = |line: &[u8]| starts(line, b"#Life 1.0") || starts(line, b"#Life1.0");
    let first = data().next().unwrap_or_default();
    // A drawing in the letters `b` and `o` has neither of RLE's marks.
    let is_drawn = alive.is_some() && !start.contains(&b'$') && !first.contains(&b'!');
    match first {
        _ if start.contains(&0) => None,
        _ if lines().take(3).any(mcell::is_start) => Some(Format::Mcell),
        _ if lines().take(3).any(|line| starts(line, b"[M2]")) => Some(Format::Macrocell),
        _ if lines().any(rle::is_header)
            && !data().any(|line| {
                plaintext::is_row(line) && line.contains(&b'.') && !start.contains(&b'$')
            }) =>
        {
            Some(Format::Rle)
        }
        _ if lines().any(is_life) => Some(Format::Life),
        _ if is_code(text::unquote(first)) && data().count() == 1 => Some(Format::Apgcode),
        _ if netpbm_kind(first).is_some() => netpbm_kind(first),
        // Only the name can say that two columns of numbers are coordinates.
        _ if extension == Some(Format::Coords) => extension,
        // A script in brackets may follow the runs.
        _ if rle::is_runs(first) && first.contains(&b'$') => Some(Format::Rle),
        _ if literal::is_literal(start) && cell_objects::are_in(start) => Some(Format::Coords),
        [b'[' | b'{', ..] if literal::is_literal(start) => Some(Format::Json),
        _ if literal::is_literal(start) => Some(Format::Text),
        _ if plaintext::has_counts(start) => Some(Format::Cells),
        _ if rle::is_runs(first) && !plaintext::is_row(first) && !is_drawn => Some(Format::Rle),
        _ if data().any(plaintext::is_row) && lines().any(|line| line.starts_with(b"#P ")) => {
            Some(Format::Life)
        }
        _ if is_plaintext(start, extension, alive.is_some()) => Some(Format::Cells),
        _ => {
            table::detect(start, alive).or_else(|| data().any(rle::is_runs).then_some(Format::Rle))
        }
    }
}

/// Whether the text is rows of `.` and `O`, and neither named as a table nor in need of its grammar.
/// Other signs need the extension or the first line of `.cells`.
fn is_plaintext(start: &[u8], extension: Option<Format>, has_live_sign: bool) -> bool {
    let has_name = lines(start).next().is_some_and(|line| line.starts_with(b"!Name"));
    if (extension == Some(Format::Cells) || has_name) && plaintext::other_signs(start).is_some() {
        return true;
    }
    let rows: Vec<_> = lines(start).filter(|line| plaintext::is_row(line)).collect();
    let is_dead = rows.iter().all(|row| row.iter().all(|byte| b". ".contains(byte)));
    let may_draw = |line| plaintext::is_hash_row(line) || is_dead && plaintext::is_hashes(line);
    if rows.is_empty() || lines(start).any(may_draw) {
        return false;
    }
    let is_other_row = |line: &[u8]| {
        line.iter().all(|byte| b"0123456789,;.-_*@+OoXx \t".contains(byte))
            && !plaintext::is_row(line)
            && line.iter().any(|&byte| byte != b'-')
    };
    let is_table = lines(start).any(|line| is_other_row(line) || Numbers::of_line(line).is_some());
    let is_commented = lines(start).any(|line| line.starts_with(b"!"));
    if extension == Some(Format::Cells) || is_commented && (has_live_sign || !is_table) {
        return true;
    }
    // Without dots, a second sign or a space may be a dead cell.
    let has_dots = rows.iter().any(|row| row.contains(&b'.'));
    let is_solid = |line: &[u8]| line.trim_ascii_end().iter().all(|&byte| byte == rows[0][0]);
    let mut whole_rows = start.split(|&byte| byte == b'\n').filter(|line| plaintext::is_row(line));
    let same_length = rows.iter().all(|row| row.len() == rows[0].len());
    let is_named_table = same_length && matches!(extension, Some(Format::Text | Format::Csv));
    (has_dots || whole_rows.all(is_solid)) && !has_live_sign && !is_named_table && !is_table
}
