//! A progress bar on a terminal, for runs long enough to need one.

use std::io::{self, IsTerminal};
use std::ops::Range;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use super::report::{grouped, scaled};
use crate::engine::Control;

const TICK: Duration = Duration::from_millis(200);
const STEPS: u64 = 1000;

/// Shows the bar until it is dropped.
pub(super) struct Progress(Option<(Sender<()>, JoinHandle<()>)>);

impl Progress {
    /// `cells` is the area of the board, if there is one.
    pub fn show(
        control: Control,
        generations: Range<u64>,
        cells: Option<f64>,
        quiet: bool,
    ) -> Self {
        if quiet || !io::stderr().is_terminal() {
            return Self(None);
        }
        let (stop, stopped) = channel();
        let draw = move || {
            let style = ProgressStyle::with_template("{percent:>3}% {bar:20} {wide_msg}");
            let bar = ProgressBar::new(STEPS)
                .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
            let (start, total) = (Instant::now(), (generations.end - generations.start) as f64);
            while stopped.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                let done = (control.generation() - generations.start as f64).clamp(0.0, total);
                let rate = done / start.elapsed().as_secs_f64();
                let speed = cells.map_or(format!("{}gen/s", scaled(rate)), |cells| {
                    format!("{}cells/s", scaled(rate * cells))
                });
                let left = Duration::try_from_secs_f64((total - done) / rate)
                    .ok()
                    .filter(|left| left.as_secs() < 1 << 40);
                let left =
                    left.map_or(String::new(), |left| format!(", {} left", HumanDuration(left)));
                bar.set_position((done / total * STEPS as f64) as u64);
                bar.set_message(format!(
                    "gen {}, {speed}{left}",
                    grouped(control.generation() as u64)
                ));
            }
            bar.finish_and_clear();
        };
        Self(std::thread::Builder::new().spawn(draw).ok().map(|thread| (stop, thread)))
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}
