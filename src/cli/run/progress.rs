//! A progress bar on a terminal, for runs long enough to need one.

use std::io::{self, IsTerminal};
use std::time::Duration;

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use lifegrid::{Progress, Ranks, Run, Shape, Status};

use crate::cli::figures::{area, grouped, scaled};

const TICK: Duration = Duration::from_millis(200);
const STEPS: u64 = 1000;

/// Adds the bar to a `run` on a board of `shape`, if the leader's standard error is a terminal.
pub(super) fn add_to<'a>(run: Run<'a>, shape: Option<Shape>, ranks: &Ranks) -> Run<'a> {
    let draws = ranks.is_leader() && io::stderr().is_terminal();
    // Every rank must have the same observers.
    if ranks.max(draws.into()) == 0 {
        return run;
    }
    let style = ProgressStyle::with_template("{percent:>3}% {bar:20} {wide_msg}");
    // The bar is first drawn at the first tick, and clears itself when it is dropped.
    let bar =
        ProgressBar::new(STEPS).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    run.observer(Progress::new(TICK, move |status| {
        if !draws {
            return;
        }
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
