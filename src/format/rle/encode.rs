//! Writing a pattern as runs, cropped to its live cells.

use std::io::Write;
use std::ops::Range;

use super::runs::{Runs, token};
use crate::cells::Board;
use crate::error::Result;
use crate::format::pipeline::{Piece, Pipeline};
use crate::geometry::Rect;
use crate::universe::{Note, Notes, Universe};

/// The longest line that the format recommends.
const LONGEST_LINE: usize = 70;
const BUFFER: usize = 1 << 16;
/// A thread spells about this many words at a time. Longer rows are left to one thread.
const BAND_WORDS: usize = 1 << 15;

/// A live run and the dead one or the new row before it take a byte each at least. Only a tree is worth counting.
pub(super) fn least_length(universe: &Universe) -> Result<u128> {
    let runs_after_dead = |row: u32| (row & !row << 1).count_ones();
    Ok(universe.cells.as_tree().map_or(0, |tree| 2 * tree.sum(runs_after_dead)))
}

pub(crate) fn write(universe: &Universe, out: &mut dyn Write) -> Result<()> {
    let cells = &universe.cells;
    let (bounds, origin) = match cells.bounding_box() {
        Some(bounds) => (bounds, cells.origin()),
        None => Default::default(),
    };
    write!(out, "#CXRLE Pos={},{}", origin.0 + bounds.x, origin.1 + bounds.y)?;
    if universe.generation > 0 {
        write!(out, " Gen={}", universe.generation)?;
    }
    writeln!(out)?;
    write_notes(&universe.notes, out)?;
    let rule = universe.rule.with_suffix(cells.shape());
    writeln!(out, "x = {}, y = {}, rule = {rule}", bounds.width, bounds.height)?;

    let mut lines = Lines { out, buffer: Vec::new(), column: 0 };
    match cells.as_board().filter(|board| board.size().stride() <= BAND_WORDS) {
        Some(board) => write_bands(board, bounds, universe.workspace.budget(), &mut lines)?,
        None => {
            let mut runs = Runs::default();
            runs.restart(bounds.x);
            cells.live_words(|x, y, word| {
                runs.add(x, y, word);
                if runs.len() >= BUFFER { lines.add(runs.take()) } else { Ok(()) }
            })?;
            runs.end_run();
            lines.add(runs.take())?;
        }
    }
    lines.add(b"!")?;
    lines.buffer.push(b'\n');
    Ok(lines.out.write_all(&lines.buffer)?)
}

/// Some rows of a board, and their runs.
#[derive(Default)]
struct Band<'a> {
    board: Option<&'a Board>,
    rows: Range<usize>,
    runs: Runs,
}

impl Piece for Band<'_> {
    fn work(&mut self) {
        let Some(board) = self.board else { return };
        let stride = board.size().stride();
        let _released = board.pager().scan(self.rows.start * stride..self.rows.end * stride);
        for y in self.rows.clone() {
            for (index, &word) in (0..).zip(board.row(y)).filter(|(_, word)| **word != 0) {
                self.runs.add(64 * index, y as i64, word);
            }
        }
        self.runs.end_run();
    }
}

fn write_bands(board: &Board, bounds: Rect, budget: u64, lines: &mut Lines<'_>) -> Result<()> {
    let mut row = bounds.y;
    let mut drain = |band: &mut Band<'_>| {
        let Some((first, last)) = band.runs.rows else { return Ok(()) };
        if first > row {
            lines.add(token(first.abs_diff(row), b'$', &mut [0; 24]))?;
        }
        row = last;
        lines.add(band.runs.take())
    };
    // Runs take at most a byte a cell.
    let mut pipeline = Pipeline::<Band<'_>>::new(64 * BAND_WORDS, budget);
    let height = BAND_WORDS / board.size().stride();
    let bottom = bounds.bottom() as usize;
    for top in (bounds.y as usize..bottom).step_by(height) {
        let band = pipeline.add(&mut drain)?;
        band.board = Some(board);
        band.rows = top..bottom.min(top + height);
        band.runs.restart(bounds.x);
    }
    pipeline.finish(drain)
}

pub(crate) fn write_notes(notes: &Notes, out: &mut dyn Write) -> Result<()> {
    for (kind, text) in notes.iter() {
        let marker = match kind {
            Note::Name => "#N",
            Note::Author => "#O",
            Note::Comment => "#C",
        };
        writeln!(out, "{}", format!("{marker} {text}").trim_end())?;
    }
    Ok(())
}

/// Runs on their way out, in lines that break only between them.
struct Lines<'a> {
    out: &'a mut dyn Write,
    buffer: Vec<u8>,
    column: usize,
}

impl Lines<'_> {
    fn add(&mut self, mut runs: &[u8]) -> Result<()> {
        while self.column + runs.len() > LONGEST_LINE {
            let fitting = &runs[..LONGEST_LINE - self.column];
            let length = match *fitting {
                // Whether a soup's line ends in a count is too random to branch on.
                [.., before, last] if !(before.is_ascii_digit() & last.is_ascii_digit()) => {
                    fitting.len() - usize::from(last.is_ascii_digit())
                }
                _ => fitting.iter().rposition(|it| !it.is_ascii_digit()).map_or(0, |tag| tag + 1),
            };
            self.buffer.extend_from_slice(&runs[..length]);
            self.buffer.push(b'\n');
            self.column = 0;
            runs = &runs[length..];
        }
        self.buffer.extend_from_slice(runs);
        self.column += runs.len();
        if self.buffer.len() >= BUFFER {
            self.out.write_all(&self.buffer)?;
            self.buffer.clear();
        }
        Ok(())
    }
}
