//! Golly's macrocell format: a quadtree, children first, in which equal subtrees appear once.
//!
//! A node of level n is 2^n cells square. The root's south-east quarter starts at (0, 1).

mod read;
mod write;

pub(super) use read::read;
pub(super) use write::write;

/// The level of a leaf, which is 8×8 cells: a byte a row, from the top.
const LEAF: u32 = 3;
