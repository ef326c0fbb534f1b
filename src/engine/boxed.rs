//! The dense engines on the unbounded plane: a plane board around the pattern, with a margin that
//! nothing can cross in the generations that it is used for.

use super::Context;
use crate::board::{Board, Cells, FARTHEST, Rect, Shape, Size};
use crate::error::{Error, Result};

/// Calls `step` with a board and a number of generations, at most `generations`, and returns it.
pub(super) fn advance(
    cells: &mut Cells,
    generations: u64,
    context: &Context,
    step: impl FnOnce(&mut Board, u64) -> Result<()>,
) -> Result<u64> {
    let live = cells.matrix();
    // A wider margin spreads the cost of moving in and out over more generations.
    let margin = (live.width.min(live.height) / 16).clamp(64, 1024).min(generations);
    let Rect { x, y, width, height } = live;
    // On block boundaries, each block moves in and out whole.
    let (x, y) = ((x - margin as i64) & !63, (y - margin as i64) & !63);
    let size = Size::new(live.right().abs_diff(x) + margin, live.bottom().abs_diff(y) + margin);
    let size = size.ok().filter(|&size| context.workspace.holds(size) && x.min(y) >= -FARTHEST).ok_or_else(|| {
        Error::too_large(format!("the pattern spans {width}x{height} cells, too many for a dense engine; use --engine tiles, or raise --memory"))
    })?;

    let mut board = Board::empty(Shape::plane(size), &context.workspace)?;
    if let Cells::Sparse(field) = cells {
        field.blocks().for_each(|(left, top, block)| board.or_rows(left - x, top - y, block));
    }
    step(&mut board, margin)?;
    *cells = board.to_unbounded((x, y), &context.workspace)?;
    Ok(margin)
}
