//! Following and cancelling the long jobs other than stepping.

use std::fmt::{self, Display};
use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::error::{Error, ErrorKind, Result};

/// A handle with which any thread can follow and cancel the jobs in a
/// [`Workspace`](crate::Workspace::monitor): loading, saving, making a soup, comparing and drawing.
///
/// It is for one job at a time. Stepping has a [`Control`](crate::Control) instead, so that a run
/// which is cancelled can still save its checkpoint.
///
/// ```
/// use lifegrid::{Activity, ErrorKind, Loader, Monitor, Workspace};
/// use std::io::Read;
///
/// let monitor = Monitor::new();
/// let loader = Loader::new().workspace(Workspace::new().monitor(monitor.clone()));
/// let endless = b"x = 0, y = 0\n".chain(std::io::repeat(b'b'));
/// std::thread::spawn(move || {
///     while monitor.status().is_none_or(|job| job.bytes() < 1000) {}
///     assert_eq!(monitor.status().unwrap().activity(), Activity::Reading);
///     monitor.cancel();
/// });
/// assert_eq!(loader.read(endless).unwrap_err().kind(), ErrorKind::Cancelled);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Monitor(Arc<Mutex<State>>);

#[derive(Debug, Default)]
struct State {
    /// The job, and then the parts of it that are under way, from the outermost in.
    jobs: Vec<JobStatus>,
    is_cancelled: bool,
}

/// What a job is doing. It prints as a verb, such as `reading`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Activity {
    /// Reading a file or a stream.
    Reading,
    /// Working out the checksum of a `.lgrid`.
    Checking,
    /// Writing a file or a stream.
    Writing,
    /// Waiting until the disk has all of a file. This cannot be cancelled.
    Syncing,
    /// Making a soup.
    Randomizing,
    /// Comparing two universes.
    Comparing,
    /// Drawing a picture.
    Drawing,
}

/// How far a job has come.
#[derive(Clone, Copy, Debug)]
pub struct JobStatus {
    activity: Activity,
    fraction: f64,
    bytes: u64,
}

impl JobStatus {
    /// What it is doing.
    pub fn activity(&self) -> Activity {
        self.activity
    }

    /// The share of that activity which is done, from 0 to 1, if that is known yet. It never is for
    /// the reading of a pipe.
    pub fn fraction(&self) -> Option<f64> {
        (self.fraction > 0.0).then_some(self.fraction.min(1.0))
    }

    /// The bytes that it has read or written.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }
}

impl Display for Activity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&format!("{self:?}").to_lowercase())
    }
}

impl Monitor {
    /// A handle that has seen no job.
    pub fn new() -> Self {
        Self::default()
    }

    /// That of the job which is under way, if there is one.
    pub fn status(&self) -> Option<JobStatus> {
        self.state().jobs.last().copied()
    }

    /// Makes any job that is under way fail soon with [`ErrorKind::Cancelled`]. Later jobs run as
    /// usual. A file that was being saved stays as it was, and a soup is left half made.
    pub fn cancel(&self) {
        let mut state = self.state();
        state.is_cancelled = !state.jobs.is_empty();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A job's end of a [`Monitor`], if there is one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reporter(pub Option<Monitor>);

impl Reporter {
    /// Runs a job, or a part of one that has its own progress.
    pub fn during<T>(&self, activity: Activity, work: impl FnOnce() -> Result<T>) -> Result<T> {
        struct End<'a>(&'a Monitor);
        impl Drop for End<'_> {
            fn drop(&mut self) {
                let mut state = self.0.state();
                state.jobs.pop();
                state.is_cancelled &= !state.jobs.is_empty();
            }
        }
        let Some(monitor) = &self.0 else { return work() };
        monitor.state().jobs.push(JobStatus { activity, fraction: 0.0, bytes: 0 });
        let _end = End(monitor);
        // A cancellation that has come through a stream looks like a failure of that.
        work().map_err(|error| match error.kept_file() {
            Some(_) => error,
            None => self.check().err().unwrap_or(error),
        })
    }

    /// Notes that so much more is done, and fails if the job has been cancelled.
    pub fn advance(&self, fraction: f64, bytes: usize) -> Result<()> {
        let Some(mut state) = self.0.as_ref().map(Monitor::state) else { return Ok(()) };
        if let Some(job) = state.jobs.last_mut() {
            job.fraction += fraction;
            job.bytes += bytes as u64;
        }
        if state.is_cancelled {
            return Err(Error::new(ErrorKind::Cancelled, "it was cancelled"));
        }
        Ok(())
    }

    pub fn check(&self) -> Result<()> {
        self.advance(0.0, 0)
    }

    /// The same `stream`, whose bytes are reported. They are all of the job if it has a `length`.
    pub fn watch<S>(&self, stream: S, length: Option<u64>) -> Watched<'_, S> {
        Watched { stream, reporter: self, length: length.map_or(f64::INFINITY, |it| it as f64) }
    }
}

pub(crate) struct Watched<'a, S> {
    stream: S,
    reporter: &'a Reporter,
    length: f64,
}

impl<S> Watched<'_, S> {
    fn report(&self, count: usize) -> io::Result<usize> {
        let fraction = count as f64 / self.length.max(1.0);
        self.reporter.advance(fraction, count).map(|()| count).map_err(io::Error::other)
    }
}

impl<S: Read> Read for Watched<'_, S> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.stream.read(bytes).and_then(|count| self.report(count))
    }
}

impl<S: Write> Write for Watched<'_, S> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.write(bytes).and_then(|count| self.report(count))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}
