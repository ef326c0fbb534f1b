//! Taking some boards of a batch through one call, and recording them on the way.

use super::grouping::Grouping;
use super::pieces;
use super::records::{Records, Schedule};
use crate::cells::{Board, Cells, plane_count};
use crate::engine::{Changes, Context, Engine, Recorder, Simulation};
use crate::error::{Error, Result};
use crate::geometry::{Shape, Topology, bits};
use crate::kernel::{LONG_ROW_STENCIL, OwnRules, Stack, Stacking, step_long_row};
use crate::rule::Rule;
use crate::universe::Universe;

/// A stack looks for a cancellation after stepping about this many vectors.
const VECTORS_PER_CHECK: u64 = 1 << 22;
/// Below this interval, counting every generation in passing is cheaper than pausing to count.
const LEAST_PAUSE_INTERVAL: u64 = 16;

pub(super) struct Group<'a> {
    /// Its place among the groups, and how many states its planes are for.
    pub index: u64,
    pub states: u16,
    /// Those of its boards, or none if all the boards of the batch have the context's.
    pub rules: &'a [Rule],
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
        let mut own_context = None;
        if let (false, [rule]) = (matches!(grouping, Grouping::Stacked(..)), self.rules) {
            own_context.insert(context.clone()).set_rule(rule.clone());
        }
        let context = own_context.as_ref().unwrap_or(context);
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
        let mut stack = Stack::new(stacking);
        stack.load(self.old);
        let routine = self.rules.is_empty().then(|| context.kernel().routine(stacking.stencil()));
        if routine.is_none() {
            stack.load_rules(&OwnRules::new(self.rules.iter().map(Rule::table)));
        }
        let step = |stack: &mut Stack<'_>, mut generations: u64| {
            while generations > 0 {
                context.control.check()?;
                let stretch = generations.min(VECTORS_PER_CHECK / cells as u64);
                stack.step(routine.as_deref(), stretch);
                generations -= stretch;
            }
            Ok::<_, Error>(())
        };
        // The populations in the generation before a record, and its births.
        let mut changes =
            vec![[0; 2]; if matches!(self.records, Records::Counts(_, 3)) { boards } else { 0 }];
        for (index, generations) in schedule.steps().enumerate() {
            if changes.is_empty() {
                step(&mut stack, generations)?;
            } else {
                step(&mut stack, generations.saturating_sub(1))?;
                if generations != 1 {
                    changes
                        .iter_mut()
                        .zip(stack.populations())
                        .for_each(|(it, &count)| it[0] = count);
                    stack.remember();
                }
                step(&mut stack, generations.min(1))?;
                changes.iter_mut().zip(stack.births()).for_each(|(it, &count)| it[1] = count);
            }
            match &mut self.records {
                Records::None => {}
                Records::Counts(all, 1) => {
                    let own = all.chunks_mut(all.len() / boards);
                    own.zip(stack.populations()).for_each(|(own, &count)| own[index] = count);
                }
                Records::Counts(all, _) => {
                    let own = all.chunks_mut(all.len() / boards).zip(&mut changes);
                    for ((own, [before, births]), &count) in own.zip(stack.populations()) {
                        let deaths = std::mem::replace(before, count) + *births - count;
                        own[3 * index..][..3].copy_from_slice(&[count, *births, deaths]);
                    }
                }
                Records::Cells(all) => {
                    let pitch = all.len() / boards;
                    stack.store(self.new);
                    context.backend.unpack(self.new, cells, &mut all[index * cells..], pitch);
                }
            }
        }
        stack.store(self.new);
        if routine.is_some() {
            context.kernel().add_work((cells * boards) as f64 * schedule.generations as f64);
        }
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
            Records::Counts(all, numbers) => count(&mut simulation, schedule, all, numbers)?,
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

/// Steps a `simulation`, and writes so many `numbers` for each record.
fn count(
    simulation: &mut Simulation,
    schedule: Schedule,
    all: &mut [u64],
    numbers: usize,
) -> Result<()> {
    let first = simulation.generation();
    let wants_changes = numbers > 1;
    let mut write = |index: u64, population: u128, changes: Option<Changes>| {
        let Changes { births, deaths } = changes.unwrap_or_default();
        let record = [population, births, deaths].map(|count| count as u64);
        all[index as usize * numbers..][..numbers].copy_from_slice(&record[..numbers]);
    };
    write(0, simulation.population(), None);
    if let Some(every) = schedule.every.interval().filter(|&every| every < LEAST_PAUSE_INTERVAL) {
        // The last generation that lands on a record is the one that it is for.
        let record = &mut |generation: u64, population, changes| {
            write((generation - first).div_ceil(every), population, changes);
        };
        let recorder = Recorder { first, every: Some(1), wants_changes, record };
        return simulation.step_until(
            simulation.generation_after(schedule.generations)?,
            None,
            Some(recorder),
        );
    }
    for (index, generations) in (0..).zip(schedule.steps()).skip(1) {
        let mut last = None;
        let record = &mut |_, _, changes| last = changes;
        let recorder =
            wants_changes.then_some(Recorder { first, every: None, wants_changes, record });
        simulation.step_until(simulation.generation_after(generations)?, None, recorder)?;
        write(index, simulation.population(), last);
    }
    Ok(())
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
