//! What the command says and does as things happen to a run.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use lifegrid::{
    Control, ErrorKind, Event, Observer, Progress, Ranks, Report, Result, Sampling, Start,
};

use super::waiting::SaveTimer;
use crate::cli::failure::{Failure, Outcome, report_error};
use crate::cli::figures::grouped;
use crate::cli::messages::{interject, say, say_error};
use crate::cli::progress::phases;
use crate::cli::signals;

pub(super) const CONTINUE: &str = "Run the same command again to continue.";
const START_AGAIN: &str = "What it records cannot be continued, so the same command starts again; \
    give that file to --checkpoint to continue without the earlier records.";

/// A run is long if it takes this much. Its pace is known well enough after [`FIRST_GUESS`].
const LONG_RUN: Duration = Duration::from_secs(10);
const FIRST_GUESS: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Commentary<'a> {
    pub quiet: bool,
    /// Whether the run has any file to write besides its statistics.
    pub has_files: bool,
    /// Whether its checkpoint is one that the user has named, and so is saved at the end too.
    pub is_checkpoint_named: bool,
    /// A file for statistics that no earlier part of the run has left.
    pub new_statistics: Option<&'a Path>,
    pub state: State,
}

#[derive(Default)]
pub(super) struct State {
    /// `None` until the run has started.
    control: Option<Control>,
    /// The checkpoint's file, and the time from which a signal waits for it.
    checkpoint: Option<(PathBuf, Instant)>,
    /// Shared with the thread that waits for signals, once a run with a checkpoint has started.
    timer: Option<Arc<Mutex<SaveTimer>>>,
    /// The generation that the checkpoint is known to hold, and whether the same command continues
    /// from there.
    saved: Option<(u64, bool)>,
    /// Whether a save has begun since then.
    is_save_unfinished: bool,
    /// The exit status for what has failed so far.
    status: u8,
}

impl Commentary<'_> {
    fn time(&self, update: impl FnOnce(&mut SaveTimer)) {
        if let Some(timer) = &self.state.timer {
            update(&mut timer.lock().unwrap_or_else(PoisonError::into_inner));
        }
    }

    /// Takes the run's result, at `generation`. If it ended early, says why and how to go on.
    pub fn conclude(
        self,
        result: Result<Report>,
        generation: u64,
        ranks: &Ranks,
    ) -> Outcome<(Report, u8)> {
        let State { checkpoint, saved, is_save_unfinished, status, .. } = self.state;
        match checkpoint {
            Some(_) if self.is_checkpoint_named => signals::exit_with(CONTINUE),
            // The result is nowhere else, and its own files take about as long as a checkpoint.
            Some((_, from)) if result.is_ok() => signals::wind_up_with(move || {
                (Instant::now() >= from).then(|| "Stopping once the result is written.".into())
            }),
            _ => {}
        }
        // A signal that came too late to cancel the run is obeyed all the same.
        let signalled = ranks.max(signals::status().unwrap_or(0).into()) as u8;
        let status = match result {
            Ok(report) if signalled == 0 || !self.is_checkpoint_named => {
                return Ok((report, status));
            }
            Err(error) if error.kind() != ErrorKind::Cancelled => report_error(&error),
            _ => signalled,
        };
        // After a failed save there may be nothing to continue from, and the error has said so.
        let may_continue = !is_save_unfinished && (self.is_checkpoint_named || saved.is_some());
        if let Some((path, _)) = checkpoint.filter(|_| may_continue) {
            let place = match saved {
                Some((at, _)) if at == generation => {
                    format!(", which is saved in {}", path.display())
                }
                Some((at, _)) => format!("; {} has generation {}", path.display(), grouped(at)),
                None => String::new(),
            };
            let is_continued = saved.is_none_or(|(_, is_continued)| is_continued);
            let advice = if is_continued { CONTINUE } else { START_AGAIN };
            say(format_args!("Stopped at generation {}{place}. {advice}", grouped(generation)));
        } else if signalled != 0 && !is_save_unfinished {
            say(format_args!("Stopped at generation {}, which is not saved.", grouped(generation)));
        }
        Err(Failure::Reported(status))
    }
}

impl Observer for Commentary<'_> {
    fn sampling(&self) -> Sampling {
        Sampling::Never
    }

    fn start(&mut self, start: &Start<'_>) -> Result<()> {
        phases::end();
        self.state.control = Some(start.control());
        let Some((path, from)) = start.checkpoint() else { return Ok(()) };
        self.state.checkpoint = Some((path.into(), from));
        self.state.saved = start.resumed().map(|generation| (generation, true));
        let timer = Arc::new(Mutex::new(SaveTimer::new(path, start.checkpoint_length())));
        self.state.timer = Some(timer.clone());
        if start.resumed().is_some() {
            signals::exit_with(CONTINUE);
        }
        let control = start.control();
        signals::wind_up_with(move || {
            (Instant::now() >= from).then(|| {
                let pass = control.time_to_stop();
                control.cancel();
                timer.lock().unwrap_or_else(PoisonError::into_inner).describe(pass)
            })
        });
        if let Some(generation) = start.resumed().filter(|_| !self.quiet) {
            say(format_args!(
                "Continuing from generation {} in {}.",
                grouped(generation),
                path.display()
            ));
        }
        if let (Some(generation), Some(statistics)) = (start.resumed(), self.new_statistics) {
            say(format_args!(
                "warning: {}: it did not exist, so its rows start at generation {}",
                statistics.display(),
                grouped(generation)
            ));
        }
        Ok(())
    }

    fn notify(&mut self, event: &Event<'_>) -> Result<()> {
        phases::end();
        match event {
            Event::Saving => {
                self.state.is_save_unfinished = true;
                self.time(SaveTimer::begin);
            }
            Event::Saved { generation, is_continued, .. } => {
                self.state.saved = Some((*generation, *is_continued));
                self.state.is_save_unfinished = false;
                self.time(|timer| timer.end(true));
            }
            Event::CheckpointPassedOver(error) => {
                say_error("warning: a file is left as it is, and not continued", error);
            }
            Event::CheckpointMissed(error) => {
                self.time(|timer| timer.end(false));
                say_error("warning: the checkpoint was not saved, and the run goes on", error);
            }
            // Nobody reads the statistics any more, and there is nothing else to write.
            Event::Failed(error) if error.is_closed_pipe() && !self.has_files => {
                self.state.control.iter().for_each(Control::cancel);
            }
            Event::Failed(error) => self.state.status = self.state.status.max(report_error(error)),
            _ => {}
        }
        Ok(())
    }
}

/// An observer for a run that writes nothing, which says so as soon as the run looks long.
pub(super) fn warning_of_no_output() -> Progress {
    let mut has_warned = false;
    Progress::new(FIRST_GUESS, move |status| {
        let whole = status.time_left().and_then(|left| left.checked_add(status.elapsed()));
        if !has_warned && whole.is_none_or(|whole| whole >= LONG_RUN) {
            has_warned = true;
            interject(
                "warning: this run has no output, so its result will not be kept; add -o FILE",
            );
        }
    })
}
