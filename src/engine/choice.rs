//! Which engine [`Engine::Auto`](super::Engine::Auto) takes, from estimates of their costs.

use super::Context;
use super::tiles::{Activity, Tiles};
use crate::board::{Rect, Shape};
use crate::kernel::LARGEST_SIDE;
use crate::rule::Circuit;

/// The stripes engine spends about as long on starting a row as on this many of its cells.
const ROW_CELLS: f64 = 1000.0;
/// Making a tile, and joining it to a board again, cost about this many generations of it.
const ENTRY_GENERATIONS: f64 = 400.0;
/// So do waking it and copying it out, for each call that ends on tiles.
const CALL_GENERATIONS: f64 = 100.0;
/// On the unbounded plane stripes need margins, and the cells must keep moving to a new box.
const BOX_MARGINS: f64 = 200.0;
const BOXING: f64 = 2.0;
/// Choices are this many generations apart or a multiple of it: whole passes and whole tile steps.
const REVIEW: u64 = 384;
/// The other engine must promise to be this much faster.
const MARGIN: f64 = 1.2;

/// What the cells look like to each engine.
pub(super) struct Outlook {
    pub shape: Option<Shape>,
    /// The board, or the box that stripes would need on the unbounded plane.
    pub extent: Rect,
    pub activity: Activity,
    /// How many generations the caller asks for at a time.
    pub call: u64,
}

impl Outlook {
    pub fn favours_tiles(&self, on_tiles: bool, context: &Context) -> bool {
        let (Rect { width, height, .. }, Activity { occupied, awake }) =
            (self.extent, self.activity);
        let stripes_fit = (width as f64 + 4.0 * BOX_MARGINS) * (height as f64 + 4.0 * BOX_MARGINS)
            / 8.0
            <= context.workspace.budget() as f64 / 3.0;
        if !stripes_fit && (self.shape.is_none() || on_tiles) {
            return true;
        } else if !on_tiles && !Tiles::fit(occupied, self.shape, context) {
            return false;
        }
        // How many times longer a cell takes in a tile: it has halos, shifts and bookkeeping, and
        // the general circuits run half empty.
        let slower = match context.circuit {
            Circuit::Life => 1.5 + 0.15 * context.backend.words() as f64,
            _ => 4.0,
        };
        let call = self.call as f64;
        let busy = awake
            + occupied
                * if on_tiles {
                    (CALL_GENERATIONS / call).min(3.0)
                } else {
                    ENTRY_GENERATIONS / call
                };
        let tiles = busy * slower * (LARGEST_SIDE * LARGEST_SIDE) as f64;
        let stripes = self.dense_cells();
        if on_tiles { tiles < MARGIN * stripes } else { MARGIN * tiles < stripes }
    }

    /// Generations until the choice is worth making again. A survey takes as long as stepping some
    /// 10^8 cells.
    pub fn review_after(&self, on_tiles: bool) -> u64 {
        // A box grows with its pattern, which can soon make it the wrong choice.
        let longest = if self.shape.is_none() && !on_tiles { 1 } else { 256 };
        REVIEW * ((1e10 / self.dense_cells()) as u64 / REVIEW).clamp(1, longest)
    }

    /// The time that a generation takes on stripes, in cells.
    fn dense_cells(&self) -> f64 {
        let (width, height) = (self.extent.width as f64, self.extent.height as f64);
        match self.shape {
            Some(_) => (width + ROW_CELLS) * height,
            None => BOXING * (width + BOX_MARGINS + ROW_CELLS) * (height + BOX_MARGINS),
        }
    }
}
