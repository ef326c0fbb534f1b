//! Which boards of a batch are stepped together, and how. Costs are in the time of stepping one vector.

use super::Batch;
use super::records::{Records, Schedule};
use crate::engine::Engine;
use crate::geometry::Shape;
use crate::kernel::{Backend, Stacking};
use crate::rule::{LifeLike, Rule};

/// A larger board fills vectors well by itself, and an even larger one repays preparing its own rule.
const MOST_STACKED_CELLS: u128 = 60_000;
const MOST_CELLS_UNDER_OWN_RULES: u128 = 1 << 20;
/// A stack of more bytes than this leaves the L2 cache, and takes this much longer.
const CACHED_BYTES: f64 = 1e6;
const UNCACHED_FACTOR: f64 = 1.5;
/// What a board takes by itself besides its cells: to start, to be folded,
/// in each generation, and for each record.
const START_COST: f64 = 3000.0;
const FOLDING_COST: f64 = 8000.0;
const GENERATION_COST: f64 = 25.0;
const RECORD_COST: f64 = 500.0;
/// Loading and storing a stack takes about as long as this many generations.
const CONVERSION_GENERATIONS: f64 = 15.0;
/// A board of up to this many cells is one long row for up to this many generations, and not folded.
const MOST_LONG_ROW_CELLS: u128 = 1 << 19;
const MOST_LONG_ROW_GENERATIONS: u64 = 4;
/// A cell of a stack takes this much longer under its own Life-like rule, and under any other table.
const OWN_LIFE_LIKE_FACTOR: f64 = 3.2;
const OWN_TABLE_FACTOR: f64 = 50.0;
/// Preparing a new rule for a board by itself. It is then so much slower, until it has been worth code.
const RULE_COST: f64 = 180_000.0;
const INTERPRETING_FACTOR: f64 = 4.0;
const MOST_INTERPRETING_COST: f64 = 1.5e6;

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
            || !batch.rules.iter().all(Rule::is_plain)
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
        let has_own_rules = batch.rules.len() > 1;
        if cells > if has_own_rules { MOST_CELLS_UNDER_OWN_RULES } else { MOST_STACKED_CELLS } {
            return alone;
        }
        let generations = schedule.generations as f64;
        let records = (schedule.records() - 1) as f64;
        let factor =
            if cells as f64 * bits as f64 / 8.0 > CACHED_BYTES { UNCACHED_FACTOR } else { 1.0 };
        let step = cells as f64 / bits as f64 + GENERATION_COST;
        let single = START_COST
            + FOLDING_COST.min(generations * RECORD_COST)
            + generations * step
            + records * RECORD_COST;
        let mut singles = boards as f64 * single;
        if has_own_rules {
            let changes = batch.rules.chunk_by(|first, second| first == second).count() as f64;
            let interpreting = INTERPRETING_FACTOR * boards as f64 * generations * step;
            singles += changes * RULE_COST + interpreting.min(changes * MOST_INTERPRETING_COST);
        }
        let stacks_win = |slowdown: f64| {
            let each =
                factor * cells as f64 * (slowdown * generations + records + CONVERSION_GENERATIONS);
            boards.div_ceil(bits) as f64 * each < singles
        };
        // Asking takes about as long as a generation of a small board.
        let is_life_like = || batch.rules.iter().all(|rule| LifeLike::of(rule.table()).is_some());
        let is_stacked = match has_own_rules {
            true => {
                stacks_win(OWN_TABLE_FACTOR) || stacks_win(OWN_LIFE_LIKE_FACTOR) && is_life_like()
            }
            false => stacks_win(1.0),
        };
        if is_stacked { Self::stacked(shape, backend) } else { alone }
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
