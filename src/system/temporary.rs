//! Temporary files that either become a real file in one step or disappear.
//!
//! Each is named `.lifegrid-*.tmp` and is locked for as long as its process lives. One that can be
//! locked has therefore lost its owner, and the next process to work in that directory removes it.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustix::fs::OFlags;

use super::check_disk;
use crate::error::{Error, Result};

const PREFIX: &str = ".lifegrid-";
const SUFFIX: &str = ".tmp";

/// This process's temporary files, and the directories that it has cleared of orphans.
struct Registry {
    files: BTreeSet<PathBuf>,
    cleared: BTreeSet<PathBuf>,
}

fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: Mutex<Registry> =
        Mutex::new(Registry { files: BTreeSet::new(), cleared: BTreeSet::new() });
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes this process's unfinished outputs and working files, and ends it with `status`.
///
/// Call it from the thread that waits for signals, in place of [`std::process::exit`], which would
/// leave those files behind. No other thread can make or rename one meanwhile.
pub fn clean_up_and_exit(status: i32) -> ! {
    let registry = registry();
    for path in &registry.files {
        let _ = fs::remove_file(path);
    }
    std::process::exit(status)
}

pub(crate) fn directory_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub(crate) struct Temporary {
    file: File,
    path: PathBuf,
    /// After a rename, another run may have made a new file at `path`, which must not be removed.
    renamed: AtomicBool,
}

impl Temporary {
    /// A new file with a name of its own.
    pub fn create_in(directory: &Path) -> Result<Self> {
        Self::create(directory, &format!("{:016x}", RandomState::new().hash_one(())))
    }

    /// The file that will become `target`. Only one can exist at a time, in all processes.
    pub fn claim(target: &Path) -> Result<Self> {
        let name = target.file_name().unwrap_or_default();
        let start = name.to_string_lossy();
        let hash = crc32fast::hash(name.as_bytes());
        // A whole name may be too long to add to, so the hash stands for the rest of it.
        Self::create(directory_of(target), &format!("{start:.48}-{hash:08x}"))
    }

    fn create(directory: &Path, stem: &str) -> Result<Self> {
        let cannot =
            |error| Error::io(format_args!("cannot write in `{}`", directory.display()), error);
        let directory = &directory.canonicalize().map_err(cannot)?;
        let path = directory.join(format!("{PREFIX}{stem}{SUFFIX}"));
        let mut registry = registry();
        if registry.files.contains(&path) {
            return Err(Error::invalid("this run already writes that file"));
        }
        if registry.cleared.insert(directory.clone()) {
            remove_orphans(directory);
        }
        // The first try may find an orphan and remove it. The file of the second may be taken for
        // an orphan by another process, and removed before it is locked.
        for _ in 0..3 {
            match File::options().read(true).write(true).create_new(true).open(&path) {
                // Where the file system has no locks, the name alone excludes other writers.
                Ok(file) if lock(&file, &path) != Some(false) => {
                    registry.files.insert(path.clone());
                    return Ok(Self { file, path, renamed: false.into() });
                }
                Ok(_) => {}
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                    remove_if_orphan(&path)
                }
                Err(error) => return Err(cannot(error)),
            }
        }
        Err(Error::invalid(format!(
            "another run is writing this file; wait for it, or if there is none remove `{}`",
            path.display()
        )))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    /// Makes the file `len` bytes long, with the disk space taken now. Without that, a full disk
    /// would show itself only at the end of a run, or as SIGBUS on a mapped page.
    pub fn allocate(&self, len: u128) -> Result<()> {
        check_disk(directory_of(&self.path), len, 1)?;
        let cannot = |error| Error::io("cannot reserve disk space", error);
        let flags = rustix::fs::FallocateFlags::empty();
        match rustix::fs::fallocate(&self.file, flags, 0, (len as u64).max(1)) {
            Ok(()) => Ok(()),
            // This file system cannot reserve space, so the check above has to be enough.
            Err(rustix::io::Errno::OPNOTSUPP | rustix::io::Errno::INVAL) => {
                self.file.set_len(len as u64).map_err(cannot)
            }
            Err(error) => Err(cannot(error.into())),
        }
    }

    /// Whether [`rename`](Self::rename) can move this file to `target`.
    pub fn is_beside(&self, target: &Path) -> bool {
        // Equal device numbers are not enough: renames fail between two mounts of one device.
        directory_of(target).canonicalize().ok().as_deref() == self.path.parent()
    }

    /// Syncs the file, and gives it its final name and the permissions of any file it replaces.
    pub fn rename(&self, target: &Path) -> io::Result<()> {
        if let Ok(old) = fs::metadata(target) {
            // Not every file system has permissions, and they are no reason to lose the contents.
            let _ = self.file.set_permissions(old.permissions());
        }
        self.file.sync_all()?;
        let mut registry = registry();
        fs::rename(&self.path, target)?;
        registry.files.remove(&self.path);
        drop(registry);
        self.renamed.store(true, Ordering::Relaxed);
        let _ = self.file.unlock();
        // Some file systems cannot sync a directory; the file is in place either way.
        let _ = File::open(directory_of(target)).and_then(|directory| directory.sync_all());
        Ok(())
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        if !*self.renamed.get_mut() {
            let mut registry = registry();
            let _ = fs::remove_file(&self.path);
            registry.files.remove(&self.path);
        }
    }
}

/// Whether `file` is now locked and is still the one at `path`; `None` if locks do not work here.
fn lock(file: &File, path: &Path) -> Option<bool> {
    let identity = |metadata: fs::Metadata| (metadata.dev(), metadata.ino());
    match file.try_lock() {
        Ok(()) => Some(
            file.metadata().map(identity).ok() == fs::symlink_metadata(path).map(identity).ok(),
        ),
        Err(TryLockError::WouldBlock) => Some(false),
        Err(TryLockError::Error(_)) => None,
    }
}

fn remove_if_orphan(path: &Path) {
    let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits() as i32;
    if let Ok(file) = File::options().read(true).write(true).custom_flags(flags).open(path)
        && lock(&file, path) == Some(true)
    {
        let _ = fs::remove_file(path);
    }
}

fn remove_orphans(directory: &Path) {
    for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
        let name = entry.file_name();
        if name.as_bytes().starts_with(PREFIX.as_bytes())
            && name.as_bytes().ends_with(SUFFIX.as_bytes())
        {
            remove_if_orphan(&entry.path());
        }
    }
}
