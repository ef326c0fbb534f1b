//! Soups of many rules, densities and seeds, into one CSV.
//!
//! A *job* is one board or one batch. The threads take jobs in order, and a thread of its own writes
//! their rows. Jobs go in *rounds*, which limits the rows that wait for a slow one.

mod board;
mod writer;

use std::fmt::Write;
use std::ops::RangeInclusive;

use rayon::prelude::*;

use self::board::{Row, Soup};
use self::writer::{Part, Writer};
use super::Run;
use super::growing_csv::GrowingCsv;
use super::jobs::{Outbox, collect};
use crate::analysis::census::Catalog;
use crate::cells as boards;
use crate::cells::Workspace;
use crate::engine::{Batch, Control, Engine};
use crate::error::{Remedy, Result};
use crate::file::Output;
use crate::geometry::{Shape, Size, Topology};
use crate::rule::Rule;

/// A round has at most this many rows. A board with more goes alone, and its rows in parts.
const MOST_ROWS: u128 = 1 << 18;
const PART_BYTES: usize = 1 << 16;
/// Boards of up to this many cells go in batches, unless each is to stop by itself.
const MOST_BATCHED_CELLS: u128 = 1 << 14;
/// Over more generations than this, it is better that each board skips what has settled.
const MOST_BATCHED_GENERATIONS: u64 = 1 << 15;
/// The boards of a batch, which fill the widest vector.
const BATCH: usize = 512;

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
    size: Size,
    topology: Topology,
    is_unbounded: bool,
    generations: u64,
    rules: Vec<Rule>,
    densities: Vec<f64>,
    seeds: Vec<RangeInclusive<u64>>,
    every: Option<u64>,
    stop_when_stable: bool,
    engine: Engine,
    workspace: Workspace,
}

impl Sweep {
    /// A sweep of one board: B3/S23, with a density of 0.5 and the seed 1.
    pub fn new(size: Size, topology: Topology, generations: u64) -> Self {
        Self {
            size,
            topology,
            is_unbounded: false,
            generations,
            rules: vec![Rule::default()],
            densities: vec![0.5],
            seeds: vec![1..=1],
            every: None,
            stop_when_stable: false,
            engine: Engine::Auto,
            workspace: Workspace::new(),
        }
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
    pub fn every(self, generations: u64) -> Self {
        Self { every: Some(generations), ..self }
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
        let seeds = self.seeds.iter().filter(|range| !range.is_empty());
        let seeds: u128 = seeds.map(|range| u128::from(range.end() - range.start()) + 1).sum();
        seeds.saturating_mul(self.rules.len() as u128 * self.densities.len() as u128)
    }

    /// Writes the rows to `output` as they finish. A file keeps its rows after an error, and any that
    /// it replaces stays as a [backup](Output::backup_path) until the end. It cannot be
    /// compressed. A few times a second, another thread tells
    /// `progress` how many boards are written.
    pub fn execute(&self, output: Output, progress: impl FnMut(u128) + Send) -> Result<()> {
        self.check(&output)?;
        let period = if self.stop_when_stable { ",period" } else { "" };
        let csv = GrowingCsv::start(output, Control::new(), false, |rows| {
            writeln!(rows, "rule,density,seed,generation,population{period}")
        })?;
        let mut writer = Writer::new(csv, progress);
        collect(&mut writer, |outbox| self.step_all(outbox))?;
        writer.csv.finish()
    }

    /// Refuses at once what would fail for some of the boards.
    fn check(&self, output: &Output) -> Result<()> {
        GrowingCsv::check(output, "the rows of a sweep")?;
        self.densities.iter().try_for_each(|&density| boards::Soup::new(density, 0).map(drop))?;
        let shape = Some(Shape::new(self.size, self.topology)?).filter(|_| !self.is_unbounded);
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
        self.every.map_or(1, |every| Batch::records(self.generations, every))
    }

    fn is_batched(&self) -> bool {
        self.size.cells() <= MOST_BATCHED_CELLS
            && matches!(self.engine, Engine::Auto | Engine::Stripes)
            && self.generations <= MOST_BATCHED_GENERATIONS
            && !self.stop_when_stable
            && !self.is_unbounded
    }

    fn step_all(&self, outbox: &Outbox<Part>) -> Result<()> {
        let threads = rayon::current_num_threads();
        let each = self.workspace.clone().shared_among(threads as u64 * self.run().copies());
        let mut first_job = 0;
        for rule in &self.rules {
            let fits = each.for_planes(rule.states()).holds(self.size);
            let round = if fits { (MOST_ROWS / self.rows()).max(1) } else { 1 };
            let job_size =
                if self.is_batched() && rule.is_plain() { BATCH.min(round as usize) } else { 1 };
            let catalog = (self.is_unbounded && self.stop_when_stable && rule.is_plain())
                .then(|| Catalog::new(rule, Control::new(), each.budget()));
            let rule = (rule, catalog.as_ref());
            let seeds = || self.seeds.iter().cloned().flatten();
            let mut soups =
                self.densities.iter().flat_map(|&density| seeds().map(move |seed| (density, seed)));
            while let soups @ [_, ..] = &soups.by_ref().take(round as usize).collect::<Vec<_>>()[..]
            {
                let jobs = soups.len().div_ceil(job_size);
                let at_once = jobs.min(threads);
                let step = |(job, soups)| self.step_job(job, rule, soups, at_once, outbox);
                (first_job..).zip(soups.chunks(job_size)).par_bridge().try_for_each(step)?;
                first_job += jobs as u64;
            }
        }
        Ok(())
    }

    /// `at_once` jobs share the threads and the memory.
    fn step_job(
        &self,
        job: u64,
        (rule, catalog): (&Rule, Option<&Catalog>),
        soups: &[(f64, u64)],
        at_once: usize,
        outbox: &Outbox<Part>,
    ) -> Result<()> {
        let send = |rows, boards| outbox.send(job, Part { rows, boards }, boards > 0);
        let mut rows = String::new();
        if let &[soup @ (density, seed)] = soups {
            let stepped = Soup::new(self, rule, soup, at_once).step(catalog, |row| {
                let is_pause = row.is_none();
                row.into_iter().for_each(|row| self.format(rule, soup, row, &mut rows));
                if self.rows() > MOST_ROWS / 2 && (is_pause || rows.len() > PART_BYTES) {
                    send(std::mem::take(&mut rows), 0)?;
                }
                Ok(())
            });
            let context = format!("with {rule}, density {density} and seed {seed}");
            stepped.map_err(|error| error.with_context(context))?;
        } else {
            self.step_batch(rule, soups, &mut rows)?;
        }
        send(rows, soups.len())
    }

    fn step_batch(&self, rule: &Rule, soups: &[(f64, u64)], rows: &mut String) -> Result<()> {
        let every = self.every.unwrap_or(self.generations).max(1);
        let records = Batch::records(self.generations, every) as usize;
        let mut populations = vec![0; soups.len() * records];
        let mut batch = Batch::random(self.size, self.topology, soups)?;
        batch.set_rule(rule.clone());
        batch.set_engine(self.engine);
        batch.step_counting(self.generations, every, &mut populations)?;
        let unwanted = records - self.rows() as usize;
        for (&soup, own) in soups.iter().zip(populations.chunks(records)) {
            for (index, &population) in (0u64..).zip(own).skip(unwanted) {
                let generation = index.saturating_mul(every).min(self.generations);
                self.format(
                    rule,
                    soup,
                    Row { generation, population: population.into(), period: None },
                    rows,
                );
            }
        }
        Ok(())
    }

    fn format(&self, rule: &Rule, (density, seed): (f64, u64), row: Row, rows: &mut String) {
        let Row { generation, population, period } = row;
        let quote = if rule.has_commas() { "\"" } else { "" };
        let _cannot_fail =
            write!(rows, "{quote}{rule}{quote},{density},{seed},{generation},{population}");
        if self.stop_when_stable {
            rows.push(',');
            rows.extend(period.map(|period| period.to_string()));
        }
        rows.push('\n');
    }
}
