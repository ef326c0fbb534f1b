//! The soups of apgsearch, which are made from the SHA-256 of their names.

use std::fmt::{self, Display};
use std::str::FromStr;

use sha2::{Digest, Sha256};

use crate::error::{Error, Result, quote};
use crate::geometry::bits;
use crate::universe::Universe;

const SIDE: usize = 16;

/// Rows of cells, in which bit x is column x.
type Square = [u16; SIDE];

/// One of the 16 symmetries of apgsearch's soups, such as `C1`, `D2_+1` or `D8_4`.
///
/// ```
/// let soup = "C1".parse::<lifegrid::Symmetry>()?.soup("example0")?;
/// assert_eq!(soup.to_words()?[0], 0b1010_0000_1001_1011);
/// # Ok::<(), lifegrid::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Symmetry(usize);

#[derive(Clone, Copy, PartialEq)]
enum Copies {
    None,
    /// One upside down above the square.
    Mirrored,
    /// One turned by half a circle.
    Opposite,
    /// Three that are mirrored.
    Four,
    /// Three that are turned.
    Wheel,
}

/// Each name has whether the square is first mirrored in a diagonal, and its copies. The last digit of
/// the name says whether those share a row and a column with the square.
const SYMMETRIES: [(&str, bool, Copies); 16] = [
    ("C1", false, Copies::None),
    ("C2_1", false, Copies::Opposite),
    ("C2_2", false, Copies::Opposite),
    ("C2_4", false, Copies::Opposite),
    ("C4_1", false, Copies::Wheel),
    ("C4_4", false, Copies::Wheel),
    ("D2_+1", false, Copies::Mirrored),
    ("D2_+2", false, Copies::Mirrored),
    ("D2_x", true, Copies::None),
    ("D4_+1", false, Copies::Four),
    ("D4_+2", false, Copies::Four),
    ("D4_+4", false, Copies::Four),
    ("D4_x1", true, Copies::Wheel),
    ("D4_x4", true, Copies::Wheel),
    ("D8_1", true, Copies::Four),
    ("D8_4", true, Copies::Four),
];

impl Symmetry {
    /// The soup with this `name`, which is a search's seed and then a number. It is on the unbounded
    /// plane, under B3/S23.
    pub fn soup(self, name: &str) -> Result<Universe> {
        let rows = (-(SIDE as i64)..).zip(self.rows(name));
        let cells = rows.flat_map(|(y, row)| bits::ones(row).map(move |x| (i64::from(x), y)));
        let mut soup = Universe::from_cells(&cells.collect::<Vec<_>>())?;
        soup.set_name(&format!("{name} ({self})"))?;
        Ok(soup)
    }

    /// The rows from y = -16 on, from x = 0.
    pub(super) fn rows(self, name: &str) -> [u64; 2 * SIDE] {
        let (symmetry, is_diagonal, copies) = SYMMETRIES[self.0];
        let digest = Sha256::digest(name);
        let mut square: Square =
            std::array::from_fn(|y| u16::from_be_bytes([digest[2 * y], digest[2 * y + 1]]));
        // Catagolue's first searches made this one so, and only one later program did not.
        if symmetry == "C2_2" && !name.starts_with("l_") {
            square = flipped(&square);
        }
        let mut beside =
            if is_diagonal || copies == Copies::Wheel { flipped(&square) } else { square };
        if is_diagonal {
            for y in 0..SIDE {
                let swapped = (square[y] ^ beside[y]) & !(u16::MAX >> y);
                square[y] ^= swapped;
                beside[y] = if copies == Copies::Wheel { beside[y] ^ swapped } else { square[y] };
            }
        }
        let (right, up) = match (symmetry.as_bytes().last(), copies) {
            (Some(b'1'), _) => (SIDE - 1, SIDE - 1),
            (Some(b'2'), Copies::Opposite | Copies::Four) => (SIDE, SIDE - 1),
            _ => (SIDE, SIDE),
        };
        let has_four = matches!(copies, Copies::Four | Copies::Wheel);
        let mirrored =
            |row: u16, is_there| if is_there { u64::from(row.reverse_bits()) << right } else { 0 };
        let mut rows = [0; 2 * SIDE];
        for y in 0..SIDE {
            rows[SIDE + y] |= u64::from(square[y]) | mirrored(beside[y], has_four);
            rows[2 * SIDE - 1 - up - y] |=
                mirrored(square[y], has_four || copies == Copies::Opposite)
                    | if has_four || copies == Copies::Mirrored { beside[y].into() } else { 0 };
        }
        rows
    }
}

/// The `square` mirrored in its rising diagonal.
fn flipped(square: &Square) -> Square {
    let cell = |x: usize, y: usize| square[SIDE - 1 - x] >> (SIDE - 1 - y) & 1;
    std::array::from_fn(|y| (0..SIDE).fold(0, |row, x| row | cell(x, y) << x))
}

impl Display for Symmetry {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(SYMMETRIES[self.0].0)
    }
}

impl FromStr for Symmetry {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let names = SYMMETRIES.map(|(name, ..)| name);
        names.iter().position(|name| name.eq_ignore_ascii_case(text.trim())).map(Self).ok_or_else(
            || {
                Error::invalid(format!(
                    "{} is not a symmetry; choose from {}",
                    quote(text),
                    names.join(", ")
                ))
            },
        )
    }
}
