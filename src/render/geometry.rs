//! How many cells make a square of a picture, and how many pixels.

use super::Style;
use crate::error::{Error, Remedy, Result, bytes};
use crate::geometry::Rect;

/// This is the limit of a GIF, and of many viewers of PNGs.
const LONGEST_SIDE: u16 = u16::MAX;
/// The limits on the side and the zoom of a picture that has no cell size.
const LONGEST_FITTED_SIDE: u32 = 8192;
const GREATEST_FITTED_ZOOM: usize = 24;

/// What a picture must keep within.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// The width and height that it is fitted to, if its style has no cell size.
    pub fit: [u32; 2],
    /// The universe's memory budget.
    pub budget: u64,
}

/// Its sides in pixels fit in 16 bits, and it is within the [`Limits`] that it was made for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Geometry {
    pub region: Rect,
    /// The side of a square in cells.
    pub scale: u64,
    /// The side of a square in pixels.
    pub zoom: usize,
}

impl Geometry {
    pub fn new(region: Rect, style: &Style, limits: Limits) -> Result<Self> {
        if region.width == 0 || region.height == 0 || limits.fit.contains(&0) {
            return Err(Error::invalid("a picture and its region cannot have a side of 0"));
        }
        match style.cell_size {
            None => Ok(Self::fitted(region, limits.fit)),
            Some(0) => Err(Error::invalid("a cell cannot be 0 pixels wide")),
            Some(pixels) => match limits.refusal(region, pixels) {
                None => Ok(Self { region, scale: 1, zoom: pixels as usize }),
                Some(error) => Err(error
                    .with_remedy(limits.smaller_cells(region, pixels))
                    .with_remedy(Remedy::ShrinkRegion)),
            },
        }
    }

    pub fn fitted(region: Rect, fit: [u32; 2]) -> Self {
        let [across, down] = fit.map(|side| u64::from(side.min(LONGEST_FITTED_SIDE)));
        let scale = region.width.div_ceil(across).max(region.height.div_ceil(down));
        let shrunk = Self { region, scale, zoom: 1 };
        let room = (across as usize / shrunk.columns()).min(down as usize / shrunk.rows());
        Self { zoom: room.min(GREATEST_FITTED_ZOOM), ..shrunk }
    }

    /// The width in squares.
    pub fn columns(self) -> usize {
        self.region.width.div_ceil(self.scale) as usize
    }

    pub fn rows(self) -> usize {
        self.region.height.div_ceil(self.scale) as usize
    }

    /// The width in pixels.
    pub fn width(self) -> usize {
        self.columns() * self.zoom
    }

    pub fn height(self) -> usize {
        self.rows() * self.zoom
    }
}

impl Limits {
    /// Why `region` cannot be drawn with cells of so many `pixels`, if it cannot.
    fn refusal(self, region: Rect, pixels: u32) -> Option<Error> {
        let [width, height] =
            [region.width, region.height].map(|side| u128::from(side) * u128::from(pixels));
        let cells = format!("{}x{} cells", region.width, region.height);
        let subject = format!("the picture of {cells} would be {width}x{height} pixels");
        if width.max(height) > LONGEST_SIDE.into() {
            return Some(Error::invalid(format!(
                "{subject}, but a side has at most {LONGEST_SIDE}"
            )));
        }
        // There is a byte for each cell and each pixel, and the encoder takes less than the pixels.
        let needed = u128::from(region.width * region.height) + 2 * width * height;
        // A board in memory leaves a quarter of the budget.
        (needed > u128::from(self.budget / 4)).then(|| {
            let needed = bytes(needed);
            let cause = format!("{subject} and take {needed}, over a quarter of the memory budget");
            Error::too_large(cause).with_remedy(Remedy::RaiseMemory)
        })
    }

    /// The largest cell size that will do, which is below the `refused` one.
    fn smaller_cells(self, region: Rect, mut refused: u32) -> Remedy {
        let mut pixels = 0;
        while refused - pixels > 1 {
            let middle = pixels.midpoint(refused);
            match self.refusal(region, middle) {
                Some(_) => refused = middle,
                None => pixels = middle,
            }
        }
        if pixels == 0 { Remedy::OmitCellSize } else { Remedy::LowerCellSize { pixels } }
    }
}
