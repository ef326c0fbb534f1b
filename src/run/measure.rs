//! The columns that statistics and sweeps may have besides the population.

use std::fmt::{self, Display};
use std::str::FromStr;

use crate::engine::Changes;
use crate::error::{Error, Result};
use crate::system::Ranks;

/// A count of [`Changes`], as a column of a CSV. It prints as its name, and parses from that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Measure {
    /// The cells that were born in the one generation before a row.
    Births,
    /// Those that died in it.
    Deaths,
}

impl Display for Measure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Births => "births",
            Self::Deaths => "deaths",
        })
    }
}

impl FromStr for Measure {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().to_ascii_lowercase().as_str() {
            "births" => Ok(Self::Births),
            "deaths" => Ok(Self::Deaths),
            _ => Err(Error::invalid(
                "expected births, deaths or births,deaths; the population is always there",
            )),
        }
    }
}

/// Some measures in order, each once. They print as their names, each after a comma.
#[derive(Clone, Debug, Default)]
pub(super) struct Measures(Vec<Measure>);

impl Measures {
    pub fn new(measures: impl IntoIterator<Item = Measure>) -> Self {
        let mut distinct = Vec::new();
        for measure in measures {
            distinct.extend(Some(measure).filter(|it| !distinct.contains(it)));
        }
        Self(distinct)
    }

    /// Adds those that a CSV with this `header` has, on any of the `ranks`. This is collective.
    pub fn keep_those_of(&mut self, header: &[String], ranks: &Ranks) {
        let all = [Measure::Births, Measure::Deaths];
        let are_there = ranks.any(all.map(|measure| header.contains(&measure.to_string())));
        let kept = all.into_iter().zip(are_there).filter(|it| it.1).map(|it| it.0);
        *self = Self::new(self.0.iter().copied().chain(kept));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Their values, each after a comma. They are empty if the `changes` are unknown.
    pub fn fields(&self, changes: Option<Changes>) -> impl Display {
        Fields(&self.0, changes)
    }
}

impl Display for Measures {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|measure| write!(out, ",{measure}"))
    }
}

struct Fields<'a>(&'a [Measure], Option<Changes>);

impl Display for Fields<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|measure| {
            out.write_str(",")?;
            self.1.map_or(Ok(()), |changes| match measure {
                Measure::Births => changes.births.fmt(out),
                Measure::Deaths => changes.deaths.fmt(out),
            })
        })
    }
}
