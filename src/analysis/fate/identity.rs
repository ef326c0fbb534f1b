//! The apgcode and the name of what a pattern turns into.

use super::{Fate, Period};
use crate::engine::Simulation;
use crate::error::Result;
use crate::object::{Pattern, Space, apgcode, common_name};

/// What a pattern is, or turns into. See [`Simulation::identify`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Identity {
    /// Whether it repeats, and how.
    pub fate: Fate,
    /// Catagolue's name for all the cells that repeat. On a board they have none if they need its
    /// edges, or are too many for a code. Nor have they under a rule with more states or a longer range.
    pub apgcode: Option<String>,
    /// Their common name, if they are one of the best known objects.
    pub name: Option<&'static str>,
}

/// A generation in a cycle.
pub(super) struct Specimen {
    pub population: u128,
    /// The cells, if they are few enough to have a code.
    pub cells: Option<Vec<(i64, i64)>>,
}

impl Simulation {
    /// Like [`fate`](Self::fate), and names the cells that repeat.
    ///
    /// ```
    /// use lifegrid::{Simulation, Universe};
    ///
    /// let found = Simulation::new(Universe::load("data/glider.rle")?).identify(100)?;
    /// assert_eq!((found.apgcode.as_deref(), found.name), (Some("xq4_153"), Some("glider")));
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn identify(&self, generations: u64) -> Result<Identity> {
        let (fate, specimen) = self.search(generations, self.motion(), self.rule().is_plain())?;
        let label = match fate.period().zip(specimen) {
            Some((period, specimen)) if !self.rule().fills_emptiness() => {
                self.label(period, specimen)?
            }
            _ => None,
        };
        let (apgcode, name) = label.unzip();
        Ok(Identity { fate, apgcode, name: name.flatten() })
    }

    fn label(
        &self,
        period: Period,
        specimen: Specimen,
    ) -> Result<Option<(String, Option<&'static str>)>> {
        let space = Space { table: *self.rule().table(), shape: self.shape() };
        let Some(cells) = specimen.cells else {
            let moves = period.displacement != (0, 0);
            let apgcode = apgcode::oversized(period.generations, moves, specimen.population);
            return Ok(space.shape.is_none().then_some((apgcode, None)));
        };
        let control = self.control();
        let pattern = Pattern::from_pairs(&cells);
        let found = apgcode::find(&space, &pattern, period.generations, &|_| control.check())?;
        Ok(found.and_then(|(apgcode, phases)| {
            let is_same =
                (phases.period(), phases.displacement) == (period.generations, period.displacement);
            let name = common_name(&apgcode, &space.table, Some(&phases));
            (is_same && (space.shape.is_none() || apgcode.starts_with('x')))
                .then_some((apgcode, name))
        }))
    }
}
