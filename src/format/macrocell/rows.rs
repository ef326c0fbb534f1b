//! Writing a tree from cells in reading order, with one unfinished row of nodes at each level.
//!
//! Where such rows would take much memory, the board is cut into upright *strips*, each as wide as a
//! node of some level. These are written one after another, and the levels above them last.

use std::collections::BTreeMap;

use super::LEAF;
use super::numbering::Numbering;
use crate::cells::Cells;
use crate::error::Result;
use crate::geometry::{Rect, bits};

/// The level of a strip. Its unfinished rows of nodes take about 16 bytes a column.
const STRIP_LEVEL: u32 = 18;
/// With less life than one cell in this many, rows of nodes are short however wide the board is.
const SPARSEST_IN_STRIPS: u128 = 1 << 14;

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

/// Writes the nodes of `cells`, which have the bounding box `bounds`.
pub(super) fn write(cells: &Cells, bounds: Rect, numbering: Numbering<'_>) -> Result<()> {
    let (left, top) = corner(cells);
    let root_level = root_level(cells, bounds);
    let half = 1 << (root_level - 1);
    let levels = (LEAF..=root_level).map(|_| Level::default()).collect();
    let mut rows = Rows {
        numbering,
        levels,
        offset: (left + half, top + half),
        strip_height: None,
        strip_nodes: Vec::new(),
    };
    let area = u128::from(bounds.width) * u128::from(bounds.height);
    if bounds.width > 1 << STRIP_LEVEL && cells.population() > area / SPARSEST_IN_STRIPS {
        rows.add_in_strips(cells, bounds, STRIP_LEVEL)?;
    } else {
        cells.live_words(|x, y, word| rows.add_word(x, y, word))?;
    }
    for height in 0..rows.levels.len() {
        rows.flush(height)?;
    }
    Ok(())
}

/// The row of nodes that is being gathered at one level. A leaf's cells are its first child.
#[derive(Default)]
struct Level {
    row: i128,
    nodes: BTreeMap<i128, [u64; 4]>,
}

struct Rows<'a> {
    numbering: Numbering<'a>,
    /// From the leaves up.
    levels: Vec<Level>,
    /// Where the cell (0, 0) is, counted from the root's top left cell.
    offset: (i128, i128),
    /// While strips are written, the level of the nodes that are as wide as one.
    strip_height: Option<usize>,
    /// The row, column and number of each such node.
    strip_nodes: Vec<(i128, i128, u64)>,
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

    /// Adds the cells within `bounds`, which is wider than a strip of 2^`level` cells.
    fn add_in_strips(&mut self, cells: &Cells, bounds: Rect, level: u32) -> Result<()> {
        let height = (level - LEAF) as usize;
        self.strip_height = Some(height);
        let mut left = bounds.x;
        while left < bounds.right() {
            let to_boundary = (1 << level) - (self.offset.0 + i128::from(left)) % (1 << level);
            let width = (to_boundary as i64).min(bounds.right() - left) as usize;
            let mut words = vec![0; width.div_ceil(64)];
            for y in bounds.y..bounds.bottom() {
                cells.copy_row(left, y, &mut words);
                cells.release_pages();
                for (start, word) in (0..).step_by(64).zip(&words) {
                    self.add_word(left + start as i64, y, word & bits::low_bits(width - start))?;
                }
            }
            (0..=height).try_for_each(|height| self.flush(height))?;
            left += width as i64;
        }
        self.strip_height = None;
        self.strip_nodes.sort_unstable();
        for (row, column, number) in std::mem::take(&mut self.strip_nodes) {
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
                0 => self.numbering.leaf(node[0])?,
                _ => self.numbering.branch(LEAF + height as u32, node)?,
            };
            if self.strip_height == Some(height) {
                self.strip_nodes.push((row, column, number));
            } else if height + 1 < self.levels.len() {
                self.add_to_parent(height, (column, row), number)?;
            }
        }
        Ok(())
    }
}
