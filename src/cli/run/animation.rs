//! An animation that says its warnings as the run starts.

use std::path::PathBuf;

use lifegrid::{Animation, Event, Observer, Ranks, Result, Run, Sample, Sampling, Start};

use crate::cli::messages::{warn, wording};

pub(super) struct NamedAnimation {
    pub path: PathBuf,
    pub animation: Animation,
}

impl Observer for NamedAnimation {
    fn sampling(&self) -> Sampling {
        self.animation.sampling()
    }

    fn check(&self, run: &Run<'_>, ranks: &Ranks) -> Result<()> {
        self.animation.check(run, ranks)
    }

    fn start(&mut self, start: &Start<'_>) -> Result<()> {
        self.animation.start(start)?;
        for warning in self.animation.warnings() {
            warn(format_args!("{}: {}", self.path.display(), warning.describe(wording)));
        }
        Ok(())
    }

    fn observe(&mut self, sample: &Sample<'_>) -> Result<()> {
        self.animation.observe(sample)
    }

    fn notify(&mut self, event: &Event<'_>) -> Result<()> {
        self.animation.notify(event)
    }

    fn finish(&mut self) -> Result<()> {
        self.animation.finish()
    }
}
