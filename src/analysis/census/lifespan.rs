//! The first generation from which a pattern is only its final objects.
//!
//! Those can be run backwards. The pattern has settled once it is, and stays, what they give.

use foldhash::HashMap;

use super::catalog::Catalog;
use super::growth::Growth;
use super::settling::{Ending, Limits, Outcome, settle};
use super::survey::Ash;
use crate::analysis::{Fate, lcm};
use crate::engine::Simulation;
use crate::error::Result;

/// When a pattern settles. See [`Simulation::lifespan`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Lifespan {
    /// From this generation on, there are only still lifes, oscillators and spaceships that never meet.
    Settles(u64),
    /// It has gained the same number of cells in each period for so long that it is taken to go on.
    GrowsSteadily {
        /// The gain.
        cells: u64,
        /// The generations that it takes.
        period: u64,
    },
    /// It has kept growing in another way.
    Grows,
    /// It has done none of these within the generations that were allowed.
    Unknown,
}

impl Lifespan {
    /// The generation in which it settles, if it does.
    pub fn generation(self) -> Option<u64> {
        if let Self::Settles(generation) = self { Some(generation) } else { None }
    }

    /// Whether it keeps growing, steadily or not.
    pub fn grows(self) -> bool {
        matches!(self, Self::GrowsSteadily { .. } | Self::Grows)
    }
}

impl Simulation {
    /// Finds the first generation from which all that is left is still lifes, oscillators and
    /// spaceships that never meet again, if that is within so many `generations`. This simulation
    /// stays as it is. Cancelling its [`control`](Self::control) ends the search.
    ///
    /// ```
    /// use lifegrid::{Lifespan, Simulation, Universe};
    ///
    /// let pentomino = Simulation::new(Universe::load("data/r-pentomino.rle")?);
    /// assert_eq!(pentomino.lifespan(10_000)?, Lifespan::Settles(1103));
    /// let gun = Simulation::new(Universe::load("data/gosper-gun.rle")?);
    /// assert_eq!(gun.lifespan(10_000)?, Lifespan::GrowsSteadily { cells: 5, period: 30 });
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn lifespan(&self, generations: u64) -> Result<Lifespan> {
        if self.shape().is_some() {
            // Nothing escapes from a board, so there it is the start of the cycle.
            return Ok(match self.lasting_fate(generations)? {
                Fate::Repeats(period) => Lifespan::Settles(period.start()),
                Fate::Dies(generation) => Lifespan::Settles(generation),
                Fate::Unknown => Lifespan::Unknown,
            });
        }
        let (lifespan, _) = self.lifespan_and_period(self.limits(generations), &self.catalog()?)?;
        Ok(lifespan)
    }

    /// For the unbounded plane. The period is that after which all the final objects are back in
    /// their phases, and 0 if there are none.
    pub(crate) fn lifespan_and_period(
        &self,
        limits: Limits,
        catalog: &Catalog,
    ) -> Result<(Lifespan, u64)> {
        let Ending { outcome, age, populations, .. } =
            settle(self, limits, &self.surveyor(catalog))?;
        let ash = match outcome {
            Outcome::Settled(ash) => ash,
            Outcome::Grows(Growth::Linear { cells, period }) => {
                return Ok((Lifespan::GrowsSteadily { cells, period }, 0));
            }
            Outcome::Grows(_) => return Ok((Lifespan::Grows, 0)),
            Outcome::Unknown => return Ok((Lifespan::Unknown, 0)),
        };
        let remains = Remains::new(&ash, age);
        let lifespan = self.first_as(&remains, &populations)?;
        if lifespan > limits.generations {
            return Ok((Lifespan::Unknown, 0));
        }
        Ok((Lifespan::Settles(self.generation_after(lifespan)?), remains.period()))
    }

    /// The age from which it is its `remains`. The last `populations` before those are known.
    fn first_as(&self, remains: &Remains<'_>, populations: &[u64]) -> Result<u64> {
        let start = || {
            let mut copy = self.fork()?;
            copy.restart_generations();
            Ok::<_, crate::Error>(copy)
        };
        let first_known = remains.age + 1 - populations.len() as u64;
        let differs = |age, population| remains.population(age) != population;
        let mut known = (first_known..=remains.age).rev().zip(populations.iter().rev());
        let mut last_different = known.find(|&(age, &it)| differs(age, it)).map(|it| it.0);
        if last_different.is_none() && first_known > 0 {
            last_different = differs(0, self.population() as u64).then_some(0);
            start()?.step_counting(first_known - 1, |age, population| {
                last_different = differs(age, population as u64).then_some(age).or(last_different);
            })?;
        }
        let mut age = last_different.map_or(0, |age| age + 1);
        let mut copy = start()?;
        copy.step(age)?;
        while age < remains.age && !remains.are_alive(age, &copy)? {
            copy.step(1)?;
            age += 1;
        }
        Ok(age)
    }
}

/// The final objects of a pattern, as they were found at some age.
struct Remains<'a> {
    ash: &'a Ash,
    age: u64,
    /// For each period, the population of its clusters in each phase.
    populations: Vec<Vec<u64>>,
}

impl<'a> Remains<'a> {
    fn new(ash: &'a Ash, age: u64) -> Self {
        let mut populations: HashMap<usize, Vec<u64>> = HashMap::default();
        for (cluster, _) in &ash.places {
            let patterns = &cluster.phases.patterns;
            let sums = populations.entry(patterns.len()).or_insert_with(|| vec![0; patterns.len()]);
            sums.iter_mut().zip(patterns).for_each(|(sum, it)| *sum += it.population() as u64);
        }
        Self { ash, age, populations: populations.into_values().collect() }
    }

    fn period(&self) -> u64 {
        let periods = self.populations.iter().map(|it| it.len() as u64);
        periods.reduce(lcm).unwrap_or(0)
    }

    fn since(&self, age: u64) -> i64 {
        age as i64 - self.age as i64
    }

    fn population(&self, age: u64) -> u64 {
        let phase = |sums: &Vec<u64>| sums[self.since(age).rem_euclid(sums.len() as i64) as usize];
        self.populations.iter().map(phase).sum()
    }

    /// Whether their cells of this `age` are alive in a `state`.
    fn are_alive(&self, age: u64, state: &Simulation) -> Result<bool> {
        let universe = state.read()?;
        Ok(self.ash.places.iter().all(|(cluster, corner)| {
            let pattern = cluster.phases.at(self.since(age), *corner);
            pattern.cells().iter().all(|cell| universe.get(cell.x, cell.y))
        }))
    }
}
