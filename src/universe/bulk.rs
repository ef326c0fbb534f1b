//! Many cells at once, from and to the caller's own arrays.

use super::Universe;
use crate::cells::{Board, Cells, StateCanvas, Workspace};
use crate::error::{Error, Remedy, Result, bytes};
use crate::geometry::{Shape, Size, Topology, bits};
use crate::rule::Rule;

impl Universe {
    /// A board from packed rows. Each row is ⌈width / 64⌉ words, and cell x is bit `x % 64` of word
    /// `x / 64`. Bits past the width are disregarded.
    ///
    /// ```
    /// use lifegrid::{Topology, Universe};
    ///
    /// let mut blinker = Universe::from_words("3x3".parse()?, Topology::Plane, &[0, 0b111, 0])?;
    /// blinker.step(1)?;
    /// assert_eq!(blinker.to_words()?, [0b010; 3]);
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn from_words(size: Size, topology: Topology, words: &[u64]) -> Result<Self> {
        check_length(size, words.len(), size.bytes() / 8, "words")?;
        Self::from_fill(Shape::new(size, topology)?, |start, piece| {
            piece.copy_from_slice(&words[start..][..piece.len()]);
        })
    }

    /// A board from one byte a cell, row after row. Every value but 0 is alive.
    ///
    /// ```
    /// use lifegrid::{Topology, Universe};
    ///
    /// let mut corner = Universe::from_bytes("2x2".parse()?, Topology::Plane, &[1, 255, 1, 0])?;
    /// corner.step(1)?;
    /// assert_eq!(corner.to_bytes()?, [1, 1, 1, 1]);
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn from_bytes(size: Size, topology: Topology, cells: &[u8]) -> Result<Self> {
        check_length(size, cells.len(), size.cells(), "bytes")?;
        let width = size.width() as usize;
        Self::from_fill(Shape::new(size, topology)?, |start, piece| {
            let rows = cells[start / size.stride() * width..].chunks(width);
            let chunks = rows.flat_map(|row| row.chunks(64)).skip(start % size.stride());
            for (word, chunk) in piece.iter_mut().zip(chunks) {
                let mut flags = [0; 64];
                for (flag, &cell) in flags.iter_mut().zip(chunk) {
                    *flag = u8::from(cell != 0);
                }
                *word = bits::from_flags(flags);
            }
        })
    }

    /// A board under `rule` from the state of each cell, row after row.
    ///
    /// ```
    /// use lifegrid::{Topology, Universe};
    ///
    /// let rule = "Brian's Brain".parse()?;
    /// let mut pair = Universe::from_states("2x2".parse()?, Topology::Plane, rule, &[1, 1, 2, 0])?;
    /// pair.step(1)?;
    /// assert_eq!(pair.to_bytes()?, [2, 2, 0, 1]);
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn from_states(size: Size, topology: Topology, rule: Rule, states: &[u8]) -> Result<Self> {
        check_length(size, states.len(), size.cells(), "bytes")?;
        let workspace = Workspace::new();
        let shape = Some(Shape::new(size, topology)?);
        let mut canvas = StateCanvas::new(shape, rule.states(), &workspace)?;
        let mut rows = (0..).zip(states.chunks(size.width() as usize));
        rows.try_for_each(|(y, row)| canvas.draw(0, y, row))?;
        Ok(Self { rule, ..Self::new(canvas.finish()?, &workspace) })
    }

    /// A pattern on the unbounded plane from the x and y of its live cells.
    ///
    /// ```
    /// let mut blinker = lifegrid::Universe::from_cells(&[(-1, 0), (0, 0), (1, 0)])?;
    /// blinker.step(1)?;
    /// assert_eq!(blinker.to_cells()?, [(0, -1), (0, 0), (0, 1)]);
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn from_cells(cells: &[(i64, i64)]) -> Result<Self> {
        let mut pattern = Self::unbounded();
        pattern.set_cells(cells, true)?;
        Ok(pattern)
    }

    /// Brings these cells to life or kills them. If any is off the board, none changes.
    ///
    /// ```
    /// use lifegrid::{Topology, Universe};
    ///
    /// let mut board = Universe::empty("4x4".parse()?, Topology::Torus)?;
    /// board.set_cells(&[(0, 0), (3, 3)], true)?;
    /// assert!(board.set_cells(&[(1, 1), (4, 0)], true).is_err());
    /// assert_eq!(board.population(), 2);
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn set_cells(&mut self, cells: &[(i64, i64)], alive: bool) -> Result<()> {
        cells.iter().try_for_each(|&(x, y)| self.check_cell(x, y))?;
        cells.iter().try_for_each(|&(x, y)| self.cells.set(x, y, alive, &self.workspace))
    }

    /// The packed rows, as [`from_words`](Self::from_words) takes them. On the unbounded plane they
    /// are those of the bounding box, or of one dead cell if nothing is alive. This is only for cells
    /// of two states.
    pub fn to_words(&self) -> Result<Vec<u64>> {
        let mut words = self.allocate(self.cells.matrix_size()?.bytes() / 8)?;
        self.cells.row_parts(|part| {
            words.extend_from_slice(part.words);
            Ok(())
        })?;
        Ok(words)
    }

    /// The cells of [`to_words`](Self::to_words) as one byte each, which is the state.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut cells = self.allocate(self.cells.matrix_size()?.cells())?;
        if self.cells.states() > 2 {
            self.cells.visit_states(self.cells.matrix(), |_, _, states| {
                cells.extend_from_slice(states);
                Ok(())
            })?;
            return Ok(cells);
        }
        self.cells.row_parts(|part| {
            for (index, &word) in part.words.iter().enumerate() {
                let count = (part.cells - 64 * index).min(64);
                cells.extend_from_slice(&bits::to_flags(word)[..count]);
            }
            Ok(())
        })?;
        Ok(cells)
    }

    /// The x and y of each live cell, in reading order.
    pub fn to_cells(&self) -> Result<Vec<(i64, i64)>> {
        let mut cells = self.allocate(self.population())?;
        self.for_each_live_cell(|x, y| cells.push((x, y)));
        self.check_file()?;
        Ok(cells)
    }

    fn from_fill(shape: Shape, fill: impl Fn(usize, &mut [u64]) + Sync) -> Result<Self> {
        let workspace = Workspace::new();
        let mut board = Board::empty(shape, &workspace)?;
        board.fill_in_parallel(fill);
        Ok(Self::new(Cells::new(board), &workspace))
    }

    /// An empty array with room for `length` items, if the budget and the system allow one.
    fn allocate<T>(&self, length: u128) -> Result<Vec<T>> {
        let needed = length.saturating_mul(size_of::<T>() as u128);
        let budget = self.workspace.budget();
        if needed > budget.into() {
            let error = Error::too_large(format!(
                "the array would take {}, more than the memory budget of {}",
                bytes(needed),
                bytes(budget)
            ));
            return Err(error.with_remedy(Remedy::RaiseMemory));
        }
        let mut array = Vec::new();
        array.try_reserve_exact(length as usize).map_err(|_| {
            Error::too_large(format!("cannot get {} of memory for the array", bytes(needed)))
        })?;
        Ok(array)
    }
}

fn check_length(size: Size, given: usize, needed: u128, unit: &str) -> Result<()> {
    if given as u128 != needed {
        return Err(Error::invalid(format!("a {size} board takes {needed} {unit}, not {given}")));
    }
    Ok(())
}
