//! Sums of cells, a bit plane to a vector.

use super::vector::{A, B, C, Vector};

/// The number of live cells among three, 0 to 3, as two bit planes.
#[derive(Clone, Copy)]
pub(in crate::kernel) struct Sum<V> {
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
    /// runs gates with two inputs almost twice as fast.
    #[inline(always)]
    pub fn overlapping([a, b, c, d]: [V; 4]) -> [Self; 2] {
        let odd = b ^ c;
        let twos = if V::TERNARY {
            [odd.select(a, b), odd.select(d, b)]
        } else {
            [(b & c) | (odd & a), (b & c) | (odd & d)]
        };
        [Self { ones: odd ^ a, twos: twos[0] }, Self { ones: odd ^ d, twos: twos[1] }]
    }
}
