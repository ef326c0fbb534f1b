//! Moore's neighbourhood by running sums, which cost the same at any range.
//!
//! Each column has the sum of its last rows. A count is that of the cell on its left, with one column
//! added and one taken off. Only the first cell of each integer is summed afresh, mostly from *totals* of
//! as many columns as an integer has bits.
//!
//! The memory has the lines of the columns, one of totals, one of their groups, and a ring of the packed rows that are in the sums.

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
    /// The lines of the columns, and then that of the totals.
    sums: Starts,
    /// Those that make up the count left of the cell 0: to add, and to take off.
    terms: [Starts; 2],
    /// For each cell of an integer, the column that enters its neighbourhood and the one that leaves.
    ends: Starts,
    /// The totals that make up a group, if there are groups.
    grouped: Starts,
    /// The slot of the ring that is next to be replaced.
    oldest: usize,
}

impl Square {
    pub fn words(grid: Grid) -> usize {
        grid.words_of(grid.bits + 2) + (2 * grid.range + 1) * grid.words
    }

    pub fn new(grid: Grid) -> Self {
        let [bits, range] = [grid.bits, grid.range].map(|it| it as isize);
        let [start, end] = [-range - 1, range];
        let [first, last] = [start, end].map(|x| (x + bits / 2).div_euclid(bits));
        let groups = if last - first >= 2 * GROUP { (last - first) / GROUP } else { 0 };
        let totals = (first + groups * GROUP..last).map(|index| grid.start(grid.bits, index));
        let totals =
            totals.chain((0..groups).map(|group| grid.start(grid.bits + 1, first + group * GROUP)));
        let columns = |from: isize, to: isize| (from..to).map(|x| grid.place(x));
        let added = totals.chain(columns(start, first * bits)).chain(columns(last * bits, end));
        let removed = columns(first * bits, start).chain(columns(end, last * bits));
        Self {
            grid,
            sums: (0..=grid.bits).map(|line| grid.start(line, 0)).collect(),
            terms: [added.collect(), removed.collect()],
            ends: (0..bits).flat_map(|x| [x + end, x + start]).map(|x| grid.place(x)).collect(),
            grouped: (0..GROUP)
                .filter(|_| groups > 0)
                .map(|index| grid.start(grid.bits, index))
                .collect(),
            oldest: 0,
        }
    }

    #[inline(always)]
    pub fn add<V: Vector, const BITS: usize>(&mut self, memory: Row<'_, V>, row: &[Cell<V>]) {
        let grid = self.grid;
        let zero = row[0].get().splat(0);
        let slot = grid.words_of(BITS + 2) + self.oldest * grid.words;
        self.oldest = if self.oldest == 2 * grid.range { 0 } else { self.oldest + 1 };
        let leaving = Line::new(memory, 8 * slot, row.len());
        let sums = self.sums.lines(memory, 0, row.len()).first(BITS + 1);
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
            let mut total = zero;
            for pair in 0..BITS / 2 {
                for (bit, changes) in (2 * pair..).zip(changes) {
                    let sum =
                        sums.line(bit).get(column).add::<BITS>(changes.shr(2 * pair as u32) & low);
                    sums.line(bit).set(column, sum);
                    total = total.add::<BITS>(sum);
                }
            }
            sums.line(BITS).set(column, total);
        }
        if !self.grouped.is_empty() {
            let grouped = self.grouped.lines(memory, 0, row.len()).first(GROUP as usize);
            let groups = Line::new(memory, grid.start(BITS + 1, 0), row.len());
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
        let added = self.terms[0].lines(memory, first, columns);
        let removed = self.terms[1].lines(memory, first, columns);
        let ends = self.ends.lines(memory, first, columns).first(2 * BITS);
        // Each row has added 1 to every column.
        let excess = (rows as u32).wrapping_mul(2 * self.grid.range as u32 + 1);
        let offset = verdict.offset.sub::<BITS>(zero.splat(repeated::<BITS>(excess)));
        // Three vectors share the work of finding each line, and still fit in the registers.
        let lines = [added, removed, ends];
        for column in (0..columns).step_by(3) {
            match columns - column {
                1 => decide_columns::<V, BITS, 1>(lines, column, offset, &verdict),
                2 => decide_columns::<V, BITS, 2>(lines, column, offset, &verdict),
                _ => decide_columns::<V, BITS, 3>(lines, column, offset, &verdict),
            }
        }
    }
}

/// Decides `N` vectors from the column `first` on.
#[inline(always)]
fn decide_columns<V: Vector, const BITS: usize, const N: usize>(
    [added, removed, ends]: [Lines<'_, V>; 3],
    first: usize,
    offset: V,
    verdict: &Verdict<'_, V, BITS>,
) {
    let zero = offset.splat(0);
    let mut counts = added.columns::<N>(first).sums::<BITS, N>([offset; N]);
    for (count, removed) in
        counts.iter_mut().zip(removed.columns::<N>(first).sums::<BITS, N>([zero; N]))
    {
        *count = count.sub::<BITS>(removed);
    }
    let ends = ends.columns::<N>(first);
    let mut flags = [[zero; 2]; N];
    for bit in 0..BITS {
        let (entering, leaving) = (ends.line(2 * bit), ends.line(2 * bit + 1));
        for at in 0..N {
            counts[at] = counts[at].add::<BITS>(entering.get(at).sub::<BITS>(leaving.get(at)));
            verdict.test(&mut flags[at], counts[at]);
        }
    }
    for (column, flags) in (first..).zip(flags) {
        verdict.write(column, flags);
    }
}
