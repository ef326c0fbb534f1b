//! Lists that name the fields of each cell, in a header or as the keys of objects, and that may say
//! more of it than x and y.

use std::collections::BTreeMap;
use std::convert::Infallible;

use super::table::Splitter;
use super::text::{integer, trim, unquote};
use super::value::Value;
use crate::error::{Error, Result, quote};

/// No more fields than this are told apart.
const MOST_FIELDS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    X,
    Y,
    State,
    Time,
    Label,
    Other,
}

impl Role {
    /// `name` is in lower case.
    fn of(name: &str) -> Self {
        match name {
            "x" | "col" | "column" => Self::X,
            "y" | "row" => Self::Y,
            "alive" | "is_alive" | "isalive" | "live" | "state" | "status" | "value" => Self::State,
            "generation" | "gen" | "step" | "t" | "time" | "tick" | "frame" => Self::Time,
            "" | "id" | "index" | "name" | "label" => Self::Label,
            _ => Self::Other,
        }
    }
}

/// The roles of the words of a line, whatever separates them.
fn roles(line: &[u8]) -> Vec<Role> {
    let line = String::from_utf8_lossy(line).to_lowercase();
    let words = line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.take(MOST_FIELDS).map(Role::of).collect()
}

/// Whether a line names just two columns of coordinates, and if so whether y comes first.
pub(super) fn column_order(line: &[u8]) -> Option<bool> {
    match roles(line)[..] {
        [Role::X, Role::Y] => Some(false),
        [Role::Y, Role::X] => Some(true),
        _ => None,
    }
}

/// A key or a field of a header as [`Record`] takes it.
pub(super) fn name(field: &[u8]) -> String {
    String::from_utf8_lossy(unquote(field)).to_lowercase()
}

/// Whether exactly one of the `names` is x, and one is y.
pub(super) fn name_a_cell(names: &[String]) -> bool {
    [Role::X, Role::Y].map(|role| names.iter().filter(|it| Role::of(it) == role).count()) == [1, 1]
}

fn whole_number(field: &[u8]) -> Option<i64> {
    str::from_utf8(field).ok().and_then(integer)
}

/// Takes the named fields of one cell after another.
#[derive(Default)]
pub(super) struct Record {
    x: Option<i64>,
    y: Option<i64>,
    is_dead: bool,
    /// The first generation that was named.
    time: Option<Vec<u8>>,
    /// For each field that is not read, whether it has been dead, alive, and anything else.
    unread: BTreeMap<String, [bool; 3]>,
}

impl Record {
    pub fn field(&mut self, name: &str, field: &[u8]) -> Result<()> {
        let fault = |what| Error::invalid(format!("{} under {} {what}", quote(field), quote(name)));
        let state = || match Value::of(field) {
            Value::Number(0.0) | Value::Dead(_) => Some(false),
            Value::Number(1.0) | Value::Live(_) => Some(true),
            _ => None,
        };
        match Role::of(name) {
            role @ (Role::X | Role::Y) => {
                let number = whole_number(field).ok_or_else(|| fault("is not a whole number"))?;
                let slot = if role == Role::X { &mut self.x } else { &mut self.y };
                if slot.replace(number).is_some() {
                    return Err(fault("is a second value for that coordinate"));
                }
            }
            Role::State => {
                self.is_dead |= !state().ok_or_else(|| fault("is no state; use 0 and 1"))?;
            }
            Role::Time if self.time.get_or_insert_with(|| field.into()) != field => {
                return Err(fault("is a second generation; keep the cells of only one"));
            }
            Role::Other if self.unread.len() < MOST_FIELDS => {
                self.unread.entry(name.into()).or_default()[state().map_or(2, usize::from)] = true;
            }
            _ => {}
        }
        Ok(())
    }

    /// Ends a cell, and returns its x and y if it is alive.
    pub fn end(&mut self) -> Result<Option<(i64, i64)>> {
        let place = self.x.take().zip(self.y.take());
        let place = place.ok_or_else(|| Error::invalid("a cell lacks its x or its y"))?;
        Ok((!std::mem::take(&mut self.is_dead)).then_some(place))
    }

    /// Fails if a field that was not read may say which of the cells are alive.
    pub fn check(&self) -> Result<()> {
        let Some((name, _)) = self.unread.iter().find(|(_, seen)| **seen == [true, true, false])
        else {
            return Ok(());
        };
        Err(Error::invalid(format!(
            "{} has only two states; name it `alive` if those are the cells', or else remove it",
            quote(name)
        )))
    }
}

/// The columns of a list that has more than two.
pub(super) struct Columns {
    pub names: Vec<String>,
    separator: u8,
    splitter: Splitter,
}

impl Columns {
    /// Columns whose names are yet to be checked.
    fn split_like(line: &[u8]) -> Self {
        let separator = b";\t|,".iter().copied().find(|byte| line.contains(byte)).unwrap_or(b' ');
        let mut columns = Self { names: Vec::new(), separator, splitter: Splitter::default() };
        columns.names = columns.fields(line).iter().map(|field| name(field)).collect();
        columns
    }

    /// The columns that a trimmed line names, if the `next` one that is no comment bears that out.
    pub fn of_header(line: &[u8], next: Option<&[u8]>) -> Option<Self> {
        // A splitter is too slow to build for each line of a long preamble.
        roles(line).iter().find(|&&role| role == Role::X)?;
        let mut columns = Self::split_like(trim(line.strip_prefix(b"#").unwrap_or(line)));
        if !name_a_cell(&columns.names) {
            return None;
        }
        let width = next.map(|next| columns.fields(next).len());
        // R gives its column of labels no name.
        if line.starts_with(b"\"") && width == Some(columns.names.len() + 1) {
            columns.names.insert(0, String::new());
        }
        // Words between spaces are as likely a title.
        let fits = columns.separator != b' ' || width == Some(columns.names.len());
        let is_comment = line.starts_with(b"#");
        let has_row = next.map_or(!is_comment, |next| {
            columns.row(next).is_some() || !is_comment && columns.is_damaged(next)
        });
        (columns.names.len() > 2 && fits && has_row).then_some(columns)
    }

    /// The columns of a list with no header, if its first two lines are each a pair and a word.
    pub fn of_rows(line: &[u8], next: &[u8]) -> Option<Self> {
        line.first().filter(|first| matches!(first, b'0'..=b'9' | b'-'))?;
        let names = ["x", "y", ""].map(String::from).into();
        let mut columns = Self { names, ..Self::split_like(line) };
        let mut has_word = |line| matches!(columns.row(line).as_deref(), Some([_, _, word]) if Value::of(word) == Value::Word);
        (has_word(line) && has_word(next)).then_some(columns)
    }

    /// Whether a line that is no [row](Self::row) has a field for each column, and is not all words.
    pub fn is_damaged(&mut self, line: &[u8]) -> bool {
        let fields = self.fields(line);
        fields.len() == self.names.len() && fields.iter().any(|it| whole_number(it).is_some())
    }

    /// The fields of a line, if it has x and y in their columns, and no number beyond the last.
    pub fn row(&mut self, line: &[u8]) -> Option<Vec<Vec<u8>>> {
        let fields = self.fields(line);
        let is_number =
            |index| fields.get(index).is_some_and(|it: &Vec<u8>| whole_number(it).is_some());
        let mut names = self.names.iter().enumerate();
        let has_place =
            names.all(|(index, it)| !matches!(Role::of(it), Role::X | Role::Y) || is_number(index));
        (has_place && !(self.names.len()..fields.len()).any(is_number)).then_some(fields)
    }

    /// The first fields of a line, without empty ones at its end.
    fn fields(&mut self, line: &[u8]) -> Vec<Vec<u8>> {
        let mut fields = Vec::new();
        let Ok(()) = self.splitter.split::<Infallible>(line, self.separator, |field| {
            if fields.len() < MOST_FIELDS && (self.separator != b' ' || !field.is_empty()) {
                fields.push(unquote(field).to_vec());
            }
            Ok(())
        });
        while fields.pop_if(|field| field.is_empty()).is_some() {}
        fields
    }
}
