//! Finding out whether a pattern is an oscillator or a spaceship.
//!
//! A copy is stepped and hashed at the ages of a [`schedule`]. The hash is the same wherever the
//! cells have moved. It only suggests a repeat: the cells decide, and then give the least period and
//! the start of the cycle. A run that stops when [stable](super::stability) waits for cells to be
//! back in their place, and so never notices a spaceship.

mod period;
mod schedule;
mod travel;

use std::collections::BTreeSet;

pub use self::period::Period;
use crate::board::{Motion, Topology};
use crate::engine::Simulation;
use crate::error::Result;

/// What becomes of a pattern. See [`Simulation::fate`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fate {
    /// It is, or turns into, a still life, an oscillator or a spaceship.
    Repeats(Period),
    /// No cell is alive from this generation on.
    Dies(u64),
    /// It does neither within the generations that were allowed.
    Unknown,
}

impl Fate {
    /// The period, if it repeats.
    pub fn period(self) -> Option<Period> {
        match self {
            Self::Repeats(period) => Some(period),
            Self::Dies(_) | Self::Unknown => None,
        }
    }
}

impl Simulation {
    /// Finds out whether the cells die or come back, in their place or moved, within so many
    /// `generations`. This simulation stays as it is, while up to three copies of it are stepped.
    /// Cancelling its [`control`](Self::control) ends the search.
    ///
    /// A spaceship may cross the edges of a torus. On other boards it counts if it shows its period
    /// before it reaches an edge.
    ///
    /// ```
    /// use lifegrid::{Simulation, Universe};
    ///
    /// let glider = Universe::from_cells(&[(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])?;
    /// let period = Simulation::new(glider).fate(100)?.period().unwrap();
    /// assert_eq!(period.generations(), 4);
    /// assert_eq!(period.displacement(), (1, 1));
    /// assert_eq!(period.speed().unwrap(), "c/4 diagonal");
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn fate(&self, generations: u64) -> Result<Fate> {
        self.ranks().refuse("finding a period")?;
        self.check()?;
        let motion = match self.shape() {
            Some(shape) if shape.topology == Topology::Torus => Motion::Wrapping(shape.size),
            _ => Motion::Straight,
        };
        let limit = generations.min(u64::MAX - self.generation());
        let fate = Search { origin: self, motion, limit }.fate();
        self.control().reach(self.generation());
        fate
    }
}

struct Search<'a> {
    origin: &'a Simulation,
    motion: Motion,
    /// The greatest age at which a cycle may come round.
    limit: u64,
}

/// The cells of `state` are back so many `generations` later, moved by `displacement`.
struct Repeat {
    state: Simulation,
    generations: u64,
    displacement: (i64, i64),
}

impl Search<'_> {
    fn fate(&self) -> Result<Fate> {
        let Some(repeat) = self.find_repeat()? else { return Ok(Fate::Unknown) };
        let Some(repeat) = self.own_repeat(self.shorten(repeat)?)? else {
            return Search { motion: Motion::Fixed, ..*self }.fate();
        };
        let Repeat { state, generations, displacement } = repeat;
        let is_dead = generations == 1 && state.population() == 0;
        let inside = state.generation();
        drop(state);
        let mut period = Period { generations, displacement, start: inside };
        period.start = self.find_start(period)?;
        let age = period.start - self.origin.generation();
        Ok(if is_dead && age <= self.limit {
            Fate::Dies(period.start)
        } else if age.saturating_add(period.generations) <= self.limit {
            Fate::Repeats(period)
        } else {
            Fate::Unknown
        })
    }

    /// A repeat after some multiple of the period.
    fn find_repeat(&self) -> Result<Option<Repeat>> {
        let first = self.origin.generation();
        let mut walker = self.origin.fork()?;
        let mut probes = BTreeSet::<(u64, u64)>::new();
        // A death at the limit shows only in the generation after it.
        let ages = schedule::ages(self.limit.saturating_add(1));
        for age in ages.take_while(|&age| age <= u64::MAX - first) {
            walker.step(first + age - walker.generation())?;
            let universe = &walker.universe;
            let hash = universe.cells.signature(self.motion, &universe.workspace)?;
            for &(_, earlier) in probes.range((hash, 0)..(hash, age)).rev() {
                let state = self.origin.stepped(earlier)?;
                if let Some(displacement) = self.offset(&state, &walker)? {
                    return Ok(Some(Repeat { state, generations: age - earlier, displacement }));
                }
            }
            probes.insert((hash, age));
        }
        Ok(None)
    }

    /// The repeat after just one period.
    fn shorten(&self, mut repeat: Repeat) -> Result<Repeat> {
        for factor in prime_factors(repeat.generations) {
            while repeat.generations.is_multiple_of(factor) {
                let generations = repeat.generations / factor;
                let later = repeat.state.stepped(generations)?;
                let Some(displacement) = self.offset(&repeat.state, &later)? else { break };
                repeat.generations = generations;
                repeat.displacement = displacement;
            }
        }
        Ok(repeat)
    }

    /// The first generation of a cycle that has begun by the start of `period`.
    fn find_start(&self, period: Period) -> Result<u64> {
        let repeats = |state: &_| self.repeats(state, period.generations, period.displacement);
        self.origin.first_generation_that(period.start, repeats)
    }

    fn repeats(&self, state: &Simulation, generations: u64, moved: (i64, i64)) -> Result<bool> {
        let later = state.stepped(generations)?.universe;
        state.universe.cells.moves_to(&later.cells, moved, self.motion, &later.workspace)
    }

    fn offset(&self, from: &Simulation, to: &Simulation) -> Result<Option<(i64, i64)>> {
        from.universe.cells.offset_to(&to.universe.cells, self.motion, &from.universe.workspace)
    }
}

/// Each of them once.
fn prime_factors(mut number: u64) -> Vec<u64> {
    let mut factors = Vec::new();
    let mut factor = 2;
    while factor <= number / factor {
        factors.extend(number.is_multiple_of(factor).then_some(factor));
        while number.is_multiple_of(factor) {
            number /= factor;
        }
        factor += 1;
    }
    factors.extend((number > 1).then_some(number));
    factors
}
