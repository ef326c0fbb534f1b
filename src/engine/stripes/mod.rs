//! The dense engine, which steps every cell of a packed board.
//!
//! A *pass* takes the whole board through up to 512 generations, reading and writing it once. Each
//! thread takes a *stripe* of whole rows, with a halo of one row a generation above and below. The
//! width is cut into *panels*, and the stripe's rows stream through one ring for each panel. A thread
//! that falls behind hands its last rows to another in the *crew*.
//!
//! A board that is too small or too narrow for that is folded instead, whole or in chunks.

mod band;
mod chunks;
mod constraints;
mod crew;
mod panel;
mod pass;
mod passes;
mod plan;
mod scheme;
mod seams;
mod single;
mod stripe;
#[cfg(test)]
mod tests;
mod whole;

use std::time::Instant;

pub(super) use self::band::BandPasses;
use self::chunks::Chunks;
pub(super) use self::passes::{Passes, even_depth, is_deep_enough};
use self::scheme::{Demand, FARTHEST, Scheme, can_fold, can_stay_folded};
use self::whole::WholeBoard;
use super::choose::{Cost, Pacing, Survey, costs};
use super::stepper::{Stepper, WorkingForm};
use super::{Context, Engine, bounding};
use crate::cells::{Board, Cells, Layout};
use crate::error::Result;
use crate::kernel::Count;
use crate::rule::Rule;

#[derive(Default)]
pub(super) struct Stripes {
    /// These three are kept from one advance to the next. There is at most one of them.
    whole: Option<WholeBoard>,
    passes: Option<Passes>,
    chunks: Option<Chunks>,
    /// The scheme in use, and what it was chosen for.
    choice: Option<(Scheme, Demand)>,
    /// The generations so far, which is a guess at how many more will come.
    stepped: u64,
    /// What the context said when the scheme was chosen.
    is_watched: bool,
    pacing: Pacing,
}

impl Stripes {
    /// The scheme of the last advance, if that will do for this one.
    fn kept_scheme(&self, demand: Demand) -> Option<Scheme> {
        self.choice.filter(|(_, earlier)| earlier.covers(demand)).map(|(scheme, _)| scheme)
    }

    fn scheme(&mut self, board: &Board, demand: Demand, context: &Context) -> Scheme {
        let kept = self.kept_scheme(demand);
        kept.unwrap_or_else(|| {
            self.choice.insert((Scheme::choose(board, demand, context), demand)).0
        })
    }

    /// Like [`advance_bounded`](Self::advance_bounded), on one thread where that has proved faster.
    fn advance_paced(
        &mut self,
        cells: &mut Cells,
        generations: u64,
        counts: Option<&mut Vec<Count>>,
        context: &Context,
    ) -> Result<u64> {
        let alone = self.pacing.is_alone().then(|| context.on_one_thread());
        let began = Instant::now();
        let done =
            self.advance_bounded(cells, generations, counts, alone.as_ref().unwrap_or(context))?;
        self.pacing.record(done, began.elapsed(), context.threads);
        Ok(done)
    }

    fn advance_bounded(
        &mut self,
        cells: &mut Cells,
        generations: u64,
        counts: Option<&mut Vec<Count>>,
        context: &Context,
    ) -> Result<u64> {
        if context.is_watched && !self.is_watched {
            self.is_watched = true;
            self.choice = None;
        }
        let unread = if self.is_watched { 0 } else { self.stepped };
        let mut demand = Demand {
            generations: generations.min(FARTHEST),
            horizon: generations.max(unread).min(FARTHEST),
            threads: context.threads,
        };
        if let Some(folding) = self.whole.as_ref().map(|whole| *whole.folding()) {
            // A shorter call is no reason to unfold.
            let before = self.choice.map_or(0, |(_, earlier)| earlier.generations);
            demand.generations = demand.generations.max(before);
            let is_kept = self.kept_scheme(demand) == Some(Scheme::Whole(folding));
            if let Some(whole) = self.whole.as_mut().filter(|_| is_kept) {
                return Ok(whole.advance(generations, counts, context));
            }
        }
        if let Some(whole) = self.whole.take() {
            *cells = whole.to_board().into();
        }
        let board = cells.pack(&context.workspace)?;
        match self.scheme(board, demand, context) {
            Scheme::Whole(folding) => {
                let mut whole = WholeBoard::new(board, folding, context);
                board.check()?;
                let done = whole.advance(generations, counts, context);
                *cells = Cells::dead(cells.shape());
                self.whole = Some(whole);
                self.passes = None;
                self.chunks = None;
                Ok(done)
            }
            scheme => self.make_pass(board, scheme, generations, counts, context),
        }
    }

    /// Makes one pass over a board that stays in packed rows.
    fn make_pass(
        &mut self,
        board: &mut Board,
        scheme: Scheme,
        generations: u64,
        counts: Option<&mut Vec<Count>>,
        context: &Context,
    ) -> Result<u64> {
        let chunks = self.chunks.take();
        let passes = self.passes.take();
        if let Scheme::Chunks(plan) = scheme {
            board.make_writable(&context.workspace)?;
            let chunks = chunks.filter(|chunks| chunks.plan == plan);
            let chunks = self.chunks.insert(chunks.unwrap_or_else(|| Chunks::new(plan, context)));
            return Ok(chunks.advance(board, generations, counts, context));
        }
        context.kernel().expect(costs::ring_updates(board.size().rect()) * generations as f64);
        let passes = match passes.filter(|passes| passes.suits(generations, context)) {
            Some(passes) => passes,
            None => Passes::new(board, generations, context)?,
        };
        self.passes.insert(passes).advance(board, generations, counts, context)
    }
}

impl Stepper for Stripes {
    fn engine(&self) -> Engine {
        Engine::Stripes
    }

    fn accepts(&self, cells: &Cells, rule: &Rule) -> bool {
        rule.is_plain() && !matches!(cells, Cells::Band(_))
    }

    fn cost(&self, survey: &Survey, context: &Context) -> Option<Cost> {
        let folds = survey.shape.is_some_and(|shape| can_fold(shape, context));
        costs::stripes(survey, folds, context)
    }

    fn advance(
        &mut self,
        cells: &mut Cells,
        generations: u64,
        mut counts: Option<&mut Vec<Count>>,
        context: &Context,
    ) -> Result<u64> {
        if let Some(shape) = cells.shape() {
            context.kernel().expect(shape.size.area() * generations as f64);
            // A board that stays folded anyway is on one thread.
            let may_share = context.threads > 1 && (self.whole.is_none() || self.pacing.is_alone());
            let done = if may_share && can_stay_folded(shape) {
                self.advance_paced(cells, generations, counts, context)?
            } else {
                self.advance_bounded(cells, generations, counts, context)?
            };
            self.stepped = self.stepped.saturating_add(done);
            return Ok(done);
        }
        let mut on_this_board = Self::default();
        bounding::advance_unbounded(cells, generations, context, |board, generations| {
            context.kernel().expect(board.size().area() * generations as f64);
            let demand = Demand { generations, horizon: 0, threads: context.threads };
            let scheme = on_this_board.scheme(board, demand, context);
            on_this_board.make_pass(board, scheme, generations, counts.as_deref_mut(), context)
        })
    }

    fn form(&self) -> Option<&dyn WorkingForm> {
        self.whole.as_ref().map(|whole| whole as _)
    }

    fn reset(&mut self) {
        *self = Self::default();
    }

    fn pass_depth(&self) -> Option<usize> {
        self.passes
            .as_ref()
            .map(Passes::depth)
            .or(self.chunks.as_ref().map(|chunks| chunks.plan.depth))
    }
}
