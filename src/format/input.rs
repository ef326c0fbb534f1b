//! From a stream to the right reader: through gzip, detection and the decoding of text.

use std::io::{self, Read};

use flate2::bufread::MultiGzDecoder;

use super::scanner::{Scanner, WINDOW};
use super::{Contents, Format, Source, detect, png, text};
use crate::error::{Error, Result};

/// Reads a stream to its end. `label` is the format that the caller has named, if `source` says
/// so, and otherwise the one that the file's extension suggests.
pub(crate) fn read(
    reader: impl Read,
    label: Option<Format>,
    mut source: Source<'_>,
) -> Result<(Format, Contents)> {
    let mut input = Scanner::new(reader);
    let compressed = input.ahead(2)?.starts_with(detect::GZIP);
    if compressed {
        input = Scanner::new(MultiGzDecoder::new(input));
        source.file = None;
        source.length = source.length.map(|length| length.saturating_mul(png::GREATEST_EXPANSION));
    }
    let named = label.filter(|_| source.named);
    let (mut input, format) = recognise(input, named, label)?;
    let contents = (format.codec().read)(&mut input, &source)?;
    if compressed {
        // The checksum is at the very end.
        io::copy(&mut input, &mut io::sink())
            .map_err(|error| Error::io("cannot read it", error))?;
    }
    Ok((format, contents))
}

/// Finds the format, and decodes the input if it is text.
fn recognise(
    mut input: Scanner<'_>,
    named: Option<Format>,
    extension: Option<Format>,
) -> Result<(Scanner<'_>, Format)> {
    let signed = detect::binary(input.ahead(16)?)?;
    if let Some(format) = signed.filter(|_| named.is_none_or(Format::is_binary)) {
        return Ok((input, named.unwrap_or(format)));
    }
    let mut input = text::decode(input);
    let start = input.ahead(WINDOW)?;
    if start.len() < WINDOW && text::trim(start).is_empty() {
        return Err(Error::invalid("the file is empty"));
    }
    if !named.is_some_and(Format::is_binary) {
        text::check(start)?;
    }
    let format = match named {
        Some(format) => format,
        None => detect::text(start, extension)?,
    };
    Ok((input, format))
}
