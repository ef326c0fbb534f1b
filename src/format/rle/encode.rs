//! Writing a pattern as runs, cropped to its live cells.

use std::io::Write;

use super::runs::Runs;
use crate::error::Result;
use crate::format::pipeline::{Buffer, Pipeline};
use crate::format::spans::Spans;
use crate::universe::{Note, Notes, Universe};

/// The longest line that the format recommends.
pub(super) const LONGEST_LINE: usize = 70;
/// A thread spells about this many words at a time.
const PIECE_WORDS: usize = 1 << 13;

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
    if universe.states() > 2 {
        return super::states::write(universe, bounds, out);
    }

    let mut lines = Lines { out, buffer: Buffer::default(), column: 0 };
    let mut drain = |piece: &mut Piece| lines.add(piece.text.take());
    // A word takes at most a byte a cell as runs, and half as much again as a span.
    let mut pipeline = Pipeline::new(96 * PIECE_WORDS, universe.workspace.budget(), Piece::spell);
    let mut runs = Runs::new(bounds.x, bounds.y);
    Spans::of_universe(universe, bounds, PIECE_WORDS, |spans| {
        let piece = pipeline.add(&mut drain)?;
        piece.runs = runs;
        runs.skip(spans);
        std::mem::swap(&mut piece.spans, spans);
        Ok(())
    })?;
    pipeline.finish(drain)?;
    let mut last = Buffer::default();
    runs.end_run(&mut last);
    last.push(b"!");
    lines.add(last.take())?;
    Ok(writeln!(lines.out)?)
}

#[derive(Default)]
struct Piece {
    /// As it is before these spans.
    runs: Runs,
    spans: Spans,
    text: Buffer,
}

impl Piece {
    fn spell(&mut self) {
        self.runs.add(&self.spans, &mut self.text);
    }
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
    buffer: Buffer,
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
            let line = self.buffer.room(LONGEST_LINE + 1);
            // A copy of a fixed size takes no call.
            match runs.first_chunk::<LONGEST_LINE>() {
                Some(longest) => line[..LONGEST_LINE].copy_from_slice(longest),
                None => line[..length].copy_from_slice(&runs[..length]),
            }
            line[length] = b'\n';
            self.buffer.keep(length + 1);
            self.column = 0;
            runs = &runs[length..];
        }
        self.buffer.push(runs);
        self.column += runs.len();
        Ok(self.out.write_all(self.buffer.take())?)
    }
}
