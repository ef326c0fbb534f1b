//! The inner loop: a circuit moving along two woven rows at a time.

use std::cell::Cell;

use super::Kernel;
use super::diagram::Interpreter;
use super::life::Life;
use super::square::{Gates, Line};
use super::vector::Vector;
use crate::rule::Circuit;

/// A row between its two ghosts.
type Row<'a, V> = &'a [Cell<V>];

/// A window of four rows that slides down a ring, two rows at a time.
///
/// Stepping the two middle rows needs all four. The lower two become the next window's upper two.
#[derive(Clone, Copy)]
pub(super) struct RowWindows<'a, V> {
    vectors: &'a [Cell<V>],
    len: usize,
    /// The part of the ring that follows the last row handed out.
    rest: &'a [Cell<V>],
    /// The upper two rows of the next window.
    above: [Row<'a, V>; 2],
}

impl<'a, V: Vector> RowWindows<'a, V> {
    /// Starts at the row at index `first`, in a ring whose rows are `len` long.
    #[inline(always)]
    pub fn new(vectors: &'a [Cell<V>], len: usize, first: usize) -> Self {
        let (top, rest) = vectors[first..].split_at(len);
        let mut windows = Self { vectors, len, rest, above: [top; 2] };
        windows.above[1] = windows.next_row();
        windows
    }

    #[inline(always)]
    fn next_row(&mut self) -> Row<'a, V> {
        if self.rest.len() < self.len {
            self.rest = self.vectors;
        }
        let (row, rest) = self.rest.split_at(self.len);
        self.rest = rest;
        row
    }

    /// The next four rows. Unless the window is `whole`, the fourth is just the third again.
    #[inline(always)]
    pub fn next(&mut self, whole: bool) -> [Row<'a, V>; 4] {
        let third = self.next_row();
        let fourth = if whole { self.next_row() } else { third };
        let [first, second] = std::mem::replace(&mut self.above, [third, fourth]);
        [first, second, third, fourth]
    }
}

/// Steps the two middle rows of four under B3/S23. The upper result replaces the first
/// row, and the lower one goes to `lower_output` if there is one.
#[inline(always)]
pub(super) fn step_life<V: Vector>(rows: [Row<'_, V>; 4], lower_output: Option<Row<'_, V>>) {
    let mut cursor = Cursor::new(rows, lower_output);
    // A row of one vector is half a square, so the right half of the result is dropped.
    if rows[0].len() == 3 {
        let [a, b] = cursor.behind;
        let east = column(rows, 2);
        let [upper, lower] = Life.square(&[a, b, east, east], [&rows[1][1..], &rows[2][1..]]);
        rows[0][1].set(upper[0]);
        if let Some(output) = lower_output {
            output[1].set(lower[0]);
        }
    } else if cursor.squares == 1 {
        cursor.step(&mut Life, 0);
    }
    // Each square hands two columns of sums on to the next. Unrolling by two lets them alternate
    // between two sets of registers instead of being copied.
    for turn in 0..cursor.squares / 2 {
        cursor.step(&mut Life, 2 * turn);
        cursor.step(&mut Life, 2 * turn + 1);
    }
}

/// Steps `count` rows under a rule whose circuit is too large to compile for each width of row.
/// The rows must have an even number of vectors.
#[inline(always)]
pub(super) fn step_any_rule<V: Vector>(
    kernel: &mut Kernel,
    windows: RowWindows<'_, V>,
    count: usize,
) {
    let zero = windows.above[0][0].get().splat(0);
    let scratch_row = Cell::from_mut(zero.view(kernel.scratch_row.words())).as_slice_of_cells();
    let memory = kernel.nodes.words();
    match &kernel.circuit {
        Circuit::Life => unreachable!("Life has a loop of its own"),
        Circuit::Counts(counts) => step_outlined(*counts, windows, count, scratch_row),
        Circuit::Diagram(diagram) => {
            step_outlined(Interpreter::new(diagram, zero.view(memory)), windows, count, scratch_row)
        }
    }
}

/// Keeps the loop in a function of its own, which every width of row shares.
#[inline(always)]
fn step_outlined<V: Vector>(
    mut gates: impl Gates<V>,
    windows: RowWindows<'_, V>,
    count: usize,
    scratch_row: Row<'_, V>,
) {
    scratch_row[0].get().outlined(
        #[inline(always)]
        move || {
            let mut windows = windows;
            let scratch_row = &scratch_row[..windows.len];
            for done in (0..count).step_by(2) {
                let whole = done + 1 < count;
                let rows = windows.next(whole);
                let mut cursor = Cursor::new(rows, Some(if whole { rows[1] } else { scratch_row }));
                for square in 0..cursor.squares {
                    cursor.step(&mut gates, square);
                }
            }
        },
    );
}

/// A position along four rows, which moves right one square at a time.
///
/// A square needs four columns. Two are carried over from the square before, already summed, so
/// each column is loaded only once, and before any result overwrites it.
struct Cursor<'a, V> {
    squares: usize,
    /// The column to the left of the next square, and that square's own left one.
    behind: [Line<V>; 2],
    /// The columns that each square has yet to read: its own right one, and the next.
    ahead: [&'a [[Cell<V>; 2]]; 4],
    /// Each square's own columns, in the three upper rows.
    own: [&'a [[Cell<V>; 2]]; 3],
    lower_output: Option<&'a [[Cell<V>; 2]]>,
}

impl<'a, V: Vector> Cursor<'a, V> {
    #[inline(always)]
    fn new(rows: [Row<'a, V>; 4], lower_output: Option<Row<'a, V>>) -> Self {
        let squares = (rows[0].len() - 2) / 2;
        // Cutting all to one length lets the compiler drop the bounds checks in `step`.
        let pairs = |row: Row<'a, V>, from: usize| &row[from..].as_chunks().0[..squares];
        Self {
            squares,
            behind: [column(rows, 0), column(rows, 1)],
            ahead: [pairs(rows[0], 2), pairs(rows[1], 2), pairs(rows[2], 2), pairs(rows[3], 2)],
            own: [pairs(rows[0], 1), pairs(rows[1], 1), pairs(rows[2], 1)],
            lower_output: lower_output.map(|row| pairs(row, 1)),
        }
    }

    /// Squares must be stepped in order, since each overwrites what the one before has read.
    #[inline(always)]
    fn step(&mut self, gates: &mut impl Gates<V>, at: usize) {
        let ahead: [Row<'_, V>; 4] =
            [&self.ahead[0][at], &self.ahead[1][at], &self.ahead[2][at], &self.ahead[3][at]];
        let [a, b] = self.behind;
        let c = column(ahead, 0);
        let d = column(ahead, 1);
        let [upper, lower] = gates.square(&[a, b, c, d], [&self.own[1][at], &self.own[2][at]]);
        self.own[0][at][0].set(upper[0]);
        self.own[0][at][1].set(upper[1]);
        if let Some(output) = self.lower_output {
            output[at][0].set(lower[0]);
            output[at][1].set(lower[1]);
        }
        self.behind = [c, d];
    }
}

#[inline(always)]
fn column<V: Vector>(rows: [Row<'_, V>; 4], x: usize) -> Line<V> {
    Line::new([rows[0][x].get(), rows[1][x].get(), rows[2][x].get(), rows[3][x].get()])
}
