//! Stepping a window of B3/S23 whose life is only a few columns wide, such as a glider's.
//!
//! Each word is cut into *fields* of 16 or 32 bits, and each field takes those columns of another
//! row. That leaves a quarter or half of the vectors to step.

use super::HALO;
use crate::geometry::bits::low_bits;
use crate::kernel::code::life::step_fields;
use crate::kernel::simd::vector::Vector;

/// Steps a window by up to [`HALO`] generations.
#[inline(always)]
pub(in crate::kernel) fn step<V: Vector, const N: usize>(cells: &mut [V; N], generations: usize) {
    let mut any = cells[0];
    for &vector in &cells[1..] {
        any = any | vector;
    }
    let columns = any.or_lanes();
    if columns == 0 {
        return;
    }
    let left = columns.trailing_zeros();
    // Life grows by a column a generation at most, and must stay within its field.
    match 64 - columns.leading_zeros() - left + 2 * HALO as u32 {
        ..=16 => step_in_fields::<V, N, 4>(cells, left, generations),
        17..=32 => step_in_fields::<V, N, 2>(cells, left, generations),
        _ => {
            for _ in 0..generations {
                step_fields::<V, N, 1>(cells);
            }
        }
    }
}

#[inline(always)]
fn step_in_fields<V: Vector, const N: usize, const FIELDS: usize>(
    cells: &mut [V; N],
    left: u32,
    generations: usize,
) {
    let bits = 64 / FIELDS;
    let vectors = N / FIELDS;
    let mut packed = *cells;
    for at in 0..vectors {
        packed[at] = cells[at].shr(left);
        for field in 1..FIELDS {
            packed[at] =
                packed[at] | cells[field * vectors + at].shr(left).shl((field * bits) as u32);
        }
        packed[at] = packed[at].shl(HALO as u32);
    }
    for _ in 0..generations {
        step_fields::<V, N, FIELDS>(&mut packed);
    }
    // A field's margin may reach past the window's left edge.
    let cut = (HALO as u32).saturating_sub(left);
    let start = left.saturating_sub(HALO as u32);
    let mask = cells[0].splat(low_bits(bits) >> cut);
    for field in 0..FIELDS {
        for at in 0..vectors {
            cells[field * vectors + at] =
                (packed[at].shr((field * bits) as u32 + cut) & mask).shl(start);
        }
    }
}
