//! Finding out whether a pattern is an oscillator or a spaceship.
//!
//! The [cycle finder](super::cycle) here counts cells that have moved as the same. A run that stops
//! when stable waits for them to be back in their place, and so never notices a spaceship.

mod identity;
mod period;
mod travel;

use std::collections::HashSet;

pub use self::identity::Identity;
use self::identity::Specimen;
pub use self::period::Period;
pub(crate) use self::period::{gcd, lcm};
use super::cycle::{Finder, Key, Repeat, Snapshots, Walker, spacing_for};
use crate::cells::Motion;
use crate::engine::Simulation;
use crate::error::Result;
use crate::geometry::Topology;
use crate::object::apgcode;

/// The age of the first test. Each later one is four times as old.
const FIRST_TEST: u64 = 256;
const FIRST_SPACING: u64 = 48;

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
        Ok(self.search(generations, self.motion(), false)?.0)
    }

    /// Like [`fate`](Self::fate), but a spaceship counts only if it never meets an edge.
    pub(super) fn lasting_fate(&self, generations: u64) -> Result<Fate> {
        let is_straight = self.motion() == Motion::Straight;
        let motion = if is_straight { Motion::Fixed } else { self.motion() };
        Ok(self.search(generations, motion, false)?.0)
    }

    fn motion(&self) -> Motion {
        match self.shape() {
            Some(shape) if shape.topology == Topology::Torus => Motion::Wrapping(shape.size),
            _ => Motion::Straight,
        }
    }

    fn search(
        &self,
        generations: u64,
        motion: Motion,
        wants_specimen: bool,
    ) -> Result<(Fate, Option<Specimen>)> {
        self.ranks().refuse("finding a period")?;
        self.rule().check_deterministic("finding a period")?;
        self.check()?;
        let limit = generations.min(u64::MAX - self.generation());
        let found = Search { origin: self, motion, limit, wants_specimen }.fate();
        self.control().reach(self.generation());
        found
    }
}

struct Search<'a> {
    origin: &'a Simulation,
    motion: Motion,
    /// The greatest age at which a cycle may come round.
    limit: u64,
    wants_specimen: bool,
}

impl Search<'_> {
    fn fate(&self) -> Result<(Fate, Option<Specimen>)> {
        let mut snapshots = Snapshots::default();
        let found = match self.find_early_spaceship(&mut snapshots)? {
            None => self.find_repeat(&mut snapshots)?,
            found => found,
        };
        let Some((repeat, finder)) = found else { return Ok((Fate::Unknown, None)) };
        let specimen =
            self.wants_specimen.then(|| specimen(finder.walker(), &repeat)).transpose()?;
        drop(finder);
        let age = snapshots.find_start(&repeat, || self.walker())?;
        drop(snapshots);
        let Repeat { period: generations, displacement, is_empty, .. } = repeat;
        if age.saturating_add(if is_empty { 0 } else { generations }) > self.limit {
            return Ok((Fate::Unknown, None));
        }
        let start = self.origin.generation() + age;
        if is_empty {
            return Ok((Fate::Dies(start), None));
        }
        match self.own_period(Period { generations, displacement, start })? {
            Some(own) if age.saturating_add(own.generations) > self.limit => {
                Ok((Fate::Unknown, None))
            }
            Some(own) => Ok((Fate::Repeats(own), specimen.flatten())),
            None => Search { motion: Motion::Fixed, ..*self }.fate(),
        }
    }

    fn walker(&self) -> Result<Walker> {
        Ok(Walker::new(self.origin.fork()?, 0, self.motion, Key::best_for(self.origin)))
    }

    /// A spaceship on a board may soon meet an edge, so there each early generation is a probe.
    fn find_early_spaceship(&self, snapshots: &mut Snapshots) -> Result<Option<(Repeat, Finder)>> {
        if self.motion != Motion::Straight || self.origin.shape().is_none() {
            return Ok(None);
        }
        let end = FIRST_TEST.min(self.limit);
        let walker = self.walker()?;
        if walker.is_counting() {
            let mut seen = HashSet::new();
            if walker.fork()?.step_for_keys(end + 2)?.windows(2).all(|pair| seen.insert(pair)) {
                return Ok(None);
            }
        }
        let mut finder = Finder::new(self.walker()?.with_hashes(), 1)?;
        snapshots.insert(walker);
        while finder.walker().age() < end {
            if let Some(repeat) = finder.probe(snapshots)? {
                return Ok(Some((repeat, finder)));
            }
        }
        *snapshots = Snapshots::default();
        Ok(None)
    }

    fn find_repeat(&self, snapshots: &mut Snapshots) -> Result<Option<(Repeat, Finder)>> {
        let mut finder = Finder::new(self.walker()?, spacing_for(self.limit).min(FIRST_SPACING))?;
        let mut end = FIRST_TEST.min(self.limit);
        loop {
            snapshots.keep(finder.walker())?;
            while finder.walker().age() < end {
                if let Some(repeat) = finder.probe(snapshots)? {
                    return Ok(Some((repeat, finder)));
                }
            }
            let repeat = finder.test(snapshots)?;
            if repeat.is_some() || end == self.limit {
                return Ok(repeat.map(|repeat| (repeat, finder)));
            }
            end = end.saturating_mul(4).min(self.limit);
        }
    }
}

/// A generation from within a `repeat`, which this `walker` has found.
fn specimen(walker: &Walker, repeat: &Repeat) -> Result<Option<Specimen>> {
    let later = (walker.age() < repeat.inside).then(|| walker.at(repeat.inside)).transpose()?;
    let Some(state) = later.as_ref().unwrap_or(walker).simulation() else { return Ok(None) };
    let population = state.population();
    let cells =
        (population <= apgcode::MOST_CELLS).then(|| state.read()?.to_cells()).transpose()?;
    Ok(Some(Specimen { population, cells }))
}
