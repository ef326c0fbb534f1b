//! Rows in brackets, as JSON and the literals of Python, NumPy, MATLAB and C write them.

pub(super) mod cell_objects;
pub(super) mod object;
mod start;

use self::start::is_shape;
pub(super) use self::start::{is_literal, start};
use super::codec::Facts;
use super::columns;
use super::pairs::Pairs;
use super::preamble::{Skipped, is_comment};
use super::scanner::{Scanner, WINDOW};
use super::text::{characters, is_blank, lines, trim};
use super::value::Value;
use crate::error::{Remedy, Result};

/// Takes the fields of an array, row by row.
pub(super) trait Rows {
    fn field(&mut self, field: &[u8]) -> Result<()>;
    fn end_row(&mut self) -> Result<()>;

    /// Takes the `facts` that stand before the rows.
    fn begin(&mut self, _facts: &Facts) {}

    /// May read the further rows of an array of arrays, each with the comma before it.
    fn read_plain_rows(&mut self, _: &mut Scanner<'_>) -> Result<()> {
        Ok(())
    }

    /// Whether a flat list of this many fields is a whole board.
    fn takes_flat(&self, _fields: u64) -> bool {
        false
    }

    /// This as a list of cells, if it is one and so takes them as objects too.
    fn as_pairs(&mut self) -> Option<&mut Pairs> {
        None
    }
}

fn is_opening(byte: u8) -> bool {
    matches!(byte, b'[' | b'{' | b'(')
}

fn is_closing(byte: u8) -> bool {
    matches!(byte, b']' | b'}' | b')')
}

fn is_in_token(byte: u8) -> bool {
    !is_blank(byte) && !b",;:[]{}()/%\"'".contains(&byte)
}

pub(super) struct Parser<'a, 'b> {
    input: &'a mut Scanner<'b>,
    /// The last token or string.
    token: Vec<u8>,
    skipped: Skipped,
    /// The parentheses that the calls before the literal have opened.
    calls: usize,
    /// Whether the rows are strings with dead signs, so that their spaces only separate cells.
    is_spaced: bool,
}

impl<'a, 'b> Parser<'a, 'b> {
    /// Passes over all that comes before the literal, and returns the text before it on its line.
    pub fn open(input: &'a mut Scanner<'b>, skipped: Skipped) -> Result<(Self, Vec<u8>)> {
        let mut parser = Self { input, token: Vec::new(), skipped, calls: 0, is_spaced: false };
        while let Some(first) = parser.next()? {
            let ahead = parser.input.ahead(WINDOW)?;
            let line = &ahead[..memchr::memchr(b'\n', ahead).unwrap_or(ahead.len())];
            let is_shape = is_shape(line, lines(ahead).nth(1));
            if let Some(length) = start(line).filter(|_| !is_shape) {
                let prefix = line[..length].to_vec();
                let call = prefix.rsplit(|&byte| byte == b'=').next().unwrap_or_default();
                parser.calls = memchr::memchr_iter(b'(', call).count();
                parser.input.advance(length);
                return Ok((parser, prefix));
            }
            if !is_shape && (is_opening(first) || !line.iter().any(u8::is_ascii_alphabetic)) {
                break;
            }
            parser.skip_line()?;
        }
        Ok((parser, Vec::new()))
    }

    /// Whether the literal starts with two square brackets.
    pub fn is_json_array(&mut self) -> Result<bool> {
        let mut ahead = self.input.ahead(WINDOW)?.iter().filter(|&&byte| !is_blank(byte));
        Ok(ahead.next() == Some(&b'[') && ahead.next().is_some_and(|byte| b"[/#".contains(byte)))
    }

    /// Whether the literal is a tuple, or starts with one.
    pub fn has_tuples(&mut self) -> Result<bool> {
        let ahead = self.input.ahead(WINDOW)?.iter().filter(|&&byte| !is_blank(byte));
        Ok(ahead.take(2).any(|&byte| byte == b'('))
    }

    fn skip_line(&mut self) -> Result<()> {
        self.input.line(&mut self.token)?;
        self.skipped.add(&self.token, || self.input.last_line_number());
        Ok(())
    }

    /// Passes over all that follows the literal. More cells there are an error.
    pub fn close(mut self) -> Result<Skipped> {
        while self.calls > 0 {
            match self.input.skip(|byte| !is_opening(byte) && byte != b')')? {
                Some(b')') => self.calls -= 1,
                Some(b'(') => self.calls += 1,
                _ => return Err(self.input.unexpected("`)`")),
            }
            self.input.advance(1);
        }
        self.input.skip(|byte| byte == b';' || is_blank(byte) && byte != b'\n')?;
        let mut is_new_line = self.next_on_line()? == Some(b'\n');
        while let Some(first) = self.next()? {
            if first == b';' {
                self.input.advance(1);
                continue;
            }
            if !is_new_line || first.is_ascii_digit() || start(self.input.line_ahead()?).is_some() {
                return Err(self.input.unexpected("nothing after the matrix"));
            }
            self.skip_line()?;
            is_new_line = true;
        }
        Ok(self.skipped)
    }

    /// Peeks at the next byte that is not blank or in a comment.
    #[inline]
    fn next(&mut self) -> Result<Option<u8>> {
        while self.next_on_line()? == Some(b'\n') {
            self.input.advance(1);
        }
        self.input.peek()
    }

    /// Like [`next`](Self::next), but a line end is not blank.
    #[inline]
    fn next_on_line(&mut self) -> Result<Option<u8>> {
        loop {
            let next = self.input.skip(|byte| is_blank(byte) && byte != b'\n')?;
            if !matches!(next, Some(b'#' | b'%' | b'/')) {
                return Ok(next);
            }
            match self.input.ahead(2)? {
                [b'/', b'*', ..] => self.skip_block_comment()?,
                [b'/', b'/', ..] | [b'#' | b'%', ..] => {
                    self.input.skip(|byte| byte != b'\n')?;
                }
                _ => return Ok(next),
            }
        }
    }

    fn skip_block_comment(&mut self) -> Result<()> {
        self.input.advance(2);
        while self.input.skip(|byte| byte != b'*')?.is_some() {
            self.input.advance(1);
            if self.input.accept(b'/')? {
                return Ok(());
            }
        }
        Err(self.input.unexpected("`*/`"))
    }

    /// Reads a string or a bare word into [`token`](Self::token), and says whether it was a string.
    #[inline]
    fn scalar(&mut self, expected: &str) -> Result<bool> {
        let Some(quote @ (b'"' | b'\'')) = self.next()? else {
            self.input.token(&mut self.token, |byte| is_in_token(byte) && byte != b'#')?;
            return if self.token.is_empty() {
                Err(self.input.unexpected(expected))
            } else {
                Ok(false)
            };
        };
        self.input.advance(1);
        let mut is_escaped = false;
        self.input.token(&mut self.token, |byte| {
            let is_inside = byte != b'\n' && (is_escaped || byte != quote);
            is_escaped = !is_escaped && byte == b'\\';
            is_inside
        })?;
        if !self.input.accept(quote)? {
            return Err(self.input.unexpected("the end of the string"));
        }
        if self.token.contains(&b'\\') {
            // Escapes that JSON lacks stay as they are written.
            let json = [b"\"", &self.token[..], b"\""].concat();
            if let Ok(text) = serde_json::from_slice::<String>(&json) {
                self.token = text.into_bytes();
            }
        }
        Ok(true)
    }

    /// Reads the key of an object's member and the colon after it.
    fn key(&mut self) -> Result<String> {
        self.scalar("a key or `}`")?;
        let key = columns::name(&self.token);
        self.next()?;
        if !self.input.accept(b':')? {
            return Err(self.input.unexpected("`:`"));
        }
        Ok(key)
    }

    /// Passes over an opening bracket, and returns the one that closes it.
    fn open_bracket(&mut self, expected: &str) -> Result<u8> {
        let closing = match self.next()? {
            Some(b'[') => b']',
            Some(b'{') => b'}',
            Some(b'(') => b')',
            _ => return Err(self.input.unexpected(expected)),
        };
        self.input.advance(1);
        Ok(closing)
    }

    /// Passes over any comma after an item, and then over the `closing` bracket if it is next.
    fn close_after_item(&mut self, closing: u8) -> Result<bool> {
        if self.next()? == Some(b',') {
            self.input.advance(1);
            self.next()?;
        }
        self.input.accept(closing)
    }

    /// Reads an array of rows, an array of one such array, or one array whose rows end at line ends
    /// or semicolons. If `may_repeat` is set, each row may also be an array by itself.
    fn rows(&mut self, rows: &mut impl Rows, may_repeat: bool) -> Result<()> {
        const ROW: &str = "`[`, the start of a row";
        if let Some(pairs) = rows.as_pairs()
            && cell_objects::are_next(self.input.ahead(WINDOW)?)
        {
            return cell_objects::read(self, pairs);
        }
        let outer = self.open_bracket("`[`, the start of an array of rows")?;
        if !self.next()?.is_some_and(is_opening) {
            return self.flat_rows(rows, outer, may_repeat);
        }
        let mut list = outer;
        let mut row = self.open_bracket(ROW)?;
        let is_batch = self.next()?.is_some_and(is_opening);
        if is_batch {
            list = row;
            row = self.open_bracket(ROW)?;
        }
        loop {
            self.fields(rows, row, false)?;
            rows.read_plain_rows(self.input)?;
            if self.close_after_item(list)? {
                break;
            }
            row = self.open_bracket(ROW)?;
        }
        if is_batch && !self.close_after_item(outer)? {
            return Err(self
                .input
                .unexpected("the end: an array of three dimensions must hold one board"));
        }
        Ok(())
    }

    fn flat_rows(&mut self, rows: &mut impl Rows, closing: u8, may_repeat: bool) -> Result<()> {
        let array =
            self.input.ahead(WINDOW)?.split(|&byte| byte == closing).next().unwrap_or_default();
        let mut strings = array.split(|byte| b"\"'".contains(byte)).skip(1).step_by(2);
        self.is_spaced = strings.any(|row| {
            let is_dead =
                |sign: &[u8]| matches!(Value::of(sign), Value::Dead(_) | Value::Number(0.0));
            let signs = || row.split(|byte| b" ,".contains(byte));
            signs().count() > 1
                && signs().any(is_dead)
                && !row.starts_with(b" ")
                && signs().all(|sign| characters(sign).count() <= 1)
        });
        let (mut count, mut fields) = self.fields(rows, closing, true)?;
        let is_one_row = count == 1;
        while is_one_row && may_repeat && self.is_array_next()? {
            let closing = self.open_bracket("a row")?;
            fields += self.fields(rows, closing, false)?.1;
            count += 1;
        }
        if (count == 1 || count > 1 && fields == count) && !rows.takes_flat(fields) {
            let cause = format!("it is a flat list of {fields} values, and not an array of rows");
            let error = self.input.fault(cause);
            let is_grid = rows.as_pairs().is_none();
            return Err(if is_grid { error.with_remedy(Remedy::GiveSize) } else { error });
        }
        Ok(())
    }

    /// Passes over any comma, and says whether an array follows it.
    fn is_array_next(&mut self) -> Result<bool> {
        if self.calls == 0 && self.next_on_line()? == Some(b',') {
            self.input.advance(1);
        }
        // An empty line starts another board.
        let lines = self.input.ahead(WINDOW)?.split(|&byte| byte == b'\n').map(trim).enumerate();
        let mut lines =
            lines.filter(|&(index, line)| !is_comment(line) && (index > 0 || !line.is_empty()));
        let next = lines.next().and_then(|(_, line)| line.first().copied());
        Ok(self.calls == 0 && next.is_some_and(is_opening))
    }

    /// Reads up to the `closing` bracket, and returns the numbers of rows and of fields. These are
    /// one row, unless the array `is_flat`.
    fn fields(&mut self, rows: &mut impl Rows, closing: u8, is_flat: bool) -> Result<(u64, u64)> {
        let mut count = 0;
        let mut fields = 0;
        let mut row_start = 0;
        let mut is_after_item = false;
        loop {
            let plain = self.plain_fields(rows)?;
            fields += plain;
            is_after_item &= plain == 0;
            let next = if is_flat { self.next_on_line()? } else { self.next()? };
            let mut ends_row =
                next == Some(closing) || is_flat && matches!(next, Some(b'\n' | b';'));
            if ends_row || is_after_item && next == Some(b',') {
                self.input.advance(1);
                is_after_item = false;
            } else {
                let is_string = self.cell(closing)?;
                if is_flat && self.token == b"..." && self.next_on_line()? == Some(b'\n') {
                    // MATLAB's row goes on in the next line.
                    self.input.advance(1);
                    continue;
                }
                // A string of several signs is cells, and in a flat array any string is a row.
                let is_cells = is_string
                    && characters(&self.token).count() > 1
                    && (is_flat || is_drawn(&self.token) && !self.token.contains(&b' '));
                ends_row = is_cells && is_flat;
                let token = &self.token;
                let is_gap = |sign: &&[u8]| *sign == b"," || self.is_spaced && *sign == b" ";
                let mut signs = characters(token).filter(|sign| !is_gap(sign));
                let taken = if is_cells {
                    signs.try_for_each(|sign| rows.field(sign))
                } else {
                    rows.field(token)
                };
                taken.map_err(|error| self.input.locate_behind(token.len(), error))?;
                fields += if is_cells { token.len() as u64 } else { 1 };
                is_after_item = true;
            }
            if ends_row && (fields > row_start || !is_flat) {
                rows.end_row().map_err(|error| self.input.locate_behind(1, error))?;
                row_start = fields;
                count += 1;
            }
            if next == Some(closing) {
                return Ok((count, fields));
            }
        }
    }

    /// Reads a [`scalar`](Self::scalar) that is a cell, perhaps within a call such as `np.int64(1)`.
    fn cell(&mut self, closing: u8) -> Result<bool> {
        let is_string = self.scalar(cell_or(closing))?;
        if !is_string && self.token.starts_with(b"np.") && self.input.accept(b'(')? {
            self.scalar("a cell")?;
            if !self.input.accept(b')')? {
                return Err(self.input.unexpected("`)`"));
            }
        } else if !is_string && matches!(self.input.peek()?, Some(b'"' | b'\'')) {
            return Err(self.input.unexpected(cell_or(closing)));
        }
        Ok(is_string)
    }

    /// Reads the bare fields that are next, each with a comma after it, and returns their number.
    /// Nearly all of a large array is such.
    #[inline]
    fn plain_fields(&mut self, rows: &mut impl Rows) -> Result<u64> {
        let ahead = self.input.ahead(1)?;
        let mut rest = ahead;
        let mut count = 0;
        let mut result = Ok(());
        loop {
            let text = rest.strip_prefix(b" ").unwrap_or(rest);
            let is_bare = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'.';
            let (field, after) = match text {
                [b'0'..=b'9', b',', after @ ..] => (&text[..1], after),
                _ => match text.split_at(text.iter().take_while(is_bare).count()) {
                    (field @ [_, ..], [b',', after @ ..]) => (field, after),
                    _ => break,
                },
            };
            result = rows.field(field);
            if result.is_err() {
                rest = text;
                break;
            }
            count += 1;
            rest = after;
        }
        let length = ahead.len() - rest.len();
        self.input.advance(length);
        result.map(|()| count).map_err(|error| self.input.locate(error))
    }
}

/// Whether text is only signs, or only 0 and 1.
fn is_drawn(text: &[u8]) -> bool {
    characters(text).all(|sign| Value::of(sign).is_sign())
        || text.iter().all(|byte| b"01".contains(byte))
}

fn cell_or(closing: u8) -> &'static str {
    match closing {
        b']' => "a cell or `]`",
        b'}' => "a cell or `}`",
        _ => "a cell or `)`",
    }
}
