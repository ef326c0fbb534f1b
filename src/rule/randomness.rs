//! Random updates: which cells are updated in a generation, and which are then flipped.
//!
//! Whether a cell is picked follows from the seed, the generation and its place alone, so any thread
//! or rank can find out for any part of a board. One seed must give one history in every release: the
//! arithmetic here can never change.

use std::fmt::{self, Display};

use crate::cells::{GOLDEN_GAMMA, mix};
use crate::error::{Error, Result};

/// The chances by which a [`Rule`](super::Rule) departs from updating every cell at once.
///
/// In each generation a cell is updated with the chance `synchrony`, and otherwise keeps its state.
/// Then every cell, updated or not, flips with the chance `noise`: a dead one comes alive, and any
/// other is dead. One seed gives one history, however the run is divided or continued.
///
/// ```
/// use lifegrid::{Randomness, Rule, Topology, Universe};
///
/// let mut soup = Universe::random("200".parse()?, Topology::Torus, 0.5, 1)?;
/// soup.set_rule(Rule::default().with_randomness(Randomness::new(0.9, 0.0, 7)?));
/// let mut copy = soup.try_clone()?;
/// soup.step(100)?;
/// copy.step(30)?;
/// copy.step(70)?;
/// assert_eq!(soup, copy);
/// # Ok::<(), lifegrid::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Randomness {
    synchrony: f64,
    noise: f64,
    seed: u64,
}

/// Neither chance is NaN.
impl Eq for Randomness {}

impl Randomness {
    /// Both chances are from 0 to 1. With a `synchrony` of 1 and no `noise`, nothing is random.
    pub fn new(synchrony: f64, noise: f64, seed: u64) -> Result<Self> {
        for (name, chance) in [("synchrony", synchrony), ("noise", noise)] {
            if !(0.0..=1.0).contains(&chance) {
                return Err(Error::invalid(format!(
                    "the {name} must be from 0 to 1, not {chance}"
                )));
            }
        }
        Ok(Self { synchrony, noise, seed })
    }

    pub(super) fn is_random(self) -> bool {
        self.synchrony < 1.0 || self.noise > 0.0
    }

    /// The same chances for another board, whose seed is greater by `more`.
    pub(super) fn reseeded(self, more: u64) -> Self {
        Self { seed: self.seed.wrapping_add(more), ..self }
    }

    /// Picks the cells that keep their state in the step from `generation`, if any do.
    pub(crate) fn keeping(self, generation: u64) -> Option<Lottery> {
        self.lottery(1, 1.0 - self.synchrony, generation)
    }

    /// Picks those that then flip.
    pub(crate) fn flipping(self, generation: u64) -> Option<Lottery> {
        self.lottery(2, self.noise, generation)
    }

    fn lottery(self, stream: u64, chance: f64, generation: u64) -> Option<Lottery> {
        let key = mix(mix(mix(self.seed) ^ stream).wrapping_add(generation));
        // The cast saturates, so that a chance of 1 misses one cell in 2^64.
        (chance > 0.0).then(|| Lottery { key, threshold: (chance * 2f64.powi(64)) as u64 })
    }
}

impl Display for Randomness {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "synchrony={},noise={},seed={}", self.synchrony, self.noise, self.seed)
    }
}

/// Picks each cell whose random number of 64 bits is below a threshold.
///
/// The top [`DRAWS`](Self::DRAWS) bits of the numbers are drawn for a whole word of cells at once,
/// and settle all but one cell in 256. Each draw says which cells agree with the threshold's bit.
#[derive(Clone, Copy)]
pub(crate) struct Lottery {
    key: u64,
    pub threshold: u64,
}

impl Lottery {
    pub const DRAWS: u32 = 8;

    /// The first draw for the word with this `index` in its board.
    #[inline(always)]
    pub fn seed(self, index: u64) -> u64 {
        mix(self.key.wrapping_add(index.wrapping_mul(GOLDEN_GAMMA)))
    }

    /// One half of the draw after `before`. The `key` is the other half of the first draw.
    #[inline(always)]
    pub fn next_draw(before: u32, key: u32) -> u32 {
        // With one round, cells of a word are correlated. The multipliers are Chris Wellons's.
        let first = before.wrapping_mul(0x21F0_AAAD).wrapping_add(key);
        let second = (first ^ first >> 15).wrapping_mul(0x735A_2D97);
        second ^ second >> 15
    }

    /// Whether a cell is picked that has agreed in every draw. It is this `bit` of its word.
    #[inline(always)]
    pub fn breaks_tie(self, seed: u64, bit: u32) -> bool {
        mix(seed.wrapping_add(u64::from(bit + 1).wrapping_mul(GOLDEN_GAMMA)))
            < self.threshold << Self::DRAWS
    }

    /// Whether this `bit` of the word with this `index` is picked.
    pub fn picks(self, index: u64, bit: u32) -> bool {
        let seed = self.seed(index);
        let own = seed.rotate_right(bit & 32);
        let mut draw = own as u32;
        for digit in (64 - Self::DRAWS..64).rev() {
            if draw >> (bit % 32) & 1 == 0 {
                return self.threshold >> digit & 1 == 1;
            }
            draw = Self::next_draw(draw, (own >> 32) as u32);
        }
        self.breaks_tie(seed, bit)
    }
}
