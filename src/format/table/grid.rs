//! The rows of a table as they become a board, and the check of its size against the numbers above.

use super::row::Row;
use crate::board::{Canvas, Cells, GrowingBoard, Shape, Size, Workspace};
use crate::error::{Result, WarningKind};
use crate::format::codec::Facts;
use crate::format::preamble::Numbers;

enum Rows<'a> {
    Even(GrowingBoard<'a>),
    /// The width is not known until the end, so these wait on the unbounded plane.
    Ragged(Canvas),
}

pub(super) struct Grid<'a> {
    workspace: &'a Workspace,
    rows: Rows<'a>,
    width: u64,
    height: u64,
    /// The number of empty lines since the last row, and the first of them that may be a row.
    empty_lines: (u64, Option<u64>),
    /// The first such line that has a row below it.
    inner_empty_line: Option<u64>,
    /// The cells and the line of the first of the shortest rows.
    shortest: Option<(u64, u64)>,
    /// Whether some row spells out dead cells at its end, so that a short one may be cut short.
    spells_ends: bool,
}

impl<'a> Grid<'a> {
    pub fn new(is_ragged: bool, workspace: &'a Workspace) -> Result<Self> {
        let rows = if is_ragged {
            Rows::Ragged(Canvas::new(None, workspace)?)
        } else {
            Rows::Even(GrowingBoard::new(workspace))
        };
        Ok(Self {
            workspace,
            rows,
            width: 0,
            height: 0,
            empty_lines: (0, None),
            inner_empty_line: None,
            shortest: None,
            spells_ends: false,
        })
    }

    pub fn width(&self) -> u64 {
        self.width
    }

    pub fn height(&self) -> u64 {
        self.height
    }

    /// Whether all rows, and any that was refused, have the same length.
    pub fn is_even(&self) -> bool {
        self.shortest.is_none_or(|(cells, _)| cells == self.width)
    }

    /// Between ragged rows an empty line is a row of dead cells, and elsewhere it is nothing.
    pub fn add_empty_line(&mut self, line: u64, may_be_row: bool) {
        self.empty_lines.0 += 1;
        self.empty_lines.1 = self.empty_lines.1.or(may_be_row.then_some(line));
    }

    pub fn add(&mut self, row: &Row, line: u64) -> Result<()> {
        let (empty_lines, empty_line) = std::mem::take(&mut self.empty_lines);
        self.inner_empty_line = self.inner_empty_line.or(empty_line);
        self.width = self.width.max(row.cells);
        if self.shortest.is_none_or(|(cells, _)| row.cells < cells) {
            self.shortest = Some((row.cells, line));
        }
        match &mut self.rows {
            Rows::Even(board) => board.push_row(&row.words, row.cells)?,
            Rows::Ragged(canvas) => {
                self.height += empty_lines;
                self.spells_ends |= row.ends_in_dead();
                for (index, &word) in (0..).zip(&row.words) {
                    canvas.or_word(64 * index, self.height as i64, word)?;
                }
            }
        }
        self.height += 1;
        Ok(())
    }

    /// `has_dead` says that the rows have a sign for a dead cell.
    pub fn finish(self, numbers: &Numbers, has_dead: bool, facts: &mut Facts) -> Result<Cells> {
        let is_ragged = matches!(self.rows, Rows::Ragged(_));
        if let Some(line) = self.inner_empty_line.filter(|_| has_dead || !is_ragged) {
            let fate = if is_ragged { "taken for a row of dead cells" } else { "left out" };
            facts.warn(WarningKind::Ambiguous, format!("line {line} is empty, and is {fate}"));
        }
        if let Some((cells, line)) = self.shortest.filter(|_| !self.is_even())
            && self.spells_ends
            && has_dead
        {
            let width = self.width;
            let cause = format!("line {line} has {cells} of {width} cells, and the rest are dead");
            facts.warn(WarningKind::Truncated, cause);
        }
        let cells = match self.rows {
            Rows::Even(board) => Cells::new(board.finish()?),
            Rows::Ragged(canvas) => {
                let holds =
                    |&(width, height): &(u64, u64)| width >= self.width && height == self.height;
                let width = numbers.sizes().find(holds).map_or(self.width, |size| size.0);
                let shape = Shape::plane(Size::new(width, self.height)?);
                Cells::from(canvas.finish()?).moved((0, 0), Some(shape), self.workspace)?
            }
        };
        facts.warnings.extend(numbers.check_grid(&cells)?);
        Ok(cells)
    }
}
