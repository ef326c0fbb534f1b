//! The rows of one panel, a vertical slice of the board, on their way through several
//! generations.
//!
//! A panel is fed in from the top, a batch of rows at a time. The newest batch is the front.
//!
//! Rows enter at generation 0 and leave `depth` generations on, `depth` rows behind the front. Row
//! `y` of generation `g` sits in slot `y − g` of a ring, so each new row overwrites the upper of the
//! three that made it, which nothing needs any more. Stepping a few rows through every generation
//! in turn keeps them in the L1 cache, and leaves behind just the two rows of each generation that
//! the next few rows will need. No row is computed twice.
//!
//! A slot holds a [woven](super::weave) row between two ghost vectors, which repeat the vector at
//! the other end moved by one element. Every vector then has its neighbours on either side.

use std::cell::Cell;
use std::ops::Range;

use super::popcount::Popcount;
use super::prefetch::Prefetch;
use super::rows::{RowWindows, step_any_rule, step_life};
use super::vector::Vector;
use super::weave::{Weave, weave, woven_position};
use super::{Aligned, Backend, Job, Kernel};
use crate::board::bits::low_bits;
use crate::rule::Circuit;

/// Rows stepped together should fill about this much of the L1 cache.
const BATCH_BYTES: usize = 28 << 10;

/// The most words in a row. A longer row would leave room for too few rows in a batch.
pub(super) const ROW_WORDS: usize = 256;

/// What lies to the left and right of a ring's rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sides {
    /// Dead cells.
    Dead,
    /// Dead cells, and the cell at this position is held dead too, which walls off those beyond.
    DeadFrom(usize),
    /// The other end of the row.
    Joined,
    /// The other end of a row that has only this many cells.
    JoinedAt(usize),
}

/// The circular buffer of rows in which a panel is stepped.
///
/// The caller fills in a batch of rows with [`row`](Self::row), calls [`advance`](Self::advance),
/// and reads back the rows that are [finished](Advance::finished). Rows are plain on the way in and
/// out, and woven only in between.
pub(crate) struct Ring {
    backend: Backend,
    /// Vectors in a row, a power of two.
    columns: usize,
    sides: Sides,
    /// The most rows in a front.
    pub batch: usize,
    slots: usize,
    memory: Aligned,
    pub census: Option<Census>,
}

/// One advance of the front.
#[derive(Clone)]
pub(crate) struct Advance {
    /// The rows that have just been filled in.
    pub front: Range<i64>,
    /// The number of generations that each row goes through.
    pub depth: usize,
    /// The rows wanted after the last generation. Earlier ones compute only what these depend on.
    pub wanted: Range<i64>,
    /// The rows that can hold life. The row on either side is held dead.
    pub habitable: Range<i64>,
}

/// The populations of a part of a ring's rows, in each generation of a pass.
pub(crate) struct Census {
    rows: Range<i64>,
    /// A mask of the cells in a row that are counted. It is woven, as the rows are.
    columns: Aligned,
    pub populations: Vec<u64>,
}

impl Advance {
    /// The wanted rows that this advance completes.
    pub fn finished(&self) -> Range<i64> {
        self.computed_rows(self.depth)
    }

    /// Whether every generation computes as many rows as the front has, with no wall among them.
    fn is_interior(&self) -> bool {
        let front = &self.front;
        let whole = |generation| {
            let lag = generation as i64;
            self.computed_rows(generation) == (front.start - lag..front.end - lag)
        };
        whole(1) && whole(self.depth)
    }

    /// The rows that this advance computes in `generation`. They lag one row further behind the
    /// front in each generation, and are limited to those that the wanted rows depend on.
    fn computed_rows(&self, generation: usize) -> Range<i64> {
        let front = &self.front;
        let lag = generation as i64;
        let margin = (self.depth - generation) as i64;
        (front.start - lag).max(self.wanted.start - margin).max(self.habitable.start)
            ..(front.end - lag).min(self.wanted.end + margin).min(self.habitable.end)
    }
}

impl Ring {
    /// The most vectors in a row.
    pub fn most_columns(backend: Backend) -> usize {
        (ROW_WORDS / backend.words()).min(64)
    }

    /// The rows that are best filled in at a time.
    pub fn batch(backend: Backend, columns: usize) -> usize {
        (BATCH_BYTES / Self::slot_bytes(backend, columns)).min(64) & !1
    }

    fn slot_bytes(backend: Backend, columns: usize) -> usize {
        (columns + 2) * backend.words() * 8
    }

    /// A ring needs two slots a generation, and one for each row of the front.
    pub fn bytes(backend: Backend, columns: usize, depth: usize, batch: usize) -> usize {
        (2 * depth + batch) * Self::slot_bytes(backend, columns)
    }

    pub fn new(backend: Backend, columns: usize, sides: Sides, depth: usize, batch: usize) -> Self {
        assert!(columns.is_power_of_two() && columns <= Self::most_columns(backend));
        let memory = Aligned::zeroed(Self::bytes(backend, columns, depth, batch) / 8);
        Self { backend, columns, sides, batch, slots: 2 * depth + batch, memory, census: None }
    }

    /// Counts the given cells of the given rows, in each generation of a pass of `depth`.
    pub fn start_census(&mut self, cells: Range<usize>, rows: Range<i64>, depth: usize) {
        let mut columns = Aligned::zeroed(self.columns * self.backend.words());
        for (index, word) in columns.words().iter_mut().enumerate() {
            let below = |x: usize| low_bits(x.saturating_sub(64 * index));
            *word = below(cells.end) & !below(cells.start);
        }
        self.backend.run(Weave(columns.words()));
        self.census = Some(Census { rows, columns, populations: vec![0; depth] });
    }

    /// The cells of row `y`, not woven. Pass generation 0 to fill the row in, and the last
    /// generation to read it once it is finished.
    #[inline]
    pub fn row(&mut self, y: i64, generation: usize) -> &mut [u64] {
        let slot = (y - generation as i64).rem_euclid(self.slots as i64) as usize;
        let words = self.backend.words();
        &mut self.memory.words()[(slot * (self.columns + 2) + 1) * words..][..self.columns * words]
    }

    /// Steps the rows of the front. Meanwhile `upcoming` is fetched into the cache.
    pub fn advance(&mut self, kernel: &mut Kernel, advance: &Advance, upcoming: Prefetch<'_>) {
        assert!(
            (advance.front.end - advance.front.start) as usize + 2 * advance.depth <= self.slots
        );
        match self.columns {
            1 => self.advance_as::<1>(kernel, advance, upcoming),
            2 => self.advance_as::<2>(kernel, advance, upcoming),
            4 => self.advance_as::<4>(kernel, advance, upcoming),
            8 => self.advance_as::<8>(kernel, advance, upcoming),
            16 => self.advance_as::<16>(kernel, advance, upcoming),
            32 => self.advance_as::<32>(kernel, advance, upcoming),
            _ => self.advance_as::<64>(kernel, advance, upcoming),
        }
    }

    fn advance_as<const COLUMNS: u32>(
        &mut self,
        kernel: &mut Kernel,
        advance: &Advance,
        upcoming: Prefetch<'_>,
    ) {
        self.backend.run(AdvanceJob::<COLUMNS> { ring: self, kernel, advance, upcoming });
    }
}

/// One advance of a ring. The row length is a constant so that the loops along a row unroll.
struct AdvanceJob<'a, const COLUMNS: u32> {
    ring: &'a mut Ring,
    kernel: &'a mut Kernel,
    advance: &'a Advance,
    upcoming: Prefetch<'a>,
}

impl<const COLUMNS: u32> Job for AdvanceJob<'_, COLUMNS> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self, zero: V) {
        let Self { ring, kernel, advance, mut upcoming } = self;
        // This also spares the compiler the combinations that no ring has.
        assert!(COLUMNS as usize * V::WORDS <= ROW_WORDS);
        let mut census = ring.census.take();
        let slots = Slots::<V, COLUMNS>::new(ring, zero);
        let front = &advance.front;
        upcoming.set_pace(advance.depth);

        let mut slot = slots.find(front.start);
        for _ in front.clone() {
            weave(slots.cells(slot));
            slots.apply_sides(slots.get(slot));
            slot = slots.after(slot);
        }
        let interior = advance.is_interior();
        let mut slot = slots.find(front.start);
        for generation in 1..=advance.depth {
            let mut count = (front.end - front.start) as usize;
            let lag = generation as i64;
            if interior {
                // One row higher and one generation later is two slots back.
                slot = slots.before(slots.before(slot));
            } else {
                let rows = advance.computed_rows(generation);
                slot = slots.find(rows.start - lag);
                count = rows.count();
            }
            slots.step(kernel, slot, count, &mut upcoming);
            if let Some(Census { rows, columns, populations }) = &mut census {
                let rows = rows.start.max(front.start - lag)..rows.end.min(front.end - lag);
                populations[generation - 1] += slots.population(
                    slots.find(rows.start - lag),
                    rows.count(),
                    zero.view(columns.words()),
                );
            }
            // The rows just outside the habitable ones are never computed, so their slots still
            // hold older rows and must be cleared.
            for wall in [advance.habitable.start - 1, advance.habitable.end] {
                if !interior && front.contains(&(wall + lag)) {
                    for cell in slots.get(slots.find(wall - lag)) {
                        cell.set(zero);
                    }
                }
            }
        }
        let mut slot = slots.find(advance.finished().start - advance.depth as i64);
        for _ in advance.finished() {
            weave(slots.cells(slot));
            slot = slots.after(slot);
        }
        ring.census = census;
    }
}

/// A ring seen as vectors. Slots are named by the index of their first vector.
struct Slots<'a, V, const COLUMNS: u32> {
    vectors: &'a [Cell<V>],
    /// Whether cells wrap round the ends of a whole slot, as under [`Sides::Joined`].
    joined: bool,
    /// The vector of a slot that holds the wall, and the wall's bit.
    wall: Option<(usize, V)>,
    /// The vector and bit of the last cell, under [`Sides::JoinedAt`]. The first ghost then repeats
    /// that cell, and the wall repeats the row's first cell instead of being dead.
    last_cell: Option<(usize, usize)>,
}

impl<'a, V: Vector, const COLUMNS: u32> Slots<'a, V, COLUMNS> {
    const LEN: usize = COLUMNS as usize + 2;

    #[inline(always)]
    fn new(ring: &'a mut Ring, zero: V) -> Self {
        let mut wall = None;
        let mut last_cell = None;
        if let Sides::JoinedAt(width) = ring.sides {
            let (column, bit) = woven_position(width - 1, COLUMNS as usize, V::WORDS * 64);
            last_cell = Some((column + 1, bit));
        }
        if let Sides::DeadFrom(x) | Sides::JoinedAt(x) = ring.sides {
            let (column, bit) = woven_position(x, COLUMNS as usize, V::WORDS * 64);
            wall = Some((column + 1, zero.in_lane(bit / 64, 1 << (bit % 64))));
        }
        let joined = ring.sides == Sides::Joined;
        let vectors = Cell::from_mut(zero.view(ring.memory.words())).as_slice_of_cells();
        Self { vectors, joined, wall, last_cell }
    }

    #[inline(always)]
    fn find(&self, slot: i64) -> usize {
        slot.rem_euclid((self.vectors.len() / Self::LEN) as i64) as usize * Self::LEN
    }

    #[inline(always)]
    fn after(&self, slot: usize) -> usize {
        if slot + Self::LEN == self.vectors.len() { 0 } else { slot + Self::LEN }
    }

    #[inline(always)]
    fn before(&self, slot: usize) -> usize {
        (if slot == 0 { self.vectors.len() } else { slot }) - Self::LEN
    }

    #[inline(always)]
    fn get(&self, slot: usize) -> &'a [Cell<V>] {
        &self.vectors[slot..slot + Self::LEN]
    }

    /// A slot without its ghosts.
    #[inline(always)]
    fn cells(&self, slot: usize) -> &'a [Cell<V>] {
        &self.get(slot)[1..Self::LEN - 1]
    }

    /// Steps `count` rows, whose results replace `first` and the slots after it.
    #[inline(always)]
    fn step(&self, kernel: &mut Kernel, first: usize, count: usize, upcoming: &mut Prefetch<'_>) {
        let mut windows = RowWindows::new(self.vectors, Self::LEN, first);
        if !matches!(kernel.circuit, Circuit::Life) {
            step_any_rule(kernel, windows, count);
            let (before, after) = self.vectors.split_at(first);
            let until_wrap = after.len().min(count * Self::LEN);
            for rows in [&after[..until_wrap], &before[..count * Self::LEN - until_wrap]] {
                for row in rows.chunks_exact(Self::LEN) {
                    self.apply_sides(row);
                }
            }
            for _ in 0..count / 2 {
                upcoming.fetch_some();
            }
            return;
        }
        for _ in 0..count / 2 {
            let rows = windows.next(true);
            step_life(rows, Some(rows[1]));
            self.apply_sides(rows[0]);
            self.apply_sides(rows[1]);
            upcoming.fetch_some();
        }
        if count % 2 == 1 {
            let rows = windows.next(false);
            step_life(rows, None);
            self.apply_sides(rows[0]);
        }
    }

    /// Counts the live cells of `rows` rows from `slot` on, among those that `mask` has set.
    #[inline(always)]
    fn population(&self, mut slot: usize, rows: usize, mask: &[V]) -> u64 {
        let zero = mask[0].splat(0);
        let mask = &mask[..COLUMNS as usize];
        let mut popcount = Popcount::new(zero);
        for _ in 0..rows {
            for (cells, mask) in self.cells(slot).chunks(8).zip(mask.chunks(8)) {
                let mut eight = [zero; 8];
                for ((counted, cell), &mask) in eight.iter_mut().zip(cells).zip(mask) {
                    *counted = cell.get() & mask;
                }
                popcount.add(eight);
            }
            slot = self.after(slot);
        }
        popcount.total()
    }

    /// Applies the wall to a new row and sets its ghosts.
    #[inline(always)]
    fn apply_sides(&self, row: &[Cell<V>]) {
        if let Some((column, bit)) = self.wall {
            let beyond =
                if self.last_cell.is_some() { V::splat_bit(&row[1], 0) } else { bit.splat(0) };
            row[column].set(bit.select(beyond, row[column].get()));
        }
        let first = row[1].get();
        let last = row[Self::LEN - 2].get();
        let (mut west, east) = if self.joined {
            (last.elements_up::<COLUMNS, true>(), first.elements_down::<COLUMNS, true>())
        } else {
            (last.elements_up::<COLUMNS, false>(), first.elements_down::<COLUMNS, false>())
        };
        if let Some((column, bit)) = self.last_cell {
            west = west | V::splat_bit(&row[column], bit) & west.in_lane(0, 1);
        }
        row[0].set(west);
        row[Self::LEN - 1].set(east);
    }
}
