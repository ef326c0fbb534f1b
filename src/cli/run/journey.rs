//! Taking a simulation to its last generation, with pauses to record and to save.

use std::time::{Duration, Instant};

use super::super::report::grouped;
use super::super::{Failure, Outcome, say, signals};
use super::observers::Observers;
use crate::engine::{Recorder, Simulation, Watch};
use crate::error::{Error, ErrorKind, Result};
use crate::format::checkpoint::Checkpoint;

pub(super) const CONTINUE: &str = "Run the same command again to continue.";
/// Statistics reach their file about this often.
const FLUSH: Duration = Duration::from_secs(1);

pub(super) struct Journey<'a> {
    pub simulation: Simulation,
    pub last: u64,
    pub watch: Option<Watch>,
    pub observers: Observers<'a>,
    pub checkpoint: Option<Checkpoint>,
    pub schedule: Schedule,
    /// The time spent stepping.
    pub stepping: Duration,
    /// A failure that does not keep the run from its outputs.
    pub setback: Option<Failure>,
}

impl Journey<'_> {
    pub fn period(&self) -> Option<u64> {
        self.watch.as_ref()?.period_at(self.simulation.generation())
    }

    fn has_arrived(&self) -> bool {
        self.simulation.generation() == self.last || self.period().is_some()
    }

    /// Steps to the end, or until an error or a signal.
    pub fn travel(&mut self) -> Result<()> {
        if self.checkpoint.is_some() {
            signals::expect(Some(self.simulation.control()), CONTINUE);
        }
        // A failure at the very start loses nothing, and shows that the rest would fail too.
        let arrived = self.has_arrived();
        self.observers.observe(&mut self.simulation, arrived)?;
        while !self.has_arrived() {
            let start = Instant::now();
            let lapse = self.leg(start)?;
            let arrived = self.has_arrived();
            if arrived {
                self.simulation.universe()?;
            }
            self.stepping += start.elapsed();
            match lapse.map_or_else(|| self.observers.observe(&mut self.simulation, arrived), Err) {
                Err(error) if error.is_closed_pipe() => return Err(error),
                Err(error) => self.setback = Some(self.observers.abandon(error)),
                Ok(()) => {}
            }
            if !arrived && self.checkpoint.is_some() && Instant::now() >= self.schedule.due {
                let start = Instant::now();
                // The run is worth more than its checkpoint, and the next save may succeed.
                if let Err(error) = self.save_checkpoint() {
                    say(format_args!(
                        "warning: the checkpoint was not saved, and the run goes on: {error}"
                    ));
                }
                self.schedule.saved(start);
            }
        }
        Ok(())
    }

    /// Steps to the next pause, and returns any failure to write the statistics.
    fn leg(&mut self, start: Instant) -> Result<Option<Error>> {
        let target = self.last.min(self.observers.next_stop(self.simulation.generation()));
        let deadline = self
            .checkpoint
            .as_ref()
            .map_or(start + FLUSH, |_| self.schedule.due.min(start + FLUSH));
        let (wants_census, mut lapse) = (self.observers.wants_census(), None);
        let mut count = |generation, population| {
            lapse = lapse.take().or_else(|| self.observers.count(generation, population).err())
        };
        let record = wants_census.then_some(&mut count as Recorder<'_>);
        match &mut self.watch {
            Some(watch) => watch.step(&mut self.simulation, target, Some(deadline), record),
            None => self.simulation.step_until(target, Some(deadline), record),
        }?;
        Ok(lapse)
    }

    /// Saves the checkpoint, unless a run from it would stop later than this one.
    fn save_checkpoint(&mut self) -> Result<bool> {
        let resumable = self
            .watch
            .as_ref()
            .is_none_or(|watch| watch.can_resume_from(self.simulation.generation()));
        let Some(checkpoint) = self.checkpoint.as_mut().filter(|_| resumable) else {
            return Ok(false);
        };
        if let Err(error) = self.observers.sync() {
            self.setback = Some(self.observers.abandon(error));
        }
        checkpoint.save(self.simulation.universe()?).map(|()| true)
    }

    /// Saves the checkpoint however the travel ended, and fails if that was early.
    pub fn conclude(&mut self, travelled: Result<()>) -> Outcome {
        let Some(path) =
            self.checkpoint.as_ref().map(|checkpoint| checkpoint.path().display().to_string())
        else {
            return Ok(travelled?);
        };
        let saved = self.save_checkpoint();
        signals::expect(None, CONTINUE);
        let stop = match travelled {
            Err(error) if error.kind() != ErrorKind::Cancelled => {
                Some(Failure::from(error).report())
            }
            _ => signals::status(),
        };
        let Some(status) = stop else {
            self.setback = saved.err().map(Failure::from).or(self.setback.take());
            return Ok(());
        };
        let kept = if saved? { format!(", which is saved in {path}") } else { String::new() };
        say(format_args!(
            "Stopped at generation {}{kept}. {CONTINUE}",
            grouped(self.simulation.generation())
        ));
        Err(Failure::Reported(status))
    }
}

/// When the next checkpoint is due.
pub(super) struct Schedule {
    interval: Option<Duration>,
    pub due: Instant,
}

impl Schedule {
    const DEFAULT: Duration = Duration::from_secs(600);
    /// The default interval stretches to this many times the length of a save, to keep checkpoints
    /// under 5% of the run on any board and disk.
    const SAVES_APART: u32 = 25;

    pub fn new(interval: Option<Duration>) -> Self {
        Self { interval, due: Instant::now() + interval.unwrap_or(Self::DEFAULT) }
    }

    /// Notes a save that began at `start` and has just ended.
    pub fn saved(&mut self, start: Instant) {
        self.due = Instant::now()
            + self.interval.unwrap_or(Self::DEFAULT.max(start.elapsed() * Self::SAVES_APART));
    }
}
