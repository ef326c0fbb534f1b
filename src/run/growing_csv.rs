//! A CSV that has its name before it is finished, so that its rows can be read as they come.
//!
//! It cannot appear whole or not at all, so an earlier file of that name needs other protection. That
//! one stays in place until there are rows to show, and is then kept as a backup until the last row.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use crate::engine::Control;
use crate::error::{Error, ErrorKind, Result};
use crate::file::Output;
use crate::system::{is_at, keep, sync, write_until_cancelled};

#[derive(Debug)]
pub(super) struct GrowingCsv {
    name: String,
    rows: BufWriter<Rows>,
    /// The output, until the file has its name.
    unpublished: Option<Output>,
    /// A file is claimed again once it has its name, which keeps other runs away.
    claim: Option<Output>,
    /// Where the earlier file is, or will be.
    backup: Option<PathBuf>,
}

/// The file or stream that takes the rows.
#[derive(Debug)]
struct Rows {
    file: File,
    /// A stream's reader may stall, which must not keep a cancelled run from saving its checkpoint.
    stream_control: Option<Control>,
}

impl Write for Rows {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &self.stream_control {
            Some(control) => write_until_cancelled(&self.file, bytes, || control.is_cancelled()),
            None => self.file.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl GrowingCsv {
    /// Fails if `output` is to be compressed. `what` names its rows.
    pub fn check(output: &Output, what: &str) -> Result<()> {
        if output.is_compressed() {
            let cause = format!("{what} are written as the run goes, and cannot be compressed");
            return Err(output.failure(Error::unsupported(cause)));
        }
        Ok(())
    }

    /// `begin` writes the first lines. If they `continue` the earlier file, that needs no backup.
    pub fn start(
        output: Output,
        control: Control,
        continues: bool,
        begin: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<Self> {
        let stream_control = output.target().is_none().then_some(control);
        let mut csv = Self {
            name: output.name(),
            rows: BufWriter::new(Rows { file: output.stream()?, stream_control }),
            backup: output.backup_path().filter(|_| !continues),
            unpublished: Some(output),
            claim: None,
        };
        csv.write(begin)?;
        csv.flush()?;
        if csv.backup.is_none() {
            csv.show()?;
        }
        Ok(csv)
    }

    pub fn write(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        write(&mut self.rows).map_err(|error| self.failure(error))
    }

    /// Writes out the rows so far, but leaves any earlier file in its place.
    pub fn flush(&mut self) -> Result<()> {
        self.write(|rows| rows.flush())
    }

    /// Lets the rows so far be read under the file's name.
    pub fn show(&mut self) -> Result<()> {
        self.flush()?;
        let Some(output) = self.unpublished.take() else { return Ok(()) };
        let target = output.target().map(ToOwned::to_owned);
        if let Some((target, backup)) = target.as_ref().zip(self.backup.take())
            && target.exists()
        {
            // With a link there is always a file under the name, but not every file system has them.
            let kept = fs::hard_link(target, &backup).or_else(|error| match error.kind() {
                io::ErrorKind::AlreadyExists => Err(error),
                _ => fs::rename(target, &backup),
            });
            kept.map_err(|error| Error::io("cannot keep a backup", error).in_file(&self.name))?;
            self.backup = Some(backup);
        }
        output.publish(self.backup.as_deref())?;
        drop(output);
        self.claim = target.map(Output::create).transpose()?;
        Ok(())
    }

    /// Makes all the rows last, and only then lets the earlier file go.
    pub fn finish(&mut self) -> Result<()> {
        self.sync()?;
        if let Some(backup) = self.backup.take() {
            let _the_rows_are_whole_in_any_case = fs::remove_file(backup);
        }
        Ok(())
    }

    /// Makes the rows so far last through a power loss, as a checkpoint does.
    pub fn sync(&mut self) -> Result<()> {
        self.show()?;
        let Some(target) = self.claim.as_ref().and_then(Output::target) else { return Ok(()) };
        let file = &self.rows.get_ref().file;
        if !is_at(file, target) {
            let cause = "it or its directory was removed, moved or replaced during the run";
            let error = Error::new(ErrorKind::Io, cause).in_file(&self.name);
            return Err(keep(file, target, target, error));
        }
        sync(file).map_err(|error| self.failure(error))
    }

    fn failure(&self, error: io::Error) -> Error {
        Error::io("cannot write it", error).in_file(&self.name)
    }
}
