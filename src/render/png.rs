//! Pictures as PNG.

use std::io::Write;

use super::{Picture, palette};
use crate::error::Result;
use crate::format::png::{PICTURE, SOFTWARE, unwritable};

impl Picture {
    /// Writes the picture as a PNG in colour. Unless its style has a cell size, a small region is
    /// enlarged, up to 24 pixels a cell.
    pub fn write_png(&self, out: impl Write) -> Result<()> {
        let pixels = self.pixels()?;
        let mut encoder =
            png::Encoder::new(out, self.geometry.width() as u32, self.geometry.height() as u32);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(palette::of(&self.style));
        encoder.add_text_chunk(SOFTWARE.into(), PICTURE.into()).map_err(unwritable)?;
        let mut writer = encoder.write_header().map_err(unwritable)?;
        writer.write_image_data(&pixels).map_err(unwritable)?;
        writer.finish().map_err(unwritable)
    }
}
