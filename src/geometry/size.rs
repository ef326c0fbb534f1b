//! The width and height of a board.

use std::fmt::{self, Display};
use std::str::FromStr;

use super::{Rect, parse_count};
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

    pub(crate) fn cells(self) -> u128 {
        u128::from(self.width) * u128::from(self.height)
    }

    /// The number of cells, for estimates.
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
        let Self { width, height } = self;
        Rect { x: -((width / 2) as i64), y: -((height / 2) as i64), width, height }
    }
}

impl Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}x{}", self.width, self.height)
    }
}

/// What may stand between a width and a height.
pub(super) const TIMES: [char; 3] = ['x', 'X', '×'];

impl FromStr for Size {
    type Err = Error;

    /// Reads `WxH`, or one side of a square. Each is a [count](parse_count).
    ///
    /// ```
    /// use lifegrid::Size;
    ///
    /// assert_eq!("2^20x64".parse::<Size>()?, Size::new(1 << 20, 64)?);
    /// assert_eq!("4096".parse::<Size>()?.to_string(), "4096x4096");
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    fn from_str(text: &str) -> Result<Self> {
        let (width, height) = text.split_once(TIMES).unwrap_or((text, text));
        match (parse_count(width), parse_count(height)) {
            (Ok(width), Ok(height)) => Self::new(width, height),
            _ => Err(Error::invalid("expected a size such as 1920x1080, or 4096 for a square")),
        }
    }
}
