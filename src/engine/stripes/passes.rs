//! The rings and halos of the passes over one board, kept from pass to pass.

use std::ops::Range;

use super::constraints::Constraints;
use super::crew::run_stripes;
use super::pass::{OldRows, Pass};
use super::plan::Plan;
use super::seams::Seams;
use super::stripe::{REPORT_WORDS, Stripe};
use crate::cells::{Board, Layout};
use crate::engine::Context;
use crate::engine::choose::costs;
use crate::error::Result;
use crate::geometry::Topology;
use crate::kernel::{Count, DirectRows, Ring};
use crate::system::AddressSpace;

/// Working memory stays within this, or a tenth of the board, unless that would starve the plan.
const MODEST_MEMORY: u64 = 48 << 20;
/// Working memory that is used even if the budget leaves less.
const LEAST_MEMORY: u64 = 12 << 20;

pub(in crate::engine) struct Passes {
    plan: Plan,
    /// From the top down.
    stripes: Vec<Stripe>,
    /// The rows at which they start each pass, and the end of the last.
    boundaries: Vec<i64>,
    /// The rows that can hold life, counted from the board's first.
    open_rows: Range<i64>,
    /// The edges of a board that is neither a plane nor a plain torus.
    seams: Option<Box<Seams>>,
    /// The length of the run and the number of threads that the plan was chosen for.
    planned_for: u64,
    threads: usize,
}

impl Passes {
    /// Prepares for passes of at most `generations`.
    pub fn new(board: &Board, generations: u64, context: &Context) -> Result<Self> {
        let passes =
            Self::with_even_stripes(choose_plan(board, generations, context)?, board, context)?;
        Ok(Self { planned_for: generations, ..passes })
    }

    /// Uses the given depth and number of stripes, however unwise.
    #[cfg(test)]
    pub fn forced(board: &Board, depth: usize, stripes: usize, context: &Context) -> Self {
        let limits = constraints(board, depth as u64, context);
        let plan = Plan::new(&limits, depth, stripes.min(board.size().height() as usize));
        Self::with_even_stripes(plan, board, context).unwrap()
    }

    /// Has each stripe hand rows over whenever it can, after slabs of this height.
    #[cfg(test)]
    pub fn always_share(&mut self, slab: usize) {
        self.plan.slab = slab;
        self.plan.always_shares = true;
    }

    fn with_even_stripes(plan: Plan, board: &Board, context: &Context) -> Result<Self> {
        let shape = board.shape();
        let height = shape.size.height() as i64;
        let boundaries: Vec<_> = divide(0..height, plan.stripes).collect();
        let mut passes = Self::with_stripes(
            plan,
            board,
            &boundaries,
            open_rows(shape.topology, 0..height),
            context,
        );
        if !shape.topology.is_flat() {
            passes.seams = Some(Box::new(Seams::new(shape, passes.depth(), context)?));
        }
        Ok(passes)
    }

    /// A stripe lies between each two of the `boundaries`.
    pub(super) fn with_stripes(
        plan: Plan,
        board: &Board,
        boundaries: &[i64],
        open_rows: Range<i64>,
        context: &Context,
    ) -> Self {
        let stripe = |_| Stripe::new(&plan, board.shape(), context);
        Self {
            stripes: boundaries.windows(2).map(stripe).collect(),
            boundaries: boundaries.into(),
            open_rows,
            seams: None,
            planned_for: plan.depth as u64,
            threads: context.threads,
            plan,
        }
    }

    /// The most generations in a pass.
    pub fn depth(&self) -> usize {
        self.plan.depth
    }

    /// Whether a new plan would do no better for runs of `generations`.
    pub fn suits(&self, generations: u64, context: &Context) -> bool {
        is_deep_enough(self.depth(), self.planned_for, generations)
            && self.threads == context.threads
    }

    /// Makes one pass of at most `generations`, and returns its depth. The count after each
    /// generation is added to `counts`.
    pub fn advance(
        &mut self,
        board: &mut Board,
        generations: u64,
        counts: Option<&mut Vec<Count>>,
        context: &Context,
    ) -> Result<u64> {
        let depth = even_depth(generations, self.depth());
        let mut own = vec![Count::default(); if counts.is_some() { depth } else { 0 }];
        self.pass(board, depth, &mut own, context, |stripes, pass, words| {
            run_stripes(stripes, pass, words, |_| true);
        })?;
        if let Some(counts) = counts {
            counts.extend(own);
        }
        Ok(depth as u64)
    }

    /// Steps `depth` generations, and adds each one's count to `counts` unless that is
    /// empty. `run` must run every stripe on the words that it is given. A board that is a view of
    /// a saved file moves to new storage on the way.
    pub(super) fn pass(
        &mut self,
        board: &mut Board,
        depth: usize,
        counts: &mut [Count],
        context: &Context,
        run: impl FnOnce(&mut [Stripe], &Pass<'_>, &mut [u64]),
    ) -> Result<()> {
        let shape = board.shape();
        let mut new_storage = None;
        if !board.is_writable() {
            new_storage = Some(Board::empty(shape, &context.workspace)?);
        }
        let mut counted = shape.size.rect();
        if let Some(seams) = &mut self.seams {
            seams.step_from(board, depth, counts, context.counts_births)?;
            counted = Seams::interior(shape.size, depth);
        }
        for (stripe, rows) in self.stripes.iter_mut().zip(self.boundaries.windows(2)) {
            stripe.rows = rows[0]..rows[1];
            if new_storage.is_none() {
                stripe.copy_halos(board.words(), board.pager(), shape.size, depth);
            }
        }

        let (source, (words, target)) = match &mut new_storage {
            Some(target) => (OldRows::Board(board.words(), board.pager()), target.words_mut()),
            None => (OldRows::InPlace, board.words_mut()),
        };
        let direct =
            self.plan.panels.is_empty().then(|| DirectRows::stencil(shape.size, context.backend));
        let stencils =
            self.plan.panels.iter().map(|panel| Ring::stencil(panel.columns)).chain(direct);
        let pass = Pass {
            plan: &self.plan,
            routines: stencils.map(|stencil| context.kernel().routine(stencil)).collect(),
            depth,
            size: shape.size,
            joined: shape.topology == Topology::Torus,
            open_rows: self.open_rows.clone(),
            counted: (!counts.is_empty()).then_some(counted),
            counts_births: context.counts_births,
            source,
            target,
            control: &context.control,
        };
        if matches!(source, OldRows::InPlace) && words.len() >= REPORT_WORDS {
            context.control.in_long_pass(depth, || run(&mut self.stripes, &pass, words));
        } else {
            run(&mut self.stripes, &pass, words);
        }

        for stripe in &mut self.stripes {
            Count::add_all(counts, stripe.counts.drain(..));
        }
        context.kernel().add_work(costs::ring_updates(shape.size.rect()) * depth as f64);
        board.check()?;
        if let Some(stepped) = new_storage {
            // Such a pass is abandoned when it is cancelled, and the old board is still whole.
            context.control.check()?;
            stepped.check()?;
            *board = stepped;
        }
        if let Some(seams) = &self.seams {
            seams.patch(board, depth);
        }
        Ok(())
    }
}

/// The fastest plan in modest memory, or in all that the budget leaves if that is much faster.
pub(super) fn choose_plan(board: &Board, generations: u64, context: &Context) -> Result<Plan> {
    let limits = constraints(board, generations, context);
    let modest = MODEST_MEMORY.max((board.size().bytes() / 10) as u64).min(limits.memory);
    match Plan::choose(&Constraints { memory: modest, ..limits }) {
        Ok(plan) if !plan.is_starved(&limits) => Ok(plan),
        _ => Plan::choose(&limits),
    }
}

pub(super) fn constraints(board: &Board, generations: u64, context: &Context) -> Constraints {
    let size = board.size();
    let resident = if context.workspace.holds(size) { size.bytes() as u64 } else { 0 };
    let spare = context.workspace.budget().saturating_sub(resident);
    let memory = context.for_rings(spare.min(spare_addresses(board))).max(LEAST_MEMORY);
    let (deepest, seam_bytes) = Seams::limit(board.shape(), memory / 2);
    Constraints {
        size,
        joined: board.shape().topology == Topology::Torus,
        backend: context.backend,
        threads: context.threads,
        rule_cost: context.kernel().cost(),
        memory: memory.saturating_sub(seam_bytes),
        paged: resident == 0 || !board.is_writable(),
        on_disk: resident == 0 && board.pager().exceeds_cache(),
        deepest: generations.min(deepest as u64) as usize,
    }
}

/// The address space that working memory may take. Mapped files use that up, but not the budget.
fn spare_addresses(board: &Board) -> u64 {
    let next_board = if board.is_writable() { 0 } else { board.size().bytes() as u64 };
    AddressSpace::now().map_or(u64::MAX, |space| space.free().saturating_sub(next_board) / 2)
}

/// The rows that can hold life on a board that has `rows`. On a torus they repeat without end.
pub(super) fn open_rows(topology: Topology, rows: Range<i64>) -> Range<i64> {
    if topology == Topology::Torus { i64::MIN / 2..i64::MAX / 2 } else { rows }
}

/// The boundaries of `parts` nearly equal parts of `rows`, both ends included.
pub(super) fn divide(rows: Range<i64>, parts: usize) -> impl Iterator<Item = i64> {
    let parts = parts as i64;
    (0..=parts).map(move |index| rows.start + (rows.end - rows.start) * index / parts)
}

/// Whether the `depth` that was best for a run of `planned_for` generations is so for one of
/// `generations`. It is, unless only the shortness of the first run kept it from being deeper.
pub(in crate::engine) fn is_deep_enough(depth: usize, planned_for: u64, generations: u64) -> bool {
    (depth as u64) < planned_for || generations <= planned_for
}

/// The depth of the first of the fewest, evenly deep passes that step `generations`.
pub(in crate::engine) fn even_depth(generations: u64, deepest: usize) -> usize {
    generations.div_ceil(generations.div_ceil(deepest as u64)) as usize
}
