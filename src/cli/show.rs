//! `lifegrid show`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use lifegrid::{
    Control, Format, Output, Picture, Ranks, Rect, Result, Run, Simulation, Universe, parse_count,
};

use super::failure::{Failure, Outcome};
use super::figures::{self, grouped};
use super::input::Input;
use super::messages::{describe, print, warn, wording};
use super::player::Player;
use super::progress;
use super::progress::phases::{self, Phase, Subject};
use super::style::StyleFlags;
use super::{outputs, unused, values};

/// Draw a board or pattern in the terminal, or as a picture
#[derive(Args)]
#[command(after_help = "Examples:
  lifegrid show data/gosper-gun.rle --play
  lifegrid show final.lgrid --region 1000,1000,200x100 -o detail.png
  lifegrid show data/gosper-gun.rle --cell-size 12 --grid --live-color black -o gun.png")]
pub(super) struct Show {
    /// Write a PNG for people, or - for standard output. For one pixel a cell, use convert
    #[arg(short, long, value_name = "FILE.png", group = "medium")]
    output: Option<PathBuf>,

    /// The cells to draw. On a board, 0,0 is the top left [default: all]
    #[arg(long, value_name = "X,Y,WxH", allow_hyphen_values = true)]
    region: Option<Rect>,

    /// Animate in the terminal, until Ctrl-C. To pan, zoom and pause, use view
    #[arg(long, group = "medium")]
    play: bool,

    /// How many generations to play, or to step before drawing the PNG
    #[arg(short, long, value_name = "N", value_parser = parse_count, requires = "medium")]
    generations: Option<u64>,

    /// Generations a frame of --play [default: 1]
    #[arg(long, value_name = "N", value_parser = values::positive_count, requires = "medium")]
    every: Option<u64>,

    /// The time that each frame stays [default: 60ms]
    #[arg(long, value_name = "TIME", value_parser = values::duration, requires = "medium")]
    delay: Option<Duration>,

    #[command(flatten)]
    input: Input,

    #[command(flatten)]
    style: StyleFlags,
}

impl Show {
    pub fn execute(self) -> Outcome {
        self.check()?;
        self.warn_of_unused_flags();
        phases::watch(self.input.quiet);
        let output =
            self.output.as_ref().map(|path| outputs::open(path, &Ranks::default())).transpose()?;
        let (mut universe, format) = self.input.load(output.as_ref().and_then(Output::target))?;
        unused::check_invert(self.input.invert, format);
        unused::check_region(self.region, universe.shape());
        if self.play {
            return Ok(self.play(universe)?);
        }
        if let Some(generations) = self.generations {
            self.check_size(&universe)?;
            universe = self.step(universe, generations)?;
        }
        let subject = || Subject::Named(self.input.name());
        let region = self.region.unwrap_or_else(|| {
            phases::during(Phase::Drawing, subject(), || Picture::default_region(&universe))
        });
        if let Some(output) = output {
            let picture =
                phases::during(Phase::Drawing, subject(), || self.picture(&universe, region))?;
            for warning in picture.warnings() {
                warn(warning.describe(wording));
            }
            let subject =
                output.target().map_or(Subject::Unseen, |it| Subject::named(it.display()));
            phases::during(Phase::Writing, subject, || output.write(|out| picture.write_png(out)))?;
        } else {
            let mut player = Player::new(Simulation::new(universe), None, None);
            let lines = phases::during(Phase::Drawing, subject(), || lines(&mut player, region))?;
            print(lines.join("\n"))?;
        }
        phases::summarise();
        Ok(())
    }

    /// Checks that the flags go together.
    fn check(&self) -> Outcome {
        let problem = match &self.output {
            Some(path)
                if path.extension().is_some() && Format::from_path(path) != Some(Format::Png) =>
            {
                format!(
                    "{}: show writes only PNG; for a GIF, use run --every N -o FILE.gif",
                    path.display()
                )
            }
            Some(path) if outputs::is_same_file(path, &self.input.path) => {
                "-o names the input, whose cells a picture would not keep".into()
            }
            _ if self.play && self.generations.is_none() && !io::stdout().is_terminal() => {
                "--play needs a terminal, or -g to say when to stop".into()
            }
            _ => return Ok(()),
        };
        Err(Failure::Usage(problem))
    }

    fn picture(&self, universe: &Universe, region: Rect) -> Result<Picture> {
        Picture::with_style(universe, region, Picture::SIDE, Picture::SIDE, &self.style.style())
    }

    /// Refuses a cell size before the stepping, unless the region depends on that.
    fn check_size(&self, universe: &Universe) -> Result<()> {
        if self.style.cell_size.is_none() {
            return Ok(());
        }
        let board = universe.size().map(|size| (size.width(), size.height()));
        let region = self.region.unwrap_or_else(|| Picture::default_region(universe));
        if self.region.is_some() || board == Some((region.width, region.height)) {
            self.picture(universe, region)?;
        }
        Ok(())
    }

    fn warn_of_unused_flags(&self) {
        for flag in self.style.given().filter(|_| self.output.is_none()) {
            warn(format_args!("{flag} is for -o FILE.png, so the terminal shows plain text"));
        }
        if self.play {
            return;
        }
        for (flag, is_given) in
            [("--every", self.every.is_some()), ("--delay", self.delay.is_some())]
        {
            if is_given {
                warn(format_args!(
                    "{flag} is for --play, so one still picture is drawn; `lifegrid run` makes GIFs"
                ));
            }
        }
        if self.generations.is_some() {
            return;
        }
        // In the terminal, the caption names the topology.
        let hides_topology = self.input.board.has_bare_topology() && self.output.is_some();
        for (flag, is_unseen) in [
            ("--rule", self.input.board.has_bare_rule() && !self.input.board.has_states()),
            ("--topology", hides_topology),
        ] {
            if is_unseen {
                warn(format_args!(
                    "{flag} shows only with --play or -g, so the cells are drawn as they were read"
                ));
            }
        }
    }

    /// Steps as far as it can, since a script may rely on getting a picture in any case.
    fn step(&self, universe: Universe, generations: u64) -> Result<Universe> {
        let mut run = Run::new(generations);
        if !self.input.quiet {
            run = progress::add_to(run, universe.shape());
        }
        let mut simulation = Simulation::new(universe);
        if let Err(error) =
            phases::during(Phase::Stepping, Subject::Unseen, || run.execute(&mut simulation))
        {
            warn(format_args!(
                "-g cannot be reached, so generation {} is drawn: {}",
                grouped(simulation.generation()),
                describe(&error)
            ));
        }
        simulation.into_universe()
    }

    fn play(&self, universe: Universe) -> Result<()> {
        let last = self.generations.map_or(Ok(u64::MAX), |it| universe.generation_after(it))?;
        let mut followed = self.region.map_or_else(|| Picture::opening_region(&universe), Ok)?;
        let range = u64::from(universe.rule().range());
        let mut looked = universe.generation();
        let mut player = Player::new(Simulation::new(universe), self.every, self.delay);
        let mut clear = "\x1b[2J";
        loop {
            // A view that only grows does not jitter.
            let board = player.simulation.shape().map(|shape| shape.size());
            let is_whole = board
                .is_some_and(|it| (it.width(), it.height()) == (followed.width, followed.height));
            // Finding the action takes as long as drawing. So that waits until the action may have
            // crossed its margin of two cells, and a 64th of the picture.
            let slack = (followed.width.max(followed.height) / 64).max(2);
            let is_due =
                player.generation() - looked > slack / range || player.generation() == last;
            if self.region.is_none() && !is_whole && is_due {
                looked = player.generation();
                let universe = player.simulation.universe()?;
                if followed.union(Picture::default_region(universe)) != followed {
                    followed = followed.union(Picture::action_region(universe)?);
                }
            }
            // Overwriting each line, and erasing what is left of it, does not flicker.
            let lines = lines(&mut player, followed)?.join("\x1b[K\n");
            std::thread::sleep(player.rest_of_delay());
            player.start_delay();
            print(format_args!("{}\x1b[H{lines}\x1b[J", std::mem::take(&mut clear)))?;
            let Some(target) = player.next_target().filter(|_| player.generation() < last) else {
                return Ok(());
            };
            while player.generation() < target.min(last) {
                player.step_toward(target.min(last), Control::new())?;
            }
        }
    }
}

/// The lines of a picture that fits the terminal, and a caption.
fn lines(player: &mut Player, region: Rect) -> Result<Vec<String>> {
    let (rows, columns) = console::Term::stdout().size_checked().unwrap_or((52, 100));
    let frame = player.frame(region, columns.max(8).into(), 2 * u32::from(rows.max(6) - 2))?;
    let mut caption = format!(
        "Generation {}: {} alive on the {}",
        grouped(frame.generation),
        grouped(frame.population),
        figures::board(player.simulation.shape())
    );
    if frame.picture.scale() > 1 {
        caption += &format!(", at 1:{}", frame.picture.scale());
    }
    let mut lines = frame.picture.to_lines();
    lines.push(caption);
    Ok(lines)
}
