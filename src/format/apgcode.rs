//! A file with one apgcode, such as `xq4_153`. As in Catagolue's addresses, a slash and a rule may follow.

use std::io::Write;

use super::codec::{Codec, Contents, Facts, Kind, Source};
use super::drawing::Drawing;
use super::preamble::is_comment;
use super::scanner::Scanner;
use super::text::{trim, unquote};
use crate::error::{Error, Result};
use crate::object::{Pattern, Space, apgcode};
use crate::universe::Universe;

pub(super) const CODEC: Codec = Codec {
    names: &["apgcode"],
    kind: Kind::Pattern,
    holds_states: false,
    signature: None,
    read,
    write,
    least_length: |universe| universe.rule.check_plain("an apgcode").map(|()| 0),
};

/// The period is looked for through about this many cells of all generations.
const MOST_WORK: u64 = 1 << 24;
const LONGEST_PERIOD: u64 = 10_000;

fn read(input: &mut Scanner<'_>, source: &Source<'_>) -> Result<Contents> {
    let mut facts = Facts::at_origin();
    let mut pattern = None;
    let mut line = Vec::new();
    while input.line(&mut line)? {
        let text = unquote(trim(&line));
        if text.is_empty() || is_comment(text) {
            continue;
        } else if pattern.is_some() {
            return Err(input.fault("there is more after the apgcode, and a file holds only one"));
        }
        let mut parts = text.splitn(2, |&byte| byte == b'/');
        let code = parts.next().unwrap_or_default();
        pattern = Some(apgcode::read(code).map_err(|error| input.locate(error))?);
        parts.for_each(|rule| facts.state_rule(String::from_utf8_lossy(rule)));
        facts.locate_rule(input);
    }
    let pattern = pattern.ok_or_else(|| Error::invalid("it has no apgcode, such as `xq4_153`"))?;
    facts.extent = Some((pattern.bounds().right() as u64, pattern.bounds().bottom() as u64));
    let mut drawing = Drawing::new(source, facts)?;
    pattern.cells().iter().try_for_each(|cell| drawing.or_word(cell.x, cell.y, 1))?;
    drawing.finish()
}

fn write(universe: &Universe, out: &mut dyn Write) -> Result<()> {
    let too_large = || Error::invalid("it is too large for an apgcode");
    let population = match universe.population() {
        0 => return Ok(writeln!(out, "xs0_0")?),
        many if many > apgcode::MOST_CELLS => return Err(too_large()),
        few => few as u64,
    };
    universe.rule.check_unbounded()?;
    let space = Space { table: *universe.rule.table(), shape: universe.shape() };
    let pattern = Pattern::from_pairs(&universe.to_cells()?);
    let longest = (MOST_WORK / population).min(LONGEST_PERIOD);
    match apgcode::find(&space, &pattern, longest, &|_| universe.workspace.reporter.check())? {
        Some((code, _)) if code.starts_with('x') => Ok(writeln!(out, "{code}")?),
        Some(_) => Err(too_large()),
        None => Err(Error::invalid(format!(
            "only a still life, an oscillator or a spaceship has an apgcode, and this is none with \
             a period of up to {longest}"
        ))),
    }
}
