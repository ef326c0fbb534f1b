//! Cells as a full rectangle, dead ones included, which is how images and tables hold them.

use super::Cells;
use super::layout::packed::row_parts;
use super::tree::Tree;
use crate::error::{Error, Remedy, Result};
use crate::geometry::{Rect, Size};

/// Rows of a layout that is not packed are unpacked this many words at a time.
const PART_WORDS: usize = 1 << 14;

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
    /// The parts in some `words`, which begin at word `start` of a matrix of this `size`.
    pub fn split(size: Size, start: usize, words: &'a [u64]) -> impl Iterator<Item = Self> {
        row_parts(size, start, words).map(move |(y, first, words)| Self::new(size, y, first, words))
    }

    fn new(size: Size, y: usize, first: usize, words: &'a [u64]) -> Self {
        Self {
            y: y as u64,
            words,
            cells: (size.width() as usize - 64 * first).min(64 * words.len()),
            starts_row: first == 0,
            ends_row: first + words.len() == size.stride(),
        }
    }
}

impl Cells {
    /// What a matrix holds: the board, or else the bounding box, or else one dead cell.
    pub fn matrix(&self) -> Rect {
        let board = self.shape().map(|shape| shape.size.rect());
        board.or_else(|| self.bounding_box()).unwrap_or(Rect::of_cell(0, 0))
    }

    /// The size of the [`matrix`](Self::matrix), if a board can have it.
    pub fn matrix_size(&self) -> Result<Size> {
        let Rect { width, height, .. } = self.matrix();
        Size::new(width, height).map_err(|_| {
            let cause = format!("the pattern spans {width}x{height} cells, too many for a matrix");
            if self.as_tree().is_some_and(Tree::is_vast) {
                return Error::out_of_range(cause).with_remedy(Remedy::WriteMacrocell);
            }
            Error::out_of_range(format!("{cause}; save it as RLE"))
        })
    }

    /// Visits every row of the [`matrix`](Self::matrix) in reading order, long ones in parts.
    pub fn row_parts(&self, mut visit: impl FnMut(RowPart<'_>) -> Result<()>) -> Result<()> {
        if let Self::Planes(planes) = self {
            return Err(planes.refusal());
        }
        let size = self.matrix_size()?;
        if let Some(board) = self.as_board() {
            return board
                .scan(|start, piece| RowPart::split(size, start, piece).try_for_each(&mut visit));
        }
        let rect = self.matrix();
        let mut buffer = vec![0; size.stride().min(PART_WORDS)];
        for y in 0..size.height() as usize {
            for first in (0..size.stride()).step_by(PART_WORDS) {
                let words = &mut buffer[..PART_WORDS.min(size.stride() - first)];
                self.copy_row(rect.x + 64 * first as i64, rect.y + y as i64, words);
                visit(RowPart::new(size, y, first, words))?;
            }
        }
        Ok(())
    }
}
