//! A universe in motion.

use std::time::Instant;

use super::stripes::Stripes;
use super::{Context, Control, Engine, reference};
use crate::error::Result;
use crate::kernel::Backend;
use crate::universe::Universe;

/// A [`Universe`] with the options and working memory for stepping it.
///
/// ```
/// use lifegrid::{Engine, Simulation, Size, Topology, Universe};
///
/// let soup = Universe::random(Size::new(1000, 1000)?, Topology::Torus, 0.5, 7)?;
/// let mut simulation = Simulation::new(soup).threads(2).engine(Engine::Stripes);
/// for _ in 0..3 {
///     simulation.step(100)?;
///     println!("{}", simulation.universe()?.population());
/// }
/// assert_eq!(simulation.generation(), 300);
/// # Ok::<(), lifegrid::Error>(())
/// ```
pub struct Simulation {
    universe: Universe,
    context: Context,
    engine: Engine,
    stripes: Option<Stripes>,
}

impl Simulation {
    /// Uses [`Engine::Auto`], the widest back end, and every thread of the current `rayon` pool.
    pub fn new(universe: Universe) -> Self {
        let context = Context::new(*universe.rule.table(), universe.workspace.clone());
        let context = Context { threads: rayon::current_num_threads(), ..context };
        context.control.reach(universe.generation);
        Self { universe, context, engine: Engine::Auto, stripes: None }
    }

    /// Chooses the engine.
    #[must_use]
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// Chooses the vector instructions.
    #[must_use]
    pub fn backend(mut self, backend: Backend) -> Self {
        self.context.backend = backend;
        Self { stripes: None, ..self }
    }

    /// Uses at most this many of the pool's threads. Small boards use fewer.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.context.threads = threads.max(1);
        Self { stripes: None, ..self }
    }

    /// A handle with which other threads can follow and cancel the run.
    pub fn control(&self) -> Control {
        self.context.control.clone()
    }

    /// The generation reached.
    pub fn generation(&self) -> u64 {
        self.universe.generation
    }

    /// The universe as it is now.
    pub fn universe(&mut self) -> Result<&Universe> {
        Ok(&self.universe)
    }

    /// Ends the simulation.
    pub fn into_universe(self) -> Result<Universe> {
        Ok(self.universe)
    }

    /// The engine that has done the work.
    pub(crate) fn engine_used(&self) -> Engine {
        if self.engine == Engine::Auto { Engine::Stripes } else { self.engine }
    }

    /// Steps `generations` more. After an error the universe is still whole, at some generation
    /// on the way.
    pub fn step(&mut self, generations: u64) -> Result<()> {
        self.step_until(self.universe.generation_after(generations)?, None)
    }

    /// Steps to the generation `target`, or until the first pause after `deadline`.
    pub(crate) fn step_until(&mut self, target: u64, deadline: Option<Instant>) -> Result<()> {
        while self.generation() < target {
            self.context.control.check()?;
            self.universe.generation += self.advance(target - self.generation())?;
            self.context.control.reach(self.generation());
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                break;
            }
        }
        Ok(())
    }

    /// Takes one of the engine's natural steps, of at most `generations`, and returns its length.
    fn advance(&mut self, generations: u64) -> Result<u64> {
        let board = self.universe.cells.pack(&self.context.workspace)?;
        if self.engine == Engine::Reference {
            *board = reference::step(board, &self.context)?;
            return Ok(1);
        }
        let stripes = match self.stripes.take().filter(|stripes| stripes.suits(generations)) {
            Some(stripes) => stripes,
            None => Stripes::new(board, generations, &self.context)?,
        };
        self.stripes.insert(stripes).pass(board, generations, &self.context)
    }
}

impl Universe {
    /// Steps `generations` more, as a [`Simulation`] with default options does.
    pub fn step(&mut self, generations: u64) -> Result<()> {
        let mut simulation = Simulation::new(std::mem::replace(self, Self::unbounded()));
        let stepped = simulation.step(generations);
        *self = simulation.into_universe()?;
        stepped
    }
}
