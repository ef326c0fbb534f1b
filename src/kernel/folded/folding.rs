//! How a board is cut into blocks, and which bit each block gets.
//!
//! Along the *inner* axis, neighbouring blocks are neighbouring bits of one lane. Along the *outer*
//! axis they are in neighbouring lanes, and after the last lane they go on in the first, as many bits
//! higher as there are blocks along the inner axis. The last block along an axis may reach past the
//! board. Its cells there, and the bits that no block has, hold anything.
//!
//! Pairs are indexed by axis: 0 for x, and 1 for y.

use std::ops::Range;

use super::SLACK;
use crate::geometry::Shape;
use crate::geometry::bits::low_bits;
use crate::kernel::simd::vector::MAX_WORDS;
use crate::kernel::{Aligned, Arrangement, Backend, Stencil};

/// Every cost is measured in the time that it takes to step one vector under B3/S23. This is that
/// of starting a row.
const ROW_COST: f64 = 1.2;
/// The cost of a ghost vector along the inner axis, and along the outer one.
const GHOST_COSTS: [f64; 2] = [0.35, 0.55];
/// The cost of one cell beyond a twisted edge.
const TWISTED_CELL_COST: f64 = 1.0;
/// The cost of waiting for the frame in each generation.
const GENERATION_COST: f64 = 20.0;
/// The cost of moving a word into the stack and out again.
const WORD_COST: f64 = 3.0;
/// Six rows should fit in the L1 cache, and longer ones cost this much more.
const LONGEST_ROW_BYTES: usize = 5 << 10;
const LONG_ROW_FACTOR: f64 = 1.2;
/// The L2 cache keeps about this much of a stack. Each word beyond that costs more.
const CACHED_BYTES: f64 = 800e3;
const UNCACHED_WORD_COST: f64 = 0.1;

/// The lanes of one vector.
pub(super) type Words = [u64; MAX_WORDS];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Folding {
    pub shape: Shape,
    pub(super) lanes: usize,
    /// The cells along each side of a block. The height is even, since rows are stepped in pairs.
    pub(super) block: [usize; 2],
    /// The blocks along each side of the board.
    pub(super) blocks: [usize; 2],
    pub(super) inner: usize,
}

impl Folding {
    /// The ways of folding that leave no room for another line of blocks.
    pub fn candidates(shape: Shape, backend: Backend) -> impl Iterator<Item = Self> {
        let lanes = backend.words();
        let sides = [shape.size.width() as usize, shape.size.height() as usize];
        let along_inner = (1..=64).filter(|&count| 64 / (64 / count) == count);
        along_inner.flat_map(move |count| {
            [0, 1].map(|inner| {
                let mut most = [64 / count * lanes; 2];
                most[inner] = count;
                let block =
                    [sides[0].div_ceil(most[0]), sides[1].div_ceil(most[1]).next_multiple_of(2)];
                let blocks = [0, 1].map(|axis| sides[axis].div_ceil(block[axis]));
                Self { shape, lanes, block, blocks, inner }
            })
        })
    }

    /// The folding that takes least time for `generations` at a time, and its time for each.
    /// `rule_cost` is the time that a cell takes, with B3/S23 as 1.
    pub fn best(shape: Shape, backend: Backend, rule_cost: f64, generations: f64) -> (Self, f64) {
        let with_cost = |folding: Self| {
            (folding, folding.step_cost(rule_cost) + folding.conversion_cost() / generations)
        };
        let all = Self::candidates(shape, backend).map(with_cost);
        all.min_by(|a, b| a.1.total_cmp(&b.1)).expect("every board can be folded")
    }

    fn step_cost(&self, rule_cost: f64) -> f64 {
        let [width, height] = self.block.map(|side| side as f64);
        let is_long = self.pitch() * self.lanes * 8 > LONGEST_ROW_BYTES;
        let uncached = 1.0 - (CACHED_BYTES / self.bytes() as f64).min(1.0);
        let vector = rule_cost + uncached * UNCACHED_WORD_COST * self.lanes as f64;
        let cells = width * vector * if is_long { LONG_ROW_FACTOR } else { 1.0 };
        let ghost = |axis| 2.0 * GHOST_COSTS[usize::from(axis != self.inner)];
        let seams = 2 * (self.side(0) + self.side(1)) * usize::from(!self.shape.topology.is_flat());
        height * (cells + ROW_COST + ghost(0))
            + (width + 2.0) * ghost(1)
            + seams as f64 * TWISTED_CELL_COST
            + GENERATION_COST
    }

    fn conversion_cost(&self) -> f64 {
        let transpositions = self.block[0].div_ceil(self.piece()) * self.block[1];
        (transpositions * 64 * self.lanes) as f64 * WORD_COST
    }

    pub fn stencil(&self) -> Stencil {
        Stencil { arrangement: Arrangement::Woven, columns: self.block[0] }
    }

    /// The memory of a board that is folded so.
    pub fn bytes(&self) -> usize {
        (self.block[1] + 2 + SLACK) * self.pitch() * self.lanes * 8
    }

    /// The vectors from one row of the stack to the next.
    #[inline(always)]
    pub(super) fn pitch(&self) -> usize {
        self.block[0] + 2
    }

    /// How many cells of a block's row one read of eight bytes is sure to get.
    pub(super) fn piece(&self) -> usize {
        if self.block[0].is_multiple_of(8) || self.blocks[0] == 1 { 64 } else { 56 }
    }

    pub(super) fn side(&self, axis: usize) -> usize {
        [self.shape.size.width(), self.shape.size.height()][axis] as usize
    }

    /// The lane and the bit of the block in this column and row of blocks.
    pub(super) fn place(&self, block: [usize; 2]) -> (usize, usize) {
        let outer = block[1 - self.inner];
        (outer % self.lanes, outer / self.lanes * self.blocks[self.inner] + block[self.inner])
    }

    /// The bits of the blocks that have these `indices` along `axis`.
    pub(super) fn mask(&self, axis: usize, indices: Range<usize>) -> Words {
        let mut ranges = self.blocks.map(|count| 0..count);
        ranges[axis] = indices;
        let inner = &ranges[self.inner];
        let line = low_bits(inner.end) & !low_bits(inner.start);
        let mut mask = [0; MAX_WORDS];
        for outer in ranges[1 - self.inner].clone() {
            mask[outer % self.lanes] |= line << (outer / self.lanes * self.blocks[self.inner]);
        }
        mask
    }

    /// For each place along a block's `axis`, the blocks in which that is one of the board's `cells`.
    pub(super) fn masks(&self, axis: usize, cells: &Range<i64>) -> Aligned {
        let len = self.block[axis];
        let mut masks = Aligned::zeroed(len * self.lanes);
        let mut last = (0..0, [0; MAX_WORDS]);
        for (place, mask) in masks.words().chunks_mut(self.lanes).enumerate() {
            let blocks_before = |cell: i64| (cell as usize).saturating_sub(place).div_ceil(len);
            let indices = blocks_before(cells.start)..blocks_before(cells.end);
            if indices != last.0 {
                last = (indices.clone(), self.mask(axis, indices));
            }
            mask.copy_from_slice(&last.1[..self.lanes]);
        }
        masks
    }
}
