//! Lists of live cells, and stepping them.

use crate::geometry::{Rect, Shape, Topology};
use crate::rule::Table;

/// Points compare in reading order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Point {
    pub y: i64,
    pub x: i64,
}

impl Point {
    pub fn new(x: i64, y: i64) -> Self {
        Self { x, y }
    }

    pub fn moved(self, (dx, dy): (i64, i64)) -> Self {
        Self { x: self.x + dx, y: self.y + dy }
    }
}

/// Live cells in reading order, each once.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Pattern(Vec<Point>);

impl FromIterator<Point> for Pattern {
    fn from_iter<I: IntoIterator<Item = Point>>(cells: I) -> Self {
        let mut cells: Vec<_> = cells.into_iter().collect();
        cells.sort_unstable();
        cells.dedup();
        Self(cells)
    }
}

impl Pattern {
    pub fn from_pairs(cells: &[(i64, i64)]) -> Self {
        cells.iter().map(|&(x, y)| Point::new(x, y)).collect()
    }

    pub fn to_pairs(&self) -> Vec<(i64, i64)> {
        self.0.iter().map(|cell| (cell.x, cell.y)).collect()
    }

    pub fn cells(&self) -> &[Point] {
        &self.0
    }

    pub fn population(&self) -> usize {
        self.0.len()
    }

    /// The bounding box, which has no area if there are no cells.
    pub fn bounds(&self) -> Rect {
        let cells = self.0.iter().map(|cell| Rect::of_cell(cell.x, cell.y));
        cells.reduce(Rect::union).unwrap_or_default()
    }

    pub fn moved(&self, offset: (i64, i64)) -> Self {
        Self(self.0.iter().map(|cell| cell.moved(offset)).collect())
    }

    /// The same with its corner at (0, 0), and where that corner was.
    pub fn cornered(&self) -> (Self, (i64, i64)) {
        let Rect { x, y, .. } = self.bounds();
        (self.moved((-x, -y)), (x, y))
    }

    /// How far it must move to be the `other`, if that is all that differs.
    pub fn offset_to(&self, other: &Self) -> Option<(i64, i64)> {
        let (from, to) = self.0.first().zip(other.0.first())?;
        let offset = (to.x - from.x, to.y - from.y);
        let moved = self.0.iter().map(|cell| cell.moved(offset));
        moved.eq(other.0.iter().copied()).then_some(offset)
    }
}

/// A rule without B0, on the unbounded plane, a plane or a torus.
#[derive(Clone, Copy)]
pub(crate) struct Space {
    pub table: Table,
    pub shape: Option<Shape>,
}

impl Space {
    pub fn unbounded(table: &Table) -> Self {
        Self { table: *table, shape: None }
    }

    /// The width and height, if it is a torus.
    pub fn torus(&self) -> Option<(i64, i64)> {
        let size = self.shape.filter(|shape| shape.topology == Topology::Torus)?.size;
        Some((size.width() as i64, size.height() as i64))
    }

    /// The cells beyond which all is dead, if it is a plane.
    pub fn walls(&self) -> Option<Rect> {
        Some(self.shape.filter(|shape| shape.topology == Topology::Plane)?.size.rect())
    }

    /// The cell that `point` stands for, if there is one.
    pub fn place(&self, Point { x, y }: Point) -> Option<Point> {
        match (self.torus(), self.walls()) {
            (Some((width, height)), _) => {
                Some(Point::new(x.rem_euclid(width), y.rem_euclid(height)))
            }
            (_, Some(walls)) if !walls.has(x, y) => None,
            _ => Some(Point { x, y }),
        }
    }

    /// The same cells on the unbounded plane. A torus is cut open at its widest gaps.
    pub fn unrolled(&self, pattern: &Pattern) -> Pattern {
        let Some((width, height)) = self.torus() else { return pattern.clone() };
        let left = after_widest_gap(pattern.0.iter().map(|cell| cell.x).collect(), width);
        let top = after_widest_gap(pattern.0.iter().map(|cell| cell.y).collect(), height);
        let beyond = |place: i64, start: i64, side: i64| if place < start { side } else { 0 };
        let offset = |cell: &Point| (beyond(cell.x, left, width), beyond(cell.y, top, height));
        pattern.0.iter().map(|cell| cell.moved(offset(cell))).collect()
    }

    pub fn step(&self, pattern: &Pattern) -> Pattern {
        let mut next = match self.torus() {
            Some(sides) => self.step_freely(&with_ghosts(pattern, sides)),
            None => self.step_freely(pattern),
        };
        if let Some(shape) = self.shape {
            next.retain(|cell| shape.size.rect().has(cell.x, cell.y));
        }
        Pattern(next)
    }

    fn step_freely(&self, pattern: &Pattern) -> Vec<Point> {
        let rows: Vec<_> = pattern.0.chunk_by(|a, b| a.y == b.y).collect();
        let mut rows = &rows[..];
        let mut next = Vec::with_capacity(2 * pattern.population());
        let mut y = i64::MIN;
        while let [first, rest @ ..] = rows {
            y = y.max(first[0].y - 1);
            let mut near = [&[][..]; 3];
            for row in rows.iter().take(3) {
                if let Some(own) = near.get_mut(row[0].y.abs_diff(y - 1) as usize) {
                    *own = row;
                }
            }
            self.step_row(y, near, &mut next);
            if first[0].y < y {
                rows = rest;
            }
            y += 1;
        }
        next
    }

    /// Slides a neighbourhood along the three rows that are `near` row `y`, and over their gaps.
    fn step_row(&self, y: i64, mut near: [&[Point]; 3], next: &mut Vec<Point>) {
        let mut neighbourhood = 0;
        let mut right = 0;
        loop {
            neighbourhood = neighbourhood << 1 & 0b110_110_110;
            right += 1;
            if neighbourhood == 0 {
                let ahead = near.iter().filter_map(|row| Some(row.first()?.x));
                let Some(nearest) = ahead.min() else { return };
                right = nearest;
            }
            for (row, bit) in near.iter_mut().zip([6, 3, 0]) {
                let is_alive = row.first().is_some_and(|cell| cell.x == right);
                neighbourhood |= usize::from(is_alive) << bit;
                *row = &row[usize::from(is_alive)..];
            }
            if self.table.get(neighbourhood) {
                next.push(Point::new(right - 1, y));
            }
        }
    }
}

/// The cells of a torus, and the copies of them that border on it.
fn with_ghosts(pattern: &Pattern, (width, height): (i64, i64)) -> Pattern {
    let copies = |place: i64, side: i64| {
        [place - side, place, place + side].into_iter().filter(move |it| (-1..=side).contains(it))
    };
    let ghosts = |&Point { x, y }| {
        copies(y, height).flat_map(move |y| copies(x, width).map(move |x| Point { x, y }))
    };
    pattern.0.iter().flat_map(ghosts).collect()
}

fn after_widest_gap(mut places: Vec<i64>, side: i64) -> i64 {
    places.sort_unstable();
    let around =
        places.first().zip(places.last()).map(|(&first, last)| (first + side - last, first));
    let gaps = places.windows(2).map(|pair| (pair[1] - pair[0], pair[1]));
    gaps.chain(around).max_by_key(|&(gap, _)| gap).map_or(0, |(_, after)| after)
}
