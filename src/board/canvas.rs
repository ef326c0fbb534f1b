//! Drawing live cells in any order, in whichever layout is smaller and within the memory budget.

use super::{Board, Cells, FARTHEST, Field, Rect, Shape, Workspace, bits};
use crate::error::{Error, Result, bytes};
use crate::system::GRANULE;

/// Boards up to this size are packed from the start.
const SMALL_BOARD: u128 = 32 << 20;
/// A working file's pages are released after this many moves from one granule to another.
const GRANULES_HELD: usize = 6;

pub(crate) struct Canvas {
    cells: Cells,
    /// Where cells may be.
    frame: Rect,
    /// The extent of the cells that were not, which make [`finish`](Self::finish) fail.
    outside: Option<Rect>,
    workspace: Workspace,
    /// The most memory that the sparse layout may take.
    sparse_limit: u64,
    granule: usize,
    granules_visited: usize,
}

impl Canvas {
    pub fn new(shape: Option<Shape>, workspace: &Workspace) -> Result<Self> {
        match shape {
            Some(shape) if shape.size.bytes() <= SMALL_BOARD => Self::packed(shape, workspace),
            _ => Ok(Self::over(Cells::Sparse(Field::new(shape)), workspace)),
        }
    }

    pub fn packed(shape: Shape, workspace: &Workspace) -> Result<Self> {
        Ok(Self::over(Cells::Packed(Board::empty(shape, workspace)?), workspace))
    }

    fn over(cells: Cells, workspace: &Workspace) -> Self {
        let side = 2 * FARTHEST as u64 + 1;
        let everywhere = Rect { x: -FARTHEST, y: -FARTHEST, width: side, height: side };
        let size = cells.shape().map(|shape| shape.size);
        // Packing holds both layouts at once, so it starts while the sparse one is still small.
        let worth_packing = size.map_or(u128::MAX, |size| size.bytes() / 16);
        let sparse_limit = worth_packing.min(u128::from(workspace.budget() / 2)) as u64;
        let frame = size.map_or(everywhere, |size| size.rect());
        let workspace = workspace.clone();
        Self {
            cells,
            frame,
            outside: None,
            workspace,
            sparse_limit,
            granule: 0,
            granules_visited: 0,
        }
    }

    /// Brings to life the cells of `word`, whose bit 0 is at (`x`, `y`).
    #[inline]
    pub fn or_word(&mut self, x: i64, y: i64, word: u64) -> Result<()> {
        if word == 0 {
            return Ok(());
        }
        let live = Rect::of_word(x.min(FARTHEST + 1), y, word);
        if !self.admits(live) {
            return Ok(());
        }
        let word = word >> word.trailing_zeros();
        match &mut self.cells {
            Cells::Packed(board) => {
                let start = y as usize * board.size().stride();
                let (words, pager) = board.words_mut();
                bits::or_word(&mut words[start..], live.x as usize, word);
                let granule = (start + live.x as usize / 64) * 8 / GRANULE;
                if std::mem::replace(&mut self.granule, granule) != granule {
                    self.granules_visited += 1;
                    if self.granules_visited.is_multiple_of(GRANULES_HELD) {
                        pager.release_all();
                    }
                }
                Ok(())
            }
            Cells::Sparse(field) => {
                field.or_rows(live.x, y, &[word]);
                self.make_room(0)
            }
        }
    }

    /// Brings to life the cells of at most 64 `words`, which are rows from (`x`, `y`) down.
    pub fn or_rows(&mut self, x: i64, y: i64, words: &[u64]) -> Result<()> {
        let columns = words.iter().fold(0, |any, word| any | word);
        if columns == 0 {
            return Ok(());
        }
        let inside = self.frame.contains(Rect {
            height: words.len() as u64,
            ..Rect::of_word(x.min(FARTHEST + 1), y, columns)
        });
        match &mut self.cells {
            Cells::Sparse(field) if inside => field.or_rows(x, y, words),
            Cells::Packed(board) if inside && board.working_file().is_none() => {
                board.or_rows(x, y, words)
            }
            _ => {
                return (0..)
                    .zip(words)
                    .try_for_each(|(row, &word)| self.or_word(x, y.saturating_add(row), word));
            }
        }
        self.make_room(0)
    }

    /// Lets the unbounded plane take whatever memory it needs.
    pub fn without_limit(self) -> Self {
        if self.cells.shape().is_some() { self } else { Self { sparse_limit: u64::MAX, ..self } }
    }

    /// Brings to life `length` cells from (`x`, `y`) on.
    pub fn or_run(&mut self, x: i64, y: i64, length: u64) -> Result<()> {
        if length > 0 && self.admits(Rect { x, y, width: length, height: 1 }) {
            self.make_room(length / 64)?;
            for done in (0..length).step_by(64) {
                self.or_word(x + done as i64, y, bits::low_bits((length - done) as usize))?;
            }
        }
        Ok(())
    }

    /// Makes sure that `blocks` more blocks fit, by packing the board if need be.
    #[inline]
    pub fn make_room(&mut self, blocks: u64) -> Result<()> {
        let Cells::Sparse(field) = &self.cells else { return Ok(()) };
        let needed = blocks.saturating_mul(Field::BLOCK_BYTES).saturating_add(field.bytes());
        match field.shape {
            _ if needed <= self.sparse_limit => Ok(()),
            Some(_) => self.cells.pack(&self.workspace).map(drop),
            None => Err(Error::too_large(format!(
                "the pattern needs more than {}, half of the memory budget; raise --memory, or give it a board with --size",
                bytes(self.sparse_limit)
            ))),
        }
    }

    /// Whether `live` is within the frame. If not, it is remembered for the error.
    #[inline]
    pub fn admits(&mut self, live: Rect) -> bool {
        let fits = self.frame.contains(live);
        if !fits {
            live.include_in(&mut self.outside);
        }
        fits
    }

    pub fn finish(self) -> Result<Cells> {
        self.cells.release_pages();
        let Some(outside) = self.outside else { return Ok(self.cells) };
        let Some(Shape { size, .. }) = self.cells.shape() else {
            return Err(Error::invalid("the pattern has cells 2^62 or more from the origin"));
        };
        let whole = self.cells.bounding_box().map_or(outside, |inside| inside.union(outside));
        let (board, Rect { width, height, .. }) = (size.centred(), whole);
        let (x, y) = (whole.x.saturating_add(board.x), whole.y.saturating_add(board.y));
        let side = |start: i64, length: u64| {
            start
                .saturating_add_unsigned(length)
                .max(start.saturating_neg())
                .unsigned_abs()
                .saturating_mul(2)
        };
        Err(Error::invalid(format!(
            "the pattern is {width}x{height} with its corner at ({x}, {y}), and does not fit the {size} board, \
             whose corner is at ({}, {}); --size {}x{} would hold it",
            board.x,
            board.y,
            side(x, width).max(size.width()),
            side(y, height).max(size.height()),
        )))
    }
}
