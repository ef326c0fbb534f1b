//! Watching and stopping a run from another thread.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::error::{Error, ErrorKind, Result};

/// Fractions of a generation are counted in this many parts.
const PARTS: f64 = (1u64 << 40) as f64;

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
    /// The work done since that generation.
    parts: AtomicU64,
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
        (self.0.generation.load(Relaxed), self.0.parts.load(Relaxed) as f64 / PARTS)
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Relaxed)
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(cancelled()) } else { Ok(()) }
    }

    pub(crate) fn reach(&self, generation: u64) {
        self.0.parts.store(0, Relaxed);
        self.0.generation.store(generation, Relaxed);
    }

    pub(super) fn add_work(&self, generations: f64) {
        self.0.parts.fetch_add((generations * PARTS) as u64, Relaxed);
    }
}

pub(super) fn cancelled() -> Error {
    Error::new(ErrorKind::Cancelled, "the run was cancelled")
}
