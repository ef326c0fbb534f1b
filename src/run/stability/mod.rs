//! Finding the generation at which the whole universe dies or repeats.
//!
//! Comparing after every generation would forbid deep passes and sleeping tiles. Instead a copy
//! runs ahead at full speed, and is tested now and then. The generations up to a test that finds
//! nothing are *clear*, and the run itself goes only as far as is clear. Hashes only suggest a
//! repeat: the cells decide, and a binary search finds where it began. So the answer is exact, and
//! the same for every engine.
//!
//! A small board is at first compared with its whole [`history`]. Later, and for any other universe,
//! that would cost too much. Then its [`lookahead`] is tested for short periods, and only its
//! [`milestones`] for long ones.

mod cycle;
mod history;
mod lookahead;
mod milestones;
mod probes;
mod repeat;
mod window;

use std::time::Instant;

use self::cycle::Cycle;
use self::history::History;
use self::lookahead::Lookahead;
use crate::engine::{Recorder, Scout, Simulation};
use crate::error::Result;

/// What is known of a run's future.
pub(super) struct CycleSearch {
    history: Option<Box<History>>,
    lookahead: Lookahead,
    findings: Findings,
}

#[derive(Default)]
struct Findings {
    /// The run does not stop up to this generation.
    clear_until: Option<u64>,
    cycle: Option<Cycle>,
}

impl Findings {
    /// The farthest that a run at `now` is known to go.
    fn limit(&self, now: u64) -> u64 {
        self.cycle.map(|cycle| cycle.stop).or(self.clear_until).unwrap_or(now)
    }

    fn must_look_beyond(&self, now: u64) -> bool {
        self.cycle.is_none() && self.limit(now) <= now
    }
}

/// When a call must return, and when the run would like to have a new generation to save.
#[derive(Clone, Copy)]
pub(super) struct Deadlines {
    pub pause: Instant,
    pub checkpoint: Option<Instant>,
}

impl CycleSearch {
    /// The most universes that exist at once.
    pub const COPIES: u64 = 4;

    /// The search for a run that began in the generation `first`. It may be `extended` later if it
    /// has a checkpoint, and a cycle that it would not reach then matters too.
    pub fn new(simulation: &Simulation, first: u64, goal: u64, extended: bool) -> Result<Self> {
        let now = simulation.generation();
        // A run of no generations never looks ahead, but death needs no looking.
        let is_dead = goal == now
            && !simulation.universe.rule.fills_emptiness()
            && simulation.population() == 0;
        let cycle = is_dead.then_some(Cycle { start: now, period: 1, stop: now });
        let mut history = None;
        if let Some(shape) = simulation.shape().filter(|&shape| Scout::suits(shape)) {
            let end = first.saturating_add(history::span(shape.size));
            if now < end {
                let scout = Scout::new(simulation, shape)?;
                history = Some(Box::new(History::new(scout, now, end, goal, extended)));
            }
        }
        let start = history.as_ref().map_or(now, |history| history.end.min(goal));
        let lookahead = Lookahead::new(first, start, goal, extended);
        Ok(Self { history, lookahead, findings: Findings { clear_until: None, cycle } })
    }

    /// The period, if the run stops at `generation`.
    pub fn period_at(&self, generation: u64) -> Option<u64> {
        self.findings.cycle.filter(|cycle| cycle.stop == generation).map(|cycle| cycle.period)
    }

    /// Whether a new run from `generation` would stop where this one does.
    pub fn can_resume_from(&self, generation: u64) -> bool {
        self.findings.cycle.is_none_or(|cycle| generation <= cycle.start)
    }

    /// Works towards `target`, and never steps past the stop. It may return without a step.
    pub fn step(
        &mut self,
        simulation: &mut Simulation,
        target: u64,
        deadlines: Deadlines,
        record: Option<Recorder<'_>>,
    ) -> Result<()> {
        // A copy can become the run itself, unless something is to be recorded on the way.
        let reach = if record.is_none() { target } else { simulation.generation() };
        let findings = &mut self.findings;
        match self.history.as_mut().filter(|history| simulation.generation() < history.end) {
            Some(history) => history.work(simulation, reach, deadlines, findings)?,
            None => self.lookahead.work(simulation, reach, deadlines, findings)?,
        }
        let limit = findings.limit(simulation.generation());
        simulation.step_until(target.min(limit), Some(deadlines.pause), record)
    }
}
