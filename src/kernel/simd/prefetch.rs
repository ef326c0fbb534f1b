//! Fetching memory a little at a time, so that the wait hides behind other work.

use std::ops::Range;

use crate::system::fetch;

pub(in crate::kernel) const LINE_WORDS: usize = 8;

/// A cursor over memory that is about to be needed: the same span of words in each of a few rows.
///
/// The kernel asks for a few cache lines in each generation that it steps, so that the next
/// batch has arrived by the time that this one is done.
pub(crate) struct Prefetch<'a> {
    /// From the start of the current row to the end of the last.
    rows: &'a [u64],
    stride: usize,
    span: Range<usize>,
    /// The next word to fetch, counted from the start of the current row.
    next: usize,
    lines_per_call: usize,
}

impl<'a> Prefetch<'a> {
    pub fn new(words: &'a [u64], stride: usize, span: Range<usize>, rows: usize) -> Self {
        Self {
            rows: &words[..words.len().min(rows * stride)],
            stride,
            next: span.start,
            span,
            lines_per_call: 0,
        }
    }

    /// Spreads the fetching over a whole batch of `rows`, which calls
    /// [`fetch_some`](Self::fetch_some) once in each of `generations`.
    #[inline(always)]
    pub(in crate::kernel) fn set_pace(&mut self, generations: usize, rows: usize) {
        self.lines_per_call = (rows * self.span.len()).div_ceil(LINE_WORDS * generations);
    }

    #[inline(always)]
    pub(in crate::kernel) fn fetch_some(&mut self) {
        for _ in 0..self.lines_per_call {
            let Some(word) = self.rows.get(self.next) else {
                self.lines_per_call = 0;
                return;
            };
            fetch(word);
            self.next += LINE_WORDS;
            if self.next >= self.span.end {
                self.rows = self.rows.get(self.stride..).unwrap_or_default();
                self.next = self.span.start;
            }
        }
    }
}
