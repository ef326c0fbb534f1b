//! A cluster's transport over MPI.

use std::sync::mpsc;
use std::thread::{self, ThreadId};
use std::time::Duration;

use mpi::Threading;
use mpi::collective::SystemOperation;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Root, Source};

use super::transport::{Message, Transport};
use crate::error::{Error, Remedy, Result};

/// MPI counts are C `int`s, so longer messages go in pieces of this many words.
const LONGEST_MESSAGE: usize = 1 << 27;
/// MPI moves data only while it is being called, so it is called this often during the work.
const POLL: Duration = Duration::from_micros(500);
/// Where Open MPI's `mpirun`, MPICH's and `srun` give the number of tasks that they have started.
/// Slurm comes last, since an `mpirun` within its job inherits what it says of the daemons.
const TASK_COUNTS: [&str; 3] = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"];

pub(super) struct Mpi {
    library: mpi::environment::Universe,
    /// The only thread that may call MPI.
    owner: ThreadId,
    rank: usize,
    count: usize,
}

impl Mpi {
    pub fn start() -> Result<Self> {
        let (library, granted) = mpi::initialize_with_threading(Threading::Funneled)
            .ok_or_else(|| Error::invalid("MPI has already been started"))?;
        let rank = library.world().rank() as usize;
        let count = library.world().size() as usize;
        check_threading(granted)?;
        check_world(count, |name| std::env::var(name).ok())?;
        // A rank that unwound would wait for the others for ever. One that dies ends the job.
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            report(panic);
            std::process::abort()
        }));
        Ok(Self { library, owner: thread::current().id(), rank, count })
    }

    fn world(&self) -> SimpleCommunicator {
        let on_owner = thread::current().id() == self.owner;
        assert!(on_owner, "only the thread that started MPI may talk to other ranks");
        self.library.world()
    }
}

/// MPI may grant less than it was asked for, and need not then tolerate other threads at all.
fn check_threading(granted: Threading) -> Result<()> {
    if granted < Threading::Funneled {
        let error = Error::unsupported(
            "this MPI library allows no threads, where MPI_THREAD_FUNNELED is needed",
        );
        return Err(error.with_remedy(Remedy::UseOneProcess));
    }
    Ok(())
}

/// Tasks that cannot find each other each start a world of one, and would all do the whole job.
fn check_world(count: usize, variable: impl Fn(&str) -> Option<String>) -> Result<()> {
    let task_count = |name| Some((name, variable(name)?.parse::<usize>().ok()?));
    match TASK_COUNTS.into_iter().find_map(task_count) {
        Some((name, tasks)) if tasks > count => {
            let cause = format!(
                "the launcher started {tasks} tasks ({name}), but MPI has joined only {count}"
            );
            Err(Error::invalid(cause).with_remedy(Remedy::MatchLauncher))
        }
        _ => Ok(()),
    }
}

fn gather(ranks: &SimpleCommunicator, values: &[u64]) -> Vec<u64> {
    let mut all = vec![0; values.len() * ranks.size() as usize];
    ranks.all_gather_into(values, &mut all[..]);
    all
}

impl Transport for Mpi {
    fn rank(&self) -> usize {
        self.rank
    }

    fn count(&self) -> usize {
        self.count
    }

    fn gather(&self, values: &[u64]) -> Vec<u64> {
        gather(&self.world(), values)
    }

    fn gather_on_this_machine(&self, values: &[u64]) -> Vec<u64> {
        gather(&self.world().split_shared(0), values)
    }

    fn sum(&self, values: &mut [u64]) {
        for piece in values.chunks_mut(LONGEST_MESSAGE) {
            let own = piece.to_vec();
            self.world().all_reduce_into(&own[..], piece, SystemOperation::sum());
        }
    }

    fn broadcast(&self, from: usize, mut bytes: Vec<u8>) -> Vec<u8> {
        let world = self.world();
        let root = world.process_at_rank(from as i32);
        let mut length = bytes.len() as u64;
        root.broadcast_into(&mut length);
        bytes.resize(length as usize, 0);
        // There is then no call for an empty buffer, whose address Open MPI takes for `MPI_IN_PLACE`.
        bytes.chunks_mut(LONGEST_MESSAGE).for_each(|piece| root.broadcast_into(piece));
        bytes
    }

    fn exchange(
        &self,
        sends: Vec<Message<&[u64]>>,
        receives: Vec<Message<&mut [u64]>>,
        work: &mut (dyn FnMut() + Send),
    ) {
        let world = self.world();
        mpi::request::scope(|requests| {
            let mut pending = Vec::new();
            for (rank, tag, words) in receives {
                let peer = world.process_at_rank(rank as i32);
                for piece in words.chunks_mut(LONGEST_MESSAGE) {
                    pending.push(peer.immediate_receive_into_with_tag(requests, piece, tag));
                }
            }
            for (rank, tag, words) in sends {
                let peer = world.process_at_rank(rank as i32);
                for piece in words.chunks(LONGEST_MESSAGE) {
                    pending.push(peer.immediate_send_with_tag(requests, piece, tag));
                }
            }
            rayon::in_place_scope(|pool| {
                let (working, finished) = mpsc::channel::<()>();
                pool.spawn(move |_| {
                    work();
                    drop(working);
                });
                while !pending.is_empty() {
                    let tested = pending.into_iter().map(|request| request.test());
                    pending = tested.filter_map(Result::err).collect();
                    // Once the work is done this returns at once, and spinning then costs nothing.
                    let _ = finished.recv_timeout(POLL);
                }
            });
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_library_without_threads_is_refused() {
        assert!(check_threading(Threading::Single).is_err());
        for level in [Threading::Funneled, Threading::Serialized, Threading::Multiple] {
            assert!(check_threading(level).is_ok());
        }
    }
}
