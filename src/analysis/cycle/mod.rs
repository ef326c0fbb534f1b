//! Finding the cycle that a universe ends in, in its place or moved.
//!
//! Comparing after every generation would forbid deep passes and sleeping tiles. Instead a
//! [`Walker`], which is a copy of the universe, takes long steps and leaves a *key* after each: a
//! hash of its cells, or just their number. Those are the [`Probes`]. A *test* then takes the keys of
//! a few generations in a row. If the cells have repeated by then, whatever the period, one of those
//! lies exactly a period after a probe. Common periods divide the long step, and so show at once.
//!
//! Keys only suggest a repeat. The [`Finder`] lets the cells decide, and a binary search from
//! [`Snapshots`] finds where the cycle began. So the answer is exact, and the same for every engine.
//!
//! An *age* is a number of generations since the search began.

mod finder;
mod probes;
mod snapshots;
mod walker;
mod window;

pub(crate) use self::finder::{Finder, Repeat};
pub(crate) use self::probes::spacing_for;
pub(crate) use self::snapshots::Snapshots;
pub(crate) use self::walker::{Key, Walker};
pub(crate) use self::window::Windows;

/// The most universes that a search keeps at once, the original included, unless they are small
/// beside the budget.
pub(crate) const COPIES: u64 = 4;
