//! The lines before an RLE's runs.

use crate::error::{Error, Result, WarningKind, quote};
use crate::format::codec::{Facts, Source};
use crate::format::drawing::generation;
use crate::format::scanner::{Scanner, WINDOW};
use crate::format::text::{integer, is_blank, lines, pair, trim};
use crate::geometry::{Shape, Size};
use crate::rule::{Rule, from_reading_order};
use crate::universe::{Note, Notes};

/// How the file's rule makes its tags read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum States {
    Two,
    /// Generations and other rules under which cells decay.
    Many(u16),
    /// LifeHistory, LifeSuper and rules like them, whose odd states are alive.
    History,
    /// A rule that has been overridden, in which `B` may be a third state.
    Unknown,
}

/// Whether a line starts as `x = ` does.
pub(crate) fn is_header(line: &[u8]) -> bool {
    matches!(trim(line), [b'x' | b'X', rest @ ..] if trim(rest).starts_with(b"="))
}

/// Whether a line has only runs, up to any closing `!`, and something that only RLE has.
pub(crate) fn is_runs(line: &[u8]) -> bool {
    let runs = line.split(|&byte| byte == b'!').next().unwrap_or_default();
    let tagged = runs.iter().any(|byte| b"boBO$".contains(byte));
    let marked = runs.len() < line.len() || runs.iter().any(|byte| b"b$23456789".contains(byte));
    tagged
        && marked
        && runs
            .iter()
            .all(|&byte| byte.is_ascii_digit() || b"boBO$.A".contains(&byte) || is_blank(byte))
}

/// Whether `text` is several rows such as `.O.` or `2.3O`.
fn are_lines_of_cells(text: &[u8]) -> bool {
    let rows = || lines(text).filter(|line| !line.starts_with(b"!"));
    rows().nth(1).is_some() && rows().flatten().all(|byte| b"0123456789.O".contains(byte))
}

pub(super) fn read(input: &mut Scanner<'_>) -> Result<Header> {
    let mut header = Header { facts: Facts::default(), states: States::Two, rows: 0, sized: false };
    let mut line = Vec::new();
    let mut has_title = false;
    let mut has_bang_comment = false;
    while let Some(first) = input.skip(is_blank)? {
        if first == b'#' {
            input.line(&mut line)?;
            header.comment(&line).map_err(|error| input.locate(error))?;
            header.facts.locate_rule(input);
            continue;
        }
        let ahead = input.ahead(WINDOW)?;
        let mut lines = ahead.split(|&byte| byte == b'\n');
        let this_line = lines.next().unwrap_or_default();
        if header.sized {
            // Some programs put the rule on a line of its own.
            if !this_line.get(..4).is_some_and(|start| start.eq_ignore_ascii_case(b"rule")) {
                break;
            }
        } else if first == b'!' {
            // A bare `!` with no pattern below it is an empty pattern.
            has_bang_comment = has_bang_comment
                || trim(this_line) != b"!"
                || lines.any(|line| is_header(line) || is_runs(line));
            if !has_bang_comment {
                break;
            }
            input.line(&mut line)?;
            header.facts.notes.add(Note::Comment, trim(&line[1..]))?;
            continue;
        } else if !is_header(this_line) {
            // Text above the header is a title.
            let mut before_runs = lines.take_while(|line| !is_runs(line));
            if is_runs(this_line) {
                break;
            }
            has_title = has_title || before_runs.any(is_header);
            if !has_title {
                break;
            }
            input.line(&mut line)?;
            header.facts.notes.add(Note::Comment, &line)?;
            continue;
        }
        let length = header_length(this_line);
        let text = String::from_utf8_lossy(&this_line[..length]).into_owned();
        header.settings(&text).map_err(|error| input.locate(error))?;
        header.facts.locate_rule(input);
        input.advance(length);
    }
    if !header.sized && input.peek()?.is_none() {
        return Err(Error::invalid("it has only comments, and no header or cells"));
    }
    // Rows that end with their lines would here run together.
    if !header.sized && are_lines_of_cells(input.ahead(WINDOW)?) {
        return Err(
            input.fault("its rows do not end in `$`, so it is .cells or dblife, and not RLE")
        );
    }
    Ok(header)
}

/// How much of a header's line is header. Runs follow on it when line ends were lost in a paste.
fn header_length(line: &[u8]) -> usize {
    let line = line.split(|&byte| byte == b'#').next().unwrap_or_default();
    let after_equals = |equals: usize| {
        let value =
            equals + 1 + line[equals + 1..].iter().take_while(|&&byte| is_blank(byte)).count();
        value + line[value..].iter().take_while(|&&byte| !is_blank(byte)).count()
    };
    let end = line.iter().rposition(|&byte| byte == b'=').map(after_equals);
    end.filter(|&end| line[end..].iter().any(|byte| b"$!".contains(byte))).unwrap_or(line.len())
}

pub(super) struct Header {
    pub facts: Facts,
    pub states: States,
    /// The number of rows that it promises.
    pub rows: u64,
    /// Whether the line with `x = ` has been read.
    sized: bool,
}

impl Header {
    /// On the file's own board, Golly centres a pattern only if the header gives a size that fits.
    /// It starts any other at the top left cell, which is where a pattern of the board's size goes.
    pub fn settle_extent(&mut self, source: &Source<'_>) -> Result<()> {
        let Some(board) = self.board().filter(|_| self.sized) else { return Ok(()) };
        let stated = self.facts.extent;
        if stated.is_some_and(|(width, height)| width <= board.width() && height <= board.height())
        {
            return Ok(());
        }
        self.facts.extent = Some((board.width(), board.height()));
        if (source.place)(&self.facts)?.shape.map(Shape::size) != Some(board) {
            self.facts.extent = stated;
        }
        Ok(())
    }

    /// The size that the rule's suffix gives. The loader reports any fault in it.
    fn board(&self) -> Option<Size> {
        let (_, suffix) = self.facts.rule.as_ref()?.text.split_once(':')?;
        Shape::from_suffix(suffix).ok()?.map(Shape::size)
    }

    fn comment(&mut self, line: &[u8]) -> Result<()> {
        if line.get(..6).is_some_and(|start| start.eq_ignore_ascii_case(b"#CXRLE")) {
            return self.extension(&String::from_utf8_lossy(&line[6..]));
        }
        match line {
            // XLife meant a position by this, but in Golly it is a comment.
            [_, b'R' | b'r', rest @ ..] if pair(rest).is_some() => {
                add_note(&mut self.facts.notes, line)
            }
            [_, b'P' | b'p', rest @ ..] if pair(rest).is_some() => {
                // `#CXRLE` wins, wherever it stands.
                self.facts.position = self.facts.position.or(pair(rest));
                Ok(())
            }
            [_, b'r', b' ' | b'\t' | b'0'..=b'9', ..] => {
                self.rule(&String::from_utf8_lossy(&line[2..]));
                Ok(())
            }
            [_, b'R', b' ', rest @ ..] if String::from_utf8_lossy(rest).parse::<Rule>().is_ok() => {
                self.rule(&String::from_utf8_lossy(rest));
                Ok(())
            }
            _ => add_note(&mut self.facts.notes, line),
        }
    }

    /// Reads `Pos=x,y Gen=n`.
    fn extension(&mut self, text: &str) -> Result<()> {
        for (key, value) in settings(text) {
            if key == "pos" {
                let wrong = || {
                    Error::invalid(format!(
                        "the position {} is not two whole numbers",
                        quote(value)
                    ))
                };
                self.facts.position = Some(pair(value.as_bytes()).ok_or_else(wrong)?);
            } else if key == "gen" {
                self.facts.generation = generation(value)?;
            }
        }
        Ok(())
    }

    /// Reads `x = 3, y = 2, rule = B3/S23`.
    fn settings(&mut self, text: &str) -> Result<()> {
        let mut extent = [None; 2];
        let settings = settings(text);
        if settings.is_empty() {
            return Err(Error::invalid(format!("the header {} has no `=`", quote(text))));
        }
        for (key, value) in settings {
            match key.as_str() {
                "x" | "y" => {
                    let wrong = || {
                        Error::invalid(format!(
                            "{key} = {} in the header is not a size",
                            quote(value)
                        ))
                    };
                    let side = integer(value)
                        .and_then(|side| u64::try_from(side).ok())
                        .ok_or_else(wrong)?;
                    extent[usize::from(key == "y")] = Some(side);
                }
                "rule" | "rules" => self.rule(value),
                _ => self
                    .facts
                    .warn(WarningKind::Ignored, format!("{} in the header is ignored", quote(key))),
            }
        }
        // A line that was cut before its `y` still promises a row.
        self.rows = self.rows.max(extent[1].or(extent[0].map(|x| x.min(1))).unwrap_or(0));
        // Programs that do not know the size write zeros.
        if let [Some(width @ 1..), Some(height @ 1..)] = extent {
            self.facts.extent = Some((width, height));
        }
        self.sized = true;
        Ok(())
    }

    fn rule(&mut self, text: &str) {
        let (rule, history) = without_history(text);
        let name = rule.split(':').next().unwrap_or_default();
        self.states = match name.parse().as_ref().map(Rule::states) {
            _ if history => States::History,
            Ok(states @ 3..) => States::Many(states),
            Err(_) if !name.is_empty() => States::Unknown,
            _ => States::Two,
        };
        self.facts.state_rule(rule);
    }
}

/// The two-state rule within one such as `LifeHistory:T30,20` or `LifeSuper`, and whether it had
/// such an ending.
pub(crate) fn without_history(text: &str) -> (String, bool) {
    let text = text.trim().trim_matches(['"', '\'']);
    let (name, suffix) = text.split_at(text.find(':').unwrap_or(text.len()));
    let lower = name.trim_end().to_ascii_lowercase();
    let base = ["history", "super"].iter().find_map(|ending| lower.strip_suffix(ending));
    let base = base.map(|base| &name[..base.len()]);
    let rule = base.map_or_else(|| name.into(), from_reading_order);
    (format!("{rule}{suffix}"), base.is_some())
}

/// The `key = value` pairs of a line, with keys in lower case. A value runs up to the next key.
fn settings(text: &str) -> Vec<(String, &str)> {
    // The only other `=` is the padding of a MAP rule.
    let equals = text.match_indices('=').map(|(at, _)| at);
    let key_before = |at: usize| {
        let before = text[..at].trim_end();
        let start = before.trim_end_matches(|c: char| c.is_ascii_alphabetic()).len();
        let padding = text[at + 1..].starts_with('=') || start == before.len();
        (!padding).then(|| (start, before[start..].to_ascii_lowercase(), at + 1))
    };
    let keys: Vec<_> = equals.filter_map(key_before).collect();
    let ends = keys.iter().skip(1).map(|key| key.0).chain([text.len()]);
    let separator = |c: char| c.is_whitespace() || c == ',' || c == ';';
    keys.iter()
        .zip(ends)
        .map(|((_, key, start), end)| (key.clone(), text[*start..end].trim_matches(separator)))
        .collect()
}

/// Adds a line that starts with `#` to the notes, as a name, an author or a comment.
pub(crate) fn add_note(notes: &mut Notes, line: &[u8]) -> Result<()> {
    let (kind, text) = match line {
        [_, b'N' | b'n', b' ', text @ ..] => (Note::Name, text),
        [_, b'O' | b'o', b' ', text @ ..] => (Note::Author, text),
        [_, b'C' | b'c' | b'D', b' ', text @ ..] | [_, b' ', text @ ..] => (Note::Comment, text),
        [_, b'N'] => (Note::Name, &[][..]),
        [_, b'O'] => (Note::Author, &[][..]),
        [_, b'C' | b'c' | b'D'] => (Note::Comment, &[][..]),
        _ => (Note::Comment, line.get(1..).unwrap_or_default()),
    };
    notes.add(kind, text)
}
