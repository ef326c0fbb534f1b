//! The cells that are alive on one side only, in any two layouts.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::cells::layout::packed::count_ones;
use crate::cells::tree::{Editor, Root, Tree};
use crate::cells::{Board, Cells, Clip, Layout, Workspace};
use crate::error::{Error, Result};
use crate::geometry::{Block, Rect, bits};
use crate::system::{GRANULE, Reporter, share_out};

/// How many places a comparison lists.
pub(crate) const MOST_PLACES: usize = 10;

/// Equal rows are passed over this many words at a time.
const CHUNK_WORDS: usize = 64;

/// The cells that are alive on one side and dead on the other.
#[derive(Debug, Default)]
pub(crate) struct Surplus {
    pub count: u128,
    /// The y and x of the first few, in order.
    pub places: Vec<(i64, i64)>,
}

impl Surplus {
    /// Lists any of the cells of `word` that are among the first. Its bit 0 is at (`x`, `y`).
    fn list(&mut self, x: i64, y: i64, word: u64) {
        for bit in bits::ones(word) {
            let place = (y, x + i64::from(bit));
            if self.places.get(MOST_PLACES - 1).is_some_and(|&last| last < place) {
                return;
            }
            self.places.insert(self.places.partition_point(|&other| other < place), place);
            self.places.truncate(MOST_PLACES);
        }
    }

    fn merged(mut self, more: Self) -> Self {
        self.count += more.count;
        self.places.extend(more.places);
        self.places.sort_unstable();
        self.places.truncate(MOST_PLACES);
        self
    }

    fn moved(self, (dx, dy): (i64, i64)) -> Self {
        Self { places: self.places.iter().map(|(y, x)| (y + dy, x + dx)).collect(), ..self }
    }
}

impl Cells {
    /// What these cells have that `other` lacks, and the reverse, if `other` is moved by `offset`.
    /// It must have coordinates there.
    pub fn surpluses(
        &self,
        other: &Self,
        offset: (i64, i64),
        workspace: &Workspace,
    ) -> Result<[Surplus; 2]> {
        if let Some((own, other)) = self.as_board().zip(other.as_board())
            && own.size() == other.size()
            && offset == (0, 0)
        {
            return compare_words(own, other, &workspace.reporter);
        }
        let has_rows = self.as_board().or(other.as_board()).is_some();
        if !has_rows && (self.is_larger_tree_than(other) || other.is_larger_tree_than(self)) {
            return compare_nodes(self, other, offset, workspace);
        }
        let own = self.surplus_over(other, (-offset.0, -offset.1), workspace)?;
        Ok([own.moved(offset), other.surplus_over(self, offset, workspace)?])
    }

    /// Its live cells that land on dead ones of `other` when they are moved by `offset`.
    fn surplus_over(&self, other: &Self, offset: (i64, i64), space: &Workspace) -> Result<Surplus> {
        if other.as_board().is_none() || !self.is_larger_tree_than(other) {
            return Clip { cells: self, area: Rect::EVERYWHERE, offset }.surplus_over(other, space);
        }
        // Only the part of a tree that lands on the board needs visiting.
        let area = other.matrix().moved((-offset.0, -offset.1));
        let mut editor = Editor::new(space);
        let whole = editor.import(self)?;
        let inside = editor.clipped(whole, area)?;
        let outside = editor.combined([whole, inside], |whole, inside| whole ^ inside)?;
        let outside = surplus_of(&mut editor, outside)?.moved(offset);
        Ok(Clip { cells: self, area, offset }.surplus_over(other, space)?.merged(outside))
    }

    /// Whether visiting its blocks would cost more than having `other` as nodes.
    fn is_larger_tree_than(&self, other: &Self) -> bool {
        let stored = match other.as_board() {
            Some(board) => board.words().len() as u64 / 64,
            None if other.as_tree().is_some() => 0,
            None => other.sparse_blocks().unwrap_or(0),
        };
        self.as_tree().is_some_and(|tree| tree.blocks() / 2 > stored)
    }
}

fn compare_words(own: &Board, other: &Board, reporter: &Reporter) -> Result<[Surplus; 2]> {
    let stride = own.size().stride();
    let of_piece = |start: usize, piece: &[u64]| {
        let _released = other.pager().scan(start..start + piece.len());
        let others = &other.words()[start..][..piece.len()];
        let mut sides = <[Surplus; 2]>::default();
        if reporter.advance(own.fraction(piece), 0).is_err() {
            return sides;
        }
        let chunks = piece.chunks(CHUNK_WORDS).zip(others.chunks(CHUNK_WORDS));
        for (index, (own, other)) in chunks.enumerate().filter(|(_, (own, other))| own != other) {
            for (side, (own, other)) in sides.iter_mut().zip([(own, other), (other, own)]) {
                let words = own.iter().zip(other).map(|(own, other)| own & !other);
                side.count += u128::from(words.clone().map(u64::count_ones).sum::<u32>());
                if side.places.len() < MOST_PLACES {
                    for (at, word) in (start + index * CHUNK_WORDS..).zip(words) {
                        side.list((at % stride * 64) as i64, (at / stride) as i64, word);
                    }
                }
            }
        }
        sides
    };
    let sides = own.summarise(of_piece, |[own, others], [later_own, later_others]| {
        [own.merged(later_own), others.merged(later_others)]
    });
    reporter.check()?;
    own.check()?;
    other.check()?;
    Ok(sides)
}

impl Clip<'_> {
    /// Its live cells that are dead in `other`, at their destinations. They are half of a comparison.
    fn surplus_over(self, other: &Cells, workspace: &Workspace) -> Result<Surplus> {
        let of_band = |band: Self| {
            let mut surplus = Surplus::default();
            band.visit_surplus(other, |x, top, block| {
                if *block != [0; 64] {
                    (top..).zip(block).for_each(|(y, &row)| surplus.list(x, y, row));
                    surplus.count += u128::from(count_ones(block));
                }
                Ok(())
            })?;
            Ok(surplus)
        };
        let parts = self.in_bands(0.5, workspace, of_band)?;
        Ok(parts.into_iter().fold(Surplus::default(), Surplus::merged))
    }

    /// Whether all its live cells are alive in `other`. The first that is not ends the visit.
    pub(in crate::cells) fn lies_within(self, other: &Cells, space: &Workspace) -> Result<bool> {
        let differs = AtomicBool::new(false);
        let visited = self.in_bands(0.0, space, |band| {
            band.visit_surplus(other, |_, _, block| {
                if *block != [0; 64] {
                    differs.store(true, Relaxed);
                }
                if differs.load(Relaxed) { Err(Error::invalid("a cell differs")) } else { Ok(()) }
            })
        });
        if differs.into_inner() { other.check().map(|()| false) } else { visited.map(|_| true) }
    }

    /// Returns what `work` makes of each of its bands, which together are this `share` of the job.
    fn in_bands<T: Send>(
        self,
        share: f64,
        workspace: &Workspace,
        work: impl Fn(Self) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let bands = self.cells.bands(self.area);
        let share = share / bands.len() as f64;
        let results = share_out(bands.into_iter(), workspace.scanners(), |area| {
            workspace.reporter.advance(share, 0)?;
            work(Self { area, ..self })
        });
        results.into_iter().collect()
    }

    fn visit_surplus(
        self,
        other: &Cells,
        mut visit: impl FnMut(i64, i64, &Block) -> Result<()>,
    ) -> Result<()> {
        let stride = other.shape().map_or(1, |shape| shape.size.stride());
        let rows_held = GRANULE.div_ceil(8 * stride) as u64;
        let mut released_at = None;
        self.visit_blocks(|x, y, block| {
            if y.abs_diff(*released_at.get_or_insert(y)) > rows_held {
                released_at = Some(y);
                other.release_pages();
            }
            let mut rows = [0; 64];
            other.copy_column(x, y, &mut rows);
            visit(x, y, &std::array::from_fn(|row| block[row] & !rows[row]))
        })?;
        other.release_pages();
        other.check()
    }
}

fn compare_nodes(
    own: &Cells,
    other: &Cells,
    offset: (i64, i64),
    workspace: &Workspace,
) -> Result<[Surplus; 2]> {
    let trees = own.as_tree().zip(other.as_tree());
    if offset == (0, 0) && trees.is_some_and(|(own, other)| Tree::has_same_cells(own, other)) {
        return Ok(Default::default());
    }
    let mut editor = Editor::new(workspace);
    let own = editor.import(own)?;
    let other = editor.import(other)?;
    let other = editor.moved(other, offset)?;
    let mut surplus = |roots| -> Result<Surplus> {
        let root = editor.combined(roots, |own, other| own & !other)?;
        surplus_of(&mut editor, root)
    };
    Ok([surplus([own, other])?, surplus([other, own])?])
}

/// Finds each place by bounding boxes, since even one row may have too many blocks to visit.
fn surplus_of(editor: &mut Editor, mut rest: Root) -> Result<Surplus> {
    let count = editor.finish(rest).population();
    let mut places = Vec::new();
    while let Some(live) = editor.bounding_box(rest).filter(|_| places.len() < MOST_PLACES) {
        let top_row = editor.clipped(rest, Rect { height: 1, ..live })?;
        let x = editor.bounding_box(top_row).unwrap_or(live).x;
        places.push((live.y, x));
        let cell = editor.clipped(top_row, Rect::of_cell(x, live.y))?;
        rest = editor.combined([rest, cell], |rest, cell| rest ^ cell)?;
    }
    Ok(Surplus { count, places })
}
