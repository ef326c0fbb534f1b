//! The run loop: step to the next pause, observe, save if it is time, and repeat.
//!
//! On a cluster every rank runs this loop. Whatever can differ between them, such as a clock, a
//! signal or a failure, is agreed on before it decides anything.

use std::time::{Duration, Instant};

use super::checkpoint::{Bookmark, Checkpoint, Occasion};
use super::observer::Interval;
use super::observer_set::ObserverSet;
use super::stability::{CycleSearch, Deadlines, Resumed};
use super::{Event, Observer, Report, Run, Sample, Start, Stop};
use crate::engine::{Recorder, Simulation};
use crate::error::{ErrorKind, Remedy, Result};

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
        let resumed = match &run.checkpoint {
            None => Resumed::Never,
            Some(checkpoint) if checkpoint.is_automatic() => Resumed::ToSameGoal,
            Some(_) => Resumed::ToAnyGoal,
        };
        let Run { generations, stop_when_stable, conditions, mut checkpoint, observers, .. } = run;
        let first = simulation.generation();
        let goal = simulation.generation_after(generations)?;
        if goal > first {
            simulation.check()?;
        }
        if stop_when_stable {
            let checked = simulation.rule().check_deterministic("stopping when stable");
            checked.map_err(|error| error.with_remedy(Remedy::RunToGoal))?;
        }
        let search_goal = stop_when_stable.then_some(goal);
        let ranks = simulation.ranks().clone();
        let bookmark = |generation| {
            let observers = observers.iter().map(|observer| &**observer as &dyn Observer);
            Bookmark::of(Some(observers), first..generation, search_goal, &ranks)
        };
        let passed_over = match &mut checkpoint {
            Some(checkpoint) => checkpoint.resume(simulation, goal, bookmark)?,
            None => Vec::new(),
        };
        let start = Start { simulation, first, goal, checkpoint: checkpoint.as_ref() };
        let mut observers = ObserverSet::start(observers, &start)?;
        for error in &passed_over {
            observers.notify(&Event::CheckpointPassedOver(error));
        }
        // A run that may stop early has no goal to count on. Nor has a short one that follows others,
        // since more are likely to come.
        let is_bound_for_goal = !stop_when_stable
            && conditions.is_empty()
            && generations > simulation.generations_stepped();
        simulation.expect_goal(if is_bound_for_goal { goal } else { 0 });
        let cycle_search = stop_when_stable
            .then(|| CycleSearch::new(simulation, first, goal, resumed))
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
        let stop = self.step_to_stop().and_then(|stop| self.simulation.check_file().map(|()| stop));
        let occasion = if stop.is_ok() { Occasion::Finished } else { Occasion::Stopped };
        let stop = match (stop, self.save_checkpoint(occasion)) {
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
            size: self.simulation.shape().map(|shape| shape.size),
            execution: self.simulation.execution(),
            failures: self.observers.finish(),
            spent: self.checkpoint.map_or_else(Vec::new, |it| it.spent(self.simulation)),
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

        let every = self.observers.counted_every();
        let wants_changes = self.observers.wants_changes();
        let record = &mut |generation, population, changes| {
            self.observers.count(generation, population, changes)
        };
        let record = (every.is_some() || wants_changes).then_some(Recorder {
            first,
            every,
            wants_changes,
            record,
        });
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
        if let Err(error) = self.save_checkpoint(Occasion::Scheduled) {
            self.observers.notify(&Event::CheckpointMissed(&error));
        }
        if let Some(checkpoint) = &mut self.checkpoint {
            checkpoint.schedule(began.elapsed());
        }
    }

    /// Saves any checkpoint, unless a run from it would stop later than this one.
    fn save_checkpoint(&mut self, occasion: Occasion) -> Result<()> {
        let now = self.simulation.generation();
        let resumable = self.cycle_search.as_ref().is_none_or(|search| search.can_resume_from(now));
        let Some(checkpoint) = self.checkpoint.as_mut().filter(|_| resumable) else {
            return Ok(());
        };
        if !checkpoint.is_wanted(self.simulation, self.first, occasion)? {
            return Ok(());
        }
        self.observers.notify(&Event::Saving);
        let universe = self.simulation.read()?;
        let search_goal = self.cycle_search.as_ref().map(|_| self.goal);
        let bookmark = checkpoint.is_automatic().then(|| {
            Bookmark::of(self.observers.all(), self.first..now, search_goal, universe.ranks())
        });
        checkpoint.save(universe, bookmark)?;
        let is_continued = bookmark.is_none_or(Bookmark::can_continue);
        self.observers.notify(&Event::Saved { generation: now, is_continued });
        Ok(())
    }
}
