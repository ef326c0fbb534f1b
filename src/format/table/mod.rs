//! Grids in text, as people, programs and spreadsheets write them.
//!
//! A table is a preamble, rows and a footer; `docs/formats.md` has the rules. Its first lines
//! settle the syntax and the layout, and every later line must fit them.

mod grid;
mod layout;
mod row;
mod separated;
mod style;
mod syntax;

use std::io::Write;

use self::grid::Grid;
use self::layout::{Counter, Layout, Sample};
pub(super) use self::row::Plain;
use self::row::Row;
pub(super) use self::separated::Splitter;
pub use self::style::TableStyle;
pub(super) use self::syntax::Separator;
use self::syntax::{Kind, Syntax};
use super::codec::{self, Codec, Contents, Facts, Source, matrix_length};
use super::palette::{Doubt, Palette};
use super::preamble::{Blocks, Skipped, is_comment};
use super::raster::RowStyle;
use super::scanner::{Records, Scanner, WINDOW};
use super::state_log::StateLog;
use super::text::{lines, trim};
use super::value::Alive;
use super::{Format, json, literal};
use crate::error::{Error, Remedy, Result, Warning, WarningKind, quote};
use crate::universe::Universe;

pub(super) const TEXT: Codec = Codec {
    names: &["txt", "text"],
    kind: codec::Kind::Matrix,
    holds_states: true,
    signature: None,
    read,
    write: write_text,
    least_length: matrix_length::<8>,
};

pub(super) const CSV: Codec =
    Codec { names: &["csv"], write: write_csv, least_length: matrix_length::<16>, ..TEXT };

/// The layout is judged from at most this many lines, besides comments.
const SAMPLE_LINES: usize = 1000;

/// The format of a table that begins with `start`, if it has any rows.
pub(super) fn detect(start: &[u8], alive: Option<&Alive>) -> Option<Format> {
    let lines: Vec<_> = lines(start).take(SAMPLE_LINES).collect();
    let separator = layout::vote(&lines, &mut Syntax::new(alive, 2))?;
    Some(if matches!(separator, Separator::Byte(_)) { Format::Csv } else { Format::Text })
}

fn read(input: &mut Scanner<'_>, source: &Source<'_>) -> Result<Contents> {
    if literal::is_literal(input.ahead(WINDOW)?) {
        return json::read(input, source);
    }
    let first_line = input.line_number();
    let longest = source.buffer_limit();
    let first_lines = read_sample(input, longest)?;
    let lines: Vec<_> = first_lines.iter().map(Vec::as_slice).collect();
    let sample = Sample { lines: &lines, first_line, is_whole: input.peek()?.is_none() };
    let mut table = TableReader::new(&sample, source)?;
    for line in &lines[table.layout.first_row..] {
        table.add(line)?;
    }
    drop(first_lines);
    let mut line = Vec::new();
    while input.long_line(&mut line, longest)? {
        table.refuse_doubt()?;
        table.add(&line)?;
        table.add_plain_rows(input)?;
    }
    table.finish()
}

/// The first lines: a window of them, or more if that has too few to show a header and labels.
fn read_sample(input: &mut Scanner<'_>, longest: u64) -> Result<Vec<Vec<u8>>> {
    let mut lines = Vec::new();
    let mut counted = 0;
    let mut bytes = 0;
    while counted < SAMPLE_LINES && bytes < if counted < 8 { 16 * WINDOW } else { WINDOW } {
        let mut line = Vec::new();
        if !input.long_line(&mut line, longest)? {
            break;
        }
        let text = trim(&line);
        let has_words = text.iter().take(64).any(u8::is_ascii_alphabetic);
        counted += usize::from(!(text.is_empty() || is_comment(text) && has_words));
        bytes += line.len() + size_of_val(&line);
        lines.push(line);
    }
    Ok(lines)
}

struct TableReader<'a> {
    source: &'a Source<'a>,
    syntax: Syntax<'a>,
    layout: Layout,
    palette: Palette<'a>,
    row: Row,
    grid: Grid<'a>,
    /// The numbers in the file of the line in hand, and of the first row.
    line: u64,
    first_row: u64,
    /// Where the values first gave reason for doubt.
    doubtful_line: Option<u64>,
    /// Text below the rows is a footer, unless another row follows it.
    error_if_more_rows: Option<Error>,
    skipped: Skipped,
    blocks: Blocks,
}

impl<'a> TableReader<'a> {
    /// A table that has passed over its preamble.
    fn new(sample: &Sample<'_>, source: &'a Source<'a>) -> Result<Self> {
        let mut syntax = Syntax::new(source.alive, source.states());
        let layout = layout::find(sample, &mut syntax)?;
        let number = |index: usize| sample.first_line + index as u64;
        if let Some(index) = layout.coordinates.filter(|_| !source.named) {
            let error = Error::invalid("its columns are named as coordinates");
            let error = error.with_remedy(Remedy::ReadAsCoordinates).with_remedy(Remedy::ReadAsCsv);
            return Err(error.at(format_args!("line {}", number(index))));
        }
        let mut skipped = Skipped::default();
        for (index, line) in sample.lines[..layout.first_row].iter().enumerate() {
            let is_silent = matches!(syntax.kind(line), Kind::Empty | Kind::Comment);
            if !is_silent && !layout.understood.contains(&index) {
                skipped.add(line, || number(index));
            }
        }
        Ok(Self {
            source,
            palette: Palette::new(source),
            row: Row::default(),
            grid: Grid::new(&layout, source)?,
            line: number(layout.first_row),
            first_row: number(layout.first_row),
            doubtful_line: None,
            error_if_more_rows: None,
            skipped,
            blocks: Blocks::default(),
            syntax,
            layout,
        })
    }

    fn add(&mut self, line: &[u8]) -> Result<()> {
        self.read_line(line).map_err(|error| {
            // A first row that is faulty may be a title.
            let count = self.first_row;
            let is_first = self.line == count || self.grid.height() == 1 && !self.grid.is_even();
            let error =
                if is_first { error.with_remedy(Remedy::SkipLines { count }) } else { error };
            error.at(format_args!("line {}", self.line))
        })?;
        self.line += 1;
        Ok(())
    }

    /// The rows that need no more than their cells read, if there can be any.
    fn plain(&self) -> Option<Plain> {
        let Layout { margin, has_labels, .. } = self.layout;
        let Syntax { separator, blanks_are_dead, .. } = self.syntax;
        let symbols = self.palette.symbols()?;
        (margin == usize::from(has_labels) && !blanks_are_dead).then(|| Plain {
            symbols,
            separator,
            margin,
            cells: self.grid.width(),
        })
    }

    /// Reads such rows on all threads, unless the next one would be an error.
    fn add_plain_rows(&mut self, input: &mut Scanner<'_>) -> Result<()> {
        let is_sound = self.error_if_more_rows.is_none() && self.refuse_doubt().is_ok();
        let Some(plain) = self.plain().filter(|_| is_sound) else { return Ok(()) };
        let parse = |text: &[u8], words: &mut _| plain.read_all(text, b'\n', |it| Some(it), words);
        let workspace = self.source.workspace;
        input.read_pieces(Records::Lines, Plain::EXPANSION, workspace, parse, |words, _| {
            for row in words.chunks(plain.cells.div_ceil(64) as usize) {
                self.blocks.add_row();
                self.grid.add(row, plain.cells, self.line).map_err(|it| it.at_line(self.line))?;
                self.line += 1;
            }
            Ok(())
        })
    }

    fn read_line(&mut self, line: &[u8]) -> Result<()> {
        // Blanks at the end of a row count only where nothing else shows the width.
        let line = if self.layout.is_ragged && self.layout.width == 0 {
            line.trim_ascii_end()
        } else {
            line
        };
        if self.plain().is_some_and(|plain| self.row.read_plain(line, plain)) {
            return self.add_row();
        }
        match self.syntax.kind(line) {
            Kind::Comment => {
                self.blocks.cut();
                return Ok(());
            }
            Kind::Empty if !self.is_blank_row(line) => {
                let may_be_row =
                    self.syntax.is_drawing() || !trim(line).is_empty() || self.grid.width() == 1;
                self.grid.add_empty_line(self.line, may_be_row);
                if !may_be_row {
                    self.blocks.cut();
                }
                return Ok(());
            }
            Kind::Text => {
                let place = self.line;
                self.error_if_more_rows.get_or_insert_with(|| {
                    let cause = format!("{} is among the rows, but is not one", quote(trim(line)));
                    Error::invalid(cause).at(format_args!("line {place}"))
                });
            }
            Kind::Border => {}
            Kind::Row | Kind::Empty => {
                self.row.read(line, &mut self.syntax, &self.layout, &mut self.palette)?;
                if self.doubtful_line.is_none() && self.palette.doubt(self.row.cells).is_some() {
                    self.doubtful_line = Some(self.line);
                }
                return self.add_row();
            }
        }
        self.skipped.add(line, || self.line);
        Ok(())
    }

    /// Whether an empty line spells out a whole row of dead cells.
    fn is_blank_row(&mut self, line: &[u8]) -> bool {
        self.layout.width > 0 && self.syntax.count(line).0 == self.layout.width
    }

    fn add_row(&mut self) -> Result<()> {
        if let Some(error) = self.error_if_more_rows.take() {
            return Err(error);
        }
        self.blocks.add_row();
        self.grid.add(&self.row.words, self.row.cells, self.line).map_err(|error| {
            if self.palette.has_dead() { error } else { error.with_remedy(Remedy::NameAlive) }
        })
    }

    /// Unless the caller has named the format, a table that may be something else is refused.
    fn refuse_doubt(&self) -> Result<()> {
        let Some(line) = self.doubtful_line.filter(|_| !self.source.named) else { return Ok(()) };
        let Some(mut doubt) = self.palette.doubt(self.grid.width()) else { return Ok(()) };
        let count = self.first_row;
        // Advice that would turn labels into cells is not given.
        match self.layout.counter {
            Some(Counter::Row) if self.layout.has_several_values => {
                doubt.remedies = vec![Remedy::ReadAsCsvBelow { lines: count }];
            }
            Some(Counter::Row) => {
                doubt.remedies.retain(|remedy| *remedy != Remedy::NameAlive);
                doubt.remedies.push(Remedy::SkipLines { count });
            }
            Some(Counter::Column) => {}
            None if line == count && doubt.may_be_ages => {
                doubt.remedies.push(Remedy::SkipLines { count })
            }
            None => {}
        }
        if self.layout.counter.is_some() {
            doubt.remedies.retain(|remedy| *remedy != Remedy::ReadAsStates);
        } else if doubt.may_be_ages {
            doubt.remedies.push(Remedy::ReadAsCsv);
        }
        Err(doubt.into_error().at(format_args!("line {line}")))
    }

    fn finish(self) -> Result<Contents> {
        self.refuse_doubt()?;
        let doubt = self.palette.doubt(self.grid.width()).filter(|doubt| !doubt.may_be_ages);
        let doubt = match doubt {
            Some(doubt) if doubt.is_all_alive => return Err(doubt.into_error()),
            doubt => doubt,
        };
        let mut facts = Facts::default();
        facts.warnings.extend(self.label_warning());
        facts.warnings.extend(self.skipped.into_warnings());
        facts.warnings.extend(doubt.map(Doubt::into_warning));
        facts.warnings.extend(self.blocks.warning());
        self.palette.add_facts(&mut facts);
        let cells = self.grid.finish(&self.layout.numbers, self.palette.has_dead(), &mut facts)?;
        let may_be_digits =
            |log: &StateLog| cells.matrix().width == 1 && log.may_be_digits(cells.matrix().height);
        if self.source.size.is_none() && self.palette.log.as_ref().is_some_and(may_be_digits) {
            return Err(Error::invalid(format!(
                "each line may be one state, or a row of 0 and 1; put spaces between the cells, or give \
                 the size 1x{} for states",
                cells.matrix().height
            )));
        }
        Ok(Contents { cells: self.palette.with_states(cells, self.source.workspace)?, facts })
    }

    fn label_warning(&self) -> Option<Warning> {
        let count = self.first_row;
        let warning =
            |cause| Warning::new(WarningKind::Ambiguous, format!("line {count}: {cause}"));
        match self.layout.counter {
            Some(Counter::Row) => {
                let warning = warning("this row looks like a header, but is read as cells");
                Some(warning.with_remedy(Remedy::SkipLines { count }))
            }
            Some(Counter::Column) => Some(warning(
                "the first column counts up like labels, but is read as cells; a header that \
                 calls it `id` would make it labels",
            )),
            None if self.layout.has_bare_labels => {
                Some(warning("the first column counts the rows, and is not read as cells"))
            }
            None => None,
        }
    }
}

fn write_text(universe: &Universe, out: &mut dyn Write) -> Result<()> {
    // Without spaces, other digits could be read as one number.
    RowStyle::lines([b"0", b"1"], if universe.states() > 2 { b" " } else { b"" })
        .write(universe, out)
}

fn write_csv(universe: &Universe, out: &mut dyn Write) -> Result<()> {
    RowStyle::lines([b"0", b"1"], b",").write(universe, out)
}
