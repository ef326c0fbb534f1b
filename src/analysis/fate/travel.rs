//! Whether a displacement on a board is the pattern's own doing.
//!
//! A board can fake one. Its edges can push cells along, and around a torus, oscillators in
//! different phases can take each other's places. So the cells are also stepped on the unbounded plane.

use super::{Period, Search};
use crate::cells::{Cells, Motion};
use crate::engine::Simulation;
use crate::error::Result;
use crate::universe::Universe;

impl Search<'_> {
    /// The `period` as the pattern would have it by itself. If there is none, only cells that are
    /// back in their place count.
    pub(super) fn own_period(&self, period: Period) -> Result<Option<Period>> {
        if self.origin.shape().is_none() || period.displacement == (0, 0) {
            return Ok(Some(period));
        }
        let state = self.origin.stepped(period.start - self.origin.generation())?;
        let universe = state.read()?;
        let Some(mut free) = self.set_free(universe)? else { return self.trust(period, universe) };
        free.restart_generations();
        let population = free.population();
        let mut later = free.fork()?;
        // The parts that take turns are no more than the cells.
        let most_turns = u128::from(self.limit / period.generations).min(population).max(1);
        for turns in 1..=most_turns as u64 {
            later.step(period.generations)?;
            if later.population() != population {
                return self.trust(period, universe);
            }
            let [from, to] = [&free.read()?.cells, &later.read()?.cells];
            if let Some(displacement) = from.offset_to(to, Motion::Straight, free.workspace())? {
                drop((free, later));
                let own =
                    Period { generations: turns * period.generations, displacement, ..period };
                return Ok(self.holds_on_board(own, &state)?.then_some(own));
            }
        }
        Ok(None)
    }

    fn holds_on_board(&self, period: Period, state: &Simulation) -> Result<bool> {
        let mut later = state.fork()?;
        later.restart_generations();
        later.step(period.generations)?;
        let [from, to] = [&state.read()?.cells, &later.read()?.cells];
        from.moves_to(to, period.displacement, self.motion, state.workspace())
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
    fn trust(&self, period: Period, universe: &Universe) -> Result<Option<Period>> {
        let (dx, dy) = period.displacement;
        let travels = matches!(self.motion, Motion::Wrapping(_))
            && dx.unsigned_abs().max(dy.unsigned_abs())
                <= period.generations.saturating_mul(universe.rule.range().into())
            && !universe.cells.is_like_an_agar(self.motion, &universe.workspace)?;
        Ok(travels.then_some(period))
    }
}
