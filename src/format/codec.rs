//! What each format provides, and what its reader takes and returns.

use std::fmt::Display;
use std::fs::File;
use std::io::Write;
use std::path::Path;

use super::placement::Placement;
use super::scanner::Scanner;
use super::value::Alive;
use crate::cells::{Board, Cells, Layout, Workspace};
use crate::error::{Result, Warning, WarningKind};
use crate::geometry::Size;
use crate::rule::Rule;
use crate::universe::{Notes, Universe};

/// One format's names, reader and writer.
pub(super) struct Codec {
    /// These are also its extensions. The first is the one that it prints as.
    pub names: &'static [&'static str],
    pub kind: Kind,
    /// Whether its writer keeps more than two states. No other is given any.
    pub holds_states: bool,
    /// For a binary format, whether a file that starts with these bytes has it. The reader of any
    /// other file gets UTF-8 with `\n` line ends.
    pub signature: Option<fn(&[u8]) -> bool>,
    pub read: fn(&mut Scanner<'_>, &Source<'_>) -> Result<Contents>,
    pub write: fn(&Universe, &mut dyn Write) -> Result<()>,
    /// Nearly the length of the file, and no more, so that disk space can be taken before a run.
    pub least_length: fn(&Universe) -> Result<u128>,
}

#[derive(PartialEq)]
pub(super) enum Kind {
    /// Live cells that can be put on any board.
    Pattern,
    /// A full rectangle of cells, which is its own board.
    Matrix,
}

/// The least length of a format in which it depends on the cells.
pub(super) fn unknown_length(_: &Universe) -> Result<u128> {
    Ok(0)
}

/// The least length of a format that spends `BYTES` on each live cell. Only a tree is worth counting.
pub(super) fn list_length<const BYTES: u128>(universe: &Universe) -> Result<u128> {
    Ok(universe.cells.as_tree().map_or(0, |tree| tree.population().saturating_mul(BYTES)))
}

/// The least length of a format that spends `BITS` on each cell of the matrix.
pub(super) fn matrix_length<const BITS: u64>(universe: &Universe) -> Result<u128> {
    let size = universe.cells.matrix_size()?;
    Ok(u128::from(size.width() * BITS).div_ceil(8) * u128::from(size.height()))
}

/// What a reader knows of its input besides the bytes.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    /// The regular file whose bytes these are, if they are one's.
    pub file: Option<RegularFile<'a>>,
    /// The most bytes that there can be. It lets a short file fail before a huge board is made.
    pub length: Option<u64>,
    /// Whether the format was named and not detected, which settles a doubt about it.
    pub named: bool,
    /// The caller's rule, or else any that a comment above a matrix gives.
    pub rule: Option<&'a Rule>,
    /// The caller's signs for a live cell.
    pub alive: Option<&'a Alive>,
    /// Whether the loader will swap live and dead, which settles a doubt about dark pixels.
    pub is_inverted: bool,
    /// The caller's board, which gives its rows to a file that has none.
    pub size: Option<Size>,
    /// The lines to pass over at the start of any text.
    pub skip_lines: u64,
    pub workspace: &'a Workspace,
    /// Says where a pattern goes, from the facts before its cells. Drawing them there at once saves
    /// a copy, for which there may be no room.
    pub place: &'a dyn Fn(&Facts) -> Result<Placement>,
}

impl Source<'_> {
    /// How many states the values of a matrix stand for. Signs for a live cell leave two.
    pub(super) fn states(&self) -> u16 {
        self.rule.filter(|_| self.alive.is_none()).map_or(2, Rule::states)
    }

    /// The most memory that a part of a file may take if it must be held whole.
    pub(super) fn buffer_limit(&self) -> u64 {
        self.workspace.budget().max(1 << 26) / 4
    }
}

/// A file that can be read in any order.
#[derive(Clone, Copy)]
pub(crate) struct RegularFile<'a> {
    pub file: &'a File,
    pub path: &'a Path,
    /// Whether a board may stay mapped from it, even one that fits in memory.
    pub may_map: bool,
}

/// All that a reader found.
pub(crate) struct Contents {
    pub cells: Cells,
    pub facts: Facts,
}

impl Contents {
    pub(super) fn of_board(board: Board, facts: Facts) -> Self {
        Self { cells: Cells::new(board), facts }
    }
}

/// What a file states besides its cells.
#[derive(Default)]
pub(crate) struct Facts {
    pub rule: Option<StatedRule>,
    /// Golly's coordinates of the pattern's (0, 0). A matrix that has them is on the unbounded plane.
    pub position: Option<(i64, i64)>,
    /// The pattern's width and height.
    pub extent: Option<(u64, u64)>,
    pub generation: u64,
    pub notes: Notes,
    pub warnings: Vec<Warning>,
    /// Words for signs that were read as dead since the caller has named others, if they show that
    /// the file has live cells of its own: two different ones, or one that can only mean alive.
    pub dead_signs: Option<String>,
    /// In a checkpoint, what identifies the start of its run.
    pub origin: Option<String>,
}

/// A rule and any suffix, such as `B3/S23:T30,20`. It stays text, because it need not be readable
/// if the caller overrides it.
pub(crate) struct StatedRule {
    pub text: String,
    /// Its place in the file, for an error in it.
    pub place: Option<String>,
}

impl Facts {
    /// Facts of a format whose coordinates are Golly's own.
    pub(super) fn at_origin() -> Self {
        Self { position: Some((0, 0)), ..Self::default() }
    }

    pub(super) fn state_rule(&mut self, text: impl Into<String>) {
        self.rule = Some(StatedRule { text: text.into(), place: None });
    }

    /// The states of the rule so far, if it can be read.
    pub(super) fn rule_states(&self) -> Option<u16> {
        let rule: Rule = self.rule.as_ref()?.text.split(':').next()?.parse().ok()?;
        Some(rule.states())
    }

    /// Notes where `input` is, if the line that was just read has stated a rule.
    pub(super) fn locate_rule(&mut self, input: &Scanner<'_>) {
        if let Some(rule) = &mut self.rule {
            rule.place.get_or_insert_with(|| input.place());
        }
    }

    /// Takes on the rule, generation, notes and warnings of `other`.
    pub(super) fn merge(&mut self, other: Self) -> Result<()> {
        self.rule = other.rule.or(self.rule.take());
        self.generation = other.generation;
        self.warnings.extend(other.warnings);
        other.notes.iter().try_for_each(|(kind, text)| self.notes.add(kind, text.as_bytes()))
    }

    /// Warns that a binary file has no lines, if the caller has asked to pass over `count` of them.
    pub(crate) fn warn_of_unskipped(&mut self, count: u64) {
        if count > 0 {
            self.warn(WarningKind::Ignored, "it is not text, so no lines are passed over");
        }
    }

    pub(crate) fn warn(&mut self, kind: WarningKind, cause: impl Display) {
        self.warnings.push(Warning::new(kind, cause));
    }
}
