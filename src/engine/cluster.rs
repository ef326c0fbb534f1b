//! One board across the ranks of a cluster. Each steps its own band of rows with stripes, and swaps
//! halos with its two neighbours once a pass. Every method here is collective.

use super::stepper::Stepper;
use super::stripes::{BandPasses, even_depth, is_deep_enough};
use super::{Context, Engine};
use crate::cells::{Band, Cells, Workspace};
use crate::error::{Error, Result};
use crate::geometry::{Rect, Shape, Topology};
use crate::kernel::Count;
use crate::rule::Rule;
use crate::system::Ranks;

#[derive(Default)]
pub(super) struct Cluster {
    prepared: Option<Prepared>,
}

struct Prepared {
    /// The depth of a full pass, which is the same on all ranks.
    depth: usize,
    /// The length of the run that it was chosen for.
    planned_for: u64,
    /// `None` on a rank that has no rows.
    passes: Option<BandPasses>,
}

/// Refuses what a cluster cannot step. A single process can step anything.
pub(super) fn check(shape: Shape, requested: Engine, ranks: &Ranks) -> Result<()> {
    if !shape.topology.is_flat() {
        ranks.refuse(format_args!("the {} topology, only plane and torus", shape.topology))?;
    }
    requested.check(ranks)
}

impl Engine {
    /// Fails if this engine cannot run on the `ranks`, whatever the universe. A cluster has only
    /// stripes and GPUs. Stepping checks this too.
    pub fn check(self, ranks: &Ranks) -> Result<()> {
        match self {
            Self::Auto | Self::Stripes | Self::Gpu => Ok(()),
            _ => ranks.refuse(format_args!("the {self} engine, only stripes and gpu")),
        }
    }
}

impl Prepared {
    fn new(band: &Band, generations: u64, context: &Context) -> Result<Self> {
        let ranks = &context.workspace.ranks;
        let board = band.board.as_ref();
        let own = board.map(|board| BandPasses::best_depth(board, generations, context));
        let own = ranks.agree(own.transpose())?.unwrap_or(usize::MAX);
        let depths = ranks.gather([own as u64]);
        let depth = depths.into_iter().map(|[depth]| depth as usize).fold(own, usize::min);
        let neighbours = neighbours(band.shape, ranks);
        let passes = board.map(|board| BandPasses::new(band, board, depth, neighbours, context));
        Ok(Self { depth, planned_for: generations, passes: ranks.agree(passes.transpose())? })
    }
}

/// The ranks that hold the rows above and below this one's.
pub(super) fn neighbours(shape: Shape, ranks: &Ranks) -> [Option<usize>; 2] {
    let rank = ranks.rank();
    let holders = Band::holders(shape.size, ranks);
    if shape.topology == Topology::Torus {
        [Some((rank + holders - 1) % holders), Some((rank + 1) % holders)]
    } else {
        [rank.checked_sub(1), Some(rank + 1).filter(|&next| next < holders)]
    }
}

impl Stepper for Cluster {
    /// Users choose a cluster by giving ranks to the workspace. What it runs on them is stripes.
    fn engine(&self) -> Engine {
        Engine::Stripes
    }

    fn accepts(&self, cells: &Cells, rule: &Rule) -> bool {
        rule.is_plain() && matches!(cells, Cells::Band(_))
    }

    fn advance(
        &mut self,
        cells: &mut Cells,
        generations: u64,
        counts: Option<&mut Vec<Count>>,
        context: &Context,
    ) -> Result<u64> {
        let Cells::Band(band) = cells else {
            return Err(Error::invalid("the board is not spread in bands"));
        };
        let area = band.board.as_ref().map_or(0.0, |board| board.size().area());
        context.kernel().expect(area * generations as f64);
        let prepared =
            match self.prepared.take().filter(|prepared| {
                is_deep_enough(prepared.depth, prepared.planned_for, generations)
            }) {
                Some(prepared) => prepared,
                None => Prepared::new(band, generations, context)?,
            };
        let prepared = self.prepared.insert(prepared);
        let depth = even_depth(generations, prepared.depth);
        let mut own = vec![Count::default(); if counts.is_some() { depth } else { 0 }];
        if let (Some(passes), Some(board)) = (&mut prepared.passes, &mut band.board) {
            passes.pass(board, depth, &mut own, context)?;
        }
        if let Some(counts) = counts {
            counts.extend(Count::summed(own, &context.workspace.ranks));
        }
        Ok(depth as u64)
    }

    fn reset(&mut self) {
        self.prepared = None;
    }

    fn pass_depth(&self) -> Option<usize> {
        self.prepared.as_ref().map(|prepared| prepared.depth)
    }
}

/// The population of the whole board, of which `cells` are this rank's part.
pub(super) fn population(cells: &Cells, ranks: &Ranks) -> u128 {
    let own = cells.population();
    if ranks.is_cluster() { ranks.total(own as u64).into() } else { own }
}

/// Likewise its bounding box.
pub(super) fn bounding_box(cells: &Cells, ranks: &Ranks) -> Option<Rect> {
    let Rect { x, y, width, height } = cells.bounding_box().unwrap_or_default();
    let boxes = ranks.gather([x as u64, y as u64, width, height]);
    let rect = |[x, y, width, height]: [u64; 4]| Rect { x: x as i64, y: y as i64, width, height };
    boxes.into_iter().map(rect).filter(|rect| rect.width > 0).reduce(Rect::union)
}

/// Likewise its cells within `area`.
pub(super) fn region(cells: &Cells, area: Rect, workspace: &Workspace) -> Result<Cells> {
    let ranks = &workspace.ranks;
    let mut region = ranks.agree(cells.cropped(area, workspace))?;
    if ranks.is_cluster() {
        // No cell is on two ranks, so adding the words joins the parts.
        for plane in region.planes_mut() {
            ranks.agree(plane.pack(workspace))?.fill(|_, words| {
                ranks.sum(words);
                Ok(())
            })?;
        }
    }
    Ok(region)
}
