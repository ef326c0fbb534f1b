//! Cells together with their rule, generation and notes: all that a file holds.

use std::borrow::Cow;
use std::fmt;

use bitvec::prelude::{BitSlice, BitVec, Lsb0};

use crate::board::{
    Board, Canvas, Cells, FARTHEST, Field, Rect, Shape, Size, Soup, Topology, Workspace, bits,
};
use crate::error::{Error, Result};
use crate::notes::Notes;
use crate::rule::Rule;

/// A board, or a pattern on the unbounded plane, at some generation of some rule.
///
/// x grows rightward and y downward. On a board, (0, 0) is the top left cell. On the unbounded
/// plane, coordinates are the same as in Golly.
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
    pub(crate) warnings: Vec<String>,
}

impl Universe {
    pub(crate) fn new(cells: Cells, workspace: &Workspace) -> Self {
        let (rule, notes, workspace) = (Rule::default(), Notes::default(), workspace.clone());
        Self { cells, rule, generation: 0, notes, workspace, warnings: Vec::new() }
    }

    /// A board of dead cells under B3/S23.
    pub fn empty(size: Size, topology: Topology) -> Result<Self> {
        let workspace = Workspace::new();
        let canvas = Canvas::new(Some(Shape::new(size, topology)?), &workspace)?;
        Ok(Self::new(canvas.finish()?, &workspace))
    }

    /// The unbounded plane with no live cells, under B3/S23.
    pub fn unbounded() -> Self {
        Self::new(Cells::Sparse(Field::new(None)), &Workspace::new())
    }

    /// A board under B3/S23 on which each cell is alive with probability `density`. One seed gives
    /// one soup, on every machine and in every release.
    pub fn random(size: Size, topology: Topology, density: f64, seed: u64) -> Result<Self> {
        Self::random_in(Shape::new(size, topology)?, Soup::new(density, seed)?, &Workspace::new())
    }

    pub(crate) fn random_in(shape: Shape, soup: Soup, workspace: &Workspace) -> Result<Self> {
        let mut board = Board::empty(shape, workspace)?;
        board.fill_in_parallel(|start, words| soup.fill(start, words));
        Ok(Self::new(Cells::Packed(board), workspace))
    }

    /// An empty board that takes no memory, for asking what a full one would need.
    pub(crate) fn blank(shape: Shape, workspace: &Workspace) -> Self {
        Self::new(Cells::Sparse(Field::new(Some(shape))), workspace)
    }

    /// What a matrix format would hold, with live and dead swapped.
    pub(crate) fn inverted_matrix(&self) -> Result<Self> {
        let (corner, plane) = (self.cells.matrix(), Shape::plane(self.cells.matrix_size()?));
        let mut cells = self.cells.moved((-corner.x, -corner.y), Some(plane), &self.workspace)?;
        cells.invert(&self.workspace)?;
        Ok(Self { notes: self.notes.clone(), ..Self::new(cells, &self.workspace) })
    }

    pub(crate) fn generation_after(&self, more: u64) -> Result<u64> {
        generation_after(self.generation, more)
    }

    /// A copy, which may need as much memory or disk again.
    pub fn try_clone(&self) -> Result<Self> {
        let copy = Self::new(self.cells.try_clone(&self.workspace)?, &self.workspace);
        Ok(Self {
            rule: self.rule.clone(),
            generation: self.generation,
            notes: self.notes.clone(),
            ..copy
        })
    }

    /// The board's size, or `None` on the unbounded plane.
    pub fn size(&self) -> Option<Size> {
        self.cells.shape().map(|shape| shape.size)
    }

    /// The board's topology, or `None` on the unbounded plane.
    pub fn topology(&self) -> Option<Topology> {
        self.cells.shape().map(|shape| shape.topology)
    }

    /// The rule that stepping follows.
    pub fn rule(&self) -> &Rule {
        &self.rule
    }

    /// Changes the rule from this generation on.
    pub fn set_rule(&mut self, rule: Rule) {
        self.rule = rule;
    }

    /// The generation in the file that this came from, plus those stepped since.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// Counts the live cells.
    pub fn population(&self) -> u64 {
        self.cells.population()
    }

    /// The smallest rectangle around the live cells, if there are any.
    pub fn bounding_box(&self) -> Option<Rect> {
        self.cells.bounding_box()
    }

    /// What was doubtful in the file that this came from, such as a missing end mark.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn has_cell(&self, x: i64, y: i64) -> bool {
        let near = [x, y].iter().all(|coordinate| (-FARTHEST..=FARTHEST).contains(coordinate));
        near && self
            .size()
            .is_none_or(|size| size.rect().contains(Rect { x, y, width: 1, height: 1 }))
    }

    /// Whether a cell is alive. Those outside the board are not.
    pub fn get(&self, x: i64, y: i64) -> bool {
        self.has_cell(x, y) && self.cells.word_at(x, y) & 1 == 1
    }

    /// Brings a cell to life or kills it. It must be on the board.
    pub fn set(&mut self, x: i64, y: i64, alive: bool) -> Result<()> {
        if !self.has_cell(x, y) {
            let place = self
                .size()
                .map_or("2^62 cells of the origin".into(), |size| format!("the {size} board"));
            return Err(Error::invalid(format!("the cell ({x}, {y}) is not within {place}")));
        }
        match &mut self.cells {
            Cells::Sparse(field) if alive => field.or_rows(x, y, &[1]),
            Cells::Sparse(field) => field.kill(x, y),
            Cells::Packed(board) => {
                board.make_writable(&self.workspace)?;
                let start = y as usize * board.size().stride();
                bits::set(&mut board.words_mut().0[start..], x as usize, alive);
            }
        }
        Ok(())
    }

    /// A row of the board, or `None` if there is no such row. It is a view of the board's own
    /// words, unless the board is so huge and empty that it is not kept as rows.
    pub fn row(&self, y: u64) -> Option<Cow<'_, BitSlice<u64, Lsb0>>> {
        let size = self.size().filter(|size| y < size.height())?;
        let width = size.width() as usize;
        Some(match &self.cells {
            Cells::Packed(board) => {
                Cow::Borrowed(&BitSlice::from_slice(board.row(y as usize))[..width])
            }
            Cells::Sparse(field) => {
                let mut row = BitVec::repeat(false, width);
                field.copy_row(0, y as i64, row.as_raw_mut_slice());
                Cow::Owned(row)
            }
        })
    }

    /// Calls `visit` with the x and y of each live cell, in reading order.
    pub fn for_each_live_cell(&self, mut visit: impl FnMut(i64, i64)) {
        let visited = self.cells.live_words(|x, y, word| {
            bits::ones(word).for_each(|bit| visit(x + i64::from(bit), y));
            Ok(())
        });
        debug_assert!(visited.is_ok(), "only a visitor can fail");
    }
}

pub(crate) fn generation_after(generation: u64, more: u64) -> Result<u64> {
    generation
        .checked_add(more)
        .ok_or_else(|| Error::invalid(format!("generation {generation} + {more} is past 2^64 - 1")))
}

impl fmt::Debug for Universe {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "Universe({} at generation {})",
            self.rule.with_suffix(self.cells.shape()),
            self.generation
        )
    }
}
