//! Any cells as [planes](super::layout::planes), of which those with two states have just one.

use super::layout::planes::{Planes, plane_count};
use super::{Band, Cells, Workspace};
use crate::error::{Error, Remedy, Result};
use crate::geometry::{Rect, bits};
use crate::system::GRANULE;

/// A visit takes at most this many words of a row at a time.
const PART_WORDS: usize = 1 << 9;

/// The same 64 cells in each plane, and then zeros.
pub(crate) type PlaneWords = [u64; 9];

/// The planes of up to 64 `states`, as far as the first `count` go.
#[inline]
pub(crate) fn pack_states(states: &[u8], count: usize) -> PlaneWords {
    let states = states.first_chunk().copied().unwrap_or_else(|| {
        let mut whole = [0; 64];
        whole[..states.len()].copy_from_slice(states);
        whole
    });
    let mut words = [0; 9];
    words[0] = bits::from_flags(states.map(|state| state.min(1)));
    let ages = states.map(|state| state.saturating_sub(1));
    for (bit, word) in words[1..count].iter_mut().enumerate() {
        *word = bits::from_flags(ages.map(|age| age >> bit & 1));
    }
    words
}

/// The inverse of [`pack_states`].
#[inline]
pub(crate) fn unpack_states(words: &PlaneWords) -> [u8; 64] {
    let flags = |word| bytemuck::cast::<_, [u64; 8]>(bits::to_flags(word));
    let mut states = flags(words[0]);
    for (bit, &word) in words[1..].iter().enumerate().filter(|(_, word)| **word != 0) {
        for (eight, flags) in states.iter_mut().zip(flags(word)) {
            *eight = eight.wrapping_add(flags << bit);
        }
    }
    bytemuck::cast(states)
}

/// The error for a cell in a `state` that a rule with so many `states` lacks.
pub(crate) fn no_such_state(state: impl std::fmt::Display, states: u16) -> Error {
    let last = states - 1;
    Error::invalid(format!("a cell has the state {state}, but the rule has only 0 to {last}"))
}

impl Cells {
    /// There are as many `planes` as so many `states` take.
    pub fn from_planes(mut planes: Vec<Self>, states: u16) -> Self {
        assert_eq!(planes.len(), plane_count(states));
        if states == 2 { planes.remove(0) } else { Self::Planes(Planes { planes, states }) }
    }

    /// How many states the planes are for.
    pub fn states(&self) -> u16 {
        if let Self::Planes(planes) = self { planes.states } else { 2 }
    }

    pub fn planes(&self) -> &[Self] {
        if let Self::Planes(it) = self { &it.planes } else { std::slice::from_ref(self) }
    }

    pub fn planes_mut(&mut self) -> &mut [Self] {
        match self {
            Self::Planes(it) => &mut it.planes,
            plane => std::slice::from_mut(plane),
        }
    }

    /// Each plane with that of `other`. Whichever has fewer goes on with `dead` ones.
    pub fn paired_planes<'a>(
        &'a self,
        other: &'a Self,
        dead: &'a Self,
    ) -> impl Iterator<Item = (&'a Self, &'a Self)> {
        let padded = |cells: &'a Self| cells.planes().iter().chain(std::iter::repeat(dead));
        padded(self).zip(padded(other)).take(self.planes().len().max(other.planes().len()))
    }

    /// The cells that are not dead, as cells of two states.
    pub fn occupied(&self) -> &Self {
        &self.planes()[0]
    }

    /// One rank's band of the first plane, if the board is spread over a cluster.
    pub fn as_band(&self) -> Option<&Band> {
        if let Self::Band(band) = self.occupied() { Some(band) } else { None }
    }

    /// New cells of as many states, with what `make` gives for each plane in its share of the budget.
    pub fn map_planes(
        &self,
        workspace: &Workspace,
        mut make: impl FnMut(&Self, &Workspace) -> Result<Self>,
    ) -> Result<Self> {
        let workspace = workspace.for_planes(self.states());
        let planes = self.planes().iter().map(|plane| make(plane, &workspace));
        Ok(Self::from_planes(planes.collect::<Result<_>>()?, self.states()))
    }

    /// Gives the cells the planes for so many `states`. After an error they are as they were. On a
    /// cluster this can fail on one rank alone.
    pub fn fit_to(&mut self, states: u16, workspace: &Workspace) -> Result<()> {
        if states == self.states() {
            return Ok(());
        }
        self.check_fit(states)?;
        let workspace = workspace.for_planes(states);
        let shape = self.shape();
        let dead = |_| match self.as_band() {
            Some(band) => Band::empty(band.shape, &workspace).map(Self::new),
            None => Ok(Self::dead(shape)),
        };
        let more: Vec<_> =
            (self.planes().len()..plane_count(states)).map(dead).collect::<Result<_>>()?;
        if self.as_tree().is_some() {
            *self = self.moved((0, 0), None, &workspace)?;
        }
        let mut planes = match std::mem::replace(self, Self::dead(shape)) {
            Self::Planes(it) => it.planes,
            plane => vec![plane],
        };
        planes.extend(more);
        planes.truncate(plane_count(states));
        *self = Self::from_planes(planes, states);
        Ok(())
    }

    /// Fails if a cell is in a state that a rule with so many `states` lacks.
    pub fn check_fit(&self, states: u16) -> Result<()> {
        if self.states() <= states {
            return Ok(());
        }
        self.check_planes(states).map_err(|error| error.with_remedy(Remedy::ChooseRule))
    }

    /// Like [`check_fit`](Self::check_fit), for planes from outside, which may hold anything.
    pub fn check_planes(&self, states: u16) -> Result<()> {
        let mut aged = 0;
        self.visit_words(|_, _, words| {
            // The cells whose age is above the oldest, judging by its bits so far.
            let mut older = 0;
            for (bit, &ages) in words[1..].iter().enumerate() {
                older = if (states - 2) >> bit & 1 == 1 { older & ages } else { older | ages };
                aged += u128::from((ages & words[0]).count_ones());
            }
            let Some(cell) = bits::ones(older).next() else { return Ok(()) };
            let age = words[1..].iter().rfold(0, |age, word| age << 1 | word >> cell & 1);
            Err(no_such_state(age + 1, states))
        })?;
        if aged != self.planes()[1..].iter().map(Self::population).sum() {
            return Err(Error::invalid("the cells are damaged: a dead one has an age"));
        }
        Ok(())
    }

    /// Visits in reading order each word with a cell that is not dead, with the place of its bit 0.
    pub fn visit_words(
        &self,
        mut visit: impl FnMut(i64, i64, &PlaneWords) -> Result<()>,
    ) -> Result<()> {
        let mut reader = PartReader::new(self);
        self.occupied().visit_spans(&mut |x, y, span| {
            for (x, part) in (x..).step_by(64 * PART_WORDS).zip(span.chunks(PART_WORDS)) {
                let words = (x..).step_by(64).zip(reader.read(x, y, part.len()));
                words
                    .filter(|(_, words)| words[0] != 0)
                    .try_for_each(|(x, it)| visit(x, y, &it))?;
            }
            Ok(())
        })?;
        self.check()
    }

    /// Visits the state of every cell of `area` in reading order, a part of a row at a time, each with
    /// the place of its first cell.
    pub fn visit_states(
        &self,
        area: Rect,
        mut visit: impl FnMut(i64, i64, &[u8]) -> Result<()>,
    ) -> Result<()> {
        let mut reader = PartReader::new(self);
        let mut states = Vec::new();
        for y in area.y..area.bottom() {
            for x in (area.x..area.right()).step_by(64 * PART_WORDS) {
                let cells = area.right().abs_diff(x).min(64 * PART_WORDS as u64) as usize;
                states.clear();
                states.extend(reader.read(x, y, cells.div_ceil(64)).map(|it| unpack_states(&it)));
                visit(x, y, &states.as_flattened()[..cells])?;
            }
        }
        self.check()
    }

    pub fn state(&self, x: i64, y: i64) -> u8 {
        let bit = |plane: &Self| plane.word_at(x, y) as u8 & 1;
        if bit(self.occupied()) == 0 {
            return 0;
        }
        1 + self.planes()[1..].iter().rfold(0, |age, plane| age << 1 | bit(plane))
    }

    /// Changes a cell that is on the board to one of the [`states`](Self::states).
    pub fn set_state(&mut self, x: i64, y: i64, state: u8, workspace: &Workspace) -> Result<()> {
        self.set(x, y, state > 0, workspace)?;
        let workspace = workspace.for_planes(self.states());
        let planes = self.planes_mut();
        let mut ones = bits::ones(state.saturating_sub(1).into());
        ones.try_for_each(|bit| planes[1 + bit as usize].set(x, y, true, &workspace))
    }
}

/// Copies parts of rows from all the planes, and keeps few of their pages in memory.
struct PartReader<'a> {
    cells: &'a Cells,
    rows: Vec<Vec<u64>>,
    /// The words of a plane that have been read since the pages were last released.
    unreleased: usize,
}

impl<'a> PartReader<'a> {
    fn new(cells: &'a Cells) -> Self {
        Self { cells, rows: vec![Vec::new(); cells.planes().len()], unreleased: 0 }
    }

    fn read(&mut self, x: i64, y: i64, count: usize) -> impl Iterator<Item = PlaneWords> {
        self.unreleased += count;
        if 8 * self.unreleased > GRANULE {
            self.unreleased = 0;
            self.cells.release_pages();
        }
        for (plane, row) in self.cells.planes().iter().zip(&mut self.rows) {
            row.resize(count, 0);
            plane.copy_row(x, y, row);
        }
        let rows = &self.rows;
        (0..count).map(|at| std::array::from_fn(|plane| rows.get(plane).map_or(0, |row| row[at])))
    }
}
