//! The sentence that says what a saved file leaves out, and how to read it back.

use std::path::Path;

use super::Omission;
use crate::format::Format;
use crate::universe::{BoardOptions, Universe};

/// An option for reading, which each front end spells in its own way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Setting {
    /// The rule, in canonical form.
    Rule(String),
    /// The board's width and height.
    Size(u64, u64),
    /// A topology as [`BoardOptions`] takes it.
    Topology(String),
    /// The x and y for [`Loader::at`](crate::Loader::at).
    At(i64, i64),
    /// The format, which would be taken for another.
    Format(Format),
    /// Live and dead are swapped.
    Invert,
}

/// What the files that were saved in one way leave out, and the settings that bring it back.
///
/// ```
/// use lifegrid::{Format, ReadBack, Topology, Universe};
///
/// let mut read_back = ReadBack::new("soup.npy", Format::Npy, false);
/// read_back.add(&Universe::random("64".parse()?, Topology::Torus, 0.5, 1)?);
/// assert_eq!(
///     read_back.describe(|settings| format!("{settings:?}")).unwrap(),
///     r#"leaves out the topology; read it back with [Topology("torus")]"#
/// );
/// # Ok::<(), lifegrid::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ReadBack {
    format: Format,
    is_inverted: bool,
    /// Only its name tells a list of coordinates from a table.
    is_misnamed: bool,
    omissions: Vec<Omission>,
    settings: Vec<Setting>,
    files: u64,
}

impl ReadBack {
    /// For files named like `path`, in which live and dead may have been swapped.
    pub fn new(path: impl AsRef<Path>, format: Format, is_inverted: bool) -> Self {
        let is_named_coords = Format::from_path(path) == Some(Format::Coords);
        let is_misnamed = is_named_coords != (format == Format::Coords);
        Self { format, is_inverted, is_misnamed, omissions: vec![], settings: vec![], files: 0 }
    }

    /// Takes note of a file of `universe`.
    pub fn add(&mut self, universe: &Universe) {
        let mut omissions = self.format.omissions(universe);
        // An inverted pattern is a board, even as a PNG.
        if self.format == Format::Png && self.is_inverted {
            omissions = Format::Pbm.omissions(universe);
            omissions.retain(|fact| matches!(fact, Omission::Unbounded | Omission::Position));
        }
        omissions.retain(|fact| !self.omissions.contains(fact));
        let settings = omissions.iter().filter_map(|&fact| restoring(fact, self.format, universe));
        self.settings.extend(settings);
        self.omissions.extend(omissions);
        self.files += 1;
        // Each of several files has a position of its own.
        self.settings.retain(|setting| self.files == 1 || !matches!(setting, Setting::At(..)));
    }

    /// Whether a file would run on differently, as it does not for a position or a generation alone.
    pub fn changes_run(&self) -> bool {
        self.omissions.iter().any(|fact| !matches!(fact, Omission::Position | Omission::Generation))
    }

    /// What follows the file's name in a sentence, if anything is left out. `spell` writes the settings.
    pub fn describe(&self, spell: impl Fn(&[Setting]) -> String) -> Option<String> {
        let nouns: Vec<_> = self.omissions.iter().map(Omission::to_string).collect();
        let list = match nouns.split_last()? {
            (only, []) => only.clone(),
            (last, others) => format!("{} and {last}", others.join(", ")),
        };
        if self.settings.is_empty() {
            return Some(format!("leaves out {list}."));
        }
        // Whoever pastes them expects the same cells, so they must be all that it takes.
        let mut settings = self.settings.clone();
        settings.extend(self.is_misnamed.then_some(Setting::Format(self.format)));
        settings.extend(self.is_inverted.then_some(Setting::Invert));
        // A full stop would be pasted along with them.
        Some(format!("leaves out {list}; read it back with {}", spell(&settings)))
    }
}

fn restoring(omission: Omission, format: Format, universe: &Universe) -> Option<Setting> {
    match omission {
        Omission::Rule => Some(Setting::Rule(universe.rule.to_string())),
        Omission::Size => {
            let area = universe.cells.matrix();
            Some(Setting::Size(area.width, area.height))
        }
        // Raw bytes need a size, which always makes a board.
        Omission::Unbounded | Omission::Position if format == Format::Raw => None,
        // An apgcode may have another phase and orientation too.
        Omission::Position if format == Format::Apgcode => None,
        Omission::Topology | Omission::Unbounded => {
            Some(Setting::Topology(BoardOptions::topology_for(universe.shape())))
        }
        Omission::Position => universe.bounding_box().map(|live| Setting::At(live.x, live.y)),
        Omission::Generation => None,
    }
}
