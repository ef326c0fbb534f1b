//! Lists of live cells: bare `x,y` lines, Life 1.06, and the blocks of Life 1.05.

use std::io::Write;

use super::codec::{Codec, Contents, Facts, Kind, Source, list_length};
use super::columns::{Columns, column_order};
use super::drawing::Drawing;
use super::literal::{self, Parser, object};
use super::pairs::Pairs;
use super::pipeline::{Buffer, Pipeline};
use super::plaintext::{Signs, is_hashes};
use super::preamble::{Numbers, Skipped, is_comment};
use super::rle;
use super::scanner::{Scanner, WINDOW};
use super::spans::Spans;
use super::text::{integer, is_blank, is_pictorial, lines, pair, trim, unquote};
use super::value::{Value, starts_with_error_value};
use crate::error::{Error, Remedy, Result, quote};
use crate::geometry::bits;
use crate::universe::{Note, Universe};

pub(super) const LIFE: Codec = Codec {
    names: &["lif", "life", "life106", "life105"],
    kind: Kind::Pattern,
    holds_states: false,
    signature: None,
    read,
    write: write_life,
    least_length: list_length::<4>,
};

pub(super) const LIST: Codec = Codec { names: &["coords"], write: write_list, ..LIFE };

/// Reads any of the three formats, since none can be mistaken for another.
fn read(input: &mut Scanner<'_>, source: &Source<'_>) -> Result<Contents> {
    let mut top = Preamble { facts: Facts::at_origin(), ..Preamble::default() };
    top.read(input)?;
    let Preamble { facts, order, is_life, columns, numbers, mut skipped } = top;
    let mut pairs = Pairs::new(Drawing::new(source, facts)?, order == Some(true), &numbers);
    pairs.is_centred = is_life;
    let is_bare = !is_life && order.is_none() && columns.is_none() && numbers.values.is_empty();
    let bare_line = is_bare.then(|| input.line_number());
    if !is_life && columns.is_none() && starts_literal(input.line_ahead()?) {
        let (mut parser, _) = Parser::open(input, skipped)?;
        let mut facts = Facts::default();
        let stated = object::read(&mut parser, &mut pairs, &mut facts)?.numbers;
        facts.warnings.extend(parser.close()?.into_warnings());
        pairs.drawing.facts.merge(facts)?;
        return pairs.finish(if stated.values.is_empty() { &numbers } else { &stated }, None);
    }
    let has_cells = read_lines(input, source, columns, &mut pairs, &mut skipped)?;
    // A list is only empty if it has a heading of its own, and nothing else.
    if !has_cells && (is_bare || !skipped.is_empty()) {
        return Err(Error::invalid("none of its lines is a cell, which is two whole numbers"));
    }
    pairs.drawing.facts.warnings.extend(skipped.into_warnings());
    pairs.finish(&numbers, bare_line)
}

/// Whether a line starts an array of pairs, and is not just one pair in brackets.
fn starts_literal(line: &[u8]) -> bool {
    let brackets = line.iter().filter(|byte| b"[]()".contains(byte)).count();
    literal::start(line).is_some() && (pair(line).is_none() || brackets != 2)
}

/// The first row is looked for within this many lines below a header.
const NEAR_LINES: usize = 8;

/// All that comes before the first cell.
#[derive(Default)]
struct Preamble {
    facts: Facts,
    /// What [`column_order`] says of a header.
    order: Option<bool>,
    /// Whether a line says that this is Life 1.05 or 1.06.
    is_life: bool,
    /// Those of a list that has more than x and y.
    columns: Option<Columns>,
    numbers: Numbers,
    skipped: Skipped,
}

impl Preamble {
    fn read(&mut self, input: &mut Scanner<'_>) -> Result<()> {
        let mut line = Vec::new();
        loop {
            let ahead = input.ahead(WINDOW)?;
            let text = trim(&ahead[..memchr::memchr(b'\n', ahead).unwrap_or(ahead.len())]);
            if !self.is_life && !text.is_empty() && !starts_literal(text) {
                let next = lines(ahead).skip(1).take(NEAR_LINES).find(|line| !is_comment(line));
                self.columns = Columns::of_header(text, next);
                if self.columns.is_some() {
                    return input.line(&mut line).map(drop);
                }
                self.columns = next.and_then(|next| Columns::of_rows(text, next));
            }
            let may_have_numbers = !self.is_life && self.order.is_none();
            let room = Numbers::MOST - self.numbers.values.len();
            let numbers =
                Numbers::of_line(text).filter(|_| may_have_numbers && are_numbers(ahead, room));
            let has_cells = self.columns.is_some()
                || pair(without_comment(text)).is_some()
                || block_corner(text).is_some()
                || is_drawn_row(text)
                || !self.is_life && starts_literal(text);
            if numbers.is_none() && has_cells || !input.line(&mut line)? {
                return Ok(());
            }
            if let Some(numbers) = numbers {
                self.numbers.values.extend(numbers);
                self.numbers.line = input.last_line_number();
            } else {
                self.text(trim(&line), input).map_err(|error| input.locate(error))?;
            }
        }
    }

    fn text(&mut self, line: &[u8], input: &Scanner<'_>) -> Result<()> {
        let order = column_order(line);
        self.order = order.or(self.order);
        if line.starts_with(b"#") && !starts_with_error_value(line) {
            self.is_life |= is_signature(line);
            comment(line, &mut self.facts, false)?;
            self.facts.locate_rule(input);
        } else if order.is_none() && !is_empty(line) {
            if is_faulty_pair(line) {
                let count = input.last_line_number();
                return Err(not_a_pair(line).with_remedy(Remedy::SkipLines { count }));
            }
            self.facts.notes.add(Note::Comment, line)?;
            if !is_comment(line) {
                self.skipped.add(line, || input.last_line_number());
            }
        }
        Ok(())
    }
}

/// Whether `text` starts with at most `room` numbers above its pairs. Two on a line are a pair,
/// unless a line of more or fewer follows.
fn are_numbers(text: &[u8], mut room: usize) -> bool {
    for line in lines(text).filter(|line| !is_comment(line)) {
        let Some(numbers) = Numbers::of_line(line) else { break };
        let Some(left) = room.checked_sub(numbers.len()) else { break };
        if numbers.len() != 2 || pair(without_comment(line)).is_none() {
            return true;
        }
        room = left;
    }
    false
}

/// Reads pairs and blocks to the end of the file, and says whether there were any.
fn read_lines(
    input: &mut Scanner<'_>,
    source: &Source<'_>,
    mut columns: Option<Columns>,
    pairs: &mut Pairs,
    skipped: &mut Skipped,
) -> Result<bool> {
    let mut signs = Signs::new(&[], None)?;
    let mut has_rows = false;
    let mut line = Vec::new();
    // Text below the cells is a footer, unless more cells follow it.
    let mut error_if_more_cells = None;
    // The start of the next row of a Life 1.05 block.
    let mut block = is_drawn_row(input.line_ahead()?).then_some((0i64, 0i64));
    loop {
        if error_if_more_cells.is_none() && columns.is_none() {
            pairs.read_plain(input, source.workspace)?;
        }
        let ahead = input.line_ahead()?;
        // A line of spaces is a row of dead cells. As in Golly, an empty line is none.
        let is_spaces = ahead.starts_with(b" ") && trim(ahead).is_empty();
        if let Some((x, y)) = block.as_mut().filter(|_| is_spaces || is_drawn_row(ahead)) {
            error_if_more_cells.take_if(|_| !is_spaces).map_or(Ok(()), Err)?;
            signs.read_row(input, &mut pairs.drawing, *x, *y)?;
            *y = y.saturating_add(1);
            has_rows = true;
            continue;
        }
        if !input.line(&mut line)? {
            return Ok(has_rows || !pairs.is_empty());
        }
        let line = trim(&line);
        let is_remark = is_comment(line) && !starts_with_error_value(line);
        if let Some(corner) = block_corner(line) {
            error_if_more_cells.take().map_or(Ok(()), Err)?;
            block = Some(corner);
        } else if let Some(columns) = columns.as_mut().filter(|_| !is_remark)
            && let Some(fields) = columns.row(line)
        {
            error_if_more_cells.take().map_or(Ok(()), Err)?;
            let mut named = columns.names.iter().zip(&fields);
            let taken = named.try_for_each(|(name, field)| pairs.record.field(name, field));
            taken.and_then(|()| pairs.end_record()).map_err(|error| input.locate(error))?;
            has_rows = true;
        } else if let Some(pair) = pair(without_comment(line)).filter(|_| columns.is_none()) {
            error_if_more_cells.take().map_or(Ok(()), Err)?;
            pairs.add(pair)?;
        } else if block.is_some() && line.len() > 1 && is_hashes(line) {
            skipped.add(line, || input.last_line_number());
        } else if is_remark && line.starts_with(b"#") {
            comment(line, &mut pairs.drawing.facts, true).map_err(|error| input.locate(error))?;
        } else if is_faulty_pair(line)
            || !is_remark && columns.as_mut().is_some_and(|columns| columns.is_damaged(line))
        {
            return Err(input.locate(not_a_pair(line)));
        } else if !is_empty(line) && !is_comment(line) {
            error_if_more_cells.get_or_insert_with(|| input.locate(not_a_pair(line)));
            skipped.add(line, || input.last_line_number());
        }
    }
}

fn without_comment(line: &[u8]) -> &[u8] {
    &line[..memchr::memchr(b'#', line).unwrap_or(line.len())]
}

fn is_separator(byte: &u8) -> bool {
    is_blank(*byte) || b",;|[]()\"".contains(byte)
}

fn is_empty(line: &[u8]) -> bool {
    line.iter().all(is_separator)
}

/// The corner that a `#P` line gives to the rows below it.
fn block_corner(line: &[u8]) -> Option<(i64, i64)> {
    let [b'#', b'P' | b'p', rest @ ..] = line else { return None };
    pair(rest)
}

fn is_drawn_row(line: &[u8]) -> bool {
    match trim(line) {
        [b'.' | b'*', ..] => true,
        [first, ..] => first.is_ascii_alphabetic() && is_pictorial(line),
        [] => false,
    }
}

/// Whether a line that is no pair is more like a damaged one than like words: it starts as a number
/// does, has no letters, or has a missing value or a stray letter or two for a number.
fn is_faulty_pair(line: &[u8]) -> bool {
    let fields: Vec<_> = line.split(is_separator).map(unquote).filter(|f| !f.is_empty()).collect();
    let is_number = |field: &[u8]| str::from_utf8(field).ok().and_then(integer).is_some();
    match fields[..] {
        [] => false,
        _ if is_comment(line) && !starts_with_error_value(line) => false,
        [[b'0'..=b'9' | b'-', ..], ..] => true,
        [first, _] if Value::of(first) == Value::Missing => true,
        [first, second] if is_number(second) => {
            first.len() < 3 || first.iter().any(u8::is_ascii_digit)
        }
        _ => line.is_ascii() && !line.iter().any(u8::is_ascii_alphabetic),
    }
}

fn not_a_pair(line: &[u8]) -> Error {
    Error::invalid(format!("{} is not two whole numbers, x and y", quote(line)))
}

fn is_signature(line: &[u8]) -> bool {
    String::from_utf8_lossy(line).to_ascii_lowercase().replace(' ', "").starts_with("#life1.0")
}

fn comment(line: &[u8], facts: &mut Facts, started: bool) -> Result<()> {
    let text = String::from_utf8_lossy(line);
    match trim(line) {
        _ if is_signature(line) => Ok(()),
        // In Life 1.05, this says that the rule is the normal one.
        [b'#', b'N'] => Ok(()),
        [b'#', b'R' | b'r', b' ' | b'0'..=b'9', ..] if started => {
            Err(Error::invalid("the rule must come before the cells"))
        }
        [b'#', b'R' | b'r', b' ' | b'0'..=b'9', ..] => {
            facts.state_rule(&text[2..]);
            Ok(())
        }
        [b'#', b'P', b' ' | b'-' | b'0'..=b'9', ..] => {
            Err(Error::invalid("`#P` must be followed by two whole numbers"))
        }
        _ => rle::add_note(&mut facts.notes, line),
    }
}

fn write_life(universe: &Universe, out: &mut dyn Write) -> Result<()> {
    writeln!(out, "#Life 1.06")?;
    write_pairs(universe, ' ', out)
}

fn write_list(universe: &Universe, out: &mut dyn Write) -> Result<()> {
    writeln!(out, "x,y")?;
    write_pairs(universe, ',', out)
}

fn write_pairs(universe: &Universe, separator: char, out: &mut dyn Write) -> Result<()> {
    const PIECE_WORDS: usize = 1 << 10;
    const LONGEST_LINE: usize = 42;
    let Some(bounds) = universe.cells.bounding_box() else { return Ok(()) };
    let origin = universe.cells.origin();
    let spell = |(spans, text): &mut (Spans, Buffer)| {
        let mut digits = itoa::Buffer::new();
        for (x, y, words) in spans.iter() {
            let ending = format!("{separator}{}\n", origin.1 + y);
            for (x, &word) in (origin.0 + x..).step_by(64).zip(words) {
                for bit in bits::ones(word) {
                    text.push(digits.format(x + i64::from(bit)).as_bytes());
                    text.push(ending.as_bytes());
                }
            }
        }
    };
    let budget = universe.workspace.budget();
    let mut pipeline = Pipeline::new(64 * LONGEST_LINE * PIECE_WORDS, budget, spell);
    let mut drain = |(_, text): &mut (Spans, Buffer)| out.write_all(text.take());
    Spans::of_universe(universe, bounds, PIECE_WORDS, |spans| {
        std::mem::swap(&mut pipeline.add(&mut drain)?.0, spans);
        Ok(())
    })?;
    Ok(pipeline.finish(drain)?)
}
