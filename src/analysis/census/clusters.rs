//! Taking the clusters out of an *envelope*, which is the cells that are alive at any time in some span.
//!
//! Cells of it that are within a squared distance of 5 share a neighbour in such a way that it may
//! matter, and so are in one cluster. Under some rules, so are those two apart on a diagonal.

use std::sync::Arc;

use foldhash::HashMap;

use super::catalog::{Catalog, Cluster, Corner};
use crate::error::Result;
use crate::geometry::{Bitmap, Rect, WORD_CELLS, bits};
use crate::object::{Pattern, Point};
use crate::rule::Table;

/// Eight rows of 16 cells, which hold nearly every cluster.
type Window = u128;
/// The column of a window in which the first cell of a cluster is put.
const FIRST: i64 = 6;
/// The cells of a window that have some of their reach outside it. Nothing is left above the first.
const MARGIN: Window = 0xFFFF_FFFF_C003_C003_C003_C003_C003_C003;
const MOST_REMEMBERED: usize = 1 << 16;

/// How far the cells of a cluster are from each other.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    has_corners: bool,
}

impl Reach {
    pub fn of(table: &Table) -> Self {
        let corners = [0b100_000_000, 0b001_000_000, 0b000_000_100, 0b000_000_001];
        let matters = |[a, b]: [usize; 2]| [a, b, a | b].into_iter().any(|it| table.get(it));
        Self { has_corners: matters([corners[0], corners[3]]) || matters([corners[1], corners[2]]) }
    }

    /// Those of five columns that are within reach, in each of five rows.
    pub fn rows(self) -> [(i64, u64); 5] {
        let outer = if self.has_corners { 0b11111 } else { 0b01110 };
        [(-2, outer), (-1, 0b11111), (0, 0b11111), (1, 0b11111), (2, outer)]
    }

    #[inline(always)]
    fn spread(self, cells: Window) -> Window {
        let three = cells | cells << 1 | cells >> 1;
        let five = three | three << 1 | three >> 1;
        let outer = if self.has_corners { five } else { three };
        five | five << 16 | five >> 16 | outer << 32 | outer >> 32
    }
}

/// The cells of one cluster.
pub(super) enum Found<'a> {
    /// The live ones, in a window with this corner.
    Small(Window, Point),
    /// All those of the envelope, each with whether it is alive.
    Large(&'a [(Point, bool)]),
}

impl Found<'_> {
    #[inline]
    pub fn first_live_cell(&self) -> Option<Point> {
        match *self {
            Self::Small(0, _) => None,
            Self::Small(window, corner) => Some(cell_of(window.trailing_zeros(), corner)),
            Self::Large(cells) => cells.iter().filter(|it| it.1).map(|it| it.0).min(),
        }
    }

    pub fn live_cells(&self) -> Pattern {
        match *self {
            Self::Small(window, corner) => {
                let lower = bits::ones((window >> 64) as u64).map(|bit| bit + 64);
                bits::ones(window as u64).chain(lower).map(|bit| cell_of(bit, corner)).collect()
            }
            Self::Large(cells) => cells.iter().filter(|it| it.1).map(|it| it.0).collect(),
        }
    }
}

fn cell_of(bit: u32, corner: Point) -> Point {
    corner.moved((i64::from(bit % 16), i64::from(bit / 16)))
}

/// Gives `visit` each cluster of an `envelope`, whose cells are all in `area`, until it returns false.
pub(super) fn take_clusters(
    (area, envelope): (Rect, &mut Bitmap),
    live: &Bitmap,
    reach: Reach,
    mut visit: impl FnMut(Found<'_>) -> Result<bool>,
) -> Result<bool> {
    let mut large = Vec::new();
    for y in area.y..area.bottom() {
        for x in (area.x..area.right()).step_by(WORD_CELLS) {
            while let word @ 1.. = envelope.word(x, y) {
                let first = Point::new(x + i64::from(word.trailing_zeros()), y);
                let corner = first.moved((-FIRST, 0));
                let found = match take_small(envelope, corner, reach) {
                    Some(cluster) => Found::Small(window(live, corner) & cluster, corner),
                    None => {
                        take_large(envelope, live, first, reach, &mut large);
                        Found::Large(&large)
                    }
                };
                if !visit(found)? {
                    return Ok(false);
                }
            }
        }
    }
    Ok(true)
}

#[inline(always)]
fn window(cells: &Bitmap, Point { x, y }: Point) -> Window {
    let mut halves = [0; 2];
    for row in 0..8 {
        halves[row / 4] |= (cells.word(x, y + row as i64) & 0xFFFF) << (row % 4 * 16);
    }
    Window::from(halves[0]) | Window::from(halves[1]) << 64
}

#[inline(always)]
fn take_small(envelope: &mut Bitmap, corner: Point, reach: Reach) -> Option<Window> {
    let around = window(envelope, corner);
    // Two rounds are enough for the common objects, and have no branch to mispredict.
    let mut cluster = reach.spread(reach.spread(1 << FIRST) & around) & around;
    while cluster & MARGIN == 0 {
        let grown = reach.spread(cluster) & around;
        if std::mem::replace(&mut cluster, grown) == grown {
            for row in 0..6 {
                envelope.flip(corner.x, corner.y + row, (cluster >> (16 * row)) as u16 as u64);
            }
            return Some(cluster);
        }
    }
    None
}

fn take_large(
    envelope: &mut Bitmap,
    live: &Bitmap,
    first: Point,
    reach: Reach,
    cells: &mut Vec<(Point, bool)>,
) {
    cells.clear();
    let mut centre = Some(first);
    let mut done = 0;
    while let Some(Point { x, y }) = centre {
        for (down, columns) in reach.rows() {
            let (x, y) = (x - 2, y + down);
            let near = envelope.word(x, y) & columns;
            if near != 0 {
                envelope.flip(x, y, near);
                let alive = live.word(x, y);
                let cell = |bit| (Point::new(x + i64::from(bit), y), alive >> bit & 1 == 1);
                cells.extend(bits::ones(near).map(cell));
            }
        }
        centre = cells.get(done).map(|it| it.0);
        done += 1;
    }
}

/// One thread's way to the [`Catalog`], which needs no lock for the clusters that it has met before.
#[derive(Default)]
pub(super) struct Recogniser {
    /// Each has its corner in the window.
    small: Vec<(Arc<Cluster>, Corner)>,
    indices: HashMap<Window, usize>,
    large: Option<Arc<Cluster>>,
}

impl Recogniser {
    /// Like [`Catalog::look_up`].
    #[inline(always)]
    pub fn look_up(
        &mut self,
        found: &Found<'_>,
        catalog: &Catalog,
        longest: u64,
    ) -> Result<Option<(&Arc<Cluster>, Corner)>> {
        let &Found::Small(window, Point { x, y }) = found else {
            let known = catalog.look_up(&found.live_cells(), longest)?;
            return Ok(known.map(|(cluster, corner)| (&*self.large.insert(cluster), corner)));
        };
        let index = match self.indices.get(&window) {
            Some(&index) => Some(index),
            None => self.learn(window, catalog, longest)?,
        };
        let Some((cluster, (dx, dy))) = index.map(|index| &self.small[index]) else {
            return Ok(None);
        };
        Ok((cluster.phases.period() <= longest).then_some((cluster, (x + *dx, y + *dy))))
    }

    #[cold]
    fn learn(&mut self, window: Window, catalog: &Catalog, longest: u64) -> Result<Option<usize>> {
        if self.small.len() == MOST_REMEMBERED {
            *self = Self::default();
        }
        let cells = Found::Small(window, Point::default()).live_cells();
        Ok(catalog.look_up(&cells, longest)?.map(|known| {
            self.indices.insert(window, self.small.len());
            self.small.push(known);
            self.small.len() - 1
        }))
    }
}
