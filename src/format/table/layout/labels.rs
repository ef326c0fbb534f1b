//! A table's header, and the labels of its rows.

use std::convert::Infallible;

use super::{Counter, JUDGED_LINES, Survey, is_bit};
use crate::error::{Error, Remedy, Result, quote};
use crate::format::columns::{self, column_order};
use crate::format::table::syntax::{Kind, Separator, are_consecutive, counts_up};
use crate::format::text::trim;
use crate::format::value::Value;

/// A header that starts with one of these names a column of labels.
const LABEL_NAMES: [&[u8]; 5] = [b"id", b"index", b"row", b"name", b"label"];

impl Survey<'_, '_> {
    /// Numbers that count up are labels unless the cells have several values too.
    pub(super) fn take_header_and_labels(&mut self) -> Result<()> {
        let header = self.take_header_from_rows().or_else(|| self.text_above_rows());
        let first = self.rows[0];
        let lines = self.sample.lines;
        let margin = self.rows.iter().map(|&row| self.syntax.indent(lines[row])).min().unwrap_or(0);

        let mut has_labels = header.is_some_and(|header| self.announces_labels(header, margin));
        has_labels |= self.starts_with_words(header.is_some());
        let is_numbered = !has_labels && self.rows_count_up(0);
        let last = self.filled(self.rows[self.rows.len().min(JUDGED_LINES) - 1]);
        if is_numbered
            && self.are_states(&last[..1]).unwrap_or_else(|| self.has_several_values(0, 1))
        {
            self.layout.counter.get_or_insert(Counter::Column);
        } else {
            has_labels |= is_numbered;
        }
        if self.syntax.states == 2 && self.first_row_stands_out(usize::from(has_labels)) {
            self.layout.counter.get_or_insert(Counter::Row);
        }
        self.layout.margin = margin + usize::from(has_labels);
        self.layout.has_labels = has_labels;
        self.layout.first_row = first;
        self.layout.coordinates = (0..=first).find(|&index| self.names_coordinates(index));

        let header = header.filter(|&header| self.fits(header));
        self.layout.has_bare_labels = is_numbered && has_labels && header.is_none();
        if let Some(header) = header {
            let borders: Vec<_> = (0..first).filter(|&i| self.kind(i) == Kind::Border).collect();
            self.layout.understood.extend(borders.into_iter().chain([header]));
            self.refuse_other_columns(header)?;
        }
        Ok(())
    }

    /// Whether a line names x and y, and at most one more column that is no third letter.
    fn names_coordinates(&mut self, index: usize) -> bool {
        let names: Vec<_> = self.filled(index).iter().map(|it| columns::name(it)).collect();
        let has_word = names.iter().any(|name| name.len() > 1);
        index < self.rows[0] && column_order(self.sample.lines[index]).is_some()
            || names.len() == 3 && has_word && columns::name_a_cell(&names)
    }

    /// Fails if most columns have numbered names of one kind, such as `cell_7`, but some have not.
    /// Such a table has a whole board in each row, beside facts about it.
    fn refuse_other_columns(&mut self, header: usize) -> Result<()> {
        let mut names = Vec::new();
        let Ok(()) = self.syntax.fields::<Infallible>(self.sample.lines[header], |name| {
            names.extend((!name.is_empty()).then(|| name.to_vec()));
            Ok(())
        });
        let (fields, filled) = self.syntax.count(self.sample.lines[self.rows[0]]);
        let has_corner = self.layout.has_labels && [fields, filled].contains(&(names.len() as u64));
        let names = &names[usize::from(has_corner)..];
        let stem = |name: &[u8]| -> Vec<u8> {
            name.iter().copied().filter(|byte| !byte.is_ascii_digit()).collect()
        };
        let numbered: Vec<_> = names.iter().filter(|name| stem(name) != **name).collect();
        if numbered.len() < 4 || 2 * numbered.len() <= names.len() {
            return Ok(());
        }
        let usual = numbered[numbered.len() / 2];
        let Some(odd) = names.iter().find(|name| stem(name) != stem(usual)) else { return Ok(()) };
        let count = self.sample.first_line + header as u64;
        let error = Error::invalid(format!(
            "the column {} is not named as {} is, so it may not be cells, and each row may be a \
             board of its own",
            quote(odd),
            quote(usual)
        ));
        Err(error.with_remedy(Remedy::SkipLines { count }).at(format_args!("line {count}")))
    }

    /// Takes away the first row if it numbers or names the columns.
    fn take_header_from_rows(&mut self) -> Option<usize> {
        let [first, second, ..] = self.rows[..] else { return None };
        let fields = self.filled(first);
        let has_corner = Value::of(&fields[0]) == Value::Word;
        let numbers = &fields[usize::from(has_corner)..];
        let is_beyond_cells = !numbers.iter().all(|number| is_bit(number));
        let has_labels =
            has_corner && is_beyond_cells || self.width(first) + 1 == self.width(second);
        let is_word = |field: &Vec<u8>| field.iter().all(u8::is_ascii_alphabetic);
        let is_numeric = self.filled(second).iter().all(|field| field[0].is_ascii_digit());
        let is_header = if has_labels && (are_consecutive(numbers) || self.is_lone_number(first)) {
            true
        } else if !counts_up(numbers) {
            is_numeric && fields.iter().all(is_word) && self.is_list_of_names(&fields)
        } else if numbers.len() < 3 {
            let has_signs = self.filled(second).iter().all(|field| Value::of(field).is_sign());
            has_signs && !has_corner && self.syntax.separator != Separator::None
        } else {
            let left = usize::from(self.rows_count_up(1));
            let is_doubtful =
                self.are_states(numbers).unwrap_or_else(|| self.has_several_values(1, left));
            self.layout.counter = is_doubtful.then_some(Counter::Row);
            self.layout.has_several_values = is_doubtful;
            !is_doubtful
        };
        is_header.then(|| self.rows.remove(0))
    }

    /// Whether a line is just the 0 that pandas puts above one column and its counting labels.
    fn is_lone_number(&mut self, index: usize) -> bool {
        let below = self.rows.clone().into_iter().filter(|&row| row > index);
        let mut rows = below.take(JUDGED_LINES).enumerate();
        let is_counted = rows.all(|(y, row)| self.filled(row)[0] == y.to_string().as_bytes());
        is_counted && self.filled(index) == [b"0"]
    }

    /// Whether the first row has several numbers that the two values of the other rows lack.
    fn first_row_stands_out(&mut self, left: usize) -> bool {
        let others = self.values(1, left);
        let fields = self.filled(self.rows[0]);
        let is_new =
            |field: &&Vec<u8>| field[0].is_ascii_digit() && !others.contains(&Value::of(field));
        others.len() == 2 && 2 * fields.iter().skip(left).filter(is_new).count() > fields.len()
    }

    fn text_above_rows(&mut self) -> Option<usize> {
        let start = self.layout.understood.last().map_or(0, |last| last + 1);
        (start..self.rows[0]).rfind(|&index| self.kind(index) == Kind::Text)
    }

    /// Whether a header has a corner above the first field of the rows.
    fn announces_labels(&mut self, header: usize, margin: usize) -> bool {
        let line = self.sample.lines[header];
        let fields = self.syntax.head(line);
        let Some([corner, rest @ ..]) = fields.get(margin..) else { return false };
        let names = self.filled(header);
        let is_quoted = matches!(trim(line), [b'"', .., b'"']);
        match self.width(self.rows[0]).checked_sub(self.width(header)) {
            _ if self.syntax.separator == Separator::None => false,
            _ if corner.is_empty() => rest.first().is_some_and(|next| !next.is_empty()),
            Some(0) if rest.is_empty() => false,
            Some(0) if counts_up(&names[1..]) && Value::of(corner) == Value::Word => true,
            Some(0) => LABEL_NAMES.iter().any(|name| name.eq_ignore_ascii_case(corner)),
            Some(1) => is_quoted || are_consecutive(&names) || self.is_lone_number(header),
            _ => false,
        }
    }

    /// Whether most rows start with a word, or with all that is quoted. In a single row under no header, that is a slip.
    fn starts_with_words(&mut self, has_header: bool) -> bool {
        let mut words = 0;
        let rows = &self.rows[..self.rows.len().min(JUDGED_LINES)];
        for &row in rows {
            let fields = self.syntax.filled(self.sample.lines[row]);
            let is_quoted =
                matches!(trim(self.sample.lines[row]), [b'"', .., b'0'..=b'9'] if fields.len() > 2);
            words += usize::from(is_quoted || !self.syntax.is_cell(&fields[0]));
        }
        self.syntax.separator != Separator::None
            && 2 * words > rows.len()
            && (has_header || words > 1)
    }

    /// Whether the rows from `top` on start with their own numbers, and are too wide for pairs.
    fn rows_count_up(&mut self, top: usize) -> bool {
        let starts: Vec<_> = (top..self.rows.len().min(JUDGED_LINES))
            .map(|row| self.filled(self.rows[row]).swap_remove(0))
            .collect();
        counts_up(&starts)
            && !starts.iter().all(|start| is_bit(start))
            && self.filled(self.rows[top]).len() > 2
    }

    /// Whether a header has one name or number for each column.
    fn fits(&mut self, header: usize) -> bool {
        let names = self.filled(header);
        let (all, filled) = self.syntax.count(self.sample.lines[header]);
        let (fields, width) = self.syntax.count(self.sample.lines[self.rows[0]]);
        // A label before empty fields may be a row of dead cells.
        if self.layout.has_labels && filled == 1 && all > 2 {
            return false;
        }
        let rows: Vec<_> = self.rows.iter().map(|&row| self.sample.lines[row]).collect();
        let has_width = all == fields && (filled < width || self.has_one_sign(&rows))
            || filled == width
            || self.layout.has_labels && filled + 1 == width;
        let is_numbered =
            are_consecutive(&names) || are_consecutive(&names[1..]) || names == [b"0"];
        has_width && (is_numbered || self.is_list_of_names(&names))
    }

    fn is_list_of_names(&self, fields: &[Vec<u8>]) -> bool {
        let is_new =
            |(index, field): (_, &Vec<u8>)| !fields[..index].contains(field) && !is_bit(field);
        // Above a single column, a damaged cell is as likely as a name.
        let is_damaged = matches!(fields, [only] if Value::of(only) == Value::Missing
            || String::from_utf8_lossy(only).chars().all(char::is_numeric));
        self.syntax.separator != Separator::None
            && !is_damaged
            && fields.iter().enumerate().all(is_new)
    }
}
