//! When `auto` tries an engine that learns, as HashLife does, and when it gives up.
//!
//! Nothing short of running it tells what such an engine will cost, and it often starts slowly and
//! then wins by any factor. So it gets an *allowance*: it may lose a share of the time that its
//! *rival*, the best other engine, would need for the rest of the run. Once it has lost that, and
//! has stopped getting faster, the rival takes over until the run is several times as old.
//!
//! All times are in nanoseconds.

use super::costs::Cost;
use super::survey::Outlook;
use crate::engine::hashlife::FIRST_STEP;

/// The share of the rival's time for the rest of the run that a trial may lose, and the share while
/// it is still getting faster.
const SHARE: f64 = 0.15;
const SHARE_WHILE_IMPROVING: f64 = 0.4;
/// Chaos dies down, which makes that time too long. So a trial also loses no more than the rival
/// takes for these shares of the generations behind and ahead. The first one counts at least this
/// many as behind, since even a regular pattern looks like chaos until it has been through a period.
const FIRST_GENERATIONS: u64 = 1700;
const SHARE_BEHIND: f64 = 0.25;
const SHARE_AHEAD: f64 = 0.01;
/// That limit is not below the first of these times. A goal may be too far away ever to be reached,
/// so what is ahead counts for no more than the second.
const LEAST_LIMIT: f64 = 1e7;
const MOST_AHEAD: f64 = 2e9;
/// If the rival has got no faster since the last trial, the pattern is not dying down. Then a trial
/// may lose this share, and this many times the limit, but the next is this many times as far off.
const STEADY_SHARE: f64 = 0.25;
const STEADY_FACTOR: f64 = 8.0;
/// The first lap knows nothing yet, and is as slow on ash as on chaos. The second tells them apart.
const SHORTEST_TRIAL: u64 = 2 * FIRST_STEP;
/// It is getting faster while a generation takes less than this share of its time in the lap before.
const IMPROVING_SHARE: f64 = 0.7;
/// After a trial has failed, the next comes when the run is this many times as old, and not
/// before a soup would have cooled.
const RETRY_FACTOR: u64 = 4;
const COOLING_GENERATIONS: u64 = 4096;
/// The rival's cost is renewed whenever the trial's time has grown by this factor.
const REVIEW_FACTOR: f64 = 4.0;
const FIRST_REVIEW: f64 = 2e7;

#[derive(Clone, Copy, Default)]
pub(super) struct Trial {
    /// `None` while another engine runs.
    running: Option<Account>,
    /// The generations stepped in the run before which no trial starts.
    retry_at: u64,
    /// The generations that trials have gained on their rivals. They took no time, so they do not
    /// make the run older.
    gained: u64,
    /// The rival's time for one generation when the last trial failed.
    last_rival: Option<f64>,
}

#[derive(Clone, Copy, Default)]
struct Account {
    /// The rival's time for one generation.
    rival: f64,
    is_steady: bool,
    allowance: f64,
    allowance_while_improving: f64,
    /// How far the engine has fallen behind since it was last ahead.
    loss: f64,
    /// Its whole time, and that at the last review.
    time: f64,
    reviewed: f64,
    /// A *lap* is as many generations as all before it, or one step if that is longer.
    generations: f64,
    lap_time: f64,
    lap_generations: f64,
    /// The time of one generation in the last lap, and in the one before.
    pace: Option<f64>,
    pace_before: Option<f64>,
}

impl Account {
    /// The time of one generation, as far as is known.
    fn pace(&self) -> f64 {
        self.pace.unwrap_or(self.lap_time / self.lap_generations.max(1.0))
    }

    fn is_overdrawn(&self) -> bool {
        let paces = self.pace.zip(self.pace_before);
        let is_improving = paces.is_none_or(|(last, before)| last < IMPROVING_SHARE * before);
        let allowance = if is_improving { self.allowance_while_improving } else { self.allowance };
        self.pace() > self.rival && self.loss > allowance
    }
}

impl Trial {
    /// Whether the engine that learns should run now. `own` is its cost if it learns nothing.
    pub fn review(&mut self, own: Cost, rival: Option<Cost>, outlook: Outlook) -> bool {
        let rival = rival.unwrap_or(Cost { entry: f64::INFINITY, generation: f64::INFINITY });
        let rest = rival.of(outlook.ahead);
        let mut account = match self.running {
            Some(account) => account,
            None if rest.is_infinite() => Account::default(),
            None => {
                let shortest = SHORTEST_TRIAL.min(outlook.ahead);
                let least_loss = own.of(shortest) - rival.generation * shortest as f64;
                let is_promising = least_loss.min(own.of(outlook.ahead) - rest) <= SHARE * rest;
                if outlook.behind < self.retry_at || !is_promising {
                    return false;
                }
                let is_steady = self.last_rival.is_some_and(|last| rival.generation > 0.9 * last);
                Account { is_steady, ..Account::default() }
            }
        };
        let behind = outlook.behind.max(if self.retry_at == 0 { FIRST_GENERATIONS } else { 0 });
        let limit = SHARE_BEHIND * rival.generation * behind as f64
            + MOST_AHEAD.min(SHARE_AHEAD * rest)
            + rival.entry;
        account.rival = rival.generation;
        let (share, factor) =
            if account.is_steady { (STEADY_SHARE, STEADY_FACTOR) } else { (SHARE, 1.0) };
        account.allowance = (share * rest).min(factor * limit.max(LEAST_LIMIT));
        account.allowance_while_improving = SHARE_WHILE_IMPROVING * rest;
        account.reviewed = account.time;
        if account.is_overdrawn() {
            let staying = account.pace() * outlook.ahead as f64;
            if staying > rest {
                self.stop(outlook.behind);
                return false;
            }
            // Moving the cells would cost more than is left to gain.
            account.allowance = account.loss + rival.entry;
            account.allowance_while_improving = account.allowance;
        }
        self.running = Some(account);
        true
    }

    /// Takes note of a step, after which the engine has spent `time` in all.
    pub fn record(&mut self, generations: u64, time: f64) {
        let Some(account) = &mut self.running else { return };
        let step = time - account.time;
        let generations = generations as f64;
        account.time = time;
        account.loss = (account.loss + step - account.rival * generations).max(0.0);
        account.lap_time += step;
        account.lap_generations += generations;
        // Where steps no longer grow, they are long enough to be laps.
        let is_long = step > FIRST_REVIEW && generations >= FIRST_STEP as f64;
        if is_long || account.lap_generations >= account.generations.max(FIRST_STEP as f64) {
            account.pace_before = account.pace.replace(account.lap_time / account.lap_generations);
            account.generations += std::mem::take(&mut account.lap_generations);
            account.lap_time = 0.0;
        }
    }

    /// `None` unless a trial is running.
    pub fn is_due_for_review(&self) -> Option<bool> {
        let account = self.running.as_ref()?;
        let is_stale = account.time > FIRST_REVIEW.max(REVIEW_FACTOR * account.reviewed);
        Some(is_stale || account.is_overdrawn())
    }

    /// Ends any trial, in a run that has stepped so many generations.
    pub fn stop(&mut self, behind: u64) {
        if let Some(account) = self.running.take() {
            let factor = RETRY_FACTOR * if account.is_steady { STEADY_FACTOR as u64 } else { 1 };
            let gained =
                account.generations + account.lap_generations - account.time / account.rival;
            self.gained = self.gained.saturating_add(gained as u64).min(behind);
            let age = (behind - self.gained).saturating_mul(factor).max(COOLING_GENERATIONS);
            self.retry_at = self.gained.saturating_add(age);
            self.last_rival = Some(account.rival);
        }
    }
}
