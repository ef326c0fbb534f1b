//! A run's observers: which of them is due, and what becomes of one that fails.

use std::cell::LazyCell;

use super::observer::Interval;
use super::{Event, Observer, Sample, Sampling, Start};
use crate::engine::{Changes, Every, Simulation};
use crate::error::{Error, Result};
use crate::system::Ranks;

/// Counting in the kernel beats pausing to count, unless the pauses are this far apart.
const RARELY: u64 = 256;

pub(super) struct ObserverSet<'a> {
    entries: Vec<Entry<'a>>,
    ranks: Ranks,
    /// Errors that have not ended the run.
    failures: Vec<Error>,
    /// The error of an essential observer, which ends it.
    fatal: Option<Error>,
    /// Whether the first generation is still to be seen.
    starting: bool,
    /// The last generation whose changes were counted, with those.
    last_changes: Option<(u64, Changes)>,
}

struct Entry<'a> {
    observer: Box<dyn Observer + 'a>,
    /// `None` if it wants no samples.
    interval: Option<Interval>,
    needs_cells: bool,
    needs_changes: bool,
    /// Whether its samples come from the engine's counts, and not from pauses.
    counted: bool,
    last_observed: Option<u64>,
    /// A failure on this rank, of which the other ranks have not been told yet.
    error: Option<Error>,
}

impl<'a> Entry<'a> {
    fn start(mut observer: Box<dyn Observer + 'a>, start: &Start<'_>) -> Self {
        let error = observer.start(start).err();
        let (every, needs_cells, needs_changes) = match observer.sampling() {
            Sampling::Never => (None, false, false),
            Sampling::Population { every } => (Some(every.into()), false, false),
            Sampling::Cells { every } => (Some(every.into()), true, false),
            Sampling::Changes { every } => (Some(every.into()), false, true),
            Sampling::Log { changes } => (Some(Every::Log), true, changes),
        };
        let interval = every.map(|every| Interval::new(start.first, every));
        Self {
            observer,
            interval,
            needs_cells,
            needs_changes,
            counted: false,
            last_observed: None,
            error,
        }
    }

    fn call(&mut self, method: impl FnOnce(&mut dyn Observer) -> Result<()>) {
        if self.error.is_none() {
            self.error = method(&mut *self.observer).err();
        }
    }

    fn observe(&mut self, sample: &Sample<'_>) {
        self.last_observed = Some(sample.generation());
        self.call(|observer| observer.observe(sample));
    }
}

impl<'a> ObserverSet<'a> {
    pub fn start(observers: Vec<Box<dyn Observer + 'a>>, start: &Start<'_>) -> Result<Self> {
        let ranks = start.simulation.ranks().clone();
        require_same(&ranks, [observers.len() as u64])?;
        let mut set = Self {
            entries: Vec::new(),
            ranks,
            failures: Vec::new(),
            fatal: None,
            starting: true,
            last_changes: None,
        };
        for observer in observers {
            let entry = Entry::start(observer, start);
            let every = entry.interval.map_or(0, |it| it.every.key());
            let role = [
                every,
                entry.needs_cells.into(),
                entry.needs_changes.into(),
                entry.observer.is_essential().into(),
            ];
            set.entries.push(entry);
            set.fail_if_any_has()?;
            require_same(&set.ranks, role)?;
        }
        // Where the run pauses anyway, counting the cells there is cheaper than counting in passing.
        let with_cells = set.entries.iter().filter(|entry| entry.needs_cells);
        let pauses: Vec<_> =
            with_cells.filter_map(|entry| entry.interval?.every.interval()).collect();
        let is_counted = |own: Interval| {
            let own = own.every.interval().filter(|&own| own < RARELY);
            own.is_some_and(|own| !pauses.iter().any(|&pause| own.is_multiple_of(pause)))
        };
        for entry in &mut set.entries {
            entry.counted = entry.interval.is_some_and(is_counted);
        }
        Ok(set)
    }

    /// Each that has not failed, or `None` if any has, and so has left a gap in its record.
    pub fn all(&self) -> Option<impl Iterator<Item = &dyn Observer>> {
        self.failures.is_empty().then(|| self.entries.iter().map(|entry| &*entry.observer as _))
    }

    /// The generations at which the run must pause.
    pub fn pauses(&self) -> impl Iterator<Item = Interval> {
        self.entries.iter().filter(|entry| !entry.counted).filter_map(|entry| entry.interval)
    }

    /// How often the engine should give a population to [`count`](Self::count), if at all.
    pub fn counted_every(&self) -> Option<u64> {
        let counted = self.entries.iter().filter(|entry| entry.counted);
        counted.filter_map(|entry| entry.interval?.every.interval()).reduce(crate::analysis::gcd)
    }

    pub fn wants_changes(&self) -> bool {
        self.entries.iter().any(|entry| entry.needs_changes)
    }

    pub fn count(&mut self, generation: u64, population: u128, changes: Option<Changes>) {
        self.last_changes = changes.map(|changes| (generation, changes));
        for entry in self.entries.iter_mut().filter(|entry| entry.counted) {
            if entry.interval.is_some_and(|interval| interval.includes(generation)) {
                entry.observe(&Sample::counted(generation, population).with_changes(changes));
            }
        }
    }

    /// Shows a pause to all observers, and its generation to those for which it is due or the `last`.
    /// Fails if an observer's failure ends the run.
    pub fn observe(&mut self, simulation: &Simulation, last: bool) -> Result<()> {
        // A sample may be collective, so every rank must have the same observers left.
        self.drop_failed();
        let now = simulation.generation();
        let changes = self.last_changes.filter(|it| it.0 == now).map(|it| it.1);
        let population = LazyCell::new(|| simulation.population());
        for entry in self.entries.iter_mut().filter(|entry| entry.last_observed != Some(now)) {
            if !entry.interval.is_some_and(|interval| last || interval.includes(now)) {
                continue;
            }
            if entry.needs_cells {
                entry.observe(&Sample::of(simulation).with_changes(changes));
            } else {
                entry.observe(&Sample::counted(now, *population).with_changes(changes));
            }
        }
        self.call_all(|observer| observer.notify(&Event::Paused));
        // A failure at the very start loses nothing, and shows that the rest would fail too.
        if self.starting {
            self.starting = false;
            self.fail_if_any_has()?;
        }
        self.drop_failed();
        self.fatal.take().map_or(Ok(()), Err)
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
        self.failures.extend(self.fatal);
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
            let Err(error) = self.ranks.agree(entry.error.take().map_or(Ok(()), Err)) else {
                return true;
            };
            if entry.observer.is_essential() {
                self.fatal.get_or_insert(error);
            } else {
                errors.push(error);
            }
            false
        });
        for error in errors {
            self.report_failure(error);
        }
    }
}

/// Ranks whose observers differ would make different collective calls, and wait for ever.
fn require_same<const N: usize>(ranks: &Ranks, own: [u64; N]) -> Result<()> {
    if ranks.gather(own).iter().any(|other| *other != own) {
        return Err(Error::unsupported("every rank must have the same observers"));
    }
    Ok(())
}
