//! NumPy's `.npy` arrays, versions 1 to 3.

use std::io::Write;

use super::Array;
use super::dtype::Dtype;
use crate::error::{Error, Remedy, Result, quote};
use crate::format::codec::{Codec, Contents, Kind, Source, matrix_length};
use crate::format::scanner::Scanner;
use crate::format::{flat, raster};
use crate::geometry::{Size, Turn};
use crate::universe::Universe;

pub(in crate::format) const CODEC: Codec = Codec {
    names: &["npy"],
    kind: Kind::Matrix,
    holds_states: true,
    signature: Some(|start| start.starts_with(MAGIC)),
    read,
    write,
    least_length: matrix_length::<8>,
};

const MAGIC: &[u8] = b"\x93NUMPY";
/// A header of a plain two-dimensional array has some 120 bytes.
const LONGEST_HEADER: usize = 1 << 16;

fn read(input: &mut Scanner<'_>, source: &Source<'_>) -> Result<Contents> {
    let header = read_header(input)?;
    let dtype = Dtype::parse(entry(&header, "descr")?)?;
    let (rows, columns) = dimensions(entry(&header, "shape")?, source)?;
    let is_by_columns = entry(&header, "fortran_order")?.starts_with("True");
    let size = if is_by_columns { Size::new(rows, columns) } else { Size::new(columns, rows) }?;
    let Contents { mut cells, facts } = Array { dtype, size, is_by_columns }.read(input, source)?;
    if is_by_columns {
        cells = cells.turned(Turn::TRANSPOSE, source.workspace)?;
    }
    Ok(Contents { cells: flat::fold(cells, source)?, facts })
}

fn read_header(input: &mut Scanner<'_>) -> Result<String> {
    let (skip, length) = match input.ahead(12)?.strip_prefix(MAGIC) {
        Some(&[1, _, a, b, ..]) => (10, usize::from(u16::from_le_bytes([a, b]))),
        Some(&[2 | 3, _, a, b, c, d, ..]) => (12, u32::from_le_bytes([a, b, c, d]) as usize),
        _ => {
            return Err(Error::invalid(
                "it does not start as a .npy file of version 1, 2 or 3 does",
            ));
        }
    };
    if length > LONGEST_HEADER {
        return Err(Error::invalid("its header exceeds the limit of 64 KiB"));
    }
    input.advance(skip);
    let mut header = vec![0; length];
    if input.fill(&mut header)? < length {
        return Err(Error::invalid("the file is cut short in its header"));
    }
    Ok(String::from_utf8_lossy(&header).replace('"', "'").replace(char::is_whitespace, ""))
}

/// The header from the value of `key` on.
fn entry<'a>(header: &'a str, key: &str) -> Result<&'a str> {
    let found = header.split_once(&format!("'{key}':"));
    found
        .map(|(_, value)| value)
        .ok_or_else(|| Error::invalid(format!("its header has no `{key}`")))
}

/// The rows and columns of a shape. One of a single dimension takes those of the caller's board.
fn dimensions(entry: &str, source: &Source<'_>) -> Result<(u64, u64)> {
    let shape = entry.split_inclusive(')').next().unwrap_or_default();
    let sides = shape
        .split(['(', ',', ')'])
        .filter(|side| !side.is_empty())
        .map(|side| side.trim_end_matches('L').parse());
    match sides.collect::<Result<Vec<u64>, _>>().as_deref() {
        Ok(&[1, (2..), 1] | &[1, 1, (2..), 1]) => Err(Error::invalid(format!(
            "its shape {} may be a row or a column; save it with two dimensions",
            quote(shape)
        ))),
        Ok(&[cells]) => match flat::board_of(cells, source) {
            Some(board) => Ok((board.height(), board.width())),
            None => {
                let cause = format!("it is {cells} values in one dimension, but a board has two");
                Err(Error::invalid(cause).with_remedy(Remedy::GiveSize))
            }
        },
        Ok(
            &[rows, columns]
            | &[rows, columns, 1]
            | &[1, rows, columns]
            | &[1, 1, rows, columns]
            | &[1, rows, columns, 1],
        ) => Ok((rows, columns)),
        _ => Err(Error::invalid(format!(
            "its shape is {}, but a board has two dimensions",
            quote(shape)
        ))),
    }
}

/// Writes an array of `uint8`.
fn write(universe: &Universe, out: &mut dyn Write) -> Result<()> {
    let size = universe.cells.matrix_size()?;
    let header = format!(
        "{{'descr': '|u1', 'fortran_order': False, 'shape': ({}, {}), }}",
        size.height(),
        size.width()
    );
    // The data must start on a multiple of 64 bytes, and the longest header leaves it at 128.
    out.write_all(MAGIC)?;
    out.write_all(&[1, 0, 118, 0])?;
    writeln!(out, "{header:117}")?;
    raster::write_bytes(universe, [&[0], &[1]], out)
}
