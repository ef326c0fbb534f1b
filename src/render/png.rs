//! Pictures as PNG.

use std::fs::File;
use std::io::{BufReader, Write};
use std::path::Path;

use super::{Picture, palette};
use crate::error::Result;
use crate::format::png::{PICTURE, SOFTWARE, unwritable};
use crate::geometry::Rect;

/// The text chunk that says which cells a picture shows.
const REGION: &str = "Region";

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
        encoder
            .add_text_chunk(REGION.into(), self.geometry.region.to_string())
            .map_err(unwritable)?;
        let mut writer = encoder.write_header().map_err(unwritable)?;
        writer.write_image_data(&pixels).map_err(unwritable)?;
        writer.finish().map_err(unwritable)
    }

    /// The region of the picture in a file, if it is one.
    pub(crate) fn region_in(path: &Path) -> Option<Rect> {
        let file = path.is_file().then(|| File::open(path))?.ok()?;
        let reader = png::Decoder::new(BufReader::new(file)).read_info().ok()?;
        let chunk =
            reader.info().uncompressed_latin1_text.iter().find(|it| it.keyword == REGION)?;
        chunk.text.parse().ok()
    }
}
