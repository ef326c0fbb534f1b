//! Reading the bulk of a large file on all threads.
//!
//! Nearly all of such a file is records of one plain kind, which can be parsed with no knowledge of
//! those before. The input is cut into pieces between records, and these go through a [`Pipeline`]
//! until one has something else. The scanner then stands just there, so that a format's own reader
//! meets everything that is unusual, and every error, as it would have on one thread.
//!
//! Each thread reads its own pieces of a regular file. Those of a stream are read for it.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;

use super::{Origin, Scanner, advanced, read_failure};
use crate::cells::Workspace;
use crate::error::Result;
use crate::format::pipeline::{Pipeline, affordable_bytes};

/// A piece has about this many bytes, or down to the least if the budget is small.
const PIECE_BYTES: usize = 512 << 10;
const LEAST_PIECE_BYTES: usize = 32 << 10;
/// A longer record than this many pieces is left to the format's own reader.
const LONGEST_RECORD: usize = 4;
/// The end of a record is looked for this many bytes at a time.
const SEARCH_BYTES: usize = 4 << 10;
/// So much is read on one thread before the first attempt, and twice as much after each.
pub(super) const FIRST_PAUSE: u64 = 256 << 10;

/// Where a piece may end.
#[derive(Clone, Copy)]
pub(in crate::format) enum Records {
    Lines,
    /// Any of these bytes ends a record.
    EndingIn(&'static [u8]),
    /// At most `count` records, each of so many `bytes`.
    Fixed {
        bytes: usize,
        count: u64,
    },
}

impl Records {
    /// Where the first record ends in `text`, which has `before` bytes of its piece before it.
    fn first_end(self, before: usize, text: &[u8]) -> Option<usize> {
        let last = match self {
            Self::Lines => memchr::memchr(b'\n', text),
            Self::EndingIn(&[last]) => memchr::memchr(last, text),
            Self::EndingIn(last) => text.iter().position(|byte| last.contains(byte)),
            Self::Fixed { bytes, .. } => {
                Some(bytes - 1 - before % bytes).filter(|&at| at < text.len())
            }
        };
        last.map(|last| last + 1)
    }

    /// The length of a piece of whole records, which has up to `target` bytes and then the rest of
    /// one. `read` fills a buffer from a place in the piece, unless the input ends.
    fn cut(
        self,
        target: usize,
        mut read: impl FnMut(usize, &mut [u8]) -> io::Result<usize>,
    ) -> io::Result<Option<usize>> {
        let mut window = [0; SEARCH_BYTES];
        for start in (target - 1..LONGEST_RECORD * target).step_by(SEARCH_BYTES) {
            let count = read(start, &mut window)?;
            let end = self.first_end(start, &window[..count]);
            if end.is_some() || count < SEARCH_BYTES {
                return Ok(end.map(|end| start + end));
            }
        }
        Ok(None)
    }
}

#[derive(Default)]
struct Piece<T> {
    /// Its place in the input.
    offset: u64,
    bytes: Vec<u8>,
    /// How many of them were understood, and how far those move the line and the column.
    understood: usize,
    movement: (u64, u64),
    parsed: T,
}

impl<T> Piece<T> {
    /// A failure, or a line end that needs changing, is left for the format's own reader to meet.
    fn fetch(&mut self, file: &File, is_text: bool) -> &[u8] {
        let is_read = file.read_exact_at(&mut self.bytes, self.offset).is_ok();
        let is_plain = is_read && !(is_text && memchr::memchr(b'\r', &self.bytes).is_some());
        if is_plain { &self.bytes } else { &[] }
    }
}

impl Scanner<'_> {
    /// Reads on from the start of a record, on all threads, if the input is long enough for that. It
    /// is cheap enough to call before every record.
    ///
    /// `parse` replaces a `T` by the records that some text starts with, and returns their length.
    /// That takes at most `expansion` times their bytes. `take` gets those values in order, each with
    /// the number of its first line.
    #[inline]
    pub fn read_pieces<T: Default + Send>(
        &mut self,
        records: Records,
        expansion: usize,
        workspace: &Workspace,
        parse: impl Fn(&[u8], &mut T) -> usize + Sync,
        mut take: impl FnMut(&mut T, u64) -> Result<()>,
    ) -> Result<()> {
        self.offer_pieces(records, expansion, workspace, parse, |piece, line| {
            take(piece, line).map(|()| true)
        })
    }

    /// Like [`read_pieces`](Self::read_pieces), but `take` says whether it has taken its piece. If
    /// not, the scanner stands at the start of that.
    #[inline]
    pub fn offer_pieces<T: Default + Send>(
        &mut self,
        records: Records,
        expansion: usize,
        workspace: &Workspace,
        parse: impl Fn(&[u8], &mut T) -> usize + Sync,
        take: impl FnMut(&mut T, u64) -> Result<bool>,
    ) -> Result<()> {
        if self.offset() < self.next_attempt {
            return Ok(());
        }
        self.attempt(records, 1 + expansion, workspace.budget(), parse, take)?;
        self.pause *= 2;
        self.next_attempt = self.offset() + self.pause;
        Ok(())
    }

    #[inline(never)]
    fn attempt<T: Default + Send>(
        &mut self,
        records: Records,
        expansion: usize,
        budget: u64,
        parse: impl Fn(&[u8], &mut T) -> usize + Sync,
        mut take: impl FnMut(&mut T, u64) -> Result<bool>,
    ) -> Result<()> {
        let target = (affordable_bytes(budget) / expansion).clamp(LEAST_PIECE_BYTES, PIECE_BYTES);
        let origin = self.supply.origin();
        let file = origin.as_ref().map(|it| (it.file, it.has_returns.is_some()));
        let has_lines = !matches!(records, Records::Fixed { .. });
        let mut pipeline = Pipeline::new(expansion * target, budget, |piece: &mut Piece<T>| {
            let mut parsed = std::mem::take(&mut piece.parsed);
            let text = match file {
                Some((file, is_text)) => piece.fetch(file, is_text),
                None => &piece.bytes,
            };
            let understood = parse(text, &mut parsed);
            piece.movement = if has_lines { advanced((0, 0), &text[..understood]) } else { (0, 0) };
            piece.understood = understood;
            piece.parsed = parsed;
        });

        let start = self.offset();
        // Where the understood bytes end. For a stream, `unread` has all that was read after those.
        let mut reached = start;
        let mut position = self.position();
        let mut unread = Vec::new();
        let has_stopped = Cell::new(false);
        let mut drain = |piece: &mut Piece<T>| -> Result<()> {
            let is_taken = !has_stopped.get()
                && piece.understood > 0
                && take(&mut piece.parsed, position.0 + 1)?;
            let understood = if is_taken { piece.understood } else { 0 };
            if is_taken {
                reached += understood as u64;
                let (lines, columns) = piece.movement;
                position = (position.0 + lines, columns + if lines == 0 { position.1 } else { 0 });
            }
            has_stopped.set(understood < piece.bytes.len());
            match &origin {
                Some(Origin { reporter, length, .. }) => {
                    reporter.advance(understood as f64 / *length as f64, understood)?;
                }
                None => unread.extend_from_slice(&piece.bytes[understood..]),
            }
            Ok(())
        };

        let end = match records {
            Records::Fixed { bytes, count } => count.saturating_mul(bytes as u64),
            _ => u64::MAX,
        };
        let mut ahead = self.buffer[self.start..self.end].to_vec();
        let mut done = 0;
        while !has_stopped.get() {
            let offset = start + done;
            let length = records.cut(target, |at, window| match file {
                Some((file, _)) => file.read_at(window, offset + at as u64),
                None => {
                    let missing = (at + window.len()).saturating_sub(ahead.len());
                    ahead.reserve(missing);
                    let read = self.supply.by_ref().take(missing as u64).read_to_end(&mut ahead);
                    read.map(drop).unwrap_or_else(|error| self.supply.fail_with(error));
                    ahead.get(at..).unwrap_or_default().read(window)
                }
            });
            let length = length.map_err(read_failure)?.filter(|&it| it as u64 <= end - done);
            let Some(length) = length else { break };
            let piece = pipeline.add(&mut drain)?;
            piece.offset = offset;
            if file.is_some() {
                piece.bytes.resize(length, 0);
            } else {
                std::mem::swap(&mut piece.bytes, &mut ahead);
                ahead.clear();
                ahead.extend(piece.bytes.drain(length..));
            }
            done += length as u64;
        }
        pipeline.finish(drain)?;

        match origin {
            Some(origin) => self.supply.seek(origin, reached).map_err(read_failure)?,
            None => self.supply.give_back([unread, ahead].concat()),
        }
        (self.start, self.end, self.corner, self.after_line) = (0, 0, position, None);
        Ok(())
    }
}
