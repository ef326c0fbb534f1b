//! `lifegrid convert`.

use std::fmt::Display;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use lifegrid::{Ranks, Rect, Result, Size, Topology, Turn, Universe};

use super::failure::Outcome;
use super::format::FormatFlags;
use super::input::Input;
use super::messages::{say, warn};
use super::omissions::Detail;
use super::outputs::Outputs;
use super::progress::phases::{self, Phase, Subject};
use super::{unused, values};

/// Write a file in another format, or cropped and turned
#[derive(Args)]
#[command(after_help = "Examples:
  lifegrid convert final.lgrid final.rle
  lifegrid convert final.lgrid part.rle --region 1000,1000,200x100 --rotate 90")]
pub(super) struct Convert {
    /// Keep only these cells. On a board, 0,0 is the top left
    #[arg(long, value_name = "X,Y,WxH", allow_hyphen_values = true)]
    region: Option<Rect>,

    /// Then rotate clockwise, by 90, 180 or 270
    #[arg(long, value_name = "DEGREES", value_parser = values::rotation)]
    #[arg(allow_negative_numbers = true)]
    rotate: Option<Turn>,

    /// Then flip: horizontal swaps left and right, vertical top and bottom
    #[arg(long, value_name = "WAY", ignore_case = true, hide_possible_values = true)]
    flip: Option<Flip>,

    #[command(flatten)]
    format: FormatFlags,

    #[command(flatten)]
    input: Input,

    /// The file to write, or - for standard output
    #[arg(help_heading = None)]
    output: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Flip {
    Horizontal,
    Vertical,
}

impl Convert {
    pub fn execute(self) -> Outcome {
        let paths = std::slice::from_ref(&self.output);
        phases::watch(self.input.quiet);
        let mut outputs = Outputs::open(
            paths,
            &self.format,
            &self.input.alive,
            &self.input.resources,
            &Ranks::default(),
        )?;
        let turn = self.turn();
        let universes = 1 + u64::from(self.region.is_some() || turn.is_some());
        let (mut universe, format) = self.input.load_among(universes, outputs.main_target())?;
        let in_file = |error: lifegrid::Error| error.in_file(self.input.name());
        if let Some(area) = self.region {
            universe = self.crop(&universe, area, outputs.are_matrices(format)).map_err(in_file)?;
        }
        if let Some(turn) = turn {
            universe = self.apply(&universe, turn).map_err(in_file)?;
        }
        outputs.prepare(&universe, format, self.input.invert)?;
        outputs.save(&universe, Detail::Brief.unless(self.input.quiet))?;
        phases::summarise();
        Ok(())
    }

    /// The rotation and the flip as one turn, unless they change nothing.
    fn turn(&self) -> Option<Turn> {
        let flip = match self.flip {
            Some(Flip::Horizontal) => Turn::FLIP_HORIZONTAL,
            Some(Flip::Vertical) => Turn::FLIP_VERTICAL,
            None => Turn::default(),
        };
        Some(self.rotate.unwrap_or_default().then(flip)).filter(|&turn| turn != Turn::default())
    }

    /// An image or table gets the whole `area`, also where a pattern leaves it empty.
    fn crop(&self, whole: &Universe, area: Rect, for_matrix: bool) -> Result<Universe> {
        unused::check_region(Some(area), whole.shape());
        let Some(topology) = whole.topology() else {
            let crop = || if for_matrix { whole.region(area) } else { whole.cropped(area) };
            let part = self.during(Phase::Cropping, crop)?;
            if let Some(live) = whole.bounding_box().filter(|_| part.bounding_box().is_none()) {
                warn(format_args!(
                    "--region holds no live cell; the pattern is at {},{},{}x{}",
                    live.x, live.y, live.width, live.height
                ));
            }
            return Ok(part);
        };
        if let Some(shape) = whole.shape().filter(|shape| overhangs(area, shape.size())) {
            self.note(format_args!("the region reaches past the board {shape}, and is dead there"));
        }
        let mut part = self.during(Phase::Cropping, || whole.cropped(area))?;
        if self.input.board.has_bare_topology() {
            part.set_topology(topology)?;
        } else if topology != Topology::Plane && part.topology() != Some(topology) {
            self.note(format_args!("the region is a plane; --topology would join its edges"));
        }
        Ok(part)
    }

    fn apply(&self, universe: &Universe, turn: Turn) -> Result<Universe> {
        let turned = self.during(Phase::Turning, || universe.turned(turn))?;
        universe.turn_warnings(turn).iter().for_each(warn);
        if let Some((before, after)) = universe.shape().zip(turned.shape())
            && before.topology() != after.topology()
        {
            self.note(format_args!("the joins of the edges turn too: {before} becomes {after}"));
        }
        Ok(turned)
    }

    fn during<T>(&self, phase: Phase, work: impl FnOnce() -> T) -> T {
        phases::during(phase, Subject::Named(self.input.name()), work)
    }

    fn note(&self, note: impl Display) {
        if !self.input.quiet {
            say(format_args!("note: {note}"));
        }
    }
}

/// Whether `area` is partly on a board of `size`, and partly off it.
fn overhangs(area: Rect, size: Size) -> bool {
    let leaves =
        |start: i64, length: u64, side| start < 0 || length.saturating_add(start as u64) > side;
    unused::overlaps(area, size)
        && (leaves(area.x, area.width, size.width()) || leaves(area.y, area.height, size.height()))
}
