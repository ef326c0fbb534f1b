//! Reading runs.
//!
//! In a soup no branch on the kind of a byte can be predicted, so the inner loop has none: a table
//! gives masks and factors that make one formula right for digits, blanks and both kinds of cell.

use super::header::{States, add_note};
use super::tags::Notation;
use crate::error::{Error, Result, WarningKind};
use crate::format::drawing::Drawing;
use crate::format::scanner::Scanner;
use crate::format::text::is_blank;
use crate::format::value::Alive;
use crate::geometry::bits::low_bits;

/// The inner loop does not check for overflow, so it stops when a count reaches this size.
const LARGE_COUNT: u64 = 1 << 32;

/// What one byte of input does in the inner loop.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Meaning {
    /// The pending count becomes `count * factor + digit`.
    factor: u64,
    digit: u64,
    /// All ones for a cell.
    cell: u64,
    /// All ones for a live cell.
    alive: u64,
}

const BLANK: Meaning = Meaning { factor: 1, digit: 0, cell: 0, alive: 0 };
const DEAD: Meaning = Meaning { factor: 0, digit: 0, cell: u64::MAX, alive: 0 };
const ALIVE: Meaning = Meaning { alive: u64::MAX, ..DEAD };
/// Any other byte. Its digit makes the count large, which ends the inner loop with no extra test.
const OTHER: Meaning = Meaning { digit: LARGE_COUNT, ..BLANK };

/// Each tag counts as [`OTHER`] until it is first met, so that it can be checked at no cost.
fn meanings_without_tags() -> [Meaning; 256] {
    std::array::from_fn(|byte| match byte as u8 {
        digit @ b'0'..=b'9' => Meaning { factor: 10, digit: u64::from(digit - b'0'), ..BLANK },
        byte if is_blank(byte) => BLANK,
        _ => OTHER,
    })
}

/// Where the next run goes, and what has been read but not drawn yet.
#[derive(Default)]
struct Cursor {
    x: i64,
    y: i64,
    /// The cells from (`x`, `y`) rightward that have not been drawn yet.
    word: u64,
    /// How many cells `word` holds, which is less than 64.
    filled: u64,
    /// The count that has been read for the next tag, or 0 if there is none.
    count: u64,
}

impl Cursor {
    /// Reads bytes until one needs more than the current word, and returns how many it read.
    #[inline]
    fn read_within_word(&mut self, bytes: &[u8], meanings: &[Meaning; 256]) -> usize {
        let Self { mut word, mut filled, mut count, .. } = *self;
        if count >= LARGE_COUNT {
            return 0;
        }
        let stopped_at = bytes.iter().position(|&byte| {
            let meaning = &meanings[usize::from(byte)];
            let end = filled + (count.max(1) & meaning.cell);
            let next_count = count * meaning.factor + meaning.digit;
            if end >= 64 || next_count >= LARGE_COUNT {
                return true;
            }
            word |= ((1 << end) - (1 << filled)) & meaning.alive;
            filled = end;
            count = next_count;
            false
        });
        self.word = word;
        self.filled = filled;
        self.count = count;
        stopped_at.unwrap_or(bytes.len())
    }

    fn take_count(&mut self) -> u64 {
        std::mem::take(&mut self.count).max(1)
    }

    fn flush(&mut self, drawing: &mut Drawing) -> Result<()> {
        drawing.or_word(self.x, self.y, std::mem::take(&mut self.word))?;
        self.x = self.x.saturating_add_unsigned(std::mem::take(&mut self.filled));
        Ok(())
    }

    /// Fails if a file that ends here with no `!` has not reached the last of its `rows`.
    fn check_unclosed(&self, rows: u64) -> Result<()> {
        let begun = self.y as u64 + u64::from(self.x > 0);
        let place = match begun {
            _ if self.count > 0 => "after a count".into(),
            _ if begun >= rows => return Ok(()),
            0 => "before its first row".into(),
            _ => format!("in row {begun} of the header's {rows}"),
        };
        Err(Error::invalid(format!("the file is cut short: it ends {place}, with no closing `!`")))
    }

    fn draw_run(&mut self, alive: u64, drawing: &mut Drawing) -> Result<()> {
        let length = self.take_count();
        self.flush(drawing)?;
        if length < 64 {
            self.word = low_bits(length as usize) & alive;
            self.filled = length;
            return Ok(());
        }
        drawing.or_run(self.x, self.y, length & alive)?;
        self.x = self.x.saturating_add_unsigned(length);
        Ok(())
    }
}

/// Draws the runs, for which the header has promised this many `rows`.
pub(super) fn runs(
    input: &mut Scanner<'_>,
    drawing: &mut Drawing,
    states: States,
    rows: u64,
    alive: Option<&Alive>,
) -> Result<()> {
    let mut meanings = meanings_without_tags();
    let mut notation = Notation::new(states, alive)?;
    let mut cursor = Cursor::default();
    let mut line = Vec::new();
    loop {
        let bytes = input.ahead(1)?;
        if bytes.is_empty() {
            cursor.flush(drawing)?;
            cursor.check_unclosed(rows)?;
            let cause = "there is no closing `!`, so the file may be cut short";
            drawing.facts.warn(WarningKind::Truncated, cause);
            return notation.finish(&mut drawing.facts);
        }
        let consumed = cursor.read_within_word(bytes, &meanings);
        let stopped_at = bytes.get(consumed).copied();
        input.advance(consumed);
        let Some(byte) = stopped_at else { continue };
        let meaning = &meanings[usize::from(byte)];
        match byte {
            _ if meaning.cell != 0 => {
                cursor.draw_run(meaning.alive, drawing).map_err(|error| input.locate(error))?
            }
            _ if meaning.digit != OTHER.digit => {
                let count = cursor
                    .count
                    .checked_mul(meaning.factor)
                    .and_then(|count| count.checked_add(meaning.digit));
                let count = count.filter(|&count| count <= i64::MAX as u64);
                cursor.count =
                    count.ok_or_else(|| input.fault("the run count exceeds the limit of 2^63"))?;
            }
            b'$' => {
                cursor.flush(drawing)?;
                cursor.x = 0;
                cursor.y = cursor.y.saturating_add_unsigned(cursor.take_count());
            }
            b'!' => {
                input.advance(1);
                cursor.flush(drawing)?;
                return notation.finish(&mut drawing.facts);
            }
            b'#' => {
                input.line(&mut line)?;
                add_note(&mut drawing.facts.notes, &line).map_err(|error| input.locate(error))?;
                continue;
            }
            _ if notation.has_tag(byte) => {
                let is_alive = notation.admit(byte, input)?;
                meanings[usize::from(byte)] = if is_alive { ALIVE } else { DEAD };
                continue;
            }
            b'F' if states == States::History => {
                return Err(input.fault("the boundary state `F` changes how the pattern evolves, so it cannot be read as two states"));
            }
            b'B'..=b'X' | b'p'..=b'y' => {
                return Err(input.unexpected("b or o: multi-state patterns cannot run"));
            }
            _ => return Err(input.unexpected("a count, b, o, $ or !")),
        }
        input.advance(1);
    }
}
