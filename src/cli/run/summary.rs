//! What a run says when it has finished.

use serde_json::json;

use super::super::report::{self, grouped, scaled};
use super::super::{print, say};
use crate::board::Shape;
use crate::engine::Engine;
use crate::error::Result;
use crate::kernel::Backend;
use crate::rule::Rule;

pub(super) struct Summary {
    pub shape: Option<Shape>,
    pub rule: Rule,
    pub generation: u64,
    /// Left out of the text if counting would mean reading a whole file again.
    pub population: Option<u64>,
    pub period: Option<u64>,
    /// The generations that this process stepped, and how long they took.
    pub stepped: u64,
    pub seconds: f64,
    /// Whether the rate includes cells that were skipped.
    pub effective: bool,
    pub engine: Engine,
    pub backend: Backend,
    pub threads: usize,
}

impl Summary {
    fn rate(&self) -> Option<f64> {
        let updates = self.shape?.size.area() * self.stepped as f64;
        Some(if self.seconds > 0.0 { updates / self.seconds } else { 0.0 })
    }

    pub fn to_json(&self) -> serde_json::Value {
        let mut facts =
            report::facts(self.shape, &self.rule, self.generation, self.population.unwrap_or(0));
        facts["seconds"] = json!(self.seconds);
        facts["cell_updates_per_second"] = json!(self.rate());
        facts["effective"] = json!(self.effective);
        facts["engine"] = json!(self.engine.to_string());
        facts["backend"] = json!(self.backend.to_string());
        facts["threads"] = json!(self.threads);
        if let Some(period) = self.period {
            facts["period"] = json!(period);
        }
        facts
    }

    pub fn report(&self, json: bool) -> Result<()> {
        if json {
            return print(self.to_json());
        }
        let population = self
            .population
            .map_or(String::new(), |population| format!(": {} alive", grouped(population)));
        let period =
            self.period.map_or(String::new(), |period| format!(", stable with period {period}"));
        let effective = if self.effective { " effective" } else { "" };
        let rate = self
            .rate()
            .filter(|&rate| rate > 0.0)
            .map_or(String::new(), |rate| format!(", {}cells/s{effective}", scaled(rate)));
        let (generation, board) = (grouped(self.generation), report::board(self.shape));
        say(format_args!(
            "Generation {generation}{population} on the {board}{period}. {:.3} s{rate}.",
            self.seconds
        ));
        Ok(())
    }
}
