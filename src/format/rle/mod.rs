//! Golly's extended run-length encoding.

mod decode;
mod encode;
mod header;

pub(super) use encode::{write, write_notes};
pub(super) use header::{add_note, is_header, is_runs, without_history};

use self::header::States;
use super::Loader;
use super::drawing::Drawing;
use super::scanner::Scanner;
use super::text::trim;
use crate::error::Result;
use crate::universe::Universe;

pub(super) const HISTORY_WARNING: &str =
    "it is read as two states, so its history marks are dropped";

pub(super) fn read(input: &mut Scanner<'_>, loader: &Loader) -> Result<Universe> {
    let (heading, states) = header::read(input, loader)?;
    let mut drawing = Drawing::new(loader, heading)?;
    let closed = decode::runs(input, &mut drawing, states)?;

    let heading = &mut drawing.heading;
    if !closed {
        heading.warnings.push("there is no closing `!`, so the file may be cut short".into());
    }
    if states == States::History {
        heading.warnings.push(HISTORY_WARNING.into());
    }
    let mut line = Vec::new();
    while input.line(&mut line)? {
        if trim(&line).starts_with(b"#") {
            header::add_note(&mut heading.notes, line.trim_ascii_start())
                .map_err(|error| input.locate(error))?;
        } else if is_header(&line) {
            heading
                .warnings
                .push("it holds more than one pattern, and only the first is read".into());
            break;
        }
    }
    drawing.finish()
}
