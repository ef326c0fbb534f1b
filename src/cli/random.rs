//! `lifegrid random`.

use std::path::PathBuf;

use clap::Args;
use lifegrid::{Format, Ranks, Symmetry, Universe, parse_count};

use super::board::BoardFlags;
use super::failure::Outcome;
use super::format::FormatFlags;
use super::omissions::Detail;
use super::outputs::Outputs;
use super::progress::phases::{self, Phase, Subject};
use super::resources::Resources;
use super::{cluster, values};

/// Make a random soup
#[derive(Args)]
#[command(after_help = "Examples:
  lifegrid random --size 65536 --topology torus -o soup.lgrid
  lifegrid random --soup example17 -o soup.rle")]
pub(super) struct Random {
    /// A file to write, or - for standard output (RLE unless --to says otherwise); may be repeated
    #[arg(short, long = "output", value_name = "FILE", required = true)]
    outputs: Vec<PathBuf>,

    #[command(flatten)]
    format: FormatFlags,

    /// The chance that a cell is alive, from 0 to 1
    #[arg(long, default_value_t = 0.5, value_parser = values::density, allow_negative_numbers = true)]
    density: f64,

    /// One seed gives one soup, on every machine and in every release
    #[arg(long, default_value = "1", value_parser = parse_count)]
    seed: u64,

    /// Make the soup that a census gives this name, on the unbounded plane
    #[arg(long, value_name = "NAME", conflicts_with_all = ["density", "seed", "size", "topology", "mpi"])]
    soup: Option<String>,

    /// The symmetry of that census
    #[arg(long, default_value = "C1", requires = "soup", conflicts_with_all = ["size", "topology"])]
    symmetry: Symmetry,

    /// Spread the board over the ranks of an MPI job
    #[arg(long)]
    mpi: bool,

    /// No progress and no summary
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten)]
    board: BoardFlags,

    #[command(flatten)]
    resources: Resources,
}

impl Random {
    pub fn execute(self) -> Outcome {
        match &self.soup {
            Some(name) => self.save_named(name),
            None => cluster::with_ranks(self.mpi, |ranks| self.execute_on(ranks)),
        }
    }

    fn save_named(&self, name: &str) -> Outcome {
        let mut soup = self.symmetry.soup(name)?;
        soup.set_rule(self.board.unbounded_rule()?);
        let ranks = Ranks::default();
        let mut outputs = Outputs::open(&self.outputs, &self.format, &[], &self.resources, &ranks)?;
        outputs.prepare(&soup, Format::Rle, false)?;
        outputs.save(&soup, Detail::Brief.unless(self.quiet))
    }

    fn execute_on(&self, ranks: &Ranks) -> Outcome {
        let (board, shape) = self.board.soup()?;
        phases::watch(self.quiet);
        let subject = || Subject::named(format_args!("{} cells", shape.size()));
        let mut outputs = Outputs::open(&self.outputs, &self.format, &[], &self.resources, ranks)?;
        let workspace = self.resources.start(self.mpi.then_some(ranks), outputs.main_target())?;
        let mut soup = if board.is_unbounded() {
            phases::during(Phase::Randomizing, subject(), || {
                Universe::random_unbounded(shape.size(), self.density, self.seed, &workspace)
            })?
        } else {
            // A large empty board takes no room, so the outputs are checked before any is taken.
            Universe::empty_in(shape.size(), shape.topology(), &workspace)?
        };
        soup.set_rule(board.rule().cloned().unwrap_or_default());
        outputs.prepare(&soup, Format::Rle, false)?;
        if !board.is_unbounded() {
            // Its working file must not take the space that the outputs have just found.
            if soup.exceeds_memory() {
                outputs.reserve(&soup)?;
            }
            phases::during(Phase::Randomizing, subject(), || {
                soup.randomize(self.density, self.seed)
            })?;
        }
        outputs.save(&soup, Detail::Brief.unless(self.quiet))?;
        phases::summarise();
        Ok(())
    }
}
