//! Opening a file, choosing its reader, and applying what the caller overrides.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use super::scanner::{Scanner, WINDOW};
use super::{
    Format, coordinates, detect, json, lgrid, macrocell, netpbm, npy, plaintext, png, rle, table,
    text,
};
use crate::board::{Board, Cells, Shape, Size, Topology, Workspace};
use crate::error::{Error, Result};
use crate::rule::Rule;
use crate::universe::Universe;

/// Options for reading a [`Universe`]. Each overrides what the file says.
///
/// ```
/// use lifegrid::{Loader, Size, Topology};
///
/// let loader = Loader::new().size(Size::new(64, 64)?).topology(Topology::Torus);
/// let glider = loader.read("x = 3, y = 3\nbo$2bo$3o!".as_bytes())?;
/// assert!(glider.get(32, 31));
/// # Ok::<(), lifegrid::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Loader {
    format: Option<Format>,
    rule: Option<Rule>,
    size: Option<Size>,
    topology: Option<Topology>,
    unbounded: bool,
    invert: bool,
    pub(crate) workspace: Workspace,
}

/// A universe, and what else its file told.
pub(crate) struct Loaded {
    pub universe: Universe,
    pub format: Format,
    /// What identifies the start of the run, if the file is a checkpoint.
    pub origin: Option<String>,
}

impl Loader {
    /// Options that override nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads this format instead of detecting one.
    #[must_use]
    pub fn format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Uses this rule, on the file's own board.
    #[must_use]
    pub fn rule(self, rule: Rule) -> Self {
        Self { rule: Some(rule), ..self }
    }

    /// Puts the cells on a board of this size. Those that have no position are centred on it.
    #[must_use]
    pub fn size(self, size: Size) -> Self {
        Self { size: Some(size), unbounded: false, ..self }
    }

    /// Joins the board's edges in this way.
    #[must_use]
    pub fn topology(self, topology: Topology) -> Self {
        Self { topology: Some(topology), unbounded: false, ..self }
    }

    /// Puts the cells on the unbounded plane, even if the file has a board.
    #[must_use]
    pub fn unbounded(self) -> Self {
        Self { unbounded: true, ..self }
    }

    /// Swaps live and dead in an image, array or table. Other formats are read as they are.
    #[must_use]
    pub fn invert(self, invert: bool) -> Self {
        Self { invert, ..self }
    }

    /// Sets the memory budget and working directory, for loading and for stepping afterwards.
    #[must_use]
    pub fn workspace(self, workspace: Workspace) -> Self {
        Self { workspace, ..self }
    }

    /// Reads a file. A `.lgrid` is checked and mapped, and copied only when it first changes, so
    /// no other program may change the file while the universe lives.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Universe> {
        Ok(self.load_path(path.as_ref())?.universe)
    }

    /// Reads any stream to its end.
    pub fn read(&self, reader: impl Read) -> Result<Universe> {
        Ok(self.load_from(reader, None, None)?.universe)
    }

    pub(crate) fn load_path(&self, path: &Path) -> Result<Loaded> {
        let load = || {
            let file = File::open(path).map_err(|error| Error::io("cannot open it", error))?;
            let regular = file.metadata()?.is_file().then_some(&file);
            self.load_from(&file, regular, Format::of_path(path))
        };
        load().map_err(|error| error.in_file(path.display()))
    }

    /// `file` is the regular file that `reader` reads, if it is one.
    pub(crate) fn load_from(
        &self,
        reader: impl Read,
        file: Option<&File>,
        extension: Option<Format>,
    ) -> Result<Loaded> {
        let mut input = Scanner::new(reader);
        let mut length = file.map(File::metadata).transpose()?.map(|metadata| metadata.len());
        let compressed = input.ahead(2)?.starts_with(detect::GZIP);
        if compressed {
            input = Scanner::new(MultiGzDecoder::new(input));
            length = length.map(|length| length.saturating_mul(png::GREATEST_EXPANSION));
        }
        let (file, (mut input, format)) =
            (file.filter(|_| !compressed), self.recognise(input, extension)?);
        let (input, mut origin) = (&mut input, None);
        let mut universe = match format {
            Format::Lgrid => {
                let universe;
                (universe, origin) = lgrid::read(input, file, &self.workspace)?;
                universe
            }
            Format::Rle => rle::read(input, self)?,
            Format::Macrocell => macrocell::read(input, self)?,
            Format::Cells => plaintext::read(input, self)?,
            Format::Life | Format::Coords => coordinates::read(input, self)?,
            Format::Text | Format::Csv => table::read(input, self.format.is_some(), self)?,
            Format::Png => png::read(input, length, self)?,
            Format::Npy => npy::read(input, length, &self.workspace)?,
            Format::Json => json::read(input, self)?,
            Format::Pbm | Format::Pgm => netpbm::read(input, length, self)?,
        };
        if compressed {
            // The checksum is at the very end.
            std::io::copy(input, &mut std::io::sink())
                .map_err(|error| Error::io("cannot read it", error))?;
        }
        if self.invert && format.is_matrix() {
            universe.cells.invert(&self.workspace)?;
        }
        self.apply_overrides(&mut universe, format)?;
        Ok(Loaded { universe, format, origin })
    }

    /// Finds the format, and decodes the input if it is text.
    fn recognise<'a>(
        &self,
        mut input: Scanner<'a>,
        extension: Option<Format>,
    ) -> Result<(Scanner<'a>, Format)> {
        let signed = detect::binary(input.ahead(16)?)?;
        if let Some(format) = signed.filter(|_| self.format.is_none_or(Format::is_binary)) {
            return Ok((input, self.format.unwrap_or(format)));
        }
        let mut input = text::decode(input)?;
        let start = input.ahead(WINDOW)?;
        if start.len() < WINDOW && text::trim(start).is_empty() {
            return Err(Error::invalid("the file is empty"));
        }
        let format = self.format.map_or_else(|| detect::text(start, extension), Ok)?;
        Ok((input, format))
    }

    pub(super) fn matrix(&self, board: Board) -> Universe {
        Universe::new(Cells::Packed(board), &self.workspace)
    }

    /// Patterns are drawn on the right board to begin with; other formats bring their own.
    fn apply_overrides(&self, universe: &mut Universe, format: Format) -> Result<()> {
        if let Some(rule) = &self.rule {
            universe.rule = rule.clone();
        }
        let (own, wanted) = (universe.cells.shape(), self.shape(universe.cells.shape())?);
        match (&mut universe.cells, wanted) {
            _ if own == wanted => {}
            (Cells::Packed(board), Some(shape)) if board.size() == shape.size => {
                board.set_topology(shape.topology)?
            }
            (cells, _) => {
                let corner = wanted.map(|shape| shape.size.centred()).unwrap_or_default();
                let (x, y) =
                    if wanted.is_none() && format.is_matrix() { (0, 0) } else { cells.origin() };
                *cells = cells.moved((x - corner.x, y - corner.y), wanted, &self.workspace)?;
            }
        }
        Ok(())
    }

    /// The board to use for a file that has `own`.
    fn shape(&self, own: Option<Shape>) -> Result<Option<Shape>> {
        let topology = self.topology.or(own.map(|shape| shape.topology));
        match (self.size.or(own.map(|shape| shape.size)), topology) {
            _ if self.unbounded => Ok(None),
            (Some(size), _) => Shape::new(size, topology.unwrap_or_default()).map(Some),
            (None, None) => Ok(None),
            (None, Some(topology)) => {
                Err(Error::invalid(format!("a {topology} needs a size; give one with --size")))
            }
        }
    }

    /// The rule and board to use for a file that says `text`, such as `B3/S23:T30,20`. What is
    /// overridden need not be readable.
    pub(crate) fn world(&self, text: &str) -> Result<(Rule, Option<Shape>)> {
        let (rule, suffix) = text.split_once(':').unwrap_or((text, ""));
        let rule = match &self.rule {
            Some(rule) => rule.clone(),
            None if rule.trim().is_empty() => Rule::default(),
            None => rule.parse()?,
        };
        let overridden = self.unbounded || (self.size.is_some() && self.topology.is_some());
        Ok((rule, self.shape(if overridden { None } else { Shape::from_suffix(suffix)? })?))
    }
}
