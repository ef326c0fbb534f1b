//! Telling formats apart: by content first, and then by extension.

use super::text::lines;
use super::{Format, plaintext, rle, table};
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
pub(super) fn text(start: &[u8], extension: Option<Format>) -> Result<Format> {
    let commented = || match lines(start).next()? {
        [b'#', b'C' | b'N' | b'O', ..] => Some(Format::Rle),
        [b'!', ..] => Some(Format::Cells),
        _ => None,
    };
    let unknown = || Error::invalid("its format is not recognised").with_remedy(Remedy::NameFormat);
    by_content(start, extension)?.or(extension).or_else(commented).ok_or_else(unknown)
}

/// The format that the lines of the text show, if they show one.
fn by_content(start: &[u8], extension: Option<Format>) -> Result<Option<Format>> {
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
    let format = match first {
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
        [b'P' | b'p', b'1'] | [b'P' | b'p', b'1', b'#' | b' ' | b'\t', ..] => Some(Format::Pbm),
        [b'P' | b'p', b'2' | b'3'] | [b'P' | b'p', b'2' | b'3', b'#' | b' ' | b'\t', ..] => {
            Some(Format::Pgm)
        }
        // Only the name can say that two columns of numbers are coordinates.
        _ if extension == Some(Format::Coords) => extension,
        [b'[', ..] => Some(Format::Json),
        [b'{', ..] => {
            return Err(Error::invalid(
                "it is a JSON object; a board is a bare array of rows, such as [[0,1],[1,0]]",
            ));
        }
        _ if rle::is_runs(first) && !plaintext::is_row(first) => Some(Format::Rle),
        _ if data().any(plaintext::is_row) && lines().any(|line| line.starts_with(b"#P ")) => {
            Some(Format::Life)
        }
        _ if is_plaintext(start, extension) => Some(Format::Cells),
        _ => table::detect(start).or_else(|| data().any(rle::is_runs).then_some(Format::Rle)),
    };
    Ok(format)
}

/// Whether the text is rows of `.` and `O`, and not named as a table of them.
fn is_plaintext(start: &[u8], extension: Option<Format>) -> bool {
    let rows: Vec<_> = lines(start).filter(|line| plaintext::is_row(line)).collect();
    let commented = lines(start).any(|line| line.starts_with(b"!"));
    let has_hash_rows = lines(start).any(plaintext::is_hash_row);
    let numeric = lines(start).any(|line| line.iter().all(|byte| b"01,; \t".contains(byte)));
    let same_length = rows.iter().all(|row| row.len() == rows[0].len());
    let tabular = numeric || same_length && matches!(extension, Some(Format::Text | Format::Csv));
    !rows.is_empty()
        && !has_hash_rows
        && (commented || extension == Some(Format::Cells) || !tabular)
}
