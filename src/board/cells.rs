//! Cells in either layout, and the two orders in which writers read them.

use super::packed::row_parts;
use super::soup::mix;
use super::{Board, Canvas, Field, Rect, Shape, Size, Workspace, bits};
use crate::error::{Error, Result};

/// Rows of a field are unpacked this many words at a time.
const PART_WORDS: usize = 1 << 14;

pub(crate) enum Cells {
    Packed(Board),
    Sparse(Field),
}

/// Some of one row of a matrix, starting on a word boundary.
pub(crate) struct RowPart<'a> {
    pub y: u64,
    pub words: &'a [u64],
    /// How many cells of `words` are in the matrix. The others are dead.
    pub cells: usize,
    pub starts_row: bool,
    pub ends_row: bool,
}

impl<'a> RowPart<'a> {
    fn new(size: Size, y: usize, first: usize, words: &'a [u64]) -> Self {
        let cells = (size.width() as usize - 64 * first).min(64 * words.len());
        Self {
            y: y as u64,
            words,
            cells,
            starts_row: first == 0,
            ends_row: first + words.len() == size.stride(),
        }
    }
}

impl Cells {
    /// `None` on the unbounded plane.
    pub fn shape(&self) -> Option<Shape> {
        match self {
            Self::Packed(board) => Some(board.shape()),
            Self::Sparse(field) => field.shape,
        }
    }

    /// Where Golly, and so every pattern format, puts the cell that is (0, 0) here.
    pub fn origin(&self) -> (i64, i64) {
        self.shape().map(|shape| shape.size.centred()).map_or((0, 0), |rect| (rect.x, rect.y))
    }

    pub fn population(&self) -> u64 {
        match self {
            Self::Packed(board) => board.population(),
            Self::Sparse(field) => field.population(),
        }
    }

    pub fn bounding_box(&self) -> Option<Rect> {
        match self {
            Self::Packed(board) => board.bounding_box(),
            Self::Sparse(field) => field.bounding_box(),
        }
    }

    /// A 64-bit hash of the live cells, the same in either layout.
    pub fn fingerprint(&self) -> u64 {
        match self {
            Self::Packed(board) => board.summarise(
                |start, piece| fingerprint_rows(board.size(), start, piece),
                u64::wrapping_add,
            ),
            Self::Sparse(field) => {
                let words = field.blocks().flat_map(|(x, y, block)| {
                    (y..).zip(block).map(move |(y, &word)| fingerprint_word(x, y, word))
                });
                words.fold(0, u64::wrapping_add)
            }
        }
    }

    /// Overwrites `words` with the 64 cells from `x` on of each row from `y` down. On a board,
    /// neither is negative, and cells past its edges are dead.
    pub fn copy_rows(&self, x: i64, y: i64, words: &mut [u64]) {
        match self {
            Self::Sparse(field) => field.copy_rows(x, y, words),
            Self::Packed(board) => {
                let mut rows = board.words().chunks_exact(board.size().stride()).skip(y as usize);
                words.fill_with(|| rows.next().map_or(0, |row| bits::word_at(row, x as usize)));
            }
        }
    }

    pub fn word_at(&self, x: i64, y: i64) -> u64 {
        let mut word = [0];
        self.copy_rows(x, y, &mut word);
        word[0]
    }

    /// Drops a mapped file's pages from memory, after reading that keeps to no order.
    pub fn release_pages(&self) {
        if let Self::Packed(board) = self {
            board.pager().release_all();
        }
    }

    /// Whether the same cells are alive, in two universes of one shape.
    pub fn equals(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Sparse(field), Self::Sparse(other)) => field == other,
            (Self::Packed(board), Self::Packed(twin)) => {
                let differs = |start: usize, piece: &[u64]| {
                    let _released = twin.pager().sweep(start..start + piece.len());
                    piece != &twin.words()[start..][..piece.len()]
                };
                !board.summarise(differs, |a, b| a || b)
            }
            (Self::Sparse(field), packed) | (packed, Self::Sparse(field)) => {
                let mut rows = [0; 64];
                let mut matches = |(x, y, block): (i64, i64, &[u64; 64])| {
                    packed.copy_rows(x, y, &mut rows);
                    packed.release_pages();
                    rows == *block
                };
                field.population() == packed.population() && field.blocks().all(&mut matches)
            }
        }
    }

    pub fn try_clone(&self, workspace: &Workspace) -> Result<Self> {
        match self {
            Self::Packed(board) => board.try_clone(workspace).map(Self::Packed),
            Self::Sparse(field) => Ok(Self::Sparse(field.clone())),
        }
    }

    /// The cells as a packed board, which they become for good.
    pub fn pack(&mut self, workspace: &Workspace) -> Result<&mut Board> {
        if let Self::Sparse(field) = self {
            let shape = field
                .shape
                .ok_or_else(|| Error::invalid("this needs a board; give one with --size"))?;
            let mut canvas = Canvas::packed(shape, workspace)?;
            field.live_words(|x, y, word| canvas.or_word(x, y, word))?;
            *self = canvas.finish()?;
        }
        match self {
            Self::Packed(board) => Ok(board),
            Self::Sparse(_) => unreachable!("a packed canvas stays packed"),
        }
    }

    /// Visits the words that have life, in reading order, each with the place of its bit 0.
    pub fn live_words(&self, mut visit: impl FnMut(i64, i64, u64) -> Result<()>) -> Result<()> {
        match self {
            Self::Sparse(field) => field.live_words(visit),
            Self::Packed(board) => board.scan(|start, piece| {
                for (y, first, words) in row_parts(board.size(), start, piece) {
                    for (index, &word) in (first..).zip(words).filter(|(_, word)| **word != 0) {
                        visit(64 * index as i64, y as i64, word)?;
                    }
                }
                Ok(())
            }),
        }
    }

    /// What a matrix format holds: the board, or else the bounding box, or else one dead cell.
    pub fn matrix(&self) -> Rect {
        let board = self.shape().map(|shape| shape.size.rect());
        board.or_else(|| self.bounding_box()).unwrap_or(Rect { x: 0, y: 0, width: 1, height: 1 })
    }

    /// The size of the [`matrix`](Self::matrix), if a board can have it.
    pub fn matrix_size(&self) -> Result<Size> {
        let Rect { width, height, .. } = self.matrix();
        Size::new(width, height).map_err(|_| {
            Error::too_large(format!(
                "the pattern spans {width}x{height} cells, too many for a matrix; save it as RLE"
            ))
        })
    }

    /// Visits every row of the [`matrix`](Self::matrix) in reading order, long ones in parts.
    pub fn row_parts(&self, mut visit: impl FnMut(RowPart<'_>) -> Result<()>) -> Result<()> {
        let size = self.matrix_size()?;
        match self {
            Self::Packed(board) => board.scan(|start, piece| {
                row_parts(size, start, piece)
                    .try_for_each(|(y, first, words)| visit(RowPart::new(size, y, first, words)))
            }),
            Self::Sparse(field) => {
                let (rect, mut buffer) = (self.matrix(), vec![0; size.stride().min(PART_WORDS)]);
                for y in 0..size.height() as usize {
                    for first in (0..size.stride()).step_by(PART_WORDS) {
                        let words = &mut buffer[..PART_WORDS.min(size.stride() - first)];
                        field.copy_row(rect.x + 64 * first as i64, rect.y + y as i64, words);
                        visit(RowPart::new(size, y, first, words))?;
                    }
                }
                Ok(())
            }
        }
    }

    /// Flips every cell of a board.
    pub fn invert(&mut self, workspace: &Workspace) -> Result<()> {
        let board = self.pack(workspace)?;
        board.make_writable(workspace)?;
        board.fill_in_parallel(|_, words| words.iter_mut().for_each(|word| *word = !*word));
        Ok(())
    }

    /// The same cells moved by `offset`, onto another board or the unbounded plane.
    pub fn moved(
        &self,
        offset: (i64, i64),
        shape: Option<Shape>,
        workspace: &Workspace,
    ) -> Result<Self> {
        let mut canvas = Canvas::new(shape, workspace)?;
        self.live_words(|x, y, word| {
            canvas.or_word(x.saturating_add(offset.0), y.saturating_add(offset.1), word)
        })?;
        canvas.finish()
    }
}

/// The part that `words`, from word `start` of a board, add to its [`Cells::fingerprint`].
pub(super) fn fingerprint_rows(size: Size, start: usize, words: &[u64]) -> u64 {
    let of_part = |(y, first, words): (usize, usize, &[u64])| {
        let terms = (first as i64..)
            .zip(words)
            .map(|(index, &word)| fingerprint_word(64 * index, y as i64, word));
        terms.fold(0, u64::wrapping_add)
    };
    row_parts(size, start, words).map(of_part).fold(0, u64::wrapping_add)
}

/// Checkpoints store the sum of these, so the arithmetic can never change.
#[inline]
fn fingerprint_word(x: i64, y: i64, word: u64) -> u64 {
    if word == 0 { 0 } else { mix(word ^ mix(mix(!y as u64).wrapping_add(x as u64))) }
}
