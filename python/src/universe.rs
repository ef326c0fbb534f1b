//! The simulation behind a Python `Universe`.
//!
//! A job that Ctrl-C has left behind holds the mutex until it has stopped. The next job waits for
//! that on a pool's thread, so it finds a whole universe, and can itself be interrupted.

use std::cmp::Ordering;
use std::path::PathBuf;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::Duration;

use lifegrid::{BoardOptions, Control, PasteMode, Rect, Result, Simulation, Turn, Universe};
use numpy::PyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::census::Counts;
use crate::error::{exception, wording};
use crate::findings::{Comparison, Repeat};
use crate::job::{self, Straggler};
use crate::options::Chances;
use crate::picture::Look;
use crate::running::{self, News, Request};
use crate::writing;

/// x, y, width and height.
type Area = (i64, i64, u64, u64);

#[pyclass(frozen, module = "lifegrid._native")]
pub struct Handle {
    simulation: Arc<Mutex<Simulation>>,
    is_stepping: AtomicBool,
    /// The last process in which the mutex was known to be usable.
    process: AtomicU32,
    #[pyo3(get)]
    rule: String,
    #[pyo3(get)]
    states: u16,
    #[pyo3(get)]
    topology: String,
    #[pyo3(get)]
    size: Option<(u64, u64)>,
}

impl Handle {
    pub fn new(universe: Universe) -> Self {
        Self {
            is_stepping: AtomicBool::new(false),
            process: AtomicU32::new(std::process::id()),
            rule: universe.rule().to_string(),
            states: universe.rule().states(),
            topology: BoardOptions::topology_for(universe.shape()),
            size: universe.size().map(|size| (size.width(), size.height())),
            simulation: Arc::new(Mutex::new(Simulation::new(universe))),
        }
    }

    /// The simulation, unless waiting for it might never end.
    fn share(&self) -> PyResult<Arc<Mutex<Simulation>>> {
        if self.is_stepping.load(SeqCst) {
            return Err(PyValueError::new_err("the universe is being stepped"));
        }
        let process = std::process::id();
        if self.process.load(SeqCst) != process {
            if matches!(self.simulation.try_lock(), Err(TryLockError::WouldBlock)) {
                return Err(PyValueError::new_err("the universe was in use when Python forked"));
            }
            // A board on disk stays the parent's.
            lock(&self.simulation).check_file().map_err(exception)?;
            self.process.store(process, SeqCst);
        }
        Ok(self.simulation.clone())
    }

    fn with<T: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Simulation, &Control) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let simulation = self.share()?;
        let control = Control::new();
        let token = control.clone();
        let work = move || work(&mut lock(&simulation), &token);
        job::run_watched(py, &control, Straggler::Leave, |_| Ok(()), work)
    }

    /// For reads that cannot fail, and would answer wrongly if a mapped file had been spoilt.
    fn read<T: Send + 'static>(
        &self,
        py: Python<'_>,
        read: impl FnOnce(&Simulation) -> T + Send + 'static,
    ) -> PyResult<T> {
        self.with(py, |simulation, _| {
            let answer = read(simulation);
            simulation.check_file()?;
            Ok(answer)
        })
    }

    /// For reads of two universes, which may be the same one.
    fn read_with<T: Send + 'static>(
        &self,
        py: Python<'_>,
        other: &Self,
        read: impl FnOnce(&Universe, &Universe) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let both = [self.share()?, other.share()?];
        job::run(py, move || {
            let (mut first, mut second) = lock_both(&both);
            let first = first.universe()?;
            let second = second.as_mut().map_or(Ok(first), |second| second.universe())?;
            let answer = read(first, second)?;
            first.check_file()?;
            second.check_file()?;
            Ok(answer)
        })
    }

    /// Returns the turned copy, and the warnings about it.
    fn turned(&self, py: Python<'_>, turn: Turn) -> PyResult<(Self, Vec<String>)> {
        self.with(py, move |simulation, _| {
            let universe = simulation.universe()?;
            let warnings = universe.turn_warnings(turn);
            let warnings = warnings.iter().map(|warning| warning.describe(wording)).collect();
            Ok((Self::new(universe.turned(turn)?), warnings))
        })
    }
}

#[pymethods]
impl Handle {
    fn generation(&self, py: Python<'_>) -> PyResult<u64> {
        if let Ok(simulation) = self.share()?.try_lock() {
            return Ok(simulation.generation());
        }
        self.read(py, Simulation::generation)
    }

    fn population(&self, py: Python<'_>) -> PyResult<u128> {
        self.read(py, Simulation::population)
    }

    fn bounding_box(&self, py: Python<'_>) -> PyResult<Option<Area>> {
        let bounds = self.read(py, Simulation::bounding_box)?;
        Ok(bounds.map(|bounds| (bounds.x, bounds.y, bounds.width, bounds.height)))
    }

    #[expect(clippy::too_many_arguments, reason = "they are the arguments of the Python method")]
    fn step(
        &self,
        py: Python<'_>,
        generations: u64,
        chances: Chances,
        engine: &str,
        stop_when_stable: bool,
        checkpoint: Option<PathBuf>,
        checkpoint_every: Option<f64>,
        progress: Option<Py<PyAny>>,
        warn: Py<PyAny>,
    ) -> PyResult<Option<u64>> {
        // The interpreter may exit after Ctrl-C, so a checkpoint must be saved by then.
        let straggler = if checkpoint.is_some() { Straggler::Await } else { Straggler::Leave };
        let interval = |seconds| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
        let request = Request {
            generations,
            chances,
            engine: engine.parse().map_err(exception)?,
            stop_when_stable,
            checkpoint,
            checkpoint_every: checkpoint_every.map(interval),
            wants_progress: progress.is_some(),
        };
        let simulation = self.share()?;
        let control = Control::new();
        let token = control.clone();
        let (sender, news) = channel();
        let mut pass_on = move |py: Python<'_>| relay(py, &news, progress.as_ref(), &warn);
        let work = move || request.execute(&mut lock(&simulation), token, sender);

        self.is_stepping.store(true, SeqCst);
        let period = job::run_watched(py, &control, straggler, &mut pass_on, work);
        self.is_stepping.store(false, SeqCst);
        period.and_then(|period| pass_on(py).map(|()| period))
    }

    /// The populations of a copy: now, `every` so many generations later, and after `generations`.
    fn populations<'py>(
        &self,
        py: Python<'py>,
        rule: &str,
        generations: u64,
        every: u64,
    ) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let rule = rule.parse().map_err(exception)?;
        let counts = self.with(py, move |simulation, control| {
            let mut copy = simulation.universe()?.try_clone()?;
            copy.set_rule(rule);
            running::populations(copy, generations, every, control.clone())
        })?;
        Ok(PyArray1::from_vec(py, counts))
    }

    /// A file of `area`, or else of the board, which ends with the rows.
    fn rows<'py>(
        &self,
        py: Python<'py>,
        area: Option<Area>,
        format: &str,
    ) -> PyResult<Bound<'py, PyArray1<u8>>> {
        let format = format.parse().map_err(exception)?;
        let file = self.with(py, move |simulation, control| match area {
            Some(area) => writing::to_bytes(&simulation.region(rect(area))?, format, control),
            None => writing::to_bytes(simulation.universe()?, format, control),
        })?;
        Ok(PyArray1::from_vec(py, file))
    }

    fn pickle<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let file = self
            .with(py, |simulation, control| writing::to_pickle(simulation.universe()?, control))?;
        // Unlike `PyBytes::new`, this does not panic when memory runs out.
        PyBytes::new_with(py, file.len(), |bytes| {
            bytes.copy_from_slice(&file);
            Ok(())
        })
    }

    /// Returns the warnings about the file.
    fn save(&self, py: Python<'_>, path: PathBuf, format: Option<&str>) -> PyResult<Vec<String>> {
        let format = format.map(str::parse).transpose().map_err(exception)?;
        self.with(py, move |simulation, control| {
            writing::save(simulation.universe()?, &path, format, control)
        })
    }

    /// Returns the PNG, and the warnings about it.
    fn picture(
        &self,
        py: Python<'_>,
        area: Option<Area>,
        look: Look,
    ) -> PyResult<(Vec<u8>, Vec<String>)> {
        self.with(py, move |simulation, _| look.draw(simulation.universe()?, area.map(rect)))
    }

    fn copy(&self, py: Python<'_>) -> PyResult<Self> {
        self.with(py, |simulation, _| simulation.universe()?.try_clone().map(Self::new))
    }

    fn cropped(&self, py: Python<'_>, area: Area) -> PyResult<Self> {
        self.with(py, move |simulation, _| {
            simulation.universe()?.cropped(rect(area)).map(Self::new)
        })
    }

    fn rotated(&self, py: Python<'_>, degrees: i64) -> PyResult<(Self, Vec<String>)> {
        self.turned(py, Turn::clockwise(degrees).map_err(exception)?)
    }

    fn flipped(&self, py: Python<'_>, is_horizontal: bool) -> PyResult<(Self, Vec<String>)> {
        self.turned(py, if is_horizontal { Turn::FLIP_HORIZONTAL } else { Turn::FLIP_VERTICAL })
    }

    fn paste(&self, py: Python<'_>, other: &Self, at: (i64, i64), mode: &str) -> PyResult<()> {
        let mode: PasteMode = mode.parse().map_err(exception)?;
        let both = [self.share()?, other.share()?];
        job::run(py, move || {
            let (mut target, mut other) = lock_both(&both);
            let source = match &mut other {
                Some(other) => other.universe()?,
                None => &target.universe()?.try_clone()?,
            };
            let taken = std::mem::replace(&mut *target, Simulation::new(Universe::unbounded()));
            let mut universe = taken.into_universe()?;
            let outcome = universe.paste(source, at.0, at.1, mode);
            *target = Simulation::new(universe);
            outcome
        })
    }

    fn equals(&self, py: Python<'_>, other: &Self) -> PyResult<bool> {
        self.read_with(
            py,
            other,
            |first, second| Ok(std::ptr::eq(first, second) || first == second),
        )
    }

    fn diff(&self, py: Python<'_>, other: &Self) -> PyResult<Comparison> {
        self.read_with(py, other, |first, second| first.diff(second).map(Comparison::from))
    }

    fn differing_cells(&self, py: Python<'_>, other: &Self) -> PyResult<Self> {
        self.read_with(py, other, |first, second| first.diff(second)?.to_universe().map(Self::new))
    }

    fn period(&self, py: Python<'_>, generations: u64) -> PyResult<Option<Repeat>> {
        self.search(py, move |copy| copy.identify(generations).map(Repeat::of))
    }

    fn lifespan(&self, py: Python<'_>, generations: u64) -> PyResult<Option<u64>> {
        self.search(py, move |copy| Ok(copy.lifespan(generations)?.generation()))
    }

    fn census(&self, py: Python<'_>, generations: u64) -> PyResult<Counts> {
        self.search(py, move |copy| copy.census(generations).map(Counts::from))
    }
}

impl Handle {
    /// A cancelled control stays cancelled, so a `search` needs a simulation of its own.
    fn search<T: Send + 'static>(
        &self,
        py: Python<'_>,
        search: impl FnOnce(&Simulation) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let copy = self.with(py, |simulation, _| simulation.universe()?.try_clone())?;
        let copy = Simulation::new(copy);
        job::run_watched(py, &copy.control(), Straggler::Leave, |_| Ok(()), move || search(&copy))
    }
}

type Guard<'a> = MutexGuard<'a, Simulation>;

fn lock(simulation: &Mutex<Simulation>) -> Guard<'_> {
    simulation.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The second is `None` if it is the first. Locking by address keeps `a == b` and `b == a` from
/// waiting for each other.
fn lock_both([first, second]: &[Arc<Mutex<Simulation>>; 2]) -> (Guard<'_>, Option<Guard<'_>>) {
    match Arc::as_ptr(first).cmp(&Arc::as_ptr(second)) {
        Ordering::Equal => (lock(first), None),
        Ordering::Less => (lock(first), Some(lock(second))),
        Ordering::Greater => {
            let second = lock(second);
            (lock(first), Some(second))
        }
    }
}

fn rect((x, y, width, height): Area) -> Rect {
    Rect { x, y, width, height }
}

/// Passes on every warning, but only the latest progress, so that a slow callback never lags.
fn relay(
    py: Python<'_>,
    news: &Receiver<News>,
    progress: Option<&Py<PyAny>>,
    warn: &Py<PyAny>,
) -> PyResult<()> {
    let mut latest = None;
    for item in news.try_iter() {
        match item {
            News::Progress(status) => latest = Some(status),
            News::Warning(message) => drop(warn.call1(py, (message,))?),
        }
    }
    if let Some((progress, status)) = progress.zip(latest) {
        let left = status.time_left().map(|left| left.as_secs_f64());
        progress.call1(py, (status.generation(), status.fraction(), left))?;
    }
    Ok(())
}
