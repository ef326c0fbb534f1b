//! Pictures as text. A character is two squares, one above the other.

use super::Picture;

/// One line for each two rows of the picture.
pub(crate) fn draw(picture: &Picture) -> Vec<String> {
    let character = |x, y| {
        let [upper, lower] = [y, y + 1].map(|y| usize::from(picture.shade(x, y)));
        match (picture.scale, upper > 0, lower > 0) {
            (_, false, false) => ' ',
            (1, true, false) => '▀',
            (1, false, true) => '▄',
            _ => ['░', '░', '▒', '▓', '█'][(upper + lower) * 5 / 512],
        }
    };
    let line =
        |y| (0..picture.width).map(|x| character(x, y)).collect::<String>().trim_end().to_owned();
    (0..picture.height).step_by(2).map(line).collect()
}
