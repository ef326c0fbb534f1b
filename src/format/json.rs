//! A JSON array of rows. Any other literal that holds a grid is read too.

use std::io::Write;

use super::codec::{Codec, Contents, Facts, Kind, Source, matrix_length};
use super::flat;
use super::literal::object::{self, Stated};
use super::literal::{Parser, Rows};
use super::palette::Palette;
use super::preamble::{Numbers, Skipped};
use super::raster::RowStyle;
use super::scanner::{Records, Scanner};
use super::state_log::StateLog;
use super::table::{Plain, Separator};
use crate::cells::{Cells, GrowingBoard};
use crate::error::{Error, Remedy, Result, WarningKind};
use crate::universe::Universe;

pub(super) const CODEC: Codec = Codec {
    names: &["json"],
    kind: Kind::Matrix,
    holds_states: true,
    signature: None,
    read,
    write,
    least_length: matrix_length::<16>,
};

/// Rows under these keys are a grid, and no list of cells.
const GRID_KEYS: [&str; 6] = ["grid", "board", "matrix", "rows", "state", "data"];
/// Parts of the names that programs give to lists of cells.
const LIST_NAMES: [&str; 4] = ["live", "cell", "coord", "point"];

struct Grid<'a> {
    source: &'a Source<'a>,
    board: GrowingBoard<'a>,
    palette: Palette<'a>,
}

impl Grid<'_> {
    /// The states of the object's own rule, unless the caller has said what the values mean.
    fn own_states(&self, facts: &Facts) -> u16 {
        let is_open = self.source.rule.is_none() && self.source.alive.is_none();
        facts.rule_states().filter(|_| is_open).unwrap_or(2)
    }
}

impl Rows for Grid<'_> {
    fn begin(&mut self, facts: &Facts) {
        if let Some(log) = StateLog::with_states(self.own_states(facts), self.source) {
            self.palette.log = Some(log);
        }
    }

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

    fn read_plain_rows(&mut self, input: &mut Scanner<'_>) -> Result<()> {
        // Any other sign may have stood in quotes, and mean something else without them.
        let symbols = self.palette.symbols().filter(|(it, _)| it.iter().all(u8::is_ascii_digit));
        let Some((symbols, cells)) = symbols.zip(self.board.width()) else { return Ok(()) };
        let plain = Plain { symbols, separator: Separator::Byte(b','), margin: 0, cells };
        fn inside(record: &[u8]) -> Option<&[u8]> {
            record.strip_prefix(b",")?.trim_ascii_start().strip_prefix(b"[")
        }
        input.read_pieces(
            Records::EndingIn(b"]"),
            Plain::EXPANSION,
            self.source.workspace,
            |text, words| plain.read_all(text, b']', inside, words),
            |words, _| {
                let mut rows = words.chunks(cells.div_ceil(64) as usize);
                rows.try_for_each(|row| self.board.push_row(row, cells))
            },
        )
    }

    fn takes_flat(&self, fields: u64) -> bool {
        flat::board_of(fields, self.source).is_some()
    }
}

pub(super) fn read(input: &mut Scanner<'_>, source: &Source<'_>) -> Result<Contents> {
    let board = GrowingBoard::new(source.workspace);
    let mut grid = Grid { source, board, palette: Palette::new(source) };
    let mut facts = Facts::default();
    let (mut parser, prefix) = Parser::open(input, Skipped::default())?;
    let is_array_of_arrays = prefix.is_empty() && parser.is_json_array()?;
    let has_tuples = parser.has_tuples()?;
    let stated = object::read(&mut parser, &mut grid, &mut facts)?;
    facts.warnings.extend(parser.close()?.into_warnings());
    if grid.own_states(&facts) > 2 && grid.palette.log.is_none() && grid.palette.has_counts() {
        let error =
            Error::invalid("its rule must come before its rows for their values to be states");
        return Err(error.with_remedy(Remedy::ReadAsStates));
    }
    let cells = flat::fold(Cells::new(grid.board.finish()?), source)?;

    // A bare array of arrays is what this format is, so it is a grid if its values can be ages.
    match grid.palette.doubt(cells.matrix().width) {
        Some(doubt)
            if is_array_of_arrays && doubt.are_ages || source.named && !doubt.is_all_alive =>
        {
            facts.warnings.push(doubt.into_warning());
        }
        Some(mut doubt) => {
            doubt.remedies.extend(doubt.may_be_ages.then_some(Remedy::ReadAsCsv));
            return Err(doubt.into_error());
        }
        None if !source.named && source.alive.is_none() => {
            refuse_pairs(&cells, &stated, &prefix, has_tuples)?;
        }
        None => {}
    }
    grid.palette.add_facts(&mut facts);
    facts.warnings.extend(stated.numbers.check_grid(&cells)?);
    if let Err(error) = declared_size(&prefix).check_grid(&cells) {
        facts.warn(WarningKind::Ambiguous, format_args!("in its declaration, {error}"));
    }
    Ok(Contents { cells: grid.palette.with_states(cells, source.workspace)?, facts })
}

/// Fails if two columns of 0 and 1 have no row twice, and are named or written as a list of cells is.
fn refuse_pairs(cells: &Cells, stated: &Stated, prefix: &[u8], has_tuples: bool) -> Result<()> {
    let name = String::from_utf8_lossy(prefix).to_lowercase();
    let may_be_list = match &stated.key {
        Some(key) => !GRID_KEYS.contains(&key.as_str()) && stated.numbers.values.is_empty(),
        None => has_tuples || LIST_NAMES.iter().any(|part| name.contains(part)),
    };
    let grid = cells.matrix();
    let is_new = |y| (0..y).all(|above| cells.word_at(0, above) != cells.word_at(0, y));
    if may_be_list && grid.width == 2 && (0..grid.bottom()).all(is_new) {
        let error = Error::invalid("its pairs may be coordinates, or the rows of a grid");
        return Err(error.with_remedy(Remedy::ReadAsCoordinates).with_remedy(Remedy::ReadAsCsv));
    }
    Ok(())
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
    write!(out, "[")?;
    let brackets = RowStyle { before_row: b"[", after_row: b"]", ..RowStyle::default() };
    RowStyle { signs: [b"0", b"1"], between_cells: b",", between_rows: b",", ..brackets }
        .write(universe, out)?;
    Ok(writeln!(out, "]")?)
}
