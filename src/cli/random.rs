//! `lifegrid random`.

use std::path::PathBuf;

use clap::Args;
use lifegrid::{ErrorKind, Format, Ranks, Result, Shape, Universe, parse_count};

use super::board::BoardFlags;
use super::failure::{Failure, Outcome};
use super::messages::{describe, format_names, warn};
use super::omissions::Detail;
use super::outputs::Outputs;
use super::resources::Resources;
use super::{cluster, figures, values};

/// Make a random soup
#[derive(Args)]
#[command(after_help = "Example:\n  lifegrid random --size 65536 --topology torus -o soup.lgrid")]
pub(super) struct Random {
    /// A file to write, or - for standard output (RLE unless --to says otherwise); may be repeated
    #[arg(short, long = "output", value_name = "FILE", required = true)]
    outputs: Vec<PathBuf>,

    /// The outputs' format, in place of the one that their extension names
    #[arg(long, value_name = "FORMAT", long_help = format!("The outputs' format: {}", format_names()))]
    to: Option<Format>,

    /// The chance that a cell is alive, from 0 to 1
    #[arg(long, default_value_t = 0.5, value_parser = values::density, allow_negative_numbers = true)]
    density: f64,

    /// One seed gives one soup, on every machine and in every release
    #[arg(long, default_value = "1", value_parser = parse_count)]
    seed: u64,

    /// Spread the board over the ranks of an MPI job
    #[arg(long)]
    mpi: bool,

    /// No summary
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten)]
    board: BoardFlags,

    #[command(flatten)]
    resources: Resources,
}

impl Random {
    pub fn execute(self) -> Outcome {
        cluster::with_ranks(self.mpi, |ranks| self.execute_on(ranks))
    }

    fn execute_on(&self, ranks: &Ranks) -> Outcome {
        let mut board = self.board.overrides();
        let Some(size) = board.size.filter(|_| !board.unbounded) else {
            return Err(Failure::Usage("a soup needs a board; give one with --size".into()));
        };
        let shape = Shape::new(size, board.topology.unwrap_or_default())
            .map_err(|error| Failure::Usage(describe(&error)))?;
        // Here `--size` is also the size of a soup that has no board.
        board.unbounded = self.board.names_unbounded();
        self.board.warn_of_overridden(&board);

        let mut outputs = Outputs::open(&self.outputs, self.to, ranks)?;
        let workspace = self.resources.start(self.mpi.then_some(ranks), outputs.main_target())?;
        // A large empty board takes no room, so the outputs are checked before any is taken.
        let mut soup = Universe::empty_in(shape.size(), shape.topology(), &workspace)?;
        soup.set_rule(board.rule.unwrap_or_default());
        outputs.prepare(&soup, Format::Rle, false)?;
        soup.randomize(self.density, self.seed)?;
        if board.unbounded {
            soup = without_board(soup)?;
        }
        outputs.save(&soup, Detail::Brief.unless(self.quiet))
    }
}

/// The soup on the unbounded plane, or else a warning of why it keeps its board.
fn without_board(soup: Universe) -> Result<Universe> {
    let obstacle = match soup.to_unbounded() {
        Err(error) if error.kind() == ErrorKind::Unsupported => "with --mpi a soup needs a board",
        Err(error) if error.kind() == ErrorKind::TooLarge => {
            "the soup is too large for --memory without a board"
        }
        moved => return moved,
    };
    let board = figures::board(soup.shape());
    warn(format_args!("{obstacle}, so it is written on the {board}, not the unbounded plane"));
    Ok(soup)
}
