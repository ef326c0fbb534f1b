//! `lifegrid sweep`.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use lifegrid::{Engine, Gpu, Ranks, Rule, Size, Sweep, parse_count};

use super::failure::Outcome;
use super::figures::{counted, grouped};
use super::messages::{describe, say, warn};
use super::progress::Meter;
use super::randomness::RandomnessFlags;
use super::resources::Resources;
use super::values;
use super::{board, figures, outputs, signals};

/// Step the soup of every rule, density and seed, into one CSV
#[derive(Args)]
#[command(after_help = "Example:
  lifegrid sweep --size 256 --topology torus --density 0.1,0.3,0.5 --seeds 1..50 -g 20000 -o ash.csv")]
pub(super) struct SweepCommand {
    /// How many generations to step each board
    #[arg(short, long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    generations: u64,

    /// The CSV to write as the boards finish, or - for standard output
    #[arg(short, long, value_name = "FILE.csv")]
    output: PathBuf,

    /// Board size: WxH, or one number for a square
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,

    /// plane, torus, klein-bottle, cross-surface, sphere, unbounded, or a board as in T300+5,200
    #[arg(long, value_parser = values::topology)]
    topology: Option<String>,

    /// Rule, such as B3/S23 or HighLife; may be repeated
    #[arg(long = "rule", value_name = "RULE", default_value = "B3/S23", value_parser = rule)]
    rules: Vec<Rule>,

    /// The chances that a cell is alive, such as 0.1,0.2,0.3
    #[arg(long = "density", value_name = "LIST", default_value = "0.5", value_delimiter = ',', value_parser = values::density)]
    densities: Vec<f64>,

    /// Seeds and ranges of them, such as 1..50 (both ends) or 3,7,10..12
    #[arg(long, value_name = "LIST", default_value = "1", value_delimiter = ',', value_parser = values::range)]
    seeds: Vec<RangeInclusive<u64>>,

    /// A row for every N generations, and the first and the last [default: only the last]
    #[arg(long, value_name = "N", value_parser = values::positive_count)]
    every: Option<u64>,

    /// Stop each board early if it dies or repeats, and add its period
    #[arg(long)]
    stop_when_stable: bool,

    /// auto, stripes, tiles, hashlife, gpu or reference
    #[arg(long, default_value = "auto")]
    engine: Engine,

    /// No progress and no summary
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten)]
    randomness: RandomnessFlags,

    #[command(flatten)]
    resources: Resources,
}

fn rule(text: &str) -> Result<Rule, String> {
    match text.parse() {
        Err(_) if text.contains(':') => {
            Err("give the board with --topology, and the rule without it".into())
        }
        Err(error) if text.split(',').all(|part| part.parse::<Rule>().is_ok()) => {
            Err(format!("{}; for several rules, repeat --rule", describe(&error)))
        }
        parsed => parsed.map_err(|error| describe(&error)),
    }
}

impl SweepCommand {
    pub fn execute(self) -> Outcome {
        let (options, shape) = board::soup(None, self.topology.as_deref(), self.size)?;
        outputs::check_csv_name(&self.output, "sweep");
        let board = Some(shape).filter(|_| !options.is_unbounded());
        let randomness = self.randomness.with_seed(0)?;
        let rules: Vec<_> =
            self.rules.into_iter().map(|it| it.with_randomness(randomness)).collect();
        let declined = rules.iter().find(|rule| !self.engine.accepts(board, rule));
        let declined = declined.map(|rule| figures::declined(self.engine, board, rule));
        if self.engine == Engine::Gpu && declined.is_none() {
            Gpu::open()?;
        }
        let output = outputs::open(&self.output, &Ranks::default())?;
        let mut sweep = Sweep::new(shape.size(), shape.topology(), self.generations)
            .rules(rules)
            .densities(self.densities)
            .seeds(self.seeds)
            .engine(self.engine)
            .workspace(self.resources.start(None, output.target())?);
        if board.is_none() {
            sweep = sweep.unbounded();
        }
        if let Some(declined) = declined {
            warn(format_args!("{declined}, so auto runs instead"));
        }
        if let Some(every) = self.every {
            sweep = sweep.every(every);
        }
        if self.stop_when_stable {
            sweep = sweep.stop_when_stable();
        }

        signals::mind_backup(&output);
        signals::exit_with("The rows that were written stay.");
        let began = Instant::now();
        let boards = sweep.boards();
        let mut meter = (!self.quiet).then(Meter::new);
        sweep.execute(output, move |done| {
            let Some(meter) = &mut meter else { return };
            let message = format!("{} of {} boards", grouped(done), grouped(boards));
            meter.show(done as f64 / boards as f64, began.elapsed(), message);
        })?;
        if !self.quiet {
            let seconds = began.elapsed().as_secs_f64();
            say(format_args!("{} in {seconds:.3} s.", counted(boards, "board")));
        }
        Ok(())
    }
}
