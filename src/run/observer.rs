//! The interface through which a run is watched and recorded.

use std::ops::Range;
use std::path::Path;
use std::time::Instant;

use super::{Checkpoint, Run};
use crate::engine::{Changes, Control, Every, Simulation};
use crate::error::{Error, Result};
use crate::geometry::Rect;
use crate::system::Ranks;
use crate::universe::Universe;

/// Something that follows a [`Run`], such as [`Statistics`](super::Statistics),
/// [`Snapshots`](super::Snapshots), [`Animation`](super::Animation) or
/// [`Progress`](super::Progress).
///
/// An error at the start or at the first generation keeps the run from starting, unless it is a
/// closed pipe. After that, an error ends only this observer: it is dropped, and the run goes on.
/// On a cluster every rank must have the same observers, which ask the same of their samples.
///
/// ```
/// use lifegrid::{Observer, Result, Run, Sample, Sampling, Simulation, Universe};
///
/// #[derive(Default)]
/// struct Peak {
///     generation: u64,
///     population: u128,
/// }
///
/// impl Observer for Peak {
///     fn sampling(&self) -> Sampling {
///         Sampling::Population { every: 1 }
///     }
///
///     fn observe(&mut self, sample: &Sample<'_>) -> Result<()> {
///         if sample.population() > self.population {
///             self.generation = sample.generation();
///             self.population = sample.population();
///         }
///         Ok(())
///     }
/// }
///
/// let mut peak = Peak::default();
/// let mut simulation = Simulation::new(Universe::load("data/r-pentomino.rle")?);
/// Run::new(1103).observer(&mut peak).execute(&mut simulation)?.into_result()?;
/// assert_eq!((peak.generation, peak.population), (821, 319));
/// # Ok::<(), lifegrid::Error>(())
/// ```
pub trait Observer: Send {
    /// What it wants to see, and how often. The answer that counts is the one after [`start`](Self::start).
    fn sampling(&self) -> Sampling;

    /// Whether the run is pointless without it, so that any error of its own ends the run. If it
    /// samples only populations, the engine may step on for about a second before that.
    fn is_essential(&self) -> bool {
        false
    }

    /// Fails if it cannot follow this run on these ranks, whatever the universe. See [`Run::check`].
    fn check(&self, _run: &Run<'_>, _ranks: &Ranks) -> Result<()> {
        Ok(())
    }

    /// Called once, after any checkpoint has been resumed and before any stepping.
    fn start(&mut self, _start: &Start<'_>) -> Result<()> {
        Ok(())
    }

    /// Called for each generation that its sampling includes, in order.
    fn observe(&mut self, _sample: &Sample<'_>) -> Result<()> {
        Ok(())
    }

    /// Called for everything else that happens to the run.
    fn notify(&mut self, _event: &Event<'_>) -> Result<()> {
        Ok(())
    }

    /// A hash of its options and of what it has lastingly recorded of `generations`, or `None` if a
    /// later run could not add to that record.
    ///
    /// It is asked when an [automatic checkpoint](Checkpoint::beside) is saved, and before
    /// [`start`](Self::start) when one is found. The run continues from there only if the two agree.
    /// On a cluster only the leader is asked.
    fn bookmark(&self, _generations: Range<u64>) -> Option<u64> {
        (self.sampling() == Sampling::Never).then_some(0)
    }

    /// Called once if the run reaches its goal or a stop condition, and not if it ends in an error.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}

macro_rules! forward_observer {
    ($pointer:ty) => {
        impl<T: Observer + ?Sized> Observer for $pointer {
            fn sampling(&self) -> Sampling {
                (**self).sampling()
            }

            fn is_essential(&self) -> bool {
                (**self).is_essential()
            }

            fn check(&self, run: &Run<'_>, ranks: &Ranks) -> Result<()> {
                (**self).check(run, ranks)
            }

            fn start(&mut self, start: &Start<'_>) -> Result<()> {
                (**self).start(start)
            }

            fn observe(&mut self, sample: &Sample<'_>) -> Result<()> {
                (**self).observe(sample)
            }

            fn notify(&mut self, event: &Event<'_>) -> Result<()> {
                (**self).notify(event)
            }

            fn bookmark(&self, generations: Range<u64>) -> Option<u64> {
                (**self).bookmark(generations)
            }

            fn finish(&mut self) -> Result<()> {
                (**self).finish()
            }
        }
    };
}

forward_observer!(&mut T);
forward_observer!(Box<T>);

/// The error of an observer that has given up its file or its function to an earlier run.
pub(super) fn already_used() -> Error {
    Error::unsupported("this observer has already served a run; make a new one")
}

/// Which generations an [`Observer`] sees: the run's first, `every` so many after it, and its last.
/// An interval of 0 counts as 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sampling {
    /// None. It gets only events.
    Never,
    /// It needs only populations. The engine counts these as it steps, so even one for every
    /// generation is cheap.
    Population {
        /// The interval in generations.
        every: u64,
    },
    /// It needs the cells, so the run pauses at each of these generations.
    Cells {
        /// The interval in generations.
        every: u64,
    },
    /// It needs populations, and the [`changes`](Sample::changes) that led to each.
    Changes {
        /// The interval in generations.
        every: u64,
    },
    /// It has no interval, but sees the generations of [`Every::Log`], with their cells.
    Log {
        /// Whether it needs the changes too.
        changes: bool,
    },
}

impl Sampling {
    /// For populations `every` so often, and perhaps for their `changes`.
    pub fn counts(every: Every, changes: bool) -> Self {
        match every.interval() {
            Some(every) if changes => Self::Changes { every },
            Some(every) => Self::Population { every },
            None => Self::Log { changes },
        }
    }

    /// For the cells `every` so often.
    pub fn cells(every: Every) -> Self {
        every.interval().map_or(Self::Log { changes: false }, |every| Self::Cells { every })
    }
}

/// A run that is about to step.
pub struct Start<'a> {
    pub(super) simulation: &'a Simulation,
    pub(super) first: u64,
    pub(super) goal: u64,
    pub(super) checkpoint: Option<&'a Checkpoint>,
}

impl Start<'_> {
    /// The generation that the run began in, from which intervals count.
    pub fn first(&self) -> u64 {
        self.first
    }

    /// The generation at which the run ends, unless a condition stops it earlier.
    pub fn goal(&self) -> u64 {
        self.goal
    }

    /// The generation that the run continues from, if a checkpoint has moved it past its first.
    pub fn resumed(&self) -> Option<u64> {
        Some(self.simulation.generation()).filter(|&generation| generation > self.first)
    }

    /// The generation in which stepping begins.
    pub fn generation(&self) -> u64 {
        self.simulation.generation()
    }

    /// The universe then. If an earlier run has left its cells rearranged, this copies them.
    pub fn universe(&self) -> Result<&Universe> {
        self.simulation.read()
    }

    /// The checkpoint's file, and the time from which a cancelled run saves itself there.
    pub fn checkpoint(&self) -> Option<(&Path, Instant)> {
        self.checkpoint.map(|checkpoint| (checkpoint.path(), checkpoint.worth_saving_from()))
    }

    /// About how many bytes that file takes, or 0 if there is none.
    #[doc(hidden)]
    pub fn checkpoint_length(&self) -> u64 {
        self.checkpoint.map_or(0, Checkpoint::length)
    }

    /// The handle that follows and cancels this run.
    pub fn control(&self) -> Control {
        self.simulation.control()
    }
}

/// One generation of a run.
pub struct Sample<'a> {
    generation: u64,
    content: Content<'a>,
    changes: Option<Changes>,
}

enum Content<'a> {
    /// The run has paused at this generation.
    Cells(&'a Simulation),
    /// The observer asked for no more than this.
    Population(u128),
}

impl<'a> Sample<'a> {
    pub(super) fn of(simulation: &'a Simulation) -> Self {
        Self {
            generation: simulation.generation(),
            content: Content::Cells(simulation),
            changes: None,
        }
    }

    pub(super) fn counted(generation: u64, population: u128) -> Self {
        Self { generation, content: Content::Population(population), changes: None }
    }

    pub(super) fn with_changes(self, changes: Option<Changes>) -> Self {
        Self { changes, ..self }
    }

    /// The number of the generation.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// The number of live cells. Each call may count them anew.
    pub fn population(&self) -> u128 {
        match self.content {
            Content::Cells(simulation) => simulation.population(),
            Content::Population(population) => population,
        }
    }

    /// What the one generation before has changed, if the observer's sampling asks for that. It is
    /// unknown for the generation in which stepping begins, except that generation 0 has no changes.
    pub fn changes(&self) -> Option<Changes> {
        self.changes.or((self.generation == 0).then(Changes::default))
    }

    /// See [`Simulation::bounding_box`]. Like all that follows, this fails for an observer whose
    /// sampling gives no cells.
    pub fn bounding_box(&self) -> Result<Option<Rect>> {
        Ok(self.simulation()?.bounding_box())
    }

    /// See [`Simulation::region`].
    pub fn region(&self, area: Rect) -> Result<Universe> {
        self.simulation()?.region(area)
    }

    /// The whole universe. If an engine has rearranged its cells, the first read copies them all.
    pub fn universe(&self) -> Result<&'a Universe> {
        self.simulation()?.read()
    }

    fn simulation(&self) -> Result<&'a Simulation> {
        match self.content {
            Content::Cells(simulation) => Ok(simulation),
            Content::Population(_) => {
                Err(Error::unsupported("an observer that samples only populations has no cells"))
            }
        }
    }
}

/// Something that happens to a run, besides its generations.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The run has paused, as it does at least about once a second, and wherever anyone needs the
    /// cells. It is a time to flush buffers.
    Paused,
    /// The checkpoint is about to be saved. A resumed run will not repeat the generations before
    /// this one, so their records should now be made to last.
    Saving,
    /// The checkpoint has been saved.
    #[non_exhaustive]
    Saved {
        /// The generation that it holds.
        generation: u64,
        /// Whether the same run would continue from it. See [`Observer::bookmark`].
        is_continued: bool,
    },
    /// A file with the name of an automatic checkpoint is not one that this run can continue. It is
    /// left as it is.
    CheckpointPassedOver(&'a Error),
    /// A checkpoint on the way could not be saved. The run goes on, and will try again.
    CheckpointMissed(&'a Error),
    /// Another observer has failed, or the checkpoint could not be saved at the run's end.
    Failed(&'a Error),
}

/// The generations that are sampled in a run from `first`.
#[derive(Clone, Copy)]
pub(super) struct Interval {
    first: u64,
    pub every: Every,
}

impl Interval {
    pub fn new(first: u64, every: impl Into<Every>) -> Self {
        Self { first, every: every.into() }
    }

    pub fn includes(self, generation: u64) -> bool {
        self.every.includes(generation - self.first)
    }

    pub fn next_after(self, generation: u64) -> u64 {
        self.first.saturating_add(self.every.next_after(generation - self.first))
    }
}
