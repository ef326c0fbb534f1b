//! The first repeat of a small board, whatever its period.
//!
//! A scout runs ahead, and leaves the hash of every `spacing`th generation: its *probes*. A test
//! hashes that many generations in a row. If the board has repeated by then, one of those lies a
//! period after a probe. Common periods divide the spacing, so they show as two equal probes at once.
//!
//! An *age* is a number of generations since the search began.

use std::hash::BuildHasher;
use std::time::Instant;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::cycle::Cycle;
use super::probes::LONGEST_PERIOD;
use super::{Deadlines, Findings};
use crate::board::Size;
use crate::engine::{Scout, Simulation};
use crate::error::Result;

const FIRST_SPACING: u64 = 60;
/// The spacing doubles when there are this many probes for each of its generations, so both the
/// probes and the tests grow as the root of the age.
const PROBES_PER_GENERATION: u64 = 8;
/// The age of the first test. Each later one is at least half as old again.
const FIRST_TEST: u64 = 1800;
const MOST_SNAPSHOTS: usize = 16;
/// The scout skips nothing, so it ends after this many cell updates, which is under a second. A
/// generation takes at least as long as that many.
const MOST_UPDATES: u128 = 1 << 38;
const LEAST_UPDATES: u128 = 1 << 14;

/// For how many generations of a run a board of this `size` is compared with its history.
pub(super) fn span(size: Size) -> u64 {
    (MOST_UPDATES / size.cells().max(LEAST_UPDATES)) as u64
}

#[derive(Clone)]
struct Snapshot {
    age: u64,
    cells: Vec<u64>,
}

pub(super) struct History {
    scout: Scout,
    /// The scout's age, which is a multiple of the spacing between calls, and its cells then.
    tip: Snapshot,
    /// The generation at age 0.
    first: u64,
    /// The generation at which another method takes over.
    pub end: u64,
    goal_age: u64,
    /// How long before a test an age must be to count as clear. A checkpoint that is this early is
    /// in no short cycle, so a run from it needs nothing of the time before. Nor does the next method.
    margin: u64,
    spacing: u64,
    /// The latest age of each hash.
    probes: HashMap<u64, u64>,
    /// In order, from age 0.
    snapshots: Vec<Snapshot>,
    /// Nothing has repeated up to this age.
    tested: u64,
}

impl History {
    pub fn new(scout: Scout, first: u64, end: u64, goal: u64, has_checkpoint: bool) -> Self {
        let mut tip = Snapshot { age: 0, cells: Vec::new() };
        scout.save(&mut tip.cells);
        Self {
            scout,
            snapshots: vec![tip.clone()],
            tip,
            first,
            end,
            goal_age: goal.min(end) - first,
            margin: if has_checkpoint || goal > end { LONGEST_PERIOD } else { 0 },
            spacing: FIRST_SPACING,
            probes: HashMap::default(),
            tested: 0,
        }
    }

    /// Looks further if it must, and moves the run to the last clear snapshot up to `reach`.
    pub fn work(
        &mut self,
        run: &mut Simulation,
        reach: u64,
        deadlines: Deadlines,
        findings: &mut Findings,
    ) -> Result<()> {
        let now = run.generation();
        let end = self.end;
        if findings.must_look_beyond(now) {
            let clear = self.scout_ahead(run, deadlines.pause)?;
            // Whether a test sees a long cycle that ends beyond the span depends on the clock.
            let is_sure = |cycle: &Cycle| cycle.stop <= end || cycle.period <= LONGEST_PERIOD;
            let found = self.test()?;
            findings.cycle = found.filter(is_sure);
            let clear = if found.is_some() { end } else { self.first.saturating_add(clear) };
            findings.clear_until = Some(clear.min(end));
        }
        let snapshot = self.before(reach.min(findings.limit(now)) - self.first);
        let Snapshot { age, cells } = &self.snapshots[snapshot];
        // Unfolding and folding again take as long as a spacing or two.
        if self.first + age > now.saturating_add(FIRST_SPACING) && Scout::may_lead(run) {
            self.scout.restore(cells);
            self.scout.lead(run, self.first + age)?;
        }
        Ok(())
    }

    /// Takes the scout to the next test, and returns the age that the test may clear.
    fn scout_ahead(&mut self, run: &Simulation, deadline: Instant) -> Result<u64> {
        self.scout.restore(&self.tip.cells);
        let control = run.control();
        let due = FIRST_TEST.max(self.tested + self.tested / 2).min(self.goal_age);
        let mut candidate = None;
        loop {
            let age = self.tip.age;
            let hash = FixedState::default().hash_one(&self.tip.cells);
            let is_due =
                candidate.is_none() && age > 0 && (age >= due || Instant::now() >= deadline);
            if is_due {
                candidate = Some(age);
            }
            let last = self.snapshots[self.snapshots.len() - 1].age;
            if is_due || age - last > age / MOST_SNAPSHOTS as u64 {
                self.keep_tip();
            }
            if let Some(clear) = candidate.filter(|clear| age - clear >= self.margin) {
                return Ok(clear);
            }
            if self.probes.contains_key(&hash) {
                return Ok(age.saturating_sub(self.margin));
            }
            self.probes.insert(hash, age);
            let is_crowded = self.probes.len() as u64 > PROBES_PER_GENERATION * self.spacing;
            if is_crowded && age.is_multiple_of(2 * self.spacing) {
                self.spacing *= 2;
                self.probes.retain(|_, age| age.is_multiple_of(self.spacing));
            }
            self.step_tip(self.spacing)?;
            control.reach(self.first.saturating_add(self.tip.age));
        }
    }

    fn keep_tip(&mut self) {
        if self.snapshots.len() >= MOST_SNAPSHOTS {
            // The one between the closest neighbours is missed least.
            let gap = |&at: &usize| self.snapshots[at + 1].age - self.snapshots[at - 1].age;
            let spare = (1..MOST_SNAPSHOTS - 2).min_by_key(gap).unwrap_or(1);
            self.snapshots.remove(spare);
        }
        self.snapshots.push(self.tip.clone());
    }

    fn step_tip(&mut self, generations: u64) -> Result<()> {
        self.scout.step(generations)?;
        self.scout.save(&mut self.tip.cells);
        self.tip.age += generations;
        Ok(())
    }

    /// Finds the cycle if the board has repeated by the scout's age, and perhaps if it soon will.
    fn test(&mut self) -> Result<Option<Cycle>> {
        let start = self.tip.age;
        let mut recent = HashMap::default();
        // The least distance between equal hashes, and the later age.
        let mut nearest = None::<(u64, u64)>;
        for age in start..start + self.spacing {
            let hash = FixedState::default().hash_one(&self.tip.cells);
            let earlier = recent.insert(hash, age);
            let probe = if age == start {
                self.probes.insert(hash, age)
            } else {
                self.probes.get(&hash).copied()
            };
            let found = earlier.or(probe).map(|earlier| (age - earlier, age));
            nearest = nearest.into_iter().chain(found).min();
            if let Some(cycle) = earlier.and(nearest).map(|it| self.locate(it)).transpose()? {
                if cycle.is_some() {
                    return Ok(cycle);
                }
                self.scout.restore(&self.tip.cells);
            }
            self.step_tip(1)?;
        }
        let cycle = nearest.map(|nearest| self.locate(nearest)).transpose()?.flatten();
        self.tested = start;
        Ok(cycle)
    }

    /// The cycle of `period`, if the cells confirm that the board has repeated by `age`.
    fn locate(&mut self, (period, mut age): (u64, u64)) -> Result<Option<Cycle>> {
        let last = self.recall(age)?;
        if last.cells != self.recall(age - period)?.cells {
            return Ok(None);
        }
        let mut clear = self.tested.max(period - 1);
        let mut kept = Vec::new();
        while age - clear > 1 {
            let middle = clear + (age - clear) / 2;
            let pair = [self.recall(middle - period)?, self.recall(middle)?];
            if pair[0].cells == pair[1].cells {
                age = middle;
                continue;
            }
            // The rest of the search starts from these two, in place of the last such pair.
            clear = middle;
            for old in kept.drain(..) {
                let at = self.before(old);
                self.snapshots.remove(at);
            }
            for snapshot in pair {
                kept.push(snapshot.age);
                self.snapshots.insert(self.before(snapshot.age) + 1, snapshot);
            }
        }
        let is_dead = period == 1 && last.cells.iter().all(|&word| word == 0);
        // A run cannot go beyond the last generation, and so never stops there.
        let start = self.first.checked_add(age - period);
        let stop = if is_dead { start } else { self.first.checked_add(age) };
        Ok(start.zip(stop).map(|(start, stop)| Cycle { start, period, stop }))
    }

    /// The index of the last snapshot up to `age`.
    fn before(&self, age: u64) -> usize {
        self.snapshots.partition_point(|snapshot| snapshot.age <= age) - 1
    }

    /// The cells at an `age` that the scout has passed. This moves the scout.
    fn recall(&mut self, age: u64) -> Result<Snapshot> {
        let start = &self.snapshots[self.before(age)];
        self.scout.restore(&start.cells);
        self.scout.step(age - start.age)?;
        let mut cells = Vec::new();
        self.scout.save(&mut cells);
        Ok(Snapshot { age, cells })
    }
}
