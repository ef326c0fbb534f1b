//! A bounded board as packed rows.
//!
//! Each row is a whole number of u64 words, with bit 0 of the first word leftmost. The bits past
//! the width are always zero, so rows can be counted, compared and saved word by word.

use std::fs::File;
use std::path::Path;

use super::storage::Storage;
use super::{BlockVisitor, Layout, SpanVisitor};
use crate::cells::hash::fingerprint;
use crate::cells::workspace::LEAST_SCANNERS;
use crate::cells::{Cells, Workspace};
use crate::error::Result;
use crate::geometry::{Rect, Shape, Size, bits};
use crate::system::{Pager, Temporary, share_out};

/// Whole-board scans work on pieces of this many words.
const PIECE: usize = 1 << 17;
/// A smaller board is scanned by one thread, and a file by so many words at a time.
const LONG_SHARE: usize = 8 * PIECE;

pub(crate) struct Board {
    shape: Shape,
    storage: Storage,
    /// The most threads that may scan it at once.
    scanners: usize,
    /// The CRC-32 of the words, from when a file's is checked until they change. A run that starts
    /// from a huge file can then be told from others without reading it again.
    pub checksum: Option<u32>,
}

impl Board {
    pub fn empty(shape: Shape, workspace: &Workspace) -> Result<Self> {
        Ok(Self::new(shape, Storage::zeroed(shape.size, workspace)?, workspace))
    }

    /// An empty board that is known to be small.
    pub fn on_heap(shape: Shape) -> Self {
        let storage = Storage::Heap(vec![0; (shape.size.bytes() / 8) as usize]);
        Self { shape, storage, scanners: LEAST_SCANNERS, checksum: None }
    }

    /// A view of the rows that follow `offset` bytes of `file`, which has them all.
    pub fn in_saved_file(
        shape: Shape,
        file: &File,
        path: &Path,
        offset: usize,
        workspace: &Workspace,
    ) -> Result<Self> {
        let storage = Storage::in_saved_file(shape.size, file, path, offset, workspace)?;
        Ok(Self::new(shape, storage, workspace))
    }

    pub(in crate::cells) fn new(shape: Shape, storage: Storage, workspace: &Workspace) -> Self {
        assert_eq!(storage.words().len() as u128 * 8, shape.size.bytes());
        Self { shape, storage, scanners: workspace.scanners(), checksum: None }
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    pub fn size(&self) -> Size {
        self.shape.size
    }

    pub fn words(&self) -> &[u64] {
        self.storage.words()
    }

    pub fn row(&self, y: usize) -> &[u64] {
        &self.words()[y * self.size().stride()..][..self.size().stride()]
    }

    /// The share of the board that so many `words` are.
    pub fn fraction(&self, words: &[u64]) -> f64 {
        words.len() as f64 / self.words().len() as f64
    }

    /// False while the board is a view of a saved file.
    pub fn is_writable(&self) -> bool {
        self.storage.is_writable()
    }

    /// The board must be [writable](Self::is_writable).
    pub fn words_mut(&mut self) -> (&mut [u64], Pager<'_>) {
        self.checksum = None;
        self.storage.words_mut()
    }

    pub fn pager(&self) -> Pager<'_> {
        self.storage.pager()
    }

    pub fn is_in_file(&self) -> bool {
        self.storage.is_file()
    }

    /// See [`Storage::finish_working_file`].
    pub fn finish_working_file(
        &self,
        target: &Path,
        header: impl FnOnce() -> Result<Vec<u8>>,
    ) -> Result<Option<&Temporary>> {
        self.storage.finish_working_file(target, header)
    }

    /// Brings to life the cells of `words`, which are rows from (`x`, `y`) down. The live ones must
    /// all be on the board.
    pub fn or_rows(&mut self, x: i64, y: i64, words: &[u64]) {
        let stride = self.size().stride();
        let (cells, _) = self.words_mut();
        for (y, &word) in (y..).zip(words).filter(|(_, word)| **word != 0) {
            let row = &mut cells[y as usize * stride..];
            bits::or_word(row, x.max(0) as usize, word >> (-x).max(0));
        }
    }

    pub fn duplicate(&self, workspace: &Workspace) -> Result<Self> {
        let mut copy = Self::empty(self.shape, workspace)?;
        let mut scan = self.pager().scan(0..self.words().len());
        copy.fill(|start, words| {
            words.copy_from_slice(&self.words()[start..][..words.len()]);
            scan.reach(start);
            Ok(())
        })?;
        self.check()?;
        Ok(copy)
    }

    pub fn make_writable(&mut self, workspace: &Workspace) -> Result<()> {
        if !self.is_writable() {
            *self = self.duplicate(workspace)?;
        }
        Ok(())
    }

    /// Visits the words in order, in pieces, each with the index of its first word.
    pub fn scan(&self, mut visit: impl FnMut(usize, &[u64]) -> Result<()>) -> Result<()> {
        let mut scan = self.pager().scan(0..self.words().len());
        let visited = self.words().chunks(PIECE).enumerate().try_for_each(|(index, piece)| {
            scan.reach(index * PIECE);
            visit(index * PIECE, piece)
        });
        // A file that has changed explains any other error.
        self.check().and(visited)
    }

    /// Like [`scan`](Self::scan), to change the words. Bits past the width are cleared afterwards.
    pub fn fill(&mut self, mut visit: impl FnMut(usize, &mut [u64]) -> Result<()>) -> Result<()> {
        let size = self.size();
        let (words, pager) = self.words_mut();
        let mut scan = pager.scan(0..words.len());
        words.chunks_mut(PIECE).enumerate().try_for_each(|(index, piece)| {
            scan.reach(index * PIECE);
            visit(index * PIECE, piece)?;
            clear_padding(size, index * PIECE, piece);
            Ok(())
        })
    }

    /// Like [`fill`](Self::fill), on several threads.
    pub fn fill_in_parallel(&mut self, visit: impl Fn(usize, &mut [u64]) + Sync) {
        self.fill_and_summarise(visit, |(), ()| ());
    }

    /// Fills each piece on several threads, and merges in order what `visit` returns for them.
    pub fn fill_and_summarise<T: Send + Default>(
        &mut self,
        visit: impl Fn(usize, &mut [u64]) -> T + Sync,
        merge: impl Fn(T, T) -> T + Sync,
    ) -> T {
        let (size, share, scanners) = (self.size(), self.share(), self.scanners);
        let (words, pager) = self.words_mut();
        let of_share = |(index, words): (usize, &mut [u64])| {
            let mut scan = pager.scan(index * share..index * share + words.len());
            let pieces = (index * share..).step_by(PIECE).zip(words.chunks_mut(PIECE));
            pieces.fold(T::default(), |so_far, (start, piece)| {
                scan.reach(start);
                let summary = visit(start, piece);
                clear_padding(size, start, piece);
                merge(so_far, summary)
            })
        };
        if words.len() <= share {
            return of_share((0, words));
        }
        let summaries = share_out(words.chunks_mut(share).enumerate(), scanners, of_share);
        summaries.into_iter().fold(T::default(), merge)
    }

    /// Summarises each piece on several threads, and merges the summaries in order.
    pub fn summarise<T: Send + Default>(
        &self,
        summary: impl Fn(usize, &[u64]) -> T + Sync,
        merge: impl Fn(T, T) -> T + Sync,
    ) -> T {
        let words = self.words();
        let pager = self.pager();
        let share = self.share();
        let of_share = |(index, words): (usize, &[u64])| {
            let mut scan = pager.scan(index * share..index * share + words.len());
            let pieces = (index * share..).step_by(PIECE).zip(words.chunks(PIECE));
            pieces.fold(T::default(), |so_far, (start, piece)| {
                scan.reach(start);
                merge(so_far, summary(start, piece))
            })
        };
        if words.len() <= share {
            return of_share((0, words));
        }
        let summaries = share_out(words.chunks(share).enumerate(), self.scanners, of_share);
        summaries.into_iter().fold(T::default(), merge)
    }

    /// The words that a thread takes at a time. In memory that is one huge page.
    fn share(&self) -> usize {
        if self.is_in_file() || self.words().len() <= LONG_SHARE { LONG_SHARE } else { 2 * PIECE }
    }

    /// Has all threads take the pages of a new board in memory, which one thread is going to fill.
    pub fn take_pages(&mut self) {
        if !self.is_in_file() && self.words().len() > LONG_SHARE {
            self.fill_in_parallel(|_, words| words.iter_mut().step_by(512).for_each(|it| *it = 0));
        }
    }

    /// Whether a board of the same size has the same cells.
    pub(in crate::cells) fn has_same_words(&self, other: &Self) -> bool {
        let differs = |start: usize, piece: &[u64]| {
            let _released = other.pager().scan(start..start + piece.len());
            piece != &other.words()[start..][..piece.len()]
        };
        !self.summarise(differs, |a, b| a || b)
    }

    /// The fingerprint of these rows when the first is row `top` of a larger board.
    pub(in crate::cells) fn fingerprint_from_row(&self, top: i64) -> u64 {
        let of_piece = |start, piece: &[u64]| {
            let mut sum = 0u64;
            for (y, first, words) in row_parts(self.size(), start, piece) {
                for (index, &word) in (first as i64..).zip(words) {
                    sum = sum.wrapping_add(fingerprint::of_word(64 * index, top + y as i64, word));
                }
            }
            sum
        };
        self.summarise(of_piece, u64::wrapping_add)
    }
}

impl Layout for Board {
    fn shape(&self) -> Option<Shape> {
        Some(self.shape)
    }

    fn population(&self) -> u128 {
        self.summarise(|_, words| count_ones(words), |a, b| a + b).into()
    }

    fn bounding_box(&self) -> Option<Rect> {
        let of_piece = |start, piece: &[u64]| {
            let mut bounds = None;
            for (y, first, words) in row_parts(self.size(), start, piece) {
                let Some(leftmost) = words.iter().position(|&word| word != 0) else { continue };
                let rightmost = words.iter().rposition(|&word| word != 0).unwrap_or(leftmost);
                for index in [leftmost, rightmost] {
                    let x = 64 * (first + index) as i64;
                    Rect::of_word(x, y as i64, words[index]).include_in(&mut bounds);
                }
            }
            bounds
        };
        self.summarise(of_piece, |a, b| a.into_iter().chain(b).reduce(Rect::union))
    }

    fn fingerprint(&self) -> u64 {
        self.fingerprint_from_row(0)
    }

    fn copy_row(&self, x: i64, y: i64, words: &mut [u64]) {
        words.fill(0);
        let wanted = Rect { x, y, width: 64 * words.len() as u64, height: 1 };
        if let Some(part) = wanted.intersection(self.size().rect()) {
            let row = self.row(y as usize);
            bits::copy(words, (part.x - x) as usize, row, part.x as usize, part.width as usize);
        }
    }

    fn copy_column(&self, x: i64, y: i64, words: &mut [u64]) {
        words.fill(0);
        let wanted = Rect { x, y, width: 64, height: words.len() as u64 };
        let Some(part) = wanted.intersection(self.size().rect()) else { return };
        let rows = self.words().chunks_exact(self.size().stride()).skip(part.y as usize);
        for (word, row) in words[(part.y - y) as usize..].iter_mut().zip(rows) {
            *word = bits::word_at(row, part.x as usize) << (part.x - x);
        }
    }

    fn visit_spans(&self, visit: SpanVisitor<'_>) -> Result<()> {
        self.scan(|start, piece| {
            row_parts(self.size(), start, piece)
                .try_for_each(|(y, first, words)| visit(64 * first as i64, y as i64, words))
        })
    }

    fn visit_blocks(&self, area: Rect, visit: BlockVisitor<'_>) -> Result<()> {
        let Some(area) = area.intersection(self.size().rect()) else { return Ok(()) };
        let stride = self.size().stride();
        let words = self.words();
        let mut scan = self.pager().scan((area.y as usize & !63) * stride..words.len());
        for (x, y) in area.block_corners() {
            scan.reach(y as usize * stride);
            let column = &words[y as usize * stride + x as usize / 64..];
            let block = std::array::from_fn(|row| column.get(row * stride).copied().unwrap_or(0));
            if block != [0; 64] {
                visit(x, y, &block)?;
            }
        }
        self.check()
    }

    fn check(&self) -> Result<()> {
        self.storage.check()
    }

    fn release_pages(&self) {
        self.pager().release_all();
    }

    fn set(&mut self, x: i64, y: i64, alive: bool, workspace: &Workspace) -> Result<()> {
        self.make_writable(workspace)?;
        let start = y as usize * self.size().stride();
        bits::set(&mut self.words_mut().0[start..], x as usize, alive);
        Ok(())
    }

    fn set_shape(&mut self, shape: Shape) {
        assert_eq!(shape.size, self.shape.size);
        self.shape = shape;
    }

    fn try_clone(&self, workspace: &Workspace) -> Result<Cells> {
        Ok(Cells::new(self.duplicate(workspace)?))
    }
}

pub(in crate::cells) fn count_ones(words: &[u64]) -> u64 {
    words.iter().map(|word| u64::from(word.count_ones())).sum()
}

/// Splits a piece that begins at word `start` of a board by rows: the row, the index in it of the
/// part's first word, and the part.
pub(in crate::cells) fn row_parts(
    size: Size,
    start: usize,
    mut piece: &[u64],
) -> impl Iterator<Item = (usize, usize, &[u64])> {
    let mut y = start / size.stride();
    let mut first = start % size.stride();
    std::iter::from_fn(move || {
        let part = piece.split_off(..piece.len().min(size.stride() - first))?;
        let item = (y, first, part);
        y += 1;
        first = 0;
        (!part.is_empty()).then_some(item)
    })
}

/// The indices of the words that end a row, in a piece of `len` words that begins at `start`.
pub(crate) fn row_ends(size: Size, start: usize, len: usize) -> impl Iterator<Item = usize> {
    (size.stride() - 1 - start % size.stride()..len).step_by(size.stride())
}

pub(crate) fn clear_padding(size: Size, start: usize, piece: &mut [u64]) {
    if !size.width().is_multiple_of(64) {
        row_ends(size, start, piece.len()).for_each(|end| piece[end] &= size.last_word_mask());
    }
}
