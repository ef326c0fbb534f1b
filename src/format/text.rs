//! Text as people save it, turned into UTF-8 with `\n` line ends before any reader sees it.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Read};
use std::rc::Rc;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::preamble::is_comment;
use super::scanner::{Origin, Scanner, WINDOW};
use crate::error::Result;

/// A byte-order mark decides the encoding. Without one, the bytes are left as they are.
pub(super) fn decode(mut input: Scanner<'_>) -> Result<Scanner<'_>> {
    let has_returns = Rc::new(Cell::new(false));
    let origin = input.origin().map(|it| Origin { has_returns: Some(has_returns.clone()), ..it });
    let first = input.peek()?;
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.utf8_passthru(true).strip_bom(true);
    let decoded = LineEnds::new(decoder.build(input.into_reader()), has_returns);
    // No mark starts with ASCII, so such a file's bytes keep their places.
    Ok(Scanner::with_origin(decoded, origin.filter(|_| first.is_some_and(|it| it.is_ascii()))))
}

/// Whether what begins with `start` is no text. Formats that pass over titles would otherwise take
/// all of it for one. Comments may hold any bytes, and zeros may pad the end.
pub(super) fn is_binary(start: &[u8]) -> bool {
    // UTF-16 is judged once it is decoded.
    if matches!(start, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) {
        return false;
    }
    let is_odd = |byte: u8| matches!(byte, 0..=8 | 0x0E..=0x19 | 0x1C..=0x1F | 0xFF);
    let end = start.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    let data = || lines(&start[..end]).filter(|line| !is_comment(line)).flatten();
    let odd = data().filter(|&&byte| is_odd(byte)).count();
    start.iter().take(2).any(|&byte| byte == 0) || odd > 0 && 32 * odd > data().count()
}

/// Turns CR, CR LF and the CR CR LF of a twice-converted file into LF.
pub(super) struct LineEnds<R> {
    input: BufReader<R>,
    /// Carriage returns whose meaning depends on the next byte.
    returns: usize,
    /// It is set at the first of them.
    has_returns: Rc<Cell<bool>>,
}

impl<R: Read> LineEnds<R> {
    pub fn new(input: R, has_returns: Rc<Cell<bool>>) -> Self {
        Self { input: BufReader::with_capacity(WINDOW, input), returns: 0, has_returns }
    }
}

impl<R: Read> Read for LineEnds<R> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        let mut written = 0;
        while written < output.len() {
            let available = self.input.fill_buf()?;
            match available.first() {
                Some(b'\r') => {
                    self.returns += 1;
                    self.has_returns.set(true);
                    self.input.consume(1);
                }
                Some(b'\n') if self.returns > 0 => self.returns = 0,
                _ if self.returns > 0 => {
                    output[written] = b'\n';
                    written += 1;
                    self.returns -= 1;
                }
                None => break,
                Some(_) => {
                    let available = &available[..available.len().min(output.len() - written)];
                    let count = memchr::memchr(b'\r', available).unwrap_or(available.len());
                    output[written..][..count].copy_from_slice(&available[..count]);
                    written += count;
                    self.input.consume(count);
                }
            }
        }
        Ok(written)
    }
}

/// Spaces, line ends, the two bytes of a no-break space, and the DOS end-of-file mark.
pub(super) const fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r' | 0x1A | 0xC2 | 0xA0)
}

/// `text` without blanks at its ends. The bytes of a no-break space stay if they are part of
/// another character.
pub(super) fn trim(mut text: &[u8]) -> &[u8] {
    loop {
        text = match text {
            [0xC2, 0xA0, rest @ ..] | [rest @ .., 0xC2, 0xA0] => rest,
            [first, rest @ ..] if *first != 0xC2 && is_blank(*first) => rest,
            [.., 0x80..=0xFF, 0xA0] => return text,
            [rest @ .., last] if is_blank(*last) => rest,
            _ => return text,
        };
    }
}

/// The lines of some text that are not blank, trimmed.
pub(super) fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte == b'\n').map(trim).filter(|line| !line.is_empty())
}

/// Whether a line has so few kinds of character that it is a row of cells, if a faulty one, and
/// neither words nor a line under them.
pub(super) fn is_pictorial(line: &[u8]) -> bool {
    let mut kinds: Vec<_> =
        line.iter().take(256).copied().filter(|&byte| !is_blank(byte)).collect();
    kinds.sort_unstable();
    kinds.dedup();
    !matches!(kinds[..], [] | [b'-' | b'='])
        && kinds.iter().all(|byte| b".-_*#@+01OoXx".contains(byte))
}

/// The characters of UTF-8 text, without the mark that only asks for an emoji's colours.
pub(super) fn characters(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.chunk_by(|_, next| next & 0xC0 == 0x80).filter(|&it| it != "\u{FE0F}".as_bytes())
}

/// A field without the blanks and quotes at its ends.
#[inline]
pub(super) fn unquote(mut field: &[u8]) -> &[u8] {
    // Nearly every field of a large table is a number.
    if let [b'0'..=b'9'] | [b'0'..=b'9', .., b'0'..=b'9'] = field {
        return field;
    }
    loop {
        field = match trim(field) {
            [b'"' | b'\'', rest @ ..] | [rest @ .., b'"' | b'\''] => rest,
            bare => return bare,
        };
    }
}

/// A whole number, which a spreadsheet may have written as `3.0` or `3e0`.
pub(super) fn integer(token: &str) -> Option<i64> {
    if let Ok(plain) = token.parse() {
        return Some(plain);
    }
    let token = token.trim_matches(['"', '\'']).replace('−', "-").to_ascii_lowercase();
    let (number, exponent) = token.split_once('e').unwrap_or((&token, "0"));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    // In `1.000` the point may be one that groups thousands.
    if fraction.len() == 3 && number == token {
        return None;
    }
    let fraction = fraction.trim_end_matches('0');
    let zeros = exponent.parse::<u32>().ok()?.checked_sub(fraction.len() as u32)?;
    format!("{whole}{fraction}").parse::<i64>().ok()?.checked_mul(10i64.checked_pow(zeros)?)
}

/// Exactly two whole numbers, with any of the usual separators and brackets.
pub(super) fn pair(text: &[u8]) -> Option<(i64, i64)> {
    let separator = |c: char| c.is_whitespace() || ",;|()[]\x1a".contains(c);
    let mut tokens = str::from_utf8(text).ok()?.split(separator).filter(|token| !token.is_empty());
    let pair = (integer(tokens.next()?)?, integer(tokens.next()?)?);
    tokens.next().is_none().then_some(pair)
}
