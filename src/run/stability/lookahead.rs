//! Finding a cycle in a large or unbounded universe.
//!
//! A copy runs ahead, and is tested for being in a short cycle. If it is not, no generation before
//! it was, so a checkpoint of the run never skips the stop. A look ahead can pause at any time, and
//! ends early when a checkpoint is due.
//!
//! Long periods are looked for only at *milestones*. Those are fixed ages of the run, so where it
//! stops depends on neither the clock nor a checkpoint. Each looks for longer periods than the last,
//! at a small share of the work so far.

use std::time::{Duration, Instant};

use super::{Cycle, Deadlines, Findings, LONGEST_PERIOD};
use crate::analysis::cycle::{Finder, Key, Snapshots, Walker, Windows};
use crate::cells::Motion;
use crate::engine::Simulation;
use crate::error::{ErrorKind, Result};
use crate::geometry::Rect;

/// The first look ahead goes this far. Each goes three times as far as the last, until one takes
/// this long.
const FIRST_LOOKAHEAD: u64 = 1152;
const LONG_LOOKAHEAD: Duration = Duration::from_secs(10);
const FIRST_MILESTONE: u64 = 1 << 16;

pub(super) struct Lookahead {
    longest_period: u64,
    /// The generation that the run began in, before any checkpoint moved it on.
    first: u64,
    goal: u64,
    /// The age of the next milestone, if there is room for it.
    milestone: Option<u64>,
    /// How many generations the next copy runs ahead.
    lookahead: u64,
    /// The copy that has paused, if one has, and the generation that it is bound for.
    ahead: Option<(Box<Simulation>, u64)>,
    /// The time that the present copy has stepped, and that of the last test.
    stepping: Duration,
    testing: Duration,
}

impl Lookahead {
    /// For a run that is at the generation `now`, and that may later be `extended` past its `goal`.
    pub fn new(first: u64, now: u64, goal: u64, extended: bool) -> Self {
        let mut milestones = std::iter::successors(Some(FIRST_MILESTONE), |age| age.checked_mul(4));
        Self {
            longest_period: if extended { LONGEST_PERIOD } else { LONGEST_PERIOD.min(goal - now) },
            first,
            goal,
            milestone: milestones.find(|&age| age >= now - first),
            lookahead: FIRST_LOOKAHEAD,
            ahead: None,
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
        if !findings.must_look_beyond(run.generation()) {
            return Ok(());
        }
        if let Some(age) = self.milestone.filter(|&age| age == run.generation() - self.first) {
            findings.cycle = test_milestone(run, age)?;
            self.milestone = age.checked_mul(4);
            return Ok(());
        }
        let (clear, outcome) = match self.step_ahead(run, deadlines) {
            Ok(Some(ahead)) => (self.test(run, ahead, findings)?, Ok(())),
            Err(error) if error.kind() == ErrorKind::Cancelled => (self.salvage(), Err(error)),
            other => (None, other.map(drop)),
        };
        if let Some(clear) = clear.filter(|clear| clear.generation() <= reach) {
            *run = clear;
        }
        outcome
    }

    /// Steps the copy until it pauses, or is returned for a test.
    fn step_ahead(&mut self, run: &Simulation, deadlines: Deadlines) -> Result<Option<Simulation>> {
        let (ahead, until) = match &mut self.ahead {
            Some(paused) => paused,
            None => {
                let milestone = self.milestone.and_then(|age| self.first.checked_add(age));
                let end = milestone.unwrap_or(u64::MAX).min(self.goal);
                let until = run.generation().saturating_add(self.lookahead).min(end);
                self.stepping = Duration::ZERO;
                self.ahead.insert((Box::new(run.fork()?), until))
            }
        };
        let began = Instant::now();
        ahead.step_until(*until, Some(deadlines.pause), None)?;
        self.stepping += began.elapsed();
        // However short the checkpoint's interval is, the tests take at most half of the time.
        let is_wanted = deadlines.checkpoint.is_some_and(|due| Instant::now() >= due)
            && self.stepping >= self.testing;
        let has_arrived = ahead.generation() == *until;
        if has_arrived && self.stepping < LONG_LOOKAHEAD {
            self.lookahead = self.lookahead.saturating_mul(3);
        }
        Ok(self.ahead.take_if(|_| has_arrived || is_wanted).map(|(ahead, _)| *ahead))
    }

    /// Returns the copy that has run `ahead` if it is clear, or else one from just before the cycle.
    fn test(
        &mut self,
        run: &Simulation,
        ahead: Simulation,
        findings: &mut Findings,
    ) -> Result<Option<Simulation>> {
        let began = Instant::now();
        let windows = Windows::of(&ahead, self.longest_period);
        if !windows.map_or(Ok(false), |windows| windows.any_clears())? {
            let walker = walker(&ahead, ahead.generation() - run.generation())?;
            let repeat = Finder::search(walker, self.longest_period)?;
            if let Some(repeat) = repeat.filter(|repeat| repeat.period <= LONGEST_PERIOD) {
                drop(ahead);
                let mut snapshots = Snapshots::default();
                let start = snapshots.find_start(&repeat, || self::walker(run, 0))?;
                findings.cycle = Cycle::new(run.generation(), start, &repeat);
                findings.clear_until = Some(self.goal);
                let nearest = snapshots.into_up_to(start).and_then(Walker::into_simulation);
                return Ok(nearest.filter(|_| findings.cycle.is_some()));
            }
        }
        self.testing = began.elapsed();
        findings.clear_until = Some(ahead.generation());
        Ok(Some(ahead))
    }

    /// The copy that was running ahead when the run was cancelled, if it is quickly seen to be clear.
    fn salvage(&mut self) -> Option<Simulation> {
        let (ahead, _) = self.ahead.take()?;
        Windows::of(&ahead, self.longest_period)?.middle_clears().ok()?.then_some(*ahead)
    }
}

fn walker(simulation: &Simulation, age: u64) -> Result<Walker> {
    Ok(Walker::new(simulation.fork()?, age, Motion::Fixed, Key::best_for(simulation)))
}

/// The cycle that a `run` is in at the milestone of this `age`, counted from there.
fn test_milestone(run: &Simulation, age: u64) -> Result<Option<Cycle>> {
    let mut longest = age / 16;
    if run.shape().is_none() {
        // HashLife reaches great ages quickly, but tests them slowly. So this grows as a sixth root.
        longest = longest.min(1 << (16 + age.ilog2() / 6));
        if escapes(run, longest)? {
            return Ok(None);
        }
    }
    let repeat = Finder::search(walker(run, 0)?, longest)?;
    let Some(repeat) = repeat.filter(|repeat| repeat.period <= longest) else { return Ok(None) };
    let start = Snapshots::default().find_start(&repeat, || walker(run, 0))?;
    Ok(Cycle::new(run.generation(), start, &repeat))
}

/// Whether a pattern spreads further than a cycle of up to `longest` generations could, as it does
/// if a glider has left it.
fn escapes(run: &Simulation, longest: u64) -> Result<bool> {
    let generations = 5 * longest;
    let Some(now) = run.bounding_box().filter(|_| run.generation_after(generations).is_ok()) else {
        return Ok(false);
    };
    let is_larger = |later: Rect| {
        let sides = [
            now.x - later.x,
            now.y - later.y,
            later.right() - now.right(),
            later.bottom() - now.bottom(),
        ];
        sides.into_iter().any(|growth| growth > longest as i64 * i64::from(run.rule().range()))
    };
    Ok(run.stepped(generations)?.bounding_box().is_some_and(is_larger))
}
