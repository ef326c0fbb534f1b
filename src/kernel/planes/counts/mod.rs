//! The number of live cells in a neighbourhood of a longer range, kept up from row to row.
//!
//! Counts are integers of 8, 16 or 32 bits, whichever hold the neighbourhood, and wrap around freely.
//! A packed row that is read as such integers has cell `BITS · i + b` in bit `b` of the `i`th. So a
//! [`Grid`] has a line of integers for each `b`, and neither making it nor going back to bits moves
//! anything between the elements of a vector.

mod edges;
mod grid;
mod lines;
mod square;
#[cfg(test)]
mod tests;

use std::cell::Cell;
use std::ops::{Range, RangeInclusive};

use self::edges::Edges;
use self::grid::{Grid, repeated};
use self::lines::Line;
use self::square::Square;
use crate::kernel::code::row::Row;
use crate::kernel::{Aligned, Vector};
use crate::rule::{Larger, Neighbourhood};

/// The counts of one generation of one panel.
pub(super) struct Counter {
    grid: Grid,
    method: Method,
    memory: Aligned,
    /// The rows that have been added.
    rows: usize,
    /// A run of counts for birth and one for survival, as often as it takes to have them all.
    runs: Vec<[Run; 2]>,
}

enum Method {
    Square(Square),
    Edges(Edges),
}

/// The counts from `least` on.
#[derive(Clone, Copy, Default)]
struct Run {
    least: u32,
    length: u32,
}

/// A row that enters the neighbourhoods as their lowest. Unless it is one of the first, their middle row
/// follows, and the row for what the rule makes of that.
pub(super) type Rows<'a, V> = (&'a [Cell<V>], Option<[Row<'a, V>; 2]>);

impl Counter {
    /// The words of memory that one takes for rows of so many `words`, in vectors of so many `lanes`.
    pub fn words(rule: &Larger, words: usize, lanes: usize) -> usize {
        let grid = Grid::new(rule, words, lanes);
        match rule.neighbourhood {
            Neighbourhood::Moore => Square::words(grid),
            _ => Edges::words(rule, grid),
        }
    }

    pub fn new(rule: &Larger, words: usize, lanes: usize) -> Self {
        let grid = Grid::new(rule, words, lanes);
        let method = match rule.neighbourhood {
            Neighbourhood::Moore => Method::Square(Square::new(grid)),
            _ => Method::Edges(Edges::new(rule, grid)),
        };
        let run = |counts: &RangeInclusive<u32>| Run {
            least: *counts.start(),
            length: counts.end() - counts.start() + 1,
        };
        let pair = |index| {
            [&rule.birth, &rule.survival].map(|it| it.get(index).map(run).unwrap_or_default())
        };
        let runs = (0..rule.birth.len().max(rule.survival.len()).max(1)).map(pair).collect();
        let memory = Aligned::zeroed(Self::words(rule, words, lanes));
        Self { grid, method, memory, rows: 0, runs }
    }

    /// Starts again, with dead cells above the next row.
    pub fn clear(&mut self) {
        if std::mem::take(&mut self.rows) > 0 {
            self.memory.words().fill(0);
        }
    }

    /// Moves the neighbourhoods down through some `rows`, and writes at least the `needed` words of each.
    #[inline(always)]
    pub fn step<'a, V: Vector + 'a>(
        &mut self,
        rows: impl Iterator<Item = Rows<'a, V>>,
        needed: Range<usize>,
        zero: V,
    ) {
        macro_rules! with_bits {
            ($bits:literal) => {
                zero.outlined(
                    #[inline(always)]
                    move || self.step_with::<V, $bits>(rows, needed, zero),
                )
            };
        }
        match self.grid.bits {
            8 => with_bits!(8),
            16 => with_bits!(16),
            _ => with_bits!(32),
        }
    }

    #[inline(always)]
    fn step_with<'a, V: Vector + 'a, const BITS: usize>(
        &mut self,
        rows: impl Iterator<Item = Rows<'a, V>>,
        needed: Range<usize>,
        zero: V,
    ) {
        let memory = Cell::from_mut(self.memory.words()).as_slice_of_cells();
        let memory = Row::of_words(memory, memory.len() / V::WORDS, zero);
        let columns = needed.len().div_ceil(V::WORDS);
        let first = 8 * needed.start;
        for (entering, middle) in rows {
            match &mut self.method {
                Method::Square(square) => square.add::<V, BITS>(memory, entering),
                Method::Edges(edges) => edges.add::<V, BITS>(memory, entering, self.rows),
            }
            self.rows += 1;
            let Some([live, next]) = middle else { continue };
            let live = Line::new(live, size_of::<V>() + first, columns);
            let next = Line::new(next, size_of::<V>() + first, columns);
            for (index, &runs) in self.runs.iter().enumerate() {
                let verdict = Verdict::<V, BITS>::new(runs, live, next, index == 0, zero);
                match &self.method {
                    Method::Square(square) => square.decide(memory, first, self.rows, verdict),
                    Method::Edges(edges) => edges.decide(memory, first, verdict),
                }
            }
        }
    }
}

/// Tests counts against a run for birth and one for survival.
#[derive(Clone, Copy)]
struct Verdict<'a, V, const BITS: usize> {
    /// Adding this takes the run for birth to the lowest signed integers, which are those below its limit.
    offset: V,
    /// Adding this too does the same for survival.
    difference: V,
    limits: [V; 2],
    live: Line<'a, V>,
    next: Line<'a, V>,
    /// Whether `next` holds no earlier verdict.
    is_first: bool,
}

impl<'a, V: Vector, const BITS: usize> Verdict<'a, V, BITS> {
    #[inline(always)]
    fn new(
        [birth, survival]: [Run; 2],
        live: Line<'a, V>,
        next: Line<'a, V>,
        is_first: bool,
        zero: V,
    ) -> Self {
        let lowest = 1u32 << (BITS - 1);
        let offset = zero.splat(repeated::<BITS>(lowest.wrapping_sub(birth.least)));
        let difference = zero.splat(repeated::<BITS>(birth.least.wrapping_sub(survival.least)));
        let limit = |run: Run| repeated::<BITS>(lowest.wrapping_add(run.length));
        let limits = [zero.splat(limit(birth)), zero.splat(limit(survival))];
        Self { offset, difference, limits, live, next, is_first }
    }

    /// Adds to the flags for birth and survival those of the next bit, whose `counts` have the offset.
    #[inline(always)]
    fn test(&self, [births, survivals]: &mut [V; 2], counts: V) {
        // The optimiser would take the instruction that pushes flags apart.
        *births = births.push_flags::<BITS>(self.limits[0].greater::<BITS>(counts)).opaque();
        let counts = counts.add::<BITS>(self.difference);
        *survivals = survivals.push_flags::<BITS>(self.limits[1].greater::<BITS>(counts)).opaque();
    }

    #[inline(always)]
    fn write(&self, column: usize, [births, survivals]: [V; 2]) {
        let alive = self.live.get(column).select(survivals, births);
        self.next.set(column, if self.is_first { alive } else { alive | self.next.get(column) });
    }
}
