//! Spelling live cells as runs, with no line breaks.
//!
//! No branch on the cells of a soup can be predicted, so runs are copied from tables in a fixed number
//! of steps a word. A step that has no run copies the run of no cells, which has no text.

use std::hint::select_unpredictable;
use std::sync::LazyLock;

use crate::format::pipeline::Buffer;
use crate::format::spans::Spans;
use crate::kernel::{Backend, Job, Vector};

/// The most that one word adds: a byte a cell, a long count, and the overrun of a copy.
const WORD_BYTES: usize = 64 + RUN_BYTES + 8;
const RUN_BYTES: usize = 24;
/// Shorter runs are in the table.
const LONG_RUN: usize = 1000;
/// A word in which up to twice this many runs end is spelt run by run, this many at a time.
const FEW_RUNS: u32 = 4;
const TAGS: [u8; 2] = *b"bo";

/// The text of one run, and in the top byte its length.
type Token = u64;

/// What follows the first end of a run within eight cells.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
struct Phrase {
    /// The other runs that end there.
    text: [u8; 8],
    length: u8,
    /// The cells before the first end, and from the last one on.
    head: u8,
    tail: u8,
}

/// Both are by whether the first run is alive.
struct Tables {
    /// Then by its cells.
    tokens: [[Token; 1024]; 2],
    /// Then by the cells that end a run.
    phrases: [[Phrase; 256]; 2],
}

static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let token = |count: usize, tag: u8| {
        let mut text = [0; RUN_BYTES];
        let length = spell(count as u64, tag, &mut text);
        text[7] = length as u8;
        bytemuck::pod_read_unaligned(&text[..8])
    };
    let phrase = |state: usize, ends: u8| {
        let mut text = [0; 8 + RUN_BYTES];
        let mut length = 0;
        let cells = || (0..8).filter(|cell| ends >> cell & 1 == 1);
        for (index, (start, end)) in cells().zip(cells().skip(1)).enumerate() {
            length += spell(end - start, TAGS[(state + index + 1) % 2], &mut text[length..]);
        }
        Phrase {
            text: bytemuck::pod_read_unaligned(&text[..8]),
            length: length as u8,
            head: ends.trailing_zeros() as u8,
            tail: ends.leading_zeros() as u8 + 1,
        }
    };
    Tables {
        tokens: TAGS.map(|tag| std::array::from_fn(|count| token(count, tag))),
        phrases: [0, 1].map(|state| std::array::from_fn(|ends| phrase(state, ends as u8))),
    }
});

/// Spells one run at the start of `text`, and returns its length.
fn spell(count: u64, tag: u8, text: &mut [u8]) -> usize {
    let mut digits = itoa::Buffer::new();
    let digits = if count > 1 { digits.format(count).as_bytes() } else { &[] };
    text[..digits.len()].copy_from_slice(digits);
    text[digits.len()] = tag;
    digits.len() + usize::from(count > 0)
}

#[inline]
fn push(count: u64, tag: u8, text: &mut Buffer) {
    let room = text.room(RUN_BYTES);
    room[0] = tag;
    let length = if count == 1 { 1 } else { spell(count, tag, room) };
    text.keep(length);
}

/// How far a pattern has been spelt.
#[derive(Clone, Copy, Default)]
pub(super) struct Runs {
    /// The column in which rows start.
    left: i64,
    row: i64,
    /// The present run began at `start`. If it is alive, it reaches `end`, the end of a word.
    start: i64,
    end: i64,
    is_alive: bool,
}

impl Runs {
    /// For a pattern with its corner at (`x`, `y`).
    pub fn new(x: i64, y: i64) -> Self {
        Self { left: x, row: y, start: x, end: x, is_alive: false }
    }

    /// Spells the next `spans`.
    pub fn add(&mut self, spans: &Spans, text: &mut Buffer) {
        Backend::default().run(Spelling { runs: self, spans, text });
    }

    /// Goes on as if the `spans` had been spelt. Only their last live run matters.
    pub fn skip(&mut self, spans: &Spans) {
        let text = &mut Buffer::default();
        let is_mixed = |word: &u64| ![0, u64::MAX].contains(word);
        let last = spans.iter().rposition(|(.., words)| words.iter().any(is_mixed));
        for (index, (x, y, words)) in spans.iter().enumerate().skip(last.unwrap_or(0)) {
            let first = words.iter().rposition(is_mixed).filter(|_| Some(index) == last);
            let first = first.unwrap_or(0);
            self.add_span(x + 64 * first as i64, y, &words[first..], text);
            text.take();
        }
    }

    /// Spells any live run that is still open.
    pub fn end_run(&mut self, text: &mut Buffer) {
        if std::mem::take(&mut self.is_alive) {
            push(self.end.abs_diff(self.start), b'o', text);
            self.start = self.end;
        }
    }

    #[inline(always)]
    fn add_span(&mut self, x: i64, y: i64, words: &[u64], text: &mut Buffer) {
        if (x, y) != (self.end, self.row) {
            self.end_run(text);
        }
        if y != self.row {
            push(y.abs_diff(self.row), b'$', text);
            self.row = y;
            self.start = self.left;
        }
        let tables = &*TABLES;
        // The cells of the present run before the word. It is negative if the row starts within that.
        let mut behind = x.wrapping_sub(self.start);
        let mut state = u64::from(self.is_alive);
        for words in words.chunks(8) {
            if words.iter().fold(state, |any, word| any | word) == 0 {
                behind = behind.wrapping_add(64 * words.len() as i64);
                continue;
            }
            let room = text.room(8 * WORD_BYTES);
            let mut length = 0;
            for &word in words {
                let room = room[length..].first_chunk_mut().expect("each word has room");
                length += tables.spell_word(word, state, &mut behind, room);
                state = word >> 63;
            }
            text.keep(length);
        }
        self.end = x + 64 * words.len() as i64;
        self.start = self.end.wrapping_sub(behind);
        self.is_alive = state == 1;
    }
}

/// It is a job for the sake of the instruction that counts bits.
struct Spelling<'a> {
    runs: &'a mut Runs,
    spans: &'a Spans,
    text: &'a mut Buffer,
}

impl Job for Spelling<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self, _: V) {
        for (x, y, words) in self.spans.iter() {
            self.runs.add_span(x, y, words, self.text);
        }
    }
}

impl Tables {
    /// Spells the runs that end in a `word`, and returns their length. The cell before it has this
    /// `state`, and so many cells of its run are `behind`.
    #[inline(always)]
    fn spell_word(
        &self,
        word: u64,
        state: u64,
        behind: &mut i64,
        text: &mut [u8; WORD_BYTES],
    ) -> usize {
        let before = word << 1 | state;
        // A bit is set for each cell that differs from the one on its left, and so ends a run.
        let mut ends = word ^ before;
        let mut state = state as usize;
        let mut length = 0;
        // Where the present run began, counted from this word.
        let mut start = behind.wrapping_neg();
        if !(-63..LONG_RUN as i64 - 64).contains(behind) && ends != 0 {
            let end = i64::from(ends.trailing_zeros());
            length = spell(end.wrapping_sub(start) as u64, TAGS[state], text);
            start = end;
            ends &= ends - 1;
            state ^= 1;
        } else if ends.count_ones() > 2 * FEW_RUNS {
            for shift in (0..64).step_by(8) {
                let ends = usize::from((ends >> shift) as u8);
                let state = (before >> shift & 1) as usize;
                let phrase = &self.phrases[state][ends];
                let count = select_unpredictable(ends != 0, *behind + i64::from(phrase.head), 0);
                length += self.copy_token(state, count, &mut text[length..]);
                text[length..length + 8].copy_from_slice(&phrase.text);
                length += usize::from(phrase.length);
                *behind = select_unpredictable(ends != 0, phrase.tail.into(), *behind + 8);
            }
            return length;
        }
        loop {
            for step in 0..FEW_RUNS as usize {
                let end = select_unpredictable(ends != 0, ends.trailing_zeros().into(), start);
                let count = end.wrapping_sub(start);
                length += self.copy_token(state ^ step & 1, count, &mut text[length..]);
                start = end;
                ends &= ends.wrapping_sub(1);
            }
            if ends == 0 {
                *behind = 64i64.wrapping_sub(start);
                return length;
            }
        }
    }

    #[inline(always)]
    fn copy_token(&self, state: usize, count: i64, text: &mut [u8]) -> usize {
        let token = self.tokens[state % 2][count as usize % 1024];
        text[..8].copy_from_slice(&token.to_le_bytes());
        (token >> 56) as usize
    }
}
