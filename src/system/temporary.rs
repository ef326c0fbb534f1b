//! Temporary files that either become a real file in one step or disappear.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use super::disk::{self, directory_of, is_at};
use super::fork::PerProcess;
use super::ownership::{self, Lock};
use super::permissions::{self, Access};
use super::replacement;
use crate::error::{Error, Result};

/// A directory is listed again only after this long, and after [`LISTINGS_APART`] times as long as
/// its last listing took. Otherwise a million snapshots would each list all the earlier ones.
const LISTING_INTERVAL: Duration = Duration::from_secs(1);
const LISTINGS_APART: u32 = 100;

/// This process's temporary files, and what it knows of those of others.
#[derive(Default)]
struct Registry {
    files: BTreeMap<PathBuf, Weak<File>>,
    listings: BTreeMap<PathBuf, Listing>,
}

struct Listing {
    files: BTreeSet<PathBuf>,
    expires: Instant,
}

impl Registry {
    /// The temporary files in `directory` that are not orphans. Those are removed on the way.
    fn list(&mut self, directory: &Path) -> &BTreeSet<PathBuf> {
        let began = Instant::now();
        self.listings.retain(|_, listing| listing.expires > began);
        let listing = self.listings.entry(directory.into()).or_insert_with(|| {
            let files = ownership::remove_orphans(directory).into_iter().collect();
            let expires = began + LISTING_INTERVAL.max(began.elapsed() * LISTINGS_APART);
            Listing { files, expires }
        });
        &listing.files
    }
}

fn registry() -> MutexGuard<'static, Registry> {
    // A forked child starts with none, and so never removes its parent's files.
    static REGISTRY: PerProcess<Mutex<Registry>> = PerProcess::new(Mutex::default);
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes this process's unfinished outputs and working files, for it to be ended next.
///
/// Call it from the thread that waits for signals, since ending the process would leave those files
/// behind. Any thread that then makes, renames or drops such a file waits for ever.
pub fn clean_up() {
    let registry = registry();
    for (path, file) in &registry.files {
        if let Some(file) = file.upgrade() {
            remove(&file, path);
        }
    }
    std::mem::forget(registry);
}

/// If someone has removed the file, its name may by now be another run's.
fn remove(file: &File, path: &Path) {
    if is_at(file, path) {
        let _ = fs::remove_file(path);
    }
}

pub(crate) struct Temporary {
    file: Arc<File>,
    path: PathBuf,
    /// Other hosts' files for the same target, whose owners may or may not live.
    rivals: Vec<PathBuf>,
}

impl Temporary {
    /// A new private file with a name of its own.
    pub fn create_in(directory: &Path) -> Result<Self> {
        let stem = format!("{:016x}", RandomState::new().hash_one(()));
        Self::create(directory, &stem, permissions::PRIVATE)
    }

    /// The file that will become `target`. Only one can exist at a time on a host, and also among
    /// hosts that see each other's locks. It is never more open than any file at `model`.
    pub fn claim(target: &Path, model: &Path) -> Result<Self> {
        replacement::check(target)?;
        let name = target.file_name().unwrap_or_default();
        let start = name.to_string_lossy();
        let hash = crc32fast::hash(name.as_encoded_bytes());
        // A whole name may be too long to add to, so the hash stands for the rest of it.
        let stem = format!("{start:.48}-{hash:08x}");
        let mode = permissions::initial_mode(target) & permissions::initial_mode(model);
        let temporary = Self::create(directory_of(target), &stem, mode)?;
        if model != target {
            temporary.inherit_permissions(model);
        }
        Ok(temporary)
    }

    fn create(directory: &Path, stem: &str, mode: u32) -> Result<Self> {
        let directory = directory.canonicalize().map_err(|error| unwritable(directory, error))?;
        let mut registry = registry();
        let is_rival = |path: &&PathBuf| {
            path.parent() == Some(&directory) && ownership::has_stem(path, stem) && path.exists()
        };
        if registry.files.keys().any(|path| is_rival(&path)) {
            return Err(Error::invalid("this run already writes that file"));
        }
        let (file, path) = create_locked(&directory, stem, mode)?;
        // Of two hosts that both create first and then look, at least one sees the other.
        let others = registry.list(&directory).iter().filter(|&other| *other != path);
        let rivals: Vec<_> = others.filter(is_rival).cloned().collect();
        if let Some(live) = rivals.iter().find(|rival| ownership::is_locked(rival)) {
            remove(&file, &path);
            return Err(taken(live));
        }
        let file = Arc::new(file);
        registry.files.insert(path.clone(), Arc::downgrade(&file));
        Ok(Self { file, path, rivals })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    pub fn rivals(&self) -> &[PathBuf] {
        &self.rivals
    }

    /// Makes the file `len` bytes long, and takes the disk space for it.
    pub fn allocate(&self, len: u128) -> Result<()> {
        disk::allocate(&self.file, directory_of(&self.path), len)
    }

    /// Whether [`rename`](Self::rename) can move this file to `target`.
    pub fn is_beside(&self, target: &Path) -> bool {
        // Equal device numbers are not enough: renames fail between two mounts of one device.
        directory_of(target).canonicalize().ok().as_deref() == self.path.parent()
    }

    /// Syncs the file, and gives it its final name and the permissions of any file it replaces.
    pub fn rename(&self, target: &Path) -> Result<()> {
        self.prepare_for(target)?;
        self.move_to(target)
    }

    /// Like [`rename`](Self::rename). If that is refused, the file is kept under another name.
    pub fn rename_or_keep(&self, target: &Path) -> Result<()> {
        self.prepare_for(target)?;
        self.move_to(target).map_err(|error| {
            let mut registry = registry();
            let error = replacement::keep(&self.file, &self.path, target, error);
            if error.kept_file() == Some(&self.path) {
                self.unregister(&mut registry);
            }
            error
        })
    }

    /// Takes the permissions of the file at `model`, if there is one.
    pub fn inherit_permissions(&self, model: &Path) {
        if let Some(access) = Access::at(model) {
            access.give_to(&self.file);
        }
    }

    fn prepare_for(&self, target: &Path) -> io::Result<()> {
        self.inherit_permissions(target);
        disk::sync(&self.file)
    }

    fn move_to(&self, target: &Path) -> Result<()> {
        if !is_at(&self.file, &self.path) {
            // Someone has removed the file, but its contents last while it is open.
            let copy = Self::create_in(directory_of(target))?;
            replacement::copy_file(&self.file, &copy.file)?;
            return copy.take_name(target);
        }
        self.take_name(target)
    }

    fn take_name(&self, target: &Path) -> Result<()> {
        let mut registry = registry();
        fs::rename(&self.path, target).map_err(|error| Error::io("cannot replace it", error))?;
        self.unregister(&mut registry);
        drop(registry);
        let _ = self.file.unlock();
        // The file is in place, even if its directory cannot be synced.
        let _ = File::open(directory_of(target)).and_then(|directory| disk::sync(&directory));
        Ok(())
    }

    /// Leaves the file where it is from now on. Returns false if that was so already.
    fn unregister(&self, registry: &mut Registry) -> bool {
        let own = Arc::downgrade(&self.file);
        let is_registered = registry.files.get(&self.path).is_some_and(|file| file.ptr_eq(&own));
        is_registered && registry.files.remove(&self.path).is_some()
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let mut registry = registry();
        if self.unregister(&mut registry) {
            remove(&self.file, &self.path);
        }
    }
}

/// Creates this host's file with `stem`, and locks it if the file system can.
fn create_locked(directory: &Path, stem: &str, mode: u32) -> Result<(File, PathBuf)> {
    let create = |path: &Path| match File::options()
        .read(true)
        .write(true)
        .create_new(true)
        .mode(mode)
        .open(path)
    {
        Ok(file) => Ok(Some(file)),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(None),
        Err(error) => Err(unwritable(directory, error)),
    };
    let path = directory.join(ownership::file_name(stem, true));
    // The first try may find an orphan and remove it. The file of the second may be taken for an
    // orphan by another process, and removed before it is locked.
    for _ in 0..3 {
        let Some(file) = create(&path)? else {
            ownership::remove_if_orphan(&path);
            continue;
        };
        match ownership::lock(&file, &path) {
            Lock::Taken => return Ok((file, path)),
            Lock::Refused => {}
            // The name alone then excludes this host's other writers.
            Lock::Unsupported => {
                remove(&file, &path);
                let path = directory.join(ownership::file_name(stem, false));
                return Ok((create(&path)?.ok_or_else(|| taken(&path))?, path));
            }
        }
    }
    Err(taken(&path))
}

fn unwritable(directory: &Path, error: io::Error) -> Error {
    Error::io(format_args!("cannot write in `{}`", directory.display()), error)
}

fn taken(path: &Path) -> Error {
    Error::invalid(format!(
        "another run is writing this file; wait for it, or if there is none remove `{}`",
        path.display()
    ))
}
