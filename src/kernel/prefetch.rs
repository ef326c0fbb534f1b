//! Fetching memory a little at a time, so that the wait hides behind other work.

const LINE_WORDS: usize = 8;

pub(super) struct Prefetch<'a> {
    rest: &'a [u64],
    lines_a_call: usize,
}

impl<'a> Prefetch<'a> {
    /// Spreads `words` over about `calls` calls of [`fetch_some`](Self::fetch_some).
    #[inline(always)]
    pub fn new(words: &'a [u64], calls: usize) -> Self {
        Self { rest: words, lines_a_call: words.len().div_ceil(LINE_WORDS * calls.max(1)) }
    }

    #[inline(always)]
    pub fn fetch_some(&mut self) {
        for _ in 0..self.lines_a_call {
            let Some((line, rest)) = self.rest.split_at_checked(LINE_WORDS) else { return };
            fetch(&line[0]);
            self.rest = rest;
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
