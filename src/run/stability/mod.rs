//! Stopping at the generation in which the whole universe dies or repeats.
//!
//! The [cycle finder](crate::analysis::cycle) works on a copy that runs ahead. The generations up to
//! a test that finds nothing are *clear*, and the run itself goes only as far as is clear.
//!
//! A small board is at first compared with its whole [`history`]. Later, and for any other universe,
//! that would cost too much, and [`lookahead`] tests it now and then.

mod history;
mod lookahead;

use std::time::Instant;

use self::history::History;
use self::lookahead::Lookahead;
use crate::analysis::cycle::Repeat;
use crate::engine::{Recorder, Simulation};
use crate::error::Result;

/// The longest period that counts as short. It is found at its first repeat in any universe.
const LONGEST_PERIOD: u64 = 1080;

#[derive(Clone, Copy)]
struct Cycle {
    /// The first generation in it.
    start: u64,
    period: u64,
    /// The first generation that is empty for good, or that repeats an earlier one.
    stop: u64,
}

impl Cycle {
    /// That of a `repeat` which starts `age` after the generation `first`. There is none beyond the
    /// last generation, where no run can stop.
    fn new(first: u64, age: u64, repeat: &Repeat) -> Option<Self> {
        let start = first.checked_add(age)?;
        let stop = if repeat.is_empty { start } else { start.checked_add(repeat.period)? };
        Some(Self { start, period: repeat.period, stop })
    }
}

/// What is known of a run's future.
pub(super) struct CycleSearch {
    history: Option<Box<History>>,
    lookahead: Lookahead,
    findings: Findings,
    /// No run from its checkpoint goes past this generation.
    horizon: u64,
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

/// How a run may be continued from its checkpoint.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Resumed {
    Never,
    ToSameGoal,
    /// A cycle that this run would not reach then matters too.
    ToAnyGoal,
}

impl CycleSearch {
    /// The search for a run that began in the generation `first`.
    pub fn new(simulation: &Simulation, first: u64, goal: u64, resumed: Resumed) -> Result<Self> {
        let now = simulation.generation();
        // A run of no generations never looks ahead, but death needs no looking.
        let is_dead =
            goal == now && !simulation.rule().fills_emptiness() && simulation.population() == 0;
        let cycle = is_dead.then_some(Cycle { start: now, period: 1, stop: now });
        let mut history = None;
        if let Some(shape) = simulation.shape() {
            let end = first.saturating_add(history::span(shape));
            if now < end {
                history = Some(Box::new(History::new(simulation, shape, end, goal, resumed)?));
            }
        }
        let start = history.as_ref().map_or(now, |history| history.end.min(goal));
        let lookahead = Lookahead::new(first, start, goal, resumed == Resumed::ToAnyGoal);
        let horizon = if resumed == Resumed::ToAnyGoal { u64::MAX } else { goal };
        Ok(Self { history, lookahead, findings: Findings { clear_until: None, cycle }, horizon })
    }

    /// The period, if the run stops at `generation`.
    pub fn period_at(&self, generation: u64) -> Option<u64> {
        self.findings.cycle.filter(|cycle| cycle.stop == generation).map(|cycle| cycle.period)
    }

    /// Whether a new run from `generation` would stop where this one does.
    pub fn can_resume_from(&self, generation: u64) -> bool {
        self.findings
            .cycle
            .is_none_or(|cycle| generation <= cycle.start || cycle.stop > self.horizon)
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
