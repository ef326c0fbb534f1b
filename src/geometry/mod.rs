//! Sizes, places, shapes and turns, and runs of cells within a word. Nothing here holds a whole board.

mod bitmap;
pub(crate) mod bits;
mod count;
mod rect;
mod shape;
mod size;
mod turn;

pub(crate) use self::bitmap::{Bitmap, WORD_CELLS};
pub(crate) use self::bits::Block;
pub use self::count::parse_count;
pub(crate) use self::rect::FARTHEST;
pub use self::rect::Rect;
pub use self::shape::{Edges, Shape, Topology};
pub use self::size::Size;
pub use self::turn::Turn;
