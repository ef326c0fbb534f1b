//! The ways in which people write a row of cells, and telling a row from a line of text.

use super::separated::Splitter;
use crate::format::text::{is_pictorial, lines, trim, value};

const DEAD: &str = ".-_·□░⬜";
const ALIVE: &str = "#*OoXx@+■█●⬛";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    /// Values between one of `,`, `;`, `|` and tab.
    Separated(u8),
    /// Values between spaces.
    Spaced,
    /// `0` and `1` with nothing between.
    Digits,
    /// Signs such as `#` and `.`, with or without spaces.
    Signs,
}

/// What a line of a table is.
#[derive(PartialEq)]
pub(super) enum Line {
    Blank,
    Text,
    /// A row, if perhaps a faulty one.
    Row,
}

impl Dialect {
    /// The dialect of the rows in `start`, by the vote of its lines.
    pub fn of(start: &[u8], splitter: &mut Splitter) -> Option<Self> {
        let mut votes = Vec::<(Self, usize)>::new();
        for line in lines(start).take(1000) {
            let Some(dialect) = Self::of_line(line, splitter) else { continue };
            // A line of `#` is more likely a comment than a row, if any other line disagrees.
            let weight = if line.starts_with(b"#") { 1 } else { 1000 };
            match votes.iter_mut().find(|(known, _)| *known == dialect) {
                Some((_, count)) => *count += weight,
                None => votes.push((dialect, weight)),
            }
        }
        votes.into_iter().max_by_key(|(_, count)| *count).map(|(dialect, _)| dialect)
    }

    fn of_line(line: &[u8], splitter: &mut Splitter) -> Option<Self> {
        let separator = b";\t|,".iter().find(|separator| line.contains(separator));
        let dialect = match separator {
            Some(&separator) => Self::Separated(separator),
            None if line.iter().all(|byte| b"01".contains(byte)) => Self::Digits,
            None if String::from_utf8_lossy(line)
                .chars()
                .all(|c| c.is_whitespace() || sign(c).is_some()) =>
            {
                Self::Signs
            }
            None => Self::Spaced,
        };
        (dialect.classify(line, splitter) == Line::Row).then_some(dialect)
    }

    /// Calls `visit` with each field of a line. Only a separated one can be empty.
    #[inline]
    pub fn fields<E>(
        self,
        line: &[u8],
        splitter: &mut Splitter,
        mut visit: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        let data = match self {
            Self::Signs => line,
            _ => trim_comment(line),
        };
        match self {
            Self::Separated(separator) => {
                splitter.split(data, separator, |field| visit(unquote(field)))
            }
            Self::Spaced => data
                .split(u8::is_ascii_whitespace)
                .map(unquote)
                .filter(|field| !field.is_empty())
                .try_for_each(visit),
            Self::Digits => trim(data).chunks(1).filter(|field| *field != b" ").try_for_each(visit),
            Self::Signs => {
                // The bytes that continue a UTF-8 character stay with its first byte.
                let characters = trim(data).chunk_by(|_, next| next & 0xC0 == 0x80);
                characters.filter(|character| !trim(character).is_empty()).try_for_each(visit)
            }
        }
    }

    /// A line is text if at most half of its first fields are cells, and the very first is not.
    pub fn classify(self, line: &[u8], splitter: &mut Splitter) -> Line {
        // The commonest row is known without splitting it, which counts when rows are short.
        if let (Self::Separated(separator), [b'0' | b'1', ..]) = (self, line)
            && line.iter().all(|&byte| byte.is_ascii_digit() || byte == separator)
        {
            return Line::Row;
        }
        let mut fields = 0;
        let mut cells = 0;
        let mut starts_with_cell = false;
        let _ = self.fields(line, splitter, |field| {
            if !field.is_empty() {
                let is_cell = self.cell(field).is_some();
                starts_with_cell |= fields == 0 && is_cell;
                fields += 1;
                cells += usize::from(is_cell);
            }
            if fields < 16 { Ok(()) } else { Err(()) }
        });
        match fields {
            0 if trim(line).starts_with(b"#") => Line::Text,
            0 => Line::Blank,
            _ if matches!(self, Self::Digits | Self::Signs) && is_pictorial(line) => Line::Row,
            _ if 2 * cells > fields
                || starts_with_cell && 2 * cells == fields && self != Self::Signs =>
            {
                Line::Row
            }
            _ => Line::Text,
        }
    }

    /// A field's value. A dead sign is 0 and a live one is its character's code, so that the caller
    /// can notice a table that mixes two live signs.
    #[inline]
    pub fn cell(self, field: &[u8]) -> Option<f64> {
        let as_sign = || {
            let mut characters = str::from_utf8(field).ok()?.chars();
            characters.next().filter(|_| characters.next().is_none()).and_then(sign)
        };
        match self {
            Self::Digits => matches!(field, b"0" | b"1").then(|| f64::from(field[0] - b'0')),
            Self::Signs => as_sign(),
            _ => value(field).or_else(as_sign),
        }
    }
}

fn sign(character: char) -> Option<f64> {
    if ALIVE.contains(character) {
        return Some(f64::from(u32::from(character.to_ascii_uppercase())));
    }
    DEAD.contains(character).then_some(0.0)
}

/// A line up to a `#` that starts it, or that follows a space and has words after it.
fn trim_comment(line: &[u8]) -> &[u8] {
    let Some(at) = memchr::memchr(b'#', line) else { return line };
    let is_comment = match (line[..at].last(), line.get(at + 1)) {
        (_, Some(b',' | b';' | b'|' | b'\t')) => false,
        (None, _) => !starts_with_error_value(line),
        (Some(before), _) => {
            before.is_ascii_whitespace() && line[at..].iter().any(u8::is_ascii_alphabetic)
        }
    };
    if is_comment { &line[..at] } else { line }
}

/// Whether a line starts as a spreadsheet's `#DIV/0!`, `#NAME?` or `#N/A` does.
fn starts_with_error_value(line: &[u8]) -> bool {
    let code = line[1..]
        .iter()
        .take_while(|&&byte| byte.is_ascii_uppercase() || b"/0".contains(&byte))
        .count();
    line.starts_with(b"#N/A") || code > 0 && matches!(line.get(1 + code), Some(b'!' | b'?'))
}

#[inline]
fn unquote(field: &[u8]) -> &[u8] {
    // Nearly every field of a large table is one digit.
    if let [b'0'..=b'9'] = field {
        return field;
    }
    match trim(field) {
        [b'"', inner @ .., b'"'] | [b'\'', inner @ .., b'\''] => trim(inner),
        bare => bare,
    }
}
