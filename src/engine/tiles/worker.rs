//! One thread's part of a step: some tiles, and the list of those that their changes wake.

use super::grid::{Id, NOWHERE, TileBatch};
use crate::geometry::bits;
use crate::kernel::{Backend, Counting, Places, Routine, Stepped, TileKernel};

/// Tiles, each once, in the order in which they were added.
#[derive(Clone, Default)]
pub(super) struct TileSet {
    /// The first `len` are in the set. There is room for every tile, and one more.
    ids: Vec<Id>,
    len: usize,
    is_member: Vec<bool>,
}

impl TileSet {
    /// Makes room for the ids below `limit`.
    #[inline]
    pub fn reserve(&mut self, limit: usize) {
        if self.is_member.len() < limit {
            self.is_member.resize(limit, false);
            self.ids.resize(limit, NOWHERE);
            // That keeps it from being added.
            self.is_member[NOWHERE as usize] = true;
        }
    }

    pub fn ids(&self) -> &[Id] {
        &self.ids[..self.len]
    }

    pub fn contains(&self, id: Id) -> bool {
        self.is_member.get(id as usize) == Some(&true)
    }

    /// Adds tiles that there is room for. Whether each is new is too random to branch on.
    #[inline]
    pub fn extend(&mut self, ids: impl IntoIterator<Item = Id>) {
        let list = &mut self.ids[..];
        let is_member = &mut self.is_member[..];
        let mut len = self.len;
        for id in ids {
            list[len] = id;
            len += usize::from(!std::mem::replace(&mut is_member[id as usize], true));
        }
        self.len = len;
    }

    pub fn clear(&mut self) {
        for &id in &self.ids[..std::mem::take(&mut self.len)] {
            self.is_member[id as usize] = false;
        }
    }
}

/// It has a cache line to itself, since each thread writes to its own all the time.
#[repr(align(128))]
pub(super) struct Worker {
    kernel: TileKernel,
    /// The tiles that can see a change in the last batch.
    pub woken: TileSet,
    /// The places around a tile that could see one too, but have no tile yet.
    pub absent: Vec<(Id, Places)>,
}

impl Worker {
    pub fn new(backend: Backend) -> Self {
        Self { kernel: TileKernel::new(backend), woken: TileSet::default(), absent: Vec::new() }
    }

    pub fn step(
        &mut self,
        routine: &Routine,
        batch: &TileBatch<'_>,
        results: &mut [Stepped],
        generations: usize,
        counting: Counting,
    ) {
        self.kernel.step(routine, batch, results, generations, counting);
        self.woken.clear();
        self.woken.reserve(batch.grid.id_limit());
        self.absent.clear();
        for (&id, result) in batch.ids.iter().zip(&*results) {
            let tile = batch.grid.tile(id);
            let mut absent = 0;
            self.woken.extend(bits::ones(result.changed.into()).map(|place| {
                let neighbour = tile.around[place as usize];
                absent |= Places::from(neighbour == NOWHERE) << place;
                neighbour
            }));
            let wanted = absent & !tile.walls;
            if wanted != 0 {
                self.absent.push((id, wanted));
            }
        }
    }
}
