//! The keys of evenly spaced generations, and which of them a later generation matches.

use std::collections::BTreeSet;

use crate::cells::mix;

/// The spacing doubles when there are this many probes for each of its generations, so both the
/// probes and the tests grow as the root of the age.
const PROBES_PER_GENERATION: u64 = 8;
/// There are at least this many first, so that a spacing of 1 lasts for a while.
const FEWEST_PROBES: u64 = 320;

/// The spacing that takes the fewest keys to cover so many `generations`. It is whole steps of
/// tiles, and at most two of HashLife.
pub(crate) fn spacing_for(generations: u64) -> u64 {
    6 * (generations / 72).isqrt().saturating_add(1).next_power_of_two()
}

pub(super) struct Probes {
    /// The age of the first.
    first: u64,
    spacing: u64,
    keys: Vec<u64>,
    /// So many keys in a row must be equal for a match, since one population says little.
    run: usize,
    /// The hash of each such run, and the age at which it ends.
    runs: BTreeSet<(u64, u64)>,
}

impl Probes {
    /// The first probe has this `age` and `key`.
    pub fn new(age: u64, key: u64, spacing: u64, run: usize) -> Self {
        let mut probes = Self { first: age, spacing, keys: Vec::new(), run, runs: BTreeSet::new() };
        probes.insert(key);
        probes
    }

    pub fn spacing(&self) -> u64 {
        self.spacing
    }

    /// The generations that a test takes.
    pub fn test_length(&self) -> u64 {
        self.run as u64 * self.spacing
    }

    fn last_age(&self) -> u64 {
        self.first + (self.keys.len() as u64 - 1) * self.spacing
    }

    /// Adds the next probe, and returns how far back the nearest match is.
    pub fn push(&mut self, key: u64) -> Option<u64> {
        let hash = self.insert(key);
        let nearest = hash.and_then(|hash| self.distances(hash, self.last_age()).next_back());
        let most = FEWEST_PROBES.max(PROBES_PER_GENERATION * self.spacing);
        if self.keys.len() as u64 > most && self.keys.len() % 2 == 1 {
            self.spacing *= 2;
            self.runs.clear();
            for key in std::mem::take(&mut self.keys).into_iter().step_by(2) {
                self.insert(key);
            }
        }
        nearest
    }

    /// Takes the `keys` of each generation of a test that starts at the last probe, and returns the
    /// distances to the probes that they match. If the cells had repeated by that start, their
    /// period is among these. With runs of several keys, only the least and greatest are sure to be.
    pub fn test(&mut self, keys: &[u64]) -> BTreeSet<u64> {
        let start = self.last_age();
        let spacing = self.spacing as usize;
        for &key in keys.iter().skip(spacing - 1).step_by(spacing) {
            self.insert(key);
        }
        let mut found = BTreeSet::new();
        for offset in 0..spacing {
            let hash = hash_of(keys[offset..].iter().step_by(spacing));
            let age = start + (keys.len() - spacing + offset + 1) as u64;
            let mut distances = self.distances(hash, age);
            found.extend(distances.next_back());
            found.extend(distances.take(if self.run == 1 { usize::MAX } else { 1 }));
        }
        found
    }

    /// The last age whose key shows that it is not in a cycle of `period`.
    pub fn last_age_outside(&self, period: u64) -> Option<u64> {
        let apart = period / crate::analysis::gcd(period, self.spacing);
        let later = self.keys.get(apart as usize..)?;
        let index = self.keys.iter().zip(later).rposition(|(key, later)| key != later)?;
        Some(self.first + index as u64 * self.spacing)
    }

    /// Returns the hash of the run that `key` ends, once there is one.
    fn insert(&mut self, key: u64) -> Option<u64> {
        self.keys.push(key);
        let hash = hash_of(&self.keys[self.keys.len().checked_sub(self.run)?..]);
        self.runs.insert((hash, self.last_age()));
        Some(hash)
    }

    /// From `age` back to each run with this `hash`, the farthest first.
    fn distances(&self, hash: u64, age: u64) -> impl DoubleEndedIterator<Item = u64> {
        self.runs.range((hash, 0)..(hash, age)).map(move |(_, earlier)| age - earlier)
    }
}

fn hash_of<'a>(keys: impl IntoIterator<Item = &'a u64>) -> u64 {
    keys.into_iter().fold(0, |hash, key| mix(hash) ^ key)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_finds_every_cycle_that_has_come_round_by_its_start() {
        for (spacing, run, age) in [(1, 1, 700), (6, 1, 60), (6, 3, 2400), (48, 3, 480)] {
            for period in 1..=age {
                let start = age - period;
                let key = |age: u64| if age < start { age } else { start + (age - start) % period };
                let mut probes = Probes::new(0, key(0), spacing, run);
                while probes.last_age() < age {
                    probes.push(key(probes.last_age() + probes.spacing()));
                }
                assert_eq!(probes.last_age(), age);
                let keys: Vec<_> = (age + 1..=age + probes.test_length()).map(key).collect();
                assert_eq!(probes.test(&keys).first(), Some(&period), "{spacing} and {run}");
                assert!(probes.last_age_outside(period).is_none_or(|outside| outside < start));
            }
        }
    }

    #[test]
    fn probes_and_tests_follow_the_square_root_of_the_age() {
        let mut probes = Probes::new(0, 0, 6, 1);
        let mut count = 0;
        while probes.last_age() < 100_000_000 {
            count += 1;
            assert_eq!(probes.push(count), None);
        }
        assert!(count < 8 * 10_000 && probes.test_length() < 10_000, "{count}");
    }
}
