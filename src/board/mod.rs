//! Cells and where they are kept.
//!
//! On a board, coordinates start at its top left cell. On the unbounded plane they are Golly's.

pub(crate) mod bits;
mod canvas;
mod cells;
mod field;
mod geometry;
mod growing;
mod packed;
#[cfg(feature = "mpi")]
mod portion;
mod shape;
mod soup;
mod storage;

pub(crate) use canvas::Canvas;
pub(crate) use cells::Cells;
pub(crate) use field::Field;
pub(crate) use geometry::FARTHEST;
pub use geometry::{Rect, Size};
pub(crate) use growing::GrowingBoard;
pub(crate) use packed::{Board, row_ends};
#[cfg(feature = "mpi")]
pub(crate) use portion::Portion;
pub(crate) use shape::Shape;
pub use shape::{Edges, Topology};
pub(crate) use soup::{Soup, mix};
pub(crate) use storage::HEADER_ROOM;
pub use storage::Workspace;
