//! Turning a stretch of runs into cells, with no knowledge of what comes before it.
//!
//! Vector code finds the tags among 64 bytes, and the count before each. One loop over those tags then
//! marks each cell that differs from the one on its left, with no branch on what a tag is. A running
//! exclusive or turns the marks into cells.

use std::hint::select_unpredictable;

use crate::format::spans::Spans;
use crate::format::text::is_blank;
use crate::geometry::bits::low_bits;
use crate::kernel::{Backend, Job, Vector};

/// Shorter runs are packed into words, and their counts fit in a byte.
const LONG_RUN: u8 = u8::MAX;
/// The digits that vector code reads before a tag.
const DIGITS: usize = 3;
/// The most words that the runs in 64 bytes can reach into.
const WINDOW_WORDS: usize = 16 * LONG_RUN as usize / 64 + 2;
/// Where vector code gets less far than this, plain code takes over for [`PLAIN_BYTES`].
const LEAST_GAIN: usize = 8;
const PLAIN_BYTES: usize = 128;

/// The tags that a file has used so far.
pub(super) struct Tags {
    /// Whether each is alive.
    states: [Option<bool>; 256],
    /// The latest dead and live ones, which vector code knows.
    usual: [Option<u8>; 2],
}

impl Tags {
    pub fn new() -> Self {
        Self { states: [None; 256], usual: [None; 2] }
    }

    pub fn state(&self, byte: u8) -> Option<bool> {
        self.states[usize::from(byte)]
    }

    pub fn add(&mut self, tag: u8, is_alive: bool) {
        self.states[usize::from(tag)] = Some(is_alive);
        self.usual[usize::from(is_alive)] = Some(tag);
    }
}

/// The `count` with one more `digit`, if a run can be that long.
pub(super) fn with_digit(count: u64, digit: u8) -> Option<u64> {
    let count = count.checked_mul(10)?.checked_add((digit - b'0').into())?;
    i64::try_from(count).is_ok().then_some(count)
}

/// Rows count from the one in which it starts. In that row, so do columns.
#[derive(Default)]
pub(super) struct Stretch {
    pub spans: Spans,
    /// The x, y and length of each long live run.
    pub long_runs: Vec<(i64, i64, u64)>,
    /// Where it ends. While it is read, this is where the open span starts.
    pub end: (i64, i64),
    /// The bit of the spans' words at which the next run starts.
    position: usize,
    is_alive: bool,
}

impl Stretch {
    /// The most memory that it takes for each byte of text.
    pub const EXPANSION: usize = 16;

    /// Reads whole runs as long as they have known `tags`, and returns their length.
    pub fn read(&mut self, text: &[u8], tags: &Tags, backend: Backend) -> usize {
        self.spans.clear();
        self.long_runs.clear();
        self.end = (0, 0);
        self.position = 0;
        let length = backend.run(Reading { stretch: self, text, tags });
        self.close_span();
        length
    }

    fn make_room(&mut self) {
        let words = &mut self.spans.words;
        if words.len() < self.position / 64 + WINDOW_WORDS {
            words.resize(self.position / 64 + 4 * WINDOW_WORDS, 0);
        }
    }

    fn add_short_run(&mut self, is_alive: bool, length: u64) {
        self.make_room();
        let changes = std::mem::replace(&mut self.is_alive, is_alive) != is_alive;
        self.spans.words[self.position / 64] |= u64::from(changes) << (self.position % 64);
        self.position += length as usize;
    }

    fn close_span(&mut self) {
        self.add_short_run(false, 0);
        let first = self.spans.len();
        let cells = self.position - 64 * first;
        if cells == 0 {
            return;
        }
        let end = self.position / 64 + 1;
        let mut carry = 0;
        for word in &mut self.spans.words[first..end] {
            *word = [1, 2, 4, 8, 16, 32].iter().fold(*word, |word, by| word ^ word << by) ^ carry;
            carry = (*word >> 63).wrapping_neg();
        }
        self.spans.close(self.end.0, self.end.1, end);
        self.end.0 = self.end.0.saturating_add(cells as i64);
        self.position = 64 * end;
    }

    /// Reads the one run that `text` starts with, and returns its length.
    fn read_run(&mut self, text: &[u8], tags: &Tags) -> Option<usize> {
        let mut count = 0;
        for (length, &byte) in (1..).zip(text) {
            match tags.state(byte) {
                Some(is_alive) if count < LONG_RUN.into() => {
                    self.add_short_run(is_alive, count.max(1));
                }
                Some(is_alive) => {
                    self.close_span();
                    self.long_runs.extend(is_alive.then_some((self.end.0, self.end.1, count)));
                    self.end.0 = self.end.0.saturating_add_unsigned(count);
                }
                None if byte == b'$' => {
                    self.close_span();
                    self.end = (0, self.end.1.saturating_add_unsigned(count.max(1)));
                }
                None if byte.is_ascii_digit() => {
                    count = with_digit(count, byte)?;
                    continue;
                }
                None if is_blank(byte) => continue,
                None => return None,
            }
            return Some(length);
        }
        None
    }

    /// Reads the short runs with `usual` tags that the last 64 bytes of the `window` start with.
    /// Returns their length, and whether something else stands in the way of more.
    #[inline(always)]
    fn read_window<V: Vector>(
        &mut self,
        zero: V,
        window: &[u8; DIGITS + 64],
        [dead_tag, live_tag]: [u8; 2],
    ) -> (usize, bool) {
        let digit = |at: usize| window[at].wrapping_sub(b'0');
        let [mut counts, mut dead, mut live, mut others] = [[0; 64]; 4];
        for at in 0..64 {
            let [hundreds, tens, ones, own] = [0, 1, 2, 3].map(|by| digit(at + by));
            let has_ones = ones < 10;
            let has_tens = has_ones & (tens < 10);
            let has_hundreds = has_tens & (hundreds < 10);
            let ones = if has_ones { ones } else { 0 };
            let tens = if has_tens { tens } else { 0 };
            let hundreds = if has_hundreds { hundreds } else { 0 };
            let tens = hundreds.wrapping_mul(10).wrapping_add(tens);
            let count =
                if tens > 25 { LONG_RUN } else { tens.wrapping_mul(10).saturating_add(ones) };
            counts[at] = count.max(1);
            let byte = window[at + DIGITS];
            dead[at] = u8::from(byte == dead_tag);
            live[at] = u8::from(byte == live_tag);
            let is_tag = (byte == dead_tag) | (byte == live_tag);
            let is_usual = is_tag & (count < LONG_RUN)
                | (own < 10) & !has_hundreds
                | (byte == b'\n') & !has_ones;
            others[at] = u8::from(!is_usual);
        }
        let others = zero.pack_bytes(&others);
        let before_others = low_bits(others.trailing_zeros() as usize);
        let live = zero.pack_bytes(&live) & before_others;
        let tags = zero.pack_bytes(&dead) & before_others | live;
        if tags == 0 {
            return (0, true);
        }
        // The carry from each live tag runs on to the next tag.
        let after_live = (!tags).wrapping_add(live << 1 | u64::from(self.is_alive));
        let changes = (after_live ^ live) & tags;
        self.make_room();
        // Nearly every writer joins runs of one kind, which saves a quarter of the loop.
        if changes == tags {
            self.mark(tags, &counts, |_| 1);
        } else {
            self.mark(tags, &counts, |at| changes >> at & 1);
        }
        self.is_alive = live >> tags.ilog2() == 1;
        (tags.ilog2() as usize + 1, others != 0)
    }

    /// Marks the start of each run that `changes` the state. The runs end in these `tags`.
    #[inline(always)]
    fn mark(&mut self, mut tags: u64, counts: &[u8; 64], changes: impl Fn(u32) -> u64) {
        let words = &mut self.spans.words[..];
        let mut position = self.position;
        // It is kept here, since reading each word back would wait for the store before.
        let mut marks = words[position / 64];
        while tags != 0 {
            let at = tags.trailing_zeros();
            tags &= tags - 1;
            marks |= changes(at) << (position % 64);
            words[position / 64] = marks;
            let next = position + usize::from(counts[at as usize]);
            marks = select_unpredictable(next ^ position < 64, marks, 0);
            position = next;
        }
        self.position = position;
    }
}

struct Reading<'a> {
    stretch: &'a mut Stretch,
    text: &'a [u8],
    tags: &'a Tags,
}

impl Job for Reading<'_> {
    type Output = usize;

    #[inline(always)]
    fn run<V: Vector>(self, zero: V) -> usize {
        let Self { stretch, text, tags } = self;
        // Each window follows a tag, so no digit before it is taken for its own.
        let mut at = 0;
        let mut plain_until = DIGITS;
        loop {
            if let [Some(dead), Some(live)] = tags.usual
                && at >= plain_until
                && let Some(window) = text[at - DIGITS..].first_chunk()
            {
                let (length, is_blocked) = stretch.read_window(zero, window, [dead, live]);
                at += length;
                if !is_blocked {
                    continue;
                }
                if length < LEAST_GAIN {
                    plain_until = at + PLAIN_BYTES;
                }
            }
            match stretch.read_run(&text[at..], tags) {
                Some(length) => at += length,
                None => return at,
            }
        }
    }
}
