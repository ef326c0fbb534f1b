//! Who may use a file that takes another's place: never anyone who could not use that one.

use std::fs::{self, File, Metadata, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;

/// The mode of a file that only its owner may read and write.
pub(super) const PRIVATE: u32 = 0o600;

/// The mode with which to create the file that will replace `target`. Its group may not be the
/// target's, so it stays private until it [inherits](Access::give_to).
pub(super) fn initial_mode(target: &Path) -> u32 {
    match fs::metadata(target) {
        Ok(old) if old.uid() == rustix::process::geteuid().as_raw() => old.mode() & PRIVATE,
        Ok(_) => PRIVATE,
        Err(_) => 0o666,
    }
}

/// A file's owner, group, mode and access control list.
pub(super) struct Access {
    metadata: Metadata,
    list: Option<acl::List>,
}

impl Access {
    /// `None` unless there is a regular file at `path`.
    pub fn at(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok().filter(Metadata::is_file)?;
        Some(Self { metadata, list: acl::at(path) })
    }

    pub fn of(file: &File) -> Option<Self> {
        Some(Self { metadata: file.metadata().ok()?, list: acl::of(file) })
    }

    /// Gives it to `file`, as far as this user may, and otherwise gives less. Not every file system
    /// has permissions, and they are no reason to lose the contents.
    pub fn give_to(&self, file: &File) {
        let _ = fchown(file, None, Some(self.metadata.gid()));
        let is_same_group = file.metadata().is_ok_and(|new| new.gid() == self.metadata.gid());
        // The directory may have given the new file a list that the old one does not have.
        acl::remove(file);
        let mode = self.metadata.mode();
        let mode = match &self.list {
            Some(list) if is_same_group && acl::set(file, list) => mode,
            // With a list, the group's bits are a mask, and anyone may have been shut out by name.
            Some(_) => mode & 0o700,
            None if is_same_group => mode,
            None => mode_for_another_group(mode),
        };
        let _ = file.set_permissions(Permissions::from_mode(mode));
        let _ = fchown(file, Some(self.metadata.uid()), None);
    }
}

/// Users pass between the group and the others, so each of the two gets what both had.
fn mode_for_another_group(mode: u32) -> u32 {
    let common = mode >> 3 & mode & 0o7;
    mode & 0o700 | common << 3 | common
}

/// Linux keeps a list in an extended attribute. See acl(5) and nfs4_acl(5).
#[cfg(target_os = "linux")]
mod acl {
    use std::fs::File;
    use std::path::Path;

    use rustix::fs::{XattrFlags, fgetxattr, fremovexattr, fsetxattr, getxattr};

    const POSIX: &str = "system.posix_acl_access";
    const NFS4: &str = "system.nfs4_acl";
    /// `XATTR_SIZE_MAX`.
    const LONGEST: usize = 1 << 16;

    /// The attribute's name and value.
    pub struct List(&'static str, Vec<u8>);

    fn read(get: impl Fn(&str, &mut [u8]) -> rustix::io::Result<usize>) -> Option<List> {
        let name = [POSIX, NFS4].into_iter().find(|name| get(name, &mut []).is_ok())?;
        let mut value = vec![0; LONGEST];
        // A list that cannot be read stays empty, and so cannot be set.
        let length = get(name, &mut value).unwrap_or(0);
        value.truncate(length);
        Some(List(name, value))
    }

    pub fn at(path: &Path) -> Option<List> {
        read(|name, value| getxattr(path, name, value))
    }

    pub fn of(file: &File) -> Option<List> {
        read(|name, value| fgetxattr(file, name, value))
    }

    pub fn set(file: &File, List(name, value): &List) -> bool {
        !value.is_empty() && fsetxattr(file, *name, value, XattrFlags::empty()).is_ok()
    }

    pub fn remove(file: &File) {
        let _there_may_be_none = fremovexattr(file, POSIX);
    }
}

/// On macOS a list does not change what the mode means.
#[cfg(not(target_os = "linux"))]
mod acl {
    use std::fs::File;
    use std::path::Path;

    pub enum List {}

    pub fn at(_: &Path) -> Option<List> {
        None
    }

    pub fn of(_: &File) -> Option<List> {
        None
    }

    pub fn set(_: &File, list: &List) -> bool {
        match *list {}
    }

    pub fn remove(_: &File) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_of_group_gives_nobody_more() {
        assert_eq!([0o640, 0o664, 0o604].map(mode_for_another_group), [0o600, 0o644, 0o600]);
    }
}
