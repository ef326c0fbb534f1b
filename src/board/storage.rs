//! Where a board's words live: in memory if the budget allows, and otherwise in a mapped file.

use std::path::{Path, PathBuf};

use super::Size;
use crate::error::{Error, Result, bytes};
use crate::system::{Mapping, Pager, Temporary, usable_memory};

/// Room for a `.lgrid` header at the start of a working file, so that it can become an output.
pub(crate) const HEADER_ROOM: usize = 4096;

/// Boards from this size up get a map of their own, and so huge pages.
const HUGE_PAGE: u128 = 2 << 20;

/// How much memory a universe may use, and where it works on disk when that is too little.
#[derive(Clone, Debug, Default)]
pub struct Workspace {
    memory: Option<u64>,
    directory: Option<PathBuf>,
}

impl Workspace {
    /// Three quarters of the memory that the process may use, and the current directory.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the memory budget in bytes.
    #[must_use]
    pub fn memory(mut self, bytes: u64) -> Self {
        self.memory = Some(bytes);
        self
    }

    /// Sets the directory of the working file of a board that exceeds the budget. Saving such a
    /// board as `.lgrid` in the same directory takes no copy.
    #[must_use]
    pub fn directory(mut self, directory: impl Into<PathBuf>) -> Self {
        self.directory = Some(directory.into());
        self
    }

    /// The workspace of each of `copies` universes that must all fit in this one.
    pub(crate) fn shared_among(self, copies: u64) -> Self {
        Self { memory: Some(self.budget() / copies), ..self }
    }

    pub(crate) fn budget(&self) -> u64 {
        self.memory.unwrap_or_else(|| usable_memory() / 4 * 3)
    }

    pub(super) fn working_file(&self) -> Result<Temporary> {
        Temporary::create_in(self.working_directory())
    }

    pub(crate) fn works_in(&self, directory: &Path) -> bool {
        self.working_directory().canonicalize().ok() == directory.canonicalize().ok()
    }

    fn working_directory(&self) -> &Path {
        self.directory.as_deref().unwrap_or(Path::new("."))
    }

    /// Whether a board stays in memory. It must leave a quarter of the budget for stepping.
    pub(crate) fn holds(&self, size: Size) -> bool {
        size.bytes() <= u128::from(self.budget() / 4 * 3)
    }
}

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
            let cannot = |error| Error::io("cannot get the memory (try a lower --memory)", error);
            Mapping::anonymous(words).map(Self::Mapped).map_err(cannot)
        };
        storage.map_err(|error| error.at(format_args!("a {size} board of {}", bytes(size.bytes()))))
    }

    fn spilled(size: Size, workspace: &Workspace) -> Result<Self> {
        let temporary = workspace.working_file()?;
        temporary.allocate(HEADER_ROOM as u128 + size.bytes())?;
        Self::in_file(size, temporary)
    }

    /// Maps a working file that already has its full length.
    pub fn in_file(size: Size, temporary: Temporary) -> Result<Self> {
        let words = (size.bytes() / 8) as usize;
        let mapping = Mapping::of_file(temporary.file().try_clone()?, HEADER_ROOM, words, true);
        Ok(Self::Spilled(mapping.map_err(|error| Error::io("cannot map it", error))?, temporary))
    }

    pub fn mapping(&self) -> Option<&Mapping> {
        match self {
            Self::Heap(_) => None,
            Self::Mapped(mapping) | Self::Spilled(mapping, _) => Some(mapping),
        }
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
}
