//! The frame of a folded board, which shows each block the cells around it.
//!
//! A ghost line is the stack's opposite line, moved by one block. At the board's own edges it is
//! dead, or comes from the other end of a torus. Columns come first, and rows then carry the corners.
//! The cells beyond a twisted or shifted edge follow no such pattern, and are copied one by one.

use std::array::from_fn;
use std::cell::Cell;

use super::folding::{Folding, Words};
use crate::geometry::Topology;
use crate::kernel::simd::vector::{Vector, lane_selector};

pub(super) struct Edges {
    axes: [Axis; 2],
    is_torus: bool,
    /// Where each cell beyond a twisted edge comes from and goes to, in bits from the frame's corner.
    copies: Vec<[u32; 2]>,
}

/// The two ghost lines at the ends of one axis. Lines are named by the index of their first vector.
struct Axis {
    ghosts: [usize; 2],
    /// The lines of the first and the last cell of a block.
    ends: [usize; 2],
    /// The line of the board's last cell in the last block, and the line after that.
    board_end: [usize; 2],
    /// The vectors in a line, and how far apart they are.
    count: usize,
    step: usize,
    /// Whether neighbouring blocks can differ in their lane, and in their bit.
    permutes: bool,
    shifts: bool,
    /// The moves to the next block and to the one before.
    forward: Move,
    backward: Move,
    /// Those from the first block to the last, and back.
    to_last: Move,
    to_first: Move,
    first_blocks: Words,
    last_blocks: Words,
}

/// For each lane, the lane that it comes from, and the bits by which it is then shifted.
struct Move {
    selectors: Words,
    counts: Words,
}

impl Move {
    /// Moves every block by `distance` along `axis`, forward or else backward.
    fn new(folding: &Folding, axis: usize, distance: usize, is_forward: bool) -> Self {
        let lanes = folding.lanes;
        if axis == folding.inner {
            return Self { selectors: [0; 8], counts: [distance as u64; 8] };
        }
        let source = |lane: usize| match is_forward {
            true => (lane + lanes - distance % lanes) % lanes,
            false => (lane + distance) % lanes,
        };
        let rounds = |lane| (if is_forward { source(lane) } else { lane } + distance) / lanes;
        Self {
            selectors: from_fn(|lane| lane_selector(source(lane))),
            // A lane that would move further has no block to move.
            counts: from_fn(|lane| (rounds(lane) * folding.blocks[folding.inner]).min(63) as u64),
        }
    }

    #[inline(always)]
    fn vectors<V: Vector>(&self, zero: V) -> [V; 2] {
        [zero.load(&self.selectors), zero.load(&self.counts)]
    }
}

impl Axis {
    fn new(folding: &Folding, axis: usize) -> Self {
        let pitch = folding.pitch();
        let len = folding.block[axis];
        let last_block = folding.blocks[axis] - 1;
        let in_last_block = folding.side(axis) - last_block * len;
        let line = |index: usize| [pitch + index, index * pitch][axis];
        Self {
            ghosts: [0, len + 1].map(line),
            ends: [1, len].map(line),
            board_end: [in_last_block, in_last_block + 1].map(line),
            count: [folding.block[1], pitch][axis],
            step: [pitch, 1][axis],
            permutes: axis != folding.inner,
            shifts: axis == folding.inner || last_block >= folding.lanes,
            forward: Move::new(folding, axis, 1, true),
            backward: Move::new(folding, axis, 1, false),
            to_last: Move::new(folding, axis, last_block, true),
            to_first: Move::new(folding, axis, last_block, false),
            first_blocks: folding.mask(axis, 0..1),
            last_blocks: folding.mask(axis, last_block..last_block + 1),
        }
    }

    #[inline(always)]
    fn fill<V: Vector, const TORUS: bool>(&self, vectors: &[Cell<V>], zero: V) {
        match (self.permutes, self.shifts) {
            (true, true) => self.fill_as::<V, TORUS, true, true>(vectors, zero),
            (true, false) => self.fill_as::<V, TORUS, true, false>(vectors, zero),
            (false, _) => self.fill_as::<V, TORUS, false, true>(vectors, zero),
        }
    }

    #[inline(always)]
    fn fill_as<V: Vector, const TORUS: bool, const PERMUTES: bool, const SHIFTS: bool>(
        &self,
        vectors: &[Cell<V>],
        zero: V,
    ) {
        macro_rules! moved {
            ($cells:expr, $by:ident, $shift:ident) => {{
                let cells = if PERMUTES { $cells.permute($by[0]) } else { $cells };
                if SHIFTS { cells.$shift($by[1]) } else { cells }
            }};
        }
        let forward = self.forward.vectors(zero);
        let backward = self.backward.vectors(zero);
        let to_last = self.to_last.vectors(zero);
        let to_first = self.to_first.vectors(zero);
        let first_blocks = zero.load(&self.first_blocks);
        let last_blocks = zero.load(&self.last_blocks);
        let len = (self.count - 1) * self.step + 1;
        let line = |start: usize| &vectors[start..][..len];
        let [before, after] = [line(self.ghosts[0]), line(self.ghosts[1])];
        let [first, last] = [line(self.ends[0]), line(self.ends[1])];
        let [board_last, beyond] = [line(self.board_end[0]), line(self.board_end[1])];
        let is_ragged = self.board_end[0] != self.ends[1];
        let mut at = 0;
        while at < len {
            let first = first[at].get();
            let before_board =
                if TORUS { moved!(board_last[at].get(), to_first, shr_each) } else { zero };
            let after_board = if TORUS { moved!(first, to_last, shl_each) } else { zero };
            before[at]
                .set(first_blocks.select(before_board, moved!(last[at].get(), forward, shl_each)));
            let mut others = moved!(first, backward, shr_each);
            if is_ragged {
                after[at].set(others);
                others = beyond[at].get();
            }
            beyond[at].set(last_blocks.select(after_board, others));
            at += self.step;
        }
    }
}

impl Edges {
    pub fn new(folding: &Folding) -> Self {
        let topology = folding.shape.topology;
        Self {
            axes: [0, 1].map(|axis| Axis::new(folding, axis)),
            is_torus: topology == Topology::Torus,
            copies: if topology.is_flat() { Vec::new() } else { twisted_copies(folding) },
        }
    }

    /// `words` start at the frame's corner.
    #[inline(always)]
    pub fn fill_frame<V: Vector>(&self, words: &mut [u64], zero: V) {
        let vectors = Cell::from_mut(zero.view(words)).as_slice_of_cells();
        for axis in &self.axes {
            if self.is_torus {
                axis.fill::<V, true>(vectors, zero);
            } else {
                axis.fill::<V, false>(vectors, zero);
            }
        }
        // These cells have just been cleared, as those of a plane.
        for &[from, to] in &self.copies {
            words[to as usize / 64] |= (words[from as usize / 64] >> (from % 64) & 1) << (to % 64);
        }
    }
}

fn twisted_copies(folding: &Folding) -> Vec<[u32; 2]> {
    let [width, height] = [0, 1].map(|axis| folding.side(axis) as i64);
    // The position of a cell in the frame of a block that it is in or beside.
    let position = |cell: [i64; 2], block: [usize; 2]| {
        let [x, y] =
            [0, 1].map(|axis| (cell[axis] + 1) as usize - block[axis] * folding.block[axis]);
        let (lane, bit) = folding.place(block);
        (((y * folding.pitch() + x) * folding.lanes + lane) * 64 + bit) as u32
    };
    let blocks_that_see = |axis: usize, cell: i64| {
        let block_of = |cell: i64| cell.max(0) as usize / folding.block[axis];
        block_of(cell - 1)..=block_of(cell + 1).min(folding.blocks[axis] - 1)
    };
    let rows = (-1..=width).flat_map(|x| [[x, -1], [x, height]]);
    let columns = (0..height).flat_map(|y| [[-1, y], [width, y]]);
    let mut copies = Vec::new();
    for cell in rows.chain(columns) {
        let Some(source) = folding.shape.resolve(cell[0], cell[1]).map(<[i64; 2]>::from) else {
            continue;
        };
        let from = position(source, [0, 1].map(|axis| source[axis] as usize / folding.block[axis]));
        for x in blocks_that_see(0, cell[0]) {
            copies.extend(blocks_that_see(1, cell[1]).map(|y| [from, position(cell, [x, y])]));
        }
    }
    copies
}
