//! The cells of a panel's rows that a [`Lottery`] picks. The loops are written for the compiler to vectorise.

use super::panel::{Panel, Piece, gather};
use crate::geometry::{Size, bits};
use crate::kernel::Vector;
use crate::rule::Lottery;

/// Each draw must wait for the one before, so this many words take their turns side by side.
const GROUP: usize = 16;
/// About this many words are drawn at a time.
const BATCH: usize = 128;

pub(super) struct Draws {
    /// The words of a board's row that the panel has cells from.
    indices: Vec<u64>,
    /// The panel's pieces, as if those words were the whole row.
    pieces: Vec<Piece>,
    /// For those words of several rows: the first draw, the cells that are picked, and those that are tied.
    seeds: Vec<u64>,
    picked: Vec<u64>,
    tied: Vec<u64>,
}

impl Draws {
    pub fn new(panel: &Panel) -> Self {
        let words =
            |piece: &Piece| piece.from as u64 / 64..(piece.from + piece.cells).div_ceil(64) as u64;
        let mut indices: Vec<_> = panel.pieces.iter().flat_map(words).collect();
        indices.sort_unstable();
        indices.dedup();
        let moved = |piece: &Piece| {
            let first = indices.partition_point(|&index| index < words(piece).start);
            Piece { from: 64 * first + piece.from % 64, ..*piece }
        };
        let pieces = panel.pieces.iter().map(moved).collect();
        Self { indices, pieces, seeds: Vec::new(), picked: Vec::new(), tied: Vec::new() }
    }

    /// How many rows to draw at a time.
    #[inline(always)]
    pub fn most_rows(&self) -> usize {
        BATCH.div_ceil(self.indices.len())
    }

    /// Draws so many `rows` from `y` down, around a board of this `size`.
    #[inline(always)]
    pub fn draw<V: Vector>(
        &mut self,
        lottery: Lottery,
        mut y: u64,
        rows: usize,
        size: Size,
        zero: V,
    ) {
        let length = (rows * self.indices.len()).next_multiple_of(GROUP);
        for words in [&mut self.seeds, &mut self.picked, &mut self.tied] {
            words.resize(length, 0);
        }
        zero.outlined(
            #[inline(always)]
            move || {
                for row in self.seeds.chunks_exact_mut(self.indices.len()).take(rows) {
                    let first = y.wrapping_mul(size.stride() as u64);
                    for (seed, index) in row.iter_mut().zip(&self.indices) {
                        *seed = first.wrapping_add(*index);
                    }
                    y = if y + 1 == size.height() { 0 } else { y + 1 };
                }
                for seeds in self.seeds.as_chunks_mut::<GROUP>().0 {
                    for seed in seeds {
                        *seed = lottery.seed(*seed);
                    }
                }
                let results =
                    self.picked.as_chunks_mut().0.iter_mut().zip(self.tied.as_chunks_mut().0);
                for (seeds, (picked, tied)) in self.seeds.as_chunks().0.iter().zip(results) {
                    [*picked, *tied] = draw_group(lottery, seeds);
                }
                if lottery.threshold << Lottery::DRAWS != 0 {
                    break_ties(lottery, &self.seeds, &mut self.tied, &mut self.picked);
                }
            },
        );
    }

    /// Fills a `row` of the panel from the one that was drawn with this `index`.
    #[inline(always)]
    pub fn copy_row(&self, index: usize, row: &mut [u64]) {
        gather(&self.pieces, &self.picked[index * self.indices.len()..], row);
    }
}

/// The cells that the draws pick, and those that they leave tied.
#[inline(always)]
fn draw_group(lottery: Lottery, seeds: &[u64; GROUP]) -> [[u64; GROUP]; 2] {
    type Halves = [u32; 2 * GROUP];
    let mut keys = *seeds;
    for key in &mut keys {
        *key = key.rotate_left(32);
    }
    let keys: Halves = bytemuck::cast(keys);
    let mut draws: Halves = bytemuck::cast(*seeds);
    // Each cell ends with the threshold's digit at which it first disagrees, and a tied one with 0.
    let mut digits = lottery.threshold & !(u64::MAX >> Lottery::DRAWS);
    let top = |digits: u64| (digits as i64 >> 63) as u32;
    let mut picked: Halves = [top(digits); 2 * GROUP];
    let mut agreeing: Halves = [u32::MAX; 2 * GROUP];
    for round in 1..=Lottery::DRAWS {
        let change = top(digits ^ digits << 1);
        digits <<= 1;
        for half in 0..2 * GROUP {
            agreeing[half] &= draws[half];
            picked[half] ^= agreeing[half] & change;
        }
        if round < Lottery::DRAWS {
            for half in 0..2 * GROUP {
                draws[half] = Lottery::next_draw(draws[half], keys[half]);
            }
        }
    }
    [bytemuck::cast(picked), bytemuck::cast(agreeing)]
}

#[inline(always)]
fn break_ties(lottery: Lottery, seeds: &[u64], tied: &mut [u64], picked: &mut [u64]) {
    for (first, tied) in (0..).step_by(64).zip(tied.chunks_mut(64)) {
        // Which words have ties is too random to branch on.
        let mut words = 0;
        for (index, &ties) in tied.iter().enumerate() {
            words |= u64::from(ties != 0) << index;
        }
        while words != 0 {
            for index in bits::ones(words).map(|index| index as usize) {
                let bit = tied[index].trailing_zeros();
                picked[first + index] |=
                    u64::from(lottery.breaks_tie(seeds[first + index], bit)) << bit;
                tied[index] &= tied[index] - 1;
                words ^= u64::from(tied[index] == 0) << index;
            }
        }
    }
}
