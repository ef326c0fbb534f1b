//! What a run records on its way: statistics, snapshots and animations.

use std::fs::File;
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use clap::Args;

use super::super::outputs::is_same_file;
use super::super::{Failure, Outcome, outputs, values};
use crate::board::Rect;
use crate::engine::Simulation;
use crate::error::{Error, Result};
use crate::format::stats::Stats;
use crate::format::{Format, Output};
use crate::render::{self, Animation};
use crate::universe::Universe;

const MOST_FRAMES: u64 = 10_000;
/// Counting in the kernel beats stopping to count, unless the stops are this far apart.
const RARELY: u64 = 256;

#[derive(Args)]
#[command(next_help_heading = "Along the way")]
pub(super) struct Recording {
    /// Record every N generations, and the first and the last [default: 1]
    #[arg(long, value_name = "N", value_parser = values::positive_count)]
    every: Option<u64>,

    /// Write generation and population to this CSV as the run goes, or - for standard output
    #[arg(long, value_name = "FILE.csv")]
    pub stats: Option<PathBuf>,

    /// Save snapshots under this name, with the generation in place of {} or {:06}
    #[arg(long, value_name = "NAME", value_parser = SnapshotName::parse)]
    snapshots: Option<SnapshotName>,

    /// The cells that a GIF shows. On a board, 0,0 is the top left [default: all]
    #[arg(long, value_name = "X,Y,WxH", value_parser = values::region, allow_hyphen_values = true)]
    region: Option<Rect>,
}

#[derive(Clone)]
struct SnapshotName {
    before: String,
    digits: usize,
    after: String,
    format: Format,
}

impl SnapshotName {
    fn parse(text: &str) -> Result<Self, String> {
        let parts =
            text.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
        let digits = |width: &str| {
            if width.is_empty() { Some(0) } else { width.strip_prefix(":0")?.parse::<u8>().ok() }
        };
        let Some((before, Some(digits), after)) =
            parts.map(|(before, (width, after))| (before, digits(width), after))
        else {
            return Err("expected a name with {} or {:06} in it, such as 'gen-{}.rle'".into());
        };
        let format = Format::of_path(text.as_ref())
            .ok_or_else(|| format!("its extension must be one of {}", Format::list()))?;
        Ok(Self { before: before.into(), digits: digits.into(), after: after.into(), format })
    }

    fn path(&self, generation: u64) -> PathBuf {
        format!("{}{generation:0digits$}{}", self.before, self.after, digits = self.digits).into()
    }
}

pub(super) fn is_gif(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gif"))
}

impl Recording {
    pub fn every(&self) -> u64 {
        self.every.unwrap_or(1)
    }

    #[cfg(feature = "mpi")]
    pub fn has_snapshots(&self) -> bool {
        self.snapshots.is_some()
    }

    /// Checks the flags against each other and against a run that reads `input`.
    pub fn check(
        &self,
        input: &Path,
        gifs: usize,
        generations: u64,
        checkpointed: bool,
    ) -> Outcome {
        let problem = if self.every.is_some()
            && self.stats.is_none()
            && self.snapshots.is_none()
            && gifs == 0
        {
            "--every needs something to record: --stats, --snapshots or -o FILE.gif".into()
        } else if self.region.is_some() && gifs == 0 {
            "--region is for -o FILE.gif".into()
        } else if gifs > 0 && checkpointed {
            "a GIF cannot be continued from a checkpoint; use --snapshots with --checkpoint".into()
        } else if gifs > 0 && generations / self.every() > MOST_FRAMES {
            format!(
                "a GIF has at most {MOST_FRAMES} frames; use --every {} or more",
                generations.div_ceil(MOST_FRAMES)
            )
        } else if self.stats.as_deref().is_some_and(|stats| is_same_file(stats, input)) {
            "--stats names the input, which would be lost".into()
        } else if self.stats.as_deref().is_some_and(crate::format::is_gzip) {
            "--stats is written as the run goes, and cannot be compressed".into()
        } else {
            return Ok(());
        };
        Err(Failure::Usage(problem))
    }

    /// Opens the files, to be started once the input is read.
    pub fn open(&self, gifs: &[PathBuf]) -> Result<(Option<Output>, Vec<Output>)> {
        let gifs = gifs.iter().map(|path| Output::to_file(path)).collect::<Result<_>>()?;
        Ok((self.stats.as_deref().map(outputs::open).transpose()?, gifs))
    }
}

pub(super) struct Observers<'a> {
    options: &'a Recording,
    input: &'a Path,
    /// The input's generation, from which `--every` counts.
    first: u64,
    /// The last generation that was recorded.
    recorded: Option<u64>,
    stats: Option<Stats>,
    gifs: Vec<(Output, Animation<BufWriter<File>>)>,
}

impl<'a> Observers<'a> {
    /// For a run of the generations `span`, which `simulation` may already be part of the way through.
    pub fn start(
        options: &'a Recording,
        input: &'a Path,
        (stats, gifs): (Option<Output>, Vec<Output>),
        simulation: &mut Simulation,
        span: (u64, u64),
    ) -> Result<Self> {
        let mut animations = Vec::new();
        if !gifs.is_empty() {
            let region = options.region.map_or_else(|| whole_journey(simulation, span.1), Ok)?;
            for output in gifs {
                let animation = Animation::new(BufWriter::new(output.stream()?), region)
                    .map_err(|error| output.failure(error))?;
                animations.push((output, animation));
            }
        }
        let resumed = Some(simulation.generation()).filter(|&generation| generation > span.0);
        let stats = stats.map(|output| Stats::start(output, resumed)).transpose()?;
        Ok(Self { options, input, first: span.0, recorded: None, stats, gifs: animations })
    }

    fn needs_cells(&self) -> bool {
        self.options.snapshots.is_some() || !self.gifs.is_empty()
    }

    /// Whether populations should come from the engine, through [`count`](Self::count).
    pub fn wants_census(&self) -> bool {
        self.stats.is_some() && !self.needs_cells() && self.options.every() < RARELY
    }

    /// The next generation after `now` at which the run must pause.
    pub fn next_stop(&self, now: u64) -> u64 {
        let every = self.options.every();
        let pauses = self.needs_cells() || self.stats.is_some() && !self.wants_census();
        if pauses { now.saturating_add(every - (now - self.first) % every) } else { u64::MAX }
    }

    fn is_due(&self, generation: u64) -> bool {
        (generation - self.first).is_multiple_of(self.options.every())
    }

    pub fn count(&mut self, generation: u64, population: u64) -> Result<()> {
        if !self.is_due(generation) {
            return Ok(());
        }
        self.recorded = Some(generation);
        self.stats.as_mut().map_or(Ok(()), |stats| stats.add(generation, population))
    }

    /// Records the present generation, if it is due or the `last`.
    pub fn observe(&mut self, simulation: &mut Simulation, last: bool) -> Result<()> {
        let generation = simulation.generation();
        if (last || self.is_due(generation))
            && (self.stats.is_some() || self.needs_cells())
            && self.recorded != Some(generation)
        {
            self.recorded = Some(generation);
            self.record(simulation.universe()?)?;
        }
        self.stats.as_mut().map_or(Ok(()), Stats::flush)
    }

    fn record(&mut self, universe: &Universe) -> Result<()> {
        if let Some(stats) = &mut self.stats {
            stats.add(universe.generation, universe.population())?;
        }
        if let Some(name) = &self.options.snapshots {
            let path = name.path(universe.generation);
            // A run may start from one of its own earlier snapshots.
            if !is_same_file(&path, self.input) {
                Output::to_file(&path)?.save(universe, name.format)?;
            }
        }
        self.gifs.iter_mut().try_for_each(|(output, animation)| {
            animation.add_frame(&universe.cells).map_err(|error| output.failure(error))
        })
    }

    pub fn sync(&mut self) -> Result<()> {
        self.stats.as_mut().map_or(Ok(()), Stats::sync)
    }

    /// Stops recording after a failure, so that the run itself can finish.
    pub fn abandon(&mut self, error: Error) -> Failure {
        static NOTHING: Recording =
            Recording { every: None, stats: None, snapshots: None, region: None };
        (self.options, self.stats, self.gifs) = (&NOTHING, None, Vec::new());
        Failure::Reported(Failure::from(error).report())
    }

    pub fn finish(mut self) -> Result<()> {
        self.sync()?;
        self.gifs.into_iter().try_for_each(|(output, animation)| {
            animation.finish().map_err(|error| output.failure(error))?;
            output.finish()
        })
    }
}

/// A region that shows both the start and the end, found by a trial run where it can change.
fn whole_journey(simulation: &mut Simulation, last: u64) -> Result<Rect> {
    let cells = &simulation.universe()?.cells;
    let start = render::default_region(cells);
    if cells.shape().is_some_and(|shape| shape.size.rect() == start) {
        return Ok(start);
    }
    let mut trial = simulation.fork()?;
    trial.step(last - trial.generation())?;
    Ok(start.union(render::default_region(&trial.universe()?.cells)))
}
