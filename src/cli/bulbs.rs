//! `lifegrid bulbs`.

use clap::Args;
use lifegrid::parse_count;
use lifegrid::puzzles::bulbs::{self, State};
use serde::Serialize;

use super::failure::Outcome;
use super::messages::{print, print_json};

/// Count the states of the bulb switcher puzzle
///
/// N bulbs start on. Four buttons flip all of them, the even labels, the odd labels, and the labels
/// 3k+1. This counts the distinct states after exactly PRESSES presses.
#[derive(Args)]
#[command(after_help = "Example:\n  lifegrid bulbs 100 2 --list", allow_negative_numbers = true)]
pub(super) struct Bulbs {
    /// How many bulbs, at least 1
    #[arg(value_name = "N", value_parser = parse_count)]
    bulbs: u64,

    /// How many presses
    #[arg(value_parser = parse_count)]
    presses: u64,

    /// Also show each state (1 is on) and buttons that reach it
    #[arg(long)]
    list: bool,

    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct BulbsJson {
    count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    states: Option<Vec<Listed>>,
}

/// A state as it is printed.
#[derive(Serialize)]
struct Listed {
    period: String,
    buttons: Vec<String>,
}

impl Listed {
    fn new(state: &State) -> Self {
        Self {
            period: state.period().iter().map(|on| if *on { '1' } else { '0' }).collect(),
            buttons: state.buttons().map(|button| button.to_string()).collect(),
        }
    }
}

impl Bulbs {
    pub fn execute(self) -> Outcome {
        let states = bulbs::states(self.bulbs, self.presses)?;
        let listed = self.list.then(|| states.iter().map(Listed::new).collect());
        if self.json {
            return Ok(print_json(&BulbsJson { count: states.len(), states: listed })?);
        }
        let mut text = states.len().to_string();
        for Listed { period, buttons: mut presses } in listed.unwrap_or_default() {
            let repeats = if self.bulbs > period.len() as u64 { "..." } else { "" };
            match self.presses - presses.len() as u64 {
                0 if presses.is_empty() => presses.push("no press".into()),
                0 => {}
                spare => presses.push(format!("any one button {spare} times")),
            }
            text += &format!("\n{period}{repeats}  {}", presses.join(", "));
        }
        Ok(print(text)?)
    }
}
