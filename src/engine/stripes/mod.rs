//! The dense engine.
//!
//! A *pass* takes the whole board through up to 128 generations, reading and writing it once. Each
//! thread takes a *stripe* of whole rows, with a halo of one row a generation above and below, and
//! streams it through one ring for each *strip* of the width.

#[cfg(feature = "mpi")]
mod band;
mod plan;
mod rim;
mod strip;
mod stripe;

use rayon::prelude::*;

#[cfg(feature = "mpi")]
pub(super) use self::band::Band;
use self::plan::{Constraints, Plan};
use self::rim::Rim;
use self::stripe::{Pass, Source, Stripe};
use super::Context;
use crate::board::{Board, Topology};
use crate::error::Result;
use crate::kernel::Kernel;

/// Working memory stays within this, or a tenth of the board, unless that would starve the plan.
const MODEST_MEMORY: u64 = 48 << 20;
/// Working memory that is used even if the budget leaves less.
const LEAST_MEMORY: u64 = 12 << 20;

/// The rings and halos of the passes over one board, kept from pass to pass.
pub(crate) struct Stripes {
    plan: Plan,
    stripes: Vec<Stripe>,
    /// The length of the run that the plan was chosen for.
    planned_for: u64,
    /// The edges of a board that is neither a plane nor a plain torus.
    rim: Option<Box<Rim>>,
}

impl Stripes {
    /// Prepares for passes of at most `generations`.
    pub(super) fn new(board: &Board, generations: u64, context: &Context) -> Result<Self> {
        Self::with_plan(Self::plan(board, generations, context)?, board, generations, context)
    }

    fn plan(board: &Board, generations: u64, context: &Context) -> Result<Plan> {
        let limits = Self::constraints(board, generations, context);
        let modest = MODEST_MEMORY.max((board.size().bytes() / 10) as u64).min(limits.memory);
        match Plan::choose(&Constraints { memory: modest, ..limits }) {
            Ok(plan) if !plan.is_starved(&limits) => Ok(plan),
            _ => Plan::choose(&limits),
        }
    }

    /// Uses the given depth and number of stripes, however unwise.
    #[cfg(test)]
    pub(super) fn forced(board: &Board, depth: usize, stripes: usize, context: &Context) -> Self {
        let limits = Self::constraints(board, depth as u64, context);
        Self::with_plan(
            Plan::new(&limits, depth, stripes.min(board.size().height() as usize)),
            board,
            depth as u64,
            context,
        )
        .unwrap()
    }

    fn constraints(board: &Board, generations: u64, context: &Context) -> Constraints {
        let size = board.size();
        let resident = if context.workspace.holds(size) { size.bytes() as u64 } else { 0 };
        let memory = (context.workspace.budget() - resident).max(LEAST_MEMORY);
        let (deepest, rim_bytes) = Rim::limit(board.shape(), memory / 2);
        Constraints {
            size,
            joined: board.shape().topology == Topology::Torus,
            backend: context.backend,
            threads: context.threads,
            least_columns: Kernel::least_columns(&context.circuit),
            rule_cost: context.circuit.cost(),
            memory: memory.saturating_sub(rim_bytes),
            paged: resident == 0 || !board.is_writable(),
            deepest: generations.min(deepest as u64) as usize,
        }
    }

    fn with_plan(plan: Plan, board: &Board, generations: u64, context: &Context) -> Result<Self> {
        let height = board.size().height();
        let rim = Rim::is_needed(board.shape())
            .then(|| Rim::new(board.shape(), plan.depth, context))
            .transpose()?;
        let boundary = |index: usize| (height * index as u64 / plan.stripes as u64) as i64;
        let stripe = |index| {
            Stripe::new(
                boundary(index)..boundary(index + 1),
                &plan,
                &context.circuit,
                context.backend,
            )
        };
        Ok(Self {
            stripes: (0..plan.stripes).map(stripe).collect(),
            plan,
            planned_for: generations,
            rim: rim.map(Box::new),
        })
    }

    /// Whether a new plan would do no better for runs of `generations`.
    pub fn suits(&self, generations: u64) -> bool {
        (self.plan.depth as u64) < self.planned_for || generations <= self.planned_for
    }

    /// Makes one pass of at most `generations`, and returns its
    /// depth. The population after each generation is added to `census`. A board that is a view of
    /// a saved file moves to new storage on the way.
    pub(super) fn pass(
        &mut self,
        board: &mut Board,
        generations: u64,
        census: Option<&mut Vec<u64>>,
        context: &Context,
    ) -> Result<u64> {
        let depth = even_depth(generations, self.plan.depth);
        let mut target = (!board.is_writable())
            .then(|| Board::empty(board.shape(), &context.workspace))
            .transpose()?;
        let mut populations = vec![0; if census.is_some() { depth } else { 0 }];
        let mut counted = board.size().rect();
        if let Some(rim) = &mut self.rim {
            rim.step_from(board, depth, &mut populations)?;
            counted = Rim::interior(board.size(), depth);
        }
        if census.is_some() {
            self.stripes
                .iter_mut()
                .for_each(|stripe| stripe.start_census(&self.plan, counted, depth));
        }
        match &mut target {
            Some(target) => {
                self.sweep(Source::Board(board.words(), board.pager()), target, depth, context)
            }
            None => {
                self.stripes.iter_mut().for_each(|stripe| {
                    stripe.copy_halos(board.words(), board.pager(), board.size(), depth)
                });
                self.sweep(Source::InPlace, board, depth, context);
            }
        }
        self.stripes.iter_mut().for_each(|stripe| stripe.finish_census(&mut populations));
        if let Some(target) = target {
            context.control.check()?;
            *board = target;
        }
        if let Some(rim) = &self.rim {
            rim.patch(board, depth);
        }
        census.into_iter().for_each(|census| census.extend(&populations));
        Ok(depth as u64)
    }

    fn sweep(&mut self, source: Source<'_>, target: &mut Board, depth: usize, context: &Context) {
        let (size, joined) = (target.size(), target.shape().topology == Topology::Torus);
        let habitable = if joined { i64::MIN / 2..i64::MAX / 2 } else { 0..size.height() as i64 };
        let (words, target) = target.words_mut();
        let pass = Pass {
            plan: &self.plan,
            depth,
            size,
            joined,
            habitable,
            source,
            target,
            control: &context.control,
        };
        run_stripes(&mut self.stripes, &pass, words, |_| true);
    }
}

/// The depth of the first of the fewest, evenly deep passes that step `generations`.
pub(super) fn even_depth(generations: u64, deepest: usize) -> usize {
    generations.div_ceil(generations.div_ceil(deepest as u64)) as usize
}

/// Runs the `chosen` ones of the stripes that together make up `words`.
fn run_stripes(
    stripes: &mut [Stripe],
    pass: &Pass<'_>,
    mut words: &mut [u64],
    chosen: impl Fn(usize) -> bool,
) {
    if let [only] = stripes
        && chosen(0)
    {
        return only.run(pass, words);
    }
    let mut jobs = Vec::new();
    for (index, stripe) in stripes.iter_mut().enumerate() {
        let own;
        (own, words) =
            words.split_at_mut((stripe.rows.end - stripe.rows.start) as usize * pass.size.stride());
        jobs.extend(chosen(index).then_some((stripe, own)));
    }
    jobs.into_par_iter().with_max_len(1).for_each(|(stripe, own)| stripe.run(pass, own));
}
