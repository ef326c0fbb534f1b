//! The rare tests of a large or unbounded universe for long periods.
//!
//! They come at fixed ages of the run, so where it stops depends on neither the clock nor a
//! checkpoint. Each looks for longer periods than the last, at a small share of the work so far.

use std::task::Poll;
use std::time::Instant;

use super::cycle::Cycle;
use super::repeat::RepeatTest;
use crate::board::Rect;
use crate::engine::Simulation;
use crate::error::Result;

const FIRST_AGE: u64 = 1 << 16;

pub(super) struct Milestones {
    /// The generation that the run began in, before any checkpoint moved it on.
    first: u64,
    /// The age of the next one, if there is room for it.
    age: Option<u64>,
    /// The test of that one, if it has paused.
    test: Option<Box<RepeatTest>>,
}

/// On the unbounded plane HashLife reaches great ages quickly, but tests them slowly. So there this
/// ends up growing as a sixth root.
fn longest_period(age: u64, is_unbounded: bool) -> u64 {
    if is_unbounded { (age / 16).min(1 << (16 + age.ilog2() / 6)) } else { age / 16 }
}

impl Milestones {
    /// Those from the generation `now` on.
    pub fn new(first: u64, now: u64) -> Self {
        let mut ages = std::iter::successors(Some(FIRST_AGE), |age| age.checked_mul(4));
        Self { first, age: ages.find(|&age| age >= now - first), test: None }
    }

    pub fn next(&self) -> Option<u64> {
        self.first.checked_add(self.age?)
    }

    /// Tests a `run` that is at the next milestone, until there is an answer or the `deadline` has
    /// passed. Any cycle counts from there.
    pub fn test(&mut self, run: &Simulation, deadline: Instant) -> Result<Option<Cycle>> {
        let Some(age) = self.age else { return Ok(None) };
        let longest = longest_period(age, run.shape().is_none());
        let mut test = match self.test.take() {
            None if escapes(run, longest)? => {
                self.age = age.checked_mul(4);
                return Ok(None);
            }
            None => Box::new(RepeatTest::new(run.fork()?, longest)?),
            Some(test) => test,
        };
        let Poll::Ready(repeat) = test.advance(Some(deadline))? else {
            self.test = Some(test);
            return Ok(None);
        };
        self.age = age.checked_mul(4);
        repeat.map(|repeat| Cycle::find(run, test.into_start(), repeat)).transpose()
    }
}

/// Whether a pattern on the unbounded plane spreads further than a cycle of up to `longest`
/// generations could, as it does if a glider has left it.
fn escapes(run: &Simulation, longest: u64) -> Result<bool> {
    let generations = 5 * longest;
    if run.shape().is_some() || run.universe.generation_after(generations).is_err() {
        return Ok(false);
    }
    let Some(now) = run.bounding_box() else { return Ok(false) };
    let is_larger = |later: Rect| {
        let sides = [
            now.x - later.x,
            now.y - later.y,
            later.right() - now.right(),
            later.bottom() - now.bottom(),
        ];
        sides.into_iter().any(|growth| growth > longest as i64)
    };
    Ok(run.stepped(generations)?.bounding_box().is_some_and(is_larger))
}
