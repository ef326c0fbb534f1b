//! A hash of a pattern that a tree can compute from its nodes, without visiting its cells.
//!
//! Each 32 cells of a row give a term, which is weighted by `ACROSS^(x / 32) · DOWN^y`. All is modulo
//! a prime. Moving some cells then multiplies their sum by a weight. Checkpoints store the hash, so
//! the arithmetic can never change.

use crate::cells::{Layout, mix};
use crate::geometry::Rect;

const PRIME: u64 = (1 << 61) - 1;
pub(in crate::cells) const ACROSS: u64 = 0x0B50_4F33_3F9D_E649;
pub(in crate::cells) const DOWN: u64 = 0x1BB6_7AE8_584C_AA73;

#[inline]
pub(in crate::cells) fn multiply_add(a: u64, b: u64, addend: u64) -> u64 {
    let whole = u128::from(a) * u128::from(b) + u128::from(addend);
    ((whole as u64 & PRIME) + (whole >> 61) as u64) % PRIME
}

pub(in crate::cells) fn power(mut base: u64, exponent: i64) -> u64 {
    let mut exponent = exponent.rem_euclid(PRIME as i64 - 1);
    let mut result = 1;
    while exponent != 0 {
        if exponent & 1 == 1 {
            result = multiply_add(result, base, 0);
        }
        base = multiply_add(base, base, 0);
        exponent >>= 1;
    }
    result
}

/// The weight of the cells from (`x`, `y`) on, where `x` is a multiple of 32.
pub(in crate::cells) fn weight(x: i64, y: i64) -> u64 {
    multiply_add(power(ACROSS, x / 32), power(DOWN, y), 0)
}

/// The hash of rows from (0, 0) down.
pub(in crate::cells) fn of_rows<const N: usize>(rows: &[u32; N]) -> u64 {
    let term = |row: u32| if row == 0 { 0 } else { mix(row.into()) >> 3 };
    rows.iter().rfold(0, |below, &row| multiply_add(below, DOWN, term(row)))
}

/// The hash of a whole pattern, a block at a time.
pub(in crate::cells) fn of_blocks(layout: &dyn Layout) -> u64 {
    let mut sum = 0;
    let visited = layout.visit_blocks(Rect::EVERYWHERE, &mut |x, y, block| {
        let [left, right] = [0, 32].map(|shift| of_rows(&block.map(|row| (row >> shift) as u32)));
        sum = multiply_add(multiply_add(right, ACROSS, left), weight(x, y), sum);
        Ok(())
    });
    debug_assert!(visited.is_ok(), "a pattern is in no file");
    sum
}
