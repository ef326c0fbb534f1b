//! The rows of one panel on their way through the generations of a pass.
//!
//! Rows enter a ring a few at a time, and each generation follows the one before as closely as the
//! rule's range allows. So no row is computed twice, and the work stays in the L1 cache. Under a rule of
//! range 1 the rows are [woven](crate::kernel::simd::weave).

use std::cell::Cell;
use std::ops::Range;

use super::counts::Counter;
use super::draws::Draws;
use super::panel::{Panel, gather};
use super::ring::{Pairs, Ring};
use crate::geometry::{Shape, Topology};
use crate::kernel::code::routine::Finish;
use crate::kernel::code::row::Row;
use crate::kernel::rows::sides::Ends;
use crate::kernel::simd::popcount::Popcount;
use crate::kernel::simd::weave::{Weave, weave};
use crate::kernel::{Aligned, Arrangement, Backend, Count, Job, Routine, Scratch, Stencil, Vector};
use crate::rule::{Rule, Transition};

/// One stripe's part in a pass.
pub(crate) struct Course {
    /// The generation that it starts from, and how many it steps.
    pub generation: u64,
    pub depth: usize,
    /// The stripe's rows on the board. It is fed those and a halo on either side.
    pub rows: Range<i64>,
    /// The count after each generation is added to these, unless there are none.
    pub counts: Vec<Count>,
    pub with_births: bool,
}

pub(crate) struct Wavefront {
    rule: Rule,
    shape: Shape,
    backend: Backend,
    panel: Panel,
    ring: Ring,
    memory: Aligned,
    /// Rows of the cells that can live, of those that are counted, and of two random masks.
    masks: Aligned,
    /// Whether some cells are beyond the edge of a plane.
    has_closed_cells: bool,
    /// One for each generation, under a rule of a longer range.
    counters: Vec<Counter>,
    /// Of the cells that keep their state, and of those that flip.
    draws: [Draws; 2],
    scratch: Scratch,
    /// To count births, a ring of each row's cells that were not dead when it was last counted.
    before: Scratch,
    /// The rows that have been fed in this pass.
    fed: usize,
}

impl Wavefront {
    /// The memory that one takes for passes of up to `depth` generations.
    pub fn bytes(panel: &Panel, rule: &Rule, depth: usize, backend: Backend) -> usize {
        let ring = Ring::new(panel, rule, depth, backend).vectors() * backend.words();
        let counter = match rule.transition() {
            Transition::Table(_) => 0,
            Transition::Larger(larger) => Counter::words(larger, panel.words, backend.words()),
        };
        8 * (ring + depth * counter)
    }

    pub fn new(panel: &Panel, rule: &Rule, shape: Shape, depth: usize, backend: Backend) -> Self {
        let ring = Ring::new(panel, rule, depth, backend);
        let mut masks = Aligned::zeroed(4 * panel.words);
        let open = panel.open_cells();
        let own = panel.own_cells(shape.size.width());
        for (row, cells) in masks.words().chunks_mut(panel.words).zip([&open, &own]) {
            row.copy_from_slice(cells);
            if rule.range() == 1 {
                backend.run(Weave(row));
            }
        }
        let counters = match rule.transition() {
            Transition::Table(_) => Vec::new(),
            Transition::Larger(larger) => {
                (0..depth).map(|_| Counter::new(larger, panel.words, backend.words())).collect()
            }
        };
        Self {
            rule: rule.clone(),
            shape,
            backend,
            panel: panel.clone(),
            ring,
            memory: Aligned::zeroed(ring.vectors() * backend.words()),
            masks,
            has_closed_cells: shape.topology == Topology::Plane && open.iter().any(|it| !it != 0),
            counters,
            draws: [(); 2].map(|()| Draws::new(panel)),
            scratch: Scratch::default(),
            before: Scratch::default(),
            fed: 0,
        }
    }

    /// That of the routine which a rule of range 1 needs.
    pub fn stencil(&self) -> Stencil {
        Stencil { arrangement: Arrangement::Woven, columns: self.ring.columns }
    }

    /// Begins a pass.
    pub fn rewind(&mut self) {
        self.fed = 0;
        self.counters.iter_mut().for_each(Counter::clear);
    }

    /// Takes an even number of `old` rows, which are `pitch` words for each plane in turn. Those of the
    /// stripe that come out of the last generation go to the `new` planes, which start at its first row.
    pub fn feed(
        &mut self,
        (old, pitch): (&[u64], usize),
        new: &mut [&mut [u64]],
        routine: Option<&Routine>,
        course: &mut Course,
    ) {
        for old in old.chunks(self.ring.chunk * self.ring.planes * pitch) {
            self.backend.run(Feed { wavefront: self, old, pitch, new, routine, course });
        }
    }

    /// The board's row that was fed with this `index`.
    #[inline(always)]
    fn place(&self, index: usize, course: &Course) -> i64 {
        course.rows.start + index as i64 - (course.depth * self.rule.range() as usize) as i64
    }

    /// The words of a `row` in one `part` of the ring.
    #[inline(always)]
    fn words<V: Vector>(&mut self, row: usize, part: usize) -> &mut [u64] {
        &mut self.memory.words()[(self.ring.start(row, part) + 1) * V::WORDS..][..self.panel.words]
    }

    /// Turns the planes of `rows` into their parts in this `generation`, or the other way round.
    #[inline(always)]
    fn convert<V: Vector>(&mut self, rows: Range<usize>, generation: usize, zero: V) {
        let ring = self.ring;
        let memory = Cell::from_mut(zero.view(self.memory.words())).as_slice_of_cells();
        for run in ring.runs(rows.clone()).into_iter().filter(|_| ring.planes > 1) {
            // The first plane has the live cells and those that have an age, and none is both.
            let cells = ring.cells(memory, run, generation);
            for (column, first) in cells.next.iter().enumerate() {
                first.set(first.get() ^ cells.decaying(column, ring.planes - 1, zero));
            }
        }
        for plane in (0..ring.planes).filter(|_| self.rule.range() == 1) {
            for row in rows.clone() {
                weave(ring.row(memory, row, ring.part_of(plane, generation)));
            }
        }
    }

    /// Takes `rows` through the rule's table, in pairs.
    #[inline(always)]
    fn apply_table<V: Vector>(
        &mut self,
        rows: Range<usize>,
        generation: usize,
        routine: &Routine,
        zero: V,
    ) {
        let ring = self.ring;
        let memory = Cell::from_mut(zero.view(self.memory.words())).as_slice_of_cells();
        routine.step_all(Pairs::new(ring, memory, rows, generation), &mut self.scratch, ());
    }

    /// Counts the `entering` rows of the generation before, and steps each row that this completes.
    #[inline(always)]
    fn apply_counts<V: Vector>(
        &mut self,
        entering: Range<usize>,
        generation: usize,
        depth: usize,
        zero: V,
    ) {
        let ring = self.ring;
        let range = self.rule.range() as usize;
        let memory = Cell::from_mut(zero.view(self.memory.words())).as_slice_of_cells();
        let margin = ((depth - generation) * range).div_ceil(64);
        let needed = self.panel.start - margin..self.panel.start + self.panel.own.len() + margin;
        let counter = &mut self.counters[generation - 1];
        let rows = entering.map(|row| {
            let middle = (row >= (generation + 1) * range).then(|| row - range);
            let middle = middle.map(|row| {
                [generation - 1, generation].map(|it| ring.with_ghosts(memory, row, it))
            });
            (ring.row(memory, row, 1 - generation % 2), middle)
        });
        counter.step(rows, needed, zero);
    }

    /// Makes the next states of `rows` from what the rule would have alive.
    #[inline(always)]
    fn settle<V: Vector>(
        &mut self,
        rows: Range<usize>,
        generation: usize,
        course: &Course,
        zero: V,
    ) {
        let Self { ring, shape, .. } = *self;
        let top = self.place(0, course);
        let memory = Cell::from_mut(zero.view(self.memory.words())).as_slice_of_cells();
        let states = self.rule.states();
        let Some(randomness) = self.rule.randomness() else {
            for run in ring.runs(rows).into_iter().filter(|run| states > 2 && !run.is_empty()) {
                let cells = ring.cells(memory, run, generation);
                match states {
                    3 => cells.shift_one(),
                    4 => cells.shift_two(generation % 2),
                    _ => cells.count(states, None),
                }
            }
            return;
        };
        let before = course.generation + (generation as u64 - 1);
        let lotteries = [randomness.keeping(before), randomness.flipping(before)];
        let masks = &mut self.masks.words()[2 * self.panel.words..];
        let height = shape.size.height();
        for first in rows.clone().step_by(self.draws[0].most_rows()) {
            let batch = first..rows.end.min(first + self.draws[0].most_rows());
            let y = (top + first as i64).rem_euclid(height as i64) as u64;
            for (lottery, draws) in lotteries.iter().zip(&mut self.draws) {
                if let Some(lottery) = *lottery {
                    draws.draw(lottery, y, batch.len(), shape.size, zero);
                }
            }
            for row in batch {
                for (side, mask) in masks.chunks_mut(self.panel.words).enumerate() {
                    if lotteries[side].is_some() {
                        self.draws[side].copy_row(row - first, mask);
                        if self.rule.range() == 1 {
                            Weave(mask).run(zero);
                        }
                    }
                }
                let masks = zero.read_view(masks).split_at(ring.columns);
                ring.cells(memory, row..row + 1, generation).count(states, Some(masks.into()));
            }
        }
    }

    /// Kills what was born beyond the edges of a plane.
    #[inline(always)]
    fn confine<V: Vector>(
        &mut self,
        rows: Range<usize>,
        generation: usize,
        course: &Course,
        zero: V,
    ) {
        let top = self.place(0, course);
        let memory = Cell::from_mut(zero.view(self.memory.words())).as_slice_of_cells();
        let open = zero.read_view(self.masks.as_slice());
        for row in rows {
            let live = self.ring.row(memory, row, generation % 2);
            if (top + row as i64) as u64 >= self.shape.size.height() {
                live.iter().for_each(|cells| cells.set(zero));
            } else if self.has_closed_cells {
                for (cells, &open) in live.iter().zip(open) {
                    cells.set(cells.get() & open);
                }
            }
        }
    }

    /// Adds the stripe's cells in `rows` to the counts. Those of generation 0 are only remembered.
    #[inline(always)]
    fn count<V: Vector>(
        &mut self,
        rows: Range<usize>,
        generation: usize,
        course: &mut Course,
        zero: V,
    ) {
        let ring = self.ring;
        let top = self.place(0, course);
        let memory = Cell::from_mut(zero.view(self.memory.words())).as_slice_of_cells();
        let own = &zero.read_view(self.masks.as_slice())[ring.columns..][..ring.columns];
        // The first row is for the cells in hand.
        let kept_rows = 1 + if course.with_births { ring.slots } else { 0 };
        let kept = zero.view(self.before.words(kept_rows * self.panel.words));
        let (occupied, before) = kept.split_at_mut(ring.columns);
        let mut population = Popcount::new(zero);
        let mut births = Popcount::new(zero);
        for row in rows.filter(|&row| course.rows.contains(&(top + row as i64))) {
            let cells = ring.cells(memory, row..row + 1, generation);
            for (column, (occupied, live)) in occupied.iter_mut().zip(cells.next).enumerate() {
                *occupied = cells.decaying(column, ring.planes - 1, live.get());
            }
            population.add_row(occupied, own, zero.not());
            if course.with_births {
                let before = &mut before[(row & (ring.slots - 1)) * ring.columns..][..ring.columns];
                births.add_births(occupied, before, own, zero.not());
            }
        }
        if generation > 0 {
            course.counts[generation - 1] += Count::new(population.total(), births.total());
        }
    }

    /// Sets the ghosts of woven `rows`.
    #[inline(always)]
    fn close_ends<V: Vector>(&mut self, rows: Range<usize>, generation: usize, zero: V) {
        let ring = self.ring;
        let is_joined = self.panel.is_joined;
        let memory = Cell::from_mut(zero.view(self.memory.words())).as_slice_of_cells();
        macro_rules! close {
            ($columns:literal, $is_joined:literal) => {
                for run in ring.runs(rows) {
                    let vectors = &memory[ring.start(run.start, generation % 2)..]
                        [..run.len() * ring.pitch()];
                    for row in vectors.chunks_exact($columns + 2) {
                        Ends::<$columns, $is_joined>.finish(Row::of_vectors(row));
                    }
                }
            };
        }
        macro_rules! with_columns {
            ($($columns:literal)*) => {
                match ring.columns {
                    $($columns if is_joined => close!($columns, true),
                    $columns => close!($columns, false),)*
                    _ => unreachable!("a woven row has a power of two of vectors"),
                }
            };
        }
        zero.outlined(
            #[inline(always)]
            move || with_columns!(1 2 4 8 16 32 64),
        );
    }
}

struct Feed<'a, 'b> {
    wavefront: &'a mut Wavefront,
    old: &'a [u64],
    pitch: usize,
    new: &'a mut [&'b mut [u64]],
    routine: Option<&'a Routine>,
    course: &'a mut Course,
}

impl Job for Feed<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self, zero: V) {
        let Self { wavefront, old, pitch, new, routine, course } = self;
        let ring = wavefront.ring;
        let before = wavefront.fed;
        for planes in old.chunks(ring.planes * pitch) {
            for (plane, source) in planes.chunks(pitch).enumerate() {
                let Wavefront { memory, panel, has_closed_cells, fed, .. } = wavefront;
                let start = (ring.start(*fed, ring.part_of(plane, 0)) + 1) * V::WORDS;
                let row = &mut memory.words()[start..][..panel.words];
                if *has_closed_cells {
                    row.fill(0);
                }
                gather(&panel.pieces, source, row);
            }
            wavefront.fed += 1;
        }
        wavefront.convert(before..wavefront.fed, 0, zero);
        if course.with_births {
            wavefront.count(before..wavefront.fed, 0, course, zero);
        }

        // Each generation lags a range behind the one before, and starts a range further down.
        let range = wavefront.rule.range() as usize;
        let fed = wavefront.fed;
        let rows = |generation: usize| {
            let lag = generation * range;
            before.max(2 * lag) - lag..fed.max(2 * lag) - lag
        };
        for generation in 1..=course.depth {
            if let Some(routine) = routine {
                wavefront.close_ends(rows(generation - 1), generation - 1, zero);
                wavefront.apply_table(rows(generation), generation, routine, zero);
            } else {
                wavefront.apply_counts(rows(generation - 1), generation, course.depth, zero);
            }
            wavefront.settle(rows(generation), generation, course, zero);
            if wavefront.shape.topology == Topology::Plane {
                wavefront.confine(rows(generation), generation, course, zero);
            }
            if !course.counts.is_empty() {
                wavefront.count(rows(generation), generation, course, zero);
            }
        }

        let size = wavefront.shape.size;
        let Panel { ref own, start, .. } = wavefront.panel;
        let own = own.clone();
        wavefront.convert(rows(course.depth), course.depth, zero);
        for row in rows(course.depth) {
            let y = wavefront.place(row, course);
            if y >= course.rows.end {
                break;
            }
            for (plane, words) in new.iter_mut().enumerate() {
                let target =
                    &mut words[(y - course.rows.start) as usize * size.stride()..][own.clone()];
                target.copy_from_slice(
                    &wavefront.words::<V>(row, ring.part_of(plane, course.depth))[start..]
                        [..own.len()],
                );
                if own.end == size.stride() {
                    target[own.len() - 1] &= size.last_word_mask();
                }
            }
        }
    }
}
