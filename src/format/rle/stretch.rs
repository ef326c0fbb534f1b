//! Turning a stretch of runs into cells, with no knowledge of what comes before it.
//!
//! Vector code finds the tags among 64 bytes, and the count before each. Each cell that differs
//! from the one on its left is then marked, with no branch on what a tag is: short runs by vector code
//! too, and others by a loop over the tags. A running exclusive or turns the marks into cells.

use std::hint::select_unpredictable;

use crate::format::spans::Spans;
use crate::format::text::is_blank;
use crate::geometry::bits::{self, low_bits};
use crate::kernel::{Backend, Job, Vector};

/// Shorter runs are packed into words, and their counts fit in a byte.
const LONG_RUN: u8 = u8::MAX;
/// The digits that vector code reads before a tag.
const DIGITS: usize = 3;
/// The most words that the runs in 64 bytes can reach into.
const WINDOW_WORDS: usize = 16 * LONG_RUN as usize / 64 + 2;
/// Where vector code is stopped after fewer bytes than this, plain code takes over for [`PLAIN_BYTES`].
const LEAST_GAIN: usize = 12;
const PLAIN_BYTES: usize = 128;
/// So many runs in 64 bytes are nearly all short enough to be marked by vector code.
const MANY_TAGS: u32 = 34;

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

    #[inline]
    fn make_room(&mut self) {
        let words = &mut self.spans.words;
        if words.len() < self.position / 64 + WINDOW_WORDS {
            words.resize(self.position / 64 + 4 * WINDOW_WORDS, 0);
        }
    }

    #[inline]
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
        // Narrower vectors have no shift by a count for each lane.
        if V::WORDS >= 4
            && tags.count_ones() >= MANY_TAGS
            && let Some(groups) = mark_groups(zero, tags, changes, &counts)
        {
            self.mark(groups.into_iter());
        } else {
            let run = |at: u32| (changes >> at & 1, counts[at as usize % 64].into());
            self.mark(bits::ones(tags).map(run));
        }
        self.is_alive = live >> tags.ilog2() == 1;
        (tags.ilog2() as usize + 1, others != 0)
    }

    /// Adds `parts` that are each some marks, and the cells from the first of those to the next part.
    #[inline(always)]
    fn mark(&mut self, parts: impl Iterator<Item = (u64, usize)>) {
        let words = &mut self.spans.words[..];
        let mut position = self.position;
        // It is kept here, since reading each word back would wait for the store before.
        let mut word = words[position / 64];
        for (marks, cells) in parts {
            word |= marks << (position % 64);
            words[position / 64] = word;
            let next = position + cells;
            let spilt = marks >> 1 >> (63 - position % 64);
            word = select_unpredictable(next ^ position < 64, word, spilt);
            position = next;
        }
        words[position / 64] = word;
        self.position = position;
    }
}

/// The marks and the cells of the runs in each eight bytes, if all have fewer than 64 cells.
#[inline(always)]
fn mark_groups<V: Vector>(
    zero: V,
    tags: u64,
    changes: u64,
    counts: &[u8; 64],
) -> Option<[(u64, usize); 8]> {
    let [mut lengths, mut flags] = [[0; 64]; 2];
    zero.unpack_bytes(tags, &mut lengths);
    zero.unpack_bytes(changes, &mut flags);
    for (length, count) in lengths.iter_mut().zip(counts) {
        *length = length.wrapping_neg() & count;
    }
    let flags: [u64; 8] = bytemuck::cast(flags);
    let mut ends: [u64; 8] = bytemuck::cast(lengths);
    let mut too_long = 0;
    for sums in &mut ends {
        // No byte can carry into the next before it has been seen to be too large.
        for shift in [8, 16, 32] {
            too_long |= *sums;
            *sums = sums.wrapping_add(*sums << shift);
        }
        too_long |= *sums;
    }
    if too_long & u64::from_le_bytes([!63; 8]) != 0 {
        return None;
    }
    let mut marks = [0; 8];
    for first in (0..8).step_by(V::WORDS) {
        let starts = zero.load(&ends[first..]).shl(8);
        let flags = zero.load(&flags[first..]);
        let mut group = zero;
        for shift in (0..64).step_by(8) {
            let start = starts.shr(shift) & zero.splat(63);
            group = group | (flags.shr(shift) & zero.splat(1)).shl_each(start);
        }
        group.store(&mut marks[first..]);
    }
    Some(std::array::from_fn(|group| (marks[group], (ends[group] >> 56) as usize)))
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
        let mut gain = 0;
        loop {
            if let [Some(dead), Some(live)] = tags.usual
                && at >= plain_until
                && let Some(window) = text[at - DIGITS..].first_chunk()
            {
                let (length, is_blocked) = stretch.read_window(zero, window, [dead, live]);
                at += length;
                gain += length;
                if !is_blocked {
                    continue;
                }
                if std::mem::take(&mut gain) < LEAST_GAIN {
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

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    /// Any count, and whether it is written even if it need not be.
    fn count(greatest: u64) -> impl Strategy<Value = (u64, bool)> {
        let count = prop_oneof![40 => 1..4u64, 6 => 0..greatest, 1 => 1..greatest * 4];
        (count, prop::bool::weighted(0.02))
    }

    fn run(greatest: u64) -> impl Strategy<Value = ((u64, bool), char, &'static str)> {
        let tag = prop_oneof![50 => Just('b'), 50 => Just('o'), 1 => Just('$'), 1 => Just('A')];
        let blank = prop_oneof![60 => Just(""), 1 => Just("\n"), 1 => Just(" ")];
        (count(greatest), tag, blank)
    }

    proptest! {
        #![proptest_config(crate::seeded(150))]

        #[test]
        fn every_back_end_reads_any_runs_as_they_are_defined(
            runs in prop_oneof![Just(5), Just(20), Just(300)]
                .prop_flat_map(|greatest| prop::collection::vec(run(greatest), 0..400)),
        ) {
            let mut text = String::new();
            let mut expected = BTreeSet::new();
            let (mut x, mut y) = (0, 0);
            for ((count, is_padded), tag, blank) in runs {
                text += &match (count, is_padded) {
                    (1, false) => format!("{blank}{tag}"),
                    (_, false) => format!("{count}{blank}{tag}"),
                    (_, true) => format!("{blank}{count:05}{tag}"),
                };
                let count = count.max(1) as i64;
                expected.extend((x..x + count).filter(|_| "oA".contains(tag)).map(|x| (x, y)));
                (x, y) = if tag == '$' { (0, y + count) } else { (x + count, y) };
            }
            let mut tags = Tags::new();
            [(b'A', true), (b'b', false), (b'o', true)].iter().for_each(|it| tags.add(it.0, it.1));
            let length = text.len();
            text += &"12!2o".repeat(20);
            let mut stretch = Stretch::default();
            for backend in Backend::testable() {
                prop_assert_eq!(stretch.read(text.as_bytes(), &tags, backend), length);
                let mut cells = BTreeSet::new();
                for (x, y, words) in stretch.spans.iter() {
                    let live = (0..64 * words.len()).filter(|&at| bits::get(words, at));
                    cells.extend(live.map(|at| (x + at as i64, y)));
                }
                for &(x, y, length) in &stretch.long_runs {
                    cells.extend((x..x + length as i64).map(|x| (x, y)));
                }
                prop_assert_eq!((&cells, stretch.end), (&expected, (x, y)), "{}", backend);
            }
        }
    }
}
