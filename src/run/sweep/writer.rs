//! Writing a sweep's rows as they come.

use crate::error::Result;
use crate::run::growing_csv::GrowingCsv;
use crate::run::jobs::Collector;

/// Some or all of the rows of one job.
pub(super) struct Part {
    /// Whole lines.
    pub rows: String,
    /// How many boards are done with them.
    pub boards: usize,
}

pub(super) struct Writer<F> {
    pub csv: GrowingCsv,
    progress: F,
    boards: u128,
    has_rows: bool,
}

impl<F> Writer<F> {
    pub fn new(csv: GrowingCsv, progress: F) -> Self {
        Self { csv, progress, boards: 0, has_rows: false }
    }
}

impl<F: FnMut(u128) + Send> Collector<Part> for Writer<F> {
    fn take(&mut self, Part { rows, boards }: Part) -> Result<()> {
        self.has_rows |= !rows.is_empty();
        self.boards += boards as u128;
        // The rows are one write, so that a signal does not cut one in two.
        self.csv.write(|out| out.write_all(rows.as_bytes()))
    }

    fn tick(&mut self) -> Result<()> {
        if self.has_rows {
            self.csv.show()?;
        }
        (self.progress)(self.boards);
        Ok(())
    }
}
