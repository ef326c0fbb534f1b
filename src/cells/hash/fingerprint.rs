//! A 64-bit hash of the live cells that is the same in every layout.
//!
//! It is a sum with one term for each word, so parts of a board can be hashed in any order and on
//! different ranks. Checkpoints store it, so the arithmetic can never change.

use crate::cells::make::soup::mix;

/// The term of the word whose bit 0 is at (`x`, `y`), where `x` is a multiple of 64.
#[inline]
pub(in crate::cells) fn of_word(x: i64, y: i64, word: u64) -> u64 {
    if word == 0 { 0 } else { mix(word ^ mix(mix(!y as u64).wrapping_add(x as u64))) }
}
