//! `lifegrid candy`.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use lifegrid::puzzles::candy::{self, End, Method, Totals, Winner, read_scores};
use lifegrid::{Error, Output, Result};
use serde::{Serialize, Serializer};

use super::failure::Outcome;
use super::input;
use super::messages::{print_json, warn};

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
        if self.moves && matches!(method, Method::Dp) {
            warn("--method dp gives only the totals, so the moves come from the linear method");
        }
        let totals = candy::solve(&scores, method);
        let moves = self.moves.then_some(Moves(&scores));
        if self.json {
            print_json(&CandyJson::new(totals, moves))?;
        } else {
            Output::stdout().write(|out| Ok(write_text(totals, moves, out)?))?;
        }
        Ok(())
    }

    fn read(&self) -> Result<Vec<i64>> {
        match self.file.as_ref().filter(|path| path.as_os_str() != "-") {
            Some(path) => {
                let file = File::open(path).map_err(|error| Error::io("cannot open it", error));
                file.and_then(read_scores).map_err(|error| error.in_file(path.display()))
            }
            None if self.scores.is_empty() || self.scores == ["-"] => {
                read_scores(input::stdin()).map_err(|error| error.in_file("standard input"))
            }
            None => {
                let arguments: Vec<_> = self.scores.iter().map(|score| score.trim()).collect();
                read_scores(arguments.join(" ").as_bytes())
                    .map_err(|error| error.in_file("the arguments"))
            }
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

/// A best line of play on these scores. There may be millions of moves, so none is stored.
#[derive(Clone, Copy)]
struct Moves<'a>(&'a [i64]);

#[derive(Serialize)]
struct Move {
    player: &'static str,
    end: &'static str,
    score: i64,
}

impl Moves<'_> {
    fn iter(self) -> impl Iterator<Item = Move> {
        let mut rest = self.0.iter().copied();
        let turns = ["first", "second"].into_iter().cycle().zip(candy::moves(self.0));
        turns.map_while(move |(player, end)| match end {
            End::Left => Some(Move { player, end: "left", score: rest.next()? }),
            End::Right => Some(Move { player, end: "right", score: rest.next_back()? }),
        })
    }
}

impl Serialize for Moves<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

#[derive(Serialize)]
struct CandyJson<'a> {
    winner: &'static str,
    margin: i128,
    first: i128,
    second: i128,
    #[serde(skip_serializing_if = "Option::is_none")]
    moves: Option<Moves<'a>>,
}

impl<'a> CandyJson<'a> {
    fn new(totals: Totals, moves: Option<Moves<'a>>) -> Self {
        let winner = match totals.winner() {
            Winner::First => "first",
            Winner::Second => "second",
            Winner::Tie => "tie",
        };
        Self { winner, margin: totals.margin(), first: totals.first, second: totals.second, moves }
    }
}

fn write_text(totals: Totals, moves: Option<Moves<'_>>, out: &mut dyn Write) -> io::Result<()> {
    let Totals { first, second } = totals;
    let margin = totals.margin();
    match totals.winner() {
        Winner::First => write!(out, "The first player wins by {margin}"),
        Winner::Second => write!(out, "The second player wins by {}", -margin),
        Winner::Tie => write!(out, "It is a tie"),
    }?;
    writeln!(out, ": first {first}, second {second}, margin {margin}.")?;
    for (turn, Move { player, end, score }) in (1u64..).zip(moves.into_iter().flat_map(Moves::iter))
    {
        writeln!(out, "{turn}. {player} takes {score} from the {end}")?;
    }
    Ok(())
}
