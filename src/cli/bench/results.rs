//! A benchmark's results, as JSON and as the lines of a table.

use std::fmt::{self, Display};

use lifegrid::Topology;
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Summary {
    pub cpu: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gpu: Option<String>,
    /// The most in any sample.
    pub generations: u64,
    /// That of one core, on the best back end, or that of the GPU.
    pub ceiling: f64,
    pub results: Vec<Measurement>,
}

#[derive(Serialize)]
pub(super) struct Measurement {
    pub rule: String,
    pub width: u64,
    pub height: u64,
    pub backend: String,
    pub kernel: Option<String>,
    pub threads: usize,
    pub generations: u64,
    pub cell_updates_per_second: f64,
    /// The share by which the slowest turn fell short of the best.
    pub spread: f64,
    /// Over the fewest threads that were measured.
    pub speed_up: f64,
    pub ceiling: f64,
    pub share_of_ceiling: f64,
}

impl Summary {
    pub fn heading(&self, topology: Topology) -> String {
        format!(
            "{}\n\
            The best sample on a {topology} soup, in G (10^9) cell updates a second. The ceiling is that of B3/S23.\n\n\
            {:>13}  {:9}{:12}{:>7}{:>9}{:>8}{:>7}{:>9}{:>9}{:>6}  rule",
            self.gpu.as_ref().unwrap_or(&self.cpu),
            "board",
            "back end",
            "kernel",
            "threads",
            "gens",
            "rate",
            "spread",
            "speed-up",
            "ceiling",
            "share"
        )
    }
}

impl Display for Measurement {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "{:>13}  {:9}{:12}{:7} {:8}{:8.1}{:6.0}%{:9.2}{:9.1}{:5.0}%  {}",
            format!("{}x{}", self.width, self.height),
            self.backend,
            self.kernel.as_deref().unwrap_or("-"),
            self.threads,
            self.generations,
            self.cell_updates_per_second / 1e9,
            100.0 * self.spread,
            self.speed_up,
            self.ceiling / 1e9,
            100.0 * self.share_of_ceiling,
            self.rule
        )
    }
}

pub(super) fn cpu_name() -> String {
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
