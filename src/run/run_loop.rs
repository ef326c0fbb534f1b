//! The run loop: step to the next pause, observe, save if it is time, and repeat.
//!
//! On a cluster every rank runs this loop. Whatever can differ between them, such as a clock, a
//! signal or a failure, is agreed on before it decides anything.

use std::time::{Duration, Instant};

use super::checkpoint::Checkpoint;
use super::observer::Interval;
use super::observer_set::ObserverSet;
use super::stability::{CycleSearch, Deadlines};
use super::{Event, Report, Run, Sample, Start, Stop};
use crate::engine::{Recorder, Simulation};
use crate::error::{ErrorKind, Result};

/// The run pauses at least about this often, so that observers can write out what they have.
const PAUSE_INTERVAL: Duration = Duration::from_secs(1);

/// A stop condition of the caller's.
pub(super) struct Condition<'a> {
    pub every: u64,
    pub holds: Box<dyn FnMut(&Sample<'_>) -> bool + Send + 'a>,
}

pub(super) struct RunLoop<'a, 's> {
    simulation: &'s mut Simulation,
    /// The generation that the run began in, before any checkpoint moved it on.
    first: u64,
    goal: u64,
    cycle_search: Option<CycleSearch>,
    conditions: Vec<Condition<'a>>,
    checkpoint: Option<Checkpoint>,
    /// The generation at which a save was last tried, or at which this process began.
    last_save: u64,
    observers: ObserverSet<'a>,
    /// The time spent stepping.
    stepping: Duration,
}

impl<'a, 's> RunLoop<'a, 's> {
    /// Checks the run, moves on to its checkpoint if there is one, and starts the observers.
    pub fn start(run: Run<'a>, simulation: &'s mut Simulation) -> Result<Self> {
        let Run { generations, stop_when_stable, conditions, mut checkpoint, observers, .. } = run;
        let first = simulation.generation();
        let goal = simulation.universe.generation_after(generations)?;
        if goal > first {
            simulation.check()?;
        }
        if let Some(checkpoint) = &mut checkpoint {
            checkpoint.resume(simulation, goal)?;
        }
        let has_checkpoint = checkpoint.is_some();
        let observers = ObserverSet::start(observers, &Start { simulation, first, goal })?;
        let cycle_search = stop_when_stable
            .then(|| CycleSearch::new(simulation, first, goal, has_checkpoint))
            .transpose()?;
        Ok(Self {
            last_save: simulation.generation(),
            simulation,
            first,
            goal,
            cycle_search,
            conditions,
            checkpoint,
            observers,
            stepping: Duration::ZERO,
        })
    }

    /// Runs to the end, and saves the checkpoint however the run ended.
    pub fn complete(mut self) -> Result<Report> {
        let resumed = self.simulation.generation();
        let stop = self
            .step_to_stop()
            .and_then(|stop| self.simulation.universe.check_file().map(|()| stop));
        let stop = match (stop, self.save_checkpoint()) {
            (stop, Ok(())) => stop?,
            (Ok(stop), Err(unsaved)) => {
                self.observers.report_failure(unsaved);
                stop
            }
            (Err(error), Err(unsaved)) if error.kind() == ErrorKind::Cancelled => {
                return Err(unsaved);
            }
            (Err(error), Err(unsaved)) => {
                return Err(
                    error.with_note(format_args!("and the checkpoint was not saved: {unsaved}"))
                );
            }
        };
        Ok(Report {
            stop,
            generation: self.simulation.generation(),
            stepped: self.simulation.generation() - resumed,
            time: self.stepping,
            size: self.simulation.universe.size(),
            method: self.simulation.method(),
            failures: self.observers.finish(),
        })
    }

    fn step_to_stop(&mut self) -> Result<Stop> {
        let stop = self.stop();
        self.observers.observe(self.simulation, stop.is_some())?;
        if let Some(stop) = stop {
            return Ok(stop);
        }
        loop {
            let before = self.simulation.generation();
            let began = Instant::now();
            self.step_to_pause(began + PAUSE_INTERVAL)?;
            self.stepping += began.elapsed();

            // A look ahead can pause with the run where it was, and a condition is asked only once.
            let stop =
                if self.simulation.generation() > before { self.stop() } else { self.stable() };
            if stop.is_some() {
                // Copying the cells out of an engine's own form counts as stepping.
                let began = Instant::now();
                self.simulation.universe.cells.layout();
                self.stepping += began.elapsed();
            }
            self.observers.observe(self.simulation, stop.is_some())?;
            if let Some(stop) = stop {
                return Ok(stop);
            }
            self.save_checkpoint_if_due();
        }
    }

    /// Steps until someone needs the cells, or until the `deadline` or the next checkpoint.
    fn step_to_pause(&mut self, deadline: Instant) -> Result<()> {
        let now = self.simulation.generation();
        let first = self.first;
        let conditions =
            self.conditions.iter().map(|condition| Interval::new(first, condition.every));
        let pauses = conditions.chain(self.observers.pauses());
        let target = pauses.map(|interval| interval.next_after(now)).fold(self.goal, u64::min);
        let due = self.checkpoint.as_ref().and_then(Checkpoint::due);
        let pause = due.map_or(deadline, |due| due.min(deadline));
        let deadlines = Deadlines { pause, checkpoint: due };

        let wants_census = self.observers.wants_census();
        let mut count = |generation, population| self.observers.count(generation, population);
        let record = wants_census.then_some(&mut count as Recorder<'_>);
        match &mut self.cycle_search {
            Some(search) => search.step(self.simulation, target, deadlines, record),
            None => self.simulation.step_until(target, Some(pause), record),
        }
    }

    fn stable(&self) -> Option<Stop> {
        let period = self.cycle_search.as_ref()?.period_at(self.simulation.generation())?;
        Some(Stop::Stable { period })
    }

    /// Why the run stops at the present generation, if it does.
    fn stop(&mut self) -> Option<Stop> {
        if let Some(stable) = self.stable() {
            return Some(stable);
        }
        let now = self.simulation.generation();
        for condition in &mut self.conditions {
            if Interval::new(self.first, condition.every).includes(now) {
                let holds = (condition.holds)(&Sample::of(self.simulation));
                if self.simulation.ranks().any([holds]) == [true] {
                    return Some(Stop::Condition);
                }
            }
        }
        (now == self.goal).then_some(Stop::Goal)
    }

    fn save_checkpoint_if_due(&mut self) {
        // A save stays due until there is something new in it.
        let now = self.simulation.generation();
        let Some(checkpoint) = self.checkpoint.as_ref().filter(|_| now > self.last_save) else {
            return;
        };
        let began = Instant::now();
        let is_due = checkpoint.due().is_some_and(|due| began >= due);
        if self.simulation.ranks().any([is_due]) == [false] {
            return;
        }
        self.last_save = now;
        // The run is worth more than its checkpoint, and the next save may succeed.
        if let Err(error) = self.save_checkpoint() {
            self.observers.notify(&Event::CheckpointMissed(&error));
        }
        if let Some(checkpoint) = &mut self.checkpoint {
            checkpoint.schedule(began.elapsed());
        }
    }

    /// Saves any checkpoint, unless a run from it would stop later than this one.
    fn save_checkpoint(&mut self) -> Result<()> {
        let now = self.simulation.generation();
        let resumable = self.cycle_search.as_ref().is_none_or(|search| search.can_resume_from(now));
        let Some(checkpoint) = self.checkpoint.as_mut().filter(|_| resumable) else {
            return Ok(());
        };
        self.observers.notify(&Event::Saving);
        if !checkpoint.has(&self.simulation.universe) {
            checkpoint.save(&self.simulation.universe)?;
        }
        self.observers.notify(&Event::Saved { generation: now });
        Ok(())
    }
}
