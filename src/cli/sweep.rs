//! `lifegrid sweep`.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use lifegrid::{Engine, Error, Every, Gpu, Measure, Ranks, Remedy, Rule, Size, Sweep, parse_count};

use super::failure::{Failure, Outcome};
use super::figures::{counted, grouped};
use super::messages::{say, warn};
use super::progress::Meter;
use super::randomness::RandomnessFlags;
use super::resources::Resources;
use super::values;
use super::{board, figures, outputs, rule_list, signals};

/// Step the soup of every size, rule, density and seed, into one CSV
#[derive(Args)]
#[command(after_help = "Examples:
  lifegrid sweep --size 256 --topology torus --density 0.1,0.3,0.5 --seeds 1..50 -g 20000 -o ash.csv
  lifegrid sweep --size 32,64 --rules rules.txt --density 0.1..0.9 -g 100 -o rules.csv")]
pub(super) struct SweepCommand {
    /// How many generations to step each board
    #[arg(short, long, value_name = "N", value_parser = parse_count, allow_negative_numbers = true)]
    generations: u64,

    /// The CSV to write as the boards finish, or - for standard output
    #[arg(short, long, value_name = "FILE.csv")]
    output: PathBuf,

    /// Board sizes, each WxH or one number for a square, such as 32,64,128
    #[arg(long = "size", value_name = "LIST", value_delimiter = ',')]
    sizes: Vec<Size>,

    /// plane, torus, klein-bottle, cross-surface, sphere, unbounded, or a board as in T300+5,200
    #[arg(long, value_parser = values::topology)]
    topology: Option<String>,

    /// Rule, such as B3/S23 or HighLife; may be repeated [default: B3/S23]
    #[arg(long = "rule", value_name = "RULE", value_parser = rule_list::rule)]
    rules: Vec<Rule>,

    /// A file of rules, one on each line, or - for standard input
    #[arg(long = "rules", value_name = "FILE")]
    rule_file: Option<PathBuf>,

    /// The chances that a cell is alive, such as 0.1,0.2 or the range 0.1..0.9:0.05
    #[arg(long = "density", value_name = "LIST", default_value = "0.5", value_delimiter = ',', value_parser = values::densities)]
    densities: Vec<Vec<f64>>,

    /// Seeds and ranges of them, such as 1..50 (both ends) or 3,7,10..12
    #[arg(long, value_name = "LIST", default_value = "1", value_delimiter = ',', value_parser = values::range)]
    seeds: Vec<RangeInclusive<u64>>,

    /// A row for every N generations, and the first and the last; or `log` for 20 a decade [default: only the last]
    #[arg(long, value_name = "N")]
    every: Option<Every>,

    /// Add these columns: births, deaths or births,deaths
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    measure: Vec<Measure>,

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

impl SweepCommand {
    pub fn execute(self) -> Outcome {
        let (options, shape) =
            board::soup(None, self.topology.as_deref(), self.sizes.first().copied())?;
        for &size in self.sizes.iter().skip(1) {
            board::soup(None, self.topology.as_deref(), Some(size))?;
        }
        outputs::check_csv_name(&self.output, "sweep");
        let board = Some(shape).filter(|_| !options.is_unbounded());
        let randomness = self.randomness.with_seed(0)?;
        let mut rules = self.rules;
        match &self.rule_file {
            Some(path) if outputs::is_same_file(path, &self.output) => {
                return Err(Failure::Usage(
                    "-o names the file of rules, which would be lost".into(),
                ));
            }
            Some(path) => rules.extend(rule_list::read(path)?),
            None if rules.is_empty() => rules.push(Rule::default()),
            None => {}
        }
        let rules: Vec<_> = rules.into_iter().map(|it| it.with_randomness(randomness)).collect();
        let declined = rules.iter().find(|rule| !self.engine.accepts(board, rule));
        let declined = declined.map(|rule| figures::declined(self.engine, board, rule));
        if self.engine == Engine::Gpu && declined.is_none() {
            Gpu::open()?;
        }
        let output = outputs::open(&self.output, &Ranks::default())?;
        let mut sweep = Sweep::new(shape.size(), shape.topology(), self.generations)
            .rules(rules)
            .densities(self.densities.concat())
            .measure(self.measure)
            .seeds(self.seeds)
            .engine(self.engine)
            .workspace(self.resources.start(None, output.target())?);
        if self.sizes.len() > 1 {
            sweep = sweep.sizes(self.sizes);
        }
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
        let swept = sweep.execute(output, move |done| {
            let Some(meter) = &mut meter else { return };
            let message = format!("{} of {} boards", grouped(done), grouped(boards));
            meter.show(done as f64 / boards as f64, began.elapsed(), message);
        });
        swept.map_err(|error| match error.remedies() {
            // There is a size already, which is that of the soups.
            [Remedy::GiveSize] => Error::new(
                error.kind(),
                error.describe(|_| "choose a --topology with edges".into()),
            ),
            _ => error,
        })?;
        if !self.quiet {
            let seconds = began.elapsed().as_secs_f64();
            say(format_args!("{} in {seconds:.3} s.", counted(boards, "board")));
        }
        Ok(())
    }
}
