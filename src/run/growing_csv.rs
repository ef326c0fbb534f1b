//! A CSV that has its name from the start, so that its rows can be read as they come.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use crate::engine::Control;
use crate::error::{Error, ErrorKind, Result};
use crate::file::Output;
use crate::system::{is_at, keep, sync, write_until_cancelled};

#[derive(Debug)]
pub(super) struct GrowingCsv {
    name: String,
    rows: BufWriter<Rows>,
    /// A file is claimed again once it has its name, which keeps other runs away.
    claim: Option<Output>,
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

    /// Replaces the file once `begin` has written its first lines.
    pub fn start(
        output: Output,
        control: Control,
        begin: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<Self> {
        let target = output.target().map(ToOwned::to_owned);
        let stream_control = target.is_none().then_some(control);
        let rows = BufWriter::new(Rows { file: output.stream()?, stream_control });
        let mut csv = Self { name: output.name(), rows, claim: None };
        csv.write(begin)?;
        csv.flush()?;
        output.publish()?;
        csv.claim = target.map(Output::create).transpose()?;
        Ok(csv)
    }

    pub fn write(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        write(&mut self.rows).map_err(|error| self.failure(error))
    }

    pub fn flush(&mut self) -> Result<()> {
        self.write(|rows| rows.flush())
    }

    /// Makes the rows so far last through a power loss, as a checkpoint does.
    pub fn sync(&mut self) -> Result<()> {
        self.flush()?;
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
