//! Telling the numbers above a table from its first rows.

use super::{Survey, is_bit};
use crate::format::preamble::{Numbers, is_comment};
use crate::format::table::syntax::{Kind, Separator, Syntax, counts_up, is_border};
use crate::format::text::trim;
use crate::format::value::Value;

/// The lines at the top that may be numbers above the rows.
pub(super) fn leading(lines: &[&[u8]], syntax: &mut Syntax<'_>) -> Vec<(usize, Vec<u64>)> {
    let mut found = Vec::new();
    let mut room = Numbers::MOST;
    let mut has_rows = false;
    for (index, line) in lines.iter().map(|line| trim(line)).enumerate() {
        match Numbers::of_line(line) {
            Some(numbers) if numbers.len() <= room => {
                room -= numbers.len();
                found.push((index, numbers));
            }
            _ if syntax.separator_of(line).is_none() => {}
            _ if found.is_empty() && (is_comment(line) || is_border(line)) => {}
            _ => {
                has_rows = true;
                break;
            }
        }
    }
    if !has_rows {
        found.pop();
    }
    let has_only_bits = found.iter().flat_map(|(_, numbers)| numbers).all(|&number| number <= 1);
    if has_only_bits && !is_size_of_one_cell(&found, lines) {
        found.clear();
    }
    found
}

/// Whether the numbers that were `found` are two ones above a lone cell, and no rows like it.
fn is_size_of_one_cell(found: &[(usize, Vec<u64>)], lines: &[&[u8]]) -> bool {
    let Some(&(last, _)) = found.last() else { return false };
    let mut below = lines[last + 1..].iter().filter(|line| !trim(line).is_empty());
    let (Some(cell), None) = (below.next(), below.next()) else { return false };
    let is_sign = Value::of(cell).is_sign();
    let is_packed = cell.len() > 1 && cell.iter().all(|byte| b"01".contains(byte));
    let is_cell = !is_packed && !cell.contains(&b',') && Value::of(cell) != Value::Word;
    found.iter().flat_map(|(_, numbers)| numbers).eq(&[1, 1])
        && if found.len() == 1 {
            is_cell && lines[last].len() == 3
        } else {
            is_sign && *cell != b"."
        }
}

impl Survey<'_, '_> {
    /// Gives to the rows those of the `leading` lines that are more like them than like their size.
    pub(super) fn take_numbers(&mut self, mut leading: Vec<(usize, Vec<u64>)>) {
        while let Some(&(index, _)) = leading.last() {
            let values = leading.iter().flat_map(|(_, numbers)| numbers).copied().collect();
            let numbers = Numbers { values, line: self.sample.first_line + index as u64 };
            if !self.is_row_and_no_size(index, &numbers) {
                self.layout.understood = leading.iter().map(|(index, _)| *index).collect();
                self.layout.numbers = numbers;
                return;
            }
            self.rows.insert(0, index);
            leading.pop();
        }
    }

    /// `numbers` are those of line `index` and of the lines above it.
    fn is_row_and_no_size(&mut self, index: usize, numbers: &Numbers) -> bool {
        if self.kind(index) != Kind::Row {
            return false;
        }
        let fields = self.filled(index);
        let own_width = self.width(index);
        let width = self.width(self.rows[0]);
        if self.syntax.states > 2 && own_width == width {
            return self.are_states(&fields) == Some(true)
                || numbers.sizes().all(|size| size.0 != width);
        }
        let is_used = |field: &Vec<u8>| self.syntax.values.contains(&Value::of(field));
        let has_only_cells = fields.iter().all(|field| is_used(field) || is_bit(field));
        let has_spaces = trim(self.sample.lines[index]).contains(&b' ');
        if self.syntax.separator == Separator::None && has_spaces && !has_only_cells {
            return false;
        }
        let has_one_sign = matches!(self.syntax.values[..], [only] if only.is_live());
        let is_drawn =
            self.syntax.is_drawing() || has_one_sign && self.syntax.separator == Separator::None;
        let height = self.rows.len() as u64;
        let own = Numbers::of_line(self.sample.lines[index]).unwrap_or_default();
        let has_digits = self.syntax.values.iter().any(|value| matches!(value, Value::Number(_)));
        let may_be_ones = fields.iter().all(|field| field == b"1")
            && self.syntax.values.iter().all(|value| matches!(value, Value::Dead('.')));
        if own.len() == 1 && !has_digits && !may_be_ones {
            return false;
        }
        // A side such as 10 or 11 looks like a row of a drawing in ones.
        let below = &self.sample.lines[index + 1..];
        let is_side = |side: u64| side > 9 && numbers.values.contains(&side);
        let is_like_rows = below.iter().all(|line| *line == self.sample.lines[index]);
        let has_side = is_side(height) || is_side(below.len() as u64);
        if is_drawn && self.sample.is_whole && has_side && !is_like_rows {
            return false;
        }
        // The 1 below the height of a single column looks like its first cell.
        if self.sample.is_whole && width == 1 && height > 1 && numbers.values == [height, 1] {
            return false;
        }
        if own_width != width {
            let may_be_short = is_drawn && fields.iter().all(is_used);
            let is_size = numbers.values.contains(&width) && width > 1;
            return may_be_short && !is_size || own_width + 1 == width && counts_up(&fields);
        }
        let fits =
            |size: (u64, u64)| size.0 == width && (size.1 == height || !self.sample.is_whole);
        let is_size = numbers.sizes().any(fits) && !numbers.values.contains(&0);
        has_only_cells || !is_size || self.has_several_values(0, 0)
    }
}
