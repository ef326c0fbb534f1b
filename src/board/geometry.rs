//! Sizes and places.

use std::fmt::{self, Display};

use crate::error::{Error, Result};

/// The width and height of a board, each from 1 to 2^40.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Size {
    width: u64,
    height: u64,
}

impl Size {
    pub(crate) const LONGEST_SIDE: u64 = 1 << 40;

    /// Checks that a board can have these sides.
    pub fn new(width: u64, height: u64) -> Result<Self> {
        if [width, height].iter().all(|side| (1..=Self::LONGEST_SIDE).contains(side)) {
            return Ok(Self { width, height });
        }
        Err(Error::invalid(format!(
            "a board cannot be {width}x{height}: each side must be from 1 to 2^40"
        )))
    }

    /// Cells in a row.
    pub fn width(self) -> u64 {
        self.width
    }

    /// Cells in a column.
    pub fn height(self) -> u64 {
        self.height
    }

    /// Words in a packed row.
    pub(crate) fn stride(self) -> usize {
        self.width.div_ceil(64) as usize
    }

    /// Bytes in all the packed rows.
    pub(crate) fn bytes(self) -> u128 {
        self.stride() as u128 * 8 * u128::from(self.height)
    }

    pub(crate) fn area(self) -> f64 {
        self.width as f64 * self.height as f64
    }

    /// The bits of a row's last word that hold cells.
    pub(crate) fn last_word_mask(self) -> u64 {
        u64::MAX >> (self.width.wrapping_neg() % 64)
    }

    /// The board in its own coordinates, which start at its top left cell.
    pub(crate) fn rect(self) -> Rect {
        Rect { x: 0, y: 0, width: self.width, height: self.height }
    }

    /// Where a board of this size lies: around the origin, as in Golly.
    pub(crate) fn centred(self) -> Rect {
        let (width, height) = (self.width, self.height);
        Rect { x: -((width / 2) as i64), y: -((height / 2) as i64), width, height }
    }
}

impl Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}x{}", self.width, self.height)
    }
}

/// No coordinate is further than this from zero, so sums and differences of two cannot overflow.
pub(crate) const FARTHEST: i64 = (1 << 62) - 1;

/// A rectangle of cells. x grows rightward and y downward.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    /// The leftmost column.
    pub x: i64,
    /// The top row.
    pub y: i64,
    /// The number of columns.
    pub width: u64,
    /// The number of rows.
    pub height: u64,
}

impl Rect {
    /// The first column to the right of the rectangle.
    pub(crate) fn right(self) -> i64 {
        self.x.saturating_add_unsigned(self.width)
    }

    /// The first row below the rectangle.
    pub(crate) fn bottom(self) -> i64 {
        self.y.saturating_add_unsigned(self.height)
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        self.union(other) == self
    }

    pub(crate) fn union(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        let width = self.right().max(other.right()).abs_diff(x);
        Self { x, y, width, height: self.bottom().max(other.bottom()).abs_diff(y) }
    }

    /// The extent of the live cells of `word`, whose bit 0 is at (`x`, `y`). It has at least one.
    pub(crate) fn of_word(x: i64, y: i64, word: u64) -> Self {
        let (low, high) = (word.trailing_zeros(), 64 - word.leading_zeros());
        Self { x: x + i64::from(low), y, width: u64::from(high - low), height: 1 }
    }

    /// Grows `bounds` to include this rectangle.
    pub(crate) fn include_in(self, bounds: &mut Option<Self>) {
        *bounds = Some(bounds.map_or(self, |so_far| so_far.union(self)));
    }
}
