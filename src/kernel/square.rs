//! What a circuit computes at a time: a square of 2×2 vectors, from the 4×4 around it.
//!
//! Each line of three cells is summed once and serves three outputs. Two outputs side by side also
//! share the sum of the two lines that they have in common.

use std::cell::Cell;

use super::vector::{A, B, C, Vector};

/// The square's own cells, in memory, for circuits that have no registers to keep them in.
pub(super) type Centres<'a, V> = [&'a [Cell<V>]; 2];

/// A rule on vectors.
pub(super) trait Gates<V: Vector> {
    /// The next states of the square, row by row, from the four columns that cover it.
    fn square(&mut self, lines: &[Line<V>; 4], centres: Centres<'_, V>) -> [[V; 2]; 2];
}

/// One column of the 4×4 vectors, with the sums of the first three and of the last three.
#[derive(Clone, Copy)]
pub(super) struct Line<V> {
    pub cells: [V; 4],
    sums: [Sum<V>; 2],
}

impl<V: Vector> Line<V> {
    #[inline(always)]
    pub fn new(cells: [V; 4]) -> Self {
        Self { cells, sums: Sum::overlapping(cells) }
    }
}

/// The block of nine cells around one output, as two partial sums. The last addition is left to the
/// rule's circuit, which may not need all of it.
#[derive(Clone, Copy)]
pub(super) struct Block<V> {
    /// The sum of the centre's line and of the other middle line, 0 to 6, lowest bit first.
    pub shared: [V; 3],
    /// The sum of the third line, which the adjacent output does not see.
    pub outer: Sum<V>,
    pub centre: V,
}

impl<V: Vector> Block<V> {
    /// The blocks of the two outputs in one row of the square: 0 is the upper row and 1 the lower.
    #[inline(always)]
    pub fn pair(lines: &[Line<V>; 4], row: usize) -> [Self; 2] {
        let sums = [lines[0].sums[row], lines[1].sums[row], lines[2].sums[row], lines[3].sums[row]];
        Self::from_sums(sums, [lines[1].cells[row + 1], lines[2].cells[row + 1]])
    }

    /// The blocks of two adjacent cells, from the sums of the four lines that cover them.
    #[inline(always)]
    pub fn from_sums([a, b, c, d]: [Sum<V>; 4], centres: [V; 2]) -> [Self; 2] {
        let upper = Sum::of(b.ones & c.ones, b.twos, c.twos);
        let shared = [b.ones ^ c.ones, upper.ones, upper.twos];
        [
            Self { shared, outer: a, centre: centres[0] },
            Self { shared, outer: d, centre: centres[1] },
        ]
    }
}

/// The number of live cells among three, 0 to 3, as two bit planes.
#[derive(Clone, Copy)]
pub(super) struct Sum<V> {
    pub ones: V,
    pub twos: V,
}

impl<V: Vector> Sum<V> {
    #[inline(always)]
    pub fn of(a: V, b: V, c: V) -> Self {
        if V::TERNARY {
            // The instruction overwrites an input, so the second gate reads the first's result
            // in place of `a` and saves a copy.
            let ones = V::logic::<{ A ^ B ^ C }>(a, b, c);
            Self { ones, twos: V::logic::<{ A & B | (A ^ B) & !C }>(b, c, ones) }
        } else {
            Self::overlapping([a, b, c, a])[0]
        }
    }

    /// The sums of the first three and of the last three.
    ///
    /// With three-input logic this is one gate more than two plain adders, and yet faster: Zen 5
    /// runs out of register read ports when nearly every gate has three inputs.
    #[inline(always)]
    fn overlapping([a, b, c, d]: [V; 4]) -> [Self; 2] {
        let odd = b ^ c;
        let twos = if V::TERNARY {
            [odd.select(a, b), odd.select(d, b)]
        } else {
            [(b & c) | (odd & a), (b & c) | (odd & d)]
        };
        [Self { ones: odd ^ a, twos: twos[0] }, Self { ones: odd ^ d, twos: twos[1] }]
    }
}
