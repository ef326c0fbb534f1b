//! The lines around the rows of a text file: comments, numbers above them, and other text.

use std::fmt::Display;

use super::text::trim;
use crate::cells::Cells;
use crate::error::{Error, Remedy, Result, Warning, WarningKind, quote};
use crate::geometry::Rect;

/// Whether a trimmed line starts as a comment does. In a drawing, `#` may be a cell instead.
pub(super) fn is_comment(line: &[u8]) -> bool {
    matches!(line, [b'#' | b'!' | b'%', ..] | [b'/', b'/', ..])
}

/// The lines of text that were passed over.
#[derive(Default)]
pub(super) struct Skipped {
    warnings: Vec<Warning>,
    unnamed: u64,
}

impl Skipped {
    /// More lines than this are only counted.
    const MOST_NAMED: usize = 3;

    /// `place` is only called if the line is to be named.
    pub fn add(&mut self, line: &[u8], place: impl FnOnce() -> u64) {
        if self.warnings.len() == Self::MOST_NAMED {
            self.unnamed += 1;
            return;
        }
        let cause = format!("line {}: {} is not read as cells", place(), quote(trim(line)));
        self.warnings.push(Warning::new(WarningKind::Ignored, cause));
    }

    pub fn is_empty(&self) -> bool {
        self.warnings.is_empty()
    }

    pub fn into_warnings(self) -> impl Iterator<Item = Warning> {
        let more = (self.unnamed > 0).then(|| {
            let lines = if self.unnamed == 1 { "line is" } else { "lines are" };
            let cause = format!("{} more {lines} not read as cells", self.unnamed);
            Warning::new(WarningKind::Ignored, cause)
        });
        self.warnings.into_iter().chain(more)
    }
}

/// The runs of rows between comments or empty lines.
#[derive(Default)]
pub(super) struct Blocks {
    count: u64,
    /// The rows of the first block, and of the one in hand.
    first: u64,
    rows: u64,
    is_uneven: bool,
}

impl Blocks {
    pub fn add_row(&mut self) {
        self.rows += 1;
    }

    /// Ends any block in hand.
    pub fn cut(&mut self) {
        if let rows @ 1.. = std::mem::take(&mut self.rows) {
            self.first = if self.count == 0 { rows } else { self.first };
            self.is_uneven |= rows != self.first;
            self.count += 1;
        }
    }

    /// The warning that they may be generations, as programs print them one below another.
    pub fn warning(mut self) -> Option<Warning> {
        self.cut();
        let Self { count, first, .. } = self;
        let cause = format!(
            "it has {count} blocks of {first} rows, which may be several boards but are read as one"
        );
        let is_doubtful = count > 1 && first > 1 && !self.is_uneven;
        is_doubtful.then(|| Warning::new(WarningKind::Ambiguous, cause))
    }
}

/// Whole numbers above the rows: their size, their count of cells, or a count of steps.
#[derive(Clone, Default)]
pub(super) struct Numbers {
    pub values: Vec<u64>,
    /// The last line that has any, or 0 if they are not on lines of their own.
    pub line: u64,
}

impl Numbers {
    /// Two sides and two counts.
    pub const MOST: usize = 4;

    /// The numbers of a line that has only a few, such as `4 5`, `4, 5` or `4x5`.
    pub fn of_line(line: &[u8]) -> Option<Vec<u64>> {
        let line = trim(&line[..memchr::memmem::find(line, b" #").unwrap_or(line.len())]);
        let text = str::from_utf8(line).ok().filter(|text| !text.starts_with([',', ';']))?;
        let number = |word: &str| match word.as_bytes() {
            [b'0'] | [b'1'..=b'9', ..] => word.parse().ok(),
            _ => None,
        };
        if let Some((width, height)) = text.split_once(['x', 'X', '×']) {
            return Some(vec![number(width.trim())?, number(height.trim())?]);
        }
        let separates = |c: char| c.is_whitespace() || ",;\"".contains(c);
        let words = text.split(separates).filter(|word| !word.is_empty());
        let numbers: Vec<_> = words.take(Self::MOST + 1).map(number).collect::<Option<_>>()?;
        (1..=Self::MOST).contains(&numbers.len()).then_some(numbers)
    }

    /// Each two neighbours, in both orders.
    pub fn sizes(&self) -> impl Iterator<Item = (u64, u64)> {
        let in_order = self.values.windows(2).map(|pair| (pair[0], pair[1]));
        in_order.flat_map(|(first, second)| [(first, second), (second, first)])
    }

    /// Checks that they have the size of a board, or are just one side or its population. Other
    /// numbers beside a size are counts.
    pub fn check_grid(&self, cells: &Cells) -> Result<Option<Warning>> {
        let Rect { width, height, .. } = cells.matrix();
        let fits = match self.values[..] {
            [] => true,
            [only] => only == width || only == height || u128::from(only) == cells.population(),
            _ => self.sizes().any(|size| size == (width, height)),
        };
        if fits {
            return Ok(None);
        }
        match self.values[..] {
            [side, count] | [count, side] if side == width && side == height && self.line > 0 => {
                // A file that is cut short can look the same.
                let cause = format!(
                    "line {}: {side} is taken for both sides, so {count} is not read as a size",
                    self.line
                );
                Ok((u128::from(count) != cells.population())
                    .then(|| Warning::new(WarningKind::Ambiguous, cause)))
            }
            _ => Err(self.mismatch(format_args!("its {width}x{height} grid"))),
        }
    }

    /// The error that they do not describe `what` the file holds.
    pub fn mismatch(&self, what: impl Display) -> Error {
        let values: Vec<_> = self.values.iter().map(u64::to_string).collect();
        let error = Error::invalid(match &values[..] {
            [only] => format!("the number {only} does not match {what}"),
            _ => format!("the numbers {} do not match {what}", values.join(", ")),
        });
        match self.line {
            0 => error,
            count => {
                error.with_remedy(Remedy::SkipLines { count }).at(format_args!("line {count}"))
            }
        }
    }
}
