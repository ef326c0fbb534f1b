//! How the engines that step packed boards serve the unbounded plane.
//!
//! They get a plane board that bounds the pattern, with a margin that nothing can cross in the
//! generations for which it is used.

use super::Context;
use crate::cells::{Board, Canvas, Cells, Layout};
use crate::error::{Error, Remedy, Result};
use crate::geometry::{FARTHEST, Rect, Shape, Size};

/// Steps a pattern on the unbounded plane for at most `generations`, and returns how many.
/// `advance` steps a board for at most the generations that it is given, and returns how many.
pub(super) fn advance_unbounded(
    cells: &mut Cells,
    generations: u64,
    context: &Context,
    mut advance: impl FnMut(&mut Board, u64) -> Result<u64>,
) -> Result<u64> {
    let live = cells.matrix();
    // A wider margin spreads the cost of moving in and out over more generations.
    let margin = (live.width.min(live.height) / 16).clamp(64, 1024).min(generations);
    // No cell may leave the coordinates and come back unseen.
    let room = room_around(live);
    let margin = margin.min(room.max(1));
    // On block boundaries, each block moves in and out whole.
    let left = (live.x - margin as i64) & !63;
    let top = (live.y - margin as i64) & !63;
    let width = live.right().abs_diff(left) + margin;
    let height = live.bottom().abs_diff(top) + margin;
    let size = Size::new(width, height).ok().filter(|&size| context.workspace.holds(size));
    let Some(size) = size else {
        let Rect { width, height, .. } = live;
        let cause =
            format!("the pattern spans {width}x{height} cells, too many for a dense engine");
        let engine = if cells.as_tree().is_some() { Remedy::UseHashLife } else { Remedy::UseTiles };
        let error = Error::too_large(cause).with_remedy(engine);
        return Err(error.with_remedy(Remedy::RaiseMemory));
    };

    let mut board = Board::empty(Shape::plane(size), &context.workspace)?;
    cells.live_blocks(|x, y, block| {
        board.or_rows(x - left, y - top, block);
        Ok(())
    })?;
    let mut remaining = margin;
    while remaining > 0 {
        context.control.check()?;
        remaining -= advance(&mut board, remaining)?;
    }
    let is_outside =
        |live: Rect| !Rect::EVERYWHERE.contains(Rect { x: left + live.x, y: top + live.y, ..live });
    if room == 0 && board.bounding_box().is_some_and(is_outside) {
        return Err(end_of_coordinates());
    }
    let mut canvas = Canvas::new(None, &context.workspace)?;
    board.visit_blocks(size.rect(), &mut |x, y, block| canvas.or_rows(left + x, top + y, block))?;
    *cells = canvas.finish()?;
    Ok(margin)
}

/// The generations in which no cell of `live` can leave the coordinates.
pub(super) fn room_around(live: Rect) -> u64 {
    let farthest = (-live.x).max(-live.y).max(live.right() - 1).max(live.bottom() - 1);
    FARTHEST.abs_diff(farthest)
}

pub(super) fn end_of_coordinates() -> Error {
    Error::out_of_range("the pattern has come to the end of the coordinates, 2^62 from the origin")
}
