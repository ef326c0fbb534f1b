//! Progress, for runs long enough to need it: a bar on a terminal, and plain lines in a log.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use lifegrid::{Progress, Ranks, Run, Shape, Simulation, Status};

use super::figures::{area, grouped, scaled};
use super::messages::say;

const TICK: Duration = Duration::from_millis(200);
const STEPS: u64 = 1000;
/// A log gets its first line after this long. Each pause is then longer than the last by this
/// factor, so a week's run writes some 25 lines.
const FIRST_LINE: Duration = Duration::from_secs(10);
const SLOWING: f64 = 1.5;

/// Adds the report of its progress to a `run` on a board of `shape`.
pub(super) fn add_to<'a>(run: Run<'a>, shape: Option<Shape>, ranks: &Ranks) -> Run<'a> {
    let mut meter = Meter::new(ranks);
    run.observer(Progress::new(TICK, move |status| {
        meter.show(status.fraction(), status.elapsed(), message(status, shape));
    }))
}

/// Reports how far a `search` has looked, of the `generations` that follow those of `simulation`.
/// Its pace changes too much to tell the time left.
pub(super) fn follow<T>(
    simulation: &Simulation,
    generations: u64,
    search: impl FnOnce() -> T,
) -> T {
    let control = simulation.control();
    let first = simulation.generation() as f64;
    let (is_searching, ended) = channel::<()>();
    let report = move || {
        let began = Instant::now();
        let mut meter = Meter::new(&Ranks::default());
        // A search goes back to check what it has found.
        let mut furthest = first;
        while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
            furthest = furthest.max(control.generation());
            let share = ((furthest - first) / generations as f64).min(1.0);
            let message = format!("searched to generation {}", grouped(furthest as u64));
            meter.draw(share, began.elapsed(), message);
        }
    };
    std::thread::scope(|scope| {
        let _is_searching = is_searching;
        let _the_search_can_do_without = std::thread::Builder::new().spawn_scoped(scope, report);
        search()
    })
}

pub(super) enum Meter {
    /// It is first drawn when there is something to show, and clears itself when it is dropped.
    Bar(ProgressBar),
    Lines(LineSchedule),
}

impl Meter {
    /// Every rank must have the same observers, but only the leader's lines are written.
    pub fn new(ranks: &Ranks) -> Self {
        if !ranks.is_leader() || !io::stderr().is_terminal() {
            return Self::Lines(LineSchedule::new());
        }
        let style = ProgressStyle::with_template("{percent:>3}% {bar:20} {wide_msg}");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
        Self::Bar(ProgressBar::new(STEPS).with_style(style))
    }

    /// Shows that `share` of the work took the time `elapsed`, and how long the rest would take.
    pub fn show(&mut self, share: f64, elapsed: Duration, mut message: String) {
        let left = Duration::try_from_secs_f64(elapsed.as_secs_f64() * (1.0 - share) / share);
        if let Some(left) = left.ok().filter(|left| left.as_secs() < 1 << 40) {
            message += &format!(", {} left", HumanDuration(left));
        }
        self.draw(share, elapsed, message);
    }

    fn draw(&mut self, share: f64, elapsed: Duration, message: String) {
        match self {
            Self::Bar(bar) if elapsed >= TICK => {
                bar.set_position((share * STEPS as f64) as u64);
                bar.set_message(message);
            }
            Self::Bar(_) => {}
            Self::Lines(schedule) => {
                if schedule.is_due(elapsed) {
                    say(format_args!("{}%, {message}", (100.0 * share).floor()));
                }
            }
        }
    }
}

pub(super) struct LineSchedule {
    pause: Duration,
    next: Duration,
}

impl LineSchedule {
    fn new() -> Self {
        Self { pause: FIRST_LINE, next: FIRST_LINE }
    }

    fn is_due(&mut self, elapsed: Duration) -> bool {
        let is_due = elapsed >= self.next;
        if is_due {
            self.pause = self.pause.mul_f64(SLOWING);
            self.next = elapsed + self.pause;
        }
        is_due
    }
}

fn message(status: Status, shape: Option<Shape>) -> String {
    let rate = status.generations_per_second();
    let speed = match shape {
        Some(shape) => format!("{}cells/s", scaled(rate * area(shape.size()))),
        None => format!("{}gen/s", scaled(rate)),
    };
    format!("generation {}, {speed}", grouped(status.generation()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_come_ever_more_rarely() {
        let mut schedule = LineSchedule::new();
        let week = 0..7 * 24 * 3600;
        let times: Vec<_> = week.filter(|&now| schedule.is_due(Duration::from_secs(now))).collect();
        assert_eq!((&times[..4], times.len()), (&[10, 25, 48, 82][..], 25));
    }
}
