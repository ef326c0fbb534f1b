//! A universe in motion.

use std::time::Instant;

use super::executor::{Executor, Recorder};
use super::{Context, Control, Engine};
use crate::board::tree::Tree;
use crate::board::{Cells, Rect, Shape};
use crate::error::Result;
use crate::kernel::{Backend, KernelKind};
use crate::system::Ranks;
use crate::universe::Universe;

/// A tree of more blocks than this is left to HashLife, even for single generations.
const MOST_COUNTED_BLOCKS: u64 = 1 << 14;

/// A [`Universe`] with the options and working memory for stepping it.
///
/// Keeping one makes many short steps cheap. For checkpoints, stop conditions and recordings, give
/// it to a [`Run`](crate::Run).
///
/// ```
/// use lifegrid::{Engine, Simulation, Size, Topology, Universe};
///
/// let soup = Universe::random(Size::new(1000, 1000)?, Topology::Torus, 0.5, 7)?;
/// let mut simulation = Simulation::new(soup).threads(2).engine(Engine::Stripes);
/// for _ in 0..3 {
///     simulation.step(100)?;
///     println!("{}", simulation.population());
/// }
/// assert_eq!(simulation.generation(), 300);
/// # Ok::<(), lifegrid::Error>(())
/// ```
pub struct Simulation {
    pub(crate) universe: Universe,
    executor: Executor,
}

impl Simulation {
    /// Uses [`Engine::Auto`], the widest back end, and every thread of the current `rayon` pool.
    pub fn new(universe: Universe) -> Self {
        Self { executor: Executor::new(&universe), universe }
    }

    /// Chooses the engine.
    #[must_use]
    pub fn engine(mut self, engine: Engine) -> Self {
        if engine != self.executor.requested {
            self.hand_over();
            self.executor.requested = engine;
            self.executor = self.executor.fork(&self.universe);
        }
        self
    }

    /// Chooses the vector instructions.
    #[must_use]
    pub fn backend(mut self, backend: Backend) -> Self {
        self.hand_over();
        self.executor.context.set_backend(backend);
        self
    }

    /// Replaces the kernel with another for the same rule and back end.
    #[cfg(test)]
    pub(super) fn kernel(mut self, kernel: crate::kernel::Kernel) -> Self {
        self.executor.context.kernel = kernel;
        self
    }

    /// Uses at most this many of the pool's threads. Small jobs use fewer.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.executor.most_threads = Some(threads.clamp(1, 1 << 16));
        self
    }

    /// A handle with which other threads can follow and cancel the run.
    pub fn control(&self) -> Control {
        self.executor.context.control.clone()
    }

    /// The generation reached.
    pub fn generation(&self) -> u64 {
        self.universe.generation
    }

    /// The board's size and topology, or `None` on the unbounded plane.
    pub fn shape(&self) -> Option<Shape> {
        self.universe.shape()
    }

    /// Counts the live cells where the engine keeps them, with no copy.
    ///
    /// ```
    /// use lifegrid::{Engine, Rect, Simulation, Universe};
    ///
    /// let glider = Universe::from_cells(&[(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])?;
    /// let mut simulation = Simulation::new(glider).engine(Engine::Tiles);
    /// simulation.step(400)?;
    /// assert_eq!(simulation.population(), 5);
    ///
    /// let bounds = Rect { x: 100, y: 100, width: 3, height: 3 };
    /// assert_eq!(simulation.bounding_box(), Some(bounds));
    /// assert_eq!(simulation.region(bounds)?.to_words()?, [0b010, 0b100, 0b111]);
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn population(&self) -> u128 {
        self.executor.chooser.current().population(&self.universe.cells, &self.executor.context)
    }

    /// The smallest rectangle around any live cells, found as the
    /// [`population`](Self::population) is.
    pub fn bounding_box(&self) -> Option<Rect> {
        self.executor.chooser.current().bounding_box(&self.universe.cells, &self.executor.context)
    }

    /// What [`Universe::region`] gives. Tiles outside `area` are not copied for it.
    pub fn region(&self, area: Rect) -> Result<Universe> {
        let stepper = self.executor.chooser.current();
        let cells = stepper.region(&self.universe.cells, area, &self.executor.context)?;
        Ok(self.universe.with_cells(cells, &self.universe.workspace.local()))
    }

    /// The universe as it is now. If an engine has rearranged its cells, the first read copies them.
    pub fn universe(&mut self) -> Result<&Universe> {
        Ok(&self.universe)
    }

    /// Ends the simulation.
    pub fn into_universe(mut self) -> Result<Universe> {
        self.hand_over();
        Ok(self.universe)
    }

    /// Steps `generations` more. After an error the universe is still whole, at some generation
    /// on the way.
    pub fn step(&mut self, generations: u64) -> Result<()> {
        self.step_until(self.universe.generation_after(generations)?, None, None)
    }

    /// Like [`step`](Self::step), and calls `record` with each new generation and its population.
    /// The cells are counted as they are computed, which is far cheaper than stopping to count.
    /// A population of 2^64 or more is given as `u64::MAX`.
    pub fn step_counting(
        &mut self,
        generations: u64,
        mut record: impl FnMut(u64, u64),
    ) -> Result<()> {
        self.step_counting_exactly(generations, |generation, population| {
            record(generation, population.try_into().unwrap_or(u64::MAX));
        })
    }

    /// Like [`step_counting`](Self::step_counting), for populations of any size.
    pub fn step_counting_exactly(
        &mut self,
        generations: u64,
        mut record: impl FnMut(u64, u128),
    ) -> Result<()> {
        self.step_until(self.universe.generation_after(generations)?, None, Some(&mut record))
    }

    /// Steps to the generation `target`, or until the first advance that ends after `deadline`.
    pub(crate) fn step_until(
        &mut self,
        target: u64,
        deadline: Option<Instant>,
        record: Option<Recorder<'_>>,
    ) -> Result<()> {
        self.executor.step_until(&mut self.universe, target, deadline, record)
    }

    /// Whether a census is likely to be cheaper than pausing to count. HashLife cannot take one.
    pub(crate) fn counts_in_passing(&self) -> bool {
        let is_huge = |tree: &Tree| tree.blocks() > MOST_COUNTED_BLOCKS;
        let cells = &self.universe.cells;
        cells.shape().is_some()
            || self.executor.requested != Engine::HashLife && !cells.as_tree().is_some_and(is_huge)
    }

    /// Fails if stepping would, whatever the cells.
    pub(crate) fn check(&self) -> Result<()> {
        self.executor.check(&self.universe)
    }

    /// An independent copy with the same options, which is cancelled along with this one.
    pub(crate) fn fork(&self) -> Result<Self> {
        let universe = self.universe.try_clone()?;
        Ok(Self { executor: self.executor.fork(&universe), universe })
    }

    /// A [`fork`](Self::fork), `generations` later.
    pub(crate) fn stepped(&self, generations: u64) -> Result<Self> {
        let mut copy = self.fork()?;
        copy.step(generations)?;
        Ok(copy)
    }

    /// The first generation from this one on that passes `test`, by a binary search on forks. All
    /// later ones must pass too, and `passing` is one of them.
    pub(crate) fn first_generation_that(
        &self,
        mut passing: u64,
        test: impl Fn(&Self) -> Result<bool>,
    ) -> Result<u64> {
        if passing == self.generation() || test(self)? {
            return Ok(self.generation());
        }
        let mut failing = self.fork()?;
        while passing - failing.generation() > 1 {
            let middle = failing.stepped((passing - failing.generation()) / 2)?;
            if test(&middle)? {
                passing = middle.generation();
            } else {
                failing = middle;
            }
        }
        Ok(passing)
    }

    /// Goes on from another state of the same board and rule.
    pub(crate) fn replace_universe(&mut self, universe: Universe) {
        self.executor = self.executor.fork(&universe);
        self.universe = universe;
        self.control().reach(self.generation());
    }

    /// Goes on from other `cells` of the same board, as those of `generation`.
    pub(super) fn replace_cells(&mut self, cells: Cells, generation: u64) {
        self.universe.cells = cells;
        self.universe.generation = generation;
        self.executor = self.executor.fork(&self.universe);
        self.control().reach(generation);
    }

    pub(super) fn context(&self) -> &Context {
        &self.executor.context
    }

    pub(super) fn requested_engine(&self) -> Engine {
        self.executor.requested
    }

    /// Reports to `control` and obeys it from now on. Returns the one before.
    pub(crate) fn replace_control(&mut self, control: Control) -> Control {
        control.reach(self.generation());
        std::mem::replace(&mut self.executor.context.control, control)
    }

    pub(crate) fn ranks(&self) -> &Ranks {
        self.universe.ranks()
    }

    /// How the stepping so far was done.
    pub(crate) fn method(&self) -> Method {
        let chooser = &self.executor.chooser;
        Method {
            engine: chooser.current().engine(),
            backend: self.executor.context.backend,
            kernel: self.executor.context.kernel.last_kind(),
            threads: self.executor.threads(),
            pass_depth: chooser.current().pass_depth(),
            has_skipped: chooser.has_skipped(),
        }
    }

    fn hand_over(&mut self) {
        self.executor.chooser.hand_over(&mut self.universe.cells);
    }
}

/// How a simulation has been stepped. [`Report`](crate::Report) explains each part.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Method {
    pub engine: Engine,
    pub backend: Backend,
    pub kernel: Option<KernelKind>,
    pub threads: usize,
    pub pass_depth: Option<usize>,
    pub has_skipped: bool,
}
