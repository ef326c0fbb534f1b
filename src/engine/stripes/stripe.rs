//! One thread's share of a pass: a band of whole rows, streamed through a ring for each strip.

use std::ops::Range;

use super::plan::Plan;
use crate::board::Size;
use crate::engine::Control;
use crate::kernel::{Advance, Backend, Ring};
use crate::system::Pager;

/// Progress is reported after about this many words.
const REPORT_WORDS: usize = 1 << 18;

/// Where a stripe finds the rows as they were before the pass.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    /// Another board, which the pass leaves alone.
    Board(&'a [u64], Pager<'a>),
    /// The stripe itself, which is read ahead of being overwritten, and its [`Stripe::halos`].
    InPlace,
}

/// What all the stripes of a pass share.
pub(super) struct Pass<'a> {
    pub plan: &'a Plan,
    pub depth: usize,
    pub size: Size,
    /// Whether the left and right edges are joined.
    pub joined: bool,
    /// The rows that can hold life. On a torus they repeat without end.
    pub habitable: Range<i64>,
    pub source: Source<'a>,
    pub target: Pager<'a>,
    pub control: &'a Control,
}

pub(super) struct Stripe {
    pub rows: Range<i64>,
    rings: Vec<Ring>,
    /// Copies of the `depth` rows above and the `depth` rows below, which other stripes overwrite.
    halos: Vec<u64>,
}

impl Stripe {
    pub fn new(rows: Range<i64>, plan: &Plan, backend: Backend) -> Self {
        let ring = |strip: &super::strip::Strip| {
            Ring::new(backend, strip.columns, strip.sides, plan.slots())
        };
        Self { rows, rings: plan.strips.iter().map(ring).collect(), halos: Vec::new() }
    }

    /// Keeps the rows around this stripe, before any stripe starts a pass in place.
    pub fn copy_halos(&mut self, board: &[u64], pager: Pager<'_>, size: Size, depth: usize) {
        let (stride, depth) = (size.stride(), depth as i64);
        self.halos.clear();
        self.halos.reserve_exact(2 * depth as usize * stride);
        for start in [self.rows.start - depth, self.rows.end] {
            let mut y = start;
            while y < start + depth {
                let first = y.rem_euclid(size.height() as i64);
                let count = (start + depth - y).min(size.height() as i64 - first);
                let words = first as usize * stride..(first + count) as usize * stride;
                let _released = pager.sweep(words.clone());
                self.halos.extend_from_slice(&board[words]);
                y += count;
            }
        }
    }

    /// Steps the stripe into `words`, which are its rows.
    pub fn run(&mut self, pass: &Pass<'_>, words: &mut [u64]) {
        let Pass { plan, depth, size, joined, .. } = *pass;
        let (stride, lag, rows) = (size.stride(), depth as i64, self.rows.clone());
        let first_word = |y: i64| y.clamp(0, size.height() as i64) as usize * stride;
        let mut written = pass.target.sweep(first_word(rows.start)..first_word(rows.end));
        let mut read = match pass.source {
            Source::Board(_, pager) => {
                pager.sweep(first_word(rows.start - lag)..first_word(rows.end + lag))
            }
            Source::InPlace => Pager::default().sweep(0..0),
        };

        let mut unreported = 0;
        let needed = (rows.start - lag).max(pass.habitable.start - 1)..rows.end + lag;
        for start in needed.clone().step_by(plan.slab) {
            let front = start..needed.end.min(start + plan.slab as i64);
            // Every strip reads its margins before any strip writes.
            for y in front.clone().filter(|&y| y <= pass.habitable.end) {
                let (from, index) = match pass.source {
                    Source::Board(board, _) => (board, y.rem_euclid(size.height() as i64)),
                    _ if y < rows.start => (&self.halos[..], y - rows.start + lag),
                    _ if y >= rows.end => (&self.halos[..], y - rows.end + lag),
                    _ => (&*words, y - rows.start),
                };
                let row = &from[index as usize * stride..][..stride];
                for (strip, ring) in plan.strips.iter().zip(&mut self.rings) {
                    if pass.habitable.contains(&y) {
                        strip.gather(ring.row(y, 0), row, size.width() as usize, joined);
                    } else {
                        ring.row(y, 0).fill(0);
                    }
                }
            }
            read.reach(first_word(front.end));

            let advance =
                Advance { front, depth, wanted: rows.clone(), habitable: pass.habitable.clone() };
            for (strip, ring) in plan.strips.iter().zip(&mut self.rings) {
                // Each strip fetches its share of the next slab.
                let (from, first) = match pass.source {
                    Source::Board(board, _) => (board, advance.front.end),
                    Source::InPlace => (&*words, advance.front.end - rows.start),
                };
                let share = strip.share_of_slab(plan.slab);
                let upcoming = from.get(first_word(first)..).and_then(|rest| rest.get(share));
                ring.advance(&advance, upcoming.unwrap_or_default());
                for y in advance.finished() {
                    let row = &mut words[(y - rows.start) as usize * stride..][..stride];
                    strip.scatter(ring.row(y, depth), row, size.last_word_mask());
                }
            }
            written.reach(first_word(advance.finished().end));

            unreported += advance.finished().count();
            if unreported * stride >= REPORT_WORDS {
                let rows = std::mem::take(&mut unreported);
                pass.control.add_work((rows * depth) as f64 / size.height() as f64);
                // Only a pass that leaves its source alone can be abandoned.
                if matches!(pass.source, Source::Board(..)) && pass.control.is_cancelled() {
                    return;
                }
            }
        }
    }
}
