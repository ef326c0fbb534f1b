//! Running a command on every rank of an MPI job.

use lifegrid::Ranks;

use super::failure::{self, Outcome};
use super::messages;

/// Runs `command` on the ranks of an MPI job if `mpi`, and otherwise on this process alone.
pub(super) fn with_ranks(mpi: bool, command: impl FnOnce(&Ranks) -> Outcome) -> Outcome {
    let ranks = if mpi { Ranks::start()? } else { Ranks::default() };
    messages::set_rank(ranks.rank());
    // The message must be out before any rank exits, because the launcher then kills the rest.
    let status = failure::report(command(&ranks));
    failure::with_status(ranks.max(status.into()) as u8)
}
