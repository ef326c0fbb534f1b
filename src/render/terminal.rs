//! Pictures as text.

use super::Picture;

impl Picture {
    /// The picture in block characters. Each is two squares, one above the other.
    pub fn to_lines(&self) -> Vec<String> {
        let line = |y| {
            let characters: String =
                (0..self.geometry.columns()).map(|x| self.character(x, y)).collect();
            characters.trim_end().to_owned()
        };
        (0..self.geometry.rows()).step_by(2).map(line).collect()
    }

    fn character(&self, x: usize, y: usize) -> char {
        let upper = usize::from(self.shade(x, y));
        let lower = usize::from(self.shade(x, y + 1));
        match (self.scale(), upper > 0, lower > 0) {
            (_, false, false) => ' ',
            (1, true, false) => '▀',
            (1, false, true) => '▄',
            _ => ['░', '░', '▒', '▓', '█'][(upper + lower) * 5 / 512],
        }
    }
}
