//! Soups of many sizes, rules, densities and seeds, into one CSV.
//!
//! The threads take [`jobs`] in order, and a thread of its own writes their rows.

mod board;
mod jobs;
mod row_start;
mod writer;

use std::fmt::Write;
use std::ops::RangeInclusive;

use rayon::prelude::*;

use self::board::Row;
use self::jobs::{Job, Soup};
use self::row_start::RowStart;
use self::writer::{Part, Writer};
use super::Run;
use super::growing_csv::GrowingCsv;
use super::jobs::{Outbox, collect};
use super::measure::{Measure, Measures};
use crate::cells as boards;
use crate::cells::Workspace;
use crate::engine::{Batch, Changes, Control, Engine, Every};
use crate::error::{Remedy, Result};
use crate::file::Output;
use crate::geometry::{Shape, Size, Topology};
use crate::rule::Rule;

const PART_BYTES: usize = 1 << 16;

/// Steps the soup of every rule, density and seed, and writes a CSV of
/// `rule,density,seed,generation,population`.
///
/// Each board is the one that [`Universe::random`](crate::Universe::random) makes. The rows come in
/// the order of those columns' values as they were given, whatever the threads.
///
/// ```
/// use lifegrid::{Output, Sweep, Topology};
///
/// # let directory = tempfile::tempdir()?;
/// # let path = directory.path().join("sweep.csv");
/// let sweep = Sweep::new("32".parse()?, Topology::Torus, 100).densities([0.0, 0.4]).seeds([1..=50]);
/// sweep.execute(Output::create(&path)?, |_boards_done| {})?;
/// let rows = std::fs::read_to_string(&path)?;
/// assert_eq!(rows.lines().nth(2), Some("B3/S23,0,2,100,0"));
/// assert_eq!(rows.lines().count(), 1 + 100);
/// # Ok::<(), lifegrid::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a sweep does nothing until it is executed"]
pub struct Sweep {
    sizes: Vec<Size>,
    topology: Topology,
    is_unbounded: bool,
    generations: u64,
    rules: Vec<Rule>,
    densities: Vec<f64>,
    seeds: Vec<RangeInclusive<u64>>,
    every: Option<Every>,
    measures: Measures,
    stop_when_stable: bool,
    engine: Engine,
    workspace: Workspace,
}

impl Sweep {
    /// A sweep of one board: B3/S23, with a density of 0.5 and the seed 1.
    pub fn new(size: Size, topology: Topology, generations: u64) -> Self {
        Self {
            sizes: vec![size],
            topology,
            is_unbounded: false,
            generations,
            rules: vec![Rule::default()],
            densities: vec![0.5],
            seeds: vec![1..=1],
            every: None,
            measures: Measures::default(),
            stop_when_stable: false,
            engine: Engine::Auto,
            workspace: Workspace::new(),
        }
    }

    /// Replaces the sizes. With several, the rows start with the columns `width,height`.
    pub fn sizes(self, sizes: impl IntoIterator<Item = Size>) -> Self {
        Self { sizes: sizes.into_iter().collect(), ..self }
    }

    /// Replaces the rules. Under one with [random updates](Rule::with_randomness), each board's seed is
    /// added to that of the updates.
    pub fn rules(self, rules: impl IntoIterator<Item = Rule>) -> Self {
        Self { rules: rules.into_iter().collect(), ..self }
    }

    /// Replaces the densities.
    pub fn densities(self, densities: impl IntoIterator<Item = f64>) -> Self {
        Self { densities: densities.into_iter().collect(), ..self }
    }

    /// Replaces the seeds by those of some ranges.
    pub fn seeds(self, ranges: impl IntoIterator<Item = RangeInclusive<u64>>) -> Self {
        Self { seeds: ranges.into_iter().collect(), ..self }
    }

    /// Steps each soup on the unbounded plane.
    pub fn unbounded(self) -> Self {
        Self { is_unbounded: true, ..self }
    }

    /// Gives a board a row for generation 0, every so many after it, and its last. Otherwise it has
    /// only the last.
    pub fn every(self, every: impl Into<Every>) -> Self {
        Self { every: Some(every.into()), ..self }
    }

    /// Adds these columns after the population.
    pub fn measure(self, measures: impl IntoIterator<Item = Measure>) -> Self {
        Self { measures: Measures::new(measures), ..self }
    }

    /// Stops each board as [`Run::stop_when_stable`] does, and adds the column `period`. That is
    /// empty except in the last row of a board that has stopped so. On the unbounded plane, spaceships
    /// that escape do not keep a soup going: it stops one period of all its objects after its
    /// [lifespan](crate::Simulation::lifespan). That takes a rule with two states and a range of 1.
    pub fn stop_when_stable(self) -> Self {
        Self { stop_when_stable: true, ..self }
    }

    /// Chooses the engine. The rows are the same with all.
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// Sets the memory budget of all boards that are stepped at once, and their working directory.
    pub fn workspace(self, workspace: Workspace) -> Self {
        Self { workspace: workspace.local(), ..self }
    }

    /// How many boards it steps.
    pub fn boards(&self) -> u128 {
        self.soups().saturating_mul(self.rules.len() as u128 * self.sizes.len() as u128)
    }

    /// The boards of one size and rule.
    fn soups(&self) -> u128 {
        let seeds = self.seeds.iter().filter(|range| !range.is_empty());
        let seeds: u128 = seeds.map(|range| u128::from(range.end() - range.start()) + 1).sum();
        seeds.saturating_mul(self.densities.len() as u128)
    }

    /// Writes the rows to `output` as they finish. A file keeps its rows after an error, and any that
    /// it replaces stays as a [backup](Output::backup_path) until the end. It cannot be
    /// compressed. A few times a second, another thread tells
    /// `progress` how many boards are written.
    pub fn execute(&self, output: Output, progress: impl FnMut(u128) + Send) -> Result<()> {
        self.check(&output)?;
        let period = if self.stop_when_stable { ",period" } else { "" };
        let size = if self.sizes.len() > 1 { "width,height," } else { "" };
        let csv = GrowingCsv::start(output, Control::new(), false, |rows| {
            writeln!(rows, "{size}rule,density,seed,generation,population{}{period}", self.measures)
        })?;
        let mut writer = Writer::new(csv, progress);
        collect(&mut writer, |outbox| self.step_all(outbox))?;
        writer.csv.finish()
    }

    /// Refuses at once what would fail for some of the boards.
    fn check(&self, output: &Output) -> Result<()> {
        GrowingCsv::check(output, "the rows of a sweep")?;
        self.densities.iter().try_for_each(|&density| boards::Soup::new(density, 0).map(drop))?;
        // No rule minds a board's size.
        let mut shape = None;
        for &size in &self.sizes {
            shape = Some(Shape::new(size, self.topology)?).filter(|_| !self.is_unbounded);
        }
        for rule in &self.rules {
            if self.stop_when_stable {
                let checked = rule.check_deterministic("stopping when stable");
                checked.map_err(|error| error.with_remedy(Remedy::RunToGoal))?;
            }
            if self.generations > 0 {
                rule.check_shape(shape)?;
            }
        }
        Ok(())
    }

    fn run<'a>(&self) -> Run<'a> {
        let run = Run::new(self.generations);
        if self.stop_when_stable { run.stop_when_stable() } else { run }
    }

    /// The most rows of one board.
    fn rows(&self) -> u128 {
        self.every.map_or(1, |every| every.records(self.generations))
    }

    fn step_all(&self, outbox: &Outbox<Part>) -> Result<()> {
        let mut first_job = 0;
        for &size in &self.sizes {
            for round in jobs::rounds(self, size) {
                let at_once = round.len().min(rayon::current_num_threads());
                let numbers = first_job..;
                first_job += round.len() as u64;
                let step = |(number, job)| self.step_job(number, &job, at_once, outbox);
                numbers.zip(round).par_bridge().try_for_each(step)?;
            }
        }
        Ok(())
    }

    /// `at_once` jobs share the threads and the memory.
    fn step_job(
        &self,
        number: u64,
        job: &Job<'_>,
        at_once: usize,
        outbox: &Outbox<Part>,
    ) -> Result<()> {
        let send = |rows, boards| outbox.send(number, Part { rows, boards }, boards > 0);
        let mut rows = String::new();
        if let [soup @ Soup { rule, density, seed }] = &job.soups[..] {
            let mut start = RowStart::default();
            let start = start.of(soup, self.listed(job.size));
            let stepped = board::step(self, job, at_once, |row| {
                let is_pause = row.is_none();
                row.into_iter().for_each(|row| self.format(start, row, &mut rows));
                if self.rows() > jobs::MOST_ROWS / 2 && (is_pause || rows.len() > PART_BYTES) {
                    send(std::mem::take(&mut rows), 0)?;
                }
                Ok(())
            });
            stepped.map_err(|error| {
                error.with_context(format!("with {rule}, density {density} and seed {seed}"))
            })?;
        } else {
            self.step_batch(job, &mut rows)?;
        }
        send(rows, job.soups.len())
    }

    fn step_batch(&self, Job { size, soups, .. }: &Job<'_>, rows: &mut String) -> Result<()> {
        let starts: Vec<_> = soups.iter().map(|soup| (soup.density, soup.seed)).collect();
        let mut batch = Batch::random(*size, self.topology, &starts)?;
        if std::ptr::eq(soups[0].rule, soups[soups.len() - 1].rule) {
            batch.set_rule(soups[0].rule.clone());
        } else {
            batch.set_rules(soups.iter().map(|soup| soup.rule.clone()).collect())?;
        }
        batch.set_engine(self.engine);
        let every = self.every.unwrap_or(self.generations.into());
        let generations: Vec<_> = every.generations(self.generations).collect();
        let numbers = if self.measures.is_empty() { 1 } else { 3 };
        let mut counts = vec![0; soups.len() * generations.len() * numbers];
        if self.measures.is_empty() {
            batch.step_counting(self.generations, every, &mut counts)?;
        } else {
            batch.step_measuring(self.generations, every, counts.as_chunks_mut().0)?;
        }
        let unwanted = generations.len() - self.rows() as usize;
        let mut start = RowStart::default();
        for (soup, own) in soups.iter().zip(counts.chunks(generations.len() * numbers)) {
            let start = start.of(soup, self.listed(*size));
            for (&generation, record) in generations.iter().zip(own.chunks(numbers)).skip(unwanted)
            {
                let changes = record
                    .get(2)
                    .map(|&deaths| Changes { births: record[1].into(), deaths: deaths.into() });
                let row = Row { generation, population: record[0].into(), changes, period: None };
                self.format(start, row, rows);
            }
        }
        Ok(())
    }

    /// The `size`, if the rows have columns for it.
    fn listed(&self, size: Size) -> Option<Size> {
        (self.sizes.len() > 1).then_some(size)
    }

    fn format(&self, start: &str, row: Row, rows: &mut String) {
        let Row { generation, population, changes, period } = row;
        rows.push_str(start);
        let _cannot_fail = write!(rows, "{generation},{population}");
        if !self.measures.is_empty() {
            let _cannot_fail = write!(rows, "{}", self.measures.fields(changes));
        }
        if self.stop_when_stable {
            rows.push(',');
            rows.extend(period.map(|period| period.to_string()));
        }
        rows.push('\n');
    }
}
