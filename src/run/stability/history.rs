//! The first repeat of a small board, whatever its period.
//!
//! One finder follows the board from the start of the run, and so compares it with all of its past.

use std::time::Instant;

use super::{Cycle, Deadlines, Findings, LONGEST_PERIOD, Resumed};
use crate::analysis::cycle::{Finder, Key, Repeat, Snapshots, Walker, spacing_for};
use crate::cells::Motion;
use crate::engine::{FoldedCopy, Simulation};
use crate::error::Result;
use crate::geometry::Shape;

/// The copies of a larger board would count against the budget.
const MOST_CELLS: u128 = 1 << 22;
/// A folded board lists every cell of its twisted edges.
const LONGEST_SIDE: u64 = 1 << 16;
/// A larger board is faster on more threads, and in tiles once it has settled.
const MOST_FOLDED_CELLS: u128 = 3 << 19;
/// The history ends after this many cell updates. A generation takes at least as long as that many.
const MOST_UPDATES: u128 = 1 << 38;
const LEAST_UPDATES: u128 = 1 << 14;

/// The first spacing of the probes. Stripes need longer steps than a folded copy to be at their best.
const FOLDED_SPACING: u64 = 48;
const SPACING: u64 = 192;
/// The age of the first test. Each later one is at least half as old again.
const FIRST_TEST: u64 = 1800;
/// A folded copy takes a snapshot whenever it is older by this share.
const SNAPSHOTS_APART: u64 = 8;
/// Unfolding and folding again take as long as this many generations.
const LEAST_LEAD: u64 = 60;

/// For how many generations of a run a board is compared with its history. This depends on the board
/// alone, and not on the machine or the options.
pub(super) fn span(shape: Shape) -> u64 {
    let size = shape.size;
    let is_small = size.cells() <= MOST_CELLS && size.width().max(size.height()) <= LONGEST_SIDE;
    if is_small { (MOST_UPDATES / size.cells().max(LEAST_UPDATES)) as u64 } else { 0 }
}

pub(super) struct History {
    finder: Finder,
    /// From age 0.
    snapshots: Snapshots,
    /// The generation at age 0.
    first: u64,
    /// The generation at which looking ahead takes over.
    pub end: u64,
    goal_age: u64,
    /// How long before a test an age must be to count as clear. A checkpoint that is this early is
    /// in no short cycle, so a run from it needs nothing of the time before. Nor does looking ahead.
    margin: u64,
    /// A test from this age on needs no margin, because no run will go further.
    last_age: u64,
    next_test: u64,
}

impl History {
    pub fn new(
        run: &Simulation,
        shape: Shape,
        end: u64,
        goal: u64,
        resumed: Resumed,
    ) -> Result<Self> {
        let walker = if shape.size.cells() <= MOST_FOLDED_CELLS && run.rule().is_plain() {
            Walker::folded(FoldedCopy::new(run, shape)?)
        } else {
            Walker::new(run.fork()?, 0, Motion::Fixed, Key::Population)
        };
        let mut snapshots = Snapshots::default();
        snapshots.insert(walker.fork()?);
        let first = run.generation();
        let goal_age = goal.min(end) - first;
        let goes_on = resumed == Resumed::ToAnyGoal || goal > end;
        let spacing = if walker.is_folded() { FOLDED_SPACING } else { SPACING };
        Ok(Self {
            finder: Finder::new(walker, spacing_for(goal_age).min(spacing))?,
            snapshots,
            first,
            end,
            goal_age,
            margin: if goes_on || resumed != Resumed::Never { LONGEST_PERIOD } else { 0 },
            last_age: if goes_on { u64::MAX } else { goal_age },
            next_test: FIRST_TEST,
        })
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
        if findings.must_look_beyond(now) {
            match self.look_ahead(deadlines.pause)? {
                Finding::ClearUntil(age) => {
                    findings.clear_until = Some(self.first.saturating_add(age).min(self.end));
                }
                Finding::Repeats(repeat) => {
                    let origin = || unreachable!("the snapshot of age 0 is kept");
                    let start = self.snapshots.find_start(&repeat, origin)?;
                    // Whether a test sees a long cycle that ends beyond the span depends on the clock.
                    let is_sure = |it: &Cycle| it.stop <= self.end || it.period <= LONGEST_PERIOD;
                    findings.cycle = Cycle::new(self.first, start, &repeat).filter(is_sure);
                    findings.clear_until = Some(self.end);
                }
            }
        }
        let snapshot = self.snapshots.up_to(reach.min(findings.limit(now)) - self.first);
        let snapshot = snapshot.filter(|it| it.age() > now - self.first + LEAST_LEAD);
        snapshot.map_or(Ok(()), |snapshot| snapshot.lead(run))
    }

    /// Takes the finder through its next test.
    fn look_ahead(&mut self, deadline: Instant) -> Result<Finding> {
        let due = self.next_test.min(self.goal_age);
        let mut candidate = None;
        let clear = loop {
            if let Some(repeat) = self.finder.probe(&self.snapshots)? {
                return Ok(Finding::Repeats(repeat));
            }
            let walker = self.finder.walker();
            let age = walker.age();
            let is_due = candidate.is_none() && (age >= due || Instant::now() >= deadline);
            if is_due {
                candidate = Some(age);
            }
            let since_snapshot = age - self.snapshots.last_age().unwrap_or(0);
            if is_due || walker.is_folded() && since_snapshot > age / SNAPSHOTS_APART {
                self.snapshots.keep(walker)?;
            }
            if age >= self.last_age {
                break age;
            }
            if let Some(clear) = candidate.filter(|clear| age - clear >= self.margin) {
                break clear;
            }
        };
        self.next_test = FIRST_TEST.max(self.finder.walker().age() / 2 * 3);
        Ok(self.finder.test(&self.snapshots)?.map_or(Finding::ClearUntil(clear), Finding::Repeats))
    }
}

enum Finding {
    ClearUntil(u64),
    Repeats(Repeat),
}
