//! Finding the first generation at which the whole universe dies or repeats.
//!
//! Comparing after every generation would forbid deep passes and sleeping tiles. Instead a *scout*
//! runs ahead at full speed and is then tested for being in a cycle. If it is not, neither was any
//! generation before it. If it is, a binary search finds where the cycle began. So the answer is
//! exact, and the same for every engine.

use std::time::{Duration, Instant};

use super::Simulation;
use super::simulation::Recorder;
use crate::error::Result;

/// The longest period that is noticed.
const LONGEST_PERIOD: u64 = 1080;
/// Periods are sought as the difference between one of these single steps and some giant steps of
/// this length, which is whole steps of the tiles engine.
const BABY_STEPS: u64 = 36;
const FIRST_SPAN: u64 = 1152;
/// Scouts go further each time, until one takes this long.
const LONG_SCOUTING: Duration = Duration::from_secs(10);

#[derive(Clone, Copy)]
struct Cycle {
    /// The first generation in it.
    start: u64,
    period: u64,
    /// The first generation that is empty for good, or that repeats an earlier one.
    stop: u64,
}

/// What is known of a run's future.
pub(crate) struct Watch {
    /// The longest period to look for.
    longest: u64,
    last: u64,
    /// The run does not stop at or before this generation.
    clear: Option<u64>,
    span: u64,
    cycle: Option<Cycle>,
}

impl Watch {
    /// The most universes that exist at once.
    pub const COPIES: u64 = 4;

    /// A cycle longer than the run cannot stop it, but matters if the run may be `extended`.
    pub fn new(first: u64, last: u64, extended: bool) -> Self {
        let longest = if extended { LONGEST_PERIOD } else { LONGEST_PERIOD.min(last - first) };
        Self { longest, last, clear: None, span: FIRST_SPAN, cycle: None }
    }

    /// The period, if the run stops at `generation`.
    pub fn period_at(&self, generation: u64) -> Option<u64> {
        self.cycle.filter(|cycle| cycle.stop == generation).map(|cycle| cycle.period)
    }

    /// Whether a new run from `generation` would stop where this one does.
    pub fn can_resume_from(&self, generation: u64) -> bool {
        self.cycle.is_none_or(|cycle| generation <= cycle.start)
    }

    /// Steps some of the way to `target`, and never past the stop.
    pub fn step(
        &mut self,
        simulation: &mut Simulation,
        target: u64,
        deadline: Option<Instant>,
        record: Option<Recorder<'_>>,
    ) -> Result<()> {
        let now = simulation.generation();
        if self.cycle.is_none() && self.clear.is_none_or(|clear| clear <= now) {
            let (ahead, start) = (self.last.min(now.saturating_add(self.span)), Instant::now());
            let mut scout = simulation.fork()?;
            scout.step(ahead - now)?;
            match find_period(&mut scout, self.longest)? {
                Some((multiple, inside)) => {
                    // Only a search that starts inside the cycle is sure to find its least period.
                    scout.step(inside - ahead)?;
                    let period =
                        find_period(&mut scout, multiple)?.map_or(multiple, |(least, _)| least);
                    drop(scout);
                    self.cycle = Some(find_start(simulation, period, inside)?);
                }
                None => {
                    self.clear = Some(ahead);
                    self.span = self.span.saturating_mul(if start.elapsed() < LONG_SCOUTING {
                        3
                    } else {
                        1
                    });
                    if ahead <= target && record.is_none() {
                        *simulation = scout;
                    }
                }
            }
        }
        let limit = self.cycle.map(|cycle| cycle.stop).or(self.clear).unwrap_or(target);
        simulation.step_until(target.min(limit), deadline, record)
    }
}

/// A period or a multiple of it, and a generation that is in the cycle. There is one if `from` is in a cycle of at most
/// `longest`. Hashes only suggest a period; the cells decide.
fn find_period(from: &mut Simulation, longest: u64) -> Result<Option<(u64, u64)>> {
    let (mut walker, mut hashes) = (from.fork()?, Vec::new());
    let (start, baby_steps) = (from.generation(), BABY_STEPS.min(longest.max(1)));
    loop {
        let (hash, offset) = (walker.universe()?.cells.fingerprint(), walker.generation() - start);
        for earlier in
            (0..hashes.len() as u64).rev().filter(|&earlier| hashes[earlier as usize] == hash)
        {
            let mut candidate = from.fork()?;
            candidate.step(earlier)?;
            if offset - earlier <= LONGEST_PERIOD
                && candidate.universe()?.cells.equals(&walker.universe()?.cells)
            {
                return Ok(Some((offset - earlier, start + earlier)));
            }
        }
        if offset < baby_steps {
            hashes.push(hash);
        }
        let stride = if offset < baby_steps { 1 } else { baby_steps };
        if offset >= longest.max(1) || walker.generation().checked_add(stride).is_none() {
            return Ok(None);
        }
        walker.step(stride)?;
    }
}

/// The cycle of `period` that `from` is in by the generation `inside`.
fn find_start(from: &mut Simulation, period: u64, mut inside: u64) -> Result<Cycle> {
    let repeats = |state: &mut Simulation| -> Result<bool> {
        let mut later = state.fork()?;
        later.step(period)?;
        Ok(later.universe()?.cells.equals(&state.universe()?.cells))
    };
    let mut outside = from.fork()?;
    if repeats(&mut outside)? {
        inside = outside.generation();
    }
    while inside - outside.generation() > 1 {
        let mut middle = outside.fork()?;
        middle.step((inside - outside.generation()) / 2)?;
        if repeats(&mut middle)? { inside = middle.generation() } else { outside = middle }
    }
    outside.step(inside - outside.generation())?;
    let dead = period == 1 && outside.universe()?.population() == 0;
    Ok(Cycle { start: inside, period, stop: if dead { inside } else { inside + period } })
}

impl Simulation {
    /// Steps at most `generations`, and stops at the first generation in which everything is dead
    /// for good, or every cell is as in an earlier generation of this call. Returns the period (1
    /// for death) if it stopped. Periods up to 1080 are noticed. This keeps up to three more copies
    /// of the universe.
    pub fn step_until_stable(&mut self, generations: u64) -> Result<Option<u64>> {
        let last = self.universe()?.generation_after(generations)?;
        let mut watch = Watch::new(self.generation(), last, false);
        loop {
            watch.step(self, last, None, None)?;
            let period = watch.period_at(self.generation());
            if period.is_some() || self.generation() == last {
                return Ok(period);
            }
        }
    }
}
