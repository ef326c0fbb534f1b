//! Windows of 64×64 cells that step in registers: the tiles of the sparse engine, and the base case
//! of HashLife.

pub(super) mod leaf;
mod narrow;
pub(super) mod regions;
pub(super) mod tile;

use super::Backend;
use super::simd::vector::Vector;

/// The width of the halo, and so the most generations in a step.
pub(crate) const HALO: usize = 6;
pub(crate) const LARGEST_SIDE: usize = 64 - 2 * HALO;

/// A tile and its halo, one word a row, in the order that suits one back end.
///
/// Each row is one lane. Consecutive rows are in the same lane of consecutive vectors, so only the
/// first and last vector need their lanes moved to meet their neighbours.
#[derive(Clone, PartialEq)]
#[repr(align(64))]
pub(crate) struct Window([u64; 64]);

impl Window {
    pub const EMPTY: Self = Self([0; 64]);

    /// The index of the word that holds row `y`, when a vector has `lanes` words.
    #[inline(always)]
    const fn index(y: usize, lanes: usize) -> usize {
        (y % (64 / lanes) * lanes + y / (64 / lanes)) % 64
    }

    pub fn from_rows(rows: &[u64; 64], backend: Backend) -> Self {
        let mut window = Self::EMPTY;
        let lanes = backend.words();
        for (lane, rows) in rows.chunks_exact(64 / lanes).enumerate() {
            for (word, row) in window.0[lane..].iter_mut().step_by(lanes).zip(rows) {
                *word = *row;
            }
        }
        window
    }

    pub fn population(&self) -> u64 {
        self.0.iter().map(|row| u64::from(row.count_ones())).sum()
    }

    pub fn to_rows(&self, backend: Backend) -> [u64; 64] {
        let mut rows = [0; 64];
        let lanes = backend.words();
        for (lane, rows) in rows.chunks_exact_mut(64 / lanes).enumerate() {
            for (word, row) in self.0[lane..].iter().step_by(lanes).zip(rows) {
                *row = *word;
            }
        }
        rows
    }

    #[inline(always)]
    fn vector<V: Vector>(&self, index: usize, zero: V) -> V {
        zero.load(&self.0[index * V::WORDS..])
    }
}
