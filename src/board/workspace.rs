//! The memory, the directory and the processes that a universe may use.

use std::path::{Path, PathBuf};

use super::Size;
use crate::error::Result;
use crate::system::{Ranks, Temporary, usable_memory};

/// How much memory a universe may use, and where it works on disk when that is too little.
#[derive(Clone, Debug, Default)]
pub struct Workspace {
    memory: Option<u64>,
    directory: Option<PathBuf>,
    pub(crate) ranks: Ranks,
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

    /// Spreads boards over these ranks. The budget is each rank's own, and its band of rows must
    /// fit in three quarters of it.
    #[must_use]
    pub fn ranks(mut self, ranks: Ranks) -> Self {
        self.ranks = ranks;
        self
    }

    /// The workspace of each of `sharers` universes that must all fit in this one's budget.
    #[must_use]
    pub fn shared_among(self, sharers: u64) -> Self {
        let share = self.budget() / sharers.max(1);
        self.memory(share)
    }

    /// The same budget and directory, for a universe that is all in this process.
    pub(crate) fn local(&self) -> Self {
        self.clone().ranks(Ranks::default())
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
