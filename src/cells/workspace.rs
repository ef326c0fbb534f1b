//! The memory, the directory and the processes that a universe may use.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result, bytes};
use crate::geometry::Size;
use crate::system::{
    AddressSpace, Monitor, Ranks, Reporter, Temporary, usable_address_space, usable_memory,
};

/// The address space that must be left beside a board, for the least working memory and buffers.
const HEADROOM: u128 = 24 << 20;
/// The address space of the program itself, with the most working memory for a small board.
const PROGRAM_ADDRESSES: u128 = 128 << 20;
/// The address space that a thread reserves if it can: its stack, and a heap of glibc's.
const THREAD_ADDRESSES: u128 = 66 << 20;
/// The threads outside the pool, which wait for signals, report progress and read ahead.
const OTHER_THREADS: usize = 3;
/// Each thread that scans a mapped board keeps a few megabytes resident.
const BUDGET_PER_SCANNER: u64 = 64 << 20;
pub(super) const LEAST_SCANNERS: usize = 4;

/// How much memory a universe may use, and where it works on disk when that is too little.
#[derive(Clone, Debug, Default)]
pub struct Workspace {
    memory: Option<u64>,
    /// How many universes share the budget, if several do.
    sharers: Option<u64>,
    directory: Option<PathBuf>,
    /// Whether that directory was there when it was set.
    directory_existed: bool,
    pub(crate) ranks: Ranks,
    pub(crate) reporter: Reporter,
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
        self.sharers = None;
        self
    }

    /// Sets the directory of the working file of a board that exceeds the budget. Saving such a
    /// board as `.lgrid` in the same directory takes no copy. If the directory is later removed,
    /// the current one takes its place.
    #[must_use]
    pub fn directory(mut self, directory: impl Into<PathBuf>) -> Self {
        self.directory_existed = self.directory.insert(directory.into()).is_dir();
        self
    }

    /// Spreads boards over these ranks. The budget is each rank's own, and its band of rows must
    /// fit in three quarters of it.
    #[must_use]
    pub fn ranks(mut self, ranks: Ranks) -> Self {
        self.ranks = ranks;
        self
    }

    /// Lets this `monitor` follow and cancel the loading and saving of its universes, and their other
    /// long jobs besides stepping.
    #[must_use]
    pub fn monitor(mut self, monitor: Monitor) -> Self {
        self.reporter = Reporter(Some(monitor));
        self
    }

    /// The workspace of each of `sharers` universes that must all fit in this one's budget.
    #[must_use]
    pub fn shared_among(mut self, sharers: u64) -> Self {
        self.sharers = Some(self.sharers().saturating_mul(sharers.max(1)));
        self
    }

    /// That of each plane of cells with so many `states`.
    pub(crate) fn for_planes(&self, states: u16) -> Self {
        self.clone().shared_among(super::plane_count(states) as u64)
    }

    fn sharers(&self) -> u64 {
        self.sharers.unwrap_or(1)
    }

    /// The same budget and directory, for a universe that is all in this process.
    pub(crate) fn local(&self) -> Self {
        self.clone().ranks(Ranks::default())
    }

    /// The memory budget in bytes, by which a caller can refuse a large result of its own.
    ///
    /// ```
    /// assert_eq!(lifegrid::Workspace::new().memory(6000).shared_among(2).budget(), 3000);
    /// ```
    pub fn budget(&self) -> u64 {
        self.share_of(|| usable_memory().min(usable_address_space()))
    }

    fn share_of(&self, usable: impl FnOnce() -> u64) -> u64 {
        self.memory.unwrap_or_else(|| usable() / 4 * 3) / self.sharers()
    }

    /// The most threads that may scan a board at once.
    pub(crate) fn scanners(&self) -> usize {
        LEAST_SCANNERS.max((self.budget() / BUDGET_PER_SCANNER) as usize)
    }

    pub(crate) fn working_file(&self) -> Result<Temporary> {
        let created = Temporary::create_in(self.working_directory());
        created.map_err(|error| error.with_context("it needs a working file"))
    }

    pub(crate) fn works_in(&self, directory: &Path) -> bool {
        self.working_directory().canonicalize().ok() == directory.canonicalize().ok()
    }

    fn working_directory(&self) -> &Path {
        let is_usable = |directory: &&Path| !self.directory_existed || directory.is_dir();
        self.directory.as_deref().filter(is_usable).unwrap_or(Path::new("."))
    }

    /// Whether a board stays in memory. It must leave a quarter of the budget for stepping.
    pub(crate) fn holds(&self, size: Size) -> bool {
        // A limit on the address space does not count here, since a mapped file takes no less.
        size.bytes() <= u128::from(self.share_of(usable_memory) / 4 * 3)
    }

    /// Whether a second board of `size` fits in memory beside the first.
    pub(crate) fn has_room_for_another(&self, size: Size) -> bool {
        self.clone().shared_among(2).holds(size) && self.check_address_space(size).is_ok()
    }

    /// Fails if `ulimit -v` leaves no room for one more board of `size`, in memory or mapped.
    pub(crate) fn check_address_space(&self, size: Size) -> Result<()> {
        let board = size.bytes();
        let is_short = |space: &AddressSpace| board + HEADROOM.min(board) > space.free().into();
        let Some(space) = AddressSpace::now().filter(is_short) else { return Ok(()) };
        // A pass from one file to the next has both mapped.
        let copies = if self.ranks.is_cluster() { 1 } else { self.sharers() };
        let boards = u128::from(copies) + u128::from(!self.holds(size));
        let threads = (rayon::current_num_threads() + OTHER_THREADS) as u128;
        let needed = (PROGRAM_ADDRESSES + threads * THREAD_ADDRESSES)
            .saturating_add(boards.saturating_mul(board))
            .max(u128::from(space.used) + board + HEADROOM)
            .saturating_add(board / 10);
        Err(Error::too_large(format!(
            "it needs up to {} of address space (`ulimit -v {}`), but the limit is {}",
            bytes(needed),
            needed.div_ceil(1024),
            bytes(space.limit)
        )))
    }
}
