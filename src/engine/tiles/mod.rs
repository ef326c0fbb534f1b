//! The sparse engine: small tiles that cost nothing while they sleep.
//!
//! While it runs, the cells are held as a [`Tiled`] working form: a [`grid`] of the tiles that
//! exist, and the list of those that are awake.

mod axis;
mod convert;
mod grid;
mod sample;
mod tiled;
mod worker;

pub(super) use self::sample::Activity;
use self::tiled::Tiled;
use super::choose::{Cost, Kept, Survey, costs};
use super::stepper::{Stepper, WorkingForm};
use super::{Context, Engine};
use crate::cells::Cells;
use crate::error::Result;
use crate::kernel::{Count, HALO};
use crate::rule::Rule;

#[derive(Default)]
pub(super) struct Tiles(Option<Tiled>);

impl Stepper for Tiles {
    fn engine(&self) -> Engine {
        Engine::Tiles
    }

    /// Twisted edges do not line up with tiles, and a board must be as thick as a halo.
    fn accepts(&self, cells: &Cells, rule: &Rule) -> bool {
        let suits = cells.shape().is_none_or(|shape| {
            shape.topology.is_flat() && shape.size.width().min(shape.size.height()) >= HALO as u64
        });
        suits && rule.is_plain() && !matches!(cells, Cells::Band(_))
    }

    fn cost(&self, survey: &Survey, context: &Context) -> Option<Cost> {
        let activity = survey.activity?;
        // Blocks get a try in any case, since no other layout is smaller than tiles for them.
        let fits = matches!(survey.kept, Kept::Blocks | Kept::Tiles)
            || Tiled::fits(activity.occupied, survey.shape, context);
        fits.then(|| costs::tiles(survey, activity, context))
    }

    fn advance(
        &mut self,
        cells: &mut Cells,
        generations: u64,
        counts: Option<&mut Vec<Count>>,
        context: &Context,
    ) -> Result<u64> {
        let tiled = match &mut self.0 {
            Some(tiled) => tiled,
            None => {
                let tiled = Tiled::new(cells, context)?;
                *cells = Cells::dead(cells.shape());
                self.0.insert(tiled)
            }
        };
        tiled.advance(generations, counts, context)
    }

    fn form(&self) -> Option<&dyn WorkingForm> {
        self.0.as_ref().map(|tiled| tiled as _)
    }

    fn fork(&self) -> Option<Box<dyn Stepper>> {
        Some(Box::new(Self(Some(self.0.as_ref()?.fork()))))
    }

    fn reset(&mut self) {
        self.0 = None;
    }

    fn skips(&self) -> bool {
        true
    }
}
