//! Any Life-like rule: the adders, then one three-input function for dead centres and one for live.
//!
//! A three-input instruction carries its table as a constant, so there is a branch for each of the
//! 256 tables. For a given rule the branch always goes the same way, so it is predicted, and four
//! vectors share its cost.

use super::square::{Block, Centres, Gates, Line, Sum};
use super::vector::Vector;
use crate::rule::Counts;

impl<V: Vector> Gates<V> for Counts {
    #[inline(always)]
    fn square(&mut self, lines: &[Line<V>; 4], centres: Centres<'_, V>) -> [[V; 2]; 2] {
        let [a, b] = Block::pair(lines, 0);
        let [c, d] = Block::pair(lines, 1);
        let totals = [total(a), total(b), total(c), total(d)];
        let mut if_dead = look_up(self.tables[0], totals);
        if self.flips[0] {
            flip(&mut if_dead, totals);
        }
        let mut if_alive = look_up(self.tables[1], totals);
        if self.flips[1] {
            flip(&mut if_alive, totals);
        }
        let mut next = [[if_dead[0]; 2]; 2];
        for (at, next) in next.as_flattened_mut().iter_mut().enumerate() {
            *next = centres[at / 2][at % 2].get().select(if_alive[at], if_dead[at]);
        }
        next
    }
}

/// Inverts the states whose total is 8 or 9, which the tables cannot tell from 0 and 1.
#[inline(always)]
fn flip<V: Vector>(states: &mut [V; 4], totals: [[V; 4]; 4]) {
    for (state, [.., eights]) in states.iter_mut().zip(totals) {
        // Without `opaque`, the branch around this would be turned into slower masking.
        *state = (*state ^ eights).opaque();
    }
}

/// The four bits of a block's total, lowest first.
#[inline(always)]
fn total<V: Vector>(Block { shared: [ones, twos, fours], outer, .. }: Block<V>) -> [V; 4] {
    let upper = Sum::of(ones & outer.ones, outer.twos, twos);
    [ones ^ outer.ones, upper.ones, fours ^ upper.twos, fours & upper.twos]
}

/// The bit of `table` that the low three bits of each of four numbers select.
#[inline(always)]
fn look_up<V: Vector>(table: u8, numbers: [[V; 4]; 4]) -> [V; 4] {
    seq_macro::seq!(TABLE in 0..256 {
        match table {
            #(TABLE => apply::<V, TABLE>(numbers),)*
        }
    })
}

#[inline(always)]
fn apply<V: Vector, const TABLE: i32>([a, b, c, d]: [[V; 4]; 4]) -> [V; 4] {
    [
        V::logic::<TABLE>(a[2], a[1], a[0]).opaque(),
        V::logic::<TABLE>(b[2], b[1], b[0]).opaque(),
        V::logic::<TABLE>(c[2], c[1], c[0]).opaque(),
        V::logic::<TABLE>(d[2], d[1], d[0]).opaque(),
    ]
}
