//! Passes over a band of a larger board, whose halos come from elsewhere.
//!
//! The band's first and last rows, one pass deep, are stripes of their own. The stripes between
//! them need no halo from outside, so they run while the halos are on their way.

use std::ops::Range;

use super::plan::Plan;
use super::stripe::{Pass, Source, Stripe};
use super::{Stripes, run_stripes};
use crate::board::{Board, Topology};
use crate::engine::Context;
use crate::error::Result;

pub(in crate::engine) struct Band {
    plan: Plan,
    /// From the top down.
    stripes: Vec<Stripe>,
    /// The rows that can hold life, counted from the band's first.
    habitable: Range<i64>,
}

impl Band {
    /// The best depth for passes over `board`, up to `deepest`.
    pub fn depth(board: &Board, deepest: u64, context: &Context) -> Result<usize> {
        // Each end's stripe must find its inner halo within the band.
        let deepest = deepest.min(board.size().height() / 2).max(1);
        Ok(Stripes::plan(board, deepest, context)?.depth)
    }

    pub fn new(
        board: &Board,
        depth: usize,
        habitable: Range<i64>,
        context: &Context,
    ) -> Result<Self> {
        let limits = Stripes::constraints(board, depth as u64, context);
        let chosen = Stripes::plan(board, depth as u64, context)?;
        let plan = Plan { slab: chosen.slab, ..Plan::new(&limits, depth, chosen.stripes) };
        let (height, edge) = (board.size().height() as i64, depth as i64);
        let inner = (0..=plan.stripes as i64)
            .map(|index| edge + (height - 2 * edge).max(0) * index / plan.stripes as i64);
        let mut boundaries: Vec<_> = [0].into_iter().chain(inner).chain([height]).collect();
        boundaries.dedup();
        let stripe =
            |rows: &[i64]| Stripe::new(rows[0]..rows[1], &plan, &context.circuit, context.backend);
        Ok(Self { stripes: boundaries.windows(2).map(stripe).collect(), plan, habitable })
    }

    /// Steps `depth` generations, and adds each one's population to `populations` unless that is
    /// empty. `exchange` gets the band's outer rows, the halos to fill, and work to do meanwhile.
    pub fn pass(
        &mut self,
        board: &mut Board,
        depth: usize,
        populations: &mut [u64],
        context: &Context,
        exchange: impl FnOnce([&[u64]; 2], [&mut [u64]; 2], &mut (dyn FnMut() + Send)),
    ) {
        let (size, joined) = (board.size(), board.shape().topology == Topology::Torus);
        for stripe in &mut self.stripes {
            stripe.copy_halos(board.words(), board.pager(), size, depth);
            if !populations.is_empty() {
                stripe.start_census(&self.plan, size.rect(), depth);
            }
        }
        let (words, target) = board.words_mut();
        let (habitable, control) = (self.habitable.clone(), &context.control);
        let pass = Pass {
            plan: &self.plan,
            depth,
            size,
            joined,
            habitable,
            source: Source::InPlace,
            target,
            control,
        };

        let (halo, count) = (depth * size.stride(), self.stripes.len());
        let outer = [&words[..halo], &words[words.len() - halo..]].map(<[u64]>::to_vec);
        let (mut above, mut below) = (vec![0; halo], vec![0; halo]);
        let is_inner = |index: usize| (1..count - 1).contains(&index);
        exchange([&outer[0], &outer[1]], [&mut above, &mut below], &mut || {
            run_stripes(&mut self.stripes, &pass, words, is_inner)
        });
        self.stripes[0].halos[..halo].copy_from_slice(&above);
        self.stripes[count - 1].halos[halo..].copy_from_slice(&below);
        run_stripes(&mut self.stripes, &pass, words, |index| !is_inner(index));
        self.stripes.iter_mut().for_each(|stripe| stripe.finish_census(populations));
    }
}
