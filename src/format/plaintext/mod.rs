//! `.cells`: rows of `.` and `O`, under comments that start with `!`. dblife is read too.

mod dblife;
mod signs;

use std::io::Write;

pub(super) use self::dblife::has_counts;
use self::signs::{PlainRows, is_usual};
pub(super) use self::signs::{Signs, other_signs};
use super::codec::{Codec, Contents, Facts, Kind, Source, matrix_length};
use super::comments::mentioned_rule;
use super::drawing::Drawing;
use super::preamble::{Blocks, Skipped};
use super::raster::RowStyle;
use super::scanner::{LINE_AHEAD, Records, Scanner, WINDOW};
use super::text::{is_blank, trim};
use crate::error::{Error, ErrorKind, Remedy, Result, WarningKind};
use crate::universe::{Note, Universe};

pub(super) const CODEC: Codec = Codec {
    names: &["cells", "plaintext"],
    kind: Kind::Pattern,
    holds_states: false,
    signature: None,
    read,
    write,
    least_length: matrix_length::<8>,
};

const NAME: &str = "Name:";
const AUTHOR: &str = "Author:";

/// Whether a line has cells and nothing else, before any comment.
pub(super) fn is_row(line: &[u8]) -> bool {
    let row = trim(line.split(|&byte| byte == b'!' || byte == b'#').next().unwrap_or_default());
    !row.is_empty() && row.iter().all(|&byte| is_usual(byte) || is_blank(byte))
}

/// Whether a line is a row of a table of `#` and `.`.
pub(super) fn is_hash_row(line: &[u8]) -> bool {
    line.contains(&b'#')
        && line.contains(&b'.')
        && trim(line).iter().all(|byte| b"#. \t".contains(byte))
}

/// Whether the rest of a line starts with `#`, and is only that and dots.
pub(super) fn is_hashes(rest: &[u8]) -> bool {
    rest.starts_with(b"#") && trim(rest).iter().all(|byte| b"#.".contains(byte))
}

fn hash_is_no_cell(input: &Scanner<'_>) -> Error {
    input.fault("in this format `#` starts a comment").with_remedy(Remedy::ReadAsText)
}

/// The rows in the first window of a file, without comments and the blanks at their right.
fn first_rows(start: &[u8]) -> Vec<&[u8]> {
    let rows = start.split(|&byte| byte == b'\n').filter(|line| is_row(line));
    let cells = rows.filter_map(|row| row.split(|byte| b"!#".contains(byte)).next());
    cells.map(<[u8]>::trim_ascii_end).collect()
}

/// Whether there are dots, and the same number of spaces between any two cells.
fn are_spaced(rows: &[&[u8]]) -> bool {
    let mut gaps = rows.iter().flat_map(|row| {
        let row = trim(row);
        row[1..].split_inclusive(|&byte| is_usual(byte)).map(<[u8]>::len)
    });
    let first = gaps.next().unwrap_or(0);
    first > 1 && gaps.all(|gap| gap == first) && rows.iter().any(|row| row.contains(&b'.'))
}

/// Whether the rows would be a full rectangle, but for spaces before some of them.
fn are_indented(rows: &[&[u8]]) -> bool {
    rows.iter().all(|row| trim(row).len() == trim(rows[0]).len())
        && rows.iter().any(|row| row.len() != rows[0].len())
        && rows.iter().any(|row| trim(row).starts_with(b"."))
}

fn read(input: &mut Scanner<'_>, source: &Source<'_>) -> Result<Contents> {
    let start = input.ahead(WINDOW)?;
    let rows = first_rows(start);
    let has_counts = has_counts(start);
    let mut signs = Signs::new(&other_signs(start).unwrap_or_default(), source.alive)?;
    signs.is_spaced = are_spaced(&rows);
    let mut drawing = Drawing::new(source, Facts::default())?;
    if !signs.is_spaced && are_indented(&rows) {
        let cause = "some rows start with spaces, which are read as dead cells";
        drawing.facts.warn(WarningKind::Ambiguous, cause);
    }

    let mut line = Vec::new();
    let mut skipped = Skipped::default();
    let mut blocks = Blocks::default();
    let mut width = 0;
    let mut height = 0;
    // This runs ahead of `height` over blank lines, which are rows only if another row follows.
    let mut next_y = 0;
    // Text below the rows is a footer, unless another row follows it.
    let mut error_if_more_rows = None;
    let mut error_if_no_rows = None;
    while input.peek()?.is_some() {
        let ahead = input.line_ahead()?;
        let text = trim(ahead);
        let is_comment = matches!(text, [b'!' | b'#', ..]) && signs.first(text).is_none();
        let is_counted = has_counts && dblife::is_row(ahead);
        if text.is_empty() && ahead.len() < LINE_AHEAD {
            input.line(&mut line)?;
            next_y += 1;
        } else if is_hash_row(ahead) && signs.first(b"#").is_none() {
            return Err(hash_is_no_cell(input));
        } else if is_comment || !is_counted && signs.is_prose(ahead) {
            input.line(&mut line)?;
            blocks.cut();
            if height == 0 {
                next_y = 0;
            } else if !is_comment && error_if_more_rows.is_none() {
                error_if_more_rows =
                    Some(input.fault("this text is among the rows; start it with `!`"));
            }
            if trim(&line).iter().all(|byte| b"# ".contains(byte)) {
                error_if_no_rows.get_or_insert_with(|| hash_is_no_cell(input));
            }
            if !is_comment || height > 0 && line.len() > 1 && is_hashes(&line) {
                skipped.add(&line, || input.last_line_number());
            }
            let (kind, text) = note(&trim(&line)[usize::from(is_comment)..]);
            drawing.facts.notes.add(kind, text)?;
        } else if let Some(error) = error_if_more_rows {
            return Err(error);
        } else {
            let y = next_y as i64;
            let length = if is_counted {
                input.line(&mut line)?;
                dblife::draw_row(&line, &mut signs, &mut drawing, y)
                    .map_err(|it| input.locate(it))?
            } else {
                signs.read_row(input, &mut drawing, 0, y).map_err(|error| {
                    let is_sign = error.kind() == ErrorKind::Invalid && source.alive.is_none();
                    if is_sign { error.with_remedy(Remedy::NameAlive) } else { error }
                })?
            };
            blocks.add_row();
            width = width.max(length);
            next_y += 1;
            if !has_counts {
                let parse = |text: &[u8], rows: &mut _| signs.read_plain(text, rows);
                let take = |rows: &mut PlainRows, line| {
                    for (x, y, words) in rows.spans.iter() {
                        let drawn = drawing.or_words(x, next_y as i64 + y, words);
                        drawn.map_err(|error| error.at_line(line + y as u64))?;
                        blocks.add_row();
                    }
                    width = width.max(rows.width);
                    next_y += rows.height;
                    Ok(())
                };
                let expansion = PlainRows::EXPANSION;
                input.read_pieces(Records::Lines, expansion, source.workspace, parse, take)?;
            }
            height = next_y;
        }
    }
    if height == 0 {
        let no_rows = || Error::invalid("it has no rows of cells, such as `.O.`");
        return Err(error_if_no_rows.unwrap_or_else(no_rows));
    }
    let facts = &mut drawing.facts;
    facts.warnings.extend(skipped.into_warnings().chain(blocks.warning()));
    facts.extent = Some((width, height));
    facts.dead_signs = signs.overruled;
    drawing.finish()
}

fn note(text: &[u8]) -> (Note, &[u8]) {
    for (kind, label) in [(Note::Name, NAME), (Note::Author, AUTHOR)] {
        if text.get(..label.len()).is_some_and(|start| start.eq_ignore_ascii_case(label.as_bytes()))
        {
            return (kind, text[label.len()..].trim_ascii_start());
        }
    }
    (Note::Comment, text.strip_prefix(b" ").unwrap_or(text))
}

/// A board is written whole, so that it goes back to the same place on a board of its size.
fn write(universe: &Universe, out: &mut dyn Write) -> Result<()> {
    // The first comment that gives a rule is read as the rule, so it must be the right one.
    let rule = universe.rule.to_string();
    if mentioned_rule(&universe.notes).is_some_and(|mentioned| mentioned != rule) {
        writeln!(out, "!Rule: {rule}")?;
    }
    for (kind, text) in universe.notes.iter() {
        let label = match kind {
            Note::Name => NAME,
            Note::Author => AUTHOR,
            Note::Comment => "",
        };
        writeln!(out, "{}", format!("!{label} {text}").trim_end())?;
    }
    RowStyle::lines([b".", b"O"], b"").write(universe, out)
}
