//! What a run says when it has finished.

use std::path::PathBuf;
use std::time::Duration;

use crate::engine::{Engine, Execution};
use crate::error::{Error, Result};
use crate::geometry::Size;
use crate::kernel::{Backend, KernelKind};

/// Why a run stopped where it did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// It stepped all its generations.
    Goal,
    /// Everything is dead for good, or every cell is as it was earlier in the run.
    #[non_exhaustive]
    Stable {
        /// The length of the cycle, which is 1 for death.
        period: u64,
    },
    /// A condition given to [`Run::stop_when`](super::Run::stop_when) holds.
    Condition,
}

impl Stop {
    /// The length of the cycle, if the run stopped on one.
    pub fn period(self) -> Option<u64> {
        match self {
            Self::Stable { period } => Some(period),
            Self::Goal | Self::Condition => None,
        }
    }
}

/// The outcome of a [`Run`](super::Run) that reached its goal or a stop condition.
#[derive(Debug)]
#[must_use = "a recording may have failed; see `failures` and `into_result`"]
pub struct Report {
    pub(super) stop: Stop,
    pub(super) generation: u64,
    pub(super) stepped: u64,
    pub(super) time: Duration,
    pub(super) size: Option<Size>,
    pub(super) execution: Execution,
    pub(super) failures: Vec<Error>,
    /// The files of an automatic checkpoint that the result makes needless.
    pub(super) spent: Vec<PathBuf>,
}

impl Report {
    /// Why the run stopped.
    pub fn stop(&self) -> Stop {
        self.stop
    }

    /// The generation that it stopped at.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// The generations that it stepped, which leaves out those that a checkpoint had.
    pub fn stepped(&self) -> u64 {
        self.stepped
    }

    /// The same report with `more` time, such as that of copying the result out of its engine.
    #[doc(hidden)]
    pub fn with_more_time(self, more: Duration) -> Self {
        Self { time: self.time + more, ..self }
    }

    /// The time that those took, with any change of engine, and without pauses to record or save.
    pub fn time(&self) -> Duration {
        self.time
    }

    /// The board's area times the generations stepped, over the time. The unbounded plane has none.
    pub fn cell_updates_per_second(&self) -> Option<f64> {
        let updates = self.size?.area() * self.stepped as f64;
        Some(if self.time.is_zero() { 0.0 } else { updates / self.time.as_secs_f64() })
    }

    /// Whether an engine may have skipped some of those cells, so that the rate is only effective.
    pub fn is_effective(&self) -> bool {
        self.execution.has_skipped
    }

    /// The engine that took the last step.
    pub fn engine(&self) -> Engine {
        self.execution.engine
    }

    /// The vector instructions that were used.
    pub fn backend(&self) -> Backend {
        self.execution.backend
    }

    /// The kind of code that took the last step. There is none if nothing was stepped, or only by
    /// the reference engine.
    pub fn kernel(&self) -> Option<KernelKind> {
        self.execution.kernel
    }

    /// The most threads that the run could use, on each rank.
    pub fn threads(&self) -> usize {
        self.execution.threads
    }

    /// The most generations in one pass over a board, if the last engine made such passes.
    pub fn pass_depth(&self) -> Option<usize> {
        self.execution.pass_depth
    }

    /// The errors that did not end the run: those of observers, and of the last checkpoint.
    pub fn failures(&self) -> &[Error] {
        &self.failures
    }

    /// Removes any [automatic checkpoint](super::Checkpoint::beside), and says whether there was one.
    /// Call it once the result has been saved.
    pub fn remove_checkpoint(&self) -> bool {
        self.spent.iter().filter(|path| std::fs::remove_file(path).is_ok()).count() > 0
    }

    /// This report if there were no [`failures`](Self::failures), and otherwise the first of them.
    pub fn into_result(mut self) -> Result<Self> {
        if self.failures.is_empty() { Ok(self) } else { Err(self.failures.swap_remove(0)) }
    }
}
