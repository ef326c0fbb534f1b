//! Writing a PNG of one bit a pixel, with live cells white.
//!
//! The `png` crate's own stream holds three whole rows, which can be far more than the budget. Rows
//! without a filter need none of that, so they go straight to its compressor.

use std::cell::Cell;
use std::io::{self, Write};

use png::{BitDepth, Encoder, EncodingError, Writer};

use super::{GREATEST_EXPANSION, text};
use crate::error::{Error, Remedy, Result};
use crate::format::raster;
use crate::geometry::Size;
use crate::universe::Universe;

/// The byte before a row that says it has no filter.
const NO_FILTER: u8 = 0;
const CHUNK_BYTES: usize = 1 << 16;

pub(crate) fn unwritable(error: EncodingError) -> Error {
    match error {
        EncodingError::IoError(error) => error.into(),
        other => Error::invalid(other),
    }
}

/// A PNG's width and height.
fn sides(size: Size) -> Result<(u32, u32)> {
    match (i32::try_from(size.width()), i32::try_from(size.height())) {
        (Ok(width), Ok(height)) => Ok((width as u32, height as u32)),
        _ => {
            Err(Error::out_of_range(format!("a PNG cannot be {size}"))
                .with_remedy(Remedy::DrawPicture))
        }
    }
}

pub(super) fn least_length(universe: &Universe) -> Result<u128> {
    let (width, height) = sides(universe.cells.matrix_size()?)?;
    Ok(u128::from(width) * u128::from(height) / 8 / u128::from(GREATEST_EXPANSION))
}

pub(super) fn write(universe: &Universe, out: &mut dyn Write) -> Result<()> {
    let (width, height) = sides(universe.cells.matrix_size()?)?;
    let mut encoder = Encoder::new(out, width, height);
    encoder.set_depth(BitDepth::One);
    for (keyword, fact) in text::of_universe(universe) {
        encoder.add_text_chunk(keyword.into(), fact).map_err(unwritable)?;
    }
    for (kind, keyword) in text::NOTES {
        let lines: Vec<_> = universe.notes.lines(kind).collect();
        if !lines.is_empty() {
            encoder.add_itxt_chunk(keyword.into(), lines.join("\n")).map_err(unwritable)?;
        }
    }
    let writer = encoder.write_header().map_err(unwritable)?;
    let error = Cell::new(None);
    let chunks = Chunks { writer, pending: Vec::new(), error: &error };
    let mut rows = Rows { compressor: fdeflate::Compressor::new(chunks)?, error: &error };
    raster::write_bits(&universe.cells, &[NO_FILTER], &mut rows)?;
    let mut chunks = rows.compressor.finish()?;
    chunks.write_pending();
    error.take().map_or(Ok(()), Err)?;
    chunks.writer.finish().map_err(unwritable)
}

/// Takes the rows, and compresses them.
struct Rows<'a, W: Write> {
    compressor: fdeflate::Compressor<Chunks<'a, W>>,
    error: &'a Cell<Option<io::Error>>,
}

impl<W: Write> Write for Rows<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.compressor.write_data(bytes)?;
        self.error.take().map_or(Ok(bytes.len()), Err)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Takes the compressed rows, and writes them as chunks.
struct Chunks<'a, W: Write> {
    writer: Writer<W>,
    pending: Vec<u8>,
    /// The compressor panics if its last bytes cannot be written, so errors pass it by.
    error: &'a Cell<Option<io::Error>>,
}

impl<W: Write> Chunks<'_, W> {
    #[cold]
    fn write_pending(&mut self) {
        match self.writer.write_chunk(png::chunk::IDAT, &self.pending) {
            Ok(()) => {}
            Err(EncodingError::IoError(error)) => self.error.set(Some(error)),
            Err(other) => self.error.set(Some(other.into())),
        }
        self.pending.clear();
    }
}

impl<W: Write> Write for Chunks<'_, W> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.pending.len() + bytes.len() > CHUNK_BYTES {
            self.write_pending();
        }
        self.pending.extend_from_slice(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
