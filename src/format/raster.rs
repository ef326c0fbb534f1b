//! Rows of binary samples, as images and arrays store them.

use std::fmt::Display;
use std::io::Write;
use std::ops::{BitAnd, BitOrAssign};

use bytemuck::{Pod, pod_read_unaligned};

use super::scanner::Scanner;
use crate::board::{Board, Cells, Shape, Size, Workspace, bits};
use crate::error::{Error, Result};

/// Rows are converted at most this many words at a time.
const PART_WORDS: usize = 1 << 11;

#[derive(Clone, Copy)]
pub(super) enum Samples {
    /// Eight cells a byte, the leftmost in the top bit. Each row starts a new byte.
    Bits,
    /// One number of 1, 2, 4 or 8 bytes a cell.
    Numbers { bytes: usize, test: Test },
}

/// Which numbers are alive, when their bytes are read as little-endian.
#[derive(Clone, Copy)]
pub(super) struct Test {
    pub significant: u64,
    /// The significant bits of a live number. Without them, all but 0 is alive.
    pub live: Option<u64>,
}

impl Samples {
    /// A byte a cell, which is 0 or 1.
    pub const FLAGS: Self = Self::Numbers { bytes: 1, test: Test { significant: 1, live: None } };

    fn bytes_for(self, cells: u64) -> u64 {
        match self {
            Self::Bits => cells.div_ceil(8),
            Self::Numbers { bytes, .. } => cells * bytes as u64,
        }
    }

    /// Converts the samples of 64 cells for each word. Returns the bits that any number has.
    fn pack(self, samples: &[u8], words: &mut [u64]) -> u64 {
        let Self::Numbers { bytes, test } = self else {
            for (word, &chunk) in words.iter_mut().zip(samples.as_chunks().0) {
                *word = u64::from_be_bytes(chunk).reverse_bits();
            }
            return 0;
        };
        match bytes {
            1 => pack_numbers::<u8>(samples, test, words),
            2 => pack_numbers::<u16>(samples, test, words),
            4 => pack_numbers::<u32>(samples, test, words),
            _ => pack_numbers::<u64>(samples, test, words),
        }
    }
}

fn pack_numbers<T>(samples: &[u8], test: Test, words: &mut [u64]) -> u64
where
    T: Pod + Eq + BitAnd<Output = T> + BitOrAssign + Into<u64>,
{
    let narrow = |bits: u64| pod_read_unaligned::<T>(&bits.to_le_bytes()[..size_of::<T>()]);
    let significant = narrow(test.significant);
    let compared = narrow(test.live.unwrap_or(0));
    let flipped = if test.live.is_some() { 0 } else { u64::MAX };
    let mut any = T::zeroed();
    for (word, numbers) in words.iter_mut().zip(samples.chunks_exact(64 * size_of::<T>())) {
        let mut flags = [0; 64];
        for (flag, number) in flags.iter_mut().zip(numbers.chunks_exact(size_of::<T>())) {
            let number: T = pod_read_unaligned(number);
            *flag = u8::from(number & significant == compared);
            any |= number;
        }
        *word = bits::from_flags(flags) ^ flipped;
    }
    any.into()
}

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

/// Makes a plane from samples that `fetch` supplies in order, a part of the numbered row at a time.
pub(super) fn read(
    size: Size,
    samples: Samples,
    workspace: &Workspace,
    fetch: impl FnMut(usize, &mut [u8]) -> Result<()>,
) -> Result<Board> {
    read_and_inspect(size, samples, workspace, fetch, |_, _, _| Ok(()))
}

/// Like [`read`]. `inspect` gets each part with its row, and at least the bits that its numbers have.
pub(super) fn read_and_inspect(
    size: Size,
    samples: Samples,
    workspace: &Workspace,
    mut fetch: impl FnMut(usize, &mut [u8]) -> Result<()>,
    mut inspect: impl FnMut(usize, &[u8], u64) -> Result<()>,
) -> Result<Board> {
    let mut board = Board::empty(Shape::plane(size), workspace)?;
    let mut buffer = vec![0; samples.bytes_for(64 * PART_WORDS.min(size.stride()) as u64) as usize];
    board.fill(|start, mut words| {
        let mut row = start / size.stride();
        let mut first = start % size.stride();
        while !words.is_empty() {
            let count = words.len().min(size.stride() - first).min(PART_WORDS);
            let cells = (size.width() - 64 * first as u64).min(64 * count as u64);
            let length = samples.bytes_for(cells) as usize;
            fetch(row, &mut buffer[..length])?;
            let (part, rest) = words.split_at_mut(count);
            inspect(row, &buffer[..length], samples.pack(&buffer, part))?;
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

/// Writes the matrix as [`Samples::Bits`], with `row_prefix` before each row.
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
