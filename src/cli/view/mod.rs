//! `lifegrid view`.
//!
//! One thread answers the keys ([`viewer`]), and never waits for the cells. Another has the universe
//! ([`stage`]), and sends it frames. Until the next one comes, the last is moved and scaled to fit.

mod camera;
mod paint;
mod question;
mod stage;
mod status;
mod terminal;
mod viewer;

use std::io::{self, IsTerminal};
use std::time::Duration;

use clap::Args;
use lifegrid::{Engine, Error, ErrorKind, Gpu, Rect, Simulation, clean_up};
use signal_hook::consts::SIGINT;

use self::paint::{Dots, Painter};
use self::stage::{Order, Stage};
use self::terminal::Terminal;
pub(super) use self::terminal::restore as restore_terminal;
use self::viewer::{Ending, Viewer};
use super::failure::{Failure, Outcome};
use super::figures::grouped;
use super::input::Input;
use super::messages::{say, warn};
use super::player::Player;
use super::progress::phases;
use super::style::StyleFlags;
use super::{figures, signals, unused, values};

/// Watch a board or pattern in the terminal: pan, zoom, play and pause
#[derive(Args)]
#[command(after_help = "Press ? for the keys, and q to quit.

Examples:
  lifegrid view data/gosper-gun.rle --play
  lifegrid view final.lgrid --region 1000,1000,200x100")]
pub(super) struct View {
    /// The cells to look at first. On a board, 0,0 is the top left [default: all]
    #[arg(long, value_name = "X,Y,WxH", allow_hyphen_values = true)]
    region: Option<Rect>,

    /// Start playing at once
    #[arg(long)]
    play: bool,

    /// The first step: the generations from one frame to the next [default: 1]
    #[arg(long, value_name = "N", value_parser = values::positive_count)]
    every: Option<u64>,

    /// The least time that each frame stays [default: 60ms]
    #[arg(long, value_name = "TIME", value_parser = values::duration)]
    delay: Option<Duration>,

    /// Start in braille, which has four times the dots of half blocks
    #[arg(long)]
    braille: bool,

    /// auto, stripes, tiles, hashlife, gpu or reference
    #[arg(long, default_value = "auto")]
    engine: Engine,

    #[command(flatten)]
    input: Input,

    #[command(flatten)]
    style: StyleFlags,
}

impl View {
    pub fn execute(self) -> Outcome {
        let needs_terminal = || {
            Failure::Usage("view needs a terminal; `lifegrid show` draws to a pipe or a PNG".into())
        };
        if !io::stdout().is_terminal() || std::env::var_os("TERM").is_some_and(|it| it == "dumb") {
            return Err(needs_terminal());
        }
        phases::watch(self.input.quiet);
        let ((universe, format), reload) = self.input.load_repeatably()?;
        unused::check_invert(self.input.invert, format);
        unused::check_region(self.region, universe.shape());
        if !self.engine.accepts(universe.shape(), universe.rule()) {
            let declined = figures::declined(self.engine, universe.shape(), universe.rule());
            warn(format_args!("{declined}, so auto runs instead"));
        } else if self.engine == Engine::Gpu {
            Gpu::open()?;
        }

        let dots = if self.braille { Dots::Braille } else { Dots::HalfBlocks };
        let painter = Painter::new(&self.style.style(), universe.size(), dots);
        let rule = universe.rule().to_string();
        let player =
            Player::new(Simulation::new(universe).engine(self.engine), self.every, self.delay);
        let step = player.step;
        let engine = self.engine;
        let restart = Box::new(move || Ok(Simulation::new(reload()?).engine(engine)));
        let stage = Stage::start(player, restart, self.style.style())?;
        let terminal = Terminal::take().map_err(|_| needs_terminal())?;
        let mut viewer = Viewer::new(terminal, stage, painter, rule, step);
        match self.region {
            Some(region) => viewer.fit(region),
            None => viewer.order(Order::Fit { is_action: false }),
        }
        viewer.set_playing(self.play);

        let ending = viewer.run();
        let last_seen = viewer.last_seen().filter(|_| !self.input.quiet);
        if viewer.is_saving() {
            signals::exit_with("The save was not finished.");
        }
        drop(viewer);
        if let Ok(Ending::Interrupted) = ending {
            signals::respond(SIGINT);
        }
        // The other thread may be in a long pass, which is not waited for.
        clean_up();
        match ending.map_err(|error| Error::io("cannot use the terminal", error))? {
            Ending::Broken => Err(Error::new(
                ErrorKind::Invalid,
                "the viewer has failed through a bug in lifegrid",
            )
            .into()),
            _ => {
                if let Some((generation, region)) = last_seen {
                    say(format_args!(
                        "Left at generation {}, with --region={region}",
                        grouped(generation)
                    ));
                }
                Ok(())
            }
        }
    }
}
