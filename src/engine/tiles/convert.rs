//! Cutting cells into tiles, and putting them back together.

use super::grid::{Grid, Id, Key};
use crate::cells::{Canvas, Cells, SparseBlocks, Workspace};
use crate::error::{Remedy, Result};
use crate::geometry::{Block, Rect, Shape, bits};
use crate::kernel::{Backend, HALO, Window};

/// Makes a tile wherever there is life, or `everywhere` on a board.
pub(super) fn cut(
    cells: &Cells,
    grid: &mut Grid,
    everywhere: bool,
    backend: Backend,
) -> Result<()> {
    // Each block of a tree takes a tile at least, and may have been counted twice.
    let room = grid.check_room(cells.as_tree().map_or(0, |tree| tree.blocks() / 2));
    room.map_err(|error| error.with_remedy(Remedy::UseHashLife))?;
    let mut cover = |area: Rect| {
        let [across, down] = grid.axes;
        for row in down.tile_of(area.y)..=down.tile_of(area.bottom() - 1) {
            for column in across.tile_of(area.x)..=across.tile_of(area.right() - 1) {
                cut_one(cells, grid, (column, row), everywhere, backend)?;
            }
            cells.release_pages();
        }
        Ok(())
    };
    if cells.sparse_blocks().is_some() && !everywhere {
        cells.live_blocks(|x, y, _| cover(Rect::of_block(x, y)))
    } else {
        cover(cells.matrix()).and_then(|()| cells.check())
    }
}

fn cut_one(
    cells: &Cells,
    grid: &mut Grid,
    key: Key,
    even_if_empty: bool,
    backend: Backend,
) -> Result<()> {
    if grid.contains(key) {
        return Ok(());
    }
    let Rect { x, y, width, height } = grid.rect(key);
    let mut rows = [0; 64];
    cells.copy_column(x, y, &mut rows[HALO..][..height as usize]);
    for row in &mut rows {
        *row = (*row & bits::low_bits(width as usize)) << HALO;
    }
    if even_if_empty || rows != [0; 64] {
        let id = grid.get_or_insert(key)?;
        **grid.window_mut(id) = Window::from_rows(&rows, backend);
    }
    Ok(())
}

/// A tile's cells without its halo, as a block that starts at the tile's top left cell.
pub(super) fn to_block(grid: &Grid, id: Id, backend: Backend) -> Block {
    without_halo(grid.window(id), backend)
}

pub(super) fn without_halo(window: &Window, backend: Backend) -> Block {
    let rows = window.to_rows(backend);
    std::array::from_fn(|y| rows.get(y + HALO).map_or(0, |row| row >> HALO))
}

/// The cells in whichever layout a canvas finds best. If there is no room for that, they become
/// sparse blocks whatever the budget: what fitted as tiles must not be lost.
pub(super) fn join(
    grid: &Grid,
    shape: Option<Shape>,
    backend: Backend,
    workspace: &Workspace,
) -> Cells {
    let mut ids: Vec<_> = grid.ids().collect();
    ids.sort_unstable_by_key(|&id| (grid.key(id).1, grid.key(id).0));
    let tiles = || ids.iter().map(|&id| (grid.rect(grid.key(id)), to_block(grid, id, backend)));
    let on_canvas = |shape| {
        let mut canvas = Canvas::new(Some(shape), workspace)?;
        canvas.make_room(grid.len() as u64)?;
        for (rect, block) in tiles() {
            canvas.or_rows(rect.x, rect.y, &block[..rect.height as usize])?;
        }
        canvas.finish()
    };
    if let Some(Ok(layout)) = shape.map(on_canvas) {
        return layout;
    }
    let mut blocks = SparseBlocks::new(shape);
    for (rect, block) in tiles() {
        blocks.or_rows(rect.x, rect.y, &block[..rect.height as usize]);
    }
    Cells::Blocks(blocks)
}
