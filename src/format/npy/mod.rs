//! NumPy's `.npy` arrays, versions 1 to 3.

mod dtype;

use std::io::Write;

use self::dtype::{Dtype, Values};
use super::codec::{Codec, Contents, Facts, Kind, Source, matrix_length};
use super::palette;
use super::raster::{self, Raster, Samples};
use super::scanner::Scanner;
use crate::board::{Cells, Size, Turn};
use crate::error::{Error, Remedy, Result, Warning, WarningKind, quote};
use crate::universe::Universe;

pub(super) const CODEC: Codec = Codec {
    names: &["npy"],
    kind: Kind::Matrix,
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
    let (rows, columns) = dimensions(entry(&header, "shape")?)?;
    let by_columns = entry(&header, "fortran_order")?.starts_with("True");
    let size = if by_columns { Size::new(rows, columns) } else { Size::new(columns, rows) }?;
    let samples = Samples::Numbers { bytes: dtype.bytes, test: dtype.test(source.alive)? };
    let mut raster = Raster::new(input, size, 8 * dtype.bytes, source.length)?;
    let mut values = Values::new(dtype);
    let fetch = |row, bytes: &mut [u8]| raster.fetch(row, bytes);
    let inspect = |row, numbers: &[u8], bits| {
        values.add(row, numbers, bits);
        let Some(row) = values.missing.filter(|_| source.alive.is_none()) else { return Ok(()) };
        let line = if by_columns { "column" } else { "row" };
        let cause = format!("{line} {} has NaN, which is a missing value and not a cell", row + 1);
        Err(Error::invalid(cause).with_remedy(Remedy::NameAlive))
    };
    let board = raster::read_and_inspect(size, samples, source.workspace, fetch, inspect)?;
    let mut cells = Cells::new(board);
    if input.peek()?.is_some() {
        return Err(Error::invalid(format!(
            "there is more data than the header's {rows} by {columns} array"
        )));
    }
    let mut facts = Facts::default();
    // Only numbers of more than a byte are likely to be anything but cells.
    let is_wide = dtype.bytes > 1;
    if source.alive.is_some() {
        facts.warnings.extend(values.missing.map(|_| palette::missing_values()));
    } else if is_wide && columns == 2 && rows > 3 {
        let cause = "it is read as a grid two cells wide, and coordinates must be saved as text";
        facts.warn(WarningKind::Ambiguous, cause);
    } else if (values.is_varied || is_wide && rows * columns > 4)
        && cells.population() == rows * columns
    {
        let warning = Warning::new(WarningKind::Ambiguous, "no value is 0, so every cell is alive");
        facts.warnings.push(warning.with_remedy(Remedy::NameAlive));
    }
    if by_columns {
        cells = cells.turned(Turn::TRANSPOSE, source.workspace)?;
    }
    Ok(Contents { cells, facts })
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

fn dimensions(entry: &str) -> Result<(u64, u64)> {
    let shape = entry.split_inclusive(')').next().unwrap_or_default();
    let sides = shape
        .split(['(', ',', ')'])
        .filter(|side| !side.is_empty())
        .map(|side| side.trim_end_matches('L').parse());
    match sides.collect::<Result<Vec<u64>, _>>().as_deref() {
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
    raster::write_bytes(&universe.cells, [[0], [1]], out)
}
