//! `lifegrid bench`.

mod files;
mod gpu;
mod results;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;
use lifegrid::{Backend, Engine, Result, Rule, Run, Shape, Simulation, Size, Topology, Universe};

use self::files::Extension;
use self::results::{Measurement, Summary, cpu_name};
use super::failure::{Failure, Outcome};
use super::figures::area;
use super::messages::{print, print_json};
use super::progress::phases::{self, Phase, Subject};
use super::resources::start_threads;
use super::values;

/// Each case is sampled for at least this long in each round.
const TURN: Duration = Duration::from_millis(60);
const SIDES: [u64; 3] = [1024, 4096, 16384];
const CEILING_SAMPLES: usize = 5;
const GENERATIONS: u64 = 256;
/// Unless the user says how many, a sample has fewer generations if it would take longer than this
/// even at the ceiling. With fewer than the least, loading the rows would weigh too much.
const LONGEST_SAMPLE_SECONDS: f64 = 0.25;
const LEAST_GENERATIONS: u64 = 64;

/// Measure this machine's speed on dense soups, with nothing skipped, or on files
#[derive(Args)]
#[command(after_help = "Examples:
  lifegrid bench
  lifegrid bench --size 4096 --backend auto --rule B36/S23 --rule B2-a/S12
  lifegrid bench --size 65536 --engine gpu
  lifegrid bench --files /scratch --format lgrid.zst,rle -g 1000
  lifegrid bench --size 65536 --backend auto --threads 1,2,4,8 --json")]
pub(super) struct Bench {
    /// A size of board to measure; may be repeated [default: 1024, 4096 and 16384, or for files 16384]
    #[arg(long = "size", value_name = "WxH")]
    sizes: Vec<Size>,

    /// plane or torus, or one of the twisted ones
    #[arg(long, default_value = "torus")]
    topology: Topology,

    /// A rule to measure; may be repeated
    #[arg(long = "rule", value_name = "RULE", default_value = "B3/S23")]
    rules: Vec<Rule>,

    /// stripes, or gpu to measure the GPU in place of the CPU
    #[arg(long, default_value = "stripes", value_parser = dense_engine)]
    engine: Engine,

    /// A back end to measure; may be repeated [default: all that this CPU has]
    #[arg(long = "backend", value_name = "BACKEND")]
    backends: Vec<Backend>,

    /// Numbers of threads to measure, such as 1,2,4; may be repeated [default: 1, and all cores]
    #[arg(long, value_name = "N,...", value_parser = values::threads, value_delimiter = ',')]
    threads: Vec<usize>,

    /// Measure writing and reading in this directory, in place of stepping
    #[arg(long, value_name = "DIRECTORY", conflicts_with_all = ["engine", "backends"])]
    files: Option<PathBuf>,

    /// Formats for --files, such as rle,lgrid.zst; may be repeated [default: ten of them]
    #[arg(long = "format", value_name = "FORMAT,...", value_parser = Extension::parse)]
    #[arg(value_delimiter = ',', requires = "files")]
    formats: Vec<Extension>,

    /// Generations in each sample, or the soup's age for --files [default: 64 to 256, or none]
    #[arg(short, long, value_name = "N", value_parser = values::positive_count)]
    generations: Option<u64>,

    /// How many turns each case gets; it keeps its best sample
    #[arg(long, value_name = "N", value_parser = values::positive_count, default_value = "3")]
    rounds: u64,

    /// Print one JSON object at the end, in place of a line for each result
    #[arg(long)]
    json: bool,

    /// No progress and no summary
    #[arg(short, long)]
    quiet: bool,
}

/// What the cases that differ only in their threads have in common.
struct Group<'a> {
    rule: &'a Rule,
    size: Size,
    backend: Backend,
}

impl Bench {
    pub fn execute(self) -> Outcome {
        phases::watch(self.quiet);
        match &self.files {
            Some(_) if self.threads.len() > 1 || self.rules.len() > 1 => {
                let problem = "--files takes one number of --threads, and one --rule";
                return Err(Failure::Usage(problem.into()));
            }
            Some(directory) => self.execute_on_files(directory)?,
            None => self.execute_on_soups()?,
        }
        phases::summarise();
        Ok(())
    }

    fn execute_on_soups(mut self) -> Outcome {
        if self.sizes.is_empty() {
            self.sizes =
                SIDES.map(|side| Size::new(side, side)).into_iter().collect::<Result<_>>()?;
        }
        for &size in &self.sizes {
            Shape::new(size, self.topology)?;
        }
        if self.engine == Engine::Gpu {
            if !self.backends.is_empty() || !self.threads.is_empty() {
                let problem = "--backend and --threads are for the CPU, and not for --engine gpu";
                return Err(Failure::Usage(problem.into()));
            }
            return self.execute_on_gpu();
        }
        let pool = start_threads(self.threads.iter().copied().max())?;
        if self.threads.is_empty() {
            self.threads = vec![1, pool];
            self.threads.dedup();
        }
        if self.backends.is_empty() {
            self.backends = Backend::available();
        }
        let mut summary = Summary {
            cpu: cpu_name(),
            gpu: None,
            generations: self.generations.unwrap_or(GENERATIONS),
            ceiling: 0.0,
            results: Vec::new(),
        };
        if !self.json {
            print(summary.heading(self.topology))?;
        }
        let mut ceilings = vec![0.0; self.backends.len()];
        for rule in &self.rules {
            for &size in &self.sizes {
                for (&backend, ceiling) in self.backends.iter().zip(&mut ceilings) {
                    let subject = Subject::named(format_args!("{rule} at {size} on {backend}"));
                    let measure = || self.measure(&Group { rule, size, backend }, ceiling);
                    let results = phases::during(Phase::Measuring, subject, measure)?;
                    if !self.json {
                        results.iter().try_for_each(print)?;
                    }
                    summary.results.extend(results);
                }
            }
        }
        summary.ceiling = ceilings.into_iter().fold(0.0, f64::max);
        if self.json {
            print_json(&summary)?;
        }
        Ok(())
    }

    /// Measures each number of threads, and raises one core's `ceiling` to the best that is seen.
    /// They all take turns, so that a slow spell of the machine spoils none alone.
    fn measure(&self, group: &Group<'_>, ceiling: &mut f64) -> Result<Vec<Measurement>> {
        let Group { rule, size, backend } = *group;
        let mut soup = Universe::random(size, self.topology, 0.5, 1)?;
        soup.set_rule(rule.clone());
        let mut simulation = Simulation::new(soup).engine(Engine::Stripes).backend(backend);
        *ceiling = ceiling.max(backend.measure_ceiling());
        let generations = self.generations.unwrap_or_else(|| {
            let affordable = (LONGEST_SAMPLE_SECONDS * *ceiling / area(size)) as u64;
            1 << affordable.clamp(LEAST_GENERATIONS, GENERATIONS).ilog2()
        });

        // The rates of the worst turn and of the best, for each number of threads.
        let mut rates = vec![[f64::INFINITY, 0.0]; self.threads.len()];
        for _ in 0..self.rounds {
            for (&threads, [worst, best]) in self.threads.iter().zip(&mut rates) {
                for _ in 0..CEILING_SAMPLES {
                    *ceiling = ceiling.max(backend.measure_ceiling());
                }
                simulation = simulation.threads(threads);
                let time = best_sample(&mut simulation, generations)?;
                let rate = area(size) * generations as f64 / time.as_secs_f64();
                *worst = rate.min(*worst);
                *best = rate.max(*best);
            }
        }

        let kernel = Run::new(0).execute(&mut simulation)?.kernel();
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let cases = || self.threads.iter().copied().zip(rates.iter().copied());
        let fewest = cases().min_by_key(|&(threads, _)| threads).map_or(0.0, |(_, [_, best])| best);
        let measurement = |(threads, [worst, best]): (usize, [f64; 2])| {
            let ceiling = *ceiling * threads.min(cores) as f64;
            Measurement {
                rule: rule.to_string(),
                width: size.width(),
                height: size.height(),
                backend: backend.to_string(),
                kernel: kernel.map(|kind| kind.to_string()),
                threads,
                generations,
                cell_updates_per_second: best,
                spread: 1.0 - worst / best,
                speed_up: best / fewest,
                ceiling,
                share_of_ceiling: best / ceiling,
            }
        };
        Ok(cases().map(measurement).collect())
    }
}

fn dense_engine(text: &str) -> Result<Engine, &'static str> {
    let engine = text.parse().ok().filter(|it| matches!(it, Engine::Stripes | Engine::Gpu));
    engine.ok_or("choose stripes or gpu, the engines that skip nothing")
}

fn best_sample(simulation: &mut Simulation, generations: u64) -> Result<Duration> {
    let turn = Instant::now();
    let mut best = Duration::MAX;
    while best == Duration::MAX || turn.elapsed() < TURN {
        let start = Instant::now();
        simulation.step(generations)?;
        best = best.min(start.elapsed());
    }
    // A clock may be too coarse to see a tiny board's sample.
    Ok(best.max(Duration::from_nanos(1)))
}
