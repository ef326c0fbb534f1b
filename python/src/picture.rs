//! A universe as a PNG or a GIF for people.

use lifegrid::{Animation, Picture, Rect, Result, Run, Simulation, Style, Universe};
use pyo3::prelude::*;

use crate::error::wording;

/// The arguments of `Universe.picture` besides the region, from a dictionary.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Look {
    pixels: u32,
    cell_size: Option<u32>,
    grid: Option<Grid>,
    live_color: Option<String>,
    dead_color: Option<String>,
}

#[derive(FromPyObject)]
enum Grid {
    Drawn(bool),
    Colored(String),
}

impl Look {
    /// Returns the file, and the warnings about it.
    pub fn draw(
        &self,
        universe: &Universe,
        region: Option<Rect>,
    ) -> Result<(Vec<u8>, Vec<String>)> {
        let style = self.style()?;
        let region = region.unwrap_or_else(|| Picture::default_region(universe));
        let picture = Picture::with_style(universe, region, self.pixels, self.pixels, &style)?;
        let mut png = Vec::new();
        picture.write_png(&mut png)?;
        Ok((png, picture.warnings().iter().map(|warning| warning.describe(wording)).collect()))
    }

    /// Takes `universe` through a `run` with this `animation`, and returns the warnings about it.
    pub fn animate(
        &self,
        universe: Universe,
        run: Run<'_>,
        animation: Animation,
    ) -> Result<Vec<String>> {
        let mut animation = animation.style(self.style()?);
        let _has_no_failures =
            run.observer(&mut animation).execute(&mut Simulation::new(universe))?.into_result()?;
        Ok(animation.warnings().iter().map(|warning| warning.describe(wording)).collect())
    }

    fn style(&self) -> Result<Style> {
        let mut style = Style::new();
        if let Some(pixels) = self.cell_size {
            style = style.cell_size(pixels);
        }
        match &self.grid {
            Some(Grid::Drawn(is_drawn)) => style = style.grid(*is_drawn),
            Some(Grid::Colored(color)) => style = style.grid_color(color.parse()?),
            None => {}
        }
        if let Some(color) = &self.live_color {
            style = style.live_color(color.parse()?);
        }
        if let Some(color) = &self.dead_color {
            style = style.dead_color(color.parse()?);
        }
        Ok(style)
    }
}
