//! Rows of binary samples, as images and arrays store them.

use std::fmt::Display;
use std::io::Write;

use super::scanner::Scanner;
use super::sorter::little_endian;
use crate::cells::{Board, Cells, Workspace};
use crate::error::{Error, Result};
use crate::geometry::{Shape, Size};

/// Rows are converted at most this many words at a time.
const PART_WORDS: usize = 1 << 11;

/// The bytes of an image or array that follow its header.
pub(super) struct Raster<'a, 'b> {
    input: &'a mut Scanner<'b>,
    size: Size,
    needed: u128,
}

impl<'a, 'b> Raster<'a, 'b> {
    /// A `length`, if known, lets a short file fail before a board is made.
    pub fn new(
        input: &'a mut Scanner<'b>,
        size: Size,
        bits_per_cell: usize,
        length: Option<u64>,
    ) -> Result<Self> {
        let row = (size.width() * bits_per_cell as u64).div_ceil(8);
        let raster = Self { input, size, needed: u128::from(row) * u128::from(size.height()) };
        match length.filter(|&length| u128::from(length) < raster.needed) {
            Some(length) => Err(raster.cut_short(format_args!("has at most {length}"))),
            None => Ok(raster),
        }
    }

    /// Reads the next `bytes`, which are in the numbered row.
    pub fn fetch(&mut self, row: usize, bytes: &mut [u8]) -> Result<()> {
        if self.input.fill(bytes)? < bytes.len() {
            return Err(self.cut_short(format_args!("ends in row {}", row + 1)));
        }
        Ok(())
    }

    fn cut_short(&self, end: impl Display) -> Error {
        let Self { size, needed, .. } = self;
        Error::invalid(format!(
            "the file is cut short: {size} cells need {needed} bytes, but it {end}"
        ))
    }
}

/// Makes a plane from eight cells a byte, the leftmost in the top bit. Each row starts a new byte.
pub(super) fn read_bits(
    size: Size,
    workspace: &Workspace,
    fetch: impl FnMut(usize, &mut [u8]) -> Result<()>,
) -> Result<Board> {
    read(size, 1, workspace, fetch, |_, bytes, words| {
        let (whole, rest) = bytes.as_chunks();
        for (word, &chunk) in words.iter_mut().zip(whole) {
            *word = u64::from_be_bytes(chunk).reverse_bits();
        }
        if let Some(last) = words.get_mut(whole.len()) {
            *last = little_endian(rest).swap_bytes().reverse_bits();
        }
        Ok(())
    })
}

/// Makes a plane from samples that `fetch` supplies in order, a part of the numbered row at a time.
/// `pack` turns each part into words.
pub(super) fn read(
    size: Size,
    bits_per_cell: usize,
    workspace: &Workspace,
    mut fetch: impl FnMut(usize, &mut [u8]) -> Result<()>,
    mut pack: impl FnMut(usize, &[u8], &mut [u64]) -> Result<()>,
) -> Result<Board> {
    let mut board = Board::empty(Shape::plane(size), workspace)?;
    let mut buffer = vec![0; 8 * bits_per_cell * PART_WORDS.min(size.stride())];
    board.fill(|start, mut words| {
        let mut row = start / size.stride();
        let mut first = start % size.stride();
        while !words.is_empty() {
            let count = words.len().min(size.stride() - first).min(PART_WORDS);
            let cells = (size.width() - 64 * first as u64).min(64 * count as u64);
            let length = (cells as usize * bits_per_cell).div_ceil(8);
            fetch(row, &mut buffer[..length])?;
            let (part, rest) = words.split_at_mut(count);
            pack(row, &buffer[..length], part)?;
            words = rest;
            first += count;
            if first == size.stride() {
                row += 1;
                first = 0;
            }
        }
        Ok(())
    })?;
    Ok(board)
}

/// Writes the matrix as [`read_bits`] takes it, with `row_prefix` before each row.
pub(super) fn write_bits(cells: &Cells, row_prefix: &[u8], out: &mut dyn Write) -> Result<()> {
    let mut buffer = Vec::new();
    cells.row_parts(|part| {
        if part.starts_row {
            out.write_all(row_prefix)?;
        }
        buffer.clear();
        buffer.extend(part.words.iter().map(|word| word.reverse_bits().to_be_bytes()));
        Ok(out.write_all(&buffer.as_flattened()[..part.cells.div_ceil(8)])?)
    })
}

/// Writes the matrix as `N` bytes a cell, `symbols[1]` for the live ones.
pub(super) fn write_bytes<const N: usize>(
    cells: &Cells,
    symbols: [[u8; N]; 2],
    out: &mut dyn Write,
) -> Result<()> {
    let mut encoder = CellEncoder::new(symbols);
    cells.row_parts(|part| encoder.write(part.words, N * part.cells, out))
}

/// Writes each cell as `N` bytes, eight cells at a time.
pub(super) struct CellEncoder<const N: usize> {
    /// The output for each of the 256 values of eight cells.
    encoded_bytes: Vec<[[u8; N]; 8]>,
    buffer: Vec<[[u8; N]; 8]>,
}

impl<const N: usize> CellEncoder<N> {
    pub fn new(symbols: [[u8; N]; 2]) -> Self {
        let encoded_bytes =
            (0..256).map(|cells: usize| std::array::from_fn(|x| symbols[cells >> x & 1])).collect();
        Self { encoded_bytes, buffer: Vec::new() }
    }

    /// Writes the matrix a line a row. The last cell of a row is cut to its first byte, which
    /// drops the separator after it.
    pub fn write_lines(&mut self, cells: &Cells, out: &mut dyn Write) -> Result<()> {
        cells.row_parts(|part| {
            if !part.ends_row {
                return self.write(part.words, N * part.cells, out);
            }
            self.write(part.words, N * part.cells - (N - 1), out)?;
            Ok(out.write_all(b"\n")?)
        })
    }

    /// Writes the first `length` bytes of the output for `words`.
    pub fn write(&mut self, words: &[u64], mut length: usize, out: &mut dyn Write) -> Result<()> {
        for words in words.chunks(PART_WORDS) {
            self.buffer.clear();
            let cells: &[u8] = bytemuck::cast_slice(words);
            self.buffer.extend(cells.iter().map(|&cells| self.encoded_bytes[usize::from(cells)]));
            let bytes = self.buffer.as_flattened().as_flattened();
            out.write_all(&bytes[..bytes.len().min(length)])?;
            length = length.saturating_sub(bytes.len());
        }
        Ok(())
    }
}
