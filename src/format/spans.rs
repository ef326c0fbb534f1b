//! Stretches of rows with their places, which is how the pieces of a pattern's file hold cells.

use crate::error::Result;
use crate::geometry::Rect;
use crate::universe::Universe;

/// Cells that are added one by one share a span across up to this many words.
const LONGEST_GAP: usize = 8;

#[derive(Default)]
pub(super) struct Spans {
    /// Those of all the spans, one after another. More may follow.
    pub words: Vec<u64>,
    spans: Vec<Span>,
}

struct Span {
    /// The place of bit 0 of its first word.
    x: i64,
    y: i64,
    /// Where its words end.
    end: usize,
}

impl Spans {
    pub fn clear(&mut self) {
        self.words.clear();
        self.spans.clear();
    }

    /// How many words are in spans.
    pub fn len(&self) -> usize {
        self.spans.last().map_or(0, |span| span.end)
    }

    /// Makes the words from the last span up to `end` a new one.
    pub fn close(&mut self, x: i64, y: i64, end: usize) {
        self.spans.push(Span { x, y, end });
    }

    /// Adds a live cell, to the last span if it is in that or just after it.
    #[inline]
    pub fn add_cell(&mut self, x: i64, y: i64) {
        let start = self.spans.iter().nth_back(1).map_or(0, |before| before.end);
        let index = self.spans.last().filter(|last| last.y == y).and_then(|last| {
            let index = usize::try_from(x.checked_sub(last.x)? >> 6).ok()? + start;
            (index < last.end + LONGEST_GAP).then_some(index)
        });
        let index = index.unwrap_or_else(|| {
            self.close(x & !63, y, self.words.len());
            self.words.len()
        });
        if let Some(last) = self.spans.last_mut().filter(|last| last.end <= index) {
            last.end = index + 1;
            self.words.resize(last.end, 0);
        }
        self.words[index] |= 1 << (x & 63);
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (i64, i64, &[u64])> + ExactSizeIterator {
        self.spans.iter().enumerate().map(|(index, span)| {
            let start = self.spans[..index].last().map_or(0, |before| before.end);
            (span.x, span.y, &self.words[start..span.end])
        })
    }

    /// Gives `take` the live cells of a `universe`, which have these `bounds`, in reading order and
    /// about so many `words` at a time. Each span starts and ends with a word that has life.
    pub fn of_universe(
        universe: &Universe,
        bounds: Rect,
        words: usize,
        mut take: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let mut spans = Self::default();
        let mut reported = bounds.y;
        // Where the last span would go on.
        let mut next = None;
        universe.cells.visit_spans(&mut |x, y, row| {
            for (x, part) in (x..).step_by(64 * words).zip(row.chunks(words)) {
                let Some(first) = part.iter().position(|&word| word != 0) else { continue };
                let last = part.iter().rposition(|&word| word != 0).unwrap_or(first);
                let (x, part) = (x + 64 * first as i64, &part[first..=last]);
                spans.words.extend_from_slice(part);
                let follows = next.replace((x + 64 * part.len() as i64, y)) == Some((x, y));
                match spans.spans.last_mut().filter(|_| follows) {
                    Some(span) => span.end += part.len(),
                    None => spans.close(x, y, spans.words.len()),
                }
                if spans.words.len() >= words {
                    take(&mut spans)?;
                    spans.clear();
                    let rows = y.abs_diff(std::mem::replace(&mut reported, y));
                    universe.workspace.reporter.advance(rows as f64 / bounds.height as f64, 0)?;
                }
            }
            Ok(())
        })?;
        take(&mut spans)
    }
}
