//! Progress, for runs long enough to need it: a bar on a terminal, and plain lines in a log.

pub(super) mod phases;

use std::io::{self, IsTerminal};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use lifegrid::{Progress, Run, Shape, Simulation, Status};

use super::figures::{area, grouped, scaled};
use super::messages::{rank, say};

const TICK: Duration = Duration::from_millis(200);
const STEPS: u64 = 1000;
/// A log gets its first line after this long. Each pause is then longer than the last by this
/// factor, so a week's run writes some 25 lines.
const FIRST_LINE: Duration = Duration::from_secs(10);
const SLOWING: f64 = 1.5;

/// Adds the report of its progress to a `run` on a board of `shape`.
pub(super) fn add_to<'a>(run: Run<'a>, shape: Option<Shape>) -> Run<'a> {
    let mut meter = Meter::new();
    run.observer(Progress::new(TICK, move |status| {
        meter.show(status.fraction(), status.elapsed(), message(status, shape));
    }))
}

/// Reports how far a `search` has looked, of the `generations` that follow those of `simulation`.
/// Its pace changes too much to tell the time left.
pub(super) fn follow<T>(
    simulation: &Simulation,
    generations: u64,
    quiet: bool,
    search: impl FnOnce() -> T,
) -> T {
    if quiet {
        return search();
    }
    let control = simulation.control();
    let first = simulation.generation() as f64;
    let (is_searching, ended) = channel::<()>();
    let report = move || {
        let began = Instant::now();
        let mut meter = Meter::new();
        // A search goes back to check what it has found.
        let mut furthest = first;
        while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
            furthest = furthest.max(control.generation());
            let share = ((furthest - first) / generations as f64).min(1.0);
            let message = format!("searched to generation {}", grouped(furthest as u64));
            meter.draw(Some(share), began.elapsed(), message);
        }
    };
    std::thread::scope(|scope| {
        let _is_searching = is_searching;
        let _the_search_can_do_without = std::thread::Builder::new().spawn_scoped(scope, report);
        search()
    })
}

pub(super) enum Meter {
    /// It is made when there is something to show, and clears itself when it is dropped.
    Bar(Option<ProgressBar>),
    Lines(LineSchedule),
}

impl Meter {
    /// Every rank must have the same observers, but only the leader's lines are written.
    pub fn new() -> Self {
        let has_bar = rank() == 0 && io::stderr().is_terminal();
        if has_bar { Self::Bar(None) } else { Self::Lines(LineSchedule::new()) }
    }

    /// Shows that `share` of the work took the time `elapsed`, and how long the rest would take.
    pub fn show(&mut self, share: f64, elapsed: Duration, mut message: String) {
        message.extend(time_left(share, elapsed));
        self.draw(Some(share), elapsed, message);
    }

    fn draw(&mut self, share: Option<f64>, elapsed: Duration, message: String) {
        match self {
            Self::Bar(bar) if elapsed >= TICK => {
                let template = match share {
                    Some(_) => "{percent:>3}% {bar:20} {wide_msg}",
                    None => "{spinner} {wide_msg}",
                };
                let bar = bar.get_or_insert_with(|| ProgressBar::new(STEPS));
                bar.set_style(ProgressStyle::with_template(template).expect("it is well formed"));
                bar.update(|state| state.set_pos((share.unwrap_or(0.0) * STEPS as f64) as u64));
                bar.set_message(message);
            }
            Self::Bar(_) => {}
            Self::Lines(schedule) => {
                if schedule.is_due(elapsed) {
                    let share = share.map(|share| format!("{}, ", percent(share)));
                    say(format_args!("{}{message}", share.unwrap_or_default()));
                }
            }
        }
    }

    fn clear(&mut self) {
        if let Self::Bar(bar) = self {
            *bar = None;
        }
    }
}

fn percent(share: f64) -> String {
    format!("{}%", (100.0 * share).floor())
}

/// What ends a message, if `share` of the work took the time `elapsed`.
fn time_left(share: f64, elapsed: Duration) -> Option<String> {
    let left = Duration::try_from_secs_f64(elapsed.as_secs_f64() * (1.0 - share) / share).ok()?;
    (left.as_secs() < 1 << 40).then(|| format!(", {} left", HumanDuration(left)))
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
    // A checkpoint or a snapshot.
    let saving = phases::MONITOR.status().map(|job| match job.fraction() {
        Some(share) => format!(", {} a file ({})", job.activity(), percent(share)),
        None => format!(", {} a file", job.activity()),
    });
    format!("generation {}, {speed}{}", grouped(status.generation()), saving.unwrap_or_default())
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
