//! What `run --mpi` and `random --mpi` share.

use std::path::{Path, PathBuf};

use super::input::Resources;
use super::outputs::is_stdout;
use super::{Failure, Outcome, signals, start_threads};
use crate::board::{Shape, Workspace};
use crate::error::Result;
use crate::format::lgrid::SpreadOutput;
use crate::format::{Format, is_gzip};
use crate::system::Ranks;

/// One rank's place in the job, and its share of its machine.
pub(super) struct Member {
    pub ranks: Ranks,
    pub threads: usize,
    pub workspace: Workspace,
}

/// Runs `command` on this rank. Every rank fails alike, and only the leader says why.
pub(super) fn join(resources: &Resources, command: impl FnOnce(&Member) -> Outcome) -> Outcome {
    let ranks = Ranks::start()?;
    if !ranks.is_leader() {
        signals::mute();
    }
    let sharers = ranks.on_this_machine();
    let (started, workspace) =
        (start_threads(resources.threads.or(Some(own_cores(sharers)))), resources.workspace(None));
    let workspace =
        if resources.has_memory() { workspace } else { workspace.shared_among(sharers as u64) };
    let threads = ranks.agree(started);
    let member = Member { threads: *threads.as_ref().unwrap_or(&1), ranks, workspace };
    let outcome = threads.map_err(Failure::from).and_then(|_| command(&member));
    // The message must be out before any rank exits, because the launcher then kills the rest.
    let status = outcome
        .map_or_else(|failure| if member.ranks.is_leader() { failure.report() } else { 0 }, |()| 0);
    match member.ranks.gather([status.into()])[0] {
        [0] => Ok(()),
        [status] => Err(Failure::Reported(status as u8)),
    }
}

/// The cores that this rank is bound to, or its share of the machine's if it is not bound.
fn own_cores(sharers: usize) -> usize {
    let allowed = std::thread::available_parallelism().map_or(1, usize::from);
    let listing = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let all = listing.lines().filter(|line| line.starts_with("processor")).count().max(allowed);
    allowed.min(all / sharers).max(1)
}

pub(super) fn unsupported(what: impl std::fmt::Display) -> Failure {
    Failure::Usage(format!("--mpi does not support {what}"))
}

pub(super) fn check_outputs(paths: &[PathBuf], to: Option<Format>) -> Outcome {
    let is_native = |path: &Path| {
        to.or(Format::of_path(path)) == Some(Format::Lgrid) && !is_gzip(path) && !is_stdout(path)
    };
    let other = paths.iter().find(|path| !is_native(path));
    other.map_or(Ok(()), |path| {
        Err(unsupported(format_args!(
            "the output {}; write a .lgrid file, and convert that",
            path.display()
        )))
    })
}

pub(super) fn create_outputs(
    paths: &[PathBuf],
    shape: Shape,
    ranks: &Ranks,
) -> Result<Vec<SpreadOutput>> {
    paths.iter().map(|path| SpreadOutput::create(path, shape, ranks)).collect()
}
