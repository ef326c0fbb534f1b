//! What ties a checkpoint to its run: the `origin` line of its header.
//!
//! The line has the generation, the rule with the board and any randomness, and a hash of the cells at the start. That
//! of an automatic checkpoint ends with a [`Bookmark`].

use std::fmt::{self, Display};
use std::ops::{Range, RangeInclusive};

use crate::cells::mix;
use crate::error::{Error, Result};
use crate::format::lgrid;
use crate::run::Observer;
use crate::system::Ranks;
use crate::universe::Universe;

/// No pattern of more blocks than this fits in memory, unless it is a tree.
const MOST_FINGERPRINTED_BLOCKS: u64 = 1 << 29;

/// The start of a run.
#[derive(Debug, Default)]
pub(super) struct Origin {
    generation: u64,
    rule: String,
    /// Empty, or a semicolon and the rule's randomness.
    randomness: String,
    hash: String,
}

impl Origin {
    /// Every run has one, so the hash is whichever is quickest for the way that the cells are kept.
    /// This is collective.
    pub fn of(start: &Universe) -> Self {
        let hash = match (start.cells.sparse_blocks(), start.cells.as_tree()) {
            _ if start.states() > 2 => identity(start),
            (None, _) => checksum(start),
            (Some(_), None) => fingerprint(start),
            (Some(_), Some(_)) => identity(start),
        };
        let randomness = start.rule.randomness().map(|it| format!(";{it}")).unwrap_or_default();
        Self {
            generation: start.generation,
            rule: start.rule.with_suffix(start.shape()),
            randomness,
            hash,
        }
    }

    /// Checks that a `saved` state is on the way of the run from `start`, which has these
    /// `generations`. Returns its bookmark, if it has one. This is collective.
    pub fn check<'a>(
        &self,
        saved: &'a Saved,
        start: &Universe,
        generations: RangeInclusive<u64>,
    ) -> Result<Option<&'a str>> {
        let Saved { origin, rule, generation } = saved;
        let goal = generations.end();
        let fields: Vec<_> = origin.iter().flat_map(|line| line.split(' ')).collect();
        let is_same_start = || match fields[..] {
            [first, _, hash, ..] => first.parse() == Ok(self.generation) && self.has(hash, start),
            _ => false,
        };
        let randomness =
            fields.get(1).and_then(|rule| Some(&rule[rule.find(';')?..])).unwrap_or_default();
        Err(Error::invalid(if origin.is_none() {
            "it exists and is not a checkpoint".into()
        } else if *rule != self.rule {
            format!("this checkpoint belongs to another rule or board: {rule}, not {}", self.rule)
        } else if randomness != self.randomness {
            let [own, other] = [&*self.randomness, randomness]
                .map(|it| it.get(1..).unwrap_or("no random updates"));
            format!("this checkpoint belongs to a run with {other}, and this one has {own}")
        } else if generation < generations.start() || !is_same_start() {
            "this checkpoint belongs to another input".into()
        } else if generation > goal {
            format!("this checkpoint is at generation {generation}, past this run's last, {goal}")
        } else {
            return Ok(fields.get(3).copied());
        }))
    }

    /// Whether `hash` is one of the cells of `start`, which its writer may have kept in another way.
    fn has(&self, hash: &str, start: &Universe) -> bool {
        if hash == self.hash {
            return true;
        }
        if start.states() > 2 {
            return false;
        }
        if hash.len() == CHECKSUM_DIGITS {
            return start.shape().is_some() && hash == checksum(start);
        }
        let is_visitable =
            start.cells.sparse_blocks().is_none_or(|blocks| blocks <= MOST_FINGERPRINTED_BLOCKS);
        hash == identity(start)
            || start.shape().is_none() && is_visitable && hash == fingerprint(start)
    }

    pub fn line(&self, bookmark: Option<Bookmark>) -> String {
        let Self { generation, rule, randomness, hash } = self;
        let bookmark = bookmark.map(|bookmark| format!(" {bookmark}")).unwrap_or_default();
        format!("{generation} {rule}{randomness} {hash}{bookmark}")
    }
}

const CHECKSUM_DIGITS: usize = 8;

fn checksum(start: &Universe) -> String {
    format!("{:0CHECKSUM_DIGITS$x}", lgrid::rows_checksum(start))
}

fn fingerprint(start: &Universe) -> String {
    format!("{:016x}", start.cells.fingerprint())
}

fn identity(start: &Universe) -> String {
    format!("{:016x}", start.ranks().total(start.cells.identity()))
}

/// What the header of a `.lgrid` says of the run that saved it.
pub(super) struct Saved {
    pub origin: Option<String>,
    /// With the board's suffix.
    pub rule: String,
    pub generation: u64,
}

/// A hash of all that a run's results depend on besides the cells, or `None` if no later run could
/// complete them.
#[derive(Clone, Copy)]
pub(in crate::run) struct Bookmark(Option<u64>);

impl Bookmark {
    /// `search_goal` is the goal of a run that stops when stable, since it looks for no cycle that
    /// would come round later. This is collective.
    pub fn of<'a>(
        observers: Option<impl Iterator<Item = &'a dyn Observer>>,
        generations: Range<u64>,
        search_goal: Option<u64>,
        ranks: &Ranks,
    ) -> Self {
        // A sum is the same with and without observers that record nothing.
        let own = observers.filter(|_| ranks.is_leader()).and_then(|mut observers| {
            observers.try_fold(search_goal.map_or(0, |goal| mix(!goal) | 1), |sum, observer| {
                Some(sum.wrapping_add(observer.bookmark(generations.clone())?))
            })
        });
        let [is_known, hash] = ranks.gather([own.is_some().into(), own.unwrap_or(0)])[0];
        Self((is_known == 1).then_some(hash))
    }

    pub fn can_continue(self) -> bool {
        self.0.is_some()
    }
}

impl Display for Bookmark {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(hash) => write!(out, "{hash:016x}"),
            None => out.write_str("none"),
        }
    }
}
