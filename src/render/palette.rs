//! The colour of each shade.

use super::{Color, Style};

/// The shade of an empty square, and of the fullest.
pub(super) const EMPTY: u8 = 0;
pub(super) const FULL: u8 = 255;
/// The faintest shade of a square with any life in it.
pub(super) const FAINTEST: u8 = 70;
/// No square has this shade, so it is free for the grid.
pub(super) const LINE: u8 = 1;

/// The default: night blue through teal to pale yellow.
const STOPS: [Color; 4] = [
    Color::rgb(13, 17, 30),
    Color::rgb(28, 78, 128),
    Color::rgb(46, 190, 170),
    Color::rgb(250, 245, 190),
];
/// What the web's accessibility guidelines ask of graphics.
const LEAST_CONTRAST: f32 = 3.0;
/// How far a line is from the dead colour towards black or white. The first is taken that is at
/// the least distance from the live colour.
const LINE_STRENGTHS: [f64; 3] = [0.25, 0.5, 0.9];
const LEAST_LINE_DISTANCE: u8 = 32;

/// The shade of a cell in one of so many `states`. It fades as it decays, from well below a live one's.
pub(super) fn shade_of_state(state: u16, states: u16) -> u8 {
    const YOUNGEST: u16 = 170;
    match state {
        0 => EMPTY,
        1 => FULL,
        _ => {
            let faded = (YOUNGEST - u16::from(FAINTEST)) * (state.min(states - 1) - 2)
                / (states - 3).max(1);
            (YOUNGEST - faded) as u8
        }
    }
}

/// Red, green and blue for each of the 256 shades.
pub(super) fn of(style: &Style) -> Vec<u8> {
    let mut colors: Vec<_> = match chosen_ends(style) {
        Some([dead, live]) => gradient(&[dead, live]),
        None => gradient(&STOPS),
    };
    if style.grid == Some(true) {
        let suited = line_color(colors[usize::from(EMPTY)], colors[usize::from(FULL)]);
        colors[usize::from(LINE)] = style.grid_color.unwrap_or(suited);
    }
    colors.into_iter().flat_map(|color| color.0).collect()
}

/// The dead and the live colour, if the style names either.
fn chosen_ends(style: &Style) -> Option<[Color; 2]> {
    let [usual_dead, .., usual_live] = STOPS;
    let partner = |given: Color, usual: Color| {
        if given.contrast(usual) >= LEAST_CONTRAST { usual } else { given.opposite() }
    };
    match (style.dead_color, style.live_color) {
        (Some(dead), Some(live)) => Some([dead, live]),
        (Some(dead), None) => Some([dead, partner(dead, usual_live)]),
        (None, Some(live)) => Some([partner(live, usual_dead), live]),
        (None, None) => None,
    }
}

/// A colour for each shade, through evenly spaced `stops`.
fn gradient(stops: &[Color]) -> Vec<Color> {
    let spacing = usize::from(FULL) / (stops.len() - 1);
    let color = |shade: usize| {
        let stop = (shade / spacing).min(stops.len() - 2);
        stops[stop].blend(stops[stop + 1], shade as f64 / spacing as f64 - stop as f64)
    };
    (0..=usize::from(FULL)).map(color).collect()
}

fn line_color(dead: Color, live: Color) -> Color {
    let lines = LINE_STRENGTHS.map(|strength| dead.blend(dead.opposite(), strength));
    let visible = lines.into_iter().find(|line| line.distance(live) >= LEAST_LINE_DISTANCE);
    visible.unwrap_or(dead.opposite())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_and_lone_colours_are_always_visible() {
        let levels = || (0..=255).step_by(51);
        let pairs = || levels().flat_map(|red| levels().map(move |green| (red, green)));
        let cube = pairs().flat_map(|(red, green)| levels().map(move |blue| [red, green, blue]));
        let colors: Vec<_> = cube.chain((0..=255).map(|grey| [grey; 3])).map(Color).collect();
        for &first in &colors {
            for style in [Style::new().live_color(first), Style::new().dead_color(first)] {
                let [dead, live] = chosen_ends(&style).unwrap();
                assert!(dead.contrast(live) >= LEAST_CONTRAST, "{style:?}");
            }
            for &second in &colors {
                let line = line_color(first, second);
                assert!(
                    line.distance(first).min(line.distance(second)) >= 28,
                    "{first:?} {second:?}"
                );
            }
        }
    }
}
