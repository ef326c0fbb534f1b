//! Progress, for runs long enough to need it: a bar on a terminal, and plain lines in a log.

use std::io::{self, IsTerminal};
use std::time::Duration;

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use lifegrid::{Progress, Ranks, Run, Shape, Status};

use crate::cli::figures::{area, grouped, scaled};
use crate::cli::messages::say;

const TICK: Duration = Duration::from_millis(200);
const STEPS: u64 = 1000;
/// A log gets its first line after this long. Each pause is then longer than the last by this
/// factor, so a week's run writes some 25 lines.
const FIRST_LINE: Duration = Duration::from_secs(10);
const SLOWING: f64 = 1.5;

/// Adds the report of its progress to a `run` on a board of `shape`.
pub(in crate::cli) fn add_to<'a>(run: Run<'a>, shape: Option<Shape>, ranks: &Ranks) -> Run<'a> {
    // Every rank must have the same observers, but only the leader's lines are written.
    let progress = if ranks.is_leader() && io::stderr().is_terminal() {
        Progress::new(TICK, bar(shape))
    } else {
        Progress::new(TICK, lines(shape))
    };
    run.observer(progress)
}

fn bar(shape: Option<Shape>) -> impl FnMut(Status) {
    let style = ProgressStyle::with_template("{percent:>3}% {bar:20} {wide_msg}");
    // The bar is first drawn at the first tick, and clears itself when it is dropped.
    let bar =
        ProgressBar::new(STEPS).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    move |status| {
        bar.set_position((status.fraction() * STEPS as f64) as u64);
        bar.set_message(message(status, shape));
    }
}

fn lines(shape: Option<Shape>) -> impl FnMut(Status) {
    let mut schedule = LineSchedule::new();
    move |status| {
        if schedule.is_due(status.elapsed()) {
            let percent = (100.0 * status.fraction()).floor();
            say(format_args!("{percent}%, {}", message(status, shape)));
        }
    }
}

struct LineSchedule {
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
    let left = match status.time_left() {
        Some(left) if left.as_secs() < 1 << 40 => format!(", {} left", HumanDuration(left)),
        _ => String::new(),
    };
    format!("generation {}, {speed}{left}", grouped(status.generation()))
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
