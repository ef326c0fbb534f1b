//! `lifegrid random`.

use std::path::PathBuf;

use clap::Args;

use super::input::{Resources, World};
use super::outputs::Outputs;
use super::{Failure, Outcome, start_threads, values};
use crate::board::{Shape, Soup};
use crate::format::Format;
use crate::rule::Rule;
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

    /// Spread the board over the ranks of an MPI job
    #[arg(long)]
    mpi: bool,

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
        if self.mpi {
            #[cfg(feature = "mpi")]
            return super::cluster::join(&self.resources, |member| self.execute_spread(member));
            #[cfg(not(feature = "mpi"))]
            return Err(super::mpi_is_missing());
        }
        let (soup, rule, shape) = self.recipe()?;
        start_threads(self.resources.threads)?;
        let mut outputs = Outputs::open(&self.outputs, self.to)?;
        let workspace = self.resources.workspace(outputs.directory());
        outputs.prepare(&Universe::blank(shape, &workspace), Format::Rle, false)?;
        outputs.save(&Universe { rule, ..Universe::random_in(shape, soup, &workspace)? })
    }

    #[cfg(feature = "mpi")]
    fn execute_spread(&self, member: &super::cluster::Member) -> Outcome {
        use super::cluster::{Member, check_outputs, create_outputs};
        use crate::board::Portion;
        use crate::format::lgrid::{Header, Layout};

        let ((soup, rule, shape), Member { ranks, workspace, .. }) = (self.recipe()?, member);
        check_outputs(&self.outputs, self.to)?;
        let outputs = create_outputs(&self.outputs, shape, ranks)?;
        let mut portion =
            ranks.agree(Portion::empty(shape, ranks.rank(), ranks.count(), workspace))?;
        let first = portion.first_word();
        portion.board.iter_mut().for_each(|board| {
            board.fill_in_parallel(|start, words| soup.fill(first + start, words))
        });
        let header =
            Header::of(&Universe { rule, ..Universe::blank(shape, workspace) }, Layout::Rows, None);
        Ok(outputs.into_iter().try_for_each(|output| output.save(&header, &portion, ranks))?)
    }

    fn recipe(&self) -> Outcome<(Soup, Rule, Shape)> {
        let usage = |error: crate::Error| Failure::Usage(error.to_string());
        let (rule, Some(shape)) = self.world.loader().world("").map_err(usage)? else {
            return Err(Failure::Usage("a soup needs a board; give one with --size".into()));
        };
        Ok((Soup::new(self.density, self.seed).map_err(usage)?, rule, shape))
    }
}
