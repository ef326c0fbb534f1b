//! Golly's extended run-length encoding.

mod decode;
mod encode;
mod footer;
mod header;
mod runs;
mod states;
mod stretch;
mod tags;

pub(super) use encode::write_notes;
pub(super) use header::{add_note, is_header, is_runs, without_history};

pub(super) use states::StateRuns;

use self::header::{Header, States};
use super::codec::{Codec, Contents, Kind, Source};
use super::drawing::Drawing;
use super::scanner::Scanner;
use crate::error::Result;

pub(super) const CODEC: Codec = Codec {
    names: &["rle"],
    kind: Kind::Pattern,
    holds_states: true,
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
    let Header { facts, states, rows, .. } = header;
    // Under a rule of two states of its own, a file's letters mean the same whatever rule it runs under.
    let many = match states {
        States::Many(own) if source.rule.is_none() && source.alive.is_none() => own,
        States::Many(_) | States::Unknown => source.states(),
        States::Two if facts.rule.is_none() => source.states(),
        States::Two | States::History => 2,
    };
    if many > 2 {
        let mut contents = states::read(input, source, facts, many, rows)?;
        return footer::read(input, &mut contents.facts).map(|()| contents);
    }
    let mut drawing = Drawing::new(source, facts)?;
    decode::runs(input, source, &mut drawing, states, rows)?;
    footer::read(input, &mut drawing.facts)?;
    drawing.finish()
}
