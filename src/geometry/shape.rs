//! How a board's edges join, and Golly's notation for it.

use std::fmt::{self, Display};
use std::str::FromStr;

use super::Size;
use crate::error::{Error, Remedy, Result, quote};

/// One of a board's two pairs of opposite edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Edges {
    /// The top and the bottom.
    Horizontal,
    /// The left and the right.
    Vertical,
}

/// What lies beyond a board's edges. These are the bounded grids of Golly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Topology {
    /// Every cell outside is dead, in every generation.
    #[default]
    Plane,
    /// Opposite edges are joined.
    Torus,
    /// A torus on which leaving by the bottom (or right) edge also moves a cell along that edge.
    ShiftedTorus {
        /// The edges that are shifted against each other.
        edges: Edges,
        /// How far, rightward or downward.
        shift: i64,
    },
    /// A torus with one pair of edges reversed.
    KleinBottle {
        /// The edges that are reversed.
        twisted: Edges,
        /// Whether they are also shifted by one cell. Edges of odd length never are.
        shifted: bool,
    },
    /// Both pairs of edges are joined and reversed.
    CrossSurface,
    /// The top edge is joined to the left and the bottom to the right. The board must be square.
    Sphere,
}

impl Topology {
    /// The error for asking this of the unbounded plane.
    pub(crate) fn needs_size(self) -> Error {
        Error::invalid(format!("a {self} needs a size")).with_remedy(Remedy::GiveSize)
    }

    /// Whether no edge is twisted or shifted, so that a deep halo across an edge is right.
    pub(crate) fn is_flat(self) -> bool {
        matches!(self, Self::Plane | Self::Torus)
    }
}

impl Display for Topology {
    /// The family's name, without shifts or the choice of edges.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Plane => "plane",
            Self::Torus => "torus",
            Self::ShiftedTorus { .. } => "shifted-torus",
            Self::KleinBottle { .. } => "klein-bottle",
            Self::CrossSurface => "cross-surface",
            Self::Sphere => "sphere",
        })
    }
}

impl FromStr for Topology {
    type Err = Error;

    /// Reads a family's name. A Klein bottle has its left and right edges twisted, as in Golly. For
    /// the other choice, and for shifts, see [`Shape::from_suffix`].
    ///
    /// ```
    /// use lifegrid::Topology;
    ///
    /// assert_eq!("Cross-Surface".parse::<Topology>()?, Topology::CrossSurface);
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().replace(['-', '_', ' '], "").as_str() {
            "plane" => Ok(Self::Plane),
            "torus" => Ok(Self::Torus),
            "klein" | "kleinbottle" => {
                Ok(Self::KleinBottle { twisted: Edges::Vertical, shifted: false })
            }
            "cross" | "crosssurface" => Ok(Self::CrossSurface),
            "sphere" => Ok(Self::Sphere),
            _ => {
                Err(Error::invalid("expected plane, torus, klein-bottle, cross-surface or sphere"))
            }
        }
    }
}

/// A board's size and a topology that suits it. It prints in Golly's notation, which is the suffix
/// of a rule such as `B3/S23:T30+5,20`.
///
/// ```
/// use lifegrid::{Shape, Topology};
///
/// let shape = Shape::from_suffix("t30")?.unwrap();
/// assert_eq!(shape.topology(), Topology::Torus);
/// assert_eq!(shape.to_string(), "T30,30");
/// # Ok::<(), lifegrid::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub(crate) size: Size,
    pub(crate) topology: Topology,
}

impl Shape {
    /// Checks that the two go together, and puts any shift in its canonical form.
    pub fn new(size: Size, topology: Topology) -> Result<Self> {
        let length =
            |edges| if edges == Edges::Horizontal { size.width() } else { size.height() } as i64;
        let topology = match topology {
            Topology::ShiftedTorus { edges, shift } => match shift % length(edges) {
                0 => Topology::Torus,
                shift => Topology::ShiftedTorus { edges, shift },
            },
            Topology::KleinBottle { twisted, shifted } => {
                Topology::KleinBottle { twisted, shifted: shifted && length(twisted) % 2 == 0 }
            }
            Topology::Sphere if size.width() != size.height() => {
                return Err(Error::invalid(format!("a sphere must be square, not {size}")));
            }
            other => other,
        };
        Ok(Self { size, topology })
    }

    /// The width and height.
    pub fn size(self) -> Size {
        self.size
    }

    /// How the edges join.
    pub fn topology(self) -> Topology {
        self.topology
    }

    pub(crate) fn plane(size: Size) -> Self {
        Self { size, topology: Topology::Plane }
    }

    /// Reads what follows the colon in a rule. `None` is the unbounded plane.
    pub fn from_suffix(suffix: &str) -> Result<Option<Self>> {
        parse_suffix(&suffix.replace(char::is_whitespace, ""))
            .map_err(|error| error.with_context(format_args!("in the board {}", quote(suffix))))
    }

    /// The cell that stands in for (`x`, `y`), which is at most one cell outside the board.
    #[inline]
    pub(crate) fn resolve(self, x: i64, y: i64) -> Option<(i64, i64)> {
        let is_inside = (x as u64) < self.size.width() && (y as u64) < self.size.height();
        if is_inside { Some((x, y)) } else { self.resolve_outside(x, y) }
    }

    fn resolve_outside(self, x: i64, y: i64) -> Option<(i64, i64)> {
        let width = self.size.width() as i64;
        let height = self.size.height() as i64;
        // Each is -1, 0 or 1: which edge has been crossed.
        let across = x.div_euclid(width);
        let down = y.div_euclid(height);
        let (x, y) = match self.topology {
            Topology::Plane => return None,
            Topology::Torus => (x, y),
            Topology::ShiftedTorus { edges: Edges::Horizontal, shift } => (x + down * shift, y),
            Topology::ShiftedTorus { edges: Edges::Vertical, shift } => (x, y + across * shift),
            // Golly shifts this way, though the pictures in its help show the other.
            Topology::KleinBottle { twisted, shifted } => match twisted {
                Edges::Horizontal if down != 0 => (-1 - x - i64::from(shifted), y),
                Edges::Vertical if across != 0 => (x, -1 - y - i64::from(shifted)),
                _ => (x, y),
            },
            // On a cross-surface or a sphere, a corner cell is its own diagonal neighbour.
            _ if across != 0 && down != 0 => (x - across, y - down),
            Topology::CrossSurface if down != 0 => (-1 - x, y),
            Topology::CrossSurface => (x, -1 - y),
            Topology::Sphere => (y - down, x - across),
        };
        Some((x.rem_euclid(width), y.rem_euclid(height)))
    }
}

impl Display for Shape {
    /// Golly's canonical suffix, without the colon.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.size.width();
        let height = self.size.height();
        let (letter, edges, mark) = match self.topology {
            Topology::Plane => ('P', Edges::Vertical, String::new()),
            Topology::Torus => ('T', Edges::Vertical, String::new()),
            Topology::ShiftedTorus { edges, shift } => ('T', edges, format!("{shift:+}")),
            Topology::KleinBottle { twisted, shifted } => {
                ('K', twisted, if shifted { "*+1" } else { "*" }.into())
            }
            Topology::CrossSurface => ('C', Edges::Vertical, String::new()),
            Topology::Sphere => return write!(out, "S{width}"),
        };
        match edges {
            Edges::Horizontal => write!(out, "{letter}{width}{mark},{height}"),
            Edges::Vertical => write!(out, "{letter}{width},{height}{mark}"),
        }
    }
}

/// One side in a suffix, such as `30*+1`.
#[derive(Clone, Copy)]
struct Side {
    length: u64,
    twisted: bool,
    shift: i64,
}

impl Side {
    /// The shift without its whole turns around the board.
    fn net_shift(self) -> i64 {
        let length = i64::try_from(self.length).ok();
        length.and_then(|length| self.shift.checked_rem(length)).unwrap_or(self.shift)
    }
}

/// A number that is left out is 0, as in Golly.
fn parse_side(text: &str) -> Result<Side> {
    let (length, marks) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let shift = marks.strip_prefix('*').unwrap_or(marks);
    let shift = match shift.as_bytes() {
        [] | [b'+' | b'-'] => Some(0),
        [b'+' | b'-', ..] => shift.parse().ok(),
        _ => None,
    };
    let length = if length.is_empty() { Ok(0) } else { length.parse() };
    match (length, shift) {
        (Ok(length), Some(shift)) => Ok(Side { length, twisted: marks.starts_with('*'), shift }),
        _ => Err(Error::invalid(format!("{} is not a side such as 30, 30+5 or 30*", quote(text)))),
    }
}

fn parse_suffix(suffix: &str) -> Result<Option<Shape>> {
    let mut characters = suffix.chars();
    let Some(letter) = characters.next().map(|letter| letter.to_ascii_uppercase()) else {
        return Ok(None);
    };
    if !"PTKCS".contains(letter) {
        return Err(Error::invalid(
            "it must start with P (plane), T (torus), K (Klein bottle), C (cross-surface) or S (sphere)",
        ));
    }
    let sides = characters.as_str();
    if sides.is_empty() {
        return Ok(None);
    }
    let (across, down) = sides.split_once(',').unwrap_or((sides, ""));
    let across = parse_side(across)?;
    let down = match down {
        "" => Side { twisted: false, shift: 0, ..across },
        down => parse_side(down)?,
    };
    let topology = topology_of(letter, across, down).map_err(Error::invalid)?;
    match (across.length, down.length) {
        (0, 0) if matches!(topology, Topology::Plane | Topology::Torus) => Ok(None),
        (0, _) | (_, 0) => Err(Error::invalid("a side of 0 is infinite, which is not supported")
            .with_remedy(Remedy::GiveSizeAndTopology)),
        (width, height) => Shape::new(Size::new(width, height)?, topology).map(Some),
    }
}

/// The topology that a suffix's letter and the marks on its sides stand for, or why there is none.
fn topology_of(letter: char, across: Side, down: Side) -> Result<Topology, &'static str> {
    match (letter, across.shift, down.shift) {
        ('K', ..) if across.twisted && down.twisted => {
            Err("a Klein bottle has one twisted pair of edges; with two it is a cross-surface (C)")
        }
        ('K', _, 0) if across.twisted => Ok(Topology::KleinBottle {
            twisted: Edges::Horizontal,
            shifted: across.net_shift() != 0,
        }),
        ('K', 0, _) if !across.twisted => {
            Ok(Topology::KleinBottle { twisted: Edges::Vertical, shifted: down.net_shift() != 0 })
        }
        ('K', ..) => Err("a Klein bottle can be shifted only on its twisted edges"),
        _ if across.twisted || down.twisted => Err("only a Klein bottle (K) takes a `*`"),
        ('P', 0, 0) => Ok(Topology::Plane),
        ('T', 0, 0) => Ok(Topology::Torus),
        ('C', 0, 0) => Ok(Topology::CrossSurface),
        ('S', 0, 0) => Ok(Topology::Sphere),
        ('T', shift, 0) => Ok(Topology::ShiftedTorus { edges: Edges::Horizontal, shift }),
        ('T', _, shift) if across.net_shift() == 0 => {
            Ok(Topology::ShiftedTorus { edges: Edges::Vertical, shift })
        }
        ('T', ..) => Err("a torus can be shifted on one pair of edges, not both"),
        _ => Err("only a torus or a Klein bottle can be shifted"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shape(suffix: &str) -> Shape {
        Shape::from_suffix(suffix).unwrap().unwrap()
    }

    #[test]
    fn suffixes_print_in_canonical_form() {
        for (given, canonical) in [
            ("p30,20", "P30,20"),
            ("T30", "T30,30"),
            ("T30+35, 20", "T30+5,20"),
            ("T30,20-2", "T30,20-2"),
            ("T30+30,20", "T30,20"),
            ("K30,20", "K30,20*"),
            ("K30*+3,20", "K30*+1,20"),
            ("K31*+1,20", "K31*,20"),
            ("K30*+30,20", "K30*,20"),
            ("K30,20*-40", "K30,20*"),
            ("K30,20*+30", "K30,20*+1"),
            ("T30+30,20+1", "T30,20+1"),
            ("T30+,20", "T30,20"),
            ("T30,", "T30,30"),
            ("C3,4", "C3,4"),
            ("S30", "S30"),
        ] {
            assert_eq!(shape(given).to_string(), canonical);
        }
        for unbounded in ["", "T0,0", "P0", "T,", "T", "p", "K", "C", "S"] {
            assert_eq!(Shape::from_suffix(unbounded).unwrap(), None, "{unbounded}");
        }
    }

    #[test]
    fn wrong_suffixes_say_why() {
        for (given, cause) in [
            ("Q3,3", "must start with"),
            ("T0,68", "infinite"),
            ("T,68", "infinite"),
            ("Torus", "`orus` is not a side"),
            ("T3,x", "`x` is not a side"),
            ("T3,3,3", "`3,3` is not a side"),
            ("T3+1,3+1", "not both"),
            ("K4+1,4*", "twisted edges"),
            ("K4*,4*", "cross-surface"),
            ("P4*,4", "only a Klein"),
            ("C4+1,4", "can be shifted"),
            ("S4,5", "square"),
            ("T99999999999999,1", "2^40"),
        ] {
            let message = Shape::from_suffix(given).unwrap_err().to_string();
            assert!(message.contains(cause), "{given}: {message}");
        }
    }

    /// Cells are lettered row by row, and each picture has a ring of stand-ins around the board.
    #[test]
    fn edges_join_as_in_golly() {
        for (suffix, picture) in [
            ("P2,1", ".... .AB. ...."),
            ("T4,3", "LIJKLI DABCDA HEFGHE LIJKLI DABCDA"),
            ("T4+1,3", "KLIJKL DABCDA HEFGHE LIJKLI ABCDAB"),
            ("T4,3+1", "HIJKLA LABCDE DEFGHI HIJKLA LABCDE"),
            ("K4*,3", "ILKJIL DABCDA HEFGHE LIJKLI ADCBAD"),
            ("K4,3*", "DIJKLA LABCDI HEFGHE DIJKLA LABCDI"),
            ("K4*+1,3", "LKJILK DABCDA HEFGHE LIJKLI DCBADC"),
            ("K3,4*+1", "LJKLJ IABCG FDEFD CGHIA LJKLJ IABCG"),
            ("C4,3", "ALKJID LABCDI HEFGHE DIJKLA IDCBAL"),
            ("S3", "AADGC AABCG BDEFH CGHII GCFII"),
        ] {
            let shape = shape(suffix);
            let width = shape.size.width() as i64;
            let height = shape.size.height() as i64;
            let letter = |x, y| {
                shape.resolve(x, y).map_or('.', |(x, y)| (b'A' + (y * width + x) as u8) as char)
            };
            let rows: Vec<String> =
                (-1..=height).map(|y| (-1..=width).map(|x| letter(x, y)).collect()).collect();
            assert_eq!(rows.join(" "), picture, "{suffix}");
        }
    }
}
