//! What the line of one node says.

use super::LEAF;
use super::lines::Line;

/// Coordinates within the deepest tree fit in an `i128`.
pub(super) const HIGHEST_LEVEL: u32 = 126;

/// The cells of the leaf that `text` starts with, and its length.
#[inline]
pub(super) fn leaf(text: &[u8]) -> (u64, usize) {
    let mut cells = 0;
    let mut length = 0;
    for y in 0.. {
        // A row is read eight signs at once. `*` and `.` differ only in bit 2.
        let rest = &text[length..];
        let signs = match rest.first_chunk() {
            Some(&signs) => u64::from_le_bytes(signs),
            None => rest.iter().rfold(0, |signs, &byte| signs << 8 | u64::from(byte)),
        };
        let others = (signs | 0x0404_0404_0404_0404) ^ u64::from_le_bytes([b'.'; 8]);
        let count = if y < 8 { others.trailing_zeros() / 8 } else { 0 };
        let live = (!signs >> 2 & 0x0101_0101_0101_0101).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        cells |= (live & ((1 << count) - 1)) << (8 * (y % 8));
        length += count as usize;
        if text.get(length) != Some(&b'$') {
            break;
        }
        length += 1;
    }
    (cells, length)
}

/// The level and the four numbers of a branch.
pub(super) fn branch(line: &[u8]) -> Option<[u32; 5]> {
    let mut words = str::from_utf8(line).ok()?.split_whitespace();
    let mut numbers = [0; 5];
    for number in &mut numbers {
        *number = words.next()?.parse().ok()?;
    }
    (words.next().is_none() && (1..=HIGHEST_LEVEL).contains(&numbers[0])).then_some(numbers)
}

/// Reads the lines that `text` starts with, as long as they are spelt as Golly spells those of two
/// states. Returns their length. The blocks of a branch are not counted yet.
pub(super) fn plain_lines(text: &[u8], lines: &mut Vec<Line>) -> usize {
    lines.clear();
    let mut done = 0;
    while let Some((line, length)) = plain_line(&text[done..]) {
        lines.push(line);
        done += length;
    }
    done
}

#[inline]
fn plain_line(text: &[u8]) -> Option<(Line, usize)> {
    if !text.first()?.is_ascii_digit() {
        let (cells, length) = leaf(text);
        let is_whole = length > 0 && text.get(length) == Some(&b'\n');
        return is_whole.then(|| (Line::small(LEAF, cells), length + 1));
    }
    let mut numbers = [0; 5];
    let mut length = 0;
    for (number, &end) in numbers.iter_mut().zip(b"    \n") {
        let (value, digits) = short_number(&text[length..])?;
        *number = value;
        length += digits + 1;
        if text.get(length - 1) != Some(&end) {
            return None;
        }
    }
    let [level, quarters @ ..] = numbers;
    (LEAF + 1..=HIGHEST_LEVEL)
        .contains(&level)
        .then_some((Line { level, blocks: 0, quarters }, length))
}

/// The number that `text` starts with and its digits, of which at most nine are read.
#[inline]
fn short_number(text: &[u8]) -> Option<(u32, usize)> {
    let digits = text.iter().take(9).take_while(|byte| byte.is_ascii_digit());
    let add = |(number, count), digit: &u8| (10 * number + u32::from(digit - b'0'), count + 1);
    Some(digits.fold((0, 0), add)).filter(|&(_, count)| count > 0)
}
