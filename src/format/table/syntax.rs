//! Splitting the lines of a table into fields, and telling a row from any other line.

use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;

use super::separated::Splitter;
use crate::format::preamble::is_comment;
use crate::format::text::{characters, is_blank, trim, unquote};
use crate::format::value::{Alive, Value, starts_with_error_value};

/// A line is judged by this many of its first fields.
const HEAD: usize = 16;
/// The signs of a table are gathered from this many fields of each line.
const SAMPLED_FIELDS: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::format) enum Separator {
    Byte(u8),
    Spaces,
    /// Each character is a field.
    None,
}

/// In the order in which a line is tried with them.
const SEPARATORS: [Separator; 6] = [
    Separator::Byte(b';'),
    Separator::Byte(b'\t'),
    Separator::Byte(b'|'),
    Separator::Byte(b','),
    Separator::Spaces,
    Separator::None,
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Nothing but blanks and separators.
    Empty,
    Comment,
    /// A line of dashes or the like.
    Border,
    Text,
    /// A row, if perhaps a faulty one.
    Row,
}

pub(super) struct Syntax<'a> {
    pub separator: Separator,
    pub alive: Option<&'a Alive>,
    /// With more than two, numbers are cells if they are below this.
    pub states: u16,
    /// Whether a space or an empty field is a dead cell.
    pub blanks_are_dead: bool,
    /// The values of the rows. They decide whether `###` and `---` are rows.
    pub values: Vec<Value>,
    /// Common fields that are dead only because the caller has named the live one.
    other_dead: Vec<Vec<u8>>,
    /// The bytes in the first row that could not be a border.
    row_length: Option<usize>,
    /// Lines of dashes or hashes that would be rows, but do not go with the others.
    rulings: BTreeSet<Vec<u8>>,
    /// Whether most rows have no digit.
    has_signs: bool,
    splitter: Splitter,
}

impl<'a> Syntax<'a> {
    pub fn new(alive: Option<&'a Alive>, states: u16) -> Self {
        Self {
            separator: Separator::None,
            alive,
            states,
            blanks_are_dead: false,
            values: Vec::new(),
            other_dead: Vec::new(),
            row_length: None,
            rulings: BTreeSet::new(),
            has_signs: false,
            splitter: Splitter::default(),
        }
    }

    /// The first separator with which a line looks like a row.
    pub fn separator_of(&mut self, line: &[u8]) -> Option<Separator> {
        // Tabs may be the empty fields of a spreadsheet before the only sign of a row.
        let is_lone_field = line.starts_with(b"\t") && characters(trim(line)).nth(1).is_none();
        let line = trim(line);
        let start = &line[..line.len().min(1 << 12)];
        SEPARATORS.into_iter().find(|&separator| {
            self.separator = separator;
            let applies = match separator {
                Separator::Byte(b'\t') if is_lone_field => true,
                Separator::Byte(byte) => without_bars(start).contains(&byte),
                Separator::Spaces => !is_unseparated(start, self.alive, self.states),
                Separator::None => true,
            };
            let has_alive = |fields: &[Vec<u8>], alive: &Alive| {
                fields.len() > 1 && fields.iter().any(|field| alive.matches(field))
            };
            applies && {
                let fields = self.filled(start);
                let is_row = self.is_row(&fields)
                    || self.alive.is_some_and(|alive| has_alive(&fields, alive));
                is_row && (!is_hashed(line) || self.is_hashed_row(line, &fields, None))
            }
        })
    }

    /// Takes the `separator`, and learns the signs that `lines` use with it.
    pub fn adopt(&mut self, separator: Separator, lines: &[&[u8]]) {
        self.separator = separator;
        self.values.clear();
        self.other_dead.clear();
        self.rulings.clear();
        self.row_length = None;
        if self.alive.is_some() {
            self.other_dead = self.common_fields(lines);
        }
        self.has_signs = false;
        let is_row = |line: &&&[u8]| self.kind_among(line, None) == Kind::Row;
        let rows: Vec<_> = lines.iter().filter(is_row).take(HEAD).collect();
        let has_digit = |row: &&&&[u8]| row.iter().take(SAMPLED_FIELDS).any(u8::is_ascii_digit);
        self.has_signs = 2 * rows.iter().filter(has_digit).count() < rows.len();
        // A line that may be a comment or a border counts only while the signs are in doubt.
        let doubt = |line: &[u8]| match ruling_sign(line) {
            Some(sign) => 3 + u8::from(sign == b'-'),
            None if is_border(line) => 2,
            None => u8::from(is_comment(line)),
        };
        let mut rows = Vec::new();
        for level in 0..5 {
            if self.knows_values() {
                break;
            }
            let surer = rows.len();
            for (index, line) in lines.iter().enumerate().filter(|it| doubt(trim(it.1)) == level) {
                let above = lines[..index].last().copied();
                if level > 2 && self.is_ruling(line, above, &rows[..surer]) {
                    self.rulings.insert(trim(line).to_vec());
                } else if self.learn_values(line) {
                    rows.push(*line);
                }
            }
        }
    }

    /// Whether a line of dashes or hashes is no row, where the `rows` have one other sign. It is
    /// one only if it completes their rectangle, and does not underline the text `above` it.
    fn is_ruling(&mut self, line: &[u8], above: Option<&[u8]>, rows: &[&[u8]]) -> bool {
        let line = trim(line);
        let (Some(&sign), Some(first)) = (self.values.first(), rows.first()) else { return false };
        if sign == Value::of(&line[..1]) {
            return false;
        }
        let width = |row: &[u8]| characters(row.trim_ascii_end()).count();
        let is_even = rows.iter().all(|row| width(row) == width(first));
        let fits = is_even && width(trim(first)) == line.len();
        if !sign.is_live() {
            // Hashes may be the only live cells of a ragged drawing.
            return !fits && is_even && rows.len() > 1 && width(first) > 1;
        }
        let has_blanks =
            self.separator == Separator::None && rows.iter().any(|row| trim(row).contains(&b' '));
        let underlines = above.is_some_and(|text| {
            width(text) == line.len() && self.kind_among(text, None) == Kind::Text
        });
        !fits || has_blanks || underlines
    }

    /// The fields that are each a tenth or more of all in `lines`.
    fn common_fields(&mut self, lines: &[&[u8]]) -> Vec<Vec<u8>> {
        let mut counts = BTreeMap::<_, usize>::new();
        for line in lines.iter().filter(|line| !is_border(line)) {
            for field in self.filled(line) {
                *counts.entry(field).or_default() += 1;
            }
        }
        let least = (counts.values().sum::<usize>() / 10).max(2);
        counts.into_iter().filter(|&(_, count)| count >= least).map(|(field, _)| field).collect()
    }

    /// Says whether the line is a row, and so has had its values learnt.
    fn learn_values(&mut self, line: &[u8]) -> bool {
        let is_full = self.values.len() >= HEAD;
        if is_full || self.kind_among(line, None) != Kind::Row || is_ruler(&self.filled(line)) {
            return false;
        }
        let text = trim(line);
        self.row_length = self.row_length.or((!is_dashes(text)).then_some(text.len()));
        let mut values = std::mem::take(&mut self.values);
        let mut seen = [false; 256];
        self.first_fields(line, SAMPLED_FIELDS, |field| match field {
            [] => {}
            &[byte] if std::mem::replace(&mut seen[usize::from(byte)], true) => {}
            _ => {
                let value = Value::of(field);
                if !values.contains(&value) {
                    values.push(value);
                }
            }
        });
        self.values = values;
        true
    }

    fn knows_values(&self) -> bool {
        self.values.len() > 1 || matches!(self.values[..], [Value::Number(_)])
    }

    /// Whether the rows are signs side by side, so that they may end early.
    pub fn is_drawing(&self) -> bool {
        let is_number = |value: &Value| matches!(value, Value::Number(_) | Value::Missing);
        match self.separator {
            Separator::Byte(_) => false,
            Separator::Spaces => self.values.iter().all(|value| value.is_sign()),
            Separator::None => !self.values.iter().all(is_number),
        }
    }

    pub fn kind(&mut self, line: &[u8]) -> Kind {
        let values = self.knows_values().then(|| self.values.clone());
        self.kind_among(line, values.as_deref())
    }

    /// `values` are those of the table's cells, if they are known.
    fn kind_among(&mut self, line: &[u8], values: Option<&[Value]>) -> Kind {
        let line = trim(line);
        let fields = self.filled(line);
        let is_box = matches!(line, [b'+', b'-', .., b'-', b'+'])
            && self.row_length.is_some()
            && !self.values.contains(&Value::Live('+'));
        let is_border = is_border(line)
            && (is_box
                || !fields.iter().all(|field| self.is_among(field, values))
                || is_dashes(line) && self.row_length.is_some_and(|length| length != line.len()));
        if fields.is_empty() {
            Kind::Empty
        } else if self.rulings.contains(line) {
            Kind::Border
        } else if is_hashed(line) {
            if self.is_hashed_row(line, &fields, values) { Kind::Row } else { Kind::Comment }
        } else if is_comment(line) && !line.starts_with(b"#") && !self.is_cell(&fields[0]) {
            Kind::Comment
        } else if is_border {
            Kind::Border
        } else if self.is_row(&fields) && !self.is_remark(line, &fields) {
            Kind::Row
        } else {
            Kind::Text
        }
    }

    /// Whether a line that is mostly cells is still text, since it has a number that no row would:
    /// after `=` or `:`, among signs, or with a length of its own below a run of digits.
    fn is_remark(&self, line: &[u8], fields: &[Vec<u8>]) -> bool {
        let signs = fields.iter().filter(|field| Value::of(field).is_sign()).count();
        let is_number =
            |field: &Vec<u8>| field[0].is_ascii_digit() && !matches!(field[..], [b'0' | b'1']);
        let is_odd =
            self.separator == Separator::None && self.row_length.is_some_and(|it| it != line.len());
        let may_name_digit = self.alive.is_some_and(|alive| alive.numbers().next().is_some());
        fields[1..].iter().any(|field| field == b"=" || field.len() > 1 && field.ends_with(b":"))
            || (self.has_signs || is_odd)
                && !may_name_digit
                && !are_consecutive(fields)
                && 2 * signs <= fields.len()
                && fields.iter().any(is_number)
    }

    fn is_among(&self, field: &[u8], values: Option<&[Value]>) -> bool {
        self.is_cell(field) && values.is_none_or(|values| values.contains(&Value::of(field)))
    }

    /// Whether a line that starts with `#` is a row. It is if that is one of the table's `values`,
    /// as most of its fields are, or if it has nothing but `#` and the table's dead cells.
    fn is_hashed_row(&self, line: &[u8], fields: &[Vec<u8>], values: Option<&[Value]>) -> bool {
        if line.strip_prefix(b"# ").is_some_and(is_dashes) {
            return false;
        }
        let Some(values) = values else {
            let is_sign = |field: &Vec<u8>| self.is_cell(field) && !field[0].is_ascii_digit();
            return fields.iter().all(is_sign);
        };
        let ours = fields.iter().filter(|field| self.is_among(field, Some(values)));
        if values.contains(&Value::Live('#')) {
            return 2 * ours.count() > fields.len();
        }
        let dead = ours.filter(|field| !Value::of(field).is_live()).count();
        let hashes = fields.iter().filter(|field| *field == b"#").count();
        let may_have_space = self.separator == Separator::Spaces && self.is_drawing();
        let is_separated = matches!(self.separator, Separator::Byte(_)) && hashes > 1;
        let is_named = self.alive.is_some_and(|alive| alive.matches(b"#"))
            && self.row_length == Some(line.len());
        (dead > 0 || is_separated || is_named)
            && dead + hashes == fields.len()
            && (may_have_space || !line.starts_with(b"# "))
    }

    /// Whether most of a line's filled `fields` are cells, or half of them with the first.
    fn is_row(&self, fields: &[Vec<u8>]) -> bool {
        let cells = fields.iter().filter(|field| self.is_cell(field)).count();
        let tie = match (self.separator, fields.first()) {
            (_, None) => return false,
            (Separator::None, _) if fields.iter().all(|field| field[0].is_ascii_digit()) => {
                return true;
            }
            (Separator::None, _) => false,
            // A label may stand before the only sign of a row of empty fields.
            (Separator::Byte(_), _) if matches!(fields, [_, sign] if Value::of(sign).is_sign()) => {
                true
            }
            (_, Some(first)) => self.is_cell(first),
        };
        2 * cells + usize::from(tie) > fields.len()
    }

    /// Whether a field has the place of a cell, as a missing value does too.
    pub fn is_cell(&self, field: &[u8]) -> bool {
        let known = match Value::of(field) {
            Value::Word => false,
            // A letter among others is no truth value, and most digits are as likely a date.
            value if self.separator == Separator::None => {
                value.is_sign() || matches!(field, b"0" | b"1")
            }
            _ => true,
        };
        known
            || self.alive.is_some_and(|alive| alive.matches(field))
            || self.other_dead.iter().any(|dead| dead == field)
    }

    /// The first fields of a line, with the empty ones.
    pub fn head(&mut self, line: &[u8]) -> Vec<Vec<u8>> {
        let mut fields = Vec::new();
        self.first_fields(line, 4 * HEAD, |field| fields.push(field.to_vec()));
        fields
    }

    /// The first fields of a line that are not blank.
    pub fn filled(&mut self, line: &[u8]) -> Vec<Vec<u8>> {
        let mut fields = Vec::new();
        let _ = self.fields(line, |field| {
            if !trim(field).is_empty() {
                fields.push(field.to_vec());
            }
            if fields.len() < HEAD { Ok(()) } else { Err(()) }
        });
        fields
    }

    /// The number of empty fields at the start of a line.
    pub fn indent(&mut self, line: &[u8]) -> usize {
        let mut empty = 0;
        let _ = self.fields(line, |field| field.is_empty().then(|| empty += 1).ok_or(()));
        empty
    }

    /// The number of fields of a line, and how many of those are not empty.
    pub fn count(&mut self, line: &[u8]) -> (u64, u64) {
        let mut all = 0;
        let mut filled = 0;
        let Ok(()) = self.fields::<Infallible>(line, |field| {
            all += 1;
            filled += u64::from(!field.is_empty());
            Ok(())
        });
        (all, filled)
    }

    fn first_fields(&mut self, line: &[u8], mut most: usize, mut visit: impl FnMut(&[u8])) {
        let _ = self.fields(line, |field| {
            visit(field);
            most -= 1;
            if most > 0 { Ok(()) } else { Err(()) }
        });
    }

    /// Calls `visit` with each field of a line, without its quotes. Only a separator of one byte
    /// gives empty fields.
    #[inline]
    pub fn fields<E>(
        &mut self,
        line: &[u8],
        mut visit: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        let line = without_bars(without_comment(line));
        let mut visit_filled = |field: &[u8]| match unquote(field) {
            [] => Ok(()),
            field => visit(field),
        };
        match self.separator {
            Separator::Spaces if memchr::memchr(b'"', line).is_some() => {
                self.splitter.split(line, b' ', visit_filled)
            }
            Separator::Spaces => line.split(u8::is_ascii_whitespace).try_for_each(visit_filled),
            Separator::None if self.blanks_are_dead => characters(without_frame(line))
                .try_for_each(|sign| visit(if trim(sign).is_empty() { b" " } else { sign })),
            Separator::None => characters(without_frame(line)).try_for_each(|sign| {
                if trim(sign).is_empty() { Ok(()) } else { visit_filled(sign) }
            }),
            Separator::Byte(byte) => self.splitter.split(line, byte, |field| visit(unquote(field))),
        }
    }
}

/// Whether a line is a run of cells that could pass for one number, as `0110` and `.11` could.
fn is_unseparated(line: &[u8], alive: Option<&Alive>, states: u16) -> bool {
    let line = unquote(line);
    let has_only = |bytes: &[u8]| line.iter().all(|byte| bytes.contains(byte));
    let is_padded = |word: &[u8]| matches!(word, [b'0', b'0'..=b'9', ..]);
    match line {
        [_] => Value::of(line).is_sign(),
        _ if has_only(b"0123456789") && line.len() > 3 => true,
        _ if has_only(b"0123456789") && states > 2 => {
            let is_beyond = matches!(Value::of(line), Value::Number(it) if it >= f64::from(states));
            states <= 10 || is_padded(line) || is_beyond && has_only(b"01")
        }
        _ if has_only(b"0123456789") && alive.is_some_and(|alive| alive.characters().is_ok()) => {
            true
        }
        _ => has_only(b"01") || has_only(b".1") || line.split(|&byte| byte == b' ').any(is_padded),
    }
}

/// Whether a trimmed line starts with `#`, and not with a spreadsheet's error.
fn is_hashed(line: &[u8]) -> bool {
    line.starts_with(b"#") && !starts_with_error_value(line)
}

/// The sign of a trimmed line that is three or more dashes or hashes, and nothing else but spaces.
fn ruling_sign(line: &[u8]) -> Option<u8> {
    let sign = *line.first().filter(|first| b"-#".contains(first))?;
    let is_solid = line.iter().all(|&byte| byte == sign || byte == b' ');
    (is_solid && line.iter().filter(|&&byte| byte == sign).count() > 2).then_some(sign)
}

/// Whether a trimmed line could underline a title.
pub(super) fn is_dashes(line: &[u8]) -> bool {
    line.len() > 2 && line.iter().all(|&byte| byte == b'-')
}

/// Whether two or more fields are numbers that go up by one.
pub(super) fn are_consecutive(fields: &[Vec<u8>]) -> bool {
    let number = |field: &[u8]| match Value::of(field) {
        Value::Number(number) if !field[0].is_ascii_alphabetic() => Some(number),
        _ => None,
    };
    let follows =
        |pair: &[Vec<u8>]| number(&pair[0]).is_some_and(|it| Some(it + 1.0) == number(&pair[1]));
    fields.len() > 1 && fields.windows(2).all(follows)
}

/// Whether two or more fields are 0, 1, 2 and so on, or 1, 2, 3 and so on.
pub(super) fn counts_up(fields: &[Vec<u8>]) -> bool {
    are_consecutive(fields) && matches!(Value::of(&fields[0]), Value::Number(0.0 | 1.0))
}

/// Whether fields count up beyond what dead and live cells could, after any word in the corner.
fn is_ruler(fields: &[Vec<u8>]) -> bool {
    let numbers = &fields[usize::from(Value::of(&fields[0]) == Value::Word)..];
    counts_up(numbers) && numbers.last().is_some_and(|last| Value::of(last) != Value::Number(1.0))
}

/// Whether a trimmed line has only the characters that borders are drawn with.
pub(super) fn is_border(line: &[u8]) -> bool {
    line.iter().all(|&byte| b"-=+*#_|:~".contains(&byte) || is_blank(byte))
}

/// A line up to a `#` that has a space before it and words after it, unless it is a cell.
#[inline]
fn without_comment(line: &[u8]) -> &[u8] {
    let Some(at) = memchr::memchr(b'#', line) else { return line };
    let (before, after) = line.split_at(at);
    let is_comment = !trim(before).is_empty()
        && before.last().is_some_and(u8::is_ascii_whitespace)
        && !matches!(after.get(1), Some(b',' | b';' | b'|' | b'\t'))
        && !starts_with_error_value(after)
        && after.iter().any(|byte| byte.is_ascii_alphabetic() && !b"OoXx".contains(byte));
    if is_comment { before } else { line }
}

/// A row without a bar at each side.
fn without_bars(line: &[u8]) -> &[u8] {
    if let [b'|', inside @ .., b'|'] = trim(line) { inside } else { line }
}

/// A row of a drawing without the quotes or brackets around it, and any comma after them.
fn without_frame(line: &[u8]) -> &[u8] {
    let framed = trim(line);
    match framed.strip_suffix(b",").unwrap_or(framed) {
        [b'"', inside @ .., b'"'] | [b'\'', inside @ .., b'\''] | [b'[', inside @ .., b']'] => {
            inside
        }
        _ => line,
    }
}
