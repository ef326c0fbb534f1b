//! Sharing a list of work among only some of the pool's threads.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

/// Returns what `work` makes of each of the `items`, in their order. At most so many `threads` take
/// them as they come free, from the front, so that a mapped file is read in order.
pub(crate) fn share_out<I: Send, T: Send>(
    items: impl ExactSizeIterator<Item = I> + Send,
    threads: usize,
    work: impl Fn(I) -> T + Sync,
) -> Vec<T> {
    // A single item starts no pool.
    if items.len() <= 1 || rayon::current_num_threads() == 1 {
        return items.map(work).collect();
    }
    let threads = threads.min(items.len()).min(rayon::current_num_threads());
    let queue = Mutex::new(items.enumerate());
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let take_turns = |_| std::iter::from_fn(next).map(|(index, item)| (index, work(item)));
    let mut results: Vec<_> =
        (0..threads).into_par_iter().with_max_len(1).flat_map_iter(take_turns).collect();
    results.sort_unstable_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
