//! One thread's share of a pass: a band of whole rows, streamed through a ring for each panel.

use std::ops::Range;

use super::crew::{Member, Part};
use super::panel::Panel;
use super::pass::{OldRows, Pass};
use super::plan::Plan;
use super::single::SingleSteps;
use crate::engine::Context;
use crate::geometry::{Rect, Shape, Size, Topology};
use crate::kernel::{Advance, Count, DirectRows, Prefetch, Ring, Scratch};
use crate::system::Pager;

/// Progress is reported after about this many words.
pub(super) const REPORT_WORDS: usize = 1 << 18;

pub(super) struct Stripe {
    pub rows: Range<i64>,
    /// Those of all the rows that it has stepped in this pass, after each generation.
    pub counts: Vec<Count>,
    scratch: Scratch,
    rings: Vec<Ring>,
    /// It takes their place in a plan without panels.
    single: Option<SingleSteps>,
    /// Copies of the `depth` rows above and the `depth` rows below, which other stripes overwrite.
    pub halos: Vec<u64>,
    /// New words of this slab that must wait until every panel has read the old ones.
    held: Vec<u64>,
}

impl Stripe {
    pub fn new(plan: &Plan, shape: Shape, context: &Context) -> Self {
        let backend = context.backend;
        let joined = shape.topology == Topology::Torus;
        let direct = || DirectRows::new(context.rule.table(), shape.size, joined, backend);
        let ring = |panel: &Panel| {
            Ring::new(backend, panel.columns, panel.sides, plan.depth, plan.batch(panel, backend))
        };
        Self {
            rows: 0..0,
            counts: Vec::new(),
            scratch: Scratch::default(),
            rings: plan.panels.iter().map(ring).collect(),
            single: plan.panels.is_empty().then(|| SingleSteps::new(direct())),
            halos: Vec::new(),
            held: Vec::new(),
        }
    }

    /// Keeps the rows around this stripe, before any stripe starts a pass in place.
    pub fn copy_halos(&mut self, board: &[u64], pager: Pager<'_>, size: Size, depth: usize) {
        let stride = size.stride();
        let depth = depth as i64;
        self.halos.clear();
        self.halos.reserve_exact(2 * depth as usize * stride);
        for start in [self.rows.start - depth, self.rows.end] {
            let mut y = start;
            while y < start + depth {
                let first = y.rem_euclid(size.height() as i64);
                let count = (start + depth - y).min(size.height() as i64 - first);
                let words = first as usize * stride..(first + count) as usize * stride;
                // Dropping the scan releases the pages that the copy has touched.
                let _scan = pager.scan(words.clone());
                self.halos.extend_from_slice(&board[words]);
                y += count;
            }
        }
    }

    /// Becomes the stripe of a `part`, and returns its words.
    pub fn take_on<'a>(&mut self, part: Part<'a>) -> &'a mut [u64] {
        self.rows = part.rows;
        self.halos = part.halos;
        part.words
    }

    /// Gives up the rows from `first` on, which are the end of its `words`. They are still old, and so
    /// is the halo above them.
    fn split_off<'a>(
        &mut self,
        first: i64,
        pass: &Pass<'_>,
        words: &mut &'a mut [u64],
    ) -> Part<'a> {
        let stride = pass.size.stride();
        let (own, rest) =
            std::mem::take(words).split_at_mut((first - self.rows.start) as usize * stride);
        let mut halos = Vec::new();
        if matches!(pass.source, OldRows::InPlace) {
            let halo = pass.depth * stride;
            halos = [&own[own.len() - halo..], &self.halos[halo..]].concat();
            let near = halo.min(rest.len());
            self.halos.copy_within(halo..2 * halo - near, halo + near);
            self.halos[halo..][..near].copy_from_slice(&rest[..near]);
        }
        self.rings.iter_mut().for_each(|ring| ring.end_counts_at(first));
        *words = own;
        Part { rows: first..std::mem::replace(&mut self.rows.end, first), halos, words: rest }
    }

    /// Counts this stripe's part of `area`.
    fn start_counts(&mut self, pass: &Pass<'_>, area: Rect) {
        let Pass { plan, depth, counts_births, .. } = *pass;
        self.counts.resize(depth, Count::default());
        let rows = self.rows.start.max(area.y)..self.rows.end.min(area.bottom());
        if let Some(single) = &mut self.single {
            single.counts = Some((area, Count::default()));
        }
        for (panel, ring) in plan.panels.iter().zip(&mut self.rings) {
            ring.start_counts(
                panel.own_cells(area.x as usize..area.right() as usize),
                rows.clone(),
                depth,
                counts_births,
            );
        }
    }

    fn finish_counts(&mut self) {
        let single = self.single.as_mut().and_then(|single| single.counts.take());
        Count::add_all(&mut self.counts, single.map(|(_, count)| count));
        for counts in self.rings.iter_mut().filter_map(|ring| ring.counts.take()) {
            Count::add_all(&mut self.counts, counts.generations);
        }
    }

    /// Steps the stripe into `words`, which are its rows. As a `member` of a crew it may hand some over.
    pub fn run<'a>(
        &mut self,
        pass: &Pass<'_>,
        mut words: &'a mut [u64],
        mut member: Option<&mut dyn Member<'a>>,
    ) {
        if let Some(area) = pass.counted {
            self.start_counts(pass, area);
        }
        let Pass { plan, depth, size, .. } = *pass;
        let stride = size.stride();
        let lag = depth as i64;
        let rows = self.rows.clone();
        let first_word = |y: i64| y.clamp(0, size.height() as i64) as usize * stride;
        let mut written = pass.target.scan(first_word(rows.start)..first_word(rows.end));
        let mut read = match pass.source {
            OldRows::Board(_, pager) => {
                pager.scan(first_word(rows.start - lag)..first_word(rows.end + lag))
            }
            OldRows::InPlace => Pager::default().scan(0..0),
        };

        let source = if let OldRows::Board(_, pager) = pass.source { pager } else { pass.target };
        let mut unreported = 0;
        let mut front = (rows.start - lag).max(pass.open_rows.start - 1);
        while front < self.rows.end + lag {
            let rows = self.rows.clone();
            let slab = front..(front + plan.slab as i64).min(rows.end + lag);
            front = slab.end;
            let upcoming =
                first_word(slab.end)..first_word(rows.end.min(slab.end + plan.slab as i64));
            let finished = self.advance(slab.clone(), pass).finished();
            source.reading_ahead(upcoming, || {
                if let Some(single) = &mut self.single {
                    single.advance(finished.clone(), &rows, &self.halos, pass, words);
                }
                for index in 0..plan.panels.len() {
                    self.run_panel(index, slab.clone(), pass, words);
                }
            });
            let mut held = self.held.drain(..);
            for panel in plan.panels.iter().filter(|panel| panel.shared_words() > 0) {
                for y in finished.clone() {
                    panel.release(&mut words[(y - rows.start) as usize * stride..], &mut held);
                }
            }
            // Without rings, the next slab goes back to the last rows of this one.
            let kept = i64::from(self.single.is_some());
            read.reach(first_word(slab.end - 2 * kept));
            written.reach(first_word(finished.end - kept));

            unreported += finished.count();
            if unreported * stride >= REPORT_WORDS {
                let rows = std::mem::take(&mut unreported);
                pass.control.add_work((rows * depth) as f64 / size.height() as f64);
                // Only a pass that leaves its source alone can be abandoned.
                if matches!(pass.source, OldRows::Board(..)) && pass.control.is_cancelled() {
                    break;
                }
            }
            drop(held);
            if let Some(member) = &mut member
                && let Some(first) = member.report(rows, front)
            {
                member.hand_over(self.split_off(first, pass, &mut words));
            }
        }
        self.finish_counts();
    }

    /// Takes the rows of `slab` through one panel's ring.
    fn run_panel(&mut self, index: usize, slab: Range<i64>, pass: &Pass<'_>, words: &mut [u64]) {
        let Pass { plan, depth, size, joined, .. } = *pass;
        let panel = &plan.panels[index];
        let stride = size.stride();
        let batch = self.rings[index].batch();
        for front in pieces(slab, batch) {
            let advance = self.advance(front.clone(), pass);
            let ring = &mut self.rings[index];
            let rows_from = |y: i64| {
                let (from, index) = match pass.source {
                    OldRows::Board(board, _) => (board, y.rem_euclid(size.height() as i64)),
                    _ if y < self.rows.start => {
                        (&self.halos[..], y - self.rows.start + depth as i64)
                    }
                    _ if y >= self.rows.end => (&self.halos[..], y - self.rows.end + depth as i64),
                    _ => (&*words, y - self.rows.start),
                };
                &from[index as usize * stride..]
            };
            for y in front.clone() {
                if pass.open_rows.contains(&y) {
                    panel.gather(
                        ring.row(y, 0),
                        &rows_from(y)[..stride],
                        size.width() as usize,
                        joined,
                    );
                } else if y <= pass.open_rows.end {
                    ring.row(y, 0).fill(0);
                }
            }
            let upcoming = Prefetch::new(rows_from(front.end), stride, panel.span(), batch);
            ring.advance(&pass.routines[index], &mut self.scratch, &advance, upcoming);
            for y in advance.finished() {
                let row = &mut words[(y - self.rows.start) as usize * stride..][..stride];
                panel.scatter(ring.row(y, depth), row, &mut self.held, size.last_word_mask());
            }
        }
    }

    fn advance(&self, front: Range<i64>, pass: &Pass<'_>) -> Advance {
        Advance {
            front,
            depth: pass.depth,
            wanted: self.rows.clone(),
            open_rows: pass.open_rows.clone(),
        }
    }
}

/// Cuts `rows` into consecutive ranges of at most `length` rows.
fn pieces(rows: Range<i64>, length: usize) -> impl Iterator<Item = Range<i64>> {
    rows.clone().step_by(length).map(move |start| start..rows.end.min(start + length as i64))
}
