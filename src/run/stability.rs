//! Finding the first generation at which the whole universe dies or repeats.
//!
//! Comparing after every generation would forbid deep passes and sleeping tiles. Instead a copy
//! runs ahead at full speed, and is then tested for being in a cycle. If it is not, neither was any
//! generation before it. If it is, a binary search finds where the cycle began. So the answer is
//! exact, and the same for every engine.

use std::time::{Duration, Instant};

use crate::engine::{Recorder, Simulation};
use crate::error::Result;

/// The longest period that is noticed.
const LONGEST_PERIOD: u64 = 1080;
/// Periods are found by baby steps and giant steps. This many single generations are hashed, and
/// then every generation that is a multiple of it, which is whole steps of the tiles engine.
const BABY_STEPS: u64 = 36;
/// The first look ahead goes this far. Each goes three times as far as the last, until one takes
/// this long.
const FIRST_LOOKAHEAD: u64 = 1152;
const LONG_LOOKAHEAD: Duration = Duration::from_secs(10);

#[derive(Clone, Copy)]
struct Cycle {
    /// The first generation in it.
    start: u64,
    period: u64,
    /// The first generation that is empty for good, or that repeats an earlier one.
    stop: u64,
}

/// What is known of a run's future.
pub(super) struct CycleSearch {
    longest_period: u64,
    goal: u64,
    /// No generation up to this one is in a cycle.
    clear_until: Option<u64>,
    /// How many generations the next copy runs ahead.
    lookahead: u64,
    cycle: Option<Cycle>,
}

impl CycleSearch {
    /// The most universes that exist at once.
    pub const COPIES: u64 = 4;

    /// A cycle longer than the run cannot stop it, but matters if the run may be `extended` later.
    pub fn new(simulation: &Simulation, goal: u64, extended: bool) -> Self {
        let now = simulation.generation();
        let longest_period = if extended { LONGEST_PERIOD } else { LONGEST_PERIOD.min(goal - now) };
        // A run of no generations never looks ahead, but death needs no looking.
        let is_dead = goal == now
            && !simulation.universe.rule.fills_emptiness()
            && simulation.population() == 0;
        let cycle = is_dead.then_some(Cycle { start: now, period: 1, stop: now });
        Self { longest_period, goal, clear_until: None, lookahead: FIRST_LOOKAHEAD, cycle }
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
        if self.cycle.is_none() && self.clear_until.is_none_or(|clear| clear <= now) {
            // The copy can become the run itself, unless something is to be recorded on the way.
            let ahead = self.look_ahead(simulation)?;
            if let Some(ahead) =
                ahead.filter(|ahead| ahead.generation() <= target && record.is_none())
            {
                *simulation = ahead;
            }
        }
        let limit = self.cycle.map(|cycle| cycle.stop).or(self.clear_until).unwrap_or(target);
        simulation.step_until(target.min(limit), deadline, record)
    }

    /// Runs a copy ahead, and either finds the cycle or returns the copy.
    fn look_ahead(&mut self, simulation: &Simulation) -> Result<Option<Simulation>> {
        let began = Instant::now();
        let mut ahead = simulation.fork()?;
        ahead.step(self.lookahead.min(self.goal - simulation.generation()))?;
        let Some(Repeat { distance, from }) = find_repeat(&ahead, self.longest_period)? else {
            self.clear_until = Some(ahead.generation());
            if began.elapsed() < LONG_LOOKAHEAD {
                self.lookahead = self.lookahead.saturating_mul(3);
            }
            return Ok(Some(ahead));
        };
        // Only a search that starts inside the cycle is sure to find its least period.
        ahead.step(from - ahead.generation())?;
        let period = find_repeat(&ahead, distance)?.map_or(distance, |least| least.distance);
        drop(ahead);
        self.cycle = Some(find_start(simulation, period, from)?);
        Ok(None)
    }
}

/// The cells of the generation `from` come back `distance` later, which is a multiple of the period.
struct Repeat {
    from: u64,
    distance: u64,
}

/// There is a repeat to find if `start` is in a cycle of at most `longest`. Hashes only suggest one,
/// and the cells decide.
fn find_repeat(start: &Simulation, longest: u64) -> Result<Option<Repeat>> {
    let longest = longest.max(1);
    let baby_steps = BABY_STEPS.min(longest);
    let mut walker = start.fork()?;
    let mut hashes = Vec::new();
    loop {
        let hash = walker.universe.cells.fingerprint();
        let offset = walker.generation() - start.generation();
        for earlier in (0..hashes.len() as u64).rev() {
            let distance = offset - earlier;
            if hashes[earlier as usize] == hash && distance <= LONGEST_PERIOD {
                let candidate = stepped(start, earlier)?;
                if candidate.universe.has_same_cells(&walker.universe) {
                    return Ok(Some(Repeat { from: candidate.generation(), distance }));
                }
            }
        }
        if offset < baby_steps {
            hashes.push(hash);
        }
        let stride = if offset < baby_steps { 1 } else { baby_steps };
        if offset >= longest || walker.generation().checked_add(stride).is_none() {
            return Ok(None);
        }
        walker.step(stride)?;
    }
}

/// The cycle of `period` that `from` is in by the generation `inside`.
fn find_start(from: &Simulation, period: u64, mut inside: u64) -> Result<Cycle> {
    let repeats = |state: &Simulation| -> Result<bool> {
        Ok(stepped(state, period)?.universe.has_same_cells(&state.universe))
    };
    let mut outside = from.fork()?;
    if repeats(&outside)? {
        inside = outside.generation();
    }
    while inside - outside.generation() > 1 {
        let middle = stepped(&outside, (inside - outside.generation()) / 2)?;
        if repeats(&middle)? {
            inside = middle.generation();
        } else {
            outside = middle;
        }
    }
    outside.step(inside - outside.generation())?;
    let is_dead = period == 1 && outside.population() == 0;
    Ok(Cycle { start: inside, period, stop: if is_dead { inside } else { inside + period } })
}

/// A copy of `simulation`, `generations` later.
fn stepped(simulation: &Simulation, generations: u64) -> Result<Simulation> {
    let mut copy = simulation.fork()?;
    copy.step(generations)?;
    Ok(copy)
}
