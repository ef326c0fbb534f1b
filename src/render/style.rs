//! The choices of how a picture looks.

use super::Color;

/// How a [`Picture`](crate::Picture) or an [`Animation`](crate::Animation) looks.
///
/// By default, cells are pale yellow on night blue, and as large as fit. If only one of the two
/// colours is set, and the other would be hard to see with it, that one becomes black or white.
///
/// ```
/// use lifegrid::{Picture, Style, Universe};
///
/// let gun = Universe::load("data/gosper-gun.rle")?;
/// let style = Style::new().cell_size(10).grid(true).live_color("black".parse()?);
/// let picture = Picture::with_style(&gun, "0,0,36x9".parse()?, 512, 512, &style)?;
/// let mut png = Vec::new();
/// picture.write_png(&mut png)?;
/// assert!(png.starts_with(b"\x89PNG"));
/// # Ok::<(), lifegrid::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Style {
    pub(super) cell_size: Option<u32>,
    pub(super) grid: Option<bool>,
    pub(super) grid_color: Option<Color>,
    pub(super) live_color: Option<Color>,
    pub(super) dead_color: Option<Color>,
}

impl Style {
    /// The default look.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes each cell exactly this many pixels wide and high, counting its grid line. The picture
    /// is refused if it has over 65,535 pixels a side, or needs over a quarter of the memory budget.
    #[must_use]
    pub fn cell_size(self, pixels: u32) -> Self {
        Self { cell_size: Some(pixels), ..self }
    }

    /// Draws lines between all cells, or lets the cells touch. By default, cells of 5 pixels or
    /// more have gaps in the dead colour. Cells of 1 pixel have no room for lines, and get a warning.
    #[must_use]
    pub fn grid(self, is_drawn: bool) -> Self {
        Self { grid: Some(is_drawn), ..self }
    }

    /// Draws the [`grid`](Self::grid), and in this colour instead of one that suits the cells.
    #[must_use]
    pub fn grid_color(self, color: Color) -> Self {
        Self { grid_color: Some(color), ..self.grid(true) }
    }

    /// Sets the colour of a live cell, and of the fullest square of a shrunken picture.
    #[must_use]
    pub fn live_color(self, color: Color) -> Self {
        Self { live_color: Some(color), ..self }
    }

    /// What stands for it in a checkpoint's hash of a run's options.
    pub(crate) fn key(&self) -> u64 {
        let colors = crc32fast::hash(self.palette().as_flattened());
        let grid = self.grid.map_or(2, u64::from);
        u64::from(colors) << 32 ^ u64::from(self.cell_size.unwrap_or(0)) << 2 ^ grid
    }

    /// The red, green and blue of each of the 256 [shades](crate::Picture::shade).
    pub fn palette(&self) -> Vec<[u8; 3]> {
        super::palette::of(self).as_chunks().0.to_vec()
    }

    /// Sets the colour of a dead cell.
    #[must_use]
    pub fn dead_color(self, color: Color) -> Self {
        Self { dead_color: Some(color), ..self }
    }
}
