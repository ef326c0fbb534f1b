//! Passes over one rank's band of a larger board, whose halos come from its neighbours.
//!
//! The band's first and last rows, one pass deep, are stripes of their own. The stripes between
//! them need no halo from outside, so they run while the halos are on their way.

use super::crew::run_stripes;
use super::passes::{Passes, choose_plan, constraints, divide, open_rows};
use super::plan::Plan;
use crate::cells::{Band, Board};
use crate::engine::Context;
use crate::error::Result;
use crate::kernel::Count;
use crate::system::Exchange;

pub(in crate::engine) struct BandPasses {
    passes: Passes,
    /// The ranks above and below.
    neighbours: [Option<usize>; 2],
}

impl BandPasses {
    /// The best depth for passes over a band's `board`, up to `deepest`.
    pub fn best_depth(board: &Board, deepest: u64, context: &Context) -> Result<usize> {
        // Each end's stripe must find its inner halo within the band.
        let deepest = deepest.min(board.size().height() / 2).max(1);
        Ok(choose_plan(board, deepest, context)?.depth)
    }

    /// `board` has the rows of `band`, and `depth` is the one that the ranks have agreed on.
    pub fn new(
        band: &Band,
        board: &Board,
        depth: usize,
        neighbours: [Option<usize>; 2],
        context: &Context,
    ) -> Result<Self> {
        let chosen = choose_plan(board, depth as u64, context)?;
        let limits = constraints(board, depth as u64, context);
        let plan = Plan { slab: chosen.slab, ..Plan::new(&limits, depth, chosen.stripes) };
        // Otherwise only a busy machine would test rows that are handed over within a band.
        #[cfg(test)]
        let plan = Plan { slab: 4, always_shares: true, ..plan };

        let height = board.size().height() as i64;
        let edge = depth as i64;
        let inner =
            divide(edge..edge.max(height - edge), plan.stripes.max(1 + usize::from(cfg!(test))));
        let mut boundaries: Vec<_> = [0].into_iter().chain(inner).chain([height]).collect();
        boundaries.dedup();

        let whole = -band.rows.start..band.shape.size.height() as i64 - band.rows.start;
        let open_rows = open_rows(band.shape.topology, whole);
        Ok(Self {
            passes: Passes::with_stripes(plan, board, &boundaries, open_rows, context),
            neighbours,
        })
    }

    /// Steps `depth` generations, and adds each one's count to `counts` unless that is
    /// empty.
    pub fn pass(
        &mut self,
        board: &mut Board,
        depth: usize,
        counts: &mut [Count],
        context: &Context,
    ) -> Result<()> {
        let [upper_rank, lower_rank] = self.neighbours;
        self.passes.pass(board, depth, counts, context, |stripes, pass, words| {
            let halo = depth * pass.size.stride();
            let top = words[..halo].to_vec();
            let bottom = words[words.len() - halo..].to_vec();
            let mut above = vec![0; halo];
            let mut below = vec![0; halo];
            let exchanges = [
                upper_rank.map(|rank| Exchange { rank, outgoing: &top, incoming: &mut above }),
                lower_rank.map(|rank| Exchange { rank, outgoing: &bottom, incoming: &mut below }),
            ];
            let last = stripes.len() - 1;
            let is_inner = |index: usize| (1..last).contains(&index);
            let mut run_inner = || run_stripes(stripes, pass, words, is_inner);
            context.workspace.ranks.exchange(exchanges, &mut run_inner);

            stripes[0].halos[..halo].copy_from_slice(&above);
            stripes[last].halos[halo..].copy_from_slice(&below);
            run_stripes(stripes, pass, words, |index| !is_inner(index));
        })
    }
}
