//! The flags for what a run records on its way: statistics, snapshots and animations.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use lifegrid::{
    Animation, Every, Format, Measure, Ranks, Rect, Result, Run, Statistics, TableStyle,
};

use super::animation::NamedAnimation;
use super::snapshots::SnapshotName;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::messages::warn;
use crate::cli::omissions::Detail;
use crate::cli::outputs::{self, is_same_file};
use crate::cli::style::StyleFlags;
use crate::cli::{signals, values};

/// Extensions that promise something other than CSV, besides those of the formats for cells.
const NOT_CSV: [&str; 16] = [
    "gif", "h5", "html", "jpg", "jsonl", "mat", "ndjson", "npz", "parquet", "pdf", "svg", "tsv",
    "xls", "xlsx", "xml", "yaml",
];

#[derive(Args)]
#[command(next_help_heading = "Along the way")]
pub(super) struct Recording {
    /// Record every N generations, and the first and the last; or `log` for 20 a decade [default: 1]
    #[arg(long, value_name = "N")]
    every: Option<Every>,

    /// Write generation and population to this CSV as the run goes, or - for standard output
    #[arg(long, value_name = "FILE.csv")]
    pub stats: Option<PathBuf>,

    /// Add these columns to the statistics: births, deaths or births,deaths
    #[arg(long, value_name = "LIST", value_delimiter = ',', requires = "stats")]
    measure: Vec<Measure>,

    /// Save snapshots under this name, with the generation in place of {} or {:06}
    #[arg(long, value_name = "NAME", value_parser = SnapshotName::parse)]
    snapshots: Option<SnapshotName>,

    /// The cells that a GIF or PNG snapshots show. On a board, 0,0 is the top left [default: the action]
    #[arg(long, value_name = "X,Y,WxH", allow_hyphen_values = true)]
    pub region: Option<Rect>,

    /// The time that each frame of a GIF stays [default: 60ms]
    #[arg(long, value_name = "TIME", value_parser = values::duration)]
    delay: Option<Duration>,

    #[command(flatten)]
    style: StyleFlags,
}

pub(super) fn is_gif(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gif"))
}

impl Recording {
    /// Whether these flags name any files besides the statistics.
    pub fn has_other_files(&self) -> bool {
        self.snapshots.is_some()
    }

    /// A regular file that a run from the generation `first` records to, and could go on with.
    pub fn first_file(&self, first: u64) -> Option<PathBuf> {
        let is_file =
            |path: &PathBuf| !outputs::is_stdout(path) && (path.is_file() || !path.exists());
        let snapshot = self.snapshots.as_ref().map(|snapshots| snapshots.path(first));
        self.stats.iter().cloned().chain(snapshot).find(is_file)
    }

    pub fn snapshot_format(&self) -> Option<Format> {
        self.snapshots.as_ref().map(|snapshots| snapshots.format)
    }

    /// Warns if the name of the statistics promises another format than they have.
    pub fn warn_of_stats_name(&self) {
        let Some(path) = &self.stats else { return };
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_other = match Format::from_path(path) {
            Some(format) => !matches!(format, Format::Csv | Format::Text),
            None => NOT_CSV.contains(&extension.as_str()),
        };
        if is_other {
            warn(format_args!("{}: --stats writes CSV, not {extension}", path.display()));
        }
    }

    /// Warns of the images and tables that `--invert` does not reach when it is for the outputs.
    pub fn warn_of_invert(&self, has_gifs: bool) {
        if self.snapshot_format().is_some_and(Format::is_matrix) {
            warn("--invert is not for snapshots, so they are written as they are");
        }
        if has_gifs {
            warn("--invert is not for animations, so the GIF is drawn as it is");
        }
    }

    /// The file for statistics, if it does not exist yet.
    pub fn new_statistics(&self) -> Option<&Path> {
        self.stats.as_deref().filter(|path| !outputs::is_stdout(path) && !path.exists())
    }

    /// Checks the flags against each other and against a run that reads `input`.
    pub fn check(&self, input: &Path, has_gifs: bool) -> Outcome {
        let records = self.stats.is_some() || self.has_other_files() || has_gifs;
        let problem = if self.every.is_some() && !records {
            "--every needs something to record: --stats, --snapshots or -o FILE.gif"
        } else if self.delay.is_some() && !has_gifs {
            "--delay is for -o FILE.gif"
        } else if let Some(flag) =
            self.picture_flag().filter(|_| !has_gifs && !self.has_png_snapshots())
        {
            &format!("{flag} is for -o FILE.gif, or for PNG snapshots")
        } else if self.stats.as_deref().is_some_and(|stats| is_same_file(stats, input)) {
            "--stats names the input, which would be lost"
        } else {
            return Ok(());
        };
        Err(Failure::Usage(problem.into()))
    }

    /// One of the given flags that only pictures have a use for.
    fn picture_flag(&self) -> Option<&'static str> {
        self.region.map(|_| "--region").or(self.style.given().next())
    }

    fn has_png_snapshots(&self) -> bool {
        self.snapshot_format() == Some(Format::Png)
    }

    /// Claims the files, and adds their observers to a `run` that reads `input`.
    pub fn add_to<'a>(
        &self,
        mut run: Run<'a>,
        gifs: &[PathBuf],
        input: &Path,
        detail: Detail,
        style: Option<TableStyle>,
        ranks: &Ranks,
    ) -> Result<Run<'a>> {
        let every = self.every.unwrap_or(1.into());
        // Animations start first. Their trial run may fail, and statistics make their file at once.
        for path in gifs {
            let output = outputs::open(path, ranks)?;
            let mut animation = Animation::new(output).every(every).style(self.style.style());
            if let Some(region) = self.region {
                animation = animation.region(region);
            }
            if let Some(delay) = self.delay {
                animation = animation.delay(delay);
            }
            run = run.observer(NamedAnimation { path: path.clone(), animation });
        }
        if let Some(path) = &self.stats {
            let output = outputs::open(path, ranks)?;
            signals::mind_backup(&output);
            run = run.observer(Statistics::new(output)?.every(every).measure(self.measure.clone()));
        }
        if let Some(snapshots) = &self.snapshots {
            let are_pictures = self.has_png_snapshots() && self.picture_flag().is_some();
            let pictures = are_pictures.then(|| (self.style.style(), self.region));
            run = run.observer(snapshots.observer(every, input, detail, style, pictures)?);
        }
        Ok(run)
    }
}
