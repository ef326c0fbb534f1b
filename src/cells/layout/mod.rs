//! The ways of keeping cells, and the interface that all of them implement.

pub(super) mod band;
pub(super) mod packed;
pub(super) mod planes;
pub(super) mod sparse;
pub(super) mod storage;
pub(crate) mod tree;

use std::panic::{RefUnwindSafe, UnwindSafe};

use crate::cells::{Cells, Workspace};
use crate::error::Result;
use crate::geometry::{Block, Rect, Shape};

/// Takes the x and y of a block's top left cell, and the block.
pub(crate) type BlockVisitor<'a> = &'a mut dyn FnMut(i64, i64, &Block) -> Result<()>;

/// Takes the x and y of the first of some consecutive words of a row, and those words.
pub(crate) type SpanVisitor<'a> = &'a mut dyn FnMut(i64, i64, &[u64]) -> Result<()>;

/// A way of keeping cells that can be read and changed.
///
/// Formats, pictures and engines that take cells over see nothing else, so a new layout only has
/// to implement this. Blocks and spans start where x is a multiple of 64, and blocks also where y
/// is. The cells past a board's edges are dead.
pub(crate) trait Layout: Send + Sync + UnwindSafe + RefUnwindSafe {
    /// `None` on the unbounded plane.
    fn shape(&self) -> Option<Shape>;

    fn population(&self) -> u128;

    /// The smallest rectangle around the live cells.
    fn bounding_box(&self) -> Option<Rect>;

    /// The sum of [`fingerprint::of_word`](crate::cells::hash::fingerprint::of_word) over all words.
    fn fingerprint(&self) -> u64;

    /// The number of blocks with life, if the layout is sparse: if empty space costs it nothing.
    fn sparse_blocks(&self) -> Option<u64> {
        None
    }

    /// The corners of up to `count` of those blocks, spread evenly over them.
    fn sample_blocks(&self, count: u64) -> Vec<(i64, i64)> {
        let interval = self.sparse_blocks().unwrap_or(0) / count + 1;
        let mut corners = Vec::new();
        let mut index = 0u64;
        let visited = self.visit_blocks(Rect::EVERYWHERE, &mut |x, y, _| {
            if index.is_multiple_of(interval) {
                corners.push((x, y));
            }
            index += 1;
            Ok(())
        });
        debug_assert!(visited.is_ok(), "sparse cells are in no file");
        corners
    }

    /// Overwrites `words` with the cells of row `y` from `x` on.
    fn copy_row(&self, x: i64, y: i64, words: &mut [u64]);

    /// Overwrites `words` with the 64 cells from `x` on of each row from `y` down.
    fn copy_column(&self, x: i64, y: i64, words: &mut [u64]);

    /// Visits, in reading order, spans that hold all the live cells.
    fn visit_spans(&self, visit: SpanVisitor<'_>) -> Result<()>;

    /// Visits, in reading order, the blocks that have life and overlap `area`.
    fn visit_blocks(&self, area: Rect, visit: BlockVisitor<'_>) -> Result<()>;

    /// Gives back the memory that scattered calls of the two `copy` methods have taken.
    fn release_pages(&self) {}

    /// Fails if the cells are in a mapped file that has changed or failed, so that any read so far
    /// may have been wrong. The visits check this at their end. Other reads cannot fail, and leave
    /// it to whoever keeps their result.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Changes a cell that is on the board.
    fn set(&mut self, x: i64, y: i64, alive: bool, workspace: &Workspace) -> Result<()>;

    /// Changes the topology. The size is the same as before.
    fn set_shape(&mut self, shape: Shape);

    fn try_clone(&self, workspace: &Workspace) -> Result<Cells>;
}
