//! Von Neumann's and the circular neighbourhood, by their edges.
//!
//! A count is that of the cell above, with its own lower edge added and that cell's upper edge taken
//! off. A circle's edges are summed cell by cell. A diamond's are straight, so each is the difference of
//! two running sums along a diagonal, at any range.
//!
//! The memory has a row of counts, and then a ring of rows for each kind of sum.

use std::cell::Cell;

use super::Verdict;
use super::grid::{Grid, repeated};
use super::lines::{Line, Lines, Starts};
use crate::kernel::Vector;
use crate::kernel::code::row::Row;
use crate::rule::{Larger, Neighbourhood};

/// So many vectors share the work of finding each line.
const SIDE_BY_SIDE: usize = 4;

pub(super) struct Edges {
    grid: Grid,
    /// For each ring, the column in the row above from which its sums go on, if they run.
    slopes: &'static [Option<isize>],
    /// Pairs of a term to add and one to take off.
    terms: Vec<[Term; 2]>,
    /// Working memory for where those are.
    starts: [Starts; 2],
    counts: Starts,
}

/// A ring, and a column and a row from the centre of the neighbourhood.
type Term = (usize, isize, isize);

fn slopes(rule: &Larger) -> &'static [Option<isize>] {
    if rule.neighbourhood == Neighbourhood::VonNeumann { &[Some(-1), Some(1)] } else { &[None] }
}

/// The rows of a ring.
fn slots(grid: Grid) -> usize {
    2 * grid.range + 3
}

impl Edges {
    pub fn words(rule: &Larger, grid: Grid) -> usize {
        grid.words_of((1 + slopes(rule).len() * slots(grid)) * grid.bits)
    }

    pub fn new(rule: &Larger, grid: Grid) -> Self {
        let range = grid.range as isize;
        // A circle reaches as far down in a column as it does sideways in a row.
        let column = |dx: isize| {
            let reach = rule.reach(dx as i64) as isize;
            [(0, dx, reach), (0, dx, -reach - 1)]
        };
        let terms = match rule.neighbourhood {
            // The lower left edge, the lower right, the upper right and the upper left.
            Neighbourhood::VonNeumann => vec![
                [(0, 0, range), (0, -range - 1, -1)],
                [(1, 1, range - 1), (1, range + 1, -1)],
                [(0, -1, -range - 2), (0, range, -1)],
                [(1, 0, -range - 1), (1, -range, -1)],
            ],
            _ => (-range..=range).map(column).collect(),
        };
        let counts = (0..grid.bits).map(|line| grid.start(line, 0)).collect();
        Self { grid, slopes: slopes(rule), terms, starts: Default::default(), counts }
    }

    /// Adds the `row` that has this `index`.
    #[inline(always)]
    pub fn add<V: Vector, const BITS: usize>(
        &mut self,
        memory: Row<'_, V>,
        row: &[Cell<V>],
        index: usize,
    ) {
        let mut grid = self.grid;
        // The compiler then knows it.
        grid.bits = BITS;
        let zero = row[0].get().splat(0);
        let newest = index % slots(grid);
        // The place of the cell `x` in a ring, so many rows `above` the new one.
        let place = |ring: usize, x: isize, above: usize| {
            let slot = if above <= newest { newest - above } else { newest + slots(grid) - above };
            (1 + ring * slots(grid) + slot) * BITS * grid.pitch() + grid.place(x)
        };
        let low = zero.splat(repeated::<BITS>(1));
        for (ring, slope) in self.slopes.iter().enumerate() {
            let kept = if slope.is_some() { zero.not() } else { zero };
            for x in 0..BITS as isize {
                let sums = Line::new(memory, place(ring, x, 0), row.len());
                let above = Line::new(memory, place(ring, x + slope.unwrap_or(0), 1), row.len());
                for (column, cells) in row.iter().enumerate() {
                    let own = cells.get().shr(x as u32) & low;
                    sums.set(column, own.add::<BITS>(above.get(column) & kept));
                }
            }
        }
        for x in 0..BITS as isize {
            let term =
                |(ring, dx, dy): Term| place(ring, x + dx, (grid.range as isize - dy) as usize);
            for (side, starts) in self.starts.iter_mut().enumerate() {
                starts.set(self.terms.iter().map(|pair| term(pair[side])));
            }
            let added = self.starts[0].lines(memory, 0, row.len());
            let removed = self.starts[1].lines(memory, 0, row.len());
            let counts = Line::new(memory, grid.place(x), row.len());
            let mut column = 0;
            while column + SIDE_BY_SIDE <= row.len() {
                move_down::<V, BITS, SIDE_BY_SIDE>([added, removed], counts, column);
                column += SIDE_BY_SIDE;
            }
            for column in column..row.len() {
                move_down::<V, BITS, 1>([added, removed], counts, column);
            }
        }
    }

    /// Gives the counts from the byte `first` of a row on to the `verdict`.
    #[inline(always)]
    pub fn decide<V: Vector, const BITS: usize>(
        &self,
        memory: Row<'_, V>,
        first: usize,
        verdict: Verdict<'_, V, BITS>,
    ) {
        let counts = self.counts.lines(memory, first, verdict.next.len()).first(BITS);
        for column in 0..verdict.next.len() {
            let mut flags = [verdict.offset.splat(0); 2];
            for bit in 0..BITS {
                verdict.test(&mut flags, counts.line(bit).get(column).add::<BITS>(verdict.offset));
            }
            verdict.write(column, flags);
        }
    }
}

/// Changes `N` vectors of `counts`, from the column `first` on.
#[inline(always)]
fn move_down<V: Vector, const BITS: usize, const N: usize>(
    [added, removed]: [Lines<'_, V>; 2],
    counts: Line<'_, V>,
    first: usize,
) {
    let zeros = [counts.get(first).splat(0); N];
    let added = added.columns::<N>(first).sums::<BITS, N>(zeros);
    let removed = removed.columns::<N>(first).sums::<BITS, N>(zeros);
    for at in 0..N {
        counts.set(
            first + at,
            counts.get(first + at).add::<BITS>(added[at].sub::<BITS>(removed[at])),
        );
    }
}
