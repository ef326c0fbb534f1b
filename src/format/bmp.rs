//! Windows bitmaps, one pixel a cell.
//!
//! Their rows run from the bottom up, so a file is decoded whole.

use std::io::{self, Cursor, Read, Write};

use ::image::codecs::bmp::BmpDecoder;
use ::image::{ImageDecoder, ImageError};

use super::codec::{Codec, Contents, Facts, Kind, Source};
use super::image::{Colours, Pixels};
use super::raster::Samples;
use super::scanner::Scanner;
use crate::error::{Error, Remedy, Result, bytes};
use crate::geometry::{Rect, Size};
use crate::universe::Universe;

pub(super) const CODEC: Codec = Codec {
    names: &["bmp"],
    kind: Kind::Matrix,
    holds_states: false,
    // Text may start with the two letters, but not with the length of a header after them.
    signature: Some(|start| start.starts_with(b"BM") && start.get(15..18) == Some(&[0; 3])),
    read,
    write,
    least_length: |universe| Ok(file_length(writable_size(universe)?).into()),
};

/// The decoder opens no larger one.
const LONGEST_SIDE: u64 = 65_535;
/// The two headers and the two colours of a file that we write.
const HEADER_BYTES: u32 = 14 + 40 + 8;

fn read(input: &mut Scanner<'_>, source: &Source<'_>) -> Result<Contents> {
    let memory = source.buffer_limit();
    let too_large = || {
        let limit = bytes(memory);
        let cause = format!("decoding it takes more than {limit}, a quarter of the memory budget");
        Error::too_large(cause).with_remedy(Remedy::RaiseMemory)
    };
    let mut file = Vec::new();
    input
        .take(memory)
        .read_to_end(&mut file)
        .map_err(|error| Error::io("cannot read it", error))?;
    let decoder = BmpDecoder::new(Cursor::new(&file)).map_err(unreadable)?;
    if decoder.total_bytes() + file.len() as u64 > memory {
        return Err(too_large());
    }
    let (width, height) = decoder.dimensions();
    let size = Size::new(width.into(), height.into())?;
    let format = Pixels::new(decoder.color_type().channel_count().into(), 1);
    let mut pixels =
        bytemuck::try_zeroed_vec(decoder.total_bytes() as usize).map_err(|()| too_large())?;
    decoder.read_image(&mut pixels).map_err(unreadable)?;

    let mut colours = Colours::new(source.alive, 255, 255)?;
    let mut rest = &pixels[..];
    let mut fetch = |_, part: &mut [u8]| Ok(rest.read_exact(part)?);
    let board = format.read(size, &mut colours, source.workspace, Samples::Decoded(&mut fetch))?;
    let mut facts = Facts::default();
    colours.review(&board, source, &mut facts)?;
    Ok(Contents::of_board(board, facts))
}

fn unreadable(error: ImageError) -> Error {
    match error {
        ImageError::IoError(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
            Error::invalid("the file is cut short")
        }
        other => Error::invalid(format!("the BMP cannot be read: {other}")),
    }
}

fn writable_size(universe: &Universe) -> Result<Size> {
    let size = universe.cells.matrix_size()?;
    if size.width().max(size.height()) > LONGEST_SIDE {
        return Err(Error::out_of_range(format!("a BMP cannot be {size}; save it as PNG")));
    }
    Ok(size)
}

/// Rows are padded to four bytes.
fn row_bytes(size: Size) -> u32 {
    4 * size.width().div_ceil(32) as u32
}

fn file_length(size: Size) -> u32 {
    HEADER_BYTES + row_bytes(size) * size.height() as u32
}

/// Writes one bit a pixel, with live cells white. The crate's encoder would hold a byte a cell.
fn write(universe: &Universe, out: &mut dyn Write) -> Result<()> {
    let size = writable_size(universe)?;
    let length = file_length(size);
    let (width, height) = (size.width() as u32, size.height() as u32);
    let one_plane_of_one_bit = 0x0001_0001;
    let file_header = [length, 0, HEADER_BYTES];
    let image_header =
        [40, width, height, one_plane_of_one_bit, 0, length - HEADER_BYTES, 0, 0, 2, 2];
    let black_and_white = [0, 0x00FF_FFFF];
    out.write_all(b"BM")?;
    for field in [&file_header[..], &image_header, &black_and_white].concat() {
        out.write_all(&field.to_le_bytes())?;
    }

    let cells = &universe.cells;
    let Rect { x, y, .. } = cells.matrix();
    let mut words = vec![0; size.stride()];
    for row in (0..i64::from(height)).rev() {
        cells.copy_row(x, y + row, &mut words);
        let packed: Vec<_> = words.iter().map(|word| word.reverse_bits().to_be_bytes()).collect();
        out.write_all(&packed.as_flattened()[..row_bytes(size) as usize])?;
        if row % 64 == 0 {
            cells.release_pages();
            universe.workspace.reporter.advance(64.0 / f64::from(height), 0)?;
        }
    }
    Ok(())
}
