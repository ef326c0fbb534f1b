//! One soup of a sweep, in a run of its own.

use super::Sweep;
use super::jobs::{Job, Soup};
use crate::analysis::census::Catalog;
use crate::engine::{Changes, Control, Simulation};
use crate::error::Result;
use crate::run::{Event, Observer, Run, Sample, Sampling};
use crate::universe::Universe;

pub(super) struct Row {
    pub generation: u64,
    pub population: u128,
    pub changes: Option<Changes>,
    pub period: Option<u64>,
}

/// Steps the one soup of a `job`, of which so many go `at_once`. It gives each row to `write`, and `None`
/// whenever it is time to show those so far.
pub(super) fn step(
    sweep: &Sweep,
    job: &Job<'_>,
    at_once: usize,
    write: impl FnMut(Option<Row>) -> Result<()> + Send,
) -> Result<()> {
    let Soup { rule, density, seed } = job.soups[0];
    let workspace = sweep.workspace.clone().shared_among(at_once as u64 * sweep.run().copies());
    let mut soup;
    if sweep.is_unbounded {
        soup = Universe::random_unbounded(job.size, density, seed, &workspace)?;
    } else {
        soup = Universe::empty_in(job.size, sweep.topology, &workspace)?;
        soup.randomize(density, seed)?;
    }
    soup.set_rule(rule.reseeded(seed));
    let threads = rayon::current_num_threads() / at_once;
    let mut simulation = Simulation::new(soup).engine(sweep.engine).threads(threads);
    let mut period = None;
    let mut settled = None;
    if sweep.is_unbounded && sweep.stop_when_stable && rule.is_plain() && sweep.generations > 0 {
        let catalog =
            job.catalog.get_or_init(|| Catalog::new(rule, Control::new(), workspace.budget()));
        let limits = simulation.limits(sweep.generations);
        let (lifespan, own_period) = simulation.lifespan_and_period(limits, catalog)?;
        let stop = lifespan.generation().and_then(|it| it.checked_add(own_period));
        if let Some(stop) = stop.filter(|&stop| stop <= sweep.generations) {
            settled = Some(stop);
            period = Some(own_period.max(1));
        }
    }
    let sampling =
        Sampling::counts(sweep.every.unwrap_or(u64::MAX.into()), !sweep.measures.is_empty());
    let mut recorder = Recorder { sampling, writes_all: sweep.every.is_some(), last: None, write };
    let is_observed = recorder.writes_all || !sweep.measures.is_empty();
    let run = settled.map_or_else(|| sweep.run(), Run::new);
    let run = if is_observed { run.observer(&mut recorder) } else { run };
    let report = run.execute(&mut simulation)?;
    (recorder.write)(Some(Row {
        generation: report.generation(),
        population: simulation.population(),
        changes: recorder.last.and_then(|row| row.changes),
        period: period.or(report.stop().period()),
    }))
}

/// Keeps the last row, which must wait for the period.
struct Recorder<F> {
    sampling: Sampling,
    /// Whether the rows before that are wanted.
    writes_all: bool,
    last: Option<Row>,
    write: F,
}

impl<F: FnMut(Option<Row>) -> Result<()> + Send> Observer for Recorder<F> {
    fn sampling(&self) -> Sampling {
        self.sampling
    }

    fn is_essential(&self) -> bool {
        true
    }

    fn observe(&mut self, sample: &Sample<'_>) -> Result<()> {
        let row = Row {
            generation: sample.generation(),
            population: sample.population(),
            changes: sample.changes(),
            period: None,
        };
        self.last
            .replace(row)
            .filter(|_| self.writes_all)
            .map_or(Ok(()), |row| (self.write)(Some(row)))
    }

    fn notify(&mut self, event: &Event<'_>) -> Result<()> {
        if matches!(event, Event::Paused) { (self.write)(None) } else { Ok(()) }
    }
}
