//! The clusters that have been seen, each with the objects that it is made of.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use super::Tally;
use super::track::Track;
use crate::engine::Control;
use crate::error::{Error, Remedy, Result};
use crate::object::apgcode::{self, Orientation};
use crate::object::{Pattern, Phases, Space, common_name, separate};
use crate::rule::Rule;

/// About the memory that a cell of a cluster takes, for each phase, until it has been separated.
const CELL_BYTES: u64 = 64;
/// The clusters are forgotten when they have this many cells in all their phases.
const MOST_REMEMBERED: usize = 1 << 20;

/// The number of an apgcode. It depends on the order in which threads have come, and so is never shown.
pub(crate) type Kind = usize;

/// The x and y of the top left of a cluster.
pub(super) type Corner = (i64, i64);

/// Cells that repeat by themselves on the unbounded plane. The first phase has its corner at (0, 0).
pub(super) struct Cluster {
    pub phases: Phases,
    pub track: Track,
    pub objects: Vec<Kind>,
}

/// One serves all the threads of a job.
pub(crate) struct Catalog {
    pub(super) rule: Rule,
    pub(super) control: Control,
    pub(super) budget: u64,
    orientations: Vec<Orientation>,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    clusters: HashMap<Pattern, Arc<Cluster>>,
    cells: usize,
    kinds: HashMap<Arc<str>, Kind>,
    /// The apgcode and the name of each kind.
    labels: Vec<(Arc<str>, Option<&'static str>)>,
}

impl Catalog {
    pub fn new(rule: &Rule, control: Control, budget: u64) -> Self {
        let orientations = Orientation::all(rule.table());
        Self { rule: rule.clone(), control, budget, orientations, known: Mutex::default() }
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn apgcode(&self, kind: Kind) -> Arc<str> {
        self.known().labels[kind].0.clone()
    }

    pub fn tally(&self, kind: Kind, count: u64, first_soup: Option<String>) -> Tally {
        let (apgcode, name) = &self.known().labels[kind];
        Tally { apgcode: apgcode.to_string(), name: name.map(String::from), count, first_soup }
    }

    pub(super) fn kind(&self, apgcode: &str, phases: Option<&Phases>) -> Kind {
        let Known { kinds, labels, .. } = &mut *self.known();
        *kinds.entry(apgcode.into()).or_insert_with_key(|apgcode| {
            labels.push((apgcode.clone(), common_name(apgcode, self.rule.table(), phases)));
            labels.len() - 1
        })
    }

    /// Fails if the job is cancelled, or if so many `cells` of clusters do not fit in the budget.
    pub(super) fn check(&self, cells: usize) -> Result<()> {
        if cells as u64 > (self.budget / CELL_BYTES).max(1 << 16) {
            let cause = "its cells form a cluster that is too large to separate within the budget";
            return Err(Error::too_large(cause).with_remedy(Remedy::RaiseMemory));
        }
        self.control.check()
    }

    /// The cluster of a `pattern`, if it is back within the `longest` period, and its corner.
    pub(super) fn look_up(
        &self,
        pattern: &Pattern,
        longest: u64,
    ) -> Result<Option<(Arc<Cluster>, Corner)>> {
        let (pattern, corner) = pattern.cornered();
        if let Some(cluster) = self.known().clusters.get(&pattern) {
            return Ok((cluster.phases.period() <= longest).then(|| (cluster.clone(), corner)));
        }
        let space = Space::unbounded(self.rule.table());
        let Some(phases) = Phases::find(&space, &pattern, longest, &|cells| self.check(cells))?
        else {
            return Ok(None);
        };
        let mut objects = Vec::new();
        match &separate(&space, &phases)[..] {
            [_] => {
                objects.push(self.kind(&apgcode::write(&phases, &self.orientations), Some(&phases)))
            }
            parts => {
                for part in parts {
                    let (part, _) =
                        self.look_up(part, longest)?.expect("a part repeats with the whole");
                    objects.extend(&part.objects);
                }
            }
        }
        let cells: usize = phases.patterns.iter().map(Pattern::population).sum();
        let cluster = Arc::new(Cluster { track: Track::of(&phases), phases, objects });
        let mut known = self.known();
        if known.cells + cells > MOST_REMEMBERED {
            known.clusters.clear();
            known.cells = 0;
        }
        known.cells += cells;
        known.clusters.insert(pattern, cluster.clone());
        Ok(Some((cluster, corner)))
    }

    /// The objects of a `pattern` that is back in its place on a board within the `longest` period.
    /// One that would not do the same on the unbounded plane has `edge_` before its code.
    pub(super) fn objects_on_board(
        &self,
        board: &Space,
        pattern: &Pattern,
        longest: u64,
    ) -> Result<Option<Vec<Kind>>> {
        let Some(mut phases) = Phases::find(board, pattern, longest, &|cells| self.check(cells))?
        else {
            return Ok(None);
        };
        let parts = separate(board, &phases);
        if parts.len() > 1 {
            let objects = parts.iter().map(|part| self.objects_on_board(board, part, longest));
            return Ok(objects.collect::<Result<Option<Vec<_>>>>()?.map(|it| it.concat()));
        }
        if let Some((free, corner)) = self.look_up(&board.unrolled(pattern), phases.period())?
            && (0..=phases.period() as i64).all(|generation| {
                let cells = free.phases.at(generation, corner);
                let placed = cells.cells().iter().map(|&cell| board.place(cell));
                placed.collect::<Option<_>>() == Some(phases.at(generation, (0, 0)))
            })
        {
            return Ok(Some(free.objects.clone()));
        }
        phases.patterns.iter_mut().for_each(|pattern| *pattern = board.unrolled(pattern));
        let apgcode = format!("edge_{}", apgcode::write(&phases, &self.orientations));
        Ok(Some(vec![self.kind(&apgcode, None)]))
    }
}
