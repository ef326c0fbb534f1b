//! A copy of a universe that a search steps, and the keys that it gives.

use crate::cells::{Motion, plane_count};
use crate::engine::{FoldedCopy, Simulation};
use crate::error::Result;

/// With fewer live cells than this, a hash takes hardly longer than counting them.
const LEAST_COUNTED: u128 = 10_000;
/// So many populations, a spacing apart, rarely match by chance.
const POPULATIONS_IN_A_RUN: usize = 3;
/// What a copy takes for each block with life.
const BLOCK_BYTES: u64 = 576;

/// A number that is the same whenever the cells are.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Key {
    Hash,
    /// The engines count as they step, with no copy. But a glider among ash changes no population.
    Population,
}

impl Key {
    /// The one that is quicker for the cells as they are now.
    pub fn best_for(simulation: &Simulation) -> Self {
        let is_few = simulation.population() < LEAST_COUNTED;
        if is_few || simulation.is_tree() { Self::Hash } else { Self::Population }
    }
}

pub(crate) struct Walker {
    age: u64,
    cells: Held,
}

#[expect(clippy::large_enum_variant, reason = "the large one is the one that is copied often")]
enum Held {
    Folded(FoldedCopy),
    Simulation { simulation: Box<Simulation>, motion: Motion, key: Key },
}

impl Walker {
    pub fn new(simulation: Simulation, age: u64, motion: Motion, key: Key) -> Self {
        Self { age, cells: Held::Simulation { simulation: Box::new(simulation), motion, key } }
    }

    /// The quickest for a small board whose cells must come back in their place.
    pub fn folded(copy: FoldedCopy) -> Self {
        Self { age: 0, cells: Held::Folded(copy) }
    }

    pub fn age(&self) -> u64 {
        self.age
    }

    pub fn is_folded(&self) -> bool {
        matches!(self.cells, Held::Folded(_))
    }

    pub fn is_counting(&self) -> bool {
        matches!(self.cells, Held::Simulation { key: Key::Population, .. })
    }

    /// How many of its keys make a match.
    pub fn run(&self) -> usize {
        if self.is_counting() { POPULATIONS_IN_A_RUN } else { 1 }
    }

    pub fn with_hashes(mut self) -> Self {
        if let Held::Simulation { key, .. } = &mut self.cells {
            *key = Key::Hash;
        }
        self
    }

    /// Whether cells that have repeated always will. A spaceship on a board may meet its edge.
    pub fn repeats_for_ever(&self) -> bool {
        !matches!(&self.cells, Held::Simulation { simulation, motion: Motion::Straight, .. }
            if simulation.shape().is_some())
    }

    /// How many more copies of it fit in a quarter of its budget, or else in 8 MiB.
    pub fn room_for_copies(&self) -> u64 {
        let (bytes, budget) = match &self.cells {
            Held::Folded(copy) => (copy.bytes() as u64, 0),
            Held::Simulation { simulation, .. } => {
                // A board takes twice its size in tiles.
                let blocks = || BLOCK_BYTES as u128 * simulation.population();
                let bytes = simulation.shape().map_or_else(blocks, |shape| 2 * shape.size.bytes());
                let bytes = bytes * plane_count(simulation.rule().states()) as u128;
                (bytes.try_into().unwrap_or(u64::MAX), simulation.workspace().budget())
            }
        };
        (budget / 4).max(8 << 20) / bytes.max(1)
    }

    pub fn fork(&self) -> Result<Self> {
        let cells = match &self.cells {
            Held::Folded(copy) => Held::Folded(copy.clone()),
            &Held::Simulation { ref simulation, motion, key } => {
                Held::Simulation { simulation: Box::new(simulation.fork()?), motion, key }
            }
        };
        Ok(Self { age: self.age, cells })
    }

    /// A fork at a later `age`.
    pub fn at(&self, age: u64) -> Result<Self> {
        let mut copy = self.fork()?;
        copy.expect(age - self.age);
        copy.step(age - self.age)?;
        Ok(copy)
    }

    /// Says that it will step about so many more `generations`, which helps to choose the engine.
    pub fn expect(&mut self, generations: u64) {
        if let Held::Simulation { simulation, .. } = &mut self.cells {
            simulation.expect_goal(simulation.generation().saturating_add(generations));
        }
    }

    pub fn step(&mut self, generations: u64) -> Result<()> {
        match &mut self.cells {
            Held::Folded(copy) => copy.step(generations)?,
            Held::Simulation { simulation, key, .. } => {
                prepare(simulation, *key, generations);
                simulation.step(generations)?;
            }
        }
        self.age += generations;
        Ok(())
    }

    pub fn key(&mut self) -> Result<u64> {
        match &mut self.cells {
            Held::Folded(copy) => Ok(copy.hash()),
            Held::Simulation { simulation, key: Key::Population, .. } => {
                Ok(simulation.population() as u64)
            }
            Held::Simulation { simulation, motion, key: Key::Hash } => {
                let cells = &simulation.read()?.cells;
                match motion {
                    Motion::Fixed => Ok(cells.identity()),
                    _ => cells.signature(*motion, simulation.workspace()),
                }
            }
        }
    }

    /// Steps, and returns the key of each generation.
    pub fn step_for_keys(&mut self, generations: u64) -> Result<Vec<u64>> {
        let mut keys = Vec::new();
        if let Held::Simulation { simulation, key: Key::Population, .. } = &mut self.cells {
            prepare(simulation, Key::Population, generations);
            simulation.step_counting(generations, |_, population| keys.push(population as u64))?;
            self.age += generations;
        }
        while (keys.len() as u64) < generations {
            self.step(1)?;
            keys.push(self.key()?);
        }
        Ok(keys)
    }

    /// How far its cells must move to be those of a `later` fork.
    pub fn offset_to(&self, later: &Self) -> Result<Option<(i64, i64)>> {
        let in_place = |is_same: bool| Ok(is_same.then_some((0, 0)));
        match (&self.cells, &later.cells) {
            (Held::Folded(own), Held::Folded(later)) => in_place(own.has_same_cells(later)),
            (
                Held::Simulation { simulation: own, motion, .. },
                Held::Simulation { simulation: later, .. },
            ) => match motion {
                _ if own.population() != later.population() => Ok(None),
                Motion::Fixed => in_place(own.has_same_cells(later)?),
                _ => own.read()?.cells.offset_to(&later.read()?.cells, *motion, own.workspace()),
            },
            _ => unreachable!("a fork holds its cells in the same way"),
        }
    }

    /// Its simulation, if it has one.
    pub fn simulation(&self) -> Option<&Simulation> {
        if let Held::Simulation { simulation, .. } = &self.cells { Some(simulation) } else { None }
    }

    pub fn into_simulation(self) -> Option<Simulation> {
        if let Held::Simulation { simulation, .. } = self.cells { Some(*simulation) } else { None }
    }

    pub fn is_empty(&self) -> bool {
        match &self.cells {
            Held::Folded(copy) => copy.population() == 0,
            Held::Simulation { simulation, .. } => simulation.population() == 0,
        }
    }

    /// Takes the `run` that it was made from to its own generation, if that keeps to the run's engine.
    pub fn lead(&self, run: &mut Simulation) -> Result<()> {
        match &self.cells {
            Held::Folded(copy) => copy.lead(run),
            Held::Simulation { simulation, .. } => simulation.fork().map(|copy| *run = copy),
        }
    }
}

fn prepare(simulation: &mut Simulation, key: Key, generations: u64) {
    // A comparison now and then is no reason to choose an engine that is quick to read.
    if key == Key::Population {
        simulation.forget_copy();
    }
    // A test may look past the last generation, which no run reaches.
    if simulation.generation_after(generations).is_err() {
        simulation.restart_generations();
    }
}
