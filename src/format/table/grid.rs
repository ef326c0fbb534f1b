//! The rows of a table as they become a board, and the check of its size against the numbers above.

use super::layout::Layout;
use crate::cells::{Canvas, Cells, GrowingBoard};
use crate::error::{Error, Remedy, Result, WarningKind};
use crate::format::codec::{Facts, Source};
use crate::format::flat;
use crate::format::preamble::Numbers;
use crate::geometry::{Shape, Size, bits};

enum Rows<'a> {
    Even(GrowingBoard<'a>),
    /// The width is not known until the end, so these wait on the unbounded plane.
    Ragged(Box<Canvas>),
}

pub(super) struct Grid<'a> {
    source: &'a Source<'a>,
    rows: Rows<'a>,
    width: u64,
    height: u64,
    /// The empty lines between the numbers above and the first row.
    empty_above: u64,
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
    pub fn new(layout: &Layout, source: &'a Source<'a>) -> Result<Self> {
        let workspace = source.workspace;
        let rows = if layout.is_ragged {
            Rows::Ragged(Canvas::new(None, workspace)?.into())
        } else {
            Rows::Even(GrowingBoard::new(workspace))
        };
        Ok(Self {
            source,
            rows,
            width: 0,
            height: 0,
            empty_above: layout.empty_above,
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

    pub fn add(&mut self, words: &[u64], cells: u64, line: u64) -> Result<()> {
        let (empty_lines, empty_line) = std::mem::take(&mut self.empty_lines);
        self.inner_empty_line = self.inner_empty_line.or(empty_line);
        self.width = self.width.max(cells);
        if self.shortest.is_none_or(|(shortest, _)| cells < shortest) {
            self.shortest = Some((cells, line));
        }
        match &mut self.rows {
            Rows::Even(board) => board.push_row(words, cells)?,
            Rows::Ragged(canvas) => {
                self.height += empty_lines;
                let has_life = words.iter().any(|&word| word != 0);
                self.spells_ends |= has_life && !bits::get(words, cells as usize - 1);
                canvas.or_words(0, self.height as i64, words)?;
            }
        }
        self.height += 1;
        Ok(())
    }

    /// `has_dead` says that the rows have a sign for a dead cell.
    pub fn finish(self, numbers: &Numbers, has_dead: bool, facts: &mut Facts) -> Result<Cells> {
        let is_ragged = matches!(self.rows, Rows::Ragged(_));
        let stated = if is_ragged { self.stated_board(numbers, facts)? } else { None };
        let is_settled = is_ragged && (!has_dead || stated.is_some());
        if let Some(line) = self.inner_empty_line.filter(|_| !is_settled) {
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
                let (size, top) = stated.unwrap_or(((self.width, self.height), 0));
                let shape = Some(Shape::plane(Size::new(size.0, size.1)?));
                canvas.finish()?.moved((0, top as i64), shape, self.source.workspace)?
            }
        };
        let cells = flat::fold(cells, self.source)?;
        facts.warnings.extend(numbers.check_grid(&cells)?);
        Ok(cells)
    }

    /// The width and height among the `numbers` that ragged rows belong on, and the place of the
    /// first row. Where rows end at their last live cell, dead ones are empty lines or are left off.
    fn stated_board(
        &self,
        numbers: &Numbers,
        facts: &mut Facts,
    ) -> Result<Option<((u64, u64), u64)>> {
        let wide_sizes = || numbers.sizes().filter(|size| size.0 >= self.width);
        let tight = wide_sizes().find(|size| size.1 == self.height).map(|size| (size, 0));
        let top = self.empty_above;
        if self.spells_ends || tight.is_some() && top == 0 {
            return Ok(tight);
        }
        let lines = top + self.height + self.empty_lines.0;
        let exact = wide_sizes().find(|size| size.1 == lines).map(|size| (size, top));
        let mut boards: Vec<_> = tight.into_iter().chain(exact).collect();
        // The rows usually come first, so one stray line at the end must not swap the sides.
        if let [rows, columns] = numbers.values[..]
            && (rows, columns) == (lines - 1, lines)
            && self.empty_lines.0 > 0
            && tight.is_none()
            && exact.is_some()
        {
            boards.push(((columns, rows), top));
        }
        if boards.is_empty() && numbers.values.len() == 2 {
            let holding = wide_sizes().filter(|size| size.1 >= top + self.height);
            boards.extend(holding.map(|size| (size, top)));
            boards.dedup();
        }
        let chosen = self.source.size.map(|size| (size.width(), size.height()));
        let board = match boards[..] {
            [(first, _), (second, _)] => {
                let board = boards.iter().find(|board| Some(board.0) == chosen);
                *board.ok_or_else(|| {
                    let [first, second] = [first, second].map(|it| format!("{}x{}", it.0, it.1));
                    let cause = format!("its rows fit both a {first} and a {second} board");
                    let error = Error::invalid(cause).with_remedy(Remedy::GiveSize);
                    error.at(format_args!("line {}", numbers.line))
                })?
            }
            [only] => only,
            _ => return Ok(None),
        };
        let ((_, height), _) = board;
        if height > lines {
            let cause = format!("it has {lines} of its {height} rows, and the rest are dead");
            facts.warn(WarningKind::Truncated, cause);
        }
        Ok(Some(board))
    }
}
