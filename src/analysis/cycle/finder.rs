//! From keys that match to cells that repeat.

use super::probes::{Probes, spacing_for};
use super::{Snapshots, Walker};
use crate::error::Result;

/// Cells that are known to come back.
#[derive(Clone, Copy)]
pub(crate) struct Repeat {
    /// The fewest generations after which they do, and how far they move meanwhile.
    pub period: u64,
    pub displacement: (i64, i64),
    pub is_empty: bool,
    /// The cycle begins at an age from `earliest` to `inside`.
    pub earliest: u64,
    pub inside: u64,
}

pub(crate) struct Finder {
    /// It is at the last probe.
    walker: Walker,
    probes: Probes,
    /// The probes in a row that have matched an earlier one.
    matches: u64,
    /// Nothing had repeated by this age.
    tested: u64,
}

impl Finder {
    pub fn new(mut walker: Walker, spacing: u64) -> Result<Self> {
        let probes = Probes::new(walker.age(), walker.key()?, spacing, walker.run());
        Ok(Self { walker, probes, matches: 0, tested: 0 })
    }

    /// Finds the cycle that the `walker` is in, if its period is at most `longest`. It may also find
    /// a slightly longer one, or one that begins on the way.
    pub fn search(mut walker: Walker, longest: u64) -> Result<Option<Repeat>> {
        walker.expect(longest.saturating_add(4 * spacing_for(longest)));
        let end = walker.age().saturating_add(longest);
        let mut finder = Self::new(walker, spacing_for(longest))?;
        let none = Snapshots::default();
        while finder.walker.age() < end {
            if let Some(repeat) = finder.probe(&none)? {
                return Ok(Some(repeat));
            }
        }
        match finder.compare(&none)? {
            Verdict::Sure(repeat) => Ok(repeat),
            Verdict::Doubtful { longest } => Self::search(finder.walker.with_hashes(), longest),
        }
    }

    pub fn walker(&self) -> &Walker {
        &self.walker
    }

    /// Steps to the next probe, and finds the cycle if that is like an earlier one.
    pub fn probe(&mut self, snapshots: &Snapshots) -> Result<Option<Repeat>> {
        self.walker.step(self.probes.spacing())?;
        let distance = self.probes.push(self.walker.key()?);
        self.matches = if distance.is_some() { self.matches + 1 } else { 0 };
        // Populations go on matching while a glider flies, so the cells are asked ever more rarely.
        let distance = distance.filter(|_| self.matches.is_power_of_two());
        distance.map_or(Ok(None), |distance| self.confirm(distance, snapshots))
    }

    /// Finds the cycle if the cells have repeated by now, and perhaps if they soon will.
    pub fn test(&mut self, snapshots: &Snapshots) -> Result<Option<Repeat>> {
        let start = self.walker.age();
        let repeat = match self.compare(snapshots)? {
            Verdict::Sure(repeat) => repeat,
            Verdict::Doubtful { longest } => {
                Self::search(self.walker.fork()?.with_hashes(), longest)?.map(|it| self.bound(it))
            }
        };
        self.tested = start;
        Ok(repeat)
    }

    fn compare(&mut self, snapshots: &Snapshots) -> Result<Verdict> {
        let keys = self.walker.step_for_keys(self.probes.test_length())?;
        let distances = self.probes.test(&keys);
        for &distance in &distances {
            if let Some(repeat) = self.confirm(distance, snapshots)? {
                return Ok(Verdict::Sure(Some(repeat)));
            }
            if let Some(&longest) = distances.last().filter(|_| self.walker.is_counting()) {
                return Ok(Verdict::Doubtful { longest });
            }
        }
        Ok(Verdict::Sure(None))
    }

    /// The repeat, if the cells come back after `distance`, which is then a multiple of the period.
    fn confirm(&self, distance: u64, snapshots: &Snapshots) -> Result<Option<Repeat>> {
        let Some(mut repeat) = self.repeat_after(distance, snapshots)? else { return Ok(None) };
        for factor in prime_factors(distance).into_iter().rev() {
            while repeat.period.is_multiple_of(factor)
                && let Some(shorter) = self.repeat_after(repeat.period / factor, snapshots)?
            {
                repeat = Repeat { inside: repeat.inside.min(shorter.inside), ..shorter };
            }
        }
        Ok(Some(self.bound(repeat)))
    }

    /// Compares the walker with itself `period` generations ago or ahead, whichever is nearer.
    fn repeat_after(&self, period: u64, snapshots: &Snapshots) -> Result<Option<Repeat>> {
        let walker = &self.walker;
        let past = walker.age() - period;
        let is_better = |from: &&Walker| past - from.age() < period || !walker.repeats_for_ever();
        let (inside, offset) = match snapshots.up_to(past).filter(is_better) {
            Some(snapshot) => (past, snapshot.at(past)?.offset_to(walker)?),
            None => (walker.age(), walker.offset_to(&walker.at(walker.age() + period)?)?),
        };
        let is_empty = period == 1 && walker.is_empty();
        Ok(offset.map(|displacement| Repeat {
            period,
            displacement,
            is_empty,
            earliest: 0,
            inside,
        }))
    }

    /// Adds what the probes and the earlier tests say of when the cycle began.
    fn bound(&self, repeat: Repeat) -> Repeat {
        let by_probes = self.probes.last_age_outside(repeat.period).map_or(0, |age| age + 1);
        let by_tests = (self.tested + 1).saturating_sub(repeat.period);
        Repeat { earliest: repeat.earliest.max(by_probes).max(by_tests), ..repeat }
    }
}

enum Verdict {
    Sure(Option<Repeat>),
    /// The populations allow periods up to `longest`, so it takes hashes to tell.
    Doubtful {
        longest: u64,
    },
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
