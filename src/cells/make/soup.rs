//! Random boards.
//!
//! A word depends only on the seed, the density and its index, so any part of a soup can be made
//! alone. One seed must give one soup in every release: the arithmetic here can never change.

use crate::error::{Error, Result};

pub(crate) const GOLDEN_GAMMA: u64 = 0x9E37_79B9_7F4A_7C15;

#[derive(Clone, Copy)]
pub(crate) struct Soup {
    key: u64,
    /// A cell lives if a random 32-bit number is below this.
    threshold: u64,
}

impl Soup {
    pub fn new(density: f64, seed: u64) -> Result<Self> {
        if !(0.0..=1.0).contains(&density) {
            return Err(Error::invalid(format!("the density must be from 0 to 1, not {density}")));
        }
        let threshold = (density * 2f64.powi(32)).round() as u64;
        Ok(Self { key: mix(seed.wrapping_add(GOLDEN_GAMMA)), threshold })
    }

    /// Fills `words`, which begin at word `start` of the board.
    pub fn fill(self, start: usize, words: &mut [u64]) {
        for (index, word) in (start as u64..).zip(words) {
            *word = self.word(index);
        }
    }

    /// Compares 64 random numbers with the threshold at once, from the top bit down, and draws
    /// only as many bits as it takes to settle them all.
    #[inline]
    fn word(self, index: u64) -> u64 {
        if self.threshold >> 32 == 1 {
            return u64::MAX;
        }
        // A number is undecided while its bits equal the threshold's. It is below the threshold if,
        // where they first differ, it has a 0.
        let mut alive = 0;
        let mut undecided = u64::MAX;
        let mut digits = self.threshold as u32;
        let mut counter = index << 5;
        while digits != 0 && undecided != 0 {
            let zeros = mix(self.key.wrapping_add(counter.wrapping_mul(GOLDEN_GAMMA)));
            let digit = 0u64.wrapping_sub(u64::from(digits >> 31));
            alive |= undecided & zeros & digit;
            undecided &= zeros ^ digit;
            digits <<= 1;
            counter += 1;
        }
        alive
    }
}

/// The output function of SplitMix64 (Steele, Lea and Flood; constants by David Stafford).
pub(crate) fn mix(state: u64) -> u64 {
    let state = (state ^ state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let state = (state ^ state >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    state ^ state >> 31
}
