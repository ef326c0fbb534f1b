//! Golly's extended run-length encoding.

mod decode;
mod encode;
mod footer;
mod header;
mod runs;
mod stretch;
mod tags;

pub(super) use encode::write_notes;
pub(super) use header::{add_note, is_header, is_runs, without_history};

use self::header::Header;
use super::codec::{Codec, Contents, Kind, Source};
use super::drawing::Drawing;
use super::scanner::Scanner;
use crate::error::Result;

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
    let Header { facts, states, rows, .. } = header;
    let mut drawing = Drawing::new(source, facts)?;
    decode::runs(input, source, &mut drawing, states, rows)?;
    footer::read(input, &mut drawing.facts)?;
    drawing.finish()
}
