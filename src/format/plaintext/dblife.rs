//! David Bell's rows, such as `OO10.3O`, in which a count repeats the cell after it.

use super::signs::{Signs, is_usual};
use crate::error::{Error, Result, quote};
use crate::format::drawing::Drawing;
use crate::format::text::{lines, trim};

/// Whether a line has only cells and counts.
pub(super) fn is_row(line: &[u8]) -> bool {
    trim(line).iter().all(|&byte| byte.is_ascii_digit() || is_usual(byte))
}

/// Whether text that begins with `start` has such rows. A single one would be the same in RLE.
pub(in crate::format) fn has_counts(start: &[u8]) -> bool {
    // A line with `@` moves that program's cursor.
    let is_drawn = |line: &&[u8]| !matches!(line, [b'!' | b'#', ..]) && !line.contains(&b'@');
    let rows = || lines(start).filter(is_drawn);
    let is_count = |pair: &[u8]| {
        matches!(pair, [b'2'..=b'9', b'0'..=b'9' | b'.' | b'O' | b'o' | b'*'] | [b'1', b'0'..=b'9'])
    };
    // The last row may be cut short by the end of `start`.
    let is_whole = |(row, _): (&[u8], _)| !row.starts_with(b"0") && is_usual(row[row.len() - 1]);
    rows().zip(rows().skip(1)).all(is_whole)
        && rows().any(|row| row.iter().any(u8::is_ascii_digit) && row.windows(2).any(is_count))
        && rows().all(is_row)
        && rows().flatten().any(|&byte| is_usual(byte) && byte != b'.')
        && (rows().nth(1).is_some() || lines(start).any(|line| line.starts_with(b"!")))
}

/// Draws a `line` as the row `y`, and returns its number of cells.
pub(super) fn draw_row(
    line: &[u8],
    signs: &mut Signs,
    drawing: &mut Drawing,
    y: i64,
) -> Result<u64> {
    let mut x = 0i64;
    for run in trim(line).split_inclusive(|byte| !byte.is_ascii_digit()) {
        let (digits, sign) = run.split_at(run.len() - 1);
        let count = match digits {
            [] => Some(1),
            _ => String::from_utf8_lossy(digits).parse::<i64>().ok().filter(|&count| count > 0),
        };
        let Some((count, (is_alive, _))) = count.zip(signs.take(sign)) else {
            return Err(Error::invalid(format!("{} is not a count and a cell", quote(run))));
        };
        drawing.or_run(x, y, if is_alive { count as u64 } else { 0 })?;
        x = x.saturating_add(count);
    }
    Ok(x as u64)
}
