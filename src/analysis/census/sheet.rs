//! One thread's part of a survey: a patch of the universe at a time, on a sheet with a margin.

use foldhash::HashMap;

use super::catalog::Catalog;
use super::clusters::{Found, Reach, Recogniser, take_clusters};
use super::survey::{Ash, Plan};
use crate::cells::{Cells, Layout};
use crate::error::Result;
use crate::geometry::{Bitmap, Rect};
use crate::kernel::{Backend, Kernel, Regions};
use crate::object::{Point, Space};

/// The generations of an envelope that a sheet traces by itself.
pub(super) const SHORT_SPAN: u64 = 32;
const PATCH: i64 = 512;
/// A sheet has all of any cluster up to this size that is partly in its patch, and the reach of that.
const LARGEST_CLUSTER: u64 = 20;

/// Rectangles that do not overlap, and have all that is within `margin` of some live `cells`.
pub(super) fn patches(cells: &Cells, space: &Space, margin: u64) -> Result<Vec<Rect>> {
    let frame = space.shape.map_or(Rect::EVERYWHERE, |shape| shape.size.rect());
    // A small pattern around the origin is in one patch.
    let offset = if space.shape.is_some() { 0 } else { PATCH / 2 };
    let mut patches: HashMap<Point, Rect> = HashMap::default();
    let mut cover = |area: Rect| {
        let Some(area) = area.intersection(frame) else { return };
        let starts =
            |from: i64, to| (((from + offset) & -PATCH) - offset..to).step_by(PATCH as usize);
        for y in starts(area.y, area.bottom()) {
            for x in starts(area.x, area.right()) {
                let square = Rect { x, y, width: PATCH as u64, height: PATCH as u64 };
                let part = area.intersection(square).unwrap_or(square);
                let patch = patches.entry(Point { x, y }).or_insert(part);
                *patch = patch.union(part);
            }
        }
    };
    if cells.sparse_blocks().is_none() {
        cover(frame);
    } else {
        cells.live_blocks(|x, y, block| {
            let near = Rect::of_rows(x, y, block).unwrap_or_default().grown(margin);
            copies(near, space).for_each(|(dx, dy)| cover(near.moved((-dx, -dy))));
            Ok(())
        })?;
    }
    let mut patches: Vec<_> = patches.into_iter().collect();
    patches.sort_unstable_by_key(|&(corner, _)| corner);
    Ok(patches.into_iter().map(|(_, patch)| patch).collect())
}

/// The corners of those copies of a torus, unrolled, that overlap an `area`. Other spaces have one.
fn copies(area: Rect, space: &Space) -> impl Iterator<Item = (i64, i64)> {
    let along = |from: i64, to: i64, side: Option<i64>| match side {
        Some(side) => (from - from.rem_euclid(side)..to).step_by(side as usize),
        None => (0..1).step_by(1),
    };
    let (width, height) = space.torus().unzip();
    let rows = along(area.y, area.bottom(), height);
    rows.flat_map(move |y| along(area.x, area.right(), width).map(move |x| (x, y)))
}

pub(super) struct Sheet {
    pub regions: Regions,
    pub recogniser: Recogniser,
    pub envelope: Bitmap,
    pub reach: Reach,
    live: Bitmap,
    /// What it has found since the survey began.
    pub ash: Ash,
    /// The envelope, in its patches, of the clusters that are too large for a sheet.
    pub overhang: Vec<(Point, bool)>,
}

impl Sheet {
    pub fn new(catalog: &Catalog, backend: Backend) -> Self {
        let table = catalog.rule.table();
        Self {
            regions: Regions::new(Kernel::new(table, backend).unreported(), backend),
            recogniser: Recogniser::default(),
            envelope: Bitmap::default(),
            reach: Reach::of(table),
            live: Bitmap::default(),
            ash: Ash::default(),
            overhang: Vec::new(),
        }
    }

    /// Counts the clusters whose first live cell is in a `patch`. It returns false, and may stop, if
    /// the `plan` does not accept one.
    pub fn count(&mut self, patch: Rect, plan: &Plan<'_>) -> Result<bool> {
        let seen = patch.grown(LARGEST_CLUSTER + 2);
        if let Some(envelope) = plan.envelope {
            load(&mut self.live, seen, plan.cells, &plan.space)?;
            load(&mut self.envelope, seen, envelope, &plan.space)?;
        } else {
            let area = self.regions.fit(seen.grown(SHORT_SPAN));
            load(&mut self.live, area, plan.cells, &plan.space)?;
            let walls = plan.space.walls();
            self.regions.trace((area, &self.live), walls, SHORT_SPAN, (seen, &mut self.envelope));
        }
        take_clusters((seen, &mut self.envelope), &self.live, self.reach, |found| {
            if let Found::Large(cells) = found {
                let bounds =
                    cells.iter().map(|(it, _)| Rect::of_cell(it.x, it.y)).reduce(Rect::union);
                if bounds.is_some_and(|it| it.width.max(it.height) > LARGEST_CLUSTER) {
                    self.overhang.extend(cells.iter().filter(|(it, _)| patch.has(it.x, it.y)));
                    return Ok(true);
                }
            }
            if !found.first_live_cell().is_some_and(|first| patch.has(first.x, first.y)) {
                return Ok(true);
            }
            let known = self.recogniser.look_up(&found, plan.catalog, plan.span)?;
            self.ash.add(known, || found.live_cells(), plan)
        })
    }
}

fn load(bitmap: &mut Bitmap, area: Rect, cells: &Cells, space: &Space) -> Result<()> {
    bitmap.reset(area);
    if let Some(board) = cells.as_board() {
        let left = area.x & !7;
        let mut words = vec![0; area.right().abs_diff(left).div_ceil(64) as usize];
        let columns: Vec<_> =
            (left..).step_by(64).take(words.len()).map(|x| (x, area.columns(x))).collect();
        for (dx, dy) in copies(area, space) {
            for y in area.y.max(dy)..area.bottom().min(dy + board.size().height() as i64) {
                board.copy_row(left - dx, y - dy, &mut words);
                columns
                    .iter()
                    .zip(&words)
                    .for_each(|(&(x, own), word)| bitmap.flip(x, y, word & own));
            }
        }
        // Once for each row of patches is enough to keep a mapped board out of memory.
        if area.x <= 0 {
            board.release_pages();
        }
        return Ok(());
    }
    copies(area, space).try_for_each(|(dx, dy)| {
        cells.visit_blocks(area.moved((-dx, -dy)), &mut |x, y, block| {
            bitmap.flip_rows(x + dx, y + dy, block, area);
            Ok(())
        })
    })
}
