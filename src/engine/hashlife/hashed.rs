//! A pattern with all that HashLife remembers, and the choice of each step's length.

use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

use super::solver::{Interruption, Solver};
use crate::cells::Cells;
use crate::cells::tree::{
    HIGHEST_ROOT, Id, LEAF_LEVEL, Nodes, Quadtree, Root, Tree, bounding_box, outgrown,
};
use crate::engine::Context;
use crate::engine::bounding::{end_of_coordinates, room_around};
use crate::engine::choose::costs;
use crate::engine::stepper::WorkingForm;
use crate::error::Result;
use crate::geometry::Rect;
use crate::kernel::{Count, TileKernel};

pub(in crate::engine) const FIRST_STEP: u64 = 64;
const LONGEST_STEP: u64 = 1 << 62;
/// A run can neither pause nor save inside a step, so steps should take about this long at most.
const LONG_STEP_NANOSECONDS: f64 = 2.5e8;
/// They get longer all the same while this share of their time goes to nodes that are too large for
/// them. The other work does not depend on their length.
const WASTED_SHARE: f64 = 0.2;
/// The bytes of large branches that are left alone in any case.
const MOST_LITTER: u64 = 16 << 20;
/// The memory of a remembered population.
const COUNT_BYTES: u64 = 80;

pub(super) struct Hashed {
    pub solver: Solver,
    /// The longest step to take next, which is a power of two.
    step: u64,
    stepped: u64,
    steps: u64,
    /// The root and `stepped` when `steps` was last a power of two. A cycle comes back to it.
    landmark: Option<(Root, u64)>,
    /// The branches since the last collection that were too large for their steps.
    large_branches: u64,
    /// The time of all the steps, as their work suggests.
    pub nanoseconds: f64,
    /// The populations of some nodes, so that the next count visits only what has changed.
    populations: Mutex<HashMap<(u32, Id), u128>>,
    /// Likewise the births between some pairs of nodes.
    births: HashMap<(u32, [Id; 2]), u128>,
}

impl WorkingForm for Hashed {
    fn population(&self) -> u128 {
        let mut known = self.populations.lock().unwrap_or_else(PoisonError::into_inner);
        let Root { level, id } = self.solver.root;
        let population = count(&self.solver.nodes, level, id, &mut known);
        if known.len() as u64 * COUNT_BYTES > self.solver.memory / 4 {
            *known = HashMap::default();
        }
        population
    }

    fn bounding_box(&self) -> Option<Rect> {
        bounding_box(&self.solver.nodes, self.solver.root)
    }

    fn to_cells(&self) -> Result<Cells> {
        let (nodes, root) = self.solver.nodes.extract(self.solver.root);
        Ok(Tree::new(nodes, root).into())
    }
}

impl Hashed {
    pub fn new(cells: &Cells, context: &Context) -> Result<Self> {
        // The rest is for the cells that the nodes come from, and for the copies that are read.
        let memory = Nodes::usable(context.workspace.budget() / 2);
        let (nodes, root) = match cells.as_tree() {
            Some(tree) => {
                tree.nodes().check_bytes(memory)?;
                tree.nodes().extract(tree.root())
            }
            None => Nodes::of_layout(cells.layout(), memory)?,
        };
        Ok(Self {
            solver: Solver::new(nodes, root, memory, context),
            step: FIRST_STEP,
            stepped: 0,
            steps: 0,
            landmark: None,
            large_branches: 0,
            nanoseconds: 0.0,
            populations: Mutex::default(),
            births: HashMap::default(),
        })
    }

    /// Takes one step of at most `generations`, and returns its length. If the pattern turns out to
    /// be in a cycle, whole turns of that are skipped, and counted in. The count after the
    /// step is pushed onto any `counts`.
    pub fn advance(
        &mut self,
        generations: u64,
        counts: Option<&mut Vec<Count>>,
        context: &Context,
    ) -> Result<u64> {
        self.collect_if_littered();
        loop {
            let length = self.safe_length(generations.min(self.step));
            let stepped = self.solve(length, context);
            match stepped {
                Ok(root) => {
                    self.check_coordinates(root)?;
                    let before = std::mem::replace(&mut self.solver.root, root);
                    if let Some(counts) = counts {
                        counts.push(Count {
                            population: self.population(),
                            births: self.births_since(before),
                        });
                    }
                    self.pace(length, context);
                    return Ok(length + self.skip_cycles(generations - length));
                }
                Err(Interruption::Failed(error)) => return Err(error),
                Err(Interruption::OutOfMemory) if length == 1 => {
                    return Err(outgrown(self.solver.memory));
                }
                Err(Interruption::OutOfMemory) => self.step = 1 << (length / 4).max(1).ilog2(),
            }
        }
    }

    /// The live cells that were dead under the root `before`.
    fn births_since(&mut self, before: Root) -> u128 {
        let nodes = &mut self.solver.nodes;
        let level = before.level.max(self.solver.root.level);
        let ids = [before, self.solver.root]
            .map(|root| (root.level..level).fold(root, |root, _| nodes.expand(root)).id);
        let births = count_births(nodes, level, ids, &mut self.births);
        if self.births.len() as u64 * COUNT_BYTES > self.solver.memory / 8 {
            self.births = HashMap::default();
        }
        births
    }

    fn solve(&mut self, generations: u64, context: &Context) -> Result<Root, Interruption> {
        // Most generations may be remembered, so only the work that has been done counts.
        context.kernel().expect(0.0);
        let routine = TileKernel::routine(context.kernel(), context.backend);
        let stepped = self.solver.step(generations, &routine, context);
        let work = self.solver.work;
        context.kernel().add_work(4096.0 * work.window_generations as f64);
        self.nanoseconds += costs::hashlife_step(work, context);
        self.large_branches += work.large_branches;
        if work.collections > 0 {
            self.forget_ids();
        }
        stepped
    }

    /// Short steps leave a trail of large branches that seldom recur, and need not fill the budget.
    fn collect_if_littered(&mut self) {
        let litter = self.large_branches * Nodes::node_bytes(HIGHEST_ROOT);
        if litter > MOST_LITTER && litter > self.solver.nodes.bytes() / 2 {
            self.solver.collect();
            self.forget_ids();
        }
    }

    fn forget_ids(&mut self) {
        self.populations = Mutex::default();
        self.births = HashMap::default();
        self.landmark = None;
        self.large_branches = 0;
    }

    /// Returns how many of `generations` need no stepping, since the pattern is in a cycle.
    fn skip_cycles(&mut self, generations: u64) -> u64 {
        let root = self.solver.root;
        let seen = self.landmark.filter(|&(earlier, _)| earlier == root);
        let skipped = seen.map_or(0, |(_, then)| generations - generations % (self.stepped - then));
        self.stepped += skipped;
        self.steps += 1;
        if seen.is_some() || self.steps.is_power_of_two() {
            self.landmark = Some((root, self.stepped));
        }
        skipped
    }

    /// At most `length`, and so short that no cell can leave the coordinates and come back unseen.
    fn safe_length(&self, length: u64) -> u64 {
        if self.solver.root.level < HIGHEST_ROOT - 1 && length <= LONGEST_STEP / 2 {
            return length;
        }
        match self.bounding_box().map(room_around) {
            Some(room) if room < length => 1 << room.max(1).ilog2(),
            _ => length,
        }
    }

    fn check_coordinates(&self, root: Root) -> Result<()> {
        let is_outside = |live| !Rect::EVERYWHERE.contains(live);
        if root.level >= HIGHEST_ROOT
            && bounding_box(&self.solver.nodes, root).is_some_and(is_outside)
        {
            return Err(end_of_coordinates());
        }
        Ok(())
    }

    /// Sets the length of the next step, after one of `length`.
    fn pace(&mut self, length: u64, context: &Context) {
        self.stepped += length;
        let work = self.solver.work;
        let time = costs::hashlife_step(work, context);
        let waste = costs::BRANCH * work.large_branches as f64 / time;
        let is_too_long = time > 4.0 * LONG_STEP_NANOSECONDS && waste < WASTED_SHARE / 8.0;
        let is_too_short = time < LONG_STEP_NANOSECONDS || waste > WASTED_SHARE;
        // A step that starts at a multiple of its length finds the most results of earlier ones.
        let is_aligned = length == self.step && self.stepped >= 2 * length;
        if work.collections >= 4 || is_too_long {
            self.step = 1 << (length / 2).max(1).ilog2();
        } else if is_too_short && is_aligned && work.collections < 2 {
            self.step = (2 * length).min(LONGEST_STEP);
        }
    }
}

fn count(nodes: &Nodes, level: u32, id: Id, known: &mut HashMap<(u32, Id), u128>) -> u128 {
    if id == 0 {
        return 0;
    }
    if level == LEAF_LEVEL {
        return nodes.leaf(id).iter().map(|row| row.count_ones()).sum::<u32>().into();
    }
    if let Some(&population) = known.get(&(level, id)) {
        return population;
    }
    let quarters = nodes.branch(level, id).map(|id| count(nodes, level - 1, id, known));
    *known.entry((level, id)).or_insert(quarters.iter().sum())
}

fn count_births(
    nodes: &Nodes,
    level: u32,
    ids @ [old, new]: [Id; 2],
    known: &mut HashMap<(u32, [Id; 2]), u128>,
) -> u128 {
    if new == 0 || new == old {
        return 0;
    }
    if level == LEAF_LEVEL {
        let rows = nodes.leaf(old).into_iter().zip(nodes.leaf(new));
        return rows.map(|(old, new)| (new & !old).count_ones()).sum::<u32>().into();
    }
    if let Some(&births) = known.get(&(level, ids)) {
        return births;
    }
    let quarters = nodes.branch(level, old).into_iter().zip(nodes.branch(level, new));
    let births = quarters.map(|ids| count_births(nodes, level - 1, ids.into(), known)).sum();
    *known.entry((level, ids)).or_insert(births)
}
