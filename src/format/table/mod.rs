//! Text and CSV grids, as people and spreadsheets write them.

mod dialect;
mod separated;

use std::io::Write;

use self::dialect::{Dialect, Line};
use self::separated::Splitter;
use super::codec::{Codec, Contents, Facts, Kind, Source, matrix_length};
use super::raster::CellEncoder;
use super::scanner::{Scanner, WINDOW};
use super::text::{has_gaps, lines, trim};
use super::{Format, coordinates};
use crate::board::GrowingBoard;
use crate::error::{Error, Remedy, Result, WarningKind, quote};
use crate::universe::Universe;

pub(super) const TEXT: Codec = Codec {
    names: &["txt", "text"],
    kind: Kind::Matrix,
    signature: None,
    read,
    write: write_text,
    least_length: matrix_length::<8>,
};

pub(super) const CSV: Codec =
    Codec { names: &["csv"], write: write_csv, least_length: matrix_length::<16>, ..TEXT };

/// The format of a table that begins with `start`, if it has any rows.
pub(super) fn detect(start: &[u8]) -> Option<Format> {
    Dialect::of(start, &mut Splitter::default()).map(|dialect| {
        if matches!(dialect, Dialect::Separated(_)) { Format::Csv } else { Format::Text }
    })
}

/// Unless the caller has named the format, a table that may be something else is refused.
fn read(input: &mut Scanner<'_>, source: &Source<'_>) -> Result<Contents> {
    let named = source.named;
    let start = input.ahead(WINDOW)?;
    let mut splitter = Splitter::default();
    let dialect = Dialect::of(start, &mut splitter)
        .ok_or_else(|| Error::invalid("it has no rows of cells, such as `0,1,1` or `.##`"))?;
    let mut is_row = |line: &[u8]| dialect.classify(line, &mut splitter) == Line::Row;
    let has_spaces = dialect == Dialect::Signs && has_gaps(start, &mut is_row);
    // Where dead cells are dots, a line of dashes underlines a title.
    let dotted =
        dialect == Dialect::Signs && lines(start).any(|line| line.contains(&b'.') && is_row(line));
    let board = GrowingBoard::new(source.workspace);
    let mut table = Table {
        dialect,
        splitter,
        named,
        board,
        header: Vec::new(),
        margin: None,
        alive: None,
        has_dead: false,
        facts: Facts::default(),
    };
    let mut line = Vec::new();
    // Text below the rows is a footer, unless another row follows it.
    let mut error_if_more_rows = None;
    let mut after_empty_row = false;
    while input.long_line(&mut line, source.workspace.budget().max(1 << 26) / 4)? {
        let started = table.board.height() > 0;
        let read = match dialect.classify(&line, &mut table.splitter) {
            Line::Blank => {
                after_empty_row |= started && !trim(&line).is_empty();
                Ok(())
            }
            Line::Row if dotted && trim(&line).iter().all(|&byte| byte == b'-') => Ok(()),
            _ if !started && !named && coordinates::column_order(&line).is_some() => {
                Err(not_a_grid("its columns are named as coordinates"))
            }
            Line::Text if dialect != Dialect::Signs && trim(&line).starts_with(b"#") => Ok(()),
            Line::Text if started => {
                if error_if_more_rows.is_none() {
                    let cause = format!("{} is among the rows, but is not one", quote(trim(&line)));
                    error_if_more_rows = Some(input.fault(cause));
                }
                table.skip(&line)
            }
            Line::Text => table.skip(&line),
            Line::Row if !started && table.numbers_columns(&line) => table.skip(&line),
            Line::Row => match error_if_more_rows.take() {
                Some(error) => Err(error),
                None => {
                    if after_empty_row && table.facts.warnings.is_empty() {
                        table.facts.warn(
                            WarningKind::Ignored,
                            "rows of empty cells are left out; write dead cells as 0",
                        );
                    }
                    after_empty_row = false;
                    table.row(&line)
                }
            },
        };
        read.map_err(|error| input.locate(error))?;
    }
    if has_spaces && !table.has_dead {
        return Err(Error::invalid(
            "its rows have spaces and no dead cells, so a space may or may not be one; write dead cells as `.`",
        ));
    }
    Ok(Contents::of_board(table.board.finish()?, table.facts))
}

fn not_a_grid(cause: impl std::fmt::Display) -> Error {
    Error::invalid(cause).with_remedy(Remedy::ReadAsCoordinates).with_remedy(Remedy::ReadAsCsv)
}

struct Table<'a> {
    dialect: Dialect,
    splitter: Splitter,
    named: bool,
    board: GrowingBoard<'a>,
    /// The last line of text above the rows.
    header: Vec<u8>,
    /// The fields before the first cell of each row, and whether the last of them is a label.
    margin: Option<(usize, bool)>,
    /// The value of the first live cell.
    alive: Option<f64>,
    has_dead: bool,
    facts: Facts,
}

impl Table<'_> {
    fn split(&mut self, line: &[u8]) -> Vec<Vec<u8>> {
        let mut fields = Vec::new();
        let _ = self.dialect.fields(line, &mut self.splitter, |field| {
            fields.push(field.to_vec());
            if fields.len() < 1 << 16 { Ok(()) } else { Err(()) }
        });
        fields
    }

    /// Passes over a title, a header or a footer. One that has a 0 or a 1 in it earns a warning.
    fn skip(&mut self, line: &[u8]) -> Result<()> {
        if self.facts.warnings.is_empty()
            && self.split(line).iter().any(|field| field == b"0" || field == b"1")
        {
            self.facts.warn(
                WarningKind::Ignored,
                format!("{} is taken for a heading, not a row", quote(trim(line))),
            );
        }
        self.header = line.to_vec();
        Ok(())
    }

    /// Whether a line is a header such as `,0,1` or `1,2,3`.
    fn numbers_columns(&mut self, line: &[u8]) -> bool {
        let fields = self.split(line);
        let labelled = fields[0].is_empty();
        let numbers = &fields[usize::from(labelled)..];
        let fewest = if labelled { 2 } else { 3 };
        let counts_from = |first: usize| {
            (first..).zip(numbers).all(|(number, field)| number.to_string().as_bytes() == *field)
        };
        numbers.len() >= fewest && (counts_from(0) || counts_from(1)) && (labelled || !self.named)
    }

    /// Finds the value of [`margin`](Self::margin) from the first row. The rows have labels if the
    /// header has an empty corner above them. They also do if the header has as many fields as the
    /// row, and either the row starts with a word or the header starts with a name such as `id`.
    fn find_margin(&mut self, line: &[u8]) -> (usize, bool) {
        let header_line = std::mem::take(&mut self.header);
        let header = self.split(&header_line);
        let fields = self.split(line);
        let empty = fields.iter().take_while(|field| field.is_empty()).count();
        let under_corner = match self.dialect {
            Dialect::Spaced => {
                fields.len() == header.len() + 1
                    && header.len() > 1
                    && self.numbers_columns(&header_line)
            }
            _ => {
                header.get(empty).is_some_and(|corner| corner.is_empty())
                    && header.get(empty + 1).is_some_and(|name| !name.is_empty())
            }
        };
        let filled = |fields: &[Vec<u8>]| fields.iter().filter(|field| !field.is_empty()).count();
        let starts_with_word =
            fields.get(empty).is_some_and(|field| self.dialect.cell(field).is_none());
        let is_label = |name: &Vec<u8>| {
            [&b"id"[..], b"index", b"row", b"name", b"label"].contains(&&*name.to_ascii_lowercase())
        };
        let starts_with_label = starts_with_word || header.get(empty).is_some_and(is_label);
        let labelled = under_corner || starts_with_label && filled(&header) == filled(&fields);
        (empty + usize::from(labelled), labelled)
    }

    fn row(&mut self, line: &[u8]) -> Result<()> {
        let (margin, labelled) = self.margin.unwrap_or_else(|| self.find_margin(line));
        self.margin = Some((margin, labelled));
        let mut column = 0;
        let mut gap = None;
        self.dialect.fields(line, &mut self.splitter, |field| {
            column += 1;
            // In a table of 0 and 1, nearly every field needs none of the checks below.
            if let [digit @ (b'0' | b'1')] = field
                && column > margin
                && gap.is_none()
                && self.alive == Some(1.0)
            {
                return self.board.push(*digit == b'1');
            }
            if column <= margin && (field.is_empty() || labelled && column == margin) {
                return Ok(());
            }
            if field.is_empty() {
                // Empty fields may end a row, but anywhere else they might be meant as dead cells.
                gap.get_or_insert(column);
                return Ok(());
            }
            if let Some(column) = gap.or((column <= margin).then_some(column)) {
                return Err(Error::invalid(format!(
                    "column {column} is empty in some rows and not in others; write dead cells as 0"
                )));
            }
            let wrong = || {
                Error::invalid(format!(
                    "{} in column {column} is not a cell; use 0 and 1",
                    quote(field)
                ))
            };
            let value = self.dialect.cell(field).ok_or_else(wrong)?;
            // Whether a cell of a soup is alive cannot be predicted, so `&` avoids a branch on it.
            if (value != 0.0) & (self.alive != Some(value)) {
                let first = *self.alive.get_or_insert(value);
                if value != first && !self.named {
                    return Err(not_a_grid(format_args!(
                        "{} in column {column} differs from the first live cell, where a grid has \
                         only dead and alive",
                        quote(field)
                    )));
                }
            }
            self.has_dead |= value == 0.0;
            self.board.push(value != 0.0)
        })?;
        let numeric = self.dialect != Dialect::Signs && line.iter().any(u8::is_ascii_digit);
        if self.board.column() == 2
            && numeric
            && !self.named
            && self.alive.is_some_and(|value| value != 1.0)
        {
            return Err(not_a_grid("it has two columns, with values other than 0 and 1"));
        }
        self.board.end_row()
    }
}

fn write_text(universe: &Universe, out: &mut dyn Write) -> Result<()> {
    CellEncoder::new([*b"0", *b"1"]).write_lines(&universe.cells, out)
}

fn write_csv(universe: &Universe, out: &mut dyn Write) -> Result<()> {
    CellEncoder::new([*b"0,", *b"1,"]).write_lines(&universe.cells, out)
}
