//! Whether a displacement on a board is the pattern's own doing.
//!
//! A board can fake one. Its edges can push cells along, and around a torus, oscillators in
//! different phases can take each other's places. So the cells are also stepped on the unbounded plane.

use super::{Repeat, Search};
use crate::board::{Cells, Motion};
use crate::engine::Simulation;
use crate::error::Result;
use crate::universe::Universe;

impl Search<'_> {
    /// The `repeat` as the pattern would have it by itself. If there is none, only cells that are
    /// back in their place count.
    pub(super) fn own_repeat(&self, repeat: Repeat) -> Result<Option<Repeat>> {
        let universe = &repeat.state.universe;
        if universe.shape().is_none() || repeat.displacement == (0, 0) {
            return Ok(Some(repeat));
        }
        let Some(free) = self.set_free(universe)? else { return self.trust(repeat) };
        let population = free.population();
        let mut later = free.fork()?;
        // The parts that take turns are no more than the cells.
        let most_turns = u128::from(self.limit / repeat.generations).min(population).max(1);
        for turns in 1..=most_turns as u64 {
            later.step(repeat.generations)?;
            if later.population() != population {
                return self.trust(repeat);
            }
            let straight = Search { motion: Motion::Straight, ..*self };
            if let Some(displacement) = straight.offset(&free, &later)? {
                drop((free, later));
                let own =
                    Repeat { generations: turns * repeat.generations, displacement, ..repeat };
                let is_so = self.repeats(&own.state, own.generations, displacement)?;
                return Ok(is_so.then_some(own));
            }
        }
        Ok(None)
    }

    /// The same cells on the unbounded plane, if they can be had there.
    fn set_free(&self, universe: &Universe) -> Result<Option<Simulation>> {
        let on_plane = |cells: Cells| universe.with_cells(cells, &universe.workspace);
        let free = match self.motion {
            _ if universe.rule.fills_emptiness() => None,
            Motion::Wrapping(_) => {
                universe.cells.unrolled(self.motion, &universe.workspace)?.map(on_plane)
            }
            Motion::Fixed | Motion::Straight => Some(universe.to_unbounded()?),
        };
        Ok(free.map(|free| {
            let mut free = Simulation::new(free);
            free.replace_control(self.origin.control());
            free
        }))
    }

    /// Cells that need their board travel only as a wave or signal does: around a torus, and no
    /// faster than light. An agar is everywhere, and so goes nowhere.
    fn trust(&self, repeat: Repeat) -> Result<Option<Repeat>> {
        let universe = &repeat.state.universe;
        let (dx, dy) = repeat.displacement;
        let travels = matches!(self.motion, Motion::Wrapping(_))
            && dx.unsigned_abs().max(dy.unsigned_abs()) <= repeat.generations
            && !universe.cells.is_like_an_agar(self.motion, &universe.workspace)?;
        Ok(travels.then_some(repeat))
    }
}
