//! Stepping one small tile several generations, in registers.
//!
//! A [`Window`] is 64×64 cells: a tile of at most 52×52, and around it a halo of 6 cells copied
//! from its neighbours. Stepping gets the cells at the window's edge wrong, and the error spreads
//! inwards by one cell a generation, so the tile itself stays right for six generations.

use std::cell::Cell;
use std::sync::Arc;

use super::{HALO, LARGEST_SIDE, Window, narrow};
use crate::geometry::bits::low_bits;
use crate::kernel::code::life;
use crate::kernel::code::routine::Body;
use crate::kernel::code::row::Row;
use crate::kernel::code::stencil::{Arrangement, Stencil};
use crate::kernel::simd::popcount::Popcount;
use crate::kernel::simd::vector::Vector;
use crate::kernel::{Aligned, Backend, Job, Kernel, Routine, Scratch};

/// Windows are gathered this many ahead of being stepped, since loading a vector that was just
/// stored in pieces stalls.
const GATHER_AHEAD: usize = 4;

/// A set of places in a 3×3 block of tiles, with a bit for each in reading order.
pub(crate) type Places = u16;
/// The place of the middle tile.
pub(crate) const MIDDLE: usize = 4;

/// A tile among its neighbours. Each window holds only its tile's cells, with an empty halo.
pub(crate) struct Surroundings<'a> {
    pub windows: [&'a Window; 9],
    /// The widths of the left and middle tiles, and the heights of the upper and middle ones.
    pub widths: [usize; 2],
    pub heights: [usize; 2],
    /// The places that are off a plane board, where nothing may be born.
    pub walls: Places,
}

impl Surroundings<'_> {
    /// Whether all its sizes are the largest, as they are on the unbounded plane.
    #[inline(always)]
    fn is_largest(&self) -> bool {
        self.widths[0] + self.widths[1] + self.heights[0] + self.heights[1] == 4 * LARGEST_SIDE
    }

    /// The same with those sizes as constants, which makes constants of every place, shift and mask.
    #[inline(always)]
    fn as_largest(&self) -> Self {
        Self { widths: [LARGEST_SIDE; 2], heights: [LARGEST_SIDE; 2], ..*self }
    }
}

/// The result of stepping one tile.
#[derive(Clone)]
pub(crate) struct Stepped {
    pub window: Box<Window>,
    /// The tiles whose windows have changed because this one has.
    pub changed: Places,
    pub is_empty: bool,
    /// The population after each generation and then the births in each, as far as they were counted.
    pub counts: [u16; 2 * HALO],
}

impl Default for Stepped {
    fn default() -> Self {
        Self { window: Box::new(Window::EMPTY), changed: 0, is_empty: true, counts: [0; 2 * HALO] }
    }
}

/// What is counted after each generation. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Counting {
    Nothing,
    Population,
    Births,
}

/// Where a batch of tiles comes from.
pub(crate) trait Tiling {
    /// Implementations must be `#[inline(always)]`, since the vector loop calls this for each tile.
    fn surroundings(&self, index: usize) -> Surroundings<'_>;
}

/// Steps batches of tiles on one thread.
///
/// For each tile it gathers the halo from the neighbours, steps the window, cuts the halo off
/// again, and compares the result with the old tile to find which neighbours are affected.
pub(crate) struct TileKernel {
    backend: Backend,
    /// A window's vectors before and after a step, for a routine that works in memory.
    memory: Aligned,
    scratch: Scratch,
}

impl TileKernel {
    pub fn new(backend: Backend) -> Self {
        Self {
            backend,
            memory: Aligned::zeroed(2 * (64 + 2 * backend.words())),
            scratch: Scratch::default(),
        }
    }

    /// The routine that [`step`](Self::step) needs.
    pub fn routine(kernel: &Kernel, backend: Backend) -> Arc<Routine> {
        kernel.routine(Stencil { arrangement: Arrangement::Window, columns: 64 / backend.words() })
    }

    /// Steps one tile for each of `results`, by 1 to [`HALO`] generations.
    pub fn step(
        &mut self,
        routine: &Routine,
        tiling: &impl Tiling,
        results: &mut [Stepped],
        generations: usize,
        counting: Counting,
    ) {
        self.backend.run(TileJob { kernel: self, routine, tiling, results, generations, counting });
    }
}

/// The tiles whose windows overlap the live cells of `rows`, a window in plain order.
pub(crate) fn reach(rows: &[u64; 64], width: usize, height: usize) -> Places {
    let any = |rows: &[u64]| rows.iter().fold(0, |any, row| any | row);
    places_reached([any(&rows[..2 * HALO]), any(rows), any(&rows[height..])], width)
}

/// The tiles whose windows overlap some cells of the middle tile. Those cells are given as three
/// `bands`: the OR of the tile's top [`HALO`] rows, of all its rows, and of its bottom `HALO` rows.
#[inline(always)]
fn places_reached(bands: [u64; 3], width: usize) -> Places {
    let mut places = 0;
    for (row, columns) in bands.into_iter().enumerate() {
        let sides = [columns & low_bits(2 * HALO), columns, columns >> width];
        places |= (u16::from(sides[0] != 0)
            | u16::from(sides[1] != 0) << 1
            | u16::from(sides[2] != 0) << 2)
            << (3 * row);
    }
    places
}

struct TileJob<'a, T> {
    kernel: &'a mut TileKernel,
    routine: &'a Routine,
    tiling: &'a T,
    results: &'a mut [Stepped],
    generations: usize,
    counting: Counting,
}

impl<T: Tiling> Job for TileJob<'_, T> {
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

impl<T: Tiling> TileJob<'_, T> {
    #[inline(always)]
    fn run_as<V: Vector, const N: usize>(self, zero: V) {
        let Self {
            kernel: TileKernel { memory, scratch, .. },
            routine,
            tiling,
            results,
            generations,
            counting,
        } = self;
        let vectors = Cell::from_mut(zero.view(memory.words())).as_slice_of_cells();
        let masks = Masks { rows_above: &const { rows_above(V::WORDS) }, zero };
        for index in 0..results.len() + GATHER_AHEAD {
            if let Some(result) = results.get_mut(index) {
                let around = tiling.surroundings(index);
                if around.is_largest() {
                    gather::<V, N>(&around.as_largest(), &mut result.window, zero);
                } else {
                    gather::<V, N>(&around, &mut result.window, zero);
                }
            }
            let Some(index) = index.checked_sub(GATHER_AHEAD) else { continue };
            let around = tiling.surroundings(index);
            let result = &mut results[index];
            let mut cells = [zero; N];
            for (at, cells) in cells.iter_mut().enumerate() {
                *cells = result.window.vector(at, zero);
            }
            if matches!(routine.body, Body::Life)
                && around.walls == 0
                && counting == Counting::Nothing
            {
                narrow::step(&mut cells, generations);
            } else {
                for generation in 0..generations {
                    if matches!(routine.body, Body::Life) {
                        life::step_window(&mut cells);
                    } else {
                        step_in_memory(routine, &mut cells, vectors, scratch);
                    }
                    if around.walls != 0 {
                        cells = masks.clip(cells, &around, around.walls);
                    }
                    if counting != Counting::Nothing {
                        let mut own = masks.clip(cells, &around, Places::MAX);
                        result.counts[generation] = count(&own);
                        if counting == Counting::Births {
                            // The window has the generation before, until it takes the result.
                            for (at, own) in own.iter_mut().enumerate() {
                                let before = result.window.vector(at, zero);
                                own.store(&mut result.window.0[at * V::WORDS..]);
                                *own = own.and_not(before);
                            }
                        }
                        result.counts[HALO + generation] =
                            if counting == Counting::Births { count(&own) } else { 0 };
                    }
                }
            }
            if around.is_largest() {
                masks.store_result(cells, &around.as_largest(), result);
            } else {
                masks.store_result(cells, &around, result);
            }
        }
    }
}

#[inline(always)]
fn count<V: Vector>(cells: &[V]) -> u16 {
    let mut popcount = Popcount::new(cells[0].splat(0));
    for &eight in cells.as_chunks().0 {
        popcount.add(eight);
    }
    popcount.total() as u16
}

/// Fills a window with a tile and its halo.
#[inline(always)]
fn gather<V: Vector, const N: usize>(around: &Surroundings<'_>, window: &mut Window, zero: V) {
    let Surroundings { windows, widths: [left, width], heights: [above, height], .. } = *around;
    let first_columns = low_bits(HALO) << HALO;
    // The tile and the halo to its left and right are gathered a vector at a time.
    for at in 0..N {
        let west = windows[3].vector(at, zero);
        let own = windows[4].vector(at, zero);
        let east = windows[5].vector(at, zero);
        let row =
            west.shr(left as u32) | own | (east & zero.splat(first_columns)).shl(width as u32);
        row.store(&mut window.0[at * V::WORDS..]);
    }
    // Rows from the tiles above and below change lanes, so they are gathered a word at a time.
    for y in 0..HALO {
        for (first, from, to) in [(0, above + y, y), (6, HALO + y, HALO + height + y)] {
            let from = Window::index(from, V::WORDS);
            let west = windows[first].0[from];
            let middle = windows[first + 1].0[from];
            let east = windows[first + 2].0[from];
            window.0[Window::index(to, V::WORDS)] =
                west >> left | middle | (east & first_columns) << width;
        }
    }
}

#[inline(always)]
pub(in crate::kernel) fn step_in_memory<V: Vector>(
    routine: &Routine,
    cells: &mut [V],
    vectors: &[Cell<V>],
    scratch: &mut Scratch,
) {
    let count = cells.len();
    let output = count + 2;
    let vectors = &vectors[..2 * output];
    vectors[0].set(cells[count - 1].lanes_up());
    for (vector, cells) in vectors[1..].iter().zip(&*cells) {
        vector.set(*cells);
    }
    vectors[count + 1].set(cells[0].lanes_down());
    let rows = Row::at_starts(vectors, &[output, output, 0, 0, 0, 0], output);
    routine.step_all([rows].into_iter(), scratch, ());
    for (vector, cells) in vectors[output + 1..].iter().zip(cells) {
        *cells = vector.get();
    }
}

/// Entry `n` is all ones in the first `n` rows.
const fn rows_above(lanes: usize) -> [Window; 65] {
    let mut masks = [Window::EMPTY; 65];
    let mut count = 1;
    while count <= 64 {
        masks[count].0 = masks[count - 1].0;
        masks[count].0[Window::index(count - 1, lanes)] = u64::MAX;
        count += 1;
    }
    masks
}

/// Selects rectangles of a window. Rows are spread over lanes, so their masks come from a table.
struct Masks<'a, V> {
    rows_above: &'a [Window; 65],
    zero: V,
}

impl<V: Vector> Masks<'_, V> {
    /// `cells` without the parts of the halo that lie towards `sides`.
    #[inline(always)]
    fn clip<const N: usize>(
        &self,
        mut cells: [V; N],
        around: &Surroundings<'_>,
        sides: Places,
    ) -> [V; N] {
        let limit = |place: usize, cut: usize, uncut: usize| {
            if sides >> place & 1 == 1 { cut } else { uncut }
        };
        let columns =
            low_bits(limit(5, HALO + around.widths[1], 64)) & !low_bits(limit(3, HALO, 0));
        let top = &self.rows_above[limit(1, HALO, 0)];
        let bottom = &self.rows_above[limit(7, HALO + around.heights[1], 64)];
        for (at, cells) in cells.iter_mut().enumerate() {
            *cells = (*cells & self.zero.splat(columns) & bottom.vector(at, self.zero))
                .and_not(top.vector(at, self.zero));
        }
        cells
    }

    /// Stores a stepped tile without its halo, and finds the tiles whose windows overlap the cells that changed.
    #[inline(always)]
    fn store_result<const N: usize>(
        &self,
        cells: [V; N],
        around: &Surroundings<'_>,
        result: &mut Stepped,
    ) {
        let cells = self.clip(cells, around, Places::MAX);
        let zero = self.zero;
        let top = &self.rows_above[2 * HALO];
        let not_bottom = &self.rows_above[around.heights[1]];
        let mut bands = [zero; 3];
        let mut alive = zero;
        for (at, &cells) in cells.iter().enumerate() {
            cells.store(&mut result.window.0[at * V::WORDS..]);
            let changes = cells ^ around.windows[MIDDLE].vector(at, zero);
            bands = [
                bands[0] | changes & top.vector(at, zero),
                bands[1] | changes,
                bands[2] | changes.and_not(not_bottom.vector(at, zero)),
            ];
            alive = alive | cells;
        }
        result.changed = places_reached(
            [bands[0].or_lanes(), bands[1].or_lanes(), bands[2].or_lanes()],
            around.widths[1],
        );
        result.is_empty = alive.or_lanes() == 0;
    }
}
