//! Runs of more than two states.
//!
//! `.` is dead, and `A` to `X` are the states 1 to 24. A letter from `p` to `y` before one of those adds 24
//! for each step in the alphabet.

use std::io::Write;

use super::decode::Cursor;
use super::encode::LONGEST_LINE;
use super::header::add_note;
use crate::cells::{StateCanvas, no_such_state, unpack_states};
use crate::error::{Error, Result};
use crate::format::codec::{Contents, Facts, Source};
use crate::format::pipeline::Buffer;
use crate::format::scanner::Scanner;
use crate::format::text::is_blank;
use crate::geometry::{Rect, bits};
use crate::universe::Universe;

/// The states that take one letter.
const LETTERS: u16 = 24;

/// Turns the bytes of such runs into cells.
pub(in crate::format) struct StateRuns {
    cursor: Cursor,
    /// The first of the ten letters that can come before a state's own.
    first_prefix: u8,
    /// What the last byte adds to the next state.
    added: u16,
}

impl StateRuns {
    pub fn new(first_prefix: u8) -> Self {
        Self { cursor: Cursor::default(), first_prefix, added: 0 }
    }

    /// Takes a `byte`, and says whether it belongs among runs. `draw` gets the x, y, length and state of
    /// each run that is not dead.
    #[inline]
    pub fn take(
        &mut self,
        byte: u8,
        draw: impl FnOnce(i64, i64, u64, u16) -> Result<()>,
    ) -> Result<bool> {
        let state = match byte {
            b'A'..=b'X' => std::mem::take(&mut self.added) + u16::from(byte - b'A') + 1,
            _ if is_blank(byte) => return Ok(true),
            _ if self.added > 0 => {
                return Err(Error::invalid("a state lacks its second letter, A to X"));
            }
            _ if byte.wrapping_sub(self.first_prefix) < 10 => {
                self.added = LETTERS * u16::from(byte - self.first_prefix + 1);
                return Ok(true);
            }
            b'.' | b'b' => 0,
            b'o' => 1,
            b'0'..=b'9' => return self.cursor.add_digit(byte).map(|()| true),
            b'$' => {
                self.cursor.end_rows();
                return Ok(true);
            }
            _ => return Ok(false),
        };
        let (x, y, length) = self.cursor.take_run();
        if state > 0 {
            draw(x, y, length, state)?;
        }
        Ok(true)
    }
}

/// Reads the runs of a rule with so many `states`, for which the header has promised so many `rows`.
pub(super) fn read(
    input: &mut Scanner<'_>,
    source: &Source<'_>,
    mut facts: Facts,
    states: u16,
    rows: u64,
) -> Result<Contents> {
    let placement = (source.place)(&facts)?;
    let (left, top) = placement.offset;
    let mut canvas = StateCanvas::new(placement.shape, states, source.workspace)?;
    let mut draw = |x: i64, y: i64, length, state: u16| {
        let state = u8::try_from(state).map_err(|_| no_such_state(state, states))?;
        canvas.draw_run(x.saturating_add(left), y.saturating_add(top), length, state)
    };
    let mut runs = StateRuns::new(b'p');
    let mut line = Vec::new();
    loop {
        let text = input.ahead(1)?;
        let mut taken = (0..).zip(text).map(|(index, &byte)| (index, runs.take(byte, &mut draw)));
        let stop = taken.find(|(_, taken)| !matches!(taken, Ok(true)));
        let (length, taken) = stop.unwrap_or((text.len(), Ok(!text.is_empty())));
        input.advance(length);
        if taken.map_err(|error| input.locate(error))? {
            continue;
        }
        match input.peek()? {
            None => break runs.cursor.end_unclosed(rows, &mut facts)?,
            Some(b'!') => break input.advance(1),
            Some(b'#') => {
                input.line(&mut line)?;
                add_note(&mut facts.notes, &line).map_err(|error| input.locate(error))?;
            }
            Some(_) => {
                return Err(input.unexpected("a count, `.`, a state such as A or pB, $ or !"));
            }
        }
    }
    canvas.overflow()?.map_or(Ok(()), |pattern| placement.check(pattern))?;
    Ok(Contents { cells: canvas.finish()?, facts })
}

/// Writes the runs of a `universe` whose cells have these `bounds`.
pub(super) fn write(universe: &Universe, bounds: Rect, out: &mut dyn Write) -> Result<()> {
    let mut text = Text::default();
    let mut row = bounds.y;
    // The run that is still open.
    let (mut state, mut start, mut end) = (0, bounds.x, bounds.x);
    universe.cells.visit_words(|x, y, words| {
        if y != row {
            text.push_run(end.abs_diff(start), state);
            text.push(y.abs_diff(row), b"$");
            universe
                .workspace
                .reporter
                .advance(y.abs_diff(row) as f64 / bounds.height as f64, 0)?;
            (row, start, end) = (y, bounds.x, bounds.x);
        }
        let states = unpack_states(words);
        for bit in bits::ones(words[0]) {
            let (x, own) = (x + i64::from(bit), states[bit as usize]);
            if (x, own) != (end, state) {
                text.push_run(end.abs_diff(start), state);
                text.push_run(x.abs_diff(end), 0);
                (state, start) = (own, x);
            }
            end = x + 1;
        }
        Ok(out.write_all(text.bytes.take())?)
    })?;
    text.push_run(end.abs_diff(start), state);
    text.push(1, b"!");
    text.bytes.push(b"\n");
    Ok(out.write_all(text.bytes.take())?)
}

/// Runs in lines that break only between them.
#[derive(Default)]
struct Text {
    bytes: Buffer,
    column: usize,
}

impl Text {
    #[inline(always)]
    fn push_run(&mut self, count: u64, state: u8) {
        let letters = LETTERS as u8;
        match state.checked_sub(1).map(|age| (age / letters, b'A' + age % letters)) {
            _ if count == 0 => {}
            None => self.push(count, b"."),
            Some((0, letter)) => self.push(count, &[letter]),
            Some((prefix, letter)) => self.push(count, &[b'o' + prefix, letter]),
        }
    }

    #[inline(always)]
    fn push(&mut self, count: u64, tag: &[u8]) {
        let mut digits = itoa::Buffer::new();
        let digits = if count > 1 { digits.format(count).as_bytes() } else { &[] };
        self.column += digits.len() + tag.len();
        if self.column > LONGEST_LINE {
            self.bytes.push(b"\n");
            self.column = digits.len() + tag.len();
        }
        self.bytes.push(digits);
        self.bytes.push(tag);
    }
}
