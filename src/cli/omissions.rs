//! What an output leaves out, the flags that bring it back, and where Golly would differ.

use std::path::Path;

use lifegrid::{Format, Omission, Shape, Universe, Warning};

use super::messages::{say, warn, wording};

/// How much a command says of what its outputs leave out.
#[derive(Clone, Copy)]
pub(super) enum Detail {
    Quiet,
    /// Only of a file that would run on differently, and not for a position or generation alone.
    Brief,
    Full,
}

impl Detail {
    pub fn unless(self, quiet: bool) -> Self {
        if quiet { Self::Quiet } else { self }
    }

    fn tells_of(self, omissions: &[Omission]) -> bool {
        let changes_run =
            |fact: &Omission| !matches!(fact, Omission::Position | Omission::Generation);
        match self {
            Self::Quiet => false,
            Self::Brief => omissions.iter().any(changes_run),
            Self::Full => !omissions.is_empty(),
        }
    }
}

/// Says what the file `name` leaves out, and that `flags` read it back.
pub(super) fn say_left_out(name: &str, omissions: &[Omission], flags: &[String], detail: Detail) {
    let nouns: Vec<_> = omissions.iter().map(Omission::to_string).collect();
    let list = match &nouns[..] {
        _ if !detail.tells_of(omissions) => return,
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => nouns.concat(),
    };
    if flags.is_empty() {
        say(format_args!("{name} leaves out {list}."));
    } else {
        // A full stop would be pasted along with the flags.
        say(format_args!("{name} leaves out {list}; read it back with {}", flags.join(" ")));
    }
}

pub(super) fn warn_of_golly(name: &str, warning: &Warning) {
    warn(format_args!("{name}: {}", warning.describe(wording)));
}

/// The flag that gives a file of `universe` its `omission` back, if there is one.
pub(super) fn restoring_flag(omission: Omission, universe: &Universe) -> Option<String> {
    match omission {
        Omission::Rule => Some(flag("--rule", universe.rule())),
        Omission::Size => Some(flag("--size", universe.size()?)),
        Omission::Topology => Some(flag("--topology", topology(universe.shape()?))),
        Omission::Unbounded => Some(flag("--topology", "unbounded")),
        Omission::Position => {
            let live = universe.bounding_box()?;
            Some(flag("--at", format_args!("{},{}", live.x, live.y)))
        }
        _ => None,
    }
}

/// The flag that names the `format` of the file at `path`, if it would be taken for another. Only
/// the name tells a list of coordinates from a table.
pub(super) fn format_flag(path: &Path, format: Format) -> Option<String> {
    let is_named_coords = Format::from_path(path) == Some(Format::Coords);
    (is_named_coords != (format == Format::Coords)).then(|| flag("--from", format))
}

/// The topology's name if that says it all, and otherwise the whole board.
fn topology(shape: Shape) -> String {
    let name = shape.topology().to_string();
    if name.parse().ok() == Some(shape.topology()) { name } else { shape.to_string() }
}

/// A flag and its value as a shell takes them. No rule or board has a quote in it.
fn flag(name: &str, value: impl ToString) -> String {
    let value = value.to_string();
    let is_plain = |sign: char| sign.is_ascii_alphanumeric() || "/+-,".contains(sign);
    if !value.chars().all(is_plain) {
        format!("{name} '{value}'")
    } else if value.starts_with('-') {
        format!("{name}={value}")
    } else {
        format!("{name} {value}")
    }
}
