//! Rotations and flips, of places, blocks and the joins of a board's edges.

use super::{Block, Edges, Rect, Shape, Size, Topology, bits};
use crate::error::{Error, Result};

/// One of the eight ways to rotate and flip a rectangle. The default changes nothing.
///
/// ```
/// use lifegrid::Turn;
///
/// let both = Turn::FLIP_HORIZONTAL.then(Turn::FLIP_VERTICAL);
/// assert_eq!(both, Turn::clockwise(180)?);
/// assert_eq!(Turn::clockwise(-90)?, Turn::clockwise(270)?);
/// # Ok::<(), lifegrid::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Turn {
    /// Whether rows and columns are swapped. That comes first.
    pub(crate) transposes: bool,
    pub(crate) mirrors_x: bool,
    pub(crate) mirrors_y: bool,
}

impl Turn {
    /// Swaps left and right.
    pub const FLIP_HORIZONTAL: Self = Self { transposes: false, mirrors_x: true, mirrors_y: false };
    /// Swaps top and bottom.
    pub const FLIP_VERTICAL: Self = Self { transposes: false, mirrors_x: false, mirrors_y: true };
    /// Swaps rows and columns.
    pub(crate) const TRANSPOSE: Self =
        Self { transposes: true, mirrors_x: false, mirrors_y: false };

    /// A rotation by a multiple of 90 degrees.
    pub fn clockwise(degrees: i64) -> Result<Self> {
        if degrees % 90 != 0 {
            return Err(Error::invalid(format!("{degrees} degrees is not a multiple of 90")));
        }
        let quarter = Self::TRANSPOSE.then(Self::FLIP_HORIZONTAL);
        Ok((0..degrees.rem_euclid(360) / 90).fold(Self::default(), |turn, _| turn.then(quarter)))
    }

    /// This turn followed by `next`.
    #[must_use]
    pub fn then(self, next: Self) -> Self {
        let (mirrors_x, mirrors_y) = next.order(self.mirrors_x, self.mirrors_y);
        Self {
            transposes: self.transposes != next.transposes,
            mirrors_x: mirrors_x != next.mirrors_x,
            mirrors_y: mirrors_y != next.mirrors_y,
        }
    }

    pub(crate) fn inverse(self) -> Self {
        let (mirrors_x, mirrors_y) = self.order(self.mirrors_x, self.mirrors_y);
        Self { mirrors_x, mirrors_y, ..self }
    }

    /// What belongs to x and to y afterwards, from what did before.
    fn order<T>(self, across: T, down: T) -> (T, T) {
        if self.transposes { (down, across) } else { (across, down) }
    }

    /// Where `part` goes when `frame` is turned and keeps its top left corner. The part may reach a
    /// little past the frame, and the turned frame must have coordinates.
    pub(crate) fn rect(self, part: Rect, frame: Rect) -> Rect {
        let (across, down) = self.order(
            (i128::from(part.x) - i128::from(frame.x), part.width, frame.width),
            (i128::from(part.y) - i128::from(frame.y), part.height, frame.height),
        );
        let start = |(offset, length, side): (i128, u64, u64), is_mirrored: bool, corner: i64| {
            let mirrored = i128::from(side) - i128::from(length) - offset;
            (i128::from(corner) + if is_mirrored { mirrored } else { offset }) as i64
        };
        Rect {
            x: start(across, self.mirrors_x, frame.x),
            y: start(down, self.mirrors_y, frame.y),
            width: across.1,
            height: down.1,
        }
    }

    /// Where a `frame` itself goes.
    pub(crate) fn frame(self, frame: Rect) -> Rect {
        self.rect(frame, frame)
    }

    /// Where a cell of a square goes, if both are numbered in reading order.
    pub(crate) fn index(self, index: usize, side: usize) -> usize {
        let square = Rect { x: 0, y: 0, width: side as u64, height: side as u64 };
        let cell = self.rect(Rect::of_cell((index % side) as i64, (index / side) as i64), square);
        cell.y as usize * side + cell.x as usize
    }

    pub(crate) fn block(self, block: &mut Block) {
        // Reversing rows is cheaper than reversing bits, and a transposition makes one the other.
        if self.transposes {
            if self.mirrors_x {
                block.reverse();
            }
            bits::transpose(block);
        } else if self.mirrors_x {
            block.iter_mut().for_each(|row| *row = row.reverse_bits());
        }
        if self.mirrors_y {
            block.reverse();
        }
    }

    /// The turned board, whose edges join as nearly as they can as the turned edges did.
    pub(crate) fn shape(self, shape: Shape) -> Result<Shape> {
        let (width, height) = self.order(shape.size.width(), shape.size.height());
        let topology = match shape.topology {
            Topology::ShiftedTorus { edges, shift } => Topology::ShiftedTorus {
                edges: self.edges(edges),
                shift: if self.mirrors_x == self.mirrors_y { shift } else { -shift },
            },
            Topology::KleinBottle { twisted, shifted } => {
                Topology::KleinBottle { twisted: self.edges(twisted), shifted }
            }
            other => other,
        };
        Shape::new(Size::new(width, height)?, topology)
    }

    /// Whether [`shape`](Self::shape) joins every cell to the same neighbours as before. A sphere has
    /// only one way round, and so has the shift of a Klein bottle.
    pub(crate) fn keeps_joins(self, topology: Topology) -> bool {
        match topology {
            Topology::Sphere => self.mirrors_x == self.mirrors_y,
            Topology::KleinBottle { twisted, shifted: true } => match self.edges(twisted) {
                Edges::Horizontal => !self.mirrors_x,
                Edges::Vertical => !self.mirrors_y,
            },
            _ => true,
        }
    }

    fn edges(self, edges: Edges) -> Edges {
        match edges {
            _ if !self.transposes => edges,
            Edges::Horizontal => Edges::Vertical,
            Edges::Vertical => Edges::Horizontal,
        }
    }
}
