//! The definition of a generation, cell by cell. Every other engine is tested against it.

use super::Context;
use crate::board::{Board, bits};
use crate::error::Result;

pub(super) fn step(board: &Board, context: &Context) -> Result<Board> {
    let (shape, stride) = (board.shape(), board.size().stride());
    let alive = |x, y| {
        shape.resolve(x, y).is_some_and(|(x, y)| bits::get(board.row(y as usize), x as usize))
    };
    let next_state = |x: i64, y: i64| {
        let around = (y - 1..=y + 1).flat_map(|y| (x - 1..=x + 1).map(move |x| (x, y)));
        context.table.get(around.fold(0, |cells, (x, y)| cells << 1 | usize::from(alive(x, y))))
    };

    let mut next = Board::empty(shape, &context.workspace)?;
    next.fill(|start, words| {
        for (index, word) in (start..).zip(words) {
            let (first, y) = (64 * (index % stride) as i64, (index / stride) as i64);
            for x in first..(first + 64).min(shape.size.width() as i64) {
                *word |= u64::from(next_state(x, y)) << (x - first);
            }
        }
        board.pager().release_all();
        context.control.check()
    })?;
    Ok(next)
}
