//! The exact period and start of a cycle that is known to be there.

use std::task::Poll;

use super::repeat::{Repeat, RepeatTest};
use crate::engine::Simulation;
use crate::error::Result;

#[derive(Clone, Copy)]
pub(super) struct Cycle {
    /// The first generation in it.
    pub start: u64,
    pub period: u64,
    /// The first generation that is empty for good, or that repeats an earlier one.
    pub stop: u64,
}

impl Cycle {
    /// The cycle that `run` is bound for. A test from its later copy `ahead` has found `repeat`.
    pub fn find(run: &Simulation, mut ahead: Simulation, repeat: Repeat) -> Result<Self> {
        // Only a test that starts inside the cycle is sure to find its least period.
        ahead.step(repeat.from - ahead.generation())?;
        let is_empty = ahead.population() == 0;
        let period = match RepeatTest::new(ahead, repeat.distance)?.advance(None)? {
            Poll::Ready(Some(least)) => least.distance,
            _ => repeat.distance,
        };
        Self::find_start(run, period, repeat.from, is_empty)
    }

    /// The cycle of `period` that `run` is in by the generation `inside`, which `is_empty` or not.
    fn find_start(run: &Simulation, period: u64, inside: u64, is_empty: bool) -> Result<Self> {
        let repeats = |state: &Simulation| {
            Ok(state.stepped(period)?.universe.has_same_cells(&state.universe))
        };
        let start = run.first_generation_that(inside, repeats)?;
        let is_dead = period == 1 && is_empty;
        Ok(Self { start, period, stop: if is_dead { start } else { start + period } })
    }
}
