//! Spelling live cells as runs, with no line breaks.

use std::sync::LazyLock;

/// Adding this to a tag by exclusive or gives the other.
const OTHER_TAG: u8 = b'o' ^ b'b';
/// The most that one word adds: a byte a cell, three long counts, and the overrun of a copy.
const WORD_BYTES: usize = 64 + 3 * 20 + 8;

/// The runs that end within the eight cells after the end of a run.
#[derive(Clone, Copy, Default)]
struct Phrase {
    text: [u8; 8],
    length: u8,
    /// The cells that those runs have.
    cells: u8,
    next_tag: u8,
}

struct Tables {
    /// By whether the first run is alive, and by the cells that end a run.
    phrases: [[Phrase; 256]; 2],
    /// The digits of each small count, and how many there are. A count of 1 has none.
    counts: [([u8; 2], u8); 100],
}

static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let counts = std::array::from_fn(|count| match count as u8 {
        0 | 1 => ([0, 0], 0),
        count @ ..10 => ([b'0' + count, 0], 1),
        count => ([b'0' + count / 10, b'0' + count % 10], 2),
    });
    let phrase = |first_tag: u8, ends: usize| {
        let mut phrase = Phrase { next_tag: first_tag, ..Phrase::default() };
        for end in (1..=8).filter(|end| ends >> (end - 1) & 1 == 1) {
            let count = end - phrase.cells;
            for byte in (count > 1).then_some(b'0' + count).into_iter().chain([phrase.next_tag]) {
                phrase.text[usize::from(phrase.length)] = byte;
                phrase.length += 1;
            }
            phrase.cells = end;
            phrase.next_tag ^= OTHER_TAG;
        }
        phrase
    };
    let phrases = [b'b', b'o'].map(|tag| std::array::from_fn(|ends| phrase(tag, ends)));
    Tables { phrases, counts }
});

/// Takes the words with life in reading order. The text starts in the row of the first.
#[derive(Default)]
pub(super) struct Runs {
    /// The text is the first `length`. The rest is room for copies of a fixed size.
    bytes: Vec<u8>,
    length: usize,
    /// The column in which rows start.
    left: i64,
    /// The first and the last row so far.
    pub rows: Option<(i64, i64)>,
    /// The present run began at `start`. If it is alive, it reaches `end`, the end of a word.
    start: i64,
    end: i64,
    is_alive: bool,
}

impl Runs {
    /// Begins anew, with rows that start in the column `left`.
    pub fn restart(&mut self, left: i64) {
        *self =
            Self { bytes: std::mem::take(&mut self.bytes), left, start: left, ..Self::default() };
    }

    pub fn len(&self) -> usize {
        self.length
    }

    /// Removes the text so far, which is whole runs.
    pub fn take(&mut self) -> &[u8] {
        &self.bytes[..std::mem::take(&mut self.length)]
    }

    /// Adds the `word` at (`x`, `y`), which is not 0.
    #[inline]
    pub fn add(&mut self, x: i64, y: i64, word: u64) {
        self.make_room();
        let (first, row) = self.rows.unwrap_or((y, y));
        if (y, x) != (row, self.end) {
            self.end_run();
        }
        if y != row {
            self.length = push(&mut self.bytes, self.length, y.abs_diff(row), b'$');
            self.start = self.left;
        }
        self.rows = Some((first, y));
        // A bit is set for each cell that differs from the one on its left, and so ends a run.
        let mut ends = word ^ (word << 1 | u64::from(self.is_alive));
        // A row that starts with a live cell has no dead run before it.
        if !self.is_alive && x + i64::from(word.trailing_zeros()) == self.start {
            ends &= ends - 1;
            self.is_alive = true;
        }
        let mut tag = if self.is_alive { b'o' } else { b'b' };
        let (bytes, tables) = (&mut self.bytes[..], &*TABLES);
        let (mut length, mut start) = (self.length, self.start);
        // `ends` is shifted, so that its bit 0 is the cell `at`.
        let mut at = x;
        while ends != 0 {
            let skipped = ends.trailing_zeros();
            let end = at + i64::from(skipped);
            length = tables.push(bytes, length, end.wrapping_sub(start) as u64, tag);
            ends = ends >> skipped >> 1;
            let phrase = &tables.phrases[usize::from(tag == b'b')][ends as u8 as usize];
            bytes[length..length + 8].copy_from_slice(&phrase.text);
            length += usize::from(phrase.length);
            start = end + i64::from(phrase.cells);
            tag = phrase.next_tag;
            ends >>= 8;
            at = end + 9;
        }
        (self.length, self.start) = (length, start);
        self.end = x + 64;
        self.is_alive = word >> 63 == 1;
    }

    /// Spells any live run that is still open.
    #[inline]
    pub fn end_run(&mut self) {
        if std::mem::take(&mut self.is_alive) {
            self.make_room();
            self.length = push(&mut self.bytes, self.length, self.end.abs_diff(self.start), b'o');
            self.start = self.end;
        }
    }

    #[inline]
    fn make_room(&mut self) {
        if self.bytes.len() < self.length + WORD_BYTES {
            self.bytes.resize(self.length + self.length / 4 + WORD_BYTES, 0);
        }
    }
}

fn push(bytes: &mut [u8], length: usize, count: u64, tag: u8) -> usize {
    TABLES.push(bytes, length, count, tag)
}

/// One run on its own.
pub(super) fn token(count: u64, tag: u8, bytes: &mut [u8; 24]) -> &[u8] {
    let length = push(bytes, 0, count, tag);
    &bytes[..length]
}

impl Tables {
    /// Spells a run after the first `length` of the `bytes`, and returns the new length.
    #[inline(always)]
    fn push(&self, bytes: &mut [u8], length: usize, count: u64, tag: u8) -> usize {
        let digits = match self.counts.get(count as usize) {
            Some(&(text, digits)) => {
                bytes[length..length + 2].copy_from_slice(&text);
                usize::from(digits)
            }
            None => spell_long(&mut bytes[length..], count),
        };
        bytes[length + digits] = tag;
        length + digits + 1
    }
}

#[inline(never)]
fn spell_long(bytes: &mut [u8], mut count: u64) -> usize {
    let digits = count.ilog10() as usize + 1;
    for digit in bytes[..digits].iter_mut().rev() {
        *digit = b'0' + (count % 10) as u8;
        count /= 10;
    }
    digits
}
