//! Watching and stopping a run from another thread.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::error::{Error, ErrorKind, Result};

/// A handle with which any thread can follow and cancel stepping.
///
/// Each [`Simulation`](super::Simulation) has one for its whole life. To cancel one call only, make
/// a new one and give it to [`Run::control`](crate::Run::control).
///
/// ```
/// use lifegrid::{Engine, ErrorKind, Simulation, Size, Topology, Universe};
///
/// let soup = Universe::random(Size::new(512, 512)?, Topology::Torus, 0.5, 1)?;
/// // Stripes skip nothing, so this run cannot end before it is cancelled.
/// let mut simulation = Simulation::new(soup).engine(Engine::Stripes);
/// let control = simulation.control();
/// std::thread::spawn(move || {
///     while control.generation() < 1000.0 {
///         std::thread::yield_now();
///     }
///     control.cancel();
/// });
/// assert_eq!(simulation.step(u64::MAX).unwrap_err().kind(), ErrorKind::Cancelled);
/// assert!(simulation.into_universe()?.generation() > 0);
/// # Ok::<(), lifegrid::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Control(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    cancelled: AtomicBool,
    generation: AtomicU64,
    /// The generations' worth of work done since, as the bits of an `f64`.
    work: AtomicU64,
    long_pass: Mutex<Option<LongPass>>,
}

/// A pass that takes a noticeable time, and cannot be abandoned.
#[derive(Clone, Copy, Debug)]
struct LongPass {
    began: Instant,
    depth: f64,
}

impl Control {
    /// A handle that has not been cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes this and every later step stop at the next whole generation that it can.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    /// The generation reached. Work on the next ones counts in proportion, so this moves smoothly
    /// even on a board that takes minutes a pass.
    pub fn generation(&self) -> f64 {
        let (reached, beyond) = self.position();
        reached as f64 + beyond
    }

    /// The last whole generation, and the generations' worth of work done since.
    pub(crate) fn position(&self) -> (u64, f64) {
        (self.0.generation.load(Relaxed), f64::from_bits(self.0.work.load(Relaxed)))
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Relaxed)
    }

    /// About how long stepping would go on if it were cancelled now. That is the rest of any pass
    /// over a large board. It is `None` at the start of one, when it is too soon to tell.
    #[doc(hidden)]
    pub fn time_to_stop(&self) -> Option<Duration> {
        let Some(LongPass { began, depth }) = *self.long_pass() else {
            return Some(Duration::ZERO);
        };
        let (_, done) = self.position();
        let rest = (depth - done).max(0.0) / done;
        Duration::try_from_secs_f64(began.elapsed().as_secs_f64() * rest).ok()
    }

    fn long_pass(&self) -> MutexGuard<'_, Option<LongPass>> {
        self.0.long_pass.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs a `pass` of `depth` generations that a cancellation must wait for.
    pub(super) fn in_long_pass(&self, depth: usize, pass: impl FnOnce()) {
        *self.long_pass() = Some(LongPass { began: Instant::now(), depth: depth as f64 });
        pass();
        *self.long_pass() = None;
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(cancelled()) } else { Ok(()) }
    }

    pub(crate) fn reach(&self, generation: u64) {
        self.set_work(0.0);
        self.0.generation.store(generation, Relaxed);
    }

    pub(super) fn add_work(&self, generations: f64) {
        let add = |work| Some((f64::from_bits(work) + generations).to_bits());
        let _always_succeeds = self.0.work.fetch_update(Relaxed, Relaxed, add);
    }

    pub(super) fn set_work(&self, generations: f64) {
        self.0.work.store(generations.to_bits(), Relaxed);
    }
}

pub(super) fn cancelled() -> Error {
    Error::new(ErrorKind::Cancelled, "the run was cancelled")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_to_stop_is_the_rest_of_the_pass() {
        let control = Control::new();
        let began = Instant::now();
        control.in_long_pass(100, || {
            assert_eq!(control.time_to_stop(), None);
            std::thread::sleep(Duration::from_millis(10));
            control.add_work(25.0);
            let rest = control.time_to_stop().unwrap();
            assert!((Duration::from_millis(30)..=3 * began.elapsed()).contains(&rest));
        });
        assert_eq!(control.time_to_stop(), Some(Duration::ZERO));
    }
}
