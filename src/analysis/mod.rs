//! What a universe turns into, found by stepping copies of it.

pub(crate) mod census;
pub(crate) mod cycle;
mod fate;

pub use self::census::{Census, Lifespan, Symmetry, Tally};
pub use self::fate::{Fate, Identity, Period};
pub(crate) use self::fate::{gcd, lcm};
