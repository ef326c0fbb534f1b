//! Where the cells of a table are, judged from its first lines: below any numbers and header, and
//! to the right of any labels.

use super::syntax::{Kind, Separator, Syntax, counts_up, is_border};
use crate::error::{Error, Remedy, Result};
use crate::format::coordinates::column_order;
use crate::format::preamble::{Numbers, is_comment};
use crate::format::text::trim;
use crate::format::value::Value;

/// A header that starts with one of these names a column of labels.
const LABEL_NAMES: [&[u8]; 5] = [b"id", b"index", b"row", b"name", b"label"];

/// The separator and the labels are judged from this many lines.
const JUDGED_LINES: usize = 64;

/// The first lines of a table.
pub(super) struct Sample<'a> {
    pub lines: &'a [&'a [u8]],
    /// The number in the file of the first one.
    pub first_line: u64,
    /// Whether they are all of it.
    pub is_whole: bool,
}

/// The indices are those of lines in the sample.
#[derive(Default)]
pub(super) struct Layout {
    pub numbers: Numbers,
    pub first_row: usize,
    /// The lines above the rows that are numbers, or a header that fits.
    pub understood: Vec<usize>,
    /// The fields before the first cell of each row.
    pub margin: usize,
    /// Whether the last of those is a label.
    pub has_labels: bool,
    /// Whether rows end early, which leaves the rest of them dead.
    pub is_ragged: bool,
    /// The most fields in a row.
    pub width: u64,
    /// Where a header names the columns as coordinates.
    pub coordinates: Option<usize>,
    /// A first row or column that counts up like labels, but that is read as cells.
    pub counter: Option<Counter>,
    /// Whether the labels are numbers under no header.
    pub has_bare_labels: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Counter {
    Row,
    Column,
}

/// The lines at the top that may be numbers above the rows.
fn leading_numbers(lines: &[&[u8]], syntax: &mut Syntax<'_>) -> Vec<(usize, Vec<u64>)> {
    let mut found = Vec::new();
    let mut room = Numbers::MOST;
    let mut has_rows = false;
    for (index, line) in lines.iter().map(|line| trim(line)).enumerate() {
        match Numbers::of_line(line) {
            Some(numbers) if numbers.len() <= room && !has_rows => {
                room -= numbers.len();
                found.push((index, numbers));
            }
            _ if syntax.separator_of(line).is_none() => {}
            _ if found.is_empty() && (is_comment(line) || is_border(line)) => {}
            _ => has_rows = true,
        }
        if has_rows {
            break;
        }
    }
    if !has_rows {
        found.pop();
    }
    if found.iter().flat_map(|(_, numbers)| numbers).all(|&number| number <= 1) {
        found.clear();
    }
    found
}

/// The separator that the most `lines` use. Those that say little decide only among themselves.
pub(super) fn vote(lines: &[&[u8]], syntax: &mut Syntax<'_>) -> Option<Separator> {
    let mut votes = Vec::<(Separator, [usize; 4])>::new();
    for (index, line) in lines.iter().map(|line| trim(line)).enumerate() {
        if votes.iter().any(|vote| vote.1[0] == JUDGED_LINES) {
            break;
        }
        let Some(separator) = syntax.separator_of(line) else { continue };
        let weakness = if is_comment(line) || is_border(line) {
            2
        } else {
            usize::from(line.len() == 1 || line == b"1.")
        };
        let at = votes.iter().position(|vote| vote.0 == separator).unwrap_or(votes.len());
        if at == votes.len() {
            votes.push((separator, [0; 4]));
        }
        votes[at].1[weakness] += 1;
        votes[at].1[3] = index;
    }
    votes.into_iter().max_by_key(|vote| vote.1).map(|vote| vote.0)
}

/// Finds the layout, and sets `syntax` to go with it.
pub(super) fn find(sample: &Sample<'_>, syntax: &mut Syntax<'_>) -> Result<Layout> {
    let no_rows = || {
        let error = Error::invalid("it has no rows of cells, such as `0,1,1` or `.##`");
        error.with_remedy(Remedy::NameAlive)
    };
    let numbers = leading_numbers(sample.lines, syntax);
    let start = numbers.last().map_or(0, |(index, _)| index + 1);
    let below = &sample.lines[start..];
    let separator = vote(below, syntax).ok_or_else(no_rows)?;
    syntax.adopt(separator, below);

    let mut survey = Survey { sample, syntax, rows: Vec::new(), layout: Layout::default() };
    survey.find_rows(start).ok_or_else(no_rows)?;
    survey.take_numbers(numbers);
    survey.take_header_and_labels();
    survey.take_blanks()?;
    Ok(survey.layout)
}

struct Survey<'a, 'b> {
    sample: &'a Sample<'a>,
    syntax: &'a mut Syntax<'b>,
    /// The indices of the rows, of which there is at least one.
    rows: Vec<usize>,
    layout: Layout,
}

impl Survey<'_, '_> {
    fn kind(&mut self, index: usize) -> Kind {
        self.syntax.kind(self.sample.lines[index])
    }

    fn filled(&mut self, index: usize) -> Vec<Vec<u8>> {
        self.syntax.filled(self.sample.lines[index])
    }

    /// The number of fields that are not empty.
    fn width(&mut self, index: usize) -> u64 {
        self.syntax.count(self.sample.lines[index]).1
    }

    /// Finds the rows from line `start` on. If they have just one sign, spaces separate nothing.
    fn find_rows(&mut self, start: usize) -> Option<()> {
        let below = &self.sample.lines[start..];
        let separator = self.syntax.separator;
        if separator == Separator::Spaces {
            let is_row = |line: &&[u8]| self.syntax.kind(line) == Kind::Row;
            let rows: Vec<_> = below.iter().copied().filter(is_row).collect();
            self.syntax.adopt(Separator::None, below);
            let is_digit = matches!(self.syntax.values[..], [Value::Number(_)]);
            let widths: Vec<_> = rows.iter().map(|row| self.syntax.filled(row).len()).collect();
            let is_even = widths.iter().all(|&width| width == widths[0]);
            let is_spaced = is_digit && is_even && self.syntax.alive.is_none()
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

    /// Gives to the rows those of the `leading` lines that are more like them than like their size.
    fn take_numbers(&mut self, mut leading: Vec<(usize, Vec<u64>)>) {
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
        let is_used = |field: &Vec<u8>| self.syntax.values.contains(&Value::of(field));
        let has_only_cells = fields.iter().all(|field| is_used(field) || is_bit(field));
        let has_spaces = trim(self.sample.lines[index]).contains(&b' ');
        if self.syntax.separator == Separator::None && has_spaces && !has_only_cells {
            return false;
        }
        if own_width != width {
            let has_one_sign = matches!(self.syntax.values[..], [only] if only.is_live());
            let may_be_short =
                (self.syntax.is_drawing() || has_one_sign) && fields.iter().all(is_used);
            let is_size = numbers.values.contains(&width) && width > 1;
            return may_be_short && !is_size || own_width + 1 == width && counts_up(&fields);
        }
        let height = self.rows.len() as u64;
        let fits =
            |size: (u64, u64)| size.0 == width && (size.1 == height || !self.sample.is_whole);
        let is_size = numbers.sizes().any(fits) && !numbers.values.contains(&0);
        has_only_cells || !is_size || self.has_several_values(0, 0)
    }

    /// Whether the rows from `top` on have more than one live value from their field `left` on.
    fn has_several_values(&mut self, top: usize, left: usize) -> bool {
        let mut live = None;
        (top..self.rows.len()).any(|row| {
            let fields = self.filled(self.rows[row]);
            let values = fields.iter().skip(left).map(|field| Value::of(field));
            values.filter(|value| value.is_live()).any(|value| *live.get_or_insert(value) != value)
        })
    }

    /// Numbers that count up are labels unless the cells have several values too.
    fn take_header_and_labels(&mut self) {
        let header = self.take_header_from_rows().or_else(|| self.text_above_rows());
        let first = self.rows[0];
        let lines = self.sample.lines;
        let margin = self.rows.iter().map(|&row| self.syntax.indent(lines[row])).min().unwrap_or(0);

        let mut has_labels = header.is_some_and(|header| self.announces_labels(header, margin));
        has_labels |= self.starts_with_words(header.is_some());
        let is_numbered = !has_labels && self.rows_count_up(0);
        if is_numbered && self.has_several_values(0, 1) {
            self.layout.counter.get_or_insert(Counter::Column);
        } else {
            has_labels |= is_numbered;
        }
        self.layout.margin = margin + usize::from(has_labels);
        self.layout.has_labels = has_labels;
        self.layout.first_row = first;
        self.layout.coordinates = (0..first).find(|&index| column_order(lines[index]).is_some());

        let header = header.filter(|&header| self.fits(header));
        self.layout.has_bare_labels = is_numbered && has_labels && header.is_none();
        if let Some(header) = header {
            let borders: Vec<_> = (0..first).filter(|&i| self.kind(i) == Kind::Border).collect();
            self.layout.understood.extend(borders.into_iter().chain([header]));
        }
    }

    /// Takes away the first row if it numbers or names the columns.
    fn take_header_from_rows(&mut self) -> Option<usize> {
        let [first, second, ..] = self.rows[..] else { return None };
        let fields = self.filled(first);
        let has_corner = Value::of(&fields[0]) == Value::Word;
        let numbers = &fields[usize::from(has_corner)..];
        let has_labels = has_corner || self.width(first) + 1 == self.width(second);
        let is_letter = |field: &Vec<u8>| matches!(field[..], [byte] if byte.is_ascii_alphabetic());
        let is_numeric = self.filled(second).iter().all(|field| field[0].is_ascii_digit());
        let is_header = if !counts_up(numbers) {
            is_numeric && fields.iter().all(is_letter) && self.is_list_of_names(&fields)
        } else if has_labels || numbers.len() < 3 {
            let has_signs = self.filled(second).iter().all(|field| Value::of(field).is_sign());
            has_labels || has_signs && self.syntax.separator != Separator::None
        } else {
            let left = usize::from(self.rows_count_up(1));
            let is_doubtful = self.has_several_values(1, left);
            self.layout.counter = is_doubtful.then_some(Counter::Row);
            !is_doubtful
        };
        is_header.then(|| self.rows.remove(0))
    }

    fn text_above_rows(&mut self) -> Option<usize> {
        let start = self.layout.understood.last().map_or(0, |last| last + 1);
        (start..self.rows[0]).rfind(|&index| self.kind(index) == Kind::Text)
    }

    /// Whether a header has a corner above the first field of the rows.
    fn announces_labels(&mut self, header: usize, margin: usize) -> bool {
        let line = self.sample.lines[header];
        let fields = self.syntax.head(line);
        let Some([corner, next, ..]) = fields.get(margin..) else { return false };
        let names = self.filled(header);
        let is_quoted = matches!(trim(line), [b'"', .., b'"']);
        match self.width(self.rows[0]).checked_sub(self.width(header)) {
            _ if self.syntax.separator == Separator::None => false,
            _ if corner.is_empty() => !next.is_empty(),
            Some(0) if counts_up(&names[1..]) && Value::of(corner) == Value::Word => true,
            Some(0) => LABEL_NAMES.iter().any(|name| name.eq_ignore_ascii_case(corner)),
            Some(1) => is_quoted || counts_up(&names),
            _ => false,
        }
    }

    /// Whether most rows start with a word. In a single row under no header, that is a slip.
    fn starts_with_words(&mut self, has_header: bool) -> bool {
        let mut words = 0;
        let rows = &self.rows[..self.rows.len().min(JUDGED_LINES)];
        for &row in rows {
            let fields = self.syntax.filled(self.sample.lines[row]);
            words += usize::from(!self.syntax.is_cell(&fields[0]));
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
        let has_width = all == fields && filled < width
            || filled == width
            || self.layout.has_labels && filled + 1 == width;
        let is_numbered = counts_up(&names) || counts_up(&names[1..]);
        has_width && (is_numbered || self.is_list_of_names(&names))
    }

    fn is_list_of_names(&self, fields: &[Vec<u8>]) -> bool {
        let is_new =
            |(index, field): (_, &Vec<u8>)| !fields[..index].contains(field) && !is_bit(field);
        self.syntax.separator != Separator::None && fields.iter().enumerate().all(is_new)
    }

    /// Blanks are dead cells among cells of one sign, if the caller has named it, and in a drawing
    /// whose rows differ in length without them.
    fn take_blanks(&mut self) -> Result<()> {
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
        let is_blank = |field: &Vec<u8>| trim(field).is_empty();
        let mut first_indent = None;
        let gap = self.rows.iter().find(|&&row| {
            let fields = self.syntax.head(self.sample.lines[row]);
            let indent = fields.iter().take_while(|field| is_blank(field)).count();
            let end = fields.iter().rposition(|field| !is_blank(field)).unwrap_or(indent);
            indent != *first_indent.get_or_insert(indent)
                || fields[indent..end].iter().any(is_blank)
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

fn is_bit(field: &[u8]) -> bool {
    field[0].is_ascii_digit() && matches!(Value::of(field), Value::Number(0.0 | 1.0))
}
