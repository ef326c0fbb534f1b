//! What is checked of a `.lgrid`'s data. Pieces are digested apart, and then joined in order.

use bytemuck::cast_slice;
use crc32fast::Hasher;

use crate::cells::{Board, row_ends};
use crate::error::{Error, Result};
use crate::geometry::Size;
use crate::system::Ranks;

#[derive(Default)]
pub(super) struct Digest {
    crc: Hasher,
    /// In bytes.
    pub length: u64,
    /// Whether any bit past the board's width is set.
    stray_bits: bool,
}

impl Digest {
    /// Of `words` from word `start` of a board.
    pub fn of_rows(size: Size, start: usize, words: &[u64]) -> Self {
        let padding = !size.last_word_mask();
        let stray_bits =
            padding != 0 && row_ends(size, start, words.len()).any(|end| words[end] & padding != 0);
        let mut digest = Self { stray_bits, ..Self::default() };
        digest.update(words);
        digest
    }

    pub fn of_board(board: &Board) -> Self {
        let merge = |mut first: Self, second: Self| {
            first.append(&second);
            first
        };
        board.summarise(|start, words| Self::of_rows(board.size(), start, words), merge)
    }

    /// The digest of a whole board, from each rank's of its own rows. This is collective.
    pub fn over(&self, ranks: &Ranks) -> Self {
        let own = [self.checksum().into(), self.length, self.stray_bits.into()];
        let mut whole = Self::default();
        for [checksum, length, stray_bits] in ranks.gather(own) {
            let crc = Hasher::new_with_initial_len(checksum as u32, length);
            whole.append(&Self { crc, length, stray_bits: stray_bits == 1 });
        }
        whole
    }

    pub fn update(&mut self, words: &[u64]) {
        self.crc.update(cast_slice(words));
        self.length += 8 * words.len() as u64;
    }

    pub fn append(&mut self, next: &Self) {
        self.crc.combine(&next.crc);
        self.length += next.length;
        self.stray_bits |= next.stray_bits;
    }

    pub fn checksum(&self) -> u32 {
        self.crc.clone().finalize()
    }

    /// Checks the data against the `checksum` in its header.
    pub fn check(&self, checksum: u32) -> Result<()> {
        if self.checksum() != checksum {
            Err(Error::invalid("the cells are damaged: their checksum does not match"))
        } else if self.stray_bits {
            Err(Error::invalid("the cells are damaged: a row has bits set past the board's width"))
        } else {
            Ok(())
        }
    }
}
