//! Keeping the disk busy while a file is written, so that little is left for the sync at its end.

use std::fs::File;
use std::io::{self, Write};
use std::thread::JoinHandle;

use super::disk::sync;

/// A sync starts after at least this many bytes, if the one before has ended.
const BYTES_APART: usize = 32 << 20;

pub(crate) struct Writeback {
    file: File,
    unsynced: usize,
    syncing: Option<JoinHandle<io::Result<()>>>,
}

impl Writeback {
    pub fn new(file: File) -> Self {
        Self { file, unsynced: 0, syncing: None }
    }

    /// The system reports a failure of the disk only once, so the last sync would not see it again.
    pub fn wait(&mut self) -> io::Result<()> {
        let Some(thread) = self.syncing.take() else { return Ok(()) };
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl Write for Writeback {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.unsynced >= BYTES_APART && self.syncing.as_ref().is_none_or(JoinHandle::is_finished)
        {
            self.wait()?;
            self.unsynced = 0;
            // Without a thread, the last sync does it all.
            let spawn = |file| std::thread::Builder::new().spawn(move || sync(&file));
            self.syncing = self.file.try_clone().and_then(spawn).ok();
        }
        let count = self.file.write(bytes)?;
        self.unsynced += count;
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
