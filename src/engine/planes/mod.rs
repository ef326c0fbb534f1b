//! Stripes under the rules that have more states, a longer range or random updates.
//!
//! As under other rules, a *pass* takes the board through several generations while reading and writing
//! it once, and each thread has a *stripe* of rows with a halo on either side. The halo is a range deep
//! for each generation. The same passes serve a board on disk, one rank's band, and the boards around
//! the parts of a pattern on the unbounded plane.

mod outside;
mod plan;
mod stripe;
#[cfg(test)]
mod tests;

use self::outside::Outside;
use self::plan::Plan;
use self::stripe::Stripe;
use super::stepper::Stepper;
use super::stripes::{even_depth, is_deep_enough};
use super::{Context, Engine, bounding};
use crate::cells::{Board, Cells, Layout};
use crate::error::Result;
use crate::geometry::Shape;
use crate::kernel::Count;
use crate::rule::Rule;
use crate::system::share_out;

/// A pass over more words than this takes a noticeable time.
const LONG_PASS_WORDS: usize = 1 << 20;
/// Counting every generation takes about as long as stopping to count once in so many.
const LEAST_PAUSE_INTERVAL: u64 = 32;

#[derive(Default)]
pub(super) struct PlaneStripes {
    passes: Option<Passes>,
}

/// What is kept from one pass over a board to the next.
struct Passes {
    plan: Plan,
    /// From the top down. A rank with no rows has none.
    stripes: Vec<Stripe>,
}

impl PlaneStripes {
    /// Makes one pass over a board, whose cells are those of this `generation`. This is collective.
    fn pass(
        &mut self,
        cells: &mut Cells,
        (generation, generations): (u64, u64),
        counts: Option<&mut Vec<Count>>,
        context: &Context,
    ) -> Result<u64> {
        let ranks = &context.workspace.ranks;
        ranks.agree(make_writable(cells, context))?;
        let shape = cells.shape().expect("the cells have been packed");
        let rows = cells.as_band().map_or(0..shape.size.height() as i64, |band| band.rows.clone());
        let passes = match self.passes.take().filter(|it| it.suits(shape, generations, context)) {
            Some(passes) => passes,
            None => Passes::new(Plan::choose(shape, rows, generations, context)?, context),
        };
        let passes = self.passes.insert(passes);
        let depth = even_depth(generations, passes.plan.depth);
        let updates = shape.size.area() / ranks.count() as f64;
        if context.rule.range() == 1 {
            context.kernel().expect(updates * generations as f64);
            context.kernel().add_work(updates * depth as f64);
        }
        let own = passes.run(cells, generation, depth, counts.is_some(), context)?;
        if let Some(counts) = counts {
            counts.extend(Count::summed(own, ranks));
        }
        Ok(depth as u64)
    }
}

impl Passes {
    fn new(plan: Plan, context: &Context) -> Self {
        Self {
            stripes: plan.stripes().map(|rows| Stripe::new(&plan, rows, context)).collect(),
            plan,
        }
    }

    fn suits(&self, shape: Shape, generations: u64, context: &Context) -> bool {
        let Plan { depth, planned_for, threads, .. } = self.plan;
        (self.plan.shape, threads) == (shape, context.threads)
            && is_deep_enough(depth, planned_for, generations)
    }

    /// Steps `depth` generations, and returns this rank's count after each if it `is_counting`.
    fn run(
        &mut self,
        cells: &mut Cells,
        generation: u64,
        depth: usize,
        is_counting: bool,
        context: &Context,
    ) -> Result<Vec<Count>> {
        let mut counts = vec![Count::default(); if is_counting { depth } else { 0 }];
        if self.stripes.is_empty() {
            return Ok(counts);
        }
        let outside =
            Outside::new(cells, &self.plan, depth * context.rule.range() as usize, context);
        let mut planes = Vec::new();
        for board in cells.planes_mut().iter_mut().filter_map(rows_of) {
            planes.push(board.words_mut());
        }
        for stripe in &mut self.stripes {
            stripe.copy_halos(&planes, &outside);
        }
        let stride = self.plan.shape.size.stride();
        let is_long = planes[0].0.len() >= LONG_PASS_WORDS;
        let pagers: Vec<_> = planes.iter().map(|plane| plane.1).collect();
        let mut rest: Vec<_> = planes.into_iter().map(|plane| plane.0).collect();
        let parts: Vec<_> = (self.stripes.iter_mut())
            .map(|stripe| {
                let own = rest
                    .iter_mut()
                    .filter_map(|words| words.split_off_mut(..stripe.height() * stride));
                let own: Vec<_> = own.collect();
                (stripe, own)
            })
            .collect();
        let blank = counts.clone();
        let step = |(stripe, mut words): (&mut Stripe, Vec<&mut [u64]>)| {
            stripe.step(&mut words, &pagers, &outside, (generation, depth), blank.clone(), context)
        };
        let run = || {
            for part in share_out(parts.into_iter(), context.threads, step) {
                Count::add_all(&mut counts, part);
            }
        };
        if is_long {
            context.control.in_long_pass(depth, run)
        } else {
            run()
        }
        cells.check().map(|()| counts)
    }
}

/// The packed rows of a plane, unless it is the band of a rank that has none.
fn rows_of(plane: &mut Cells) -> Option<&mut Board> {
    match plane {
        Cells::Rows(board) => Some(board),
        Cells::Band(band) => band.board.as_mut(),
        _ => None,
    }
}

/// Gives the cells the rule's planes, each as rows that are within its share of the budget.
fn make_writable(cells: &mut Cells, context: &Context) -> Result<()> {
    let states = context.rule.states();
    cells.fit_to(states, &context.workspace)?;
    if cells.as_band().is_some() {
        return Ok(());
    }
    let share = context.workspace.for_planes(states);
    for plane in cells.planes_mut() {
        let board = plane.pack(&share)?;
        if !board.is_writable() || !board.is_in_file() && !share.holds(board.size()) {
            *board = board.duplicate(&share)?;
        }
        board.check()?;
    }
    Ok(())
}

impl Stepper for PlaneStripes {
    fn engine(&self) -> Engine {
        Engine::Stripes
    }

    fn accepts(&self, _: &Cells, rule: &Rule) -> bool {
        !rule.is_plain()
    }

    fn advance(
        &mut self,
        cells: &mut Cells,
        generations: u64,
        counts: Option<&mut Vec<Count>>,
        context: &Context,
    ) -> Result<u64> {
        if cells.shape().is_some() {
            return self.pass(cells, (context.generation, generations), counts, context);
        }
        // Nothing is random there, so the generation does not matter.
        bounding::advance_in_parts(
            cells,
            generations,
            counts,
            context,
            |part, generations, counts| self.pass(part, (0, generations), counts, context),
        )
    }

    fn counts_in_passing(&self, every: u64, _: &Context) -> bool {
        every < LEAST_PAUSE_INTERVAL
    }

    fn reset(&mut self) {
        self.passes = None;
    }

    fn pass_depth(&self) -> Option<usize> {
        self.passes.as_ref().map(|passes| passes.plan.depth)
    }
}
