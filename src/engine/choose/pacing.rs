//! Whether a board that fits in the caches is faster on one thread, by the clock.
//!
//! More threads should be faster. But a busy host may put two on one core, or far from each other's
//! cache, and no count of work shows that. So now and then the other way gets a short try.

use std::time::Duration;

/// A way is kept for this long, and for this many advances for each thread, before the other's try.
const LEAST_TURN: Duration = Duration::from_millis(40);
const ADVANCES_PER_THREAD: u32 = 50;
/// Each try that fails doubles both, up to this many times.
const MOST_DOUBLINGS: u32 = 4;
const LEAST_TRY: Duration = Duration::from_millis(1);

#[derive(Default)]
pub(in crate::engine) struct Pacing {
    is_alone: bool,
    /// During a try, the seconds that a generation took the other way.
    to_beat: Option<f64>,
    doublings: u32,
    /// Since the last change. The first advance moves the cells, and is not timed.
    advances: u32,
    time: Duration,
    generations: u64,
}

impl Pacing {
    /// Whether the next advance should keep to one thread.
    pub fn is_alone(&self) -> bool {
        self.is_alone
    }

    /// Takes note of an advance, for which so many `threads` were at hand.
    pub fn record(&mut self, generations: u64, time: Duration, threads: usize) {
        self.advances += 1;
        if self.advances == 1 {
            return;
        }
        self.time += time;
        self.generations += generations;
        let pace = self.time.as_secs_f64() / self.generations as f64;
        let Self { is_alone, doublings, .. } = *self;
        let is_due = self.time >= LEAST_TURN * (1 << doublings)
            && self.advances >= (ADVANCES_PER_THREAD * threads as u32) << doublings;
        *self = match self.to_beat {
            None if is_due => {
                Self { is_alone: !is_alone, to_beat: Some(pace), doublings, ..Self::default() }
            }
            Some(to_beat) if self.time >= LEAST_TRY && pace < to_beat => {
                Self { is_alone, ..Self::default() }
            }
            Some(_) if self.time >= LEAST_TRY => {
                let doublings = MOST_DOUBLINGS.min(doublings + 1);
                Self { is_alone: !is_alone, doublings, ..Self::default() }
            }
            _ => return,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_faster_way_takes_nearly_all_advances_as_the_host_changes() {
        let mut pacing = Pacing::default();
        for (together, is_alone_faster) in [(500, false), (1500, true), (600, false)] {
            let mut on_the_faster = 0;
            for _ in 0..60_000 {
                on_the_faster += u32::from(pacing.is_alone() == is_alone_faster);
                let time = Duration::from_micros(if pacing.is_alone() { 1000 } else { together });
                pacing.record(100, time, 2);
            }
            assert!(on_the_faster > 57_000, "{together}: {on_the_faster}");
        }
    }
}
