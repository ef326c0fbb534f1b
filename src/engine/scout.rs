//! A copy of a small board that stays folded, so that saving and restoring its cells is quick.

use super::{Context, Engine, Simulation};
use crate::board::{Board, Cells, Shape};
use crate::error::Result;
use crate::kernel::{Folded, Folding, Selection};

/// A larger board is often faster in tiles, and its copies would count against the budget.
const MOST_CELLS: u128 = 1 << 22;
/// A folded board lists every cell of its twisted edges.
const LONGEST_SIDE: u64 = 1 << 16;
/// It looks for a cancellation after about this many cell updates.
const UPDATES_PER_CHECK: u64 = 1 << 30;
/// The folding is chosen for this many generations.
const HORIZON: f64 = 4096.0;

pub(crate) struct Scout {
    folded: Folded,
    all_cells: Selection,
    context: Context,
}

impl Scout {
    /// This depends on the board alone, and not on the machine or the options.
    pub fn suits(shape: Shape) -> bool {
        shape.size.cells() <= MOST_CELLS
            && shape.size.width().max(shape.size.height()) <= LONGEST_SIDE
    }

    /// A copy of a `simulation` on a board of this `shape`, which is cancelled along with it.
    pub fn new(simulation: &Simulation, shape: Shape) -> Result<Self> {
        let context = simulation.context().clone();
        let mut rows = Vec::new();
        simulation.universe.cells.row_parts(|part| {
            rows.extend_from_slice(part.words);
            Ok(())
        })?;
        let (folding, _) = Folding::best(shape, context.backend, context.kernel.cost(), HORIZON);
        let mut folded = Folded::new(folding, context.backend);
        folded.load(&rows);
        Ok(Self { all_cells: folded.select(shape.size.rect()), folded, context })
    }

    pub fn step(&mut self, mut generations: u64) -> Result<()> {
        let cells = self.folded.folding().bytes() as u64 * 8;
        let kernel = &self.context.kernel;
        while generations > 0 {
            self.context.control.check()?;
            let stretch = generations.min(UPDATES_PER_CHECK / cells + 1);
            kernel.add_work((cells * stretch) as f64);
            if stretch > 1 {
                kernel.expect((cells * stretch) as f64);
            }
            let routine = kernel.routine(self.folded.folding().stencil());
            self.folded.step(&routine, stretch as usize, None);
            generations -= stretch;
        }
        Ok(())
    }

    /// Replaces `words` by the cells, in an order of its own. Dead cells are 0, as is all else.
    pub fn save(&self, words: &mut Vec<u64>) {
        self.folded.save(&self.all_cells, words);
    }

    /// The inverse of [`save`](Self::save).
    pub fn restore(&mut self, words: &[u64]) {
        self.folded.restore(words);
    }

    /// Whether its steps may count as those of `simulation`, which may have asked for an engine.
    pub fn may_lead(simulation: &Simulation) -> bool {
        matches!(simulation.requested_engine(), Engine::Auto | Engine::Stripes)
    }

    /// Gives its cells to `simulation`, as those of `generation`.
    pub fn lead(&self, simulation: &mut Simulation, generation: u64) -> Result<()> {
        let mut board = Board::empty(self.folded.folding().shape, &self.context.workspace)?;
        self.folded.store(board.words_mut().0);
        simulation.replace_cells(Cells::new(board), generation);
        Ok(())
    }
}
