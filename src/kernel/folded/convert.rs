//! Between packed rows and a folded board.
//!
//! The same piece of a row is taken from every block, a word from each. Transposing 64 vectors of
//! such words gives one vector for each cell of the piece.

use std::cell::Cell;

use super::{Folded, Folding, Selection};
use crate::geometry::bits::{low_bits, word_at};
use crate::kernel::simd::vector::Vector;
use crate::kernel::simd::weave::weave;
use crate::kernel::{Aligned, Job};

/// One block of the board.
struct Block {
    /// The word that stands for it among the 64 vectors.
    slot: usize,
    /// Its first cell, in bits from the start of the packed rows.
    start: usize,
    /// How many of its columns and rows are on the board.
    size: [usize; 2],
}

fn blocks(folding: &Folding) -> Vec<Block> {
    let mut blocks = Vec::with_capacity(64 * folding.lanes);
    // Blocks side by side may share a word, which is slow to change twice in a row.
    for column in 0..folding.blocks[0] {
        for row in 0..folding.blocks[1] {
            let (lane, bit) = folding.place([column, row]);
            let corner = [column * folding.block[0], row * folding.block[1]];
            blocks.push(Block {
                slot: bit * folding.lanes + lane,
                start: corner[1] * 64 * folding.shape.size.stride() + corner[0],
                size: [0, 1].map(|axis| folding.block[axis].min(folding.side(axis) - corner[axis])),
            });
        }
    }
    blocks
}

impl Folded {
    /// Takes its cells from the packed rows of a board of its size.
    pub fn load(&mut self, rows: &[u64]) {
        self.backend.run(Load { folded: self, rows });
    }

    /// Overwrites such rows with its cells.
    pub fn store(&self, rows: &mut [u64]) {
        rows.fill(0);
        self.backend.run(Store { folded: self, rows });
    }

    /// Replaces `words` by the vectors of the stack, with only the cells of `selection`.
    pub fn save(&self, selection: &Selection, words: &mut Vec<u64>) {
        let Folding { block: [width, height], lanes, .. } = self.folding;
        words.resize(width * height * lanes, 0);
        self.backend.run(Save { folded: self, selection, words });
    }
}

struct Save<'a> {
    folded: &'a Folded,
    selection: &'a Selection,
    words: &'a mut [u64],
}

impl Job for Save<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self, zero: V) {
        let [columns, rows] = &self.selection.0;
        let columns = zero.read_view(columns.as_slice());
        let vectors = zero.read_view(self.folded.memory.as_slice());
        let saved_rows = self.words.chunks_mut(columns.len() * V::WORDS);
        for (y, (saved, &row_mask)) in saved_rows.zip(zero.read_view(rows.as_slice())).enumerate() {
            let cells = vectors[self.folded.row_start(y)..].iter().zip(columns);
            for (saved, (&cells, &mask)) in saved.chunks_exact_mut(V::WORDS).zip(cells) {
                (cells & mask & row_mask).store(saved);
            }
        }
    }
}

struct Load<'a> {
    folded: &'a mut Folded,
    rows: &'a [u64],
}

impl Job for Load<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self, zero: V) {
        let Self { folded, rows } = self;
        let folding = folded.folding;
        let [width, height] = folding.block;
        let blocks = blocks(&folding);
        let bytes: &[u8] = bytemuck::cast_slice(rows);
        let mut buffer = Aligned::zeroed(64 * V::WORDS);
        let buffer = &mut buffer.words()[..64 * V::WORDS];
        for y in 0..height {
            for x in (0..width).step_by(folding.piece()) {
                let offset = y * 64 * folding.shape.size.stride() + x;
                for block in &blocks {
                    let from = block.start + offset;
                    buffer[block.slot % buffer.len()] = match bytes.get(from / 8..from / 8 + 8) {
                        Some(bytes) => bytemuck::pod_read_unaligned::<u64>(bytes) >> (from % 8),
                        None => word_at(rows, from),
                    };
                }
                weave(Cell::from_mut(zero.view(buffer)).as_slice_of_cells());
                let len = folding.piece().min(width - x) * V::WORDS;
                let to = (folded.row_start(y) + x) * V::WORDS;
                folded.memory.words()[to..][..len].copy_from_slice(&buffer[..len]);
            }
        }
    }
}

struct Store<'a> {
    folded: &'a Folded,
    rows: &'a mut [u64],
}

impl Job for Store<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self, zero: V) {
        let Self { folded, rows } = self;
        let folding = folded.folding;
        let [width, height] = folding.block;
        let blocks = blocks(&folding);
        let mut buffer = Aligned::zeroed(64 * V::WORDS);
        let buffer = &mut buffer.words()[..64 * V::WORDS];
        for y in 0..height {
            for x in (0..width).step_by(64) {
                let len = 64.min(width - x) * V::WORDS;
                let from = (folded.row_start(y) + x) * V::WORDS;
                buffer[..len].copy_from_slice(&folded.memory.as_slice()[from..][..len]);
                weave(Cell::from_mut(zero.view(buffer)).as_slice_of_cells());
                let offset = y * 64 * folding.shape.size.stride() + x;
                for block in blocks.iter().filter(|block| x < block.size[0] && y < block.size[1]) {
                    let count = 64.min(block.size[0] - x);
                    let cells = buffer[block.slot % buffer.len()] & low_bits(count);
                    let to = block.start + offset;
                    rows[to / 64] |= cells << (to % 64);
                    if to % 64 + count > 64 {
                        rows[to / 64 + 1] |= cells >> (64 - to % 64);
                    }
                }
            }
        }
    }
}
