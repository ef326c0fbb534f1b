//! PNG, one pixel a cell.

mod deflate;
mod read;
mod text;
mod write;

pub(crate) use self::text::{PICTURE, SOFTWARE};
pub(crate) use self::write::unwritable;
use super::codec::{Codec, Kind};

pub(super) const CODEC: Codec = Codec {
    names: &["png"],
    kind: Kind::Matrix,
    holds_states: false,
    signature: Some(|start| start.starts_with(b"\x89PNG")),
    read: read::read,
    write: write::write,
    least_length: write::least_length,
};

/// Deflate cannot expand its input more than this.
pub(super) const GREATEST_EXPANSION: u64 = 1032;
