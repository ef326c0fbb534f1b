//! Turning, moving, cropping and combining trees, node by node.
//!
//! An *editor* keeps all its trees in one set of nodes, so equal squares have equal ids. Each
//! operation remembers what it made of each node, or of each group of nodes that meet, and so takes
//! a time that follows their number and not the cells.

use foldhash::HashMap;

use super::{Branch, Id, LEAF_LEVEL, Leaf, Nodes, Quadtree, Root, Tree, bounding_box, outgrown};
use crate::cells::{Cells, Workspace};
use crate::error::Result;
use crate::geometry::{Rect, Turn, bits};

/// The memory of a remembered result, just after the map has doubled.
const ENTRY_BYTES: u64 = 64;

pub(in crate::cells) struct Editor {
    nodes: Nodes,
    /// What the present operation has made, by level and by the ids that it was given.
    results: HashMap<(u32, Branch), Id>,
    /// In bytes. The finished tree takes up to as much again.
    limit: u64,
}

impl Editor {
    pub fn new(workspace: &Workspace) -> Self {
        Self { nodes: Nodes::default(), results: HashMap::default(), limit: workspace.budget() / 2 }
    }

    /// Gives `tree` the root that `edit` makes of its own. The editor borrows the tree's nodes, so
    /// the time follows the change and not the tree. After an error the cells are as they were.
    pub fn change(
        tree: &mut Tree,
        workspace: &Workspace,
        edit: impl FnOnce(&mut Self, Root) -> Result<Root>,
    ) -> Result<()> {
        let editor = Self::new(workspace);
        tree.change(editor.limit / 2, |nodes, root| {
            let mut editor = Self { nodes: std::mem::take(nodes), ..editor };
            let edited = edit(&mut editor, root);
            *nodes = editor.nodes;
            edited
        })
    }

    /// Brings in cells of any layout.
    pub fn import(&mut self, cells: &Cells) -> Result<Root> {
        if let Some(tree) = cells.as_tree() {
            return self.import_turned(tree, Turn::default());
        }
        let (nodes, root) = Nodes::of_layout(cells.layout(), self.limit / 2)?;
        cells.check()?;
        self.import_turned(&Tree::new(nodes, root), Turn::default())
    }

    /// Brings in a tree, turned about the centre of its root.
    pub fn import_turned(&mut self, tree: &Tree, turn: Turn) -> Result<Root> {
        self.results.clear();
        let Root { level, id } = tree.root;
        Ok(Root { level, id: self.turn_node(tree.nodes(), level, id, turn)? })
    }

    /// The cells must still have coordinates afterwards.
    pub fn moved(&mut self, mut root: Root, offset: (i64, i64)) -> Result<Root> {
        let Some(live) = self.bounding_box(root).filter(|_| offset != (0, 0)) else {
            return Ok(root);
        };
        while !root.rect().contains(live.moved(offset)) {
            root = self.nodes.expand(root);
        }
        // The new root overlaps the old one, so it lies within a 2×2 group of which that is one.
        let mut group = [0; 4];
        group[2 * usize::from(offset.1 > 0) + usize::from(offset.0 > 0)] = root.id;
        let corner = [offset.0, offset.1].map(|distance| distance.wrapping_neg() as u64);
        self.results.clear();
        Ok(Root { id: self.window(root.level, group, corner)?, ..root })
    }

    /// The cells within `area`, in their places.
    pub fn clipped(&mut self, root: Root, area: Rect) -> Result<Root> {
        self.results.clear();
        Ok(Root { id: self.clip_node(root.level, root.id, root.rect(), area)?, ..root })
    }

    /// What `gate` makes of each pair of cells. Two dead ones must stay dead.
    pub fn combined(&mut self, mut roots: [Root; 2], gate: fn(u64, u64) -> u64) -> Result<Root> {
        let level = roots[0].level.max(roots[1].level);
        for root in &mut roots {
            while root.level < level {
                *root = self.nodes.expand(*root);
            }
        }
        self.results.clear();
        Ok(Root { level, id: self.combine_nodes(level, roots.map(|root| root.id), gate)? })
    }

    pub fn bounding_box(&self, root: Root) -> Option<Rect> {
        bounding_box(&self.nodes, root)
    }

    /// A copy of the nodes that `root` needs.
    pub fn finish(&self, root: Root) -> Tree {
        let (nodes, root) = self.nodes.extract(root);
        Tree::new(nodes, root)
    }

    /// The node of `level` that is made from `key`: by `leaf`, or from each `quarter`.
    fn make(
        &mut self,
        level: u32,
        key: Branch,
        leaf: impl FnOnce(&Nodes) -> Leaf,
        mut quarter: impl FnMut(&mut Self, usize) -> Result<Id>,
    ) -> Result<Id> {
        if let Some(&id) = self.results.get(&(level, key)) {
            return Ok(id);
        }
        let id = if level == LEAF_LEVEL {
            let leaf = leaf(&self.nodes);
            self.nodes.leaves.intern(leaf)
        } else {
            let mut branch = [0; 4];
            for (index, id) in branch.iter_mut().enumerate() {
                *id = quarter(self, index)?;
            }
            self.nodes.table(level).intern(branch)
        };
        self.results.insert((level, key), id);
        let entries = self.results.len() as u64;
        if entries.is_multiple_of(1024)
            && self.nodes.bytes() + ENTRY_BYTES * entries > Nodes::usable(self.limit)
        {
            return Err(outgrown(self.limit));
        }
        Ok(id)
    }

    fn turn_node(&mut self, source: &Nodes, level: u32, id: Id, turn: Turn) -> Result<Id> {
        if id == 0 {
            return Ok(0);
        }
        let leaf = |_: &Nodes| turn_leaf(source.leaf(id), turn);
        self.make(level, [id, 0, 0, 0], leaf, |editor, index| {
            let quarter = source.branch(level, id)[turn.inverse().index(index, 2)];
            editor.turn_node(source, level - 1, quarter, turn)
        })
    }

    /// The node that starts at `corner` within a 2×2 `group` of nodes of its size. The bits of the
    /// corner from `level` up do not count.
    fn window(&mut self, level: u32, group: Branch, corner: [u64; 2]) -> Result<Id> {
        let [x, y] = corner.map(|start| (start & bits::low_bits(level as usize)) as usize);
        if group == [0; 4] || (x, y) == (0, 0) {
            return Ok(group[0]);
        }
        let leaf = |nodes: &Nodes| {
            let leaves = group.map(|id| nodes.leaf(id));
            std::array::from_fn(|row| {
                let half = |side: usize| leaves[(y + row) / 32 * 2 + side][(y + row) % 32];
                ((u64::from(half(0)) | u64::from(half(1)) << 32) >> x) as u32
            })
        };
        self.make(level, group, leaf, |editor, index| {
            let smaller = std::array::from_fn(|member| {
                let column = (x >> (level - 1)) + index % 2 + member % 2;
                let row = (y >> (level - 1)) + index / 2 + member / 2;
                editor.nodes.branch(level, group[row / 2 * 2 + column / 2])
                    [row % 2 * 2 + column % 2]
            });
            editor.window(level - 1, smaller, corner)
        })
    }

    fn clip_node(&mut self, level: u32, id: Id, node: Rect, area: Rect) -> Result<Id> {
        let Some(part) = node.intersection(area).filter(|_| id != 0) else { return Ok(0) };
        if part == node {
            return Ok(id);
        }
        let leaf = |nodes: &Nodes| {
            let columns = (bits::low_bits(part.width as usize) << (part.x - node.x)) as u32;
            let rows = (part.y - node.y) as usize..(part.bottom() - node.y) as usize;
            let leaf = nodes.leaf(id);
            std::array::from_fn(|row| if rows.contains(&row) { leaf[row] & columns } else { 0 })
        };
        // An edge of the area cuts all the nodes of a level at the same place.
        let cuts = [
            part.x > node.x,
            part.y > node.y,
            part.right() < node.right(),
            part.bottom() < node.bottom(),
        ];
        let key = [id, Id::from_le_bytes(cuts.map(u8::from)), 0, 0];
        self.make(level, key, leaf, |editor, index| {
            let side = node.width / 2;
            let offset = (side as i64 * (index as i64 % 2), side as i64 * (index as i64 / 2));
            let place = Rect { width: side, height: side, ..node }.moved(offset);
            let quarter = editor.nodes.branch(level, id)[index];
            editor.clip_node(level - 1, quarter, place, area)
        })
    }

    fn combine_nodes(&mut self, level: u32, ids: [Id; 2], gate: fn(u64, u64) -> u64) -> Result<Id> {
        let [first, second] = ids;
        // With only one pattern between the two nodes, the gate keeps all of it or none.
        if first == 0 || second == 0 || first == second {
            let keeps = gate((first != 0).into(), (second != 0).into()) & 1 == 1;
            return Ok(if keeps { first.max(second) } else { 0 });
        }
        let leaf = |nodes: &Nodes| {
            let [first, second] = ids.map(|id| nodes.leaf(id));
            std::array::from_fn(|row| gate(first[row].into(), second[row].into()) as u32)
        };
        self.make(level, [first, second, 0, 0], leaf, |editor, index| {
            let quarters = ids.map(|id| editor.nodes.branch(level, id)[index]);
            editor.combine_nodes(level - 1, quarters, gate)
        })
    }
}

fn turn_leaf(leaf: Leaf, turn: Turn) -> Leaf {
    if turn == Turn::default() {
        return leaf;
    }
    let mut block = std::array::from_fn(|row| leaf.get(row).map_or(0, |&row| row.into()));
    turn.block(&mut block);
    let quarter = turn.index(0, 2);
    std::array::from_fn(|row| (block[quarter / 2 * 32 + row] >> (quarter % 2 * 32)) as u32)
}
