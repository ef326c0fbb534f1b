//! `lifegrid bench`.

use std::time::{Duration, Instant};

use clap::Args;
use lifegrid::{Backend, Engine, Result, Simulation, Size, Topology, Universe};
use serde::Serialize;

use super::failure::Outcome;
use super::figures::area;
use super::messages::{print, print_json};
use super::resources::start_threads;
use super::values;

/// Each case is sampled for at least this long in each round.
const TURN: Duration = Duration::from_millis(100);
const CEILING_SAMPLES: usize = 10;

/// Measure this machine's speed on dense soups, with nothing skipped
#[derive(Args)]
#[command(
    after_help = "Examples:\n  lifegrid bench\n  lifegrid bench --size 65536 --backend auto --threads 1 --json"
)]
pub(super) struct Bench {
    /// A size of board to measure; may be repeated
    #[arg(long = "size", value_name = "WxH", default_values = ["1024", "4096", "16384"])]
    sizes: Vec<Size>,

    /// plane or torus, or one of the twisted ones
    #[arg(long, default_value = "torus")]
    topology: Topology,

    /// A back end to measure; may be repeated [default: all that this CPU has]
    #[arg(long = "backend", value_name = "BACKEND")]
    backends: Vec<Backend>,

    /// A number of threads to measure; may be repeated [default: 1, and all cores]
    #[arg(long, value_name = "N", value_parser = values::threads)]
    threads: Vec<usize>,

    /// Generations in each sample
    #[arg(short, long, value_name = "N", value_parser = values::positive_count, default_value = "256")]
    generations: u64,

    /// How many times to go through all the cases; each keeps its best sample
    #[arg(long, value_name = "N", value_parser = values::positive_count, default_value = "3")]
    rounds: u64,

    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

struct Case {
    size: Size,
    /// An index into the back ends and their ceilings.
    backend: usize,
    threads: usize,
    rate: f64,
}

#[derive(Serialize)]
struct BenchJson {
    cpu: String,
    generations: u64,
    ceiling: f64,
    results: Vec<CaseJson>,
}

#[derive(Serialize)]
struct CaseJson {
    width: u64,
    height: u64,
    backend: String,
    threads: usize,
    cell_updates_per_second: f64,
    ceiling: f64,
    share_of_ceiling: f64,
}

impl Bench {
    pub fn execute(mut self) -> Outcome {
        let cores = start_threads(self.threads.iter().copied().max())?;
        if self.threads.is_empty() {
            self.threads = vec![1, cores];
            self.threads.dedup();
        }
        if self.backends.is_empty() {
            self.backends = Backend::available();
        }
        let mut cases = Vec::new();
        for &size in &self.sizes {
            for backend in 0..self.backends.len() {
                cases.extend(self.threads.iter().map(|&threads| Case {
                    size,
                    backend,
                    threads,
                    rate: 0.0,
                }));
            }
        }

        // Cases and ceilings take turns, so that a slow spell of the machine spoils none alone.
        let mut ceilings = vec![0f64; self.backends.len()];
        let bar = indicatif::ProgressBar::new(self.rounds.saturating_mul(cases.len() as u64));
        for _ in 0..self.rounds {
            for case in &mut cases {
                let ceiling = &mut ceilings[case.backend];
                for _ in 0..CEILING_SAMPLES {
                    *ceiling = ceiling.max(self.backends[case.backend].measure_ceiling());
                }
                case.rate = case.rate.max(self.measure(case)?);
                bar.inc(1);
            }
        }
        bar.finish_and_clear();
        if self.json {
            print_json(&self.to_json(&cases, &ceilings))?;
        } else {
            print(self.to_table(&cases, &ceilings))?;
        }
        Ok(())
    }

    fn measure(&self, case: &Case) -> Result<f64> {
        let soup = Universe::random(case.size, self.topology, 0.5, 1)?;
        let mut simulation = Simulation::new(soup)
            .engine(Engine::Stripes)
            .backend(self.backends[case.backend])
            .threads(case.threads);
        let turn = Instant::now();
        let mut best = Duration::MAX;
        while best == Duration::MAX || turn.elapsed() < TURN {
            let start = Instant::now();
            simulation.step(self.generations)?;
            best = best.min(start.elapsed());
        }
        Ok(area(case.size) * self.generations as f64 / best.as_secs_f64())
    }

    fn to_json(&self, cases: &[Case], ceilings: &[f64]) -> BenchJson {
        let result = |case: &Case| {
            let ceiling = ceilings[case.backend] * case.threads as f64;
            CaseJson {
                width: case.size.width(),
                height: case.size.height(),
                backend: self.backends[case.backend].to_string(),
                threads: case.threads,
                cell_updates_per_second: case.rate,
                ceiling,
                share_of_ceiling: case.rate / ceiling,
            }
        };
        BenchJson {
            cpu: cpu_name(),
            generations: self.generations,
            ceiling: ceilings.iter().copied().fold(0.0, f64::max),
            results: cases.iter().map(result).collect(),
        }
    }

    fn to_table(&self, cases: &[Case], ceilings: &[f64]) -> String {
        let mut table = format!(
            "{}\nB3/S23 on a {} soup, {} generations, best sample. Rates are in G (10^9) cell updates a second.\n\n\
            {:>13}  {:8}{:>8}{:>10}{:>10}{:>7}",
            cpu_name(),
            self.topology,
            self.generations,
            "board",
            "back end",
            "threads",
            "rate",
            "ceiling",
            "share"
        );
        for Case { size, backend, threads, rate } in cases {
            let name = self.backends[*backend];
            let ceiling = ceilings[*backend] * *threads as f64;
            let size = size.to_string();
            let share = 100.0 * rate / ceiling;
            table += &format!(
                "\n{size:>13}  {name:8}{threads:8}{:10.1}{:10.1}{share:6.0}%",
                rate / 1e9,
                ceiling / 1e9
            );
        }
        table
    }
}

fn cpu_name() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let field = |name: &str| {
        info.lines()
            .filter_map(|line| line.split_once(':'))
            .find(|(key, _)| key.trim() == name)
            .map(|(_, value)| value.trim())
    };
    match (field("model name"), field("cpu family"), field("model")) {
        (Some(name), Some(family), Some(model)) => {
            format!("{name} (family {family}, model {model})")
        }
        (name, ..) => name.unwrap_or(std::env::consts::ARCH).into(),
    }
}
