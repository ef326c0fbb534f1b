//! Cropping, turning and pasting.

use super::Universe;
use crate::cells::{Cells, Clip, PasteMode};
use crate::error::{Error, Result, Warning, WarningKind};
use crate::geometry::{Rect, Size, Topology, Turn};

impl Universe {
    /// A copy with only the cells within `area`. A pattern on the unbounded plane keeps its place.
    /// A part of a board is a plane of its own, as from [`region`](Self::region).
    ///
    /// ```
    /// let pattern = lifegrid::Universe::from_cells(&[(-1, 0), (0, 1), (50, 50)])?;
    /// assert_eq!(pattern.cropped("-9,-9,20x20".parse()?)?.to_cells()?, [(-1, 0), (0, 1)]);
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn cropped(&self, area: Rect) -> Result<Self> {
        self.ranks().refuse("cropping")?;
        match self.size() {
            Some(size) if size.rect() == area => return self.try_clone(),
            Some(_) => return self.region(area),
            None => {}
        }
        let cells = self.cells.map_planes(&self.workspace, |cells, share| {
            let mut part = Cells::dead(None);
            if let Some(area) = area.intersection(Rect::EVERYWHERE) {
                part.paste(Clip { cells, area, offset: (0, 0) }, PasteMode::Or, share)?;
            }
            Ok(part)
        })?;
        Ok(self.with_cells(cells, &self.workspace))
    }

    /// A rotated or flipped copy under the same rule. A board turns as a whole, with the twists and
    /// shifts of its edges. A pattern keeps the top left corner of its bounding box.
    ///
    /// ```
    /// use lifegrid::{Topology, Turn, Universe};
    ///
    /// let board = Universe::from_bytes("3x2".parse()?, Topology::Plane, &[1, 1, 1, 1, 0, 0])?;
    /// assert_eq!(board.turned(Turn::clockwise(90)?)?.to_bytes()?, [1, 1, 0, 1, 0, 1]);
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn turned(&self, turn: Turn) -> Result<Self> {
        self.ranks().refuse("turning")?;
        Ok(self.with_cells(self.cells.turned(turn, &self.workspace)?, &self.workspace))
    }

    /// The reasons why a [`turned`](Self::turned) copy would not evolve as this universe does. Each
    /// is of the kind [`WarningKind::Asymmetric`].
    ///
    /// ```
    /// use lifegrid::{Turn, Universe};
    ///
    /// let mut hexagonal = Universe::unbounded();
    /// hexagonal.set_rule("B2/S34H".parse()?);
    /// assert_eq!(hexagonal.turn_warnings(Turn::clockwise(90)?).len(), 1);
    /// assert_eq!(hexagonal.turn_warnings(Turn::clockwise(180)?), []);
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn turn_warnings(&self, turn: Turn) -> Vec<Warning> {
        let mut causes = Vec::new();
        let turned = self.rule.turned(turn);
        if turned != self.rule {
            causes.push(format!(
                "the rule {} lacks this symmetry, so the turned cells evolve differently, unless \
                they run under the turned rule {turned}",
                self.rule
            ));
        }
        if let Some(shape) = self.shape().filter(|shape| !turn.keeps_joins(shape.topology)) {
            causes.push(format!(
                "the edges of the {} {shape} cannot be joined the other way round, so the turned \
                cells evolve differently once they reach one",
                shape.topology
            ));
        }
        causes.into_iter().map(|cause| Warning::new(WarningKind::Asymmetric, cause)).collect()
    }

    /// Pastes the cells of `other`, with its own (0, 0) at (`x`, `y`). On a torus they wrap
    /// round the edges, but must not reach themselves. If a live one would be off any other board, or
    /// has a state that the rule lacks, this fails and nothing changes.
    ///
    /// ```
    /// use lifegrid::{PasteMode, Topology, Universe};
    ///
    /// let mut board = Universe::from_bytes("4x1".parse()?, Topology::Plane, &[1, 1, 0, 0])?;
    /// let domino = Universe::from_cells(&[(0, 0), (1, 0)])?;
    /// board.paste(&domino, 1, 0, PasteMode::Xor)?;
    /// assert_eq!(board.to_bytes()?, [1, 0, 1, 0]);
    /// assert!(board.paste(&domino, 3, 0, PasteMode::Or).is_err());
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn paste(&mut self, other: &Self, x: i64, y: i64, mode: PasteMode) -> Result<()> {
        self.ranks().refuse("pasting")?;
        other.ranks().refuse("pasting")?;
        let Some(source) = other.size().map(Size::rect).or_else(|| other.bounding_box()) else {
            return Ok(());
        };
        other.cells.check_fit(self.rule.states())?;
        let frame = self.frame();
        if self.topology() == Some(Topology::Torus) && !frame.contains(source.moved((x, y))) {
            return self.paste_round(other, source, (x, y), mode);
        }
        let destination = source.moved((x, y));
        if !frame.contains(destination)
            && let Some(live) = other.bounding_box()
            && !frame.contains(live.moved((x, y)))
        {
            return Err(Error::invalid(format!(
                "the pasted cells are {}x{} with their corner at ({}, {}), which is not within {}",
                live.width,
                live.height,
                i128::from(live.x) + i128::from(x),
                i128::from(live.y) + i128::from(y),
                self.describe_frame()
            )));
        }
        let Some(covered) = destination.intersection(frame) else { return Ok(()) };
        let clip = Clip { cells: &other.cells, area: covered.moved((-x, -y)), offset: (x, y) };
        self.cells.paste(clip, mode, &self.workspace)
    }

    /// Pastes the `source` area of `other` on a torus, in up to four pieces.
    fn paste_round(
        &mut self,
        other: &Self,
        mut source: Rect,
        (x, y): (i64, i64),
        mode: PasteMode,
    ) -> Result<()> {
        let frame = self.frame();
        let live = other.bounding_box().unwrap_or(Rect { width: 0, height: 0, ..source });
        if live.width > frame.width || live.height > frame.height {
            let frame = self.describe_frame();
            return Err(Error::invalid(format!(
                "the pasted cells are {}x{}, which is more than {frame}",
                live.width, live.height
            )));
        }
        // Dead margins that go all the way round must not cover the live cells.
        if source.width > frame.width {
            source = Rect {
                x: live.x.min(source.right() - frame.right()),
                width: frame.width,
                ..source
            };
        }
        if source.height > frame.height {
            source = Rect {
                y: live.y.min(source.bottom() - frame.bottom()),
                height: frame.height,
                ..source
            };
        }
        let offsets = |start: i64, at: i64, side: u64| {
            let place = (i128::from(start) + i128::from(at)).rem_euclid(side.into()) as i64;
            [place - start, place - start - side as i64]
        };
        for dy in offsets(source.y, y, frame.height) {
            for dx in offsets(source.x, x, frame.width) {
                if let Some(area) = source.intersection(frame.moved((-dx, -dy))) {
                    self.cells.paste(
                        Clip { cells: &other.cells, area, offset: (dx, dy) },
                        mode,
                        &self.workspace,
                    )?;
                }
            }
        }
        Ok(())
    }
}
