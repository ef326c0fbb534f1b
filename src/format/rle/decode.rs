//! Reading runs. Nearly all are read in [stretches](super::stretch), and the rest a byte at a time.

use super::header::{States, add_note};
use super::stretch::{Stretch, Tags, with_digit};
use super::tags::Notation;
use crate::error::{Error, Result, WarningKind};
use crate::format::codec::Source;
use crate::format::drawing::Drawing;
use crate::format::scanner::{Records, Scanner};
use crate::format::text::is_blank;
use crate::kernel::Backend;

/// Where the next run goes.
#[derive(Default)]
struct Cursor {
    x: i64,
    y: i64,
    /// The count that has been read for the next tag, or 0 if there is none.
    count: u64,
}

impl Cursor {
    fn take_count(&mut self) -> u64 {
        std::mem::take(&mut self.count).max(1)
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
        let length = self.take_count();
        drawing.or_run(self.x, self.y, if is_alive { length } else { 0 })?;
        self.x = self.x.saturating_add_unsigned(length);
        Ok(())
    }

    /// Fails if a file that ends here with no `!` has not reached the last of its `rows`.
    fn check_unclosed(&self, rows: u64) -> Result<()> {
        let begun = self.y as u64 + u64::from(self.x > 0);
        let place = match begun {
            _ if self.count > 0 => "after a count".into(),
            _ if begun >= rows => return Ok(()),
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
            cursor.check_unclosed(rows)?;
            let cause = "there is no closing `!`, so the file may be cut short";
            drawing.facts.warn(WarningKind::Truncated, cause);
            return notation.finish(&mut drawing.facts);
        };
        match (byte, tags.state(byte)) {
            (_, Some(is_alive)) => {
                cursor.draw_run(is_alive, drawing).map_err(|error| input.locate(error))?;
            }
            (b'0'..=b'9', _) => {
                cursor.count = with_digit(cursor.count, byte)
                    .ok_or_else(|| input.fault("the run count exceeds the limit of 2^63"))?;
            }
            (b'$', _) => {
                cursor.x = 0;
                cursor.y = cursor.y.saturating_add_unsigned(cursor.take_count());
            }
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
                return Err(input.unexpected("b or o: multi-state patterns cannot run"));
            }
            _ => return Err(input.unexpected("a count, b, o, $ or !")),
        }
        input.advance(1);
    }
}
