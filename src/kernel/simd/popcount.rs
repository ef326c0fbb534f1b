//! Counting live cells with carry-save adders, which need few of the costly bit counts.

use super::adders::Sum;
use super::vector::{MAX_WORDS, Vector};

/// A running count of the set bits in many vectors.
///
/// Each bit position has a three-bit counter, which logic gates update. Only the carries out of
/// those counters are counted bit by bit, and that is one vector for every eight added.
pub(in crate::kernel) struct Popcount<V> {
    /// The three low bits of a count at each bit position.
    planes: [V; 3],
    /// For each lane, how many times such a count has overflowed.
    eights: [u64; MAX_WORDS],
}

impl<V: Vector> Popcount<V> {
    #[inline(always)]
    pub fn new(zero: V) -> Self {
        Self { planes: [zero; 3], eights: [0; MAX_WORDS] }
    }

    #[inline(always)]
    pub fn add(&mut self, vectors: [V; 8]) {
        count_into(&mut self.eights, add_eight(&mut self.planes, vectors), 0);
    }

    /// Adds the cells of a row that are set in their column's mask, and in the `row_mask`.
    #[inline(always)]
    pub fn add_row(&mut self, cells: &[V], masks: &[V], row_mask: V) {
        let (whole, rest) = cells.as_chunks::<8>();
        let (whole_masks, rest_masks) = masks.as_chunks::<8>();
        for (cells, masks) in whole.iter().zip(whole_masks) {
            let mut eight = *masks;
            for (counted, cell) in eight.iter_mut().zip(cells) {
                *counted = *counted & *cell & row_mask;
            }
            self.add(eight);
        }
        if !rest.is_empty() {
            let mut eight = [row_mask.splat(0); 8];
            for (at, counted) in eight.iter_mut().enumerate() {
                if let (Some(cell), Some(&mask)) = (rest.get(at), rest_masks.get(at)) {
                    *counted = mask & *cell & row_mask;
                }
            }
            self.add(eight);
        }
    }

    /// Likewise, for the cells that were dead `before`. That row then becomes a copy of this one.
    #[inline(always)]
    pub fn add_births(&mut self, cells: &[V], before: &mut [V], masks: &[V], row_mask: V) {
        let (whole, rest) = cells.as_chunks::<8>();
        let (whole_before, rest_before) = before.as_chunks_mut::<8>();
        let (whole_masks, rest_masks) = masks.as_chunks::<8>();
        for ((cells, before), masks) in whole.iter().zip(whole_before).zip(whole_masks) {
            let mut eight = *masks;
            for ((counted, &cell), before) in eight.iter_mut().zip(cells).zip(before) {
                *counted = *counted & cell.and_not(std::mem::replace(before, cell)) & row_mask;
            }
            self.add(eight);
        }
        if !rest.is_empty() {
            let mut eight = [row_mask.splat(0); 8];
            for (at, counted) in eight.iter_mut().enumerate() {
                if let (Some(&cell), Some(before), Some(&mask)) =
                    (rest.get(at), rest_before.get_mut(at), rest_masks.get(at))
                {
                    *counted = mask & cell.and_not(std::mem::replace(before, cell)) & row_mask;
                }
            }
            self.add(eight);
        }
    }

    #[inline(always)]
    pub fn total(self) -> u64 {
        let mut counts = self.eights.map(|count| 8 * count);
        for (weight, plane) in self.planes.into_iter().enumerate() {
            count_into(&mut counts, plane, weight);
        }
        counts[..V::WORDS].iter().sum()
    }
}

/// Adds eight vectors to the three `planes` of a count at each bit position, and returns the carry.
#[inline(always)]
pub(in crate::kernel) fn add_eight<V: Vector>(
    planes: &mut [V; 3],
    [a, b, c, d, e, f, g, h]: [V; 8],
) -> V {
    let [ones, twos, fours] = planes;
    let pairs = [carry(ones, a, b), carry(ones, c, d), carry(ones, e, f), carry(ones, g, h)];
    let quads = [carry(twos, pairs[0], pairs[1]), carry(twos, pairs[2], pairs[3])];
    carry(fours, quads[0], quads[1])
}

/// Adds two vectors to a plane, and returns the carry.
#[inline(always)]
fn carry<V: Vector>(plane: &mut V, a: V, b: V) -> V {
    let sum = Sum::of(*plane, a, b);
    *plane = sum.ones;
    sum.twos
}

#[inline(always)]
fn count_into<V: Vector>(counts: &mut [u64; MAX_WORDS], vector: V, weight: usize) {
    let words = vector.to_words();
    for lane in 0..V::WORDS {
        counts[lane] += u64::from(words[lane].count_ones()) << weight;
    }
}
