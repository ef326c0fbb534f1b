//! Sharing the rows of a pass among threads that turn out to be of different speeds.
//!
//! The stripes start out equal. One that nears its end *offers* its thread, with its pace and the time
//! at which it will be free. Between two slabs, another may then hand over as many of its last rows
//! as lets both end together. That costs a pair of halos, so it is not done on a quiet machine.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use rayon::Scope;

use super::pass::Pass;
use super::stripe::Stripe;

/// Handing rows over takes about this many seconds, and the time of this many rows, besides the halos.
const HANDOVER_SECONDS: f64 = 60e-6;
const HANDOVER_ROWS: f64 = 16.0;
/// A smaller share of a stripe is within the error of the estimates.
const LEAST_SHARE: f64 = 0.02;

/// The last rows of a stripe, as a stripe of their own.
pub(super) struct Part<'a> {
    pub rows: Range<i64>,
    pub halos: Vec<u64>,
    pub words: &'a mut [u64],
}

/// Times are in seconds from the start of the pass.
#[derive(Clone, Copy)]
struct Forecast {
    end: f64,
    row_time: f64,
}

struct Crew<'a> {
    pass: &'a Pass<'a>,
    began: Instant,
    state: Mutex<State<'a>>,
}

#[derive(Default)]
struct State<'a> {
    offers: Vec<Forecast>,
    /// At most one of these two has any. So no thread ever waits for another.
    parts: Vec<Part<'a>>,
    idle: Vec<&'a mut Stripe>,
}

/// Runs the `chosen` ones of the stripes that together make up `words`. They still do afterwards,
/// whatever rows they have passed on, so that the others can be run next.
pub(super) fn run_stripes(
    stripes: &mut [Stripe],
    pass: &Pass<'_>,
    words: &mut [u64],
    chosen: impl Fn(usize) -> bool,
) {
    let rows: Vec<_> = stripes.iter().map(|stripe| stripe.rows.clone()).collect();
    run_crew(stripes, pass, words, chosen);
    stripes.iter_mut().zip(rows).for_each(|(stripe, rows)| stripe.rows = rows);
}

fn run_crew(
    stripes: &mut [Stripe],
    pass: &Pass<'_>,
    mut words: &mut [u64],
    chosen: impl Fn(usize) -> bool,
) {
    let mut jobs = Vec::new();
    for (index, stripe) in stripes.iter_mut().enumerate() {
        let rows = (stripe.rows.end - stripe.rows.start) as usize;
        let (own, rest) = words.split_at_mut(rows * pass.size.stride());
        words = rest;
        if chosen(index) {
            jobs.push((stripe, own));
        }
    }
    let Some((last, own)) = jobs.pop() else { return };
    if jobs.is_empty() {
        return last.run(pass, own, None);
    }
    let crew = &Crew { pass, began: Instant::now(), state: Mutex::default() };
    rayon::scope(|scope| {
        for (stripe, own) in jobs {
            scope.spawn(move |scope| crew.work(scope, stripe, own));
        }
        crew.work(scope, last, own);
    });
}

impl<'a> Crew<'a> {
    fn state(&self) -> MutexGuard<'_, State<'a>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn now(&self) -> f64 {
        self.began.elapsed().as_secs_f64()
    }

    fn work<'s>(&'s self, scope: &Scope<'s>, stripe: &'a mut Stripe, mut words: &'a mut [u64]) {
        loop {
            let mut member = Turn { crew: self, scope, began: self.now(), has_offered: false };
            stripe.run(self.pass, words, Some(&mut member));
            let mut state = self.state();
            let Some(part) = state.parts.pop() else { return state.idle.push(stripe) };
            words = stripe.take_on(part);
        }
    }
}

/// What a stripe sees of the crew.
pub(super) trait Member<'a> {
    /// Hears that a stripe of these `rows` has read those before `front`. Returns the row from which
    /// it must hand the rest over.
    fn report(&mut self, rows: Range<i64>, front: i64) -> Option<i64>;

    fn hand_over(&mut self, part: Part<'a>);
}

/// One thread's work on one stripe.
struct Turn<'a, 's, 'r> {
    crew: &'s Crew<'a>,
    scope: &'r Scope<'s>,
    began: f64,
    has_offered: bool,
}

impl<'a> Member<'a> for Turn<'a, '_, '_> {
    fn report(&mut self, rows: Range<i64>, front: i64) -> Option<i64> {
        let Pass { plan, depth, .. } = *self.crew.pass;
        let depth = depth as i64;
        // The rows from here on are old, and so is the halo above them. Single steps run a little ahead.
        let first_free = front + 4;
        let most = (rows.end - first_free) as f64;
        // Until the front is a depth into the stripe, not every generation has begun.
        let is_under_way = front >= rows.start + depth;
        #[cfg(test)]
        if plan.always_shares {
            return (is_under_way && most >= 1.0).then_some(first_free.midpoint(rows.end - 1));
        }
        let left = rows.end + depth - front;
        if !is_under_way && left > 0 || self.has_offered {
            return None;
        }
        let now = self.crew.now();
        let row_time = (now - self.began) / (front - rows.start) as f64;
        let own = Forecast { end: now + left as f64 * row_time, row_time };
        let mut state = self.crew.state();
        let gains = state.offers.iter().map(|&offer| own.share_for(offer, now, depth).min(most));
        let least = HANDOVER_ROWS.max(LEAST_SHARE * (rows.end - rows.start) as f64);
        match gains.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((index, count)) if count >= least => {
                state.offers.swap_remove(index);
                Some(rows.end - count as i64)
            }
            // The others look only between slabs, so they must hear of it early.
            _ if left < 2 * plan.slab as i64 => {
                self.has_offered = true;
                state.offers.push(own);
                None
            }
            _ => None,
        }
    }

    fn hand_over(&mut self, part: Part<'a>) {
        let crew = self.crew;
        let mut state = crew.state();
        let Some(stripe) = state.idle.pop() else { return state.parts.push(part) };
        let words = stripe.take_on(part);
        self.scope.spawn(move |scope| crew.work(scope, stripe, words));
    }
}

impl Forecast {
    /// The rows that the thread of an `offer` should take, for both to end together.
    fn share_for(self, offer: Self, now: f64, depth: i64) -> f64 {
        let halos = (depth as f64 + HANDOVER_ROWS) * offer.row_time;
        let ready = offer.end.max(now) + HANDOVER_SECONDS + halos;
        (self.end - ready) / (self.row_time + offer.row_time)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_of_twice_the_speed_takes_two_thirds_and_an_equal_one_nothing() {
        let offer = Forecast { end: 1.0, row_time: 1e-4 };
        let slow = Forecast { end: 2.0, row_time: 2e-4 };
        assert!((3200.0..3334.0).contains(&slow.share_for(offer, 0.9, 128)));
        assert!(Forecast { end: 1.01, ..offer }.share_for(offer, 0.9, 128) < 0.0);
    }
}
