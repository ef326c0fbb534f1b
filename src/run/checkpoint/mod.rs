//! A `.lgrid` from which an interrupted run continues.
//!
//! Its header records the run's [`origin`]. Only a run with the same origin may use or replace it.

mod automatic;
mod origin;
mod restore;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub(super) use self::origin::Bookmark;
use self::origin::Origin;
use crate::engine::Simulation;
use crate::error::{Error, Remedy, Result};
use crate::file::Output;
use crate::format::{Format, lgrid};
use crate::system::{check_disk, directory_of};
use crate::universe::Universe;

const DEFAULT_INTERVAL: Duration = Duration::from_secs(600);
/// The default interval stretches to this many times the length of a save, to keep checkpoints
/// under 5% of the run on any board and disk.
const SAVES_APART: u32 = 25;
/// A run that is stopped sooner than this is quicker to repeat than to keep track of.
const WORTH_SAVING: Duration = Duration::from_secs(10);

/// A `.lgrid` file to which a [`Run`](super::Run) saves itself, and from which it continues.
///
/// Start the same run again, from the same universe, and it goes on from the generation in the
/// file. The file is saved once more when the run ends and is kept, so a run with a later goal
/// continues it too. One that belongs to another universe is refused and left as it is.
/// That includes a later generation of the same one, so after a cancellation begin again with the
/// universe that the run first had.
///
/// If the budget has no room for two boards, the file is checked and then read in place of the old
/// cells. If only that second read fails, the simulation is left empty.
///
/// ```
/// use lifegrid::{Checkpoint, Output, Run, Simulation, Universe};
///
/// # let directory = tempfile::tempdir()?;
/// # let path = directory.path().join("run.lgrid");
/// let run = |generations| {
///     let mut acorn = Simulation::new(Universe::load("data/acorn.rle")?);
///     let checkpoint = Checkpoint::new(Output::create(&path)?)?;
///     Run::new(generations).checkpoint(checkpoint).execute(&mut acorn)?.into_result()
/// };
/// assert_eq!(run(1000)?.stepped(), 1000);
/// assert_eq!(run(1200)?.stepped(), 200);
/// # Ok::<(), lifegrid::Error>(())
/// ```
#[derive(Debug)]
pub struct Checkpoint {
    path: PathBuf,
    /// The output that an automatic checkpoint is beside.
    beside: Option<PathBuf>,
    /// Held between saves, which keeps other runs away.
    claim: Option<Output>,
    origin: Origin,
    interval: Option<Duration>,
    /// `None` before the run starts, and if the interval is longer than any run.
    due: Option<Instant>,
    worth_saving_from: Instant,
    /// About how many bytes it has at the start.
    length: u64,
    /// The generation that the file is known to hold.
    saved: Option<u64>,
    /// Whether the file at `path` is this run's, and not one that has appeared there since.
    is_own: bool,
    /// Where the last save that could not be given its name is kept.
    kept: Option<PathBuf>,
    /// Automatic checkpoints of the same run that it did not continue, each with its generation.
    repeated: Vec<(PathBuf, u64)>,
}

/// Why a run may be saved.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Occasion {
    Scheduled,
    /// It was cancelled, or has failed.
    Stopped,
    Finished,
}

impl Checkpoint {
    /// Saves to `output`, which must be a regular file, every 10 minutes. If a save is slow, the
    /// next comes after 25 times as long as it took.
    pub fn new(output: Output) -> Result<Self> {
        let Some(path) = output.path().filter(|_| output.target().is_some()) else {
            return Err(output.failure(Error::invalid("a checkpoint must be a regular file")));
        };
        let checkpoint = Self::at(path);
        Ok(Self { claim: Some(output), ..checkpoint })
    }

    /// An automatic checkpoint, `OUTPUT.checkpoint`, for a run whose result will go to `output`.
    ///
    /// It is saved on the same schedule, and when a run of 10 seconds or more is cancelled or fails.
    /// It is not saved at the end: [remove it](super::Report::remove_checkpoint) once the result is.
    /// A file of that name that the run cannot continue is left as it is, and the run takes the next
    /// name, `OUTPUT.checkpoint-2`. Neither that nor a lack of room keeps the run from going on.
    ///
    /// ```
    /// use lifegrid::{Checkpoint, Run, Simulation, Universe};
    ///
    /// # let directory = tempfile::tempdir()?;
    /// # let path = directory.path().join("final.rle");
    /// let mut acorn = Simulation::new(Universe::load("data/acorn.rle")?);
    /// let report = Run::new(5206).checkpoint(Checkpoint::beside(&path)).execute(&mut acorn)?;
    /// acorn.universe()?.save(&path)?;
    /// report.remove_checkpoint();
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn beside(output: impl AsRef<Path>) -> Self {
        Self { beside: Some(output.as_ref().into()), is_own: false, ..Self::at(Path::new("")) }
    }

    fn at(path: &Path) -> Self {
        Self {
            path: path.into(),
            beside: None,
            claim: None,
            origin: Origin::default(),
            interval: None,
            due: None,
            worth_saving_from: Instant::now(),
            length: 0,
            saved: None,
            is_own: true,
            kept: None,
            repeated: Vec::new(),
        }
    }

    /// Saves at this fixed interval instead.
    #[must_use]
    pub fn every(self, interval: Duration) -> Self {
        Self { interval: Some(interval), ..self }
    }

    pub(super) fn is_automatic(&self) -> bool {
        self.beside.is_some()
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn worth_saving_from(&self) -> Instant {
        self.worth_saving_from
    }

    pub(super) fn length(&self) -> u64 {
        self.length
    }

    pub(super) fn due(&self) -> Option<Instant> {
        self.due
    }

    /// Sets when the next save is due, after one that took `last_save`.
    pub(super) fn schedule(&mut self, last_save: Duration) {
        let interval = self.interval.unwrap_or(DEFAULT_INTERVAL.max(last_save * SAVES_APART));
        self.due = Instant::now().checked_add(interval);
    }

    /// Moves `simulation` on to the saved state of its run to `goal`, if there is one. `bookmark`
    /// gives that run's for any generation. Returns why any automatic ones were passed over.
    pub(super) fn resume(
        &mut self,
        simulation: &mut Simulation,
        goal: u64,
        bookmark: impl Fn(u64) -> Bookmark,
    ) -> Result<Vec<Error>> {
        self.origin = Origin::of(simulation.read()?);
        let mut passed_over = Vec::new();
        if let Some(output) = &self.beside {
            let search = automatic::search(output, &self.origin, simulation, goal, bookmark)?;
            self.path = search.path;
            self.is_own = search.resumed.is_some();
            self.saved = self.is_own.then_some(simulation.generation());
            self.claim = search.resumed;
            self.repeated = search.repeated;
            passed_over = search.passed_over;
        } else {
            let resumed = self.resume_named(simulation, goal);
            resumed.map_err(|error| error.in_file(self.path.display()))?;
        }
        self.length = lgrid::checkpoint_length(simulation.read()?).try_into().unwrap_or(u64::MAX);
        if !self.is_own {
            let wait = self.interval.map_or(WORTH_SAVING, |interval| interval.min(WORTH_SAVING));
            self.worth_saving_from = Instant::now() + wait;
        }
        self.schedule(Duration::ZERO);
        Ok(passed_over)
    }

    fn resume_named(&mut self, simulation: &mut Simulation, goal: u64) -> Result<()> {
        let start = simulation.read()?;
        if !self.check_room(start)? {
            return Ok(());
        }
        let saved = restore::peek(&self.path, start.ranks())?;
        let checked = self.origin.check(&saved, start, start.generation..=goal);
        checked.map_err(|error| error.with_remedy(Remedy::ReplaceCheckpoint))?;
        restore::restore(&self.path, &saved, simulation)??;
        self.saved = Some(saved.generation);
        Ok(())
    }

    /// Checks that saves will fit on the disk, and says whether the file exists.
    fn check_room(&self, start: &Universe) -> Result<bool> {
        let check = || {
            let exists = self.path.try_exists()?;
            // A new checkpoint is whole before the old one goes, so there must be room for two.
            let files = if exists { 1 } else { 2 };
            check_disk(directory_of(&self.path), lgrid::checkpoint_length(start), files)?;
            Ok(exists)
        };
        let ranks = start.ranks();
        let exists = ranks.agree(if ranks.is_leader() { check() } else { Ok(false) })?;
        Ok(ranks.any([exists]) == [true])
    }

    /// Whether to save `simulation`, in a run that began in the generation `first`. It fails if a save
    /// is wanted, but would leave the run no room to go on. This is collective.
    pub(super) fn is_wanted(
        &self,
        simulation: &Simulation,
        first: u64,
        occasion: Occasion,
    ) -> Result<bool> {
        match occasion {
            _ if !self.is_automatic() => Ok(true),
            Occasion::Finished => Ok(false),
            Occasion::Stopped => {
                let is_worth =
                    simulation.generation() > first && Instant::now() >= self.worth_saving_from;
                Ok(simulation.ranks().any([is_worth]) == [true])
            }
            Occasion::Scheduled => {
                let checked = self.check_room_to_go_on(simulation.read()?);
                checked.map(|()| true).map_err(|error| error.in_file(self.path.display()))
            }
        }
    }

    /// The working file of a board on disk becomes the checkpoint, so the next pass needs a new one.
    fn check_room_to_go_on(&self, universe: &Universe) -> Result<()> {
        let Some(size) = universe.size().filter(|_| universe.exceeds_memory()) else {
            return Ok(());
        };
        if universe.cells.as_board().is_none() || self.saved.is_some() {
            return Ok(());
        }
        universe.workspace.check_address_space(size)?;
        check_disk(directory_of(&self.path), size.bytes(), 1)
    }

    /// Saves `universe`, unless the file has it already. An automatic checkpoint has a `bookmark`.
    pub(super) fn save(&mut self, universe: &Universe, bookmark: Option<Bookmark>) -> Result<()> {
        let ranks = universe.ranks();
        let [exists] = ranks.any([ranks.is_leader() && self.path.exists()]);
        if exists && self.saved == Some(universe.generation) {
            return Ok(());
        }
        let claim = || Output::create_like(&self.path, self.beside.as_deref(), ranks);
        let output = match self.claim.take() {
            Some(output) => Ok(output),
            None if exists && !self.is_own => {
                let error = Error::invalid("another file has taken this name during the run");
                Err(error.in_file(self.path.display()))
            }
            None => claim(),
        };
        let origin = self.origin.line(bookmark);
        let origin = Some(origin.as_str());
        let saved = match output {
            Ok(output) => output.save_as(universe, Format::Lgrid, origin),
            Err(error) => {
                Err(Output::save_elsewhere(&self.path, universe, Format::Lgrid, origin, error))
            }
        };
        self.is_own |= saved.is_ok();
        self.claim = self.is_own.then(claim).and_then(Result::ok);
        self.saved = saved.is_ok().then_some(universe.generation);
        // Only the latest state is worth its disk space.
        let kept = saved.as_ref().err().and_then(Error::kept_file).map(Path::to_owned);
        if (saved.is_ok() || kept.is_some())
            && let Some(older) = std::mem::replace(&mut self.kept, kept)
        {
            let _ = std::fs::remove_file(older);
        }
        saved
    }

    /// The files of an automatic checkpoint that are needless once the `result` is saved.
    pub(super) fn spent(self, result: &Simulation) -> Vec<PathBuf> {
        if !self.is_automatic() || !result.ranks().is_leader() {
            return Vec::new();
        }
        let passed = self.repeated.into_iter().filter(|(_, at)| *at <= result.generation());
        let own = self.is_own.then_some(self.path);
        passed.map(|(path, _)| path).chain(own).chain(self.kept).collect()
    }
}
