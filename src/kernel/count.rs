//! What the kernels count as they step.

use std::ops::AddAssign;

use crate::system::Ranks;

/// The cells of some part of a universe, after one generation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Count {
    /// Those that are not dead.
    pub population: u128,
    /// Those of them that were dead in the generation before, or 0 if nobody has asked.
    pub births: u128,
}

impl Count {
    #[inline(always)]
    pub fn new(population: u64, births: u64) -> Self {
        Self { population: population.into(), births: births.into() }
    }

    /// Adds each of the `parts` to the total of its generation.
    pub fn add_all(totals: &mut [Self], parts: impl IntoIterator<Item = Self>) {
        totals.iter_mut().zip(parts).for_each(|(total, part)| *total += part);
    }

    /// The sums over all `ranks` of their `own` counts. This is collective.
    pub fn summed(own: Vec<Self>, ranks: &Ranks) -> Vec<Self> {
        let mut words: Vec<_> =
            own.iter().map(|it| [it.population as u64, it.births as u64]).collect();
        ranks.sum(words.as_flattened_mut());
        words.into_iter().map(|[population, births]| Self::new(population, births)).collect()
    }
}

impl AddAssign for Count {
    #[inline(always)]
    fn add_assign(&mut self, part: Self) {
        self.population += part.population;
        self.births += part.births;
    }
}
