//! The viewer's words: the status line and the list of keys.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use console::{Alignment, measure_text_width, pad_str, truncate_str};
use crossterm::style::{Attribute, SetAttribute};
use lifegrid::printable;

use super::camera::Camera;
use crate::cli::figures::grouped;

pub(super) const KEYS: [&str; 15] = [
    "arrows, h j k l, drag   pan; with Shift, by half a screen",
    "+ -, wheel              zoom in and out",
    "f                       fit all the live cells",
    "a                       fit the action, without escaped gliders",
    "0, Home                 back to the first view",
    "space                   play or pause",
    "n                       step once",
    "] [                     double or halve the step",
    "g                       go to a generation",
    "s                       save the state",
    "v                       save the view, as a picture or as cells",
    "b                       half blocks or braille",
    "Esc                     stop stepping, or cancel",
    "?                       these keys",
    "q, Ctrl-C               quit",
];

/// The rate is that of about this long.
const RATE_WINDOW: Duration = Duration::from_secs(2);

/// The generations a second that reach the screen.
#[derive(Default)]
pub(super) struct Rate(VecDeque<(Instant, f64)>);

impl Rate {
    pub fn add(&mut self, generation: f64) {
        if self.0.back().is_some_and(|last| last.1 == generation) {
            return;
        }
        self.0.push_back((Instant::now(), generation));
        while self.0.get(1).is_some_and(|second| second.0.elapsed() > RATE_WINDOW) {
            self.0.pop_front();
        }
    }

    pub fn per_second(&self) -> f64 {
        let span = self.0.front().zip(self.0.back()).filter(|(first, last)| last.1 > first.1);
        span.map_or(0.0, |(first, last)| (last.1 - first.1) / (last.0 - first.0).as_secs_f64())
    }
}

pub(super) struct Status<'a> {
    pub generation: u64,
    pub population: Option<u128>,
    pub rule: &'a str,
    pub camera: &'a Camera,
    pub step: u64,
    /// The rate, or what else is going on.
    pub activity: String,
}

impl Status<'_> {
    /// The fullest wording that fits in `width` columns.
    pub fn line(&self, width: usize) -> String {
        let wordings = [0, 1, 2, 3].map(|brevity| self.wording(brevity));
        let fitting = wordings.iter().find(|line| measure_text_width(line) <= width);
        bar(fitting.unwrap_or(&wordings[3]), width)
    }

    fn wording(&self, brevity: u8) -> String {
        let Self { generation, population, rule, camera, step, activity } = self;
        let count = |count: u128| if brevity > 1 { short(count as f64) } else { grouped(count) };
        let [x, y] =
            camera.place().map(|it| if brevity > 1 { short(it as f64) } else { it.to_string() });
        let parts = [
            match brevity {
                0 => format!("Generation {}", grouped(*generation)),
                1 | 2 => format!("Gen {}", grouped(*generation)),
                _ => format!("Gen {}", short(*generation as f64)),
            },
            format!("{} alive", population.map_or("…".into(), count)),
            truncate_str(rule, [usize::MAX, 30, 16, 10][usize::from(brevity)], "…").into(),
            format!("{}{x},{y}", if brevity == 0 { "at " } else { "" }),
            format!("{}:{}", camera.dots, count(camera.cells.into())),
            format!("step {}", count((*step).into())),
            activity.clone(),
            if brevity == 0 { "? for keys" } else { "?" }.into(),
        ];
        parts.join(if brevity < 3 { "  " } else { " " })
    }
}

/// At most five digits, or else a power of ten.
pub(super) fn short(number: f64) -> String {
    match number.abs() {
        ..10.0 if number.fract() != 0.0 => format!("{number:.1}"),
        ..1e5 => format!("{number:.0}"),
        _ => format!("{number:.1e}"),
    }
}

/// A line of exactly `width` columns that stands out from the cells. A file's name in it stays text.
pub(super) fn bar(text: &str, width: usize) -> String {
    let text = printable(text);
    let text = truncate_str(&text, width, if width > 1 { "…" } else { "" });
    format!("{}{}", SetAttribute(Attribute::Reverse), pad_str(&text, width, Alignment::Left, None))
}

/// A message as bars, on as many lines as it needs.
pub(super) fn bars(text: &str, width: usize) -> Vec<String> {
    let mut lines = vec![String::new()];
    for character in printable(text).chars() {
        let last = lines.len() - 1;
        lines[last].push(character);
        if measure_text_width(&lines[last]) > width && lines[last].chars().nth(1).is_some() {
            lines[last].pop();
            lines.push(character.into());
        }
    }
    lines.iter().map(|line| bar(line, width)).collect()
}
