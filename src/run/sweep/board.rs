//! One soup of a sweep, in a run of its own.

use super::Sweep;
use crate::analysis::census::Catalog;
use crate::engine::Simulation;
use crate::error::Result;
use crate::rule::Rule;
use crate::run::{Event, Observer, Run, Sample, Sampling};
use crate::universe::Universe;

pub(super) struct Row {
    pub generation: u64,
    pub population: u128,
    pub period: Option<u64>,
}

pub(super) struct Soup<'a> {
    sweep: &'a Sweep,
    rule: &'a Rule,
    density: f64,
    seed: u64,
    /// How many soups share the threads and the memory.
    at_once: usize,
}

impl<'a> Soup<'a> {
    pub fn new(
        sweep: &'a Sweep,
        rule: &'a Rule,
        (density, seed): (f64, u64),
        at_once: usize,
    ) -> Self {
        Self { sweep, rule, density, seed, at_once }
    }

    /// Gives each row to `write`, and `None` whenever it is time to show those so far. With a
    /// `catalog`, it stops once it has settled into objects.
    pub fn step(
        self,
        catalog: Option<&Catalog>,
        mut write: impl FnMut(Option<Row>) -> Result<()> + Send,
    ) -> Result<()> {
        let Self { sweep, rule, density, seed, at_once } = self;
        let mut run = sweep.run();
        let workspace = sweep.workspace.clone().shared_among(at_once as u64 * run.copies());
        let mut soup;
        if sweep.is_unbounded {
            soup = Universe::random_unbounded(sweep.size, density, seed, &workspace)?;
        } else {
            soup = Universe::empty_in(sweep.size, sweep.topology, &workspace)?;
            soup.randomize(density, seed)?;
        }
        soup.set_rule(rule.reseeded(seed));
        let threads = rayon::current_num_threads() / at_once;
        let mut simulation = Simulation::new(soup).engine(sweep.engine).threads(threads);
        let mut period = None;
        if let Some(catalog) = catalog.filter(|_| sweep.generations > 0) {
            let limits = simulation.limits(sweep.generations);
            let (lifespan, own_period) = simulation.lifespan_and_period(limits, catalog)?;
            let stop = lifespan.generation().and_then(|it| it.checked_add(own_period));
            if let Some(stop) = stop.filter(|&stop| stop <= sweep.generations) {
                run = Run::new(stop);
                period = Some(own_period.max(1));
            }
        }
        if let Some(every) = sweep.every {
            run = run.observer(Recorder { every, last: None, write: &mut write });
        }
        let report = run.execute(&mut simulation)?;
        let period = period.or(report.stop().period());
        write(Some(Row {
            generation: report.generation(),
            population: simulation.population(),
            period,
        }))
    }
}

/// Writes every row but the last, which must wait for the period.
struct Recorder<F> {
    every: u64,
    last: Option<Row>,
    write: F,
}

impl<F: FnMut(Option<Row>) -> Result<()> + Send> Observer for Recorder<F> {
    fn sampling(&self) -> Sampling {
        Sampling::Population { every: self.every }
    }

    fn is_essential(&self) -> bool {
        true
    }

    fn observe(&mut self, sample: &Sample<'_>) -> Result<()> {
        let row =
            Row { generation: sample.generation(), population: sample.population(), period: None };
        self.last.replace(row).map_or(Ok(()), |row| (self.write)(Some(row)))
    }

    fn notify(&mut self, event: &Event<'_>) -> Result<()> {
        if matches!(event, Event::Paused) { (self.write)(None) } else { Ok(()) }
    }
}
