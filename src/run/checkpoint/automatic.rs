//! Choosing the file of a checkpoint that nobody has named.
//!
//! Whatever is already there may be days of another run's work. So a file is continued or left
//! alone, never replaced, and a run that can continue none takes the first free name.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use super::origin::{Bookmark, Origin};
use super::restore::{peek, restore};
use crate::engine::Simulation;
use crate::error::{Error, Remedy, Result};
use crate::file::Output;
use crate::system::numbered_siblings;

/// So many names are always tried, since the files before a run's own may have been removed.
const SEARCHED_NAMES: usize = 4;

/// What was found beside an output.
pub(super) struct Search {
    /// The file to save to.
    pub path: PathBuf,
    /// Its claim, if the simulation has been moved on to it.
    pub resumed: Option<Output>,
    /// Other files of the same run, each with its generation.
    pub repeated: Vec<(PathBuf, u64)>,
    /// Why each file that was not continued was not.
    pub passed_over: Vec<Error>,
}

/// Moves `simulation` on to the furthest state of its run to `goal` that is saved beside `output`.
/// `bookmark` gives that run's for any generation. This is collective.
pub(super) fn search(
    output: &Path,
    origin: &Origin,
    simulation: &mut Simulation,
    goal: u64,
    bookmark: impl Fn(u64) -> Bookmark,
) -> Result<Search> {
    let ranks = simulation.ranks().clone();
    let mut search = Search {
        path: PathBuf::new(),
        resumed: None,
        repeated: Vec::new(),
        passed_over: Vec::new(),
    };
    let mut free = None;
    let mut own = Vec::new();
    for (index, path) in numbered_siblings(output, "checkpoint").enumerate() {
        if index >= SEARCHED_NAMES && free.is_some() {
            break;
        }
        if ranks.any([ranks.is_leader() && path.symlink_metadata().is_ok()]) == [false] {
            free.get_or_insert(path);
            continue;
        }
        let judged = peek(&path, &ranks).and_then(|saved| {
            let start = simulation.read()?;
            let stored = origin.check(&saved, start, start.generation..=goal)?;
            let bookmark = bookmark(saved.generation);
            if stored != Some(&bookmark.to_string()) {
                return Err(cannot_continue("but for other options or other recorded files"));
            }
            if !bookmark.can_continue() {
                search.repeated.push((path.clone(), saved.generation));
                return Err(cannot_continue("but what it records cannot be continued"));
            }
            Ok(saved)
        });
        match judged {
            Ok(saved) => own.push((path, saved)),
            Err(error) => search.passed_over.push(error.in_file(path.display())),
        }
    }
    search.path = free.unwrap_or_default();

    own.sort_by_key(|(_, saved)| Reverse(saved.generation));
    for (path, saved) in own {
        if search.resumed.is_some() {
            search.repeated.push((path, saved.generation));
            continue;
        }
        let in_file = |error: Error| error.in_file(path.display());
        let restored = match Output::create_like(&path, Some(output), &ranks) {
            Ok(claim) => restore(&path, &saved, simulation).map_err(in_file)?.map(|()| claim),
            Err(error) => Err(error),
        };
        match restored {
            Ok(claim) => {
                search.resumed = Some(claim);
                search.path = path;
            }
            Err(error) => search.passed_over.push(in_file(error)),
        }
    }
    Ok(search)
}

fn cannot_continue(reason: &str) -> Error {
    Error::invalid(format!("it was saved from this input, {reason}"))
        .with_remedy(Remedy::AdoptCheckpoint)
}
