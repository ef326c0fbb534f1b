//! Soups of many rules, densities and seeds, into one CSV.
//!
//! The boards go in *rounds* that grow until they take a noticeable time. A round is spread over the
//! threads, and its rows are written before the next begins, so memory does not grow with the sweep.

mod board;

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use self::board::{Row, Soup};
use super::Run;
use super::growing_csv::GrowingCsv;
use crate::board::{self as boards, Shape, Size, Topology, Workspace};
use crate::engine::{Batch, Control};
use crate::error::Result;
use crate::file::Output;
use crate::rule::Rule;

/// A round that takes less than this is followed by a larger one.
const SHORT_ROUND: Duration = Duration::from_millis(250);
/// A round holds at most this many rows. A board with more goes alone, and its rows straight out.
const MOST_ROWS: u128 = 1 << 18;
/// Boards of up to this many cells go in batches, unless each is to stop by itself.
const MOST_BATCHED_CELLS: u128 = 1 << 14;
/// A batch for each thread has at least this many boards, which fill the widest vector.
const LEAST_BATCH: usize = 512;
/// All batches of a round together have at most this many cells.
const MOST_ROUND_CELLS: u128 = 1 << 28;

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
            workspace: Workspace::new(),
        }
    }

    /// Replaces the rules.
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
    /// empty except in the last row of a board that has stopped so.
    pub fn stop_when_stable(self) -> Self {
        Self { stop_when_stable: true, ..self }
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

    /// Writes the rows to `output` as they finish, and then tells `progress` how many boards have.
    /// A file is replaced at the start, and keeps its rows after an error. It cannot be a `.gz`.
    pub fn execute(&self, output: Output, mut progress: impl FnMut(u128)) -> Result<()> {
        self.check(&output)?;
        let period = if self.stop_when_stable { ",period" } else { "" };
        let mut csv = GrowingCsv::start(output, Control::new(), |rows| {
            writeln!(rows, "rule,density,seed,generation,population{period}")
        })?;
        let rounds = self.rounds();
        let mut done = 0;
        for rule in &self.rules {
            let seeds = || self.seeds.iter().cloned().flatten();
            let mut soups =
                self.densities.iter().flat_map(|&density| seeds().map(move |seed| (density, seed)));
            let mut length = *rounds.start();
            while let round @ [_, ..] = &soups.by_ref().take(length).collect::<Vec<_>>()[..] {
                let began = Instant::now();
                self.write_round(rule, round, &mut csv)?;
                csv.flush()?;
                done += round.len() as u128;
                progress(done);
                if began.elapsed() < SHORT_ROUND && 2 * length <= *rounds.end() {
                    length *= 2;
                }
            }
        }
        csv.sync()
    }

    /// Refuses at once what would fail for some of the boards.
    fn check(&self, output: &Output) -> Result<()> {
        GrowingCsv::check(output, "the rows of a sweep")?;
        Shape::new(self.size, self.topology)?;
        self.densities.iter().try_for_each(|&density| boards::Soup::new(density, 0).map(drop))?;
        let mut on_plane = self.rules.iter().filter(|_| self.is_unbounded && self.generations > 0);
        on_plane.try_for_each(Rule::check_unbounded)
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
        self.size.cells() <= MOST_BATCHED_CELLS && !self.stop_when_stable && !self.is_unbounded
    }

    /// The least and the most boards in a round.
    fn rounds(&self) -> RangeInclusive<usize> {
        let threads = rayon::current_num_threads();
        let each = self.workspace.clone().shared_among(threads as u64 * self.run().copies());
        let mut most = if each.holds(self.size) { MOST_ROWS / self.rows() } else { 1 };
        let mut least = threads;
        if self.is_batched() {
            // A batch has its bits twice.
            let cells = MOST_ROUND_CELLS.min(u128::from(self.workspace.budget()) * 2);
            most = most.min(cells / self.size.cells());
            least *= LEAST_BATCH;
        }
        let most = most.max(1) as usize;
        least.min(most)..=most
    }

    fn write_round(&self, rule: &Rule, soups: &[(f64, u64)], csv: &mut GrowingCsv) -> Result<()> {
        let name = rule.to_string();
        let mut write = |(density, seed): (f64, u64), row: Option<Row>| {
            let Some(Row { generation, population, period }) = row else { return csv.flush() };
            let mut line = format!("{name},{density},{seed},{generation},{population}");
            if self.stop_when_stable {
                line += ",";
                line.extend(period.map(|period| period.to_string()));
            }
            // A row is one write, so that a signal does not cut it in two.
            line += "\n";
            csv.write(|rows| rows.write_all(line.as_bytes()))
        };
        if let &[soup] = soups {
            return Soup::new(self, rule, soup, 1).step(|row| write(soup, row));
        }
        let all = if self.is_batched() {
            self.step_batch(rule, soups)?
        } else {
            self.step_each(rule, soups)?
        };
        let mut boards = soups.iter().zip(all);
        boards.try_for_each(|(&soup, rows)| {
            rows.into_iter().try_for_each(|row| write(soup, Some(row)))
        })
    }

    fn step_each(&self, rule: &Rule, soups: &[(f64, u64)]) -> Result<Vec<Vec<Row>>> {
        let at_once = rayon::current_num_threads().min(soups.len());
        let step = |&soup| {
            let mut rows = Vec::new();
            Soup::new(self, rule, soup, at_once).step(|row| {
                rows.extend(row);
                Ok(())
            })?;
            Ok(rows)
        };
        soups.par_iter().with_max_len(1).map(step).collect()
    }

    fn step_batch(&self, rule: &Rule, soups: &[(f64, u64)]) -> Result<Vec<Vec<Row>>> {
        let every = self.every.unwrap_or(self.generations).max(1);
        let records = Batch::records(self.generations, every) as usize;
        let mut populations = vec![0; soups.len() * records];
        let mut batch = Batch::random(self.size, self.topology, soups)?;
        batch.set_rule(rule.clone());
        batch.step_counting(self.generations, every, &mut populations)?;
        let row = |(index, &population): (u64, &u64)| Row {
            generation: index.saturating_mul(every).min(self.generations),
            population: population.into(),
            period: None,
        };
        let unwanted = records - self.rows() as usize;
        Ok(populations
            .chunks(records)
            .map(|own| (0..).zip(own).skip(unwanted).map(row).collect())
            .collect())
    }
}
