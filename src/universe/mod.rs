//! Cells together with their rule, generation and notes: all that a file holds.
//!
//! Methods that need a higher layer are defined there: `load`, `format`, `save` and `write` in `file`,
//! and `step` in `engine/executor.rs`.

mod bulk;
mod difference;
mod edit;
mod notes;
mod options;
mod random;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::fmt;

use bitvec::prelude::{BitSlice, BitVec, Lsb0};

pub use self::difference::Difference;
pub(crate) use self::notes::{Note, Notes};
pub use self::options::BoardOptions;
use crate::cells::{Band, Canvas, Cells, SparseBlocks, Workspace, no_such_state};
use crate::error::{Error, Result, Warning, bytes};
use crate::geometry::{Rect, Shape, Size, Topology, bits};
use crate::rule::Rule;
use crate::system::{Ranks, usable_memory};

/// A board, or a pattern on the unbounded plane, at some generation of some rule.
///
/// x grows rightward and y downward. On a board, (0, 0) is the top left cell. On the unbounded
/// plane, coordinates are the same as in Golly. If the board is spread over [`Ranks`], the methods
/// that read, count or compare cells see only this rank's rows.
///
/// Under a [`Rule`] with more than two states, the methods that count or list live cells take in those
/// that decay, as Golly does. [`state`](Self::state) and [`to_bytes`](Self::to_bytes) tell them apart.
///
/// ```
/// use lifegrid::{Size, Topology, Universe};
///
/// let mut blinker = Universe::empty(Size::new(5, 5)?, Topology::Plane)?;
/// for x in 1..4 {
///     blinker.set(x, 2, true)?;
/// }
/// blinker.step(1)?;
/// assert!(blinker.get(2, 1) && !blinker.get(1, 2));
/// assert_eq!(blinker.row(3).unwrap().iter_ones().collect::<Vec<_>>(), [2]);
/// # Ok::<(), lifegrid::Error>(())
/// ```
pub struct Universe {
    pub(crate) cells: Cells,
    pub(crate) rule: Rule,
    pub(crate) generation: u64,
    pub(crate) notes: Notes,
    pub(crate) workspace: Workspace,
    pub(crate) provenance: Provenance,
}

/// What the file that a universe was read from told besides.
#[derive(Clone, Default)]
pub(crate) struct Provenance {
    /// The name of its format.
    pub format: Option<&'static str>,
    pub warnings: Vec<Warning>,
    /// What identifies the start of the run, if the file is a checkpoint.
    pub origin: Option<String>,
}

impl Universe {
    pub(crate) fn new(cells: Cells, workspace: &Workspace) -> Self {
        Self {
            cells,
            rule: Rule::default(),
            generation: 0,
            notes: Notes::default(),
            workspace: workspace.clone(),
            provenance: Provenance::default(),
        }
    }

    /// Other cells with this universe's rule, generation and notes.
    pub(crate) fn with_cells(&self, cells: Cells, workspace: &Workspace) -> Self {
        Self {
            rule: self.rule.clone(),
            generation: self.generation,
            notes: self.notes.clone(),
            ..Self::new(cells, workspace)
        }
    }

    /// A board of dead cells under B3/S23.
    pub fn empty(size: Size, topology: Topology) -> Result<Self> {
        Self::empty_in(size, topology, &Workspace::new())
    }

    /// Like [`empty`](Self::empty), with the memory budget, directory and ranks of `workspace`.
    pub fn empty_in(size: Size, topology: Topology, workspace: &Workspace) -> Result<Self> {
        let shape = Shape::new(size, topology)?;
        let cells = if workspace.ranks.is_cluster() {
            Cells::new(workspace.ranks.agree(Band::empty(shape, workspace))?)
        } else {
            Canvas::new(Some(shape), workspace)?.finish()?
        };
        Ok(Self::new(cells, workspace))
    }

    /// The unbounded plane with no live cells, under B3/S23.
    pub fn unbounded() -> Self {
        Self::new(Cells::new(SparseBlocks::new(None)), &Workspace::new())
    }

    /// A copy, which may need as much memory or disk again.
    pub fn try_clone(&self) -> Result<Self> {
        Ok(self.with_cells(self.cells.try_clone(&self.workspace)?, &self.workspace))
    }

    /// What an image or table of this universe would hold, with live and dead swapped: the board,
    /// or else the bounding box, as a plane.
    ///
    /// ```
    /// let pattern = lifegrid::Universe::from_cells(&[(10, 5), (12, 5)])?;
    /// assert_eq!(pattern.inverted()?.to_bytes()?, [0, 1, 0]);
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn inverted(&self) -> Result<Self> {
        self.ranks().refuse("inverting")?;
        if self.states() > 2 {
            return Err(Error::unsupported("only cells of two states can be inverted"));
        }
        let corner = self.cells.matrix();
        let plane = Shape::plane(self.cells.matrix_size()?);
        let mut cells = self.cells.moved((-corner.x, -corner.y), Some(plane), &self.workspace)?;
        cells.invert(&self.workspace)?;
        Ok(self.with_cells(cells, &self.workspace))
    }

    /// A copy on the unbounded plane. A board's cells go where they are in a pattern file of it,
    /// around the origin.
    ///
    /// ```
    /// let board = lifegrid::Universe::from_words("3x1".parse()?, Default::default(), &[0b101])?;
    /// assert_eq!(board.to_unbounded()?.to_cells()?, [(-1, 0), (1, 0)]);
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn to_unbounded(&self) -> Result<Self> {
        self.to_shape(None)
    }

    /// A copy on another board, or else on the unbounded plane. The middle of a board is where a pattern's
    /// origin is. This fails if a live cell would be off the board.
    ///
    /// ```
    /// let pair = lifegrid::Universe::from_cells(&[(-1, 0), (1, 0)])?;
    /// assert_eq!(pair.to_shape(lifegrid::Shape::from_suffix("T5,1")?)?.to_bytes()?, [0, 1, 0, 1, 0]);
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn to_shape(&self, shape: Option<Shape>) -> Result<Self> {
        self.ranks().refuse(if shape.is_none() {
            "the unbounded plane"
        } else {
            "another board"
        })?;
        if self.shape() == shape {
            return self.try_clone();
        }
        let [from, to] = [self.cells.origin(), Cells::dead(shape).origin()];
        let cells = self.cells.moved((from.0 - to.0, from.1 - to.1), shape, &self.workspace)?;
        Ok(self.with_cells(cells, &self.workspace))
    }

    /// The board's size and topology, or `None` on the unbounded plane.
    pub fn shape(&self) -> Option<Shape> {
        self.cells.shape()
    }

    /// The board's size, or `None` on the unbounded plane.
    pub fn size(&self) -> Option<Size> {
        self.shape().map(Shape::size)
    }

    /// The board's topology, or `None` on the unbounded plane.
    pub fn topology(&self) -> Option<Topology> {
        self.shape().map(Shape::topology)
    }

    /// Changes how the board's edges join from this generation on.
    ///
    /// ```
    /// use lifegrid::{Topology, Universe};
    ///
    /// let mut board = Universe::empty("8x4".parse()?, Topology::Plane)?;
    /// board.set_topology(Topology::Torus)?;
    /// assert!(board.set_topology(Topology::Sphere).is_err()); // it is not square
    /// assert_eq!(board.topology(), Some(Topology::Torus));
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn set_topology(&mut self, topology: Topology) -> Result<()> {
        let size = self.size().ok_or_else(|| topology.needs_size())?;
        self.cells.set_shape(Shape::new(size, topology)?);
        Ok(())
    }

    /// Whether the board exceeds its workspace's budget, so that as packed rows it is kept on disk.
    pub fn exceeds_memory(&self) -> bool {
        let share = self.workspace.for_planes(self.states());
        !self.ranks().is_cluster() && self.size().is_some_and(|size| !share.holds(size))
    }

    /// Fails if a cell is in a state that the rule lacks. This is collective.
    pub(crate) fn check_states(&self) -> Result<()> {
        if self.cells.states() <= self.rule.states() {
            return Ok(());
        }
        self.ranks().agree(self.cells.check_fit(self.rule.states()))
    }

    /// Like [`set_rule`](Self::set_rule), but fails if a cell is in a state that the `rule` lacks.
    pub fn try_set_rule(&mut self, rule: Rule) -> Result<()> {
        self.ranks().agree(self.cells.check_fit(rule.states()))?;
        self.rule = rule;
        self.drop_spare_planes()
    }

    /// Leaves the cells no more planes than the rule needs, unless a cell is in a state that it lacks.
    pub(crate) fn drop_spare_planes(&mut self) -> Result<()> {
        if self.cells.states() <= self.rule.states() {
            return Ok(());
        }
        self.workspace.ranks.agree(self.cells.fit_to(self.rule.states(), &self.workspace))
    }

    /// The states of its rule, or of its cells if those are more.
    pub(crate) fn states(&self) -> u16 {
        self.rule.states().max(self.cells.states())
    }

    /// Fails if the board is in a mapped file that another program has changed, or whose disk has
    /// failed. Call it after reading such a board through methods that cannot fail. See
    /// [`Loader::load`](crate::Loader::load).
    pub fn check_file(&self) -> Result<()> {
        self.cells.check()
    }

    pub(crate) fn ranks(&self) -> &Ranks {
        &self.workspace.ranks
    }

    /// The rule that stepping follows.
    pub fn rule(&self) -> &Rule {
        &self.rule
    }

    /// Changes the rule from this generation on. While a cell is in a state that the rule lacks,
    /// stepping and saving fail.
    pub fn set_rule(&mut self, rule: Rule) {
        self.rule = rule;
    }

    /// The generation in the file that this came from, plus those stepped since.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// Changes the number of this generation. No cell changes.
    ///
    /// ```
    /// let mut pattern = lifegrid::Universe::unbounded();
    /// pattern.set_generation(100);
    /// pattern.step(5)?;
    /// assert_eq!(pattern.generation(), 105);
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn set_generation(&mut self, generation: u64) {
        self.generation = generation;
    }

    /// The generation after `more` steps. This fails if that is past 2^64 - 1.
    pub fn generation_after(&self, more: u64) -> Result<u64> {
        self.generation.checked_add(more).ok_or_else(|| {
            Error::invalid(format!("generation {} + {more} is past 2^64 - 1", self.generation))
        })
    }

    /// The pattern's name, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.notes.lines(Note::Name).next()
    }

    /// The pattern's author, if it has one.
    pub fn author(&self) -> Option<&str> {
        self.notes.lines(Note::Author).next()
    }

    /// The lines of the pattern's comments.
    pub fn comments(&self) -> impl Iterator<Item = &str> {
        self.notes.lines(Note::Comment)
    }

    /// Replaces the name. An empty one removes it.
    ///
    /// In names, authors and comments, control characters become spaces and lines of more than
    /// 4000 bytes are split, so that they stay text in every format. Together they may take 16 MiB.
    ///
    /// ```
    /// use lifegrid::{Format, Loader, Universe};
    ///
    /// let mut blinker = Universe::from_cells(&[(0, 0), (1, 0), (2, 0)])?;
    /// blinker.set_name("Blinker")?;
    /// blinker.set_author("John Conway")?;
    /// blinker.set_comments("The smallest oscillator.\nIts period is 2.")?;
    ///
    /// let mut file = Vec::new();
    /// blinker.write(Format::Rle, &mut file)?;
    /// let read = Loader::new().read(&file[..])?;
    /// assert_eq!(read.name(), Some("Blinker"));
    /// assert_eq!(read.author(), Some("John Conway"));
    /// assert_eq!(read.comments().last(), Some("Its period is 2."));
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn set_name(&mut self, name: &str) -> Result<()> {
        self.notes.replace(Note::Name, &name.replace('\n', " "))
    }

    /// Replaces the author, as [`set_name`](Self::set_name) does the name.
    pub fn set_author(&mut self, author: &str) -> Result<()> {
        self.notes.replace(Note::Author, &author.replace('\n', " "))
    }

    /// Replaces the comments by the lines of `text`. See [`set_name`](Self::set_name).
    pub fn set_comments(&mut self, text: &str) -> Result<()> {
        self.notes.replace(Note::Comment, text)
    }

    /// What was doubtful in the file that this came from, such as a missing end mark.
    ///
    /// ```
    /// use lifegrid::{Loader, WarningKind};
    ///
    /// let cut = Loader::new().read(&b"x = 3, y = 1\n3o"[..])?;
    /// assert_eq!(cut.warnings()[0].kind(), WarningKind::Truncated);
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn warnings(&self) -> &[Warning] {
        &self.provenance.warnings
    }

    /// Counts the cells that are not dead. HashLife can take them past 2^64.
    ///
    /// ```
    /// let mut gun = lifegrid::Universe::load("data/gosper-gun.rle")?;
    /// gun.step(30 << 50)?;
    /// assert_eq!(gun.population(), 36 + (5 << 50));
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn population(&self) -> u128 {
        self.cells.population()
    }

    /// The smallest rectangle around the live cells, if there are any.
    pub fn bounding_box(&self) -> Option<Rect> {
        self.cells.bounding_box()
    }

    /// A copy of the cells within `area`, as a plane of that size. It may reach past the board.
    /// The copy keeps the rule, the generation, the name and the comments.
    ///
    /// ```
    /// let pattern = lifegrid::Universe::from_cells(&[(-1, 0), (0, 1), (50, 50)])?;
    /// assert_eq!(pattern.region("-1,0,2x2".parse()?)?.to_bytes()?, [1, 0, 0, 1]);
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn region(&self, area: Rect) -> Result<Self> {
        let workspace = self.workspace.local();
        Ok(self.with_cells(self.cells.cropped(area, &workspace)?, &workspace))
    }

    /// Whether both have the same size and the same live cells. Unlike `==`, this disregards the
    /// topology, the rule and the generation.
    ///
    /// ```
    /// let start = lifegrid::Universe::from_cells(&[(0, 0), (1, 0), (2, 0)])?;
    /// let mut later = start.try_clone()?;
    /// assert_eq!(later, start);
    /// later.step(2)?;
    /// assert!(later.has_same_cells(&start) && later != start);
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn has_same_cells(&self, other: &Self) -> bool {
        self.size() == other.size() && self.cells.equals(&other.cells)
    }

    /// Where cells can be.
    fn frame(&self) -> Rect {
        self.size().map_or(Rect::EVERYWHERE, Size::rect)
    }

    fn describe_frame(&self) -> String {
        match self.size() {
            Some(size) => format!("the {size} board"),
            None => "2^62 cells of the origin".into(),
        }
    }

    fn check_cell(&self, x: i64, y: i64) -> Result<()> {
        if self.frame().has(x, y) {
            return Ok(());
        }
        let frame = self.describe_frame();
        Err(Error::invalid(format!("the cell ({x}, {y}) is not within {frame}")))
    }

    /// The state of a cell. Those outside the board are dead, which is 0.
    ///
    /// ```
    /// let mut spark = lifegrid::Universe::unbounded();
    /// spark.set_rule("Star Wars".parse()?);
    /// spark.set_state(0, 0, 2)?;
    /// spark.step(1)?;
    /// assert_eq!(spark.state(0, 0), 3);
    /// assert!(spark.set_state(0, 0, 4).is_err());
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn state(&self, x: i64, y: i64) -> u8 {
        if self.frame().has(x, y) { self.cells.state(x, y) } else { 0 }
    }

    /// Puts a cell in one of the rule's states. It must be on the board.
    pub fn set_state(&mut self, x: i64, y: i64, state: u8) -> Result<()> {
        self.check_cell(x, y)?;
        if u16::from(state) >= self.rule.states() {
            return Err(no_such_state(state, self.rule.states()));
        }
        self.cells.fit_to(self.states(), &self.workspace)?;
        self.cells.set_state(x, y, state, &self.workspace)
    }

    /// Whether a cell is alive, or decays. Those outside the board do neither.
    pub fn get(&self, x: i64, y: i64) -> bool {
        self.frame().has(x, y) && self.cells.word_at(x, y) & 1 == 1
    }

    /// Brings a cell to life or kills it. It must be on the board.
    pub fn set(&mut self, x: i64, y: i64, alive: bool) -> Result<()> {
        self.check_cell(x, y)?;
        self.cells.set(x, y, alive, &self.workspace)
    }

    /// A row of the board. It is a view of the board's own words, unless the board is so huge and
    /// empty that it is not kept as rows. This fails if there is no such row, or if a copy would not
    /// fit in the machine's memory. [`region`](Self::region) gives a part of any row.
    ///
    /// ```
    /// use lifegrid::{ErrorKind, Topology, Universe};
    ///
    /// let board = Universe::from_words("3x1".parse()?, Topology::Plane, &[0b110])?;
    /// assert_eq!(board.row(0)?.count_ones(), 2);
    /// assert_eq!(board.row(1).unwrap_err().kind(), ErrorKind::Invalid);
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn row(&self, y: u64) -> Result<Cow<'_, BitSlice<u64, Lsb0>>> {
        let Some(size) = self.size().filter(|size| y < size.height()) else {
            return Err(Error::invalid(format!("row {y} is not on a board")));
        };
        let width = size.width() as usize;
        if let Some(board) = self.cells.occupied().as_board() {
            return Ok(Cow::Borrowed(&BitSlice::from_slice(board.row(y as usize))[..width]));
        }
        // A system may grant more memory than it has, and kill the process that uses it.
        let needed = 8 * size.stride() as u64;
        let granted = (needed <= usable_memory()).then(|| bytemuck::try_zeroed_vec(size.stride()));
        let Some(Ok(mut words)) = granted else {
            let cause = format!("cannot get {} of memory for a row", bytes(needed));
            return Err(Error::too_large(cause));
        };
        // Pages that hold no life are never touched, and so take no memory.
        let area = Rect { y: y as i64, height: 1, ..size.rect() };
        self.cells.occupied().visit_blocks(area, &mut |x, top, block| {
            words[x as usize / 64] = block[(area.y - top) as usize];
            Ok(())
        })?;
        let mut row = BitVec::from_vec(words);
        row.truncate(width);
        Ok(Cow::Owned(row))
    }

    /// Calls `visit` with the x and y of each live cell, in reading order.
    pub fn for_each_live_cell(&self, mut visit: impl FnMut(i64, i64)) {
        // This fails only for a changed file, which `check_file` reports.
        let _ = self.cells.occupied().live_words(|x, y, word| {
            bits::ones(word).for_each(|bit| visit(x + i64::from(bit), y));
            Ok(())
        });
    }
}

impl PartialEq for Universe {
    /// Universes are equal if their board, rule, generation and cells are. Names and comments do not
    /// count, and nor does how the cells are kept.
    fn eq(&self, other: &Self) -> bool {
        self.shape() == other.shape()
            && self.rule == other.rule
            && self.generation == other.generation
            && self.cells.equals(&other.cells)
    }
}

impl Eq for Universe {}

impl fmt::Debug for Universe {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rule = self.rule.with_suffix(self.shape());
        write!(out, "Universe({rule} at generation {})", self.generation)
    }
}
