//! A frame as lines of coloured characters.

use std::fmt::Write;

use crossterm::style::{
    Color, Colored, SetBackgroundColor, SetForegroundColor, available_color_count,
};
use lifegrid::{Size, Style};

use super::camera::Camera;
use crate::cli::player::Frame;

/// What lies beyond a board's edges.
const OUTSIDE: [u8; 3] = [58, 58, 58];
/// The bit of each dot of a braille character, row by row.
const BRAILLE: [[u32; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dots {
    HalfBlocks,
    Braille,
}

impl Dots {
    /// How many a character has across and down.
    pub fn per_character(self) -> [u32; 2] {
        match self {
            Self::HalfBlocks => [1, 2],
            Self::Braille => [2, 4],
        }
    }
}

pub(super) struct Painter {
    pub dots: Dots,
    pub board: Option<Size>,
    /// For each shade.
    colors: Vec<Color>,
    outside: Color,
}

/// Where a column or a row of dots is.
#[derive(Clone, Copy)]
struct Line {
    /// In the frame's picture.
    square: usize,
    is_on_board: bool,
}

impl Painter {
    pub fn new(style: &Style, board: Option<Size>, dots: Dots) -> Self {
        let has_all = available_color_count() > 256;
        let color = |[r, g, b]: [u8; 3]| {
            if has_all { Color::Rgb { r, g, b } } else { nearest_of_256([r, g, b]) }
        };
        Self {
            dots,
            board,
            colors: style.palette().into_iter().map(color).collect(),
            outside: color(OUTSIDE),
        }
    }

    /// What the `camera` sees of a `frame`, which may have been drawn for another.
    pub fn paint(&self, frame: Option<&Frame>, camera: &Camera) -> Vec<String> {
        let [columns, rows] = [0, 1].map(|axis| self.lines(axis, frame, camera));
        let dot = |column: Line, row: Line| {
            let shade = frame.map_or(0, |frame| frame.picture.shade(column.square, row.square));
            (column.is_on_board && row.is_on_board).then_some(shade)
        };
        let [across, down] = self.dots.per_character().map(|it| it as usize);
        let line = |rows: &[Line]| {
            let mut pen = Pen::default();
            for columns in columns.chunks(across) {
                let (character, ink, paper) = match self.dots {
                    Dots::HalfBlocks => half_block([0, 1].map(|row| dot(columns[0], rows[row]))),
                    Dots::Braille => braille(std::array::from_fn(|row| {
                        [0, 1].map(|it| dot(columns[it], rows[row]))
                    })),
                };
                let color =
                    |shade: Shade| shade.map_or(self.outside, |it| self.colors[usize::from(it)]);
                pen.write(character, color(ink), color(paper));
            }
            pen.line
        };
        rows.chunks(down).map(line).collect()
    }

    fn lines(&self, axis: usize, frame: Option<&Frame>, camera: &Camera) -> Vec<Line> {
        let cells = i128::from(camera.cells);
        let side = self.board.map(|size| i128::from([size.width(), size.height()][axis]));
        let line = |dot: u32| {
            let first = camera.cell_at(axis, dot.into());
            let square = frame.and_then(|frame| {
                let offset = first + cells / 2 - i128::from([frame.region.x, frame.region.y][axis]);
                usize::try_from(offset.div_euclid(frame.picture.scale().into())).ok()
            });
            let is_on_board = side.is_none_or(|side| first + cells > 0 && first < side);
            Line { square: square.unwrap_or(usize::MAX), is_on_board }
        };
        (0..camera.screen[axis]).map(line).collect()
    }
}

/// `None` is off the board.
type Shade = Option<u8>;

fn has_life(shade: Shade) -> bool {
    shade > Some(0)
}

/// A character with its ink and its paper. Life is always ink, so that it shows without colours too.
fn half_block([upper, lower]: [Shade; 2]) -> (char, Shade, Shade) {
    match (has_life(upper), has_life(lower)) {
        (true, true) if upper == lower || Colored::ansi_color_disabled_memoized() => {
            ('█', upper, lower)
        }
        (true, _) => ('▀', upper, lower),
        (false, true) => ('▄', lower, upper),
        (false, false) if upper == lower || Colored::ansi_color_disabled_memoized() => {
            (' ', upper, lower)
        }
        (false, false) => ('▀', upper, lower),
    }
}

fn braille(shades: [[Shade; 2]; 4]) -> (char, Shade, Shade) {
    let dots = shades.as_flattened().iter().zip(BRAILLE.as_flattened());
    let bits: u32 = dots.filter(|(shade, _)| has_life(**shade)).map(|(_, bit)| bit).sum();
    let brightest = shades.into_iter().flatten().max().flatten();
    let character = char::from_u32(0x2800 + bits).filter(|_| bits > 0).unwrap_or(' ');
    (character, brightest, brightest.map(|_| 0))
}

/// Writes a line, and names a colour only when it changes.
#[derive(Default)]
struct Pen {
    line: String,
    ink: Option<Color>,
    paper: Option<Color>,
}

impl Pen {
    fn write(&mut self, character: char, ink: Color, paper: Color) {
        if character != ' ' && self.ink.replace(ink) != Some(ink) {
            let _cannot_fail = write!(self.line, "{}", SetForegroundColor(ink));
        }
        if self.paper.replace(paper) != Some(paper) {
            let _cannot_fail = write!(self.line, "{}", SetBackgroundColor(paper));
        }
        self.line.push(character);
    }
}

/// Among xterm's cube of 6×6×6 colours and its 24 greys.
fn nearest_of_256(wanted: [u8; 3]) -> Color {
    let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
    let parts = |index: u8| match index - 16 {
        cube @ ..216 => [cube / 36, cube / 6 % 6, cube % 6].map(level),
        grey => [8 + 10 * (grey - 216); 3],
    };
    let distance = |&index: &u8| -> u32 {
        parts(index)
            .into_iter()
            .zip(wanted)
            .map(|(own, wanted)| u32::from(own.abs_diff(wanted)).pow(2))
            .sum()
    };
    Color::AnsiValue((16..=255).min_by_key(distance).unwrap_or(16))
}
