//! How far a run has come, reported by the clock and not by the generation.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::observer::already_used;
use super::{Observer, Sampling, Start};
use crate::error::{Error, Result};

type Callback = Box<dyn FnMut(Status) + Send>;

/// Calls a function at a fixed interval while the run goes on.
///
/// The calls come from a thread of their own, so they are on time even on a board that takes
/// minutes a pass. They end, and the function is dropped, when the run finishes or this is dropped.
///
/// ```
/// use std::time::Duration;
/// use lifegrid::{Progress, Run, Simulation, Universe};
///
/// let progress = Progress::new(Duration::from_secs(1), |status| {
///     eprintln!("{:.0}%, generation {}", 100.0 * status.fraction(), status.generation());
/// });
/// let mut acorn = Simulation::new(Universe::load("data/acorn.rle")?);
/// Run::new(5206).observer(progress).execute(&mut acorn)?.into_result()?;
/// # Ok::<(), lifegrid::Error>(())
/// ```
pub struct Progress {
    interval: Duration,
    /// It moves to the thread at the start.
    callback: Option<Callback>,
    /// Dropping the sender ends the thread.
    thread: Option<(Sender<()>, JoinHandle<()>)>,
}

/// How far a run has come.
#[derive(Clone, Copy, Debug)]
pub struct Status {
    generation: u64,
    /// In generations, from where this process began.
    done: f64,
    total: f64,
    elapsed: Duration,
}

impl Status {
    /// The generation reached.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// The share of this run's generations that are done, from 0 to 1. Those that a checkpoint had
    /// do not count.
    pub fn fraction(&self) -> f64 {
        if self.total > 0.0 { self.done / self.total } else { 1.0 }
    }

    /// The time since this process took the run up.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// The mean speed so far.
    pub fn generations_per_second(&self) -> f64 {
        self.done / self.elapsed.as_secs_f64().max(f64::MIN_POSITIVE)
    }

    /// The time to the goal at that speed, if it can be told.
    pub fn time_left(&self) -> Option<Duration> {
        Duration::try_from_secs_f64((self.total - self.done) / self.generations_per_second()).ok()
    }
}

impl Progress {
    /// Calls `report` after each `interval`, or each millisecond at the most, and so never in a
    /// run that is shorter.
    pub fn new(interval: Duration, report: impl FnMut(Status) + Send + 'static) -> Self {
        Self {
            interval: interval.max(Duration::from_millis(1)),
            callback: Some(Box::new(report)),
            thread: None,
        }
    }

    /// Ends the thread. A panic in the callback is this observer's failure, and not the run's.
    fn stop(&mut self) -> Result<()> {
        let Some((running, thread)) = self.thread.take() else { return Ok(()) };
        drop(running);
        thread.join().map_err(|_| Error::invalid("the progress function panicked"))
    }
}

impl Observer for Progress {
    fn sampling(&self) -> Sampling {
        Sampling::Never
    }

    fn start(&mut self, start: &Start<'_>) -> Result<()> {
        let mut report = self.callback.take().ok_or_else(already_used)?;
        let interval = self.interval;
        let control = start.control();
        let from = start.generation();
        let total = (start.goal() - from) as f64;
        let began = Instant::now();
        let (running, stopped) = mpsc::channel();
        let tick = move || {
            while stopped.recv_timeout(interval) == Err(RecvTimeoutError::Timeout) {
                let (reached, beyond) = control.position();
                let done = (reached.saturating_sub(from) as f64 + beyond).min(total);
                let generation = reached.saturating_add(beyond as u64);
                report(Status { generation, done, total, elapsed: began.elapsed() });
            }
        };
        let spawned = std::thread::Builder::new().spawn(tick);
        let thread =
            spawned.map_err(|error| Error::io("cannot start the progress thread", error))?;
        self.thread = Some((running, thread));
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.stop()
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        // The run has ended in an error of its own, or has already been told.
        let _ = self.stop();
    }
}
