//! Taking a universe to a given generation, one advance after another.

use std::time::Instant;

use super::choose::{Chooser, Outlook};
use super::control::cancelled;
use super::{Context, Engine, cluster};
use crate::error::Result;
use crate::kernel::{Backend, Count};
use crate::universe::Universe;

/// The cells that one generation has changed. Under a rule with more states, a cell dies when it has
/// decayed, so births less deaths are always the growth of the population.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// Those that were dead, and are not now.
    pub births: u128,
    /// Those that are dead, and were not before.
    pub deaths: u128,
}

/// Where counts go as they are made.
pub(crate) struct Recorder<'a> {
    /// Those of the generations `first`, `first + every` and so on are wanted. Others may come too.
    pub first: u64,
    pub every: Option<u64>,
    /// Whether changes are wanted with them, and also for the generation that the call is bound for.
    pub wants_changes: bool,
    /// Takes a generation, its population and any changes.
    pub record: &'a mut dyn FnMut(u64, u128, Option<Changes>),
}

impl Recorder<'_> {
    /// How many generations after `now` the next count is wanted.
    fn until_count(&self, now: u64, target: u64) -> u64 {
        let regular = self.every.map_or(u64::MAX, |every| every - (now - self.first) % every);
        if self.wants_changes { regular.min(target - now) } else { regular }
    }
}

/// The options and the working memory for stepping one universe, which it does not own.
///
/// While its engine holds the cells in a working form, those of the universe are dead.
pub(super) struct Executor {
    pub context: Context,
    pub chooser: Chooser,
    pub requested: Engine,
    /// `None` is as many as the current pool has.
    pub most_threads: Option<usize>,
    /// Whether the engine or the back end has changed since the chooser was made.
    pub is_outdated: bool,
    /// The generation that the calls are known to be bound for.
    pub goal: u64,
    /// The last call's target, and how far away that was when it was first asked for.
    target: u64,
    call: u64,
}

impl Executor {
    pub fn new(universe: &Universe) -> Self {
        let context =
            Context::new(universe.rule.clone(), Backend::default(), universe.workspace.clone());
        context.control.reach(universe.generation);
        Self {
            context,
            chooser: Chooser::new(Engine::Auto, &universe.cells, &universe.rule),
            requested: Engine::Auto,
            most_threads: None,
            is_outdated: false,
            goal: 0,
            target: universe.generation,
            call: 0,
        }
    }

    /// The same options and the same [`Control`](super::Control), for a copy of the universe.
    pub fn fork(&self, copy: &Universe) -> Self {
        Self {
            context: self.context.clone(),
            chooser: self.chooser.fork(self.usable(), &copy.cells, &copy.rule),
            is_outdated: false,
            goal: 0,
            target: copy.generation,
            ..*self
        }
    }

    /// The engine that was asked for, unless that is a GPU which has failed.
    pub fn usable(&self) -> Engine {
        let has_failed = self.requested == Engine::Gpu && self.context.has_gpu_failed();
        if has_failed { Engine::Auto } else { self.requested }
    }

    pub fn threads(&self) -> usize {
        self.most_threads.unwrap_or_else(rayon::current_num_threads)
    }

    /// Fails if the universe cannot be stepped with these options.
    pub fn check(&self, universe: &Universe) -> Result<()> {
        universe.rule.check_shape(universe.shape())?;
        universe
            .shape()
            .map_or(Ok(()), |shape| cluster::check(shape, self.requested, universe.ranks()))
    }

    /// Steps to the generation `target`, or until the first advance that ends after `deadline`.
    pub fn step_until(
        &mut self,
        universe: &mut Universe,
        target: u64,
        deadline: Option<Instant>,
        mut recorder: Option<Recorder<'_>>,
    ) -> Result<()> {
        let start = universe.generation;
        if start >= target {
            return Ok(());
        }
        self.check(universe)?;
        universe.drop_spare_planes()?;
        if self.is_outdated {
            self.chooser.hand_over(&mut universe.cells)?;
            self.chooser = self.chooser.fork(self.usable(), &universe.cells, &universe.rule);
            self.is_outdated = false;
        }
        self.context.threads = self.threads();
        // A deadline does not shorten the call, so that the clock never decides the engine.
        if target != self.target {
            self.target = target;
            self.call = target - start;
        }
        self.context.counts_births = recorder.as_ref().is_some_and(|it| it.wants_changes);
        let mut counts = Vec::new();
        // Deaths follow from the births and from the population before them.
        let mut last_population = None;
        while universe.generation < target {
            let before = universe.generation;
            let late =
                before > start && deadline.is_some_and(|deadline| Instant::now() >= deadline);
            match universe.ranks().any([self.context.control.is_cancelled(), late]) {
                [true, _] => return Err(cancelled()),
                [_, true] => break,
                _ => {}
            }
            let outlook = self.outlook(before, recorder.as_ref().and_then(|it| it.every));
            let until_count = recorder.as_ref().map(|it| it.until_count(before, target));
            let may_count = outlook.counted_every.is_some() || until_count == Some(1);
            if self.context.counts_births && may_count && last_population.is_none() {
                last_population = Some(self.population(universe));
            }
            self.context.generation = before;
            let done = self.chooser.advance(
                &mut universe.cells,
                target - before,
                until_count.map(|until_count| (&mut counts, until_count)),
                outlook,
                &self.context,
            )?;
            universe.generation += done;
            self.context.control.reach(universe.generation);
            if let Some(Recorder { record, .. }) = &mut recorder {
                last_population.take_if(|_| counts.is_empty());
                for (generation, count) in (before + 1..=universe.generation).zip(&counts) {
                    let Count { population, births } = *count;
                    let changes = last_population.as_mut().map(|last| Changes {
                        births,
                        deaths: std::mem::replace(last, population) + births - population,
                    });
                    record(generation, population, changes);
                }
                if counts.is_empty() && until_count == Some(done) {
                    record(universe.generation, self.population(universe), None);
                }
            }
        }
        Ok(())
    }

    fn outlook(&self, now: u64, counted_every: Option<u64>) -> Outlook {
        let behind = self.chooser.stepped();
        let in_this_call = self.target - now;
        // With no goal, the calls so far are the best guess at those to come.
        let in_earlier_calls = behind.saturating_sub(self.call.saturating_sub(in_this_call));
        let ahead = if self.goal >= self.target {
            self.goal - now
        } else {
            in_this_call.max(in_earlier_calls)
        };
        Outlook { call: self.call, counted_every, behind, ahead }
    }

    /// Counts the live cells of `universe` wherever they are.
    pub fn population(&self, universe: &Universe) -> u128 {
        match self.chooser.form() {
            Some(form) => form.population(),
            None => cluster::population(&universe.cells, universe.ranks()),
        }
    }
}

impl Universe {
    /// Steps `generations` more, as a [`Simulation`](super::Simulation) with default options does.
    /// After an error the universe is still whole, at some generation on the way.
    pub fn step(&mut self, generations: u64) -> Result<()> {
        let target = self.generation_after(generations)?;
        let mut executor = Executor::new(self);
        let stepped = executor.step_until(self, target, None, None);
        executor.chooser.hand_over(&mut self.cells).and(stepped)
    }
}
