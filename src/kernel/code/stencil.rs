//! The arrangements of cells in memory on which a rule can run.
//!
//! A step is given six rows of vectors: two to write, and four to read. Each has a *ghost* vector
//! at either end, which is read and never written.
//!
//! The rows that are written lie apart from those that are read, with one exception. Woven results
//! may replace the upper two inputs, if they start one vector earlier. Every routine works from left
//! to right and writes the upper result first, so each lands on a vector that is no longer needed.

/// The two rows that are written, and then the four that are read.
pub(in crate::kernel) type Rows<T> = [T; 6];
pub(in crate::kernel) const FIRST_INPUT: usize = 2;

/// Plain rows come straight from a board. While the lower two are read, the words this far on are
/// fetched into the cache.
pub(in crate::kernel) const FETCH_AHEAD_WORDS: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Arrangement {
    /// A cell's left and right neighbours are the same bit of the adjacent vectors. The outputs are
    /// the next states of the two middle rows.
    Woven,
    /// Likewise, but the cells are in the board's own order, so neighbours take shifts.
    Plain,
    /// Each lane is a whole row, with dead cells beyond its ends, and the rows above and below are
    /// in the adjacent vectors. Only the first input and the first output are used.
    Window,
}

#[cfg(test)]
impl Arrangement {
    pub const ALL: [Self; 3] = [Self::Woven, Self::Plain, Self::Window];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Stencil {
    pub arrangement: Arrangement,
    /// The vectors in a row, without its ghosts.
    pub columns: usize,
}

/// The place of a vector: a row, and a number of words from the start of its first ghost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::kernel) struct Address {
    pub row: usize,
    pub word: usize,
}

/// Where one neighbour of each cell of a vector comes from.
#[derive(Clone, Copy)]
pub(in crate::kernel) enum Neighbour {
    Same(Address),
    /// The vector with each lane moved one bit up. The bit that comes in is the top one of that lane
    /// at the second address, or else dead.
    West(Address, Option<Address>),
    /// The mirror image of that.
    East(Address, Option<Address>),
}

impl Stencil {
    pub(in crate::kernel) fn output_rows(self) -> usize {
        if self.arrangement == Arrangement::Window { 1 } else { 2 }
    }

    /// Where the output in this `row` and `column` goes, when a vector has `lanes` words.
    #[inline(always)]
    pub(in crate::kernel) fn target(row: usize, column: usize, lanes: usize) -> Address {
        Address { row, word: (column + 1) * lanes }
    }

    /// The neighbours of that output in column `dx` and row `dy` of the neighbourhood, 0 to 2.
    #[inline(always)]
    pub(in crate::kernel) fn source(
        self,
        (row, column): (usize, usize),
        (dx, dy): (usize, usize),
        lanes: usize,
    ) -> Neighbour {
        let (row, column) = match self.arrangement {
            Arrangement::Woven => (row + dy, column + dx),
            Arrangement::Plain => (row + dy, column + 1),
            Arrangement::Window => (row, column + dy),
        };
        let row = FIRST_INPUT + row;
        let word = column * lanes;
        let own = Address { row, word };
        let carries = self.arrangement == Arrangement::Plain;
        match dx {
            _ if self.arrangement == Arrangement::Woven => Neighbour::Same(own),
            0 => Neighbour::West(own, carries.then(|| Address { row, word: word - 1 })),
            1 => Neighbour::Same(own),
            _ => Neighbour::East(own, carries.then_some(Address { row, word: word + 1 })),
        }
    }
}
