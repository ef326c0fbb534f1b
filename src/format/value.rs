//! What one field of a grid can be, and the caller's signs for a live cell.

use std::fmt::{self, Display};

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

/// The characters, words and numbers that the caller has named as live cells.
pub(crate) struct Alive {
    /// There is at least one.
    signs: Vec<(String, Value)>,
}

impl Alive {
    /// `None` if no sign is named.
    pub fn new(signs: &[String]) -> Result<Option<Self>> {
        let parse = |sign: &String| match sign.trim().trim_end_matches('\u{FE0F}') {
            "" => Err(Error::invalid("the sign for a live cell cannot be blank")),
            text => Ok((text.to_owned(), Value::of(text.as_bytes()))),
        };
        let signs = signs.iter().map(parse).collect::<Result<Vec<_>>>()?;
        Ok((!signs.is_empty()).then_some(Self { signs }))
    }

    /// A number matches in any notation, a word in any case, and a character exactly.
    pub(super) fn matches(&self, field: &[u8]) -> bool {
        self.signs.iter().any(|(text, value)| match value {
            Value::Number(_) => Value::of(field) == *value,
            _ if text.len() == 1 => field == text.as_bytes(),
            _ => field.eq_ignore_ascii_case(text.as_bytes()),
        })
    }

    pub(super) fn numbers(&self) -> impl Iterator<Item = f64> {
        self.signs.iter().filter_map(|sign| match sign.1 {
            Value::Number(number) => Some(number),
            _ => None,
        })
    }

    /// The signs that mean nothing by themselves.
    pub(super) fn words(&self) -> impl Iterator<Item = &str> {
        self.signs.iter().filter(|sign| sign.1 == Value::Word).map(|sign| &*sign.0)
    }

    /// The signs for a format whose cells are single characters. It fails if there is none.
    pub(super) fn characters(&self) -> Result<Vec<&[u8]>> {
        let single = self.signs.iter().filter(|sign| sign.0.chars().count() == 1);
        let characters: Vec<_> = single.map(|sign| sign.0.as_bytes()).collect();
        if characters.is_empty() {
            Err(self.cannot_be("single characters"))
        } else {
            Ok(characters)
        }
    }

    /// The error that no sign is of the `kind` that the cells of a file are.
    pub(super) fn cannot_be(&self, kind: impl Display) -> Error {
        Error::invalid(format!("its cells are {kind}, so none can be {self}"))
    }
}

impl Display for Alive {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted: Vec<_> = self.signs.iter().map(|sign| quote(&sign.0)).collect();
        out.write_str(&quoted.join(" or "))
    }
}
