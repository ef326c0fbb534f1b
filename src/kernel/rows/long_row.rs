//! One generation of a small plane or torus, with its rows laid end to end as one long row.
//!
//! Short rows would each cost a call and leave lanes empty, and folding takes longer than a few
//! generations. Here each row has two ghost cells after it: its own right one, and as the top bit
//! of its last word the next row's left one. The rows above and below are then the same long row,
//! read a row earlier and later.

use std::cell::Cell;

use crate::geometry::{Size, bits};
use crate::kernel::code::row::Row;
use crate::kernel::simd::vector::Vector;
use crate::kernel::{Arrangement, Backend, Job, Routine, Scratch, Stencil};

pub(crate) const LONG_ROW_STENCIL: Stencil =
    Stencil { arrangement: Arrangement::Plain, columns: 16 };

/// Steps `cells`, which are as [`Backend::pack`] gives them, with a routine for [`LONG_ROW_STENCIL`].
pub(crate) fn step_long_row(
    cells: &mut [u64],
    size: Size,
    is_torus: bool,
    routine: &Routine,
    backend: Backend,
) {
    backend.run(Step { cells, size, is_torus, routine });
}

struct Step<'a> {
    cells: &'a mut [u64],
    size: Size,
    is_torus: bool,
    routine: &'a Routine,
}

impl Job for Step<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self, zero: V) {
        let Self { cells, size, is_torus, routine } = self;
        let width = size.width() as usize;
        let height = size.height() as usize;
        let pitch = (width + 2).div_ceil(64);
        let part = LONG_ROW_STENCIL.columns * V::WORDS;
        let length = (height * pitch).next_multiple_of(part);
        // A ghost vector comes first, and then the row above the board.
        let old_length = length + 3 * pitch + 2 * V::WORDS;
        let mut memory = vec![0; old_length + length + part + 4 * V::WORDS];
        let (old, new) = memory.split_at_mut(old_length);
        let is_aligned = width.is_multiple_of(64);
        let mut place = |to: usize, y: usize| {
            let start = V::WORDS + to * pitch;
            if is_aligned {
                copy_words(&mut old[start..], &cells[y * (pitch - 1)..], pitch - 1);
            } else {
                bits::copy(&mut old[start..], 0, cells, y * width, width);
            }
            if is_torus {
                old[start + width / 64] |= (old[start] & 1) << (width % 64);
                old[start - 1] |= u64::from(bits::get(cells, y * width + width - 1)) << 63;
            }
        };
        if is_torus {
            place(0, height - 1);
            place(height + 1, 0);
        }
        (0..height).for_each(|y| place(y + 1, y));

        let old = Cell::from_mut(old).as_slice_of_cells();
        let (unused, results) =
            Cell::from_mut(&mut *new).as_slice_of_cells().split_at(part + 2 * V::WORDS);
        let row = |words| Row::of_words(words, LONG_ROW_STENCIL.columns + 2, zero);
        let mut scratch = Scratch::default();
        for at in (0..length).step_by(part) {
            let [a, b, c, d] = [0, 1, 2, 3].map(|below| row(&old[at + below * pitch..]));
            routine.step([row(&results[at..]), row(unused), a, b, c, d], &mut scratch);
        }

        let rows = new[part + 3 * V::WORDS..].chunks(pitch).take(height);
        for (y, row) in rows.enumerate() {
            if is_aligned {
                copy_words(&mut cells[y * (pitch - 1)..], row, pitch - 1);
            } else {
                bits::copy(cells, y * width, row, 0, width);
            }
        }
    }
}

/// The rows of the commonest boards are too short to repay a call.
#[inline(always)]
fn copy_words(target: &mut [u64], source: &[u64], count: usize) {
    match count {
        1 => target[0] = source[0],
        2 => target[..2].copy_from_slice(&source[..2]),
        4 => target[..4].copy_from_slice(&source[..4]),
        _ => target[..count].copy_from_slice(&source[..count]),
    }
}
