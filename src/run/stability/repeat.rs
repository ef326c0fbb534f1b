//! Whether a whole universe comes back. Hashes only suggest that it does, and the cells decide.

use std::task::Poll;
use std::time::Instant;

use super::probes::Probes;
use crate::engine::Simulation;
use crate::error::Result;

/// The cells of the generation `from` come back `distance` later, which is a multiple of the period.
pub(super) struct Repeat {
    pub from: u64,
    pub distance: u64,
}

/// It finds a repeat if its start is in a cycle that is not too long.
pub(super) struct RepeatTest {
    start: Simulation,
    /// At the present probe.
    walker: Simulation,
    probes: Probes,
}

impl RepeatTest {
    pub fn new(start: Simulation, longest: u64) -> Result<Self> {
        Ok(Self { walker: start.fork()?, start, probes: Probes::new(longest) })
    }

    pub fn into_start(self) -> Simulation {
        self.start
    }

    /// Takes one probe after another, until there is an answer or the `deadline` has passed.
    pub fn advance(&mut self, deadline: Option<Instant>) -> Result<Poll<Option<Repeat>>> {
        loop {
            let hash = self.walker.universe.cells.identity();
            for earlier in self.probes.matches(hash) {
                let candidate = self.start.stepped(earlier)?;
                if candidate.universe.has_same_cells(&self.walker.universe) {
                    let distance = self.probes.offset() - earlier;
                    return Ok(Poll::Ready(Some(Repeat {
                        from: candidate.generation(),
                        distance,
                    })));
                }
            }
            let room = u64::MAX - self.walker.generation();
            let Some(stride) = self.probes.next(hash).filter(|&stride| stride <= room) else {
                return Ok(Poll::Ready(None));
            };
            self.walker.step(stride)?;
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Ok(Poll::Pending);
            }
        }
    }
}
