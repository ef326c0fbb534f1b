//! A small rectangle of cells that is quick to read and change at any place.

use super::{Rect, bits};

/// How many cells [`Bitmap::word`] gives at least.
pub(crate) const WORD_CELLS: usize = 56;
/// A word may start this far outside the area.
const BORDER: u64 = 8;

/// Packed rows with a dead border. Where x is a multiple of 8, a byte starts.
#[derive(Default)]
pub(crate) struct Bitmap {
    /// The corner of the border.
    left: i64,
    top: i64,
    stride: usize,
    bytes: Vec<u8>,
}

impl Bitmap {
    /// Makes it the dead cells of `area`.
    pub fn reset(&mut self, area: Rect) {
        let whole = area.grown(BORDER);
        self.left = whole.x & !7;
        self.top = whole.y;
        self.stride = (whole.right().abs_diff(self.left) as usize).div_ceil(8) + size_of::<u64>();
        self.bytes.clear();
        self.bytes.resize(self.stride * whole.height as usize, 0);
    }

    #[inline(always)]
    fn index(&self, x: i64, y: i64) -> usize {
        (y - self.top) as usize * self.stride + (x - self.left) as usize / 8
    }

    /// The cells from (`x`, `y`) on: all 64 if `x` is a multiple of 8, and else [`WORD_CELLS`].
    #[inline(always)]
    pub fn word(&self, x: i64, y: i64) -> u64 {
        let start = self.index(x, y);
        bytemuck::pod_read_unaligned::<u64>(&self.bytes[start..start + 8]) >> (x & 7)
    }

    /// Replaces the 64 cells from (`x`, `y`) on. `x` is a multiple of 8.
    #[inline(always)]
    pub fn set_word(&mut self, x: i64, y: i64, word: u64) {
        let start = self.index(x, y);
        self.bytes[start..start + 8].copy_from_slice(&word.to_le_bytes());
    }

    /// Flips the cells of `word`, which are as many as [`word`](Self::word) gives.
    #[inline(always)]
    pub fn flip(&mut self, x: i64, y: i64, word: u64) {
        let start = self.index(x, y);
        let bytes = &mut self.bytes[start..start + 8];
        let flipped = bytemuck::pod_read_unaligned::<u64>(bytes) ^ word << (x & 7);
        bytes.copy_from_slice(&flipped.to_le_bytes());
    }

    /// Flips those cells that are in `area`, of some `words` that are rows from (`x`, `y`) down.
    #[inline]
    pub fn flip_rows(&mut self, x: i64, y: i64, words: &[u64], area: Rect) {
        let rows = Rect { x, y, width: 64, height: words.len() as u64 };
        let Some(part) = rows.intersection(area) else { return };
        let words = &words[(part.y - y) as usize..][..part.height as usize];
        let step = if part.x & 7 == 0 { 64 } else { WORD_CELLS };
        for left in (part.x..part.right()).step_by(step) {
            let columns = part.columns(left) & bits::low_bits(step);
            for (y, word) in (part.y..).zip(words) {
                self.flip(left, y, word >> (left - x) & columns);
            }
        }
    }

    /// Whether an `area` has no live cells.
    #[inline]
    pub fn is_dead(&self, area: Rect) -> bool {
        (area.x..area.right()).step_by(WORD_CELLS).all(|x| {
            let any = (area.y..area.bottom()).fold(0, |any, y| any | self.word(x, y));
            any & area.columns(x) & bits::low_bits(WORD_CELLS) == 0
        })
    }

    /// The x and y of the live cells of an `area`.
    pub fn cells(&self, area: Rect) -> impl Iterator<Item = (i64, i64)> {
        (area.x..area.right()).step_by(WORD_CELLS).flat_map(move |x| {
            let columns = area.columns(x) & bits::low_bits(WORD_CELLS);
            let row = move |y| {
                bits::ones(self.word(x, y) & columns).map(move |bit| (x + i64::from(bit), y))
            };
            (area.y..area.bottom()).flat_map(row)
        })
    }

    /// Kills the cells of an `area`, and some beside it.
    pub fn clear(&mut self, area: Rect) {
        for y in area.y..area.bottom() {
            let row = self.index(area.x, y)..=self.index(area.right(), y);
            self.bytes[row].fill(0);
        }
    }
}
