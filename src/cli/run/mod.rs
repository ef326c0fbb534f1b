//! `lifegrid run`: flags in, a [`Run`] executed, and its report out.

mod animation;
mod commentary;
mod recording;
mod snapshots;
mod summary;
mod waiting;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use lifegrid::{
    Checkpoint, Engine, ErrorKind, Format, Ranks, Report, Run, Simulation, Universe, parse_count,
};

use self::commentary::{CONTINUE, Commentary};
use self::recording::{Recording, is_gif};
use super::failure::{self, Failure, Outcome};
use super::format::FormatFlags;
use super::input::Input;
use super::messages::{say, warn};
use super::omissions::Detail;
use super::outputs::{self, Outputs, is_stdout};
use super::progress::phases::{self, Phase, Subject};
use super::randomness::RandomnessFlags;
use super::values::{self, BackendChoice};
use super::{cluster, figures, progress, signals, unused};

const UNSAVED: &str = "Files that were complete stay, and the others are as they were.";

/// Step a board or pattern, and write the result
#[derive(Args)]
#[command(after_help = "Examples:
  lifegrid run soup.lgrid -g 1000 -o final.lgrid -o final.pbm
  lifegrid run soup.lgrid -g 1e6 --checkpoint run.lgrid -o final.lgrid
  lifegrid run data/acorn.rle -g 5206 --stats acorn.csv
  echo '[[0,1,0],[0,0,1],[1,1,1],[0,0,0]]' | lifegrid run - -g 1 -o -")]
pub(super) struct RunCommand {
    /// How many more generations to step: 1000, 1_000, 1e6 or 2^20
    #[arg(short, long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    generations: u64,

    /// A file to write, or - for standard output (in the input's format); may be repeated. A .gif is an animation
    #[arg(short, long = "output", value_name = "FILE")]
    outputs: Vec<PathBuf>,

    #[command(flatten)]
    format: FormatFlags,

    /// Print the result and the speed as one JSON object
    #[arg(long)]
    json: bool,

    /// Save progress to this .lgrid, and continue from it if it exists [default: OUTPUT.checkpoint, until the run is done]
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,

    /// How often to save the checkpoint [default: 10m, or more rarely if saving is slow]
    #[arg(long, value_name = "TIME", value_parser = values::duration)]
    checkpoint_every: Option<Duration>,

    /// Neither save progress beside the output, nor continue from there
    #[arg(long, conflicts_with_all = ["checkpoint", "checkpoint_every"])]
    no_checkpoint: bool,

    /// Stop early if everything dies or repeats
    #[arg(long)]
    stop_when_stable: bool,

    /// Spread the board over the ranks of an MPI job
    #[arg(long)]
    mpi: bool,

    /// auto, stripes, tiles, hashlife, gpu or reference
    #[arg(long, default_value = "auto")]
    engine: Engine,

    /// Vector instructions: auto, scalar, sse2, avx2, avx512 or neon
    #[arg(long, default_value = "auto", value_parser = values::backend)]
    backend: BackendChoice,

    #[command(flatten)]
    input: Input,

    #[command(flatten)]
    randomness: RandomnessFlags,

    /// One seed gives one history of random updates [default: 1]
    #[arg(long, value_name = "N", value_parser = parse_count, requires = "chances", help_heading = "Random updates")]
    seed: Option<u64>,

    #[command(flatten)]
    recording: Recording,
}

impl RunCommand {
    pub fn execute(self) -> Outcome {
        signals::exit_with(if self.checkpoint.is_some() { CONTINUE } else { UNSAVED });
        cluster::with_ranks(self.mpi, |ranks| self.execute_on(ranks))
    }

    fn execute_on(&self, ranks: &Ranks) -> Outcome {
        let (gifs, files): (Vec<_>, Vec<_>) =
            self.outputs.iter().cloned().partition(|path| is_gif(path));
        self.check(!gifs.is_empty())?;

        // All that can be refused without the input is refused before it is read.
        self.engine.check(ranks)?;
        phases::watch(self.input.quiet);
        let style = self.format.style(&self.input.alive, &self.input.resources)?;
        let mut outputs =
            Outputs::open_among(self.outputs.len(), &files, self.format.to, style.as_ref(), ranks)?;
        outputs.check_style(&self.format, self.recording.snapshot_format())?;
        let detail = Detail::Full.unless(self.input.quiet);
        let run = self.plan(ranks)?;
        let mut run = self.recording.add_to(run, &gifs, &self.input.path, detail, style, ranks)?;
        run.check(ranks)?;
        let has_file = outputs.first_file().is_some() || self.recording.first_file(0).is_some();
        if self.checkpoint_every.is_some() && self.checkpoint.is_none() && !has_file {
            let problem = "--checkpoint-every needs --checkpoint, or an output file to save beside";
            return Err(Failure::Usage(problem.into()));
        }
        self.warn_of_unused_flags(&files);

        let main_file = self.checkpoint.as_deref().or(outputs.main_target());
        let workspace = self
            .input
            .resources
            .start(self.mpi.then_some(ranks), main_file)?
            .shared_among(run.copies());
        let (mut universe, format) = self.input.load_to_step(workspace)?;
        let randomness = self.randomness.with_seed(self.seed.unwrap_or(1))?;
        universe.set_rule(universe.rule().clone().with_randomness(randomness));
        outputs.prepare(&universe, format, self.input.invert)?;
        outputs.reserve(&universe)?;
        unused::check_region(self.recording.region, universe.shape());
        if self.input.invert && !format.is_matrix() {
            self.recording.warn_of_invert(!gifs.is_empty());
        }
        let recorded = self.recording.first_file(universe.generation());
        if let Some(file) = outputs.first_file().or(recorded.as_deref())
            && self.checkpoint.is_none()
            && !self.no_checkpoint
            && self.generations > 0
        {
            run = run.checkpoint(self.scheduled(Checkpoint::beside(file)));
        }

        let backend = self.backend.0.unwrap_or_default();
        let mut simulation = Simulation::new(universe).engine(self.engine).backend(backend);
        let (mut report, status) = self.step(run, &mut simulation, ranks)?;
        let is_declined = report.engine() != self.engine
            && !self.engine.accepts(simulation.shape(), simulation.rule());
        if is_declined && report.stepped() > 0 {
            let declined = figures::declined(self.engine, simulation.shape(), simulation.rule());
            warn(format_args!("{declined}, so {} ran instead", report.engine()));
        }
        if !files.is_empty() {
            // Copying the cells out of an engine's own form counts as stepping.
            let began = Instant::now();
            let subject = Subject::named("the result");
            let universe =
                phases::during(Phase::Preparing, subject, || simulation.into_universe())?;
            report = report.with_more_time(began.elapsed());
            save(outputs, &universe, &report, detail, ranks)?;
            simulation = Simulation::new(universe);
        } else {
            report.remove_checkpoint();
        }
        if self.json {
            if self.stop_when_stable && !self.input.quiet {
                summary::say_if_no_cycle(&report);
            }
            summary::print_as_json(&simulation, &report, self.mpi.then_some(ranks))?;
        } else if !self.input.quiet {
            summary::say_in_words(&simulation, &report, self.stop_when_stable)?;
        }
        failure::with_status(status)
    }

    /// Checks that the flags go together.
    fn check(&self, has_gifs: bool) -> Outcome {
        let streams = self.outputs.iter().chain(&self.recording.stats);
        if streams.filter(|path| is_stdout(path)).count() + usize::from(self.json) > 1 {
            return Err(Failure::Usage(
                "only one of --json, -o - and --stats - can have standard output; send the others to files"
                    .into(),
            ));
        }
        if self.checkpoint.as_deref().is_some_and(is_stdout) {
            return Err(Failure::Usage("a checkpoint must be a file, not standard output".into()));
        }
        self.recording.check(&self.input.path, has_gifs)
    }

    /// `files` are the outputs that are not GIFs.
    fn warn_of_unused_flags(&self, files: &[PathBuf]) {
        if let Some(to) = self.format.to {
            self.warn_of_unused_format(to, files);
        }
        if let (Engine::Reference, Some(backend)) = (self.engine, self.backend.0) {
            warn(format_args!(
                "--backend {backend} is not used: the reference engine steps cell by cell"
            ));
        }
        if let Some(path) = &self.checkpoint
            && let Some(named) = Format::from_path(path).filter(|&named| named != Format::Lgrid)
        {
            warn(format_args!("{}: --checkpoint writes lgrid, not {named}", path.display()));
        }
        self.recording.warn_of_stats_name();
    }

    fn warn_of_unused_format(&self, to: Format, files: &[PathBuf]) {
        // With an output that names no format, `--to` is plainly meant for that one.
        if !outputs::all_name_a_format(files) {
            return;
        }
        match self.recording.snapshot_format() {
            Some(format) if format != to => warn(format_args!(
                "--to {to} is for -o, so the snapshots are written as {format}, as their name says"
            )),
            None if self.outputs.is_empty() => {
                warn(format_args!(
                    "--to {to} is for -o, and there is none, so no cells are written"
                ));
            }
            None if files.is_empty() => {
                warn(format_args!("--to {to} is not for animations, so a GIF is written"));
            }
            _ => {}
        }
    }

    /// The run with its goal, stop condition and checkpoint.
    fn plan(&self, ranks: &Ranks) -> Outcome<Run<'static>> {
        let mut run = Run::new(self.generations);
        if self.stop_when_stable {
            run = run.stop_when_stable();
        }
        if let Some(path) = &self.checkpoint {
            run = run.checkpoint(self.scheduled(Checkpoint::new(outputs::open(path, ranks)?)?));
        }
        Ok(run)
    }

    fn scheduled(&self, checkpoint: Checkpoint) -> Checkpoint {
        match self.checkpoint_every {
            Some(interval) => checkpoint.every(interval),
            None => checkpoint,
        }
    }

    /// Executes the run. Returns its report, and the exit status for what failed on the way.
    fn step(
        &self,
        run: Run<'static>,
        simulation: &mut Simulation,
        ranks: &Ranks,
    ) -> Outcome<(Report, u8)> {
        let is_checkpoint_named = self.checkpoint.is_some();
        let has_files =
            !self.outputs.is_empty() || self.recording.has_other_files() || is_checkpoint_named;
        let mut commentary = Commentary {
            quiet: self.input.quiet,
            has_files,
            is_checkpoint_named,
            new_statistics: self.recording.new_statistics(),
            ..Commentary::default()
        };
        let mut run = run.observer(&mut commentary);
        if !has_files && self.recording.stats.is_none() && !self.json {
            run = run.observer(commentary::warning_of_no_output());
        }
        if !self.input.quiet {
            run = progress::add_to(run, simulation.shape());
        }
        // Checking a checkpoint can take long. The commentary ends this phase when the run starts.
        phases::begin(Phase::Preparing, Subject::named("the run"));
        let result = run.execute(simulation);
        phases::end();
        let result = result.map_err(|error| match error.kind() {
            ErrorKind::Gpu => error,
            _ => error.in_file(self.input.name()),
        });
        commentary.conclude(result, simulation.generation(), ranks)
    }
}

/// Writes the `result`, and only then lets an automatic checkpoint go.
fn save(
    mut files: Outputs,
    result: &Universe,
    report: &Report,
    detail: Detail,
    ranks: &Ranks,
) -> Outcome {
    let streams = files.take_streams();
    let saved = files.save_making_room(result, detail, || report.remove_checkpoint());
    signals::stop_winding_up();
    let signalled = ranks.max(signals::status().unwrap_or(0).into()) as u8;
    if signalled != 0 {
        saved?;
        say("The run had finished, and its files are written.");
        return Err(Failure::Reported(signalled));
    }
    let streamed = streams.save(result, detail);
    saved?;
    streamed?;
    report.remove_checkpoint();
    Ok(())
}
