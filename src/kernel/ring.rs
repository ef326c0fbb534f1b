//! A strip of rows on its way through several generations.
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

use super::life::{Sum, next_pair};
use super::prefetch::Prefetch;
use super::vector::Vector;
use super::weave::{weave, woven_place};
use super::{Aligned, Backend, Job};

/// Rows stepped together should fill about this much of the L1 cache.
const BATCH_BYTES: usize = 28 << 10;

/// The longest row: a longer one would leave too few rows in a batch.
const ROW_WORDS: usize = 256;

/// What lies to the left and right of a ring's rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sides {
    /// Dead cells.
    Dead,
    /// Dead cells, and the cell at this position is held dead too, which walls off those beyond.
    DeadFrom(usize),
    /// The other end of the row.
    Joined,
}

pub(crate) struct Ring {
    backend: Backend,
    /// Vectors in a row, a power of two.
    columns: usize,
    sides: Sides,
    slots: usize,
    memory: Aligned,
}

/// One advance of the front.
#[derive(Clone)]
pub(crate) struct Advance {
    /// The rows that have just been filled in.
    pub front: Range<i64>,
    pub depth: usize,
    /// The rows wanted after the last generation. Earlier ones compute only what these depend on.
    pub wanted: Range<i64>,
    /// The rows that can hold life. The row on either side is held dead.
    pub habitable: Range<i64>,
}

impl Advance {
    /// The wanted rows that this advance completes.
    pub fn finished(&self) -> Range<i64> {
        self.computed(&self.front, self.depth)
    }

    /// Whether every generation computes as many rows as `front` has, with no wall among them.
    fn is_interior(&self, front: &Range<i64>) -> bool {
        let whole = |generation| {
            let lag = generation as i64;
            self.computed(front, generation) == (front.start - lag..front.end - lag)
        };
        whole(1) && whole(self.depth)
    }

    fn computed(&self, front: &Range<i64>, generation: usize) -> Range<i64> {
        let (lag, margin) = (generation as i64, (self.depth - generation) as i64);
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

    pub fn slot_bytes(backend: Backend, columns: usize) -> usize {
        (columns + 2) * backend.words() * 8
    }

    /// A ring needs two slots a generation, and one for each row of the front.
    pub fn new(backend: Backend, columns: usize, sides: Sides, slots: usize) -> Self {
        assert!(columns.is_power_of_two() && columns <= Self::most_columns(backend));
        let memory = Aligned::zeroed(slots * Self::slot_bytes(backend, columns) / 8);
        Self { backend, columns, sides, slots, memory }
    }

    /// The plain cells of row `y`: generation 0 to fill in, or the last one to read when finished.
    #[inline]
    pub fn row(&mut self, y: i64, generation: usize) -> &mut [u64] {
        let slot = (y - generation as i64).rem_euclid(self.slots as i64) as usize;
        let words = self.backend.words();
        &mut self.memory.words()[(slot * (self.columns + 2) + 1) * words..][..self.columns * words]
    }

    /// Steps the rows of the front. Meanwhile `upcoming` is fetched into the cache.
    pub fn advance(&mut self, advance: &Advance, upcoming: &[u64]) {
        assert!(
            (advance.front.end - advance.front.start) as usize + 2 * advance.depth <= self.slots
        );
        match self.columns {
            1 => self.advance_as::<1>(advance, upcoming),
            2 => self.advance_as::<2>(advance, upcoming),
            4 => self.advance_as::<4>(advance, upcoming),
            8 => self.advance_as::<8>(advance, upcoming),
            16 => self.advance_as::<16>(advance, upcoming),
            32 => self.advance_as::<32>(advance, upcoming),
            _ => self.advance_as::<64>(advance, upcoming),
        }
    }

    fn advance_as<const COLUMNS: u32>(&mut self, advance: &Advance, upcoming: &[u64]) {
        self.backend.run(AdvanceJob::<COLUMNS> { ring: self, advance, upcoming });
    }
}

struct AdvanceJob<'a, const COLUMNS: u32> {
    ring: &'a mut Ring,
    advance: &'a Advance,
    upcoming: &'a [u64],
}

impl<const COLUMNS: u32> Job for AdvanceJob<'_, COLUMNS> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self, zero: V) {
        let Self { ring, advance, upcoming } = self;
        // This also spares the compiler the combinations that no ring has.
        assert!(COLUMNS as usize * V::WORDS <= ROW_WORDS);
        let batch = Ring::batch(ring.backend, ring.columns);
        let slots = Slots::<V, COLUMNS>::new(ring, zero);
        let pairs = (advance.front.end - advance.front.start) as usize * advance.depth / 2;
        let mut upcoming = Prefetch::new(upcoming, pairs);
        for start in advance.front.clone().step_by(batch) {
            let front = start..advance.front.end.min(start + batch as i64);
            let mut slot = slots.find(front.start);
            for _ in front.clone() {
                weave(slots.cells(slot));
                slots.close(slots.get(slot));
                slot = slots.after(slot);
            }
            if advance.is_interior(&front) {
                let mut slot = slots.find(front.start);
                for _ in 0..advance.depth {
                    slot = slots.before(slots.before(slot));
                    slots.step(slot, (front.end - front.start) as usize, &mut upcoming);
                }
            } else {
                for generation in 1..=advance.depth {
                    let (rows, lag) = (advance.computed(&front, generation), generation as i64);
                    if !rows.is_empty() {
                        let count = (rows.end - rows.start) as usize;
                        slots.step(slots.find(rows.start - lag), count, &mut upcoming);
                    }
                    for wall in [advance.habitable.start - 1, advance.habitable.end] {
                        if front.contains(&(wall + lag)) {
                            slots
                                .get(slots.find(wall - lag))
                                .iter()
                                .for_each(|cell| cell.set(zero));
                        }
                    }
                }
            }
            let finished = advance.computed(&front, advance.depth);
            let mut slot = slots.find(finished.start - advance.depth as i64);
            for _ in finished {
                weave(slots.cells(slot));
                slot = slots.after(slot);
            }
        }
    }
}

/// A ring seen as vectors. Slots are named by the index of their first vector.
struct Slots<'a, V, const COLUMNS: u32> {
    vectors: &'a [Cell<V>],
    joined: bool,
    /// The vector of a slot that holds the wall, and the wall's bit.
    wall: Option<(usize, V)>,
}

impl<'a, V: Vector, const COLUMNS: u32> Slots<'a, V, COLUMNS> {
    const LEN: usize = COLUMNS as usize + 2;

    #[inline(always)]
    fn new(ring: &'a mut Ring, zero: V) -> Self {
        let mut wall = None;
        if let Sides::DeadFrom(x) = ring.sides {
            let (column, bit) = woven_place(x, COLUMNS as usize, V::WORDS * 64);
            wall = Some((column + 1, zero.in_lane(bit / 64, 1 << (bit % 64))));
        }
        let joined = ring.sides == Sides::Joined;
        let vectors = Cell::from_mut(zero.view(ring.memory.words())).as_slice_of_cells();
        Self { vectors, joined, wall }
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
    fn step(&self, first: usize, count: usize, upcoming: &mut Prefetch<'_>) {
        let mut slot = self.after(first);
        let mut above = [self.get(first), self.get(slot)];
        for _ in 0..count / 2 {
            let next = self.after(slot);
            slot = self.after(next);
            let below = [self.get(next), self.get(slot)];
            step_rows::<V, true>([above[0], above[1], below[0], below[1]]);
            self.close(above[0]);
            self.close(above[1]);
            upcoming.fetch_some();
            above = below;
        }
        if count % 2 == 1 {
            let below = self.get(self.after(slot));
            step_rows::<V, false>([above[0], above[1], below, below]);
            self.close(above[0]);
        }
    }

    /// Applies the wall to a new row and sets its ghosts.
    #[inline(always)]
    fn close(&self, row: &[Cell<V>]) {
        if let Some((column, bit)) = self.wall {
            row[column].set(row[column].get().and_not(bit));
        }
        let (first, last) = (row[1].get(), row[Self::LEN - 2].get());
        let (west, east) = match self.joined {
            true => (last.elements_up::<COLUMNS, true>(), first.elements_down::<COLUMNS, true>()),
            false => {
                (last.elements_up::<COLUMNS, false>(), first.elements_down::<COLUMNS, false>())
            }
        };
        row[0].set(west);
        row[Self::LEN - 1].set(east);
    }
}

/// The inner loop: steps the two middle rows of four into the two upper ones, or only the first.
#[inline(always)]
fn step_rows<V: Vector, const BOTH: bool>(rows: [&[Cell<V>]; 4]) {
    let columns = rows[0].len() - 2;
    let mut behind = [Column::read(rows, 0), Column::read(rows, 1)];
    if columns == 1 {
        let east = Column::read(rows, 2);
        rows[0][1].set(next_in_row([behind[0], behind[1], east, east], 0)[0]);
        if BOTH {
            rows[1][1].set(next_in_row([behind[0], behind[1], east, east], 1)[0]);
        }
    } else if columns == 2 {
        step_square::<V, BOTH>(rows, 1, behind);
    } else {
        // Two squares a turn let the sums change registers without being copied.
        for turn in 0..columns / 4 {
            behind = step_square::<V, BOTH>(rows, 4 * turn + 1, behind);
            behind = step_square::<V, BOTH>(rows, 4 * turn + 3, behind);
        }
    }
}

/// Steps vectors `x` and `x + 1`, given the columns at `x - 1` and `x`, and returns the next two.
#[inline(always)]
fn step_square<V: Vector, const BOTH: bool>(
    rows: [&[Cell<V>]; 4],
    x: usize,
    [a, b]: [Column<V>; 2],
) -> [Column<V>; 2] {
    let (c, d) = (Column::read(rows, x + 1), Column::read(rows, x + 2));
    for (y, row) in rows[..1 + usize::from(BOTH)].iter().enumerate() {
        let [left, right] = next_in_row([a, b, c, d], y);
        row[x].set(left);
        row[x + 1].set(right);
    }
    [c, d]
}

#[inline(always)]
fn next_in_row<V: Vector>([a, b, c, d]: [Column<V>; 4], y: usize) -> [V; 2] {
    next_pair([a.sums[y], b.sums[y], c.sums[y], d.sums[y]], [b.centres[y], c.centres[y]])
}

/// What the two middle rows of four need to know of one vector in each.
#[derive(Clone, Copy)]
struct Column<V> {
    sums: [Sum<V>; 2],
    centres: [V; 2],
}

impl<V: Vector> Column<V> {
    #[inline(always)]
    fn read(rows: [&[Cell<V>]; 4], x: usize) -> Self {
        let cells = [rows[0][x].get(), rows[1][x].get(), rows[2][x].get(), rows[3][x].get()];
        Self { sums: Sum::overlapping(cells), centres: [cells[1], cells[2]] }
    }
}
