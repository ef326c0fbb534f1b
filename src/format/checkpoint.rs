//! A `.lgrid` from which an interrupted run continues.
//!
//! Its header records the run's *origin*: the generation, rule, board and a hash of the cells at
//! the start. Only a run with the same origin may use or replace it.

use std::path::{Path, PathBuf};

use super::{Format, Loader, Output, lgrid};
use crate::board::Shape;
use crate::error::{Error, Result};
use crate::rule::Rule;
use crate::system::{check_disk, directory_of};
use crate::universe::Universe;

pub(crate) struct Checkpoint {
    path: PathBuf,
    /// Held between saves, which keeps other runs away.
    claim: Option<Output>,
    origin: String,
}

impl Checkpoint {
    pub fn claim(path: &Path) -> Result<Self> {
        let claim = Output::to_file(path)?;
        if claim.target().is_none() {
            return Err(
                Error::invalid("a checkpoint must be a regular file").in_file(path.display())
            );
        }
        Ok(Self { path: path.into(), claim: Some(claim), origin: String::new() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The latest state of the run from `start` to the generation `target`.
    pub fn resume(&mut self, start: Universe, target: u64) -> Result<Universe> {
        self.origin =
            origin(start.generation, &start.rule, start.cells.shape(), start.cells.fingerprint());
        let exists = self
            .path
            .try_exists()
            .map_err(|error| Error::from(error).in_file(self.path.display()))?;
        // A new checkpoint is whole before the old one goes, so there must be room for two.
        let length = lgrid::data_length(&start.cells, true);
        check_disk(directory_of(&self.path), length, if exists { 1 } else { 2 })
            .map_err(|error| error.in_file(self.path.display()))?;
        if !exists {
            return Ok(start);
        }
        let loader = Loader::new().format(Format::Lgrid).workspace(start.workspace.clone());
        drop(start);
        let saved = loader.load_path(&self.path)?;
        check_origin(saved.origin.as_deref(), &self.origin, saved.universe.generation, target)
            .map_err(|error| error.in_file(self.path.display()))?;
        Ok(saved.universe)
    }

    pub fn save(&mut self, universe: &Universe) -> Result<()> {
        let output = self.claim.take().map_or_else(|| Output::to_file(&self.path), Ok)?;
        let saved = output.save_lgrid(universe, Some(&self.origin));
        self.claim = Output::to_file(&self.path).ok();
        saved
    }
}

/// What identifies a run that starts so.
pub(crate) fn origin(
    generation: u64,
    rule: &Rule,
    shape: Option<Shape>,
    fingerprint: u64,
) -> String {
    format!("{generation} {} {fingerprint:016x}", rule.with_suffix(shape))
}

/// Checks that a checkpoint at `generation` is on the way from `expected` to `target`.
pub(crate) fn check_origin(
    found: Option<&str>,
    expected: &str,
    generation: u64,
    target: u64,
) -> Result<()> {
    let rule = |origin: &str| origin.split(' ').nth(1).unwrap_or_default().to_owned();
    let cause = match found {
        None => "it exists and is not a checkpoint".into(),
        Some(found) if rule(found) != rule(expected) => {
            format!(
                "this checkpoint belongs to another rule or board: {}, not {}",
                rule(found),
                rule(expected)
            )
        }
        Some(found) if found != expected => "this checkpoint belongs to another input".into(),
        Some(_) if generation > target => {
            format!("this checkpoint is at generation {generation}, past this run's last, {target}")
        }
        Some(_) => return Ok(()),
    };
    Err(Error::invalid(format!("{cause}; remove it, or give --checkpoint another name")))
}
