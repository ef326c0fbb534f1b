//! Telling formats apart: by content first, and then by extension.

use super::text::trim;
use super::{Format, lgrid, rle};
use crate::error::{Error, Result};

/// The format of a file that starts with a binary signature.
pub(super) fn binary(start: &[u8]) -> Option<Format> {
    match start {
        _ if start.starts_with(lgrid::MAGIC) => Some(Format::Lgrid),
        [b'P', b'4', b'#' | b' ' | b'\t'..=b'\r', ..] => Some(Format::Pbm),
        [b'P', b'5'..=b'7', b'#' | b' ' | b'\t'..=b'\r', ..] => Some(Format::Pgm),
        _ => None,
    }
}

/// The format of decoded text that begins with `start`.
pub(super) fn text(start: &[u8], extension: Option<Format>) -> Result<Format> {
    let lines = || start.split(|&byte| byte == b'\n').map(trim).filter(|line| !line.is_empty());
    let first_data = lines().find(|line| !line.starts_with(b"#") && !line.starts_with(b"//"));
    let by_content = match first_data.unwrap_or_default() {
        [b'P' | b'p', b'1'] | [b'P' | b'p', b'1', b'#' | b' ' | b'\t', ..] => Some(Format::Pbm),
        [b'P' | b'p', b'2' | b'3'] | [b'P' | b'p', b'2' | b'3', b'#' | b' ' | b'\t', ..] => {
            Some(Format::Pgm)
        }
        [b'[', ..] => Some(Format::Json),
        line if rle::is_runs(line) || lines().any(rle::is_header) => Some(Format::Rle),
        _ => None,
    };
    by_content.or(extension).ok_or_else(|| {
        Error::invalid(format!(
            "its format is not recognised; name it with --from ({})",
            Format::list()
        ))
    })
}
