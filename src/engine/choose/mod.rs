//! Which engine takes the next advance: the one that was asked for, or else the cheapest.
//!
//! Now and then the chooser makes a [`Survey`] of the cells, and asks each engine for its [`Cost`].
//! All the figures behind those are in [`costs`]. An engine that learns as it runs gets a [`trial`].
//! Each decision is logged at the level `debug`, and each cost and advance at `trace`.

pub(super) mod costs;
mod pacing;
mod survey;
#[cfg(test)]
mod tests;
mod trial;

use std::time::Instant;

pub(super) use self::costs::Cost;
pub(super) use self::pacing::Pacing;
pub(super) use self::survey::{Kept, Outlook, Survey};
use self::trial::Trial;
use super::stepper::WorkingForm;
use super::{Context, Engine, Stepper, steppers};
use crate::cells::Cells;
use crate::error::{ErrorKind, Result};
use crate::geometry::{Rect, Shape};
use crate::kernel::Count;
use crate::rule::Rule;

/// An engine that must first move the cells has to promise to be this much faster, which keeps two
/// close costs from taking turns.
const MOVING_PENALTY: f64 = 1.2;
/// An engine that has run out of memory is not asked again for this many generations.
const RETRY_GENERATIONS: u64 = 4096;
/// Engines are compared after a multiple of this many generations, which is whole passes and whole
/// steps of tiles.
const REVIEW_GENERATIONS: u64 = 384;
/// On a board that is after about this many times the work of a survey.
const SURVEYS_APART: f64 = 100.0;

pub(super) struct Chooser {
    /// The engines that accept the cells, or just the one that was asked for. There is always one.
    candidates: Vec<Box<dyn Stepper>>,
    /// The index of the one in use.
    current: usize,
    trial: Trial,
    /// The generations stepped so far, and the count at which the costs are next compared.
    stepped: u64,
    next_choice: u64,
    has_skipped: bool,
}

impl Chooser {
    /// If the `requested` engine declines the cells or the rule, the others compete as under `auto`.
    pub fn new(requested: Engine, cells: &Cells, rule: &Rule) -> Self {
        let mut candidates = steppers();
        // A GPU runs only when it is asked for, since its costs have not been measured.
        candidates.retain(|stepper| stepper.engine() != Engine::Gpu || requested == Engine::Gpu);
        candidates.retain(|stepper| stepper.accepts(cells, rule));
        if candidates.iter().any(|stepper| stepper.engine() == requested) {
            candidates.retain(|stepper| stepper.engine() == requested);
        } else if !rule.is_plain() {
            // The reference is the only other, and a survey knows only plain rules.
            candidates.truncate(1);
        }
        let trial = Trial::default();
        Self { candidates, current: 0, trial, stepped: 0, next_choice: 0, has_skipped: false }
    }

    /// A new chooser for the same run, on other cells.
    pub fn fork(&self, requested: Engine, cells: &Cells, rule: &Rule) -> Self {
        let Self { stepped, has_skipped, .. } = *self;
        let fresh = Self::new(requested, cells, rule);
        let engine = self.current().engine();
        let current = fresh.candidates.iter().position(|it| it.engine() == engine).unwrap_or(0);
        Self { current, stepped, has_skipped, ..fresh }
    }

    /// Gives a fresh [`fork`](Self::fork) a copy of the working form, made by [`Stepper::fork`].
    pub fn adopt(&mut self, stepper: Box<dyn Stepper>) {
        self.candidates[self.current] = stepper;
    }

    pub fn current(&self) -> &dyn Stepper {
        &*self.candidates[self.current]
    }

    /// The form in which the engine in use holds the cells, if it has taken them.
    pub fn form(&self) -> Option<&dyn WorkingForm> {
        self.current().form()
    }

    pub fn stepped(&self) -> u64 {
        self.stepped
    }

    /// Whether any engine so far may have skipped cells.
    pub fn has_skipped(&self) -> bool {
        self.has_skipped
    }

    /// The board, or else a rectangle around the live cells.
    pub fn extent(&self, cells: &Cells) -> Option<Rect> {
        let board = cells.shape().map(|shape| shape.size.rect());
        board.or_else(|| self.form().map_or_else(|| cells.bounding_box(), WorkingForm::extent))
    }

    /// Takes the cells back from the engine in use. The next advance chooses afresh.
    pub fn hand_over(&mut self, cells: &mut Cells) -> Result<()> {
        if let Some(form) = self.form() {
            *cells = form.to_cells()?;
        }
        self.reset();
        Ok(())
    }

    /// Like [`hand_over`](Self::hand_over), when the cells are elsewhere already.
    pub fn reset(&mut self) {
        self.candidates[self.current].reset();
        self.trial.stop(self.stepped);
        self.next_choice = 0;
    }

    /// Has the next advance choose afresh, since the cells have been edited. On a board that is this
    /// small, choosing would take longer than any engine could save.
    pub fn doubt_choice(&mut self, shape: Option<Shape>) {
        if shape.is_none_or(|shape| shape.size.area() > 10.0 * costs::LEAST_UPDATES) {
            self.next_choice = 0;
        }
    }

    /// Takes one [`Stepper::advance`] of at most `generations`. If counts are wanted, an engine pushes
    /// all onto `counts`, or else pushes none and goes no further than `until_count`. For births, that
    /// generation is an advance of its own, with a count. If an engine runs out of memory, the next
    /// cheapest has a try.
    pub fn advance(
        &mut self,
        cells: &mut Cells,
        generations: u64,
        mut counting: Option<(&mut Vec<Count>, u64)>,
        outlook: Outlook,
        context: &Context,
    ) -> Result<u64> {
        let is_due = self.trial.is_due_for_review().unwrap_or(self.stepped >= self.next_choice);
        if self.candidates.len() > 1 && is_due {
            self.choose(cells, outlook, &[], context)?;
        }
        let mut failed = Vec::new();
        let mut first_error = None;
        loop {
            let stepper = &mut self.candidates[self.current];
            let (generations, counts) = match &mut counting {
                None => (generations, None),
                Some((counts, until_count)) => {
                    counts.clear();
                    let in_passing = |every| stepper.counts_in_passing(every, context);
                    if outlook.counted_every.is_some_and(in_passing) {
                        (generations, Some(&mut **counts))
                    } else if context.counts_births && *until_count == 1 {
                        (1, Some(&mut **counts))
                    } else {
                        (generations.min(*until_count - u64::from(context.counts_births)), None)
                    }
                }
            };
            let began = log::log_enabled!(log::Level::Trace).then(Instant::now);
            let error = match stepper.advance(cells, generations, counts, context) {
                Ok(done) => {
                    if let Some(time) = began.map(|began| began.elapsed().as_nanos()) {
                        let reckoned = stepper.time_spent_learning();
                        log::trace!(
                            "{} steps {done} in {time} ns ({reckoned:.0?})",
                            stepper.engine()
                        );
                    }
                    self.has_skipped |= stepper.skips();
                    self.stepped = self.stepped.saturating_add(done);
                    if let Some(time) = stepper.time_spent_learning() {
                        self.trial.record(done, time);
                    }
                    return Ok(done);
                }
                Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
                Err(error) => error,
            };
            if error.kind() == ErrorKind::Gpu && (self.stepped > 0 || stepper.has_started()) {
                context.report_gpu_failure(&error);
                self.hand_over(cells)?;
                *self = self.fork(Engine::Auto, cells, &context.rule);
                return self.advance(cells, generations, counting, outlook, context);
            }
            log::debug!("after {} generations, {} fails: {error}", self.stepped, stepper.engine());
            // The best engine's remedy is the one that helps most.
            let error = first_error.unwrap_or(error);
            failed.push(self.current);
            let may_retry = error.is_about_size() && failed.len() < self.candidates.len();
            if !may_retry || !self.choose(cells, outlook, &failed, context)? {
                self.next_choice = 0;
                return Err(error);
            }
            self.next_choice = self.stepped.saturating_add(RETRY_GENERATIONS);
            first_error = Some(error);
        }
    }

    /// Changes to the best engine that has not `failed`, and says whether there is one.
    fn choose(
        &mut self,
        cells: &mut Cells,
        outlook: Outlook,
        failed: &[usize],
        context: &Context,
    ) -> Result<bool> {
        let mut survey =
            Survey::new(outlook, cells.shape(), self.extent(cells).unwrap_or_default());
        match self.form() {
            Some(form) => form.describe(&mut survey, context)?,
            None => survey.look_at(cells, context),
        }
        let mut rival: Option<(usize, Cost, f64)> = None;
        let mut learner = None;
        for (index, stepper) in self.candidates.iter().enumerate() {
            let cost = stepper.cost(&survey, context).filter(|_| !failed.contains(&index));
            let Some(cost) = cost else { continue };
            log::trace!("{} would cost {cost:.0?}", stepper.engine());
            if stepper.time_spent_learning().is_some() {
                learner = Some((index, cost));
                continue;
            }
            let moves = cost.entry > 0.0 && (self.stepped > 0 || survey.kept == Kept::Rows);
            let total = cost.of(outlook.ahead) * if moves { MOVING_PENALTY } else { 1.0 };
            if rival.is_none_or(|(.., least)| total < least) {
                rival = Some((index, cost, total));
            }
        }
        let mut trial = self.trial;
        let rival_cost = rival.map(|(_, cost, _)| cost);
        let learner = learner.filter(|&(_, own)| trial.review(own, rival_cost, outlook));
        let Some((best, cost)) = learner.or(rival.map(|(index, cost, _)| (index, cost))) else {
            return Ok(false);
        };
        if best != self.current || self.stepped == 0 {
            let engine = self.candidates[best].engine();
            log::debug!(
                "after {} generations, {engine} at {cost:.0?} for {survey:.2?}",
                self.stepped
            );
        }
        if best != self.current {
            self.hand_over(cells)?;
            self.current = best;
        }
        if learner.is_some() {
            self.trial = trial;
        }
        self.next_choice = self.stepped.saturating_add(valid_for(&survey));
        Ok(true)
    }
}

/// The generations after which it is worth comparing the engines again.
fn valid_for(survey: &Survey) -> u64 {
    match survey.shape {
        // The pattern may soon outgrow any board around it.
        None => REVIEW_GENERATIONS,
        Some(_) if survey.kept != Kept::Rows && survey.activity.is_none() => 1,
        Some(_) => {
            let generations =
                SURVEYS_APART * costs::SAMPLING_UPDATES / costs::folded_updates(survey.extent);
            let regular =
                (generations as u64 / REVIEW_GENERATIONS).clamp(1, 256) * REVIEW_GENERATIONS;
            let first_sampling = survey.generations_until_sampling();
            if survey.activity.is_none() && first_sampling > 0 {
                regular.min(first_sampling)
            } else {
                regular
            }
        }
    }
}
