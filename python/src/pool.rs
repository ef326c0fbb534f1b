//! The thread pools, which belong to one process and serve one call at a time.
//!
//! Threads do not survive `fork`, so rayon's global pool would hang in a child, and is never
//! started. Calls that overlap get a pool each, or a short one would queue behind a long one. The
//! nth pool has an nth of the first one's threads, which keeps their sum low.

use std::sync::{Arc, Mutex, PoisonError};

use lifegrid::rayon::{ThreadPool, ThreadPoolBuilder};
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;

struct Pools {
    process: u32,
    all: Vec<Arc<ThreadPool>>,
}

static POOLS: Mutex<Pools> = Mutex::new(Pools { process: 0, all: Vec::new() });

/// A pool that is the caller's until it drops it. Python forks only while it holds the GIL, so
/// holding that here keeps a child from inheriting a locked mutex.
pub fn lease(_gil: Python<'_>) -> PyResult<Arc<ThreadPool>> {
    let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    let process = std::process::id();
    if pools.process != process {
        // Dropping the parent's pools would signal threads that are not there.
        std::mem::forget(std::mem::take(&mut pools.all));
        pools.process = process;
    }
    if let Some(idle) = pools.all.iter().find(|pool| Arc::strong_count(pool) == 1) {
        return Ok(idle.clone());
    }
    // Given 0, rayon takes `RAYON_NUM_THREADS` or else every core.
    let threads = match pools.all.first() {
        Some(first) => first.current_num_threads().div_ceil(pools.all.len() + 1),
        None => 0,
    };
    let pool = ThreadPoolBuilder::new().num_threads(threads).build().map_err(|error| {
        PyOSError::new_err(format!("cannot start the threads: {error}; lower RAYON_NUM_THREADS"))
    })?;
    // The first thread to look for work sets up rayon's statics under a lock, which is then free
    // again before Python can fork.
    pool.install(|| ());
    let pool = Arc::new(pool);
    pools.all.push(pool.clone());
    Ok(pool)
}
