//! A JSON array of rows, each an array of numbers or truth values.

use std::io::Write;

use super::codec::{Codec, Contents, Facts, Kind, Source, matrix_length};
use super::raster::CellEncoder;
use super::scanner::Scanner;
use super::text::{is_blank, value};
use crate::board::GrowingBoard;
use crate::error::{Result, WarningKind, quote};
use crate::universe::Universe;

pub(super) const CODEC: Codec = Codec {
    names: &["json"],
    kind: Kind::Matrix,
    signature: None,
    read,
    write,
    least_length: matrix_length::<16>,
};

/// Also reads what Python and NumPy print: `True`, no commas, a comma at the end.
fn read(input: &mut Scanner<'_>, source: &Source<'_>) -> Result<Contents> {
    let mut board = GrowingBoard::new(source.workspace);
    let mut token = Vec::new();
    let mut alive = None;
    let mut varied = false;
    open(input, "`[`, the start of an array of rows")?;
    while !close(input, board.height() > 0)? {
        open(input, "`[`, the start of a row")?;
        while !close(input, board.column() > 0)? {
            input.token(&mut token, |byte| !is_blank(byte) && !b",[]{}/#".contains(&byte))?;
            if token.is_empty() {
                return Err(input.unexpected("a cell or `]`"));
            }
            let cause =
                || format!("{} is not a cell; use 0 and 1, or false and true", quote(&token));
            let value = value(&token).ok_or_else(|| input.fault_behind(token.len(), cause()))?;
            if value != 0.0 {
                let first = *alive.get_or_insert(value);
                varied |= value != first;
            }
            board.push(value != 0.0)?;
        }
        board.end_row().map_err(|error| input.locate(error))?;
    }
    if next(input)? == Some(b';') {
        input.advance(1);
    }
    if next(input)?.is_some() {
        return Err(input.unexpected("nothing after the matrix"));
    }
    let mut facts = Facts::default();
    if varied {
        let cause = "it has several values besides 0, and is read as a grid in which all are alive";
        facts.warn(WarningKind::Ambiguous, cause);
    }
    Ok(Contents::of_board(board.finish()?, facts))
}

/// Peeks at the next byte that is not blank or in a comment.
#[inline]
fn next(input: &mut Scanner<'_>) -> Result<Option<u8>> {
    loop {
        match input.skip(is_blank)? {
            Some(b'#') => {}
            Some(b'/') if input.ahead(2)?.starts_with(b"//") => {}
            other => return Ok(other),
        }
        input.skip(|byte| byte != b'\n')?;
    }
}

fn open(input: &mut Scanner<'_>, expected: &str) -> Result<()> {
    next(input)?;
    if input.accept(b'[')? { Ok(()) } else { Err(input.unexpected(expected)) }
}

/// Passes over the comma after an item, and then over the end of the array if it is next.
#[inline]
fn close(input: &mut Scanner<'_>, after_item: bool) -> Result<bool> {
    if next(input)? == Some(b',') && after_item {
        input.advance(1);
        next(input)?;
    }
    input.accept(b']')
}

fn write(universe: &Universe, out: &mut dyn Write) -> Result<()> {
    let mut encoder = CellEncoder::new([*b"0,", *b"1,"]);
    universe.cells.row_parts(|part| {
        if part.starts_row {
            out.write_all(if part.y == 0 { b"[[" } else { b",[" })?;
        }
        encoder.write(part.words, 2 * part.cells - usize::from(part.ends_row), out)?;
        if part.ends_row {
            out.write_all(b"]")?;
        }
        Ok(())
    })?;
    Ok(writeln!(out, "]")?)
}
