//! Writing a file whose bytes follow from the cells alone, whatever their layout and the budget.
//!
//! A large pattern is written node for node from its tree. Boards, which may exceed the memory, and
//! small patterns are written from their [`rows`].

use std::io::Write;

use super::listing::Listing;
use super::{cuts, rows};
use crate::cells::tree::{Id, LEAF_LEVEL, Nodes, Quadtree, Root};
use crate::error::Result;
use crate::format::rle;
use crate::universe::Universe;

/// A pattern of more live cells than this is large.
const MOST_IN_ROWS: u128 = 1 << 20;

pub(crate) fn write(universe: &Universe, out: &mut dyn Write) -> Result<()> {
    let cells = &universe.cells;
    let Some(bounds) = cells.bounding_box() else { return write_header(universe, None, out) };
    if cells.shape().is_some() || cells.population() <= MOST_IN_ROWS {
        write_header(universe, Some(rows::root_level(cells, bounds)), out)?;
        return rows::write(universe, bounds, Listing::new(out, universe.workspace.budget()));
    }
    match cells.as_tree() {
        Some(tree) => write_tree(universe, tree.nodes(), tree.root(), out),
        None => {
            let (mut nodes, root) = Nodes::of_layout(cells.layout(), u64::MAX)?;
            let root = nodes.trim(root);
            nodes.drop_indexes();
            write_tree(universe, &nodes, root, out)
        }
    }
}

fn write_header(universe: &Universe, root_level: Option<u32>, out: &mut dyn Write) -> Result<()> {
    cuts::write_first_line(root_level, out)?;
    writeln!(out, "#R {}", universe.rule.with_suffix(universe.cells.shape()))?;
    if universe.generation > 0 {
        writeln!(out, "#G {}", universe.generation)?;
    }
    rle::write_notes(&universe.notes, out)
}

fn write_tree(universe: &Universe, nodes: &Nodes, root: Root, out: &mut dyn Write) -> Result<()> {
    write_header(universe, Some(root.level), out)?;
    let numbers = (LEAF_LEVEL..=root.level).map(|level| vec![0; nodes.count(level)]).collect();
    let listing = Listing::new(out, universe.workspace.budget());
    let mut descent = Descent { nodes, numbers, listing };
    descent.node(root.level, root.id)?;
    descent.listing.finish()
}

struct Descent<'a, 'o> {
    nodes: &'a Nodes,
    /// For each level from the tree's leaves up and each id, its number once it is written.
    numbers: Vec<Vec<u64>>,
    listing: Listing<'o>,
}

impl Descent<'_, '_> {
    fn node(&mut self, level: u32, id: Id) -> Result<u64> {
        let height = (level - LEAF_LEVEL) as usize;
        let known = self.numbers[height][id as usize];
        if known != 0 || id == 0 {
            return Ok(known);
        }
        let mut quarters = [0; 4];
        for (quarter, number) in quarters.iter_mut().enumerate() {
            *number = if level == LEAF_LEVEL {
                let rows = self.nodes.leaf(id).map(u64::from);
                let (x, y) = (quarter % 2 * 16, quarter / 2 * 16);
                self.listing.numbering.square(LEAF_LEVEL - 1, &rows[y..], x as u32)
            } else {
                self.node(level - 1, self.nodes.branch(level, id)[quarter])?
            };
        }
        let number = self.listing.numbering.add(level, quarters);
        self.listing.flush_if_full()?;
        self.numbers[height][id as usize] = number;
        Ok(number)
    }
}
