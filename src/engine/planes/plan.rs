//! How deep the passes over a board are, and how it is cut.

use std::ops::Range;

use crate::cells::plane_count;
use crate::engine::Context;
use crate::error::{Error, Remedy, Result, bytes};
use crate::geometry::Shape;
use crate::kernel::{Panel, Wavefront};

/// Reading and writing the board takes as long as so many generations: under a table alone, under any
/// slower rule, and on disk.
const PASS_GENERATIONS: [f64; 3] = [6.0, 0.5, 200.0];
/// The cells that a pass may reach across, in memory and on disk.
const FARTHEST_REACH: [usize; 2] = [64, 512];
/// A thread is worth waking for this many cells.
const LEAST_STRIPE_CELLS: f64 = 1e5;
/// A stripe copies about this many bytes of its rows at a time, for all its panels to take.
const SLAB_BYTES: usize = 1 << 20;
/// Working memory that is used even if the budget leaves less.
const LEAST_MEMORY: u64 = 12 << 20;

pub(super) struct Plan {
    pub shape: Shape,
    /// Those of the board that this rank has.
    pub rows: Range<i64>,
    /// The most generations in a pass, which is the same on all ranks.
    pub depth: usize,
    pub stripe_count: usize,
    pub panels: Vec<Panel>,
    /// The length of the run and the number of threads that it was chosen for.
    pub planned_for: u64,
    pub threads: usize,
}

impl Plan {
    /// This is collective.
    pub fn choose(
        shape: Shape,
        rows: Range<i64>,
        generations: u64,
        context: &Context,
    ) -> Result<Self> {
        let Context { rule, workspace, .. } = context;
        let range = rule.range() as usize;
        let height = rows.end.abs_diff(rows.start) as usize;
        let by_cells = shape.size.width() as f64 * height as f64 / LEAST_STRIPE_CELLS;
        let stripes = context.threads.min(by_cells as usize).min(height / (2 * range)).max(1);

        let is_on_disk =
            !workspace.ranks.is_cluster() && !workspace.for_planes(rule.states()).holds(shape.size);
        let kind = if is_on_disk { 2 } else { usize::from(range > 1 || !rule.is_deterministic()) };
        // Deeper passes are fewer, and step more rows of halos.
        let best =
            (PASS_GENERATIONS[kind] * (height.max(64) / stripes) as f64 / range as f64).sqrt();
        let deepest = if shape.topology.is_flat() {
            FARTHEST_REACH[usize::from(is_on_disk)] / range
        } else {
            1
        };
        let depth = (best as u64).min(deepest as u64).min(generations).max(1) as usize;

        let plan =
            |depth, stripes| Self::new(shape, rows.clone(), (depth, stripes), generations, context);
        let board = 8 * (plane_count(rule.states()) * shape.size.stride()) as u64 * height as u64;
        let memory = workspace.budget().saturating_sub(if is_on_disk { 0 } else { board });
        let memory = context.for_rings(memory).max(LEAST_MEMORY);
        let halving =
            |start: usize| std::iter::successors(Some(start), |it| (*it > 1).then(|| it / 2));
        let choices = halving(depth)
            .map(|depth| (depth, stripes))
            .chain(halving(stripes).map(|stripes| (1, stripes)));
        // Listing the panels of an enormous row would take long, and its halos alone are too much.
        let least = 32 * range as u64 * shape.size.stride() as u64;
        let fitting = choices
            .filter(|_| least <= memory)
            .map(|(depth, stripes)| plan(depth, stripes))
            .find(|plan| plan.bytes(context) <= memory);
        let fitting = workspace.ranks.agree(fitting.ok_or_else(|| {
            let cause = format!(
                "stepping rows of {} cells under {rule} needs more than {} of working memory",
                shape.size.width(),
                bytes(memory)
            );
            Error::too_large(cause).with_remedy(Remedy::RaiseMemory)
        }))?;
        let depths = workspace.ranks.gather([fitting.depth as u64]);
        let agreed =
            depths.into_iter().map(|[depth]| depth as usize).fold(fitting.depth, usize::min);
        Ok(if agreed == fitting.depth { fitting } else { plan(agreed, fitting.stripe_count) })
    }

    pub fn new(
        shape: Shape,
        rows: Range<i64>,
        (depth, stripes): (usize, usize),
        planned_for: u64,
        context: &Context,
    ) -> Self {
        Self {
            shape,
            stripe_count: stripes.min(rows.end.abs_diff(rows.start) as usize),
            rows,
            depth,
            panels: Panel::cover(shape, &context.rule, depth, context.backend.words()),
            planned_for,
            threads: context.threads,
        }
    }

    /// The rows of each stripe.
    pub fn stripes(&self) -> impl Iterator<Item = Range<i64>> {
        let Range { start, end } = self.rows;
        let count = self.stripe_count as i64;
        let boundary = move |index: i64| start + (end - start) * index / count;
        (0..count).map(move |index| boundary(index)..boundary(index + 1))
    }

    /// The words of one plane of a row as a [`Panel`] takes it.
    pub fn pitch(&self) -> usize {
        self.shape.size.stride() + usize::from(!self.shape.topology.is_flat())
    }

    /// The rows that a stripe copies at a time, which is an even number.
    pub fn slab(&self, planes: usize) -> usize {
        (SLAB_BYTES / (8 * planes * self.pitch())).clamp(2, 128) & !1
    }

    fn bytes(&self, context: &Context) -> u64 {
        let rule = &context.rule;
        let planes = plane_count(rule.states());
        let rows = 2 * self.depth * rule.range() as usize + self.slab(planes);
        let of_panel = |panel| Wavefront::bytes(panel, rule, self.depth, context.backend);
        let stripe =
            8 * rows * planes * self.pitch() + self.panels.iter().map(of_panel).sum::<usize>();
        (self.stripe_count * stripe) as u64
    }
}
