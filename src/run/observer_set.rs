//! A run's observers: which of them is due, and what becomes of one that fails.

use super::observer::Interval;
use super::{Event, Observer, Sample, Sampling, Start};
use crate::engine::Simulation;
use crate::error::{Error, Result};
use crate::system::Ranks;

/// Counting in the kernel beats pausing to count, unless the pauses are this far apart.
const RARELY: u64 = 256;

pub(super) struct ObserverSet<'a> {
    entries: Vec<Entry<'a>>,
    ranks: Ranks,
    /// Errors that have not ended the run.
    failures: Vec<Error>,
    /// Whether the first generation is still to be seen by all.
    starting: bool,
}

struct Entry<'a> {
    observer: Box<dyn Observer + 'a>,
    /// `None` if it wants no samples.
    interval: Option<Interval>,
    /// Whether its samples come from the engine's census, and not from pauses.
    counted: bool,
    last_observed: Option<u64>,
    /// A failure on this rank, of which the other ranks have not been told yet.
    error: Option<Error>,
}

impl Entry<'_> {
    fn call(&mut self, method: impl FnOnce(&mut dyn Observer) -> Result<()>) {
        if self.error.is_none() {
            self.error = method(&mut *self.observer).err();
        }
    }

    fn observe(&mut self, sample: &Sample<'_>) {
        if self.last_observed != Some(sample.generation()) {
            self.last_observed = Some(sample.generation());
            self.call(|observer| observer.observe(sample));
        }
    }
}

impl<'a> ObserverSet<'a> {
    pub fn start(observers: Vec<Box<dyn Observer + 'a>>, start: &Start<'_>) -> Result<Self> {
        let ranks = start.universe().ranks().clone();
        let mut set = Self { entries: Vec::new(), ranks, failures: Vec::new(), starting: true };
        let mut cell_intervals = Vec::new();
        for mut observer in observers {
            let error = observer.start(start).err();
            let sampling = observer.sampling();
            let interval = match sampling {
                Sampling::Never => None,
                Sampling::Population { every } | Sampling::Cells { every } => {
                    Some(Interval::new(start.first, every))
                }
            };
            if matches!(sampling, Sampling::Cells { .. }) {
                cell_intervals.extend(interval);
            }
            set.entries.push(Entry {
                observer,
                interval,
                counted: false,
                last_observed: None,
                error,
            });
            set.fail_if_any_has()?;
        }
        // Where the run pauses anyway, counting the cells there is cheaper than a census.
        let needs_census = |own: Interval| {
            own.every < RARELY
                && !cell_intervals.iter().any(|cells| own.every.is_multiple_of(cells.every))
        };
        for entry in &mut set.entries {
            entry.counted = entry.interval.is_some_and(needs_census);
        }
        Ok(set)
    }

    /// The generations at which the run must pause.
    pub fn pauses(&self) -> impl Iterator<Item = Interval> {
        self.entries.iter().filter(|entry| !entry.counted).filter_map(|entry| entry.interval)
    }

    /// Whether the engine should give each generation's population to [`count`](Self::count).
    pub fn wants_census(&self) -> bool {
        self.entries.iter().any(|entry| entry.counted)
    }

    pub fn count(&mut self, generation: u64, population: u64) {
        for entry in self.entries.iter_mut().filter(|entry| entry.counted) {
            if entry.interval.is_some_and(|interval| interval.includes(generation)) {
                entry.observe(&Sample::counted(generation, population));
            }
        }
    }

    /// Shows a pause to all observers, and its generation to those for which it is due or the `last`.
    pub fn observe(&mut self, simulation: &Simulation, last: bool) {
        // A sample may be collective, so every rank must have the same observers left.
        self.drop_failed();
        let sample = Sample::of(simulation);
        for entry in &mut self.entries {
            if entry.interval.is_some_and(|interval| last || interval.includes(sample.generation()))
            {
                entry.observe(&sample);
            }
        }
        self.call_all(|observer| observer.notify(&Event::Paused));
        if !self.starting {
            self.drop_failed();
        }
    }

    /// Ends the start, in which an observer's failure is the run's.
    pub fn require_success(&mut self) -> Result<()> {
        self.starting = false;
        self.fail_if_any_has()?;
        self.drop_failed();
        Ok(())
    }

    pub fn notify(&mut self, event: &Event<'_>) {
        self.call_all(|observer| observer.notify(event));
        self.drop_failed();
    }

    /// Tells the observers of an error that does not end the run, and keeps it for the report.
    pub fn report_failure(&mut self, error: Error) {
        self.notify(&Event::Failed(&error));
        self.failures.push(error);
    }

    /// Finishes the observers, and returns all the failures of the run.
    pub fn finish(mut self) -> Vec<Error> {
        while !self.entries.is_empty() {
            let mut entry = self.entries.remove(0);
            if let Err(error) = self.ranks.agree(entry.observer.finish()) {
                self.report_failure(error);
            }
        }
        self.failures
    }

    fn call_all(&mut self, method: impl Fn(&mut dyn Observer) -> Result<()>) {
        for entry in &mut self.entries {
            entry.call(&method);
        }
    }

    /// A closed pipe is the exception: it says only that this observer's reader has had enough.
    fn fail_if_any_has(&mut self) -> Result<()> {
        let mut errors = self.entries.iter_mut().map(|entry| &mut entry.error);
        let fatal = errors.find_map(|error| error.take_if(|error| !error.is_closed_pipe()));
        self.ranks.agree(fatal.map_or(Ok(()), Err))
    }

    /// Drops each observer that has failed on any rank, and tells the others.
    fn drop_failed(&mut self) {
        let mut errors = Vec::new();
        self.entries.retain_mut(|entry| {
            let error = self.ranks.agree(entry.error.take().map_or(Ok(()), Err)).err();
            let is_sound = error.is_none();
            errors.extend(error);
            is_sound
        });
        for error in errors {
            self.report_failure(error);
        }
    }
}
