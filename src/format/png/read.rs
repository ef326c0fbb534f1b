//! Reading a PNG.

use std::io::{self, BufRead, Read, Seek, SeekFrom};

use png::{BitDepth, ColorType, Decoder, DecodingError, Limits, Transformations};

use super::{GREATEST_EXPANSION, text};
use crate::error::{Error, Remedy, Result, WarningKind, bytes};
use crate::format::codec::{Contents, Facts, Source};
use crate::format::image::{self, Colours, Pixels};
use crate::format::raster::{self, Samples};
use crate::format::scanner::Scanner;
use crate::geometry::Size;

pub(super) fn read(input: &mut Scanner<'_>, source: &Source<'_>) -> Result<Contents> {
    let memory = source.buffer_limit() as usize;
    let mut decoder = Decoder::new_with_limits(NoSeek(input), Limits { bytes: memory });
    decoder.set_ignore_iccp_chunk(true);
    let info = decoder.read_header_info().map_err(unreadable)?;
    let size = Size::new(info.width.into(), info.height.into())?;
    let interlaced = info.interlaced;
    let stored_row_bytes = info.raw_row_length() - 1;
    if source
        .length
        .is_some_and(|length| size.area() / 8.0 > length.saturating_mul(GREATEST_EXPANSION) as f64)
    {
        return Err(Error::invalid(format!(
            "the file is cut short: it is too small for {size} pixels"
        )));
    }
    let is_one_bit = (info.color_type, info.bit_depth) == (ColorType::Grayscale, BitDepth::One);
    let mut colours = colours_of(info, source)?;
    // The bits of a bitmap are its cells, and need no expanding.
    let bitmap = is_one_bit && source.alive.is_none();
    decoder.set_transformations(if bitmap {
        Transformations::IDENTITY
    } else {
        Transformations::EXPAND
    });
    let too_large = |part: &str, needed: usize| {
        let needed = bytes(needed as u64);
        Error::too_large(format!("{part} takes {needed}, more than a quarter of the memory budget"))
            .with_remedy(Remedy::RaiseMemory)
    };
    let one_row = format!("one row of its {} pixels", size.width());
    if stored_row_bytes > memory {
        return Err(too_large(&one_row, stored_row_bytes));
    }
    let mut reader = decoder.read_info().map_err(unreadable)?;
    if text::is_picture(reader.info()) && source.alive.is_none() {
        return Err(Error::invalid(
            "it is a picture for people, and its pixels are not cells; read the file that it was \
             drawn from, or save that with one pixel a cell",
        ));
    }
    let (colour_type, depth) = reader.output_color_type();
    let row_bytes = reader.output_line_size(size.width() as u32).unwrap_or(usize::MAX);

    // An interlaced image has no row whole until its last pass.
    let buffer_bytes =
        row_bytes.saturating_mul(if interlaced { size.height() as usize } else { 1 });
    if buffer_bytes > memory {
        return Err(if row_bytes > memory {
            too_large(&one_row, row_bytes)
        } else {
            too_large("it is interlaced, so decoding it", buffer_bytes)
                .with_remedy(Remedy::RemoveInterlacing)
        });
    }
    let mut pixels = vec![0; buffer_bytes];
    if interlaced {
        reader.next_frame(&mut pixels).map_err(unreadable)?;
    }
    let transparent = reader.info().trns.as_ref().and_then(|grey| grey.last().map(|low| low & 1));
    let mut row = None;
    let mut at = 0;
    let mut fetch = |y, part: &mut [u8]| {
        if row != Some(y) {
            row = Some(y);
            at = if interlaced { y * row_bytes } else { 0 };
            if !interlaced && reader.read_row(&mut pixels).map_err(unreadable)?.is_none() {
                return Err(Error::invalid(format!("the image ends before row {}", y + 1)));
            }
        }
        part.copy_from_slice(&pixels[at..][..part.len()]);
        at += part.len();
        if bitmap && transparent == Some(1) {
            part.iter_mut().for_each(|bits| *bits = !*bits);
        }
        Ok(())
    };
    let samples = Samples::Decoded(&mut fetch);
    let board = if bitmap {
        raster::read_bits(size, source.workspace, samples)?
    } else {
        let format = Pixels::new(colour_type.samples(), (depth as usize).div_ceil(8));
        format.read(size, &mut colours, source.workspace, samples)?
    };
    reader.finish().map_err(unreadable)?;

    let mut facts = text::facts(reader.info(), size)?;
    warn_of_frames(reader.info(), &mut facts);
    if !bitmap {
        colours.review(&board, source, &mut facts)?;
    } else if transparent.is_some() {
        facts.warnings.extend(image::enlargement(&board));
    } else if !text::is_board(reader.info()) {
        image::warn_of_bitmap(&board, source, &mut facts);
    }
    Ok(Contents::of_board(board, facts))
}

/// The decoder spreads greys of fewer bits over a byte.
fn colours_of(info: &png::Info<'_>, source: &Source<'_>) -> Result<Colours> {
    let stored = (u32::MAX >> (32 - info.bit_depth as u32)) as u16;
    let brightest = stored.max(255);
    let is_grey = info.color_type == ColorType::Grayscale;
    Colours::new(source.alive, brightest, if is_grey { stored } else { brightest })
}

/// The image that is read is an animation's first frame, or one that stands in for all of them.
fn warn_of_frames(info: &png::Info<'_>, facts: &mut Facts) {
    if let Some(frames @ 2..) = info.animation_control.map(|animation| animation.num_frames) {
        let cause =
            format!("it is an animation of {frames} frames, and only its first image is read");
        facts.warn(WarningKind::Ignored, cause);
    }
}

fn unreadable(error: DecodingError) -> Error {
    match error {
        DecodingError::IoError(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
            Error::invalid("the file is cut short")
        }
        DecodingError::IoError(error) => Error::io("cannot read it", error),
        DecodingError::LimitsExceeded => {
            Error::too_large("one row and its text take more than a quarter of the memory budget")
                .with_remedy(Remedy::RaiseMemory)
        }
        other => Error::invalid(format!("the PNG is damaged: {other}")),
    }
}

/// A reader that refuses to seek. The decoder requires `Seek`, but never calls it.
struct NoSeek<R>(R);

impl<R: Read> Read for NoSeek<R> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.0.read(bytes)
    }
}

impl<R: BufRead> BufRead for NoSeek<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.0.fill_buf()
    }

    fn consume(&mut self, count: usize) {
        self.0.consume(count);
    }
}

impl<R> Seek for NoSeek<R> {
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
