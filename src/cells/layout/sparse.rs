//! Cells as a map of 64×64 blocks, for the unbounded plane and for huge boards that are mostly empty.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::RangeInclusive;

use rayon::prelude::*;

use super::packed::count_ones;
use super::{BlockVisitor, Layout, SpanVisitor};
use crate::cells::hash::fingerprint;
use crate::cells::{BAND_BLOCKS, Cells, Workspace};
use crate::error::Result;
use crate::geometry::{Block, Rect, Shape};

#[derive(Clone)]
pub(crate) struct SparseBlocks {
    shape: Option<Shape>,
    /// Keyed by (y / 64, x / 64), so that they come in reading order. None is empty.
    blocks: BTreeMap<(i64, i64), Box<Block>>,
}

impl SparseBlocks {
    /// The memory that a block takes, with its share of the map.
    pub const BLOCK_BYTES: u64 = 576;

    pub fn new(shape: Option<Shape>) -> Self {
        Self { shape, blocks: BTreeMap::new() }
    }

    pub fn bytes(&self) -> u64 {
        self.blocks.len() as u64 * Self::BLOCK_BYTES
    }

    /// Each block with the coordinates of its top left cell, in reading order.
    fn blocks(&self) -> impl Iterator<Item = (i64, i64, &Block)> {
        self.blocks.iter().map(|(&(y, x), block)| (64 * x, 64 * y, &**block))
    }

    /// Summarises each block, on several threads if there are many, and merges the summaries.
    fn summarise<T: Default + Send>(
        &self,
        summary: impl Fn(i64, i64, &Block) -> T + Sync,
        merge: impl Fn(T, T) -> T + Sync,
    ) -> T {
        let of_block = |&(y, x): &(i64, i64), block: &Block| summary(64 * x, 64 * y, block);
        if self.blocks.len() as u64 <= 4 * BAND_BLOCKS {
            return self.blocks.iter().map(|(key, it)| of_block(key, it)).fold(T::default(), merge);
        }
        self.blocks.par_iter().map(|(key, it)| of_block(key, it)).reduce(T::default, &merge)
    }

    /// Brings to life the cells of `words`, which are rows from (`x`, `y`) down.
    pub fn or_rows(&mut self, x: i64, y: i64, words: &[u64]) {
        self.change_rows(x, y, words, |old, given| old | given);
    }

    /// Moves here the cells of `words`, which lie side by side from (`x`, `y`), a multiple of 64.
    pub(in crate::cells) fn or_span(&mut self, x: i64, y: i64, words: &mut [u64]) {
        let (row, first) = (y >> 6, x >> 6);
        let columns = (row, first)..(row, first + words.len() as i64);
        for (&(_, column), block) in self.blocks.range_mut(columns) {
            block[y as usize % 64] |= std::mem::take(&mut words[(column - first) as usize]);
        }
        for (column, word) in (first..).zip(words).filter(|(_, word)| **word != 0) {
            self.or_rows(64 * column, y, &[std::mem::take(word)]);
        }
    }

    /// Brings to life the cells of a `block` at (`x`, `y`), which are multiples of 64.
    pub(in crate::cells) fn or_block(&mut self, x: i64, y: i64, block: Box<Block>) {
        match self.blocks.entry((y >> 6, x >> 6)) {
            Entry::Vacant(place) if *block != [0; 64] => drop(place.insert(block)),
            _ => self.or_rows(x, y, &block[..]),
        }
    }

    /// Replaces each word by what `change` makes of it and of the cells of `words` that fall on it.
    /// These are rows from (`x`, `y`) down, and their dead cells must change nothing.
    #[inline]
    pub(in crate::cells) fn change_rows(
        &mut self,
        x: i64,
        mut y: i64,
        mut words: &[u64],
        change: impl Fn(u64, u64) -> u64,
    ) {
        while !words.is_empty() {
            let first = y as usize % 64;
            let (within, rest) = words.split_at(words.len().min(64 - first));
            let columns = within.iter().fold(0, |any, word| any | word);
            // Unless x is a multiple of 64, each word straddles a left and a right block.
            for half in 0..2 {
                let part = |word: u64| (u128::from(word) << (x & 63) >> (64 * half)) as u64;
                if part(columns) == 0 {
                    continue;
                }
                let key = (y >> 6, (x >> 6) + half);
                let block = self.blocks.entry(key).or_insert_with(|| Box::new([0; 64]));
                let mut remaining = 0;
                for (row, &word) in block[first..].iter_mut().zip(within) {
                    *row = change(*row, part(word));
                    remaining |= *row;
                }
                if remaining == 0 && **block == [0; 64] {
                    self.blocks.remove(&key);
                }
            }
            y += within.len() as i64;
            words = rest;
        }
    }

    /// Kills every cell in `area`.
    pub(in crate::cells) fn clear(&mut self, area: Rect) {
        let mut emptied = Vec::new();
        for (&(row, column), block) in self.blocks.range_mut(block_rows(area)) {
            for (word, covered) in block.iter_mut().zip(area.mask(64 * column, 64 * row)) {
                *word &= !covered;
            }
            if **block == [0; 64] {
                emptied.push((row, column));
            }
        }
        for key in emptied {
            self.blocks.remove(&key);
        }
    }
}

/// The keys of the blocks that are level with `area`.
fn block_rows(area: Rect) -> RangeInclusive<(i64, i64)> {
    (area.y >> 6, i64::MIN)..=(area.bottom() >> 6, i64::MAX)
}

impl Layout for SparseBlocks {
    fn shape(&self) -> Option<Shape> {
        self.shape
    }

    fn population(&self) -> u128 {
        self.summarise(|_, _, block| count_ones(block), |a, b| a + b).into()
    }

    fn bounding_box(&self) -> Option<Rect> {
        let union = |a: Option<Rect>, b| a.into_iter().chain(b).reduce(Rect::union);
        self.summarise(|x, y, block| Rect::of_rows(x, y, block), union)
    }

    fn fingerprint(&self) -> u64 {
        let terms = self.blocks().flat_map(|(x, y, block)| {
            (y..).zip(block).map(move |(y, &word)| fingerprint::of_word(x, y, word))
        });
        terms.fold(0, u64::wrapping_add)
    }

    fn sparse_blocks(&self) -> Option<u64> {
        Some(self.blocks.len() as u64)
    }

    fn copy_row(&self, x: i64, y: i64, words: &mut [u64]) {
        words.fill(0);
        let columns = (y >> 6, x >> 6)..=(y >> 6, (x >> 6) + words.len() as i64);
        for (&(_, column), block) in self.blocks.range(columns) {
            // Unless x is a multiple of 64, the block's row straddles two of the words.
            let index = (column - (x >> 6)) as usize;
            let spread = u128::from(block[y as usize % 64]) << 64 >> (x & 63);
            if let Some(word) = words.get_mut(index.wrapping_sub(1)) {
                *word |= spread as u64;
            }
            if let Some(word) = words.get_mut(index) {
                *word |= (spread >> 64) as u64;
            }
        }
    }

    fn copy_column(&self, x: i64, mut y: i64, mut words: &mut [u64]) {
        while !words.is_empty() {
            let first = y as usize % 64;
            let (within, rest) = words.split_at_mut(words.len().min(64 - first));
            let [left, right] = [0, 1].map(|half| {
                let key = Some((y >> 6, (x >> 6) + half)).filter(|_| half == 0 || x & 63 != 0);
                key.and_then(|key| self.blocks.get(&key)).map_or(&[0; 64], |block| &**block)
            });
            for (word, row) in within.iter_mut().zip(first..) {
                *word = ((u128::from(left[row]) | u128::from(right[row]) << 64) >> (x & 63)) as u64;
            }
            y += within.len() as i64;
            words = rest;
        }
    }

    fn visit_spans(&self, visit: SpanVisitor<'_>) -> Result<()> {
        let blocks: Vec<_> = self.blocks().collect();
        let mut words = Vec::new();
        for level in blocks.chunk_by(|a, b| a.1 == b.1) {
            let spans: Vec<_> = level.chunk_by(|a, b| a.0 + 64 == b.0).collect();
            for row in 0..64 {
                for &span in &spans {
                    words.clear();
                    words.extend(span.iter().map(|(.., block)| block[row]));
                    if words.iter().any(|&word| word != 0) {
                        visit(span[0].0, span[0].1 + row as i64, &words)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn visit_blocks(&self, area: Rect, visit: BlockVisitor<'_>) -> Result<()> {
        for (&(row, column), block) in self.blocks.range(block_rows(area)) {
            if area.intersection(Rect::of_block(64 * column, 64 * row)).is_some() {
                visit(64 * column, 64 * row, block)?;
            }
        }
        Ok(())
    }

    fn set(&mut self, x: i64, y: i64, alive: bool, _: &Workspace) -> Result<()> {
        self.change_rows(x, y, &[1], |old, cell| if alive { old | cell } else { old & !cell });
        Ok(())
    }

    fn set_shape(&mut self, shape: Shape) {
        self.shape = Some(shape);
    }

    fn try_clone(&self, _: &Workspace) -> Result<Cells> {
        Ok(Cells::new(self.clone()))
    }
}
