//! Pictures for people: small patterns enlarged, and huge boards shrunk to a map of density.

mod action;
mod color;
mod density;
mod geometry;
mod gif;
mod palette;
mod pixels;
mod png;
mod style;
mod terminal;

pub use self::color::Color;
use self::geometry::{Geometry, Limits};
pub(crate) use self::gif::{Frames, Gif};
use self::pixels::LEAST_ZOOM_FOR_LINES;
pub use self::style::Style;
use crate::error::{Error, Remedy, Result, Warning, WarningKind, bytes};
use crate::geometry::Rect;
use crate::system::Activity;
use crate::universe::Universe;

/// A region of a universe, drawn to fit a given width and height.
///
/// A region that is too large is shrunk to squares of [`scale`](Self::scale) cells, of which the
/// fullest has the live colour. For an exact image with one pixel a cell, save a
/// [`Format::Png`](crate::Format::Png) instead.
///
/// ```
/// use lifegrid::{Picture, Universe};
///
/// let glider = Universe::from_cells(&[(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])?;
/// let picture = Picture::new(&glider, "0,0,3x3".parse()?, 80, 50)?;
/// assert_eq!(picture.to_lines(), [" ▀▄", "▀▀▀"]);
///
/// let mut png = Vec::new();
/// Picture::new(&glider, Picture::default_region(&glider), 512, 512)?.write_png(&mut png)?;
/// assert!(png.starts_with(b"\x89PNG"));
/// # Ok::<(), lifegrid::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Picture {
    geometry: Geometry,
    style: Style,
    /// Row by row. Only an empty square has shade 0.
    shades: Vec<u8>,
}

impl Picture {
    /// The side that the command fits a PNG to.
    #[doc(hidden)]
    pub const SIDE: u32 = 1024;

    /// Shrinks `region` as little as it takes to fit in `width` by `height`. A side of more than
    /// 8192 counts as that.
    pub fn new(universe: &Universe, region: Rect, width: u32, height: u32) -> Result<Self> {
        Self::with_style(universe, region, width, height, &Style::new())
    }

    /// Like [`new`](Self::new), for a PNG in another [`Style`]. If that has a cell size, nothing is
    /// shrunk, and `width` and `height` set no limit.
    pub fn with_style(
        universe: &Universe,
        region: Rect,
        width: u32,
        height: u32,
        style: &Style,
    ) -> Result<Self> {
        Self::draw(universe, geometry_of(universe, region, [width, height], style)?, style)
    }

    /// The refusal or the [warnings](Self::warnings) that such a picture would get, without reading any cell.
    pub(crate) fn check(
        universe: &Universe,
        region: Rect,
        fit: [u32; 2],
        style: &Style,
    ) -> Result<Vec<Warning>> {
        Ok(style_warnings(style, geometry_of(universe, region, fit, style)?))
    }

    fn draw(universe: &Universe, geometry: Geometry, style: &Style) -> Result<Self> {
        let shades = universe
            .workspace
            .reporter
            .during(Activity::Drawing, || density::shades(universe, geometry))?;
        Ok(Self { geometry, style: style.clone(), shades })
    }

    /// What to show when no region is asked for: the board, or the live cells with a margin if
    /// there is no board or they would be lost on it.
    pub fn default_region(universe: &Universe) -> Rect {
        Self::region_around(universe.bounding_box(), universe.size().map(|size| size.rect()))
    }

    /// The default region for `live` cells on any `board`.
    pub(crate) fn region_around(live: Option<Rect>, board: Option<Rect>) -> Rect {
        let is_lost = |board: Rect, live: Rect| {
            board.width.max(board.height) > 256.max(live.width.max(live.height).saturating_mul(8))
        };
        match (board, live.map(with_margin)) {
            (Some(board), Some(live)) if is_lost(board, live) => live,
            (board, live) => board.or(live).unwrap_or(with_margin(Rect::of_cell(0, 0))),
        }
    }

    /// How many cells wide and high one square of the picture is.
    pub fn scale(&self) -> u64 {
        self.geometry.scale
    }

    /// The parts of its style that will not show in the PNG.
    ///
    /// ```
    /// use lifegrid::{Picture, Remedy, Style, Universe};
    ///
    /// let gun = Universe::load("data/gosper-gun.rle")?;
    /// let map = Picture::with_style(&gun, "0,0,36x9".parse()?, 9, 9, &Style::new().grid(true))?;
    /// assert!(map.warnings()[0].remedies().contains(&Remedy::ShrinkRegion));
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn warnings(&self) -> Vec<Warning> {
        style_warnings(&self.style, self.geometry)
    }

    /// The shade of a square, for those who draw it themselves in a [palette](Style::palette). Only
    /// squares that are empty, or outside the picture, have 0.
    ///
    /// ```
    /// use lifegrid::{Picture, Style, Universe};
    ///
    /// let picture = Picture::new(&Universe::from_cells(&[(1, 0)])?, "0,0,2x1".parse()?, 2, 1)?;
    /// let palette = Style::new().live_color("red".parse()?).palette();
    /// assert_eq!(picture.shade(0, 0), 0);
    /// assert_eq!(palette[usize::from(picture.shade(1, 0))], [255, 0, 0]);
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn shade(&self, column: usize, row: usize) -> u8 {
        let columns = self.geometry.columns();
        let is_inside = column < columns && row < self.geometry.rows();
        if is_inside { self.shades[row * columns + column] } else { 0 }
    }
}

fn geometry_of(
    universe: &Universe,
    region: Rect,
    fit: [u32; 2],
    style: &Style,
) -> Result<Geometry> {
    universe.ranks().refuse("pictures")?;
    Geometry::new(region, style, Limits { fit, budget: universe.workspace.budget() })
}

fn style_warnings(style: &Style, geometry: Geometry) -> Vec<Warning> {
    let mut warnings = Vec::new();
    if style.grid == Some(true) && geometry.zoom < LEAST_ZOOM_FOR_LINES {
        let cause = "the cells are too small for a grid, so none is drawn";
        let larger = Remedy::RaiseCellSize { pixels: LEAST_ZOOM_FOR_LINES as u32 };
        let mut warning = Warning::new(WarningKind::Ignored, cause).with_remedy(larger);
        if style.cell_size.is_none() {
            warning = warning.with_remedy(Remedy::ShrinkRegion);
        }
        warnings.push(warning);
    }
    if style.live_color.is_some() && style.live_color == style.dead_color {
        let cause = "live and dead cells have the same colour, so the pattern cannot be seen";
        warnings.push(Warning::new(WarningKind::Ambiguous, cause));
    }
    warnings
}

/// A buffer whose size the user has chosen, so that a refusal must not end the process.
fn zeros(length: usize) -> Result<Vec<u8>> {
    bytemuck::try_zeroed_vec(length).map_err(|()| {
        Error::too_large(format!("cannot get {} of memory for the picture", bytes(length as u64)))
    })
}

fn with_margin(Rect { x, y, width, height }: Rect) -> Rect {
    Rect { x: x - 2, y: y - 2, width: width + 4, height: height + 4 }
}
