//! A board that goes through the device a band of rows at a time.
//!
//! A *pass* sends each band with halos as deep as the pass, steps it, and brings it back. Two slabs
//! take turns, so that one is copied while the other is stepped. The result goes to a second board,
//! so a pass that fails or is cancelled leaves the first as it was.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::program::Program;
use super::slab::{JOINED_GENERATIONS, MOST_ROWS, Slab};
use crate::cells::{Board, Layout};
use crate::engine::Context;
use crate::error::{Result, bytes};
use crate::geometry::{Size, Topology};
use crate::system::cuda::failure;

/// Each slab's pinned memory takes this share of the budget, within these bounds.
const BUDGET_SHARE: u64 = 16;
const LEAST_PINNED: u64 = 4 << 20;
const MOST_PINNED: u64 = 1 << 30;
/// Each halo takes at most this share of a slab.
const HALO_SHARE: u64 = 8;
/// In a pass of this many generations the copies take less time than the stepping.
const DEEPEST: u64 = 4096;
/// One row between its two halos.
const LEAST_ROWS: u64 = 3;
const COPIED_WORDS: usize = 1 << 17;

pub(super) struct Bands {
    slabs: [Slab; 2],
    capacity: u64,
    /// The board of the pass before last, whose storage the next one takes.
    spare: Option<Board>,
}

/// The rows around a board.
pub(super) enum Surroundings {
    /// Those of its own topology.
    Own,
    /// Halos from other ranks. The board and they can hold life only in the `open_rows`.
    Halos { above: Vec<u64>, below: Vec<u64>, open_rows: Range<i64> },
}

fn depth(capacity: u64) -> u64 {
    (capacity / HALO_SHARE).clamp(1, DEEPEST)
}

impl Bands {
    /// Prepares for a board of this `size`, in so many bytes of the device's `memory`.
    pub fn new(program: &Arc<Program>, size: Size, memory: u64, context: &Context) -> Result<Self> {
        let pinned = (context.workspace.budget() / BUDGET_SHARE).clamp(LEAST_PINNED, MOST_PINNED);
        // A tall board is cut up even if it would fit, so that its copies overlap with the stepping.
        // On a lower one, the halos would cost more than that gains.
        let enough = (size.height() / 4).max(size.height().min(HALO_SHARE * DEEPEST));
        let enough = enough + 2 * size.height().min(DEEPEST);
        let mut capacity =
            (pinned / (8 * size.stride() as u64)).min(enough).clamp(LEAST_ROWS, MOST_ROWS);
        let needed = |rows| 2 * Slab::bytes(program, size.width(), rows, depth(rows));
        while needed(capacity) > memory {
            if capacity == LEAST_ROWS {
                return Err(failure(format!(
                    "the GPU has too little free memory: a board this wide needs {}, and it can spare {}",
                    bytes(needed(capacity)),
                    bytes(memory)
                )));
            }
            capacity = LEAST_ROWS.max(capacity * 7 / 8);
        }
        let slab = || -> Result<Slab> {
            let mut slab = Slab::new(program, size.width(), capacity, depth(capacity))?;
            slab.packed().0.pin(capacity as usize * size.stride())?;
            Ok(slab)
        };
        Ok(Self { slabs: [slab()?, slab()?], capacity, spare: None })
    }

    /// The most generations in a pass.
    pub fn depth(&self) -> u64 {
        depth(self.capacity)
    }

    /// Returns the board `depth` generations on. The population of each is added to `populations`,
    /// unless that is empty.
    pub fn pass(
        &mut self,
        board: &Board,
        surroundings: &Surroundings,
        depth: u64,
        populations: &mut [u64],
        context: &Context,
    ) -> Result<Board> {
        let new_board = || Board::empty(board.shape(), &context.workspace.clone().shared_among(2));
        let mut next = self.spare.take().map_or_else(new_board, Ok)?;
        let tallied = populations.len() as u64;
        if tallied > 0 {
            self.slabs.iter().try_for_each(|slab| slab.clear_tallies(tallied))?;
        }
        let height = board.size().height();
        let most = self.capacity - 2 * depth;
        let band = |index: u64| index * most..height.min((index + 1) * most);
        let bands = height.div_ceil(most);
        for index in 0..bands + 2 {
            let slab = &mut self.slabs[index as usize % 2];
            if let Some(rows) = index.checked_sub(2).map(band) {
                context.control.add_work((depth * (rows.end - rows.start)) as f64 / height as f64);
                collect(slab, &mut next, rows)?;
            }
            if index < bands {
                context.control.check()?;
                dispatch(slab, board, surroundings, band(index), depth, tallied > 0)?;
            }
        }
        for slab in self.slabs.iter().filter(|_| tallied > 0) {
            for (population, tally) in populations.iter_mut().zip(slab.read_tallies(tallied)?) {
                *population += tally.population;
            }
        }
        board.check()?;
        next.check().map(|()| next)
    }

    /// Takes a board that is no longer needed.
    pub fn recycle(&mut self, board: Board) {
        self.spare = Some(board).filter(Board::is_writable);
    }
}

/// Queues all the work on the band of these `rows`.
fn dispatch(
    slab: &mut Slab,
    board: &Board,
    surroundings: &Surroundings,
    rows: Range<u64>,
    depth: u64,
    is_counted: bool,
) -> Result<()> {
    let stride = board.size().stride();
    let top = rows.start as i64 - depth as i64;
    let own = depth..depth + rows.end - rows.start;
    let count = own.end + depth;
    let open = match surroundings {
        Surroundings::Own => 0..board.size().height() as i64,
        Surroundings::Halos { open_rows, .. } => open_rows.clone(),
    };
    let (stream, packed) = slab.packed();
    let words = count as usize * stride;
    copy_rows(board, surroundings, top, stream.staging(words)?);
    stream.send(words, packed)?;
    slab.start(count, open.start - top..open.end - top)?;
    slab.weave(0..count)?;
    for done in (0..depth).step_by(JOINED_GENERATIONS as usize) {
        slab.join_sides()?;
        slab.step(JOINED_GENERATIONS.min(depth - done), is_counted.then(|| (own.clone(), done)))?;
    }
    slab.unweave(own)?;
    let (stream, packed) = slab.packed();
    stream.receive((rows.end - rows.start) as usize * stride, packed)
}

/// Waits for the band of these `rows`, and puts it on the `next` board.
fn collect(slab: &mut Slab, next: &mut Board, rows: Range<u64>) -> Result<()> {
    let stride = next.size().stride();
    let range = rows.start as usize * stride..rows.end as usize * stride;
    let stepped = slab.packed().0.staging(range.len())?;
    let (words, pager) = next.words_mut();
    let _released = pager.scan(range.clone());
    copy(stepped, &mut words[range]);
    Ok(())
}

/// Fills `words` with the rows from `y` down, which may start and end off the board.
fn copy_rows(board: &Board, surroundings: &Surroundings, mut y: i64, mut words: &mut [u64]) {
    let stride = board.size().stride();
    let height = board.size().height() as i64;
    let is_torus = board.shape().topology == Topology::Torus;
    while !words.is_empty() {
        let is_own =
            (0..height).contains(&y) || is_torus && matches!(surroundings, Surroundings::Own);
        let first = y.rem_euclid(height);
        let rows = if is_own { (words.len() / stride).min((height - first) as usize) } else { 1 };
        let (part, rest) = words.split_at_mut(rows * stride);
        match surroundings {
            _ if is_own => {
                let range = first as usize * stride..(first as usize + rows) * stride;
                let _released = board.pager().scan(range.clone());
                copy(&board.words()[range], part);
            }
            Surroundings::Own => part.fill(0),
            Surroundings::Halos { above, .. } if y < 0 => {
                part.copy_from_slice(&above[above.len() - -y as usize * stride..][..stride]);
            }
            Surroundings::Halos { below, .. } => {
                part.copy_from_slice(&below[(y - height) as usize * stride..][..stride]);
            }
        }
        words = rest;
        y += rows as i64;
    }
}

/// One thread would copy more slowly than the bus.
fn copy(from: &[u64], to: &mut [u64]) {
    let pieces = to.par_chunks_mut(COPIED_WORDS).zip(from.par_chunks(COPIED_WORDS));
    pieces.for_each(|(to, from)| to.copy_from_slice(from));
}
