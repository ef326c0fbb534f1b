//! The ranks of an MPI job, and the few ways in which they talk.
//!
//! Every rank must make the same collective calls in the same order. So any step that can fail on
//! one rank alone is followed by [`Ranks::agree`], and all of them stop together.

use std::time::Duration;

use mpi::Threading;
use mpi::collective::SystemOperation;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Root, Source};

use crate::error::{Error, Result};

/// MPI counts are C `int`s, so longer messages go in pieces of this many words.
const LONGEST_MESSAGE: usize = 1 << 27;
/// MPI moves data only while it is being called, so it is called this often during the work.
const POLL: Duration = Duration::from_micros(500);
const UPWARD: i32 = 1;
const DOWNWARD: i32 = 2;

pub(crate) struct Ranks {
    world: SimpleCommunicator,
    _library: mpi::environment::Universe,
}

/// The rows to swap with one neighbouring rank.
pub(crate) struct Exchange<'a> {
    pub rank: usize,
    pub outgoing: &'a [u64],
    pub incoming: &'a mut [u64],
}

impl Ranks {
    /// Only the calling thread may use MPI afterwards.
    pub fn start() -> Result<Self> {
        let (library, _) = mpi::initialize_with_threading(Threading::Funneled)
            .ok_or_else(|| Error::invalid("MPI has already been started"))?;
        // A rank that unwound would wait for the others for ever. One that dies ends the job.
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            report(panic);
            std::process::abort()
        }));
        Ok(Self { world: library.world(), _library: library })
    }

    pub fn rank(&self) -> usize {
        self.world.rank() as usize
    }

    pub fn count(&self) -> usize {
        self.world.size() as usize
    }

    /// The first rank owns the files' names and does the talking.
    pub fn is_leader(&self) -> bool {
        self.rank() == 0
    }

    /// How many ranks share this machine's memory and cores.
    pub fn on_this_machine(&self) -> usize {
        self.world.split_shared(0).size() as usize
    }

    /// Every rank's `values`, in order.
    pub fn gather<const N: usize>(&self, values: [u64; N]) -> Vec<[u64; N]> {
        let mut all = vec![[0; N]; self.count()];
        self.world.all_gather_into(&values[..], all.as_flattened_mut());
        all
    }

    pub fn sum(&self, values: &[u64]) -> Vec<u64> {
        let mut sums = vec![0; values.len()];
        self.world.all_reduce_into(values, &mut sums[..], SystemOperation::sum());
        sums
    }

    /// The `bytes` of one rank.
    pub fn broadcast(&self, from: usize, mut bytes: Vec<u8>) -> Vec<u8> {
        let (root, mut length) = (self.world.process_at_rank(from as i32), bytes.len() as u64);
        root.broadcast_into(&mut length);
        bytes.resize(length as usize, 0);
        root.broadcast_into(&mut bytes[..]);
        bytes
    }

    /// Fails on every rank, with the first failing rank's message, if `result` fails on any.
    pub fn agree<T>(&self, result: Result<T>) -> Result<T> {
        let Some(failed) =
            self.gather([result.is_err().into()]).iter().position(|&[failed]| failed == 1)
        else {
            return result;
        };
        let message = self.broadcast(
            failed,
            result.err().map(|error| error.to_string()).unwrap_or_default().into_bytes(),
        );
        let rank = if failed == 0 { String::new() } else { format!("on rank {failed}: ") };
        Err(Error::invalid(format!("{rank}{}", String::from_utf8_lossy(&message))))
    }

    /// Swaps rows with the ranks above and below, while `work` runs on the thread pool.
    pub fn exchange(&self, [above, below]: [Option<Exchange<'_>>; 2], work: impl FnOnce() + Send) {
        mpi::request::scope(|requests| {
            let mut pending = Vec::new();
            for (exchange, sent, received) in [(above, UPWARD, DOWNWARD), (below, DOWNWARD, UPWARD)]
            {
                let Some(Exchange { rank, outgoing, incoming }) = exchange else { continue };
                let peer = self.world.process_at_rank(rank as i32);
                pending.extend(
                    incoming.chunks_mut(LONGEST_MESSAGE).map(|piece| {
                        peer.immediate_receive_into_with_tag(requests, piece, received)
                    }),
                );
                pending.extend(
                    outgoing
                        .chunks(LONGEST_MESSAGE)
                        .map(|piece| peer.immediate_send_with_tag(requests, piece, sent)),
                );
            }
            rayon::in_place_scope(|pool| {
                let (finished, finishing) = std::sync::mpsc::channel::<()>();
                pool.spawn(move |_| {
                    work();
                    drop(finished);
                });
                while !pending.is_empty() {
                    pending = std::mem::take(&mut pending)
                        .into_iter()
                        .filter_map(|request| request.test().err())
                        .collect();
                    // This returns at once when the work is done, and then nothing is lost by spinning.
                    let _ = finishing.recv_timeout(POLL);
                }
            });
        });
    }
}
