//! Finding out whether a pattern is an oscillator or a spaceship.
//!
//! The [cycle finder](super::cycle) here counts cells that have moved as the same. A run that stops
//! when stable waits for them to be back in their place, and so never notices a spaceship.

mod period;
mod travel;

use std::collections::HashSet;

pub use self::period::Period;
pub(crate) use self::period::gcd;
use super::cycle::{Finder, Key, Repeat, Snapshots, Walker, spacing_for};
use crate::cells::Motion;
use crate::engine::Simulation;
use crate::error::Result;
use crate::geometry::Topology;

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

impl Search<'_> {
    fn fate(&self) -> Result<Fate> {
        let mut snapshots = Snapshots::default();
        let repeat = match self.find_early_spaceship(&mut snapshots)? {
            None => self.find_repeat(&mut snapshots)?,
            found => found,
        };
        let Some(repeat) = repeat else { return Ok(Fate::Unknown) };
        let age = snapshots.find_start(&repeat, || self.walker())?;
        drop(snapshots);
        let Repeat { period: generations, displacement, is_empty, .. } = repeat;
        if age.saturating_add(if is_empty { 0 } else { generations }) > self.limit {
            return Ok(Fate::Unknown);
        }
        let start = self.origin.generation() + age;
        if is_empty {
            return Ok(Fate::Dies(start));
        }
        match self.own_period(Period { generations, displacement, start })? {
            Some(own) if age.saturating_add(own.generations) > self.limit => Ok(Fate::Unknown),
            Some(own) => Ok(Fate::Repeats(own)),
            None => Search { motion: Motion::Fixed, ..*self }.fate(),
        }
    }

    fn walker(&self) -> Result<Walker> {
        Ok(Walker::new(self.origin.fork()?, 0, self.motion, Key::best_for(self.origin)))
    }

    /// A spaceship on a board may soon meet an edge, so there each early generation is a probe.
    fn find_early_spaceship(&self, snapshots: &mut Snapshots) -> Result<Option<Repeat>> {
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
                return Ok(Some(repeat));
            }
        }
        *snapshots = Snapshots::default();
        Ok(None)
    }

    fn find_repeat(&self, snapshots: &mut Snapshots) -> Result<Option<Repeat>> {
        let mut finder = Finder::new(self.walker()?, spacing_for(self.limit).min(FIRST_SPACING))?;
        let mut end = FIRST_TEST.min(self.limit);
        loop {
            snapshots.keep(finder.walker())?;
            while finder.walker().age() < end {
                if let Some(repeat) = finder.probe(snapshots)? {
                    return Ok(Some(repeat));
                }
            }
            let repeat = finder.test(snapshots)?;
            if repeat.is_some() || end == self.limit {
                return Ok(repeat);
            }
            end = end.saturating_mul(4).min(self.limit);
        }
    }
}
