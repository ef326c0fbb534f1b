//! The cells around the rows that a rank has, as they are before a pass.

use std::ops::Range;

use super::plan::Plan;
use crate::cells::{Band, Cells};
use crate::engine::{Context, cluster};
use crate::geometry::{Shape, Topology, bits};
use crate::system::Exchange;

/// Rows here are a pitch for each plane in turn.
pub(super) struct Outside {
    pub shape: Shape,
    /// Those of the board that this rank has.
    pub rows: Range<i64>,
    pub pitch: usize,
    /// So many rows above those, and so many below.
    pub halo: usize,
    pub halos: [Vec<u64>; 2],
    /// On a twisted or shifted board, the word that follows each row. See [`Panel`](crate::kernel::Panel).
    sides: Vec<u8>,
}

impl Outside {
    /// This is collective among the ranks that have rows.
    pub fn new(cells: &Cells, plan: &Plan, halo: usize, context: &Context) -> Self {
        let Plan { shape, ref rows, .. } = *plan;
        let pitch = plan.pitch();
        let dead = vec![0; halo * cells.planes().len() * pitch];
        let halos = [dead.clone(), dead];
        let mut outside = Self { shape, rows: rows.clone(), pitch, halo, halos, sides: Vec::new() };
        match shape.topology {
            _ if cells.as_band().is_some() => outside.exchange(cells, context),
            Topology::Plane => {}
            Topology::Torus => {
                let wrapped = |y: i64| y.rem_euclid(rows.end);
                outside.halos = [-(halo as i64), rows.end]
                    .map(|top| outside.copy(cells, (top..top + halo as i64).map(wrapped)));
            }
            _ => outside.resolve(cells),
        }
        cells.release_pages();
        outside
    }

    /// The word that follows the first plane of the row `y`, if one does.
    pub fn side(&self, y: i64) -> Option<u64> {
        self.sides.get((y + 1) as usize).map(|&side| side.into())
    }

    fn copy(&self, cells: &Cells, rows: impl Iterator<Item = i64>) -> Vec<u64> {
        let mut words = Vec::new();
        for y in rows {
            for plane in cells.planes() {
                let start = words.len();
                words.resize(start + self.pitch, 0);
                plane.copy_row(0, y, &mut words[start..]);
            }
        }
        words
    }

    /// Swaps rows with the neighbouring ranks. Where bands are thinner than the halo, each passes on what
    /// it has got, until the rows have come far enough.
    fn exchange(&mut self, cells: &Cells, context: &Context) {
        let ranks = &context.workspace.ranks;
        let [upper_rank, lower_rank] = cluster::neighbours(self.shape, ranks);
        let thinnest = self.shape.size.height() as usize / Band::holders(self.shape.size, ranks);
        let Range { start, end } = self.rows;
        let own = (end - start).min(self.halo as i64);
        let first = self.copy(cells, start..start + own);
        let last = self.copy(cells, end - own..end);
        for _ in 0..self.halo.div_ceil(thinnest) {
            let [above, below] = &mut self.halos;
            let top = [&first, &below[..below.len() - first.len()]].concat();
            let bottom = [&above[last.len()..], &last].concat();
            let exchanges = [
                upper_rank.map(|rank| Exchange { rank, outgoing: &top, incoming: above }),
                lower_rank.map(|rank| Exchange { rank, outgoing: &bottom, incoming: below }),
            ];
            ranks.exchange(exchanges, &mut || {});
        }
    }

    /// Looks up the ring of cells around a twisted or shifted board. Only the live ones matter.
    fn resolve(&mut self, cells: &Cells) {
        let shape = self.shape;
        let is_live = |x, y| shape.resolve(x, y).is_some_and(|(x, y)| cells.state(x, y) == 1);
        let width = shape.size.width() as i64;
        for (halo, y) in self.halos.iter_mut().zip([-1, self.rows.end]) {
            (0..width).for_each(|x| bits::set(halo, x as usize, is_live(x, y)));
        }
        let side = |y| u8::from(is_live(-1, y)) | u8::from(is_live(width, y)) << 1;
        self.sides = (-1..=self.rows.end).map(side).collect();
    }
}
