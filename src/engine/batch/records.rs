//! What a call records of a batch's boards, and when.

use crate::engine::Every;

/// The generations of one call, and those among them that are recorded.
#[derive(Clone, Copy)]
pub(super) struct Schedule {
    pub generations: u64,
    pub every: Every,
}

impl Schedule {
    pub fn new(generations: u64, every: impl Into<Every>) -> Self {
        Self { generations, every: every.into() }
    }

    pub fn records(self) -> u128 {
        self.every.records(self.generations)
    }

    /// The generations before each record, from 0 for the first.
    pub fn steps(self) -> impl Iterator<Item = u64> {
        let ages = self.every.generations(self.generations);
        ages.scan(0, |last, age| Some(age - std::mem::replace(last, age)))
    }
}

/// Where the records go: all those of one board, and then those of the next.
pub(super) enum Records<'a> {
    None,
    /// Each record is so many numbers: the population, and with three also the births and the deaths.
    Counts(&'a mut [u64], usize),
    Cells(&'a mut [u8]),
}

impl<'a> Records<'a> {
    /// Cuts the records of `all` boards into parts for `boards` each.
    pub fn split(self, all: usize, boards: usize) -> Box<dyn Iterator<Item = Self> + Send + 'a> {
        match self {
            Self::None => Box::new(std::iter::repeat_with(|| Self::None)),
            Self::Counts(it, numbers) => Box::new(
                it.chunks_mut(it.len() / all * boards).map(move |it| Self::Counts(it, numbers)),
            ),
            Self::Cells(it) => Box::new(it.chunks_mut(it.len() / all * boards).map(Self::Cells)),
        }
    }
}
