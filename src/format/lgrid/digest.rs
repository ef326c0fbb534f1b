//! What is checked of a `.lgrid`'s data. Pieces are digested apart, and then joined in order.

use bytemuck::cast_slice;
use crc32fast::Hasher;

use crate::cells::{Board, row_ends};
use crate::error::{Error, Result};
use crate::geometry::Size;
use crate::system::{Activity, Ranks, Reporter};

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

    /// It is wrong if the `reporter` has been cancelled.
    pub fn of_board(board: &Board, reporter: &Reporter) -> Self {
        let merge = |mut first: Self, second: Self| {
            first.append(&second);
            first
        };
        let of_piece = |start, words: &[u64]| {
            let advanced = reporter.advance(board.fraction(words), 0);
            advanced.map(|()| Self::of_rows(board.size(), start, words)).unwrap_or_default()
        };
        board.summarise(of_piece, merge)
    }

    /// Like [`of_board`](Self::of_board), as a part of a job.
    pub fn checking(board: &Board, reporter: &Reporter) -> Result<Self> {
        reporter.during(Activity::Checking, || {
            let digest = Self::of_board(board, reporter);
            reporter.check().map(|()| digest)
        })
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
        self.update_bytes(cast_slice(words));
    }

    pub fn update_bytes(&mut self, bytes: &[u8]) {
        self.crc.update(bytes);
        self.length += bytes.len() as u64;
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
