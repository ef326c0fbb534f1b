//! The snapshots of a run, and what is said once for all of them.

use std::path::Path;

use lifegrid::{
    Format, Observer, Omission, Ranks, Result, Run, Sample, Sampling, Snapshots, Universe, Warning,
};

use crate::cli::omissions::{self, Detail};

/// The value of `--snapshots`.
#[derive(Clone)]
pub(super) struct SnapshotName {
    name: String,
    snapshots: Snapshots,
    pub format: Format,
}

impl SnapshotName {
    pub fn parse(name: &str) -> Result<Self> {
        let snapshots = Snapshots::new(name)?;
        // The library has refused a name that gives no format.
        let format = Format::from_path(name).unwrap_or(Format::Lgrid);
        Ok(Self { name: name.into(), snapshots, format })
    }

    /// Saves `every` so many generations of a run that reads `input`.
    pub fn observer(&self, every: u64, input: &Path, detail: Detail) -> SnapshotFiles {
        SnapshotFiles {
            name: self.name.clone(),
            snapshots: self.snapshots.clone().every(every).sparing(input),
            format: self.format,
            detail,
            omissions: Vec::new(),
            flags: Vec::new(),
            warnings: Vec::new(),
        }
    }
}

pub(super) struct SnapshotFiles {
    name: String,
    snapshots: Snapshots,
    format: Format,
    detail: Detail,
    /// What any snapshot so far leaves out, and the flags that bring it back.
    omissions: Vec<Omission>,
    flags: Vec<String>,
    /// Those that have been given.
    warnings: Vec<Warning>,
}

impl SnapshotFiles {
    fn take_note(&mut self, universe: &Universe) {
        for warning in self.format.golly_warnings(universe) {
            if !self.warnings.contains(&warning) {
                omissions::warn_of_golly(&self.name, &warning);
                self.warnings.push(warning);
            }
        }
        for omission in self.format.omissions(universe) {
            if self.omissions.contains(&omission) {
                continue;
            }
            self.omissions.push(omission);
            // Each snapshot has a position of its own, so no one flag brings it back.
            if omission != Omission::Position {
                self.flags.extend(omissions::restoring_flag(omission, universe));
            }
        }
    }
}

impl Observer for SnapshotFiles {
    fn sampling(&self) -> Sampling {
        self.snapshots.sampling()
    }

    fn check(&self, run: &Run<'_>, ranks: &Ranks) -> Result<()> {
        self.snapshots.check(run, ranks)
    }

    fn observe(&mut self, sample: &Sample<'_>) -> Result<()> {
        self.snapshots.observe(sample)?;
        self.take_note(sample.universe()?);
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        omissions::say_left_out(&self.name, &self.omissions, &self.flags, self.detail);
        Ok(())
    }
}
