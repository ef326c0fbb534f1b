//! The definition of a generation, cell by cell. Every other engine is tested against it.

use super::stepper::Stepper;
use super::{Context, Engine, bounding};
use crate::cells::{Board, Cells, Layout};
use crate::error::Result;
use crate::geometry::bits;
use crate::rule::Rule;

pub(super) struct Reference;

impl Stepper for Reference {
    fn engine(&self) -> Engine {
        Engine::Reference
    }

    fn accepts(&self, cells: &Cells, _: &Rule) -> bool {
        !matches!(cells, Cells::Band(_))
    }

    fn advance(
        &mut self,
        cells: &mut Cells,
        generations: u64,
        mut counts: Option<&mut Vec<u64>>,
        context: &Context,
    ) -> Result<u64> {
        let mut advance = |board: &mut Board, _| {
            *board = step(board, context)?;
            if let Some(counts) = &mut counts {
                counts.push(board.population() as u64);
            }
            Ok(1)
        };
        match cells.shape() {
            Some(_) => advance(cells.pack(&context.workspace)?, generations),
            None => bounding::advance_unbounded(cells, generations, context, advance),
        }
    }
}

/// The next generation of `board`.
pub(super) fn step(board: &Board, context: &Context) -> Result<Board> {
    let shape = board.shape();
    let stride = shape.size.stride();
    let alive = |x, y| {
        shape.resolve(x, y).is_some_and(|(x, y)| bits::get(board.row(y as usize), x as usize))
    };
    // The cells of column `x` in a neighbourhood, where they are its rightmost.
    let column = |x: i64, y: i64| {
        let [above, own, below] = [alive(x, y - 1), alive(x, y), alive(x, y + 1)];
        usize::from(above) << 6 | usize::from(own) << 3 | usize::from(below)
    };

    let mut next = Board::empty(shape, &context.workspace)?;
    next.fill(|start, words| {
        for (index, word) in (start..).zip(words) {
            let first = 64 * (index % stride) as i64;
            let y = (index / stride) as i64;
            let mut neighbourhood = column(first - 1, y) << 1 | column(first, y);
            for x in first..(first + 64).min(shape.size.width() as i64) {
                neighbourhood = neighbourhood << 1 & 0o666 | column(x + 1, y);
                *word |= u64::from(context.rule.table().get(neighbourhood)) << (x - first);
            }
        }
        board.release_pages();
        context.control.check()
    })?;
    board.check()?;
    Ok(next)
}
