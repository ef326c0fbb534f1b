//! Working memory that any back end can treat as vectors.

use super::vector::MAX_WORDS;

/// Zeroed words that start on a 64-byte boundary.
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
    pub fn words(&mut self) -> &mut [u64] {
        &mut self.padded[self.start..][..self.len]
    }
}
