//! `.cells`: rows of `.` and `O`, under comments that start with `!`.

use std::io::Write;

use super::codec::{Codec, Contents, Facts, Kind, Source, matrix_length};
use super::drawing::Drawing;
use super::raster::CellEncoder;
use super::scanner::{Scanner, WINDOW};
use super::text::{has_gaps, is_blank, is_pictorial, lines, trim};
use crate::error::{Error, Remedy, Result};
use crate::universe::{Note, Universe};

pub(super) const CODEC: Codec = Codec {
    names: &["cells", "plaintext"],
    kind: Kind::Pattern,
    signature: None,
    read,
    write,
    least_length: matrix_length::<8>,
};

const NAME: &str = "Name:";
const AUTHOR: &str = "Author:";

fn is_cell(byte: u8) -> bool {
    matches!(byte, b'.' | b'O' | b'o' | b'*')
}

/// Whether a line has cells and nothing else, before any comment.
pub(super) fn is_row(line: &[u8]) -> bool {
    let row = trim(line.split(|&byte| byte == b'!' || byte == b'#').next().unwrap_or_default());
    !row.is_empty() && row.iter().all(|&byte| is_cell(byte) || is_blank(byte))
}

/// Whether a line is a row of a table of `#` and `.`.
pub(super) fn is_hash_row(line: &[u8]) -> bool {
    line.contains(&b'#')
        && line.contains(&b'.')
        && trim(line).iter().all(|byte| b"#. ".contains(byte))
}

/// Whether a line is words, and not a row with a typing mistake in it.
fn is_prose(line: &[u8]) -> bool {
    !is_row(line)
        && !is_pictorial(line)
        && 2 * line.iter().filter(|&&byte| is_cell(byte)).count() < trim(line).len()
}

fn read(input: &mut Scanner<'_>, source: &Source<'_>) -> Result<Contents> {
    let start = input.ahead(WINDOW)?;
    if has_gaps(start, is_row) && !lines(start).any(|line| is_row(line) && line.contains(&b'.')) {
        return Err(Error::invalid(
            "its rows have spaces and no dots, so a space may or may not be a dead cell; write dead cells as `.`",
        ));
    }

    let mut drawing = Drawing::new(source, Facts::default())?;
    let mut line = Vec::new();
    let mut width = 0;
    let mut height = 0;
    // This runs ahead of `height` over blank lines, which are rows only if another row follows.
    let mut next_y = 0;
    // Text below the rows is a footer, unless another row follows it.
    let mut error_if_more_rows = None;
    while let Some(first) = input.skip(|byte| is_blank(byte) && byte != b'\n')? {
        if first == b'\n' {
            input.advance(1);
            next_y += 1;
        } else if is_hash_row(input.line_ahead()?) {
            return Err(input
                .fault("in this format `#` starts a comment")
                .with_remedy(Remedy::ReadAsText));
        } else if first == b'!' || first == b'#' || is_prose(input.line_ahead()?) {
            input.line(&mut line)?;
            if height == 0 {
                next_y = 0;
            } else if !matches!(first, b'!' | b'#') && error_if_more_rows.is_none() {
                error_if_more_rows =
                    Some(input.fault("this text is among the rows; start it with `!`"));
            }
            let (kind, text) =
                note(line.strip_prefix(b"!").or(line.strip_prefix(b"#")).unwrap_or(&line));
            drawing.facts.notes.add(kind, text)?;
        } else if let Some(error) = error_if_more_rows {
            return Err(error);
        } else {
            width = width.max(read_row(input, &mut drawing, 0, next_y as i64)?);
            next_y += 1;
            height = next_y;
        }
    }
    drawing.facts.extent = Some((width, height));
    drawing.finish()
}

fn note(text: &[u8]) -> (Note, &[u8]) {
    for (kind, label) in [(Note::Name, NAME), (Note::Author, AUTHOR)] {
        if text.get(..label.len()).is_some_and(|start| start.eq_ignore_ascii_case(label.as_bytes()))
        {
            return (kind, text[label.len()..].trim_ascii_start());
        }
    }
    (Note::Comment, text.strip_prefix(b" ").unwrap_or(text))
}

/// Draws the rest of the line from (`x`, `y`), and returns its number of cells.
pub(super) fn read_row(
    input: &mut Scanner<'_>,
    drawing: &mut Drawing,
    x: i64,
    y: i64,
) -> Result<u64> {
    let mut cells = 0u64;
    let mut word = 0;
    while let Some(byte) =
        input.skip(|byte| is_blank(byte) && byte != b'\n')?.filter(|&byte| is_cell(byte))
    {
        input.advance(1);
        word |= u64::from(byte != b'.') << (cells % 64);
        cells += 1;
        if cells.is_multiple_of(64) {
            drawing.or_word(x.saturating_add_unsigned(cells - 64), y, word)?;
            word = 0;
        }
    }
    if !matches!(input.peek()?, None | Some(b'\n' | b'!' | b'#')) {
        return Err(input.unexpected("`.` for a dead cell, or `O` or `*` for a live one"));
    }
    input.line(&mut Vec::new())?;
    drawing.or_word(x.saturating_add_unsigned(cells / 64 * 64), y, word)?;
    Ok(cells)
}

/// A board is written whole, so that it goes back to the same place on a board of its size.
fn write(universe: &Universe, out: &mut dyn Write) -> Result<()> {
    for (kind, text) in universe.notes.iter() {
        let label = match kind {
            Note::Name => NAME,
            Note::Author => AUTHOR,
            Note::Comment => "",
        };
        writeln!(out, "{}", format!("!{label} {text}").trim_end())?;
    }
    CellEncoder::new([*b".", *b"O"]).write_lines(&universe.cells, out)
}
