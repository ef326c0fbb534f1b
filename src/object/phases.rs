//! All the generations of a still life, an oscillator or a spaceship.

use super::{Pattern, Space};
use crate::error::Result;

pub(crate) struct Phases {
    pub patterns: Vec<Pattern>,
    /// How far the first has moved when it is back. On a board, it must be back in its place.
    pub displacement: (i64, i64),
}

impl Phases {
    /// Those of `first`, if it is back within the `longest` period. `check` may end the search. It is
    /// called in each generation, with the number of cells that are kept.
    pub fn find(
        space: &Space,
        first: &Pattern,
        longest: u64,
        check: &dyn Fn(usize) -> Result<()>,
    ) -> Result<Option<Self>> {
        let mut pattern = first.clone();
        for period in 1..=longest {
            check(0)?;
            pattern = space.step(&pattern);
            let offset = first.offset_to(&pattern);
            if let Some(displacement) = offset.filter(|&it| space.shape.is_none() || it == (0, 0)) {
                let mut patterns = vec![first.clone()];
                let mut kept = first.population();
                for index in 1..period as usize {
                    check(kept)?;
                    patterns.push(space.step(&patterns[index - 1]));
                    kept += patterns[index].population();
                }
                return Ok(Some(Self { patterns, displacement }));
            }
            if pattern.population() == 0 {
                break;
            }
        }
        Ok(None)
    }

    pub fn period(&self) -> u64 {
        self.patterns.len() as u64
    }

    pub fn moves(&self) -> bool {
        self.displacement != (0, 0)
    }

    /// The cells so many `generations` after the first phase, or before it, with that at `corner`.
    pub fn at(&self, generations: i64, corner: (i64, i64)) -> Pattern {
        let period = self.patterns.len() as i64;
        let rounds = generations.div_euclid(period);
        let (dx, dy) = self.displacement;
        let phase = &self.patterns[generations.rem_euclid(period) as usize];
        phase.moved((corner.0 + rounds * dx, corner.1 + rounds * dy))
    }
}
