//! Runs of a universe, and the news that one sends to the waiting thread.

use std::path::PathBuf;
use std::sync::mpsc::Sender;
use std::time::Duration;

use lifegrid::{
    Checkpoint, Control, Engine, Event, Every, Observer, Output, Progress, Result, Run, Sample,
    Sampling, Simulation, Status, Universe,
};

use crate::error::{invalid, wording};
use crate::options::{Chances, with_chances};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

pub struct Request {
    pub generations: u64,
    pub chances: Chances,
    pub engine: Engine,
    pub stop_when_stable: bool,
    pub checkpoint: Option<PathBuf>,
    pub checkpoint_every: Option<Duration>,
    pub wants_progress: bool,
}

pub enum News {
    Progress(Status),
    Warning(String),
}

impl Request {
    /// Returns the period, if the run stopped because it was stable.
    pub fn execute(
        self,
        simulation: &mut Simulation,
        control: Control,
        news: Sender<News>,
    ) -> Result<Option<u64>> {
        if self.chances.is_none() {
            return self.run(simulation, control, news);
        }
        // The random updates are for this call alone.
        let rule = simulation.rule().clone();
        let set_rule = |simulation: &mut Simulation, rule| {
            simulation.edit(|universe| {
                universe.set_rule(rule);
                Ok(())
            })
        };
        set_rule(simulation, with_chances(rule.clone(), self.chances)?)?;
        let period = self.run(simulation, control, news);
        set_rule(simulation, rule).and(period)
    }

    fn run(
        self,
        simulation: &mut Simulation,
        control: Control,
        news: Sender<News>,
    ) -> Result<Option<u64>> {
        let mut run = Run::new(self.generations).control(control);
        if self.stop_when_stable {
            run = run.stop_when_stable();
        }
        if let Some(path) = self.checkpoint {
            let mut checkpoint = Checkpoint::new(Output::create(path)?)?;
            if let Some(interval) = self.checkpoint_every {
                checkpoint = checkpoint.every(interval);
            }
            run = run.checkpoint(checkpoint).observer(MissedCheckpoints(news.clone()));
        }
        if self.wants_progress {
            let news = news.clone();
            let report = move |status| drop(news.send(News::Progress(status)));
            run = run.observer(Progress::new(PROGRESS_INTERVAL, report));
        }
        if self.engine == Engine::Gpu && !self.engine.accepts(simulation.shape(), simulation.rule())
        {
            let warning = "the GPU steps only planes and tori, under rules of two states and a range of 1 \
                with no random updates, so the CPU steps this universe";
            let _nobody_may_be_waiting = news.send(News::Warning(warning.into()));
        }
        let taken = std::mem::replace(simulation, Simulation::new(Universe::unbounded()));
        *simulation = taken.engine(self.engine);
        let report = run.execute(simulation);
        if let Some(warning) = simulation.take_gpu_failure() {
            let _nobody_may_be_waiting = news.send(News::Warning(warning));
        }
        Ok(report?.into_result()?.stop().period())
    }
}

struct MissedCheckpoints(Sender<News>);

impl Observer for MissedCheckpoints {
    fn sampling(&self) -> Sampling {
        Sampling::Never
    }

    fn notify(&mut self, event: &Event<'_>) -> Result<()> {
        if let Event::CheckpointMissed(error) = event {
            let warning = format!("a checkpoint was missed: {}", error.describe(wording));
            let _nobody_may_be_waiting = self.0.send(News::Warning(warning));
        }
        Ok(())
    }
}

/// Steps `universe`, and returns its population at first, `every` so often and at the end. Each is
/// followed by any births and deaths.
pub fn counts(
    universe: Universe,
    generations: u64,
    every: Every,
    with_changes: bool,
    control: Control,
) -> Result<Vec<i64>> {
    let mut counts = Counts { every, with_changes, numbers: Vec::new() };
    let run = Run::new(generations).control(control).observer(&mut counts);
    let _has_no_failures = run.execute(&mut Simulation::new(universe))?.into_result()?;
    Ok(counts.numbers)
}

struct Counts {
    every: Every,
    with_changes: bool,
    numbers: Vec<i64>,
}

impl Observer for Counts {
    fn sampling(&self) -> Sampling {
        Sampling::counts(self.every, self.with_changes)
    }

    fn is_essential(&self) -> bool {
        true
    }

    fn observe(&mut self, sample: &Sample<'_>) -> Result<()> {
        let changes = sample.changes().unwrap_or_default();
        let numbers = [sample.population(), changes.births, changes.deaths];
        for &number in &numbers[..if self.with_changes { 3 } else { 1 }] {
            let too_many = |_| invalid(format!("a population of {number} does not fit an int64"));
            self.numbers.push(number.try_into().map_err(too_many)?);
        }
        Ok(())
    }
}
