//! What can be told of a tree in a time that follows its nodes, and not its cells.

use foldhash::HashSet;

use super::{BLOCK_LEVEL, Branch, Id, LEAF_LEVEL, Leaf, Quadtree, Tree};
use crate::cells::hash::polynomial;
use crate::cells::mix;
use crate::geometry::Rect;

impl Tree {
    /// A value for each node of `level`, from those of the leaves up. `of_branch` takes a branch's
    /// level and the values of its quarters.
    fn fold_to<T: Copy>(
        &self,
        level: u32,
        of_leaf: impl Fn(&Leaf) -> T,
        of_branch: impl Fn(u32, [T; 4]) -> T,
    ) -> Vec<T> {
        let leaves = self.nodes.leaves.nodes().iter().map(of_leaf).collect();
        (LEAF_LEVEL + 1..=level).fold(leaves, |below: Vec<T>, level| {
            let value = |branch: &Branch| of_branch(level, branch.map(|id| below[id as usize]));
            self.nodes.branches(level).iter().map(value).collect()
        })
    }

    fn sums_at(&self, level: u32, of_leaf: impl Fn(&Leaf) -> u32) -> Vec<u128> {
        self.fold_to(level, |leaf| of_leaf(leaf).into(), |_, quarters| quarters.iter().sum())
    }

    /// The sum over the whole pattern of what `of_row` gives for each 32 cells of a row. That is at
    /// most 32, and 0 for dead cells.
    pub fn sum(&self, of_row: impl Fn(u32) -> u32) -> u128 {
        let of_leaf = |leaf: &Leaf| leaf.iter().map(|&row| of_row(row)).sum();
        self.sums_at(self.root.level, of_leaf)[self.root.id as usize]
    }

    /// The share of the leaves with life that would be left if each were counted in one place only.
    pub fn distinct_share(&self) -> f64 {
        let has_life = |leaf: &Leaf| f32::from(*leaf != [0; 32]);
        let counts = self.fold_to(self.root.level, has_life, |_, quarters| quarters.iter().sum());
        let distinct = self.nodes.count(LEAF_LEVEL) as f64 - 1.0;
        (distinct / f64::from(counts[self.root.id as usize])).min(1.0)
    }

    /// For each level from that of a block up, the blocks with life in each node.
    fn block_counts(&self) -> Vec<Vec<f32>> {
        let blocks = 0..self.nodes.count(BLOCK_LEVEL);
        let mut counts = vec![blocks.map(|id| f32::from(id != 0)).collect::<Vec<_>>()];
        for level in BLOCK_LEVEL + 1..=self.root.level {
            let below = &counts[counts.len() - 1];
            let count = |branch: &Branch| branch.iter().map(|&id| below[id as usize]).sum();
            counts.push(self.nodes.branches(level).iter().map(count).collect());
        }
        counts
    }

    /// The nodes of a block's size that have life, counting each in every place where it is.
    pub(super) fn count_blocks(&self) -> u64 {
        self.block_counts().last().map_or(0, |top| top[self.root.id as usize] as u64)
    }

    /// The corners of `count` of those, picked by fixed random numbers.
    pub(super) fn pick_blocks(&self, count: u64) -> Vec<(i64, i64)> {
        let counts = self.block_counts();
        let pick = |sample: u64| {
            let (mut x, mut y) = self.root.corner();
            let mut id = self.root.id;
            for level in (BLOCK_LEVEL..self.root.level).rev() {
                let branch = self.nodes.branch(level + 1, id);
                let weights = branch.map(|id| counts[(level - BLOCK_LEVEL) as usize][id as usize]);
                let draw = mix(64 * sample + u64::from(level)) as f32 / u64::MAX as f32;
                let mut rest = draw * weights.iter().sum::<f32>();
                let is_drawn = |&quarter: &usize| {
                    rest -= weights[quarter];
                    rest < 0.0
                };
                let quarter = (0..3).find(is_drawn).unwrap_or(3);
                x += (quarter as i128 % 2) << level;
                y += (quarter as i128 / 2) << level;
                id = branch[quarter];
            }
            (x as i64, y as i64)
        };
        (0..count).map(pick).collect()
    }

    /// Calls `visit` with the place and the population of each node with life that overlaps `area`.
    /// Their level is `level`, or the nearest that the tree has.
    pub fn visit_nodes(&self, level: u32, area: Rect, mut visit: impl FnMut(Rect, u128)) {
        let level = level.clamp(LEAF_LEVEL, self.root.level - 1);
        let populations = self.sums_at(level, |leaf| leaf.iter().map(|row| row.count_ones()).sum());
        let (x, y) = self.root.corner();
        let mut waiting = vec![(self.root.level, self.root.id, x as i64, y as i64)];
        while let Some((parent_level, parent, left, top)) = waiting.pop() {
            let side = 1u64 << (parent_level - 1);
            for (quarter, id) in (0..).zip(self.nodes.branch(parent_level, parent)) {
                let x = left + quarter % 2 * side as i64;
                let y = top + quarter / 2 * side as i64;
                let node = Rect { x, y, width: side, height: side };
                if id == 0 || area.intersection(node).is_none() {
                    continue;
                }
                if parent_level - 1 == level {
                    visit(node, populations[id as usize]);
                } else {
                    waiting.push((parent_level - 1, id, x, y));
                }
            }
        }
    }

    /// What [`polynomial::of_blocks`] would give.
    pub(in crate::cells) fn polynomial(&self) -> u64 {
        self.weighted_sum(polynomial::of_rows, polynomial::weight)
    }

    /// The sum over all leaves of their values, each times the `weight` of its corner. The weight
    /// of a sum of places must be the product of their weights.
    pub(in crate::cells) fn weighted_sum(
        &self,
        of_leaf: impl Fn(&Leaf) -> u64,
        weight: impl Fn(i64, i64) -> u64,
    ) -> u64 {
        let shifts: Vec<_> = (LEAF_LEVEL..self.root.level)
            .map(|level| [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| (x << level, y << level)))
            .map(|corners| corners.map(|(x, y)| weight(x, y)))
            .collect();
        let of_branch = |level: u32, quarters: [u64; 4]| {
            let terms = quarters.into_iter().zip(shifts[(level - LEAF_LEVEL - 1) as usize]);
            terms.fold(0, |sum, (value, weight)| polynomial::multiply_add(value, weight, sum))
        };
        let values = self.fold_to(self.root.level, of_leaf, of_branch);
        let Rect { x, y, .. } = self.root.rect();
        polynomial::multiply_add(values[self.root.id as usize], weight(x, y), 0)
    }

    /// Whether the same cells are alive.
    pub(in crate::cells) fn has_same_cells(&self, other: &Self) -> bool {
        let mut pairs: HashSet<(Id, Id)> = HashSet::from_iter([(self.root.id, other.root.id)]);
        if self.root.level != other.root.level {
            return false;
        }
        for level in (LEAF_LEVEL + 1..=self.root.level).rev() {
            // No two nodes of a tree are equal, so each can have only one partner.
            if pairs.len() > self.nodes.count(level) {
                return false;
            }
            let quarters = |(own, others)| {
                self.nodes.branch(level, own).into_iter().zip(other.nodes.branch(level, others))
            };
            pairs = pairs.into_iter().flat_map(quarters).collect();
        }
        pairs.into_iter().all(|(own, others)| self.nodes.leaf(own) == other.nodes.leaf(others))
    }
}
