//! Which cells are on the screen. A *dot* is the least that the terminal can draw.

use lifegrid::Rect;

/// The coordinates end here.
const REACH: i128 = 1 << 62;
/// The greatest scale, and the most dots that a cell is wide.
const MOST_CELLS: u64 = 1 << 60;
const MOST_DOTS: u64 = 8;
/// A picture has at most this many squares a side.
const MOST_SQUARES: i128 = 8000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Camera {
    /// The middle of the screen, in squares, times [`MOST_DOTS`] so that it can lie within a cell.
    middle: [i128; 2],
    /// The side of a square, in cells and in dots. At least one of the two is 1.
    pub cells: u64,
    pub dots: u64,
    /// The screen's width and height in dots.
    pub screen: [u32; 2],
}

impl Camera {
    pub fn new(screen: [u32; 2]) -> Self {
        Self { middle: [0; 2], cells: 1, dots: 1, screen }
    }

    /// The first cell of the square under a `dot`, along one `axis`.
    pub fn cell_at(&self, axis: usize, dot: i64) -> i128 {
        self.fine_place(axis, dot).div_euclid(MOST_DOTS.into()) * i128::from(self.cells)
    }

    fn fine_place(&self, axis: usize, dot: i64) -> i128 {
        let from_middle = dot - i64::from(self.screen[axis] / 2);
        self.middle[axis] + i128::from(from_middle) * i128::from(MOST_DOTS / self.dots)
    }

    /// The cell in the middle of the screen.
    pub fn place(&self) -> [i128; 2] {
        [0, 1].map(|axis| self.cell_at(axis, (self.screen[axis] / 2).into()))
    }

    /// Moves by so many `dots` right and down.
    pub fn pan(&mut self, dots: [i64; 2]) {
        let reach = REACH * i128::from(MOST_DOTS) / i128::from(self.cells);
        for (middle, dots) in self.middle.iter_mut().zip(dots) {
            *middle = (*middle + i128::from(dots) * i128::from(MOST_DOTS / self.dots))
                .clamp(-reach, reach);
        }
    }

    /// Doubles or halves the size of the cells, and keeps the one under the `dot` in its place.
    pub fn zoom(&mut self, is_in: bool, dot: [i64; 2]) {
        let fine_cells =
            [0, 1].map(|axis| self.fine_place(axis, dot[axis]) * i128::from(self.cells));
        match (is_in, self.cells, self.dots) {
            (true, 1, dots) => self.dots = (2 * dots).min(MOST_DOTS),
            (true, cells, _) => self.cells = cells / 2,
            (false, cells, 1) => self.cells = (2 * cells).min(MOST_CELLS),
            (false, _, dots) => self.dots = dots / 2,
        }
        self.middle = fine_cells.map(|it| it.div_euclid(self.cells.into()));
        self.pan([0, 1].map(|axis| i64::from(self.screen[axis] / 2) - dot[axis]));
    }

    /// Shows all of `region`, as large as it fits.
    pub fn fit(&mut self, region: Rect) {
        let starts = [region.x, region.y].map(i128::from);
        let sides = [region.width, region.height];
        let screen = self.screen.map(u64::from);
        self.dots = (0..2).map(|axis| screen[axis] / sides[axis].max(1)).min().unwrap_or(1);
        self.dots = 1 << self.dots.clamp(1, MOST_DOTS / 2).ilog2();
        // Squares start at multiples of their side, so the region may touch one more than it fills.
        let cells = |axis: usize| match sides[axis] <= screen[axis] {
            true => 1,
            false => sides[axis].div_ceil(screen[axis].max(2) - 1),
        };
        self.cells = cells(0).max(cells(1)).min(MOST_CELLS);
        for axis in 0..2 {
            let [first, last] = [0, sides[axis].max(1) - 1]
                .map(|it| (starts[axis] + i128::from(it)).div_euclid(self.cells.into()));
            let spare = i128::from(screen[axis]) - (last + 1 - first) * i128::from(self.dots);
            let from_first = i128::from(screen[axis] / 2) - spare / 2;
            self.middle[axis] =
                first * i128::from(MOST_DOTS) + from_first * i128::from(MOST_DOTS / self.dots);
        }
    }

    /// The whole squares that are on the screen or within `margin` screens of it, and have coordinates.
    pub fn region(&self, margin: f64) -> Rect {
        let cells = i128::from(self.cells);
        let [(x, width), (y, height)] = [0, 1].map(|axis| {
            let dots = i64::from(self.screen[axis]);
            let margin =
                ((margin * dots as f64) as i64).min((MOST_SQUARES as i64 - dots).max(0) / 2);
            let reach = (REACH + cells - 1) / cells * cells;
            let start = self.cell_at(axis, -margin).clamp(-reach, reach - cells);
            let end = (self.cell_at(axis, dots - 1 + margin) + cells).clamp(start + cells, reach);
            (start as i64, (end - start) as u64)
        });
        Rect { x, y, width, height }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fitted_region_is_all_on_the_screen() {
        for screen in [[1, 2], [80, 46], [161, 92]] {
            for (x, side) in
                [(0, 1), (-7, 45), (3, 46), (-99, 47), (5, 65_536), (-(1 << 61), 1 << 62)]
            {
                let mut camera = Camera::new(screen);
                let region = Rect { x, y: x / 2, width: side, height: side };
                camera.fit(region);
                let seen = camera.region(0.0);
                assert!(screen[0] == 1 || seen.union(region) == seen, "{region:?} in {seen:?}");
                assert!(
                    screen[0] == 1 || seen.height <= 2 * side.max(12),
                    "{region:?} in {seen:?}"
                );
            }
        }
    }

    #[test]
    fn zooming_keeps_the_cell_under_the_pointer() {
        let mut camera = Camera::new([80, 46]);
        camera.fit(Rect { x: -1000, y: 500, width: 30_000, height: 9000 });
        let dot = [70, 3];
        for is_in in [[true; 14], [false; 14]].concat().into_iter().chain([false; 70]) {
            let before = camera;
            camera.zoom(is_in, dot);
            let moved = camera.cell_at(0, dot[0]).abs_diff(before.cell_at(0, dot[0]));
            assert!(moved <= camera.cells.max(before.cells).into() || camera.cells > 1 << 55);
            assert!(camera.region(1.0).width.is_multiple_of(camera.cells));
        }
        assert_eq!(camera.cells, MOST_CELLS);
    }
}
