//! A copy of a small board that stays folded, so that it is quick to hash, compare and copy again.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::quality::FixedState;

use super::{Context, Engine, Simulation};
use crate::cells::{Board, Cells};
use crate::error::Result;
use crate::geometry::Shape;
use crate::kernel::{Folded, Folding, Selection};

/// It looks for a cancellation after about this many cell updates.
const UPDATES_PER_CHECK: u64 = 1 << 30;
/// The folding is chosen for this many generations.
const HORIZON: f64 = 4096.0;

pub(crate) struct FoldedCopy {
    folded: Folded,
    /// It saturates, since a search may look past the last generation.
    generation: u64,
    shared: Arc<(Selection, Context)>,
    /// Working memory for the hash.
    words: Vec<u64>,
}

impl Clone for FoldedCopy {
    fn clone(&self) -> Self {
        Self {
            folded: self.folded.clone(),
            shared: self.shared.clone(),
            words: Vec::new(),
            ..*self
        }
    }
}

impl FoldedCopy {
    /// A copy of a `simulation` on a board of this `shape`, which is cancelled along with it.
    pub fn new(simulation: &Simulation, shape: Shape) -> Result<Self> {
        let context = simulation.context().clone();
        let mut words = Vec::new();
        simulation.read()?.cells.row_parts(|part| {
            words.extend_from_slice(part.words);
            Ok(())
        })?;
        let (folding, _) = Folding::best(shape, context.backend, context.kernel().cost(), HORIZON);
        let mut folded = Folded::new(folding, context.backend);
        folded.load(&words);
        let shared = Arc::new((folded.select(shape.size.rect()), context));
        Ok(Self { folded, generation: simulation.generation(), shared, words })
    }

    pub fn bytes(&self) -> usize {
        self.folded.folding().bytes()
    }

    pub fn step(&mut self, mut generations: u64) -> Result<()> {
        let (_, context) = &*self.shared;
        let cells = self.bytes() as u64 * 8;
        let kernel = context.kernel();
        while generations > 0 {
            context.control.check()?;
            let stretch = generations.min(UPDATES_PER_CHECK / cells + 1);
            kernel.add_work((cells * stretch) as f64);
            if stretch > 1 {
                kernel.expect((cells * stretch) as f64);
            }
            let routine = kernel.routine(self.folded.folding().stencil());
            self.folded.step(&routine, stretch as usize);
            generations -= stretch;
            self.generation = self.generation.saturating_add(stretch);
        }
        context.control.reach(self.generation);
        Ok(())
    }

    pub fn population(&self) -> u64 {
        self.folded.population(&self.shared.0)
    }

    /// It depends on the folding, so it is of use only among copies of one another.
    pub fn hash(&mut self) -> u64 {
        self.folded.save(&self.shared.0, &mut self.words);
        FixedState::default().hash_one(&self.words)
    }

    pub fn has_same_cells(&self, copy: &Self) -> bool {
        let [own, other] = [self, copy].map(|it| {
            let mut words = Vec::new();
            it.folded.save(&self.shared.0, &mut words);
            words
        });
        own == other
    }

    /// Gives its cells and generation to `simulation`, unless that has asked for another engine.
    pub fn lead(&self, simulation: &mut Simulation) -> Result<()> {
        if matches!(simulation.requested_engine(), Engine::Auto | Engine::Stripes) {
            let mut board = Board::empty(self.folded.folding().shape, simulation.workspace())?;
            self.folded.store(board.words_mut().0);
            simulation.replace_cells(Cells::new(board), self.generation);
        }
        Ok(())
    }
}
