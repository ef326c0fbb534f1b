//! The dense engine, which steps every cell of a packed board.
//!
//! A *pass* takes the whole board through up to 128 generations, reading and writing it once. Each
//! thread takes a *stripe* of whole rows, with a halo of one row a generation above and below. The
//! width is cut into *panels*, and the stripe's rows stream through one ring for each panel.

mod band;
mod constraints;
mod panel;
mod passes;
mod plan;
mod rim;
mod stripe;

pub(super) use self::band::BandPasses;
pub(super) use self::passes::{Passes, even_depth, is_deep_enough};
use super::stepper::{Estimate, Stepper, Stretch};
use super::{Context, Engine, bounding};
use crate::board::{Board, Cells, Rect};
use crate::error::Result;

/// Starting a row takes about as long as stepping this many of its cells.
const ROW_CELLS: f64 = 1000.0;
/// On the unbounded plane the board around the pattern has margins of about this many cells, and
/// moving to a new board again and again multiplies the time by this factor.
const MARGIN_CELLS: f64 = 200.0;
const UNBOUNDED_FACTOR: f64 = 2.0;
/// An estimate is valid for a multiple of this many generations, which is whole passes and whole
/// steps of tiles.
const REVIEW_GENERATIONS: u64 = 384;
/// It is valid for about this many cell updates, a hundred times what another engine's may cost.
const REVIEW_CELLS: f64 = 1e10;

#[derive(Default)]
pub(super) struct Stripes {
    /// Those over a bounded board are kept from one advance to the next.
    passes: Option<Passes>,
}

impl Stripes {
    fn advance_board(
        &mut self,
        board: &mut Board,
        generations: u64,
        census: Option<&mut Vec<u64>>,
        context: &Context,
    ) -> Result<u64> {
        let passes = match self.passes.take().filter(|passes| passes.suits(generations, context)) {
            Some(passes) => passes,
            None => Passes::new(board, generations, context)?,
        };
        self.passes.insert(passes).advance(board, generations, census, context)
    }
}

impl Stepper for Stripes {
    fn engine(&self) -> Engine {
        Engine::Stripes
    }

    fn estimate(&self, cells: &Cells, _: Stretch, context: &Context) -> Estimate {
        let Rect { width, height, .. } = cells.extent().unwrap_or_default();
        let width = width as f64;
        let height = height as f64;
        let is_packed = cells.held_as::<Board>().is_some();
        let bytes = (width + 4.0 * MARGIN_CELLS) * (height + 4.0 * MARGIN_CELLS) / 8.0;
        let fits = is_packed || bytes <= context.workspace.budget() as f64 / 3.0;
        if cells.shape().is_none() {
            let cost =
                UNBOUNDED_FACTOR * (width + MARGIN_CELLS + ROW_CELLS) * (height + MARGIN_CELLS);
            // The board grows with its pattern, which can soon make it the wrong choice.
            let valid_for = REVIEW_GENERATIONS;
            return Estimate { cost: fits.then_some(cost), moves_cells: true, valid_for };
        }
        let cost = (width + ROW_CELLS) * height;
        let reviews = ((REVIEW_CELLS / cost) as u64 / REVIEW_GENERATIONS).clamp(1, 256);
        Estimate {
            // A board that may have to go to the disk is packed only as a last resort.
            cost: Some(if fits { cost } else { f64::INFINITY }),
            moves_cells: !is_packed,
            valid_for: reviews * REVIEW_GENERATIONS,
        }
    }

    fn advance(
        &mut self,
        cells: &mut Cells,
        generations: u64,
        mut census: Option<&mut Vec<u64>>,
        context: &Context,
    ) -> Result<u64> {
        if cells.shape().is_some() {
            let board = cells.pack(&context.workspace)?;
            return self.advance_board(board, generations, census, context);
        }
        let mut on_this_board = Self::default();
        bounding::advance_unbounded(cells, generations, context, |board, generations| {
            on_this_board.advance_board(board, generations, census.as_deref_mut(), context)
        })
    }

    fn hand_over(&mut self, _: &mut Cells) {
        self.passes = None;
    }

    fn pass_depth(&self) -> Option<usize> {
        self.passes.as_ref().map(Passes::depth)
    }
}
