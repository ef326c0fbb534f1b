//! Which of the dense layouts steps a board: rings, folded chunks, or the whole board folded.

use super::chunks::ChunkPlan;
use super::constraints::Constraints;
use super::passes::constraints;
use super::plan::Plan;
use crate::cells::Board;
use crate::engine::Context;
use crate::geometry::Shape;
use crate::kernel::Folding;

/// A board of up to this many cells can stay folded, in the caches.
const MOST_WHOLE_CELLS: f64 = 2.5e7;
/// A folded board lists every cell of its twisted edges, which takes memory.
const LONGEST_TWISTED_SIDE: u64 = 1 << 16;
/// Fewer generations than this never repay folding.
const LEAST_GENERATIONS: u64 = 4;
/// Rings of rows up to this long fit in any budget.
const LONGEST_SHORT_ROW: u64 = 1 << 20;
/// A board that is this long each way fills rings well, and leaves chunks no room for halos.
const LEAST_RING_SIDE: u64 = 8192;
/// Looking further ahead than this changes no choice.
pub(super) const FARTHEST: u64 = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Scheme {
    Rings,
    Chunks(ChunkPlan),
    Whole(Folding),
}

/// What a scheme was chosen for.
#[derive(Clone, Copy)]
pub(super) struct Demand {
    /// The generations of this call, up to [`FARTHEST`].
    pub generations: u64,
    /// Those for which the board may stay folded, likewise. It is 0 if it cannot be kept so.
    pub horizon: u64,
    pub threads: usize,
}

impl Demand {
    /// Whether the scheme that was best for this is about as good for a `later` one.
    pub fn covers(self, later: Self) -> bool {
        self.threads == later.threads
            && (self.generations / 8..=2 * self.generations).contains(&later.generations)
            && later.horizon <= 2 * self.horizon
    }
}

/// Whether a board is stepped about as fast as a wide one, whatever its shape.
pub(super) fn can_fold(shape: Shape, context: &Context) -> bool {
    let size = shape.size;
    let can_cut = shape.topology.is_flat() && size.width().min(size.height()) < LEAST_RING_SIDE;
    context.workspace.holds(size) && (can_cut || can_stay_folded(shape))
}

pub(super) fn can_stay_folded(shape: Shape) -> bool {
    let is_long = shape.size.width().max(shape.size.height()) > LONGEST_TWISTED_SIDE;
    shape.size.area() <= MOST_WHOLE_CELLS && (shape.topology.is_flat() || !is_long)
}

impl Scheme {
    pub fn choose(board: &Board, demand: Demand, context: &Context) -> Self {
        let shape = board.shape();
        let is_brief = demand.generations.max(demand.horizon) < LEAST_GENERATIONS;
        if is_brief && shape.size.width() <= LONGEST_SHORT_ROW || !can_fold(shape, context) {
            return Self::Rings;
        }
        let limits = constraints(board, demand.generations, context);
        let mut schemes = vec![(Self::Rings, ring_cost(shape, &limits))];
        if demand.horizon > 0 && can_stay_folded(shape) {
            let horizon = demand.horizon as f64;
            let (folding, cost) = Folding::best(shape, limits.backend, limits.rule_cost, horizon);
            schemes.push((Self::Whole(folding), cost));
        }
        let limits = Constraints { deepest: demand.generations as usize, ..limits };
        schemes.extend(
            ChunkPlan::choose(shape, &limits).map(|(plan, cost)| (Self::Chunks(plan), cost)),
        );
        schemes.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(Self::Rings, |(best, _)| best)
    }
}

fn ring_cost(shape: Shape, limits: &Constraints) -> f64 {
    let Ok(plan) = Plan::choose(limits) else { return f64::INFINITY };
    plan.time(limits) + super::seams::Seams::cost(shape, plan.depth, limits)
}
