//! A universe as a file or as bytes, in a way that can be cancelled.

use std::io::{self, Write};
use std::path::Path;

use lifegrid::{Control, Error, ErrorKind, Format, Output, Result, Universe, Workspace};

use crate::error::{format_names, invalid};
use crate::omissions;

/// Saves `universe`, and returns the warnings about the file.
pub fn save(
    universe: &Universe,
    path: &Path,
    format: Option<Format>,
    control: &Control,
) -> Result<Vec<String>> {
    let format = format.or_else(|| Format::from_path(path)).ok_or_else(|| {
        let cause = format!("its extension is none of {}; pass format=", format_names());
        invalid(cause).in_file(path.display())
    })?;
    let output = Output::create(path)?;
    Output::reserve([(&output, format)], universe)?;
    if format == Format::Lgrid && universe.exceeds_memory() {
        // The working file may only need a new name.
        output.save(universe, format)?;
    } else {
        output.write(|out| universe.write(format, Cancellable { out, control }))?;
    }
    Ok(omissions::warnings(universe, path, format))
}

pub fn to_bytes(universe: &Universe, format: Format, control: &Control) -> Result<Vec<u8>> {
    let mut buffer = Buffer::default();
    match universe.write(format, Cancellable { out: &mut buffer, control }) {
        Err(_) if buffer.is_full => {
            Err(Error::new(ErrorKind::TooLarge, "the cells do not fit in memory; use save()"))
        }
        written => written.map(|()| buffer.bytes),
    }
}

struct Cancellable<'a> {
    out: &'a mut dyn Write,
    control: &'a Control,
}

impl Write for Cancellable<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.control.is_cancelled() {
            return Err(io::Error::other("the write was cancelled"));
        }
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// A plain `Vec` would abort the process when memory runs out.
#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    is_full: bool,
}

impl Write for Buffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = (self.bytes.len() + bytes.len()) as u64;
        if length > Workspace::new().budget() || self.bytes.try_reserve(bytes.len()).is_err() {
            self.is_full = true;
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
