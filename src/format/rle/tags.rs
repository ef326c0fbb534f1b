//! Which letters are cells.
//!
//! Some two-state files are in capitals, and old ones highlight live cells as x, y or z. But beside
//! `.` and `A`, the letters `B`, `O`, `x` and `y` name further states.

use super::HISTORY_WARNING;
use super::header::States;
use crate::error::{Error, Remedy, Result, WarningKind, quote};
use crate::format::codec::Facts;
use crate::format::scanner::Scanner;
use crate::format::value::Alive;

/// In a two-state file, the first of each pair is a state if the second occurs too.
const CLASHES: [(u8, u8); 5] =
    [(b'B', b'.'), (b'B', b'A'), (b'O', b'A'), (b'x', b'A'), (b'y', b'A')];

/// The tags that a file may use, and those that it has used.
pub(super) struct Notation {
    states: States,
    dead: &'static [u8],
    alive: &'static [u8],
    /// The tags that the caller has named as alive. Every other state is then dead.
    named: Option<Vec<u8>>,
    /// Each tag so far, with the place where it first stands.
    seen: Vec<(u8, String)>,
}

impl Notation {
    pub fn new(states: States, named: Option<&Alive>) -> Result<Self> {
        let named = named.map(Alive::characters).transpose()?.map(|tags| tags.concat());
        let (dead, alive): (&[u8], &[u8]) = match states {
            States::Two => (b"b.B", b"oAOxyz"),
            States::History => (b"b.BDHJLNPRTVX", b"oACEGIKMOQSUW"),
            States::Many(_) | States::Unknown => (b"b.", b"oA"),
        };
        Ok(Self { states, dead, alive, named, seen: Vec::new() })
    }

    pub fn has_tag(&self, byte: u8) -> bool {
        let is_named_state = self.named.is_some() && matches!(byte, b'A'..=b'X');
        is_named_state || self.dead.contains(&byte) || self.alive.contains(&byte)
    }

    /// Checks a `tag` that is next in `input` for the first time, and says whether it is alive.
    pub fn admit(&mut self, tag: u8, input: &Scanner<'_>) -> Result<bool> {
        self.seen.push((tag, input.place()));
        if let Some(named) = &self.named {
            return Ok(named.contains(&tag));
        }
        for (letter, other) in CLASHES {
            if self.has_seen(other) {
                self.refuse(letter)?;
            }
        }
        Ok(self.alive.contains(&tag))
    }

    /// Checks the tags of a whole file. Without `o` or `O`, nothing shows that `B` is meant as `b`.
    pub fn finish(&self, facts: &mut Facts) -> Result<()> {
        let mut tags = self.seen.iter().map(|&(tag, _)| tag);
        if self.states == States::History && tags.clone().any(|tag| !b"b.oA".contains(&tag)) {
            facts.warn(WarningKind::Ignored, HISTORY_WARNING);
        }
        if self.named.is_some() {
            facts.dead_signs = tags.find(|tag| !b"b.".contains(tag)).map(|tag| quote([tag]));
            return Ok(());
        }
        if self.has_seen(b'o') || self.has_seen(b'O') { Ok(()) } else { self.refuse(b'B') }
    }

    fn has_seen(&self, tag: u8) -> bool {
        self.seen.iter().any(|(seen, _)| *seen == tag)
    }

    /// Fails if a two-state file has used `letter`.
    fn refuse(&self, letter: u8) -> Result<()> {
        match self.seen.iter().find(|(seen, _)| *seen == letter) {
            Some((_, place)) if self.states == States::Two => {
                let letter = char::from(letter);
                let cause = format!(
                    "`{letter}` here names a state other than dead and alive, which its rule lacks"
                );
                Err(Error::invalid(cause).with_remedy(Remedy::NameAlive).at(place))
            }
            _ => Ok(()),
        }
    }
}
