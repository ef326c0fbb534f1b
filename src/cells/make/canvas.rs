//! Drawing live cells in any order, in whichever layout is smaller and within the memory budget.

use crate::cells::{Board, Cells, Layout, SparseBlocks, Workspace};
use crate::error::{Error, Remedy, Result, bytes};
use crate::geometry::{Block, FARTHEST, Rect, Shape, Size, bits};
use crate::system::GRANULE;

/// Boards up to this size are packed from the start.
const SMALL_BOARD: u128 = 32 << 20;
/// A working file's pages are released after this many moves from one granule to another.
const GRANULES_HELD: usize = 6;
/// A board is packed once its blocks take this share of what its rows would.
const PACKING_SHARE: u128 = 16;
/// A row is drawn this many words at a time, and its memory is checked in between.
const SPAN_WORDS: usize = 128;

pub(crate) struct Canvas {
    target: Target,
    shape: Option<Shape>,
    /// Where cells may be.
    frame: Rect,
    /// The extent of the cells that were not, which make [`finish`](Self::finish) fail.
    outside: Option<Rect>,
    workspace: Workspace,
    /// The most memory that the sparse layout may take.
    sparse_limit: u64,
    /// The piece of a working file that was last drawn in.
    granule: usize,
    granules_visited: usize,
}

enum Target {
    Packed(Board),
    Sparse(SparseBlocks),
}

impl Canvas {
    pub fn new(shape: Option<Shape>, workspace: &Workspace) -> Result<Self> {
        match shape {
            Some(shape) if shape.size.bytes() <= SMALL_BOARD => Self::packed(shape, workspace),
            _ => Ok(Self::over(Target::Sparse(SparseBlocks::new(shape)), shape, workspace)),
        }
    }

    /// A packed board of `shape` that starts with the cells of `layout`.
    pub fn packed_from(layout: &dyn Layout, shape: Shape, workspace: &Workspace) -> Result<Self> {
        let mut board = Board::empty(shape, workspace)?;
        // So many blocks will touch nearly every page, and more may follow.
        let blocks = u128::from(layout.sparse_blocks().unwrap_or(0));
        if blocks * u128::from(SparseBlocks::BLOCK_BYTES) >= shape.size.bytes() / PACKING_SHARE {
            board.take_pages();
        }
        let mut canvas = Self::over(Target::Packed(board), Some(shape), workspace);
        layout.visit_spans(&mut |x, y, words| canvas.or_words(x, y, words))?;
        Ok(canvas)
    }

    pub fn packed(shape: Shape, workspace: &Workspace) -> Result<Self> {
        let board = Board::empty(shape, workspace)?;
        Ok(Self::over(Target::Packed(board), Some(shape), workspace))
    }

    fn over(target: Target, shape: Option<Shape>, workspace: &Workspace) -> Self {
        Self {
            target,
            shape,
            frame: shape.map_or(Rect::EVERYWHERE, |shape| shape.size.rect()),
            outside: None,
            workspace: workspace.clone(),
            sparse_limit: sparse_limit(shape, workspace),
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
        match &mut self.target {
            Target::Packed(board) => {
                let start = y as usize * board.size().stride();
                bits::or_word(&mut board.words_mut().0[start..], live.x as usize, word);
                self.visit(start + live.x as usize / 64);
                Ok(())
            }
            Target::Sparse(blocks) => {
                blocks.or_rows(live.x, y, &[word]);
                self.make_room(0)
            }
        }
    }

    /// Like [`or_word`](Self::or_word), for `words` that lie side by side.
    #[inline]
    pub fn or_words(&mut self, x: i64, y: i64, words: &[u64]) -> Result<()> {
        if let [word] = *words {
            return self.or_word(x, y, word);
        }
        for (index, part) in (0..).step_by(SPAN_WORDS).zip(words.chunks(SPAN_WORDS)) {
            let Some(first) = part.iter().position(|&word| word != 0) else { continue };
            let last = part.iter().rposition(|&word| word != 0).unwrap_or(first);
            let place = |at: usize| x.saturating_add(64 * (index + at) as i64);
            let live = |at: usize| Rect::of_word(place(at).min(FARTHEST + 1), y, part[at]);
            if first == last || ![first, last].iter().all(|&at| self.frame.contains(live(at))) {
                (first..=last).try_for_each(|at| self.or_word(place(at), y, part[at]))?;
                continue;
            }
            let (x, words) = (place(first), &part[first..=last]);
            match &mut self.target {
                Target::Packed(board) => {
                    let start = y as usize * board.size().stride();
                    bits::or_words(&mut board.words_mut().0[start..], x, words);
                    self.visit(start + x.max(0) as usize / 64);
                }
                Target::Sparse(blocks) => {
                    let mut aligned = [0; SPAN_WORDS + 1];
                    bits::or_words(&mut aligned, x & 63, words);
                    blocks.or_span(x & !63, y, &mut aligned[..=words.len()]);
                    self.make_room(0)?;
                }
            }
        }
        Ok(())
    }

    /// Notes that this `word` of a packed board has been drawn in.
    #[inline]
    fn visit(&mut self, word: usize) {
        let granule = word * 8 / GRANULE;
        if std::mem::replace(&mut self.granule, granule) != granule {
            self.granules_visited += 1;
            if let Target::Packed(board) = &self.target
                && self.granules_visited.is_multiple_of(GRANULES_HELD)
            {
                board.release_pages();
            }
        }
    }

    /// Brings to life the cells of a `block` with its corner at (`x`, `y`), and keeps it if it can.
    pub fn or_block(&mut self, x: i64, y: i64, block: Box<Block>) -> Result<()> {
        let is_aligned = (x | y) & 63 == 0 && self.frame.contains(Rect::of_block(x, y));
        match &mut self.target {
            Target::Sparse(blocks) if is_aligned => blocks.or_block(x, y, block),
            _ => return self.or_rows(x, y, &block[..]),
        }
        self.make_room(0)
    }

    /// Brings to life the cells of at most 64 `words`, which are rows from (`x`, `y`) down.
    pub fn or_rows(&mut self, x: i64, y: i64, words: &[u64]) -> Result<()> {
        let columns = words.iter().fold(0, |any, word| any | word);
        if columns == 0 {
            return Ok(());
        }
        let top_row = Rect::of_word(x.min(FARTHEST + 1), y, columns);
        let inside = self.frame.contains(Rect { height: words.len() as u64, ..top_row });
        match &mut self.target {
            Target::Sparse(blocks) if inside => blocks.or_rows(x, y, words),
            Target::Packed(board) if inside && !board.is_in_file() => board.or_rows(x, y, words),
            _ => {
                for (row, &word) in (0..).zip(words) {
                    self.or_word(x, y.saturating_add(row), word)?;
                }
            }
        }
        self.make_room(0)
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

    /// Makes sure that `more` blocks fit, by packing the board if need be.
    #[inline]
    pub fn make_room(&mut self, more: u64) -> Result<()> {
        let Target::Sparse(blocks) = &self.target else { return Ok(()) };
        let needed = more.saturating_mul(SparseBlocks::BLOCK_BYTES).saturating_add(blocks.bytes());
        if needed > self.sparse_limit {
            self.target = self.pack(blocks)?;
        }
        Ok(())
    }

    #[cold]
    fn pack(&self, blocks: &SparseBlocks) -> Result<Target> {
        let shape = self.shape.ok_or_else(|| too_many_blocks(self.sparse_limit))?;
        Ok(Self::packed_from(blocks, shape, &self.workspace)?.target)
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

    /// The extent of all the cells, if some are outside the frame.
    pub fn overflow(&self) -> Option<Rect> {
        let outside = self.outside?;
        let inside = match &self.target {
            Target::Packed(board) => board.bounding_box(),
            Target::Sparse(blocks) => blocks.bounding_box(),
        };
        Some(inside.map_or(outside, |inside| inside.union(outside)))
    }

    pub fn finish(self) -> Result<Cells> {
        if let Some(pattern) = self.overflow() {
            return Err(match self.shape {
                Some(shape) => does_not_fit(pattern, shape.size),
                None => Error::invalid("the pattern has cells 2^62 or more from the origin"),
            });
        }
        let cells = match self.target {
            Target::Packed(board) => Cells::Rows(board),
            Target::Sparse(blocks) => Cells::Blocks(blocks),
        };
        cells.release_pages();
        Ok(cells)
    }
}

/// The most memory that sparse blocks may take. A board with more is packed.
pub(in crate::cells) fn sparse_limit(shape: Option<Shape>, workspace: &Workspace) -> u64 {
    // Packing holds both layouts at once, so it starts while the sparse one is still small.
    let worth_packing = shape.map_or(u128::MAX, |shape| shape.size.bytes() / PACKING_SHARE);
    worth_packing.min(u128::from(workspace.budget() / 2)) as u64
}

/// The error of a pattern on the unbounded plane that needs more than its `limit` of memory.
pub(in crate::cells) fn too_many_blocks(limit: u64) -> Error {
    let cause = format!("the pattern needs more than {}, half of the memory budget", bytes(limit));
    Error::too_large(cause).with_remedy(Remedy::RaiseMemory).with_remedy(Remedy::GiveSize)
}

/// The message gives Golly's coordinates, because the file does.
fn does_not_fit(pattern: Rect, size: Size) -> Error {
    let board = size.centred();
    let Rect { width, height, .. } = pattern;
    let x = pattern.x.saturating_add(board.x);
    let y = pattern.y.saturating_add(board.y);
    let error = Error::invalid(format!(
        "the pattern is {width}x{height} with its corner at ({x}, {y}), and does not fit the {size} \
         board, whose corner is at ({}, {})",
        board.x, board.y,
    ));
    // A board is centred on the origin, so it must reach the pattern's farther end on both sides.
    let side = |start: i64, length: u64| {
        let farther = start.saturating_add_unsigned(length).max(start.saturating_neg());
        farther.unsigned_abs().saturating_mul(2)
    };
    error.with_remedy(Remedy::EnlargeBoard {
        width: side(x, width).max(size.width()),
        height: side(y, height).max(size.height()),
    })
}
