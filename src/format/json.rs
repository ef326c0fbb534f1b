//! A JSON array of rows. Any other literal that holds a grid is read too.

use std::io::Write;

use super::codec::{Codec, Contents, Facts, Kind, Source, matrix_length};
use super::literal::{Parser, Rows, object};
use super::palette::Palette;
use super::preamble::{Numbers, Skipped};
use super::raster::CellEncoder;
use super::scanner::Scanner;
use crate::board::{Cells, GrowingBoard};
use crate::error::{Error, Remedy, Result, WarningKind};
use crate::universe::Universe;

pub(super) const CODEC: Codec = Codec {
    names: &["json"],
    kind: Kind::Matrix,
    signature: None,
    read,
    write,
    least_length: matrix_length::<16>,
};

struct Grid<'a> {
    board: GrowingBoard<'a>,
    palette: Palette<'a>,
}

impl Rows for Grid<'_> {
    #[inline]
    fn field(&mut self, field: &[u8]) -> Result<()> {
        if field == b"..." {
            return Err(Error::invalid("`...` stands for cells that were not printed"));
        }
        match self.palette.state(if field.is_empty() { b" " } else { field }) {
            Some(state) => self.board.push(state),
            None => Err(self.palette.refusal(field, "", false)),
        }
    }

    fn end_row(&mut self) -> Result<()> {
        self.board.end_row()
    }
}

pub(super) fn read(input: &mut Scanner<'_>, source: &Source<'_>) -> Result<Contents> {
    let board = GrowingBoard::new(source.workspace);
    let mut grid = Grid { board, palette: Palette::new(source.alive) };
    let mut facts = Facts::default();
    let (mut parser, prefix) = Parser::open(input, Skipped::default())?;
    let is_array_of_arrays = prefix.is_empty() && parser.is_json_array()?;
    let numbers = object::read(&mut parser, &mut grid, &mut facts)?;
    facts.warnings.extend(parser.close()?.into_warnings());
    let cells = Cells::new(grid.board.finish()?);

    // A bare array of arrays is what this format is, so it is a grid whatever its values.
    match grid.palette.doubt(cells.matrix().width) {
        Some(doubt) if is_array_of_arrays || source.named => {
            facts.warnings.push(doubt.into_warning());
        }
        Some(mut doubt) => {
            doubt.remedies.extend(doubt.may_be_ages.then_some(Remedy::ReadAsCsv));
            return Err(doubt.into_error());
        }
        None => {}
    }
    facts.warnings.extend(grid.palette.warning());
    facts.warnings.extend(numbers.check_grid(&cells)?);
    if let Err(error) = declared_size(&prefix).check_grid(&cells) {
        facts.warn(WarningKind::Ambiguous, format_args!("in its declaration, {error}"));
    }
    Ok(Contents { cells, facts })
}

/// The two sides in a declaration such as `int board[4][5] =`. Strings need room for their ends.
fn declared_size(prefix: &[u8]) -> Numbers {
    let text = String::from_utf8_lossy(prefix);
    let values = text.split('[').skip(1).filter_map(|side| side.split_once(']')?.0.parse().ok());
    let values =
        Some(values.collect::<Vec<_>>()).filter(|it| it.len() == 2 && !text.contains("char"));
    Numbers { values: values.unwrap_or_default(), line: 0 }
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
