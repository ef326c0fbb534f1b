//! A rule for each board of a [`Stack`](super::Stack), with no circuit to prepare.
//!
//! Any function of some bits is an exclusive or of products of them. The boards differ only in which
//! products they take, so one vector of *coefficients* for each product holds all their rules. Horner's
//! scheme then costs an and and an exclusive or for each coefficient.

use crate::kernel::code::row::Row;
use crate::kernel::code::stencil::Rows;
use crate::kernel::simd::adders::Sum;
use crate::kernel::simd::vector::{A, B, C, Vector};
use crate::rule::{LifeLike, Table};

/// The coefficients of each board in turn, as bits.
pub(crate) enum OwnRules {
    /// A word each. 16 bits are for the centre and the three low bits of the total of nine cells, and 4
    /// correct that where the total is 8 or 9.
    LifeLike(Vec<u64>),
    /// Eight words each, for the nine cells themselves.
    Tables(Vec<u64>),
}

impl OwnRules {
    pub fn new<'a>(tables: impl Iterator<Item = &'a Table> + Clone) -> Self {
        let life_like = |table| {
            let outputs = u64::from(LifeLike::of(table)?.0);
            let corrections = (outputs >> 16 ^ outputs) & 15;
            Some(coefficients(outputs & 0xFFFF, 4) | coefficients(corrections, 2) << 16)
        };
        let any = |table: &Table| {
            let mut words: [u64; 8] =
                std::array::from_fn(|index| coefficients(table.word(index), 6));
            for bit in [1, 2, 4] {
                (0..8)
                    .filter(|index| index & bit != 0)
                    .for_each(|index| words[index] ^= words[index ^ bit]);
            }
            words
        };
        match tables.clone().map(life_like).collect() {
            Some(words) => Self::LifeLike(words),
            None => Self::Tables(tables.flat_map(any).collect()),
        }
    }

    /// The words of all the boards, and how many each has.
    pub(super) fn words(&self) -> (&[u64], usize) {
        match self {
            Self::LifeLike(words) => (words, 1),
            Self::Tables(words) => (words, 8),
        }
    }
}

/// Those of the function with these `outputs`, of up to six `inputs`. This is Möbius's transform.
fn coefficients(outputs: u64, inputs: usize) -> u64 {
    (0..inputs)
        .fold(outputs, |word, input| word ^ word << (1 << input) & Table::of_input(input).word(0))
}

/// Steps two rows of `columns` cells. There are 64 `coefficients` for each word of a board's.
#[inline(always)]
pub(super) fn step<V: Vector>(rows: Rows<Row<'_, V>>, columns: usize, coefficients: &[V]) {
    if coefficients.len() > 64 {
        return step_tables(rows, columns, coefficients);
    }
    let [upper, lower, a, b, c, d] = rows;
    let coefficients = &coefficients[..20];
    let mut left = Sum::overlapping([a.get(0), b.get(0), c.get(0), d.get(0)]);
    let mut own = Sum::overlapping([a.get(1), b.get(1), c.get(1), d.get(1)]);
    for x in 1..=columns {
        let right = Sum::overlapping([a.get(x + 1), b.get(x + 1), c.get(x + 1), d.get(x + 1)]);
        upper.set(x, life_like(b.get(x), [left[0], own[0], right[0]], coefficients));
        lower.set(x, life_like(c.get(x), [left[1], own[1], right[1]], coefficients));
        left = own;
        own = right;
    }
}

#[inline(always)]
fn life_like<V: Vector>(centre: V, [left, own, right]: [Sum<V>; 3], coefficients: &[V]) -> V {
    let ones = Sum::of(left.ones, own.ones, right.ones);
    let twos = Sum::of(left.twos, own.twos, right.twos);
    let carry = ones.twos & twos.ones;
    let inputs = [centre, ones.ones, ones.twos ^ twos.ones, twos.twos ^ carry];
    let correction = of_two(&coefficients[16..], centre, ones.ones);
    horner(of_four(coefficients, inputs), twos.twos & carry, correction)
}

#[inline(always)]
fn step_tables<V: Vector>(rows: Rows<Row<'_, V>>, columns: usize, coefficients: &[V]) {
    for row in 0..2 {
        let [above, own, below] = [rows[row + 2], rows[row + 3], rows[row + 4]];
        for x in 1..=columns {
            let low = [below.get(x + 1), below.get(x), below.get(x - 1), own.get(x + 1)];
            let mut parts = [low[0]; 32];
            for (part, coefficients) in parts.iter_mut().zip(coefficients.as_chunks::<16>().0) {
                *part = of_four(coefficients, low);
            }
            let high = [own.get(x), own.get(x - 1), above.get(x + 1), above.get(x)];
            rows[row].set(
                x,
                horner(of_four(&parts, high), above.get(x - 1), of_four(&parts[16..], high)),
            );
        }
    }
}

#[inline(always)]
fn of_four<V: Vector>(coefficients: &[V], [first, second, third, fourth]: [V; 4]) -> V {
    let mut parts = [first; 4];
    for (index, part) in parts.iter_mut().enumerate() {
        *part = of_two(&coefficients[4 * index..], first, second);
    }
    of_two(&parts, third, fourth)
}

#[inline(always)]
fn of_two<V: Vector>(coefficients: &[V], first: V, second: V) -> V {
    let without = horner(coefficients[0], first, coefficients[1]);
    horner(without, second, horner(coefficients[2], first, coefficients[3]))
}

#[inline(always)]
fn horner<V: Vector>(constant: V, input: V, factor: V) -> V {
    if V::TERNARY {
        V::logic::<{ A ^ B & C }>(constant, input, factor)
    } else {
        constant ^ input & factor
    }
}
