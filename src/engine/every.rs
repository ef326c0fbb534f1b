//! Which generations of a run are recorded.

use std::str::FromStr;

use crate::error::{Error, Result};
use crate::geometry::parse_count;

/// Renard's series R20: round numbers that are each about a twentieth of a decade above the last.
const DECADE: [u128; 20] = [
    100, 112, 125, 140, 160, 180, 200, 224, 250, 280, 315, 355, 400, 450, 500, 560, 630, 710, 800,
    900,
];

/// Which generations are recorded besides a run's first and last, counting from the first. A number
/// converts to it, and it parses from a count or from `log`.
///
/// ```
/// use lifegrid::Every;
///
/// assert!(Every::from(10).generations(25).eq([0, 10, 20, 25]));
/// assert!(Every::Log.generations(150).skip_while(|&age| age < 70).eq([71, 80, 90, 100, 112, 125, 140, 150]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Every {
    /// One in so many. An interval of 0 counts as 1.
    Interval(u64),
    /// Each at first, and then twenty a decade, which lie evenly on a logarithmic axis.
    Log,
}

impl Every {
    /// Those of a run of `last` generations, from 0.
    pub fn generations(self, last: u64) -> impl Iterator<Item = u64> {
        std::iter::successors(Some(0), move |&age| {
            (age < last).then(|| self.next_after(age).min(last))
        })
    }

    /// How many those are.
    pub fn records(self, last: u64) -> u128 {
        match self {
            Self::Interval(every) => u128::from(last.div_ceil(every.max(1))) + 1,
            Self::Log => self.generations(last).count() as u128,
        }
    }

    pub(crate) fn includes(self, age: u64) -> bool {
        age == 0 || self.next_after(age - 1) == age
    }

    /// It saturates.
    pub(crate) fn next_after(self, age: u64) -> u64 {
        match self {
            Self::Interval(every) => age.saturating_add(every.max(1) - age % every.max(1)),
            Self::Log => {
                let power = 10u128.pow(age.max(1).ilog10());
                let mut later = DECADE.into_iter().map(|hundredths| hundredths * power / 100);
                let next = later.find(|&it| it > age.into()).unwrap_or(10 * power);
                next.try_into().unwrap_or(u64::MAX)
            }
        }
    }

    /// What stands for it in a checkpoint's hash of a run's options.
    pub(crate) fn key(self) -> u64 {
        match self {
            Self::Interval(every) => every,
            Self::Log => u64::MAX,
        }
    }

    /// The interval, if there is one.
    pub(crate) fn interval(self) -> Option<u64> {
        match self {
            Self::Interval(every) => Some(every.max(1)),
            Self::Log => None,
        }
    }
}

impl From<u64> for Every {
    fn from(interval: u64) -> Self {
        Self::Interval(interval)
    }
}

impl FromStr for Every {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.eq_ignore_ascii_case("log") {
            return Ok(Self::Log);
        }
        match parse_count(text).map_err(|error| error.with_note("or else `log`"))? {
            0 => Err(Error::invalid("expected at least 1")),
            interval => Ok(Self::Interval(interval)),
        }
    }
}
