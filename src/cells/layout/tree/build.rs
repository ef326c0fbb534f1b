//! Making nodes from the cells of another layout, and changing one cell.

use super::{BLOCK_LEVEL, Id, LEAF_LEVEL, LOWEST_ROOT, Leaf, Nodes, Quadtree, Root};
use crate::cells::Layout;
use crate::error::Result;
use crate::geometry::Rect;

impl Nodes {
    /// The tree of a pattern on the unbounded plane. It fails past `limit` bytes.
    pub fn of_layout(layout: &dyn Layout, limit: u64) -> Result<(Self, Root)> {
        // Each entry is a node's row and column, counted from the centre, and its id.
        let mut placed: Vec<((i64, i64), Id)> = Vec::new();
        layout.visit_blocks(Rect::EVERYWHERE, &mut |x, y, block| {
            // Nodes start one row below blocks.
            if block[0] != 0 {
                placed.push(((y / 64 - 1, x / 64), 0));
            }
            placed.push(((y / 64, x / 64), 0));
            Ok(())
        })?;
        placed.sort_unstable();
        placed.dedup();

        let mut nodes = Self::default();
        for batch in placed.chunks_mut(256) {
            for ((row, column), id) in batch {
                let mut rows = [0; 64];
                layout.copy_column(64 * *column, 64 * *row + 1, &mut rows);
                *id = nodes.intern_block(&rows);
            }
            nodes.check_bytes(limit)?;
        }
        placed.retain(|&(_, id)| id != 0);

        let mut level = BLOCK_LEVEL + 1;
        let is_central = |&((row, column), _): &(_, Id)| matches!((row, column), (-1..=0, -1..=0));
        while !placed.iter().all(is_central) {
            let parent = |&((row, column), _): &((i64, i64), Id)| (row >> 1, column >> 1);
            placed.sort_unstable_by_key(parent);
            let join = |siblings: &[((i64, i64), Id)]| {
                (parent(&siblings[0]), nodes.join(level, siblings, 0))
            };
            placed = placed.chunk_by(|a, b| parent(a) == parent(b)).map(join).collect();
            nodes.check_bytes(limit)?;
            level += 1;
        }
        debug_assert!(level >= LOWEST_ROOT);
        let id = nodes.join(level, &placed, 1);
        Ok((nodes, Root { level, id }))
    }

    /// The branch of up to four nodes. Its north-west quarter is the one whose row and column are
    /// even once `shift` is added.
    fn join(&mut self, level: u32, quarters: &[((i64, i64), Id)], shift: i64) -> Id {
        let mut branch = [0; 4];
        for &((row, column), id) in quarters {
            branch[(((row + shift) & 1) * 2 + ((column + shift) & 1)) as usize] = id;
        }
        self.table(level).intern(branch)
    }

    fn intern_block(&mut self, rows: &[u64; 64]) -> Id {
        let leaves: [Leaf; 4] = std::array::from_fn(|quarter| {
            std::array::from_fn(|y| (rows[quarter / 2 * 32 + y] >> (quarter % 2 * 32)) as u32)
        });
        let mut branch = [0; 4];
        self.leaves.intern_all(&leaves, &mut branch);
        self.table(BLOCK_LEVEL).intern(branch)
    }

    /// The root of the same cells but for the one at (`x`, `y`).
    pub(super) fn set(&mut self, mut root: Root, x: i64, y: i64, alive: bool) -> Root {
        loop {
            let (left, top) = root.corner();
            let place = [i128::from(x) - left, i128::from(y) - top];
            if place.iter().all(|offset| (0..1 << root.level).contains(offset)) {
                let id = self.set_within(root.level, root.id, place.map(|at| at as u64), alive);
                return self.trim(Root { id, ..root });
            }
            root = self.expand(root);
        }
    }

    fn set_within(&mut self, level: u32, id: Id, [x, y]: [u64; 2], alive: bool) -> Id {
        if level == LEAF_LEVEL {
            let mut leaf = self.leaf(id);
            let row = &mut leaf[y as usize % 32];
            *row = *row & !(1 << (x % 32)) | u32::from(alive) << (x % 32);
            return self.leaves.intern(leaf);
        }
        let mut branch = self.branch(level, id);
        let quarter = &mut branch[((y >> (level - 1) & 1) * 2 + (x >> (level - 1) & 1)) as usize];
        *quarter = self.set_within(level - 1, *quarter, [x, y], alive);
        self.table(level).intern(branch)
    }
}
