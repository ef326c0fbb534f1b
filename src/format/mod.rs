//! Files: one module a format, their detection, and output that appears whole or not at all.

pub(crate) mod checkpoint;
mod coordinates;
mod detect;
mod drawing;
mod json;
pub(crate) mod lgrid;
mod loader;
mod macrocell;
mod netpbm;
mod npy;
mod output;
mod plaintext;
pub(crate) mod png;
mod raster;
mod rle;
mod scanner;
pub(crate) mod scores;
pub(crate) mod stats;
mod table;
mod text;

use std::fmt::{self, Display};
use std::io::Write;
use std::path::Path;
use std::str::FromStr;

pub(crate) use self::loader::Loaded;
pub use self::loader::Loader;
pub(crate) use self::output::Output;
use crate::error::{Error, Result, quote};
use crate::universe::Universe;

/// A kind of file. Each can be read and written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// lifegrid's own packed rows, with checksums.
    Lgrid,
    /// Golly's extended run-length encoding.
    Rle,
    /// Golly's macrocell quadtree, with two states.
    Macrocell,
    /// Plain text rows of `.` and `O`.
    Cells,
    /// Life 1.06. Life 1.05 is read too.
    Life,
    /// One `x,y` line for each live cell.
    Coords,
    /// Rows of `0` and `1`. Any grid that [`Csv`](Self::Csv) reads is read too.
    Text,
    /// Rows of values between commas. Other separators are read too.
    Csv,
    /// A JSON array of rows.
    Json,
    /// A Netpbm bitmap.
    Pbm,
    /// A Netpbm greymap.
    Pgm,
    /// A PNG with one pixel a cell.
    Png,
    /// A NumPy array.
    Npy,
}

/// Each format's names, which are also its extensions. The first is the one it prints as.
const NAMES: &[(Format, &[&str])] = &[
    (Format::Lgrid, &["lgrid"]),
    (Format::Rle, &["rle"]),
    (Format::Macrocell, &["mc", "macrocell"]),
    (Format::Cells, &["cells", "plaintext"]),
    (Format::Life, &["lif", "life", "life106", "life105"]),
    (Format::Coords, &["coords"]),
    (Format::Text, &["txt", "text"]),
    (Format::Csv, &["csv"]),
    (Format::Json, &["json"]),
    (Format::Pbm, &["pbm"]),
    (Format::Pgm, &["pgm"]),
    (Format::Png, &["png"]),
    (Format::Npy, &["npy"]),
];

impl Format {
    /// The format that a path's extension names, before any `.gz`.
    pub(crate) fn of_path(path: &Path) -> Option<Self> {
        let inner = if is_gzip(path) { path.file_stem()?.as_ref() } else { path };
        inner.extension()?.to_str()?.parse().ok()
    }

    pub(crate) fn list() -> String {
        NAMES.iter().map(|(_, names)| names[0]).collect::<Vec<_>>().join(", ")
    }

    /// Whether a file is just a rectangle of cells, with no rule, position or generation.
    pub(crate) fn is_matrix(self) -> bool {
        matches!(
            self,
            Self::Text | Self::Csv | Self::Json | Self::Pbm | Self::Pgm | Self::Png | Self::Npy
        )
    }

    pub(crate) fn is_binary(self) -> bool {
        matches!(self, Self::Lgrid | Self::Pbm | Self::Pgm | Self::Png | Self::Npy)
    }

    /// Nearly the length of the file, and no more, where that is known without writing it.
    fn least_length(self, universe: &Universe) -> Result<u128> {
        let eighths_a_cell = match self {
            Self::Lgrid => {
                return Ok(
                    crate::board::HEADER_ROOM as u128 + lgrid::data_length(&universe.cells, false)
                );
            }
            Self::Rle | Self::Macrocell | Self::Life | Self::Coords => return Ok(0),
            Self::Png => {
                return png::sides(universe.cells.matrix_size()?).map(|(width, height)| {
                    u128::from(width) * u128::from(height) / 8 / u128::from(png::GREATEST_EXPANSION)
                });
            }
            Self::Pbm => 1,
            Self::Pgm | Self::Npy | Self::Text | Self::Cells => 8,
            Self::Json | Self::Csv => 16,
        };
        let size = universe.cells.matrix_size()?;
        Ok(u128::from(size.width() * eighths_a_cell).div_ceil(8) * u128::from(size.height()))
    }

    fn write(self, universe: &Universe, out: &mut dyn Write) -> Result<()> {
        match self {
            Self::Lgrid => lgrid::write(universe, None, out),
            Self::Rle => rle::write(universe, out),
            Self::Macrocell => macrocell::write(universe, out),
            Self::Cells => plaintext::write(universe, out),
            Self::Life => coordinates::write_life(universe, out),
            Self::Coords => coordinates::write_list(universe, out),
            Self::Text => table::write_text(universe, out),
            Self::Csv => table::write_csv(universe, out),
            Self::Png => png::write(universe, out),
            Self::Npy => npy::write(universe, out),
            Self::Json => json::write(universe, out),
            Self::Pbm => netpbm::write_bitmap(universe, out),
            Self::Pgm => netpbm::write_greymap(universe, out),
        }
    }
}

pub(crate) fn is_gzip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

impl Display for Format {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        NAMES
            .iter()
            .filter(|(format, _)| format == self)
            .try_for_each(|(_, names)| out.pad(names[0]))
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.trim_start_matches('.').to_ascii_lowercase();
        let known = NAMES.iter().find(|(_, names)| names.contains(&name.as_str()));
        let unknown = || {
            Error::invalid(format!("{} is not a format; choose from {}", quote(text), Self::list()))
        };
        known.map(|(format, _)| *format).ok_or_else(unknown)
    }
}

impl Universe {
    /// Reads a file of any [`Format`]. [`Loader`] has the options.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Loader::new().load(path)
    }

    /// Writes a file in the format that its extension names, compressed if `.gz` follows. It appears whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let unknown = || {
            Error::invalid(format!("its extension is none of {}", Format::list()))
                .in_file(path.display())
        };
        let format = Format::of_path(path).ok_or_else(unknown)?;
        Output::to_file(path)?.save(self, format)
    }

    /// Writes the given format to any stream.
    pub fn write(&self, format: Format, out: impl Write) -> Result<()> {
        output::buffered(out, |out| format.write(self, out))
    }
}
