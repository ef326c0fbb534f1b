//! The rows of one panel, a vertical slice of the board, on their way through several
//! generations.
//!
//! A panel is fed in from the top, a batch of rows at a time. The newest batch is the front.
//!
//! Rows enter at generation 0 and leave `depth` generations on, `depth` rows behind the front.
//! Stepping a few rows through every generation in turn keeps them in the L1 cache, and leaves
//! behind just the two rows of each generation that the next few rows will need. No row is computed
//! twice, and none is copied: a result replaces the row above its own, one vector to the left. So row
//! `y` of generation `g` is in slot `y - g`, counted round the ring, and starts `g` vectors early.
//!
//! A slot holds a [woven](crate::kernel::simd::weave) row between two ghost vectors, which give the cells at its
//! ends their neighbours.

use std::cell::Cell;
use std::ops::Range;

use super::sides::{Ends, Sides, Wall};
use crate::geometry::bits::low_bits;
use crate::kernel::code::routine::Finish;
use crate::kernel::code::row::Row;
use crate::kernel::code::stencil::{Arrangement, Rows, Stencil};
use crate::kernel::simd::popcount::Popcount;
use crate::kernel::simd::prefetch::Prefetch;
use crate::kernel::simd::vector::Vector;
use crate::kernel::simd::weave::{Weave, weave};
use crate::kernel::{Aligned, Backend, Count, Job, Routine, Scratch};

/// Rows stepped together should fill about this much of the L1 cache.
const BATCH_BYTES: usize = 28 << 10;

/// The most words in a row. A longer row would leave room for too few rows in a batch.
const ROW_WORDS: usize = 256;

/// The buffer of rows in which a panel is stepped.
///
/// The caller fills in a batch of rows with [`row`](Self::row), calls [`advance`](Self::advance),
/// and reads back the rows that are [finished](Advance::finished). Rows are plain on the way in and
/// out.
pub(crate) struct Ring {
    backend: Backend,
    /// Vectors in a row, a power of two.
    columns: usize,
    sides: Sides,
    depth: usize,
    batch: usize,
    slots: usize,
    /// A spare row, room for the slots to move left, and the slots.
    memory: Aligned,
    pub counts: Option<Counts>,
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
    pub open_rows: Range<i64>,
}

/// The counts of a part of a ring's rows, in each generation of a pass.
pub(crate) struct Counts {
    rows: Range<i64>,
    /// A mask of the cells in a row that are counted. It is woven, as the rows are.
    columns: Aligned,
    /// To count births, a ring of each row in the last generation that it has reached.
    before: Aligned,
    pub generations: Vec<Count>,
}

impl Advance {
    /// The wanted rows that this advance completes.
    pub fn finished(&self) -> Range<i64> {
        self.computed_rows(self.depth)
    }

    /// The rows of the front in `generation` that the wanted rows depend on.
    #[inline(always)]
    fn computed_rows(&self, generation: usize) -> Range<i64> {
        let front = &self.front;
        let lag = generation as i64;
        let margin = (self.depth - generation) as i64;
        (front.start - lag).max(self.wanted.start - margin).max(self.open_rows.start)
            ..(front.end - lag).min(self.wanted.end + margin).min(self.open_rows.end)
    }
}

impl Ring {
    /// The most vectors in a row.
    pub fn most_columns(backend: Backend) -> usize {
        (ROW_WORDS / backend.words()).min(64)
    }

    /// The rows that are best filled in at a time.
    pub fn best_batch(backend: Backend, columns: usize) -> usize {
        (BATCH_BYTES / Self::slot_bytes(backend, columns)).min(128) & !1
    }

    fn slot_bytes(backend: Backend, columns: usize) -> usize {
        (columns + 2) * backend.words() * 8
    }

    /// A ring needs two slots a generation, one for each row of the front, and a gap between its
    /// oldest rows and its newest.
    fn slots(columns: usize, depth: usize, batch: usize) -> usize {
        2 * depth + batch + depth.div_ceil(columns + 2)
    }

    pub fn bytes(backend: Backend, columns: usize, depth: usize, batch: usize) -> usize {
        let rows = Self::slots(columns, depth, batch) + 1;
        rows * Self::slot_bytes(backend, columns) + depth * backend.words() * 8
    }

    pub fn new(backend: Backend, columns: usize, sides: Sides, depth: usize, batch: usize) -> Self {
        assert!(columns.is_power_of_two() && columns <= Self::most_columns(backend));
        let slots = Self::slots(columns, depth, batch);
        let memory = Aligned::zeroed(Self::bytes(backend, columns, depth, batch) / 8);
        Self { backend, columns, sides, depth, batch, slots, memory, counts: None }
    }

    pub fn stencil(columns: usize) -> Stencil {
        Stencil { arrangement: Arrangement::Woven, columns }
    }

    /// The most rows in a front.
    pub fn batch(&self) -> usize {
        self.batch
    }

    /// Counts the given cells of the given rows, in each generation of a pass of `depth`.
    pub fn start_counts(
        &mut self,
        cells: Range<usize>,
        rows: Range<i64>,
        depth: usize,
        with_births: bool,
    ) {
        let mut columns = Aligned::zeroed(self.columns * self.backend.words());
        for (index, word) in columns.words().iter_mut().enumerate() {
            let below = |x: usize| low_bits(x.saturating_sub(64 * index));
            *word = below(cells.end) & !below(cells.start);
        }
        self.backend.run(Weave(columns.words()));
        let kept_rows = if with_births { self.batch + depth } else { 0 };
        let before = Aligned::zeroed(kept_rows * columns.as_slice().len());
        let generations = vec![Count::default(); depth];
        self.counts = Some(Counts { rows, columns, before, generations });
    }

    /// Leaves the rows from `end` on, which have not been reached yet, out of any counts.
    pub fn end_counts_at(&mut self, end: i64) {
        if let Some(Counts { rows, .. }) = &mut self.counts {
            rows.end = rows.end.min(end);
        }
    }

    /// The index of the first vector of the first slot in a generation.
    #[inline(always)]
    fn origin(&self, generation: usize) -> usize {
        self.columns + 2 + self.depth - generation
    }

    #[inline(always)]
    fn slot(&self, y: i64, generation: usize) -> usize {
        (y - generation as i64).rem_euclid(self.slots as i64) as usize
    }

    /// The index of the first ghost of row `y`.
    #[inline(always)]
    fn start(&self, y: i64, generation: usize) -> usize {
        self.origin(generation) + self.slot(y, generation) * (self.columns + 2)
    }

    /// The cells of row `y`, which is in the front in that generation.
    #[inline]
    pub fn row(&mut self, y: i64, generation: usize) -> &mut [u64] {
        let lanes = self.backend.words();
        let start = self.start(y, generation);
        &mut self.memory.words()[(start + 1) * lanes..][..self.columns * lanes]
    }

    /// Steps the rows of the front with a routine for the [`stencil`](Self::stencil). Meanwhile the
    /// `upcoming` rows are fetched into the cache.
    pub fn advance(
        &mut self,
        routine: &Routine,
        scratch: &mut Scratch,
        advance: &Advance,
        upcoming: Prefetch<'_>,
    ) {
        let columns = self.columns;
        let backend = self.backend;
        let work = Work { ring: self, routine, scratch, advance, upcoming };
        match columns {
            1 => backend.run(AdvanceJob::<1>(work)),
            2 => backend.run(AdvanceJob::<2>(work)),
            4 => backend.run(AdvanceJob::<4>(work)),
            8 => backend.run(AdvanceJob::<8>(work)),
            16 => backend.run(AdvanceJob::<16>(work)),
            32 => backend.run(AdvanceJob::<32>(work)),
            _ => backend.run(AdvanceJob::<64>(work)),
        }
    }
}

struct Work<'a> {
    ring: &'a mut Ring,
    routine: &'a Routine,
    scratch: &'a mut Scratch,
    advance: &'a Advance,
    upcoming: Prefetch<'a>,
}

/// One advance of a ring. The ghosts are cheapest when the length of a row is a constant.
struct AdvanceJob<'a, const COLUMNS: u32>(Work<'a>);

impl<const COLUMNS: u32> Job for AdvanceJob<'_, COLUMNS> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self, zero: V) {
        // This also spares the compiler the combinations that no ring has.
        assert!(COLUMNS as usize * V::WORDS <= ROW_WORDS);
        let work = self.0;
        let len = COLUMNS as usize + 2;
        match work.ring.sides {
            Sides::Dead => work.run(len, Ends::<COLUMNS, false>, zero),
            Sides::Joined => work.run(len, Ends::<COLUMNS, true>, zero),
            sides @ (Sides::DeadFrom(x) | Sides::JoinedAt(x)) => {
                work.run(len, Wall::<COLUMNS>::new(x, sides == Sides::JoinedAt(x), V::WORDS), zero);
            }
        }
    }
}

impl Work<'_> {
    /// `len` is the number of vectors in a slot.
    #[inline(always)]
    fn run<V: Vector>(self, len: usize, sides: impl Finish<V>, zero: V) {
        let Self { ring, routine, scratch, advance, mut upcoming } = self;
        upcoming.set_pace(advance.depth, advance.front.clone().count());
        for y in advance.front.clone() {
            let start = ring.start(y, 0);
            let vectors = Cell::from_mut(zero.view(ring.memory.words())).as_slice_of_cells();
            let row = &vectors[start..][..len];
            weave(&row[1..len - 1]);
            sides.finish(Row::of_vectors(row));
        }
        if ring.counts.as_ref().is_some_and(|counts| !counts.before.as_slice().is_empty()) {
            ring.count(0, advance);
        }
        // The first result of each generation, unless the front is at an end of the stripe.
        let mut front_slot = ring.slot(advance.front.start, 0);
        for generation in 1..=advance.depth {
            upcoming.fetch_some();
            front_slot = if front_slot < 2 { front_slot + ring.slots - 2 } else { front_slot - 2 };
            let rows = advance.computed_rows(generation);
            let is_whole = rows.start + generation as i64 == advance.front.start;
            let slot = if is_whole { front_slot } else { ring.slot(rows.start, generation) };
            let origin = ring.origin(generation);
            let vectors = Cell::from_mut(zero.view(ring.memory.words())).as_slice_of_cells();
            let slots = &vectors[origin..][..ring.slots * len + 1];
            let pairs = Pairs::new(slots, len, slot, rows.count(), &vectors[..len]);
            routine.step_all(pairs, scratch, sides);

            for wall in [advance.open_rows.start - 1, advance.open_rows.end] {
                if advance.front.contains(&(wall + generation as i64)) {
                    ring.clear(wall, generation);
                }
            }
            if ring.counts.is_some() {
                ring.count(generation, advance);
            }
        }
        for y in advance.finished() {
            weave(Cell::from_mut(zero.view(ring.row(y, advance.depth))).as_slice_of_cells());
        }
    }
}

/// The rows of each step of one generation.
struct Pairs<'a, V> {
    slots: &'a [Cell<V>],
    len: usize,
    /// The part of those that follows the last slot taken.
    rest: &'a [Cell<V>],
    /// The slots of the next step's upper two inputs.
    above: [&'a [Cell<V>]; 2],
    rows_left: usize,
    /// A lone row is stepped as one of a pair, whose other result goes here.
    spare: &'a [Cell<V>],
}

impl<'a, V: Vector> Pairs<'a, V> {
    #[inline(always)]
    fn new(
        slots: &'a [Cell<V>],
        len: usize,
        first: usize,
        rows: usize,
        spare: &'a [Cell<V>],
    ) -> Self {
        let rest = &slots[first * len..];
        let mut pairs = Self { slots, len, rest, above: [spare; 2], rows_left: rows, spare };
        pairs.above = [pairs.take_slot(), pairs.take_slot()];
        pairs
    }

    /// The next slot, with the first vector of the one after it. The input starts at the second.
    #[inline(always)]
    fn take_slot(&mut self) -> &'a [Cell<V>] {
        if self.rest.len() <= self.len {
            self.rest = self.slots;
        }
        let slot = &self.rest[..=self.len];
        self.rest = &self.rest[self.len..];
        slot
    }
}

impl<'a, V: Vector> Iterator for Pairs<'a, V> {
    type Item = Rows<Row<'a, V>>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if self.rows_left == 0 {
            return None;
        }
        let [a, b] = self.above;
        let [c, d] = [self.take_slot(), self.take_slot()];
        let lower = if self.rows_left > 1 { b } else { self.spare };
        self.above = [c, d];
        self.rows_left = self.rows_left.saturating_sub(2);
        let row = |slot: &'a [Cell<V>], from: usize| Row::of_vectors(&slot[from..][..self.len]);
        Some([row(a, 0), row(lower, 0), row(a, 1), row(b, 1), row(c, 1), row(d, 1)])
    }
}

impl Ring {
    /// The rows beside the open ones are never computed, so their slots hold older rows.
    #[cold]
    fn clear(&mut self, y: i64, generation: usize) {
        let lanes = self.backend.words();
        let start = self.start(y, generation);
        self.memory.words()[start * lanes..][..(self.columns + 2) * lanes].fill(0);
    }

    #[inline(never)]
    fn count(&mut self, generation: usize, advance: &Advance) {
        let Some(counts) = &self.counts else { return };
        let front = advance.computed_rows(generation);
        let rows = front.start.max(counts.rows.start)..front.end.min(counts.rows.end);
        self.backend.run(Counting { ring: self, rows, generation });
    }
}

/// Adds some rows to the counts of their generation. Those of generation 0 are only remembered.
struct Counting<'a> {
    ring: &'a mut Ring,
    rows: Range<i64>,
    generation: usize,
}

impl Job for Counting<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self, zero: V) {
        let Self { ring, rows, generation } = self;
        let mut slot = ring.slot(rows.start, generation);
        let vectors = &zero.read_view(ring.memory.as_slice())[ring.origin(generation) + 1..];
        let Some(Counts { columns, before, generations, .. }) = &mut ring.counts else { return };
        let mask = zero.read_view(columns.as_slice());
        let before = zero.view(before.words());
        let mut kept =
            (rows.start * mask.len() as i64).rem_euclid(before.len().max(1) as i64) as usize;
        let mut population = Popcount::new(zero);
        let mut births = Popcount::new(zero);
        for _ in rows {
            let row = &vectors[slot * (mask.len() + 2)..][..mask.len()];
            population.add_row(row, mask, zero.not());
            slot = if slot + 1 == ring.slots { 0 } else { slot + 1 };
            if !before.is_empty() {
                births.add_births(row, &mut before[kept..][..mask.len()], mask, zero.not());
                kept = if kept + mask.len() == before.len() { 0 } else { kept + mask.len() };
            }
        }
        if generation > 0 {
            let births = if before.is_empty() { 0 } else { births.total() };
            generations[generation - 1] += Count::new(population.total(), births);
        }
    }
}
