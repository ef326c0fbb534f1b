//! What a search has found.

use std::cmp::Reverse;

use crate::analysis::Census;
use crate::error::{Error, Result};
use crate::system::Ranks;

/// So many of the longest-lived soups are named.
const LONGEST_LIVED: usize = 3;

/// The outcome of a [`Search`](super::Search).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SearchReport {
    /// The objects of all the soups.
    pub census: Census,
    /// How many soups it has counted, from the first on. They are fewer than asked for only if it was
    /// cancelled.
    pub soups: u64,
    /// How many of them do not settle, and how many of those grow too quickly to be followed.
    pub unsettled: u64,
    /// See [`unsettled`](Self::unsettled).
    pub exploded: u64,
    /// The names and [lifespans](crate::Simulation::lifespan) of the three that settle last.
    pub longest_lived: Vec<(String, u64)>,
}

impl SearchReport {
    /// Adds that of the next soups.
    pub(super) fn add(&mut self, later: Self) -> Result<()> {
        self.soups += later.soups;
        self.unsettled += later.unsettled;
        self.exploded += later.exploded;
        later.longest_lived.into_iter().for_each(|(name, lifespan)| self.add_life(name, lifespan));
        self.census.add(later.census)
    }

    pub(super) fn add_life(&mut self, name: String, lifespan: u64) {
        self.longest_lived.push((name, lifespan));
        self.longest_lived
            .sort_by_key(|(name, lifespan)| (Reverse(*lifespan), name.len(), name.clone()));
        self.longest_lived.truncate(LONGEST_LIVED);
    }

    /// The least lifespan with which a soup may be among the longest-lived.
    pub(super) fn notable_lifespan(&self) -> u64 {
        self.longest_lived.get(LONGEST_LIVED - 1).map_or(0, |&(_, lifespan)| lifespan)
    }

    /// That of one `rank`, on all of them. This is collective.
    pub(super) fn shared_by(&mut self, rank: usize, ranks: &Ranks) -> Result<Self> {
        if ranks.count() == 1 {
            return Ok(std::mem::take(self));
        }
        let mut census = Vec::new();
        self.census.write(&mut census)?;
        let census = Census::parse(&ranks.broadcast(rank, census))?;
        let rest = (self.soups, self.unsettled, self.exploded, &self.longest_lived);
        let rest = ranks.broadcast(rank, serde_json::to_vec(&rest).map_err(Error::invalid)?);
        let (soups, unsettled, exploded, longest_lived) =
            serde_json::from_slice(&rest).map_err(Error::invalid)?;
        Ok(Self { census, soups, unsettled, exploded, longest_lived })
    }
}
