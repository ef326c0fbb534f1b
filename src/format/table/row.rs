//! One line of a table as packed cells.

use super::layout::Layout;
use super::syntax::{Separator, Syntax};
use crate::error::{Error, Remedy, Result};
use crate::format::palette::Palette;
use crate::format::value::Value;
use crate::geometry::bits;

#[derive(Default)]
pub(in crate::format) struct Row {
    pub words: Vec<u64>,
    pub cells: u64,
}

/// The commonest kind of row. Its cells are one byte each and have been seen before, with the same
/// separator between all.
#[derive(Clone, Copy)]
pub(in crate::format) struct Plain {
    /// See [`Palette::symbols`].
    pub symbols: ([u8; 2], bool),
    pub separator: Separator,
    pub margin: usize,
    pub cells: u64,
}

impl Plain {
    /// The most memory that such rows take for each byte of their text.
    pub const EXPANSION: usize = 4;

    /// Replaces `words` by the rows that `text` starts with, and returns their length. Each record
    /// ends in the byte `last`, and `inside` finds the row in what comes before that.
    pub fn read_all(
        self,
        text: &[u8],
        last: u8,
        inside: impl Fn(&[u8]) -> Option<&[u8]>,
        words: &mut Vec<u64>,
    ) -> usize {
        words.clear();
        let mut row = Row::default();
        let mut done = 0;
        for end in memchr::memchr_iter(last, text) {
            if !inside(&text[done..end]).is_some_and(|line| row.read_plain(line, self)) {
                break;
            }
            words.extend_from_slice(&row.words);
            done = end + 1;
        }
        done
    }
}

impl Row {
    /// Reads a `line` 64 cells at a time, and says whether it is such a `plain` row.
    pub fn read_plain(&mut self, line: &[u8], plain: Plain) -> bool {
        let Plain { symbols, separator, margin, cells } = plain;
        self.read_any_plain(line, symbols, separator, margin) && self.cells == cells
    }

    fn read_any_plain(
        &mut self,
        line: &[u8],
        symbols: ([u8; 2], bool),
        separator: Separator,
        margin: usize,
    ) -> bool {
        let line = line.trim_ascii_end();
        self.words.clear();
        let byte = match separator {
            Separator::None => return margin == 0 && self.pack::<1, 64>(line, symbols, [0]),
            Separator::Spaces => b' ',
            Separator::Byte(byte) => byte,
        };
        let cells = match margin {
            0 => line,
            // Any other label needs the care that `read` takes.
            1 => match line.split_at(line.iter().take_while(|b| b.is_ascii_alphanumeric()).count())
            {
                ([_, ..], [first, cells @ ..]) if *first == byte => {
                    cells.strip_prefix(b" ").unwrap_or(cells)
                }
                _ => return false,
            },
            _ => return false,
        };
        match cells.get(2) {
            Some(b' ') => self.pack::<3, 192>(cells, symbols, [0, byte, b' ']),
            _ => self.pack::<2, 128>(cells, symbols, [0, byte]),
        }
    }

    /// A cell and what follows it take `STRIDE` bytes, as in `pattern`. 64 of them take `CHUNK`.
    fn pack<const STRIDE: usize, const CHUNK: usize>(
        &mut self,
        line: &[u8],
        ([dead, live], has_live): ([u8; 2], bool),
        mut pattern: [u8; STRIDE],
    ) -> bool {
        pattern[0] = dead;
        let (chunks, rest) = line.as_chunks::<CHUNK>();
        let mut last: [u8; CHUNK] = std::array::from_fn(|at| pattern[at % STRIDE]);
        last[..rest.len()].copy_from_slice(rest);
        for chunk in chunks.iter().chain((!rest.is_empty()).then_some(&last)) {
            let mut flags = [0; 64];
            let mut is_plain = true;
            for (flag, field) in flags.iter_mut().zip(chunk.as_chunks::<STRIDE>().0) {
                *flag = u8::from((field[0] == live) & has_live);
                is_plain &= (field[0] == live) | (field[0] == dead);
                is_plain &= (1..STRIDE).fold(true, |all, at| all & (field[at] == pattern[at]));
            }
            if !is_plain {
                return false;
            }
            self.words.push(bits::from_flags(flags));
        }
        self.cells = line.len().div_ceil(STRIDE) as u64;
        self.cells > 0
    }

    /// Reads any row.
    pub(super) fn read(
        &mut self,
        line: &[u8],
        syntax: &mut Syntax<'_>,
        layout: &Layout,
        palette: &mut Palette<'_>,
    ) -> Result<()> {
        self.words.clear();
        self.cells = 0;
        let blanks_are_dead = syntax.blanks_are_dead;
        let has_live_sign = syntax.alive.is_some();
        let has_both = [0.0, 1.0].iter().all(|&bit| syntax.values.contains(&Value::Number(bit)));
        let mut column = 0;
        // Empty fields may end a row, but anywhere else they might be meant as dead cells.
        let mut gaps = 0;
        syntax.fields(line, |field| {
            column += 1;
            let is_label = layout.has_labels && column == layout.margin;
            match field {
                _ if column <= layout.margin && (field.is_empty() || is_label) => {}
                [] | b" " if blanks_are_dead => {
                    palette.has_blanks = true;
                    self.push(false);
                }
                [] => gaps += 1,
                _ if column <= layout.margin || gaps > 0 && !has_live_sign => {
                    let error = Error::invalid(format!(
                        "column {} is empty in some rows and not in others; write dead cells as 0",
                        column - gaps
                    ));
                    return Err(if gaps > 0 {
                        error.with_remedy(Remedy::NameAlive)
                    } else {
                        error
                    });
                }
                _ => {
                    let Some(state) = palette.state(field) else {
                        return Err(palette.refusal(
                            field,
                            format_args!(" in column {column}"),
                            has_both,
                        ));
                    };
                    palette.has_blanks |= gaps > 0;
                    (0..std::mem::take(&mut gaps)).for_each(|_| self.push(false));
                    self.push(state);
                }
            }
            Ok(())
        })
    }

    #[inline]
    fn push(&mut self, alive: bool) {
        let bit = u64::from(alive) << (self.cells % 64);
        match self.words.last_mut().filter(|_| !self.cells.is_multiple_of(64)) {
            Some(word) => *word |= bit,
            None => self.words.push(bit),
        }
        self.cells += 1;
    }
}
