//! Where a board's words live: in memory if the budget allows, and otherwise in a mapped file.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

use super::{Size, Workspace};
use crate::error::{Error, Remedy, Result, bytes};
use crate::system::{Mapping, Pager, Temporary};

/// Room for a `.lgrid` header at the start of a working file, so that it can become an output.
pub(crate) const HEADER_ROOM: usize = 4096;

/// Boards from this size up get a map of their own, and so huge pages.
const HUGE_PAGE: u128 = 2 << 20;

pub(super) enum Storage {
    Heap(Vec<u64>),
    /// Anonymous memory, or an input file that is only read.
    Mapped(Mapping),
    /// A working file.
    Spilled(Mapping, Temporary),
}

impl Storage {
    pub fn zeroed(size: Size, workspace: &Workspace) -> Result<Self> {
        let words = (size.bytes() / 8) as usize;
        let storage = if !workspace.holds(size) {
            Self::spilled(size, workspace)
        } else if size.bytes() < HUGE_PAGE {
            Ok(Self::Heap(vec![0; words]))
        } else {
            Mapping::anonymous(words).map(Self::Mapped).map_err(|error| {
                Error::io("cannot get the memory", error).with_remedy(Remedy::LowerMemory)
            })
        };
        storage.map_err(|error| error.at(format_args!("a {size} board of {}", bytes(size.bytes()))))
    }

    fn spilled(size: Size, workspace: &Workspace) -> Result<Self> {
        let temporary = workspace.working_file()?;
        temporary.allocate(HEADER_ROOM as u128 + size.bytes())?;
        Self::in_working_file(size, temporary)
    }

    /// Maps a working file that already has its full length.
    pub fn in_working_file(size: Size, temporary: Temporary) -> Result<Self> {
        let mapping = map(temporary.file(), HEADER_ROOM, size, true)?;
        Ok(Self::Spilled(mapping, temporary))
    }

    /// Maps the rows that follow `offset` bytes of a saved file, for reading only.
    pub fn in_saved_file(size: Size, file: &File, offset: usize) -> Result<Self> {
        map(file, offset, size, false).map(Self::Mapped)
    }

    fn mapping(&self) -> Option<&Mapping> {
        match self {
            Self::Heap(_) => None,
            Self::Mapped(mapping) | Self::Spilled(mapping, _) => Some(mapping),
        }
    }

    pub fn is_writable(&self) -> bool {
        self.mapping().is_none_or(Mapping::is_writable)
    }

    pub fn is_file(&self) -> bool {
        self.mapping().is_some_and(Mapping::is_file)
    }

    pub fn pager(&self) -> Pager<'_> {
        self.mapping().map(Mapping::pager).unwrap_or_default()
    }

    pub fn words(&self) -> &[u64] {
        match self {
            Self::Heap(words) => words,
            Self::Mapped(mapping) | Self::Spilled(mapping, _) => mapping.words(),
        }
    }

    pub fn words_mut(&mut self) -> (&mut [u64], Pager<'_>) {
        match self {
            Self::Heap(words) => (words, Pager::default()),
            Self::Mapped(mapping) | Self::Spilled(mapping, _) => mapping.words_mut(),
        }
    }

    /// Saves the words without a copy, by putting `header` before them in their working file and
    /// renaming that to `target`. They are read-only afterwards. Returns false if there is no
    /// unsaved working file beside `target`, or if the header does not fit.
    pub fn rename_to(
        &self,
        target: &Path,
        header: impl FnOnce() -> Result<Vec<u8>>,
    ) -> Result<bool> {
        let Self::Spilled(mapping, working) = self else { return Ok(false) };
        if !mapping.is_writable() || !working.is_beside(target) {
            return Ok(false);
        }
        let header = header()?;
        if header.len() != HEADER_ROOM {
            return Ok(false);
        }
        working.file().write_all_at(&header, 0)?;
        mapping.freeze()?;
        match working.rename(target) {
            Ok(()) => Ok(true),
            // If someone has removed the working file, its contents can still be copied.
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
            Err(error) => Err(error.into()),
        }
    }
}

fn map(file: &File, offset: usize, size: Size, writable: bool) -> Result<Mapping> {
    let words = (size.bytes() / 8) as usize;
    Mapping::of_file(file.try_clone()?, offset, words, writable)
        .map_err(|error| Error::io("cannot map it", error))
}
