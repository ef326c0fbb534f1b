//! Bytes to cells and back, one module a format.
//!
//! A reader returns cells and the [`Facts`] that its file states. It knows only the options that say
//! how to read, and the loader applies the rest. A writer takes a universe and a stream.

mod apgcode;
mod array;
mod bmp;
mod codec;
mod columns;
mod comments;
mod compression;
mod coordinates;
mod detect;
mod drawing;
mod flat;
mod image;
mod input;
mod json;
pub(crate) mod lgrid;
mod literal;
mod macrocell;
mod markup;
mod mcell;
mod netpbm;
mod pairs;
mod palette;
mod pipeline;
mod placement;
mod plaintext;
pub(crate) mod png;
mod preamble;
mod raster;
mod rle;
mod scanner;
pub(crate) mod scores;
mod sorter;
mod spans;
mod state_log;
mod table;
mod text;
mod value;

use std::fmt::{self, Display};
use std::io::Write;
use std::path::Path;
use std::str::FromStr;

use self::codec::{Codec, Kind};
pub(crate) use self::codec::{Contents, Facts, RegularFile, Source};
pub(crate) use self::comments::mentioned_rule;
pub(crate) use self::compression::Compression;
pub(crate) use self::input::{read, read_whole};
pub(crate) use self::placement::Placement;
pub use self::table::TableStyle;
pub(crate) use self::value::Alive;
use crate::cells::Layout;
use crate::error::{Error, Remedy, Result, bytes, quote};
use crate::rule::Rule;
use crate::universe::Universe;

/// Declares [`Format`] with the [`Codec`] of each variant, so that there is one list.
macro_rules! formats {
    ($($(#[$doc:meta])* $variant:ident => $codec:path,)*) => {
        /// A kind of file. Each can be read, and all but [`Mcell`](Self::Mcell) written.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Format {
            $($(#[$doc])* $variant,)*
        }

        impl Format {
            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            fn codec(self) -> &'static Codec {
                match self {
                    $(Self::$variant => &$codec,)*
                }
            }
        }
    };
}

formats! {
    /// lifegrid's own packed rows, with checksums.
    Lgrid => lgrid::CODEC,
    /// Golly's extended run-length encoding.
    Rle => rle::CODEC,
    /// Golly's macrocell quadtree, with two states.
    Macrocell => macrocell::CODEC,
    /// Plain text rows of `.` and `O`.
    Cells => plaintext::CODEC,
    /// Life 1.06. Life 1.05 is read too.
    Life => coordinates::LIFE,
    /// One `x,y` line for each live cell.
    Coords => coordinates::LIST,
    /// Rows of `0` and `1`. Any grid that [`Csv`](Self::Csv) reads is read too.
    Text => table::TEXT,
    /// Rows of values between commas. Other separators are read too.
    Csv => table::CSV,
    /// A JSON array of rows.
    Json => json::CODEC,
    /// A Netpbm bitmap.
    Pbm => netpbm::BITMAP,
    /// A Netpbm greymap.
    Pgm => netpbm::GREYMAP,
    /// A PNG with one pixel a cell.
    Png => png::CODEC,
    /// A NumPy array.
    Npy => array::npy::CODEC,
    /// A Netpbm pixmap.
    Ppm => netpbm::PIXMAP,
    /// A Netpbm arbitrary map.
    Pam => netpbm::ARBITRARY_MAP,
    /// A Windows bitmap with one pixel a cell.
    Bmp => bmp::CODEC,
    /// A byte a cell, row by row, with no header. Reading it needs [a size](crate::Loader::size).
    Raw => array::raw::CODEC,
    /// Catagolue's name for a still life, an oscillator or a spaceship, such as `xq4_153`.
    Apgcode => apgcode::CODEC,
    /// MCell's patterns, under the rules that Golly reads them with.
    Mcell => mcell::CODEC,
}

impl Format {
    /// The format that a path's extension names, before any `.gz` or `.zst`.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        let path = path.as_ref();
        let is_compressed = Compression::from_path(path).is_some();
        let inner = if is_compressed { path.file_stem()?.as_ref() } else { path };
        inner.extension()?.to_str()?.parse().ok()
    }

    pub(crate) fn name(self) -> &'static str {
        self.codec().names[0]
    }

    /// Whether a file is a full rectangle of cells. Of these, only a PNG keeps a rule, position or
    /// generation.
    pub fn is_matrix(self) -> bool {
        self.codec().kind == Kind::Matrix
    }

    /// Whether a file can be written in it.
    pub fn is_writable(self) -> bool {
        self != Self::Mcell
    }

    pub(crate) fn check_writable(self) -> Result<()> {
        if self.is_writable() { Ok(()) } else { Err(mcell::unwritable()) }
    }

    /// Whether it keeps cells of more than two states. Saving such cells in any other fails.
    pub fn holds_states(self) -> bool {
        self.codec().holds_states
    }

    /// Fails if it cannot hold the states of a `rule`.
    pub(crate) fn check_rule(self, rule: &Rule) -> Result<()> {
        if rule.states() > 2 && !self.holds_states() {
            let cause = format!("{self} holds two states, but {rule} has {}", rule.states());
            return Err(Error::unsupported(cause).with_remedy(Remedy::KeepStates));
        }
        Ok(())
    }

    /// Whether a file is a table, which can be written in any [`TableStyle`].
    pub fn is_table(self) -> bool {
        matches!(self, Self::Text | Self::Csv | Self::Json | Self::Cells)
    }

    /// Whether a file is written as something other than text.
    pub fn is_binary(self) -> bool {
        self.codec().signature.is_some()
    }

    /// Whether a file spells its dead cells too, so that the caller can name the live signs.
    pub(crate) fn has_signs(self) -> bool {
        self.is_matrix() || matches!(self, Self::Rle | Self::Cells)
    }

    /// The names of all formats, for a message.
    pub(crate) fn list() -> String {
        Self::ALL.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")
    }

    /// Nearly the length of the file, and no more, or 0 if only writing it would tell. It fails
    /// if no disk could hold the file.
    pub(crate) fn least_length(self, universe: &Universe) -> Result<u128> {
        self.check_rule(&universe.rule)?;
        universe.check_states()?;
        let length = (self.codec().least_length)(universe)?;
        match universe.cells.as_tree() {
            Some(tree) if self.expands_trees() && tree.is_vast() => {
                let size = bytes(length.max((tree.blocks() / 2).into()));
                let cells = tree.population();
                let cause = format!("its {cells} live cells would take at least {size} as {self}");
                Err(Error::no_space(cause, rustix::io::Errno::NOSPC)
                    .with_remedy(Remedy::WriteMacrocell))
            }
            _ => Ok(length),
        }
    }

    /// Whether a file grows with the cells of a tree, and not with its nodes.
    pub(crate) fn expands_trees(self) -> bool {
        !matches!(self, Self::Macrocell | Self::Lgrid)
    }

    pub(crate) fn write(self, universe: &Universe, out: &mut dyn Write) -> Result<()> {
        let written = (self.codec().write)(universe, out);
        universe.cells.check().and(written)
    }
}

impl Display for Format {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.trim_start_matches('.').to_ascii_lowercase();
        let known = Self::ALL.iter().find(|format| format.codec().names.contains(&name.as_str()));
        known.copied().ok_or_else(|| {
            Error::invalid(format!("{} is not a format; choose from {}", quote(text), Self::list()))
        })
    }
}
