//! New cells from old ones: packed, inverted, moved or cropped.

use crate::cells::{BlockVisitor, Board, Canvas, Cells, Clip, PasteMode, Workspace};
use crate::error::{Error, Remedy, Result};
use crate::geometry::{Rect, Shape, Size, bits};

impl Cells {
    /// The cells as a packed board, which they become for good.
    pub fn pack(&mut self, workspace: &Workspace) -> Result<&mut Board> {
        if let (None, Some(shape)) = (self.as_board(), self.shape()) {
            *self = Canvas::packed_from(self.layout(), shape, workspace)?.finish()?;
        }
        match self {
            Self::Rows(board) => Ok(board),
            _ => Err(Error::invalid("this needs a board").with_remedy(Remedy::GiveSize)),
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
        if self.states() > 2 {
            return self.map_planes(workspace, |plane, share| plane.moved(offset, shape, share));
        }
        let mut canvas = Canvas::new(shape, workspace)?;
        // A tree may have too many cells to find out by drawing them that they do not fit.
        if let Some((tree, live)) =
            self.as_tree().and_then(|tree| Some((tree, self.bounding_box()?)))
        {
            let x = live.x.saturating_add(offset.0);
            let y = live.y.saturating_add(offset.1);
            if !canvas.admits(Rect { x, y, ..live }) {
                return canvas.finish();
            }
            canvas.make_room(tree.blocks() / 2)?;
        }
        self.visit_spans(&mut |x, y, words| {
            canvas.or_words(x.saturating_add(offset.0), y.saturating_add(offset.1), words)
        })?;
        canvas.finish()
    }

    /// The cells within `area`, as a plane of that size.
    pub fn cropped(&self, area: Rect, workspace: &Workspace) -> Result<Self> {
        if self.states() > 2 {
            return self.map_planes(workspace, |plane, share| plane.cropped(area, share));
        }
        if !self.as_board().is_some_and(|board| board.size().rect().contains(area)) {
            return crop(area, workspace, |visit| self.visit_blocks(area, visit));
        }
        let shape = Shape::plane(Size::new(area.width, area.height)?);
        let mut cropped = Self::new(Board::empty(shape, workspace)?);
        let clip = Clip { cells: self, area, offset: (-area.x, -area.y) };
        cropped.paste(clip, PasteMode::Copy, workspace)?;
        Ok(cropped)
    }
}

/// A plane of the size of `area`, with the parts within it of the blocks that `supply` visits. These
/// may start anywhere.
pub(crate) fn crop(
    area: Rect,
    workspace: &Workspace,
    supply: impl FnOnce(BlockVisitor<'_>) -> Result<()>,
) -> Result<Cells> {
    let shape = Shape::plane(Size::new(area.width, area.height)?);
    let mut canvas = Canvas::new(Some(shape), workspace)?;
    supply(&mut |x, y, block| {
        let Some(part) = area.intersection(Rect::of_block(x, y)) else { return Ok(()) };
        let rows = block.map(|row| row >> (part.x - x) & bits::low_bits(part.width as usize));
        let rows = &rows[(part.y - y) as usize..][..part.height as usize];
        canvas.or_rows(part.x - area.x, part.y - area.y, rows)
    })?;
    canvas.finish()
}
