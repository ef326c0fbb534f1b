//! Taking some boards of a batch through one call, and recording them on the way.

use super::{Batch, pieces};
use crate::cells::{Board, Cells, plane_count};
use crate::engine::{Context, Engine, Simulation};
use crate::error::Result;
use crate::geometry::{Shape, Topology, bits};
use crate::kernel::{Backend, LONG_ROW_STENCIL, Stack, Stacking, step_long_row};
use crate::universe::Universe;

/// A larger board fills vectors well by itself.
const MOST_STACKED_CELLS: u128 = 60_000;
/// A stack of more bytes than this leaves the L2 cache, and takes this much longer.
const CACHED_BYTES: f64 = 1e6;
const UNCACHED_FACTOR: f64 = 1.5;
/// What a board takes by itself besides its cells, in the time of stepping one vector: to start, to be
/// folded, in each generation, and for each record.
const START_COST: f64 = 3000.0;
const FOLDING_COST: f64 = 8000.0;
const GENERATION_COST: f64 = 25.0;
const RECORD_COST: f64 = 500.0;
/// Loading and storing a stack takes about as long as this many generations.
const CONVERSION_GENERATIONS: f64 = 15.0;
/// A board of up to this many cells is one long row for up to this many generations, and not folded.
const MOST_LONG_ROW_CELLS: u128 = 1 << 19;
const MOST_LONG_ROW_GENERATIONS: u64 = 4;
/// A stack looks for a cancellation after stepping about this many vectors.
const VECTORS_PER_CHECK: u64 = 1 << 22;
/// Below this interval, counting every generation in passing is cheaper than pausing to count.
const LEAST_PAUSE_INTERVAL: u64 = 16;

/// The generations of one call, and those among them that are recorded.
#[derive(Clone, Copy)]
pub(super) struct Schedule {
    pub generations: u64,
    every: u64,
}

impl Schedule {
    pub fn new(generations: u64, every: u64) -> Self {
        Self { generations, every: every.max(1) }
    }

    /// The generations before each record, from 0 for the first.
    fn steps(self) -> impl Iterator<Item = u64> {
        let later = (0..self.generations.div_ceil(self.every))
            .map(move |index| self.every.min(self.generations - index * self.every));
        std::iter::once(0).chain(later)
    }
}

/// Where the records go: all those of one board, and then those of the next.
pub(super) enum Records<'a> {
    None,
    Populations(&'a mut [u64]),
    Cells(&'a mut [u8]),
}

impl<'a> Records<'a> {
    /// Cuts the records of `all` boards into parts for `boards` each.
    pub fn split(self, all: usize, boards: usize) -> Box<dyn Iterator<Item = Self> + Send + 'a> {
        match self {
            Self::None => Box::new(std::iter::repeat_with(|| Self::None)),
            Self::Populations(it) => {
                Box::new(it.chunks_mut(it.len() / all * boards).map(Self::Populations))
            }
            Self::Cells(it) => Box::new(it.chunks_mut(it.len() / all * boards).map(Self::Cells)),
        }
    }
}

pub(super) enum Grouping {
    /// Each board is a simulation of its own, with this engine.
    Single(Engine),
    /// Each board is stepped as one long row.
    LongRow,
    /// This many boards share each stack.
    Stacked(Stacking, usize),
}

impl Grouping {
    pub fn choose(
        batch: &Batch,
        schedule: Schedule,
        records: &Records<'_>,
        backend: Backend,
    ) -> Self {
        let shape = batch.shape;
        let boards = batch.len();
        let bits = 64 * backend.words();
        let cells = shape.size.cells();
        // Stacks and strings step every cell, as stripes do.
        if !matches!(batch.engine, Engine::Auto | Engine::Stripes)
            || !batch.rule.is_plain()
            || batch.states > 2
        {
            return Self::Single(batch.engine);
        }
        let is_brief =
            schedule.generations <= MOST_LONG_ROW_GENERATIONS && matches!(records, Records::None);
        let alone = if is_brief && shape.topology.is_flat() && cells <= MOST_LONG_ROW_CELLS {
            Self::LongRow
        } else {
            Self::Single(batch.engine)
        };
        if cells > MOST_STACKED_CELLS {
            return alone;
        }
        let generations = schedule.generations as f64;
        let records = generations / schedule.every as f64;
        let factor =
            if cells as f64 * bits as f64 / 8.0 > CACHED_BYTES { UNCACHED_FACTOR } else { 1.0 };
        let stacked = factor * cells as f64 * (generations + records + CONVERSION_GENERATIONS);
        let step = cells as f64 / bits as f64 + GENERATION_COST;
        let single = START_COST
            + FOLDING_COST.min(generations * RECORD_COST)
            + generations * step
            + records * RECORD_COST;
        if boards.div_ceil(bits) as f64 * stacked < boards as f64 * single {
            Self::stacked(shape, backend)
        } else {
            alone
        }
    }

    pub fn stacked(shape: Shape, backend: Backend) -> Self {
        Self::Stacked(Stacking::new(shape, backend), 64 * backend.words())
    }

    /// The most boards in a group.
    pub fn boards(&self) -> usize {
        match self {
            Self::Single(_) | Self::LongRow => 1,
            Self::Stacked(_, boards) => *boards,
        }
    }
}

pub(super) struct Group<'a> {
    /// Its place among the groups, and how many states its planes are for.
    pub index: u64,
    pub states: u16,
    pub old: &'a [u64],
    pub new: &'a mut [u64],
    pub records: Records<'a>,
}

impl Group<'_> {
    pub fn advance(
        self,
        shape: Shape,
        grouping: &Grouping,
        schedule: Schedule,
        context: &Context,
    ) -> Result<()> {
        context.control.check()?;
        match grouping {
            Grouping::LongRow => {
                self.advance_long_rows(shape, schedule.generations, context);
                Ok(())
            }
            Grouping::Single(engine) => self.advance_single(shape, *engine, schedule, context),
            Grouping::Stacked(stacking, _) => {
                self.advance_stack(shape, stacking, schedule, context)
            }
        }
    }

    fn advance_stack(
        mut self,
        shape: Shape,
        stacking: &Stacking,
        schedule: Schedule,
        context: &Context,
    ) -> Result<()> {
        let cells = shape.size.cells() as usize;
        let boards = self.old.len() / cells.div_ceil(64);
        let routine = context.kernel().routine(stacking.stencil());
        let mut stack = Stack::new(stacking);
        stack.load(self.old);
        for (index, mut generations) in schedule.steps().enumerate() {
            while generations > 0 {
                context.control.check()?;
                let stretch = generations.min(VECTORS_PER_CHECK / cells as u64);
                stack.step(&routine, stretch);
                generations -= stretch;
            }
            match &mut self.records {
                Records::None => {}
                Records::Populations(all) => {
                    let own = all.chunks_mut(all.len() / boards);
                    own.zip(stack.populations()).for_each(|(own, &count)| own[index] = count);
                }
                Records::Cells(all) => {
                    let pitch = all.len() / boards;
                    stack.store(self.new);
                    context.backend.unpack(self.new, cells, &mut all[index * cells..], pitch);
                }
            }
        }
        stack.store(self.new);
        context.kernel().add_work((cells * boards) as f64 * schedule.generations as f64);
        Ok(())
    }

    fn advance_long_rows(self, shape: Shape, generations: u64, context: &Context) {
        let routine = context.kernel().routine(LONG_ROW_STENCIL);
        let is_torus = shape.topology == Topology::Torus;
        self.new.copy_from_slice(self.old);
        for _ in 0..generations {
            step_long_row(self.new, shape.size, is_torus, &routine, context.backend);
        }
        context.kernel().add_work(shape.size.area() * generations as f64);
    }

    fn advance_single(
        self,
        shape: Shape,
        engine: Engine,
        schedule: Schedule,
        context: &Context,
    ) -> Result<()> {
        let width = shape.size.width() as usize;
        let cells = shape.size.cells() as usize;
        let plane = |words: &[u64]| {
            let mut board = Board::on_heap(shape);
            let (rows, _) = board.words_mut();
            if width.is_multiple_of(64) {
                rows.copy_from_slice(words);
            } else {
                for (y, row) in rows.chunks_mut(shape.size.stride()).enumerate() {
                    bits::copy(row, 0, words, y * width, width);
                }
            }
            Cells::new(board)
        };
        let planes = self.old.chunks(cells.div_ceil(64)).map(plane).collect();
        let mut universe =
            Universe::new(Cells::from_planes(planes, self.states), &context.workspace);
        universe.rule = context.rule.reseeded(self.index);
        universe.generation = context.generation;
        let mut simulation = Simulation::new(universe).engine(engine).threads(context.threads);
        simulation.replace_control(context.control.clone());

        match self.records {
            Records::None => simulation.step(schedule.generations)?,
            Records::Populations(all) if schedule.every < LEAST_PAUSE_INTERVAL => {
                all[0] = simulation.population() as u64;
                // The last generation that lands on a record is the one that it is for.
                simulation.step_counting(schedule.generations, |generation, population| {
                    all[(generation - context.generation).div_ceil(schedule.every) as usize] =
                        population as u64;
                })?;
            }
            Records::Populations(all) => {
                for (population, generations) in all.iter_mut().zip(schedule.steps()) {
                    simulation.step(generations)?;
                    *population = simulation.population() as u64;
                }
            }
            Records::Cells(all) => {
                for (bytes, generations) in all.chunks_mut(cells).zip(schedule.steps()) {
                    simulation.step(generations)?;
                    copy_cells(&mut simulation, self.new)?;
                    pieces::unpack_planes(self.new, cells, plane_count(self.states), bytes);
                }
            }
        }
        copy_cells(&mut simulation, self.new)
    }
}

fn copy_cells(simulation: &mut Simulation, words: &mut [u64]) -> Result<()> {
    let cells = &simulation.universe()?.cells;
    let mut parts = words.chunks_mut(cells.matrix_size()?.cells().div_ceil(64) as usize);
    cells
        .planes()
        .iter()
        .zip(&mut parts)
        .try_for_each(|(plane, words)| copy_plane(plane, words))?;
    parts.for_each(|spare| spare.fill(0));
    Ok(())
}

fn copy_plane(cells: &Cells, words: &mut [u64]) -> Result<()> {
    if let Some(board) = cells.as_board().filter(|board| board.size().width().is_multiple_of(64)) {
        words.copy_from_slice(board.words());
        return Ok(());
    }
    let mut done = 0;
    cells.row_parts(|part| {
        bits::copy(words, done, part.words, 0, part.cells);
        done += part.cells;
        Ok(())
    })
}
