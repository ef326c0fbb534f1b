//! Opening a file, and applying the caller's options to what its reader found.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::cells::{Cells, Workspace};
use crate::error::{Error, Remedy, Result, WarningKind};
use crate::format::{
    self, Alive, Contents, Facts, Format, Placement, RegularFile, Source, TableStyle, lgrid,
};
use crate::geometry::{Shape, Size, Topology};
use crate::object::apgcode::is_code;
use crate::rule::Rule;
use crate::system::{Activity, Ranks, Stamp};
use crate::universe::{BoardOptions, Provenance, Universe};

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
    alive: Vec<String>,
    at: Option<(i64, i64)>,
    skip_lines: u64,
    mapped: bool,
    workspace: Workspace,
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

    /// Puts the cells on a board of this size. Those that have no position are centred on it. It
    /// also gives their rows to [raw bytes](Format::Raw), and to a flat list that fills it exactly.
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

    /// Takes the rule and the board that `options` ask for, in place of any earlier ones.
    #[must_use]
    pub fn board(self, options: &BoardOptions) -> Self {
        Self {
            rule: options.rule().cloned(),
            size: options.size(),
            topology: options.topology(),
            unbounded: options.is_unbounded(),
            ..self
        }
    }

    /// Swaps live and dead in an image, array or table. Other formats are read as they are.
    #[must_use]
    pub fn invert(self, invert: bool) -> Self {
        Self { invert, ..self }
    }

    /// Names a character, word, number or colour that is a live cell, and makes all else dead. Each
    /// call adds one. A file with two signs, none of them named, is refused. A format that lists
    /// only its live cells is read as it is, with a warning.
    ///
    /// ```
    /// let board = lifegrid::Loader::new().alive("X").read(&b"OXO\nXXO"[..])?;
    /// assert_eq!(board.population(), 3);
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    #[must_use]
    pub fn alive(mut self, sign: impl Into<String>) -> Self {
        self.alive.push(sign.into());
        self
    }

    /// Puts the file's own (0, 0) on this cell, counted from the board's top left one. If the file
    /// has no coordinates, its (0, 0) is its top left cell.
    ///
    /// ```
    /// use lifegrid::{Format, Loader};
    ///
    /// let loader = Loader::new().format(Format::Coords).size("10".parse()?).at(0, 0);
    /// assert!(loader.read(&b"0,0\n9,9"[..])?.get(9, 9));
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    #[must_use]
    pub fn at(self, x: i64, y: i64) -> Self {
        Self { at: Some((x, y)), ..self }
    }

    /// Passes over the first lines of a text file. Any other file is read as it is, with a warning.
    #[must_use]
    pub fn skip_lines(self, count: u64) -> Self {
        Self { skip_lines: count, ..self }
    }

    /// Sets the memory budget and working directory, for loading and for stepping afterwards.
    #[must_use]
    pub fn workspace(self, workspace: Workspace) -> Self {
        Self { workspace, ..self }
    }

    /// Maps a `.lgrid` board even if it fits the budget. That saves a copy if the board is only
    /// looked at, and asks of the caller what [`load`](Self::load) says of larger boards.
    #[must_use]
    pub fn mapped(self, mapped: bool) -> Self {
        Self { mapped, ..self }
    }

    /// Reads a file, or an apgcode such as `xq4_153` if no file has that name. The universe then does
    /// not depend on the file, with one exception.
    ///
    /// A `.lgrid` board that [exceeds the budget](Universe::exceeds_memory) stays mapped and open
    /// until it first changes. Meanwhile the file may be renamed, removed or replaced by
    /// [`save`](Universe::save), but must not be written to or truncated. If it is, stepping, copying
    /// and saving fail with an error that names it. Reads that cannot fail then give wrong answers,
    /// which [`Universe::check_file`] reveals.
    ///
    /// To survive a truncation, the first such map installs a handler for SIGBUS. It leaves faults
    /// elsewhere to the handler from before.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Universe> {
        let path = path.as_ref();
        let load = || {
            let name = path.as_os_str().as_encoded_bytes();
            if is_code(name) && path.extension().is_none() && !path.exists() {
                return self.read(name);
            }
            let file = open(path, &self.workspace.ranks)?;
            if self.workspace.ranks.is_cluster() {
                return self.read_band(&file);
            }
            let extension = Format::from_path(path);
            let metadata = file.metadata()?;
            if !metadata.is_file() {
                return self.read_stream(&file, None, extension);
            }
            let stamp = Stamp::of(&file).map_err(|error| Error::io("cannot read it", error))?;
            let regular = RegularFile { file: &file, path, may_map: self.mapped };
            let loaded = self.read_stream(&file, Some((regular, metadata.len())), extension);
            // Half of one file and half of another can pass for a sound one.
            stamp.check(&file).and(loaded)
        };
        let loaded = self.workspace.reporter.during(Activity::Reading, load);
        loaded.map_err(|error| error.in_file(path.display()))
    }

    /// Reads any stream to its end.
    pub fn read(&self, reader: impl Read) -> Result<Universe> {
        let refused = self.workspace.ranks.refuse("reading a stream");
        refused.map_err(|error| error.with_remedy(Remedy::ConvertInput))?;
        self.workspace.reporter.during(Activity::Reading, || self.read_stream(reader, None, None))
    }

    /// Learns how the table in a file is spelt. Of the options, only the signs that are
    /// [`alive`](Self::alive) and the workspace count.
    pub fn table_style(&self, path: impl AsRef<Path>) -> Result<TableStyle> {
        let path = path.as_ref();
        let workspace = self.workspace.local();
        let learn = || {
            let text = format::read_whole(open(path, &workspace.ranks)?, workspace.budget() / 2)?;
            let loader = Self { alive: self.alive.clone(), workspace, ..Self::default() };
            let mut table = loader.read(&text[..]);
            let names_states = |remedies: &[Remedy]| remedies.contains(&Remedy::ReadAsStates);
            let has_states = match &table {
                Ok(table) => table.warnings().iter().any(|it| names_states(it.remedies())),
                Err(error) => names_states(error.remedies()),
            };
            if has_states {
                // This rule has the states of any other.
                table = loader.clone().rule("//256".parse()?).read(&text[..]);
            }
            let mut table = table?;
            match table.format() {
                // As a pattern it has lost its dead margins.
                Some(Format::Cells) => table = loader.format(Format::Text).read(&text[..])?,
                Some(format) if !format.is_table() => {
                    return Err(Error::invalid(format!("its format is {format}, and no table")));
                }
                _ => {}
            }
            TableStyle::learn(&text, &table.cells)
        };
        learn().map_err(|error| error.in_file(path.display()))
    }

    /// `file` is the regular file that `reader` reads and its length, if it is one.
    fn read_stream(
        &self,
        reader: impl Read,
        file: Option<(RegularFile<'_>, u64)>,
        extension: Option<Format>,
    ) -> Result<Universe> {
        let (file, length) = file.unzip();
        let alive = Alive::new(&self.alive)?;
        let source = Source {
            file,
            length,
            named: self.format.is_some(),
            rule: self.rule.as_ref(),
            alive: alive.as_ref(),
            is_inverted: self.invert,
            size: self.size,
            skip_lines: self.skip_lines,
            workspace: &self.workspace,
            place: &|facts| self.place(facts),
        };
        let (format, contents) = format::read(reader, self.format.or(extension), source)?;
        self.apply(format, contents)
    }

    /// Reads this rank's rows of a board.
    fn read_band(&self, file: &File) -> Result<Universe> {
        if self.invert {
            self.workspace.ranks.refuse("inverting")?;
        }
        if let Some(format) = self.format.filter(|&format| format != Format::Lgrid) {
            let refused = self.workspace.ranks.refuse(format_args!("reading {format}"));
            refused.map_err(|error| error.with_remedy(Remedy::ConvertInput))?;
        }
        let mut contents = lgrid::band::read(file, &self.workspace)?;
        contents.facts.warn_of_unskipped(self.skip_lines);
        self.apply(Format::Lgrid, contents)
    }

    /// Where a pattern goes, as Golly would place it. One that is to be centred, but whose size is
    /// not known yet, waits on the unbounded plane.
    fn place(&self, facts: &Facts) -> Result<Placement> {
        let (_, shape) = self.rule_and_shape(facts, None)?;
        let position = facts.position.unwrap_or_default();
        if let Some(at) = self.at {
            return Ok(Placement::at(at, shape, position));
        }
        let offset = match (shape, facts.position, facts.extent) {
            (None, ..) => position,
            (Some(shape), Some((x, y)), _) => {
                let board = shape.size.centred();
                (x.saturating_sub(board.x), y.saturating_sub(board.y))
            }
            (Some(shape), None, Some(extent)) => centring(shape, extent),
            (Some(_), None, None) => return Ok(Placement::new(None, position, position)),
        };
        Ok(Placement::new(shape, offset, position))
    }

    fn apply(
        &self,
        format: Format,
        Contents { mut cells, mut facts }: Contents,
    ) -> Result<Universe> {
        self.review(format, &cells, &mut facts)?;
        if self.invert && format.is_matrix() {
            // A drawing of two states can still be inverted.
            let refusal = |_| Error::unsupported("only cells of two states can be inverted");
            cells.fit_to(2, &self.workspace).map_err(refusal)?;
            cells.invert(&self.workspace)?;
        }
        // A matrix of a pattern is its own board only if the options ask for one.
        let is_pattern = format.is_matrix() && facts.position.is_some();
        let own = cells.shape().filter(|_| !is_pattern || self.topology.is_some());
        let (rule, wanted) = self.rule_and_shape(&facts, own)?;
        // The readers of other formats have drawn the cells in their place.
        let is_in_place = !format.is_matrix() && format != Format::Lgrid;
        let at = self.at.map(|at| if is_in_place { (0, 0) } else { at });
        let stays = at.is_none_or(|at| at == (0, 0));
        match (cells.shape(), wanted) {
            (own, _) if stays && own == wanted => {}
            (Some(own), Some(wanted)) if stays && own.size == wanted.size => {
                cells.set_shape(wanted)
            }
            _ => {
                let refused = self.workspace.ranks.refuse("a change of size or place");
                refused.map_err(|error| error.with_remedy(Remedy::ConvertInput))?;
                if let Some(at) = at {
                    Placement::at(at, wanted, (0, 0)).check_move(&cells)?;
                }
                let offset = at.unwrap_or_else(|| offset_onto(wanted, &cells, format, &facts));
                cells = cells.moved(offset, wanted, &self.workspace)?;
            }
        }
        let Facts { generation, notes, warnings, origin, .. } = facts;
        let provenance = Provenance { format: Some(format.name()), warnings, origin };
        let mut universe = Universe {
            rule,
            generation,
            notes,
            provenance,
            ..Universe::new(cells, &self.workspace)
        };
        universe.drop_spare_planes().map(|()| universe)
    }

    /// Drops the warnings whose advice the options have taken, and checks that the signs did something.
    fn review(&self, format: Format, cells: &Cells, facts: &mut Facts) -> Result<()> {
        let is_placed = self.at.is_some() || self.unbounded;
        let is_taken = |remedy: &Remedy| is_placed && matches!(remedy, Remedy::UseBoard { .. });
        facts.warnings.retain(|warning| !warning.remedies().iter().any(is_taken));
        let Some(alive) = Alive::new(&self.alive)? else { return Ok(()) };
        if !format.has_signs() {
            let cause = format!("{format} has no signs to choose from, so {alive} is not used");
            facts.warn(WarningKind::Ignored, cause);
        } else if cells.population() == 0 {
            if let Some(signs) = &facts.dead_signs {
                let cause = format!("it has {signs}, but no cell is {alive}");
                return Err(Error::invalid(cause).with_remedy(Remedy::NameAlive));
            }
            facts.warn(WarningKind::Ambiguous, format!("no cell is {alive}"));
        }
        Ok(())
    }

    /// The rule and the board for a file with these `facts`, whose cells are on the board `own`.
    fn rule_and_shape(&self, facts: &Facts, own: Option<Shape>) -> Result<(Rule, Option<Shape>)> {
        let stated = facts.rule.as_ref();
        let text = stated.map_or("", |stated| &stated.text);
        let (name, suffix) = text.split_once(':').unwrap_or((text, ""));
        let chosen = self.choose_rule(name).and_then(|rule| {
            let shape = self.choose_shape(suffix, own)?;
            Ok((rule, shape))
        });
        match stated.and_then(|stated| stated.place.as_ref()) {
            Some(place) => chosen.map_err(|error| error.at(place)),
            None => chosen,
        }
    }

    fn choose_rule(&self, stated: &str) -> Result<Rule> {
        match &self.rule {
            Some(rule) => Ok(rule.clone()),
            None if stated.trim().is_empty() => Ok(Rule::default()),
            None => stated.parse(),
        }
    }

    /// A `suffix` that the options wholly override need not be readable.
    fn choose_shape(&self, suffix: &str, own: Option<Shape>) -> Result<Option<Shape>> {
        if self.unbounded {
            return Ok(None);
        }
        let overridden = self.size.is_some() && self.topology.is_some();
        let stated = if overridden { None } else { Shape::from_suffix(suffix)?.or(own) };
        let size = self.size.or(stated.map(Shape::size));
        let topology = self.topology.or(stated.map(Shape::topology));
        match (size, topology) {
            (Some(size), _) => Shape::new(size, topology.unwrap_or_default()).map(Some),
            (None, Some(topology)) => Err(topology.needs_size()),
            (None, None) => Ok(None),
        }
    }
}

/// Opens a file for reading on all the `ranks`.
pub(crate) fn open(path: &Path, ranks: &Ranks) -> Result<File> {
    ranks.agree(File::open(path).map_err(|error| Error::io("cannot open it", error)))
}

/// How far `cells` move to get from where they were read onto the board `wanted`.
fn offset_onto(wanted: Option<Shape>, cells: &Cells, format: Format, facts: &Facts) -> (i64, i64) {
    match wanted {
        // A matrix that has no position keeps its corner at the origin.
        None if format.is_matrix() => facts.position.unwrap_or_default(),
        None => cells.origin(),
        Some(shape) if cells.shape().is_none() && facts.position.is_none() => {
            let extent = facts.extent.unwrap_or_else(|| {
                let drawn = cells.bounding_box().unwrap_or_default();
                (drawn.right() as u64, drawn.bottom() as u64)
            });
            centring(shape, extent)
        }
        Some(shape) => {
            let (x, y) = cells.origin();
            let corner = shape.size.centred();
            (x - corner.x, y - corner.y)
        }
    }
}

/// The corner of a pattern of this width and height in the middle of a board.
fn centring(shape: Shape, (width, height): (u64, u64)) -> (i64, i64) {
    let start = |board: u64, pattern: u64| (board / 2) as i64 - (pattern / 2) as i64;
    (start(shape.size.width(), width), start(shape.size.height(), height))
}
