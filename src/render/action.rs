//! Where the action is: the bulk of the live cells, without the few that have flown far from it.
//!
//! Along each axis, the middle half of the cells is a core. That takes in whatever lies within a gap of
//! it, and the gap grows with the core. It stops after taking in a mere sprinkling, since one glider would
//! otherwise lead to the next. A map of density gives the cells' places, so any layout will do.
//! If its squares are coarse, the search is repeated on what it has found.

use std::ops::Range;

use super::geometry::Geometry;
use super::{Picture, density};
use crate::error::Result;
use crate::geometry::Rect;
use crate::universe::Universe;

const MAP_SIDE: u32 = 96;
/// A core reaches across this many dead cells, or across this share of its own length.
const LEAST_GAP: u64 = 32;
const GAP_SHARE: u64 = 4;
/// A sprinkling has less than this share of the core's cells.
const SPRINKLING: f64 = 1.0 / 32.0;
/// The start of a run is shown whole unless it is this many times as wide as its action.
const SPECK: u64 = 8;
/// Enough maps to get from the widest pattern to single cells.
const MOST_MAPS: usize = 24;

impl Picture {
    /// Like [`default_region`](Self::default_region), but it leaves out small groups of cells that are
    /// far from the rest, such as the gliders that have escaped from a methuselah.
    ///
    /// ```
    /// use lifegrid::{Picture, Universe};
    ///
    /// let mut acorn = Universe::load("data/acorn.rle")?;
    /// acorn.step(1_000_000)?;
    /// assert!(Picture::default_region(&acorn).width > 400_000);
    /// assert!(Picture::action_region(&acorn)?.width < 300);
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn action_region(universe: &Universe) -> Result<Rect> {
        let action = universe.bounding_box().map(|live| action(universe, live)).transpose()?;
        Ok(Self::region_around(action, universe.size().map(|size| size.rect())))
    }

    /// The region with which a film of `universe` opens. A pattern may have been built of parts that are
    /// far apart, so this has all the cells, unless that would make a speck of the action.
    pub fn opening_region(universe: &Universe) -> Result<Rect> {
        let (all, action) = (Self::default_region(universe), Self::action_region(universe)?);
        let side = |region: Rect| region.width.max(region.height);
        Ok(if side(all) / SPECK > side(action) { action } else { all })
    }
}

fn action(universe: &Universe, mut region: Rect) -> Result<Rect> {
    for _ in 0..MOST_MAPS {
        if region.width.max(region.height) <= LEAST_GAP {
            break;
        }
        let geometry = Geometry::fitted(region, [MAP_SIDE; 2]);
        let mut sums = [vec![0.0; geometry.columns()], vec![0.0; geometry.rows()]];
        for (y, row) in density::count(universe, geometry)?.chunks(geometry.columns()).enumerate() {
            sums[0].iter_mut().zip(row).for_each(|(sum, count)| *sum += count);
            sums[1][y] = row.iter().sum();
        }
        let [columns, rows] = sums.map(|sums| core(&sums, geometry.scale));
        let cells = |squares: Range<usize>, start: i64, length: u64| {
            let [from, to] = [squares.start, squares.end]
                .map(|at| (at as u64).saturating_mul(geometry.scale).min(length));
            (start.saturating_add_unsigned(from), to - from)
        };
        let (x, width) = cells(columns, region.x, region.width);
        let (y, height) = cells(rows, region.y, region.height);
        let found = Rect { x, y, width, height };
        // The next map would be no finer, and could only gnaw at the edges.
        let is_fine =
            geometry.scale == 1 || 2 * width.max(height) > region.width.max(region.height);
        region = found;
        if is_fine {
            break;
        }
    }
    Ok(region)
}

/// The lines that hold the action, given the `sums` of lines that are each `scale` cells thick.
fn core(sums: &[f64], scale: u64) -> Range<usize> {
    let quarter = sums.iter().sum::<f64>() / 4.0;
    let outer = |lines: &mut dyn Iterator<Item = &f64>| {
        let totals = lines.scan(0.0, |total, sum| {
            *total += sum;
            Some(*total)
        });
        totals.take_while(|&total| total < quarter).count()
    };
    let mut core = outer(&mut sums.iter())..sums.len() - outer(&mut sums.iter().rev());
    loop {
        let gap = (LEAST_GAP / scale).max(core.len() as u64 / GAP_SHARE) as usize + 1;
        let has_life = |&line: &usize| sums[line] > 0.0;
        let start =
            (core.start.saturating_sub(gap)..core.start).find(has_life).unwrap_or(core.start);
        let end = (core.end..sums.len().min(core.end + gap))
            .rfind(has_life)
            .map_or(core.end, |it| it + 1);
        let [before, after] = [core, start..end].map(|lines| sums[lines].iter().sum::<f64>());
        core = start..end;
        if after - before < SPRINKLING * before {
            return core;
        }
    }
}
