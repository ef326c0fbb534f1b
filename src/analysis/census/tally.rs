//! The counts of a census, and their CSV.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytes;

use super::growth::UNNAMED;
use crate::error::{Error, Result, quote};
use crate::file::open;
use crate::format::read_whole;
use crate::object::apgcode::is_code;
use crate::system::Ranks;

const COLUMNS: [&str; 5] = ["apgcode", "name", "count", "share", "first_soup"];
const LARGEST_FILE: u64 = 1 << 30;

/// How often each kind of object was found. See [`Simulation::census`](crate::Simulation::census)
/// and [`Search`](crate::Search).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Census {
    tallies: BTreeMap<String, Tally>,
    total: u64,
}

/// One row of a [`Census`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// Catagolue's name for the object, such as `xs4_33`.
    pub apgcode: String,
    /// Its common name, if it is one of the best known.
    pub name: Option<String>,
    /// How many there are.
    pub count: u64,
    /// In a search, the name of the first soup that left one.
    pub first_soup: Option<String>,
}

impl Census {
    /// The rows, commonest first.
    pub fn tallies(&self) -> Vec<&Tally> {
        let mut tallies: Vec<_> = self.tallies.values().collect();
        tallies.sort_by_key(|tally| Reverse(tally.count));
        tallies
    }

    /// How many objects have this `apgcode`.
    pub fn count(&self, apgcode: &str) -> u64 {
        self.tallies.get(apgcode).map_or(0, |tally| tally.count)
    }

    /// How many objects there are.
    pub fn total(&self) -> u64 {
        self.total
    }

    /// The part of all objects that a `tally` has, from 0 to 1.
    pub fn share(&self, tally: &Tally) -> f64 {
        tally.count as f64 / self.total as f64
    }

    /// Adds the counts of another, such as that of other soups.
    pub fn add(&mut self, other: Self) -> Result<()> {
        other.tallies.into_values().try_for_each(|tally| self.add_tally(tally))
    }

    pub(crate) fn add_tally(&mut self, tally: Tally) -> Result<()> {
        let total = self.total.checked_add(tally.count);
        self.total = total.ok_or_else(|| Error::invalid("the counts add up to 2^64 or more"))?;
        if let Some(own) = self.tallies.get_mut(&tally.apgcode) {
            own.count += tally.count;
            own.name = own.name.take().or(tally.name);
            // Of two names with one seed, the shorter has the lower number.
            let soups = own.first_soup.take().into_iter().chain(tally.first_soup);
            own.first_soup = soups.min_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        } else if tally.count > 0 {
            self.tallies.insert(tally.apgcode.clone(), tally);
        }
        Ok(())
    }

    /// Writes the CSV of `apgcode,name,count,share,first_soup`.
    pub fn write(&self, out: impl Write) -> Result<()> {
        let mut rows = csv::Writer::from_writer(out);
        rows.write_record(COLUMNS).map_err(io_error)?;
        for tally @ Tally { apgcode, name, count, first_soup } in self.tallies() {
            let [name, soup] = [name, first_soup].map(|text| text.as_deref().unwrap_or_default());
            let [count, share] = [count.to_string(), self.share(tally).to_string()];
            rows.write_record([apgcode, name, &count, &share, soup]).map_err(io_error)?;
        }
        Ok(rows.flush()?)
    }

    /// Reads such a CSV. It needs only the columns `apgcode` and `count`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let load = || Self::parse(&read_whole(open(path, &Ranks::default())?, LARGEST_FILE)?);
        load().map_err(|error| error.in_file(path.display()))
    }

    pub(crate) fn parse(text: &[u8]) -> Result<Self> {
        let mut rows = csv::ReaderBuilder::new()
            .trim(csv::Trim::All)
            .flexible(true)
            .from_reader(DecodeReaderBytes::new(text));
        let header = rows.headers().map_err(Error::invalid)?;
        let columns =
            COLUMNS.map(|name| header.iter().position(|it| it.eq_ignore_ascii_case(name)));
        let [Some(apgcode), name, Some(count), _, first_soup] = columns else {
            let cause = "its first line must name the columns apgcode and count, between commas";
            return Err(Error::invalid(cause));
        };
        let mut census = Self::default();
        for row in rows.records() {
            let row = row.map_err(Error::invalid)?;
            let text = |column: Option<usize>| {
                let text =
                    column.and_then(|column| row.get(column)).filter(|text| !text.is_empty());
                text.map(|text| check_text(text).map(|()| text.to_owned())).transpose()
            };
            let mut add = || {
                let [apgcode, count] = [apgcode, count].map(|it| row.get(it).unwrap_or_default());
                let is_plain =
                    apgcode.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-".contains(&it));
                if !(is_plain && is_code(apgcode.as_bytes()) || apgcode == UNNAMED) {
                    return Err(Error::invalid(format!("{} is not an apgcode", quote(apgcode))));
                }
                let count = count.parse().map_err(|_| {
                    Error::invalid(format!("the count {} is not a whole number", quote(count)))
                })?;
                census.add_tally(Tally {
                    apgcode: apgcode.into(),
                    name: text(name)?,
                    count,
                    first_soup: text(first_soup)?,
                })
            };
            if row.iter().any(|field| !field.is_empty()) {
                add().map_err(|error| {
                    error.at_line(row.position().map_or(0, csv::Position::line))
                })?;
            }
        }
        Ok(census)
    }
}

/// The failure of a CSV writer's stream, as it was.
pub(crate) fn io_error(error: csv::Error) -> Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error.into(),
        other => io::Error::other(format!("{other:?}")).into(),
    }
}

/// Refuses `text` that would not stay text in a CSV or on a terminal.
pub(crate) fn check_text(text: &str) -> Result<()> {
    if text.starts_with(['=', '+', '-', '@'])
        || text.starts_with(char::is_whitespace)
        || text.contains(char::is_control)
    {
        return Err(Error::invalid(format!(
            "{} must not have control characters, nor start with a blank or as a spreadsheet's formula \
             does, with =, +, - or @",
            quote(text)
        )));
    }
    Ok(())
}
