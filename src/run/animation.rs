//! A GIF with a frame for each of some generations.

use std::fs::File;
use std::io::BufWriter;
use std::time::Duration;

use super::framing::prepare_frames;
use super::observer::already_used;
use super::{Observer, Run, Sample, Sampling, Start};
use crate::engine::Every;
use crate::error::{Error, Remedy, Result, Warning};
use crate::file::Output;
use crate::geometry::Rect;
use crate::render::{Frames, Gif, Style};
use crate::system::Ranks;

const MOST_FRAMES: u64 = 10_000;
const DELAY: Duration = Duration::from_millis(60);

/// Draws the run as a looping GIF of up to 10,000 frames, by default of at most 640×640 pixels.
///
/// The file appears when the run has finished. It cannot be continued from a checkpoint. A last frame
/// that is like the first is left out, so that a whole period loops smoothly.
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
    every: Every,
    region: Option<Rect>,
    style: Style,
    delay: Duration,
    warnings: Vec<Warning>,
    /// Both are taken at the finish.
    output: Option<Output>,
    gif: Option<Gif<BufWriter<File>>>,
}

impl Animation {
    /// Draws every generation to `output`.
    pub fn new(output: Output) -> Self {
        Self {
            every: 1.into(),
            region: None,
            style: Style::new(),
            delay: DELAY,
            warnings: Vec::new(),
            output: Some(output),
            gif: None,
        }
    }

    /// Draws the first generation, every so many after it, and the last.
    #[must_use]
    pub fn every(self, every: impl Into<Every>) -> Self {
        Self { every: every.into(), ..self }
    }

    /// Shows only these cells. By default it shows the board, or else a region that a trial run
    /// finds to hold the [action](crate::Picture::action_region) of every frame.
    /// The trial heeds no stop condition, so give a
    /// region to a run that is expected to stop long before its goal.
    #[must_use]
    pub fn region(self, region: Rect) -> Self {
        Self { region: Some(region), ..self }
    }

    /// Sets how the frames look. A cell size that is too large keeps the run from starting.
    #[must_use]
    pub fn style(self, style: Style) -> Self {
        Self { style, ..self }
    }

    /// Sets the time that each frame stays, which is 60 ms by default. It is rounded to hundredths
    /// of a second, and kept from 20 ms, below which browsers play more slowly, to 655.35 s.
    ///
    /// ```
    /// use std::time::Duration;
    /// use lifegrid::{Animation, Output, Run, Simulation, Style, Universe};
    ///
    /// # let directory = tempfile::tempdir()?;
    /// # let path = directory.path().join("gun.gif");
    /// let mut gun = Simulation::new(Universe::load("data/gosper-gun.rle")?);
    /// let mut animation = Animation::new(Output::create(&path)?)
    ///     .style(Style::new().cell_size(8))
    ///     .delay(Duration::from_millis(33));
    /// Run::new(30).observer(&mut animation).execute(&mut gun)?.into_result()?;
    /// assert!(animation.warnings()[0].to_string().starts_with("the delay is 30ms"));
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    #[must_use]
    pub fn delay(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// Where the GIF differs from its style or delay. This is known once the run has started.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

fn check(output: &Output, every: Every, run: &Run<'_>, ranks: &Ranks) -> Result<()> {
    ranks.refuse("animations")?;
    if output.is_compressed() {
        return Err(Error::unsupported("a GIF is compressed already, and cannot be a .gz or .zst"));
    }
    if run.has_checkpoint() {
        let error = Error::unsupported("a GIF cannot be continued from a checkpoint");
        return Err(error.with_remedy(Remedy::UseSnapshots));
    }
    if every.interval().is_some_and(|every| run.generations() / every > MOST_FRAMES) {
        let error = Error::unsupported(format!("a GIF has at most {MOST_FRAMES} frames"));
        let every = run.generations().div_ceil(MOST_FRAMES);
        return Err(error.with_remedy(Remedy::RecordLessOften { every }));
    }
    Ok(())
}

impl Observer for Animation {
    fn sampling(&self) -> Sampling {
        Sampling::cells(self.every)
    }

    fn check(&self, run: &Run<'_>, ranks: &Ranks) -> Result<()> {
        let output =
            self.output.as_ref().filter(|_| self.gif.is_none()).ok_or_else(already_used)?;
        check(output, self.every, run, ranks).map_err(|error| output.failure(error))
    }

    fn start(&mut self, start: &Start<'_>) -> Result<()> {
        let output = self.output.as_ref().ok_or_else(already_used)?;
        let frames = prepare_frames(start, self.every, self.region, |region| {
            let frames = Frames::new(start.universe()?, region, &self.style, self.delay);
            frames.map_err(|error| output.failure(error))
        })?;
        self.warnings = frames.warnings();
        let gif = Gif::new(BufWriter::new(output.stream()?), frames);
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
