//! How a file would differ from its universe: when it is read back, and when Golly opens it.

use std::fmt;

use crate::error::{Remedy, Warning, WarningKind};
use crate::format::{Format, mentioned_rule};
use crate::geometry::{Rect, Size, Topology};
use crate::universe::Universe;

/// Golly cuts a longer side of a board down to this.
const GOLLY_SIDE: u64 = 2_000_000_000;

/// Golly ends a row of `.cells` after this many, and takes what is left of its line for the next.
const GOLLY_ROW: u64 = 20_000;

/// Golly reads coordinates in RLE and Life 1.06 as 32 bits, and also misplaces the row -2^31.
const GOLLY_REACH: Rect =
    Rect { x: -(1 << 31), y: 1 - (1 << 31), width: 1 << 32, height: (1 << 32) - 1 };

/// A fact about a universe that its file leaves out. See [`Format::omissions`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Omission {
    /// The rule, which comes back as B3/S23.
    Rule,
    /// The board's size. The cells come back on the unbounded plane, and raw bytes not at all.
    Size,
    /// How the board's edges join.
    Topology,
    /// That there is no board. The cells come back on one the size of their bounding box.
    Unbounded,
    /// The place on the unbounded plane. The bounding box comes back with its corner at (0, 0).
    Position,
    /// The generation, which comes back as 0.
    Generation,
}

/// As a noun, such as `the rule`.
impl fmt::Display for Omission {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Rule => "the rule",
            Self::Size => "the board's size",
            Self::Topology => "the topology",
            Self::Unbounded => "the unbounded plane",
            Self::Position => "the position",
            Self::Generation => "the generation",
        })
    }
}

impl Format {
    /// What would differ if `universe` were saved in this format and read back with no options.
    /// Names and comments do not count. No cell of a board is read for this.
    ///
    /// ```
    /// use lifegrid::{Format, Omission, Topology, Universe};
    ///
    /// let torus = Universe::random("64".parse()?, Topology::Torus, 0.5, 1)?;
    /// assert_eq!(Format::Npy.omissions(&torus), [Omission::Topology]);
    /// assert_eq!(Format::Life.omissions(&torus), [Omission::Size, Omission::Topology]);
    /// assert_eq!(Format::Rle.omissions(&torus), []);
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn omissions(self, universe: &Universe) -> Vec<Omission> {
        if matches!(self, Self::Lgrid | Self::Rle | Self::Macrocell | Self::Png) {
            return Vec::new();
        }
        let keeps_position = matches!(self, Self::Life | Self::Coords);
        let keeps_rule = self == Self::Cells && mentioned_rule(&universe.notes).is_some();
        let has_board = universe.shape().is_some();
        let is_joined = universe.topology().is_some_and(|topology| topology != Topology::Plane);
        let is_moved = || universe.bounding_box().is_some_and(|live| (live.x, live.y) != (0, 0));
        let facts = [
            (Omission::Rule, !keeps_rule && !universe.rule.is_life()),
            (Omission::Size, has_board && !self.is_matrix() || self == Self::Raw),
            (Omission::Topology, is_joined),
            (Omission::Unbounded, !has_board && self.is_matrix()),
            (Omission::Position, !has_board && !keeps_position && is_moved()),
            (Omission::Generation, universe.generation > 0),
        ];
        facts.into_iter().filter_map(|(fact, is_lost)| is_lost.then_some(fact)).collect()
    }

    /// The ways in which Golly would show or run a file of `universe` in this format differently,
    /// although the file is right. Each is of the kind [`WarningKind::Ambiguous`].
    ///
    /// ```
    /// use lifegrid::{Format, Remedy, Universe};
    ///
    /// let far = Universe::from_cells(&[(1 << 40, 0)])?;
    /// assert_eq!(Format::Rle.golly_warnings(&far)[0].remedies(), [Remedy::WriteMacrocell]);
    /// assert_eq!(Format::Macrocell.golly_warnings(&far), []);
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn golly_warnings(self, universe: &Universe) -> Vec<Warning> {
        let warnings = match self {
            Self::Rle => {
                [b0_rule(universe, self), odd_side(universe).or_else(|| far_cells(universe))]
            }
            Self::Macrocell => [b0_rule(universe, self), odd_side(universe)],
            Self::Life => [None, far_cells(universe)],
            Self::Cells => [None, long_rows(universe)],
            _ => [None, None],
        };
        warnings.into_iter().flatten().collect()
    }
}

/// Golly keeps the background of a B0 rule dead, where lifegrid runs the rule literally.
fn b0_rule(universe: &Universe, format: Format) -> Option<Warning> {
    let rule = &universe.rule;
    if !rule.fills_emptiness() {
        return None;
    }
    let difference = if rule.states() > 2 || rule.range() > 1 {
        "Golly refuses this file, or runs it differently"
    } else if rule.table().get(0b111_111_111) {
        "Golly takes live cells for dead and dead for live, so it will run this file differently"
    } else if format == Format::Macrocell {
        "Golly's HashLife refuses to open this file"
    } else {
        "Golly swaps live and dead in odd generations, so it will show other cells"
    };
    Some(Warning::new(WarningKind::Ambiguous, format!("under the B0 rule {rule}, {difference}")))
}

fn odd_side(universe: &Universe) -> Option<Warning> {
    let least = 2 * u64::from(universe.rule.range());
    if let Some(size) =
        universe.size().filter(|size| least > 2 && size.width().min(size.height()) < least)
    {
        let cause = format!("Golly will enlarge the {size} board to at least {least} cells a side");
        return Some(Warning::new(WarningKind::Ambiguous, cause));
    }
    let size = universe.size().filter(|size| size.width().max(size.height()) > GOLLY_SIDE)?;
    let cause = format!("Golly will shrink the {size} board to at most {GOLLY_SIDE} cells a side");
    Some(Warning::new(WarningKind::Ambiguous, cause))
}

fn long_rows(universe: &Universe) -> Option<Warning> {
    let width =
        universe.size().map(Size::width).or_else(|| Some(universe.bounding_box()?.width))?;
    let cause =
        format!("Golly breaks up rows of {GOLLY_ROW} cells or more, so save it as RLE for that");
    (width >= GOLLY_ROW).then(|| Warning::new(WarningKind::Ambiguous, cause))
}

fn far_cells(universe: &Universe) -> Option<Warning> {
    let cells = &universe.cells;
    if universe.size().is_some_and(|size| GOLLY_REACH.contains(size.centred())) {
        return None;
    }
    // Packed rows may be on disk, and are not read again for a message.
    let live =
        cells.as_board().map(|board| board.size().rect()).or_else(|| cells.bounding_box())?;
    let (x, y) = cells.origin();
    if GOLLY_REACH.contains(Rect { x: live.x + x, y: live.y + y, ..live }) {
        return None;
    }
    let cause = "Golly reads these coordinates in 32 bits, and will misplace the cells beyond";
    let warning = Warning::new(WarningKind::Ambiguous, cause);
    // A board that reaches so far is too large for Golly in any format.
    let has_remedy = universe.size().is_none() && universe.states() == 2;
    Some(if has_remedy { warning.with_remedy(Remedy::WriteMacrocell) } else { warning })
}
