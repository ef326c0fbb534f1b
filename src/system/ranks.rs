//! The processes that share one board.
//!
//! Every rank must make the same collective calls in the same order. So any step that can fail on
//! one rank alone is followed by [`Ranks::agree`], and all of them stop together. A single process
//! answers every such call by itself, which lets the same code serve with and without a cluster.

use std::fmt::{self, Debug, Display};
use std::sync::Arc;

use super::transport::Transport;
use crate::error::{Error, ErrorKind, Remedy, Result};

const UPWARD: i32 = 1;
const DOWNWARD: i32 = 2;

/// The processes of an MPI job, or by default just this process.
///
/// Give them to a [`Workspace`](crate::Workspace), and each rank holds one band of the rows of a
/// board that is loaded or made there. Every rank then runs the same program:
///
/// ```no_run
/// use lifegrid::{Loader, Ranks, Run, Simulation, Workspace};
///
/// let ranks = Ranks::start()?;
/// let workspace = Workspace::new().ranks(ranks.clone());
/// let mut simulation = Simulation::new(Loader::new().workspace(workspace).load("soup.lgrid")?);
/// let report = Run::new(10_000).execute(&mut simulation)?;
/// let population = simulation.population();
/// simulation.universe()?.save("final.lgrid")?;
/// if ranks.is_leader() {
///     println!("{population} alive after {:?}", report.time());
/// }
/// # Ok::<(), lifegrid::Error>(())
/// ```
///
/// Loading, stepping, saving and a [`Simulation`](crate::Simulation)'s counts and regions are
/// *collective*: every rank must call them in the same order, on the thread that called
/// [`start`](Self::start), or the job ends. A [`Universe`](crate::Universe)'s own methods for
/// reading and changing cells see only this rank's rows. Files are claimed with
/// [`Output::create_shared`](crate::Output::create_shared).
#[derive(Clone, Default)]
pub struct Ranks(pub(super) Option<Arc<dyn Transport>>);

/// The rows to swap with one neighbouring rank.
pub(crate) struct Exchange<'a> {
    pub rank: usize,
    pub outgoing: &'a [u64],
    pub incoming: &'a mut [u64],
}

impl Ranks {
    /// Starts MPI, which ends when the last clone is dropped. From now on a panic aborts the
    /// process, since the other ranks would wait for it for ever. Without the crate's `mpi`
    /// feature this fails. So it does if the MPI library allows no threads, or has joined fewer
    /// processes than the launcher started.
    pub fn start() -> Result<Self> {
        #[cfg(feature = "mpi")]
        return Ok(Self(Some(Arc::new(super::mpi::Mpi::start()?))));
        #[cfg(not(feature = "mpi"))]
        Err(Error::unsupported("this build has no MPI").with_remedy(Remedy::BuildWithMpi))
    }

    /// This process's number, from 0.
    pub fn rank(&self) -> usize {
        self.0.as_ref().map_or(0, |transport| transport.rank())
    }

    /// The number of processes.
    pub fn count(&self) -> usize {
        self.0.as_ref().map_or(1, |transport| transport.count())
    }

    /// Whether this is rank 0, which owns the files' names.
    pub fn is_leader(&self) -> bool {
        self.rank() == 0
    }

    /// How many ranks share this machine's memory and cores. This is collective.
    #[doc(hidden)]
    pub fn on_this_machine(&self) -> usize {
        self.gather_on_this_machine([0]).len()
    }

    /// The `values` of each of those ranks. This is collective.
    #[doc(hidden)]
    pub fn gather_on_this_machine<const N: usize>(&self, values: [u64; N]) -> Vec<[u64; N]> {
        match &self.0 {
            Some(transport) => transport.gather_on_this_machine(&values).as_chunks().0.to_vec(),
            None => vec![values],
        }
    }

    /// The greatest of the ranks' values. This is collective.
    pub fn max(&self, value: u64) -> u64 {
        self.gather([value]).into_iter().map(|[value]| value).fold(0, u64::max)
    }

    /// Fails on every rank if `result` fails on any, with the first such rank's error. This is
    /// collective.
    pub fn agree<T>(&self, result: Result<T>) -> Result<T> {
        if !self.is_cluster() {
            return result;
        }
        let error = result.as_ref().err();
        let kinds = self.gather([error.map_or(u64::MAX, |error| error.kind() as u64)]);
        let Some(failed) = kinds.iter().position(|&[kind]| kind != u64::MAX) else {
            return result;
        };
        let message =
            self.broadcast(failed, error.map(Error::to_string).unwrap_or_default().into());
        let error = match result {
            // An error that has a rank has been agreed on before.
            Err(own) if failed == self.rank() || own.rank().is_some() => own,
            _ => {
                let kind = ErrorKind::ALL[kinds[failed][0] as usize];
                Error::new(kind, String::from_utf8_lossy(&message))
            }
        };
        Err(error.on_rank(failed))
    }

    /// Whether boards are spread in bands. An MPI job of one rank is a cluster too.
    pub(crate) fn is_cluster(&self) -> bool {
        self.0.is_some()
    }

    /// Fails in a cluster, for a `feature` that needs the whole board in one process.
    pub(crate) fn refuse(&self, feature: impl Display) -> Result<()> {
        if self.is_cluster() {
            let error = Error::unsupported(format!("a cluster does not support {feature}"));
            return Err(error.with_remedy(Remedy::UseOneProcess));
        }
        Ok(())
    }

    /// Every rank's `values`, in order.
    pub(crate) fn gather<const N: usize>(&self, values: [u64; N]) -> Vec<[u64; N]> {
        match &self.0 {
            Some(transport) => transport.gather(&values).as_chunks().0.to_vec(),
            None => vec![values],
        }
    }

    /// Replaces each value by its sum over the ranks, modulo 2^64.
    pub(crate) fn sum(&self, values: &mut [u64]) {
        if let Some(transport) = &self.0 {
            transport.sum(values);
        }
    }

    /// The sum of the ranks' values, modulo 2^64.
    pub(crate) fn total(&self, value: u64) -> u64 {
        let mut values = [value];
        self.sum(&mut values);
        values[0]
    }

    /// Whether each of the `votes` is true on any rank. Clocks and signals differ between ranks, so
    /// whatever depends on them is decided this way.
    pub(crate) fn any<const N: usize>(&self, votes: [bool; N]) -> [bool; N] {
        let mut counts = votes.map(u64::from);
        self.sum(&mut counts);
        counts.map(|count| count > 0)
    }

    /// The `bytes` of the rank `from`.
    pub(crate) fn broadcast(&self, from: usize, bytes: Vec<u8>) -> Vec<u8> {
        match &self.0 {
            Some(transport) => transport.broadcast(from, bytes),
            None => bytes,
        }
    }

    /// Swaps rows with the ranks above and below, while `work` runs on the thread pool.
    pub(crate) fn exchange(
        &self,
        [above, below]: [Option<Exchange<'_>>; 2],
        work: &mut (dyn FnMut() + Send),
    ) {
        let mut sends = Vec::new();
        let mut receives = Vec::new();
        for (exchange, sent, received) in [(above, UPWARD, DOWNWARD), (below, DOWNWARD, UPWARD)] {
            if let Some(Exchange { rank, outgoing, incoming }) = exchange {
                sends.push((rank, sent, outgoing));
                receives.push((rank, received, incoming));
            }
        }
        match &self.0 {
            Some(transport) => transport.exchange(sends, receives, work),
            None => work(),
        }
    }
}

impl Debug for Ranks {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Ranks({} of {})", self.rank(), self.count())
    }
}
