//! Moore's neighbourhood by running sums, which cost the same at any range.
//!
//! Each column has the sum of its last rows, and the columns of an integer are summed from left to
//! right. The last such sum is the integer's *total*. So a count is the sum at the neighbourhood's right
//! end, less the one before its left end, and the totals from that integer up to the other.
//!
//! The memory has the lines of sums, one of groups of totals, and a ring of the packed rows that are in the sums.

use std::cell::Cell;

use super::Verdict;
use super::grid::{Grid, repeated};
use super::lines::{Line, Lines, Starts};
use crate::kernel::Vector;
use crate::kernel::code::row::Row;

/// A longer range sums so many totals at once, from a line of such sums.
const GROUP: isize = 4;

pub(super) struct Square {
    grid: Grid,
    sums: Starts,
    /// The totals and groups in the count of an integer's first cell.
    between: Starts,
    /// For each cell of an integer, the sum at the right end and the one before the left end.
    ends: Starts,
    /// The totals that make up a group, if there are groups.
    grouped: Starts,
    /// The slot of the ring that is next to be replaced.
    oldest: usize,
}

impl Square {
    pub fn words(grid: Grid) -> usize {
        grid.words_of(grid.bits + 1) + (2 * grid.range + 1) * grid.words
    }

    pub fn new(grid: Grid) -> Self {
        let [bits, range] = [grid.bits, grid.range].map(|it| it as isize);
        let [left, right] = [-range - 1, range];
        let [first, last] = [left, right].map(|x| x.div_euclid(bits));
        let total = |index| grid.start(grid.bits - 1, index);
        // No group starts at the first total, since that may be just off the row, where no group is made.
        let groups = if last - first >= 2 * GROUP { (last - first - 1) / GROUP } else { 0 };
        let totals = (first..last - groups * GROUP).map(total);
        let group = |group| grid.start(grid.bits, last - group * GROUP);
        Self {
            grid,
            sums: (0..grid.bits).map(|line| grid.start(line, 0)).collect(),
            between: totals.chain((1..=groups).map(group)).collect(),
            ends: (0..bits).flat_map(|x| [x + right, x + left]).map(|x| grid.place(x)).collect(),
            grouped: (0..GROUP).filter(|_| groups > 0).map(total).collect(),
            oldest: 0,
        }
    }

    #[inline(always)]
    pub fn add<V: Vector, const BITS: usize>(&mut self, memory: Row<'_, V>, row: &[Cell<V>]) {
        let grid = self.grid;
        let zero = row[0].get().splat(0);
        let slot = grid.words_of(BITS + 1) + self.oldest * grid.words;
        self.oldest = if self.oldest == 2 * grid.range { 0 } else { self.oldest + 1 };
        let leaving = Line::new(memory, 8 * slot, row.len());
        let sums = self.sums.lines(memory, 0, row.len()).first(BITS);
        let even = zero.splat(u64::MAX / 3);
        let low = zero.splat(repeated::<BITS>(3));
        for (column, entering) in row.iter().enumerate() {
            let entering = entering.get();
            let left = leaving.get(column);
            leaving.set(column, entering);
            // Each two bits have the change of one column, plus 1.
            let changes = [
                (entering & even).add::<BITS>(even.and_not(left)),
                (entering.shr(1) & even).add::<BITS>(even.and_not(left.shr(1))),
            ];
            let mut change = zero;
            for pair in 0..BITS / 2 {
                for (bit, changes) in (2 * pair..).zip(changes) {
                    change = change.add::<BITS>(changes.shr(2 * pair as u32) & low);
                    sums.line(bit).set(column, sums.line(bit).get(column).add::<BITS>(change));
                }
            }
        }
        if !self.grouped.is_empty() {
            let grouped = self.grouped.lines(memory, 0, row.len()).first(GROUP as usize);
            let groups = Line::new(memory, grid.start(BITS, 0), row.len());
            for column in 0..row.len() {
                groups.set(column, grouped.columns::<1>(column).sums::<BITS, 1>([zero])[0]);
            }
        }
    }

    /// Gives the counts from the byte `first` of a row on to the `verdict`, after so many `rows`.
    #[inline(always)]
    pub fn decide<V: Vector, const BITS: usize>(
        &self,
        memory: Row<'_, V>,
        first: usize,
        rows: usize,
        verdict: Verdict<'_, V, BITS>,
    ) {
        let zero = verdict.offset.splat(0);
        let columns = verdict.next.len();
        let between = self.between.lines(memory, first, columns);
        let ends = self.ends.lines(memory, first, columns).first(2 * BITS);
        // Each row has added 1 to every column.
        let excess = (rows as u32).wrapping_mul(2 * self.grid.range as u32 + 1);
        let offset = verdict.offset.sub::<BITS>(zero.splat(repeated::<BITS>(excess)));
        // Three vectors share the work of finding each line, and still fit in the registers.
        let lines = [between, ends];
        let range = self.grid.range;
        for column in (0..columns).step_by(3) {
            match columns - column {
                1 => decide_columns::<V, BITS, 1>(lines, range, column, offset, &verdict),
                2 => decide_columns::<V, BITS, 2>(lines, range, column, offset, &verdict),
                _ => decide_columns::<V, BITS, 3>(lines, range, column, offset, &verdict),
            }
        }
    }
}

/// Decides `N` vectors from the column `first` on.
#[inline(always)]
fn decide_columns<V: Vector, const BITS: usize, const N: usize>(
    [between, ends]: [Lines<'_, V>; 2],
    range: usize,
    first: usize,
    offset: V,
    verdict: &Verdict<'_, V, BITS>,
) {
    let mut totals = between.columns::<N>(first).sums::<BITS, N>([offset; N]);
    let ends = ends.columns::<N>(first);
    let mut flags = [[offset.splat(0); 2]; N];
    let mut next = 0;
    // After the bit at which an end is at a total, that end goes on to the next integer.
    let [right_turn, left_turn] = [BITS - 1 - range % BITS, range % BITS];
    for last in [right_turn.min(left_turn), right_turn.max(left_turn), BITS - 1] {
        for bit in next..last + 1 {
            let (right, left) = (ends.line(2 * bit), ends.line(2 * bit + 1));
            for at in 0..N {
                let counts = totals[at].add::<BITS>(right.get(at)).sub::<BITS>(left.get(at));
                verdict.test(&mut flags[at], counts);
            }
        }
        next = last + 1;
        for (at, totals) in totals.iter_mut().enumerate() {
            if last == right_turn {
                *totals = totals.add::<BITS>(ends.line(2 * last).get(at));
            } else if last == left_turn {
                *totals = totals.sub::<BITS>(ends.line(2 * last + 1).get(at));
            }
        }
    }
    for (column, flags) in (first..).zip(flags) {
        verdict.write(column, flags);
    }
}
