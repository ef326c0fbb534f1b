//! What a run says when it has finished.

use lifegrid::{Ranks, Report, Result, Simulation, Stop, Universe};
use serde::Serialize;

use crate::cli::figures::{self, UniverseJson, grouped, scaled};
use crate::cli::messages::{print_json, say};

#[derive(Serialize)]
struct RunJson {
    #[serde(flatten)]
    universe: UniverseJson,
    seconds: f64,
    cell_updates_per_second: Option<f64>,
    effective: bool,
    engine: String,
    backend: String,
    kernel: Option<String>,
    threads: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    period: Option<u64>,
    #[serde(flatten)]
    cluster: Option<ClusterJson>,
}

#[derive(Serialize)]
struct ClusterJson {
    ranks: usize,
    pass_depth: usize,
}

/// Prints the `report` of the run that ended in `universe`. `ranks` are given with `--mpi`.
pub(super) fn print_as_json(
    universe: Universe,
    report: &Report,
    ranks: Option<&Ranks>,
) -> Result<()> {
    let shape = universe.shape();
    let rule = universe.rule().clone();
    let json = RunJson {
        universe: UniverseJson::new(shape, &rule, report.generation(), population(universe)?),
        seconds: report.time().as_secs_f64(),
        cell_updates_per_second: report.cell_updates_per_second(),
        effective: report.is_effective(),
        engine: report.engine().to_string(),
        backend: report.backend().to_string(),
        kernel: report.kernel().map(|kind| kind.to_string()),
        threads: report.threads(),
        period: period(report),
        cluster: ranks.map(|ranks| ClusterJson {
            ranks: ranks.count(),
            pass_depth: report.pass_depth().unwrap_or(1),
        }),
    };
    if ranks.is_none_or(Ranks::is_leader) { print_json(&json) } else { Ok(()) }
}

/// Says in one line how the run that ended in `universe` went.
pub(super) fn say_in_words(universe: Universe, report: &Report, seeks_cycle: bool) -> Result<()> {
    let board = figures::board(universe.shape());
    let mut line = format!("Generation {}", grouped(report.generation()));
    // Counting a board that is on disk would mean reading all of it again.
    if !universe.exceeds_memory() {
        line += &format!(": {} alive", grouped(population(universe)?));
    }
    line += &format!(" on the {board}");
    if let Some(period) = period(report) {
        line += &format!(", stable with period {period}");
    } else if seeks_cycle {
        line += ", with no cycle found";
    }
    line += &format!(". {:.3} s", report.time().as_secs_f64());
    if let Some(rate) = report.cell_updates_per_second().filter(|&rate| rate > 0.0) {
        let effective = if report.is_effective() { " effective" } else { "" };
        line += &format!(", {}cells/s{effective}", scaled(rate));
    }
    say(format_args!("{line}."));
    Ok(())
}

/// Says what JSON shows only by leaving out the period.
pub(super) fn say_if_no_cycle(report: &Report) {
    if period(report).is_none() {
        say(format_args!("No cycle was found by generation {}.", grouped(report.generation())));
    }
}

/// A simulation counts the whole board in a cluster, where a universe has only its own rank's rows.
fn population(universe: Universe) -> Result<u128> {
    let mut simulation = Simulation::new(universe);
    let population = simulation.population();
    simulation.universe()?.check_file()?;
    Ok(population)
}

fn period(report: &Report) -> Option<u64> {
    match report.stop() {
        Stop::Stable { period, .. } => Some(period),
        _ => None,
    }
}
