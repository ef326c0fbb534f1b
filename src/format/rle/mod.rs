//! Golly's extended run-length encoding.

mod decode;
mod encode;
mod footer;
mod header;
mod tags;

pub(super) use encode::write_notes;
pub(super) use header::{add_note, is_header, is_runs, without_history};

use self::header::{Header, States};
use super::codec::{Codec, Contents, Kind, Source};
use super::drawing::Drawing;
use super::scanner::Scanner;
use super::value::Alive;
use crate::error::{Result, WarningKind};

pub(super) const CODEC: Codec = Codec {
    names: &["rle"],
    kind: Kind::Pattern,
    signature: None,
    read,
    write: encode::write,
    least_length: encode::least_length,
};

pub(super) const HISTORY_WARNING: &str =
    "it is read as two states, so its history marks are dropped";

fn read(input: &mut Scanner<'_>, source: &Source<'_>) -> Result<Contents> {
    let mut header = header::read(input)?;
    header.settle_extent(source)?;
    let Header { facts, states, .. } = header;
    let mut drawing = Drawing::new(source, facts)?;
    let closed =
        decode::runs(input, &mut drawing, states, source.alive.map(Alive::byte).transpose()?)?;

    let facts = &mut drawing.facts;
    if !closed {
        facts.warn(WarningKind::Truncated, "there is no closing `!`, so the file may be cut short");
    }
    if states == States::History {
        facts.warn(WarningKind::Ignored, HISTORY_WARNING);
    }
    footer::read(input, facts)?;
    drawing.finish()
}
