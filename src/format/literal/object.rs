//! A JSON object that holds an array of rows among its values.

use super::{Parser, Rows, cell_objects};
use crate::error::{Result, WarningKind, quote};
use crate::format::codec::Facts;
use crate::format::drawing::generation;
use crate::format::preamble::Numbers;
use crate::format::scanner::WINDOW;
use crate::format::text::{characters, trim};
use crate::format::value::Value;
use crate::universe::Note;

const SIZE_KEYS: [&str; 11] =
    ["width", "height", "w", "h", "rows", "cols", "columns", "nrows", "ncols", "size", "shape"];
/// Under these keys, an array of any strings is rows of signs.
const GRID_KEYS: [&str; 6] = ["grid", "board", "cells", "rows", "pattern", "state"];

/// What an object says of its rows.
#[derive(Default)]
pub(in crate::format) struct Stated {
    /// Their size.
    pub numbers: Numbers,
    pub key: Option<String>,
}

/// Reads the rows of a literal, which may be within an object.
pub(in crate::format) fn read(
    parser: &mut Parser<'_, '_>,
    rows: &mut impl Rows,
    facts: &mut Facts,
) -> Result<Stated> {
    let ahead = parser.input.ahead(WINDOW)?;
    if !is_object(ahead) || rows.as_pairs().is_some() && cell_objects::are_next(ahead) {
        parser.rows(rows, true)?;
        return Ok(Stated::default());
    }
    let mut object = Object { parser, facts, numbers: Numbers::default(), ignored: Vec::new() };
    let key = object.members(rows)?;
    if !object.ignored.is_empty() {
        let keys = object.ignored.join(", ");
        object.facts.warn(WarningKind::Ignored, format!("these keys are not read: {keys}"));
    }
    Ok(Stated { numbers: object.numbers, key: Some(key) })
}

/// Whether text starts with a brace and a key.
fn is_object(text: &[u8]) -> bool {
    let Some(inside) = text.strip_prefix(b"{") else { return false };
    inside.iter().find(|byte| b":,[{(}".contains(byte)) == Some(&b':')
}

struct Object<'a, 'b, 'c> {
    parser: &'a mut Parser<'b, 'c>,
    facts: &'a mut Facts,
    numbers: Numbers,
    /// The first few keys whose values were passed over, quoted.
    ignored: Vec<String>,
}

impl Object<'_, '_, '_> {
    /// The rows may be in an inner object, but only the outer one states facts. Returns their key.
    fn members(&mut self, rows: &mut impl Rows) -> Result<String> {
        let mut rows_key = None;
        let mut depth = 1u64;
        self.parser.input.advance(1);
        while depth > 0 {
            if let Some(byte @ (b',' | b'}')) = self.parser.next()? {
                self.parser.input.advance(1);
                depth -= u64::from(byte == b'}');
                continue;
            }
            let key = self.parser.key()?;
            if self.parser.next()? == Some(b'{') {
                self.parser.input.advance(1);
                depth += 1;
            } else if !self.has_rows(&key, rows.as_pairs().is_some())? {
                self.value(&key, depth == 1)?;
            } else if let Some(first) = rows_key.replace(key.clone()) {
                let [first, second] = [first, key].map(quote);
                let cause = format!("both {first} and {second} hold rows; keep only one");
                return Err(self.parser.input.fault(cause));
            } else {
                rows.begin(self.facts);
                self.parser.rows(rows, false)?;
            }
        }
        rows_key.ok_or_else(|| self.parser.input.fault("this JSON object holds no array of rows"))
    }

    /// Whether the next value is an array of arrays, of strings of signs, or of objects if it `is_list`.
    fn has_rows(&mut self, key: &str, is_list: bool) -> Result<bool> {
        let Some(inside) = self.parser.input.ahead(WINDOW)?.strip_prefix(b"[") else {
            return Ok(false);
        };
        let is_sign = |sign| Value::of(sign).is_sign() || matches!(sign, b"0" | b"1");
        Ok(match trim(inside) {
            [b'[' | b'(', ..] => true,
            objects @ [b'{', ..] => is_list && cell_objects::are_next(objects),
            [quote @ (b'"' | b'\''), rest @ ..] => {
                let row = rest.split(|byte| byte == quote).next().unwrap_or_default();
                GRID_KEYS.contains(&key) || row.len() > 1 && characters(row).all(is_sign)
            }
            _ => false,
        })
    }

    /// Reads a value that has no rows, and takes any fact from it if `may_state` is set.
    fn value(&mut self, key: &str, may_state: bool) -> Result<()> {
        let mut depth = 0u64;
        let mut is_read = may_state;
        loop {
            match self.parser.next()? {
                Some(byte @ (b'[' | b'(' | b'{' | b']' | b')' | b'}' | b',' | b':'))
                    if depth > 0 || b"[(".contains(&byte) =>
                {
                    self.parser.input.advance(1);
                    depth += u64::from(b"[({".contains(&byte));
                    depth -= u64::from(b"])}".contains(&byte));
                }
                _ => {
                    self.parser.scalar("a value")?;
                    let is_fact = depth == 0 || matches!(key, "size" | "shape" | "comments");
                    let is_null = self.parser.token == b"null";
                    is_read = is_read && is_fact && !is_null && self.state(key)?;
                }
            }
            if depth == 0 {
                break;
            }
        }
        if !is_read && self.ignored.len() < 8 {
            self.ignored.push(quote(key));
        }
        Ok(())
    }

    /// Takes the last scalar as the value of `key`, and says whether that is a known fact.
    fn state(&mut self, key: &str) -> Result<bool> {
        let text = String::from_utf8_lossy(&self.parser.token);
        let input = &self.parser.input;
        let note = match (key, text.parse()) {
            ("name" | "title", _) => Note::Name,
            ("author", _) => Note::Author,
            ("comment" | "comments" | "description", _) => Note::Comment,
            ("rule", _) => {
                self.facts.state_rule(text);
                self.facts.locate_rule(input);
                return Ok(true);
            }
            ("generation", _) => {
                self.facts.generation = generation(&text).map_err(|error| input.locate(error))?;
                return Ok(true);
            }
            (_, Ok(side))
                if SIZE_KEYS.contains(&key) && self.numbers.values.len() < Numbers::MOST =>
            {
                self.numbers.values.push(side);
                return Ok(true);
            }
            _ => return Ok(false),
        };
        self.facts.notes.add(note, text.as_bytes())?;
        Ok(true)
    }
}
