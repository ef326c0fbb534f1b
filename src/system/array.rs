//! A growing array for large tables.
//!
//! A `Vec` would do, but for two things. Huge pages save most of such a table's page faults and
//! misses in the TLB, and a map can grow without a second copy of itself.

use std::alloc::{Layout, handle_alloc_error};
use std::io;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::{GRANULE, Mapping};

/// An array of up to this many words is on the heap.
const HEAP_WORDS: usize = 1 << 13;

/// Items that start as zeros. The size of one must divide, or be a multiple of, 8 bytes.
pub(crate) struct Array<T> {
    /// The words after the first `len` items are zero.
    storage: Storage,
    len: usize,
    items: PhantomData<T>,
}

enum Storage {
    Heap(Vec<u64>),
    Mapped(Mapping),
}

impl<T: Pod> Array<T> {
    pub fn zeroed(len: usize) -> Self {
        let mut array = Self { storage: Storage::Heap(Vec::new()), len: 0, items: PhantomData };
        array.grow(len);
        array
    }

    /// Adds zeros until there are at least `len` items.
    #[inline]
    pub fn grow(&mut self, len: usize) {
        if len * size_of::<T>() > 8 * self.storage.words().len() {
            self.reallocate(len);
        }
        self.len = self.len.max(len);
    }

    /// The items followed by at least `more` zeros, and the count of items. The caller adds one to
    /// that for each zero that it replaces, in order.
    #[inline]
    pub fn with_room(&mut self, more: usize) -> (&mut [T], &mut usize) {
        let len = self.len;
        self.grow(len + more);
        self.len = len;
        (cast_slice_mut(self.storage.words_mut()), &mut self.len)
    }

    /// Removes the items from `len` on, and gives their memory back.
    pub fn truncate(&mut self, len: usize) {
        self.reallocate(len);
        self.len = len;
        cast_slice_mut::<_, u8>(self.storage.words_mut())[len * size_of::<T>()..].fill(0);
    }

    /// Makes the room a little more than `len` items. Like a `Vec`, it aborts if there is none.
    #[cold]
    fn reallocate(&mut self, len: usize) {
        let bytes = len * size_of::<T>();
        let room = match bytes.next_power_of_two() {
            room if room <= 4 * GRANULE || room == bytes => room,
            _ => (bytes + bytes / 8).next_multiple_of(GRANULE),
        };
        let words = room.div_ceil(8);
        let resized = match &mut self.storage {
            Storage::Mapped(mapping) => mapping.resize(words.max(HEAP_WORDS)),
            Storage::Heap(old) if words <= HEAP_WORDS => {
                old.resize(words, 0);
                Ok(())
            }
            Storage::Heap(_) => Mapping::anonymous(words).map(|mut mapping| {
                let old = self.storage.words();
                mapping.words_mut().0[..old.len()].copy_from_slice(old);
                self.storage = Storage::Mapped(mapping);
            }),
        };
        if resized.is_err() {
            handle_alloc_error(Layout::array::<u64>(words).unwrap_or(Layout::new::<T>()));
        }
    }
}

impl Array<u64> {
    #[inline]
    pub fn extend(&mut self, words: &[u64]) {
        let (room, len) = self.with_room(words.len());
        room[*len..][..words.len()].copy_from_slice(words);
        *len += words.len();
    }

    /// Takes out a map of just its words, unless they are few and on the heap.
    pub fn take_mapping(&mut self) -> io::Result<Option<Mapping>> {
        match std::mem::replace(self, Self::zeroed(0)) {
            Self { storage: Storage::Mapped(mut mapping), len, .. } => {
                mapping.resize(len).map(|()| Some(mapping))
            }
            few => {
                *self = few;
                Ok(None)
            }
        }
    }
}

impl Storage {
    #[inline]
    fn words(&self) -> &[u64] {
        match self {
            Self::Heap(words) => words,
            Self::Mapped(mapping) => mapping.words(),
        }
    }

    #[inline]
    fn words_mut(&mut self) -> &mut [u64] {
        match self {
            Self::Heap(words) => words,
            Self::Mapped(mapping) => mapping.words_mut().0,
        }
    }
}

impl<T: Pod> Deref for Array<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &cast_slice(self.storage.words())[..self.len]
    }
}

impl<T: Pod> DerefMut for Array<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut cast_slice_mut(self.storage.words_mut())[..self.len]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_survive_growing_and_new_ones_are_zero() {
        let mut array = Array::<u32>::zeroed(0);
        for len in [1, 3, 1000, 20_000, 3_000_001, 5, 40_000, 17_001, 17_002, 2_500_000] {
            let kept = array.len().min(len);
            if len < array.len() {
                array.truncate(len)
            } else {
                array.grow(len)
            }
            assert_eq!(array.len(), len);
            assert!(array[..kept].iter().zip(1..).all(|(&item, place)| item == place));
            assert!(array[kept..].iter().all(|&item| item == 0));
            array.iter_mut().zip(1..).for_each(|(item, place)| *item = place);
        }
    }
}
