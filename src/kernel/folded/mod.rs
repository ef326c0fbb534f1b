//! A small board, folded so that every bit of a vector has work.
//!
//! The board is cut into as many equal blocks as a vector has bits, and the blocks are stacked: the
//! vector at (x, y) holds that cell of every block. All eight neighbours of a cell are then the same
//! bit of the adjacent vectors, whatever the board's width. Only the frame of ghost vectors around
//! the stack takes shifts, since it holds the [`edges`] of the blocks next door. Nothing ties the
//! bits together but that frame, so separate boards can share a [`Stack`] in the same way.
//!
//! A generation is written three rows above the one that it comes from, and the next one three rows
//! below again, from the bottom up. So two generations take hardly more cache than one.

mod convert;
mod edges;
mod folding;
mod own_rules;
mod stack;

use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

use self::edges::Edges;
pub(crate) use self::folding::Folding;
pub(crate) use self::own_rules::OwnRules;
pub(crate) use self::stack::{Stack, Stacking};
use super::code::row::Row;
use super::code::stencil::Rows;
use super::simd::popcount::Popcount;
use super::simd::vector::Vector;
use super::{Aligned, Backend, Count, Job, Routine, Scratch};
use crate::geometry::Rect;

/// How many rows apart two generations lie. With fewer, a result would land on one of its inputs.
const SLACK: usize = 3;

pub(crate) struct Folded {
    folding: Folding,
    backend: Backend,
    edges: Arc<Edges>,
    memory: Aligned,
    /// Whether the frame starts at the top of the memory, and not [`SLACK`] rows down.
    is_at_top: bool,
    scratch: Scratch,
    /// To count births, the cells as they were last counted.
    before: Scratch,
}

impl Clone for Folded {
    fn clone(&self) -> Self {
        let mut memory = Aligned::zeroed(self.memory.as_slice().len());
        memory.words().copy_from_slice(self.memory.as_slice());
        Self {
            edges: self.edges.clone(),
            memory,
            scratch: Scratch::default(),
            before: Scratch::default(),
            ..*self
        }
    }
}

/// The cells of a rectangle, as a mask for each column of the stack and one for each row.
pub(crate) struct Selection([Aligned; 2]);

impl Folded {
    /// An empty board.
    pub fn new(folding: Folding, backend: Backend) -> Self {
        assert_eq!(folding.lanes, backend.words());
        Self {
            folding,
            backend,
            edges: Arc::new(Edges::new(&folding)),
            memory: Aligned::zeroed(folding.bytes() / 8),
            is_at_top: true,
            scratch: Scratch::default(),
            before: Scratch::default(),
        }
    }

    pub fn folding(&self) -> &Folding {
        &self.folding
    }

    /// The index of the frame's first vector.
    #[inline(always)]
    fn corner(&self) -> usize {
        if self.is_at_top { 0 } else { SLACK * self.folding.pitch() }
    }

    /// The index of the vector that holds the first cell of row `y` of every block.
    #[inline(always)]
    fn row_start(&self, y: usize) -> usize {
        self.corner() + (y + 1) * self.folding.pitch() + 1
    }

    pub fn select(&self, area: Rect) -> Selection {
        let ranges = [area.x..area.right(), area.y..area.bottom()];
        Selection([0, 1].map(|axis| self.folding.masks(axis, &ranges[axis])))
    }

    pub fn population(&self, selection: &Selection) -> u64 {
        self.backend.run(Population { folded: self, selection })
    }

    /// Steps with a routine for the folding's stencil.
    pub fn step(&mut self, routine: &Routine, generations: usize) {
        self.backend.run(Step { folded: self, routine, generations });
    }

    /// Likewise, and pushes the count of the `selection` after each generation.
    pub fn step_counting(
        &mut self,
        routine: &Routine,
        generations: usize,
        (selection, with_births): (&Selection, bool),
        counts: &mut Vec<Count>,
    ) {
        let births = |folded: &mut Self| {
            if with_births { folded.backend.run(Births { folded, selection }) } else { 0 }
        };
        births(self);
        for _ in 0..generations {
            self.step(routine, 1);
            counts.push(Count::new(self.population(selection), births(self)));
        }
    }
}

struct Step<'a> {
    folded: &'a mut Folded,
    routine: &'a Routine,
    generations: usize,
}

impl Job for Step<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self, zero: V) {
        let Self { folded, routine, generations } = self;
        for _ in 0..generations {
            let corner = folded.corner();
            folded.edges.fill_frame(&mut folded.memory.words()[corner * V::WORDS..], zero);
            let vectors = Cell::from_mut(zero.view(folded.memory.words())).as_slice_of_cells();
            let pitch = folded.folding.pitch();
            let is_going_down = folded.is_at_top;
            let pairs =
                Pairs { vectors, pitch, is_going_down, indices: 0..folded.folding.block[1] / 2 };
            routine.step_all(pairs, &mut folded.scratch, ());
            folded.is_at_top = !folded.is_at_top;
        }
    }
}

/// The rows of each step of one generation, in an order that overwrites none that is still needed.
struct Pairs<'a, V> {
    vectors: &'a [Cell<V>],
    pitch: usize,
    /// Whether the results go below the inputs. The pairs are then taken from the bottom up.
    is_going_down: bool,
    indices: Range<usize>,
}

impl<'a, V: Vector> Iterator for Pairs<'a, V> {
    type Item = Rows<Row<'a, V>>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let pair = if self.is_going_down { self.indices.next_back() } else { self.indices.next() }?;
        let pitch = self.pitch;
        let window = &self.vectors[2 * pair * pitch..];
        let (inputs, outputs) = if self.is_going_down { (0, SLACK + 1) } else { (SLACK, 1) };
        let inputs = Row::of_vectors(&window[inputs * pitch..][..4 * pitch]);
        let outputs = Row::of_vectors(&window[outputs * pitch..][..2 * pitch]);
        let input = |index: usize| inputs.part(index * pitch, pitch);
        Some([
            outputs.part(0, pitch),
            outputs.part(pitch, pitch),
            input(0),
            input(1),
            input(2),
            input(3),
        ])
    }
}

struct Population<'a> {
    folded: &'a Folded,
    selection: &'a Selection,
}

impl Job for Population<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<V: Vector>(self, zero: V) -> u64 {
        let [columns, rows] = &self.selection.0;
        let columns = zero.read_view(columns.as_slice());
        let vectors = zero.read_view(self.folded.memory.as_slice());
        let mut popcount = Popcount::new(zero);
        for (y, &row_mask) in zero.read_view(rows.as_slice()).iter().enumerate() {
            popcount.add_row(
                &vectors[self.folded.row_start(y)..][..columns.len()],
                columns,
                row_mask,
            );
        }
        popcount.total()
    }
}

/// Counts the cells that were dead when this was last done.
struct Births<'a> {
    folded: &'a mut Folded,
    selection: &'a Selection,
}

impl Job for Births<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<V: Vector>(self, zero: V) -> u64 {
        let [columns, rows] = &self.selection.0;
        let columns = zero.read_view(columns.as_slice());
        let rows = zero.read_view(rows.as_slice());
        let vectors = &zero.read_view(self.folded.memory.as_slice())[self.folded.row_start(0)..];
        let before = zero.view(self.folded.before.words(rows.len() * columns.len() * V::WORDS));
        let pairs =
            vectors.chunks(self.folded.folding.pitch()).zip(before.chunks_mut(columns.len()));
        let mut popcount = Popcount::new(zero);
        for ((row, before), &row_mask) in pairs.zip(rows) {
            popcount.add_births(&row[..columns.len()], before, columns, row_mask);
        }
        popcount.total()
    }
}
