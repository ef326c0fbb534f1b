//! `lifegrid info`.

use clap::Args;
use serde_json::json;

use super::input::Input;
use super::report::{self, grouped};
use super::{Outcome, print, start_threads};
use crate::board::Rect;
use crate::format::Loaded;
use crate::notes::Note;

/// Check a file and describe it
#[derive(Args)]
#[command(after_help = "Example:\n  lifegrid info final.lgrid --json")]
pub(super) struct Info {
    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    input: Input,
}

impl Info {
    pub fn execute(self) -> Outcome {
        start_threads(self.input.resources.threads)?;
        let Loaded { universe, format, .. } = self.input.load(None)?;
        let (shape, population, bounds) =
            (universe.cells.shape(), universe.population(), universe.bounding_box());
        let name =
            universe.notes.iter().find(|(kind, _)| *kind == Note::Name).map(|(_, name)| name);
        if self.json {
            let mut facts = report::facts(shape, &universe.rule, universe.generation, population);
            let rect = |Rect { x, y, width, height }| json!({ "x": x, "y": y, "width": width, "height": height });
            facts["bounding_box"] = json!(bounds.map(rect));
            facts["format"] = json!(format.to_string());
            facts["name"] = json!(name);
            return Ok(print(facts)?);
        }
        let rect = |Rect { x, y, width, height }| format!("{width}x{height} at ({x}, {y})");
        let lines = [
            ("name", name.map(str::to_owned)),
            ("format", Some(format.to_string())),
            ("board", Some(report::board(shape))),
            ("rule", Some(universe.rule.with_suffix(shape))),
            ("generation", Some(grouped(universe.generation))),
            ("population", Some(grouped(population))),
            ("bounding box", bounds.map(rect)),
        ];
        let lines: Vec<_> = lines
            .into_iter()
            .filter_map(|(label, value)| Some(format!("{label:14}{}", value?)))
            .collect();
        Ok(print(lines.join("\n"))?)
    }
}
