//! Telling formats apart: by content first, and then by extension.

use super::preamble::Numbers;
use super::text::lines;
use super::value::Alive;
use super::{Format, literal, plaintext, rle, table};
use crate::error::{Error, Remedy, Result};

pub(super) const GZIP: &[u8] = b"\x1F\x8B";

/// Signatures of files that people may try, with what to do about each.
const FOREIGN: [(&[u8], &str); 9] = [
    (GZIP, "it is compressed twice; unpack it once with gunzip"),
    (
        b"PK\x03\x04",
        "it is a zip archive (as .npz and .xlsx are); unpack it, or save it as .npy or CSV",
    ),
    (b"\xD0\xCF\x11\xE0", "it is an Office document; save it as CSV"),
    (b"BZh91", "it is compressed with bzip2; unpack it, or use gzip"),
    (b"\xFD7zXZ", "it is compressed with xz; unpack it, or use gzip"),
    (b"\x28\xB5\x2F\xFD", "it is compressed with zstd; unpack it, or use gzip"),
    (b"GIF8", "it is a GIF; convert it to PNG"),
    (b"\xFF\xD8\xFF", "it is a JPEG; convert it to a black-and-white PNG"),
    (b"#MCell", "it is an MCell file; save it as RLE in Golly"),
];

/// The format of a file that starts with a binary signature.
pub(super) fn binary(start: &[u8]) -> Result<Option<Format>> {
    if let Some((_, advice)) = FOREIGN.iter().find(|(signature, _)| start.starts_with(signature)) {
        return Err(Error::invalid(advice));
    }
    let is_signed =
        |format: &Format| format.codec().signature.is_some_and(|matches| matches(start));
    Ok(Format::ALL.iter().copied().find(is_signed))
}

/// The format of decoded text that begins with `start`.
pub(super) fn text(
    start: &[u8],
    extension: Option<Format>,
    alive: Option<Alive<'_>>,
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
    by_content(start, extension, alive).or(extension).or_else(commented).ok_or_else(unknown)
}

/// The format that the lines of the text show, if they show one.
fn by_content(start: &[u8], extension: Option<Format>, alive: Option<Alive<'_>>) -> Option<Format> {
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
        _ if lines().take(3).any(|line| starts(line, b"[M2]")) => Some(Format::Macrocell),
        _ if lines().any(rle::is_header)
            && !data().any(|line| {
                plaintext::is_row(line) && line.contains(&b'.') && !start.contains(&b'$')
            }) =>
        {
            Some(Format::Rle)
        }
        _ if lines().any(is_life) => Some(Format::Life),
        [b'P' | b'p', kind @ b'1'..=b'3']
        | [b'P' | b'p', kind @ b'1'..=b'3', b'#' | b' ' | b'\t', ..] => {
            Some([Format::Pbm, Format::Pgm, Format::Ppm][usize::from(kind - b'1')])
        }
        // Only the name can say that two columns of numbers are coordinates.
        _ if extension == Some(Format::Coords) => extension,
        [b'[' | b'{', ..] if literal::is_literal(start) => Some(Format::Json),
        _ if literal::is_literal(start) => Some(Format::Text),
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
fn is_plaintext(start: &[u8], extension: Option<Format>, has_live_sign: bool) -> bool {
    let rows: Vec<_> = lines(start).filter(|line| plaintext::is_row(line)).collect();
    if rows.is_empty() || lines(start).any(plaintext::is_hash_row) {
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
