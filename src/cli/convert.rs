//! `lifegrid convert`.

use std::path::PathBuf;

use clap::Args;
use lifegrid::{Format, Ranks};

use super::failure::Outcome;
use super::input::Input;
use super::messages::format_names;
use super::omissions::Detail;
use super::outputs::Outputs;

/// Write a file in another format
#[derive(Args)]
#[command(after_help = "Example:\n  lifegrid convert final.lgrid final.rle")]
pub(super) struct Convert {
    /// The output's format, in place of the one that its extension names
    #[arg(long, value_name = "FORMAT", long_help = format!("The output's format: {}", format_names()))]
    to: Option<Format>,

    #[command(flatten)]
    input: Input,

    /// The file to write, or - for standard output
    #[arg(help_heading = None)]
    output: PathBuf,
}

impl Convert {
    pub fn execute(self) -> Outcome {
        let mut outputs = Outputs::open(&[self.output], self.to, &Ranks::default())?;
        let loaded = self.input.load(outputs.main_target())?;
        let format = loaded.format();
        let universe = loaded.into_universe();
        outputs.prepare(&universe, format, self.input.invert)?;
        outputs.save(&universe, Detail::Brief.unless(self.input.quiet))
    }
}
