//! Pictures as text.

use super::Picture;
use super::palette::EMPTY;

impl Picture {
    /// The picture in block characters. Each is two squares, one above the other.
    pub fn to_lines(&self) -> Vec<String> {
        let columns = self.geometry.columns();
        let empty = vec![EMPTY; columns];
        let length = |row: &[u8]| row.iter().rposition(|&it| it != EMPTY).map_or(0, |x| x + 1);
        let line = |rows: &[u8]| {
            let (upper, lower) = rows.split_at(columns);
            let lower = if lower.is_empty() { &empty } else { lower };
            let pairs = upper.iter().zip(lower).take(length(upper).max(length(lower)));
            let mut line = String::with_capacity('█'.len_utf8() * pairs.len());
            line.extend(pairs.map(|(&upper, &lower)| self.character(upper, lower)));
            line
        };
        self.shades.chunks(2 * columns).map(line).collect()
    }

    fn character(&self, upper: u8, lower: u8) -> char {
        match (self.scale(), upper, lower) {
            (_, EMPTY, EMPTY) => ' ',
            (1, _, EMPTY) => '▀',
            (1, EMPTY, _) => '▄',
            _ => ['░', '░', '▒', '▓', '█'][(usize::from(upper) + usize::from(lower)) * 5 / 512],
        }
    }
}
