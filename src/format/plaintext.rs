//! `.cells`: rows of `.` and `O`, under comments that start with `!`.

use std::io::Write;

use super::codec::{Codec, Contents, Facts, Kind, Source, matrix_length};
use super::drawing::Drawing;
use super::preamble::Skipped;
use super::raster::CellEncoder;
use super::scanner::{LINE_AHEAD, Scanner, WINDOW};
use super::text::{is_blank, is_pictorial, trim};
use super::value::Alive;
use crate::board::bits;
use crate::error::{Error, ErrorKind, Remedy, Result, WarningKind};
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
        && trim(line).iter().all(|byte| b"#. \t".contains(byte))
}

/// Whether the rest of a line starts with `#`, and is only that and dots.
pub(super) fn is_hashes(rest: &[u8]) -> bool {
    rest.starts_with(b"#") && trim(rest).iter().all(|byte| b"#.".contains(byte))
}

fn hash_is_no_cell(input: &Scanner<'_>) -> Error {
    input.fault("in this format `#` starts a comment").with_remedy(Remedy::ReadAsText)
}

/// How the characters of a row are read.
pub(super) struct Signs {
    /// The caller's sign for a live cell.
    alive: Option<u8>,
    /// Whether spaces stand between the cells. Otherwise each is a dead cell, as in Golly.
    is_spaced: bool,
}

impl Signs {
    pub fn new(alive: Option<Alive<'_>>) -> Result<Self> {
        Ok(Self { alive: alive.map(Alive::byte).transpose()?, is_spaced: false })
    }

    fn is_cell(&self, byte: u8) -> bool {
        is_cell(byte) || self.alive == Some(byte)
    }

    /// Whether a line is words, and not a row with a typing mistake in it.
    fn is_prose(&self, line: &[u8]) -> bool {
        if line.iter().fold(true, |all, &byte| all & is_cell(byte)) {
            return false;
        }
        let cells = line.iter().filter(|&&byte| self.is_cell(byte)).count();
        let others = line.iter().filter(|&&byte| !self.is_cell(byte) && !is_blank(byte)).count();
        others > 0 && !is_row(line) && !is_pictorial(line) && 2 * cells < trim(line).len()
    }

    /// Draws the rest of the line from (`x`, `y`), and returns its number of cells up to the last
    /// that is not a space.
    pub fn read_row(
        &self,
        input: &mut Scanner<'_>,
        drawing: &mut Drawing,
        x: i64,
        y: i64,
    ) -> Result<u64> {
        let mut cells = 0u64;
        while let Some((word, count @ 1..)) =
            input.ahead(64)?.first_chunk().map(|it| self.plain_run(it))
        {
            drawing.or_word(x.saturating_add_unsigned(cells), y, word)?;
            input.advance(count);
            cells += count as u64;
            if input.accept(b'\n')? {
                return Ok(cells);
            }
            if count < 64 {
                break;
            }
        }
        let x = x.saturating_add_unsigned(cells);
        Ok(cells + self.read_rest(input, drawing, x, y)?)
    }

    /// The cells with which some characters start, and how many there are.
    #[inline]
    fn plain_run(&self, characters: &[u8; 64]) -> (u64, usize) {
        let [first, second] = self.alive.map_or(*b"O*", |alive| [alive; 2]);
        let live = bits::from_flags(characters.map(|it| u8::from((it == first) | (it == second))));
        let dead = bits::from_flags(characters.map(|it| u8::from(it == b'.')));
        let count = (live | dead).trailing_ones() as usize;
        (live & bits::low_bits(count), count)
    }

    /// Like [`read_row`](Self::read_row), a character at a time.
    fn read_rest(
        &self,
        input: &mut Scanner<'_>,
        drawing: &mut Drawing,
        x: i64,
        y: i64,
    ) -> Result<u64> {
        let mut cells = 0u64;
        let mut length = 0;
        let mut word = 0;
        while let Some(byte) = input.peek()?.filter(|&byte| byte != b'\n') {
            // The second is the end of a no-break space.
            let is_space = matches!(byte, b' ' | 0xA0) && !self.is_spaced;
            if self.is_cell(byte) {
                let is_live = self.alive.map_or(byte != b'.', |alive| byte == alive);
                word |= u64::from(is_live) << (cells % 64);
                length = cells + 1;
            } else if !is_blank(byte) {
                break;
            }
            input.advance(1);
            if self.is_cell(byte) || is_space {
                cells += 1;
                if cells.is_multiple_of(64) {
                    drawing.or_word(
                        x.saturating_add_unsigned(cells - 64),
                        y,
                        std::mem::take(&mut word),
                    )?;
                }
            }
        }
        if !matches!(input.peek()?, None | Some(b'\n' | b'!' | b'#')) {
            return Err(input.unexpected("`.` for a dead cell, or `O` or `*` for a live one"));
        }
        if is_hashes(input.line_ahead()?) {
            return Err(hash_is_no_cell(input));
        }
        input.line(&mut Vec::new())?;
        drawing.or_word(x.saturating_add_unsigned(cells / 64 * 64), y, word)?;
        Ok(length)
    }
}

/// The rows in the first window of a file, without comments and the blanks at their right.
fn first_rows(start: &[u8]) -> Vec<&[u8]> {
    let rows = start.split(|&byte| byte == b'\n').filter(|line| is_row(line));
    let cells = rows.filter_map(|row| row.split(|byte| b"!#".contains(byte)).next());
    cells.map(<[u8]>::trim_ascii_end).collect()
}

/// Whether there are dots, and the same number of spaces between any two cells.
fn are_spaced(rows: &[&[u8]]) -> bool {
    let mut gaps = rows.iter().flat_map(|row| {
        let row = trim(row);
        row[1..].split_inclusive(|&byte| is_cell(byte)).map(<[u8]>::len)
    });
    let first = gaps.next().unwrap_or(0);
    first > 1 && gaps.all(|gap| gap == first) && rows.iter().any(|row| row.contains(&b'.'))
}

/// Whether the rows would be a full rectangle, but for spaces before some of them.
fn are_indented(rows: &[&[u8]]) -> bool {
    rows.iter().all(|row| trim(row).len() == trim(rows[0]).len())
        && rows.iter().any(|row| row.len() != rows[0].len())
        && rows.iter().any(|row| trim(row).starts_with(b"."))
}

fn read(input: &mut Scanner<'_>, source: &Source<'_>) -> Result<Contents> {
    let rows = first_rows(input.ahead(WINDOW)?);
    let signs = Signs { is_spaced: are_spaced(&rows), ..Signs::new(source.alive)? };
    let mut drawing = Drawing::new(source, Facts::default())?;
    if !signs.is_spaced && are_indented(&rows) {
        let cause = "some rows start with spaces, which are read as dead cells";
        drawing.facts.warn(WarningKind::Ambiguous, cause);
    }

    let mut line = Vec::new();
    let mut skipped = Skipped::default();
    let mut width = 0;
    let mut height = 0;
    // This runs ahead of `height` over blank lines, which are rows only if another row follows.
    let mut next_y = 0;
    // Text below the rows is a footer, unless another row follows it.
    let mut error_if_more_rows = None;
    while input.peek()?.is_some() {
        let ahead = input.line_ahead()?;
        let first = trim(ahead).first().copied();
        let is_comment = matches!(first, Some(b'!' | b'#')) && first != signs.alive;
        if first.is_none() && ahead.len() < LINE_AHEAD {
            input.line(&mut line)?;
            next_y += 1;
        } else if is_hash_row(ahead) && signs.alive != Some(b'#') {
            return Err(hash_is_no_cell(input));
        } else if is_comment || signs.is_prose(ahead) {
            input.line(&mut line)?;
            if height == 0 {
                next_y = 0;
            } else if !is_comment && error_if_more_rows.is_none() {
                error_if_more_rows =
                    Some(input.fault("this text is among the rows; start it with `!`"));
            }
            if !is_comment || height > 0 && line.len() > 1 && is_hashes(&line) {
                skipped.add(&line, || input.last_line_number());
            }
            let (kind, text) = note(&trim(&line)[usize::from(is_comment)..]);
            drawing.facts.notes.add(kind, text)?;
        } else if let Some(error) = error_if_more_rows {
            return Err(error);
        } else {
            let length =
                signs.read_row(input, &mut drawing, 0, next_y as i64).map_err(|error| {
                    let is_sign = error.kind() == ErrorKind::Invalid && source.alive.is_none();
                    if is_sign { error.with_remedy(Remedy::NameAlive) } else { error }
                })?;
            width = width.max(length);
            next_y += 1;
            height = next_y;
        }
    }
    drawing.facts.warnings.extend(skipped.into_warnings());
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
