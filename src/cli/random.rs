//! `lifegrid random`.

use std::path::PathBuf;

use clap::Args;

use super::input::{Resources, World};
use super::outputs::Outputs;
use super::{Failure, Outcome, start_threads, values};
use crate::board::Soup;
use crate::format::Format;
use crate::universe::Universe;

/// Make a random soup
#[derive(Args)]
#[command(after_help = "Example:\n  lifegrid random --size 65536 --topology torus -o soup.lgrid")]
pub(super) struct Random {
    /// A file to write, or - for standard output (RLE unless --to says otherwise); may be repeated
    #[arg(short, long = "output", value_name = "FILE", required = true)]
    outputs: Vec<PathBuf>,

    /// The outputs' format, in place of the one that their extension names
    #[arg(long, value_name = "FORMAT", long_help = format!("The outputs' format: {}", Format::list()))]
    to: Option<Format>,

    /// The chance that a cell is alive, from 0 to 1
    #[arg(long, default_value_t = 0.5, allow_negative_numbers = true)]
    density: f64,

    /// One seed gives one soup, on every machine and in every release
    #[arg(long, default_value = "1", value_parser = values::count)]
    seed: u64,

    /// Accepted for symmetry with run; this command prints only errors
    #[arg(short, long, hide = true)]
    quiet: bool,

    #[command(flatten)]
    world: World,

    #[command(flatten)]
    resources: Resources,
}

impl Random {
    pub fn execute(self) -> Outcome {
        let usage = |error: crate::Error| Failure::Usage(error.to_string());
        let soup = Soup::new(self.density, self.seed).map_err(usage)?;
        let (rule, Some(shape)) = self.world.loader().world("").map_err(usage)? else {
            return Err(Failure::Usage("a soup needs a board; give one with --size".into()));
        };
        start_threads(self.resources.threads)?;
        let mut outputs = Outputs::open(&self.outputs, self.to)?;
        let workspace = self.resources.workspace(outputs.directory());
        outputs.prepare(&Universe::blank(shape, &workspace), Format::Rle, false)?;
        outputs.save(&Universe { rule, ..Universe::random_in(shape, soup, &workspace)? })
    }
}
