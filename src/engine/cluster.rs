//! One board across the ranks of an MPI job. Each steps its own band of rows with stripes, and
//! swaps halos with its two neighbours once a pass.

use super::Context;
use super::stripes::Band;
use crate::board::{Portion, Topology, Workspace};
use crate::error::Result;
use crate::kernel::Backend;
use crate::rule::Rule;
use crate::system::{Exchange, Ranks};

pub(crate) struct Cluster<'a> {
    ranks: &'a Ranks,
    context: Context,
    /// The depth of a full pass, the same on all ranks.
    depth: usize,
    /// `None` on a rank that has no rows.
    band: Option<Band>,
    /// The ranks above and below.
    neighbours: [Option<usize>; 2],
}

/// The options of a [`Cluster`].
pub(crate) struct ClusterOptions<'a> {
    pub rule: &'a Rule,
    pub backend: Backend,
    pub threads: usize,
    pub workspace: &'a Workspace,
    pub generations: u64,
}

impl<'a> Cluster<'a> {
    pub fn new(ranks: &'a Ranks, portion: &Portion, options: &ClusterOptions<'_>) -> Result<Self> {
        let context = Context::new(*options.rule.table(), options.workspace.clone());
        let context = Context { backend: options.backend, threads: options.threads, ..context };
        let own_depth =
            portion.board.as_ref().map(|board| Band::depth(board, options.generations, &context));
        let depths = ranks
            .gather([ranks.agree(own_depth.transpose())?.map_or(u64::MAX, |depth| depth as u64)]);
        let depth = depths.iter().map(|&[depth]| depth).min().unwrap_or(1) as usize;

        let (height, first) = (portion.shape.size.height() as i64, portion.rows.start as i64);
        let (rank, holders) = (ranks.rank(), ranks.count().min(height as usize));
        let (habitable, neighbours) = match portion.shape.topology {
            Topology::Torus => (
                i64::MIN / 2..i64::MAX / 2,
                [Some((rank + holders - 1) % holders), Some((rank + 1) % holders)],
            ),
            _ => (
                -first..height - first,
                [rank.checked_sub(1), Some(rank + 1).filter(|&next| next < holders)],
            ),
        };
        let band = ranks.agree(
            portion
                .board
                .as_ref()
                .map(|board| Band::new(board, depth, habitable, &context))
                .transpose(),
        )?;
        Ok(Self { ranks, context, depth, band, neighbours })
    }

    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Makes one pass of at most `generations`. Returns its depth and, if `counting`, the whole
    /// board's population after each generation.
    pub fn pass(
        &mut self,
        portion: &mut Portion,
        generations: u64,
        counting: bool,
    ) -> (u64, Vec<u64>) {
        let depth = super::stripes::even_depth(generations, self.depth);
        let mut populations = vec![0; if counting { depth } else { 0 }];
        if let (Some(band), Some(board)) = (&mut self.band, &mut portion.board) {
            band.pass(
                board,
                depth,
                &mut populations,
                &self.context,
                |[top, bottom], [above, below], work| {
                    let with = |rank: Option<usize>, outgoing, incoming| {
                        rank.map(|rank| Exchange { rank, outgoing, incoming })
                    };
                    self.ranks.exchange(
                        [
                            with(self.neighbours[0], top, above),
                            with(self.neighbours[1], bottom, below),
                        ],
                        work,
                    );
                },
            );
        }
        (depth as u64, if counting { self.ranks.sum(&populations) } else { populations })
    }
}
