//! PNG, one pixel a cell.

mod read;
mod write;

pub(crate) use self::write::unwritable;
use super::codec::{Codec, Kind};
use crate::universe::Note;

pub(super) const CODEC: Codec = Codec {
    names: &["png"],
    kind: Kind::Matrix,
    signature: Some(|start| start.starts_with(b"\x89PNG")),
    read: read::read,
    write: write::write,
    least_length: write::least_length,
};

/// Deflate cannot expand its input more than this.
pub(crate) const GREATEST_EXPANSION: u64 = 1032;
/// The keyword and text that mark a PNG as a board, however much of it is white.
const SOFTWARE: (&str, &str) = ("Software", "lifegrid");
const KEYWORDS: [(Note, &str); 3] =
    [(Note::Name, "Title"), (Note::Author, "Author"), (Note::Comment, "Comment")];
