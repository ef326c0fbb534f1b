//! B3/S23: with the adders, 8.5 gates a cell in three-input logic and 16.5 without.

use super::square::{Block, Centres, Gates, Line};
use super::vector::Vector;

pub(super) struct Life;

impl<V: Vector> Gates<V> for Life {
    #[inline(always)]
    fn square(&mut self, lines: &[Line<V>; 4], _: Centres<'_, V>) -> [[V; 2]; 2] {
        let [a, b] = Block::pair(lines, 0);
        let [c, d] = Block::pair(lines, 1);
        [[next(a), next(b)], [next(c), next(d)]]
    }
}

/// A cell lives if its block of nine holds three, or four with the cell itself.
///
/// A SAT search found both circuits. They rely on the centre being one of the six shared cells.
#[inline(always)]
pub(super) fn next<V: Vector>(Block { shared: [ones, twos, fours], outer, centre }: Block<V>) -> V {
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
