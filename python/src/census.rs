//! Censuses, as dictionaries with the fields of Python's dataclasses.

use std::path::PathBuf;
use std::sync::mpsc::channel;

use lifegrid::{Census, Control, Output, Search, SearchReport, Symmetry};
use pyo3::prelude::*;

use crate::error::exception;
use crate::handle::Handle;
use crate::job::{self, Straggler};

/// The apgcode, name, count, share and first soup.
type Tally = (String, Option<String>, u64, f64, Option<String>);

#[derive(Default, IntoPyObject)]
pub struct Counts {
    tallies: Vec<Tally>,
    soups: u64,
    unsettled: u64,
    longest_lived: Vec<(String, u64)>,
}

impl From<Census> for Counts {
    fn from(census: Census) -> Self {
        let tallies = census.tallies().into_iter().map(|it| {
            (it.apgcode.clone(), it.name.clone(), it.count, census.share(it), it.first_soup.clone())
        });
        Self { tallies: tallies.collect(), ..Self::default() }
    }
}

impl From<SearchReport> for Counts {
    fn from(SearchReport { census, soups, unsettled, longest_lived, .. }: SearchReport) -> Self {
        Self { soups, unsettled, longest_lived, ..census.into() }
    }
}

/// The exception that interrupts it has the `counts` so far.
#[pyfunction]
pub fn census(
    py: Python<'_>,
    soups: u64,
    first: u64,
    seed: &str,
    symmetry: &str,
    rule: &str,
    per_soup: Option<PathBuf>,
) -> PyResult<Counts> {
    let control = Control::new();
    let search = Search::new(soups)
        .first(first)
        .seed(seed)
        .symmetry(symmetry.parse().map_err(exception)?)
        .rule(rule.parse().map_err(exception)?)
        .control(control.clone());
    let (sender, reports) = channel();
    let work = move || {
        let report = search.execute(per_soup.map(Output::create).transpose()?, |_| {})?;
        let _nobody_may_be_waiting = sender.send(report);
        Ok(())
    };
    let outcome = job::run_watched(py, &control, Straggler::Await, |_| Ok(()), work);
    match (outcome, reports.try_recv().map(Counts::from)) {
        (Ok(()), counts) => Ok(counts.unwrap_or_default()),
        (Err(error), Ok(counts)) => error.value(py).setattr("counts", counts).and(Err(error)),
        (Err(error), Err(_)) => Err(error),
    }
}

#[pyfunction]
pub fn soup(name: &str, symmetry: &str, rule: &str) -> PyResult<Handle> {
    let make = || {
        let mut soup = symmetry.parse::<Symmetry>()?.soup(name)?;
        soup.set_rule(rule.parse()?);
        Ok(Handle::new(soup))
    };
    make().map_err(exception)
}
