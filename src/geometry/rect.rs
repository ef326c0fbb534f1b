//! Rectangles of cells, and how far coordinates reach.

use std::fmt;
use std::str::FromStr;

use super::size::TIMES;
use super::{Block, bits, parse_count};
use crate::error::{Error, Result};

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
    /// Every cell that has coordinates.
    pub(crate) const EVERYWHERE: Self = Self {
        x: -FARTHEST,
        y: -FARTHEST,
        width: 2 * FARTHEST as u64 + 1,
        height: 2 * FARTHEST as u64 + 1,
    };

    pub(crate) fn of_cell(x: i64, y: i64) -> Self {
        Self { x, y, width: 1, height: 1 }
    }

    pub(crate) fn of_block(x: i64, y: i64) -> Self {
        Self { x, y, width: 64, height: 64 }
    }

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

    #[inline]
    pub(crate) fn has(self, x: i64, y: i64) -> bool {
        (x.wrapping_sub(self.x) as u64) < self.width
            && (y.wrapping_sub(self.y) as u64) < self.height
    }

    #[inline]
    pub(crate) fn overlaps(self, other: Self) -> bool {
        (self.x < other.right())
            & (other.x < self.right())
            & (self.y < other.bottom())
            & (other.y < self.bottom())
    }

    /// The same rectangle with a `margin` on every side.
    #[inline]
    pub(crate) fn grown(self, margin: u64) -> Self {
        Self {
            x: self.x - margin as i64,
            y: self.y - margin as i64,
            width: self.width + 2 * margin,
            height: self.height + 2 * margin,
        }
    }

    /// The smallest rectangle around both.
    #[must_use]
    #[inline]
    pub fn union(self, other: Self) -> Self {
        let x = self.x.min(other.x);
        let y = self.y.min(other.y);
        let width = self.right().max(other.right()).abs_diff(x);
        let height = self.bottom().max(other.bottom()).abs_diff(y);
        Self { x, y, width, height }
    }

    /// The cells that are in both, if there are any.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let x = self.x.max(other.x);
        let y = self.y.max(other.y);
        let right = self.right().min(other.right());
        let bottom = self.bottom().min(other.bottom());
        let both = Self { x, y, width: right.abs_diff(x), height: bottom.abs_diff(y) };
        (x < right && y < bottom).then_some(both)
    }

    /// The same rectangle further right and down, cut to what a `Rect` can hold.
    pub(crate) fn moved(self, (dx, dy): (i64, i64)) -> Self {
        let x = self.x.saturating_add(dx);
        let y = self.y.saturating_add(dy);
        let width = self.right().saturating_add(dx).abs_diff(x);
        let height = self.bottom().saturating_add(dy).abs_diff(y);
        Self { x, y, width, height }
    }

    /// Which of the 64 columns from `x` on cross the rectangle.
    pub(crate) fn columns(self, x: i64) -> u64 {
        let before = |edge: i64| bits::low_bits(edge.saturating_sub(x).max(0) as usize);
        before(self.right()) & !before(self.x)
    }

    /// Which cells of the block at (`x`, `y`) are in the rectangle.
    pub(crate) fn mask(self, x: i64, y: i64) -> Block {
        let columns = self.columns(x);
        let rows = self.y..self.bottom();
        std::array::from_fn(|row| if rows.contains(&(y + row as i64)) { columns } else { 0 })
    }

    /// How many 64×64 blocks overlap this.
    pub(crate) fn count_blocks(self) -> u128 {
        let along =
            |start: i64, length: u64| (start as u128 % 64 + u128::from(length)).div_ceil(64);
        along(self.x, self.width) * along(self.y, self.height)
    }

    /// The top left cells of the 64×64 blocks that overlap this, in reading order.
    pub(crate) fn block_corners(self) -> impl Iterator<Item = (i64, i64)> {
        let rows = (self.y & !63..self.bottom()).step_by(64);
        rows.flat_map(move |y| (self.x & !63..self.right()).step_by(64).map(move |x| (x, y)))
    }

    /// The extent of the live cells of `word`, whose bit 0 is at (`x`, `y`). It has at least one.
    pub(crate) fn of_word(x: i64, y: i64, word: u64) -> Self {
        let first = word.trailing_zeros();
        let end = 64 - word.leading_zeros();
        Self { x: x + i64::from(first), y, width: u64::from(end - first), height: 1 }
    }

    /// The extent of any live cells of `words`, which are rows from (`x`, `y`) down.
    pub(crate) fn of_rows(x: i64, y: i64, words: &[u64]) -> Option<Self> {
        let top = words.iter().position(|&word| word != 0)?;
        let bottom = words.iter().rposition(|&word| word != 0)?;
        let columns = words.iter().fold(0, |any, word| any | word);
        let top_row = Self::of_word(x, y + top as i64, columns);
        Some(Self { height: (bottom - top + 1) as u64, ..top_row })
    }

    /// Grows `bounds` to include this rectangle.
    pub(crate) fn include_in(self, bounds: &mut Option<Self>) {
        *bounds = Some(bounds.map_or(self, |so_far| so_far.union(self)));
    }
}

impl fmt::Display for Rect {
    /// Writes `X,Y,WxH`, which parses back.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{},{},{}x{}", self.x, self.y, self.width, self.height)
    }
}

impl FromStr for Rect {
    type Err = Error;

    /// Reads a corner and a size, as `X,Y,WxH` or `X,Y,W,H`. The sides are at least 1.
    ///
    /// ```
    /// use lifegrid::Rect;
    ///
    /// assert_eq!("-20,10,3x2".parse::<Rect>()?, Rect { x: -20, y: 10, width: 3, height: 2 });
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    fn from_str(text: &str) -> Result<Self> {
        let wrong = || Error::invalid("expected a corner and a size, such as -20,10,300x200");
        let coordinate = |text: &str| {
            let place = text.trim().parse().ok();
            place.filter(|place| (-FARTHEST..=FARTHEST).contains(place)).ok_or_else(wrong)
        };
        let side = |text| {
            let side = parse_count(text).ok();
            side.filter(|side| (1..=Self::EVERYWHERE.width).contains(side)).ok_or_else(wrong)
        };
        let parts: Vec<_> = text.split(|c| c == ',' || TIMES.contains(&c)).collect();
        let [x, y, width, height] = parts[..] else { return Err(wrong()) };
        Ok(Self {
            x: coordinate(x)?,
            y: coordinate(y)?,
            width: side(width)?,
            height: side(height)?,
        })
    }
}
