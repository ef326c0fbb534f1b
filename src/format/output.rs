//! Output that appears whole or not at all.
//!
//! An [`Output`] is opened before the work starts. That finds out whether it can be written, and
//! keeps other runs from writing it. The data goes to a temporary file beside the target, which is
//! synced and then renamed over it.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;

use super::{Format, lgrid};
use crate::board::{Cells, HEADER_ROOM};
use crate::error::{Error, Result};
use crate::system::{Temporary, check_disk, directory_of};
use crate::universe::Universe;

/// As many symbolic links as Linux follows.
const MOST_LINKS: usize = 40;

pub(crate) struct Output {
    name: String,
    sink: Sink,
    gzip: bool,
}

enum Sink {
    Stdout,
    /// A device or a pipe, which cannot be replaced.
    Stream(PathBuf),
    File {
        target: PathBuf,
        temporary: Temporary,
    },
}

impl Output {
    pub fn to_stdout() -> Self {
        Self { name: "standard output".into(), sink: Sink::Stdout, gzip: false }
    }

    pub fn to_file(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        Ok(Self {
            sink: Sink::open(path).map_err(|error| error.in_file(&name))?,
            name,
            gzip: super::is_gzip(path),
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn is_stdout(&self) -> bool {
        matches!(self.sink, Sink::Stdout)
    }

    /// The file that this replaces, unless it is a stream.
    pub fn target(&self) -> Option<&Path> {
        match &self.sink {
            Sink::File { target, .. } => Some(target),
            _ => None,
        }
    }

    /// The file that will replace the target.
    #[cfg(feature = "mpi")]
    pub fn temporary_path(&self) -> Option<&Path> {
        match &self.sink {
            Sink::File { temporary, .. } => Some(temporary.path()),
            _ => None,
        }
    }

    /// Takes the disk space for a file of at least `length` bytes now.
    pub(super) fn reserve(&self, length: u128) -> Result<()> {
        match &self.sink {
            Sink::File { temporary, .. } if length > 0 => {
                temporary.allocate(length).map_err(|error| error.in_file(&self.name))
            }
            _ => Ok(()),
        }
    }

    /// Makes sure that `universe` will fit after it is stepped. A board that is stepped in a
    /// working file needs no second one if that file will simply be renamed.
    pub fn reserve_for(&self, universe: &Universe, format: Format, renamed: bool) -> Result<()> {
        let length = format.least_length(universe).map_err(|error| error.in_file(&self.name))?;
        self.reserve(if renamed || self.gzip || universe.size().is_none() { 0 } else { length })
    }

    pub fn save(self, universe: &Universe, format: Format) -> Result<()> {
        if format == Format::Lgrid {
            return self.save_lgrid(universe, None);
        }
        self.check_room(format.least_length(universe))?;
        self.write(|out| format.write(universe, out))
    }

    /// Saves a `.lgrid`, as a checkpoint if it has an `origin`.
    pub fn save_lgrid(self, universe: &Universe, origin: Option<&str>) -> Result<()> {
        if !self.gzip && self.adopt(universe, origin).map_err(|error| self.failure(error))? {
            return Ok(());
        }
        self.check_room(Ok(lgrid::data_length(&universe.cells, origin.is_some())))?;
        self.write(|out| lgrid::write(universe, origin, out))
    }

    /// Renames the board's working file into place, if it has one that will do.
    fn adopt(&self, universe: &Universe, origin: Option<&str>) -> Result<bool> {
        let (Cells::Packed(board), Sink::File { target, temporary }) =
            (&universe.cells, &self.sink)
        else {
            return Ok(false);
        };
        let Some((mapping, working)) =
            board.working_file().filter(|(_, file)| file.shares_disk_with(temporary))
        else {
            return Ok(false);
        };
        let header = lgrid::header(universe, origin)?.to_bytes();
        if header.len() != HEADER_ROOM {
            return Ok(false);
        }
        working.file().write_all_at(&header, 0)?;
        mapping.freeze()?;
        match working.rename(target) {
            // If someone has removed the working file, its contents can still be copied.
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            renamed => Ok(renamed.map(|()| true)?),
        }
    }

    fn check_room(&self, length: Result<u128>) -> Result<()> {
        let length = length.map(|length| {
            if self.gzip { length / u128::from(super::png::GREATEST_EXPANSION) } else { length }
        });
        let checked = length.and_then(|length| match &self.sink {
            Sink::File { target, temporary }
                if length > temporary.file().metadata()?.len().into() =>
            {
                check_disk(directory_of(target), length, 1)
            }
            _ => Ok(()),
        });
        checked.map_err(|error| error.in_file(&self.name))
    }

    /// Writes the whole output with `produce`.
    pub fn write(self, produce: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        let written = self.stream().and_then(|stream| {
            if !self.gzip {
                return buffered(stream, produce);
            }
            let mut compressor = GzEncoder::new(stream, Compression::new(3));
            buffered(&mut compressor, produce).and_then(|()| Ok(compressor.try_finish()?))
        });
        written.map_err(|error| self.failure(error))?;
        self.finish()
    }

    /// Where the bytes go, for output that is written bit by bit and then [finished](Self::finish).
    pub fn stream(&self) -> Result<File> {
        use std::os::fd::AsFd;
        let stream = match &self.sink {
            Sink::Stdout => io::stdout().as_fd().try_clone_to_owned().map(File::from),
            Sink::Stream(path) => File::options().append(true).open(path),
            Sink::File { temporary, .. } => temporary.file().try_clone(),
        };
        stream.map_err(|error| self.failure(error.into()))
    }

    /// Puts what was written in place of the target.
    pub fn finish(self) -> Result<()> {
        let Sink::File { target, temporary } = &self.sink else { return Ok(()) };
        let mut file = temporary.file();
        // More may have been reserved than was written.
        let finished = file
            .stream_position()
            .and_then(|end| file.set_len(end))
            .and_then(|()| temporary.rename(target));
        finished.map_err(|error| self.failure(error.into()))
    }

    pub fn failure(&self, error: Error) -> Error {
        error.while_attempting("cannot write it").in_file(&self.name)
    }
}

pub(super) fn buffered(
    out: impl Write,
    produce: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 20, out);
    produce(&mut out)?;
    Ok(out.flush()?)
}

impl Sink {
    fn open(path: &Path) -> Result<Self> {
        let cannot = |error| Error::io("cannot write it", error);
        match fs::metadata(path) {
            Ok(metadata) if metadata.is_dir() => {
                return Err(Error::invalid("it is a directory; name a file"));
            }
            Ok(metadata) => {
                rustix::fs::access(path, rustix::fs::Access::WRITE_OK)
                    .map_err(|error| cannot(error.into()))?;
                if !metadata.is_file() {
                    return Ok(Self::Stream(path.into()));
                }
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(cannot(error)),
        }
        // A link is kept, and the file that it leads to is replaced, whether or not it exists yet.
        let mut target = path.to_owned();
        for _ in 0..MOST_LINKS {
            let directory = directory_of(&target).canonicalize().unwrap_or_default();
            if directory.ends_with("fd")
                && (directory.starts_with("/proc") || directory.starts_with("/dev"))
            {
                // `/dev/stdout` and its kin name a file that the shell has already opened.
                return Ok(Self::Stream(path.into()));
            }
            match fs::read_link(&target) {
                Ok(next) => target = directory.join(next),
                Err(_) => break,
            }
        }
        if target.file_name().is_none() || target.as_os_str().as_encoded_bytes().ends_with(b"/") {
            return Err(Error::invalid("it is not the name of a file"));
        }
        Ok(Self::File { temporary: Temporary::claim(&target)?, target })
    }
}
