//! From a stream to the right reader: through any compression, detection and the decoding of text.

use std::io::{self, Read};

use super::comments::{self, RuleComment};
use super::scanner::{Origin, Scanner, WINDOW};
use super::{Contents, Format, Source, compression, detect, markup, text};
use crate::error::{Error, Result, bytes};

/// Reads a stream to its end. `label` is the format that the caller has named, if `source` says
/// so, and otherwise the one that the file's extension suggests.
pub(crate) fn read(
    reader: impl Read,
    label: Option<Format>,
    mut source: Source<'_>,
) -> Result<(Format, Contents)> {
    let reporter = &source.workspace.reporter;
    let origin = source.file.zip(source.length);
    let origin =
        origin.map(|(it, length)| Origin { file: it.file, length, reporter, has_returns: None });
    let input = Scanner::with_origin(reporter.watch(reader, source.length), origin);
    let (mut input, compression) = compression::unpack(input)?;
    if let Some(compression) = compression {
        source.file = None;
        source.length =
            source.length.map(|length| length.saturating_mul(compression.greatest_expansion()));
    }
    let (format, contents) = match detect::binary(input.ahead(WINDOW)?, label, &source)? {
        Some(format) => {
            let mut contents = (format.codec().read)(&mut input, &source)?;
            contents.facts.warn_of_unskipped(source.skip_lines);
            (format, contents)
        }
        None => {
            input = text::decode(input)?;
            read_text(&mut input, label, &source)?
        }
    };
    if compression.is_some() {
        // The checksum is at the very end.
        io::copy(&mut input, &mut io::sink())
            .map_err(|error| Error::io("cannot read it", error))?;
    }
    Ok((format, contents))
}

/// All the bytes of a stream, unpacked, if there are no more than the `limit`.
pub(crate) fn read_whole(reader: impl Read, limit: u64) -> Result<Vec<u8>> {
    let (input, _) = compression::unpack(Scanner::new(reader))?;
    let mut whole = Vec::new();
    let read = input.take(limit.saturating_add(1)).read_to_end(&mut whole);
    if read.map_err(|error| Error::io("cannot read it", error))? as u64 > limit {
        return Err(Error::too_large(format!("it exceeds the limit of {}", bytes(limit))));
    }
    Ok(whole)
}

fn read_text(
    input: &mut Scanner<'_>,
    label: Option<Format>,
    source: &Source<'_>,
) -> Result<(Format, Contents)> {
    let named = label.filter(|_| source.named);
    skip_lines(input, source.skip_lines)?;
    if !named.is_some_and(Format::is_binary) {
        detect::check_text(input.ahead(WINDOW)?)?;
    }
    let has_cells = |text: &[u8]| detect::by_content(text, None, None).is_some();
    let outside_markup = markup::unwrap(input, has_cells)?;
    let first_line = input.line_number();
    let start = input.ahead(WINDOW)?;
    if start.len() < WINDOW && text::trim(start).is_empty() {
        return Err(Error::invalid("the file is empty"));
    }
    let format = match named {
        Some(named) => detect::named_text(start, named)?,
        None => detect::text(start, label, source.alive)?,
    };
    let rule = RuleComment::find(start, first_line);

    let mentioned = rule.as_ref().filter(|_| format.is_matrix()).and_then(RuleComment::rule);
    let source = Source { rule: source.rule.or(mentioned.as_ref()), ..*source };
    let mut contents = (format.codec().read)(input, &source)?;
    let facts = &mut contents.facts;
    facts.warnings.extend(outside_markup);
    if let Some(rule) = rule {
        rule.add_to(facts);
    }
    comments::warn_of_script(facts);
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
