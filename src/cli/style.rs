//! The flags for how a picture looks, shared by `show`, `view` and the pictures of `run`.

use clap::Args;
use lifegrid::{Color, Style};

use super::values;

#[derive(Args)]
#[command(next_help_heading = "Pictures")]
pub(super) struct StyleFlags {
    /// The side of a cell [default: what fits, up to 24]
    #[arg(long, value_name = "PIXELS", value_parser = values::pixels)]
    pub cell_size: Option<u32>,

    /// Live cells: a name such as black, or hex digits such as ff8800
    #[arg(long, value_name = "COLOR", alias = "live-colour")]
    live_color: Option<Color>,

    /// Dead cells, likewise
    #[arg(long, value_name = "COLOR", alias = "dead-colour")]
    dead_color: Option<Color>,

    /// Draw lines between all cells
    #[arg(long, value_name = "COLOR", require_equals = true)]
    grid: Option<Option<Color>>,

    /// Leave no gaps between live cells
    #[arg(long, conflicts_with = "grid")]
    no_grid: bool,
}

impl StyleFlags {
    /// The names of the flags that were given.
    pub fn given(&self) -> impl Iterator<Item = &'static str> {
        let flags = [
            ("--cell-size", self.cell_size.is_some()),
            ("--live-color", self.live_color.is_some()),
            ("--dead-color", self.dead_color.is_some()),
            ("--grid", self.grid.is_some()),
            ("--no-grid", self.no_grid),
        ];
        flags.into_iter().filter_map(|(flag, is_given)| is_given.then_some(flag))
    }

    pub fn style(&self) -> Style {
        let mut style = Style::new();
        if let Some(pixels) = self.cell_size {
            style = style.cell_size(pixels);
        }
        if let Some(color) = self.live_color {
            style = style.live_color(color);
        }
        if let Some(color) = self.dead_color {
            style = style.dead_color(color);
        }
        match self.grid {
            Some(Some(color)) => style.grid_color(color),
            Some(None) => style.grid(true),
            None if self.no_grid => style.grid(false),
            None => style,
        }
    }
}
