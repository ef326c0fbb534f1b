//! The nodes of quadtrees, level by level.

use super::node_set::NodeSet;
use super::{Branch, Id, LEAF_LEVEL, LOWEST_ROOT, Leaf, Root};
use crate::error::{Error, Remedy, Result, bytes};

/// The most memory that nodes may take, which keeps every id below 2^31.
const MOST_BYTES: u64 = 48 << 30;

/// Whatever can be read as a quadtree. The id 0 is the empty node, and no other node is empty.
pub(crate) trait Quadtree {
    /// The quarters of a node above [`LEAF_LEVEL`].
    fn branch(&self, level: u32, id: Id) -> Branch;

    fn leaf(&self, id: Id) -> Leaf;
}

/// Leaves and branches, of which no two are equal. So two nodes of a level have the same cells only
/// if they have the same id.
#[derive(Default)]
pub(crate) struct Nodes {
    pub leaves: NodeSet<Leaf>,
    /// From the level above the leaves up.
    branches: Vec<NodeSet<Branch>>,
}

impl Quadtree for Nodes {
    #[inline]
    fn branch(&self, level: u32, id: Id) -> Branch {
        self.branches(level)[id as usize]
    }

    #[inline]
    fn leaf(&self, id: Id) -> Leaf {
        self.leaves.nodes()[id as usize]
    }
}

impl Nodes {
    /// The highest level that has any nodes.
    pub fn top_level(&self) -> u32 {
        LEAF_LEVEL + self.branches.len() as u32
    }

    /// The branches of a level, by id.
    #[inline]
    pub fn branches(&self, level: u32) -> &[Branch] {
        self.branches.get((level - LEAF_LEVEL - 1) as usize).map_or(&[[0; 4]], NodeSet::nodes)
    }

    #[inline]
    pub fn table(&mut self, level: u32) -> &mut NodeSet<Branch> {
        let index = (level - LEAF_LEVEL - 1) as usize;
        if index >= self.branches.len() {
            self.branches.resize_with(index + 1, NodeSet::default);
        }
        &mut self.branches[index]
    }

    /// How many nodes a level has, the empty one included.
    #[inline]
    pub fn count(&self, level: u32) -> usize {
        if level == LEAF_LEVEL { self.leaves.nodes().len() } else { self.branches(level).len() }
    }

    pub fn count_branches(&self) -> usize {
        self.branches.iter().map(|table| table.nodes().len() - 1).sum()
    }

    /// The most memory that a node of `level` takes.
    pub fn node_bytes(level: u32) -> u64 {
        if level == LEAF_LEVEL {
            NodeSet::<Leaf>::NODE_BYTES
        } else {
            NodeSet::<Branch>::NODE_BYTES
        }
    }

    pub fn bytes(&self) -> u64 {
        let levels = LEAF_LEVEL..=self.top_level();
        levels.map(|level| self.count(level) as u64 * Self::node_bytes(level)).sum()
    }

    /// As much of `memory` as nodes can use.
    pub fn usable(memory: u64) -> u64 {
        memory.min(MOST_BYTES)
    }

    /// Fails if the nodes take more than `limit`.
    pub fn check_bytes(&self, limit: u64) -> Result<()> {
        if self.bytes() > Self::usable(limit) { Err(outgrown(limit)) } else { Ok(()) }
    }

    /// Frees the memory that is needed only to add nodes.
    pub fn drop_indexes(&mut self) {
        self.leaves.drop_index();
        self.branches.iter_mut().for_each(NodeSet::drop_index);
    }

    /// The same cells, with an empty border that makes the root twice as wide.
    pub fn expand(&mut self, Root { level, id }: Root) -> Root {
        let [nw, ne, sw, se] = self.branch(level, id);
        let mut quarters = [0; 4];
        let bordered = [[0, 0, 0, nw], [0, 0, ne, 0], [0, sw, 0, 0], [se, 0, 0, 0]];
        self.table(level).intern_all(&bordered, &mut quarters);
        Root { level: level + 1, id: self.table(level + 1).intern(quarters) }
    }

    /// The same cells under the lowest root that holds them.
    pub fn trim(&mut self, mut root: Root) -> Root {
        while root.level > LOWEST_ROOT {
            let level = root.level - 1;
            let quarters = self.branch(root.level, root.id).map(|id| self.branch(level, id));
            let [[0, 0, 0, nw], [0, 0, ne, 0], [0, sw, 0, 0], [se, 0, 0, 0]] = quarters else {
                break;
            };
            root = Root { level, id: self.table(level).intern([nw, ne, sw, se]) };
        }
        root
    }
}

/// The error of a tree that needs more than `limit` bytes.
pub(crate) fn outgrown(limit: u64) -> Error {
    let limit = bytes(Nodes::usable(limit));
    let cause = format!("the pattern has outgrown the {limit} of memory that its tree may use");
    Error::too_large(cause).with_remedy(Remedy::RaiseMemory)
}
