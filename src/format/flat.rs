//! A board that was saved as one row or one column of all its cells.

use super::codec::Source;
use crate::cells::{Canvas, Cells};
use crate::error::Result;
use crate::geometry::{Shape, Size, bits};

/// The caller's board, if it has exactly this `count` of cells.
pub(super) fn board_of(count: u64, source: &Source<'_>) -> Option<Size> {
    source.size.filter(|size| size.cells() == count.into())
}

/// Cuts a line of `cells` into the rows of the caller's board, if it fills that exactly.
pub(super) fn fold(cells: Cells, source: &Source<'_>) -> Result<Cells> {
    let line = cells.matrix();
    let board = board_of(line.width.max(line.height), source);
    let Some(size) = board.filter(|size| line.width.min(line.height) == 1 && size.rect() != line)
    else {
        return Ok(cells);
    };
    let width = size.width() as i64;
    cells.map_planes(source.workspace, |plane, share| {
        let mut canvas = Canvas::new(Some(Shape::plane(size)), share)?;
        plane.live_words(|x, y, word| {
            let mut places = bits::ones(word).map(|bit| x + y + i64::from(bit));
            places.try_for_each(|place| canvas.or_word(place % width, place / width, 1))
        })?;
        canvas.finish()
    })
}
