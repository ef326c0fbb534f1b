//! The division of a board's width into panels: vertical slices, each as wide as a [`Ring`].
//!
//! A panel that does not span the board reads a margin on each side. Errors creep in from its ends
//! at one cell a generation, and are thrown away with the margin.

use std::ops::Range;

use super::constraints::Constraints;
use crate::geometry::bits;
use crate::kernel::{Ring, Sides};

/// The fixed cost of a row, for its ghost vectors and for starting the loop. Every cost here is
/// measured in the time that it takes to step one vector.
const ROW_OVERHEAD: f64 = 1.5;
/// A shorter row has too few gates to hide the instructions around them.
const LEAST_ROW_COST: f64 = 4.5;

/// The extra cost of joining the ends of a row that does not fill its ring.
const JOINING_COST: f64 = 0.75;

#[derive(Clone, Debug)]
pub(super) struct Panel {
    /// The vectors in a row of this panel's ring.
    pub columns: usize,
    pub sides: Sides,
    /// The words of a board's row that this panel computes.
    owned: Range<usize>,
    /// The owned words that no other panel reads.
    private: Range<usize>,
    /// Words of margin on the left, and on the right.
    margins: [usize; 2],
}

/// The cheapest panels for passes of `depth`.
pub(super) fn divide(limits: &Constraints, depth: usize) -> Vec<Panel> {
    let Constraints { size, joined, backend, .. } = *limits;
    let lanes = backend.words();
    let most = Ring::most_columns(backend);
    let stride = size.stride();
    let width = size.width() as usize;
    let margin = depth.div_ceil(64);
    // A plane's own edges need no margin.
    let outer = if joined { margin } else { 0 };
    let mut panels = Vec::new();
    let mut start = 0;
    while start < stride {
        let left = if start == 0 { outer } else { margin };
        let rest = left + stride - start + outer;
        let columns = cheapest(rest, 2 * margin, lanes, most).0;
        let (end, right) = match columns * lanes {
            words if words >= rest => (stride, outer),
            words => (start + words - left - margin, margin),
        };
        // A plane's right edge may fall inside the ring. The cells from there on must stay dead.
        let wall = width + 64 * left - 64 * start;
        let has_wall = !joined && wall < columns * lanes * 64;
        let sides = if has_wall { Sides::DeadFrom(wall) } else { Sides::Dead };
        // A margin that wraps round a partly filled last word reaches one word further.
        let shared = if end - start == stride { 0 } else { (margin + 1).min(end - start) };
        let private = start + shared..(end - shared).max(start + shared);
        panels.push(Panel { columns, sides, owned: start..end, private, margins: [left, right] });
        start = end;
    }

    // A ring that spans a torus can join its own ends, which may be cheaper than margins.
    let columns = stride.div_ceil(lanes).next_power_of_two();
    let (sides, extra) = if width == columns * lanes * 64 {
        (Sides::Joined, 0.0)
    } else {
        (Sides::JoinedAt(width), JOINING_COST)
    };
    let whole =
        vec![Panel { columns, sides, owned: 0..stride, private: 0..stride, margins: [0, 0] }];
    if joined && columns <= most && cost(&whole) + extra <= cost(&panels) { whole } else { panels }
}

/// Finds the cheapest panels that cover `words`, when each cut between two adds `overlap` words of
/// margin. Returns the columns of the first panel, and the cost of them all.
fn cheapest(words: usize, overlap: usize, lanes: usize, most: usize) -> (usize, f64) {
    let whole = words.div_ceil(lanes).next_power_of_two();
    if whole > most {
        return (most, f64::INFINITY);
    }
    let half = whole / 2;
    let cost = row_cost(whole);
    if half * lanes > 2 * overlap {
        let rest = cheapest(words - half * lanes + overlap, overlap, lanes, most).1;
        if row_cost(half) + rest < cost {
            return (half, row_cost(half) + rest);
        }
    }
    (whole, cost)
}

/// The time that these panels take for one row and generation, in vectors.
pub(super) fn cost(panels: &[Panel]) -> f64 {
    panels.iter().map(|panel| row_cost(panel.columns)).sum()
}

fn row_cost(columns: usize) -> f64 {
    (columns as f64 + ROW_OVERHEAD).max(LEAST_ROW_COST)
}

impl Panel {
    /// The words of a row that this panel reads, leaving aside any wrapping round.
    pub fn span(&self) -> Range<usize> {
        self.owned.start.saturating_sub(self.margins[0])..self.owned.end
    }

    /// Clips a range of the board's `columns` to this panel, and gives their positions in its ring.
    pub fn own_cells(&self, columns: Range<usize>) -> Range<usize> {
        let place = |x: usize| {
            x.clamp(64 * self.owned.start, 64 * self.owned.end) + 64 * self.margins[0]
                - 64 * self.owned.start
        };
        place(columns.start)..place(columns.end)
    }

    /// How many of its words other panels read.
    pub fn shared_words(&self) -> usize {
        self.owned.len() - self.private.len()
    }

    /// Copies this panel's cells and margins out of a board's row. The rest of `target` is stale,
    /// but too far away to matter.
    #[inline]
    pub fn gather(&self, target: &mut [u64], row: &[u64], width: usize, joined: bool) {
        let [left, right] = self.margins;
        let end = self.owned.end + right;
        if self.owned.start >= left && (!joined || right == 0 || 64 * end <= width) {
            let words = &row[self.owned.start - left..end.min(row.len())];
            let (used, unused) = target.split_at_mut(words.len());
            used.copy_from_slice(words);
            if let Some(wall) = unused.first_mut() {
                *wall = 0;
            }
            return;
        }
        let cells = 64 * (left + self.owned.len() + right);
        let mut from =
            (64 * (self.owned.start as i64 - left as i64)).rem_euclid(width as i64) as usize;
        let mut to = 0;
        while to < cells {
            let count = (cells - to).min(width - from);
            bits::copy(target, to, row, from, count);
            to += count;
            from = 0;
        }
    }

    /// Copies this panel's own cells into a board's row. Those that other panels have yet to read
    /// go to `held` instead, until [`release`](Self::release).
    #[inline]
    pub fn scatter(
        &self,
        source: &mut [u64],
        row: &mut [u64],
        held: &mut Vec<u64>,
        last_word_mask: u64,
    ) {
        let own = &mut source[self.margins[0]..][..self.owned.len()];
        if self.owned.end == row.len() {
            own[self.owned.len() - 1] &= last_word_mask;
        }
        let start = self.private.start - self.owned.start;
        let end = self.private.end - self.owned.start;
        row[self.private.clone()].copy_from_slice(&own[start..end]);
        held.extend(own[..start].iter().chain(&own[end..]));
    }

    /// Completes a row with the words that [`scatter`](Self::scatter) held back.
    #[inline]
    pub fn release(&self, row: &mut [u64], held: &mut impl Iterator<Item = u64>) {
        let shared = (self.owned.start..self.private.start).chain(self.private.end..self.owned.end);
        for (index, word) in shared.zip(held) {
            row[index] = word;
        }
    }
}
