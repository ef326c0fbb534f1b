//! The change of layout that frees the kernel from shifts.
//!
//! A plain row of K vectors holds cell `b·N + e·K + j` in vector `b`, element `e`, bit `j`, where a
//! vector has N bits in elements of K. Weaving swaps `b` and `j`. A cell's left and right
//! neighbours are then the same bit of the previous and next vector, except at the two ends of the
//! row, where they are one element away. Weaving twice gives the plain row back.

use std::cell::Cell;

use super::vector::Vector;
use crate::kernel::Job;

/// Weaves one aligned row.
pub(in crate::kernel) struct Weave<'a>(pub &'a mut [u64]);

impl Job for Weave<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self, zero: V) {
        weave(Cell::from_mut(zero.view(self.0)).as_slice_of_cells());
    }
}

/// Weaves or unweaves `row`, whose length is a power of two up to 64.
#[inline(always)]
pub(in crate::kernel) fn weave<V: Vector>(row: &[Cell<V>]) {
    row[0].get().outlined(
        #[inline(always)]
        move || all_stages(row),
    );
}

#[inline(always)]
fn all_stages<V: Vector>(row: &[Cell<V>]) {
    match row.len() {
        1 => {}
        2 => one_stage::<V, 1>(row),
        4 => two_stages::<V, 1>(row),
        8 => three_stages::<V, 1>(row),
        16 => {
            three_stages::<V, 1>(&row[..16]);
            one_stage::<V, 8>(&row[..16]);
        }
        32 => {
            three_stages::<V, 1>(&row[..32]);
            two_stages::<V, 8>(&row[..32]);
        }
        _ => {
            three_stages::<V, 1>(&row[..64]);
            three_stages::<V, 8>(&row[..64]);
        }
    }
}

/// The vector and the bit that hold cell `x` in a woven row of `columns` vectors of `bits` bits.
pub(in crate::kernel) fn woven_position(x: usize, columns: usize, bits: usize) -> (usize, usize) {
    (x % columns, x % bits / columns * columns + x / bits)
}

/// Trades the bits of `low` whose position has `step` set for those of `high` that have it clear.
#[inline(always)]
fn exchange<V: Vector>(low: V, high: V, step: usize) -> (V, V) {
    let clear = low.splat(u64::MAX / ((1 << step) + 1));
    if V::TERNARY {
        (clear.select(low, high.shl(step as u32)), clear.select(low.shr(step as u32), high))
    } else {
        let differ = (low.shr(step as u32) ^ high) & clear;
        (low ^ differ.shl(step as u32), high ^ differ)
    }
}

/// One stage of the transposition, on a row of `2·STEP` vectors.
#[inline(always)]
fn one_stage<V: Vector, const STEP: usize>(row: &[Cell<V>]) {
    for i in 0..STEP {
        let (low, high) = exchange(row[i].get(), row[i + STEP].get(), STEP);
        row[i].set(low);
        row[i + STEP].set(high);
    }
}

/// Stages `STEP` and `2·STEP` in one trip through memory.
#[inline(always)]
fn two_stages<V: Vector, const STEP: usize>(row: &[Cell<V>]) {
    for block in row.chunks_exact(4 * STEP) {
        for i in 0..STEP {
            let at = |index: usize| &block[i + index * STEP];
            let woven = four::<V, STEP>([at(0).get(), at(1).get(), at(2).get(), at(3).get()]);
            for (index, vector) in woven.into_iter().enumerate() {
                at(index).set(vector);
            }
        }
    }
}

/// Stages `STEP`, `2·STEP` and `4·STEP` in one trip through memory.
#[inline(always)]
fn three_stages<V: Vector, const STEP: usize>(row: &[Cell<V>]) {
    for block in row.chunks_exact(8 * STEP) {
        for i in 0..STEP {
            let at = |index: usize| &block[i + index * STEP];
            let [a, b, c, d] =
                four::<V, STEP>([at(0).get(), at(1).get(), at(2).get(), at(3).get()]);
            let [e, f, g, h] =
                four::<V, STEP>([at(4).get(), at(5).get(), at(6).get(), at(7).get()]);
            for (index, (low, high)) in [(a, e), (b, f), (c, g), (d, h)].into_iter().enumerate() {
                let (low, high) = exchange(low, high, 4 * STEP);
                at(index).set(low);
                at(index + 4).set(high);
            }
        }
    }
}

/// Stages `STEP` and `2·STEP`, on four vectors that are `STEP` apart.
#[inline(always)]
fn four<V: Vector, const STEP: usize>([a, b, c, d]: [V; 4]) -> [V; 4] {
    let (a, b) = exchange(a, b, STEP);
    let (c, d) = exchange(c, d, STEP);
    let (a, c) = exchange(a, c, 2 * STEP);
    let (b, d) = exchange(b, d, 2 * STEP);
    [a, b, c, d]
}
