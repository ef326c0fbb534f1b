//! Cells of the unbounded plane as a quadtree in which equal squares are stored once.
//!
//! A node of level n is 2^n cells square. A *leaf* is 32×32 cells, and a *branch* is the ids of its
//! four quarters. Ids count from 0 within each level, and 0 is the empty node. The root is centred
//! as in a macrocell file, with its south-east quarter at (0, 1), so such a file is read and written
//! node for node.

mod build;
mod copy;
mod edit;
mod extent;
mod node_set;
mod nodes;
mod strip;
mod sums;
#[cfg(test)]
mod tests;

use std::sync::{Arc, OnceLock};

pub(in crate::cells) use self::edit::Editor;
pub(crate) use self::extent::bounding_box;
pub(crate) use self::nodes::{Nodes, Quadtree, outgrown};
use super::{BlockVisitor, Layout, SpanVisitor};
use crate::cells::hash::fingerprint;
use crate::cells::{Cells, Workspace};
use crate::error::Result;
use crate::geometry::{Rect, Shape};

pub(crate) type Id = u32;
/// Rows from the top. Cell x is bit x.
pub(crate) type Leaf = [u32; 32];
/// North-west, north-east, south-west and south-east.
pub(crate) type Branch = [Id; 4];

pub(crate) const LEAF_LEVEL: u32 = 5;
/// The level of 64×64 cells.
pub(crate) const BLOCK_LEVEL: u32 = 6;
/// Under a root of at least this level, nodes of a block's size start where x is a multiple of 64.
pub(crate) const LOWEST_ROOT: u32 = 7;
/// A root of this level holds every cell that has coordinates.
pub(crate) const HIGHEST_ROOT: u32 = 63;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Root {
    pub level: u32,
    pub id: Id,
}

impl Root {
    /// The x and y of its top left cell.
    pub fn corner(self) -> (i128, i128) {
        let half = 1 << (self.level - 1);
        (-half, 1 - half)
    }

    /// Where it lies, if its level is at most [`HIGHEST_ROOT`].
    fn rect(self) -> Rect {
        let (x, y) = self.corner();
        Rect { x: x as i64, y: y as i64, width: 1 << self.level, height: 1 << self.level }
    }
}

#[derive(Clone)]
pub(crate) struct Tree {
    nodes: Arc<Nodes>,
    /// It is trimmed, so equal patterns have roots of one level.
    root: Root,
    /// The memory of the nodes when none was left over from a change.
    compact_bytes: u64,
    population: OnceLock<u128>,
    blocks: OnceLock<u64>,
}

impl Tree {
    /// All the cells under `root` must have coordinates.
    pub fn new(mut nodes: Nodes, root: Root) -> Self {
        let root = nodes.trim(root);
        assert!((LOWEST_ROOT..=HIGHEST_ROOT).contains(&root.level));
        nodes.drop_indexes();
        Self {
            compact_bytes: nodes.bytes(),
            nodes: Arc::new(nodes),
            root,
            population: OnceLock::new(),
            blocks: OnceLock::new(),
        }
    }

    /// The most memory that a tree from a file may take.
    pub fn memory(workspace: &Workspace) -> u64 {
        workspace.budget() / 4 * 3
    }

    pub fn nodes(&self) -> &Nodes {
        &self.nodes
    }

    pub fn root(&self) -> Root {
        self.root
    }

    /// About how many blocks have life: from half to twice as many.
    pub fn blocks(&self) -> u64 {
        *self.blocks.get_or_init(|| self.count_blocks())
    }

    /// Whether there are so many blocks that visiting them would take a day or more.
    pub fn is_vast(&self) -> bool {
        self.blocks() > 1 << 36
    }

    /// Takes the root that `change` makes, by adding to the nodes. Those that no root needs are dropped
    /// first, if they are many or have brought all to more than `roomy` bytes.
    fn change(
        &mut self,
        roomy: u64,
        change: impl FnOnce(&mut Nodes, Root) -> Result<Root>,
    ) -> Result<()> {
        let most = (2 * self.compact_bytes + (1 << 20)).min(roomy.max(self.compact_bytes));
        if self.nodes.bytes() > most || Arc::get_mut(&mut self.nodes).is_none() {
            let (nodes, root) = self.nodes.extract(self.root);
            *self = Self::new(nodes, root);
        }
        let nodes = Arc::get_mut(&mut self.nodes).expect("a copy is not shared");
        let root = change(nodes, self.root)?;
        self.root = nodes.trim(root);
        self.population.take();
        self.blocks.take();
        Ok(())
    }

    /// Visits a strip, with a visitor that cannot fail.
    fn read_strip(&self, strip: Rect, mut visit: impl FnMut(i64, &[u64])) {
        let visited = self.visit_strip(strip, &mut |x, words| {
            visit(x, words);
            Ok(())
        });
        debug_assert!(visited.is_ok(), "only a visitor can fail");
    }
}

/// The parts of a block's `word` in the two words that it straddles, if words start at `x`.
fn realign(word: u64, x: i64) -> [u64; 2] {
    let spread = u128::from(word) << 64 >> (x & 63);
    [spread as u64, (spread >> 64) as u64]
}

impl Layout for Tree {
    fn shape(&self) -> Option<Shape> {
        None
    }

    fn population(&self) -> u128 {
        *self.population.get_or_init(|| self.sum(u32::count_ones))
    }

    fn bounding_box(&self) -> Option<Rect> {
        bounding_box(self.nodes(), self.root)
    }

    fn fingerprint(&self) -> u64 {
        let mut sum = 0u64;
        let visited = self.visit_blocks(Rect::EVERYWHERE, &mut |x, y, block| {
            for (y, &word) in (y..).zip(block) {
                sum = sum.wrapping_add(fingerprint::of_word(x, y, word));
            }
            Ok(())
        });
        debug_assert!(visited.is_ok(), "only a visitor can fail");
        sum
    }

    fn sparse_blocks(&self) -> Option<u64> {
        Some(self.blocks())
    }

    fn sample_blocks(&self, count: u64) -> Vec<(i64, i64)> {
        self.pick_blocks(count.min(self.blocks().saturating_mul(2)))
    }

    fn copy_row(&self, x: i64, y: i64, words: &mut [u64]) {
        words.fill(0);
        self.read_strip(Rect { x, y, width: 64 * words.len() as u64, height: 1 }, |left, row| {
            let index = ((left >> 6) - (x >> 6)) as usize;
            for (index, part) in [index.wrapping_sub(1), index].into_iter().zip(realign(row[0], x))
            {
                if let Some(word) = words.get_mut(index) {
                    *word |= part;
                }
            }
        });
    }

    fn copy_column(&self, x: i64, y: i64, words: &mut [u64]) {
        words.fill(0);
        for (strip, words) in (0..).zip(words.chunks_mut(64)) {
            let y = y.saturating_add(64 * strip);
            self.read_strip(Rect { x, y, width: 64, height: words.len() as u64 }, |left, rows| {
                for (word, &row) in words.iter_mut().zip(rows) {
                    *word |= realign(row, x)[usize::from(left <= x)];
                }
            });
        }
    }

    fn visit_spans(&self, visit: SpanVisitor<'_>) -> Result<()> {
        self.visit_strips(Rect::EVERYWHERE, 1, visit)
    }

    fn visit_blocks(&self, area: Rect, visit: BlockVisitor<'_>) -> Result<()> {
        self.visit_strips(area, 64, |x, y, words| {
            words.first_chunk().map_or(Ok(()), |block| visit(x, y, block))
        })
    }

    fn set(&mut self, x: i64, y: i64, alive: bool, _: &Workspace) -> Result<()> {
        self.change(u64::MAX, |nodes, root| Ok(nodes.set(root, x, y, alive)))
    }

    fn set_shape(&mut self, _: Shape) {
        unreachable!("a tree has no size, and so no topology");
    }

    fn try_clone(&self, _: &Workspace) -> Result<Cells> {
        Ok(Cells::new(self.clone()))
    }
}
