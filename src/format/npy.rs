//! NumPy's `.npy` arrays, versions 1 to 3.

use std::io::Write;

use super::raster::{self, Samples};
use super::scanner::Scanner;
use crate::board::{Board, Canvas, Cells, Shape, Size, Workspace, bits};
use crate::error::{Error, Result, quote};
use crate::universe::Universe;

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
/// A header of a plain two-dimensional array has some 120 bytes.
const LONGEST_HEADER: usize = 1 << 16;

/// `length` is the file's, if it is known.
pub(super) fn read(
    input: &mut Scanner<'_>,
    length: Option<u64>,
    workspace: &Workspace,
) -> Result<Universe> {
    let header = read_header(input)?;
    let samples = samples(entry(&header, "descr")?)?;
    let (rows, columns) = dimensions(entry(&header, "shape")?)?;
    let by_columns = entry(&header, "fortran_order")?.starts_with("True");
    let size = if by_columns { Size::new(rows, columns) } else { Size::new(columns, rows) }?;
    let board = raster::read(input, size, samples, length, workspace)?;
    if input.peek()?.is_some() {
        return Err(Error::invalid(format!(
            "there is more data than the header's {rows} by {columns} array"
        )));
    }
    let doubt = match samples {
        Samples::Numbers { bytes: 2.., .. } if columns == 2 && rows > 3 => Some(
            "it is read as a grid two cells wide; if it lists coordinates, save it as text and use --from coords",
        ),
        Samples::Numbers { bytes: 2.., .. }
            if rows * columns > 4 && board.population() == rows * columns =>
        {
            Some("no value is 0, so every cell is alive")
        }
        _ => None,
    };
    let cells = if by_columns { transposed(&board, workspace)? } else { Cells::Packed(board) };
    Ok(Universe {
        warnings: Vec::from_iter(doubt.map(String::from)),
        ..Universe::new(cells, workspace)
    })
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

fn samples(entry: &str) -> Result<Samples> {
    let name = entry.strip_prefix('\'').and_then(|rest| rest.split('\'').next()).unwrap_or(entry);
    let (kind, bytes) = match name.trim_start_matches(['<', '>', '|', '=']).as_bytes() {
        &[kind @ (b'b' | b'i' | b'u' | b'f'), size @ (b'1' | b'2' | b'4' | b'8')] => {
            (kind, usize::from(size - b'0'))
        }
        _ => {
            return Err(Error::invalid(format!(
                "its type {} is not bool, or an integer or float of up to 8 bytes; save `array != 0` instead",
                quote(name)
            )));
        }
    };
    // Negative zero is zero.
    let sign = if name.starts_with('>') { 7 } else { 8 * bytes - 1 };
    Ok(Samples::Numbers { bytes, significant: if kind == b'f' { !(1 << sign) } else { u64::MAX } })
}

fn dimensions(entry: &str) -> Result<(u64, u64)> {
    let shape = entry.split_inclusive(')').next().unwrap_or_default();
    let sides = shape
        .split(['(', ',', ')'])
        .filter(|side| !side.is_empty())
        .map(|side| side.trim_end_matches('L').parse());
    match sides.collect::<Result<Vec<u64>, _>>().as_deref() {
        Ok(&[rows, columns] | &[rows, columns, 1]) => Ok((rows, columns)),
        _ => Err(Error::invalid(format!(
            "its shape is {}, but a board has two dimensions",
            quote(shape)
        ))),
    }
}

fn transposed(board: &Board, workspace: &Workspace) -> Result<Cells> {
    let size = board.size();
    let mut canvas =
        Canvas::packed(Shape::plane(Size::new(size.height(), size.width())?), workspace)?;
    board.for_each_block(|x, y, mut block| {
        bits::transpose(&mut block);
        canvas.or_rows(y, x, &block)
    })?;
    canvas.finish()
}

/// Writes an array of `uint8`.
pub(super) fn write(universe: &Universe, out: &mut dyn Write) -> Result<()> {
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
    raster::write_bytes(&universe.cells, [0, 1], out)
}
