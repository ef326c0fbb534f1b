//! `lifegrid run`.

mod journey;
mod observers;
#[cfg(feature = "mpi")]
mod spread;
mod summary;

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use self::journey::{CONTINUE, Journey, Schedule};
use self::observers::{Observers, Recording, is_gif};
use self::summary::Summary;
use super::input::Input;
use super::outputs::{Outputs, is_stdout};
use super::progress::Progress;
use super::report::grouped;
use super::{Failure, Outcome, say, signals, start_threads, values};
use crate::engine::{Engine, Simulation, Watch};
use crate::format::checkpoint::Checkpoint;
use crate::format::{Format, Loaded};
use crate::kernel::Backend;
use crate::system::directory_of;

const NO_CHECKPOINT: &str =
    "Nothing was saved; with --checkpoint FILE, the same command continues a stopped run.";

/// Step a board or pattern, and write the result
#[derive(Args)]
#[command(after_help = "Examples:
  lifegrid run soup.lgrid -g 1000 -o final.lgrid -o final.pbm
  lifegrid run soup.lgrid -g 1e6 --checkpoint run.lgrid -o final.lgrid
  lifegrid run data/acorn.rle -g 5206 --stats acorn.csv
  echo '[[0,1,0],[0,0,1],[1,1,1],[0,0,0]]' | lifegrid run - -g 1 -o -")]
pub(super) struct Run {
    /// How many more generations to step: 1000, 1_000, 1e6 or 2^20
    #[arg(short, long, value_name = "N", value_parser = values::count, allow_negative_numbers = true)]
    generations: u64,

    /// A file to write, or - for standard output (in the input's format); may be repeated. A .gif is an animation
    #[arg(short, long = "output", value_name = "FILE")]
    outputs: Vec<PathBuf>,

    /// The format of outputs whose extension names none, or else of all
    #[arg(long, value_name = "FORMAT", long_help = format!("The format of outputs whose extension names none, or else of all: {}", Format::list()))]
    to: Option<Format>,

    /// Print the result and the speed as one JSON object
    #[arg(long)]
    json: bool,

    /// Save progress to this .lgrid, and continue from it if it exists
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,

    /// How often to save the checkpoint [default: 10m, or more rarely if saving is slow]
    #[arg(long, value_name = "TIME", value_parser = values::duration, requires = "checkpoint")]
    checkpoint_every: Option<Duration>,

    /// Stop early if everything dies, or repeats with a period of up to 1080
    #[arg(long)]
    stop_when_stable: bool,

    /// Spread the board over the ranks of an MPI job
    #[arg(long)]
    mpi: bool,

    /// auto, stripes, tiles or reference
    #[arg(long, default_value = "auto")]
    engine: Engine,

    /// Vector instructions: auto, scalar, sse2, avx2, avx512 or neon
    #[arg(long, default_value = "auto")]
    backend: Backend,

    #[command(flatten)]
    input: Input,

    #[command(flatten)]
    recording: Recording,
}

impl Run {
    pub fn execute(self) -> Outcome {
        signals::expect(None, self.advice());
        if self.mpi {
            #[cfg(feature = "mpi")]
            return super::cluster::join(&self.input.resources, |member| {
                self.execute_spread(member)
            });
            #[cfg(not(feature = "mpi"))]
            return Err(super::mpi_is_missing());
        }
        self.check()?;
        let (gifs, files): (Vec<_>, Vec<_>) =
            self.outputs.iter().cloned().partition(|path| is_gif(path));
        let threads = start_threads(self.input.resources.threads)?;

        let mut outputs = Outputs::open(&files, self.to)?;
        let recordings = self.recording.open(&gifs)?;
        let mut checkpoint = self.checkpoint.as_deref().map(Checkpoint::claim).transpose()?;
        let workspace = self
            .input
            .resources
            .workspace(self.checkpoint.as_deref().map(directory_of).or(outputs.directory()));
        let copies = if self.stop_when_stable { Watch::COPIES } else { 1 };
        let Loaded { mut universe, format, .. } =
            self.input.load_in(workspace.shared_among(copies))?;
        let (first, last) = (universe.generation, universe.generation_after(self.generations)?);
        if last > first {
            universe.check_steppable().map_err(|error| error.in_file(self.input.name()))?;
        }
        outputs.prepare(&universe, format, self.input.invert)?;
        if let Some(checkpoint) = &mut checkpoint {
            universe = checkpoint.resume(universe, last)?;
            self.announce_resumption(first, universe.generation);
        }

        let (start, area) = (universe.generation, universe.size().map(|size| size.area()));
        let mut simulation =
            Simulation::new(universe).engine(self.engine).backend(self.backend).threads(threads);
        let observers = Observers::start(
            &self.recording,
            &self.input.path,
            recordings,
            &mut simulation,
            (first, last),
        )?;
        let progress = Progress::show(simulation.control(), start..last, area, self.input.quiet);
        let (watch, schedule) = (
            self.stop_when_stable.then(|| Watch::new(start, last, checkpoint.is_some())),
            Schedule::new(self.checkpoint_every),
        );
        let mut journey = Journey {
            simulation,
            last,
            watch,
            observers,
            checkpoint,
            schedule,
            stepping: Duration::ZERO,
            setback: None,
        };
        let travelled = journey.travel().map_err(|error| error.in_file(self.input.name()));
        drop(progress);
        journey.conclude(travelled)?;

        let (period, engine, effective) =
            (journey.period(), journey.simulation.last_engine(), journey.simulation.has_skipped());
        let universe = journey.simulation.into_universe()?;
        outputs.save(&universe)?;
        journey.observers.finish()?;
        if self.json || !self.input.quiet {
            let counted =
                self.json || universe.size().is_none_or(|size| universe.workspace.holds(size));
            let summary = Summary {
                shape: universe.cells.shape(),
                rule: universe.rule.clone(),
                generation: universe.generation,
                population: counted.then(|| universe.population()),
                period,
                stepped: universe.generation - start,
                seconds: journey.stepping.as_secs_f64(),
                effective,
                engine,
                backend: self.backend,
                threads,
            };
            summary.report(self.json)?;
        }
        journey.setback.map_or(Ok(()), Err)
    }

    /// Checks that the flags go together.
    fn check(&self) -> Outcome {
        let printers =
            self.outputs.iter().chain(&self.recording.stats).filter(|path| is_stdout(path)).count();
        if printers + usize::from(self.json) > 1 {
            return Err(Failure::Usage("only one of --json, -o - and --stats - can have standard output; send the others to files".into()));
        }
        if self.checkpoint.as_deref().is_some_and(is_stdout) {
            return Err(Failure::Usage("a checkpoint must be a file, not standard output".into()));
        }
        let gifs = self.outputs.iter().filter(|path| is_gif(path)).count();
        self.recording.check(&self.input.path, gifs, self.generations, self.checkpoint.is_some())
    }

    /// What to say if the run is interrupted.
    fn advice(&self) -> &'static str {
        if self.checkpoint.is_some() { CONTINUE } else { NO_CHECKPOINT }
    }

    fn announce_resumption(&self, first: u64, generation: u64) {
        if let Some(path) =
            self.checkpoint.as_ref().filter(|_| generation > first && !self.input.quiet)
        {
            say(format_args!(
                "Continuing from generation {} in {}.",
                grouped(generation),
                path.display()
            ));
        }
    }
}
