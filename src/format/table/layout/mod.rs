//! Where the cells of a table are, judged from its first lines: below any numbers and header, and
//! to the right of any labels.

mod blanks;
mod labels;
mod numbers;

use super::syntax::{Kind, Separator, Syntax, is_border};
use crate::error::{Error, Remedy, Result};
use crate::format::preamble::{Numbers, is_comment};
use crate::format::text::trim;
use crate::format::value::Value;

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
    /// The empty lines between the numbers and the first row, if nothing else is there.
    pub empty_above: u64,
    /// The most fields in a row, if blanks spell the dead cells, and otherwise 0.
    pub width: u64,
    /// Where a header names the columns as coordinates.
    pub coordinates: Option<usize>,
    /// A first row or column that looks like labels or numbers above the rows, but is read as cells.
    pub counter: Option<Counter>,
    /// Whether the rows below one that counts up have more than two values.
    pub has_several_values: bool,
    /// Whether the labels are numbers under no header.
    pub has_bare_labels: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Counter {
    Row,
    Column,
}

/// The separator that the most `lines` use. Those that say little decide only among themselves.
pub(super) fn vote(lines: &[&[u8]], syntax: &mut Syntax<'_>) -> Option<Separator> {
    let mut votes = Vec::<(Separator, [usize; 4])>::new();
    for (index, line) in lines.iter().enumerate() {
        if votes.iter().any(|vote| vote.1[0] == JUDGED_LINES) {
            break;
        }
        let Some(separator) = syntax.separator_of(line) else { continue };
        let line = trim(line);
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
    let numbers = numbers::leading(sample.lines, syntax);
    let start = numbers.last().map_or(0, |(index, _)| index + 1);
    let below = &sample.lines[start..];
    let separator = vote(below, syntax).ok_or_else(no_rows)?;
    syntax.adopt(separator, below);

    let mut survey = Survey { sample, syntax, rows: Vec::new(), layout: Layout::default() };
    survey.find_rows(start).ok_or_else(no_rows)?;
    survey.take_numbers(numbers);
    survey.take_header_and_labels()?;
    survey.refuse_underline()?;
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

    /// The first few different values of the rows from `top` on, from their field `left` on.
    fn values(&mut self, top: usize, left: usize) -> Vec<Value> {
        let mut values = Vec::new();
        for row in top..self.rows.len() {
            for field in self.filled(self.rows[row]).iter().skip(left) {
                values.extend(Some(Value::of(field)).filter(|value| !values.contains(value)));
            }
            if values.len() > 2 {
                break;
            }
        }
        values
    }

    /// Under a rule of more than two states, whether all these `fields` are among them.
    fn are_states(&self, fields: &[Vec<u8>]) -> Option<bool> {
        let states = f64::from(self.syntax.states);
        let is_state =
            |field: &Vec<u8>| matches!(Value::of(field), Value::Number(it) if it < states);
        (self.syntax.states > 2).then(|| fields.iter().all(is_state))
    }

    fn has_several_values(&mut self, top: usize, left: usize) -> bool {
        self.values(top, left).len() > 2
    }
}

fn is_bit(field: &[u8]) -> bool {
    field[0].is_ascii_digit() && matches!(Value::of(field), Value::Number(0.0 | 1.0))
}
