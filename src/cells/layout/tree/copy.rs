//! Copying the nodes under one root. They are numbered in the order of a descent, so equal patterns
//! give equal copies.

use foldhash::HashMap;

use super::{Id, LEAF_LEVEL, Nodes, Quadtree, Root};
use crate::error::Result;

/// The memory of an entry in a map of ids, just after the map has doubled.
const ENTRY_BYTES: u64 = 32;

impl Nodes {
    /// A copy of the nodes under `root`, and their root there.
    pub fn extract(&self, root: Root) -> (Self, Root) {
        let ids = (LEAF_LEVEL..=root.level).map(|level| vec![0; self.count(level)]).collect();
        let mut extraction = Extraction { source: self, nodes: Self::default(), ids };
        let id = extraction.node(root.level, root.id);
        (extraction.nodes, Root { id, ..root })
    }

    /// Likewise from a `source` that may have equal nodes. It fails past `limit` bytes.
    pub fn import(source: &impl Quadtree, root: Root, limit: u64) -> Result<(Self, Root)> {
        let mut import = Import { source, nodes: Self::default(), ids: HashMap::default(), limit };
        let id = import.node(root.level, root.id)?;
        import.nodes.check_bytes(limit)?;
        Ok((import.nodes, Root { id, ..root }))
    }
}

struct Extraction<'a> {
    source: &'a Nodes,
    nodes: Nodes,
    /// For each level from the leaves up and each old id, the new one, or 0 until there is one.
    ids: Vec<Vec<Id>>,
}

impl Extraction<'_> {
    fn node(&mut self, level: u32, old: Id) -> Id {
        let height = (level - LEAF_LEVEL) as usize;
        let known = self.ids[height][old as usize];
        if known != 0 || old == 0 {
            return known;
        }
        let id = if level == LEAF_LEVEL {
            self.nodes.leaves.push(self.source.leaf(old))
        } else {
            let branch = self.source.branch(level, old).map(|old| self.node(level - 1, old));
            self.nodes.table(level).push(branch)
        };
        self.ids[height][old as usize] = id;
        id
    }
}

struct Import<'a, Q> {
    source: &'a Q,
    nodes: Nodes,
    /// The new id for each level and old id.
    ids: HashMap<(u32, Id), Id>,
    limit: u64,
}

impl<Q: Quadtree> Import<'_, Q> {
    fn node(&mut self, level: u32, old: Id) -> Result<Id> {
        if old == 0 {
            return Ok(0);
        }
        if let Some(&id) = self.ids.get(&(level, old)) {
            return Ok(id);
        }
        let id = if level == LEAF_LEVEL {
            self.nodes.leaves.intern(self.source.leaf(old))
        } else {
            let mut branch = self.source.branch(level, old);
            for quarter in &mut branch {
                *quarter = self.node(level - 1, *quarter)?;
            }
            self.nodes.table(level).intern(branch)
        };
        self.ids.insert((level, old), id);
        let entries = self.ids.len() as u64;
        if entries.is_multiple_of(1024)
            && self.nodes.bytes() + ENTRY_BYTES * entries > Nodes::usable(self.limit)
        {
            return Err(super::outgrown(self.limit));
        }
        Ok(id)
    }
}
