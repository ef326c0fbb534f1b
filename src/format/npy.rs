//! NumPy's `.npy` arrays, versions 1 to 3.

use std::io::Write;

use super::codec::{Codec, Contents, Facts, Kind, Source, matrix_length};
use super::palette;
use super::raster::{self, Raster, Samples, Test};
use super::scanner::Scanner;
use super::value::Alive;
use crate::board::{Canvas, Cells, Shape, Size, Workspace, bits};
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
    let mut values = Values { dtype, first: None, is_varied: false, missing: None };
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
        let warning = Warning::new(WarningKind::Ambiguous, cause);
        facts.warnings.push(warning.with_remedy(Remedy::ReadAsCoordinates));
    } else if (values.is_varied || is_wide && rows * columns > 4)
        && cells.population() == rows * columns
    {
        let warning = Warning::new(WarningKind::Ambiguous, "no value is 0, so every cell is alive");
        facts.warnings.push(warning.with_remedy(Remedy::NameAlive));
    }
    if by_columns {
        cells = transposed(&cells, Size::new(columns, rows)?, source.workspace)?;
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

/// The type of an array's numbers. Their bits are as a little-endian read gives them.
#[derive(Clone, Copy)]
struct Dtype {
    /// `b`, `i`, `u` or `f`.
    kind: u8,
    bytes: usize,
    is_big_endian: bool,
}

impl Dtype {
    fn parse(entry: &str) -> Result<Self> {
        let name =
            entry.strip_prefix('\'').and_then(|rest| rest.split('\'').next()).unwrap_or(entry);
        match *name.trim_start_matches(['<', '>', '|', '=']).as_bytes() {
            [kind @ (b'b' | b'i' | b'u'), size @ b'1']
            | [kind @ (b'b' | b'i' | b'u' | b'f'), size @ (b'2' | b'4' | b'8')] => Ok(Self {
                kind,
                bytes: usize::from(size - b'0'),
                is_big_endian: name.starts_with('>'),
            }),
            _ => Err(Error::invalid(format!(
                "its type {} is not bool, or an integer or float of up to 8 bytes; save `array != 0` instead",
                quote(name)
            ))),
        }
    }

    /// Turns the bits of a number into those that are stored, or back.
    fn reorder(self, bits: u64) -> u64 {
        let unused = 64 - 8 * self.bytes;
        if self.is_big_endian { (bits << unused).swap_bytes() } else { bits << unused >> unused }
    }

    /// All bits but a float's sign, so that negative zero is zero.
    fn magnitude(self) -> u64 {
        self.reorder(if self.kind == b'f' { !(1 << (8 * self.bytes - 1)) } else { u64::MAX })
    }

    /// The bits of a float's exponent, before they are reordered.
    fn exponent(self) -> Option<u64> {
        (self.kind == b'f').then_some(match self.bytes {
            2 => 0x7C00,
            4 => f32::INFINITY.to_bits().into(),
            _ => f64::INFINITY.to_bits(),
        })
    }

    fn test(self, alive: Option<Alive<'_>>) -> Result<Test> {
        let Some(alive) = alive else {
            return Ok(Test { significant: self.magnitude(), live: None });
        };
        let number = alive.number()?;
        let Some(bits) = self.encode(number) else {
            return Err(Error::invalid(format!("no value of its type can be {alive}")));
        };
        Ok(match number == 0.0 {
            true => Test { significant: self.magnitude(), live: Some(0) },
            false => Test { significant: u64::MAX, live: Some(self.reorder(bits)) },
        })
    }

    /// The bits of `number`, if the type can hold it.
    fn encode(self, number: f64) -> Option<u64> {
        let half = |bits: &u64| {
            let exponent = (bits >> 10) as i32;
            let significand = bits & 0x3FF | u64::from(exponent > 0) << 10;
            significand as f64 * 2f64.powi(exponent.max(1) - 25) == number.abs()
        };
        let range = 2f64.powi(8 * self.bytes as i32);
        let least = if self.kind == b'i' { -range / 2.0 } else { 0.0 };
        match (self.kind, self.bytes) {
            (b'f', 2) => (0..0x7C00).find(half).map(|bits| bits | u64::from(number < 0.0) << 15),
            (b'f', 4) => Some((number as f32).to_bits().into()),
            (b'f', _) => Some(number.to_bits()),
            _ => (number.fract() == 0.0 && (least..least + range).contains(&number))
                .then_some(number as i128 as u64),
        }
    }
}

/// What is worth knowing of the values besides which are alive.
struct Values {
    dtype: Dtype,
    first: Option<Vec<u8>>,
    is_varied: bool,
    /// The first stored row that has NaN.
    missing: Option<usize>,
}

impl Values {
    /// Takes some `numbers` of a row, which have no bits but `bits`.
    fn add(&mut self, row: usize, numbers: &[u8], bits: u64) {
        let dtype = self.dtype;
        let (start, rest) = numbers.split_at(dtype.bytes);
        let first = self.first.get_or_insert_with(|| start.to_vec());
        self.is_varied = self.is_varied || first != start || !numbers.starts_with(rest);

        let magnitude = dtype.magnitude();
        let mut numbers = numbers
            .chunks_exact(dtype.bytes)
            .map(|number| number.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)));
        if let Some(exponent) = dtype.exponent().filter(|&all| dtype.reorder(bits) & all == all)
            && numbers.any(|number| dtype.reorder(number & magnitude) > exponent)
        {
            self.missing.get_or_insert(row);
        }
    }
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

/// The cells with rows and columns swapped, on a plane of `size`.
fn transposed(cells: &Cells, size: Size, workspace: &Workspace) -> Result<Cells> {
    let mut canvas = Canvas::packed(Shape::plane(size), workspace)?;
    cells.live_blocks(|x, y, &(mut block)| {
        bits::transpose(&mut block);
        canvas.or_rows(y, x, &block)
    })?;
    canvas.finish().map(Cells::from)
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
