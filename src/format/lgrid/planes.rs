//! Cells of more than two states, whose planes are stored as rows one after another, or together in blocks.

use super::digest::Digest;
use super::fill;
use super::header::Header;
use crate::cells::{Canvas, Cells, Workspace};
use crate::error::Result;
use crate::format::scanner::Scanner;
use crate::geometry::Block;

/// Each record is a block's x and y, and its rows in each plane.
pub(super) fn visit_records(
    cells: &Cells,
    mut visit: impl FnMut(&[u64]) -> Result<()>,
) -> Result<()> {
    cells.occupied().live_blocks(|x, y, block| {
        visit(&[x as u64, y as u64])?;
        visit(block)?;
        for plane in &cells.planes()[1..] {
            let mut block = [0; 64];
            plane.copy_column(x, y, &mut block);
            visit(&block)?;
        }
        Ok(())
    })
}

/// The inner error may be due to damage, which the digest would show.
pub(super) fn read_records(
    input: &mut Scanner<'_>,
    header: &Header,
    workspace: &Workspace,
) -> Result<(Result<Cells>, Digest)> {
    let share = workspace.for_planes(header.states);
    let canvases = (0..header.planes()).map(|_| Canvas::new(header.shape, &share));
    let mut canvases: Vec<_> = canvases.collect::<Result<_>>()?;
    let mut digest = Digest::default();
    let mut record = vec![0; header.record_bytes() / 8];
    while digest.length < header.data_length {
        fill(input, &mut record)?;
        digest.update(&record);
        let blocks: &[Block] = record[2..].as_chunks().0;
        for (canvas, block) in canvases.iter_mut().zip(blocks) {
            canvas.or_rows(record[0] as i64, record[1] as i64, block)?;
        }
    }
    let planes: Result<_> = canvases.into_iter().map(Canvas::finish).collect();
    Ok((planes.map(|planes| Cells::from_planes(planes, header.states)), digest))
}
