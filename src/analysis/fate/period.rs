//! A period, and the speed that goes with it.

/// How a pattern repeats. See [`Simulation::fate`](crate::Simulation::fate).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    pub(super) generations: u64,
    pub(super) displacement: (i64, i64),
    pub(super) start: u64,
}

impl Period {
    /// The fewest generations after which the cells are back, in their place or moved.
    pub fn generations(self) -> u64 {
        self.generations
    }

    /// How far right and down they move in that time.
    pub fn displacement(self) -> (i64, i64) {
        self.displacement
    }

    /// The first generation that comes back. It is later than the present one if the pattern only
    /// turns into an oscillator or spaceship.
    pub fn start(self) -> u64 {
        self.start
    }

    /// The speed of a spaceship in lowest terms, such as `c/4 diagonal`, `2c/5 orthogonal` or
    /// `(2,1)c/6`.
    pub fn speed(self) -> Option<String> {
        let across = self.displacement.0.unsigned_abs();
        let down = self.displacement.1.unsigned_abs();
        let divisor = gcd(gcd(across, down), self.generations);
        let longer = across.max(down) / divisor;
        let shorter = across.min(down) / divisor;
        let unless_one = |number: u64, text: String| if number == 1 { String::new() } else { text };
        let time = self.generations / divisor;
        let time = unless_one(time, format!("/{time}"));
        let distance = unless_one(longer, longer.to_string());
        match shorter {
            _ if longer == 0 => None,
            0 => Some(format!("{distance}c{time} orthogonal")),
            _ if shorter == longer => Some(format!("{distance}c{time} diagonal")),
            _ => Some(format!("({longer},{shorter})c{time}")),
        }
    }
}

pub(crate) fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// The period of two things together, or `u64::MAX` if that is less.
pub(crate) fn lcm(a: u64, b: u64) -> u64 {
    a.saturating_mul(b / gcd(b, a))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn speeds_are_written_as_the_field_does() {
        for (displacement, generations, speed) in [
            ((0, 0), 2, None),
            ((1, -1), 4, Some("c/4 diagonal")),
            ((-2, 0), 4, Some("c/2 orthogonal")),
            ((0, 2), 5, Some("2c/5 orthogonal")),
            ((-1, -2), 6, Some("(2,1)c/6")),
            ((4, 2), 12, Some("(2,1)c/6")),
            ((0, 1), 1, Some("c orthogonal")),
            ((3, 3), 3, Some("c diagonal")),
        ] {
            assert_eq!(Period { generations, displacement, start: 0 }.speed().as_deref(), speed);
        }
    }
}
