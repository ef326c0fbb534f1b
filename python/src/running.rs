//! One call of `Universe.step`: a run, and the news that it sends to the waiting thread.

use std::path::PathBuf;
use std::sync::mpsc::Sender;
use std::time::Duration;

use lifegrid::{
    Checkpoint, Control, Engine, Event, Observer, Output, Progress, Result, Run, Sampling,
    Simulation, Status, Stop, Universe,
};

use crate::error::wording;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

pub struct Request {
    pub generations: u64,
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
            let report = move |status| drop(news.send(News::Progress(status)));
            run = run.observer(Progress::new(PROGRESS_INTERVAL, report));
        }
        let taken = std::mem::replace(simulation, Simulation::new(Universe::unbounded()));
        *simulation = taken.engine(self.engine);
        match run.execute(simulation)?.into_result()?.stop() {
            Stop::Stable { period, .. } => Ok(Some(period)),
            _ => Ok(None),
        }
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
