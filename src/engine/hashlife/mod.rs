//! HashLife: a quadtree that remembers the future of each of its squares.
//!
//! A pattern that repeats itself in space or time has few different squares, so a step can cover
//! more generations than it visits nodes. While the engine runs, the cells are held as a [`Hashed`]
//! working form. Its [`solver`] finds the results, and [`collect`] keeps them within the budget.

mod collect;
mod hashed;
mod results;
mod solver;
#[cfg(test)]
mod tests;

pub(super) use self::hashed::FIRST_STEP;
use self::hashed::Hashed;
pub(super) use self::solver::Work;
use super::choose::{Cost, Survey, costs};
use super::stepper::{Stepper, WorkingForm};
use super::{Context, Engine};
use crate::cells::Cells;
use crate::error::Result;
use crate::kernel::Count;
use crate::rule::Rule;

#[derive(Default)]
pub(super) struct HashLife(Option<Hashed>);

impl Stepper for HashLife {
    fn engine(&self) -> Engine {
        Engine::HashLife
    }

    /// It takes the empty node for its own result.
    fn accepts(&self, cells: &Cells, rule: &Rule) -> bool {
        cells.shape().is_none() && rule.is_plain() && !rule.fills_emptiness()
    }

    fn cost(&self, survey: &Survey, context: &Context) -> Option<Cost> {
        Some(costs::hashlife(survey, survey.activity?, context))
    }

    fn time_spent_learning(&self) -> Option<f64> {
        Some(self.0.as_ref().map_or(0.0, |hashed| hashed.nanoseconds))
    }

    fn advance(
        &mut self,
        cells: &mut Cells,
        generations: u64,
        counts: Option<&mut Vec<Count>>,
        context: &Context,
    ) -> Result<u64> {
        let hashed = match &mut self.0 {
            Some(hashed) => hashed,
            None => {
                let hashed = Hashed::new(cells, context)?;
                *cells = Cells::dead(None);
                self.0.insert(hashed)
            }
        };
        hashed.advance(generations, counts, context)
    }

    fn counts_in_passing(&self, _: u64, _: &Context) -> bool {
        false
    }

    fn form(&self) -> Option<&dyn WorkingForm> {
        self.0.as_ref().map(|hashed| hashed as _)
    }

    fn reset(&mut self) {
        self.0 = None;
    }

    fn skips(&self) -> bool {
        true
    }
}
