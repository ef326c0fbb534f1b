//! What a run says when it has finished.

use lifegrid::{Ranks, Report, Result, Simulation};
use serde::Serialize;

use crate::cli::figures::{self, UniverseJson, grouped, scaled};
use crate::cli::messages::{print_json, say};
use crate::cli::progress::phases::{self, Phase, Subject};

#[derive(Serialize)]
struct RunJson {
    #[serde(flatten)]
    universe: UniverseJson,
    read_seconds: f64,
    seconds: f64,
    write_seconds: f64,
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

/// Prints the `report` of the run that ended in `result`. `ranks` are given with `--mpi`.
pub(super) fn print_as_json(
    result: &Simulation,
    report: &Report,
    ranks: Option<&Ranks>,
) -> Result<()> {
    let json = RunJson {
        universe: UniverseJson::new(
            result.shape(),
            result.rule(),
            report.generation(),
            population(result)?,
        ),
        read_seconds: phases::seconds(Phase::Reading),
        seconds: report.time().as_secs_f64(),
        write_seconds: phases::seconds(Phase::Writing),
        cell_updates_per_second: report.cell_updates_per_second(),
        effective: report.is_effective(),
        engine: report.engine().to_string(),
        backend: report.backend().to_string(),
        kernel: report.kernel().map(|kind| kind.to_string()),
        threads: report.threads(),
        period: report.stop().period(),
        cluster: ranks.map(|ranks| ClusterJson {
            ranks: ranks.count(),
            pass_depth: report.pass_depth().unwrap_or(1),
        }),
    };
    if ranks.is_none_or(Ranks::is_leader) { print_json(&json) } else { Ok(()) }
}

/// Says in one line how the run that ended in `result` went.
pub(super) fn say_in_words(result: &Simulation, report: &Report, seeks_cycle: bool) -> Result<()> {
    let board = figures::board(result.shape());
    let mut line = format!("Generation {}", grouped(report.generation()));
    // Counting a board that is on disk would mean reading all of it again.
    if !result.exceeds_memory() {
        line += &format!(": {} alive", grouped(population(result)?));
    }
    line += &format!(" on the {board}");
    if let Some(period) = report.stop().period() {
        line += &format!(", stable with period {period}");
    } else if seeks_cycle {
        line += ", with no cycle found";
    }
    line += &format!(". {:.3} s", report.time().as_secs_f64());
    if let Some(rate) = report.cell_updates_per_second().filter(|&rate| rate > 0.0) {
        let effective = if report.is_effective() { " effective" } else { "" };
        line += &format!(", {}cells/s{effective}", scaled(rate));
    }
    line += &format!(". Reading took {:.3} s", phases::seconds(Phase::Reading));
    if let Some(seconds) = Some(phases::seconds(Phase::Writing)).filter(|&it| it > 0.0) {
        line += &format!(", and writing {seconds:.3} s");
    }
    say(format_args!("{line}."));
    Ok(())
}

/// Says what JSON shows only by leaving out the period.
pub(super) fn say_if_no_cycle(report: &Report) {
    if report.stop().period().is_none() {
        say(format_args!("No cycle was found by generation {}.", grouped(report.generation())));
    }
}

fn population(result: &Simulation) -> Result<u128> {
    let subject = Subject::named("the live cells");
    let population = phases::during(Phase::Counting, subject, || result.population());
    result.check_file()?;
    Ok(population)
}
