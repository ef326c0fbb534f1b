//! Whether a table's spaces and empty fields separate cells, or are dead ones.

use std::convert::Infallible;

use super::Survey;
use crate::error::{Error, Remedy, Result};
use crate::format::table::syntax::{Kind, Separator, is_dashes};
use crate::format::text::{characters, trim};
use crate::format::value::Value;

impl Survey<'_, '_> {
    /// Finds the rows from line `start` on. If they have just one sign, spaces separate nothing.
    pub(super) fn find_rows(&mut self, start: usize) -> Option<()> {
        let below = &self.sample.lines[start..];
        let separator = self.syntax.separator;
        if separator == Separator::Spaces {
            let is_row = |line: &&[u8]| self.syntax.kind(line) == Kind::Row;
            let rows: Vec<_> = below.iter().copied().filter(is_row).collect();
            self.syntax.adopt(Separator::None, below);
            let is_digit = matches!(self.syntax.values[..], [Value::Number(_)]);
            let widths: Vec<_> = rows.iter().map(|row| self.syntax.filled(row).len()).collect();
            let is_even = widths.iter().all(|&width| width == widths[0]);
            let alternates =
                |row: &&[u8]| row.len() > 1 && row.split(|&it| it == b' ').all(|it| it.len() == 1);
            let is_spaced = is_digit
                && is_even
                && (self.syntax.alive.is_none() || rows.iter().all(alternates))
                || rows.iter().any(|row| self.syntax.kind(row) != Kind::Row || row.contains(&b'"'));
            if is_spaced || !self.has_one_sign(below) {
                self.syntax.adopt(separator, below);
            }
        }
        let indices = start..self.sample.lines.len();
        self.rows = indices.filter(|&index| self.kind(index) == Kind::Row).collect();
        self.rows.first().map(drop)
    }

    /// Whether all the cells of the rows among `lines` are alive, and alike.
    pub(super) fn has_one_sign(&mut self, lines: &[&[u8]]) -> bool {
        let alive = self.syntax.alive;
        let sign = self.only_sign(lines);
        sign.is_some_and(|sign| alive.map_or(Value::of(&sign).is_live(), |it| it.matches(&sign)))
    }

    /// The field that all the cells of the rows among `lines` are, if they are alike.
    fn only_sign(&mut self, lines: &[&[u8]]) -> Option<Vec<u8>> {
        let mut sign = None;
        let skipped = usize::from(self.layout.has_labels);
        for line in lines {
            if self.syntax.kind(line) != Kind::Row {
                continue;
            }
            let mut filled = 0;
            let compared = self.syntax.fields(line, |field| {
                filled += usize::from(!field.is_empty());
                let is_cell = !field.is_empty() && filled > skipped;
                let differs = is_cell && sign.get_or_insert_with(|| field.to_vec()) != field;
                if differs { Err(()) } else { Ok(()) }
            });
            compared.ok()?;
        }
        sign
    }

    /// Fails if a line of dashes above or below a solid rectangle has its width, since nothing
    /// else then shows that a dash is a cell.
    pub(super) fn refuse_underline(&mut self) -> Result<()> {
        let lines = self.sample.lines;
        let rows = self.rows.clone();
        let (line, others) = match &rows[..] {
            [first, others @ ..] if is_dashes(trim(lines[*first])) => (first, others),
            [others @ .., last] if is_dashes(trim(lines[*last])) => (last, others),
            _ => return Ok(()),
        };
        let others: Vec<_> = others.iter().map(|&row| lines[row]).collect();
        let is_doubtful = self.sample.is_whole && self.syntax.alive.is_none() && others.len() > 1;
        if !is_doubtful || !self.has_one_sign(&others) {
            return Ok(());
        }
        let error = Error::invalid("these dashes may be a row of dead cells, or only a line");
        let place = self.sample.first_line + *line as u64;
        Err(error.with_remedy(Remedy::NameAlive).at(format_args!("line {place}")))
    }

    /// Blanks are dead cells among cells of one sign, and in a drawing whose rows differ in length
    /// without them.
    pub(super) fn take_blanks(&mut self) -> Result<()> {
        let lines = self.sample.lines;
        let rows: Vec<_> = self.rows.iter().map(|&row| lines[row]).collect();
        let separator = self.syntax.separator;
        let is_among_blanks = match self.only_sign(&rows) {
            _ if separator == Separator::Spaces => false,
            Some(sign) if self.syntax.alive.is_some_and(|alive| alive.matches(&sign)) => true,
            Some(sign) => Value::of(&sign).is_live() && self.has_blank_cells(&rows)?,
            None => false,
        };
        if !is_among_blanks && !self.syntax.is_drawing() {
            return Ok(());
        }
        let first_width = self.syntax.count(rows[0]).1;
        let is_uneven = rows.iter().any(|row| self.syntax.count(row).1 != first_width);
        // Below a size, rows may stop at their last live cell even if all then have one length.
        let is_trimmed = self.layout.numbers.values.len() > 1
            && !matches!(separator, Separator::Byte(_))
            && (is_among_blanks || !rows.iter().any(|row| ends_in_dead_sign(row)));
        self.layout.is_ragged = is_among_blanks || is_uneven || is_trimmed;
        self.syntax.blanks_are_dead = is_among_blanks || is_uneven && separator == Separator::None;
        if is_among_blanks {
            self.layout.margin *= usize::from(self.layout.has_labels);
        }
        if is_trimmed {
            let above = (0..self.layout.first_row).rev();
            self.layout.empty_above =
                above.take_while(|&index| self.kind(index) == Kind::Empty).count() as u64;
        } else if is_among_blanks && !self.has_stray_ends(&rows) {
            let widths = rows.iter().map(|row| self.syntax.count(row).0);
            self.layout.width = widths.max().unwrap_or(0);
            while let Some(above) = self.layout.first_row.checked_sub(1)
                && self.kind(above) == Kind::Empty
                && self.syntax.count(lines[above]).0 == self.layout.width
            {
                self.layout.first_row = above;
            }
        }
        Ok(())
    }

    /// Whether every one of a drawing's `rows` ends in a blank that pads no margin, since they are
    /// uneven even so or have no other blanks.
    fn has_stray_ends(&self, rows: &[&[u8]]) -> bool {
        let is_solid = |row: &&[u8]| !row.trim_ascii_end().contains(&b' ');
        let width = |row: &[u8]| characters(row).count();
        let is_uneven = rows.iter().any(|row| width(row) != width(rows[0]));
        let has_blank_row = self
            .sample
            .lines
            .iter()
            .any(|line| line.len() == rows[0].len() && trim(line).is_empty());
        self.syntax.separator == Separator::None
            && self.syntax.alive.is_none()
            && rows.iter().all(|row| row.last().is_some_and(u8::is_ascii_whitespace))
            && (is_uneven || !has_blank_row && rows.iter().all(is_solid))
    }

    /// Whether the blanks among `rows` of one sign are its dead cells. A separator that ends each
    /// row is none, nor is an indent before rows of numbers with no size.
    fn has_blank_cells(&mut self, rows: &[&[u8]]) -> Result<bool> {
        if let Separator::Byte(byte) = self.syntax.separator {
            let mut lines = self.sample.lines.iter().filter(|line| line.contains(&byte));
            let ends_each =
                rows.iter().all(|row| trim(row).ends_with(&[byte]) || row.ends_with(&[byte]));
            return Ok(lines.any(|line| {
                let (all, filled) = self.syntax.count(line);
                matches!(self.syntax.kind(line), Kind::Row | Kind::Empty)
                    && all - filled > u64::from(ends_each)
            }));
        }
        // The first sign's column, and whether others are an even and an odd way from it.
        let mut first = None;
        let mut has_distance = [false; 2];
        let mut indents = Vec::new();
        let mut has_gap = false;
        self.syntax.blanks_are_dead = true;
        for row in rows {
            let mut column = 0usize;
            let mut last = None;
            let Ok(()) = self.syntax.fields::<Infallible>(row, |field| {
                if !trim(field).is_empty() {
                    let distance = column.abs_diff(*first.get_or_insert(column));
                    has_distance[distance % 2] |= distance > 0;
                    match last.replace(column) {
                        Some(last) => has_gap |= column > last + 1,
                        None => indents.push(column),
                    }
                }
                column += 1;
                Ok(())
            });
        }
        self.syntax.blanks_are_dead = false;
        if has_distance == [true, false] {
            let error = Error::invalid(
                "every other column is blank, so a blank may be a dead cell or only a separator",
            );
            return Err(error.with_remedy(Remedy::NameAlive));
        }
        let is_sized = self.layout.numbers.values.len() > 1;
        let is_jagged = indents.iter().any(|&indent| indent != indents[0]);
        Ok(self.syntax.is_drawing() || is_sized || has_gap || is_jagged)
    }
}

fn ends_in_dead_sign(row: &[u8]) -> bool {
    characters(trim(row)).last().is_some_and(|sign| !Value::of(sign).is_live())
}
