//! How the cells of two universes differ.

use super::{Notes, Universe};
use crate::cells::{Canvas, Cells, Clip, MOST_PLACES, Motion, PasteMode, Surplus};
use crate::error::{Error, Result};
use crate::geometry::{Rect, Shape, Size, Topology};
use crate::system::Activity;

type Place = (i64, i64);

/// What [`Universe::diff`] has found. All places are in the first universe's coordinates.
///
/// ```
/// use lifegrid::Universe;
///
/// let first = Universe::from_cells(&[(0, 0), (1, 0)])?;
/// let second = Universe::from_cells(&[(1, 0), (2, 0)])?;
/// let difference = first.diff(&second)?;
/// assert_eq!(difference.count(), 2);
/// assert_eq!(difference.first_places(), [(0, 0), (2, 0)]);
/// assert_eq!(difference.displacement(), Some((1, 0)));
/// assert_eq!(difference.to_universe()?.to_cells()?, [(0, 0), (2, 0)]);
/// # Ok::<(), lifegrid::Error>(())
/// ```
#[derive(Debug)]
pub struct Difference<'a> {
    first: &'a Universe,
    second: &'a Universe,
    offset: (i64, i64),
    surpluses: [Surplus; 2],
    /// All the cells that differ, if either has more than two states.
    all: Option<Surplus>,
    displacement: Option<(i64, i64)>,
}

impl Universe {
    /// Compares the cells with those of `other`. The rule, generation and topology do not count.
    ///
    /// Two boards share their top left cell, and two patterns their origin. A board is laid on a
    /// pattern in whichever way leaves the fewest differences: around the origin, with its corner
    /// there, or with the pattern in its middle. These are the ways in which files are converted.
    pub fn diff<'a>(&'a self, other: &'a Self) -> Result<Difference<'a>> {
        self.ranks().refuse("comparing")?;
        other.ranks().refuse("comparing")?;
        self.workspace.reporter.during(Activity::Comparing, || self.least_difference(other))
    }

    fn least_difference<'a>(&'a self, other: &'a Self) -> Result<Difference<'a>> {
        let mut best = Difference::at(self, other, (0, 0))?;
        for offset in other_offsets(self, other) {
            if best.count() == 0 {
                break;
            }
            let candidate = Difference::at(self, other, offset)?;
            if candidate.count() < best.count() {
                best = candidate;
            }
        }
        if best.count() > 0 && best.only_in_first() == best.only_in_second() {
            let offset = offset_between(self, other)?;
            best.displacement = offset.map(|(x, y)| (x + best.offset.0, y + best.offset.1));
        }
        Ok(best)
    }
}

/// Where else than at (0, 0) the (0, 0) of `second` may belong, in the coordinates of `first`.
fn other_offsets(first: &Universe, second: &Universe) -> Vec<(i64, i64)> {
    let (size, pattern, sign) = match (first.size(), second.size()) {
        (Some(size), None) => (size, second, -1),
        (None, Some(size)) => (size, first, 1),
        _ => return Vec::new(),
    };
    let around_origin = size.centred();
    let live = pattern.bounding_box().unwrap_or_default();
    let middle = (live.x + (live.width / 2) as i64, live.y + (live.height / 2) as i64);
    let corners = [around_origin, around_origin.moved(middle)];
    let moving = second.cells.matrix();
    let offsets = corners.into_iter().map(|board| (sign * board.x, sign * board.y));
    offsets.filter(|&offset| Rect::EVERYWHERE.contains(moving.moved(offset))).collect()
}

/// How far the cells of `first` must move to be those of `second`, each in its own coordinates.
fn offset_between(first: &Universe, second: &Universe) -> Result<Option<(i64, i64)>> {
    let is_torus = [first, second].iter().any(|side| side.topology() == Some(Topology::Torus));
    let torus = first.size().filter(|&size| is_torus && second.size() == Some(size));
    let mut motions = vec![Motion::Straight];
    motions.extend(torus.map(Motion::Wrapping));
    first.cells.offset_by_any(&second.cells, &motions, &first.workspace)
}

impl<'a> Difference<'a> {
    fn at(first: &'a Universe, second: &'a Universe, offset: (i64, i64)) -> Result<Self> {
        let workspace = &first.workspace;
        workspace.reporter.during(Activity::Comparing, || {
            let [own, other] = [first, second].map(|side| side.cells.occupied());
            let surpluses = own.surpluses(other, offset, workspace)?;
            let mut found =
                Self { first, second, offset, surpluses, all: None, displacement: None };
            if first.cells.states().max(second.cells.states()) > 2 {
                let (differing, (x, y)) = found.differing_cells()?;
                let [_, all] = Cells::dead(None).surpluses(&differing, (-x, -y), workspace)?;
                found.all = Some(all);
            }
            Ok(found)
        })
    }

    /// Whether no cell differs, and they are not boards of two sizes.
    pub fn is_empty(&self) -> bool {
        let sizes = self.first.size().zip(self.second.size());
        self.count() == 0 && sizes.is_none_or(|(first, second)| first == second)
    }

    /// How many cells are in different states. Those outside a board are dead.
    pub fn count(&self) -> u128 {
        self.all.as_ref().map_or(self.only_in_first() + self.only_in_second(), |all| all.count)
    }

    /// How many of those are dead in neither, which takes more than two states.
    pub fn in_other_states(&self) -> u128 {
        self.count() - self.only_in_first() - self.only_in_second()
    }

    /// How many cells are dead in the second alone.
    pub fn only_in_first(&self) -> u128 {
        self.surpluses[0].count
    }

    /// How many cells are dead in the first alone.
    pub fn only_in_second(&self) -> u128 {
        self.surpluses[1].count
    }

    /// The x and y of the first ten cells that differ, in reading order.
    pub fn first_places(&self) -> Vec<(i64, i64)> {
        let parts = self.all.as_ref().map_or(&self.surpluses[..], std::slice::from_ref);
        let mut places: Vec<_> = parts.iter().flat_map(|part| part.places.clone()).collect();
        places.sort_unstable();
        places.into_iter().take(MOST_PLACES).map(|(y, x)| (x, y)).collect()
    }

    /// Where the (0, 0) of the second was put. It is (0, 0) unless just one of the two is a board.
    pub fn offset(&self) -> (i64, i64) {
        self.offset
    }

    /// How far right and down the cells have moved, if the second is only the first moved. On a
    /// torus they may have crossed its edges.
    pub fn displacement(&self) -> Option<(i64, i64)> {
        self.displacement
    }

    /// The cells that differ, with the first's rule and generation. They are on the board of either
    /// if that can hold them, and else on a plane that covers both boards, or on the unbounded plane.
    /// They are just alive or dead, so B3/S23 takes the place of a rule with more states.
    pub fn to_universe(&self) -> Result<Universe> {
        let first = self.first;
        let mut differences = Universe::new(self.differing_cells()?.0, &first.workspace);
        if first.rule.states() == 2 {
            differences.rule = first.rule.clone();
        }
        differences.generation = first.generation;
        Ok(differences)
    }

    /// The cells that are alive in either, placed as in [`to_universe`](Self::to_universe). This is only
    /// for cells of two states.
    ///
    /// ```
    /// use lifegrid::Universe;
    ///
    /// let first = Universe::from_cells(&[(0, 0), (1, 0)])?;
    /// let second = Universe::from_cells(&[(1, 0), (2, 0)])?;
    /// assert_eq!(first.diff(&second)?.union()?.population(), 3);
    /// assert_eq!(first.diff(&second)?.intersection()?.to_cells()?, [(1, 0)]);
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn union(&self) -> Result<Universe> {
        self.joined(&[PasteMode::Or])
    }

    /// Likewise those that are alive in both.
    pub fn intersection(&self) -> Result<Universe> {
        self.joined(&[PasteMode::Or, PasteMode::Xor])
    }

    /// What pasting both universes makes, in each of the `modes` in turn.
    fn joined(&self, modes: &[PasteMode]) -> Result<Universe> {
        let Self { first, second, .. } = *self;
        if first.states().max(second.states()) > 2 {
            return Err(Error::unsupported(
                "only cells of two states have a union or an intersection",
            ));
        }
        let (shape, places) = self.common_board()?;
        let mut cells = Canvas::new(shape, &first.workspace)?.finish()?;
        for &mode in modes {
            self.paste(&mut cells, &first.cells, places[0], mode)?;
            self.paste(&mut cells, &second.cells, places[1], mode)?;
        }
        Ok(Universe { notes: Notes::default(), ..first.with_cells(cells, &first.workspace) })
    }

    fn paste(
        &self,
        target: &mut Cells,
        cells: &Cells,
        offset: Place,
        mode: PasteMode,
    ) -> Result<()> {
        let frame = target.shape().map_or(Rect::EVERYWHERE, |shape| shape.size.rect());
        let area = cells.matrix().intersection(frame.moved((-offset.0, -offset.1)));
        area.map_or(Ok(()), |area| {
            target.paste(Clip { cells, area, offset }, mode, &self.first.workspace)
        })
    }

    /// A board that holds the cells of both, and the place on it of each one's (0, 0).
    fn common_board(&self) -> Result<(Option<Shape>, [Place; 2])> {
        let Self { first, second, offset, .. } = *self;
        let holds = |shape: Shape, pattern: &Universe, offset| {
            pattern.bounding_box().is_none_or(|live| shape.size.rect().contains(live.moved(offset)))
        };
        let back = (-offset.0, -offset.1);
        Ok(match (first.shape(), second.shape()) {
            (Some(own), Some(other)) if own.size != other.size => {
                let width = own.size.width().max(other.size.width());
                let height = own.size.height().max(other.size.height());
                (Some(Shape::plane(Size::new(width, height)?)), [(0, 0), offset])
            }
            (Some(own), None) if !holds(own, second, offset) => (None, [(0, 0), offset]),
            (None, Some(other)) if holds(other, first, back) => (Some(other), [back, (0, 0)]),
            (own, _) => (own, [(0, 0), offset]),
        })
    }

    /// The cells that differ, and the place of the first's (0, 0) among them.
    fn differing_cells(&self) -> Result<(Cells, Place)> {
        let Self { first, second, .. } = *self;
        let (shape, places) = self.common_board()?;
        let empty = || Canvas::new(shape, &first.workspace)?.finish();
        let mut differing = empty()?;
        let dead = Cells::dead(None);
        for (index, (own, other)) in first.cells.paired_planes(&second.cells, &dead).enumerate() {
            if index == 0 && self.only_in_first() + self.only_in_second() == 0 {
                continue;
            }
            let mut in_plane = empty()?;
            self.paste(&mut in_plane, own, places[0], PasteMode::Xor)?;
            self.paste(&mut in_plane, other, places[1], PasteMode::Xor)?;
            match index {
                0 => differing = in_plane,
                _ => self.paste(&mut differing, &in_plane, (0, 0), PasteMode::Or)?,
            }
        }
        Ok((differing, places[0]))
    }
}
