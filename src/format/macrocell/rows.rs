//! Writing a tree from cells in reading order, with one unfinished row of nodes at each level.
//!
//! Where such rows would take much memory, the board is cut into upright *strips*, each as wide as a
//! node of some level. These are written one after another, and the levels above them last.

use std::collections::BTreeMap;

use super::listing::Listing;
use super::{LEAF, dense};
use crate::cells::Cells;
use crate::error::Result;
use crate::geometry::Rect;
use crate::universe::Universe;

/// Where the cell (0, 0) of `cells` is, counted from the middle of the root.
fn corner(cells: &Cells) -> (i128, i128) {
    let (x, y) = cells.origin();
    (i128::from(x), i128::from(y) - 1)
}

/// The level of the least root that holds `cells`, which have the bounding box `bounds`.
pub(super) fn root_level(cells: &Cells, bounds: Rect) -> u32 {
    let (left, top) = corner(cells);
    let ends = [
        left + i128::from(bounds.x),
        left + i128::from(bounds.right()),
        top + i128::from(bounds.y),
        top + i128::from(bounds.bottom()),
    ];
    let farthest = ends.map(i128::unsigned_abs).into_iter().fold(1 << LEAF, u128::max);
    farthest.next_power_of_two().ilog2() + 1
}

/// Writes the nodes of a `universe`, which has the bounding box `bounds`.
pub(super) fn write(universe: &Universe, bounds: Rect, listing: Listing<'_>) -> Result<()> {
    let cells = &universe.cells;
    let (left, top) = corner(cells);
    let root_level = root_level(cells, bounds);
    let half = 1 << (root_level - 1);
    let levels = (LEAF..=root_level).map(|_| Level::default()).collect();
    let mut rows = Rows { listing, levels, offset: (left + half, top + half), strips: None };
    if dense::suits(cells, bounds) {
        dense::write(universe, bounds, &mut rows)?;
    } else {
        cells.live_words(|x, y, word| rows.add_word(x, y, word))?;
    }
    for height in 0..rows.levels.len() {
        rows.flush(height)?;
    }
    rows.listing.finish()
}

/// The row of nodes that is being gathered at one level. A leaf's cells are its first child.
#[derive(Default)]
struct Level {
    row: i128,
    nodes: BTreeMap<i128, [u64; 4]>,
}

pub(super) struct Rows<'a> {
    pub listing: Listing<'a>,
    /// From the leaves up.
    levels: Vec<Level>,
    /// Where the cell (0, 0) is, counted from the root's top left cell.
    offset: (i128, i128),
    strips: Option<Strips>,
}

struct Strips {
    /// The level of the nodes that are as wide as one, counted from the leaves.
    height: usize,
    /// The column of the one that is being written.
    column: i128,
    /// The row, column and number of each such node.
    nodes: Vec<(i128, i128, u64)>,
}

impl Rows<'_> {
    fn add_word(&mut self, x: i64, y: i64, word: u64) -> Result<()> {
        let x = self.offset.0 + i128::from(x);
        let y = self.offset.1 + i128::from(y);
        let spread = (u128::from(word) << (x & 7)).to_le_bytes();
        for (column, byte) in (x >> LEAF..).zip(spread) {
            if byte != 0 {
                self.add(0, (column, y >> LEAF), 0, u64::from(byte) << (8 * (y & 7)))?;
            }
        }
        Ok(())
    }

    /// The least rectangle around `bounds` that is made of nodes of this `level`.
    pub fn aligned(&self, bounds: Rect, level: u32) -> Rect {
        let side = 1 << level;
        let widen = |offset: i128, start: i64, length: u64| {
            let before = ((offset + i128::from(start)) % i128::from(side)) as u64;
            (start - before as i64, (before + length).next_multiple_of(side))
        };
        let (x, width) = widen(self.offset.0, bounds.x, bounds.width);
        let (y, height) = widen(self.offset.1, bounds.y, bounds.height);
        Rect { x, y, width, height }
    }

    /// Adds the node of a `level` and a `number` that has its corner at (`x`, `y`).
    pub fn add_node(&mut self, level: u32, x: i64, y: i64, number: u64) -> Result<()> {
        let x = self.offset.0 + i128::from(x);
        let y = self.offset.1 + i128::from(y);
        if let Some(Strips { height, column, .. }) = &mut self.strips {
            let strip = x >> (LEAF as usize + *height);
            if std::mem::replace(column, strip) != strip {
                (0..=*height).try_for_each(|height| self.flush(height))?;
            }
        }
        self.add_to_parent((level - LEAF) as usize, (x >> level, y >> level), number)?;
        self.listing.flush_if_full()
    }

    /// From now on, nodes come in strips of 2^`level` cells, and in reading order only within each.
    pub fn start_strips(&mut self, level: u32) {
        let height = (level - LEAF) as usize;
        self.strips = Some(Strips { height, column: 0, nodes: Vec::new() });
    }

    pub fn end_strips(&mut self) -> Result<()> {
        let Some(Strips { height, .. }) = self.strips else { return Ok(()) };
        (0..=height).try_for_each(|height| self.flush(height))?;
        let mut nodes = self.strips.take().map(|strips| strips.nodes).unwrap_or_default();
        nodes.sort_unstable();
        for (row, column, number) in nodes {
            self.add_to_parent(height, (column, row), number)?;
        }
        Ok(())
    }

    fn add_to_parent(
        &mut self,
        height: usize,
        (column, row): (i128, i128),
        number: u64,
    ) -> Result<()> {
        let quarter = (row % 2 * 2 + column % 2) as usize;
        self.add(height + 1, (column >> 1, row >> 1), quarter, number)
    }

    fn add(
        &mut self,
        height: usize,
        (column, row): (i128, i128),
        quarter: usize,
        child: u64,
    ) -> Result<()> {
        if self.levels[height].row != row {
            self.flush(height)?;
            self.levels[height].row = row;
        }
        self.levels[height].nodes.entry(column).or_default()[quarter] |= child;
        Ok(())
    }

    fn flush(&mut self, height: usize) -> Result<()> {
        let Level { row, nodes } = std::mem::take(&mut self.levels[height]);
        for (column, node) in nodes {
            let number = match height {
                0 => self.listing.numbering.leaf(node[0]),
                _ => self.listing.numbering.branch(LEAF + height as u32, node),
            };
            self.listing.flush_if_full()?;
            if let Some(strips) = self.strips.as_mut().filter(|strips| strips.height == height) {
                strips.nodes.push((row, column, number));
            } else if height + 1 < self.levels.len() {
                self.add_to_parent(height, (column, row), number)?;
            }
        }
        Ok(())
    }
}
