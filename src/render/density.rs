//! The live cells in each square of a picture.

use super::geometry::Geometry;
use super::palette::{EMPTY, FAINTEST, FULL, shade_of_state};
use super::zeros;
use crate::cells::tree::{LEAF_LEVEL, Tree};
use crate::cells::{BAND_BLOCKS, Board, Cells, Layout};
use crate::error::Result;
use crate::geometry::{Rect, bits};
use crate::system::share_out;
use crate::universe::Universe;

/// A tree of up to this many blocks is counted cell by cell at any scale.
const MOST_EXACT_BLOCKS: u64 = 1 << 16;

/// From this scale up, a square has whole words of a row.
const LEAST_WIDE_SCALE: u64 = 128;

/// The shade of each square, row by row.
pub(super) fn shades(universe: &Universe, geometry: Geometry) -> Result<Vec<u8>> {
    if geometry.scale == 1 {
        return shades_of_cells(universe, geometry);
    }
    let counts = count(universe, geometry)?;
    // Most of a map is often empty, which a few counts at a time show quickly.
    let has_life = |counts: &[f64]| counts.iter().fold(0, |bits, it| bits | it.to_bits()) != 0;
    let lively = counts.chunks(16).filter(|counts| has_life(counts)).flatten();
    // No count is negative, so their bits are in the same order.
    let fullest = f64::from_bits(lively.map(|count| count.to_bits()).fold(1, u64::max));
    let range = f64::from(FULL - FAINTEST);
    let mut shades = vec![EMPTY; counts.len()];
    for (shades, counts) in shades.chunks_mut(16).zip(counts.chunks(16)).filter(|it| has_life(it.1))
    {
        for (shade, &count) in shades.iter_mut().zip(counts) {
            *shade = if count == 0.0 {
                EMPTY
            } else {
                (f64::from(FAINTEST) + range * count / fullest) as u8
            };
        }
    }
    Ok(shades)
}

/// Squares of one cell need no counts, which would take eight times the memory.
fn shades_of_cells(universe: &Universe, geometry: Geometry) -> Result<Vec<u8>> {
    let mut shades = zeros(geometry.columns() * geometry.rows())?;
    in_bands(universe, geometry, &mut shades, |band, shades| {
        // The first plane makes a cell's state 1, and each other adds its bit of the age.
        let weights = [1].into_iter().chain((0..8).map(|bit| 1 << bit));
        for (plane, weight) in universe.cells.planes().iter().zip(weights) {
            visit_words(plane, band, |x, y, word| {
                let row = &mut shades[(y.abs_diff(band.y) * band.width) as usize..];
                for bit in bits::ones(word) {
                    row[(x + i64::from(bit)).abs_diff(band.x) as usize] += weight;
                }
            })?;
        }
        match universe.states() {
            2 => shades.iter_mut().for_each(|shade| *shade *= FULL),
            states => {
                let of_state: [u8; 256] =
                    std::array::from_fn(|state| shade_of_state(state as u16, states));
                shades.iter_mut().for_each(|shade| *shade = of_state[usize::from(*shade)]);
            }
        }
        Ok(())
    })?;
    Ok(shades)
}

pub(super) fn count(universe: &Universe, geometry: Geometry) -> Result<Vec<f64>> {
    let Geometry { region, scale, .. } = geometry;
    let width = geometry.columns();
    let mut counts = vec![0.0; width * geometry.rows()];
    match universe.cells.as_tree() {
        Some(tree) if scale >= 1 << LEAF_LEVEL && tree.blocks() > MOST_EXACT_BLOCKS => {
            Squares { region, scale, width, counts: &mut counts }.add_nodes(tree);
        }
        _ => in_bands(universe, geometry, &mut counts, |region, counts| {
            let mut squares = Squares { region, scale, width, counts };
            match universe.cells.occupied() {
                Cells::Rows(board) if scale >= LEAST_WIDE_SCALE => squares.add_rows(board),
                cells => visit_words(cells, region, |x, y, word| squares.add_word(x, y, word)),
            }
        })?,
    }
    Ok(counts)
}

/// Has several threads `draw` whole rows of the `squares`, each from its band of the region.
fn in_bands<T: Send>(
    Universe { cells, workspace, .. }: &Universe,
    geometry: Geometry,
    squares: &mut [T],
    draw: impl Fn(Rect, &mut [T]) -> Result<()> + Sync,
) -> Result<()> {
    let Geometry { region, scale, .. } = geometry;
    let stored = cells.sparse_blocks().map_or(u128::MAX, u128::from);
    let bands = (region.count_blocks().min(stored) / u128::from(BAND_BLOCKS)).clamp(1, 1 << 20);
    // Each band that a block reaches into reads all of it.
    let rows = geometry.rows().div_ceil(bands as usize).max(64u64.div_ceil(scale) as usize);
    let share = 1.0 / geometry.rows().div_ceil(rows) as f64;
    let parts = squares.chunks_mut(rows * geometry.columns()).enumerate();
    let drawn = share_out(parts, workspace.scanners(), |(index, squares)| {
        workspace.reporter.advance(share, 0)?;
        let above = (index * rows) as u64 * scale;
        let height = (region.height - above).min((rows as u64).saturating_mul(scale));
        draw(Rect { y: region.y.saturating_add_unsigned(above), height, ..region }, squares)
    });
    drawn.into_iter().collect()
}

/// Visits the live cells of `region` as words, each with the place of its bit 0.
fn visit_words(cells: &Cells, region: Rect, mut visit: impl FnMut(i64, i64, u64)) -> Result<()> {
    let mut visit_part = |x: i64, y: i64, word: u64| {
        if word != 0 && (region.y..region.bottom()).contains(&y) {
            visit(x, y, word & region.columns(x));
        }
    };
    let Some(board) = cells.as_board() else {
        return cells.visit_blocks(region, &mut |x, y, block| {
            (y..).zip(block).for_each(|(y, &word)| visit_part(x, y, word));
            Ok(())
        });
    };
    let Some(part) = region.intersection(board.size().rect()) else { return Ok(()) };
    let start = |y: i64| y as usize * board.size().stride();
    let columns = part.x as usize / 64..(part.right() as usize).div_ceil(64);
    let mut scan = board.pager().scan(start(part.y)..start(part.bottom()));
    for y in part.y..part.bottom() {
        for (column, &word) in columns.clone().zip(&board.row(y as usize)[columns.clone()]) {
            scan.reach(start(y) + column);
            visit_part(64 * column as i64, y, word);
        }
    }
    board.check()
}

struct Squares<'a> {
    region: Rect,
    scale: u64,
    width: usize,
    counts: &'a mut [f64],
}

impl Squares<'_> {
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

    /// Adds the cells of a `board`, a square's part of a row at a time.
    fn add_rows(&mut self, board: &Board) -> Result<()> {
        let Self { region, scale, width, .. } = *self;
        let Some(part) = region.intersection(board.size().rect()) else { return Ok(()) };
        let start = |y: i64| y as usize * board.size().stride();
        let mut scan = board.pager().scan(start(part.y)..start(part.bottom()));
        let (first, lead) = (part.x.abs_diff(region.x) / scale, part.x.abs_diff(region.x) % scale);
        for y in part.y..part.bottom() {
            let counts =
                &mut self.counts[(y.abs_diff(region.y) / scale) as usize * width..][..width];
            let mut x = part.x as u64;
            let mut end = x + (scale - lead);
            for count in &mut counts[first as usize..] {
                let cells = end.min(part.right() as u64) - x;
                scan.reach(start(y) + x as usize / 64);
                *count += bits::count(board.row(y as usize), x as usize, cells as usize) as f64;
                if end >= part.right() as u64 {
                    break;
                }
                (x, end) = (end, end + scale);
            }
        }
        board.check()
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
