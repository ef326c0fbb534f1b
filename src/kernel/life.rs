//! B3/S23 as a circuit: 8.5 gates a cell with three-input logic, and 16.5 without.
//!
//! Each line of three cells is summed once and serves three outputs, and two adjacent outputs also
//! share the sum of the two lines that they have in common.

use super::vector::{A, B, C, Vector};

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
    pub fn overlapping([a, b, c, d]: [V; 4]) -> [Self; 2] {
        let odd = b ^ c;
        let twos = match V::TERNARY {
            true => [odd.select(a, b), odd.select(d, b)],
            false => [(b & c) | (odd & a), (b & c) | (odd & d)],
        };
        [Self { ones: odd ^ a, twos: twos[0] }, Self { ones: odd ^ d, twos: twos[1] }]
    }
}

/// The next states of two adjacent cells, from the sums of the four lines that cover them.
#[inline(always)]
pub(super) fn next_pair<V: Vector>([a, b, c, d]: [Sum<V>; 4], centres: [V; 2]) -> [V; 2] {
    let upper = Sum::of(b.ones & c.ones, b.twos, c.twos);
    let shared = [b.ones ^ c.ones, upper.ones, upper.twos];
    [next(shared, a, centres[0]), next(shared, d, centres[1])]
}

/// A cell lives if its block of nine holds three, or four with the cell itself.
///
/// A SAT search found both circuits. They rely on the centre being one of the six shared cells.
#[inline(always)]
fn next<V: Vector>([ones, twos, fours]: [V; 3], outer: Sum<V>, centre: V) -> V {
    if V::TERNARY {
        let low = V::logic::<0xBC>(ones, outer.ones, centre);
        let high = V::logic::<0x16>(fours, outer.twos, low);
        V::logic::<0x54>(centre, low, V::logic::<0xD6>(twos, fours, high))
    } else {
        let wrong_twos = (ones | outer.ones) ^ twos ^ outer.twos;
        let crowded = fours & (twos | outer.twos);
        ((ones ^ outer.ones) | centre).and_not(wrong_twos).and_not(crowded)
    }
}
