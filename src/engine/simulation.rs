//! A universe in motion.

use std::sync::OnceLock;
use std::time::Instant;

use super::executor::{Executor, Recorder};
use super::{Context, Control, Engine, Gpu, cluster};
use crate::cells::{Cells, Workspace};
use crate::error::Result;
use crate::geometry::{Rect, Shape};
use crate::kernel::{Backend, KernelKind};
use crate::rule::Rule;
use crate::system::Ranks;
use crate::universe::Universe;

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
    /// Its cells are dead while the engine has them in a working form, so only [`read`](Self::read)
    /// may give it out.
    universe: Universe,
    /// The copy of a working form that has been made since the last step.
    copy: OnceLock<Universe>,
    executor: Executor,
}

impl Simulation {
    /// Uses [`Engine::Auto`], the widest back end, and every thread of the current `rayon` pool.
    pub fn new(universe: Universe) -> Self {
        Self { executor: Executor::new(&universe), copy: OnceLock::new(), universe }
    }

    /// Chooses the engine.
    #[must_use]
    pub fn engine(mut self, engine: Engine) -> Self {
        self.executor.is_outdated |= engine != self.executor.requested;
        self.executor.requested = engine;
        self
    }

    /// Chooses the vector instructions.
    #[must_use]
    pub fn backend(mut self, backend: Backend) -> Self {
        self.executor.is_outdated = true;
        self.executor.context.set_backend(backend);
        self
    }

    /// Replaces the kernel with another for the same rule and back end.
    #[cfg(test)]
    pub(super) fn kernel(mut self, kernel: crate::kernel::Kernel) -> Self {
        self.executor.context.set_kernel(kernel);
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
        self.executor.population(&self.universe)
    }

    /// The smallest rectangle around any live cells, found as the
    /// [`population`](Self::population) is.
    pub fn bounding_box(&self) -> Option<Rect> {
        match self.executor.chooser.form() {
            Some(form) => form.bounding_box(),
            None => cluster::bounding_box(&self.universe.cells, self.ranks()),
        }
    }

    /// What [`Universe::region`] gives. Tiles outside `area` are not copied for it.
    pub fn region(&self, area: Rect) -> Result<Universe> {
        let workspace = self.workspace();
        let cells = match self.executor.chooser.form().and_then(|form| form.region(area, workspace))
        {
            Some(cells) => cells?,
            None => cluster::region(&self.read()?.cells, area, workspace)?,
        };
        Ok(self.universe.with_cells(cells, &workspace.local()))
    }

    /// The rule that stepping follows.
    pub fn rule(&self) -> &Rule {
        &self.universe.rule
    }

    /// Lets `change` edit the universe, which may also get another rule or topology. An engine must
    /// first give back any cells that it has rearranged, which can fail. Otherwise this costs nothing.
    ///
    /// ```
    /// use lifegrid::{Simulation, Topology, Universe};
    ///
    /// let mut board = Simulation::new(Universe::empty("8".parse()?, Topology::Torus)?);
    /// for x in 0..3 {
    ///     board.edit(|universe| universe.set(x, 0, true))?;
    /// }
    /// board.step(1)?;
    /// assert!(board.universe()?.get(1, 7));
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn edit<T>(&mut self, change: impl FnOnce(&mut Universe) -> Result<T>) -> Result<T> {
        let Executor { chooser, context, is_outdated, .. } = &mut self.executor;
        if chooser.form().is_some() {
            match self.copy.take() {
                Some(copy) => self.universe.cells = copy.cells,
                None => chooser.hand_over(&mut self.universe.cells)?,
            }
            chooser.reset();
            context.is_watched = true;
        }
        let shape = self.universe.shape();
        let changed = change(&mut self.universe);
        if self.universe.rule != context.rule || self.universe.shape() != shape {
            context.set_rule(self.universe.rule.clone());
            context.workspace = self.universe.workspace.clone();
            *is_outdated = true;
        }
        chooser.doubt_choice(self.universe.shape());
        context.control.reach(self.universe.generation);
        changed
    }

    /// The universe, if reading it takes no copy.
    pub fn peek(&self) -> Option<&Universe> {
        self.copy.get().or(self.executor.chooser.form().is_none().then_some(&self.universe))
    }

    /// The universe as it is now. If an engine has rearranged its cells, this copies them.
    pub fn universe(&mut self) -> Result<&Universe> {
        self.read()
    }

    /// See [`Universe::check_file`]. This copies nothing.
    pub fn check_file(&self) -> Result<()> {
        self.copy.get().unwrap_or(&self.universe).check_file()
    }

    /// See [`Universe::exceeds_memory`].
    pub fn exceeds_memory(&self) -> bool {
        self.universe.exceeds_memory()
    }

    /// Says why, the first time that it is called after the GPU has failed in mid-run. No cell is
    /// lost by that, and the CPU has taken over. A process's first is also logged, as a warning.
    pub fn take_gpu_failure(&mut self) -> Option<String> {
        self.executor.context.take_gpu_failure()
    }

    /// Ends the simulation.
    pub fn into_universe(mut self) -> Result<Universe> {
        match self.copy.take() {
            Some(copy) => self.universe.cells = copy.cells,
            None => self.executor.chooser.hand_over(&mut self.universe.cells)?,
        }
        Ok(self.universe)
    }

    /// The whole universe. The first call after a step copies the cells out of any working form.
    pub(crate) fn read(&self) -> Result<&Universe> {
        let Some(form) = self.executor.chooser.form() else { return Ok(&self.universe) };
        if let Some(copy) = self.copy.get() {
            return Ok(copy);
        }
        let mut copy = self.universe.with_cells(form.to_cells()?, self.workspace());
        copy.provenance.clone_from(&self.universe.provenance);
        Ok(self.copy.get_or_init(|| copy))
    }

    /// Whether a [`fork`](Self::fork) has the same cells.
    pub(crate) fn has_same_cells(&self, other: &Self) -> Result<bool> {
        let forms = self.executor.chooser.form().zip(other.executor.chooser.form());
        match forms.and_then(|(own, other)| own.has_same_cells(other)) {
            Some(is_same) => Ok(is_same),
            None => Ok(self.read()?.has_same_cells(other.read()?)),
        }
    }

    /// The board, or else some rectangle around the live cells. This copies nothing.
    pub(crate) fn extent(&self) -> Option<Rect> {
        self.executor.chooser.extent(&self.universe.cells)
    }

    pub(crate) fn workspace(&self) -> &Workspace {
        &self.universe.workspace
    }

    /// The generation after `more` steps, if there can be one.
    pub(crate) fn generation_after(&self, more: u64) -> Result<u64> {
        self.universe.generation_after(more)
    }

    /// The generations that it has stepped in all its calls and runs.
    pub(crate) fn generations_stepped(&self) -> u64 {
        self.executor.chooser.stepped()
    }

    /// Says that the calls to come will go on to `goal`, which helps to choose the engine.
    pub(crate) fn expect_goal(&mut self, goal: u64) {
        self.executor.goal = goal;
    }

    /// Steps `generations` more. After an error the universe is still whole, at some generation
    /// on the way.
    pub fn step(&mut self, generations: u64) -> Result<()> {
        self.step_until(self.universe.generation_after(generations)?, None, None)
    }

    /// Like [`step`](Self::step), and calls `record` with each new generation and its population.
    /// The cells are counted as they are computed, which is far cheaper than stopping to count.
    pub fn step_counting(
        &mut self,
        generations: u64,
        mut record: impl FnMut(u64, u128),
    ) -> Result<()> {
        let record = &mut |generation, population, _| record(generation, population);
        let recorder =
            Recorder { first: self.generation(), every: Some(1), wants_changes: false, record };
        self.step_until(self.generation_after(generations)?, None, Some(recorder))
    }

    /// Steps to the generation `target`, or until the first advance that ends after `deadline`.
    pub(crate) fn step_until(
        &mut self,
        target: u64,
        deadline: Option<Instant>,
        record: Option<Recorder<'_>>,
    ) -> Result<()> {
        if target > self.generation() && self.copy.take().is_some() {
            self.executor.context.is_watched = true;
        }
        self.executor.step_until(&mut self.universe, target, deadline, record)
    }

    /// Fails if stepping would, whatever the cells.
    pub(crate) fn check(&self) -> Result<()> {
        self.executor.check(&self.universe)?;
        let needs_gpu =
            self.executor.usable() == Engine::Gpu && Engine::Gpu.accepts(self.shape(), self.rule());
        if needs_gpu { Gpu::check(self.ranks()) } else { Ok(()) }
    }

    /// An independent copy with the same options, which is cancelled along with this one.
    pub(crate) fn fork(&self) -> Result<Self> {
        let chooser = &self.executor.chooser;
        let stepper = chooser.current().fork().filter(|_| !self.executor.is_outdated);
        let universe = match chooser.form().filter(|_| self.copy.get().is_none()) {
            _ if stepper.is_some() => self.universe.try_clone()?,
            Some(form) => self.universe.with_cells(form.to_cells()?, self.workspace()),
            None => self.read()?.try_clone()?,
        };
        let mut executor = self.executor.fork(&universe);
        executor.context.is_watched = false;
        if let Some(stepper) = stepper {
            executor.chooser.adopt(stepper);
        }
        Ok(Self { executor, copy: OnceLock::new(), universe })
    }

    /// A [`fork`](Self::fork), `generations` later.
    pub(crate) fn stepped(&self, generations: u64) -> Result<Self> {
        let mut copy = self.fork()?;
        copy.step(generations)?;
        Ok(copy)
    }

    /// Drops any copy that reading has made, and does not expect another after the next step.
    pub(crate) fn forget_copy(&mut self) {
        self.copy.take();
    }

    /// Calls this generation 0, which leaves room to step a copy of a universe of any age.
    pub(crate) fn restart_generations(&mut self) {
        self.copy.take();
        self.universe.generation = 0;
    }

    /// Whether the cells are a tree, in which they may be too many to visit.
    pub(crate) fn is_tree(&self) -> bool {
        self.universe.cells.as_tree().is_some() || self.execution().engine == Engine::HashLife
    }

    /// Goes on from other `cells` of the same board, as those of `generation`.
    pub(crate) fn replace_cells(&mut self, cells: Cells, generation: u64) {
        self.universe.cells = cells;
        self.universe.generation = generation;
        self.copy.take();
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
    pub(crate) fn execution(&self) -> Execution {
        let Executor { chooser, is_outdated, .. } = &self.executor;
        let Universe { cells, rule, .. } = &self.universe;
        let engine = if *is_outdated {
            chooser.fork(self.executor.usable(), cells, rule).current().engine()
        } else {
            chooser.current().engine()
        };
        Execution {
            engine,
            backend: self.executor.context.backend,
            kernel: match engine {
                Engine::Gpu => Some(KernelKind::Generated),
                _ => self.executor.context.kernel_kind(),
            },
            threads: self.executor.threads(),
            pass_depth: chooser.current().pass_depth(),
            has_skipped: chooser.has_skipped(),
        }
    }
}

/// How a simulation has been stepped. [`Report`](crate::Report) explains each part.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Execution {
    pub engine: Engine,
    pub backend: Backend,
    pub kernel: Option<KernelKind>,
    pub threads: usize,
    pub pass_depth: Option<usize>,
    pub has_skipped: bool,
}
