//! A GIF with a frame for each of some generations.

use std::fs::File;
use std::io::BufWriter;

use super::observer::already_used;
use super::{Observer, Run, Sample, Sampling, Start};
use crate::board::Rect;
use crate::error::{Error, Remedy, Result};
use crate::file::Output;
use crate::render::{Gif, Picture};
use crate::system::Ranks;

const MOST_FRAMES: u64 = 10_000;

/// Draws the run as a looping GIF of up to 10,000 frames of at most 640×640 pixels.
///
/// The file appears when the run has finished. It cannot be continued from a checkpoint.
///
/// ```
/// use lifegrid::{Animation, Output, Run, Simulation, Universe};
///
/// # let directory = tempfile::tempdir()?;
/// # let path = directory.path().join("gun.gif");
/// let mut gun = Simulation::new(Universe::load("data/gosper-gun.rle")?);
/// let animation = Animation::new(Output::create(&path)?).every(2);
/// Run::new(30).observer(animation).execute(&mut gun)?.into_result()?;
/// assert!(std::fs::read(&path)?.starts_with(b"GIF89a"));
/// # Ok::<(), lifegrid::Error>(())
/// ```
pub struct Animation {
    every: u64,
    region: Option<Rect>,
    /// Both are taken at the finish.
    output: Option<Output>,
    gif: Option<Gif<BufWriter<File>>>,
}

impl Animation {
    /// Draws every generation to `output`.
    pub fn new(output: Output) -> Self {
        Self { every: 1, region: None, output: Some(output), gif: None }
    }

    /// Draws the first generation, every so many after it, and the last.
    #[must_use]
    pub fn every(self, generations: u64) -> Self {
        Self { every: generations.max(1), ..self }
    }

    /// Shows only these cells. By default it shows the board, or else a region that a trial run
    /// finds to hold both the first generation and the goal. The trial heeds no stop condition, so
    /// give a region to a run that is expected to stop long before its goal.
    #[must_use]
    pub fn region(self, region: Rect) -> Self {
        Self { region: Some(region), ..self }
    }
}

fn check(output: &Output, every: u64, run: &Run<'_>, ranks: &Ranks) -> Result<()> {
    ranks.refuse("animations")?;
    if output.is_compressed() {
        return Err(Error::unsupported("a GIF is compressed already, and cannot be a .gz"));
    }
    if run.has_checkpoint() {
        let error = Error::unsupported("a GIF cannot be continued from a checkpoint");
        return Err(error.with_remedy(Remedy::UseSnapshots));
    }
    if run.generations() / every > MOST_FRAMES {
        let error = Error::unsupported(format!("a GIF has at most {MOST_FRAMES} frames"));
        let every = run.generations().div_ceil(MOST_FRAMES);
        return Err(error.with_remedy(Remedy::RecordLessOften { every }));
    }
    Ok(())
}

impl Observer for Animation {
    fn sampling(&self) -> Sampling {
        Sampling::Cells { every: self.every }
    }

    fn check(&self, run: &Run<'_>, ranks: &Ranks) -> Result<()> {
        let output =
            self.output.as_ref().filter(|_| self.gif.is_none()).ok_or_else(already_used)?;
        check(output, self.every, run, ranks).map_err(|error| output.failure(error))
    }

    fn start(&mut self, start: &Start<'_>) -> Result<()> {
        let output = self.output.as_ref().ok_or_else(already_used)?;
        let region = self.region.map_or_else(|| region_of_whole_run(start), Ok)?;
        let gif = Gif::new(BufWriter::new(output.stream()?), region);
        self.gif = Some(gif.map_err(|error| output.failure(error))?);
        Ok(())
    }

    fn observe(&mut self, sample: &Sample<'_>) -> Result<()> {
        let (Some(gif), Some(output)) = (&mut self.gif, &self.output) else { return Ok(()) };
        gif.add_frame(sample.universe()?).map_err(|error| output.failure(error))
    }

    fn finish(&mut self) -> Result<()> {
        let (Some(gif), Some(output)) = (self.gif.take(), self.output.take()) else {
            return Ok(());
        };
        gif.finish().map_err(|error| output.failure(error))?;
        output.commit()
    }
}

/// A region that shows both the start and the goal. Where that can differ, a trial run finds out.
fn region_of_whole_run(start: &Start<'_>) -> Result<Rect> {
    let first = Picture::default_region(start.universe());
    if start.universe().size().is_some_and(|size| size.rect() == first) {
        return Ok(first);
    }
    let mut trial = start.simulation.fork()?;
    trial.step(start.goal() - trial.generation())?;
    start.control().reach(start.simulation.generation());
    Ok(first.union(Picture::default_region(&trial.universe)))
}
