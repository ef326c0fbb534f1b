//! A bounded board as packed rows.
//!
//! Each row is a whole number of u64 words, with bit 0 of the first word leftmost. The bits past
//! the width are always zero, so rows can be counted, compared and saved word by word.

use rayon::prelude::*;

use super::storage::Storage;
use super::{Canvas, Cells, Rect, Shape, Size, Topology, Workspace, bits};
use crate::error::Result;
use crate::system::{Mapping, Pager, Temporary};

/// Whole-board scans work on pieces of this many words.
const PIECE: usize = 1 << 17;
/// Each thread of a scan keeps a few megabytes resident, and a few saturate memory anyway.
const MOST_SCANNERS: usize = 4;

pub(crate) struct Board {
    shape: Shape,
    storage: Storage,
}

impl Board {
    pub fn empty(shape: Shape, workspace: &Workspace) -> Result<Self> {
        Ok(Self::new(shape, Storage::zeroed(shape.size, workspace)?))
    }

    pub fn from_mapping(shape: Shape, mapping: Mapping) -> Self {
        Self::new(shape, Storage::Mapped(mapping))
    }

    pub(super) fn new(shape: Shape, storage: Storage) -> Self {
        assert_eq!(storage.words().len() as u128 * 8, shape.size.bytes());
        Self { shape, storage }
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    pub fn size(&self) -> Size {
        self.shape.size
    }

    pub fn set_topology(&mut self, topology: Topology) -> Result<()> {
        self.shape = Shape::new(self.size(), topology)?;
        Ok(())
    }

    pub fn words(&self) -> &[u64] {
        self.storage.words()
    }

    pub fn row(&self, y: usize) -> &[u64] {
        &self.words()[y * self.size().stride()..][..self.size().stride()]
    }

    /// False while the board is a view of a saved file.
    pub fn is_writable(&self) -> bool {
        self.storage.mapping().is_none_or(Mapping::is_writable)
    }

    /// The board must be [writable](Self::is_writable).
    pub fn words_mut(&mut self) -> (&mut [u64], Pager<'_>) {
        self.storage.words_mut()
    }

    pub fn pager(&self) -> Pager<'_> {
        self.storage.mapping().map(Mapping::pager).unwrap_or_default()
    }

    /// The working file, if the board is in one that has not been saved yet.
    pub fn working_file(&self) -> Option<(&Mapping, &Temporary)> {
        match &self.storage {
            Storage::Spilled(mapping, file) if mapping.is_writable() => Some((mapping, file)),
            _ => None,
        }
    }

    /// Brings to life the cells of `words`, which are rows from (`x`, `y`) down. The live ones must
    /// all be on the board.
    pub fn or_rows(&mut self, x: i64, y: i64, words: &[u64]) {
        let (stride, (cells, _)) = (self.size().stride(), self.words_mut());
        for (y, &word) in (y..).zip(words).filter(|(_, word)| **word != 0) {
            bits::or_word(
                &mut cells[y as usize * stride..],
                x.max(0) as usize,
                word >> (-x).max(0),
            );
        }
    }

    /// Visits the board as 64×64 blocks in reading order, each with its top left cell.
    pub fn for_each_block(
        &self,
        mut visit: impl FnMut(i64, i64, [u64; 64]) -> Result<()>,
    ) -> Result<()> {
        let (stride, mut sweep) = (self.size().stride(), self.pager().sweep(0..self.words().len()));
        for (index, band) in self.words().chunks(64 * stride).enumerate() {
            sweep.reach(index * 64 * stride);
            for column in 0..stride {
                let block = std::array::from_fn(|row| {
                    band.get(row * stride + column).copied().unwrap_or(0)
                });
                visit(64 * column as i64, 64 * index as i64, block)?;
            }
        }
        Ok(())
    }

    /// The same cells on the unbounded plane, with the top left one at `corner`.
    pub fn to_unbounded(&self, corner: (i64, i64), workspace: &Workspace) -> Result<Cells> {
        let mut canvas = Canvas::new(None, workspace)?;
        self.for_each_block(|x, y, block| canvas.or_rows(corner.0 + x, corner.1 + y, &block))?;
        canvas.finish()
    }

    pub fn try_clone(&self, workspace: &Workspace) -> Result<Self> {
        let mut copy = Self::empty(self.shape, workspace)?;
        let mut sweep = self.pager().sweep(0..self.words().len());
        copy.fill(|start, words| {
            words.copy_from_slice(&self.words()[start..][..words.len()]);
            sweep.reach(start);
            Ok(())
        })?;
        Ok(copy)
    }

    pub fn make_writable(&mut self, workspace: &Workspace) -> Result<()> {
        if !self.is_writable() {
            *self = self.try_clone(workspace)?;
        }
        Ok(())
    }

    /// Visits the words in order, in pieces, each with the index of its first word.
    pub fn scan(&self, mut visit: impl FnMut(usize, &[u64]) -> Result<()>) -> Result<()> {
        let mut sweep = self.pager().sweep(0..self.words().len());
        self.words().chunks(PIECE).enumerate().try_for_each(|(index, piece)| {
            sweep.reach(index * PIECE);
            visit(index * PIECE, piece)
        })
    }

    /// Like [`scan`](Self::scan), to change the words. Bits past the width are cleared afterwards.
    pub fn fill(&mut self, mut visit: impl FnMut(usize, &mut [u64]) -> Result<()>) -> Result<()> {
        let size = self.size();
        let (words, pager) = self.words_mut();
        let mut sweep = pager.sweep(0..words.len());
        words.chunks_mut(PIECE).enumerate().try_for_each(|(index, piece)| {
            sweep.reach(index * PIECE);
            visit(index * PIECE, piece)?;
            clear_padding(size, index * PIECE, piece);
            Ok(())
        })
    }

    /// Like [`fill`](Self::fill), on several threads.
    pub fn fill_in_parallel(&mut self, visit: impl Fn(usize, &mut [u64]) + Sync) {
        let size = self.size();
        let (words, pager) = self.words_mut();
        let share = share(words.len());
        words.par_chunks_mut(share).enumerate().for_each(|(index, words)| {
            let mut sweep = pager.sweep(index * share..index * share + words.len());
            for (start, piece) in (index * share..).step_by(PIECE).zip(words.chunks_mut(PIECE)) {
                sweep.reach(start);
                visit(start, piece);
                clear_padding(size, start, piece);
            }
        });
    }

    /// Summarises each piece on several threads, and merges the summaries in order.
    pub fn summarise<T: Send + Default>(
        &self,
        summary: impl Fn(usize, &[u64]) -> T + Sync,
        merge: impl Fn(T, T) -> T + Sync,
    ) -> T {
        let (words, pager) = (self.words(), self.pager());
        let share = share(words.len());
        let of_share = |(index, words): (usize, &[u64])| {
            let mut sweep = pager.sweep(index * share..index * share + words.len());
            let pieces = (index * share..).step_by(PIECE).zip(words.chunks(PIECE));
            pieces.fold(T::default(), |so_far, (start, piece)| {
                sweep.reach(start);
                merge(so_far, summary(start, piece))
            })
        };
        if words.len() <= share {
            return of_share((0, words));
        }
        words.par_chunks(share).enumerate().map(of_share).reduce(T::default, &merge)
    }

    pub fn population(&self) -> u64 {
        self.summarise(|_, words| count_ones(words), |a, b| a + b)
    }

    /// The smallest rectangle around the live cells.
    pub fn bounding_box(&self) -> Option<Rect> {
        let of_piece = |start, piece: &[u64]| {
            let mut bounds = None;
            for (y, first, words) in row_parts(self.size(), start, piece) {
                let alive = |word: &u64| *word != 0;
                for index in [words.iter().position(alive), words.iter().rposition(alive)]
                    .into_iter()
                    .flatten()
                {
                    let x = 64 * (first + index) as i64;
                    Rect::of_word(x, y as i64, words[index]).include_in(&mut bounds);
                }
            }
            bounds
        };
        self.summarise(of_piece, |a, b| a.into_iter().chain(b).reduce(Rect::union))
    }
}

pub(super) fn count_ones(words: &[u64]) -> u64 {
    words.iter().map(|word| u64::from(word.count_ones())).sum()
}

/// Splits a piece that begins at word `start` of a board by rows: the row, the index in it of the
/// part's first word, and the part.
pub(crate) fn row_parts(
    size: Size,
    start: usize,
    mut piece: &[u64],
) -> impl Iterator<Item = (usize, usize, &[u64])> {
    let (mut y, mut first) = (start / size.stride(), start % size.stride());
    std::iter::from_fn(move || {
        let part = piece.split_off(..piece.len().min(size.stride() - first))?;
        let item = (y, first, part);
        (y, first) = (y + 1, 0);
        (!part.is_empty()).then_some(item)
    })
}

/// The indices of the words that end a row, in a piece of `len` words that begins at `start`.
pub(crate) fn row_ends(size: Size, start: usize, len: usize) -> impl Iterator<Item = usize> {
    (size.stride() - 1 - start % size.stride()..len).step_by(size.stride())
}

fn clear_padding(size: Size, start: usize, piece: &mut [u64]) {
    if !size.width().is_multiple_of(64) {
        row_ends(size, start, piece.len()).for_each(|end| piece[end] &= size.last_word_mask());
    }
}

/// The words that each thread of a scan takes. Small boards are left to one.
fn share(words: usize) -> usize {
    match words.div_ceil(8 * PIECE) {
        ..=1 => 8 * PIECE,
        most => words
            .div_ceil(most.min(MOST_SCANNERS).min(rayon::current_num_threads()))
            .next_multiple_of(PIECE),
    }
}
