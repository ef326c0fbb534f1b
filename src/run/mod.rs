//! A run: stepping to a goal, with stop conditions, checkpoints and observers.
//!
//! [`Run`] only gathers the options. The one loop is in [`run_loop`], and it is the same on one
//! machine and on a cluster. Each recording is an [`Observer`] in a file of its own.

mod animation;
mod checkpoint;
mod framing;
mod growing_csv;
mod jobs;
mod measure;
mod observer;
mod observer_set;
mod progress;
mod report;
mod run_loop;
mod search;
mod snapshots;
mod stability;
mod statistics;
mod sweep;
#[cfg(test)]
mod tests;

use rayon::ThreadPool;

pub use self::animation::Animation;
pub use self::checkpoint::Checkpoint;
pub use self::measure::Measure;
pub use self::observer::{Event, Observer, Sample, Sampling, Start};
pub use self::progress::{Progress, Status};
pub use self::report::{Report, Stop};
use self::run_loop::{Condition, RunLoop};
pub use self::search::{Search, SearchReport};
pub use self::snapshots::Snapshots;
pub use self::statistics::Statistics;
pub use self::sweep::Sweep;
use crate::analysis::cycle;
use crate::engine::{Control, Simulation};
use crate::error::{Remedy, Result};
use crate::system::Ranks;

/// Takes a [`Simulation`] to a goal, and saves and records it on the way.
///
/// ```
/// use lifegrid::{Checkpoint, Output, Run, Simulation, Statistics, Stop, Topology, Universe};
///
/// # let directory = tempfile::tempdir()?;
/// # let path = |name| directory.path().join(name);
/// let soup = Universe::random("64".parse()?, Topology::Plane, 0.5, 1)?;
/// let mut simulation = Simulation::new(soup);
/// let report = Run::new(1_000_000)
///     .stop_when_stable()
///     .checkpoint(Checkpoint::new(Output::create(path("run.lgrid"))?)?)
///     .observer(Statistics::new(Output::create(path("population.csv"))?)?.every(10))
///     .execute(&mut simulation)?;
/// assert!(matches!(report.stop(), Stop::Stable { .. }));
///
/// // The result comes first. It is sound even if a recording has failed.
/// simulation.universe()?.save(path("final.rle"))?;
/// report.into_result()?;
/// # Ok::<(), lifegrid::Error>(())
/// ```
#[must_use = "a run does nothing until it is executed"]
pub struct Run<'a> {
    generations: u64,
    stop_when_stable: bool,
    conditions: Vec<Condition<'a>>,
    checkpoint: Option<Checkpoint>,
    observers: Vec<Box<dyn Observer + 'a>>,
    control: Option<Control>,
    pool: Option<&'a ThreadPool>,
}

impl<'a> Run<'a> {
    /// A run whose goal is `generations` after the generation that the simulation starts in.
    /// The goal cannot be past 2^64 - 1.
    pub fn new(generations: u64) -> Self {
        Self {
            generations,
            stop_when_stable: false,
            conditions: Vec::new(),
            checkpoint: None,
            observers: Vec::new(),
            control: None,
            pool: None,
        }
    }

    /// Stops at the first generation in which everything is dead for good, or every cell is as it
    /// was earlier in the run.
    ///
    /// That holds for periods up to 1080 anywhere. It holds for longer ones on a board of up to 2^22
    /// cells, for the first 2^38 cell updates. Otherwise those are found later, given enough
    /// generations, as they may be by a run that continues from a checkpoint within the cycle.
    ///
    /// The search looks ahead on copies. To keep them all within one budget, load the universe in a
    /// workspace that is [shared among](crate::Workspace::shared_among)
    /// [`copies`](Self::copies).
    pub fn stop_when_stable(mut self) -> Self {
        self.stop_when_stable = true;
        self
    }

    /// Stops as soon as `condition` holds. It is asked at the first generation and `every` so many
    /// after it. An interval of 0 counts as 1.
    ///
    /// ```
    /// use lifegrid::{Run, Simulation, Stop, Universe};
    ///
    /// let mut acorn = Simulation::new(Universe::load("data/acorn.rle")?);
    /// let run = Run::new(5000).stop_when(10, |sample| sample.population() > 500);
    /// assert_eq!(run.execute(&mut acorn)?.stop(), Stop::Condition);
    /// assert!(acorn.population() > 500);
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn stop_when(
        mut self,
        every: u64,
        condition: impl FnMut(&Sample<'_>) -> bool + Send + 'a,
    ) -> Self {
        self.conditions.push(Condition { every, holds: Box::new(condition) });
        self
    }

    /// Saves the run to `checkpoint` as it goes, and continues from there if it exists.
    pub fn checkpoint(mut self, checkpoint: Checkpoint) -> Self {
        self.checkpoint = Some(checkpoint);
        self
    }

    /// Adds an observer. Pass `&mut observer` to keep it for after the run.
    pub fn observer(mut self, observer: impl Observer + 'a) -> Self {
        self.observers.push(Box::new(observer));
        self
    }

    /// Obeys and reports to `control`, in place of the simulation's own. Cancelling it ends this run
    /// only.
    ///
    /// ```
    /// use lifegrid::{Control, ErrorKind, Run, Simulation, Universe};
    ///
    /// let mut simulation = Simulation::new(Universe::load("data/glider.rle")?);
    /// let token = Control::new();
    /// token.cancel(); // usually from another thread
    /// let error = Run::new(100).control(token).execute(&mut simulation).unwrap_err();
    /// assert_eq!(error.kind(), ErrorKind::Cancelled);
    /// simulation.step(100)?;
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn control(mut self, control: Control) -> Self {
        self.control = Some(control);
        self
    }

    /// Does all of the run's work on `pool`, in place of the current `rayon` pool. Observers and
    /// conditions are then called on one of its threads.
    ///
    /// ```
    /// use lifegrid::{Run, Simulation, Topology, Universe, rayon};
    ///
    /// let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    /// let soup = Universe::random("1000".parse()?, Topology::Torus, 0.5, 1)?;
    /// let report = Run::new(100).pool(&pool).execute(&mut Simulation::new(soup))?;
    /// assert_eq!(report.threads(), 3);
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn pool(mut self, pool: &'a ThreadPool) -> Self {
        self.pool = Some(pool);
        self
    }

    /// How many generations it steps, unless a condition stops it.
    pub fn generations(&self) -> u64 {
        self.generations
    }

    /// Whether it has a checkpoint that it must continue from, as it need not from an automatic one.
    pub fn has_checkpoint(&self) -> bool {
        self.checkpoint.as_ref().is_some_and(|checkpoint| !checkpoint.is_automatic())
    }

    /// The most universes that its stop conditions keep at once, the run's own included.
    pub fn copies(&self) -> u64 {
        if self.stop_when_stable { cycle::COPIES } else { 1 }
    }

    /// Fails if the options do not go together, or with these `ranks`. [`execute`](Self::execute)
    /// checks this too, but by then a large universe has been loaded for nothing.
    pub fn check(&self, ranks: &Ranks) -> Result<()> {
        if self.stop_when_stable {
            let refused = ranks.refuse("stopping when stable");
            refused.map_err(|error| error.with_remedy(Remedy::RunToGoal))?;
        }
        if self.pool.is_some() {
            ranks.refuse("a run on another thread pool")?;
        }
        self.observers.iter().try_for_each(|observer| observer.check(self, ranks))
    }

    /// Steps `simulation` to the goal or to a stop condition.
    ///
    /// An error means that the run did not get there: it could not start, it could not step, or it
    /// was cancelled. The simulation is then whole at some generation on the way, which is saved to
    /// any checkpoint that the run had taken up. If that save fails, its error takes the place of
    /// [`Cancelled`](crate::ErrorKind::Cancelled).
    ///
    /// An observer that fails on the way does not end the run. Its error is among the report's
    /// [`failures`](Report::failures).
    pub fn execute(self, simulation: &mut Simulation) -> Result<Report> {
        simulation.ranks().agree(self.check(simulation.ranks()))?;
        match self.pool {
            Some(pool) => pool.install(|| self.execute_here(simulation)),
            None => self.execute_here(simulation),
        }
    }

    fn execute_here(mut self, simulation: &mut Simulation) -> Result<Report> {
        let own_control = self.control.take().map(|control| simulation.replace_control(control));
        let report = RunLoop::start(self, simulation).and_then(RunLoop::complete);
        simulation.expect_goal(0);
        if let Some(control) = own_control {
            simulation.replace_control(control);
        }
        report
    }
}
