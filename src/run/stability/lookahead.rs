//! Finding short periods in a large or unbounded universe.
//!
//! The copy that has run ahead is tested for being in a cycle. If it is not, no generation before
//! it was, so a checkpoint of the run never skips the stop. A look ahead can pause at any time, and
//! ends early when a checkpoint is due.

use std::task::Poll;
use std::time::{Duration, Instant};

use super::cycle::Cycle;
use super::milestones::Milestones;
use super::probes::LONGEST_PERIOD;
use super::repeat::RepeatTest;
use super::window::Windows;
use super::{Deadlines, Findings};
use crate::engine::Simulation;
use crate::error::{ErrorKind, Result};

/// The first look ahead goes this far. Each goes three times as far as the last, until one takes
/// this long.
const FIRST_LOOKAHEAD: u64 = 1152;
const LONG_LOOKAHEAD: Duration = Duration::from_secs(10);

pub(super) struct Lookahead {
    longest_period: u64,
    goal: u64,
    milestones: Milestones,
    /// How many generations the next copy runs ahead.
    lookahead: u64,
    /// The look ahead that has paused, if one has.
    phase: Option<Phase>,
    /// The time spent in the present or last phase of each kind.
    stepping: Duration,
    testing: Duration,
}

enum Phase {
    Stepping { ahead: Box<Simulation>, until: u64 },
    Testing(Box<RepeatTest>),
}

impl Lookahead {
    pub fn new(first: u64, now: u64, goal: u64, extended: bool) -> Self {
        Self {
            longest_period: if extended { LONGEST_PERIOD } else { LONGEST_PERIOD.min(goal - now) },
            goal,
            milestones: Milestones::new(first, now),
            lookahead: FIRST_LOOKAHEAD,
            phase: None,
            stepping: Duration::ZERO,
            testing: Duration::ZERO,
        }
    }

    /// Looks further if it must, and makes a clear copy the run if that is at `reach` or before.
    pub fn work(
        &mut self,
        run: &mut Simulation,
        reach: u64,
        deadlines: Deadlines,
        findings: &mut Findings,
    ) -> Result<()> {
        let now = run.generation();
        if !findings.must_look_beyond(now) {
            return Ok(());
        }
        if self.milestones.next() == Some(now) {
            findings.cycle = self.milestones.test(run, deadlines.pause)?;
            return Ok(());
        }
        let (clear, outcome) = match self.look_ahead(run, deadlines, findings) {
            Ok(clear) => (clear, Ok(())),
            Err(error) if error.kind() == ErrorKind::Cancelled => (self.salvage(), Err(error)),
            Err(error) => (None, Err(error)),
        };
        if let Some(clear) = clear.filter(|clear| clear.generation() <= reach) {
            *run = clear;
        }
        outcome
    }

    /// Works on the look ahead until it pauses, finds the cycle, or has a clear copy to return.
    fn look_ahead(
        &mut self,
        simulation: &Simulation,
        deadlines: Deadlines,
        findings: &mut Findings,
    ) -> Result<Option<Simulation>> {
        if self.phase.is_none() {
            let end = self.milestones.next().map_or(self.goal, |next| next.min(self.goal));
            let until = simulation.generation().saturating_add(self.lookahead).min(end);
            self.phase = Some(Phase::Stepping { ahead: Box::new(simulation.fork()?), until });
            self.stepping = Duration::ZERO;
        }
        let began = Instant::now();
        if let Some(Phase::Stepping { ahead, until }) = &mut self.phase {
            ahead.step_until(*until, Some(deadlines.pause), None)?;
            self.stepping += began.elapsed();
            // However short the checkpoint's interval is, the tests take at most half of the time.
            let is_wanted = deadlines.checkpoint.is_some_and(|due| Instant::now() >= due)
                && self.stepping >= self.testing;
            if ahead.generation() < *until && !is_wanted {
                return Ok(None);
            }
            if ahead.generation() == *until && self.stepping < LONG_LOOKAHEAD {
                self.lookahead = self.lookahead.saturating_mul(3);
            }
            self.testing = Duration::ZERO;
        }
        let began = Instant::now();
        let clear = self.test(simulation, deadlines.pause, findings)?;
        self.testing += began.elapsed();
        if let Some(clear) = &clear {
            findings.clear_until = Some(clear.generation());
        }
        Ok(clear)
    }

    /// Tests the copy that has run ahead, and returns it if it turns out to be clear.
    fn test(
        &mut self,
        simulation: &Simulation,
        deadline: Instant,
        findings: &mut Findings,
    ) -> Result<Option<Simulation>> {
        let mut test = match self.phase.take() {
            Some(Phase::Stepping { ahead, .. }) => {
                let windows = Windows::of(&ahead, self.longest_period);
                if windows.map_or(Ok(false), |windows| windows.any_clears())? {
                    return Ok(Some(*ahead));
                }
                Box::new(RepeatTest::new(*ahead, self.longest_period)?)
            }
            Some(Phase::Testing(test)) => test,
            None => return Ok(None),
        };
        match test.advance(Some(deadline))? {
            Poll::Pending => self.phase = Some(Phase::Testing(test)),
            Poll::Ready(None) => return Ok(Some(test.into_start())),
            Poll::Ready(Some(repeat)) => {
                findings.cycle = Some(Cycle::find(simulation, test.into_start(), repeat)?);
            }
        }
        Ok(None)
    }

    /// The copy that was running ahead when the run was cancelled, if it is quickly seen to be clear.
    fn salvage(&mut self) -> Option<Simulation> {
        let Some(Phase::Stepping { ahead, .. }) = self.phase.take() else { return None };
        Windows::of(&ahead, self.longest_period)?.middle_clears().ok()?.then_some(*ahead)
    }
}
