//! Taking a universe to a given generation, one advance after another.

use std::time::Instant;

use super::chooser::Chooser;
use super::control::cancelled;
use super::{Context, Engine, cluster};
use crate::error::Result;
use crate::kernel::Backend;
use crate::universe::Universe;

/// Takes each generation and its population.
pub(crate) type Recorder<'a> = &'a mut dyn FnMut(u64, u128);

/// The options and the working memory for stepping one universe, which it does not own.
pub(super) struct Executor {
    pub context: Context,
    pub chooser: Chooser,
    pub requested: Engine,
    /// `None` is as many as the current pool has.
    pub most_threads: Option<usize>,
    /// The last call's target, and how far away that was when it was first asked for.
    target: u64,
    stretch: u64,
}

impl Executor {
    pub fn new(universe: &Universe) -> Self {
        let context =
            Context::new(universe.rule.clone(), Backend::default(), universe.workspace.clone());
        context.control.reach(universe.generation);
        Self {
            context,
            chooser: Chooser::new(Engine::Auto, &universe.cells),
            requested: Engine::Auto,
            most_threads: None,
            target: universe.generation,
            stretch: 0,
        }
    }

    /// The same options and the same [`Control`](super::Control), for a copy of the universe.
    pub fn fork(&self, copy: &Universe) -> Self {
        Self {
            context: self.context.clone(),
            chooser: self.chooser.fork(self.requested, &copy.cells),
            target: copy.generation,
            ..*self
        }
    }

    pub fn threads(&self) -> usize {
        self.most_threads.unwrap_or_else(rayon::current_num_threads)
    }

    /// Fails if the universe cannot be stepped with these options.
    pub fn check(&self, universe: &Universe) -> Result<()> {
        match universe.shape() {
            None => universe.rule.check_unbounded(),
            Some(shape) => cluster::check(shape, self.requested, universe.ranks()),
        }
    }

    /// Steps to the generation `target`, or until the first advance that ends after `deadline`.
    pub fn step_until(
        &mut self,
        universe: &mut Universe,
        target: u64,
        deadline: Option<Instant>,
        mut record: Option<Recorder<'_>>,
    ) -> Result<()> {
        let start = universe.generation;
        if start >= target {
            return Ok(());
        }
        self.check(universe)?;
        self.context.threads = self.threads();
        // A deadline does not shorten the stretch, so that the clock never decides the engine.
        if target != self.target {
            self.target = target;
            self.stretch = target - start;
        }
        let mut census = Vec::new();
        while universe.generation < target {
            let before = universe.generation;
            let late =
                before > start && deadline.is_some_and(|deadline| Instant::now() >= deadline);
            match universe.ranks().any([self.context.control.is_cancelled(), late]) {
                [true, _] => return Err(cancelled()),
                [_, true] => break,
                _ => {}
            }
            universe.generation += self.chooser.advance(
                &mut universe.cells,
                target - before,
                self.stretch,
                record.is_some().then_some(&mut census),
                &self.context,
            )?;
            self.context.control.reach(universe.generation);
            if let Some(record) = &mut record {
                for (generation, &population) in (before + 1..=universe.generation).zip(&census) {
                    record(generation, population.into());
                }
                if census.is_empty() {
                    let stepper = self.chooser.current();
                    record(universe.generation, stepper.population(&universe.cells, &self.context));
                }
            }
        }
        Ok(())
    }
}

impl Universe {
    /// Steps `generations` more, as a [`Simulation`](super::Simulation) with default options does.
    /// After an error the universe is still whole, at some generation on the way.
    pub fn step(&mut self, generations: u64) -> Result<()> {
        let target = self.generation_after(generations)?;
        let mut executor = Executor::new(self);
        let stepped = executor.step_until(self, target, None, None);
        executor.chooser.hand_over(&mut self.cells);
        stepped
    }
}
