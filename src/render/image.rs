//! Pictures as PNG, and animations as GIF.

use std::io::Write;

use super::Picture;
use crate::board::{Cells, Rect};
use crate::error::{Error, Result};
use crate::format::png::unwritable;

/// The longest side of a picture, and of an animation's frame.
const PICTURE_SIDE: u64 = 1024;
const FRAME_SIDE: u64 = 640;
const GREATEST_ZOOM: usize = 24;
/// From this zoom up, cells have a line between them.
const GRIDDED: usize = 5;
/// In hundredths of a second.
const FRAME_TIME: u16 = 6;

/// Night blue through teal to pale yellow.
fn palette() -> Vec<u8> {
    const STOPS: [[f64; 3]; 4] =
        [[13.0, 17.0, 30.0], [28.0, 78.0, 128.0], [46.0, 190.0, 170.0], [250.0, 245.0, 190.0]];
    let colour = |shade: usize| {
        let (stop, blend) = ((shade / 85).min(2), shade as f64 / 85.0);
        [0, 1, 2].map(|channel| {
            (STOPS[stop][channel]
                + (STOPS[stop + 1][channel] - STOPS[stop][channel]) * (blend - stop as f64))
                as u8
        })
    };
    (0..256).flat_map(colour).collect()
}

/// The width, height and shades of a region drawn within `side` pixels.
fn pixels(cells: &Cells, region: Rect, side: u64) -> (u16, u16, Vec<u8>) {
    let picture = Picture::new(cells, region, (side, side));
    let zoom = (side as usize / picture.width.max(picture.height)).clamp(1, GREATEST_ZOOM);
    let (width, height) = (picture.width * zoom, picture.height * zoom);
    let pixel = |at: usize| {
        let (x, y) = (at % width, at / width);
        if zoom >= GRIDDED && (x % zoom == 0 || y % zoom == 0) {
            0
        } else {
            picture.shade(x / zoom, y / zoom)
        }
    };
    (width as u16, height as u16, (0..width * height).map(pixel).collect())
}

pub(crate) fn write_png(cells: &Cells, region: Rect, out: &mut dyn Write) -> Result<()> {
    let (width, height, shades) = pixels(cells, region, PICTURE_SIDE);
    let mut encoder = png::Encoder::new(out, width.into(), height.into());
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(palette());
    let mut writer = encoder.write_header().map_err(unwritable)?;
    writer.write_image_data(&shades).and_then(|()| writer.finish()).map_err(unwritable)
}

/// A looping GIF of one region.
pub(crate) struct Animation<W: Write> {
    encoder: gif::Encoder<W>,
    region: Rect,
}

impl<W: Write> Animation<W> {
    pub fn new(out: W, region: Rect) -> Result<Self> {
        let (width, height, _) = pixels(&Cells::Sparse(Default::default()), region, FRAME_SIDE);
        let mut encoder = gif::Encoder::new(out, width, height, &palette()).map_err(failure)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(failure)?;
        Ok(Self { encoder, region })
    }

    pub fn add_frame(&mut self, cells: &Cells) -> Result<()> {
        let (width, height, shades) = pixels(cells, self.region, FRAME_SIDE);
        let frame = gif::Frame {
            width,
            height,
            delay: FRAME_TIME,
            buffer: shades.into(),
            ..gif::Frame::default()
        };
        self.encoder.write_frame(&frame).map_err(failure)
    }

    pub fn finish(self) -> Result<()> {
        Ok(self.encoder.into_inner().map_err(failure)?.flush()?)
    }
}

fn failure(error: gif::EncodingError) -> Error {
    match error {
        gif::EncodingError::Io(error) => error.into(),
        other => Error::invalid(other),
    }
}
