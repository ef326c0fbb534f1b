//! `lifegrid info`.

use clap::Args;
use lifegrid::{Format, Rect, Universe};
use serde::Serialize;

use super::failure::Outcome;
use super::figures::{self, UniverseJson, grouped};
use super::input::Input;
use super::messages::{print, print_json};
use super::unused;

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

#[derive(Serialize)]
struct InfoJson<'a> {
    #[serde(flatten)]
    universe: UniverseJson,
    bounding_box: Option<RectJson>,
    format: String,
    name: Option<&'a str>,
}

#[derive(Serialize)]
struct RectJson {
    x: i64,
    y: i64,
    width: u64,
    height: u64,
}

impl Info {
    pub fn execute(self) -> Outcome {
        let loaded = self.input.load(None)?;
        let format = loaded.format();
        unused::check_invert(self.input.invert, format);
        let universe = loaded.into_universe();
        if self.json {
            let json = to_json(&universe, format);
            universe.check_file()?;
            print_json(&json)?;
        } else {
            let text = to_text(&universe, format);
            universe.check_file()?;
            print(text)?;
        }
        Ok(())
    }
}

fn to_json(universe: &Universe, format: Format) -> InfoJson<'_> {
    let rect = |Rect { x, y, width, height }| RectJson { x, y, width, height };
    InfoJson {
        universe: UniverseJson::new(
            universe.shape(),
            universe.rule(),
            universe.generation(),
            universe.exact_population(),
        ),
        bounding_box: universe.bounding_box().map(rect),
        format: format.to_string(),
        name: universe.name(),
    }
}

fn to_text(universe: &Universe, format: Format) -> String {
    let rect = |Rect { x, y, width, height }| format!("{width}x{height} at ({x}, {y})");
    let suffix = universe.shape().map(|shape| format!(":{shape}")).unwrap_or_default();
    let facts = [
        ("name", universe.name().map(str::to_owned)),
        ("format", Some(format.to_string())),
        ("board", Some(figures::board(universe.shape()))),
        ("rule", Some(format!("{}{suffix}", universe.rule()))),
        ("generation", Some(grouped(universe.generation()))),
        ("population", Some(grouped(universe.exact_population()))),
        ("bounding box", universe.bounding_box().map(rect)),
    ];
    let lines =
        facts.into_iter().filter_map(|(label, value)| Some(format!("{label:14}{}", value?)));
    lines.collect::<Vec<_>>().join("\n")
}
