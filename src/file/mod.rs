//! Universes from and to files: the loader's options, and output that appears whole or not at all.

mod fidelity;
mod loader;
mod output;
mod read_back;
mod sink;
mod space;

use std::io::Write;
use std::path::Path;

pub use self::fidelity::Omission;
pub use self::loader::Loader;
pub(crate) use self::loader::open;
pub use self::output::Output;
pub(crate) use self::output::check_format;
pub use self::read_back::{ReadBack, Setting};
use crate::error::{Error, Result};
use crate::format::Format;
use crate::system::Activity;
use crate::universe::Universe;

impl Universe {
    /// Reads a file of any [`Format`]. [`Loader`] has the options, and [`Loader::load`] says what a
    /// board that exceeds the memory budget asks of its file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Loader::new().load(path)
    }

    /// The format that it was read from, if it came from a file or a stream.
    pub fn format(&self) -> Option<Format> {
        self.provenance.format?.parse().ok()
    }

    /// Writes a file in the format that its extension names, compressed if `.gz` or `.zst` follows. It
    /// appears whole or not at all. [`Output`] can claim the file before a long run.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let format = Format::from_path(path).ok_or_else(|| {
            Error::invalid(format!("its extension is none of {}", Format::list()))
                .in_file(path.display())
        })?;
        Output::create_shared(path, self.ranks())?.save(self, format)
    }

    /// Writes the given format to any stream.
    pub fn write(&self, format: Format, out: impl Write) -> Result<()> {
        self.ranks().refuse("writing to a stream")?;
        format.least_length(self)?;
        let reporter = &self.workspace.reporter;
        let write = || output::buffered(reporter.watch(out, None), |out| format.write(self, out));
        reporter.during(Activity::Writing, write)
    }
}
