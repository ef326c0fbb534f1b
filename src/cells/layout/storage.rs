//! Where a board's words live: in memory if the budget allows, and otherwise in a mapped file.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use crate::cells::Workspace;
use crate::error::{Error, Remedy, Result, bytes};
use crate::geometry::Size;
use crate::system::{Mapping, Pager, Temporary};

/// Room for a `.lgrid` header at the start of a working file, so that it can become an output.
pub(crate) const HEADER_ROOM: usize = 4096;

/// Boards from this size up get a map of their own, and so huge pages.
const HUGE_PAGE: u128 = 2 << 20;

pub(in crate::cells) enum Storage {
    Heap(Vec<u64>),
    /// Anonymous memory, or an input file that is only read.
    Mapped(Mapping),
    /// A working file.
    Spilled(Mapping, Temporary),
}

impl Storage {
    pub fn zeroed(size: Size, workspace: &Workspace) -> Result<Self> {
        let words = (size.bytes() / 8) as usize;
        if !workspace.holds(size) {
            return Self::spilled(size, workspace).map_err(|error| about_board(error, size));
        }
        if size.bytes() < HUGE_PAGE {
            return Ok(Self::Heap(vec![0; words]));
        }
        let mapping = workspace.check_address_space(size).and_then(|()| {
            Mapping::anonymous(words).map_err(|error| {
                Error::io("cannot get the memory", error).with_remedy(Remedy::LowerMemory)
            })
        });
        mapping.map(Self::Mapped).map_err(|error| about_board(error, size))
    }

    fn spilled(size: Size, workspace: &Workspace) -> Result<Self> {
        let temporary = workspace.working_file()?;
        temporary.allocate(HEADER_ROOM as u128 + size.bytes())?;
        Self::in_working_file(size, temporary, workspace)
    }

    /// Maps a working file that already has its full length.
    pub fn in_working_file(
        size: Size,
        temporary: Temporary,
        workspace: &Workspace,
    ) -> Result<Self> {
        workspace.check_address_space(size)?;
        let mapping = map(temporary.file(), temporary.path(), HEADER_ROOM, size, true)?;
        Ok(Self::Spilled(mapping, temporary))
    }

    /// Maps the rows that follow `offset` bytes of a saved file, for reading only.
    pub fn in_saved_file(
        size: Size,
        file: &File,
        path: &Path,
        offset: usize,
        workspace: &Workspace,
    ) -> Result<Self> {
        workspace.check_address_space(size).map_err(|error| about_board(error, size))?;
        map(file, path, offset, size, false).map(Self::Mapped)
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

    /// See [`Mapping::check`].
    pub fn check(&self) -> Result<()> {
        self.mapping().map_or(Ok(()), Mapping::check)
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

    /// Puts `header` before the words in their working file, which can then be renamed to `target`
    /// to save them without a copy. They are read-only afterwards. Returns `None` if there is no
    /// unsaved working file beside `target`, or if the header does not fit.
    pub fn finish_working_file(
        &self,
        target: &Path,
        header: impl FnOnce() -> Result<Vec<u8>>,
    ) -> Result<Option<&Temporary>> {
        let Self::Spilled(mapping, working) = self else { return Ok(None) };
        if !mapping.is_writable() || !working.is_beside(target) {
            return Ok(None);
        }
        let header = header()?;
        if header.len() != HEADER_ROOM {
            return Ok(None);
        }
        mapping.check()?;
        working.file().write_all_at(&header, 0)?;
        mapping.freeze(target)?;
        Ok(Some(working))
    }
}

fn map(file: &File, path: &Path, offset: usize, size: Size, writable: bool) -> Result<Mapping> {
    let words = (size.bytes() / 8) as usize;
    Mapping::of_file(file, path, offset, words, writable)
        .map_err(|error| Error::io("cannot map it", error))
}

fn about_board(error: Error, size: Size) -> Error {
    error.at(format_args!("a {size} board of {}", bytes(size.bytes())))
}
