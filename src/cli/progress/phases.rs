//! The phases of a command, such as reading and writing: their progress, and their times.

use std::fmt::Display;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::HumanBytes;
use lifegrid::{Activity, JobStatus, Monitor};

use super::{Meter, TICK};
use crate::cli::messages::say;

/// A command that is quicker than this shows no progress and no summary.
const NOTICEABLE: Duration = Duration::from_secs(1);

pub(in crate::cli) static MONITOR: LazyLock<Monitor> = LazyLock::new(Monitor::new);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::cli) enum Phase {
    Reading,
    Preparing,
    Randomizing,
    Stepping,
    Cropping,
    Turning,
    Counting,
    Comparing,
    Drawing,
    Measuring,
    Writing,
}

impl Display for Phase {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// What a phase works on.
pub(in crate::cli) enum Subject {
    Named(String),
    /// Its other end may be a person or a program that is using the terminal. So it shows progress
    /// only while bytes flow.
    Stream(String),
    /// It shows its own progress, or is the terminal.
    Unseen,
}

impl Subject {
    pub fn named(name: impl Display) -> Self {
        Self::Named(name.to_string())
    }
}

struct Phases {
    began: Instant,
    /// `None` unless the command is watched.
    meter: Option<Meter>,
    current: Option<(Phase, Subject)>,
    /// What was last seen of the library's job, and since when it has had that activity.
    seen: Option<(JobStatus, Instant)>,
    times: Vec<(Phase, Duration)>,
}

fn phases() -> MutexGuard<'static, Phases> {
    static PHASES: LazyLock<Mutex<Phases>> = LazyLock::new(|| {
        let began = Instant::now();
        Mutex::new(Phases { began, meter: None, current: None, seen: None, times: Vec::new() })
    });
    PHASES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// From now on, shows the progress of each phase unless the command is `quiet`.
pub(in crate::cli) fn watch(quiet: bool) {
    if quiet {
        return;
    }
    phases().meter = Some(Meter::new());
    let _the_command_can_do_without = std::thread::Builder::new().spawn(|| {
        loop {
            std::thread::sleep(TICK);
            phases().draw();
        }
    });
}

/// Runs `work`, which writes no messages, as a phase.
pub(in crate::cli) fn during<T>(phase: Phase, subject: Subject, work: impl FnOnce() -> T) -> T {
    let began = Instant::now();
    begin(phase, subject);
    let result = work();
    end();
    let times = &mut phases().times;
    match times.iter_mut().find(|(earlier, _)| *earlier == phase) {
        Some((_, time)) => *time += began.elapsed(),
        None => times.push((phase, began.elapsed())),
    }
    result
}

/// Shows a phase that is not timed, until the next [`end`].
pub(in crate::cli) fn begin(phase: Phase, subject: Subject) {
    phases().current = Some((phase, subject));
}

pub(in crate::cli) fn end() {
    let mut phases = phases();
    phases.current = None;
    phases.seen = None;
    phases.meter.iter_mut().for_each(Meter::clear);
}

/// The seconds that a `phase` has taken in all.
pub(in crate::cli) fn seconds(phase: Phase) -> f64 {
    let phases = phases();
    phases.times.iter().filter(|it| it.0 == phase).map(|it| it.1).sum::<Duration>().as_secs_f64()
}

/// Says how long each phase took, if the command has kept anyone waiting.
pub(in crate::cli) fn summarise() {
    let phases = phases();
    let whole = phases.began.elapsed();
    if phases.meter.is_some() && whole >= NOTICEABLE {
        let parts =
            phases.times.iter().map(|(it, time)| format!("{it} {:.1} s", time.as_secs_f64()));
        let parts: Vec<_> = parts.collect();
        say(format_args!("Done in {:.1} s: {}.", whole.as_secs_f64(), parts.join(", ")));
    }
}

impl Phases {
    fn draw(&mut self) {
        let (Some(meter), Some((phase, subject))) = (&mut self.meter, &self.current) else {
            return;
        };
        let job = MONITOR.status();
        let before = self.seen.filter(|(it, _)| Some(it.activity()) == job.map(|it| it.activity()));
        let since = before.map_or_else(Instant::now, |(_, since)| since);
        self.seen = job.map(|job| (job, since));
        let bytes = job.map_or(0, |job| job.bytes());
        let elapsed = self.began.elapsed();
        let name = match subject {
            Subject::Named(name) => name,
            Subject::Stream(name) if bytes > before.map_or(0, |(job, _)| job.bytes()) => name,
            _ => return meter.clear(),
        };
        if elapsed < NOTICEABLE {
            return;
        }
        let activity = job.map(|job| job.activity());
        let mut message = match activity {
            Some(Activity::Syncing) => format!("waiting for the disk to take {name}"),
            Some(Activity::Checking) => format!("checking {name}"),
            _ => format!("{phase} {name}"),
        };
        if bytes > 0 {
            message += &format!(", {}", HumanBytes(bytes));
        }
        let fraction = job.and_then(|job| job.fraction());
        // The job was first seen up to a tick after it began.
        message
            .extend(fraction.and_then(|share| super::time_left(share, since.elapsed() + TICK / 2)));
        meter.draw(fraction, elapsed, lifegrid::printable(message));
    }
}
