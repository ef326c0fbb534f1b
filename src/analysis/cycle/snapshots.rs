//! Copies from which a search goes back to an earlier age, and the start of a cycle.

use super::{Repeat, Walker};
use crate::error::Result;
use crate::kernel::HALO;

const MOST_SNAPSHOTS: u64 = 16;

/// In the order of their ages.
#[derive(Default)]
pub(crate) struct Snapshots(Vec<Walker>);

impl Snapshots {
    pub fn last_age(&self) -> Option<u64> {
        self.0.last().map(Walker::age)
    }

    /// The latest that is no older than `age`.
    pub fn up_to(&self, age: u64) -> Option<&Walker> {
        self.0[..self.count_up_to(age)].last()
    }

    /// Like [`up_to`](Self::up_to), and drops the others.
    pub fn into_up_to(mut self, age: u64) -> Option<Walker> {
        self.0.truncate(self.count_up_to(age));
        self.0.pop()
    }

    fn count_up_to(&self, age: u64) -> usize {
        self.0.partition_point(|snapshot| snapshot.age() <= age)
    }

    pub fn insert(&mut self, walker: Walker) {
        self.0.insert(self.count_up_to(walker.age()), walker);
    }

    /// Keeps a copy of a `walker` that is older than all so far, if there is room for a few.
    pub fn keep(&mut self, walker: &Walker) -> Result<()> {
        let most = walker.room_for_copies().min(MOST_SNAPSHOTS) as usize;
        if most < 4 {
            return Ok(());
        }
        if self.0.len() >= most {
            // The one between the closest neighbours is missed least.
            let gap = |&at: &usize| self.0[at + 1].age() - self.0[at - 1].age();
            self.0.remove((1..self.0.len() - 2).min_by_key(gap).unwrap_or(1));
        }
        self.0.push(walker.fork()?);
        Ok(())
    }

    /// The first age in the cycle of a `repeat`. `origin` makes a walker of age 0, if one is needed.
    /// A snapshot just before that age is left.
    pub fn find_start(
        &mut self,
        repeat: &Repeat,
        origin: impl FnOnce() -> Result<Walker>,
    ) -> Result<u64> {
        let Repeat { period, mut earliest, mut inside, .. } = *repeat;
        if earliest < inside && self.up_to(earliest).is_none() {
            self.insert(origin()?);
        }
        // A cycle often starts right at the bound, and the first try brings a snapshot there.
        let mut middle = earliest;
        let mut added = Vec::new();
        while let Some(from) = self.up_to(middle).filter(|_| earliest < inside) {
            let early = from.at(middle)?;
            let nearest = self.up_to(middle + period).filter(|it| it.age() > middle);
            let late = nearest.unwrap_or(&early).at(middle + period)?;
            if early.offset_to(&late)?.is_some() {
                inside = middle;
            } else {
                earliest = middle + 1;
                // The rest of the search starts from this pair, in place of the last.
                let has_room = early.room_for_copies() >= 4;
                self.0.retain(|snapshot| has_room && !added.contains(&snapshot.age()));
                added = vec![early.age(), late.age()];
                self.insert(early);
                if has_room {
                    self.insert(late);
                }
            }
            middle = earliest + (inside - earliest) / 2;
            // Tiles sleep through whole steps, and any shorter one wakes them all.
            let whole_steps = middle - middle % HALO as u64;
            middle = if whole_steps >= earliest { whole_steps } else { middle };
        }
        Ok(inside)
    }
}
