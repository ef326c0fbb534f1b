//! Disk space and durability, on file systems that can reserve and sync and on those that cannot.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::io::Errno;
use rustix::process::{Resource, getrlimit};

use crate::error::{Error, Result, bytes};

/// How file systems answer a request that they do not implement. On macOS the first two differ.
const UNSUPPORTED: [Errno; 5] =
    [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::INVAL, Errno::NOTTY, Errno::NOSYS];

fn is_unsupported(error: &io::Error) -> bool {
    Errno::from_io_error(error).is_some_and(|number| UNSUPPORTED.contains(&number))
}

pub(crate) fn directory_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whether `path` is still a name of the open `file`.
pub(crate) fn is_at(file: &File, path: &Path) -> bool {
    let identity = |metadata: fs::Metadata| (metadata.dev(), metadata.ino());
    let named = fs::symlink_metadata(path).map(identity);
    file.metadata().is_ok_and(|open| named.is_ok_and(|named| named == identity(open)))
}

/// Makes the file's contents last through a power loss, as far as its file system can.
pub(crate) fn sync(file: &File) -> io::Result<()> {
    // On macOS `sync_all` is `F_FULLFSYNC`, which only APFS, HFS, FAT and UDF have. See fcntl(2).
    let synced = match file.sync_all() {
        Err(error) if is_unsupported(&error) => rustix::fs::fsync(file).map_err(io::Error::from),
        synced => synced,
    };
    synced.or_else(|error| if is_unsupported(&error) { Ok(()) } else { Err(error) })
}

/// Makes an empty `file` in `directory` `len` bytes long, with the disk space taken now. Without
/// that, a full disk would show itself only at the end of a run.
pub(super) fn allocate(file: &File, directory: &Path, len: u128) -> Result<()> {
    check_disk(directory, len, 1)?;
    let flags = rustix::fs::FallocateFlags::empty();
    let reserved = rustix::fs::fallocate(file, flags, 0, (len as u64).max(1));
    let reserved = match reserved.map_err(io::Error::from) {
        // This file system cannot reserve space, so the check above has to be enough.
        Err(error) if is_unsupported(&error) => file.set_len(len as u64),
        reserved => reserved,
    };
    reserved.map_err(|error| Error::io("cannot reserve disk space", error))
}

/// Checks that `files` files of `needed` bytes each can be made in `directory`.
pub(crate) fn check_disk(directory: &Path, needed: u128, files: u128) -> Result<()> {
    if let Some(limit) = getrlimit(Resource::Fsize).current.filter(|&limit| needed > limit.into()) {
        let needed = bytes(needed);
        let limit = bytes(limit);
        let cause =
            format!("it needs a file of {needed}, but the file size limit (ulimit -f) is {limit}");
        return Err(Error::no_space(cause, Errno::FBIG));
    }
    check_free_space(directory, needed * files)
}

pub(crate) fn check_free_space(directory: &Path, needed: u128) -> Result<()> {
    // Some network and virtual file systems report no blocks at all; those are left to try.
    let disk = rustix::fs::statvfs(directory).ok().filter(|disk| disk.f_blocks > 0);
    let free =
        disk.map_or(i64::MAX as u128, |disk| u128::from(disk.f_bavail) * u128::from(disk.f_frsize));
    if needed > free {
        let needed = bytes(needed);
        let free = bytes(free);
        let directory = directory.display();
        let cause = format!(
            "not enough disk space: it needs {needed} in `{directory}`, which has {free} free"
        );
        return Err(Error::no_space(cause, Errno::NOSPC));
    }
    Ok(())
}
