//! Full rectangles of cells, as images, arrays and tables store them.

mod read;
mod write;

pub(super) use self::read::{Packer, Raster, Samples, read, read_bits};
pub(super) use self::write::{RowStyle, in_pieces, push_bits, write_bits, write_bytes};
