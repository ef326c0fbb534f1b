//! The signals that ask a process to end. They end it at once, unless a run has work to save first.
//!
//! Either way the process dies of the signal, since that is how a shell knows to leave its loop.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use lifegrid::{Error, Output, Result, clean_up};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};
use signal_hook::iterator::Signals;

use super::messages::{interject, say};

/// Besides the first three, these are what schedulers send to warn of a time limit.
const ENDING: [i32; 6] = [SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU];
/// A signal that follows this soon is the same request. `timeout` sends one to its child, and then
/// one to the whole group.
const ECHO: Duration = Duration::from_millis(200);

/// Starts to wind a run up, and says what the process then waits for. `None` is not to wait.
type WindUp = Box<dyn Fn() -> Option<String> + Send>;

struct Response {
    /// What to try in place of exiting.
    wind_up: Option<WindUp>,
    /// What to say on exiting.
    advice: &'static str,
    /// The signal that the process is to die of, and when it was answered.
    received: Option<(i32, Instant)>,
    /// A file, and where its earlier contents are kept if the command ends before it is finished.
    backup: Option<(PathBuf, PathBuf)>,
}

fn response() -> MutexGuard<'static, Response> {
    static RESPONSE: Mutex<Response> =
        Mutex::new(Response { wind_up: None, advice: "", received: None, backup: None });
    RESPONSE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn watch() -> Result<()> {
    let cannot = |error| Error::io("cannot watch for signals", error);
    let ignored = ignored_at_start();
    let heeded = ENDING.into_iter().filter(|signal| ignored >> (signal - 1) & 1 == 0);
    // Once SIGXFSZ is caught, a write past the file size limit is an ordinary error.
    let mut signals = Signals::new(heeded.chain([SIGXFSZ])).map_err(cannot)?;
    let watcher = move || signals.forever().filter(|&signal| signal != SIGXFSZ).for_each(respond);
    std::thread::Builder::new().spawn(watcher).map(drop).map_err(cannot)
}

/// The signals that stay as they are, with signal 1 as bit 0. Where there is no `/proc` to tell,
/// that is SIGHUP, since `nohup` may have ignored it.
fn ignored_at_start() -> u128 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    mask.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok()).unwrap_or(1 << (SIGHUP - 1))
}

/// Does what the `signal` would. A raw terminal sends Ctrl-C as a key.
pub(super) fn respond(signal: i32) {
    let mut response = response();
    if let Some((_, answered)) = response.received {
        // Shells, schedulers and `timeout` may each send a signal; only a person insists.
        let insists = signal == SIGINT || response.wind_up.is_none();
        if !insists || answered.elapsed() < ECHO {
            return;
        }
    } else if let Some(waiting) = response.wind_up.as_ref().and_then(|wind_up| wind_up()) {
        let way_out = if io::stderr().is_terminal() { " Ctrl-C quits without it." } else { "" };
        interject(format_args!("{waiting}{way_out}"));
        response.received = Some((signal, Instant::now()));
        return;
    }
    super::view::restore_terminal();
    interject(format!("Interrupted. {}", response.advice).trim_end());
    clean_up();
    response.name_backup();
    die_of(signal)
}

impl Response {
    fn name_backup(&self) {
        if let Some((file, backup)) = self.backup.as_ref().filter(|(_, backup)| backup.exists()) {
            let [file, backup] = [file, backup].map(|path| path.display());
            say(format_args!("The earlier {file} is kept as {backup}."));
        }
    }
}

fn die_of(signal: i32) -> ! {
    use rustix::process::{Resource, Rlimit, setrlimit};

    // SIGXCPU would otherwise write a core file as large as the board.
    let _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    // The first process of a container cannot be killed from within.
    if std::process::id() != 1 {
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
    std::process::exit(128 + signal)
}

/// From now on, a signal ends the process with this `advice`.
pub(super) fn exit_with(advice: &'static str) {
    let mut response = response();
    response.wind_up = None;
    response.advice = advice;
}

/// From now on, a first signal calls `wind_up`. If that returns what to wait for, the process goes
/// on until it [concludes](conclude).
pub(super) fn wind_up_with(wind_up: impl Fn() -> Option<String> + Send + 'static) {
    response().wind_up = Some(Box::new(wind_up));
}

/// From now on, a signal ends the process at once again.
pub(super) fn stop_winding_up() {
    response().wind_up = None;
}

/// However the command ends, it says if the earlier file of this growing CSV is left as a backup.
pub(super) fn mind_backup(csv: &Output) {
    response().backup = csv.target().map(PathBuf::from).zip(csv.backup_path());
}

/// The status that a shell gives for the signal, if one has come.
pub(super) fn status() -> Option<u8> {
    response().received.map(|(signal, _)| 128 + signal as u8)
}

/// The last act of a command that has this exit `status`: it dies of any signal that it has put off.
/// But a script must learn that a save has failed, so only Ctrl-C outranks such a failure.
pub(super) fn conclude(status: u8) {
    let mut response = response();
    response.wind_up = None;
    response.name_backup();
    let has_failed = matches!(status, 1 | 2);
    if let Some((signal, _)) = response.received.filter(|&(it, _)| it == SIGINT || !has_failed) {
        die_of(signal)
    }
}
