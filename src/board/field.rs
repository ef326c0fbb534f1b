//! Cells as a map of 64×64 blocks, for the unbounded plane and for huge boards that are mostly empty.

use std::collections::BTreeMap;

use super::packed::count_ones;
use super::{Rect, Shape};
use crate::error::Result;

/// 64 rows of 64 cells.
pub(crate) type Block = [u64; 64];

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Field {
    /// `None` on the unbounded plane.
    pub shape: Option<Shape>,
    /// Keyed by (y / 64, x / 64), so that they come in reading order. None is empty.
    blocks: BTreeMap<(i64, i64), Box<Block>>,
}

impl Field {
    /// The memory that a block takes, with its share of the map.
    pub const BLOCK_BYTES: u64 = 576;

    pub fn new(shape: Option<Shape>) -> Self {
        Self { shape, blocks: BTreeMap::new() }
    }

    pub fn bytes(&self) -> u64 {
        self.blocks.len() as u64 * Self::BLOCK_BYTES
    }

    /// Each block with the coordinates of its top left cell, in reading order.
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = (i64, i64, &Block)> {
        self.blocks.iter().map(|(&(y, x), block)| (64 * x, 64 * y, &**block))
    }

    /// Overwrites `words` with the 64 cells from `x` on of each row from `y` down.
    pub fn copy_rows(&self, x: i64, mut y: i64, mut words: &mut [u64]) {
        while !words.is_empty() {
            let first = y as usize % 64;
            let (within, rest) = words.split_at_mut(words.len().min(64 - first));
            let [left, right] = [0, 1].map(|half| {
                self.blocks.get(&(y >> 6, (x >> 6) + half)).map_or(&[0; 64], |block| &**block)
            });
            for (word, row) in within.iter_mut().zip(first..) {
                *word = ((u128::from(left[row]) | u128::from(right[row]) << 64) >> (x & 63)) as u64;
            }
            (y, words) = (y + within.len() as i64, rest);
        }
    }

    /// Brings to life the cells of `words`, which are rows from (`x`, `y`) down.
    pub fn or_rows(&mut self, x: i64, mut y: i64, mut words: &[u64]) {
        while !words.is_empty() {
            let first = y as usize % 64;
            let (within, rest) = words.split_at(words.len().min(64 - first));
            for half in 0..2 {
                let part = |word: u64| (u128::from(word) << (x & 63) >> (64 * half)) as u64;
                if part(within.iter().fold(0, |any, word| any | word)) != 0 {
                    let block = self
                        .blocks
                        .entry((y >> 6, (x >> 6) + half))
                        .or_insert_with(|| Box::new([0; 64]));
                    block[first..]
                        .iter_mut()
                        .zip(within)
                        .for_each(|(row, &word)| *row |= part(word));
                }
            }
            (y, words) = (y + within.len() as i64, rest);
        }
    }

    pub fn kill(&mut self, x: i64, y: i64) {
        let key = (y >> 6, x >> 6);
        if let Some(block) = self.blocks.get_mut(&key) {
            block[y as usize % 64] &= !(1 << (x & 63));
            if **block == [0; 64] {
                self.blocks.remove(&key);
            }
        }
    }

    pub fn population(&self) -> u64 {
        self.blocks.values().map(|block| count_ones(&block[..])).sum()
    }

    pub fn bounding_box(&self) -> Option<Rect> {
        let mut bounds = None;
        for (x, y, block) in self.blocks() {
            let columns = block.iter().fold(0, |any, word| any | word);
            let alive = |word: &u64| *word != 0;
            for row in
                [block.iter().position(alive), block.iter().rposition(alive)].into_iter().flatten()
            {
                Rect::of_word(x, y + row as i64, columns).include_in(&mut bounds);
            }
        }
        bounds
    }

    /// Visits the words that have life, in reading order, each with the place of its bit 0.
    pub fn live_words(&self, mut visit: impl FnMut(i64, i64, u64) -> Result<()>) -> Result<()> {
        let blocks: Vec<_> = self.blocks().collect();
        for band in blocks.chunk_by(|a, b| a.1 == b.1) {
            for row in 0..64 {
                for &(x, y, block) in band.iter().filter(|(.., block)| block[row] != 0) {
                    visit(x, y + row as i64, block[row])?;
                }
            }
        }
        Ok(())
    }

    /// Overwrites `words` with the cells from (`x`, `y`) on.
    pub fn copy_row(&self, x: i64, y: i64, words: &mut [u64]) {
        words.fill(0);
        let columns = (y >> 6, x >> 6)..=(y >> 6, (x >> 6) + words.len() as i64);
        for (&(_, column), block) in self.blocks.range(columns) {
            let index = (column - (x >> 6)) as usize;
            let spread = u128::from(block[y as usize % 64]) << 64 >> (x & 63);
            for (index, part) in
                [(index.wrapping_sub(1), spread as u64), (index, (spread >> 64) as u64)]
            {
                if let Some(word) = words.get_mut(index) {
                    *word |= part;
                }
            }
        }
    }
}
