//! Cells and where they are kept.
//!
//! Everything above this layer reads cells through [`Cells`], whatever their [`Layout`], and draws
//! new ones on a [`Canvas`]. On a board, coordinates start at its top left cell. On the unbounded
//! plane they are Golly's.

mod band;
pub(crate) mod bits;
mod canvas;
mod cells;
mod clip;
mod compare;
mod count;
mod fingerprint;
mod geometry;
mod growing;
mod layout;
mod matrix;
mod packed;
mod paste;
mod polynomial;
mod profile;
mod shape;
mod signature;
mod soup;
mod sparse;
mod storage;
mod transform;
mod translation;
pub(crate) mod tree;
mod turn;
mod turning;
mod workspace;

pub(crate) use band::Band;
pub(crate) use canvas::Canvas;
pub(crate) use cells::Cells;
pub(crate) use clip::Clip;
pub(crate) use compare::{MOST_PLACES, Surplus};
pub use count::parse_count;
pub(crate) use geometry::FARTHEST;
pub use geometry::{Rect, Size};
pub(crate) use growing::GrowingBoard;
pub(crate) use layout::{Block, BlockVisitor, Layout, WorkingForm};
pub(crate) use packed::{Board, row_ends};
pub use paste::PasteMode;
pub use shape::{Edges, Shape, Topology};
pub(crate) use soup::{Soup, mix};
pub(crate) use sparse::SparseBlocks;
pub(crate) use storage::HEADER_ROOM;
pub(crate) use transform::crop;
pub(crate) use translation::Motion;
pub use turn::Turn;
pub use workspace::Workspace;
