//! `lifegrid diff`.

use std::path::PathBuf;

use clap::Args;
use lifegrid::{Difference, Ranks, Universe};
use serde::Serialize;

use super::failure::{self, Failure, Outcome};
use super::figures::{self, grouped};
use super::format::FormatFlags;
use super::input::{self, Input};
use super::messages::{print, print_json, say};
use super::omissions::Detail;
use super::outputs::{self, Outputs};
use super::progress::phases::{self, Phase, Subject};
use super::unused;

/// The exit statuses besides 0, which are those of `cmp`.
const DIFFERENT: u8 = 1;
const TROUBLE: u8 = 2;

/// Compare the cells of two files
#[derive(Args)]
#[command(
    mut_arg("path", |path| path.value_name("A").index(1)),
    mut_arg("to", |to| to.requires("output")),
    mut_arg("quiet", |quiet| quiet.help("Give only the exit status")),
    after_help = "The options for reading apply to both files.
The exit status is 0 for the same cells, 1 for different ones, and 2 for trouble.

Example:
  lifegrid diff ours.lgrid theirs.rle -o differences.png"
)]
pub(super) struct Diff {
    /// Write the cells that differ, in any format
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    format: FormatFlags,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    input: Input,

    /// The file to compare it with
    #[arg(value_name = "B", index = 2, help_heading = None)]
    other: PathBuf,
}

#[derive(Serialize)]
struct DiffJson {
    differences: u128,
    only_in_a: u128,
    only_in_b: u128,
    in_other_states: u128,
    first_places: Vec<(i64, i64)>,
    displacement: Option<(i64, i64)>,
    same_size: bool,
    same_rule: bool,
    same_generation: bool,
}

impl Diff {
    pub fn execute(self) -> Outcome {
        let status = match self.compare() {
            Ok(true) => 0,
            Ok(false) => DIFFERENT,
            Err(failure) => {
                failure::report(Err(failure));
                TROUBLE
            }
        };
        failure::with_status(status)
    }

    /// Returns whether they are the same.
    fn compare(&self) -> Outcome<bool> {
        self.check()?;
        phases::watch(self.input.quiet);
        let mut outputs = Outputs::open(
            self.output.as_slice(),
            &self.format,
            &self.input.alive,
            &self.input.resources,
            &Ranks::default(),
        )?;
        let universes = 2 + u64::from(self.output.is_some());
        let workspace = self.input.resources.start(None, outputs.main_target())?;
        let paths = [self.input.path.as_path(), &self.other];
        let [(first, format), (second, second_format)] =
            self.input.load_each(paths, workspace.shared_among(universes))?;
        if !second_format.is_matrix() {
            unused::check_invert(self.input.invert, format);
        }

        let both = format!("{} and {}", self.input.name(), input::name(&self.other));
        let difference =
            phases::during(Phase::Comparing, Subject::named(&both), || first.diff(&second))
                .map_err(|error| error.in_file(&both))?;
        let reported = self.report(&difference, &first, &second);
        // A reader that has seen enough still gets the status.
        reported.or_else(|error| if error.is_closed_pipe() { Ok(()) } else { Err(error) })?;
        if self.output.is_some() {
            let cells = phases::during(Phase::Comparing, Subject::named(&both), || {
                difference.to_universe()
            })
            .map_err(|error| error.in_file(&both))?;
            outputs.prepare(&cells, format, false)?;
            match outputs.save(&cells, Detail::Quiet) {
                Err(Failure::Reported(0)) => {}
                saved => saved?,
            }
        }
        phases::summarise();
        Ok(difference.is_empty())
    }

    fn writes_stdout(&self) -> bool {
        self.output.as_deref().is_some_and(outputs::is_stdout)
    }

    fn check(&self) -> Outcome {
        let inputs = [&self.input.path, &self.other];
        let is_input = |path| inputs.iter().any(|input| outputs::is_same_file(path, input));
        let problem = if inputs.iter().all(|path| input::is_stdin(path)) {
            "only one input can be standard input"
        } else if self.json && self.writes_stdout() {
            "--json and -o - both need standard output"
        } else if self.output.as_deref().is_some_and(is_input) {
            "-o names an input, which the differences would replace"
        } else {
            return Ok(());
        };
        Err(Failure::Usage(problem.into()))
    }

    fn report(
        &self,
        difference: &Difference<'_>,
        first: &Universe,
        second: &Universe,
    ) -> lifegrid::Result<()> {
        if self.json {
            return print_json(&DiffJson {
                differences: difference.count(),
                only_in_a: difference.only_in_first(),
                only_in_b: difference.only_in_second(),
                in_other_states: difference.in_other_states(),
                first_places: difference.first_places(),
                displacement: difference.displacement(),
                same_size: first.size() == second.size(),
                same_rule: first.rule() == second.rule(),
                same_generation: first.generation() == second.generation(),
            });
        }
        if self.input.quiet {
            return Ok(());
        }
        let names = [self.input.name(), input::name(&self.other)].map(lifegrid::printable);
        let mut lines = describe_cells(difference, &names);
        lines.extend(describe_boards(difference, [first, second], &names));
        lines.extend(describe_uncounted(first, second));
        if self.writes_stdout() {
            lines.iter().for_each(say);
            return Ok(());
        }
        print(lines.join("\n"))
    }
}

fn describe_cells(difference: &Difference<'_>, [first, second]: &[String; 2]) -> Vec<String> {
    let count = difference.count();
    if count == 0 {
        let cells = if difference.is_empty() { "cells" } else { "live cells" };
        return vec![format!("The {cells} are the same.")];
    }
    let places = difference.first_places();
    let listed: Vec<_> = places.iter().map(|(x, y)| format!("({x}, {y})")).collect();
    let others = match difference.in_other_states() {
        0 => String::new(),
        count => format!(", {} in other states", grouped(count)),
    };
    let mut lines = vec![
        format!(
            "{} {}: {} alive only in {first}, {} only in {second}{others}.",
            grouped(count),
            if count == 1 { "cell differs" } else { "cells differ" },
            grouped(difference.only_in_first()),
            grouped(difference.only_in_second())
        ),
        format!(
            "{} {}.",
            if count > places.len() as u128 { "The first are at" } else { "At" },
            listed.join(", ")
        ),
    ];
    if let Some((dx, dy)) = difference.displacement() {
        lines.push(format!("{second} is only {first} moved by ({dx}, {dy})."));
    }
    lines
}

fn describe_boards(
    difference: &Difference<'_>,
    universes: [&Universe; 2],
    [first, second]: &[String; 2],
) -> Option<String> {
    let (x, y) = difference.offset();
    match universes.map(Universe::size) {
        [Some(a), Some(b)] if a != b => Some(format!(
            "The sizes differ: {a} and {b}. They were compared from their top left cells."
        )),
        [a, b] if a != b => Some(format!(
            "{first} is on the {}, and {second} on the {} with its (0, 0) laid on ({x}, {y}).",
            figures::board(universes[0].shape()),
            figures::board(universes[1].shape())
        )),
        _ => None,
    }
}

fn describe_uncounted(first: &Universe, second: &Universe) -> Vec<String> {
    let mut notes = Vec::new();
    if first.rule() != second.rule() {
        notes.push(format!("the rules are {} and {}", first.rule(), second.rule()));
    }
    if let Some((a, b)) = first.shape().zip(second.shape())
        && a.topology() != b.topology()
    {
        notes.push(format!("the boards are {a} and {b}"));
    }
    if first.generation() != second.generation() {
        let [a, b] = [first, second].map(|universe| grouped(universe.generation()));
        notes.push(format!("the generations are {a} and {b}"));
    }
    notes.into_iter().map(|note| format!("Not counted: {note}.")).collect()
}
