//! Part of some cells, seen at another place.

use crate::cells::Cells;
use crate::error::Result;
use crate::geometry::{Block, Rect};

/// The cells within an area, moved by an offset.
#[derive(Clone, Copy)]
pub(crate) struct Clip<'a> {
    pub cells: &'a Cells,
    pub area: Rect,
    pub offset: (i64, i64),
}

impl Clip<'_> {
    pub(in crate::cells) fn destination(self) -> Rect {
        self.area.moved(self.offset)
    }

    /// Visits the blocks that may have life, each at its destination.
    pub(in crate::cells) fn visit_blocks(
        self,
        mut visit: impl FnMut(i64, i64, &Block) -> Result<()>,
    ) -> Result<()> {
        self.cells.visit_blocks(self.area, &mut |x, y, block| {
            let place = (x + self.offset.0, y + self.offset.1);
            if self.area.contains(Rect::of_block(x, y)) {
                return visit(place.0, place.1, block);
            }
            let mask = self.area.mask(x, y);
            visit(place.0, place.1, &std::array::from_fn(|row| block[row] & mask[row]))
        })
    }
}
