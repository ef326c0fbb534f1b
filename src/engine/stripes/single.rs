//! A stripe's passes of a single generation, which need no rings.

use std::cell::Cell;
use std::ops::Range;

use super::pass::{OldRows, Pass};
use crate::geometry::{Rect, bits};
use crate::kernel::{Count, DirectRows, OldRow};

pub(super) struct SingleSteps {
    direct: DirectRows,
    /// The first row of the stripe that has not been stepped in this pass.
    next: i64,
    /// The cells that are counted, and their count.
    pub counts: Option<(Rect, Count)>,
}

impl SingleSteps {
    pub fn new(direct: DirectRows) -> Self {
        Self { direct, next: 0, counts: None }
    }

    /// Steps the stripe of `rows` at least as far as the end of those that are `wanted`, which follow
    /// those of the last call. A row is written only once the row below it has been stepped.
    pub fn advance(
        &mut self,
        wanted: Range<i64>,
        rows: &Range<i64>,
        halos: &[u64],
        pass: &Pass<'_>,
        words: &mut [u64],
    ) {
        let stride = pass.size.stride();
        if wanted.start == rows.start {
            self.next = rows.start;
        }
        for top in (self.next..wanted.end).step_by(2) {
            let own = Cell::from_mut(&mut *words).as_slice_of_cells();
            let old_row = |y: i64| match pass.source {
                _ if !pass.open_rows.contains(&y) => OldRow::Dead,
                OldRows::Board(board, _) => OldRow::Apart(
                    &board[y.rem_euclid(pass.size.height() as i64) as usize * stride..],
                ),
                _ if y < rows.start => OldRow::Apart(halos),
                _ if y >= rows.end => OldRow::Apart(&halos[stride..]),
                _ => OldRow::Within(own, (y - rows.start) as usize * stride),
            };
            let old_rows = [old_row(top - 1), old_row(top), old_row(top + 1), old_row(top + 2)];
            self.direct.step(&pass.routines[0], &old_rows);
            self.next = top + 2;

            let last = if self.next == rows.end { top + 1 } else { top };
            for (y, result) in [(top - 1, 2), (top, 0), (top + 1, 1)] {
                if (rows.start..=last).contains(&y) {
                    self.write(
                        result,
                        y,
                        pass,
                        &mut words[(y - rows.start) as usize * stride..][..stride],
                    );
                }
            }
        }
    }

    #[inline(always)]
    fn write(&mut self, result: usize, y: i64, pass: &Pass<'_>, row: &mut [u64]) {
        let new = self.direct.result(result);
        if let Some((area, total)) = &mut self.counts
            && (area.y..area.bottom()).contains(&y)
        {
            let count =
                |row: &[u64]| u128::from(bits::count(row, area.x as usize, area.width as usize));
            total.population += count(new);
            if pass.counts_births {
                if let OldRows::Board(board, _) = pass.source {
                    row.copy_from_slice(&board[y as usize * row.len()..][..row.len()]);
                }
                bits::keep_births(row, new);
                total.births += count(row);
            }
        }
        row.copy_from_slice(new);
    }
}
