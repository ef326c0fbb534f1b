//! Squares enlarged to pixels, with the lines between them.

use super::palette::{EMPTY, LINE};
use super::{Picture, Style, zeros};
use crate::error::Result;

/// From this zoom up, squares have gaps between them by default.
const LEAST_ZOOM_FOR_GAPS: usize = 5;
/// A line takes the first row and column of a square's pixels, and must leave some.
pub(super) const LEAST_ZOOM_FOR_LINES: usize = 2;
/// The border also takes the last row and column of the picture, so that its size stays a
/// multiple of the zoom. Below this zoom, that would leave too little of the last squares.
const LEAST_ZOOM_FOR_BORDER: usize = 4;

impl Picture {
    /// The shade of each pixel, row by row.
    pub(super) fn pixels(&self) -> Result<Vec<u8>> {
        let zoom = self.geometry.zoom;
        let width = self.geometry.width();
        let line = line_shade(&self.style, zoom);
        let has_border = line == Some(LINE) && zoom >= LEAST_ZOOM_FOR_BORDER;
        let mut pixels = zeros(width * self.geometry.height())?;
        if zoom == 1 {
            pixels.copy_from_slice(&self.shades);
            return Ok(pixels);
        }
        let rows = self.shades.chunks_exact(self.geometry.columns());
        for (band, shades) in pixels.chunks_exact_mut(width * zoom).zip(rows) {
            for (square, &shade) in band.chunks_exact_mut(zoom).zip(shades) {
                square.fill(shade);
                square[0] = line.unwrap_or(shade);
            }
            if has_border {
                band[width - 1] = LINE;
            }
            for row in 1..zoom {
                band.copy_within(..width, row * width);
            }
            if let Some(line) = line {
                band[..width].fill(line);
            }
        }
        if has_border {
            pixels[width * (self.geometry.height() - 1)..].fill(LINE);
        }
        Ok(pixels)
    }
}

/// The shade between squares, unless they touch.
fn line_shade(style: &Style, zoom: usize) -> Option<u8> {
    match style.grid {
        None if zoom >= LEAST_ZOOM_FOR_GAPS => Some(EMPTY),
        Some(true) if zoom >= LEAST_ZOOM_FOR_LINES => Some(LINE),
        _ => None,
    }
}
