//! Where a pattern's cells go, and what to advise if they do not fit there.

use crate::cells::Cells;
use crate::error::{Error, Remedy, Result};
use crate::geometry::{Rect, Shape};

pub(crate) struct Placement {
    /// `None` is the unbounded plane.
    pub shape: Option<Shape>,
    /// The cell that the reader's (0, 0) becomes.
    pub offset: (i64, i64),
    /// The reader's (0, 0) in the file's own coordinates.
    position: (i64, i64),
    /// Whether the caller has chosen the place.
    is_chosen: bool,
}

impl Placement {
    pub fn new(shape: Option<Shape>, offset: (i64, i64), position: (i64, i64)) -> Self {
        Self { shape, offset, position, is_chosen: false }
    }

    /// The placement that puts the file's own (0, 0) on the cell (`x`, `y`).
    pub fn at((x, y): (i64, i64), shape: Option<Shape>, position: (i64, i64)) -> Self {
        let offset = (x.saturating_add(position.0), y.saturating_add(position.1));
        Self { shape, offset, position, is_chosen: true }
    }

    /// The cell that (0, 0) becomes on a board, unless that is the corner or the caller's choice.
    pub(super) fn unchosen_centre(&self) -> Option<(i64, i64)> {
        Some(self.offset).filter(|&cell| self.shape.is_some() && !self.is_chosen && cell != (0, 0))
    }

    /// Like [`check`](Self::check), for `cells` that have not been moved yet.
    pub fn check_move(&self, cells: &Cells) -> Result<()> {
        cells.bounding_box().map_or(Ok(()), |live| self.check(shifted(live, self.offset)))
    }

    /// Fails if the placed `pattern` is off the board, and the place is to blame or was chosen.
    /// Otherwise the board is too small, which drawing on it reports.
    pub(super) fn check(&self, pattern: Rect) -> Result<()> {
        let size = self.shape.map(Shape::size).filter(|size| !size.rect().contains(pattern));
        let Some(size) = size else { return Ok(()) };
        let to_own = |position: i64, offset: i64| position.saturating_sub(offset);
        let back = (to_own(self.position.0, self.offset.0), to_own(self.position.1, self.offset.1));
        let own = shifted(pattern, back);
        // Files count from 0 or from 1. Any other place is advised only to one who chooses places.
        let tight = self.is_chosen.then(|| (own.x.saturating_neg(), own.y.saturating_neg()));
        let mut places = [(0, 0), (-1, -1)].into_iter().chain(tight);
        let place = places.find(|&place| size.rect().contains(shifted(own, place)));
        let Rect { x, y, width, height } = if self.is_chosen { pattern } else { own };
        let error = match (self.is_chosen, place) {
            (false, None) => return Ok(()),
            (false, Some(_)) => Error::invalid(format!(
                "the pattern is {width}x{height} with its corner at ({x}, {y}), and does not fit the \
                 {size} board while (0, 0) is at the centre"
            )),
            (true, _) => Error::invalid(format!(
                "the pattern is {width}x{height}, and does not fit the {size} board with its corner \
                 on the cell ({x}, {y})"
            )),
        };
        let enlarged = (x >= 0 && y >= 0 && self.is_chosen).then(|| Remedy::EnlargeBoard {
            width: size.width().max(width.saturating_add_signed(x)),
            height: size.height().max(height.saturating_add_signed(y)),
        });
        let remedies = place.map(|(x, y)| Remedy::PlaceAt { x, y }).into_iter().chain(enlarged);
        Err(remedies.fold(error, Error::with_remedy))
    }
}

fn shifted(rect: Rect, (x, y): (i64, i64)) -> Rect {
    Rect { x: rect.x.saturating_add(x), y: rect.y.saturating_add(y), ..rect }
}
