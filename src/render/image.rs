//! Pictures as PNG, and animations as GIF.

use std::io::Write;

use super::Picture;
use crate::board::Rect;
use crate::error::{Error, Result};
use crate::format::png::unwritable;
use crate::universe::Universe;

/// The longest side of an animation's frame.
const FRAME_SIDE: u32 = 640;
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
        let stop = (shade / 85).min(2);
        let blend = shade as f64 / 85.0 - stop as f64;
        [0, 1, 2].map(|channel| {
            let from = STOPS[stop][channel];
            (from + (STOPS[stop + 1][channel] - from) * blend) as u8
        })
    };
    (0..256).flat_map(colour).collect()
}

/// An image whose pixels are indices into the palette.
struct Pixels {
    width: u16,
    height: u16,
    shades: Vec<u8>,
}

impl Picture {
    /// Writes the picture as a PNG in colour. A small region is enlarged, up to 24 pixels a cell.
    pub fn write_png(&self, out: impl Write) -> Result<()> {
        let Pixels { width, height, shades } = self.pixels();
        let mut encoder = png::Encoder::new(out, width.into(), height.into());
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(palette());
        let mut writer = encoder.write_header().map_err(unwritable)?;
        writer.write_image_data(&shades).map_err(unwritable)?;
        writer.finish().map_err(unwritable)
    }

    fn pixels(&self) -> Pixels {
        let zoom = self.room.min(GREATEST_ZOOM);
        let width = self.width * zoom;
        let height = self.height * zoom;
        let grid = usize::from(zoom >= GRIDDED);
        let mut shades = vec![0; width * height];
        for (y, lines) in shades.chunks_exact_mut(width * zoom).enumerate() {
            // The first line and column of a square stay dark where there is a grid.
            for line in lines.chunks_exact_mut(width).skip(grid) {
                for (x, pixels) in line.chunks_exact_mut(zoom).enumerate() {
                    pixels[grid..].fill(self.shade(x, y));
                }
            }
        }
        Pixels { width: width as u16, height: height as u16, shades }
    }
}

/// A looping GIF of one region.
pub(crate) struct Gif<W: Write> {
    encoder: gif::Encoder<W>,
    region: Rect,
}

impl<W: Write> Gif<W> {
    pub fn new(out: W, region: Rect) -> Result<Self> {
        let Pixels { width, height, .. } = frame(&Universe::unbounded(), region)?;
        let mut encoder = gif::Encoder::new(out, width, height, &palette()).map_err(failure)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(failure)?;
        Ok(Self { encoder, region })
    }

    pub fn add_frame(&mut self, universe: &Universe) -> Result<()> {
        let Pixels { width, height, shades } = frame(universe, self.region)?;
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

fn frame(universe: &Universe, region: Rect) -> Result<Pixels> {
    Ok(Picture::new(universe, region, FRAME_SIDE, FRAME_SIDE)?.pixels())
}

fn failure(error: gif::EncodingError) -> Error {
    match error {
        gif::EncodingError::Io(error) => error.into(),
        other => Error::invalid(other),
    }
}
