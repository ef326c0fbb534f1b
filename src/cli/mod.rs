//! The command line: arguments in, library calls, text out.

mod bench;
mod board;
mod bulbs;
mod candy;
mod census;
mod cluster;
mod completions;
mod convert;
mod cores;
mod diff;
mod failure;
mod figures;
mod format;
mod info;
mod input;
mod messages;
mod omissions;
mod outputs;
mod player;
mod progress;
mod random;
mod randomness;
mod resources;
mod rule_list;
mod run;
mod show;
mod signals;
mod style;
mod sweep;
mod unused;
mod values;
mod view;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use lifegrid::printable;

use self::failure::Outcome;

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
    Run(Box<run::RunCommand>),
    Random(random::Random),
    Sweep(sweep::SweepCommand),
    Convert(convert::Convert),
    Info(info::Info),
    Census(census::CensusCommand),
    Diff(diff::Diff),
    Show(show::Show),
    View(view::View),
    Bench(bench::Bench),
    Candy(candy::Candy),
    Bulbs(bulbs::Bulbs),
    Completions(completions::Completions),
}

impl Command {
    fn execute(self) -> Outcome {
        signals::watch()?;
        match self {
            Self::Run(command) => command.execute(),
            Self::Random(command) => command.execute(),
            Self::Sweep(command) => command.execute(),
            Self::Convert(command) => command.execute(),
            Self::Info(command) => command.execute(),
            Self::Census(command) => command.execute(),
            Self::Diff(command) => command.execute(),
            Self::Show(command) => command.execute(),
            Self::View(command) => command.execute(),
            Self::Bench(command) => command.execute(),
            Self::Candy(command) => command.execute(),
            Self::Bulbs(command) => command.execute(),
            Self::Completions(command) => command.execute(),
        }
    }
}

/// Parses the process's arguments, or ends it with clap's message.
fn arguments() -> Arguments {
    let given: Vec<_> = candy::protect_negative_lists(std::env::args_os()).into_iter().collect();
    Arguments::try_parse_from(&given).unwrap_or_else(|error| {
        // clap repeats an argument as it is, and a file's name may hold a terminal's commands.
        let harmless = given.iter().map(|argument| printable(argument.display()));
        Arguments::try_parse_from(harmless).err().unwrap_or(error).exit()
    })
}

/// Runs the command that the process's arguments give.
pub(crate) fn main() -> ExitCode {
    messages::start_logging();
    let status = failure::report(arguments().command.execute());
    signals::conclude(status);
    ExitCode::from(status)
}
