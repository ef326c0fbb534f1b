//! Jobs that finish in any order, and a thread that takes their results in the order of their numbers.

use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use crate::error::{Error, ErrorKind, Result};

const TICK: Duration = Duration::from_millis(200);

pub(super) trait Collector<T>: Send {
    fn take(&mut self, result: T) -> Result<()>;

    /// It is called a few times a second, to show what has come so far.
    fn tick(&mut self) -> Result<()>;
}

/// Where the results go. Jobs are numbered from 0.
pub(super) struct Outbox<T>(SyncSender<(u64, T, bool)>);

impl<T> Outbox<T> {
    /// Sends a `result` of a `job`. Only a job whose turn it is may have more than its last.
    pub fn send(&self, job: u64, result: T, is_last: bool) -> Result<()> {
        // The collector has an error of its own if it has gone.
        let gone = |_| Error::new(ErrorKind::Cancelled, "the results cannot be taken");
        self.0.send((job, result, is_last)).map_err(gone)
    }
}

/// Runs `jobs`, while the `collector` takes what they send.
pub(super) fn collect<T: Send>(
    collector: &mut impl Collector<T>,
    jobs: impl FnOnce(&Outbox<T>) -> Result<()>,
) -> Result<()> {
    let (sender, receiver) = sync_channel(256);
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().spawn_scoped(scope, || take_all(receiver, collector));
        let thread = thread.map_err(|error| Error::io("cannot start a thread", error))?;
        let done = jobs(&Outbox(sender));
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(done)
    })
}

fn take_all<T>(results: Receiver<(u64, T, bool)>, collector: &mut impl Collector<T>) -> Result<()> {
    let mut waiting = BTreeMap::new();
    let mut next_job = 0;
    let mut last_tick = Instant::now();
    loop {
        match results.recv_timeout(TICK) {
            Ok((job, result, is_last)) => drop(waiting.insert(job, (result, is_last))),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return collector.tick(),
        }
        while let Some((result, is_last)) = waiting.remove(&next_job) {
            collector.take(result)?;
            next_job += u64::from(is_last);
        }
        if last_tick.elapsed() >= TICK {
            collector.tick()?;
            last_tick = Instant::now();
        }
    }
}
