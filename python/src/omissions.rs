//! What a saved file leaves out, the arguments that bring it back, and where Golly would differ.

use std::path::Path;

use lifegrid::{Format, Omission, Universe};

use crate::error::wording;
use crate::options::topology_name;

pub fn warnings(universe: &Universe, path: &Path, format: Format) -> Vec<String> {
    let golly = format.golly_warnings(universe);
    let golly = golly.iter().map(|warning| warning.describe(wording));
    let all = golly.chain(left_out(universe, path, format));
    all.map(|warning| format!("{}: {warning}", path.display())).collect()
}

/// A position or a generation alone does not change how the file runs on, and gets no warning.
fn left_out(universe: &Universe, path: &Path, format: Format) -> Option<String> {
    let omissions = format.omissions(universe);
    if omissions.iter().all(|fact| matches!(fact, Omission::Position | Omission::Generation)) {
        return None;
    }
    let nouns: Vec<_> = omissions.iter().map(Omission::to_string).collect();
    let list = match nouns.split_last()? {
        (only, []) => only.to_string(),
        (last, others) => format!("{} and {last}", others.join(", ")),
    };
    let mut arguments: Vec<_> =
        omissions.iter().filter_map(|&fact| restoring_argument(fact, universe)).collect();
    // Only its name tells a list of coordinates from a table.
    if (Format::from_path(path) == Some(Format::Coords)) != (format == Format::Coords) {
        arguments.push(format!("format='{format}'"));
    }
    Some(format!("it leaves out {list}; load it with {}", arguments.join(", ")))
}

fn restoring_argument(omission: Omission, universe: &Universe) -> Option<String> {
    match omission {
        Omission::Rule => Some(format!("rule='{}'", universe.rule())),
        Omission::Size => {
            universe.size().map(|size| format!("size=({}, {})", size.width(), size.height()))
        }
        Omission::Topology | Omission::Unbounded => {
            Some(format!("topology='{}'", topology_name(universe.shape())))
        }
        Omission::Position => {
            universe.bounding_box().map(|live| format!("at=({}, {})", live.x, live.y))
        }
        _ => None,
    }
}
