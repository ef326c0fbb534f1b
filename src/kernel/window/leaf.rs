//! The base case of HashLife: the middle of four leaves, up to 16 generations later.
//!
//! Four leaves of 32×32 cells make one [`Window`]. Its edge goes wrong by one cell a generation, so
//! the middle 32×32 cells stay right for 16.

use std::cell::Cell;

use super::Window;
use super::tile::step_in_memory;
use crate::cells::tree::{Branch, Leaf};
use crate::kernel::code::life;
use crate::kernel::code::routine::Body;
use crate::kernel::simd::vector::Vector;
use crate::kernel::{Aligned, Backend, Job, Routine, Scratch};
use crate::system::fetch;

/// Windows are filled this many ahead of being stepped, since loading a vector that was just stored
/// in pieces stalls. Leaves are fetched as far ahead of that.
const AHEAD: usize = 2;

pub(crate) struct LeafKernel {
    backend: Backend,
    /// A window's vectors before and after a step, for a routine that works in memory.
    memory: Aligned,
    scratch: Scratch,
    windows: Box<[Window; 2 * AHEAD]>,
}

impl LeafKernel {
    pub fn new(backend: Backend) -> Self {
        Self {
            backend,
            memory: Aligned::zeroed(2 * (64 + 2 * backend.words())),
            scratch: Scratch::default(),
            windows: Box::new([Window::EMPTY; 2 * AHEAD]),
        }
    }

    /// Sets `middles` to those of `branches`, whose quarters are ids in `leaves`. The `routine` is
    /// the one for tiles.
    pub fn step(
        &mut self,
        routine: &Routine,
        leaves: &[Leaf],
        branches: &[Branch],
        generations: usize,
        middles: &mut [Leaf],
    ) {
        self.backend.run(LeafJob { kernel: self, routine, leaves, branches, generations, middles });
    }
}

struct LeafJob<'a> {
    kernel: &'a mut LeafKernel,
    routine: &'a Routine,
    leaves: &'a [Leaf],
    branches: &'a [Branch],
    generations: usize,
    middles: &'a mut [Leaf],
}

impl Job for LeafJob<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self, zero: V) {
        // Array lengths cannot depend on `V`, so each width names its own.
        match const { V::WORDS } {
            1 => self.run_as::<V, 64>(zero),
            2 => self.run_as::<V, 32>(zero),
            4 => self.run_as::<V, 16>(zero),
            _ => self.run_as::<V, 8>(zero),
        }
    }
}

impl LeafJob<'_> {
    #[inline(always)]
    fn run_as<V: Vector, const N: usize>(self, zero: V) {
        let Self { kernel, routine, leaves, branches, generations, middles } = self;
        let LeafKernel { memory, scratch, windows, .. } = kernel;
        let vectors = Cell::from_mut(zero.view(memory.words())).as_slice_of_cells();
        for index in 0..branches.len() + AHEAD {
            for &id in branches.get(index + AHEAD).into_iter().flatten() {
                let leaf = leaves.as_ptr().wrapping_add(id as usize).cast::<u64>();
                fetch(leaf);
                fetch(leaf.wrapping_add(8));
            }
            if let Some(branch) = branches.get(index) {
                fill::<V>(&mut windows[index % (2 * AHEAD)], branch.map(|id| &leaves[id as usize]));
            }
            let Some(index) = index.checked_sub(AHEAD) else { continue };
            let window = &mut windows[index % (2 * AHEAD)];
            let mut cells = [zero; N];
            for (at, cells) in cells.iter_mut().enumerate() {
                *cells = window.vector(at, zero);
            }
            if matches!(routine.body, Body::Life) {
                for _ in 0..generations {
                    life::step_window(&mut cells);
                }
            } else {
                for _ in 0..generations {
                    step_in_memory(routine, &mut cells, vectors, scratch);
                }
            }
            for (at, cells) in cells.iter().enumerate() {
                cells.shr(16).store(&mut window.0[at * V::WORDS..]);
            }
            for (y, row) in middles[index].iter_mut().enumerate() {
                *row = window.0[Window::index(16 + y, V::WORDS)] as u32;
            }
        }
    }
}

#[inline(always)]
fn fill<V: Vector>(window: &mut Window, [nw, ne, sw, se]: [&Leaf; 4]) {
    let mut rows = [0; 64];
    for y in 0..32 {
        rows[y] = u64::from(nw[y]) | u64::from(ne[y]) << 32;
        rows[32 + y] = u64::from(sw[y]) | u64::from(se[y]) << 32;
    }
    for (y, row) in rows.into_iter().enumerate() {
        window.0[Window::index(y, V::WORDS)] = row;
    }
}
