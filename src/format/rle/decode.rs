//! Reading runs. Nearly all are read in [stretches](super::stretch), and the rest a byte at a time.

use super::header::{States, add_note};
use super::stretch::{Stretch, Tags, with_digit};
use super::tags::Notation;
use crate::error::{Error, Remedy, Result, WarningKind};
use crate::format::codec::{Facts, Source};
use crate::format::drawing::Drawing;
use crate::format::scanner::{Records, Scanner};
use crate::format::text::is_blank;
use crate::kernel::Backend;

/// Where the next run goes.
#[derive(Default)]
pub(super) struct Cursor {
    x: i64,
    y: i64,
    /// The count that has been read for the next tag, or 0 if there is none.
    count: u64,
}

impl Cursor {
    fn take_count(&mut self) -> u64 {
        std::mem::take(&mut self.count).max(1)
    }

    #[inline]
    pub fn add_digit(&mut self, digit: u8) -> Result<()> {
        let too_long = || Error::invalid("the run count exceeds the limit of 2^63");
        self.count = with_digit(self.count, digit).ok_or_else(too_long)?;
        Ok(())
    }

    /// Moves past the next run, and returns its x, y and length.
    #[inline]
    pub fn take_run(&mut self) -> (i64, i64, u64) {
        let run = (self.x, self.y, self.take_count());
        self.x = self.x.saturating_add_unsigned(run.2);
        run
    }

    pub fn end_rows(&mut self) {
        self.x = 0;
        self.y = self.y.saturating_add_unsigned(self.take_count());
    }

    /// The place of a cell of a stretch that starts here.
    fn place(&self, x: i64, y: i64) -> (i64, i64) {
        (if y == 0 { self.x.saturating_add(x) } else { x }, self.y.saturating_add(y))
    }

    fn draw(&mut self, stretch: &Stretch, drawing: &mut Drawing) -> Result<()> {
        for (x, y, words) in stretch.spans.iter() {
            let (x, y) = self.place(x, y);
            drawing.or_words(x, y, words)?;
        }
        for &(x, y, length) in &stretch.long_runs {
            let (x, y) = self.place(x, y);
            drawing.or_run(x, y, length)?;
        }
        (self.x, self.y) = self.place(stretch.end.0, stretch.end.1);
        Ok(())
    }

    fn draw_run(&mut self, is_alive: bool, drawing: &mut Drawing) -> Result<()> {
        let (x, y, length) = self.take_run();
        drawing.or_run(x, y, if is_alive { length } else { 0 })
    }

    /// Warns of a file that ends here with no `!`, and fails if it has not reached the last of its `rows`.
    pub fn end_unclosed(&self, rows: u64, facts: &mut Facts) -> Result<()> {
        let begun = self.y as u64 + u64::from(self.x > 0);
        let place = match begun {
            _ if self.count > 0 => "after a count".into(),
            _ if begun >= rows => {
                let cause = "there is no closing `!`, so the file may be cut short";
                facts.warn(WarningKind::Truncated, cause);
                return Ok(());
            }
            0 => "before its first row".into(),
            _ => format!("in row {begun} of the header's {rows}"),
        };
        Err(Error::invalid(format!("the file is cut short: it ends {place}, with no closing `!`")))
    }
}

/// Draws the runs, for which the header has promised this many `rows`.
pub(super) fn runs(
    input: &mut Scanner<'_>,
    source: &Source<'_>,
    drawing: &mut Drawing,
    states: States,
    rows: u64,
) -> Result<()> {
    let backend = Backend::default();
    let mut tags = Tags::new();
    let mut notation = Notation::new(states, source.alive)?;
    let mut cursor = Cursor::default();
    let mut stretch = Stretch::default();
    let mut line = Vec::new();
    // A stretch that cannot be drawn is read again run by run, so that the error has its place.
    let mut has_failed = false;
    loop {
        if cursor.count == 0 && !has_failed {
            input.offer_pieces(
                Records::EndingIn(b"bo$.ABO"),
                Stretch::EXPANSION,
                source.workspace,
                |text, stretch: &mut Stretch| stretch.read(text, &tags, backend),
                |stretch, _| Ok(cursor.draw(stretch, drawing).is_ok()),
            )?;
            let length = stretch.read(input.ahead(1)?, &tags, backend);
            has_failed = cursor.draw(&stretch, drawing).is_err();
            input.advance(if has_failed { 0 } else { length });
        }
        let Some(byte) = input.skip(is_blank)? else {
            cursor.end_unclosed(rows, &mut drawing.facts)?;
            return notation.finish(&mut drawing.facts);
        };
        match (byte, tags.state(byte)) {
            (_, Some(is_alive)) => {
                cursor.draw_run(is_alive, drawing).map_err(|error| input.locate(error))?;
            }
            (b'0'..=b'9', _) => cursor.add_digit(byte).map_err(|error| input.locate(error))?,
            (b'$', _) => cursor.end_rows(),
            (b'!', _) => {
                input.advance(1);
                return notation.finish(&mut drawing.facts);
            }
            (b'#', _) => {
                input.line(&mut line)?;
                add_note(&mut drawing.facts.notes, &line).map_err(|error| input.locate(error))?;
                continue;
            }
            _ if notation.has_tag(byte) => {
                tags.add(byte, notation.admit(byte, input)?);
                continue;
            }
            (b'F', _) if states == States::History => {
                return Err(input.fault(
                    "the boundary state `F` changes how the pattern evolves, so it cannot be read \
                     as two states",
                ));
            }
            (b'B'..=b'X' | b'p'..=b'y', _) => {
                let error = input.unexpected("b or o, since the rule has two states");
                return Err(error.with_remedy(Remedy::ChooseRule).with_remedy(Remedy::NameAlive));
            }
            _ => return Err(input.unexpected("a count, b, o, $ or !")),
        }
        input.advance(1);
    }
}
