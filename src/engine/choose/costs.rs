//! What each engine takes, in nanoseconds of the clock.
//!
//! The figures are those of a 3 GHz core, and are reckoned from counts of work. So a busy or slow
//! machine changes no choice, since it slows every engine alike. `benches/engines.py` checks them.

use super::survey::{Kept, Survey};
use crate::engine::Context;
use crate::engine::hashlife::Work;
use crate::engine::tiles::Activity;
use crate::geometry::Rect;
use crate::kernel::{HALO, LARGEST_SIDE};

/// An engine's forecast.
#[derive(Clone, Copy, Debug)]
pub(in crate::engine) struct Cost {
    /// Taking the cells over. It is 0 for the engine that has them.
    pub entry: f64,
    pub generation: f64,
}

impl Cost {
    pub fn of(self, generations: u64) -> f64 {
        self.entry + self.generation * generations.max(1) as f64
    }
}

/// One thread's time for a cell on stripes.
fn update(context: &Context) -> f64 {
    let updates_for_each_word = if context.backend.is_ternary() { 45.0 } else { 30.0 };
    context.kernel().cost() / (updates_for_each_word * context.backend.words() as f64)
}

/// How much faster `threads` are than one, if this share of the work stays on one.
fn speed_up(threads: f64, serial_share: f64) -> f64 {
    1.0 / (serial_share + (1.0 - serial_share) / threads.max(1.0))
}

// Stripes. Their overheads are as long as stepping so many cells.

const ROW_UPDATES: f64 = 1000.0;
/// No generation takes less.
pub(in crate::engine) const LEAST_UPDATES: f64 = 15_000.0;
/// Sampling a packed board for the activity of its tiles.
pub(super) const SAMPLING_UPDATES: f64 = 1e8;
/// A cell of a folded board takes this much longer than one of a wide board.
const FOLDED_FACTOR: f64 = 1.3;
/// On the unbounded plane the board around the pattern has margins of about this many cells, and
/// moving to a new board again and again multiplies the time by this factor.
const MARGIN_CELLS: f64 = 200.0;
const UNBOUNDED_FACTOR: f64 = 1.15;
/// Each thread needs this much of a generation to be worth waking for a pass.
const STRIPE_TIME: f64 = 4000.0;
const STRIPES_SERIAL_SHARE: f64 = 0.03;
const STRIPES_COUNTING_FACTOR: f64 = 1.5;
/// Clearing a word of a new board, and drawing a block on it or reading one back.
const CLEARED_WORD: f64 = 1.0;
const PACKED_BLOCK: f64 = 600.0;

/// A generation of `area` in rings.
pub(in crate::engine) fn ring_updates(area: Rect) -> f64 {
    (area.width as f64 + ROW_UPDATES) * area.height as f64
}

/// Likewise, if it can be folded wherever that is faster.
pub(super) fn folded_updates(area: Rect) -> f64 {
    ring_updates(area).min(FOLDED_FACTOR * area.width as f64 * area.height as f64 + LEAST_UPDATES)
}

/// `folds` is whether the board can be folded.
pub(in crate::engine) fn stripes(survey: &Survey, folds: bool, context: &Context) -> Option<Cost> {
    let width = survey.extent.width as f64;
    let height = survey.extent.height as f64;
    let bytes = (width + 4.0 * MARGIN_CELLS) * (height + 4.0 * MARGIN_CELLS) / 8.0;
    let is_packed = survey.kept == Kept::Rows;
    if !is_packed && bytes > context.workspace.budget() as f64 / 3.0 {
        // A board that may have to go to the disk is packed only as a last resort.
        return survey.shape.map(|_| Cost { entry: f64::INFINITY, generation: 0.0 });
    }
    let updates = match survey.shape {
        None => UNBOUNDED_FACTOR * (width + MARGIN_CELLS + ROW_UPDATES) * (height + MARGIN_CELLS),
        Some(_) if folds => folded_updates(survey.extent),
        Some(_) => ring_updates(survey.extent),
    };
    let counting =
        if survey.outlook.counted_every.is_some() { STRIPES_COUNTING_FACTOR } else { 1.0 };
    let time = updates * update(context) * counting;
    let threads = (time / STRIPE_TIME).min(context.threads as f64).floor();
    let mut generation = time / speed_up(threads, STRIPES_SERIAL_SHARE);
    let packing = CLEARED_WORD * width * height / 64.0 + PACKED_BLOCK * survey.blocks;
    let mut entry = if is_packed { 0.0 } else { packing };
    if survey.shape.is_none() {
        // The pattern goes to a board and back in each call, and at least once in its margin.
        let margin = (width.min(height) / 16.0).clamp(64.0, 1024.0);
        generation += 2.0 * packing / margin.min(survey.outlook.call as f64);
        entry = 0.0;
    }
    Some(Cost { entry, generation })
}

// Tiles.

/// Each thread needs about this many tiles to be worth waking.
pub(in crate::engine) const TILES_PER_THREAD: usize = 128;
const TILES_SERIAL_SHARE: f64 = 0.12;
const TILES_COUNTING_FACTOR: f64 = 1.3;
/// Cutting a tile out of a layout, and copying it back into one.
const CUT_TILE: f64 = 2000.0;
const CUT_TILE_OF_TREE: f64 = 3500.0;
const JOINED_TILE: f64 = 1000.0;
/// Waking a sleeping tile, besides the two steps that it then takes.
const WOKEN_TILE: f64 = 200.0;

/// One generation of a tile that is awake.
fn tile_generation(context: &Context) -> f64 {
    // A cell takes this many times longer in a tile than on stripes. It has halos, shifts and
    // bookkeeping, which count for less under a rule that has more gates.
    let extra = 0.5 + 0.15 * context.backend.words() as f64;
    let slowdown = if context.rule.table().is_life() {
        1.0 + extra
    } else {
        1.7 + 1.5 * extra / context.kernel().cost()
    };
    slowdown * (LARGEST_SIDE * LARGEST_SIDE) as f64 * update(context)
}

pub(in crate::engine) fn tiles(survey: &Survey, activity: Activity, context: &Context) -> Cost {
    let Activity { occupied, awake } = activity;
    // A sample may miss the one glider that would keep tiles from ever ending a vast run.
    let awake = if survey.kept == Kept::Tiles { awake } else { awake.max(1.0) };
    let counting = if survey.outlook.counted_every.is_some() { TILES_COUNTING_FACTOR } else { 1.0 };
    let tile = tile_generation(context) * counting;
    let threads = (awake / TILES_PER_THREAD as f64).min(context.threads as f64).floor();
    let stepping = awake * tile / speed_up(threads, TILES_SERIAL_SHARE);

    // A call that is no whole number of steps wakes every tile.
    let call = survey.outlook.call;
    let waking = WOKEN_TILE + tile * call.min(2 * HALO as u64) as f64;
    let mut each_call = if call.is_multiple_of(HALO as u64) { 0.0 } else { waking };
    if context.is_watched {
        each_call += JOINED_TILE;
    }
    let cutting = match survey.kept {
        Kept::Tiles => 0.0,
        Kept::Tree => CUT_TILE_OF_TREE + JOINED_TILE + waking,
        Kept::Rows | Kept::Blocks => CUT_TILE + JOINED_TILE + waking,
    };
    Cost { entry: occupied * cutting, generation: stepping + occupied * each_call / call as f64 }
}

// HashLife.

/// Solving a branch, and a window besides its stepping. Much of a window's time goes to the page
/// faults for its new leaves.
pub(in crate::engine) const BRANCH: f64 = 100.0;
const WINDOW: f64 = 250.0;
/// Starting the engine, and each step however little it does.
const HASHLIFE_START: f64 = 1e5;
const HASHLIFE_STEP: f64 = 1000.0;
/// Moving a block into a tree and back, and copying a node of one.
const HASHED_BLOCK: f64 = 2000.0;
const COPIED_NODE: f64 = 100.0;
/// The windows and branches that one block or branch gives rise to before anything is remembered.
const FIRST_WINDOWS: f64 = 4.0;
const FIRST_BRANCHES: f64 = 12.0;
/// Where nothing repeats, a generation takes this many times as long as in tiles.
const WORST_SLOWDOWN: f64 = 3.2;
/// Each call passes through this many branches for each block that is awake.
const CALL_BRANCHES: f64 = 12.0;

/// The time of a step that has done this `work`.
pub(in crate::engine) fn hashlife_step(work: Work, context: &Context) -> f64 {
    HASHLIFE_STEP
        + BRANCH * work.branches as f64
        + WINDOW * work.windows as f64
        + 4096.0 * work.window_generations as f64 * update(context)
}

/// The cost if squares repeat in space as they do now, and never in time.
pub(in crate::engine) fn hashlife(survey: &Survey, activity: Activity, context: &Context) -> Cost {
    let Survey { blocks, distinct_blocks, branches, distinct_share, outlook, .. } = *survey;
    let moving = match survey.kept {
        Kept::Tree => COPIED_NODE * (distinct_blocks + branches),
        _ => HASHED_BLOCK * blocks,
    };
    let window = WINDOW + 4096.0 * 16.0 * update(context);
    let first = FIRST_WINDOWS * window * distinct_blocks
        + FIRST_BRANCHES * BRANCH * (distinct_blocks + branches);
    // A window has four leaves, yet is new about as often as two of them are.
    let awake = activity.awake * distinct_share.powi(2).min(distinct_blocks / blocks.max(1.0));
    let call = outlook.counted_every.unwrap_or(u64::MAX).min(outlook.call) as f64;
    let mut each_call = HASHLIFE_STEP + awake * (CALL_BRANCHES * BRANCH + FIRST_WINDOWS * WINDOW);
    if context.is_watched {
        each_call += moving;
    }
    Cost {
        entry: HASHLIFE_START + moving + first,
        generation: WORST_SLOWDOWN * awake * tile_generation(context) + each_call / call,
    }
}
