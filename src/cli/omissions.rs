//! Saying what an output leaves out, and where Golly would differ.

use lifegrid::{ReadBack, Setting, Warning};

use super::messages::{say, warn, wording};

/// How much a command says of what its outputs leave out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    Quiet,
    /// Only of a file that would run on differently.
    Brief,
    Full,
}

impl Detail {
    pub fn unless(self, quiet: bool) -> Self {
        if quiet { Self::Quiet } else { self }
    }
}

/// Says what the file `name` leaves out, and the flags that read it back.
pub(super) fn say_left_out(name: &str, read_back: &ReadBack, detail: Detail) {
    let is_wanted = detail == Detail::Full || detail == Detail::Brief && read_back.changes_run();
    if let Some(text) = left_out(read_back).filter(|_| is_wanted) {
        say(format_args!("{name} {text}"));
    }
}

/// Those words, after the file's name.
pub(super) fn left_out(read_back: &ReadBack) -> Option<String> {
    read_back.describe(|settings| settings.iter().map(flag).collect::<Vec<_>>().join(" "))
}

pub(super) fn warn_of_golly(name: &str, warning: &Warning) {
    warn(format_args!("{name}: {}", warning.describe(wording)));
}

/// A flag and its value as a shell takes them. No rule or board has a quote in it.
fn flag(setting: &Setting) -> String {
    let (name, value) = match setting {
        Setting::Rule(rule) => ("--rule", rule.clone()),
        Setting::Size(width, height) => ("--size", format!("{width}x{height}")),
        Setting::Topology(topology) => ("--topology", topology.clone()),
        Setting::At(x, y) => ("--at", format!("{x},{y}")),
        Setting::Format(format) => ("--from", format.to_string()),
        Setting::Invert => return "--invert".into(),
    };
    let is_plain = |sign: char| sign.is_ascii_alphanumeric() || "/+-,".contains(sign);
    if !value.chars().all(is_plain) {
        format!("{name} '{value}'")
    } else if value.starts_with('-') {
        format!("{name}={value}")
    } else {
        format!("{name} {value}")
    }
}
