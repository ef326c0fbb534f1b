//! Writing a sweep's rows in order, as the jobs that make them finish in any order.

use std::collections::BTreeMap;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use crate::error::Result;
use crate::run::growing_csv::GrowingCsv;

/// The rows so far are shown, and progress is reported, this often.
const TICK: Duration = Duration::from_millis(200);

/// Some or all of the rows of one job.
pub(super) struct Part {
    /// Jobs are numbered from 0 in the order of their rows.
    pub job: u64,
    /// Whole lines.
    pub rows: String,
    /// How many boards the job had, if this is its last part.
    pub boards: Option<usize>,
}

/// Writes all `parts`. Only a job whose turn it is may come in more than one.
pub(super) fn write(
    parts: Receiver<Part>,
    csv: &mut GrowingCsv,
    mut progress: impl FnMut(u128),
) -> Result<()> {
    let mut waiting = BTreeMap::new();
    let mut next_job = 0;
    let mut done = 0;
    let mut last_tick = Instant::now();
    let mut has_rows = false;
    loop {
        match parts.recv_timeout(TICK) {
            Ok(part) => drop(waiting.insert(part.job, part)),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) if has_rows => return csv.show(),
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
        while let Some(Part { rows, boards, .. }) = waiting.remove(&next_job) {
            // The rows are one write, so that a signal does not cut one in two.
            csv.write(|out| out.write_all(rows.as_bytes()))?;
            has_rows |= !rows.is_empty();
            next_job += u64::from(boards.is_some());
            done += boards.unwrap_or(0) as u128;
        }
        if last_tick.elapsed() >= TICK {
            if has_rows {
                csv.show()?;
            }
            progress(done);
            last_tick = Instant::now();
        }
    }
}
