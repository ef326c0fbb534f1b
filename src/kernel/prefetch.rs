//! Fetching memory a little at a time, so that the wait hides behind other work.

use std::ops::Range;

const LINE_WORDS: usize = 8;

/// The same span of words in each of a few rows.
pub(crate) struct Prefetch<'a> {
    /// From the start of the current row to the end of the last.
    rows: &'a [u64],
    stride: usize,
    span: Range<usize>,
    next: usize,
    lines_a_call: usize,
}

impl<'a> Prefetch<'a> {
    pub fn new(words: &'a [u64], stride: usize, span: Range<usize>, rows: usize) -> Self {
        Self {
            rows: &words[..words.len().min(rows * stride)],
            stride,
            next: span.start,
            span,
            lines_a_call: 0,
        }
    }

    /// Sets the pace for one call of [`fetch_some`](Self::fetch_some) for each pair of rows, in each
    /// of `generations`.
    #[inline(always)]
    pub(super) fn spread(&mut self, generations: usize) {
        self.lines_a_call = (2 * self.span.len()).div_ceil(LINE_WORDS * generations);
    }

    #[inline(always)]
    pub(super) fn fetch_some(&mut self) {
        for _ in 0..self.lines_a_call {
            let Some(word) = self.rows.get(self.next) else {
                self.lines_a_call = 0;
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

/// Asks for the cache line of `word` to be brought as near as L2.
#[inline(always)]
pub(super) fn fetch(word: &u64) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        // SAFETY: every x86-64 CPU has the instruction, and it never faults.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(std::ptr::from_ref(word).cast()) }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = word;
}
