//! From the cells that a rule would have alive to the next states.
//!
//! A cell is either *live*, or has an age from 1 up, or is dead. The ages are a bit-sliced counter.

use std::cell::Cell;

use crate::kernel::Vector;

type Row<'a, V> = &'a [Cell<V>];

/// Some rows of a panel, end to end, in the middle of a generation.
#[derive(Clone, Copy)]
pub(super) struct Cells<'a, V> {
    pub live: Row<'a, V>,
    /// What the rule makes of those, which becomes the next live cells.
    pub next: Row<'a, V>,
    /// A row for each bit of the ages, `pitch` vectors apart.
    pub ages: &'a [Cell<V>],
    pub pitch: usize,
}

/// The cells that keep their state, and those that then flip.
pub(super) type Masks<'a, V> = [&'a [V]; 2];

impl<'a, V: Vector> Cells<'a, V> {
    #[inline(always)]
    fn ages<const BITS: usize>(self) -> [Row<'a, V>; BITS] {
        let mut rows = [self.next; BITS];
        for (bit, row) in rows.iter_mut().enumerate() {
            *row = &self.ages[bit * self.pitch..][..self.next.len()];
        }
        rows
    }

    /// The cells of a `column` that have an age of so many `bits`.
    #[inline(always)]
    pub fn decaying(self, column: usize, bits: usize, mut cells: V) -> V {
        for bit in 0..bits {
            cells = cells | self.ages[bit * self.pitch + column].get();
        }
        cells
    }

    /// With three states, a cell decays for one generation.
    #[inline(always)]
    pub fn shift_one(self) {
        let [ages] = self.ages();
        for ((next, live), age) in self.next.iter().zip(self.live).zip(ages) {
            let alive = next.get();
            next.set(alive.and_not(age.replace(live.get().and_not(alive))));
        }
    }

    /// With four, each bit of the age is a state of its own. The youngest cells replace the `oldest`, so
    /// the two rows swap their meanings, and one need not be written.
    #[inline(always)]
    pub fn shift_two(self, oldest: usize) {
        let ages = self.ages::<2>();
        let ages = ages[oldest].iter().zip(ages[1 - oldest]);
        for ((next, live), (oldest, other)) in self.next.iter().zip(self.live).zip(ages) {
            let alive = next.get();
            next.set(alive.and_not(oldest.replace(live.get().and_not(alive)) | other.get()));
        }
    }

    /// Ages the cells under a rule of so many `states`.
    #[inline(always)]
    pub fn count(self, states: u16, masks: Option<Masks<'_, V>>) {
        macro_rules! with_bits {
            ($($bits:literal)*) => {
                match (crate::cells::plane_count(states) - 1, masks) {
                    $(($bits, None) => self.count_with::<$bits>(states, None),
                    ($bits, Some(masks)) => self.count_with::<$bits>(states, Some(masks)),)*
                    _ => unreachable!("an age has at most eight bits"),
                }
            };
        }
        self.next[0].get().outlined(
            #[inline(always)]
            move || with_bits!(0 1 2 3 4 5 6 7 8),
        );
    }

    #[inline(always)]
    fn count_with<const BITS: usize>(self, states: u16, masks: Option<Masks<'_, V>>) {
        let rows = self.ages::<BITS>();
        let zero = self.next[0].get().splat(0);
        // No age is above the oldest, so its set bits are enough to know it by.
        let mut unset = [zero; BITS];
        for (bit, unset) in unset.iter_mut().enumerate() {
            *unset = zero.splat(u64::from((states - 2) >> bit & 1).wrapping_sub(1));
        }
        for (column, (next, live)) in self.next.iter().zip(self.live).enumerate() {
            let mut decaying = zero;
            let mut oldest = zero.not();
            for (row, unset) in rows.iter().zip(unset) {
                decaying = decaying | row[column].get();
                oldest = oldest & (row[column].get() | unset);
            }
            let mut alive = next.get().and_not(decaying);
            let mut carry = decaying | live.get().and_not(alive);
            if let Some([kept, flipped]) = masks {
                alive = kept[column].select(live.get(), alive);
                carry = carry.and_not(kept[column]);
                oldest = oldest.and_not(kept[column]);
                let decays = (decaying | carry).and_not(oldest);
                alive = alive ^ flipped[column].and_not(decays);
                oldest = oldest | flipped[column];
            }
            next.set(alive);
            for row in rows {
                let bit = row[column].get();
                row[column].set((bit ^ carry).and_not(oldest));
                carry = carry & bit;
            }
        }
    }
}
