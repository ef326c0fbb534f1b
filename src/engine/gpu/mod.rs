//! The engine for NVIDIA's GPUs, which steps every cell of a plane or a torus.
//!
//! A board that fits in the device's memory is [`resident`] there. A larger one, or one rank's part of
//! a board, goes through in [`bands`]. Both use a [`slab`] of rows, and a [`program`] of kernels.

mod bands;
mod check;
mod device;
mod program;
mod resident;
mod slab;
mod whole;

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use self::bands::{Bands, Surroundings};
pub use self::device::Gpu;
use self::program::Program;
use self::resident::Resident;
use self::whole::WholeBoard;
use super::stepper::{Stepper, WorkingForm};
use super::stripes::even_depth;
use super::{Context, Engine, cluster, steppers};
use crate::cells::{Band, Cells};
use crate::error::Result;
use crate::kernel::Count;
use crate::rule::Rule;
use crate::system::Exchange;

/// With populations this many generations apart, it is quicker to stop for each than to count all.
/// Bands take a trip through the host for each stop.
const LEAST_STRETCH: u64 = 4;
const LEAST_STRETCH_IN_BANDS: u64 = 512;

/// Whether the engine has started on any board in this process.
static HAS_STARTED: AtomicBool = AtomicBool::new(false);

#[derive(Default)]
pub(super) struct GpuStepper {
    resident: Option<Resident>,
    /// A rank with no rows has a depth, and no bands.
    bands: Option<Bands>,
    depth: Option<u64>,
    has_started: bool,
    /// Whether it is one of several ranks, which must all decide alike.
    is_spread: bool,
}

impl GpuStepper {
    /// Returns the slab for the whole board if that fits, and otherwise prepares for bands.
    fn prepare(&mut self, cells: &mut Cells, context: &Context) -> Result<Option<WholeBoard>> {
        let gpu = Gpu::open()?;
        let shape = cells.pack(&context.workspace)?.shape();
        let program = Program::get(&gpu.0, &context.rule, shape)?;
        if WholeBoard::fits(&program, shape, gpu.spare_bytes()?) {
            match WholeBoard::new(&program, shape) {
                Ok(whole) => return Ok(Some(whole)),
                Err(error) => log::debug!("the board does not stay on the GPU: {error}"),
            }
        }
        let bands = Bands::new(&program, shape.size, gpu.spare_bytes()?, context)?;
        self.depth = Some(self.bands.insert(bands).depth());
        Ok(None)
    }

    /// Prepares a rank's bands, and returns the depth of a pass on every rank. This is collective.
    fn prepare_rank(&mut self, band: &Band, context: &Context) -> Result<u64> {
        let ranks = &context.workspace.ranks;
        let (index, sharers) = device::place_on_machine(ranks);
        let gpu = ranks.agree(Gpu::open_nth(index))?;
        // All must have asked what is free before any takes its share.
        let memory = ranks.agree(gpu.spare_bytes())? / gpu.sharers(sharers);
        let bands = band.board.as_ref().map(|board| {
            let program = Program::get(&gpu.0, &context.rule, band.shape)?;
            Bands::new(&program, board.size(), memory, context)
        });
        self.bands = ranks.agree(bands.transpose())?;
        // A halo comes from the next rank alone.
        let rows = band.rows.end.abs_diff(band.rows.start);
        let own = self.bands.as_ref().map_or(u64::MAX, |bands| bands.depth().min(rows));
        Ok(ranks.gather([own]).into_iter().fold(own, |least, [depth]| least.min(depth)))
    }

    /// Like [`Stepper::advance`], with only the populations as counts.
    fn step(
        &mut self,
        cells: &mut Cells,
        generations: u64,
        counts: Option<&mut Vec<u64>>,
        context: &Context,
    ) -> Result<u64> {
        if let Some(resident) = &mut self.resident {
            return resident.advance(generations, counts);
        }
        let mut whole = None;
        self.is_spread = matches!(cells, Cells::Band(_));
        match cells {
            _ if self.depth.is_some() => {}
            Cells::Band(band) => self.depth = Some(self.prepare_rank(band, context)?),
            _ => whole = self.prepare(cells, context)?,
        }
        self.has_started = true;
        HAS_STARTED.store(true, Relaxed);
        if let Some(whole) = whole {
            let (resident, done) = Resident::start(whole, cells, generations, counts, context)?;
            self.resident = Some(resident);
            return Ok(done);
        }
        let depth = even_depth(generations, self.depth.unwrap_or(1) as usize) as u64;
        self.pass(cells, depth, counts, context).map(|()| depth)
    }

    /// One pass over a board in bands, or over each rank's part of one.
    fn pass(
        &mut self,
        cells: &mut Cells,
        depth: u64,
        counts: Option<&mut Vec<u64>>,
        context: &Context,
    ) -> Result<()> {
        let ranks = &context.workspace.ranks;
        let (board, surroundings) = match cells {
            Cells::Band(band) => {
                let halos = swap_halos(band, depth, context);
                (band.board.as_mut(), halos)
            }
            _ => (Some(cells.pack(&context.workspace)?), Surroundings::Own),
        };
        let mut populations = vec![0; if counts.is_some() { depth as usize } else { 0 }];
        let mut work = self.bands.as_mut().zip(board);
        let next = work.as_mut().map(|(bands, board)| {
            bands.pass(board, &surroundings, depth, &mut populations, context)
        });
        // No rank moves on unless all can.
        if let Some(((bands, board), next)) = work.zip(ranks.agree(next.transpose())?) {
            bands.recycle(std::mem::replace(board, next));
        }
        if let Some(counts) = counts {
            ranks.sum(&mut populations);
            counts.extend(populations);
        }
        Ok(())
    }
}

fn swap_halos(band: &Band, depth: u64, context: &Context) -> Surroundings {
    let Some(board) = &band.board else { return Surroundings::Own };
    let ranks = &context.workspace.ranks;
    let [upper, lower] = cluster::neighbours(band.shape, ranks);
    let words = board.words();
    let halo = depth as usize * board.size().stride();
    let mut above = vec![0; halo];
    let mut below = vec![0; halo];
    let exchanges = [
        upper.map(|rank| Exchange { rank, outgoing: &words[..halo], incoming: &mut above }),
        lower.map(|rank| Exchange {
            rank,
            outgoing: &words[words.len() - halo..],
            incoming: &mut below,
        }),
    ];
    ranks.exchange(exchanges, &mut || ());
    let open_rows = -band.rows.start..band.shape.size.height() as i64 - band.rows.start;
    Surroundings::Halos { above, below, open_rows }
}

impl Stepper for GpuStepper {
    fn engine(&self) -> Engine {
        Engine::Gpu
    }

    fn accepts(&self, cells: &Cells, rule: &Rule) -> bool {
        rule.is_plain()
            && cells
                .shape()
                .is_some_and(|it| it.topology.is_flat() && it.size.width() <= slab::WIDEST)
    }

    fn advance(
        &mut self,
        cells: &mut Cells,
        generations: u64,
        counts: Option<&mut Vec<Count>>,
        context: &Context,
    ) -> Result<u64> {
        let Some(counts) = counts else { return self.step(cells, generations, None, context) };
        if context.counts_births {
            // The kernels count no births, so the CPU steps a copy through this one generation.
            let copy =
                self.form().map_or_else(|| cells.try_clone(&context.workspace), |it| it.to_cells());
            let mut copy = context.workspace.ranks.agree(copy)?;
            let stripes = steppers().into_iter().find(|it| it.accepts(&copy, &context.rule));
            stripes.expect("stripes step any board").advance(
                &mut copy,
                1,
                Some(counts),
                context,
            )?;
            return self.step(cells, 1, None, context);
        }
        let mut populations = Vec::new();
        let done = self.step(cells, generations, Some(&mut populations), context)?;
        counts.extend(populations.into_iter().map(|population| Count::new(population, 0)));
        Ok(done)
    }

    fn counts_in_passing(&self, every: u64, context: &Context) -> bool {
        let least = if self.resident.is_some() { LEAST_STRETCH } else { LEAST_STRETCH_IN_BANDS };
        every < least && !context.counts_births
    }

    fn has_started(&self) -> bool {
        // A device that has broken since an earlier board, as in a sweep, has failed in mid-run too.
        let is_broken = || Gpu::open().is_ok_and(|gpu| gpu.0.free_bytes().is_err());
        self.has_started || !self.is_spread && HAS_STARTED.load(Relaxed) && is_broken()
    }

    fn form(&self) -> Option<&dyn WorkingForm> {
        self.resident.as_ref().map(|resident| resident as _)
    }

    fn reset(&mut self) {
        *self = Self::default();
    }

    fn pass_depth(&self) -> Option<usize> {
        self.depth.map(|depth| depth as usize)
    }
}
