//! `lifegrid convert`.

use std::path::PathBuf;

use clap::Args;

use super::input::Input;
use super::outputs::Outputs;
use super::{Outcome, start_threads};
use crate::format::{Format, Loaded};

/// Write a file in another format
#[derive(Args)]
#[command(after_help = "Example:\n  lifegrid convert final.lgrid final.rle")]
pub(super) struct Convert {
    /// The output's format, in place of the one that its extension names
    #[arg(long, value_name = "FORMAT", long_help = format!("The output's format: {}", Format::list()))]
    to: Option<Format>,

    #[command(flatten)]
    input: Input,

    /// The file to write, or - for standard output
    #[arg(help_heading = None)]
    output: PathBuf,
}

impl Convert {
    pub fn execute(self) -> Outcome {
        start_threads(self.input.resources.threads)?;
        let mut outputs = Outputs::open(&[self.output], self.to)?;
        let Loaded { universe, format, .. } = self.input.load(outputs.directory())?;
        outputs.prepare(&universe, format, self.input.invert)?;
        outputs.save(&universe)
    }
}
