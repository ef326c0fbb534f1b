//! A CSV of generation and population, which grows as the run goes.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::ops::Range;

use super::growing_csv::GrowingCsv;
use super::observer::already_used;
use super::{Event, Observer, Sample, Sampling, Start};
use crate::cells::mix;
use crate::error::Result;
use crate::file::Output;

const HEADER: &str = "generation,population";

/// Writes `generation,population` rows as the run goes, at least about once a second.
///
/// A run that continues from a checkpoint keeps the rows before it. Any other run keeps the file that
/// it replaces as a [backup](Output::backup_path) until its end. If the file is removed on the
/// way, this fails at the next checkpoint or at the end, and the rows are
/// [kept](crate::Error::kept_file) elsewhere. See [`Run`](super::Run) for an example.
#[derive(Debug)]
pub struct Statistics {
    every: u64,
    is_file: bool,
    /// Taken at the start.
    output: Option<Output>,
    /// `None` before the start, and on every rank but the leader.
    csv: Option<GrowingCsv>,
    written: Tally,
}

/// What tells some rows from those of any other run.
#[derive(Debug, Default)]
struct Tally {
    rows: u64,
    hash: u64,
    /// The last row's generation, and the hash of the rows before it.
    last: (u64, u64),
}

impl Tally {
    fn add(&mut self, generation: u64, population: u128) {
        self.rows += 1;
        self.last = (generation, self.hash);
        self.hash = mix(self.hash ^ population as u64).wrapping_add(generation);
    }

    /// No row is later than `generation`.
    fn hash_before(&self, generation: u64) -> u64 {
        let (last, earlier) = self.last;
        if last < generation { self.hash } else { earlier }
    }
}

impl Statistics {
    /// Records every generation to `output`, which cannot be compressed.
    pub fn new(output: Output) -> Result<Self> {
        GrowingCsv::check(&output, "statistics")?;
        let is_file = output.target().is_some();
        Ok(Self { every: 1, is_file, output: Some(output), csv: None, written: Tally::default() })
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
        if !start.simulation.ranks().is_leader() {
            return Ok(());
        }
        let earlier = start.resumed().map(|resumed| rows_before(resumed, &output));
        let csv = GrowingCsv::start(output, start.control(), earlier.is_some(), |rows| {
            writeln!(rows, "{HEADER}")?;
            earlier.into_iter().flatten().try_for_each(|(generation, population)| {
                self.written.add(generation, population);
                writeln!(rows, "{generation},{population}")
            })
        });
        self.csv = Some(csv?);
        Ok(())
    }

    fn observe(&mut self, sample: &Sample<'_>) -> Result<()> {
        let population = sample.population();
        self.written.add(sample.generation(), population);
        self.with_csv(|csv| {
            csv.write(|rows| writeln!(rows, "{},{population}", sample.generation()))
        })
    }

    fn notify(&mut self, event: &Event<'_>) -> Result<()> {
        match event {
            // The first row takes no stepping, and is not worth an earlier file's place.
            Event::Paused if self.written.rows <= 1 => self.with_csv(GrowingCsv::flush),
            Event::Paused => self.with_csv(GrowingCsv::show),
            Event::Saving => self.with_csv(GrowingCsv::sync),
            _ => Ok(()),
        }
    }

    fn bookmark(&self, generations: Range<u64>) -> Option<u64> {
        let mut stored = Tally::default();
        let tally = match &self.output {
            _ if !self.is_file => return None,
            Some(output) => {
                let rows = rows_before(generations.end, output);
                rows.for_each(|(generation, population)| stored.add(generation, population));
                &stored
            }
            None => &self.written,
        };
        Some(mix(tally.hash_before(generations.end) ^ mix(self.every)))
    }

    fn finish(&mut self) -> Result<()> {
        self.with_csv(GrowingCsv::finish)
    }
}

/// The rows before the generation `end` in the file that `output` will replace.
fn rows_before(end: u64, output: &Output) -> impl Iterator<Item = (u64, u128)> + use<> {
    let mut old = output.target().and_then(|target| File::open(target).ok()).map(BufReader::new);
    let mut line = String::new();
    let rows = std::iter::from_fn(move || {
        line.clear();
        // A row without its line end was cut short.
        old.as_mut()?.read_line(&mut line).ok().filter(|_| line.ends_with('\n'))?;
        let fields = line.trim_end().split_once(',');
        Some(fields.and_then(|(first, second)| first.parse().ok().zip(second.parse().ok())))
    });
    rows.flatten().filter(move |&(generation, _)| generation < end)
}
