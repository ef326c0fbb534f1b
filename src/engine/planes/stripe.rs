//! One thread's rows, which it steps in place.
//!
//! It copies a *slab* of old rows at a time, and feeds that to each panel. New rows come out a halo
//! behind, so none is written before it has been copied.

use std::ops::Range;

use super::outside::Outside;
use super::plan::Plan;
use crate::cells::plane_count;
use crate::engine::Context;
use crate::kernel::{Count, Course, Wavefront};
use crate::system::Pager;

pub(super) struct Stripe {
    /// Those of the board.
    rows: Range<i64>,
    wavefronts: Vec<Wavefront>,
    /// The old rows above it and then those below. As in the slab, each is a pitch for each plane in turn.
    halos: Vec<u64>,
    slab: Vec<u64>,
}

impl Stripe {
    pub fn new(plan: &Plan, rows: Range<i64>, context: &Context) -> Self {
        let Context { rule, backend, .. } = context;
        let wavefront = |panel| Wavefront::new(panel, rule, plan.shape, plan.depth, *backend);
        let planes = plane_count(rule.states());
        Self {
            rows,
            wavefronts: plan.panels.iter().map(wavefront).collect(),
            halos: Vec::new(),
            slab: vec![0; plan.slab(planes) * planes * plan.pitch()],
        }
    }

    pub fn height(&self) -> usize {
        self.rows.end.abs_diff(self.rows.start) as usize
    }

    /// `planes` have all of this rank's rows.
    pub fn copy_halos(&mut self, planes: &[(&mut [u64], Pager<'_>)], outside: &Outside) {
        let Outside { ref rows, pitch, .. } = *outside;
        let stride = outside.shape.size.stride();
        let halo = outside.halo as i64;
        let length = planes.len() * pitch;
        self.halos.clear();
        for y in
            (self.rows.start - halo..self.rows.start).chain(self.rows.end..self.rows.end + halo)
        {
            if rows.contains(&y) {
                for (words, _) in planes {
                    self.halos.extend(&words[(y - rows.start) as usize * stride..][..stride]);
                    self.halos.resize(self.halos.len() + pitch - stride, 0);
                }
            } else {
                let (side, row) =
                    if y < rows.start { (0, y + halo - rows.start) } else { (1, y - rows.end) };
                self.halos.extend(&outside.halos[side][row as usize * length..][..length]);
            }
        }
        planes.iter().for_each(|(_, pager)| pager.release_all());
    }

    /// Takes its own rows of the `planes` from one `generation` to that which is `depth` later. Returns
    /// the `counts`, with those of each generation added.
    pub fn step(
        &mut self,
        planes: &mut [&mut [u64]],
        pagers: &[Pager<'_>],
        outside: &Outside,
        (generation, depth): (u64, usize),
        counts: Vec<Count>,
        context: &Context,
    ) -> Vec<Count> {
        let Outside { halo, pitch, .. } = *outside;
        let stride = outside.shape.size.stride();
        let length = planes.len() * pitch;
        let height = self.height();
        let first = (self.rows.start - outside.rows.start) as usize * stride;
        let mut scans: Vec<_> =
            pagers.iter().map(|it| it.scan(first..first + height * stride)).collect();
        let routine = |it: &Wavefront| {
            (context.rule.range() == 1).then(|| context.kernel().routine(it.stencil()))
        };
        let routines: Vec<_> = self.wavefronts.iter().map(routine).collect();
        let with_births = context.counts_births && !counts.is_empty();
        let mut course = Course { generation, depth, rows: self.rows.clone(), counts, with_births };
        self.wavefronts.iter_mut().for_each(Wavefront::rewind);

        // Rows are stepped in pairs, so one more may follow, which can hold anything.
        let fed = (height + 2 * halo).next_multiple_of(2);
        let slab_rows = self.slab.len() / length;
        for top in (0..fed).step_by(slab_rows) {
            let slab = &mut self.slab[..slab_rows.min(fed - top) * length];
            for (index, row) in (top..height + 2 * halo).zip(slab.chunks_mut(length)) {
                if (halo..halo + height).contains(&index) {
                    for (words, part) in planes.iter().zip(row.chunks_mut(pitch)) {
                        part[..stride].copy_from_slice(&words[(index - halo) * stride..][..stride]);
                    }
                } else {
                    let in_halos = if index < halo { index } else { index - height };
                    row.copy_from_slice(&self.halos[in_halos * length..][..length]);
                }
                if let Some(side) = outside.side(self.rows.start + index as i64 - halo as i64) {
                    row[stride] = side;
                }
            }
            for (wavefront, routine) in self.wavefronts.iter_mut().zip(&routines) {
                wavefront.feed((slab, pitch), planes, routine.as_deref(), &mut course);
            }
            scans
                .iter_mut()
                .for_each(|scan| scan.reach(first + top.saturating_sub(2 * halo) * stride));
            let share = (slab.len() / length * height) as f64
                / fed as f64
                / (outside.rows.end - outside.rows.start) as f64;
            context.control.add_work(depth as f64 * share);
        }
        course.counts
    }
}
