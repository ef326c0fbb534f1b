//! A byte a cell, row by row, with no header.

use super::Array;
use super::dtype::Dtype;
use crate::error::{Error, Remedy, Result};
use crate::format::codec::{Codec, Contents, Kind, Source, matrix_length};
use crate::format::raster;
use crate::format::scanner::Scanner;

pub(in crate::format) const CODEC: Codec = Codec {
    names: &["raw", "bin"],
    kind: Kind::Matrix,
    holds_states: true,
    // It is binary, but no bytes mark it.
    signature: Some(|_| false),
    read,
    write: |universe, out| raster::write_bytes(universe, [&[0], &[1]], out),
    least_length: matrix_length::<8>,
};

fn read(input: &mut Scanner<'_>, source: &Source<'_>) -> Result<Contents> {
    let Some(size) = source.size else {
        let error = Error::invalid("raw bytes do not say how many cells a row has");
        return Err(error.with_remedy(Remedy::GiveSize));
    };
    Array { dtype: Dtype::BYTE, size, is_by_columns: false }.read(input, source)
}
