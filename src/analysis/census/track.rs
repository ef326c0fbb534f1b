//! Where periodic cells will be, and whether two sets of them may ever meet.

use crate::analysis::gcd;
use crate::geometry::Rect;
use crate::object::Phases;

/// A rectangle that glides at a steady speed, and has some cells within it at all times.
#[derive(Clone, Copy)]
pub(super) struct Track {
    /// Where it is now.
    pub bounds: Rect,
    displacement: (i64, i64),
    period: i64,
}

impl Track {
    pub fn fixed(bounds: Rect) -> Self {
        Self { bounds, displacement: (0, 0), period: 1 }
    }

    pub fn of(phases: &Phases) -> Self {
        let (dx, dy) = phases.displacement;
        let period = phases.period() as i64;
        let back = |(generation, pattern): (u64, _)| {
            Self { bounds: pattern, displacement: (-dx, -dy), period }.later(generation).bounds
        };
        let bounds = (0..).zip(phases.patterns.iter().map(|it| it.bounds())).map(back);
        Self {
            bounds: bounds.reduce(Rect::union).unwrap_or_default(),
            displacement: (dx, dy),
            period,
        }
    }

    pub fn moved(self, offset: (i64, i64)) -> Self {
        Self { bounds: self.bounds.moved(offset), ..self }
    }

    #[inline]
    pub fn later(self, generations: u64) -> Self {
        let along = |start: i64, length: u64, displacement: i64| {
            let way = displacement * generations as i64;
            // Nearly every ship has this period, which takes no division.
            let whole = if self.period == 4 { way >> 2 } else { way.div_euclid(self.period) };
            (start + whole, length + u64::from(whole * self.period != way))
        };
        let (x, width) = along(self.bounds.x, self.bounds.width, self.displacement.0);
        let (y, height) = along(self.bounds.y, self.bounds.height, self.displacement.1);
        Self { bounds: Rect { x, y, width, height }, ..self }
    }

    /// One around both, which have the same velocity.
    pub fn union(self, other: Self) -> Self {
        Self { bounds: self.bounds.union(other.bounds), ..self }
    }

    /// The displacement and the period in lowest terms.
    pub fn velocity(self) -> [i64; 3] {
        let all = [self.displacement.0, self.displacement.1, self.period];
        let divisor = all.iter().fold(0, |divisor, it| gcd(divisor, it.unsigned_abs()));
        all.map(|it| it / divisor as i64)
    }

    /// How far it moves against the `other` in the product of their periods.
    fn drift(self, other: Self) -> [i64; 2] {
        let along = |own: i64, others: i64| own * other.period - others * self.period;
        [
            along(self.displacement.0, other.displacement.0),
            along(self.displacement.1, other.displacement.1),
        ]
    }

    /// The least and greatest moves, across and down, after which it shares a neighbour with `other`.
    fn contact(self, other: Self) -> [[i64; 2]; 2] {
        let (own, other) = (self.bounds, other.bounds);
        [
            [other.x.saturating_sub(own.right() + 1), other.right().saturating_sub(own.x - 1)],
            [other.y.saturating_sub(own.bottom() + 1), other.bottom().saturating_sub(own.y - 1)],
        ]
    }

    /// Whether they may affect each other within so many `generations`.
    #[inline]
    pub fn meets(self, other: Self, generations: f64) -> bool {
        let (mut first, mut last) = (0.0, generations / (self.period * other.period) as f64);
        for (drift, [least, most]) in self.drift(other).into_iter().zip(self.contact(other)) {
            if drift == 0 && !(least..=most).contains(&0) {
                return false;
            } else if drift != 0 {
                // The quarter is for rounding.
                let ends = [least as f64 - 0.25, most as f64 + 0.25].map(|it| it / drift as f64);
                first = ends[0].min(ends[1]).max(first);
                last = ends[0].max(ends[1]).min(last);
            }
        }
        first <= last
    }

    /// Whether they may ever do so on a torus. They have different velocities.
    pub fn meets_around(self, other: Self, (width, height): (i64, i64)) -> bool {
        let [across, down] = self.drift(other).map(i128::from);
        // Drifting keeps `down * x - across * y`, and going round changes it by multiples of this.
        let (mut lap, mut rest) =
            (down.abs() * i128::from(width), across.abs() * i128::from(height));
        while rest != 0 {
            (lap, rest) = (rest, lap % rest);
        }
        let [columns, rows] = self.contact(other);
        let [a, b] = columns.map(|x| down * i128::from(x));
        let [c, d] = rows.map(|y| -across * i128::from(y));
        (a.max(b) + c.max(d)).div_euclid(lap) * lap >= a.min(b) + c.min(d)
    }
}
