//! Facts and figures, for scripts and for people.

use lifegrid::{Engine, Rule, Shape, Size};
use serde::Serialize;

/// The JSON keys that `run` and `info` share.
#[derive(Serialize)]
pub(super) struct UniverseJson {
    width: Option<u64>,
    height: Option<u64>,
    rule: String,
    topology: String,
    suffix: Option<String>,
    generation: u64,
    population: u128,
}

impl UniverseJson {
    pub fn new(shape: Option<Shape>, rule: &Rule, generation: u64, population: u128) -> Self {
        Self {
            width: shape.map(|shape| shape.size().width()),
            height: shape.map(|shape| shape.size().height()),
            rule: rule.to_string(),
            topology: shape.map_or("unbounded".into(), |shape| shape.topology().to_string()),
            suffix: shape.map(|shape| shape.to_string()),
            generation,
            population,
        }
    }
}

/// `300x200 torus`.
pub(super) fn board(shape: Option<Shape>) -> String {
    match shape {
        Some(shape) => format!("{} {}", shape.size(), shape.topology()),
        None => "unbounded plane".into(),
    }
}

/// What an `engine` cannot step, if it declines a `rule` on this board.
pub(super) fn declined(engine: Engine, shape: Option<Shape>, rule: &Rule) -> String {
    let cause = if !engine.accepts(shape, &Rule::default()) {
        format!("the {}", board(shape))
    } else if rule.is_deterministic() {
        rule.to_string()
    } else {
        "random updates".into()
    };
    format!("--engine {engine} cannot step {cause}")
}

pub(super) fn area(size: Size) -> f64 {
    size.width() as f64 * size.height() as f64
}

/// `1,234,567`.
pub(super) fn grouped(count: impl Into<u128>) -> String {
    match count.into() {
        count @ ..1000 => count.to_string(),
        count => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// Three digits and a prefix, ready for a unit: `12.3 G`.
pub(super) fn scaled(mut amount: f64) -> String {
    let mut prefix = "";
    for larger in ["k", "M", "G", "T", "P", "E"] {
        if amount >= 999.5 {
            amount /= 1000.0;
            prefix = larger;
        }
    }
    let decimals = usize::from(amount < 99.95) + usize::from(amount < 9.995);
    format!("{amount:.decimals$} {prefix}")
}

/// `1 soup` or `1,000 soups`.
pub(super) fn counted(count: impl Into<u128>, noun: &str) -> String {
    let count = count.into();
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}
