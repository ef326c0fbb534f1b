//! Writing a PNG of one bit a pixel, with live cells white.
//!
//! The `png` crate's own stream holds three whole rows, which can be far more than the budget, and
//! uses one thread. Rows without a filter can be compressed in pieces instead, each a chunk.

use std::io::Write;

use png::chunk::IDAT;
use png::{BitDepth, Encoder, EncodingError};
use zlib_rs::adler32::{adler32, adler32_combine};

use super::{GREATEST_EXPANSION, deflate, text};
use crate::cells::RowPart;
use crate::error::{Error, Remedy, Result};
use crate::format::compression::LAST_BLOCK;
use crate::format::pipeline::Buffer;
use crate::format::raster;
use crate::geometry::Size;
use crate::universe::Universe;

/// The byte before a row that says it has no filter.
const NO_FILTER: u8 = 0;
/// That of no bytes.
const FIRST_CHECKSUM: u32 = 1;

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
    let mut writer = encoder.write_header().map_err(unwritable)?;
    writer.write_chunk(IDAT, &deflate::HEADER).map_err(unwritable)?;
    let mut checksum = FIRST_CHECKSUM;
    raster::in_pieces(universe, 8, Piece::compress, |piece| {
        checksum = adler32_combine(checksum, piece.checksum, piece.length);
        writer.write_chunk(IDAT, &piece.packed).map_err(unwritable)
    })?;
    let end = [&LAST_BLOCK[..], &checksum.to_be_bytes()].concat();
    writer.write_chunk(IDAT, &end).and_then(|()| writer.finish()).map_err(unwritable)
}

#[derive(Default)]
struct Piece {
    rows: Buffer,
    packed: Vec<u8>,
    /// Those of the rows.
    checksum: u32,
    length: u64,
}

impl Piece {
    fn compress(parts: &mut dyn Iterator<Item = RowPart<'_>>, piece: &mut Self) {
        for part in parts {
            if part.starts_row {
                piece.rows.push(&[NO_FILTER]);
            }
            raster::push_bits(&part, &mut piece.rows);
        }
        let rows = piece.rows.take();
        piece.checksum = adler32(FIRST_CHECKSUM, rows);
        piece.length = rows.len() as u64;
        deflate::compress(rows, &mut piece.packed);
    }
}
