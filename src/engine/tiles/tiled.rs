//! A universe cut into tiles, which sleep while nothing near them changes.
//!
//! A step is six generations. If a tile's window is the same as it was a step ago, the tile will be
//! the same a step from now, so it sleeps until a neighbour changes within its halo. That covers
//! empty space, still lifes, and oscillators of period 2, 3 and 6. A tile that is empty and asleep
//! is removed.
//!
//! A shorter step, at the end of a run, moves sleepers out of phase. So it wakes every tile, and so
//! does the step after it. At the end of the coordinates all steps are single generations, so that
//! no cell can leave them and come back unseen.

use std::any::Any;

use rayon::prelude::*;

use super::convert;
use super::grid::{Grid, Id, TILE_BYTES, TileBatch};
use super::sample::Activity;
use super::worker::{TileSet, Worker};
use crate::cells::{BlockVisitor, Cells, Workspace, crop};
use crate::engine::Context;
use crate::engine::bounding::end_of_coordinates;
use crate::engine::choose::costs::TILES_PER_THREAD;
use crate::engine::choose::{Kept, Survey};
use crate::engine::stepper::WorkingForm;
use crate::error::Result;
use crate::geometry::{Rect, Shape, bits};
use crate::kernel::{
    Backend, Count, Counting, HALO, MIDDLE, Places, Routine, Stepped, TileKernel, reach,
};

/// An advance returns after about this many tile steps, so that it can be cancelled. The first ones
/// are shorter, so that another engine can take over early.
const TILE_STEPS_PER_ADVANCE: usize = 200_000;
const FIRST_TILE_STEPS: usize = 2_000;

pub(super) struct Tiled {
    grid: Grid,
    shape: Option<Shape>,
    /// The windows' rows are in the order that this back end wants.
    backend: Backend,
    workspace: Workspace,
    /// Under a B0 rule, empty tiles come to life and so must exist.
    keeps_empty: bool,
    /// One for each thread.
    workers: Vec<Worker>,
    /// The tiles to step next.
    awake: TileSet,
    /// How many those were after the last whole step. A shorter one says nothing of which could sleep.
    busy: Option<usize>,
    /// Whether every tile must be woken first.
    must_wake_all: bool,
    /// The tiles of the current step, and what became of them.
    stepping: Vec<Id>,
    results: Vec<Stepped>,
    /// The tile steps so far.
    work: usize,
    counting: Counting,
    /// The sums of all tiles' counts.
    totals: [u64; 2 * HALO],
}

impl WorkingForm for Tiled {
    fn population(&self) -> u128 {
        self.grid.population().into()
    }

    fn bounding_box(&self) -> Option<Rect> {
        let of_tile = |id| {
            let Rect { x, y, .. } = self.rect(id);
            Rect::of_rows(x, y, &convert::to_block(&self.grid, id, self.backend))
        };
        self.grid.ids().filter_map(of_tile).reduce(Rect::union)
    }

    fn extent(&self) -> Option<Rect> {
        self.grid.ids().map(|id| self.rect(id)).reduce(Rect::union)
    }

    fn region(&self, area: Rect, workspace: &Workspace) -> Option<Result<Cells>> {
        Some(crop(area, workspace, |visit| self.visit_tiles(area, visit)))
    }

    fn has_same_cells(&self, other: &dyn WorkingForm) -> Option<bool> {
        let other = (other as &dyn Any).downcast_ref::<Self>()?;
        (self.backend == other.backend).then(|| self.grid.has_same_cells(&other.grid))
    }

    fn to_cells(&self) -> Result<Cells> {
        Ok(convert::join(&self.grid, self.shape, self.backend, &self.workspace))
    }

    fn describe(&self, survey: &mut Survey, _: &Context) -> Result<()> {
        survey.kept = Kept::Tiles;
        survey.activity = Some(self.activity());
        survey.blocks = self.grid.len() as f64;
        survey.distinct_blocks = survey.blocks;
        Ok(())
    }
}

impl Tiled {
    /// The memory for tiles. The rest is for the cells that they come from and go back to.
    fn memory(shape: Option<Shape>, context: &Context) -> u64 {
        let budget = context.workspace.budget();
        let size = shape.map(|shape| shape.size);
        let packed =
            size.filter(|&size| context.workspace.holds(size)).map(|size| size.bytes() as u64);
        budget.saturating_sub(packed.unwrap_or(budget / 3))
    }

    /// Whether `tiles` fit in the memory, with room to grow.
    pub fn fits(tiles: f64, shape: Option<Shape>, context: &Context) -> bool {
        1.5 * tiles * TILE_BYTES as f64 <= Self::memory(shape, context) as f64
    }

    pub fn new(cells: &Cells, context: &Context) -> Result<Self> {
        let shape = cells.shape();
        let keeps_empty = context.rule.fills_emptiness();
        let mut grid = Grid::new(shape, Self::memory(shape, context));
        convert::cut(cells, &mut grid, keeps_empty, context.backend)?;
        Ok(Self {
            grid,
            shape,
            backend: context.backend,
            workspace: context.workspace.clone(),
            keeps_empty,
            workers: Vec::new(),
            awake: TileSet::default(),
            busy: None,
            must_wake_all: true,
            stepping: Vec::new(),
            results: Vec::new(),
            work: 0,
            counting: Counting::Nothing,
            totals: [0; 2 * HALO],
        })
    }

    /// A copy in which the same tiles are asleep.
    pub fn fork(&self) -> Self {
        Self {
            grid: self.grid.clone(),
            workspace: self.workspace.clone(),
            workers: Vec::new(),
            awake: self.awake.clone(),
            stepping: Vec::new(),
            results: Vec::new(),
            ..*self
        }
    }

    fn activity(&self) -> Activity {
        let occupied = self.grid.len() as f64;
        // At the end of the coordinates no tile sleeps, and a step is one generation.
        let awake = if self.grid.has_outermost() {
            occupied * HALO as f64
        } else {
            self.busy.unwrap_or(self.awake.ids().len()) as f64
        };
        Activity { occupied, awake }
    }

    fn rect(&self, id: Id) -> Rect {
        self.grid.rect(self.grid.key(id))
    }

    /// Visits the tiles that overlap `area`, in no particular order.
    fn visit_tiles(&self, area: Rect, visit: BlockVisitor<'_>) -> Result<()> {
        for id in self.grid.ids() {
            let rect = self.rect(id);
            if area.intersection(rect).is_some() {
                visit(rect.x, rect.y, &convert::to_block(&self.grid, id, self.backend))?;
            }
        }
        Ok(())
    }

    /// Steps at least one of `generations` and returns how many, or fails having stepped none.
    /// The count after each is added to `counts`.
    pub fn advance(
        &mut self,
        generations: u64,
        mut counts: Option<&mut Vec<Count>>,
        context: &Context,
    ) -> Result<u64> {
        let counting = match counts {
            None => Counting::Nothing,
            Some(_) if context.counts_births => Counting::Births,
            Some(_) => Counting::Population,
        };
        if counting != self.counting {
            for id in 0..self.grid.id_limit() as Id {
                self.grid.tile_mut(id).counts = [0; 2 * HALO];
            }
            self.counting = counting;
            self.totals = [0; 2 * HALO];
            self.must_wake_all = true;
        }
        let in_pool = context.threads > 1 && self.awake.ids().len() >= 2 * TILES_PER_THREAD;
        // Tiles may fall asleep at any time, so only the work that has been done counts.
        context.kernel().expect(0.0);
        let most_work =
            (TILE_STEPS_PER_ADVANCE as f64 / context.kernel().cost().powi(2)) as usize + 1;
        let most_work = most_work.min(FIRST_TILE_STEPS.max(self.work / 2));
        let routine = TileKernel::routine(context.kernel(), context.backend);
        let mut run = || {
            let mut done = 0;
            let mut work = 0;
            while done < generations && work < most_work {
                let mut length = (generations - done).min(HALO as u64) as usize;
                let is_asleep = !self.must_wake_all && self.awake.ids().is_empty();
                if is_asleep && length == HALO && counts.is_none() {
                    // Whole steps change nothing, and can be skipped.
                    done = generations - (generations - done) % HALO as u64;
                    continue;
                }
                let stepped = self.prepare(&mut length, context).and_then(|()| {
                    work += self.awake.ids().len() + 20;
                    self.step(&routine, length, in_pool, context)
                });
                match stepped {
                    Err(error) if done == 0 => return Err(error),
                    Err(_) => break,
                    Ok(()) => {}
                }
                done += length as u64;
                if let Some(counts) = &mut counts {
                    counts.extend(
                        (0..length).map(|at| Count::new(self.totals[at], self.totals[HALO + at])),
                    );
                }
            }
            self.work += work;
            context.kernel().add_work((work * HALO * 64 * 64) as f64);
            Ok(done)
        };
        // A pool thread shares out work much more cheaply than one that must wait outside.
        if in_pool { rayon::scope(|_| run()) } else { run() }
    }

    /// Wakes the tiles for a step of `length`, which it shortens if need be.
    fn prepare(&mut self, length: &mut usize, context: &Context) -> Result<()> {
        if self.must_wake_all || *length < HALO || self.grid.has_outermost() {
            self.wake_all(context)?;
        }
        if self.grid.has_outermost() {
            *length = 1;
        }
        Ok(())
    }

    fn wake_all(&mut self, context: &Context) -> Result<()> {
        self.must_wake_all = true;
        for id in self.grid.ids().collect::<Vec<_>>() {
            let tile = self.grid.tile(id);
            let seen_by = reach(
                &self.grid.window(id).to_rows(context.backend),
                tile.widths[1].into(),
                tile.heights[1].into(),
            );
            self.wake(id, seen_by | 1 << MIDDLE)?;
        }
        self.must_wake_all = false;
        Ok(())
    }

    #[inline]
    fn wake(&mut self, id: Id, places: Places) -> Result<()> {
        for place in bits::ones(places.into()) {
            let Some(neighbour) = self.grid.neighbour(id, place as usize)? else { continue };
            self.awake.reserve(self.grid.id_limit());
            self.awake.extend([neighbour]);
        }
        Ok(())
    }

    fn step(
        &mut self,
        routine: &Routine,
        generations: usize,
        in_pool: bool,
        context: &Context,
    ) -> Result<()> {
        let mut stepping = std::mem::take(&mut self.stepping);
        let mut results = std::mem::take(&mut self.results);
        stepping.clear();
        stepping.extend_from_slice(self.awake.ids());
        results.resize_with(results.len().max(stepping.len()), Stepped::default);

        let threads =
            if in_pool { (stepping.len() / TILES_PER_THREAD).clamp(1, context.threads) } else { 1 };
        self.workers.resize_with(self.workers.len().max(threads), || Worker::new(context.backend));
        let grid = &self.grid;
        let counting = self.counting;
        let share = stepping.len().div_ceil(threads);
        let step_batch = |((ids, results), worker): ((&[Id], &mut [Stepped]), &mut Worker)| {
            let results = &mut results[..ids.len()];
            worker.step(routine, &TileBatch { grid, ids }, results, generations, counting);
        };
        if threads == 1 {
            step_batch(((&stepping, &mut results), &mut self.workers[0]));
        } else {
            stepping
                .par_chunks(share)
                .zip(results.par_chunks_mut(share))
                .zip(&mut self.workers)
                .for_each(step_batch);
        }

        self.must_wake_all = generations < HALO;
        if self.grid.has_outermost() {
            self.check_coordinates(&stepping, &results)?;
        }
        for (&id, result) in stepping.iter().zip(&mut results) {
            self.commit(id, result);
        }
        self.gather_woken(threads);
        if generations == HALO {
            self.busy = Some(self.awake.ids().len());
        }
        for (&id, result) in stepping.iter().zip(&results) {
            // A tile that is empty now may still have life in the other generations of a step.
            if result.is_empty
                && !self.awake.contains(id)
                && !self.keeps_empty
                && self.grid.tile(id).counts == [0; 2 * HALO]
            {
                self.grid.remove(id);
            }
        }
        self.stepping = stepping;
        self.results = results;
        Ok(())
    }

    fn check_coordinates(&self, ids: &[Id], results: &[Stepped]) -> Result<()> {
        let is_inside = |(&id, result): (&Id, &Stepped)| {
            let Rect { x, y, .. } = self.rect(id);
            let block = convert::without_halo(&result.window, self.backend);
            Rect::of_rows(x, y, &block).is_none_or(|live| Rect::EVERYWHERE.contains(live))
        };
        if ids.iter().zip(results).all(is_inside) { Ok(()) } else { Err(end_of_coordinates()) }
    }

    /// Stores the result of a tile's step.
    #[inline]
    fn commit(&mut self, id: Id, result: &mut Stepped) {
        if self.counting != Counting::Nothing {
            let old = std::mem::replace(&mut self.grid.tile_mut(id).counts, result.counts);
            for ((total, old), new) in self.totals.iter_mut().zip(old).zip(result.counts) {
                *total = *total + u64::from(new) - u64::from(old);
            }
        }
        if result.changed != 0 {
            std::mem::swap(self.grid.window_mut(id), &mut result.window);
        }
    }

    /// Makes those tiles the awake ones that the first `workers` have found to see a change.
    fn gather_woken(&mut self, workers: usize) {
        std::mem::swap(&mut self.awake, &mut self.workers[0].woken);
        for worker in &self.workers[1..workers] {
            self.awake.extend(worker.woken.ids().iter().copied());
        }
        for index in 0..workers {
            while let Some((id, places)) = self.workers[index].absent.pop() {
                // This step must still be finished. The next one tries again, and reports the failure.
                self.must_wake_all |= self.wake(id, places).is_err();
            }
        }
    }
}
