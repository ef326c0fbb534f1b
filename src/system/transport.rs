//! The few ways in which the ranks of a cluster talk.

use std::panic::RefUnwindSafe;

/// The other rank, a tag that pairs a send with its receive, and the words.
pub(super) type Message<Words> = (usize, i32, Words);

/// All but `rank` and `count` are collective: every rank calls them, in the same order.
pub(super) trait Transport: Send + Sync + RefUnwindSafe {
    fn rank(&self) -> usize;

    fn count(&self) -> usize;

    /// Every rank's `values`, one after another.
    fn gather(&self, values: &[u64]) -> Vec<u64>;

    /// Likewise, of the ranks that share this machine's memory and cores.
    fn gather_on_this_machine(&self, values: &[u64]) -> Vec<u64>;

    /// Replaces each value by its sum over the ranks, modulo 2^64.
    fn sum(&self, values: &mut [u64]);

    /// The `bytes` of the rank `from`.
    fn broadcast(&self, from: usize, bytes: Vec<u8>) -> Vec<u8>;

    /// Sends and receives while `work` runs. Only the ranks that the messages name take part.
    fn exchange(
        &self,
        sends: Vec<Message<&[u64]>>,
        receives: Vec<Message<&mut [u64]>>,
        work: &mut (dyn FnMut() + Send),
    );
}
