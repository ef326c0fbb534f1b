//! Woven rows on the device, and the launches that work on them.
//!
//! A slab has a board's rows, or some of them, between two halos. Whatever lies beyond those may be
//! anything, so its first and last rows go wrong by one a generation, unless they are held dead.

use std::ops::Range;
use std::sync::Arc;

use super::program::{Program, Step};
use crate::error::Result;
use crate::kernel::ptx::{Border, GROUP_CELLS, GROUP_WORDS, Gather, Strips, Tally, WARP_STRIDE};
use crate::system::cuda::{Buffer, Stream};

/// The kernels count cells and rows in 32 bits.
pub(super) const WIDEST: u64 = 1 << 30;
pub(super) const MOST_ROWS: u64 = 1 << 28;
/// The margins of a torus are joined again after this many generations. They would last for 128.
pub(super) const JOINED_GENERATIONS: u64 = 64;

/// The rows before the first strip and after the last, which the deepest kernel reads.
const SLACK: u64 = 10;
const GROUP_BYTES: u64 = 4 * GROUP_WORDS;
const MOST_GATHERED_WORDS: u64 = 1 << 30;
/// About this many threads share a tally, with at least this many rows each.
const TALLY_THREADS: u64 = 1 << 19;
const LEAST_TALLIED_ROWS: u64 = 8;

pub(super) struct Slab {
    stream: Stream,
    program: Arc<Program>,
    width: u64,
    capacity: u64,
    /// The cells are in the first. The second takes their next generations, or packed rows on their
    /// way to or from the host.
    buffers: [Buffer; 2],
    tallies: Buffer,
    /// The rows in use, and those that can hold life.
    rows: u64,
    open_rows: Range<i64>,
}

fn groups(width: u64) -> u64 {
    width.div_ceil(GROUP_CELLS) + 2
}

/// The strips are as many as just fill the device, since a last wave that is partly empty takes as
/// long as a full one.
fn strips(step: &Step, width: u64) -> u64 {
    (step.resident_threads / 32 * WARP_STRIDE / groups(width)).max(1)
}

fn strip_rows(step: &Step, width: u64, rows: u64) -> u64 {
    rows.div_ceil(strips(step, width)).next_multiple_of(4)
}

/// The strips of up to so many `rows` overshoot them by less than one strip, and 4 rows for each.
fn buffer_bytes(program: &Program, width: u64, rows: u64) -> u64 {
    let overshoot = |step| strip_rows(step, width, rows).min(4 * strips(step, width));
    let rows = rows + program.steps.iter().map(overshoot).fold(0, u64::max) + 2 * SLACK;
    rows * groups(width) * GROUP_BYTES
}

impl Slab {
    const TALLY_BYTES: u64 = size_of::<Tally>() as u64;

    /// The device's memory that it takes with so many `rows` and `tallies`.
    pub fn bytes(program: &Program, width: u64, rows: u64, tallies: u64) -> u64 {
        2 * buffer_bytes(program, width, rows) + tallies * Self::TALLY_BYTES
    }

    pub fn new(program: &Arc<Program>, width: u64, capacity: u64, tallies: u64) -> Result<Self> {
        assert!(width <= WIDEST && capacity <= MOST_ROWS);
        let device = &program.device;
        let bytes = buffer_bytes(program, width, capacity);
        Ok(Self {
            buffers: [Buffer::new(device, bytes)?, Buffer::new(device, bytes)?],
            tallies: Buffer::new(device, tallies * Self::TALLY_BYTES)?,
            stream: Stream::new(device)?,
            program: program.clone(),
            width,
            capacity,
            rows: 0,
            open_rows: 0..0,
        })
    }

    /// Begins anew with so many dead `rows`. On a plane, only the `open_rows` can hold life.
    pub fn start(&mut self, rows: u64, open_rows: Range<i64>) -> Result<()> {
        assert!(rows <= self.capacity);
        let far = 2 * MOST_ROWS as i64;
        self.rows = rows;
        self.open_rows = open_rows.start.max(-far)..open_rows.end.min(far);
        self.stream.clear(&self.buffers[0], self.buffers[0].bytes())
    }

    /// The stream, and the buffer from whose start packed rows are woven, and to which they return.
    pub fn packed(&mut self) -> (&mut Stream, &Buffer) {
        (&mut self.stream, &self.buffers[1])
    }

    pub fn weave(&self, rows: Range<u64>) -> Result<()> {
        self.gather(Gather::Weave, rows)
    }

    pub fn unweave(&self, rows: Range<u64>) -> Result<()> {
        self.gather(Gather::Unweave, rows)
    }

    /// Fills the margins of a torus.
    pub fn join_sides(&self) -> Result<()> {
        match self.program.border {
            Border::Joined => self.gather(Gather::JoinSides, 0..self.rows),
            Border::Dead { .. } => Ok(()),
        }
    }

    fn pitch(&self) -> u64 {
        groups(self.width) * GROUP_BYTES
    }

    /// The address of the first of some woven `rows`.
    fn address(&self, buffer: usize, rows: Range<u64>) -> u64 {
        let bytes = (rows.end - rows.start) * self.pitch();
        self.buffers[buffer].address((SLACK + rows.start) * self.pitch(), bytes)
    }

    fn gather(&self, gather: Gather, rows: Range<u64>) -> Result<()> {
        let packed_pitch = 8 * self.width.div_ceil(64);
        let count = rows.end - rows.start;
        let packed = (self.buffers[1].address(0, count * packed_pitch), packed_pitch);
        let woven = (self.address(0, rows), self.pitch());
        let ((source, source_pitch), (target, target_pitch), span) = match gather {
            Gather::Weave => (packed, woven, self.pitch() / 4),
            Gather::Unweave => (woven, packed, packed_pitch / 4),
            Gather::JoinSides => (woven, woven, 3 * GROUP_WORDS),
        };
        let at_once = MOST_GATHERED_WORDS / span;
        for first in (0..count).step_by(at_once as usize) {
            let threads = at_once.min(count - first) * span;
            let (source, target) = (source + first * source_pitch, target + first * target_pitch);
            let arguments = [source, target, threads, span, self.width, source_pitch, target_pitch];
            let function = &self.program.gathers[gather as usize];
            // SAFETY: the kernel keeps to these rows, which are within the buffers.
            unsafe { self.stream.launch(function, threads, &arguments)? };
        }
        Ok(())
    }

    /// Copies `count` rows.
    pub fn copy_rows(&self, from: u64, to: u64, count: u64) -> Result<()> {
        let [from, to, bytes] = [SLACK + from, SLACK + to, count].map(|rows| rows * self.pitch());
        self.stream.copy(&self.buffers[0], from, to, bytes)
    }

    /// Queues some `generations`, for which the margins must last. If `counted` has some rows and an
    /// index, their cells are added to the tallies from there on, after each generation.
    pub fn step(&mut self, generations: u64, counted: Option<(Range<u64>, u64)>) -> Result<()> {
        let program = self.program.clone();
        let [deep, single] = &program.steps;
        let mut done = 0;
        while done < generations {
            let is_deep = counted.is_none() && generations - done >= deep.depth;
            let step = if is_deep { deep } else { single };
            self.launch(step)?;
            if let Some((rows, first)) = &counted {
                self.tally(rows.clone(), first + done)?;
            }
            done += step.depth;
        }
        Ok(())
    }

    fn launch(&mut self, step: &Step) -> Result<()> {
        let rows = strip_rows(step, self.width, self.rows);
        let count = self.rows.div_ceil(rows);
        let [source, target] = [0, 1].map(|it| self.address(it, 0..count * rows + SLACK));
        let (width, open_rows) = (self.width, self.open_rows.clone());
        let strips =
            Strips { source, target, groups: groups(width), count, rows, width, open_rows };
        let arguments = strips.arguments(step.depth);
        // SAFETY: the strips, and the slack on both sides of them, are within both buffers.
        unsafe { self.stream.launch(&step.function, strips.threads(), &arguments)? };
        self.buffers.swap(0, 1);
        Ok(())
    }

    pub fn clear_tallies(&self, count: u64) -> Result<()> {
        self.stream.clear(&self.tallies, count * Self::TALLY_BYTES)
    }

    /// Adds the cells of some `rows` to the tally of this `index`.
    pub fn tally(&self, rows: Range<u64>, index: u64) -> Result<()> {
        let count = rows.end - rows.start;
        let span = (groups(self.width) - 2) * GROUP_WORDS;
        let share = count.div_ceil((TALLY_THREADS / span).max(1)).max(LEAST_TALLIED_ROWS);
        let source = self.address(0, rows) + GROUP_BYTES;
        let tally = self.tallies.address(index * Self::TALLY_BYTES, Self::TALLY_BYTES);
        let arguments = [source, tally, span, self.pitch(), count, share, self.width];
        // SAFETY: the kernel keeps to these rows and this tally, which are within their buffers.
        unsafe { self.stream.launch(&self.program.tally, count.div_ceil(share) * span, &arguments) }
    }

    /// Waits, and returns the first tallies.
    pub fn read_tallies(&self, count: u64) -> Result<Vec<Tally>> {
        let mut tallies = vec![Tally::default(); count as usize];
        self.stream.read(&mut tallies, &self.tallies, 0).map(|()| tallies)
    }
}
