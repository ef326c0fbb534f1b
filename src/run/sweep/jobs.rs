//! Cutting a sweep into *jobs*, which are each one board or one batch. Jobs go in *rounds*, which limits
//! the rows that wait for a slow one.

use std::sync::{Arc, OnceLock};

use super::Sweep;
use crate::analysis::census::Catalog;
use crate::engine::Engine;
use crate::geometry::Size;
use crate::rule::Rule;

/// A round has about this many rows at most. A board with more goes alone, and its rows in parts.
pub(super) const MOST_ROWS: u128 = 1 << 18;
/// Boards of up to this many cells go in batches, unless each is to stop by itself.
const MOST_BATCHED_CELLS: u128 = 1 << 14;
/// Larger ones do too if they share a batch with other rules.
const MOST_CELLS_UNDER_OWN_RULES: u128 = 1 << 18;
/// Over more generations than this, it is better that each board skips what has settled.
const MOST_BATCHED_GENERATIONS: u64 = 1 << 15;
/// The boards of a batch, which fill the widest vector.
const BATCH: u128 = 512;
/// Rules share batches if each has fewer boards than this, and too few cell updates to repay its own code.
const LEAST_OWN_BATCH: u128 = 100;
const LEAST_OWN_UPDATES: u128 = 1 << 28;

#[derive(Clone, Copy)]
pub(super) struct Soup<'a> {
    pub rule: &'a Rule,
    pub density: f64,
    pub seed: u64,
}

pub(super) struct Job<'a> {
    pub size: Size,
    pub soups: Vec<Soup<'a>>,
    /// The objects that the soups of its rule have settled into, on the unbounded plane.
    pub catalog: Arc<OnceLock<Catalog>>,
}

/// The rounds of all the boards of one `size`.
pub(super) fn rounds(sweep: &Sweep, size: Size) -> impl Iterator<Item = Vec<Job<'_>>> {
    let each = sweep
        .workspace
        .clone()
        .shared_among(rayon::current_num_threads() as u64 * sweep.run().copies());
    let goes_alone = move |job: &Job<'_>| !each.for_planes(job.soups[0].rule.states()).holds(size);
    let most_boards = (MOST_ROWS / sweep.rows()).max(1) as usize;
    let mut jobs = jobs(sweep, size).peekable();
    std::iter::from_fn(move || {
        let first = jobs.next()?;
        let mut boards = if goes_alone(&first) { most_boards } else { first.soups.len() };
        let mut round = vec![first];
        while let Some(job) =
            jobs.next_if(|it| boards + it.soups.len() <= most_boards && !goes_alone(it))
        {
            boards += job.soups.len();
            round.push(job);
        }
        Some(round)
    })
}

fn jobs(sweep: &Sweep, size: Size) -> impl Iterator<Item = Job<'_>> {
    let of_rule = move |rule| {
        let seeds = || sweep.seeds.iter().cloned().flatten();
        sweep
            .densities
            .iter()
            .flat_map(move |&density| seeds().map(move |seed| Soup { rule, density, seed }))
    };
    let mut soups = sweep.rules.iter().flat_map(of_rule).peekable();
    let updates =
        size.cells().saturating_mul(sweep.generations.into()).saturating_mul(sweep.soups());
    let mixes_rules =
        sweep.rules.len() > 1 && sweep.soups() < LEAST_OWN_BATCH && updates < LEAST_OWN_UPDATES;
    // A batch takes up to four bits a cell, on each thread.
    let bytes = size.cells() / 2 * BATCH * rayon::current_num_threads() as u128;
    let fits =
        size.cells() <= MOST_CELLS_UNDER_OWN_RULES && bytes <= sweep.workspace.budget().into();
    let is_batched = (size.cells() <= MOST_BATCHED_CELLS || mixes_rules && fits)
        && matches!(sweep.engine, Engine::Auto | Engine::Stripes)
        && sweep.generations <= MOST_BATCHED_GENERATIONS
        && !sweep.stop_when_stable
        && !sweep.is_unbounded;
    let batch = if is_batched { BATCH.min(MOST_ROWS / sweep.rows()) as usize } else { 1 };
    let mut last: Option<(&Rule, Arc<OnceLock<Catalog>>)> = None;
    std::iter::from_fn(move || {
        let first = soups.next()?;
        let is_same = |rule| std::ptr::eq(rule, first.rule);
        let joins = |next: &Soup<'_>| next.rule.is_plain() && (mixes_rules || is_same(next.rule));
        let mut own = vec![first];
        if first.rule.is_plain() {
            own.extend(std::iter::from_fn(|| soups.next_if(joins)).take(batch.saturating_sub(1)));
        }
        last.take_if(|(rule, _)| !is_same(*rule));
        let (_, catalog) = last.get_or_insert_with(|| (first.rule, Arc::default()));
        Some(Job { size, soups: own, catalog: catalog.clone() })
    })
}
