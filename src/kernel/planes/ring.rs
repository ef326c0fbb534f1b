//! Where a wavefront keeps its rows. All places are in vectors.
//!
//! The memory has several *parts*, each a ring of rows with their ghosts: the live cells of even
//! generations, those of odd ones, and each bit of the ages.

use std::cell::Cell;
use std::ops::Range;

use super::decay::Cells;
use super::panel::Panel;
use crate::cells::plane_count;
use crate::kernel::code::row::Row;
use crate::kernel::code::stencil::Rows;
use crate::kernel::{Backend, Vector};
use crate::rule::Rule;

/// The rows that go through the generations together take about this many bytes.
const CHUNK_BYTES: usize = 20 << 10;
/// Parts that were whole pages apart would compete for the same lines of the cache.
const GAP: usize = 26;

#[derive(Clone, Copy)]
pub(super) struct Ring {
    pub columns: usize,
    pub planes: usize,
    /// The rows of a part, which are a power of two.
    pub slots: usize,
    /// The rows that are fed at once, which is an even number.
    pub chunk: usize,
    /// Whether the two bits of the ages swap their parts in each generation.
    swaps_ages: bool,
}

impl Ring {
    pub fn new(panel: &Panel, rule: &Rule, depth: usize, backend: Backend) -> Self {
        let planes = plane_count(rule.states());
        let chunk = (CHUNK_BYTES / (8 * panel.words * (planes + 1))).clamp(2, 32) & !1;
        let slots = (depth * rule.range() as usize + chunk + 2).next_power_of_two();
        let swaps_ages = rule.states() == 4 && rule.is_deterministic();
        Self { columns: panel.words / backend.words(), planes, slots, chunk, swaps_ages }
    }

    /// From one row to the next.
    #[inline(always)]
    pub fn pitch(self) -> usize {
        self.columns + 2
    }

    #[inline(always)]
    fn part_length(self) -> usize {
        self.slots * self.pitch() + GAP
    }

    pub fn vectors(self) -> usize {
        (self.planes + 1) * self.part_length()
    }

    /// The part in which a `plane` enters or leaves in this `generation`.
    #[inline(always)]
    pub fn part_of(self, plane: usize, generation: usize) -> usize {
        match plane {
            0 => generation % 2,
            _ if self.swaps_ages => 2 + (plane - 1 + generation) % 2,
            _ => 1 + plane,
        }
    }

    /// The first ghost of a `row` in one `part`.
    #[inline(always)]
    pub fn start(self, row: usize, part: usize) -> usize {
        part * self.part_length() + (row & (self.slots - 1)) * self.pitch()
    }

    /// Cuts `rows` where the ring wraps around.
    #[inline(always)]
    pub fn runs(self, rows: Range<usize>) -> [Range<usize>; 2] {
        let wrap = rows.end.min((rows.start | (self.slots - 1)) + 1);
        [rows.start..wrap, wrap..rows.end]
    }

    #[inline(always)]
    pub fn row<V>(self, memory: &[Cell<V>], row: usize, part: usize) -> &[Cell<V>] {
        &memory[self.start(row, part) + 1..][..self.columns]
    }

    /// The live cells of a `row`.
    #[inline(always)]
    pub fn with_ghosts<V: Vector>(
        self,
        memory: &[Cell<V>],
        row: usize,
        generation: usize,
    ) -> Row<'_, V> {
        Row::of_vectors(&memory[self.start(row, generation % 2)..][..self.pitch()])
    }

    /// One of the [`runs`](Self::runs) on its way to this `generation`, with the ghosts between its rows.
    #[inline(always)]
    pub fn cells<V>(
        self,
        memory: &[Cell<V>],
        rows: Range<usize>,
        generation: usize,
    ) -> Cells<'_, V> {
        let length = (rows.len() * self.pitch()).saturating_sub(2);
        let from = |part| memory.get(self.start(rows.start, part) + 1..).unwrap_or_default();
        Cells {
            live: &from(1 - generation % 2)[..length],
            next: &from(generation % 2)[..length],
            ages: from(2),
            pitch: self.part_length(),
        }
    }
}

/// The rows that a routine takes for each pair of some rows of a generation.
pub(super) struct Pairs<'a, V> {
    ring: Ring,
    /// The parts of the generation before, and of this one.
    old: &'a [Cell<V>],
    new: &'a [Cell<V>],
    rows: Range<usize>,
}

impl<'a, V: Vector> Pairs<'a, V> {
    #[inline(always)]
    pub fn new(ring: Ring, memory: &'a [Cell<V>], rows: Range<usize>, generation: usize) -> Self {
        let part =
            |generation: usize| &memory[ring.start(0, generation % 2)..][..ring.part_length()];
        Self { ring, old: part(generation - 1), new: part(generation), rows }
    }
}

impl<'a, V: Vector> Iterator for Pairs<'a, V> {
    type Item = Rows<Row<'a, V>>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let Self { ring, old, new, rows: Range { start: y, end } } = *self;
        if y >= end {
            return None;
        }
        self.rows.start += 2;
        let old = |row| ring.with_ghosts(old, row, 0);
        let new = |row| ring.with_ghosts(new, row, 0);
        Some([new(y), new(y + 1), old(y - 1), old(y), old(y + 1), old(y + 2)])
    }
}
