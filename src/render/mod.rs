//! Pictures for people: small patterns enlarged, and huge boards shrunk to a map of density.

mod image;
mod terminal;

pub(crate) use self::image::{Animation, write_png};
pub(crate) use self::terminal::draw;
use crate::board::{Cells, Rect, bits};

/// A region in shades, one for each square of `scale` cells. Only an empty square has shade 0.
pub(crate) struct Picture {
    width: usize,
    height: usize,
    scale: u64,
    shades: Vec<u8>,
}

/// The faintest shade of a square with any life in it.
const FAINTEST: f64 = 70.0;

impl Picture {
    /// Shrinks `region` as little as it takes to fit in `width` by `height`.
    pub fn new(cells: &Cells, region: Rect, (width, height): (u64, u64)) -> Self {
        let scale = region.width.div_ceil(width).max(region.height.div_ceil(height)).max(1);
        let (width, height) =
            (region.width.div_ceil(scale) as usize, region.height.div_ceil(scale) as usize);
        let mut counts = vec![0u64; width * height];
        let visited = cells.live_words(|x, y, mut word| {
            if !(region.y..region.bottom()).contains(&y) {
                return Ok(());
            }
            let row = &mut counts[(y.abs_diff(region.y) / scale) as usize * width..][..width];
            let below = |edge: i64| bits::low_bits(edge.saturating_sub(x).clamp(0, 64) as usize);
            word &= below(region.right()) & !below(region.x);
            while word != 0 {
                let offset = (x + i64::from(word.trailing_zeros())).abs_diff(region.x);
                let square = word
                    & bits::low_bits(
                        (scale - offset % scale).min(64) as usize + word.trailing_zeros() as usize,
                    );
                row[(offset / scale) as usize] += u64::from(square.count_ones());
                word ^= square;
            }
            Ok(())
        });
        debug_assert!(visited.is_ok(), "only a visitor can fail");
        let fullest = counts.iter().copied().fold(1, u64::max) as f64;
        let shade = |count| {
            if count == 0 {
                0
            } else {
                (FAINTEST + (255.0 - FAINTEST) * count as f64 / fullest) as u8
            }
        };
        Self { width, height, scale, shades: counts.into_iter().map(shade).collect() }
    }

    pub fn scale(&self) -> u64 {
        self.scale
    }

    fn shade(&self, x: usize, y: usize) -> u8 {
        self.shades.get(y * self.width + x).copied().unwrap_or(0)
    }
}

/// What to show when no region is asked for: the board, or the live cells with a margin if there
/// is no board or they would be lost on it.
pub(crate) fn default_region(cells: &Cells) -> Rect {
    let live = cells.bounding_box().map(with_margin);
    let lost = |board: Rect, live: Rect| {
        board.width.max(board.height) > 256.max(live.width.max(live.height).saturating_mul(8))
    };
    match (cells.shape().map(|shape| shape.size.rect()), live) {
        (Some(board), Some(live)) if lost(board, live) => live,
        (board, _) => board.or(live).unwrap_or_else(|| with_margin(cells.matrix())),
    }
}

fn with_margin(Rect { x, y, width, height }: Rect) -> Rect {
    Rect { x: x - 2, y: y - 2, width: width + 4, height: height + 4 }
}
