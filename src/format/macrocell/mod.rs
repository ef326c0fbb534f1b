//! Golly's macrocell format: a quadtree, children first, in which equal subtrees appear once.
//!
//! A node of level n is 2^n cells square. The root's south-east quarter starts at (0, 1).

mod cuts;
mod dense;
mod lines;
mod listing;
mod numbering;
mod read;
mod rows;
mod spelling;
mod write;

use self::read::read;
use self::write::write;
use super::codec::{Codec, Kind, unknown_length};

pub(super) const CODEC: Codec = Codec {
    names: &["mc", "macrocell"],
    kind: Kind::Pattern,
    holds_states: false,
    signature: None,
    read,
    write,
    least_length: unknown_length,
};

/// The level of a leaf, which is 8×8 cells: a byte a row, from the top.
const LEAF: u32 = 3;
