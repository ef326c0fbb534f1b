//! The characters that draw the rows of `.cells` and Life 1.05, and reading one such row.

use super::{hash_is_no_cell, is_hashes, is_row};
use crate::error::{Result, quote};
use crate::format::drawing::Drawing;
use crate::format::scanner::Scanner;
use crate::format::spans::Spans;
use crate::format::text::{characters, is_blank, is_pictorial, lines, trim};
use crate::format::value::{Alive, Value};
use crate::geometry::bits;

const USUAL: &[u8] = b".O*o";
/// It is in no text, and stands for a sign that the file lacks.
const NO_SIGN: u8 = 0xFF;

pub(super) fn is_usual(byte: u8) -> bool {
    matches!(byte, b'.' | b'O' | b'o' | b'*')
}

/// The signs of text that begins with `start`, if it is drawn with one for a live cell and at most
/// one for a dead cell, and those are not both usual ones.
pub(in crate::format) fn other_signs(start: &[u8]) -> Option<Vec<&[u8]>> {
    let is_sign = |sign: &[u8]| Value::of(sign).is_sign() || matches!(sign, b"0" | b"1");
    let mut signs = [None, None];
    let mut rows = Vec::new();
    for line in lines(start).filter(|line| !line.starts_with(b"!")) {
        // Nearly every file has these, and a large one is not searched any further.
        if signs == [Some(&b"."[..]), Some(b"O")] {
            return None;
        }
        // The end of `start` may cut a character in two.
        let whole = line.utf8_chunks().next()?.valid().as_bytes();
        if !characters(whole).all(is_sign) {
            // Words are a title, but numbers need the grammar of tables.
            line.iter().find(|byte| byte.is_ascii_alphabetic())?;
            continue;
        }
        for sign in characters(whole).filter(|&sign| sign != b" ") {
            if *signs[usize::from(Value::of(sign).is_live())].get_or_insert(sign) != sign {
                return None;
            }
        }
        rows.push(whole);
    }
    let [dead, live] = signs;
    let live = live?;
    let has = |row: &[u8], sign: &[u8]| characters(row).any(|it| it == sign);
    let is_drawn = match dead {
        // Otherwise one of the two may only underline or start comments.
        Some(dead) => {
            let width = |row| characters(row).count();
            let is_even = rows.iter().all(|row| width(row) == width(rows[0]));
            let is_mixed = rows.iter().any(|row| has(row, dead) && has(row, live));
            (is_even || is_mixed) && !rows.iter().any(|row| row.contains(&b' '))
        }
        None => !matches!(live, b"#" | b"1"),
    };
    let signs: Vec<_> = dead.into_iter().chain([live]).collect();
    (is_drawn && !signs.iter().all(|sign| is_usual(sign[0]))).then_some(signs)
}

#[derive(Default)]
pub(super) struct PlainRows {
    pub spans: Spans,
    pub width: u64,
    pub height: u64,
}

impl PlainRows {
    /// The most memory that they take for each byte of their text.
    pub const EXPANSION: usize = 16;
}

/// How the characters of a row are read.
pub(in crate::format) struct Signs {
    /// The state of each sign of one byte.
    bytes: [Option<bool>; 256],
    longer: Vec<(Vec<u8>, bool)>,
    /// The likeliest dead sign and two live ones, which are read 64 at a time.
    plain: [u8; 3],
    /// Whether spaces stand between the cells. Otherwise each is a dead cell, as in Golly.
    pub(super) is_spaced: bool,
    /// A sign that means alive by itself but was read as dead, quoted.
    pub(super) overruled: Option<String>,
}

impl Signs {
    /// The usual signs and some `others`. If the caller has named any, only those are alive.
    pub fn new(others: &[&[u8]], alive: Option<&Alive>) -> Result<Self> {
        let named = alive.map(Alive::characters).transpose()?.unwrap_or_default();
        let state = |sign| alive.map_or(Value::of(sign).is_live(), |alive| alive.matches(sign));
        let all = others.iter().chain(&named).copied().chain(USUAL.chunks(1));
        let (single, longer): (Vec<_>, Vec<_>) = all.partition(|sign| sign.len() == 1);
        let mut bytes = [None; 256];
        for sign in &single {
            bytes[usize::from(sign[0])] = Some(state(sign));
        }
        let dead = single.iter().find(|sign| !state(sign) && !Value::of(sign).is_live());
        let mut live = single.iter().filter(|sign| state(sign));
        Ok(Self {
            bytes,
            longer: longer.into_iter().map(|sign| (sign.to_vec(), state(sign))).collect(),
            plain: [dead, live.next(), live.next()].map(|sign| sign.map_or(NO_SIGN, |it| it[0])),
            is_spaced: false,
            overruled: None,
        })
    }

    /// The state and the length of the sign that `text` starts with.
    #[inline]
    pub(super) fn first(&self, text: &[u8]) -> Option<(bool, usize)> {
        let single = self.bytes[usize::from(*text.first()?)].map(|state| (state, 1));
        single.or_else(|| {
            let (sign, state) = self.longer.iter().find(|(sign, _)| text.starts_with(sign))?;
            Some((*state, sign.len()))
        })
    }

    /// Like [`first`](Self::first), for a sign that becomes a cell.
    #[inline]
    pub(super) fn take(&mut self, text: &[u8]) -> Option<(bool, usize)> {
        let (state, length) = self.first(text)?;
        let sign = &text[..length];
        if !state && sign != b"." && self.overruled.is_none() && Value::of(sign).is_live() {
            self.overruled = Some(quote(sign));
        }
        Some((state, length))
    }

    /// Whether a line is words, and not a row with a typing mistake in it.
    pub(super) fn is_prose(&self, line: &[u8]) -> bool {
        if line.iter().fold(true, |all, &byte| all & is_usual(byte)) {
            return false;
        }
        let filled = || characters(line).filter(|sign| !trim(sign).is_empty());
        let cells = filled().filter(|sign| self.first(sign).is_some()).count();
        let is_mostly_other = 2 * cells < characters(trim(line)).count();
        cells < filled().count() && !is_row(line) && !is_pictorial(line) && is_mostly_other
    }

    /// Draws the rest of the line from (`x`, `y`), and returns its number of cells up to the last
    /// that is not a space.
    pub fn read_row(
        &mut self,
        input: &mut Scanner<'_>,
        drawing: &mut Drawing,
        x: i64,
        y: i64,
    ) -> Result<u64> {
        let plain = self.plain;
        let mut cells = 0u64;
        while let Some((word, count @ 1..)) =
            input.ahead(64)?.first_chunk().map(|it| plain_run(it, plain))
        {
            drawing.or_word(x.saturating_add_unsigned(cells), y, word)?;
            input.advance(count);
            cells += count as u64;
            if input.accept(b'\n')? {
                return Ok(cells);
            }
            if count < 64 {
                break;
            }
        }
        let x = x.saturating_add_unsigned(cells);
        Ok(cells + self.read_rest(input, drawing, x, y)?)
    }

    /// Replaces `rows` by the lines that `text` starts with, as long as they have only the likeliest
    /// signs, and returns their length.
    pub(super) fn read_plain(&self, text: &[u8], rows: &mut PlainRows) -> usize {
        rows.spans.clear();
        (rows.width, rows.height) = (0, 0);
        let mut done = 0;
        for end in memchr::memchr_iter(b'\n', text) {
            let line = &text[done..end];
            let mut cells = 0;
            for start in (done..end).step_by(64) {
                let (word, count) = match text[start..].first_chunk() {
                    Some(characters) => plain_run(characters, self.plain),
                    None => {
                        plain_run(&std::array::from_fn(|at| text[end.min(start + at)]), self.plain)
                    }
                };
                rows.spans.words.push(word);
                cells += count;
            }
            if cells != line.len() || line.first().is_none_or(|&first| is_blank(first)) {
                break;
            }
            rows.spans.close(0, rows.height as i64, rows.spans.words.len());
            rows.width = rows.width.max(cells as u64);
            rows.height += 1;
            done = end + 1;
        }
        done
    }

    /// Like [`read_row`](Self::read_row), a character at a time.
    fn read_rest(
        &mut self,
        input: &mut Scanner<'_>,
        drawing: &mut Drawing,
        x: i64,
        y: i64,
    ) -> Result<u64> {
        let mut cells = 0u64;
        let mut length = 0;
        let mut word = 0;
        while let ahead @ &[byte, ..] = input.ahead(4)?
            && byte != b'\n'
        {
            if let Some((is_live, bytes)) = self.take(ahead) {
                word |= u64::from(is_live) << (cells % 64);
                length = cells + 1;
                input.advance(bytes);
            } else if is_blank(byte) {
                input.advance(1);
                // The second is the end of a no-break space.
                if !matches!(byte, b' ' | 0xA0) || self.is_spaced {
                    continue;
                }
            } else {
                break;
            }
            cells += 1;
            if cells.is_multiple_of(64) {
                let start = x.saturating_add_unsigned(cells - 64);
                drawing.or_word(start, y, std::mem::take(&mut word))?;
            }
        }
        if !matches!(input.peek()?, None | Some(b'\n' | b'!' | b'#')) {
            return Err(input.unexpected("`.` for a dead cell, or `O` or `*` for a live one"));
        }
        if is_hashes(input.line_ahead()?) {
            return Err(hash_is_no_cell(input));
        }
        input.line(&mut Vec::new())?;
        drawing.or_word(x.saturating_add_unsigned(cells / 64 * 64), y, word)?;
        Ok(length)
    }
}

/// The cells with which some characters start, and how many there are.
#[inline]
fn plain_run(characters: &[u8; 64], [dead, first, second]: [u8; 3]) -> (u64, usize) {
    let mut live = [0; 64];
    let mut cells = [0; 64];
    let mut is_whole = true;
    for ((live, cell), &character) in live.iter_mut().zip(&mut cells).zip(characters) {
        *live = u8::from((character == first) | (character == second));
        *cell = *live | u8::from(character == dead);
        is_whole &= *cell == 1;
    }
    // Nearly every run is whole, which is quicker to see than where it ends.
    let count = if is_whole { 64 } else { bits::from_flags(cells).trailing_ones() as usize };
    (bits::from_flags(live) & bits::low_bits(count), count)
}
