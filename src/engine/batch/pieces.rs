//! Converting between bytes and bits on several threads.

use rayon::prelude::*;

use crate::cells::{pack_states, unpack_states};
use crate::kernel::Backend;

/// Up to this many cells are converted on the caller's thread, and more in pieces of this many.
pub(super) const PIECE_CELLS: usize = 1 << 20;

/// The boards of `cells` each that make a piece, or the one that is cut into pieces.
fn boards_together(cells: usize) -> usize {
    (PIECE_CELLS / cells).max(1)
}

/// See [`Backend::pack`].
fn pack(bytes: &[u8], cells: usize, words: &mut [u64]) {
    let backend = Backend::default();
    let boards = boards_together(cells);
    if bytes.len() <= PIECE_CELLS {
        backend.pack(bytes, cells, words);
    } else if bytes.len() == cells {
        let pieces = bytes.par_chunks(PIECE_CELLS).zip(words.par_chunks_mut(PIECE_CELLS / 64));
        pieces.for_each(|(bytes, words)| backend.pack(bytes, bytes.len(), words));
    } else {
        let words = words.par_chunks_mut(boards * cells.div_ceil(64));
        bytes
            .par_chunks(boards * cells)
            .zip(words)
            .for_each(|(bytes, words)| pack(bytes, cells, words));
    }
}

/// The inverse of [`pack`].
fn unpack(words: &[u64], cells: usize, bytes: &mut [u8]) {
    let backend = Backend::default();
    let boards = boards_together(cells);
    if bytes.len() <= PIECE_CELLS {
        backend.unpack(words, cells, bytes, cells);
    } else if bytes.len() == cells {
        let pieces = bytes.par_chunks_mut(PIECE_CELLS).zip(words.par_chunks(PIECE_CELLS / 64));
        pieces.for_each(|(bytes, words)| backend.unpack(words, bytes.len(), bytes, bytes.len()));
    } else {
        let words = words.par_chunks(boards * cells.div_ceil(64));
        bytes
            .par_chunks_mut(boards * cells)
            .zip(words)
            .for_each(|(bytes, words)| unpack(words, cells, bytes));
    }
}

/// Like [`pack`], for boards that each have so many `planes`.
pub(super) fn pack_planes(bytes: &[u8], cells: usize, planes: usize, words: &mut [u64]) {
    if planes == 1 {
        return pack(bytes, cells, words);
    }
    let stride = cells.div_ceil(64);
    for (bytes, words) in bytes.chunks(cells).zip(words.chunks_mut(planes * stride)) {
        for (index, states) in bytes.chunks(64).enumerate() {
            let own = words[index..].iter_mut().step_by(stride);
            own.zip(pack_states(states, planes)).for_each(|(own, word)| *own = word);
        }
    }
}

/// The inverse of [`pack_planes`].
pub(super) fn unpack_planes(words: &[u64], cells: usize, planes: usize, bytes: &mut [u8]) {
    if planes == 1 {
        return unpack(words, cells, bytes);
    }
    let stride = cells.div_ceil(64);
    for (words, bytes) in words.chunks(planes * stride).zip(bytes.chunks_mut(cells)) {
        for (index, states) in bytes.chunks_mut(64).enumerate() {
            let own = std::array::from_fn(|plane| {
                words.get(plane * stride + index).copied().unwrap_or(0)
            });
            states.copy_from_slice(&unpack_states(&own)[..states.len()]);
        }
    }
}
