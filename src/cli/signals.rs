//! Ctrl-C and SIGTERM. They end the process at once, unless a run has a checkpoint to save first.

use std::sync::{Mutex, MutexGuard, PoisonError};

use lifegrid::{Control, Error, Result, clean_up_and_exit};
use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;

use super::messages::say;

struct Response {
    /// The run to cancel in place of exiting.
    run: Option<Control>,
    /// What to say on exiting.
    advice: &'static str,
    /// The shell's exit status for the signal that came.
    status: Option<u8>,
}

fn response() -> MutexGuard<'static, Response> {
    static RESPONSE: Mutex<Response> = Mutex::new(Response { run: None, advice: "", status: None });
    RESPONSE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn watch() -> Result<()> {
    let cannot = |error| Error::io("cannot watch for signals", error);
    // Once SIGXFSZ is caught, a write past the file size limit is an ordinary error.
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGXFSZ]).map_err(cannot)?;
    let watcher = move || signals.forever().filter(|&signal| signal != SIGXFSZ).for_each(respond);
    std::thread::Builder::new().spawn(watcher).map(drop).map_err(cannot)
}

fn respond(signal: i32) {
    let mut response = response();
    let repeated = response.status.replace(128 + signal as u8).is_some();
    match &response.run {
        // Schedulers and `timeout` may send SIGTERM twice; only a person insists.
        Some(_) if repeated && signal == SIGTERM => {}
        Some(run) if !repeated => {
            run.cancel();
            say("\nStopping to save the checkpoint. Ctrl-C quits without it.");
        }
        _ => {
            say(format_args!("\nInterrupted. {}", response.advice));
            clean_up_and_exit(128 + signal)
        }
    }
}

/// From now on, a signal ends the process with this `advice`.
pub(super) fn exit_with(advice: &'static str) {
    let mut response = response();
    response.run = None;
    response.advice = advice;
}

/// From now on, a first signal only cancels this `run`.
pub(super) fn cancel(run: Control) {
    response().run = Some(run);
}

/// The exit status that is due, if a signal has come.
pub(super) fn status() -> Option<u8> {
    response().status
}
