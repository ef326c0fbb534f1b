//! Single generations, straight from a board's packed rows.
//!
//! One generation does not repay copying and weaving the rows, so a routine reads them where they
//! are. It takes the words around a row for its ghosts, which spoils only the first cell and the
//! last. Those two are looked up in the rule's table instead.

use std::cell::Cell;

use crate::geometry::Size;
use crate::kernel::code::row::Row;
use crate::kernel::code::stencil::{Arrangement, Stencil};
use crate::kernel::simd::vector::Vector;
use crate::kernel::{Aligned, Backend, Job, Routine, Scratch};
use crate::rule::Table;

/// A row before the step.
#[derive(Clone, Copy)]
pub(crate) enum OldRow<'a> {
    /// The row that starts at this index of these words.
    Within(&'a [Cell<u64>], usize),
    /// A row that must be copied first.
    Apart(&'a [u64]),
    Dead,
}

/// Steps two rows at a time, and keeps the results until the caller can spare the old rows.
pub(crate) struct DirectRows {
    backend: Backend,
    table: Table,
    size: Size,
    /// Whether the left and right edges are joined.
    joined: bool,
    /// Seven rows with ghosts: four for copies of old rows, and three for results.
    memory: Aligned,
    /// The places in that memory of the two newest results, and of the lower one before them.
    results: [usize; 3],
    scratch: Scratch,
}

impl DirectRows {
    pub fn stencil(size: Size, backend: Backend) -> Stencil {
        Stencil {
            arrangement: Arrangement::Plain,
            columns: size.stride().div_ceil(backend.words()),
        }
    }

    /// The words of a row with its ghosts.
    fn pitch(size: Size, lanes: usize) -> usize {
        size.stride().next_multiple_of(lanes) + 2 * lanes
    }

    pub fn bytes(size: Size, backend: Backend) -> usize {
        7 * 8 * Self::pitch(size, backend.words())
    }

    pub fn new(table: &Table, size: Size, joined: bool, backend: Backend) -> Self {
        Self {
            backend,
            table: *table,
            size,
            joined,
            memory: Aligned::zeroed(Self::bytes(size, backend) / 8),
            results: [4, 5, 6].map(|row| row * Self::pitch(size, backend.words())),
            scratch: Scratch::default(),
        }
    }

    /// Steps the middle two of four rows, with a routine for the [`stencil`](Self::stencil).
    #[inline]
    pub fn step(&mut self, routine: &Routine, rows: &[OldRow<'_>; 4]) {
        self.results = [self.results[0], self.results[2], self.results[1]];
        self.backend.run(Step { direct: self, routine, rows });
    }

    /// The last step's upper result, or its lower one, or else the lower one of the step before.
    #[inline]
    pub fn result(&self, index: usize) -> &[u64] {
        &self.memory.as_slice()[self.results[index] + self.backend.words()..][..self.size.stride()]
    }
}

struct Step<'a> {
    direct: &'a mut DirectRows,
    routine: &'a Routine,
    rows: &'a [OldRow<'a>; 4],
}

impl Job for Step<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self, zero: V) {
        let DirectRows { table, size, joined, memory, results, scratch, .. } = self.direct;
        let stride = size.stride();
        let pitch = DirectRows::pitch(*size, V::WORDS);
        let memory = Cell::from_mut(memory.words()).as_slice_of_cells();
        let mut inputs = [memory; 4];
        for (index, input) in inputs.iter_mut().enumerate() {
            *input = with_ghosts::<V>(self.rows[index], stride, &memory[index * pitch..][..pitch]);
        }
        let outputs = [&memory[results[0]..][..pitch], &memory[results[1]..][..pitch]];
        let row = |words| Row::of_words(words, pitch / V::WORDS, zero);
        let [a, b, c, d] = inputs;
        let rows = [row(outputs[0]), row(outputs[1]), row(a), row(b), row(c), row(d)];
        self.routine.step(rows, scratch);

        let last = size.width() as usize - 1;
        let mut neighbourhoods = [0; 2];
        for input in inputs {
            let cell = |x: usize| (input[V::WORDS + x / 64].get() >> (x % 64) & 1) as usize;
            let beyond = if *joined { [cell(last), cell(0)] } else { [0, 0] };
            let inner = if last == 0 { [beyond[1], beyond[0]] } else { [cell(1), cell(last - 1)] };
            neighbourhoods[0] = neighbourhoods[0] << 3 | beyond[0] << 2 | cell(0) << 1 | inner[0];
            neighbourhoods[1] =
                neighbourhoods[1] << 3 | inner[1] << 2 | cell(last) << 1 | beyond[1];
        }
        for (output, shift) in outputs.into_iter().zip([3, 0]) {
            let state = |end: usize| u64::from(table.get(neighbourhoods[end] >> shift & 511));
            let first_word = &output[V::WORDS];
            first_word.set(first_word.get() & !1 | state(0));
            let last_word = &output[V::WORDS + last / 64];
            last_word.set(last_word.get() & size.last_word_mask() >> 1 | state(1) << (last % 64));
        }
    }
}

/// The words of a row between those that serve as its ghosts. If it has too few around it, it is
/// copied to `spare`, which has the right length.
#[inline(always)]
fn with_ghosts<'a, V: Vector>(
    row: OldRow<'a>,
    stride: usize,
    spare: &'a [Cell<u64>],
) -> &'a [Cell<u64>] {
    let copy = spare[V::WORDS..][..stride].iter();
    match row {
        OldRow::Within(words, start) => {
            if start >= V::WORDS && start - V::WORDS + spare.len() <= words.len() {
                return &words[start - V::WORDS..][..spare.len()];
            }
            copy.zip(&words[start..]).for_each(|(copy, word)| copy.set(word.get()));
        }
        OldRow::Apart(words) => copy.zip(words).for_each(|(copy, &word)| copy.set(word)),
        OldRow::Dead => copy.for_each(|copy| copy.set(0)),
    }
    spare
}
