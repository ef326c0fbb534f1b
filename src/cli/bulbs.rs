//! `lifegrid bulbs`.

use clap::Args;
use serde_json::json;

use super::{Outcome, print, values};
use crate::puzzles::bulbs::{self, State};

/// Count the states of the bulb switcher puzzle
///
/// N bulbs start on. Four buttons flip all of them, the even labels, the odd labels, and the labels
/// 3k+1. This counts the distinct states after exactly PRESSES presses.
#[derive(Args)]
#[command(after_help = "Example:\n  lifegrid bulbs 100 2 --list", allow_negative_numbers = true)]
pub(super) struct Bulbs {
    /// How many bulbs, at least 1
    #[arg(value_name = "N", value_parser = values::count)]
    bulbs: u64,

    /// How many presses
    #[arg(value_parser = values::count)]
    presses: u64,

    /// Also show each state (1 is on) and buttons that reach it
    #[arg(long)]
    list: bool,

    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Bulbs {
    pub fn execute(self) -> Outcome {
        let states = bulbs::states(self.bulbs, self.presses)?;
        let period = |state: &State| {
            state.period().iter().map(|on| if *on { '1' } else { '0' }).collect::<String>()
        };
        let buttons =
            |state: &State| state.buttons().map(|button| button.to_string()).collect::<Vec<_>>();
        if self.json {
            let mut answer = json!({ "count": states.len() });
            if self.list {
                answer["states"] = states
                    .iter()
                    .map(|state| json!({ "period": period(state), "buttons": buttons(state) }))
                    .collect();
            }
            return Ok(print(answer)?);
        }
        let mut text = states.len().to_string();
        for state in states.iter().filter(|_| self.list) {
            let repeats = if self.bulbs > state.period().len() as u64 { "..." } else { "" };
            let mut presses = buttons(state);
            match self.presses - presses.len() as u64 {
                0 if presses.is_empty() => presses.push("no press".into()),
                0 => {}
                spare => presses.push(format!("any one button {spare} times")),
            }
            text += &format!("\n{}{repeats}  {}", period(state), presses.join(", "));
        }
        Ok(print(text)?)
    }
}
