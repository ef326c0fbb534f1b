//! Which letters are cells.
//!
//! Some two-state files are in capitals, and old ones highlight live cells as x, y or z. But beside
//! `.` and `A`, the letters `B`, `O`, `x` and `y` name further states.

use super::header::States;
use crate::error::{Error, Remedy, Result};
use crate::format::scanner::Scanner;

/// In a two-state file, the first of each pair is a state if the second occurs too.
const CLASHES: [(u8, u8); 5] =
    [(b'B', b'.'), (b'B', b'A'), (b'O', b'A'), (b'x', b'A'), (b'y', b'A')];

/// The tags that a file may use, and those that it has used.
pub(super) struct Notation {
    states: States,
    dead: &'static [u8],
    alive: &'static [u8],
    /// The one tag that the caller has named as alive. Every other state is then dead.
    named: Option<u8>,
    /// Each tag so far, with the place where it first stands.
    seen: Vec<(u8, String)>,
}

impl Notation {
    pub fn new(states: States, named: Option<u8>) -> Self {
        let (dead, alive): (&[u8], &[u8]) = match states {
            States::Two => (b"b.B", b"oAOxyz"),
            States::History => (b"b.BD", b"oACE"),
            States::Unknown => (b"b.", b"oA"),
        };
        Self { states, dead, alive, named, seen: Vec::new() }
    }

    pub fn has_tag(&self, byte: u8) -> bool {
        let is_named_state = self.named.is_some() && matches!(byte, b'A'..=b'X');
        is_named_state || self.dead.contains(&byte) || self.alive.contains(&byte)
    }

    /// Checks a `tag` that is next in `input` for the first time, and says whether it is alive.
    pub fn admit(&mut self, tag: u8, input: &Scanner<'_>) -> Result<bool> {
        if let Some(named) = self.named {
            return Ok(tag == named);
        }
        self.seen.push((tag, input.place()));
        for (letter, other) in CLASHES {
            if self.has_seen(other) {
                self.refuse(letter)?;
            }
        }
        Ok(self.alive.contains(&tag))
    }

    /// Checks the tags of a whole file. Without `o` or `O`, nothing shows that `B` is meant as `b`.
    pub fn finish(&self) -> Result<()> {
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
                    "`{letter}` here names a state other than dead and alive; multi-state patterns \
                     cannot run, except under a History rule"
                );
                Err(Error::invalid(cause).with_remedy(Remedy::NameAlive).at(place))
            }
            _ => Ok(()),
        }
    }
}
