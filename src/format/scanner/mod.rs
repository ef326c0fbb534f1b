//! Buffered input with look-ahead, which can say where in the file it is.

mod pieces;
mod supply;

use std::fmt::Display;
use std::io::{self, BufRead, Cursor, Read};

use self::pieces::FIRST_PAUSE;
pub(super) use self::pieces::Records;
pub(super) use self::supply::Origin;
use self::supply::Supply;
use crate::error::{Error, Remedy, Result, bytes};

/// The furthest that a reader may look ahead.
pub(super) const WINDOW: usize = 1 << 17;
/// The most of a line that [`Scanner::line_ahead`] shows.
pub(super) const LINE_AHEAD: usize = 256;
/// The limit on lines that are read whole: headers, comments and the like. Rows have none.
const LONGEST_LINE: usize = 16 << 20;

pub(super) struct Scanner<'a> {
    supply: Supply<'a>,
    buffer: Vec<u8>,
    /// The unread part of the buffer.
    start: usize,
    end: usize,
    /// The line and column, from 0, of the start of the buffer.
    corner: (u64, u64),
    /// Where in the buffer the last call of [`line`](Self::line) stopped.
    after_line: Option<usize>,
    /// From where on it may be read in [`pieces`] again, and the pause before that.
    next_attempt: u64,
    pause: u64,
}

impl<'a> Scanner<'a> {
    pub fn new(reader: impl Read + 'a) -> Self {
        Self::with_origin(reader, None)
    }

    /// For a `reader` that gives the bytes of its `origin` from their start.
    pub fn with_origin(reader: impl Read + 'a, origin: Option<Origin<'a>>) -> Self {
        Self {
            supply: Supply::new(reader, origin),
            buffer: vec![0; 2 * WINDOW],
            start: 0,
            end: 0,
            corner: (0, 0),
            after_line: None,
            next_attempt: FIRST_PAUSE,
            pause: FIRST_PAUSE,
        }
    }

    pub fn origin(&self) -> Option<Origin<'a>> {
        self.supply.origin()
    }

    /// How many bytes have been passed over.
    #[inline]
    fn offset(&self) -> u64 {
        self.supply.offset - (self.end - self.start) as u64
    }

    /// The unread bytes, without this buffer's bookkeeping.
    pub fn into_reader(mut self) -> impl Read + 'a {
        self.buffer.truncate(self.end);
        self.buffer.drain(..self.start);
        Cursor::new(self.buffer).chain(self.supply)
    }

    /// At least `wanted` unread bytes, or all that are left. `wanted` is at most [`WINDOW`].
    #[inline]
    pub fn ahead(&mut self, wanted: usize) -> Result<&[u8]> {
        if self.end - self.start < wanted {
            self.refill(wanted).map_err(read_failure)?;
        }
        Ok(&self.buffer[self.start..self.end])
    }

    #[cold]
    fn refill(&mut self, wanted: usize) -> io::Result<()> {
        if self.start + wanted > self.buffer.len() {
            self.corner = self.position();
            self.buffer.copy_within(self.start..self.end, 0);
            self.after_line = self.after_line.and_then(|at| at.checked_sub(self.start));
            self.end -= self.start;
            self.start = 0;
        }
        while self.end - self.start < wanted {
            match self.supply.read(&mut self.buffer[self.end..]) {
                Ok(0) => break,
                Ok(count) => self.end += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Passes over bytes that [`ahead`](Self::ahead) has shown.
    #[inline]
    pub fn advance(&mut self, count: usize) {
        self.start += count;
        debug_assert!(self.start <= self.end);
    }

    /// Makes the input end after `count` bytes that [`ahead`](Self::ahead) has shown. The rest is
    /// still read, since a checksum may end it.
    pub fn end_after(&mut self, count: usize) -> Result<()> {
        self.end = self.start + count;
        io::copy(&mut self.supply, &mut io::sink()).map_err(read_failure)?;
        self.supply.end();
        Ok(())
    }

    #[inline]
    pub fn peek(&mut self) -> Result<Option<u8>> {
        Ok(self.ahead(1)?.first().copied())
    }

    /// Passes over the next byte if it is `byte`.
    #[inline]
    pub fn accept(&mut self, byte: u8) -> Result<bool> {
        let found = self.peek()? == Some(byte);
        self.advance(usize::from(found));
        Ok(found)
    }

    /// Passes over the bytes that are `unwanted`, and peeks at the next.
    #[inline]
    pub fn skip(&mut self, unwanted: impl Fn(u8) -> bool) -> Result<Option<u8>> {
        loop {
            match self.peek()? {
                Some(byte) if unwanted(byte) => self.advance(1),
                other => return Ok(other),
            }
        }
    }

    /// Replaces `token` by the bytes that are `wanted`.
    #[inline]
    pub fn token(&mut self, token: &mut Vec<u8>, mut wanted: impl FnMut(u8) -> bool) -> Result<()> {
        token.clear();
        while let Some(byte) = self.peek()?.filter(|&byte| wanted(byte)) {
            if token.len() == LONGEST_LINE {
                return Err(self.fault("a comment or value exceeds the limit of 16 MiB"));
            }
            token.push(byte);
            self.advance(1);
        }
        Ok(())
    }

    /// Replaces `line` by the rest of this line, and says whether there was one.
    pub fn line(&mut self, line: &mut Vec<u8>) -> Result<bool> {
        self.limited_line(line, LONGEST_LINE as u64, Error::out_of_range)
    }

    /// Like [`line`](Self::line), for a line whose `limit` follows from the memory budget.
    pub fn long_line(&mut self, line: &mut Vec<u8>, limit: u64) -> Result<bool> {
        let too_long = |cause| Error::too_large(cause).with_remedy(Remedy::RaiseMemory);
        self.limited_line(line, limit, too_long)
    }

    fn limited_line(
        &mut self,
        line: &mut Vec<u8>,
        limit: u64,
        too_long: fn(String) -> Error,
    ) -> Result<bool> {
        line.clear();
        Read::take(&mut *self, limit + 1).read_until(b'\n', line).map_err(read_failure)?;
        let ended = line.pop_if(|byte| *byte == b'\n').is_some();
        self.after_line = ended.then_some(self.start);
        if line.len() as u64 > limit {
            let cause = format!("the line exceeds the limit of {}", bytes(limit));
            return Err(self.locate(too_long(cause)));
        }
        Ok(ended || !line.is_empty())
    }

    /// The start of the rest of this line, which stays unread.
    pub fn line_ahead(&mut self) -> Result<&[u8]> {
        let ahead = self.ahead(LINE_AHEAD)?;
        let ahead = &ahead[..ahead.len().min(LINE_AHEAD)];
        Ok(&ahead[..memchr::memchr(b'\n', ahead).unwrap_or(ahead.len())])
    }

    /// Fills `bytes`, or returns how many there were.
    pub fn fill(&mut self, bytes: &mut [u8]) -> Result<usize> {
        let mut filled = 0;
        while filled < bytes.len() {
            match self.read(&mut bytes[filled..]) {
                Ok(0) => break,
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(read_failure(error)),
            }
        }
        Ok(filled)
    }

    fn position(&self) -> (u64, u64) {
        advanced(self.corner, &self.buffer[..self.start])
    }

    /// The line, from 1, of the next byte.
    pub fn line_number(&self) -> u64 {
        self.position().0 + 1
    }

    /// The number of the line that was just read whole.
    pub fn last_line_number(&self) -> u64 {
        self.line_number() - u64::from(self.after_line == Some(self.start))
    }

    /// The line that was just read whole, or else the line and column of the next byte.
    pub fn place(&self) -> String {
        let (line, column) = self.position();
        if self.after_line == Some(self.start) {
            format!("line {line}")
        } else {
            format!("line {}, column {}", line + 1, column + 1)
        }
    }

    /// Says that `error` is at the present [`place`](Self::place).
    pub fn locate(&self, error: Error) -> Error {
        error.at(self.place())
    }

    pub fn fault(&self, cause: impl Display) -> Error {
        self.locate(Error::invalid(cause))
    }

    /// Says that `error` is at the start of the `length` bytes that were just taken.
    pub fn locate_behind(&self, length: usize, error: Error) -> Error {
        let (line, column) = self.position();
        match column.checked_sub(length as u64) {
            Some(column) => error.at(format_args!("line {}, column {}", line + 1, column + 1)),
            // They were a line end.
            None => error.at(format_args!("line {line}")),
        }
    }

    /// An error at the next character, which is not what was `expected`.
    pub fn unexpected(&mut self, expected: impl Display) -> Error {
        self.after_line = None;
        let ahead = match self.ahead(4) {
            Ok(ahead) => ahead,
            Err(error) => return error,
        };
        let found = match String::from_utf8_lossy(&ahead[..ahead.len().min(4)]).chars().next() {
            Some(character) => crate::error::quote(character.to_string()),
            None => "the end of the file".into(),
        };
        self.fault(format_args!("found {found}, but expected {expected}"))
    }
}

/// The line and the column after some `text` that starts at these.
fn advanced((line, column): (u64, u64), text: &[u8]) -> (u64, u64) {
    match memchr::memrchr(b'\n', text) {
        Some(last) => {
            (line + memchr::memchr_iter(b'\n', text).count() as u64, (text.len() - last - 1) as u64)
        }
        None => (line, column + text.len() as u64),
    }
}

fn read_failure(error: io::Error) -> Error {
    Error::io("cannot read it", error)
}

impl Read for Scanner<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        // Large reads are for binary formats, which count no lines.
        if self.start == self.end && bytes.len() >= WINDOW {
            return self.supply.read(bytes);
        }
        let count = self.fill_buf()?.read(bytes)?;
        self.advance(count);
        Ok(count)
    }
}

impl BufRead for Scanner<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.refill(1)?;
        Ok(&self.buffer[self.start..self.end])
    }

    fn consume(&mut self, count: usize) {
        self.advance(count);
    }
}
