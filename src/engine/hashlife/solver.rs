//! The recursion of HashLife, taken a batch of nodes at a time.
//!
//! The *result* of a node of level n is its middle half, up to 2^(n-2) generations later. Nine
//! overlapping nodes of the level below give the first part of that time, and four made from their
//! results give the rest. The first part is half of the most or none at all, so any number of
//! generations takes one recursion.
//!
//! No node depends on another of its level. So the nodes whose results are missing are solved
//! together, which lets their cache misses overlap and keeps the vector kernel in one loop.

use super::results::{PENDING, Results, UNKNOWN, entry_of};
use crate::cells::tree::{BLOCK_LEVEL, Branch, Id, Leaf, Nodes, Root};
use crate::engine::Context;
use crate::error::Error;
use crate::kernel::{LeafKernel, Routine};
use crate::system::fetch;

/// The most nodes of a level that are solved together.
const BATCH: usize = 128;
/// Memory, cancellation and progress are seen to after this many nodes.
const NODES_PER_CHECK: u64 = 1024;
/// Above the highest root are the borders that a step adds.
const LEVELS: usize = 67;
/// A step that needs more collections than this is computing the same results again and again.
const MOST_COLLECTIONS: u32 = 16;
/// Steps up to this long share no results between their parts, so none is given up for that.
const SHORT_STEP: u64 = 16;

pub(super) struct Solver {
    pub nodes: Nodes,
    /// The pattern. It changes only when a step is complete.
    pub root: Root,
    pub levels: Vec<Level>,
    /// The most bytes of nodes and results.
    pub memory: u64,
    pub work: Work,
    kernel: LeafKernel,
    nodes_until_check: u64,
    /// These hold values only between one call and the next, when nothing is collected.
    branches: Vec<Branch>,
    leaves: Vec<Leaf>,
    ids: Vec<Id>,
}

/// One level's results, and its part of the step in progress.
#[derive(Default)]
pub(super) struct Level {
    pub results: Results,
    /// The nodes whose results the level above is waiting for, and how far ahead.
    pub wanted: Vec<Id>,
    pub generations: u64,
    /// Those that had none, and how many of them are solved.
    pub missing: Vec<Id>,
    solved: usize,
}

/// What the present or last step has done.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::engine) struct Work {
    pub branches: u64,
    /// Those of them that are too large for the step, so that a longer one would need fewer.
    pub large_branches: u64,
    /// Windows through the kernel, and the sum of their generations.
    pub windows: u64,
    pub window_generations: u64,
    pub collections: u32,
}

/// Why a step was given up.
pub(super) enum Interruption {
    /// A shorter one may fit in the memory.
    OutOfMemory,
    Failed(Error),
}

/// What stays the same throughout a step.
struct Step<'a> {
    generations: u64,
    top_level: u32,
    routine: &'a Routine,
    context: &'a Context,
}

/// How far ahead the results of a level can reach.
fn most_generations(level: u32) -> u64 {
    1 << (level - 2).min(63)
}

impl Solver {
    pub fn new(mut nodes: Nodes, root: Root, memory: u64, context: &Context) -> Self {
        Self {
            root: nodes.trim(root),
            nodes,
            levels: (0..LEVELS).map(|_| Level::default()).collect(),
            memory,
            work: Work::default(),
            kernel: LeafKernel::new(context.backend),
            nodes_until_check: 0,
            branches: Vec::new(),
            leaves: Vec::new(),
            ids: Vec::new(),
        }
    }

    pub fn bytes(&self) -> u64 {
        self.nodes.bytes() + self.levels.iter().map(|level| level.results.bytes()).sum::<u64>()
    }

    /// The root of the pattern after 1 to 2^62 `generations`.
    pub fn step(
        &mut self,
        generations: u64,
        routine: &Routine,
        context: &Context,
    ) -> Result<Root, Interruption> {
        self.work = Work::default();
        // The pattern must be in the middle quarter, and unable to leave the middle half.
        let top_level = (self.root.level + 2).max(generations.next_power_of_two().ilog2() + 3);
        let mut top = self.root;
        while top.level < top_level {
            top = self.nodes.expand(top);
        }
        self.levels[top_level as usize].wanted.push(top.id);
        let step = Step { generations, top_level, routine, context };
        if let Err(interruption) = self.find_results(top_level, generations, &step) {
            self.abandon();
            return Err(interruption);
        }
        Ok(self.nodes.trim(Root { level: top_level - 1, id: self.ids[0] }))
    }

    /// Forgets the step in progress, but not the results that it has found.
    fn abandon(&mut self) {
        for level in 0..LEVELS as u32 {
            let missing = std::mem::take(&mut self.levels[level as usize].missing);
            for id in missing {
                let entry = &mut self.results(level)[id as usize];
                if *entry == PENDING {
                    *entry = UNKNOWN;
                }
            }
            self.levels[level as usize].wanted.clear();
        }
    }

    fn results(&mut self, level: u32) -> &mut [u32] {
        self.levels[level as usize].parts(level, &self.nodes).0
    }

    /// Leaves in `ids` the results of the nodes that are wanted in `level`.
    fn find_results(
        &mut self,
        level: u32,
        generations: u64,
        step: &Step<'_>,
    ) -> Result<(), Interruption> {
        let own = &mut self.levels[level as usize];
        own.generations = generations;
        own.solved = 0;
        let (results, wanted, missing) = own.parts(level, &self.nodes);
        missing.resize(wanted.len(), 0);
        let mut count = 0;
        let places = &mut missing[..];
        wanted.iter().for_each(|&id| fetch(results.as_ptr().wrapping_add(id as usize)));
        for &id in &*wanted {
            let entry = &mut results[id as usize];
            let is_unknown = *entry == UNKNOWN;
            places[count] = id;
            count += usize::from(is_unknown);
            *entry = if is_unknown { PENDING } else { *entry };
        }
        missing.truncate(count);

        for start in (0..count).step_by(BATCH) {
            self.levels[level as usize].solved = start;
            self.solve(level, start..count.min(start + BATCH), step)?;
        }

        let (results, wanted, missing) = self.levels[level as usize].parts(level, &self.nodes);
        self.ids.clear();
        self.ids.extend(wanted.iter().map(|&id| results[id as usize] - 1));
        wanted.clear();
        missing.clear();
        Ok(())
    }

    /// Finds and stores the results of a `batch` of the missing nodes.
    fn solve(
        &mut self,
        level: u32,
        batch: std::ops::Range<usize>,
        step: &Step<'_>,
    ) -> Result<(), Interruption> {
        let count = batch.len();
        match self.nodes_until_check.checked_sub(count as u64) {
            Some(rest) => self.nodes_until_check = rest,
            None => self.check(step)?,
        }
        let own = &self.levels[level as usize];
        let generations = own.generations;
        let branches = self.nodes.branches(level);
        self.branches.clear();
        self.branches.extend(own.missing[batch.clone()].iter().map(|&id| branches[id as usize]));

        if level == BLOCK_LEVEL {
            self.step_windows(generations, step.routine);
        } else {
            self.work.branches += count as u64;
            if generations < most_generations(level) {
                self.work.large_branches += count as u64;
            }
            if generations == 0 {
                self.take_middles(level);
            } else {
                self.recurse(level, generations, step)?;
            }
            self.ids.resize(count, 0);
            self.nodes.table(level - 1).intern_all(&self.branches, &mut self.ids);
        }

        let (results, _, missing) = self.levels[level as usize].parts(level, &self.nodes);
        for (&id, &result) in missing[batch].iter().zip(&self.ids) {
            results[id as usize] = entry_of(result);
        }
        Ok(())
    }

    /// Leaves in `ids` the results of `branches`, whose quarters are leaves.
    fn step_windows(&mut self, generations: u64, routine: &Routine) {
        let count = self.branches.len();
        self.work.windows += count as u64;
        self.work.window_generations += count as u64 * generations;
        self.leaves.resize(self.leaves.len().max(count), [0; 32]);
        let middles = &mut self.leaves[..count];
        let leaves = self.nodes.leaves.nodes();
        self.kernel.step(routine, leaves, &self.branches, generations as usize, middles);
        self.ids.resize(count, 0);
        self.nodes.leaves.intern_all(middles, &mut self.ids);
    }

    /// Replaces each of `branches` by its middle half as it is now.
    fn take_middles(&mut self, level: u32) {
        let below = self.nodes.branches(level - 1);
        for branch in &mut self.branches {
            let [nw, ne, sw, se] = branch.map(|id| below[id as usize]);
            *branch = [nw[3], ne[2], sw[1], se[0]];
        }
    }

    /// Replaces each of `branches` by its middle half after `generations`.
    fn recurse(
        &mut self,
        level: u32,
        generations: u64,
        step: &Step<'_>,
    ) -> Result<(), Interruption> {
        let half = most_generations(level - 1);
        let first = if generations > half { half } else { 0 };
        let count = self.branches.len();

        // Four of the nine are the quarters. The five between them are made after the branches.
        let below = self.nodes.branches(level - 1);
        self.branches.resize(6 * count, [0; 4]);
        let (branches, between) = self.branches.split_at_mut(count);
        for (branch, between) in branches.iter().zip(between.as_chunks_mut().0) {
            let [nw, ne, sw, se] = branch.map(|id| below[id as usize]);
            *between = [
                [nw[1], ne[0], nw[3], ne[2]],
                [nw[2], nw[3], sw[0], sw[1]],
                [nw[3], ne[2], sw[1], se[0]],
                [ne[2], ne[3], se[0], se[1]],
                [sw[1], se[0], sw[3], se[2]],
            ];
        }
        let wanted = &mut self.levels[level as usize - 1].wanted;
        wanted.extend_from_slice(branches.as_flattened());
        wanted.resize(9 * count, 0);
        self.nodes.table(level - 1).intern_all(between, &mut wanted[4 * count..]);
        self.find_results(level - 1, first, step)?;

        let (corners, between) = self.ids.split_at(4 * count);
        self.branches.resize(4 * count, [0; 4]);
        let nines = corners.as_chunks().0.iter().zip(between.as_chunks().0);
        for (four, (&[nw, ne, sw, se], &[n, w, middle, e, s])) in
            self.branches.as_chunks_mut().0.iter_mut().zip(nines)
        {
            *four =
                [[nw, n, w, middle], [n, ne, middle, e], [w, middle, sw, s], [middle, e, s, se]];
        }
        let wanted = &mut self.levels[level as usize - 1].wanted;
        wanted.resize(4 * count, 0);
        self.nodes.table(level - 1).intern_all(&self.branches, wanted);
        self.find_results(level - 1, generations - first, step)?;

        self.branches.clear();
        self.branches.extend_from_slice(self.ids.as_chunks().0);
        Ok(())
    }

    #[cold]
    fn check(&mut self, step: &Step<'_>) -> Result<(), Interruption> {
        self.nodes_until_check = NODES_PER_CHECK;
        let control = &step.context.control;
        control.check().map_err(Interruption::Failed)?;
        control.set_work(self.progress(step.top_level) * step.generations as f64);
        if self.bytes() > self.memory {
            self.work.collections += 1;
            let is_futile =
                self.work.collections > MOST_COLLECTIONS && step.generations > SHORT_STEP;
            if is_futile || !self.collect() {
                return Err(Interruption::OutOfMemory);
            }
        }
        Ok(())
    }

    /// The share of the work in `level` that is done, if all its nodes take equally long.
    fn progress(&self, level: u32) -> f64 {
        let Level { missing, solved, generations, .. } = &self.levels[level as usize];
        if missing.is_empty() {
            return 0.0;
        }
        let below = &self.levels[level as usize - 1];
        let mut share = 0.0;
        if !below.missing.is_empty() && *generations > 0 {
            let batch = BATCH.min(missing.len() - solved);
            let is_second_part = below.wanted.len() == 4 * batch;
            let before = if is_second_part { generations - below.generations } else { 0 };
            let done = before as f64 + self.progress(level - 1) * below.generations as f64;
            share = batch as f64 * done / *generations as f64;
        }
        (*solved as f64 + share) / missing.len() as f64
    }
}

impl Level {
    /// The results for the generations that are wanted, the wanted nodes, and the missing ones.
    #[inline(always)]
    fn parts(&mut self, level: u32, nodes: &Nodes) -> (&mut [u32], &mut Vec<Id>, &mut Vec<Id>) {
        let results =
            self.results.table(self.generations, most_generations(level), nodes.count(level));
        (results, &mut self.wanted, &mut self.missing)
    }
}
