//! The simulation behind a Python `Universe`, and the ways of getting at it.
//!
//! A job that Ctrl-C has left behind holds the mutex until it has stopped. The next job waits for
//! that on a pool's thread, so it finds a whole universe, and can itself be interrupted. Work that takes
//! less time than handing it to a pool is done on the caller's thread, if the mutex is free.

use std::cmp::Ordering;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};

use lifegrid::{BoardOptions, Control, Result, Shape, Simulation, Universe};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::error::exception;
use crate::job::{self, Straggler};

/// A board of up to this many cells has no use for a second thread, and so never touches a pool.
const MOST_SMALL_CELLS: u64 = 1 << 16;

#[pyclass(frozen, module = "lifegrid._native")]
pub struct Handle {
    simulation: Arc<Mutex<Simulation>>,
    pub is_stepping: AtomicBool,
    /// The last process in which the mutex was known to be usable.
    process: AtomicU32,
    facts: Mutex<Facts>,
    /// Whether the last change was an edit, so that the cells are ready for another.
    pub is_open: AtomicBool,
    /// Whether the last step has asked for an engine.
    pub has_engine: AtomicBool,
}

/// What can be told of a universe even while it is being stepped.
pub struct Facts {
    pub rule: String,
    pub states: u16,
    pub shape: Option<Shape>,
    is_small: bool,
}

impl Facts {
    fn of(universe: &Universe) -> Self {
        let is_small = universe
            .size()
            .is_some_and(|size| size.width().saturating_mul(size.height()) <= MOST_SMALL_CELLS);
        Self {
            rule: universe.rule().to_string(),
            states: universe.rule().states(),
            shape: universe.shape(),
            is_small: is_small && !universe.exceeds_memory(),
        }
    }

    pub fn topology(&self) -> String {
        BoardOptions::topology_for(self.shape)
    }

    fn simulation(&self, universe: Universe) -> Simulation {
        let simulation = Simulation::new(universe);
        if self.is_small { simulation.threads(1) } else { simulation }
    }
}

impl Handle {
    pub fn new(universe: Universe) -> Self {
        let facts = Facts::of(&universe);
        Self {
            simulation: Arc::new(Mutex::new(facts.simulation(universe))),
            is_stepping: AtomicBool::new(false),
            process: AtomicU32::new(std::process::id()),
            facts: Mutex::new(facts),
            is_open: AtomicBool::new(false),
            has_engine: AtomicBool::new(false),
        }
    }

    /// Only a thread that holds the GIL may lock them, so that no fork finds them locked.
    pub fn facts(&self) -> MutexGuard<'_, Facts> {
        self.facts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The simulation, if no job has it, and it is this process's.
    pub fn if_free(&self) -> Option<Guard<'_>> {
        let is_own = self.facts().is_small || self.process.load(SeqCst) == std::process::id();
        self.simulation.try_lock().ok().filter(|_| is_own && !self.is_stepping.load(SeqCst))
    }

    /// Likewise, if it is a small board.
    pub fn if_small(&self) -> Option<Guard<'_>> {
        let is_small = self.facts().is_small;
        self.if_free().filter(|_| is_small)
    }

    /// Like [`with`](Self::with), for `work` that takes no time on a small board.
    pub fn briefly<T: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Simulation) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        match self.if_small() {
            Some(mut simulation) => work(&mut simulation).map_err(exception),
            None => self.with(py, |simulation, _| work(simulation)),
        }
    }

    /// Lets `change` give the universe another rule or board.
    pub fn redefine(
        &self,
        py: Python<'_>,
        change: impl FnOnce(&mut Universe) -> Result<()> + Send + 'static,
    ) -> PyResult<()> {
        let redefine = |simulation: &mut Simulation| -> Result<_> {
            let changed = simulation.edit(change);
            let placeholder = Simulation::new(Universe::unbounded());
            let universe = std::mem::replace(simulation, placeholder).into_universe()?;
            let facts = Facts::of(&universe);
            *simulation = facts.simulation(universe);
            Ok((facts, changed))
        };
        // The facts must not fall behind, so even an interrupted change is waited for.
        let simulation = self.share()?;
        let mut outcome = None;
        let waited = job::run_borrowing(py, &Control::new(), || {
            outcome = Some(redefine(&mut lock(&simulation))?);
            Ok(())
        });
        self.is_open.store(false, Relaxed);
        let Some((facts, changed)) = outcome else { return waited };
        *self.facts() = facts;
        waited.and(changed.map_err(exception))
    }

    /// The simulation, unless waiting for it might never end.
    pub fn share(&self) -> PyResult<Arc<Mutex<Simulation>>> {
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

    pub fn with<T: Send + 'static>(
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
    pub fn read<T: Send + 'static>(
        &self,
        py: Python<'_>,
        read: impl FnOnce(&Simulation) -> T + Send + 'static,
    ) -> PyResult<T> {
        self.briefly(py, |simulation| {
            let answer = read(simulation);
            simulation.check_file()?;
            Ok(answer)
        })
    }

    /// For reads of two universes, which may be the same one.
    pub fn read_with<T: Send + 'static>(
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

    /// A cancelled control stays cancelled, so a `search` needs a simulation of its own.
    pub fn search<T: Send + 'static>(
        &self,
        py: Python<'_>,
        search: impl FnOnce(&Simulation) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let copy = self.with(py, |simulation, _| simulation.universe()?.try_clone())?;
        let copy = Simulation::new(copy);
        job::run_watched(py, &copy.control(), Straggler::Leave, |_| Ok(()), move || search(&copy))
    }
}

pub type Guard<'a> = MutexGuard<'a, Simulation>;

pub fn lock(simulation: &Mutex<Simulation>) -> Guard<'_> {
    simulation.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The second is `None` if it is the first. Locking by address keeps `a == b` and `b == a` from
/// waiting for each other.
pub fn lock_both([first, second]: &[Arc<Mutex<Simulation>>; 2]) -> (Guard<'_>, Option<Guard<'_>>) {
    match Arc::as_ptr(first).cmp(&Arc::as_ptr(second)) {
        Ordering::Equal => (lock(first), None),
        Ordering::Less => (lock(first), Some(lock(second))),
        Ordering::Greater => {
            let second = lock(second);
            (lock(first), Some(second))
        }
    }
}
