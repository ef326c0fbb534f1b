//! Where the integers for the cells of a row are.

use crate::rule::Larger;

/// A row of integers is a line for each of their bits, and each line has padding at both ends. All
/// places are in bytes.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub bits: usize,
    pub range: usize,
    /// The words of a packed row, and so of a line.
    pub words: usize,
    padding: usize,
}

impl Grid {
    pub fn new(rule: &Larger, words: usize, lanes: usize) -> Self {
        let bits = (rule.cells() + 1).ilog2() as usize + 1;
        let range = rule.range as usize;
        // The last vector that is needed may reach past the row.
        let padding = ((range + 1).div_ceil(64) + 1 + lanes).next_multiple_of(lanes);
        Self { bits: bits.next_power_of_two().max(8), range, words, padding: 8 * padding }
    }

    /// From one line to the next.
    #[inline(always)]
    pub fn pitch(self) -> usize {
        8 * self.words + self.padding
    }

    /// The words of so many `lines`, which share the padding between them.
    pub fn words_of(self, lines: usize) -> usize {
        (lines * self.pitch() + self.padding) / 8
    }

    /// The start of a `line`, moved right by so many `integers`.
    #[inline(always)]
    pub fn start(self, line: usize, integers: isize) -> usize {
        (self.padding + line * self.pitch())
            .wrapping_add_signed(integers * (self.bits / 8) as isize)
    }

    /// The place of the integer for the cell `x` in the first row. The cell may be off it by a range.
    #[inline(always)]
    pub fn place(self, x: isize) -> usize {
        self.start(x as usize & (self.bits - 1), x >> self.bits.trailing_zeros())
    }
}

/// A word with the low bits of `value` in each integer.
#[inline(always)]
pub(super) fn repeated<const BITS: usize>(value: u32) -> u64 {
    let mask = u64::MAX >> (64 - BITS);
    (u64::from(value) & mask) * (u64::MAX / mask)
}
