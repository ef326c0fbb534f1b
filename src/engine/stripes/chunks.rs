//! Passes over a narrow or flat board, in *chunks* that are [folded](Folded) one at a time.
//!
//! A chunk spans the board's short side. It is stepped as a small board of its own, together with a
//! halo at each end that takes the errors, and that is thrown away. Threads take a wave of chunks at
//! a time. A chunk is written back only once its neighbours have read the old cells.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::constraints::Constraints;
use super::passes::even_depth;
use super::plan::waking_cost;
use super::stripe::REPORT_WORDS;
use crate::cells::Board;
use crate::engine::Context;
use crate::geometry::{Rect, Shape, Size, Topology, bits};
use crate::kernel::{Count, Folded, Folding, Routine};

/// The cells of a chunk with its halos should fit in the L2 cache.
const CHUNK_CELLS: usize = 3 << 20;
const DEPTHS: [usize; 6] = [512, 256, 128, 64, 32, 16];
/// Copying a word out of the board and back costs about as much as stepping this many vectors.
const COPY_COST: f64 = 0.6;
/// A wave has up to this many chunks for each thread, so that a slow one holds up little of it.
const CHUNKS_PER_THREAD: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ChunkPlan {
    pub depth: usize,
    threads: usize,
    /// The chunks in a wave.
    wave: usize,
    /// Whether chunks lie side by side, and not below each other. They then start on whole words.
    is_flat: bool,
    /// The board's length along that axis, a chunk's, and a halo's. A lone chunk has no halo.
    length: usize,
    chunk: usize,
    halo: usize,
    /// That of a chunk with both its halos.
    folding: Folding,
}

impl ChunkPlan {
    /// The fastest plan and its time for a generation, if the board can be cut into chunks.
    pub fn choose(shape: Shape, limits: &Constraints) -> Option<(Self, f64)> {
        let length = shape.size.width().max(shape.size.height()) as usize;
        let longest = CHUNK_CELLS / shape.size.width().min(shape.size.height()) as usize;
        let mut depths = DEPTHS.map(|depth| depth.min(limits.deepest)).to_vec();
        depths.dedup();
        let mut plans = Vec::new();
        for depth in depths.into_iter().filter(|&depth| longest >= 4 * depth + 192) {
            let fewest = length.div_ceil(longest - 2 * depth - 192);
            let powers = (0..limits.threads.next_power_of_two().ilog2()).map(|power| 1 << power);
            for threads in powers.chain([limits.threads]) {
                plans.extend(Self::new(
                    shape,
                    limits,
                    depth,
                    fewest.next_multiple_of(threads),
                    threads,
                ));
            }
        }
        plans.retain(|(plan, _)| plan.bytes() <= limits.memory);
        plans.into_iter().min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// A plan with at most `count` chunks, and its time for a generation.
    pub fn new(
        shape: Shape,
        limits: &Constraints,
        depth: usize,
        count: usize,
        threads: usize,
    ) -> Option<(Self, f64)> {
        let width = shape.size.width() as usize;
        let height = shape.size.height() as usize;
        let is_flat = width > height;
        let unit = if is_flat { 64 } else { 1 };
        let length = width.max(height);
        let chunk = length.div_ceil(count).next_multiple_of(unit).min(length);
        let halo = if count == 1 { 0 } else { depth.next_multiple_of(unit) };
        // A halo reaches only the next chunk, or on a torus the one beyond a short last one.
        if count > 1 && (!shape.topology.is_flat() || chunk < halo || chunk + 2 * halo > length) {
            return None;
        }
        let window = (chunk + 2 * halo) as u64;
        let size = if is_flat {
            Size::new(window, height as u64)
        } else {
            Size::new(width as u64, window)
        };
        let window = Shape { size: size.ok()?, ..shape };
        let (folding, stepping) =
            Folding::best(window, limits.backend, limits.rule_cost, depth as f64);
        let copying = COPY_COST * (window.size.bytes() / 8) as f64;
        let wave = stepping + (copying * threads as f64 + waking_cost(threads)) / depth as f64;
        let waves = length.div_ceil(chunk).div_ceil(threads);
        let mut plan =
            Self { depth, threads, wave: threads, is_flat, length, chunk, halo, folding };
        if threads > 1 {
            let spare = limits.memory.saturating_sub(plan.bytes()) / window.size.bytes() as u64;
            plan.wave = (CHUNKS_PER_THREAD * threads).min(threads + spare as usize / 2);
        }
        Some((plan, wave * waves as f64))
    }

    fn bytes(&self) -> u64 {
        let packed = self.folding.shape.size.bytes() as usize;
        (self.threads * self.folding.bytes() + (self.wave + 4) * packed) as u64
    }

    /// The lines of the board that a chunk computes.
    fn lines(&self, index: usize) -> Range<usize> {
        index * self.chunk..self.length.min((index + 1) * self.chunk)
    }

    /// How many lines of its window come before a chunk. On a plane the window stays on the board,
    /// so that the board's edges are its own.
    fn lead(&self, index: usize) -> usize {
        let start = self.lines(index).start;
        let last_window = self.length - self.chunk - 2 * self.halo;
        match self.folding.shape.topology {
            Topology::Plane => start - start.saturating_sub(self.halo).min(last_window),
            _ => self.halo,
        }
    }

    /// Copies `count` lines from one set of packed rows to another. Each comes with its stride.
    fn copy_lines(
        &self,
        target: (&mut [u64], usize),
        to: usize,
        source: (&[u64], usize),
        from: usize,
        count: usize,
    ) {
        let (target, target_stride) = target;
        let (source, stride) = source;
        if self.is_flat {
            for (target, source) in target.chunks_mut(target_stride).zip(source.chunks(stride)) {
                bits::copy(target, to, source, from, count);
            }
        } else {
            target[to * stride..][..count * stride]
                .copy_from_slice(&source[from * stride..][..count * stride]);
        }
    }
}

pub(super) struct Chunks {
    pub plan: ChunkPlan,
    /// One for each thread.
    stacks: Vec<Folded>,
    /// Packed windows that are not in use.
    windows: Vec<Vec<u64>>,
}

/// One chunk's share of a pass.
struct Task {
    index: usize,
    window: Vec<u64>,
    counts: Option<Vec<Count>>,
    with_births: bool,
}

impl Chunks {
    pub fn new(plan: ChunkPlan, context: &Context) -> Self {
        let stacks = (0..plan.threads).map(|_| Folded::new(plan.folding, context.backend));
        Self { plan, stacks: stacks.collect(), windows: Vec::new() }
    }

    /// Makes one pass of at most `generations` over a writable board, and returns its depth. The
    /// count after each generation is added to `counts`.
    pub fn advance(
        &mut self,
        board: &mut Board,
        generations: u64,
        counts: Option<&mut Vec<Count>>,
        context: &Context,
    ) -> u64 {
        let depth = even_depth(generations, self.plan.depth);
        let mut totals = vec![Count::default(); if counts.is_some() { depth } else { 0 }];
        let is_long = board.words().len() >= REPORT_WORDS;
        let in_pool = self.plan.threads > 1;
        let mut pass = || self.pass(board, depth, &mut totals, context);
        // A pool thread shares out work much more cheaply than one that must wait outside.
        let mut pass = || if in_pool { rayon::scope(|_| pass()) } else { pass() };
        if is_long {
            context.control.in_long_pass(depth, pass);
        } else {
            pass();
        }
        context.kernel().add_work(board.size().area() * depth as f64);
        if let Some(counts) = counts {
            counts.extend(totals);
        }
        depth as u64
    }

    fn pass(&mut self, board: &mut Board, depth: usize, totals: &mut [Count], context: &Context) {
        let plan = self.plan;
        let routine = context.kernel().routine(plan.folding.stencil());
        let count = plan.length.div_ceil(plan.chunk);
        let words = (plan.folding.shape.size.bytes() / 8) as usize;
        let mut unwritten: Vec<Task> = Vec::new();
        for first in (0..count).step_by(plan.wave) {
            let end = count.min(first + plan.wave);
            let task = |index| Task {
                index,
                window: self.windows.pop().unwrap_or_else(|| vec![0; words]),
                counts: (!totals.is_empty()).then(|| Vec::with_capacity(depth)),
                with_births: context.counts_births,
            };
            let mut wave: Vec<_> = (first..end).map(task).collect();
            let queue = Mutex::new(wave.iter_mut());
            let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
            let take_turns = |stack: &mut Folded| {
                std::iter::from_fn(next)
                    .for_each(|it| it.run(&plan, board, stack, &routine, depth));
            };
            match &mut self.stacks[..end.min(first + plan.threads) - first] {
                [only] => take_turns(only),
                all => all.par_iter_mut().with_max_len(1).for_each(take_turns),
            }
            context.control.add_work((depth * wave.len()) as f64 / count as f64);

            unwritten.extend(wave);
            // The last chunks of a torus read the first. A plane's last window may reach three back.
            let is_read_later = |index: usize| end < count && (index == 0 || index + 3 >= end);
            for task in unwritten.extract_if(.., |task| !is_read_later(task.index)) {
                task.write(&plan, board);
                Count::add_all(totals, task.counts.into_iter().flatten());
                self.windows.push(task.window);
            }
        }
    }
}

impl Task {
    fn run(
        &mut self,
        plan: &ChunkPlan,
        board: &Board,
        stack: &mut Folded,
        routine: &Routine,
        depth: usize,
    ) {
        let size = plan.folding.shape.size;
        let lines = plan.lines(self.index);
        let lead = plan.lead(self.index);
        let from = (lines.start + plan.length - lead) % plan.length;
        let total = plan.chunk + 2 * plan.halo;
        let unwrapped = total.min(plan.length - from);
        let source = (board.words(), board.size().stride());
        plan.copy_lines((&mut self.window, size.stride()), 0, source, from, unwrapped);
        plan.copy_lines((&mut self.window, size.stride()), unwrapped, source, 0, total - unwrapped);

        let own = match plan.is_flat {
            true => Rect { x: lead as i64, width: lines.len() as u64, ..size.rect() },
            false => Rect { y: lead as i64, height: lines.len() as u64, ..size.rect() },
        };
        stack.load(&self.window);
        match &mut self.counts {
            Some(counts) => {
                stack.step_counting(routine, depth, (&stack.select(own), self.with_births), counts)
            }
            None => stack.step(routine, depth),
        }
        stack.store(&mut self.window);
    }

    fn write(&self, plan: &ChunkPlan, board: &mut Board) {
        let lines = plan.lines(self.index);
        let stride = board.size().stride();
        let source = (&self.window[..], plan.folding.shape.size.stride());
        plan.copy_lines(
            (board.words_mut().0, stride),
            lines.start,
            source,
            plan.lead(self.index),
            lines.len(),
        );
    }
}
