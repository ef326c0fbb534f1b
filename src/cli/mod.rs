//! The command line: arguments in, library calls, text out. None of this is public API.

mod bench;
mod bulbs;
mod candy;
#[cfg(feature = "mpi")]
mod cluster;
mod completions;
mod convert;
mod info;
mod input;
mod outputs;
mod progress;
mod random;
mod report;
mod run;
mod show;
mod signals;
mod values;

use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::error::{Error, Result};

/// Conway's Game of Life on huge boards
#[derive(Parser)]
#[command(
    name = "lifegrid",
    version,
    max_term_width = 100,
    after_help = "Examples:
  lifegrid random --size 16384 --topology torus -o soup.lgrid
  lifegrid run soup.lgrid -g 1000 -o final.lgrid
  lifegrid help run"
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Run),
    Random(random::Random),
    Convert(convert::Convert),
    Info(info::Info),
    Show(show::Show),
    Bench(bench::Bench),
    Candy(candy::Candy),
    Bulbs(bulbs::Bulbs),
    Completions(completions::Completions),
}

/// Why a command did not succeed.
enum Failure {
    Failed(Error),
    /// Flags that do not go together.
    Usage(String),
    /// The command has already said why, and this is its exit status.
    Reported(u8),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

type Outcome<T = ()> = std::result::Result<T, Failure>;

/// Runs the command that the process's arguments give.
pub fn main() -> ExitCode {
    let command = Arguments::parse_from(candy::protect_negative_lists(std::env::args_os())).command;
    let outcome = signals::watch().map_err(Failure::from).and_then(|()| match command {
        Command::Run(command) => command.execute(),
        Command::Random(command) => command.execute(),
        Command::Convert(command) => command.execute(),
        Command::Info(command) => command.execute(),
        Command::Show(command) => command.execute(),
        Command::Completions(command) => command.execute(),
        Command::Bench(command) => command.execute(),
        Command::Candy(command) => command.execute(),
        Command::Bulbs(command) => command.execute(),
    });
    ExitCode::from(outcome.map_or_else(Failure::report, |()| 0))
}

impl Failure {
    /// Says what went wrong, and returns the exit status.
    fn report(self) -> u8 {
        let (message, status) = match self {
            Self::Failed(error) if error.is_closed_pipe() => return 0,
            Self::Reported(status) => return status,
            Self::Failed(error) => (error.to_string(), 1),
            Self::Usage(message) => (message, 2),
        };
        say(format_args!("error: {message}"));
        status
    }
}

#[cfg(not(feature = "mpi"))]
fn mpi_is_missing() -> Failure {
    Failure::Usage(
        "this build has no MPI. Install an MPI library and libclang (on Debian: openmpi-bin, libopenmpi-dev and \
        libclang-dev), then run `cargo install --path . --features mpi` in lifegrid's source"
            .into(),
    )
}

/// Writes a line to standard error, whose own failure has nowhere to be reported.
fn say(message: impl Display) {
    let _ = std::io::stderr().write_all(format!("{message}\n").as_bytes());
}

/// Writes a line of data to standard output.
fn print(text: impl Display) -> Result<()> {
    crate::format::Output::to_stdout().write(|out| Ok(writeln!(out, "{text}")?))
}

/// Starts the thread pool, and returns its size.
fn start_threads(threads: Option<usize>) -> Result<usize> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0));
    let cannot = |error| {
        Error::too_large(format!("cannot start the threads: {error}; try fewer with --threads"))
    };
    pool.build_global().map(|()| rayon::current_num_threads()).map_err(cannot)
}
