//! Between a byte a cell and a bit a cell, for boards that lie one after another.
//!
//! The bits of a board have no gaps between rows, and each board starts a new word.

use super::vector::Vector;
use crate::geometry::bits::word_at;
use crate::kernel::{Backend, Job};

impl Backend {
    /// Packs boards of `cells` bytes each. Every value but 0 is alive.
    pub(crate) fn pack(self, bytes: &[u8], cells: usize, words: &mut [u64]) {
        self.run(Pack { bytes, cells, words });
    }

    /// The inverse of [`pack`](Self::pack), which writes 0 and 1. The boards' bytes start `pitch`
    /// apart.
    pub(crate) fn unpack(self, words: &[u64], cells: usize, bytes: &mut [u8], pitch: usize) {
        self.run(Unpack { words, cells, bytes, pitch });
    }
}

struct Pack<'a> {
    bytes: &'a [u8],
    cells: usize,
    words: &'a mut [u64],
}

impl Job for Pack<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self, zero: V) {
        let Self { bytes, cells, words } = self;
        for (bytes, words) in bytes.chunks(cells).zip(words.chunks_mut(cells.div_ceil(64))) {
            let (whole, rest) = bytes.as_chunks();
            for (word, bytes) in words.iter_mut().zip(whole) {
                *word = zero.pack_bytes(bytes);
            }
            let Some(last) = words.get_mut(whole.len()) else { continue };
            *last = match bytes.last_chunk() {
                Some(end) => zero.pack_bytes(end) >> (64 - rest.len()),
                None => {
                    let mut padded = [0; 64];
                    padded[..rest.len()].copy_from_slice(rest);
                    zero.pack_bytes(&padded)
                }
            };
        }
    }
}

struct Unpack<'a> {
    words: &'a [u64],
    cells: usize,
    bytes: &'a mut [u8],
    pitch: usize,
}

impl Job for Unpack<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self, zero: V) {
        let Self { words, cells, bytes, pitch } = self;
        for (words, bytes) in words.chunks(cells.div_ceil(64)).zip(bytes.chunks_mut(pitch)) {
            let bytes = &mut bytes[..cells];
            for (&word, bytes) in words.iter().zip(bytes.as_chunks_mut().0) {
                zero.unpack_bytes(word, bytes);
            }
            match bytes.last_chunk_mut() {
                Some(_) if cells.is_multiple_of(64) => {}
                Some(end) => zero.unpack_bytes(word_at(words, cells - 64), end),
                None => {
                    let mut padded = [0; 64];
                    zero.unpack_bytes(words[0], &mut padded);
                    bytes.copy_from_slice(&padded[..cells]);
                }
            }
        }
    }
}
