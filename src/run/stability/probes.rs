//! Which generations to hash, so that any period shows as two equal hashes.
//!
//! The first few single generations are the *baby steps*, and their hashes are kept. After them
//! come *giant steps* of as many generations each. Every distance up to the longest period then
//! lies between some baby step and some later probe.

/// The longest period that counts as short. It is found at its first repeat in any universe.
pub(super) const LONGEST_PERIOD: u64 = 1080;
/// The fewest baby steps. A giant step of a multiple of 6 is whole steps of the tiles engine.
const BABY_STEPS: u64 = 36;

pub(super) struct Probes {
    longest: u64,
    /// Of the baby steps.
    hashes: Vec<u64>,
    /// The generations from the start to the present probe.
    offset: u64,
}

impl Probes {
    /// The first probe is the start itself.
    pub fn new(longest: u64) -> Self {
        Self { longest: longest.max(1), hashes: Vec::new(), offset: 0 }
    }

    fn baby_steps(&self) -> u64 {
        self.longest.isqrt().next_multiple_of(6).max(BABY_STEPS).min(self.longest)
    }

    pub fn offset(&self) -> u64 {
        self.offset
    }

    pub fn last_offset(&self) -> u64 {
        self.longest.next_multiple_of(self.baby_steps())
    }

    /// The offsets of the baby steps that had the present probe's `hash`, the nearest first.
    pub fn matches(&self, hash: u64) -> impl Iterator<Item = u64> {
        let offsets = (0..self.hashes.len() as u64).rev();
        offsets.filter(move |&earlier| self.hashes[earlier as usize] == hash)
    }

    /// Leaves the probe that has `hash`, and returns the generations to the next, if there is one.
    pub fn next(&mut self, hash: u64) -> Option<u64> {
        let is_baby_step = self.offset < self.baby_steps();
        if is_baby_step {
            self.hashes.push(hash);
        }
        let stride = if is_baby_step { 1 } else { self.baby_steps() };
        self.offset += stride;
        (self.offset <= self.last_offset()).then_some(stride)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn notices(longest: u64, period: u64) -> bool {
        let mut probes = Probes::new(longest);
        loop {
            let hash = probes.offset() % period;
            if probes.matches(hash).next().is_some() {
                return true;
            }
            if probes.next(hash).is_none() {
                return false;
            }
        }
    }

    #[test]
    fn every_period_up_to_the_longest_is_noticed() {
        for longest in [1, 2, 35, 36, 37, 100, LONGEST_PERIOD, 2000] {
            assert!((1..=longest).all(|period| notices(longest, period)), "{longest}");
        }
        assert!(!notices(LONGEST_PERIOD, LONGEST_PERIOD + 1));
    }
}
