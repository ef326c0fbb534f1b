//! `lifegrid show`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;

use super::input::Input;
use super::report::{self, grouped};
use super::{Failure, Outcome, outputs, print, start_threads, values};
use crate::board::Rect;
use crate::engine::Simulation;
use crate::error::Result;
use crate::format::Format;
use crate::render::{self, Picture};
use crate::system::directory_of;
use crate::universe::Universe;

/// Draw a board or pattern in the terminal, or as a picture
#[derive(Args)]
#[command(after_help = "Examples:
  lifegrid show data/gosper-gun.rle --play
  lifegrid show final.lgrid --region 1000,1000,200x100 -o detail.png")]
pub(super) struct Show {
    /// Write a PNG for people, or - for standard output. For one pixel a cell, use convert
    #[arg(short, long, value_name = "FILE.png", conflicts_with = "play")]
    output: Option<PathBuf>,

    /// The cells to draw. On a board, 0,0 is the top left [default: all]
    #[arg(long, value_name = "X,Y,WxH", value_parser = values::region, allow_hyphen_values = true)]
    region: Option<Rect>,

    /// Animate in the terminal, until Ctrl-C
    #[arg(long)]
    play: bool,

    /// Stop playing after this many generations
    #[arg(short, long, value_name = "N", value_parser = values::count, requires = "play")]
    generations: Option<u64>,

    /// Generations a frame
    #[arg(long, value_name = "N", value_parser = values::positive_count, default_value = "1", requires = "play")]
    every: u64,

    /// The time that each frame stays
    #[arg(long, value_name = "TIME", value_parser = values::duration, default_value = "60ms", requires = "play")]
    delay: Duration,

    #[command(flatten)]
    input: Input,
}

impl Show {
    pub fn execute(self) -> Outcome {
        if let Some(path) = self
            .output
            .as_ref()
            .filter(|path| path.extension().is_some() && Format::of_path(path) != Some(Format::Png))
        {
            return Err(Failure::Usage(format!(
                "{}: show writes only PNG; for a GIF, use run --every N -o FILE.gif",
                path.display()
            )));
        } else if self
            .output
            .as_ref()
            .is_some_and(|path| outputs::is_same_file(path, &self.input.path))
        {
            return Err(Failure::Usage(
                "-o names the input, whose cells a picture would not keep".into(),
            ));
        } else if self.play && self.generations.is_none() && !io::stdout().is_terminal() {
            return Err(Failure::Usage(
                "--play needs a terminal, or -g to say when to stop".into(),
            ));
        }
        start_threads(self.input.resources.threads)?;
        let output = self.output.as_deref().map(outputs::open).transpose()?;
        let universe = self
            .input
            .load(output.as_ref().and_then(|output| output.target()).map(directory_of))?
            .universe;
        let region = self.region.unwrap_or_else(|| render::default_region(&universe.cells));
        Ok(match output {
            Some(output) => output.write(|out| render::write_png(&universe.cells, region, out)),
            None if self.play => self.play(universe, region),
            None => print(frame(&universe, region).join("\n")),
        }?)
    }

    fn play(&self, universe: Universe, mut region: Rect) -> Result<()> {
        let last = self
            .generations
            .map_or(Ok(u64::MAX), |generations| universe.generation_after(generations))?;
        let (mut simulation, mut clear) = (Simulation::new(universe), "\x1b[2J");
        loop {
            let (shown, universe) = (Instant::now(), simulation.universe()?);
            if self.region.is_none() {
                // A view that only grows does not jitter.
                region = region.union(render::default_region(&universe.cells));
            }
            // Overwriting each line, and erasing what is left of it, does not flicker.
            print(format_args!(
                "{}\x1b[H{}\x1b[J",
                std::mem::take(&mut clear),
                frame(universe, region).join("\x1b[K\n")
            ))?;
            if simulation.generation() == last {
                return Ok(());
            }
            simulation.step(self.every.min(last - simulation.generation()))?;
            std::thread::sleep(self.delay.saturating_sub(shown.elapsed()));
        }
    }
}

/// The lines of a picture that fits the terminal, and a caption.
fn frame(universe: &Universe, region: Rect) -> Vec<String> {
    let (rows, columns) = console::Term::stdout().size_checked().unwrap_or((52, 100));
    let picture = Picture::new(
        &universe.cells,
        region,
        (columns.max(8).into(), 2 * u64::from(rows.max(6) - 2)),
    );
    let (generation, population) = (grouped(universe.generation), grouped(universe.population()));
    let scale =
        if picture.scale() > 1 { format!(", at 1:{}", picture.scale()) } else { String::new() };
    let mut lines = render::draw(&picture);
    lines.push(format!(
        "Generation {generation}: {population} alive on the {}{scale}",
        report::board(universe.cells.shape())
    ));
    lines
}
