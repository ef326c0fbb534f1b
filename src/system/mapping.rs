//! Memory maps as slices of words, and the paging that keeps a mapped file within a budget.
//!
//! A map holds the right words only while nothing else changes its file. lifegrid never writes to a
//! file that has its final name (it renames a new one over it), but another program can. So whatever
//! is made from mapped words counts only once [`Mapping::check`] has passed.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use memmap2::{Advice, MmapOptions, MmapRaw, UncheckedAdvice};

use super::Stamp;
use super::faults::FaultGuard;
use super::fork::Process;
use crate::error::{Error, ErrorKind, Result};

/// Pages come and go in pieces of this size, which is that of the largest page-cache folio.
pub(crate) const GRANULE: usize = 2 << 20;

/// Words in anonymous memory or in a file.
pub(crate) struct Mapping {
    /// It comes first, so that its guard is dropped before the map.
    backing: Option<Box<Backing>>,
    map: MmapRaw,
    /// The bytes before the words.
    offset: usize,
}

/// The file behind a map.
struct Backing {
    file: File,
    /// For messages.
    path: PathBuf,
    guard: FaultGuard,
    /// Until the file is saved this process goes on changing it, so no forked child may use it.
    owner: Process,
    /// Its final name and state, from when it has them. The words are then read-only.
    saved: OnceLock<(PathBuf, Stamp)>,
}

impl Mapping {
    /// Zeroed memory, in huge pages where the system has them.
    pub fn anonymous(words: usize) -> io::Result<Self> {
        let map = MmapRaw::from(MmapOptions::new().len(words * 8).map_anon()?);
        #[cfg(target_os = "linux")]
        let _ = map.advise(Advice::HugePage);
        Ok(Self { backing: None, map, offset: 0 })
    }

    /// Changes the length of anonymous memory, in whole pages. Any new words are zero.
    pub fn resize(&mut self, words: usize) -> io::Result<()> {
        assert!(!self.is_file());
        #[cfg(target_os = "linux")]
        // SAFETY: the map is anonymous, so all of it is backed, and the borrow is exclusive.
        return unsafe { self.map.remap(words * 8, memmap2::RemapOptions::new().may_move(true)) };
        #[cfg(not(target_os = "linux"))]
        {
            let mut resized = Self::anonymous(words)?;
            let kept = words.min(self.words().len());
            resized.words_mut().0[..kept].copy_from_slice(&self.words()[..kept]);
            *self = resized;
            Ok(())
        }
    }

    /// The `words` words that follow `offset` bytes, a multiple of 8, in a file that has them all.
    /// Unless they are `writable`, the file must stay as it is now.
    pub fn of_file(
        file: &File,
        path: &Path,
        offset: usize,
        words: usize,
        writable: bool,
    ) -> io::Result<Self> {
        assert!(offset.is_multiple_of(8));
        let file = file.try_clone()?;
        let saved =
            if writable { OnceLock::new() } else { (path.to_owned(), Stamp::of(&file)?).into() };
        let mut options = MmapOptions::new();
        options.len(offset + words * 8);
        let map = if writable { options.map_raw(&file) } else { options.map_raw_read_only(&file) }?;
        // Linux then reads a whole granule a fault, and the next one in the background. Asking for
        // more with `WillNeed` is slower, because that fills the cache with small pages.
        #[cfg(target_os = "linux")]
        let _ = map.advise(Advice::HugePage);
        let guard = FaultGuard::new(&map, writable);
        let owner = Process::this();
        let backing = Box::new(Backing { file, path: path.into(), guard, owner, saved });
        Ok(Self { backing: Some(backing), map, offset })
    }

    pub fn offset(&self) -> usize {
        self.offset
    }

    #[inline]
    pub fn is_writable(&self) -> bool {
        let is_working =
            |backing: &Backing| backing.saved.get().is_none() && backing.owner.is_this();
        self.backing.as_deref().is_none_or(is_working)
    }

    #[inline]
    pub fn is_file(&self) -> bool {
        self.backing.is_some()
    }

    fn exceeds_cache(&self) -> bool {
        self.map.len() as u64 > super::usable_memory() / 2
    }

    /// Writes the changed pages to the file, which is to be named `target`, and refuses changes from
    /// now on.
    pub fn freeze(&self, target: &Path) -> io::Result<()> {
        let Some(Backing { file, saved, .. }) = self.backing.as_deref() else { return Ok(()) };
        let stamp = Stamp::of(file)?.without_time();
        saved.get_or_init(|| (target.into(), stamp));
        self.map.flush()
    }

    /// Fails if any word that has been read or written so far may have been wrong.
    pub fn check(&self) -> Result<()> {
        let Some(Backing { file, path, guard, owner, saved }) = self.backing.as_deref() else {
            return Ok(());
        };
        let (path, cause) = match saved.get() {
            Some((path, stamp)) => {
                stamp.check(file).map_err(|error| error.in_file(path.display()))?;
                (path, "the file was cut short, or its disk failed, while it was in use")
            }
            None if !owner.is_this() => {
                return Err(Error::invalid(
                    "the board is in a working file of the process that this one was forked from; \
                    make or load it after the fork",
                ));
            }
            None => (path, "this working file was cut short, or its disk is full or has failed"),
        };
        if guard.has_faulted() {
            return Err(Error::new(ErrorKind::Io, cause).in_file(path.display()));
        }
        Ok(())
    }

    #[inline]
    fn raw_words(&self) -> *mut [u64] {
        let start = self.map.as_mut_ptr().wrapping_add(self.offset).cast::<u64>();
        std::ptr::slice_from_raw_parts_mut(start, (self.map.len() - self.offset) / 8)
    }

    #[inline]
    pub fn words(&self) -> &[u64] {
        // SAFETY: the words are aligned and within the map, which outlives the borrow. Only
        // `words_mut` writes to them, under an exclusive borrow.
        unsafe { &*self.raw_words() }
    }

    #[inline]
    pub fn words_mut(&mut self) -> (&mut [u64], Pager<'_>) {
        assert!(self.is_writable());
        // SAFETY: as in `words`. The borrow is exclusive, and a pager touches no word.
        (unsafe { &mut *self.raw_words() }, self.pager())
    }

    #[inline]
    pub fn pager(&self) -> Pager<'_> {
        Pager { mapping: self.is_file().then_some(self) }
    }
}

/// Moves the pages of a mapped file in and out of memory. It does nothing for other storage.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pager<'a> {
    mapping: Option<&'a Mapping>,
}

impl<'a> Pager<'a> {
    /// Starts a front-to-back visit of `words`.
    pub fn scan(self, words: Range<usize>) -> Scan<'a> {
        let offset = self.mapping.map_or(0, Mapping::offset);
        let start = (offset + words.start * 8) / GRANULE * GRANULE;
        Scan { pager: self, released: start, end: offset + words.end * 8 }
    }

    /// Whether the words are in a file that is too large for the page cache.
    pub fn exceeds_cache(self) -> bool {
        self.mapping.is_some_and(Mapping::exceeds_cache)
    }

    /// Runs `work`, while another thread reads `upcoming` words in if they must come from the disk.
    pub fn reading_ahead(self, upcoming: Range<usize>, work: impl FnOnce()) {
        let Some(mapping) =
            self.mapping.filter(|mapping| mapping.exceeds_cache() && !upcoming.is_empty())
        else {
            return work();
        };
        #[cfg(target_os = "linux")]
        let advice = Advice::PopulateRead;
        #[cfg(not(target_os = "linux"))]
        let advice = Advice::WillNeed;
        let start = mapping.offset + 8 * upcoming.start;
        std::thread::scope(|scope| {
            // Without this thread, or this advice, the pages still come in when they are touched.
            let read = || mapping.map.advise_range(advice, start, 8 * upcoming.len());
            let _ = std::thread::Builder::new().spawn_scoped(scope, read);
            work();
        });
    }

    /// Removes every page from the resident set, for visits that keep to no order.
    pub fn release_all(self) {
        self.release(0..usize::MAX);
    }

    /// Removes pages from the resident set. All advice is a hint, so failures are ignored.
    fn release(self, bytes: Range<usize>) {
        let Some(mapping) = self.mapping else { return };
        let len = bytes.end.min(mapping.map.len()).saturating_sub(bytes.start);
        if len == 0 {
            return;
        }
        let advice = match mapping.backing.as_deref() {
            #[cfg(target_os = "linux")]
            Some(backing) if backing.guard.is_shared_memory() => UncheckedAdvice::Remove,
            _ => UncheckedAdvice::DontNeed,
        };
        // SAFETY: the map is a shared one of a file, so the pages come back with the same contents.
        // After a fault they come back as zeros, and their contents count for nothing.
        let _ = unsafe { mapping.map.unchecked_advise_range(advice, bytes.start, len) };
        #[cfg(target_os = "linux")]
        if mapping.exceeds_cache()
            && let Some(Backing { file, .. }) = mapping.backing.as_deref()
        {
            // The page cache cannot keep this file, so start writing dirty pages back now, and
            // drop clean ones.
            let len = std::num::NonZeroU64::new(len as u64);
            let _ =
                rustix::fs::fadvise(file, bytes.start as u64, len, rustix::fs::Advice::DontNeed);
        }
    }
}

/// A visit to a range of words, which keeps only a few pages of them resident.
pub(crate) struct Scan<'a> {
    pager: Pager<'a>,
    released: usize,
    end: usize,
}

impl Scan<'_> {
    /// The most that a scan keeps resident, besides the words in use.
    pub const RESIDENT_BYTES: usize = 2 * GRANULE;

    /// Declares that the words before `word` are done with.
    #[inline]
    pub fn reach(&mut self, word: usize) {
        let Some(mapping) = self.pager.mapping else { return };
        let here = (mapping.offset + word * 8) / GRANULE * GRANULE;
        if here > self.released {
            self.pager.release(self.released..here);
            self.released = here;
        }
    }
}

impl Drop for Scan<'_> {
    fn drop(&mut self) {
        self.pager.release(self.released..self.end.next_multiple_of(GRANULE));
    }
}
