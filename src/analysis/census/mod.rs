//! What is left when a pattern has settled, and when that is.
//!
//! [`settling`] steps a copy until a [`survey`] proves that it has settled. A survey shares the
//! universe out on [`sheet`]s, takes the [`clusters`] from each, and looks those up in a [`catalog`].
//! A [`dish`] does the same far more quickly for the small soups of a search.

mod catalog;
mod clusters;
mod dish;
mod growth;
mod lifespan;
mod settling;
mod sheet;
mod survey;
mod symmetry;
mod tally;
mod track;

pub(crate) use self::catalog::{Catalog, Kind};
pub(crate) use self::dish::{Dish, SOUP_BUDGET, SOUP_LIMITS, SoupEnd};
pub use self::lifespan::Lifespan;
pub(crate) use self::settling::Limits;
use self::settling::{Ending, Outcome, settle};
use self::survey::Surveyor;
pub use self::symmetry::Symmetry;
pub use self::tally::{Census, Tally};
pub(crate) use self::tally::{check_text, io_error};
use crate::engine::Simulation;
use crate::error::{Error, Remedy, Result};

/// A pattern has exploded if it has this many live cells, and so many times as many as at first.
const EXPLODED_CELLS: u128 = 1 << 20;
const EXPLODED_GROWTH: u128 = 64;

impl Simulation {
    /// Lets a copy of the cells settle, separates their objects as apgsearch does, and counts them.
    /// It fails if they neither settle nor keep growing within so many `generations`. Cancelling the
    /// [`control`](Self::control) ends it.
    ///
    /// On a board, an object that needs the edges has `edge_` before its apgcode. The board must be a
    /// plane or a torus, and the rule must not have B0.
    ///
    /// ```
    /// use lifegrid::{Simulation, Universe};
    ///
    /// let census = Simulation::new(Universe::load("data/r-pentomino.rle")?).census(10_000)?;
    /// assert_eq!((census.total(), census.count("xq4_153")), (25, 6));
    /// assert_eq!(census.tallies()[0].name.as_deref(), Some("block"));
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn census(&self, generations: u64) -> Result<Census> {
        if let Some(shape) = self.shape().filter(|shape| !shape.topology.is_flat()) {
            let cause = format!("a census needs a plane or a torus, and not a {}", shape.topology);
            return Err(Error::unsupported(cause));
        }
        let catalog = self.catalog()?;
        let surveyor = self.surveyor(&catalog);
        let limits = self.limits(generations);
        let Ending { outcome, state, .. } = settle(self, limits, &surveyor)?;
        let ash = match outcome {
            Outcome::Settled(ash) => ash,
            Outcome::Grows(growth) => {
                let state = state.as_ref().unwrap_or(self);
                growth::count(state, Some(growth), limits.population, &surveyor)?
            }
            Outcome::Unknown => {
                let cause = format!(
                    "it does not settle by generation {}",
                    self.generation().saturating_add(generations)
                );
                return Err(Error::invalid(cause).with_remedy(Remedy::SearchLonger));
            }
        };
        let mut census = Census::default();
        for (kind, &count) in ash.counts.iter().enumerate() {
            census.add_tally(catalog.tally(kind, count, None))?;
        }
        Ok(census)
    }

    pub(crate) fn catalog(&self) -> Result<Catalog> {
        self.ranks().refuse("looking for objects")?;
        self.rule().check_plain("looking for objects")?;
        self.check()?;
        if self.rule().fills_emptiness() {
            let cause =
                format!("{} has B0, so it has no objects on a dead background", self.rule());
            return Err(Error::unsupported(cause));
        }
        Ok(Catalog::new(self.rule(), self.control(), self.workspace().budget()))
    }

    fn surveyor<'a>(&self, catalog: &'a Catalog) -> Surveyor<'a> {
        let execution = self.execution();
        Surveyor::new(
            catalog,
            execution.backend,
            execution.threads.min(self.workspace().scanners()),
        )
    }

    pub(crate) fn limits(&self, generations: u64) -> Limits {
        let population = self.population().saturating_mul(EXPLODED_GROWTH).max(EXPLODED_CELLS);
        Limits {
            generations,
            grace: generations.saturating_add(1024),
            population,
            work: f64::INFINITY,
        }
    }
}
