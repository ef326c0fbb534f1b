//! The test that generated code must pass before its first use.
//!
//! Every vector that it writes sees all 512 neighbourhoods, and then random cells, which would show
//! a wrong address. The results must equal the interpreter's, whose netlist is known to compute the
//! rule's table.

use std::cell::Cell;

use super::routine::Routine;
use super::row::Row;
use super::stencil::{Arrangement, Stencil};
use crate::cells::mix;
use crate::kernel::simd::vector::Vector;
use crate::kernel::{Aligned, Backend, Job, Scratch};
use crate::rule::Table;

/// A word has room for the rows of this many neighbourhoods side by side.
const ABREAST: usize = 64 / 3;

/// Whether two routines for one stencil write the same.
pub(in crate::kernel) fn agree(routines: [&Routine; 2], backend: Backend) -> bool {
    let stencil = routines[0].stencil;
    trials(stencil, backend.words()).all(|words| {
        let [first, second] = routines.map(|routine| step(routine, &words, backend));
        first == second
    })
}

/// The words of the six rows, for one trial after another.
pub(in crate::kernel) fn trials(stencil: Stencil, lanes: usize) -> impl Iterator<Item = Vec<u64>> {
    let len = stencil.columns + 2;
    let in_lane = if stencil.arrangement == Arrangement::Woven { 64 } else { ABREAST };
    let exhaustive = 512usize.div_ceil(in_lane * lanes);
    (0..=exhaustive).map(move |trial| {
        let mut words: Vec<_> = (0..6 * len * lanes).map(|at| mix(at as u64)).collect();
        if trial == exhaustive {
            return words;
        }
        for lane in 0..lanes {
            // These repeat every three vectors, so each output has all of them around it.
            let pattern = pattern(stencil.arrangement, trial * lanes + lane);
            for (row, words) in words.chunks_mut(len * lanes).enumerate() {
                for (column, vector) in words.chunks_mut(lanes).enumerate() {
                    vector[lane] = pattern[row % 3][column % 3];
                }
            }
        }
        words
    })
}

/// The words, by row and column, of the `index`th lane's share of the neighbourhoods.
fn pattern(arrangement: Arrangement, index: usize) -> [[u64; 3]; 3] {
    let line = |line: usize| {
        let cells = |place: usize| ((index * ABREAST + place) >> (3 * line) & 7) as u64;
        (0..ABREAST).fold(0, |word, place| word | cells(place) << (3 * place))
    };
    let lines = [0, 1, 2].map(line);
    match arrangement {
        Arrangement::Woven => {
            [0, 3, 6].map(|row| [0, 1, 2].map(|column| Table::of_input(row + column).word(index)))
        }
        Arrangement::Plain => lines.map(|line| [line; 3]),
        Arrangement::Window => [lines; 3],
    }
}

/// The six rows in `words`, after a step.
fn step(routine: &Routine, words: &[u64], backend: Backend) -> Vec<u64> {
    let mut memory = Aligned::zeroed(words.len());
    memory.words().copy_from_slice(words);
    backend.run(Step { routine, words: memory.words() });
    memory.words().to_vec()
}

struct Step<'a> {
    routine: &'a Routine,
    words: &'a mut [u64],
}

impl Job for Step<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self, zero: V) {
        let vectors = Cell::from_mut(zero.view(self.words)).as_slice_of_cells();
        let len = vectors.len() / 6;
        let rows = Row::at_starts(vectors, &std::array::from_fn(|row| row * len), len);
        self.routine.step(rows, &mut Scratch::default());
    }
}

/// The neighbourhood of each cell that a step of these `words` writes, with the cell's place in bits.
/// It is worked out a cell at a time, and without the stencil's help.
#[cfg(test)]
pub(in crate::kernel) fn neighbourhoods(
    words: &[u64],
    stencil: Stencil,
    lanes: usize,
) -> Vec<(usize, usize)> {
    let vector = 64 * lanes;
    let row = (stencil.columns + 2) * vector;
    // How far apart neighbours are: side by side, and below each other.
    let (across, down) = match stencil.arrangement {
        Arrangement::Woven => (vector, row),
        Arrangement::Plain => (1, row),
        Arrangement::Window => (1, vector),
    };
    let is_window = stencil.arrangement == Arrangement::Window;
    let neighbourhood = |place: usize| {
        let centre = place + if is_window { 2 * row } else { 3 * row };
        (0..9).fold(0, |cells, index| {
            let at = centre + index % 3 * across + index / 3 * down - across - down;
            let is_beyond = is_window && matches!((place % 64, index % 3), (0, 0) | (63, 2));
            cells << 1 | usize::from(!is_beyond && crate::geometry::bits::get(words, at))
        })
    };
    let places = (0..stencil.output_rows()).flat_map(|y| y * row + vector..(y + 1) * row - vector);
    places.map(|place| (place, neighbourhood(place))).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::sync::Arc;

    use super::*;
    use crate::kernel::code::interpreter::Interpreter;
    use crate::kernel::code::routine::Body;
    use crate::rule::{Basis, Effort, Rule, synthesise};

    #[test]
    fn every_vector_sees_all_512_neighbourhoods() {
        for arrangement in Arrangement::ALL {
            for (lanes, columns) in [(2, 1), (2, 5), (4, 4), (8, 7)] {
                let stencil = Stencil { arrangement, columns };
                let mut exhaustive: Vec<_> = trials(stencil, lanes).collect();
                exhaustive.pop();
                let cells =
                    exhaustive.iter().flat_map(|words| neighbourhoods(words, stencil, lanes));
                let seen: HashSet<_> =
                    cells.map(|(place, cells)| (place / (64 * lanes), cells)).collect();
                assert_eq!(seen.len(), 512 * columns * stencil.output_rows(), "{stencil:?}");
            }
        }
    }

    #[test]
    fn one_wrong_entry_is_found() {
        let life = *Rule::default().table();
        let interpreter = |table: Table| {
            Arc::new(Interpreter::new(&synthesise(&table, Basis::TwoInput, Effort::Quick).0[0][0]))
        };
        for wrong in 0..=512 {
            let pair =
                [life, Table::from_fn(|cells| life.get(cells) ^ (cells == wrong))].map(interpreter);
            for arrangement in Arrangement::ALL {
                let stencil = Stencil { arrangement, columns: 1 };
                let routines =
                    pair.clone().map(|gates| Routine { stencil, body: Body::Interpreted(gates) });
                assert_eq!(agree(routines.each_ref(), Backend::default()), wrong == 512);
            }
        }
    }
}
