//! A progress bar on a terminal, for runs long enough to need one.

use std::io::{self, IsTerminal};
use std::time::Duration;

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use lifegrid::{Progress, Run, Shape, Status};

use crate::cli::figures::{area, grouped, scaled};

const TICK: Duration = Duration::from_millis(200);
const STEPS: u64 = 1000;

/// Adds the bar to a `run` on a board of `shape`, if standard error is a terminal.
pub(super) fn add_to(run: Run<'_>, shape: Option<Shape>) -> Run<'_> {
    if !io::stderr().is_terminal() {
        return run;
    }
    let style = ProgressStyle::with_template("{percent:>3}% {bar:20} {wide_msg}");
    // The bar is first drawn at the first tick, and clears itself when it is dropped.
    let bar =
        ProgressBar::new(STEPS).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    run.observer(Progress::new(TICK, move |status| {
        bar.set_position((status.fraction() * STEPS as f64) as u64);
        bar.set_message(message(status, shape));
    }))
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
    format!("gen {}, {speed}{left}", grouped(status.generation()))
}
