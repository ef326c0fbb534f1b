//! From a stream to the right reader: through gzip, detection and the decoding of text.

use std::io::{self, Read};

use super::scanner::{Scanner, WINDOW};
use super::{Contents, Format, Source, detect, gzip, png, text};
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
        input = Scanner::new(gzip::Decoder::new(input));
        source.file = None;
        source.length = source.length.map(|length| length.saturating_mul(png::GREATEST_EXPANSION));
    }
    let named = label.filter(|_| source.named);
    let signed = detect::binary(input.ahead(16)?)?.filter(|_| named.is_none_or(Format::is_binary));
    let format = match signed {
        Some(format) => named.unwrap_or(format),
        None => {
            input = text::decode(input);
            skip_lines(&mut input, source.skip_lines)?;
            recognise_text(input.ahead(WINDOW)?, named, label, &source)?
        }
    };
    let mut contents = (format.codec().read)(&mut input, &source)?;
    if signed.is_some() {
        contents.facts.warn_of_unskipped(source.skip_lines);
    }
    if compressed {
        // The checksum is at the very end.
        io::copy(&mut input, &mut io::sink())
            .map_err(|error| Error::io("cannot read it", error))?;
    }
    Ok((format, contents))
}

fn skip_lines(input: &mut Scanner<'_>, count: u64) -> Result<()> {
    for skipped in 1..=count {
        input.skip(|byte| byte != b'\n')?;
        if !input.accept(b'\n')? || input.peek()?.is_none() {
            let cause =
                format!("it ends at line {skipped}, so passing over {count} leaves nothing");
            return Err(Error::invalid(cause));
        }
    }
    Ok(())
}

/// The format of decoded text that begins with `start`.
fn recognise_text(
    start: &[u8],
    named: Option<Format>,
    extension: Option<Format>,
    source: &Source<'_>,
) -> Result<Format> {
    if start.len() < WINDOW && text::trim(start).is_empty() {
        return Err(Error::invalid("the file is empty"));
    }
    if !named.is_some_and(Format::is_binary) {
        text::check(start)?;
    }
    named.map_or_else(|| detect::text(start, extension, source.alive), Ok)
}
