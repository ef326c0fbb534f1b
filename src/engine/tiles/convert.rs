//! Cutting cells into tiles, and putting them back together.

use super::grid::{Grid, Key};
use crate::board::{Canvas, Cells, Rect, Shape, Workspace, bits};
use crate::error::Result;
use crate::kernel::{Backend, HALO, Window};

/// Makes a tile wherever there is life, or `everywhere` on a board.
pub(super) fn cut(
    cells: &Cells,
    grid: &mut Grid,
    everywhere: bool,
    backend: Backend,
) -> Result<()> {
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
    match cells {
        Cells::Sparse(field) if !everywhere => {
            field.blocks().try_for_each(|(x, y, _)| cover(Rect { x, y, width: 64, height: 64 }))
        }
        _ => cover(cells.matrix()),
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
    let (Rect { x, y, width, height }, mut rows) = (grid.rect(key), [0; 64]);
    cells.copy_rows(x, y, &mut rows[HALO..][..height as usize]);
    rows.iter_mut().for_each(|row| *row = (*row & bits::low_bits(width as usize)) << HALO);
    if even_if_empty || rows != [0; 64] {
        let id = grid.get_or_insert(key)?;
        *grid.tile_mut(id).window = Window::from_rows(&rows, backend);
    }
    Ok(())
}

pub(super) fn join(
    grid: &Grid,
    shape: Option<Shape>,
    backend: Backend,
    workspace: &Workspace,
) -> Result<Cells> {
    // What fitted as tiles must not be lost for being a little larger as blocks.
    let mut canvas = Canvas::new(shape, workspace)?.without_limit();
    canvas.make_room(grid.len() as u64)?;
    let mut ids: Vec<_> = grid.ids().collect();
    ids.sort_unstable_by_key(|&id| (grid.key(id).1, grid.key(id).0));
    for id in ids {
        let Rect { x, y, height, .. } = grid.rect(grid.key(id));
        let rows = grid.tile(id).window.to_rows(backend).map(|row| row >> HALO);
        canvas.or_rows(x, y, &rows[HALO..][..height as usize])?;
    }
    canvas.finish()
}
