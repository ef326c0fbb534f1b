//! Replacing a file by renaming: whether it will be allowed, and where the new contents go if not.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Seek};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use super::disk::{directory_of, is_at, sync};
use super::permissions::{Access, PRIVATE};
use crate::error::{Error, Remedy, Result};

const STICKY: u32 = 0o1000;

/// Fails if the system is known to refuse a rename over `target`.
pub(super) fn check(target: &Path) -> Result<()> {
    let user = rustix::process::geteuid().as_raw();
    let directory = directory_of(target);
    let cause = match (fs::metadata(target), fs::metadata(directory)) {
        (Ok(old), Ok(parent)) if is_protected(user, old.uid(), parent.uid(), parent.mode()) => {
            Some("it is another user's, in a sticky directory")
        }
        #[cfg(target_os = "linux")]
        _ => forbidding_attribute(target, directory),
        #[cfg(not(target_os = "linux"))]
        _ => None,
    };
    let Some(cause) = cause else { return Ok(()) };
    let error = Error::invalid(format!("it cannot be replaced: {cause}"));
    Err(error.with_remedy(Remedy::WriteElsewhere))
}

/// In a sticky directory only root, the directory's owner and the file's may replace a file.
fn is_protected(user: u32, owner: u32, directory_owner: u32, directory_mode: u32) -> bool {
    directory_mode & STICKY != 0 && ![0, owner, directory_owner].contains(&user)
}

#[cfg(target_os = "linux")]
fn forbidding_attribute(target: &Path, directory: &Path) -> Option<&'static str> {
    use rustix::fs::{AtFlags, CWD, StatxAttributes, StatxFlags, statx};

    let has = |path, attribute| {
        let status = statx(CWD, path, AtFlags::empty(), StatxFlags::empty());
        status.is_ok_and(|status| status.stx_attributes.contains(attribute))
    };
    if has(target, StatxAttributes::MOUNT_ROOT) {
        Some("it is a mount point, as when a container is given the file and not its directory")
    } else if has(target, StatxAttributes::APPEND) || has(directory, StatxAttributes::APPEND) {
        Some("it or its directory is append-only")
    } else {
        None
    }
}

/// Keeps the finished `file`, last seen at `path`, that could not become `target`. It goes beside the
/// target, or else to the current or the temporary directory, and `error` then says where.
pub(crate) fn keep(file: &File, path: &Path, target: &Path, error: Error) -> Error {
    let [beside, elsewhere @ ..] = kept_paths(target);
    let is_there = is_at(file, path);
    // Neither of these takes any more disk space.
    if is_there && fs::rename(path, &beside).or_else(|_| fs::hard_link(path, &beside)).is_ok() {
        return error.with_kept_file(beside);
    }
    for copy in [beside].into_iter().chain(elsewhere) {
        if copy_to(file, &copy).is_ok() {
            return error.with_kept_file(copy);
        }
    }
    if is_there { error.with_kept_file(path.into()) } else { error }
}

/// The places for a file that cannot become `target`: beside it, in the current directory and in the
/// temporary one. The new name ends as the target's does, and so names the same format.
pub(crate) fn kept_paths(target: &Path) -> [PathBuf; 3] {
    let name = target.file_name().unwrap_or_default().to_string_lossy();
    let start = name.char_indices().rev().nth(47).map_or(0, |(index, _)| index);
    let name = format!("kept-{:08x}-{}", RandomState::new().hash_one(()) as u32, &name[start..]);
    [directory_of(target).join(&name), PathBuf::from(&name), std::env::temp_dir().join(&name)]
}

/// The names `PATH.suffix`, `PATH.suffix-2` and so on without end.
pub(crate) fn numbered_siblings(path: &Path, suffix: &str) -> impl Iterator<Item = PathBuf> {
    let mut name = path.file_name().unwrap_or_default().to_owned();
    // A name may have 255 bytes, so the hash stands for the rest of a long one.
    if name.len() > 200 {
        let hash = crc32fast::hash(name.as_encoded_bytes());
        name = format!("{:.48}-{hash:08x}", name.to_string_lossy()).into();
    }
    (1u64..).map(move |number| {
        let mut name = name.clone();
        name.push(if number == 1 { format!(".{suffix}") } else { format!(".{suffix}-{number}") });
        path.with_file_name(name)
    })
}

fn copy_to(file: &File, path: &Path) -> io::Result<()> {
    let copy = File::options().write(true).create_new(true).mode(PRIVATE).open(path)?;
    copy_file(file, &copy).inspect_err(|_| {
        let _ = fs::remove_file(path);
    })
}

/// Copies the contents and the permissions, and syncs them.
pub(super) fn copy_file(mut from: &File, mut to: &File) -> io::Result<()> {
    from.rewind()?;
    io::copy(&mut from, &mut to)?;
    if let Some(access) = Access::of(from) {
        access.give_to(to);
    }
    sync(to)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sticky_directory_protects_only_the_files_of_others() {
        assert!(is_protected(5, 6, 7, 0o1777));
        assert!(!is_protected(5, 6, 7, 0o777));
        assert!([0, 6, 7].iter().all(|&user| !is_protected(user, 6, 7, 0o1777)));
    }
}
