//! What a universe turns into, found by stepping copies of it.

pub(crate) mod cycle;
mod fate;

pub(crate) use self::fate::gcd;
pub use self::fate::{Fate, Period};
