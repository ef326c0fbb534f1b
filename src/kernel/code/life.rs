//! B3/S23, compiled in advance. It serves short runs, tiles, and machines for which no code is
//! generated. The gates are those that synthesis gives for this rule.

use super::row::Row;
use super::stencil::{Arrangement, FETCH_AHEAD_WORDS, Rows};
use crate::kernel::simd::adders::Sum;
use crate::kernel::simd::vector::Vector;
use crate::system::fetch;

/// Steps rows of equal length, which include their ghosts.
#[inline(always)]
pub(in crate::kernel) fn step<V: Vector>(arrangement: Arrangement, rows: Rows<Row<'_, V>>) {
    let [upper, lower, a, b, c, d] = rows;
    // This lets the compiler drop the bounds checks.
    assert!(rows.iter().all(|row| row.len() == a.len()));
    match arrangement {
        Arrangement::Woven => step_woven([a, b, c, d], [upper, lower]),
        Arrangement::Plain => step_plain([a, b, c, d], [upper, lower]),
        Arrangement::Window => unreachable!("tiles step Life in registers"),
    }
}

#[inline(always)]
fn step_woven<V: Vector>(inputs: [Row<'_, V>; 4], outputs: [Row<'_, V>; 2]) {
    let len = inputs[0].len();
    let mut behind = [column_sums(inputs, 0), column_sums(inputs, 1)];
    let mut x = 1;
    // Each square hands two columns of sums on to the next. Two squares a turn let them alternate
    // between two sets of registers instead of being copied.
    while x + 4 < len {
        behind = step_square(inputs, outputs, behind, x, x + 1);
        behind = step_square(inputs, outputs, behind, x + 2, x + 3);
        x += 4;
    }
    if x + 2 < len {
        behind = step_square(inputs, outputs, behind, x, x + 1);
        x += 2;
    }
    if x + 1 < len {
        let east = column_sums(inputs, x + 1);
        for row in 0..2 {
            let sums = [behind[0][row], behind[1][row], east[row], east[row]];
            outputs[row].set(x, next(sums, [inputs[row + 1].get(x); 2])[0]);
        }
    }
}

/// Steps two adjacent columns, given the sums of the `left` one and of the one before it. Returns
/// those for the next square.
#[inline(always)]
fn step_square<V: Vector>(
    inputs: [Row<'_, V>; 4],
    outputs: [Row<'_, V>; 2],
    [a, b]: [[Sum<V>; 2]; 2],
    left: usize,
    right: usize,
) -> [[Sum<V>; 2]; 2] {
    let c = column_sums(inputs, right);
    let d = column_sums(inputs, right + 1);
    for row in 0..2 {
        let centres = [inputs[row + 1].get(left), inputs[row + 1].get(right)];
        let states = next([a[row], b[row], c[row], d[row]], centres);
        outputs[row].set(left, states[0]);
        outputs[row].set(right, states[1]);
    }
    [c, d]
}

#[inline(always)]
fn column_sums<V: Vector>(rows: [Row<'_, V>; 4], x: usize) -> [Sum<V>; 2] {
    Sum::overlapping([rows[0].get(x), rows[1].get(x), rows[2].get(x), rows[3].get(x)])
}

#[inline(always)]
fn step_plain<V: Vector>([a, b, c, d]: [Row<'_, V>; 4], outputs: [Row<'_, V>; 2]) {
    for x in 1..a.len() - 1 {
        fetch(c.as_ptr().wrapping_add(x * V::WORDS + FETCH_AHEAD_WORDS));
        fetch(d.as_ptr().wrapping_add(x * V::WORDS + FETCH_AHEAD_WORDS));
        let sums = [row_sum(a, x), row_sum(b, x), row_sum(c, x), row_sum(d, x)];
        let [upper, lower] = next(sums, [b.get(x), c.get(x)]);
        outputs[0].set(x, upper);
        outputs[1].set(x, lower);
    }
}

#[inline(always)]
fn row_sum<V: Vector>(row: Row<'_, V>, x: usize) -> Sum<V> {
    let own = row.get(x);
    let west = own.shl(1) | row.across(x - 1, V::WORDS - 1).shr(63);
    let east = own.shr(1) | row.at_word(x * V::WORDS + 1).shl(63);
    Sum::of(west, east, own)
}

/// Steps the vectors of a window in place, which is in registers if there are enough.
#[inline(always)]
pub(in crate::kernel) fn step_window<V: Vector, const N: usize>(cells: &mut [V; N]) {
    step_fields::<V, N, 1>(cells);
}

/// Likewise for the first `N / FIELDS` vectors, in which each word has that many rows side by side.
/// The row after a field's last is the first of the next field, or else of the next lane.
#[inline(always)]
pub(in crate::kernel) fn step_fields<V: Vector, const N: usize, const FIELDS: usize>(
    cells: &mut [V; N],
) {
    let count = N / FIELDS;
    let first = lane_sum(cells[0]);
    let last = lane_sum(cells[count - 1]);
    let before =
        Sum { ones: fields_up::<V, FIELDS>(last.ones), twos: fields_up::<V, FIELDS>(last.twos) };
    let mut above = [before, first];
    for pair in 0..count / 2 - 1 {
        let below = [lane_sum(cells[2 * pair + 1]), lane_sum(cells[2 * pair + 2])];
        step_pair(&mut cells[2 * pair..], above, below);
        above = below;
    }
    let after = Sum {
        ones: fields_down::<V, FIELDS>(first.ones),
        twos: fields_down::<V, FIELDS>(first.twos),
    };
    step_pair(&mut cells[count - 2..], above, [last, after]);
}

/// Steps a window of any even number of vectors, and gives each pair of results to `put`, with the
/// same pair of some other `rows`.
#[inline(always)]
pub(in crate::kernel) fn step_pairs<V: Vector, T>(
    cells: &[[V; 2]],
    mut rows: impl DoubleEndedIterator<Item = T>,
    mut put: impl FnMut([V; 2], T),
) {
    let (&[mut own, ref rest @ ..], Some(last_rows)) = (cells, rows.next_back()) else {
        return;
    };
    let first = lane_sum(own[0]);
    let last = lane_sum(cells[cells.len() - 1][1]);
    let mut above = [Sum { ones: last.ones.lanes_up(), twos: last.twos.lanes_up() }, first];
    for (&below, rows) in rest.iter().zip(rows) {
        let sums = [lane_sum(own[1]), lane_sum(below[0])];
        put(next([above[0], above[1], sums[0], sums[1]], own), rows);
        above = sums;
        own = below;
    }
    let after = Sum { ones: first.ones.lanes_down(), twos: first.twos.lanes_down() };
    put(next([above[0], above[1], last, after], own), last_rows);
}

#[inline(always)]
fn fields_up<V: Vector, const FIELDS: usize>(rows: V) -> V {
    let bits = 64 / FIELDS as u32;
    if FIELDS == 1 { rows.lanes_up() } else { rows.shl(bits) | rows.lanes_up().shr(64 - bits) }
}

#[inline(always)]
fn fields_down<V: Vector, const FIELDS: usize>(rows: V) -> V {
    let bits = 64 / FIELDS as u32;
    if FIELDS == 1 { rows.lanes_down() } else { rows.shr(bits) | rows.lanes_down().shl(64 - bits) }
}

#[inline(always)]
fn step_pair<V: Vector>(cells: &mut [V], [a, b]: [Sum<V>; 2], [c, d]: [Sum<V>; 2]) {
    [cells[0], cells[1]] = next([a, b, c, d], [cells[0], cells[1]]);
}

#[inline(always)]
fn lane_sum<V: Vector>(rows: V) -> Sum<V> {
    Sum::of(rows.shl(1), rows.shr(1), rows)
}

/// The next states of two adjacent cells, from the sums of the four lines that cover them.
#[inline(always)]
fn next<V: Vector>([a, b, c, d]: [Sum<V>; 4], centres: [V; 2]) -> [V; 2] {
    let ones = b.ones ^ c.ones;
    let twos = b.twos ^ c.twos;
    let shared = if V::TERNARY {
        [V::logic::<0x1E>(twos, c.ones, ones), V::logic::<0xE8>(b.twos, b.ones, c.twos)]
    } else {
        let carry = b.ones & c.ones;
        [twos ^ carry, (b.twos ^ carry) | twos]
    };
    [with_outer(ones, shared, a, centres[0]), with_outer(ones, shared, d, centres[1])]
}

/// The next state of one cell, from what it shares with the other and from its third line.
#[inline(always)]
fn with_outer<V: Vector>(ones: V, [first, second]: [V; 2], outer: Sum<V>, centre: V) -> V {
    if V::TERNARY {
        let high = V::logic::<0xBC>(first, outer.twos, second);
        V::logic::<0x1A>(high, second, V::logic::<0x8E>(outer.ones, ones, centre | high))
    } else {
        let rounded = ones | outer.ones;
        let three_or_four = (rounded & outer.twos ^ second).and_not(rounded ^ outer.twos ^ first);
        three_or_four & ((ones ^ outer.ones) | centre)
    }
}
