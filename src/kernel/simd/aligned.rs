//! Working memory that any back end can treat as vectors.

use super::vector::MAX_WORDS;

/// Zeroed words that start on a 64-byte boundary.
#[derive(Default)]
pub(crate) struct Aligned {
    padded: Vec<u64>,
    start: usize,
    len: usize,
}

impl Aligned {
    pub fn zeroed(len: usize) -> Self {
        let padded = vec![0; len + MAX_WORDS];
        let start = (padded.as_ptr().addr() / 8).wrapping_neg() % MAX_WORDS;
        Self { padded, start, len }
    }

    #[inline]
    pub fn as_slice(&self) -> &[u64] {
        &self.padded[self.start..][..self.len]
    }

    #[inline]
    pub fn words(&mut self) -> &mut [u64] {
        &mut self.padded[self.start..][..self.len]
    }
}

/// A thread's memory for the values that a routine cannot keep in registers.
#[derive(Default)]
pub(crate) struct Scratch(Aligned);

impl Scratch {
    /// At least `len` words, whatever they hold.
    #[inline(always)]
    pub(in crate::kernel) fn words(&mut self, len: usize) -> &mut [u64] {
        if self.0.len < len {
            self.grow(len);
        }
        self.0.words()
    }

    #[cold]
    fn grow(&mut self, len: usize) {
        self.0 = Aligned::zeroed(len);
    }
}
