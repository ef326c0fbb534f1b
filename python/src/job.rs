//! Work on a pool, while the calling thread waits without the GIL and listens for Ctrl-C.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use lifegrid::{Control, Error, ErrorKind, Monitor, Result};
use pyo3::prelude::*;

use crate::error::exception;
use crate::pool;

const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// How long an interrupted job gets to stop, before it is left to do so in the background.
const GRACE: Duration = Duration::from_millis(500);

/// What an interrupted call does about work that cannot stop at once.
#[derive(Clone, Copy, PartialEq)]
pub enum Straggler {
    Leave,
    /// Only a second Ctrl-C leaves it.
    Await,
}

/// Runs `work`, which an interruption does not tell to stop.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> PyResult<T> {
    run_watched(py, &Control::new(), Straggler::Leave, |_| Ok(()), work)
}

/// Like [`run`], for work that an interruption must not leave running for long.
pub fn run_monitored<T: Send + 'static>(
    py: Python<'_>,
    monitor: &Monitor,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> PyResult<T> {
    run(py, work).inspect_err(|_| monitor.cancel())
}

/// Runs `work`, and meanwhile calls `watch` now and then on this thread. An exception from that or
/// from a signal handler cancels `control`, and is raised.
pub fn run_watched<T: Send + 'static>(
    py: Python<'_>,
    control: &Control,
    straggler: Straggler,
    watch: impl FnMut(Python<'_>) -> PyResult<()> + Send,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let pool = pool::lease(py)?;
    let lease = pool.clone();
    let (sender, receiver) = channel();
    pool.spawn(move || {
        let result = guarded(work);
        // The pool must be free by the time that the caller makes its next call.
        drop(lease);
        let _nobody_may_be_waiting = sender.send(result);
    });
    let outcome = py.detach(move || {
        let interruption = match wait(&receiver, watch) {
            Ok(result) => return result.map_err(exception),
            Err(interruption) => interruption,
        };
        control.cancel();
        match straggler {
            Straggler::Leave => drop(receiver.recv_timeout(GRACE)),
            Straggler::Await => {
                let failure = wait(&receiver, |_| Ok(()))?.err();
                if let Some(error) = failure.filter(|error| error.kind() != ErrorKind::Cancelled) {
                    Python::attach(|py| interruption.set_cause(py, Some(exception(error))));
                }
            }
        }
        Err(interruption)
    });
    drop(pool);
    outcome
}

/// Runs `work` that borrows an array, and so must end before the call does.
pub fn run_borrowing<T: Send>(
    py: Python<'_>,
    control: &Control,
    work: impl FnOnce() -> Result<T> + Send,
) -> PyResult<T> {
    let pool = pool::lease(py)?;
    py.detach(|| {
        let (sender, receiver) = channel();
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(guarded(work))));
            wait(&receiver, |_| Ok(())).inspect_err(|_| control.cancel())?.map_err(exception)
        })
    })
}

fn wait<T>(
    receiver: &Receiver<Result<T>>,
    mut watch: impl FnMut(Python<'_>) -> PyResult<()>,
) -> PyResult<Result<T>> {
    loop {
        match receiver.recv_timeout(POLL_INTERVAL) {
            Ok(result) => return Ok(result),
            Err(RecvTimeoutError::Disconnected) => return Ok(Err(bug())),
            // A daemon thread may outlive the interpreter, and then has nobody to ask.
            Err(RecvTimeoutError::Timeout) => {
                Python::try_attach(|py| py.check_signals().and_then(|()| watch(py))).transpose()?;
            }
        }
    }
}

/// A panic on a pool's thread would abort the whole interpreter.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(bug()))
}

fn bug() -> Error {
    Error::new(ErrorKind::Unsupported, "the work failed through a bug in lifegrid")
}
