//! A quick proof that a large universe is not in a cycle.
//!
//! If the whole comes back, so does every part. A change travels at most a range a generation, so
//! the future of a small *core* follows from a *window* around it alone. A core that does not come
//! back therefore clears the whole universe, in a time that does not grow with its size.

use std::collections::HashMap;

use super::spacing_for;
use crate::engine::Simulation;
use crate::error::Result;
use crate::geometry::Rect;
use crate::system::GRANULE;

const CORE_SIDE: u64 = 512;
/// A universe with less than this many windows' area is about as quick to test whole.
const LEAST_WINDOWS: u128 = 2;
/// So is one with fewer live cells than this. On a board, counting them costs more than one window.
const LEAST_POPULATION: u128 = 50_000;
/// A tree of more blocks than this is quicker to test whole than to search for a busy place.
const MOST_SEARCHED_BLOCKS: u64 = 1 << 16;
/// Cells that differ after this many generations are in none of the common oscillators.
const COMMON_PERIODS: u64 = 120;

/// The windows within one universe that can rule out a cycle of up to `longest` generations.
pub(crate) struct Windows<'a> {
    simulation: &'a Simulation,
    longest: u64,
    core_side: u64,
    /// The cells between a core and the edge of its window.
    margin: u64,
    /// Where the top left cell of a core can be.
    corners: Rect,
}

impl<'a> Windows<'a> {
    /// `None` if the universe is too small for them.
    pub fn of(simulation: &'a Simulation, longest: u64) -> Option<Self> {
        if simulation.shape().is_none() && simulation.population() < LEAST_POPULATION {
            return None;
        }
        Self::with_core(simulation, longest, CORE_SIDE)
    }

    fn with_core(simulation: &'a Simulation, longest: u64, core_side: u64) -> Option<Self> {
        let margin =
            longest.next_multiple_of(spacing_for(longest)) * u64::from(simulation.rule().range());
        let side = core_side + 2 * margin;
        let Rect { x, y, width, height } = simulation.extent()?;
        let corners = Rect {
            x: x + margin as i64,
            y: y + margin as i64,
            width: width.checked_sub(side)? + 1,
            height: height.checked_sub(side)? + 1,
        };
        let area = u128::from(width) * u128::from(height);
        let is_large = area >= LEAST_WINDOWS * u128::from(side).pow(2);
        is_large.then_some(Self { simulation, longest, core_side, margin, corners })
    }

    /// Whether any window that is worth trying clears the universe. False proves nothing.
    pub fn any_clears(&self) -> Result<bool> {
        if self.middle_clears()? {
            return Ok(true);
        }
        let tree = self.simulation.read()?.cells.as_tree();
        if tree.is_some_and(|tree| tree.blocks() > MOST_SEARCHED_BLOCKS)
            || self.simulation.population() < LEAST_POPULATION
        {
            return Ok(false);
        }
        self.busiest_corner()?.map_or(Ok(false), |(x, y)| self.clears(x, y))
    }

    /// Tries only the window in the middle. This heeds no cancellation.
    pub fn middle_clears(&self) -> Result<bool> {
        let Rect { x, y, width, height } = self.corners;
        self.clears(x + (width / 2) as i64, y + (height / 2) as i64)
    }

    /// The corner of the core around the word that changes most, if any does.
    fn busiest_corner(&self) -> Result<Option<(i64, i64)>> {
        if self.simulation.generation_after(COMMON_PERIODS).is_err() {
            return Ok(None);
        }
        let later = self.simulation.stepped(COMMON_PERIODS)?;
        let later = later.read()?.cells.occupied();
        let row_bytes = later.shape().map_or(0, |shape| 8 * shape.size.stride() as i64);
        let half = self.core_side as i64 / 2;
        let mut busiest = (0, None);
        let mut released_at = 0;
        let mut later_words = Vec::new();
        self.simulation.read()?.cells.occupied().visit_spans(&mut |x, y, words| {
            later_words.resize(words.len(), 0);
            later.copy_row(x, y, &mut later_words);
            for (index, (word, later_word)) in (0..).zip(words.iter().zip(&later_words)) {
                let changes = (word ^ later_word).count_ones();
                let corner = (x + 64 * index - half, y - half);
                if changes > busiest.0 && self.corners.contains(Rect::of_cell(corner.0, corner.1)) {
                    busiest = (changes, Some(corner));
                }
            }
            if (y - released_at).saturating_mul(row_bytes) >= GRANULE as i64 {
                later.release_pages();
                released_at = y;
            }
            Ok(())
        })?;
        Ok(busiest.1)
    }

    /// Whether the core whose top left cell is (`x`, `y`) fails to come back.
    fn clears(&self, x: i64, y: i64) -> Result<bool> {
        let margin = self.margin as i64;
        let side = self.core_side + 2 * self.margin;
        let area = Rect { x: x - margin, y: y - margin, width: side, height: side };
        let mut cells = self.simulation.region(area)?;
        cells.set_generation(0);
        let execution = self.simulation.execution();
        let mut window =
            Simulation::new(cells).backend(execution.backend).threads(execution.threads);

        let core = Rect { x: margin, y: margin, width: self.core_side, height: self.core_side };
        let mut key_after = |generations| -> Result<u64> {
            window.step(generations)?;
            Ok(window.region(core)?.cells.fingerprint())
        };
        // The test comes before the probes, since a core may fall still once a glider has left it.
        let spacing = spacing_for(self.longest);
        let mut ages = HashMap::new();
        for age in 0..spacing {
            ages.insert(key_after(age.min(1))?, age);
        }
        for age in (spacing..=self.longest.next_multiple_of(spacing)).step_by(spacing as usize) {
            let key = key_after(if age == spacing { 1 } else { spacing })?;
            if ages.get(&key).is_some_and(|earlier| age - earlier <= self.longest) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::{Size, Topology};
    use crate::run::Run;
    use crate::universe::Universe;

    /// A torus of equal soups has the period of one. Under these rules a change travels at full
    /// speed, so a margin that was too narrow would spoil the core.
    #[test]
    fn a_universe_in_a_cycle_is_never_cleared() {
        for (rule, tile) in [("B1357/S1357", 7), ("B1357/S02468", 9), ("B02468/S1357", 5)] {
            let size = Size::new(tile, tile).unwrap();
            let mut small = Universe::random(size, Topology::Torus, 0.5, 1).unwrap();
            small.set_rule(rule.parse().unwrap());
            let mut small = Simulation::new(small);
            let report = Run::new(1000).stop_when_stable().execute(&mut small).unwrap();
            let period = report.stop().period().unwrap();
            assert!(period > 2, "{rule}");

            let size = Size::new(40 * tile, 40 * tile).unwrap();
            let cells: Vec<u8> = (0..size.cells() as u64)
                .map(|index| (index % tile, index / size.width() % tile))
                .map(|(x, y)| small.read().unwrap().get(x as i64, y as i64).into())
                .collect();
            let mut large = Universe::from_bytes(size, Topology::Torus, &cells).unwrap();
            large.set_rule(rule.parse().unwrap());
            let large = Simulation::new(large);
            let clears = |longest| Windows::with_core(&large, longest, 16).unwrap().any_clears();
            assert!(!clears(period).unwrap(), "{rule}");
            assert!(clears(period - 1).unwrap(), "{rule}");
        }
    }

    #[test]
    fn one_glider_among_still_lifes_clears_the_universe() {
        let size = Size::new(4000, 4000).unwrap();
        let mut board = Universe::empty(size, Topology::Torus).unwrap();
        let block_row = (0..4000).filter(|x| x % 4 < 2);
        let blocks: Vec<_> = (0..100)
            .filter(|y| y % 4 < 2)
            .flat_map(|y| block_row.clone().map(move |x| (x, y)))
            .collect();
        board.set_cells(&blocks, true).unwrap();
        let clears = |board: &Universe| {
            let simulation = Simulation::new(board.try_clone().unwrap());
            let windows = Windows::of(&simulation, 1080).unwrap();
            assert!(!windows.middle_clears().unwrap());
            windows.any_clears().unwrap()
        };
        assert!(!clears(&board));
        let glider = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];
        board.set_cells(&glider.map(|(x, y)| (x + 2500, y + 1400)), true).unwrap();
        assert!(clears(&board));
    }
}
