//! Reading a PNG. A pixel is alive unless it is black or wholly transparent.

use std::io::{self, BufRead, Read, Seek, SeekFrom};

use png::{BitDepth, ColorType, Decoder, DecodingError, Limits, Transformations};

use super::{GREATEST_EXPANSION, KEYWORDS, SOFTWARE};
use crate::board::Size;
use crate::error::{Error, Remedy, Result, bytes};
use crate::format::codec::{Contents, Facts, Source};
use crate::format::image::{self, Pixels};
use crate::format::raster::{self, Samples};
use crate::format::scanner::Scanner;
use crate::universe::Notes;

pub(super) fn read(input: &mut Scanner<'_>, source: &Source<'_>) -> Result<Contents> {
    let memory = source.workspace.budget().max(1 << 26) as usize / 4;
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
    let bitmap = is_one_bit && source.alive.is_none();
    let live_grey = live_grey(info, source)?;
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
    let (colours, depth) = reader.output_color_type();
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
    let format = Pixels {
        samples: colours.samples(),
        sample_bytes: (depth as usize).div_ceil(8),
        live_grey,
    };
    let samples = if bitmap { Samples::Bits } else { Samples::FLAGS };
    let hides_white =
        reader.info().trns.as_ref().is_some_and(|grey| grey.last().is_some_and(|low| low & 1 == 1));
    let mut row = None;
    let mut at = 0;
    let board = raster::read(size, samples, source.workspace, |y, cells| {
        if row != Some(y) {
            row = Some(y);
            at = if interlaced { y * row_bytes } else { 0 };
            if !interlaced && reader.read_row(&mut pixels).map_err(unreadable)?.is_none() {
                return Err(Error::invalid(format!("the image ends before row {}", y + 1)));
            }
        }
        match (bitmap, hides_white) {
            (true, true) => cells.fill(0),
            (true, false) => cells.copy_from_slice(&pixels[at..][..cells.len()]),
            (false, _) => format.to_cells(&pixels[at..], cells),
        }
        at += cells.len() * format.bytes();
        Ok(())
    })?;
    reader.finish().map_err(unreadable)?;

    let mut facts = Facts { notes: notes(reader.info())?, ..Facts::default() };
    let mut texts = reader.info().uncompressed_latin1_text.iter();
    let is_own = bitmap && texts.any(|chunk| (&*chunk.keyword, &*chunk.text) == SOFTWARE);
    if !is_own && source.alive.is_none() {
        image::warn_of_ink(&board, format.has_alpha(), &mut facts);
    }
    Ok(Contents::of_board(board, facts))
}

/// The grey that the caller has named, as the decoder gives it. That spreads greys of fewer bits
/// over a byte, and they may be named either way.
fn live_grey(info: &png::Info<'_>, source: &Source<'_>) -> Result<Option<u16>> {
    let stored = (u32::MAX >> (32 - info.bit_depth as u32)) as u16;
    let is_spread = info.color_type == ColorType::Grayscale && stored < 255;
    let grey = image::live_grey(source.alive, stored.max(255))?;
    Ok(grey.map(|grey| if is_spread && grey <= stored { grey * (255 / stored) } else { grey }))
}

fn notes(info: &png::Info<'_>) -> Result<Notes> {
    let latin = info
        .uncompressed_latin1_text
        .iter()
        .map(|chunk| (&chunk.keyword, Some(chunk.text.clone())));
    let unicode = info
        .utf8_text
        .iter()
        .filter(|chunk| !chunk.compressed)
        .map(|chunk| (&chunk.keyword, chunk.get_text().ok()));
    let mut notes = Notes::default();
    for (keyword, text) in latin.chain(unicode) {
        let Some(&(kind, _)) = KEYWORDS.iter().find(|(_, known)| known == keyword) else {
            continue;
        };
        let Some(text) = text else { continue };
        for line in text.split('\n') {
            notes.add(kind, line.as_bytes())?;
        }
    }
    Ok(notes)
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
