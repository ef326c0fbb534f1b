//! How the engines that step packed boards serve the unbounded plane.
//!
//! They get a plane board that bounds the pattern, with a margin that nothing can cross in the
//! generations for which it is used. Parts of a pattern that cannot meet meanwhile may each have their own.

use super::Context;
use crate::cells::{Board, Canvas, Cells, Layout, Workspace};
use crate::error::{Error, Remedy, Result};
use crate::geometry::{FARTHEST, Rect, Shape, Size};
use crate::kernel::Count;

/// The cells by which the board around a part is larger, unless the rule's range is.
const PART_MARGIN: u64 = 64;
/// A part is not cut at a narrower gap, which would save less than another board costs.
const LEAST_GAP: u64 = 256;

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
    let margin = margin.min(room_around(live).max(1));
    let engine = if cells.as_tree().is_some() { Remedy::UseHashLife } else { Remedy::UseTiles };
    let frame = Frame::around(live, margin, &context.workspace);
    let frame =
        frame.map_err(|error| error.with_remedy(engine).with_remedy(Remedy::RaiseMemory))?;
    let mut board = frame.take(cells, &context.workspace)?;
    let mut remaining = margin;
    while remaining > 0 {
        context.control.check()?;
        remaining -= advance(&mut board, remaining)?;
    }
    let mut canvas = Canvas::new(None, &context.workspace)?;
    frame.give_back(&board, &mut canvas)?;
    *cells = canvas.finish()?;
    Ok(margin)
}

/// Like [`advance_unbounded`] under any rule, with a board for each part. `advance` pushes the count
/// after each generation onto any counts that it is given.
pub(super) fn advance_in_parts(
    cells: &mut Cells,
    generations: u64,
    counts: Option<&mut Vec<Count>>,
    context: &Context,
    mut advance: impl FnMut(&mut Cells, u64, Option<&mut Vec<Count>>) -> Result<u64>,
) -> Result<u64> {
    let states = context.rule.states();
    if cells.as_tree().is_some() {
        *cells = cells.moved((0, 0), None, &context.workspace)?;
    }
    cells.fit_to(states, &context.workspace)?;
    let Some(live) = cells.bounding_box() else {
        let Some(counts) = counts else { return Ok(generations) };
        counts.resize(generations.min(1 << 16) as usize, Count::default());
        return Ok(counts.len() as u64);
    };
    let range = u64::from(context.rule.range());
    let generations = (PART_MARGIN.min(room_around(live)) / range).clamp(1, generations);
    let margin = generations * range;

    let share = context.workspace.for_planes(states);
    let mut canvases: Vec<_> =
        cells.planes().iter().map(|_| Canvas::new(None, &share)).collect::<Result<_>>()?;
    let mut totals = vec![Count::default(); generations as usize];
    for part in parts(cells.occupied(), LEAST_GAP.max(2 * margin + 64))? {
        let frame = Frame::around(part, margin, &share)
            .map_err(|error| error.with_remedy(Remedy::RaiseMemory))?;
        let mut boards = cells.map_planes(&context.workspace, |plane, share| {
            frame.take(plane, share).map(Cells::new)
        })?;
        let mut own = Vec::new();
        let mut remaining = generations;
        while remaining > 0 {
            context.control.check()?;
            remaining -= advance(&mut boards, remaining, counts.is_some().then_some(&mut own))?;
        }
        context.control.set_work(0.0);
        Count::add_all(&mut totals, own);
        for (board, canvas) in boards.planes().iter().zip(&mut canvases) {
            frame.give_back(board.layout(), canvas)?;
        }
    }
    let planes = canvases.into_iter().map(Canvas::finish);
    *cells = Cells::from_planes(planes.collect::<Result<_>>()?, states);
    counts.into_iter().for_each(|counts| counts.extend(&totals));
    Ok(generations)
}

/// Rectangles around all the live `cells`, of which any two are a `gap` apart in columns or in rows.
fn parts(cells: &Cells, gap: u64) -> Result<Vec<Rect>> {
    let mut blocks = Vec::new();
    cells.live_blocks(|x, y, block| {
        blocks.extend(Rect::of_rows(x, y, block));
        Ok(())
    })?;
    let mut parts = Vec::new();
    // Each group comes with the way to cut it next, and whether the other way has just failed.
    let mut groups = vec![(&mut blocks[..], false, false)];
    while let Some((group, is_across, has_failed)) = groups.pop() {
        let start = |block: &Rect| if is_across { block.y & !63 } else { block.x & !63 };
        group.sort_unstable_by_key(start);
        let length = group.len();
        for piece in
            group.chunk_by_mut(|first, second| start(second).abs_diff(start(first)) < gap + 64)
        {
            if has_failed && piece.len() == length {
                parts.extend(piece.iter().copied().reduce(Rect::union));
            } else {
                groups.push((piece, !is_across, true));
            }
        }
    }
    Ok(parts)
}

/// The place of a board around some live cells.
struct Frame {
    live: Rect,
    /// On a block's corner, so that each block moves in and out whole.
    left: i64,
    top: i64,
    size: Size,
    /// Whether the margin reaches past the coordinates.
    may_leave: bool,
}

impl Frame {
    fn around(live: Rect, margin: u64, workspace: &Workspace) -> Result<Self> {
        let left = (live.x - margin as i64) & !63;
        let top = (live.y - margin as i64) & !63;
        let width = live.right().abs_diff(left) + margin;
        let height = live.bottom().abs_diff(top) + margin;
        let Some(size) = Size::new(width, height).ok().filter(|&size| workspace.holds(size)) else {
            let Rect { width, height, .. } = live;
            let cause =
                format!("the pattern spans {width}x{height} cells, too many for a dense engine");
            return Err(Error::too_large(cause));
        };
        Ok(Self { live, left, top, size, may_leave: room_around(live) < margin })
    }

    fn take(&self, cells: &Cells, workspace: &Workspace) -> Result<Board> {
        let mut board = Board::empty(Shape::plane(self.size), workspace)?;
        cells.visit_blocks(self.live, &mut |x, y, block| {
            board.or_rows(x - self.left, y - self.top, block);
            Ok(())
        })?;
        Ok(board)
    }

    fn give_back(&self, board: &dyn Layout, canvas: &mut Canvas) -> Result<()> {
        let Self { left, top, .. } = *self;
        let is_outside = |live: Rect| {
            !Rect::EVERYWHERE.contains(Rect { x: left + live.x, y: top + live.y, ..live })
        };
        if self.may_leave && board.bounding_box().is_some_and(is_outside) {
            return Err(end_of_coordinates());
        }
        board.visit_blocks(self.size.rect(), &mut |x, y, block| {
            canvas.or_rows(left + x, top + y, block)
        })
    }
}

/// The cells between `live` and the nearest end of the coordinates.
pub(super) fn room_around(live: Rect) -> u64 {
    let farthest = (-live.x).max(-live.y).max(live.right() - 1).max(live.bottom() - 1);
    FARTHEST.abs_diff(farthest)
}

pub(super) fn end_of_coordinates() -> Error {
    Error::out_of_range("the pattern has come to the end of the coordinates, 2^62 from the origin")
}
