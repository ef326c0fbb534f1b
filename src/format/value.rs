//! What one field of a grid can be, and the caller's sign for a live cell.

use crate::error::{Error, Result, quote};

/// A space is a sign only where a reader takes it for a cell.
const DEAD_SIGNS: &str = " .-_·□░⬜◻○";
const LIVE_SIGNS: &str = "#*OoXx@+■█●⬛◼";
const TRUE: [&str; 10] =
    ["true", "t", "yes", "y", "on", "alive", "live", "wahr", "vrai", "verdadero"];
const FALSE: [&str; 9] = ["false", "f", "no", "n", "off", "dead", "falsch", "faux", "falso"];
const MISSING: [&str; 8] = ["na", "n/a", "<na>", "null", "none", "nil", "missing", "?"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Value {
    /// A finite number, or a truth value as 0 or 1.
    Number(f64),
    Dead(char),
    Live(char),
    /// What programs write where they have no number.
    Missing,
    Word,
}

impl Value {
    /// `field` has no quotes around it.
    pub fn of(field: &[u8]) -> Self {
        if let [digit @ b'0'..=b'9'] = field {
            return Self::Number(f64::from(digit - b'0'));
        }
        let Ok(text) = str::from_utf8(field) else { return Self::Word };
        let mut characters = text.chars();
        match (characters.next(), characters.next()) {
            (Some(sign), None) if DEAD_SIGNS.contains(sign) => return Self::Dead(sign),
            (Some(sign), None) if LIVE_SIGNS.contains(sign) => return Self::Live(sign),
            _ => {}
        }
        let is_among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
        match text.parse().or_else(|_| text.replace(',', ".").replace('−', "-").parse::<f64>()) {
            Ok(number) if number.is_finite() => Self::Number(number),
            Ok(_) => Self::Missing,
            _ if is_among(&TRUE) => Self::Number(1.0),
            _ if is_among(&FALSE) => Self::Number(0.0),
            _ if is_among(&MISSING) || starts_with_error_value(field) => Self::Missing,
            _ => Self::Word,
        }
    }

    pub fn is_sign(self) -> bool {
        matches!(self, Self::Dead(_) | Self::Live(_))
    }

    /// Whether it means a live cell by itself.
    pub fn is_live(self) -> bool {
        matches!(self, Self::Live(_)) || matches!(self, Self::Number(number) if number != 0.0)
    }
}

/// Whether text starts as a spreadsheet's `#DIV/0!`, `#NAME?` or `#N/A` does.
pub(super) fn starts_with_error_value(text: &[u8]) -> bool {
    let Some(rest) = text.strip_prefix(b"#") else { return false };
    let is_code = |byte: &&u8| byte.is_ascii_uppercase() || b"/0".contains(byte);
    let code = rest.iter().take_while(is_code).count();
    rest.starts_with(b"N/A") || code > 0 && matches!(rest.get(code), Some(b'!' | b'?'))
}

/// The character, word or number that the caller has named as a live cell.
#[derive(Clone, Copy)]
pub(crate) struct Alive<'a> {
    text: &'a str,
    value: Value,
}

impl<'a> Alive<'a> {
    pub fn new(sign: &'a str) -> Result<Self> {
        match sign.trim().trim_end_matches('\u{FE0F}') {
            "" => Err(Error::invalid("the sign for a live cell cannot be blank")),
            text => Ok(Self { text, value: Value::of(text.as_bytes()) }),
        }
    }

    /// A number matches in any notation, a word in any case, and a character exactly.
    pub(super) fn matches(self, field: &[u8]) -> bool {
        match self.value {
            Value::Number(_) => Value::of(field) == self.value,
            _ if self.text.len() == 1 => field == self.text.as_bytes(),
            _ => field.eq_ignore_ascii_case(self.text.as_bytes()),
        }
    }

    /// The sign, for a format whose cells are numbers.
    pub(super) fn number(self) -> Result<f64> {
        match self.value {
            Value::Number(number) => Ok(number),
            _ => Err(self.cannot_be("numbers")),
        }
    }

    /// The sign, for a format whose cells are ASCII characters.
    pub(super) fn byte(self) -> Result<u8> {
        match self.text.as_bytes() {
            &[byte] => Ok(byte),
            _ => Err(self.cannot_be("single characters")),
        }
    }

    fn cannot_be(self, kind: &str) -> Error {
        Error::invalid(format!("its cells are {kind}, so {self} cannot be the live one"))
    }
}

impl std::fmt::Display for Alive<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&quote(self.text))
    }
}
