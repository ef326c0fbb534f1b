//! Whether one generation has settled, and what it is made of.
//!
//! It has if each cluster of its envelope over some *span* repeats by itself within that span, and no
//! spaceship can ever reach another cluster. That is a proof, and no guess from populations.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use super::catalog::{Catalog, Cluster, Corner, Kind};
use super::clusters::Reach;
use super::sheet::{SHORT_SPAN, Sheet, patches};
use super::track::Track;
use crate::analysis::lcm;
use crate::cells::{Cells, PasteMode};
use crate::engine::{Engine, Simulation};
use crate::error::{Error, Result};
use crate::geometry::{Rect, bits};
use crate::kernel::{Backend, Kernel};
use crate::object::{Pattern, Point, Space};
use crate::system::share_out;
use crate::universe::Universe;

/// With more live cells than this, a torus is taken to have no lane in which a spaceship stays clear.
const MOST_ON_OPEN_TORUS: u128 = 1 << 20;
/// A cell of a large envelope takes the memory of this many that [`Catalog::check`] counts.
const OVERHANG_WEIGHT: usize = 4;
const DOUBTFUL_OVERHANG: usize = 1 << 17;

/// What a survey has found.
#[derive(Default)]
pub(super) struct Ash {
    /// By [`Kind`].
    pub counts: Vec<u64>,
    /// Each cluster with its corner, if there may be spaceships that meet nothing.
    pub places: Vec<(Arc<Cluster>, Corner)>,
    has_ships: bool,
    /// The clusters that do not repeat, if those are accepted.
    pub restless: Vec<Pattern>,
}

pub(super) enum Verdict {
    Settled(Ash),
    /// A cluster does not repeat within the span.
    Restless,
    /// A spaceship may yet meet something.
    Meeting,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Attitude {
    /// Nothing suggests that it has settled, so large clusters are taken for a sign that it has not.
    Doubtful,
    Hopeful,
    /// It is known not to settle, and all is to be counted that can be.
    Lenient,
}

pub(super) struct Plan<'a> {
    pub catalog: &'a Catalog,
    pub space: Space,
    pub cells: &'a Cells,
    /// That over a span which is too long for sheets to trace.
    pub envelope: Option<&'a Cells>,
    pub span: u64,
    attitude: Attitude,
    keeps_places: bool,
}

impl Ash {
    pub fn count(&mut self, kinds: &[Kind]) {
        for &kind in kinds {
            if self.counts.len() <= kind {
                self.counts.resize(kind + 1, 0);
            }
            self.counts[kind] += 1;
        }
    }

    /// Adds a cluster with these live `cells`, which may be `known` from the unbounded plane. It says
    /// whether the `plan` accepts that.
    #[inline]
    pub fn add(
        &mut self,
        known: Option<(&Arc<Cluster>, Corner)>,
        cells: impl FnOnce() -> Pattern,
        plan: &Plan<'_>,
    ) -> Result<bool> {
        let walls = plan.space.walls();
        let is_free = |&(cluster, corner): &(&Arc<Cluster>, _)| {
            let margin = if cluster.phases.moves() { plan.span } else { 0 };
            walls.is_none_or(|walls| {
                walls.contains(cluster.track.bounds.moved(corner).grown(margin))
            })
        };
        match known.filter(is_free) {
            Some((cluster, corner)) => {
                self.count(&cluster.objects);
                self.has_ships |= cluster.phases.moves();
                if plan.keeps_places {
                    self.places.push((cluster.clone(), corner));
                }
                Ok(true)
            }
            None if walls.is_some() => self.add_on_board(cells(), plan),
            None => Ok(self.add_restless(cells(), plan)),
        }
    }

    fn add_on_board(&mut self, cells: Pattern, plan: &Plan<'_>) -> Result<bool> {
        let Some(objects) = plan.catalog.objects_on_board(&plan.space, &cells, plan.span)? else {
            return Ok(self.add_restless(cells, plan));
        };
        self.count(&objects);
        Ok(true)
    }

    fn add_restless(&mut self, cells: Pattern, plan: &Plan<'_>) -> bool {
        self.restless.push(cells);
        plan.attitude == Attitude::Lenient
    }

    fn merge(&mut self, other: Self) {
        self.counts.resize(self.counts.len().max(other.counts.len()), 0);
        self.counts.iter_mut().zip(other.counts).for_each(|(own, other)| *own += other);
        self.places.extend(other.places);
        self.has_ships |= other.has_ships;
        self.restless.extend(other.restless);
    }
}

/// Surveys one generation after another.
pub(crate) struct Surveyor<'a> {
    pub(super) catalog: &'a Catalog,
    backend: Backend,
    threads: usize,
    sheets: Mutex<Vec<Sheet>>,
}

impl<'a> Surveyor<'a> {
    pub(super) fn new(catalog: &'a Catalog, backend: Backend, threads: usize) -> Self {
        Self { catalog, backend, threads, sheets: Mutex::default() }
    }

    fn sheets(&self) -> MutexGuard<'_, Vec<Sheet>> {
        self.sheets.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn survey(
        &self,
        state: &Simulation,
        span: u64,
        attitude: Attitude,
    ) -> Result<Verdict> {
        let population = state.population();
        let cells = &state.read()?.cells;
        let table = self.catalog.rule.table();
        let space = Space { table: *table, shape: cells.shape() };
        if cells.as_tree().is_some_and(|tree| tree.is_vast()) {
            return Err(Error::too_large("it has too many cells for its objects to be counted"));
        }
        let envelope = (span > SHORT_SPAN).then(|| envelope(state, span)).transpose()?;
        let plan = Plan {
            catalog: self.catalog,
            space,
            cells,
            envelope: envelope.as_ref().map(|it| &it.cells),
            span: span.max(SHORT_SPAN),
            attitude,
            keeps_places: space.shape.is_none()
                || space.torus().is_some() && population <= MOST_ON_OPEN_TORUS,
        };
        let patches = match plan.envelope {
            Some(envelope) => patches(envelope, &space, 0)?,
            None => patches(cells, &space, SHORT_SPAN)?,
        };
        let area: f64 = patches.iter().map(|it| it.width as f64 * it.height as f64).sum();
        Kernel::new(table, self.backend).expect(area * SHORT_SPAN as f64);
        let is_counted = self.count_patches(patches, &plan);

        let mut ash = Ash::default();
        let mut overhang = Vec::new();
        for sheet in self.sheets().iter_mut() {
            ash.merge(std::mem::take(&mut sheet.ash));
            overhang.append(&mut sheet.overhang);
        }
        cells.check()?;
        if !is_counted? {
            return Ok(Verdict::Restless);
        }
        let mut is_bound = false;
        for (cells, wraps) in join(overhang, &space, Reach::of(table)) {
            let placed = || cells.cells().iter().filter_map(|&cell| space.place(cell)).collect();
            let is_accepted = if wraps {
                ash.add_on_board(placed(), &plan)?
            } else {
                let known = self.catalog.look_up(&cells, plan.span)?;
                ash.add(known.as_ref().map(|(cluster, corner)| (cluster, *corner)), placed, &plan)?
            };
            if !is_accepted {
                return Ok(Verdict::Restless);
            }
            is_bound |= wraps;
        }
        let may_meet = ash.has_ships
            && attitude != Attitude::Lenient
            && (is_bound || !plan.keeps_places || may_meet(&ash, &plan));
        Ok(if may_meet { Verdict::Meeting } else { Verdict::Settled(ash) })
    }

    fn count_patches(&self, patches: Vec<Rect>, plan: &Plan<'_>) -> Result<bool> {
        let is_refused = AtomicBool::new(false);
        let overhang = AtomicUsize::new(0);
        let count = |patch, sheet: &mut Sheet| {
            let before = sheet.overhang.len();
            let is_counted = sheet.count(patch, plan)?;
            let more = sheet.overhang.len() - before;
            let overhang = overhang.fetch_add(more, Relaxed) + more;
            let has_room = self.catalog.check(OVERHANG_WEIGHT * overhang);
            if plan.attitude == Attitude::Doubtful
                && (overhang > DOUBTFUL_OVERHANG || has_room.is_err())
            {
                return Ok(false);
            }
            has_room.map(|()| is_counted)
        };
        let results = share_out(patches.into_iter(), self.threads, |patch| {
            if is_refused.load(Relaxed) {
                return Ok(());
            }
            let spare = self.sheets().pop();
            let mut sheet = spare.unwrap_or_else(|| Sheet::new(self.catalog, self.backend));
            let is_counted = count(patch, &mut sheet);
            self.sheets().push(sheet);
            is_refused.fetch_or(!matches!(is_counted, Ok(true)), Relaxed);
            is_counted.map(drop)
        });
        results.into_iter().collect::<Result<()>>().map(|()| !is_refused.into_inner())
    }
}

/// The cells that are alive at any time from now to the end of a `span`.
fn envelope(state: &Simulation, span: u64) -> Result<Universe> {
    let now = state.read()?;
    let mut envelope = now.with_cells(Cells::dead(now.shape()), &now.workspace);
    let mut copy = state.fork()?.engine(Engine::Tiles);
    for _ in 0..span {
        copy.step(1)?;
        envelope.paste(copy.read()?, 0, 0, PasteMode::Or)?;
    }
    envelope.paste(now, 0, 0, PasteMode::Or)?;
    Ok(envelope)
}

/// The live cells of each cluster of some `envelope`, unrolled, and whether it goes round a torus.
fn join(
    mut envelope: Vec<(Point, bool)>,
    space: &Space,
    reach: Reach,
) -> impl Iterator<Item = (Pattern, bool)> {
    envelope.sort_unstable();
    // Whether each is alive, and its unrolled place once it has been reached.
    let mut cells: HashMap<Point, (bool, Option<Point>)> =
        envelope.iter().map(|&(cell, is_alive)| (cell, (is_alive, None))).collect();
    envelope.into_iter().filter_map(move |(first, _)| {
        cells.get(&first).filter(|it| it.1.is_none())?;
        let mut live = Vec::new();
        let mut wraps = false;
        let mut waiting = vec![first];
        while let Some(centre) = waiting.pop() {
            for (down, columns) in reach.rows() {
                for near in bits::ones(columns).map(|bit| centre.moved((i64::from(bit) - 2, down)))
                {
                    match space.place(near).and_then(|place| cells.get_mut(&place)) {
                        Some((is_alive, unrolled @ None)) => {
                            *unrolled = Some(near);
                            live.extend(is_alive.then_some(near));
                            waiting.push(near);
                        }
                        Some((_, Some(earlier))) => wraps |= *earlier != near,
                        None => {}
                    }
                }
            }
        }
        Some((live.into_iter().collect(), wraps))
    })
}

fn may_meet(ash: &Ash, plan: &Plan<'_>) -> bool {
    /// The clusters of one velocity.
    struct Fleet {
        tracks: Vec<Track>,
        whole: Track,
        period: u64,
    }
    let mut fleets: HashMap<[i64; 3], Fleet> = HashMap::default();
    for (cluster, corner) in &ash.places {
        let track = cluster.track.moved(*corner);
        let new = || Fleet { tracks: Vec::new(), whole: track, period: 1 };
        let fleet = fleets.entry(track.velocity()).or_insert_with(new);
        fleet.tracks.push(track);
        fleet.whole = fleet.whole.union(track);
        if cluster.phases.moves() {
            fleet.period = lcm(fleet.period, cluster.phases.period());
        }
    }
    let mut fleets: Vec<_> = fleets.into_values().collect();
    fleets.sort_unstable_by_key(|fleet| fleet.tracks.len());
    let meet = |a: Track, b: Track| match plan.space.torus() {
        Some(sides) => a.meets_around(b, sides),
        None => a.meets(b, f64::INFINITY),
    };
    fleets.iter().enumerate().any(|(index, own)| {
        let meets_any = |track, others: &[Track]| others.iter().any(|&other| meet(track, other));
        // Ships that keep their distance have shown all that they do once their phases have come round.
        let is_unproven = own.period > plan.span
            && (plan.space.shape.is_some()
                || (1..own.tracks.len()).any(|at| meets_any(own.tracks[at], &own.tracks[..at])));
        is_unproven
            || fleets[index + 1..].iter().any(|other| {
                own.tracks.iter().any(|&it| meet(it, other.whole) && meets_any(it, &other.tracks))
            })
    })
}
