//! A board that fits in the cache, and stays [folded](Folded) from one advance to the next.

use std::sync::OnceLock;

use crate::cells::{Board, Cells, Layout};
use crate::engine::Context;
use crate::engine::choose::costs::LEAST_UPDATES;
use crate::engine::choose::{Kept, Survey};
use crate::engine::stepper::WorkingForm;
use crate::error::Result;
use crate::geometry::Rect;
use crate::kernel::{Count, Folded, Folding, Selection};

/// An advance returns after about this many cell updates, so that it can be cancelled.
const UPDATES_PER_ADVANCE: f64 = 5e8;

pub(super) struct WholeBoard {
    folded: Folded,
    all_cells: OnceLock<Selection>,
}

impl WholeBoard {
    pub fn new(board: &Board, folding: Folding, context: &Context) -> Self {
        let mut folded = Folded::new(folding, context.backend);
        folded.load(board.words());
        Self { folded, all_cells: OnceLock::new() }
    }

    pub fn folding(&self) -> &Folding {
        self.folded.folding()
    }

    pub fn to_board(&self) -> Board {
        let mut board = Board::on_heap(self.folding().shape);
        self.folded.store(board.words_mut().0);
        board
    }

    /// Steps at least one of `generations`, and returns how many. The count after each is
    /// added to `counts`.
    pub fn advance(
        &mut self,
        generations: u64,
        counts: Option<&mut Vec<Count>>,
        context: &Context,
    ) -> u64 {
        let updates = self.folding().shape.size.area().max(LEAST_UPDATES);
        let generations = generations.min((UPDATES_PER_ADVANCE / updates) as u64 + 1);
        let routine = context.kernel().routine(self.folding().stencil());
        if let Some(counts) = counts {
            let counted = (select_all(&self.all_cells, &self.folded), context.counts_births);
            self.folded.step_counting(&routine, generations as usize, counted, counts);
        } else {
            self.folded.step(&routine, generations as usize);
        }
        context.kernel().add_work(updates * generations as f64);
        generations
    }
}

fn select_all<'a>(all_cells: &'a OnceLock<Selection>, folded: &Folded) -> &'a Selection {
    all_cells.get_or_init(|| folded.select(folded.folding().shape.size.rect()))
}

impl WorkingForm for WholeBoard {
    fn population(&self) -> u128 {
        self.folded.population(select_all(&self.all_cells, &self.folded)).into()
    }

    fn bounding_box(&self) -> Option<Rect> {
        self.to_board().bounding_box()
    }

    fn to_cells(&self) -> Result<Cells> {
        Ok(self.to_board().into())
    }

    /// Unfolding is left until the survey is worth its time.
    fn describe(&self, survey: &mut Survey, context: &Context) -> Result<()> {
        survey.kept = Kept::Rows;
        if survey.repays_sampling(context) {
            survey.look_at(&self.to_cells()?, context);
        }
        Ok(())
    }
}
