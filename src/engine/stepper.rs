//! The interface that every engine implements.

use std::any::Any;
use std::panic::{RefUnwindSafe, UnwindSafe};

use super::choose::{Cost, Survey};
use super::{Context, Engine};
use crate::cells::{Cells, Workspace};
use crate::error::Result;
use crate::geometry::Rect;
use crate::kernel::Count;
use crate::rule::Rule;

/// One engine, with whatever working memory it keeps from one advance to the next.
///
/// An engine steps the cells where they are, or else takes them into a [`WorkingForm`] of its own
/// and leaves dead ones in their place. Either way they are whole at every return, also after an
/// error. Making a stepper costs nothing: it prepares itself in its first advance.
pub(super) trait Stepper: Send + Sync + UnwindSafe + RefUnwindSafe {
    /// The name by which users ask for it.
    fn engine(&self) -> Engine;

    /// Whether it can ever step these cells under this rule. The answer does not change as they are
    /// stepped.
    fn accepts(&self, cells: &Cells, rule: &Rule) -> bool;

    /// What stepping would cost from now on. `None` if the engine should not be chosen now.
    fn cost(&self, _survey: &Survey, _context: &Context) -> Option<Cost> {
        None
    }

    /// If it may get faster by any factor as it runs, the time that it has taken so far. Its
    /// [`cost`](Self::cost) is then only an upper bound, and it is given trials.
    fn time_spent_learning(&self) -> Option<f64> {
        None
    }

    /// Steps from 1 to `generations`, as many as suits it, and returns how many. It should return
    /// within about a second, since a run can pause only in between. The count after each
    /// generation is pushed onto any `counts`. After an error the cells are as they were.
    fn advance(
        &mut self,
        cells: &mut Cells,
        generations: u64,
        counts: Option<&mut Vec<Count>>,
        context: &Context,
    ) -> Result<u64>;

    /// Whether it should count every generation if counts are wanted `every` so many. If not, it is
    /// stopped wherever one is wanted, and is given `counts` only for the births of a single generation.
    fn counts_in_passing(&self, _every: u64, _context: &Context) -> bool {
        true
    }

    /// Whether it has got past whatever may keep it from running at all, such as a missing device.
    fn has_started(&self) -> bool {
        true
    }

    /// The form in which it holds the cells, if it has taken them.
    fn form(&self) -> Option<&dyn WorkingForm> {
        None
    }

    /// An engine with a copy of that form, if that is quicker than copying the cells out and in.
    fn fork(&self) -> Option<Box<dyn Stepper>> {
        None
    }

    /// Drops any form and frees the working memory.
    fn reset(&mut self) {}

    /// Whether it may leave out cells that it knows will not change.
    fn skips(&self) -> bool {
        false
    }

    /// The most generations for which it reads and writes the board once, if it works in passes.
    fn pass_depth(&self) -> Option<usize> {
        None
    }
}

/// Cells as an engine arranges them for stepping, such as tiles with halos.
pub(super) trait WorkingForm: Any {
    fn population(&self) -> u128;

    /// The smallest rectangle around the live cells.
    fn bounding_box(&self) -> Option<Rect>;

    /// A rectangle around them that need not be the smallest, if that is quicker to find.
    fn extent(&self) -> Option<Rect> {
        self.bounding_box()
    }

    /// The cells within `area` as a plane of that size, unless that would take a copy of them all.
    fn region(&self, _area: Rect, _workspace: &Workspace) -> Option<Result<Cells>> {
        None
    }

    /// Whether another form of the same universe has the same cells, unless that would take copies.
    fn has_same_cells(&self, _other: &dyn WorkingForm) -> Option<bool> {
        None
    }

    /// A copy of all the cells in a layout.
    fn to_cells(&self) -> Result<Cells>;

    /// What the choice of an engine needs to know of the cells, for a survey that has their `extent`.
    fn describe(&self, survey: &mut Survey, context: &Context) -> Result<()> {
        survey.look_at(&self.to_cells()?, context);
        Ok(())
    }
}
