//! What an output's path turns out to be, and so how it can be written.

use std::fs::{self, File};
use std::io;
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::system::{Temporary, directory_of};

/// As many symbolic links as Linux follows.
const MOST_LINKS: usize = 40;

pub(super) enum Sink {
    Stdout,
    /// A device or a pipe, which cannot be replaced.
    Stream(PathBuf),
    /// A regular file, and the temporary one that will replace it.
    File {
        target: PathBuf,
        temporary: Temporary,
    },
    /// What the leader of a cluster has opened, as another rank knows it: its path if it is a file.
    AtLeader(Option<PathBuf>),
}

impl Sink {
    /// A new file gets the permissions of any at `model`.
    pub fn open(path: &Path, model: Option<&Path>) -> Result<Self> {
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
        let temporary = Temporary::claim(&target, model.unwrap_or(&target))?;
        Ok(Self::File { temporary, target })
    }

    /// The regular file that this replaces, unless it is a stream.
    pub fn target(&self) -> Option<&Path> {
        match self {
            Self::File { target, .. } => Some(target),
            Self::AtLeader(target) => target.as_deref(),
            Self::Stdout | Self::Stream(_) => None,
        }
    }

    pub fn temporary(&self) -> Option<&Temporary> {
        match self {
            Self::File { temporary, .. } => Some(temporary),
            _ => None,
        }
    }

    /// Where the bytes go. What a rank other than the leader writes here is dropped.
    pub fn stream(&self) -> io::Result<File> {
        match self {
            Self::Stdout => io::stdout().as_fd().try_clone_to_owned().map(File::from),
            Self::Stream(path) => File::options().append(true).open(path),
            Self::File { temporary, .. } => temporary.file().try_clone(),
            Self::AtLeader(_) => File::options().write(true).open("/dev/null"),
        }
    }

    /// Puts the first `length` bytes of the temporary file, if there is one, in place of the target.
    /// More may have been reserved.
    pub fn commit(&self, length: u64) -> Result<()> {
        let Self::File { target, temporary } = self else { return Ok(()) };
        temporary.file().set_len(length)?;
        temporary.rename_or_keep(target)
    }

    /// Puts a finished `working` file in place of the target, instead of the temporary one.
    pub fn commit_other(&self, working: &Temporary) -> Result<()> {
        let Self::File { target, temporary } = self else { return Ok(()) };
        // A working file is private.
        working.inherit_permissions(temporary.path());
        working.rename_or_keep(target)
    }
}
