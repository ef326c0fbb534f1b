//! A CSV of generation and population, which grows as the run goes.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::ops::Range;

use super::growing_csv::GrowingCsv;
use super::measure::{Measure, Measures};
use super::observer::already_used;
use super::{Event, Observer, Sample, Sampling, Start};
use crate::cells::mix;
use crate::engine::Every;
use crate::error::Result;
use crate::file::Output;

const HEADER: &str = "generation,population";

/// Writes `generation,population` rows as the run goes, at least about once a second.
///
/// A run that continues from a checkpoint keeps the rows before it, and their columns. Any other run keeps the file that
/// it replaces as a [backup](Output::backup_path) until its end. If the file is removed on the
/// way, this fails at the next checkpoint or at the end, and the rows are
/// [kept](crate::Error::kept_file) elsewhere. See [`Run`](super::Run) for an example.
#[derive(Debug)]
pub struct Statistics {
    every: Every,
    measures: Measures,
    is_file: bool,
    /// Taken at the start.
    output: Option<Output>,
    /// `None` before the start, and on every rank but the leader.
    csv: Option<GrowingCsv>,
    written: Tally,
    /// The generation that the run continues from, and the measures in its earlier row.
    resumed: Option<(u64, String)>,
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
        Ok(Self {
            every: 1.into(),
            measures: Measures::default(),
            is_file,
            output: Some(output),
            csv: None,
            written: Tally::default(),
            resumed: None,
        })
    }

    /// Records the first generation, every so many after it, and the last.
    #[must_use]
    pub fn every(self, every: impl Into<Every>) -> Self {
        Self { every: every.into(), ..self }
    }

    /// Adds these columns. They are empty in the first row, unless that is generation 0.
    #[must_use]
    pub fn measure(self, measures: impl IntoIterator<Item = Measure>) -> Self {
        Self { measures: Measures::new(measures), ..self }
    }

    fn with_csv(&mut self, act: impl FnOnce(&mut GrowingCsv) -> Result<()>) -> Result<()> {
        self.csv.as_mut().map_or(Ok(()), act)
    }
}

impl Observer for Statistics {
    fn sampling(&self) -> Sampling {
        Sampling::counts(self.every, !self.measures.is_empty())
    }

    fn start(&mut self, start: &Start<'_>) -> Result<()> {
        let output = self.output.take().ok_or_else(already_used)?;
        if start.resumed().is_some() {
            let header = earlier_lines(&output).next().unwrap_or_default();
            self.measures.keep_those_of(&header, start.simulation.ranks());
        }
        if !start.simulation.ranks().is_leader() {
            return Ok(());
        }
        let earlier = start.resumed().map(|_| earlier_rows(&output, &self.measures));
        let csv = GrowingCsv::start(output, start.control(), earlier.is_some(), |rows| {
            writeln!(rows, "{HEADER}{}", self.measures)?;
            for (generation, population, fields) in earlier.into_iter().flatten() {
                if generation < start.generation() {
                    self.written.add(generation, population);
                    writeln!(rows, "{generation},{population}{fields}")?;
                } else if generation == start.generation() {
                    self.resumed = Some((generation, fields));
                }
            }
            Ok(())
        });
        self.csv = Some(csv?);
        Ok(())
    }

    fn observe(&mut self, sample: &Sample<'_>) -> Result<()> {
        let population = sample.population();
        self.written.add(sample.generation(), population);
        let generation = sample.generation();
        let Some(csv) = &mut self.csv else { return Ok(()) };
        csv.write(|rows| match self.resumed.take().filter(|it| it.0 == generation) {
            Some((_, fields)) => writeln!(rows, "{generation},{population}{fields}"),
            None => writeln!(
                rows,
                "{generation},{population}{}",
                self.measures.fields(sample.changes())
            ),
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
                let rows =
                    earlier_rows(output, &self.measures).filter(|row| row.0 < generations.end);
                rows.for_each(|(generation, population, _)| stored.add(generation, population));
                &stored
            }
            None => &self.written,
        };
        let columns = u64::from(crc32fast::hash(self.measures.to_string().as_bytes()));
        Some(mix(tally.hash_before(generations.end) ^ mix(self.every.key()) ^ columns))
    }

    fn finish(&mut self) -> Result<()> {
        self.with_csv(GrowingCsv::finish)
    }
}

/// The rows of the file that `output` will replace: each generation, its population, and the fields of
/// these `measures`, which are empty if it lacks them.
fn earlier_rows(
    output: &Output,
    measures: &Measures,
) -> impl Iterator<Item = (u64, u128, String)> + use<> {
    let mut lines = earlier_lines(output).peekable();
    let column = |name| lines.peek()?.iter().position(|it| it == name);
    let columns: Vec<_> = measures.to_string().split(',').skip(1).map(column).collect();
    lines.filter_map(move |row| {
        let field =
            |column: &Option<usize>| [",", column.and_then(|it| row.get(it)).map_or("", |it| it)];
        Some((
            row[0].parse().ok()?,
            row.get(1)?.parse().ok()?,
            columns.iter().flat_map(field).collect(),
        ))
    })
}

/// The fields of each line of that file.
fn earlier_lines(output: &Output) -> impl Iterator<Item = Vec<String>> + use<> {
    let mut old = output.target().and_then(|target| File::open(target).ok()).map(BufReader::new);
    std::iter::from_fn(move || {
        let mut line = String::new();
        // A row without its line end was cut short.
        old.as_mut()?.read_line(&mut line).ok().filter(|_| line.ends_with('\n'))?;
        Some(line.trim_end().split(',').map(String::from).collect())
    })
}
