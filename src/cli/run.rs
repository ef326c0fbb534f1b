//! `lifegrid run`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use serde_json::json;

use super::input::Input;
use super::outputs::{Outputs, is_stdout};
use super::progress::Progress;
use super::report::{self, grouped, scaled};
use super::{Failure, Outcome, print, say, signals, start_threads, values};
use crate::engine::{Engine, Simulation};
use crate::error::{ErrorKind, Result};
use crate::format::checkpoint::Checkpoint;
use crate::format::{Format, Loaded};
use crate::kernel::Backend;
use crate::system::directory_of;

const NO_CHECKPOINT: &str =
    "Nothing was saved; with --checkpoint FILE, the same command continues a stopped run.";
const CONTINUE: &str = "Run the same command again to continue.";

/// Step a board or pattern, and write the result
#[derive(Args)]
#[command(after_help = "Examples:
  lifegrid run soup.lgrid -g 1000 -o final.lgrid -o final.pbm
  lifegrid run soup.lgrid -g 1e6 --checkpoint run.lgrid -o final.lgrid
  echo '[[0,1,0],[0,0,1],[1,1,1],[0,0,0]]' | lifegrid run - -g 1 -o -")]
pub(super) struct Run {
    /// How many more generations to step: 1000, 1_000, 1e6 or 2^20
    #[arg(short, long, value_name = "N", value_parser = values::count, allow_negative_numbers = true)]
    generations: u64,

    /// A file to write, or - for standard output (in the input's format); may be repeated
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

    /// auto, stripes or reference
    #[arg(long, default_value = "auto")]
    engine: Engine,

    /// Vector instructions: auto, scalar, sse2, avx2, avx512 or neon
    #[arg(long, default_value = "auto")]
    backend: Backend,

    #[command(flatten)]
    input: Input,
}

impl Run {
    pub fn execute(self) -> Outcome {
        if self.json && self.outputs.iter().any(|path| is_stdout(path)) {
            return Err(Failure::Usage(
                "--json and -o - would both write to standard output; send the board to a file"
                    .into(),
            ));
        }
        signals::expect(None, if self.checkpoint.is_some() { CONTINUE } else { NO_CHECKPOINT });
        let threads = start_threads(self.input.resources.threads)?;
        let mut outputs = Outputs::open(&self.outputs, self.to)?;
        let mut checkpoint = self.checkpoint.as_deref().map(Checkpoint::claim).transpose()?;
        let directory = self.checkpoint.as_deref().map(directory_of).or(outputs.directory());
        let Loaded { mut universe, format, .. } = self.input.load(directory)?;
        let target = universe.generation_after(self.generations)?;
        outputs.prepare(&universe, format, self.input.invert)?;
        if let Some(checkpoint) = &mut checkpoint {
            let resumed;
            (universe, resumed) = checkpoint.resume(universe, target)?;
            if resumed && !self.input.quiet {
                say(format_args!(
                    "Continuing from generation {} in {}.",
                    grouped(universe.generation),
                    checkpoint.path().display()
                ));
            }
        }

        let (first, area) = (universe.generation, universe.size().map(|size| size.area()));
        let mut simulation =
            Simulation::new(universe).engine(self.engine).backend(self.backend).threads(threads);
        let progress = Progress::show(simulation.control(), first..target, area, self.input.quiet);
        let mut stepping = Duration::ZERO;
        let stepped = self.step(&mut simulation, target, checkpoint.as_mut(), &mut stepping);
        drop(progress);
        let unsaved = self.conclude(&mut simulation, stepped, checkpoint.as_mut())?;
        let engine = simulation.engine_used();
        let universe = simulation.into_universe()?;
        outputs.save(&universe)?;

        if self.json || !self.input.quiet {
            let (seconds, shape, population) =
                (stepping.as_secs_f64(), universe.cells.shape(), universe.population());
            let rate = area.map(|area| {
                if seconds > 0.0 {
                    area * (universe.generation - first) as f64 / seconds
                } else {
                    0.0
                }
            });
            let mut facts = report::facts(shape, &universe.rule, universe.generation, population);
            facts["seconds"] = json!(seconds);
            facts["cell_updates_per_second"] = json!(rate);
            facts["engine"] = json!(engine.to_string());
            facts["backend"] = json!(self.backend.to_string());
            facts["threads"] = json!(threads);
            if self.json {
                print(facts)?;
            } else {
                let (generation, population) = (grouped(universe.generation), grouped(population));
                let rate =
                    rate.map_or(String::new(), |rate| format!(", {}cell updates/s", scaled(rate)));
                say(format_args!(
                    "Generation {generation}: {population} alive on the {}. {seconds:.3} s{rate}.",
                    report::board(shape)
                ));
            }
        }
        unsaved.map_or(Ok(()), Err)
    }

    /// Steps to `target`, pausing to save the checkpoint. `stepping` gains the time between pauses.
    fn step(
        &self,
        simulation: &mut Simulation,
        target: u64,
        mut checkpoint: Option<&mut Checkpoint>,
        stepping: &mut Duration,
    ) -> Result<()> {
        if checkpoint.is_some() {
            signals::expect(Some(simulation.control()), CONTINUE);
        }
        let mut schedule = Schedule::new(self.checkpoint_every);
        while simulation.generation() < target {
            let start = Instant::now();
            simulation.step_until(target, checkpoint.as_ref().map(|_| schedule.due))?;
            *stepping += start.elapsed();
            if let Some(checkpoint) =
                checkpoint.as_mut().filter(|_| simulation.generation() < target)
            {
                // The run is worth more than its checkpoint, and the next save may succeed.
                if let Err(error) = schedule.save(|| checkpoint.save(simulation.universe()?)) {
                    say(format_args!(
                        "warning: the checkpoint was not saved, and the run goes on: {error}"
                    ));
                }
            }
        }
        Ok(())
    }

    /// Saves the checkpoint however the stepping ended, and fails if that was early. A finished
    /// run goes on to its outputs even without a checkpoint, and fails afterwards as returned.
    fn conclude(
        &self,
        simulation: &mut Simulation,
        stepped: Result<()>,
        checkpoint: Option<&mut Checkpoint>,
    ) -> Outcome<Option<Failure>> {
        let Some(checkpoint) = checkpoint else {
            return Ok(stepped.map(|()| None).map_err(|error| error.in_file(self.input.name()))?);
        };
        let saved = simulation.universe().and_then(|universe| checkpoint.save(universe));
        signals::expect(None, CONTINUE);
        let stop = match stepped {
            Err(error) if error.kind() != ErrorKind::Cancelled => {
                Some(Failure::from(error.in_file(self.input.name())).report())
            }
            _ => signals::status(),
        };
        let Some(status) = stop else { return Ok(saved.err().map(Failure::from)) };
        saved?;
        let (generation, path) = (grouped(simulation.generation()), checkpoint.path().display());
        say(format_args!(
            "Stopped at generation {generation}, which is saved in {path}. {CONTINUE}"
        ));
        Err(Failure::Reported(status))
    }
}

/// When the next checkpoint is due.
pub(super) struct Schedule {
    interval: Option<Duration>,
    pub due: Instant,
}

impl Schedule {
    const DEFAULT: Duration = Duration::from_secs(600);
    /// The default interval stretches to this many times the length of a save, to keep checkpoints
    /// under 5% of the run on any board and disk.
    const SAVES_APART: u32 = 25;

    pub fn new(interval: Option<Duration>) -> Self {
        Self { interval, due: Instant::now() + interval.unwrap_or(Self::DEFAULT) }
    }

    pub fn save(&mut self, save: impl FnOnce() -> Result<()>) -> Result<()> {
        let start = Instant::now();
        let saved = save();
        self.due = Instant::now()
            + self.interval.unwrap_or(Self::DEFAULT.max(start.elapsed() * Self::SAVES_APART));
        saved
    }
}
