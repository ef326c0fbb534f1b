//! Whether a table's spaces and empty fields separate cells, or are dead ones.

use super::Survey;
use crate::error::{Error, Remedy, Result};
use crate::format::table::syntax::{Kind, Separator};
use crate::format::text::trim;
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
    fn has_one_sign(&mut self, lines: &[&[u8]]) -> bool {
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
            if compared.is_err() {
                return false;
            }
        }
        let alive = self.syntax.alive;
        sign.is_some_and(|sign| alive.map_or(Value::of(&sign).is_live(), |it| it.matches(&sign)))
    }

    /// Blanks are dead cells among cells of one sign, if the caller has named it, and in a drawing
    /// whose rows differ in length without them.
    pub(super) fn take_blanks(&mut self) -> Result<()> {
        let lines = self.sample.lines;
        let rows: Vec<_> = self.rows.iter().map(|&row| lines[row]).collect();
        let separator = self.syntax.separator;
        let has_one_sign = separator != Separator::Spaces && self.has_one_sign(&rows);
        if has_one_sign && self.syntax.alive.is_none() {
            self.refuse_gaps()?;
        }
        let is_named = has_one_sign && self.syntax.alive.is_some();
        if !is_named && !self.syntax.is_drawing() {
            return Ok(());
        }
        let first_width = self.syntax.count(rows[0]).1;
        let is_uneven = rows.iter().any(|row| self.syntax.count(row).1 != first_width);
        self.layout.is_ragged = is_named || is_uneven;
        self.syntax.blanks_are_dead = is_named || is_uneven && separator == Separator::None;
        if is_named {
            self.layout.margin *= usize::from(self.layout.has_labels);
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

    /// Fails if the rows have blanks that are more than an indent which all of them share.
    fn refuse_gaps(&mut self) -> Result<()> {
        self.syntax.blanks_are_dead = true;
        let mut first_indent = None;
        let gap = self.rows.iter().find(|&&row| {
            // The blanks before the first cell, and those after each run of cells.
            let mut runs = vec![0];
            let _ = self.syntax.fields(self.sample.lines[row], |field| {
                match (trim(field).is_empty(), &mut runs[..]) {
                    (true, [.., run]) => *run += 1,
                    (false, [_, .., 0]) => {}
                    _ => runs.push(0),
                }
                if runs.len() > 2 { Err(()) } else { Ok(()) }
            });
            runs.len() > 2 || runs[0] != *first_indent.get_or_insert(runs[0])
        });
        self.syntax.blanks_are_dead = false;
        let Some(&row) = gap else { return Ok(()) };
        let error = Error::invalid(
            "its rows have blanks and no sign for a dead cell, so a blank may or may not be one",
        );
        let line = self.sample.first_line + row as u64;
        Err(error.with_remedy(Remedy::NameAlive).at(format_args!("line {line}")))
    }
}
