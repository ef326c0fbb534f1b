//! Stepping only the rectangles of a [`Bitmap`] in which something happens.
//!
//! A cell that is as it was two generations ago, among others that are too, will be so again in two
//! more. So a *region* needs nothing from outside, as long as what changes keeps [`GUARD`] cells from
//! its edges. It takes two generations at a time, and keeps its outermost two rows and columns as
//! they were, since those come out wrong. That can go on for hundreds of generations, with no copying.
//!
//! A region is some *strips* of 64 columns, which overlap by 8. Each has its rows in the order of a
//! [`Window`](super::Window).

use std::cell::Cell;
use std::sync::Arc;

use super::tile::step_in_memory;
use crate::geometry::bits::low_bits;
use crate::geometry::{Bitmap, Rect};
use crate::kernel::code::life;
use crate::kernel::code::routine::Body;
use crate::kernel::code::stencil::{Arrangement, Stencil};
use crate::kernel::{Backend, Job, Kernel, Routine, Scratch, Vector};

const RING: usize = 2;
const GUARD: usize = 2 * RING;
/// From one strip to the next.
const PITCH: usize = 56;
/// Changes with this many rows or columns between them are given apart.
const GAP: usize = 5;
/// The planes of a strip: its cells, their last changes, which of them it can work out, the
/// generation in between, their envelope, and the board.
const PLANES: usize = 6;

pub(crate) struct Regions {
    backend: Backend,
    kernel: Kernel,
    /// By the vectors of a plane.
    routines: Vec<Option<Arc<Routine>>>,
    strips: Vec<Strip>,
    memory: Scratch,
    /// For a routine that works in memory.
    rows: Scratch,
    scratch: Scratch,
    column: Vec<u64>,
}

struct Strip {
    x: i64,
    y: i64,
    /// The vectors of each plane, and the first of them in the memory.
    vectors: usize,
    start: usize,
    is_first: bool,
    is_last: bool,
    /// The columns in which a change is too near the edge.
    guard: u64,
}

/// What is made of the regions.
enum Task<'a> {
    Step { cells: &'a mut Bitmap, changes: &'a mut Vec<Rect> },
    Trace { cells: &'a Bitmap, walls: Option<Rect>, seen: Rect, envelope: &'a mut Bitmap },
}

impl Regions {
    pub fn new(kernel: Kernel, backend: Backend) -> Self {
        Self {
            backend,
            kernel,
            routines: Vec::new(),
            strips: Vec::new(),
            memory: Scratch::default(),
            rows: Scratch::default(),
            scratch: Scratch::default(),
            column: Vec::new(),
        }
    }

    /// The smallest area that a region can have, with `changes` in its middle.
    #[inline]
    pub fn fit(&self, changes: Rect) -> Rect {
        let needed = changes.grown(GUARD as u64);
        let left = needed.x & !7;
        let span = needed.right().abs_diff(left);
        let width = (span - 8).div_ceil(PITCH as u64) * PITCH as u64 + 8;
        let further = ((width - needed.width) / 2 + 4).saturating_sub(needed.x.abs_diff(left));
        let pair = 2 * self.backend.words() as u64;
        let height = ((needed.height + pair - 1) & !(pair - 1)).max(2 * pair);
        Rect {
            x: left - (further.min(width - span) & !7) as i64,
            y: needed.y - ((height - needed.height) / 2) as i64,
            width,
            height,
        }
    }

    /// Steps some `areas` of the `cells`, which come from [`fit`](Self::fit) and do not overlap. It
    /// returns an even number of generations, which is less than the `most` if nothing changes any more
    /// or a change has come near an edge. It adds rectangles around the `changes` of the last two.
    pub fn step(
        &mut self,
        areas: impl Iterator<Item = Rect>,
        cells: &mut Bitmap,
        most: u64,
        changes: &mut Vec<Rect>,
    ) -> u64 {
        self.lay_out(areas);
        self.backend.run(Stepping { regions: self, most, task: Task::Step { cells, changes } })
    }

    /// Makes `envelope` the cells of `seen` that are alive at any time in the next `generations`, on a
    /// board that ends at any `walls`. The `area` comes from [`fit`](Self::fit), and has all that can
    /// affect those.
    pub fn trace(
        &mut self,
        (area, cells): (Rect, &Bitmap),
        walls: Option<Rect>,
        generations: u64,
        (seen, envelope): (Rect, &mut Bitmap),
    ) {
        self.lay_out([area].into_iter());
        envelope.reset(seen);
        let task = Task::Trace { cells, walls, seen, envelope };
        self.backend.run(Stepping { regions: self, most: generations, task });
    }

    fn lay_out(&mut self, areas: impl Iterator<Item = Rect>) {
        self.strips.clear();
        let mut start = 0;
        for area in areas {
            let vectors = area.height as usize >> self.backend.words().ilog2();
            let count = area.width as usize / PITCH;
            for index in 0..count {
                let (x, y) = (area.x + (index * PITCH) as i64, area.y);
                let (is_first, is_last) = (index == 0, index + 1 == count);
                let mut strip = Strip { x, y, vectors, start, is_first, is_last, guard: 0 };
                strip.guard = !strip.columns(0, GUARD);
                self.strips.push(strip);
                start += PLANES * vectors;
            }
            if self.routines.len() <= vectors {
                self.routines.resize(vectors + 1, None);
            }
            let stencil = Stencil { arrangement: Arrangement::Window, columns: vectors };
            self.routines[vectors].get_or_insert_with(|| self.kernel.routine(stencil));
        }
    }
}

impl Strip {
    /// Its columns without so many where it meets another strip, and where it does not.
    #[inline(always)]
    fn columns(&self, inner: usize, outer: usize) -> u64 {
        let margin = |is_outer| if is_outer { outer } else { inner };
        u64::MAX >> margin(self.is_last) & u64::MAX << margin(self.is_first)
    }

    #[inline(always)]
    fn planes<'a, V>(&self, memory: &'a mut [V]) -> [&'a mut [V]; PLANES] {
        let (cells, rest) = memory[self.start..].split_at_mut(self.vectors);
        let (changes, rest) = rest.split_at_mut(self.vectors);
        let (inside, rest) = rest.split_at_mut(self.vectors);
        let (between, rest) = rest.split_at_mut(self.vectors);
        let (envelope, rest) = rest.split_at_mut(self.vectors);
        [cells, changes, inside, between, envelope, &mut rest[..self.vectors]]
    }

    /// Fills a `plane` from the `row` at each y.
    #[inline(always)]
    fn fill<V: Vector>(&self, plane: &mut [V], zero: V, row: impl Fn(i64) -> u64) {
        for (y, vector) in (self.y..).zip(plane) {
            let mut words = [0; 8];
            for (lane, word) in words[..V::WORDS].iter_mut().enumerate() {
                *word = row(y + (lane * self.vectors) as i64);
            }
            *vector = zero.load(&words);
        }
    }

    /// Puts the `rows` of a `plane` in their plain order, with only these `columns`.
    #[inline(always)]
    fn unweave<'a, V: Vector>(
        &self,
        plane: &[V],
        columns: u64,
        rows: &'a mut Vec<u64>,
    ) -> &'a [u64] {
        let height = self.vectors * V::WORDS;
        if rows.len() < height {
            rows.resize(height, 0);
        }
        for (at, &vector) in plane.iter().enumerate() {
            let words = (vector & vector.splat(columns)).to_words();
            for lane in 0..V::WORDS {
                rows[lane * self.vectors + at] = words[lane];
            }
        }
        &rows[..height]
    }
}

struct Stepping<'a> {
    regions: &'a mut Regions,
    most: u64,
    task: Task<'a>,
}

impl Job for Stepping<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<V: Vector>(self, zero: V) -> u64 {
        let Regions { routines, strips, memory, rows, scratch, column, .. } = self.regions;
        let end = strips.last().map_or(0, |last| last.start + PLANES * last.vectors);
        let memory = zero.view(memory.words(end.next_power_of_two() * V::WORDS));
        let [top, bottom] = [zero.in_lane(0, u64::MAX), zero.in_lane(V::WORDS - 1, u64::MAX)];
        let (source, walls) = match &self.task {
            Task::Step { cells, .. } => (&**cells, None),
            Task::Trace { cells, walls, .. } => (*cells, Some(walls.unwrap_or(Rect::EVERYWHERE))),
        };
        for strip in strips.iter() {
            let [cells, _, inside, _, envelope, board] = strip.planes(memory);
            strip.fill(cells, zero, |y| source.word(strip.x & !7, y));
            inside.fill(zero.splat(strip.columns(RING, RING)));
            for (above, below) in (0..RING).zip(strip.vectors - RING..) {
                inside[above] = inside[above].and_not(top);
                inside[below] = inside[below].and_not(bottom);
            }
            if let Some(walls) = walls {
                envelope.copy_from_slice(cells);
                let columns = walls.columns(strip.x);
                strip.fill(board, zero, |y| if walls.has(walls.x, y) { columns } else { 0 });
            }
        }

        let mut generations = 0;
        while generations < self.most {
            let mut changed = zero;
            let mut near_edge = zero;
            for strip in strips.iter() {
                let routine = routines[strip.vectors].as_deref().expect("it was laid out");
                let mut stepper = Stepper { routine, rows, scratch };
                let any = match walls {
                    None => stepper.step_twice(strip.planes(memory), zero),
                    Some(_) => stepper.trace_twice(strip.planes(memory), zero),
                };
                let changes = &memory[strip.start + strip.vectors..][..strip.vectors];
                changed = changed | any;
                near_edge = near_edge
                    | any & zero.splat(strip.guard)
                    | (changes[RING] | changes[RING + 1]) & top
                    | (changes[strip.vectors - RING - 1] | changes[strip.vectors - GUARD]) & bottom;
                if !strip.is_first {
                    let (left, right) = memory.split_at_mut(strip.start);
                    exchange(
                        &mut left[strip.start - PLANES * strip.vectors..],
                        right,
                        strip.vectors,
                    );
                }
            }
            generations += 2;
            if changed.or_lanes() == 0 || walls.is_none() && near_edge.or_lanes() != 0 {
                break;
            }
        }

        let mut task = self.task;
        for strip in strips.iter() {
            let [now, last_changes, _, _, traced, _] = strip.planes(memory);
            let own = strip.columns(GUARD, 0);
            match &mut task {
                Task::Step { cells, changes } => {
                    for (y, vector) in (strip.y..).zip(now) {
                        for (lane, &word) in vector.to_words()[..V::WORDS].iter().enumerate() {
                            cells.set_word(strip.x, y + (lane * strip.vectors) as i64, word);
                        }
                    }
                    let rows = strip.unweave(last_changes, own, column);
                    for (y, rows) in (strip.y..).step_by(64).zip(rows.chunks(64)) {
                        outline(strip.x, y, rows, changes);
                    }
                }
                Task::Trace { seen, envelope, .. } => {
                    envelope.flip_rows(strip.x, strip.y, strip.unweave(traced, own, column), *seen);
                }
            }
        }
        generations
    }
}

struct Stepper<'a> {
    routine: &'a Routine,
    rows: &'a mut Scratch,
    scratch: &'a mut Scratch,
}

impl Stepper<'_> {
    /// Gives each pair of vectors of the generation after `cells` to `put`, with one of the `rows`.
    #[inline(always)]
    fn step<V: Vector, T>(
        &mut self,
        cells: &[V],
        rows: impl DoubleEndedIterator<Item = T>,
        mut put: impl FnMut([V; 2], T),
    ) {
        if matches!(self.routine.body, Body::Life) {
            return life::step_pairs(cells.as_chunks().0, rows, put);
        }
        let count = cells.len();
        let memory = cells[0].view(self.rows.words((3 * count + 4) * V::WORDS));
        let (next, vectors) = memory.split_at_mut(count);
        next.copy_from_slice(cells);
        step_in_memory(
            self.routine,
            next,
            Cell::from_mut(vectors).as_slice_of_cells(),
            self.scratch,
        );
        for (&pair, rows) in next.as_chunks().0.iter().zip(rows) {
            put(pair, rows);
        }
    }

    /// Takes two generations, and returns the union of their changes.
    #[inline(always)]
    fn step_twice<V: Vector>(&mut self, planes: [&mut [V]; PLANES], zero: V) -> V {
        let [cells, changes, inside, between, ..] = planes;
        self.step(
            cells,
            pairs(between),
            #[inline(always)]
            |next, between| *between = next,
        );
        let mut any = zero;
        self.step(
            between,
            pairs(cells).zip(pairs(changes)).zip(pairs(inside)),
            #[inline(always)]
            |next, ((cells, changes), inside)| {
                let before = *cells;
                // The compiler would otherwise make a longer select of this.
                let own = [
                    ((next[0] ^ before[0]) & inside[0]).opaque(),
                    ((next[1] ^ before[1]) & inside[1]).opaque(),
                ];
                *cells = [before[0] ^ own[0], before[1] ^ own[1]];
                *changes = own;
                any = any | (own[0] | own[1]);
            },
        );
        any
    }

    /// The same on a board, while it adds to the envelope.
    #[inline(always)]
    fn trace_twice<V: Vector>(&mut self, planes: [&mut [V]; PLANES], zero: V) -> V {
        let [cells, changes, inside, between, envelope, board] = planes;
        for generation in 0..2 {
            let (from, to) =
                if generation == 0 { (&*cells, &mut *between) } else { (&*between, &mut *changes) };
            self.step(
                from,
                pairs(to).zip(pairs(envelope)).zip(pairs(board)),
                #[inline(always)]
                |next, ((to, envelope), board)| {
                    let next = [next[0] & board[0], next[1] & board[1]];
                    *envelope = [envelope[0] | next[0], envelope[1] | next[1]];
                    *to = next;
                },
            );
        }
        let mut any = zero;
        for ((cells, change), &inside) in cells.iter_mut().zip(changes).zip(&*inside) {
            *change = (*change ^ *cells) & inside;
            any = any | *change;
            *cells = *cells ^ *change;
        }
        any
    }
}

#[inline(always)]
fn pairs<V>(plane: &mut [V]) -> std::slice::IterMut<'_, [V; 2]> {
    plane.as_chunks_mut().0.iter_mut()
}

/// Gives each of two strips the changes that only the other could work out.
#[inline(always)]
fn exchange<V: Vector>(left: &mut [V], right: &mut [V], count: usize) {
    let (left, left_changes) = left[..2 * count].split_at_mut(count);
    let (right, right_changes) = right[..2 * count].split_at_mut(count);
    let first = left[0].splat(low_bits(RING)).opaque();
    let last = left[0].splat(!low_bits(64 - RING)).opaque();
    for at in 0..count {
        left[at] = left[at] ^ right_changes[at].shl(PITCH as u32) & last;
        right[at] = right[at] ^ left_changes[at].shr(PITCH as u32) & first;
    }
}

/// The runs of set bits, joined across each [`GAP`] that is too short.
#[inline(always)]
fn groups(bits: u64) -> impl Iterator<Item = u64> {
    let mut bridged = (0..GAP).fold(0, |all, by| all | bits << by);
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let group = bridged & !bridged.wrapping_add(bridged & bridged.wrapping_neg());
            bridged ^= group;
            (group != 0).then_some(group & bits)
        },
    )
}

/// Adds rectangles around the cells of up to 64 `rows`, which start at (`x`, `y`).
#[inline(always)]
fn outline(x: i64, y: i64, rows: &[u64], rectangles: &mut Vec<Rect>) {
    let occupied = |rows: &[u64], columns: u64| {
        (0..).zip(rows).fold(0, |all, (at, row)| all | u64::from(row & columns != 0) << at)
    };
    for band in groups(occupied(rows, u64::MAX)) {
        let top = band.trailing_zeros() as usize;
        let rows = &rows[top..=band.ilog2() as usize];
        let all = rows.iter().fold(0, |all, row| all | row);
        for columns in groups(all) {
            let own = if columns == all { band >> top } else { occupied(rows, columns) };
            let first = own.trailing_zeros();
            let top_row = Rect::of_word(x, y + top as i64 + i64::from(first), columns);
            rectangles.push(Rect { height: u64::from(own.ilog2() + 1 - first), ..top_row });
        }
    }
}
