//! Facts and figures, for scripts and for people.

use serde_json::{Value, json};

use crate::board::Shape;
use crate::rule::Rule;

/// The keys that `run` and `info` share.
pub(super) fn facts(shape: Option<Shape>, rule: &Rule, generation: u64, population: u64) -> Value {
    json!({
        "width": shape.map(|shape| shape.size.width()),
        "height": shape.map(|shape| shape.size.height()),
        "rule": rule.to_string(),
        "topology": shape.map_or("unbounded".into(), |shape| shape.topology.to_string()),
        "suffix": shape.map(|shape| shape.to_string()),
        "generation": generation,
        "population": population,
    })
}

pub(super) fn board(shape: Option<Shape>) -> String {
    shape.map_or("unbounded plane".into(), |shape| format!("{} {}", shape.size, shape.topology))
}

/// `1,234,567`.
pub(super) fn grouped(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

/// Three digits and a prefix, ready for a unit: `12.3 G`.
pub(super) fn scaled(mut amount: f64) -> String {
    let mut prefix = "";
    for larger in ["k", "M", "G", "T", "P", "E"] {
        if amount >= 999.5 {
            (amount, prefix) = (amount / 1000.0, larger);
        }
    }
    let decimals = usize::from(amount < 99.95) + usize::from(amount < 9.995);
    format!("{amount:.decimals$} {prefix}")
}
