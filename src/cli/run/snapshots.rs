//! The snapshots of a run, and what is said once for all of them.

use std::ops::Range;
use std::path::{Path, PathBuf};

use lifegrid::{
    Every, Format, Observer, Ranks, ReadBack, Rect, Result, Run, Sample, Sampling, Snapshots,
    Start, Style, TableStyle, Universe, Warning,
};

use crate::cli::messages::{warn, wording};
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

    pub fn path(&self, generation: u64) -> PathBuf {
        self.snapshots.path(generation)
    }

    /// Saves `every` so many generations of a run that reads `input`.
    pub fn observer(
        &self,
        every: Every,
        input: &Path,
        detail: Detail,
        style: Option<TableStyle>,
        pictures: Option<(Style, Option<Rect>)>,
    ) -> Result<SnapshotFiles> {
        let mut snapshots = self.snapshots.clone().every(every).sparing(input);
        let are_pictures = pictures.is_some();
        if let Some((style, region)) = pictures {
            snapshots = snapshots.pictures(style, region)?;
        }
        let format =
            if style.is_some() && self.format.is_table() { Format::Text } else { self.format };
        Ok(SnapshotFiles {
            are_pictures,
            name: self.name.clone(),
            snapshots: style.into_iter().fold(snapshots, Snapshots::like),
            format,
            detail,
            read_back: ReadBack::new(&self.name, format, false),
            warnings: Vec::new(),
        })
    }
}

pub(super) struct SnapshotFiles {
    name: String,
    snapshots: Snapshots,
    format: Format,
    /// Pictures are not meant to be read back.
    are_pictures: bool,
    detail: Detail,
    read_back: ReadBack,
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
        self.read_back.add(universe);
    }
}

impl Observer for SnapshotFiles {
    fn sampling(&self) -> Sampling {
        self.snapshots.sampling()
    }

    fn check(&self, run: &Run<'_>, ranks: &Ranks) -> Result<()> {
        self.snapshots.check(run, ranks)
    }

    fn start(&mut self, start: &Start<'_>) -> Result<()> {
        self.snapshots.start(start)?;
        for warning in self.snapshots.warnings() {
            warn(format_args!("{}: {}", self.name, warning.describe(wording)));
        }
        Ok(())
    }

    fn observe(&mut self, sample: &Sample<'_>) -> Result<()> {
        self.snapshots.observe(sample)?;
        if !self.are_pictures {
            self.take_note(sample.universe()?);
        }
        Ok(())
    }

    fn bookmark(&self, generations: Range<u64>) -> Option<u64> {
        self.snapshots.bookmark(generations)
    }

    fn finish(&mut self) -> Result<()> {
        omissions::say_left_out(&self.name, &self.read_back, self.detail);
        Ok(())
    }
}
