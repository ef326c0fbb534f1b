//! A row of vectors as a routine sees it.

use std::cell::Cell;

use bytemuck::Pod;

use super::stencil::Rows;
use crate::kernel::simd::vector::Vector;

/// A vector that may start at any word.
#[derive(Clone, Copy)]
#[repr(C, packed(8))]
struct Unaligned<V>(V);

/// Vectors that can be read and written through copies of this handle, with their two ghosts.
#[derive(Clone, Copy)]
pub(in crate::kernel) struct Row<'a, V>(&'a [Cell<Unaligned<V>>]);

impl<'a, V: Vector> Row<'a, V> {
    #[inline(always)]
    pub fn of_vectors(vectors: &'a [Cell<V>]) -> Self {
        // SAFETY: the two kinds of cell differ only in that the new one needs less alignment.
        Self(unsafe { std::slice::from_raw_parts(vectors.as_ptr().cast(), vectors.len()) })
    }

    /// The rows of `len` vectors that start at these indices.
    #[inline(always)]
    pub fn at_starts(vectors: &'a [Cell<V>], starts: &Rows<usize>, len: usize) -> Rows<Self> {
        let row = |index: usize| Self::of_vectors(&vectors[starts[index]..][..len]);
        [row(0), row(1), row(2), row(3), row(4), row(5)]
    }

    /// The first `len` vectors of `words`. The `_proof` shows that the CPU has such vectors.
    #[inline(always)]
    pub fn of_words(words: &'a [Cell<u64>], len: usize, _proof: V) -> Self {
        let words = &words[..len * V::WORDS];
        // SAFETY: the words are aligned well enough, stay borrowed, and are valid as either type.
        Self(unsafe { std::slice::from_raw_parts(words.as_ptr().cast(), len) })
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub fn part(self, start: usize, len: usize) -> Self {
        Self(&self.0[start..][..len])
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> V {
        self.0[index].get().0
    }

    #[inline(always)]
    pub fn set(self, index: usize, vector: V) {
        self.0[index].set(Unaligned(vector));
    }

    /// The vector that starts `offset` words after the one at `index`. That is less than a vector.
    #[inline(always)]
    pub fn across(self, index: usize, offset: usize) -> V {
        let offset = offset % V::WORDS;
        let covering = &self.0[index..=index + usize::from(offset > 0)];
        // SAFETY: the slice holds all those words, and nothing can write to the cells meanwhile.
        unsafe { covering.as_ptr().cast::<u64>().add(offset).cast::<V>().read_unaligned() }
    }

    /// The vector that starts at any `word`.
    #[inline(always)]
    pub fn at_word(self, word: usize) -> V {
        self.across(word / V::WORDS, word % V::WORDS)
    }

    /// The value at any `byte` of the row.
    #[inline(always)]
    pub fn read<T: Pod>(self, byte: usize) -> T {
        // SAFETY: the place is within the row, any bits are a `T`, and nothing writes meanwhile.
        unsafe { self.place::<T>(byte).read_unaligned() }
    }

    #[inline(always)]
    pub fn write<T: Pod>(self, byte: usize, value: T) {
        // SAFETY: the place is within the row's cells, and any bits are a vector.
        unsafe { self.place::<T>(byte).write_unaligned(value) }
    }

    #[inline(always)]
    pub fn at_byte(self, byte: usize) -> V {
        // SAFETY: as in `read`. The row's vectors prove that the CPU has them.
        unsafe { self.place::<V>(byte).read_unaligned() }
    }

    #[inline(always)]
    fn place<T>(self, byte: usize) -> *mut T {
        assert!(byte < size_of_val(self.0) && size_of::<T>() <= size_of_val(self.0) - byte);
        self.as_ptr().wrapping_byte_add(byte).cast()
    }

    /// A pointer through which all of the row may be written.
    #[inline(always)]
    pub fn as_ptr(self) -> *mut u64 {
        self.0.as_ptr().cast_mut().cast()
    }
}
