//! Telling a file that is cut short from a whole one.
//!
//! The format has no end mark, and the nodes up to the first of any level are a sound tree. So
//! lifegrid names the level of the root in the first line, of which other programs read only `[M2]`.
//! In their files, only the last line can show a cut.

use std::io::Write;

use super::lines::Lines;
use crate::cells::tree::Id;
use crate::error::Result;
use crate::format::scanner::{Scanner, WINDOW};

const WRITER: &str = "[M2] (lifegrid ";
const LEVEL: &str = ", root level ";

/// An empty universe has no root.
pub(super) fn write_first_line(root_level: Option<u32>, out: &mut dyn Write) -> Result<()> {
    let level = root_level.map(|level| format!("{LEVEL}{level}")).unwrap_or_default();
    Ok(writeln!(out, "{WRITER}{}{level})", env!("CARGO_PKG_VERSION"))?)
}

/// The level of the root, if `line` is a first line that names it.
pub(super) fn promised_level(line: &[u8]) -> Option<u32> {
    let (_, level) = str::from_utf8(line).ok()?.strip_prefix(WRITER)?.split_once(LEVEL)?;
    level.strip_suffix(')')?.parse().ok()
}

/// Whether the input ends before the next line end.
pub(super) fn ends_within_line(input: &mut Scanner<'_>) -> Result<bool> {
    let ahead = input.ahead(WINDOW)?;
    Ok(ahead.len() < WINDOW && memchr::memchr(b'\n', ahead).is_none())
}

/// How a file ends.
#[derive(Default)]
pub(super) struct Ending {
    /// Whether the last node, or the last line if there is no node, lacks its line end.
    pub is_open: bool,
    /// The numbers in the last node as they are written, if it is a branch of other nodes.
    pub quarters: Option<[Id; 4]>,
}

impl Ending {
    /// Why a file with these `lines`, of which the last is the root, may be cut short.
    pub fn doubt(&self, lines: &Lines<'_>, has_rule: bool) -> Option<&'static str> {
        let last = lines.last();
        match self.quarters {
            None if last == 0 && self.is_open => Some("it has no nodes, and ends within a line"),
            None if last == 0 && !has_rule => Some("it has no nodes and no rule"),
            None if last == 0 => None,
            None => Some("its only node is a leaf"),
            // Every program writes a node right after the last of its new quarters.
            Some(quarters) if !quarters.contains(&(last - 1)) => {
                Some("its last node does not use the one before it")
            }
            Some([.., number]) if self.is_open && may_lack_digits(number, lines) => {
                Some("it ends in a number that could go on")
            }
            Some(_) => None,
        }
    }
}

/// Whether `number` with more digits would also be a quarter that the root could have.
fn may_lack_digits(number: Id, lines: &Lines<'_>) -> bool {
    let last = u64::from(lines.last());
    let level = lines.get(lines.last()).level - 1;
    let starting_alike = |scale: u64| {
        let first = u64::from(number).saturating_mul(scale);
        first..first.saturating_add(scale).min(last)
    };
    let mut longer = (1..=Id::MAX.ilog10()).flat_map(|digits| starting_alike(10u64.pow(digits)));
    number != 0 && longer.any(|longer| lines.get(longer as Id).level == level)
}
