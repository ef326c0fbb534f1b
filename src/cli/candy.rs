//! `lifegrid candy`.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::{Outcome, input};
use crate::error::{Error, Result};
use crate::format::{Output, scores};
use crate::puzzles::candy::{self, End, Method, Totals, Winner};

/// Solve the candy game
///
/// Two players take turns to take one candy from either end of a row of scores, and each plays for
/// the highest total.
#[derive(Args)]
#[command(
    after_help = "Examples:\n  lifegrid candy 1 5 233 7 --moves\n  lifegrid candy --file scores.txt --json"
)]
pub(super) struct Candy {
    /// Whole numbers, separated by spaces or commas [default: from standard input]
    #[arg(value_name = "SCORE")]
    scores: Vec<String>,

    /// Read the scores from this file, or - for standard input
    #[arg(long, conflicts_with = "scores")]
    file: Option<PathBuf>,

    /// How to solve it [default: dp up to 20,000 candies, linear beyond]
    #[arg(long)]
    method: Option<MethodName>,

    /// Also print a best line of play
    #[arg(long)]
    moves: bool,

    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum MethodName {
    Dp,
    Linear,
}

impl Candy {
    pub fn execute(self) -> Outcome {
        let scores = self.read()?;
        let method = match self.method {
            None => Method::Auto,
            Some(MethodName::Dp) => Method::Dp,
            Some(MethodName::Linear) => Method::Linear,
        };
        let totals = candy::solve(&scores, method);
        let write = if self.json { write_json } else { write_text };
        Ok(Output::to_stdout()
            .write(|out| Ok(write(totals, self.moves.then_some(&scores), out)?))?)
    }

    fn read(&self) -> Result<Vec<i64>> {
        match self.file.as_ref().filter(|path| path.as_os_str() != "-") {
            Some(path) => {
                let file = File::open(path).map_err(|error| Error::io("cannot open it", error));
                file.and_then(scores::read).map_err(|error| error.in_file(path.display()))
            }
            None if self.scores.is_empty() || self.scores == ["-"] => {
                scores::read(input::stdin()).map_err(|error| error.in_file("standard input"))
            }
            None => scores::read(
                self.scores
                    .iter()
                    .map(|score| score.trim())
                    .collect::<Vec<_>>()
                    .join(" ")
                    .as_bytes(),
            )
            .map_err(|error| error.in_file("the arguments")),
        }
    }
}

/// Puts a space before arguments of `candy` such as `-1,2`, which would be taken for flags.
pub(super) fn protect_negative_lists(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut arguments: Vec<_> = arguments.collect();
    if arguments.get(1).is_some_and(|command| command == "candy") {
        for argument in &mut arguments {
            if matches!(argument.as_encoded_bytes(), [b'-', b'0'..=b'9', ..]) {
                *argument = [" ".as_ref(), argument.as_os_str()].into_iter().collect();
            }
        }
    }
    arguments
}

/// Each move's player, end and score.
fn line_of_play(scores: &[i64]) -> impl Iterator<Item = (&'static str, &'static str, i64)> {
    let mut rest = scores.iter().copied();
    ["first", "second"].into_iter().cycle().zip(candy::moves(scores)).map_while(
        move |(player, end)| match end {
            End::Left => Some((player, "left", rest.next()?)),
            End::Right => Some((player, "right", rest.next_back()?)),
        },
    )
}

fn write_text(totals: Totals, moves_of: Option<&[i64]>, out: &mut dyn Write) -> io::Result<()> {
    let (Totals { first, second }, margin) = (totals, totals.margin());
    match totals.winner() {
        Winner::First => write!(out, "The first player wins by {margin}"),
        Winner::Second => write!(out, "The second player wins by {}", -margin),
        Winner::Tie => write!(out, "It is a tie"),
    }?;
    writeln!(out, ": first {first}, second {second}, margin {margin}.")?;
    for (turn, (player, end, score)) in (1u64..).zip(moves_of.into_iter().flat_map(line_of_play)) {
        writeln!(out, "{turn}. {player} takes {score} from the {end}")?;
    }
    Ok(())
}

/// Written by hand, because the numbers may exceed 64 bits and the moves may be millions.
fn write_json(totals: Totals, moves_of: Option<&[i64]>, out: &mut dyn Write) -> io::Result<()> {
    let (Totals { first, second }, margin) = (totals, totals.margin());
    let winner = match totals.winner() {
        Winner::First => "first",
        Winner::Second => "second",
        Winner::Tie => "tie",
    };
    write!(out, r#"{{"winner":"{winner}","margin":{margin},"first":{first},"second":{second}"#)?;
    if let Some(scores) = moves_of {
        write!(out, r#","moves":["#)?;
        for (turn, (player, end, score)) in line_of_play(scores).enumerate() {
            let comma = if turn == 0 { "" } else { "," };
            write!(out, r#"{comma}{{"player":"{player}","end":"{end}","score":{score}}}"#)?;
        }
        write!(out, "]")?;
    }
    writeln!(out, "}}")
}
