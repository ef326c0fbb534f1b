//! A CSV of generation and population, which grows as the run goes.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};

use super::growing_csv::GrowingCsv;
use super::observer::already_used;
use super::{Event, Observer, Sample, Sampling, Start};
use crate::error::Result;
use crate::file::Output;

const HEADER: &str = "generation,population";

/// Writes `generation,population` rows as the run goes, at least about once a second.
///
/// A run that continues from a checkpoint keeps the rows before it. If the file is removed on the
/// way, this fails at the next checkpoint or at the end, and the rows are
/// [kept](crate::Error::kept_file) elsewhere. See [`Run`](super::Run) for an example.
#[derive(Debug)]
pub struct Statistics {
    every: u64,
    /// Taken at the start.
    output: Option<Output>,
    /// `None` before the start, and on every rank but the leader.
    csv: Option<GrowingCsv>,
}

impl Statistics {
    /// Records every generation to `output`, which cannot be a `.gz`.
    pub fn new(output: Output) -> Result<Self> {
        GrowingCsv::check(&output, "statistics")?;
        Ok(Self { every: 1, output: Some(output), csv: None })
    }

    /// Records the first generation, every so many after it, and the last.
    #[must_use]
    pub fn every(self, generations: u64) -> Self {
        Self { every: generations, ..self }
    }

    fn with_csv(&mut self, act: impl FnOnce(&mut GrowingCsv) -> Result<()>) -> Result<()> {
        self.csv.as_mut().map_or(Ok(()), act)
    }
}

impl Observer for Statistics {
    fn sampling(&self) -> Sampling {
        Sampling::Population { every: self.every }
    }

    fn start(&mut self, start: &Start<'_>) -> Result<()> {
        let output = self.output.take().ok_or_else(already_used)?;
        if !start.universe().ranks().is_leader() {
            return Ok(());
        }
        let old = output.target().and_then(|target| File::open(target).ok());
        self.csv = Some(GrowingCsv::start(output, start.control(), |rows| {
            writeln!(rows, "{HEADER}")?;
            old.zip(start.resumed())
                .map_or(Ok(()), |(old, resumed)| copy_rows_before(resumed, old, rows))
        })?);
        Ok(())
    }

    fn observe(&mut self, sample: &Sample<'_>) -> Result<()> {
        let population = sample.population();
        self.with_csv(|csv| {
            csv.write(|rows| writeln!(rows, "{},{population}", sample.generation()))
        })
    }

    fn notify(&mut self, event: &Event<'_>) -> Result<()> {
        match event {
            Event::Paused => self.with_csv(GrowingCsv::flush),
            Event::Saving => self.with_csv(GrowingCsv::sync),
            _ => Ok(()),
        }
    }

    fn finish(&mut self) -> Result<()> {
        self.with_csv(GrowingCsv::sync)
    }
}

/// Copies the rows of an earlier part of the run that come before the generation `resumed`.
fn copy_rows_before(resumed: u64, old: File, rows: &mut dyn Write) -> io::Result<()> {
    let mut old = BufReader::new(old);
    let mut line = String::new();
    // A row without its line end was cut short.
    while old.read_line(&mut line).is_ok() && line.ends_with('\n') {
        let generation = line.split(',').next().and_then(|field| field.parse::<u64>().ok());
        if generation.is_some_and(|generation| generation < resumed) {
            rows.write_all(line.as_bytes())?;
        }
        line.clear();
    }
    Ok(())
}
