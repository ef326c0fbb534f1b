//! Some columns of a board with their margins, and where each of their cells comes from.

use std::ops::Range;

use crate::geometry::{Shape, Topology, bits};
use crate::rule::Rule;

/// The words of a row that keep the work on it in the L1 cache, woven and for a longer range.
const WOVEN_WORDS: usize = 64;
const PLAIN_WORDS: usize = 128;
/// A panel of a longer range is at least this many times as wide as a margin.
const LEAST_MARGINS: usize = 8;

/// Cells that lie side by side both in a panel and in the row that they come from.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub to: usize,
    pub from: usize,
    pub cells: usize,
}

/// A board's rows reach a panel as they are, except on a twisted or shifted board. There one more word
/// follows each, whose bits 0 and 1 are the cells beyond its left and right ends.
#[derive(Clone)]
pub(crate) struct Panel {
    /// The words of the board that it steps, and the index in a row of its own of the first of them.
    pub(super) own: Range<usize>,
    pub(super) start: usize,
    /// The words in such a row, which are whole vectors.
    pub(super) words: usize,
    /// Other cells are beyond the edge of a plane, or too far away to matter.
    pub(super) pieces: Vec<Piece>,
    /// Whether it is exactly a torus's row, whose ends are joined in every generation.
    pub(super) is_joined: bool,
}

impl Panel {
    /// The panels for `depth` generations of a board, in vectors of so many `lanes`.
    pub fn cover(shape: Shape, rule: &Rule, depth: usize, lanes: usize) -> Vec<Self> {
        let stride = shape.size.stride();
        let margin = (depth * rule.range() as usize).div_ceil(64);
        // Whole words are the quickest to copy, unless they go round a narrow board many times.
        let is_wide = shape.topology.is_flat() && shape.size.width() >= 64;
        let reach = if is_wide { 64 * margin } else { depth * rule.range() as usize };
        let is_woven = rule.range() == 1;
        let is_exact =
            shape.size.width().is_power_of_two() && shape.size.width() >= 64 * lanes as u64;
        if is_woven && is_exact && shape.topology == Topology::Torus && stride <= WOVEN_WORDS {
            return vec![Self { is_joined: true, ..Self::new(shape, 0..stride, 0, stride, 0) }];
        }
        // A woven row ends in dead cells by itself.
        let outer_margin = if is_woven && shape.topology == Topology::Plane { 0 } else { margin };
        let mut panels = Vec::new();
        let mut first = 0;
        while first < stride {
            let start = if first == 0 { outer_margin } else { margin };
            let rest = start + stride - first + outer_margin;
            let words = if is_woven {
                woven_words(rest, lanes, margin)
            } else {
                let widest = PLAIN_WORDS.max(LEAST_MARGINS * margin);
                let own = (stride - first).div_ceil((stride - first).div_ceil(widest));
                (own + 2 * margin).next_multiple_of(lanes)
            };
            let end = if words >= rest { stride } else { first + words - start - margin };
            panels.push(Self::new(shape, first..end, start, words, reach));
            first = end;
        }
        panels
    }

    fn new(shape: Shape, own: Range<usize>, start: usize, words: usize, reach: usize) -> Self {
        let width = shape.size.width() as i64;
        let left = 64 * (own.start as i64 - start as i64);
        let end = width.min(64 * own.end as i64) + reach as i64;
        let mut x = 64 * own.start as i64 - reach as i64;
        let mut pieces = Vec::new();
        while x < end {
            let from = x.rem_euclid(width);
            let cells = (width - from).min(end - x);
            let beyond = 64 * shape.size.stride() + usize::from(x > 0);
            let from = match shape.topology {
                _ if x == from => Some(from as usize),
                Topology::Torus => Some(from as usize),
                Topology::Plane => None,
                _ => Some(beyond),
            };
            pieces.extend(from.map(|from| Piece {
                to: (x - left) as usize,
                from,
                cells: cells as usize,
            }));
            x += cells;
        }
        Self { own, start, words, pieces, is_joined: false }
    }

    /// A row with the cells that come from the board.
    pub(super) fn open_cells(&self) -> Vec<u64> {
        self.marked(self.pieces.iter().map(|piece| piece.to..piece.to + piece.cells))
    }

    /// A row with the cells that it steps on a board of this `width`.
    pub(super) fn own_cells(&self, width: u64) -> Vec<u64> {
        let cells = (width as usize).min(64 * self.own.end) - 64 * self.own.start;
        self.marked(std::iter::once(64 * self.start..64 * self.start + cells))
    }

    fn marked(&self, runs: impl Iterator<Item = Range<usize>>) -> Vec<u64> {
        let full = vec![u64::MAX; self.words];
        let mut row = vec![0; self.words];
        runs.for_each(|run| bits::copy(&mut row, run.start, &full, 0, run.len()));
        row
    }
}

/// Copies the `pieces` of a `row`.
#[inline(always)]
pub(super) fn gather(pieces: &[Piece], source: &[u64], row: &mut [u64]) {
    for &Piece { to, from, cells } in pieces {
        match (to | from | cells) % 64 {
            0 if cells == 64 => row[to / 64] = source[from / 64],
            0 => row[to / 64..][..cells / 64].copy_from_slice(&source[from / 64..][..cells / 64]),
            _ => bits::copy(row, to, source, from, cells),
        }
    }
}

/// The words of the next woven panel, which are a power of two, when the `rest` would take so many.
fn woven_words(rest: usize, lanes: usize, margin: usize) -> usize {
    let words = rest.next_power_of_two().clamp(lanes, WOVEN_WORDS);
    // Two panels waste less than one that is a quarter empty, unless they are mostly margins.
    if 4 * rest < 3 * words && words / 2 >= lanes.max(16 * margin) { words / 2 } else { words }
}
