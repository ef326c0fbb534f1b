//! The live cells in each square of a picture.

use super::geometry::Geometry;
use super::palette::{EMPTY, FAINTEST, FULL};
use super::zeros;
use crate::cells::Cells;
use crate::cells::tree::{LEAF_LEVEL, Tree};
use crate::error::Result;
use crate::geometry::{Rect, bits};

/// A tree of up to this many blocks is counted cell by cell at any scale.
const MOST_EXACT_BLOCKS: u64 = 1 << 16;

/// The shade of each square, row by row.
pub(super) fn shades(cells: &Cells, geometry: Geometry) -> Result<Vec<u8>> {
    if geometry.scale == 1 {
        return shades_of_cells(cells, geometry.region);
    }
    let counts = count(cells, geometry)?;
    let fullest = counts.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    let range = f64::from(FULL - FAINTEST);
    let shade = |count: f64| {
        if count == 0.0 { EMPTY } else { (f64::from(FAINTEST) + range * count / fullest) as u8 }
    };
    Ok(counts.into_iter().map(shade).collect())
}

/// Squares of one cell need no counts, which would take eight times the memory.
fn shades_of_cells(cells: &Cells, region: Rect) -> Result<Vec<u8>> {
    let mut shades = zeros((region.width * region.height) as usize)?;
    visit_words(cells, region, |x, y, word| {
        let row = &mut shades[(y.abs_diff(region.y) * region.width) as usize..];
        for bit in bits::ones(word) {
            row[(x + i64::from(bit)).abs_diff(region.x) as usize] = FULL;
        }
    })?;
    Ok(shades)
}

fn count(cells: &Cells, geometry: Geometry) -> Result<Vec<f64>> {
    let Geometry { region, scale, .. } = geometry;
    let width = geometry.columns();
    let mut squares = Squares { region, scale, width, counts: vec![0.0; width * geometry.rows()] };
    match cells.as_tree() {
        Some(tree) if scale >= 1 << LEAF_LEVEL && tree.blocks() > MOST_EXACT_BLOCKS => {
            squares.add_nodes(tree);
        }
        _ => visit_words(cells, region, |x, y, word| squares.add_word(x, y, word))?,
    }
    Ok(squares.counts)
}

/// Visits the live cells of `region` as words, each with the place of its bit 0.
fn visit_words(cells: &Cells, region: Rect, mut visit: impl FnMut(i64, i64, u64)) -> Result<()> {
    let mut visit_part = |x: i64, y: i64, word: u64| {
        if word != 0 && (region.y..region.bottom()).contains(&y) {
            visit(x, y, word & region.columns(x));
        }
    };
    if cells.sparse_blocks().is_some() || is_detail(cells, region) {
        return cells.visit_blocks(region, &mut |x, y, block| {
            (y..).zip(block).for_each(|(y, &word)| visit_part(x, y, word));
            Ok(())
        });
    }
    cells.live_words(|x, y, word| {
        visit_part(x, y, word);
        Ok(())
    })
}

/// Whether `region` holds so little of a board that its blocks are quicker to read than all rows.
fn is_detail(cells: &Cells, region: Rect) -> bool {
    let area = |rect: Rect| u128::from(rect.width) * u128::from(rect.height);
    cells.shape().is_some_and(|shape| {
        region.intersection(shape.size.rect()).map_or(0, area) < shape.size.cells() / 4
    })
}

struct Squares {
    region: Rect,
    scale: u64,
    width: usize,
    counts: Vec<f64>,
}

impl Squares {
    /// Adds the live cells of `word`, whose bit 0 is at (`x`, `y`). All are in the region.
    fn add_word(&mut self, x: i64, y: i64, mut word: u64) {
        let Self { region, scale, width, .. } = *self;
        let counts = &mut self.counts[(y.abs_diff(region.y) / scale) as usize * width..];
        while word != 0 {
            let first = word.trailing_zeros();
            let offset = (x + i64::from(first)).abs_diff(region.x);
            let rest_of_square = (scale - offset % scale).min(64) as usize;
            let in_square = word & bits::low_bits(first as usize + rest_of_square);
            counts[(offset / scale) as usize] += f64::from(in_square.count_ones());
            word ^= in_square;
        }
    }

    /// Adds whole nodes that are no larger than a square. Each is shared among the squares that it
    /// overlaps, as if its cells were spread evenly.
    fn add_nodes(&mut self, tree: &Tree) {
        let Self { region, scale, width, .. } = *self;
        let level = (scale.ilog2() - 1).max(LEAF_LEVEL);
        tree.visit_nodes(level, region, |node, population| {
            let Some(part) = region.intersection(node) else { return };
            let density = population as f64 / (node.width as f64 * node.height as f64);
            for (row, rows) in split(part.y.abs_diff(region.y), part.height, scale) {
                for (column, columns) in split(part.x.abs_diff(region.x), part.width, scale) {
                    self.counts[row * width + column] += density * rows * columns;
                }
            }
        });
    }
}

/// The one or two squares that `length` cells from `start` overlap, and by how many cells.
fn split(start: u64, length: u64, scale: u64) -> impl Iterator<Item = (usize, f64)> {
    let first = (start / scale) as usize;
    let in_first = length.min(scale - start % scale);
    let parts = [(first, in_first), (first + 1, length - in_first)];
    parts.into_iter().filter(|part| part.1 > 0).map(|(square, cells)| (square, cells as f64))
}
