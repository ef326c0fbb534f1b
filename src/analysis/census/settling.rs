//! Stepping until a survey proves that the cells have settled, or they are seen to keep growing.
//!
//! Populations say when a survey is worth its time. Every choice depends on the cells alone.

use super::growth::{self, Growth};
use super::sheet::SHORT_SPAN;
use super::survey::{Ash, Attitude, Surveyor, Verdict};
use crate::engine::Simulation;
use crate::error::Result;
use crate::geometry::{Shape, Topology};

const SHORTEST_STAGE: u64 = 128;
/// Populations are recorded for this many generations at the end of a stage. That shows periods of up to
/// a third as many.
const LONGEST_RECORD: u64 = 1 << 14;
/// With more live cells than this, counting them is a cost, and they may well be ash from the start.
const MANY_CELLS: u128 = 1 << 14;
/// From this age on, surveys are made even if the populations do not repeat, as those of many
/// different oscillators do not. Such a survey steps up to so many cells.
const BLIND_AGE: u64 = 1 << 14;
const BLIND_WORK: u128 = 1 << 26;
/// What has grown steadily up to this age, and has had the time to cross its first extent this often, is
/// taken to go on.
const GROWN_AGE: u64 = 1 << 14;
const CROSSINGS: u64 = 8;
/// Methuselahs grow irregularly too, but hardly any up to this age.
const OVERGROWN_AGE: u64 = 1 << 16;

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub generations: u64,
    /// How much longer it may step if the populations repeat.
    pub grace: u64,
    /// A pattern on the unbounded plane with more live cells has exploded.
    pub population: u128,
    /// One that is still growing is given up once its populations add up to this many times its first.
    pub work: f64,
}

impl Limits {
    pub fn with_grace(self, grace: u64) -> Self {
        Self { grace, ..self }
    }
}

pub(super) enum Outcome {
    Settled(Ash),
    Grows(Growth),
    Unknown,
}

pub(super) struct Ending {
    pub outcome: Outcome,
    /// The copy that was stepped, if one was needed.
    pub state: Option<Simulation>,
    pub age: u64,
    /// Those of the last generations, up to that age.
    pub populations: Vec<u64>,
}

pub(super) fn settle(
    origin: &Simulation,
    limits: Limits,
    surveyor: &Surveyor<'_>,
) -> Result<Ending> {
    let first = origin.population();
    let mut populations = vec![first as u64];
    if first > MANY_CELLS
        && let Verdict::Settled(ash) = surveyor.survey(origin, SHORT_SPAN, Attitude::Doubtful)?
    {
        return Ok(Ending { outcome: Outcome::Settled(ash), state: None, age: 0, populations });
    }
    let is_unbounded = origin.shape().is_none();
    let extent = origin.extent().map_or(0, |it| it.width.max(it.height));
    let mut state = origin.fork()?;
    // Surveys look ahead, which needs generations to spare.
    if state.generation() > u64::MAX / 4 {
        state.restart_generations();
    }
    let limit = limits.generations.min(u64::MAX / 4);
    let mut stage = Stage { surveyor, age: 0, span: SHORT_SPAN, next_blind: BLIND_AGE };
    // The age and the mean population at the end of each stage.
    let mut sizes = Vec::new();
    let mut work = 0.0;
    let outcome = loop {
        let length =
            (stage.age / if stage.age < BLIND_AGE / 2 { 4 } else { 2 }).max(SHORTEST_STAGE);
        // What has settled by the limit shows it only in the populations after that.
        let is_over = stage.age >= limit;
        let length = if is_over { length / 4 } else { length.min(limit - stage.age) };
        let length = length.max(SHORTEST_STAGE);
        let share = if state.population() > MANY_CELLS && !is_unbounded { 8 } else { 1 };
        let recorded = (length / share).clamp(SHORTEST_STAGE, LONGEST_RECORD);
        if recorded < length {
            populations.clear();
            state.step(length - recorded)?;
        }
        state.step_counting(recorded, |_, population| populations.push(population as u64))?;
        stage.age += length;
        let record = &populations[populations.len() - recorded as usize..];
        let size = record.iter().map(|&it| it as f64).sum::<f64>() / recorded as f64;
        sizes.push((stage.age, size));
        work += size * length as f64;

        let period = period_of(record);
        let is_growing = is_unbounded && growth::exponent(&sizes).is_some();
        if let Some(ash) = stage.try_surveys(&state, period, is_growing)? {
            break Outcome::Settled(ash);
        }
        state.forget_copy();
        let has_grace = period.is_some() && stage.age < limit.saturating_add(limits.grace);
        let is_last = is_over && !has_grace;
        if is_unbounded && state.population() > limits.population {
            break Outcome::Grows(Growth::Explosive { exponent: growth::exponent(&sizes) });
        }
        if is_unbounded
            && (is_last || stage.age >= GROWN_AGE.max(extent.saturating_mul(CROSSINGS)))
            && let Some(linear) = growth::linear(record)
        {
            break Outcome::Grows(linear);
        }
        if is_growing && work > limits.work * first as f64 {
            let exponent = growth::exponent(&sizes);
            let is_large = state.population() > limits.population / 8;
            break Outcome::Grows(if is_large {
                Growth::Explosive { exponent }
            } else {
                Growth::Irregular
            });
        }
        if is_last {
            let has_grown = is_growing && stage.age >= OVERGROWN_AGE;
            break if has_grown { Outcome::Grows(Growth::Irregular) } else { Outcome::Unknown };
        }
    };
    Ok(Ending { outcome, state: Some(state), age: stage.age, populations })
}

struct Stage<'a> {
    surveyor: &'a Surveyor<'a>,
    age: u64,
    /// The longest that has been tried, or half of the next.
    span: u64,
    next_blind: u64,
}

impl Stage<'_> {
    /// Makes the surveys that are due, when the last populations have this `period`.
    fn try_surveys(
        &mut self,
        state: &Simulation,
        period: Option<u64>,
        is_growing: bool,
    ) -> Result<Option<Ash>> {
        let is_blind = period.is_none();
        if is_blind && (self.age < self.next_blind || is_growing) {
            return Ok(None);
        }
        let attitude = if is_blind { Attitude::Doubtful } else { Attitude::Hopeful };
        let longest = self.age / 4;
        // Around a torus, a spaceship that only comes near something is part of one long oscillator. On
        // the unbounded plane, two that keep their distance may need a longer span to show it.
        let may_never_meet = match state.shape() {
            Some(Shape { size, topology: Topology::Torus }) => {
                longest / 4 >= size.width().max(size.height())
            }
            Some(_) => false,
            None => (BLIND_AGE..4 * BLIND_AGE).contains(&self.age),
        };
        match self.surveyor.survey(state, SHORT_SPAN, attitude)? {
            Verdict::Settled(ash) => return Ok(Some(ash)),
            Verdict::Meeting if !may_never_meet => return Ok(None),
            Verdict::Meeting | Verdict::Restless => {}
        }
        let affordable = (BLIND_WORK / state.population().max(1)) as u64;
        let span = match period {
            None => {
                self.next_blind = 4 * self.age;
                longest.min(affordable)
            }
            Some(period) => {
                // A spaceship that was passing something is no reason for a longer span.
                let span = if period > SHORT_SPAN { period.max(self.span) } else { self.span };
                self.span = (2 * span).min(longest.max(2 * SHORT_SPAN));
                span.min(affordable.max(period))
            }
        };
        if span > SHORT_SPAN
            && let Verdict::Settled(ash) = self.surveyor.survey(state, span, attitude)?
        {
            return Ok(Some(ash));
        }
        Ok(None)
    }
}

/// The shortest period that the last of some `populations` have had for long enough.
fn period_of(populations: &[u64]) -> Option<u64> {
    let count = populations.len();
    let holds = |&period: &usize| {
        let checked = (2 * period).max(count / 2);
        (count - checked..count).rev().all(|at| populations[at] == populations[at - period])
    };
    (1..=count / 3).find(holds).map(|period| period as u64)
}
