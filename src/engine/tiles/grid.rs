//! The tiles that exist, each linked to its eight neighbours.

use std::sync::atomic::AtomicU16;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashMap;

use super::axis::Axis;
use crate::error::{Error, Remedy, Result, bytes};
use crate::geometry::{Rect, Shape, Topology};
use crate::kernel::{HALO, MIDDLE, Places, Surroundings, Tiling, Window};

/// A tile's column and row.
pub(super) type Key = (i64, i64);
/// An index into the tiles.
pub(super) type Id = u32;
/// The tile that stands in for every absent one. It is always empty.
pub(super) const NOWHERE: Id = 0;

/// The memory that a tile takes, with its entry in the map and a window to step it into.
pub(super) const TILE_BYTES: u64 = 1400;

/// More cells than a tile has.
const UNCOUNTED: u16 = u16::MAX;

/// The live cells of a window, once they have been counted.
struct Count(AtomicU16);

impl Clone for Count {
    fn clone(&self) -> Self {
        Self(self.0.load(Relaxed).into())
    }
}

#[derive(Clone)]
pub(super) struct Tile {
    /// The tile at each place around it, and itself in the middle.
    pub around: [Id; 9],
    /// The widths of the tile to its left and its own, and likewise the heights.
    pub widths: [u8; 2],
    pub heights: [u8; 2],
    /// The places around it that are off a plane board.
    pub walls: Places,
    /// Its population in each generation of its last step, if they were counted.
    pub counts: [u16; 2 * HALO],
}

#[derive(Clone)]
pub(super) struct Grid {
    pub axes: [Axis; 2],
    tiles: Vec<Tile>,
    /// These change in each step. Apart from the rest, they make few cache lines move between cores.
    #[expect(clippy::vec_box, reason = "a step swaps windows, and does not copy them")]
    windows: Vec<Box<Window>>,
    counts: Vec<Count>,
    keys: Vec<Key>,
    ids: HashMap<Key, Id>,
    /// Removed tiles, whose windows are empty.
    vacant: Vec<Id>,
    most_tiles: usize,
    /// How many tiles reach past the coordinates.
    outermost: usize,
}

impl Grid {
    pub fn new(shape: Option<Shape>, memory: u64) -> Self {
        let axes = shape.map_or([Axis::Unbounded; 2], |Shape { size, topology }| {
            [size.width(), size.height()]
                .map(|length| Axis::bounded(length, topology == Topology::Torus))
        });
        let most_tiles = (memory / TILE_BYTES).min(u64::from(Id::MAX) - 1) as usize;
        let mut grid = Self {
            axes,
            tiles: Vec::new(),
            windows: Vec::new(),
            counts: Vec::new(),
            keys: Vec::new(),
            ids: HashMap::default(),
            vacant: Vec::new(),
            most_tiles,
            outermost: 0,
        };
        grid.allocate();
        grid
    }

    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// One more than the greatest id so far.
    pub fn id_limit(&self) -> usize {
        self.tiles.len()
    }

    /// Every tile, in no particular order. A removed tile is told by not being its own middle.
    pub fn ids(&self) -> impl Iterator<Item = Id> {
        (1..self.tiles.len() as Id).filter(|&id| self.tile(id).around[MIDDLE] == id)
    }

    #[inline(always)]
    pub fn tile(&self, id: Id) -> &Tile {
        &self.tiles[id as usize]
    }

    #[inline]
    pub fn tile_mut(&mut self, id: Id) -> &mut Tile {
        &mut self.tiles[id as usize]
    }

    #[inline(always)]
    pub fn window(&self, id: Id) -> &Window {
        &self.windows[id as usize]
    }

    #[inline]
    pub fn window_mut(&mut self, id: Id) -> &mut Box<Window> {
        *self.counts[id as usize].0.get_mut() = UNCOUNTED;
        &mut self.windows[id as usize]
    }

    /// Counts only the windows that have changed since the last call.
    pub fn population(&self) -> u64 {
        let of_window = |(Count(count), window): (&Count, &Window)| {
            if count.load(Relaxed) == UNCOUNTED {
                count.store(window.population() as u16, Relaxed);
            }
            u64::from(count.load(Relaxed))
        };
        self.counts.iter().zip(self.windows.iter().map(Box::as_ref)).map(of_window).sum()
    }

    pub fn has_same_cells(&self, other: &Self) -> bool {
        let there = |id| other.window(other.ids.get(&self.key(id)).copied().unwrap_or(NOWHERE));
        self.population() == other.population() && self.ids().all(|id| self.window(id) == there(id))
    }

    pub fn key(&self, id: Id) -> Key {
        self.keys[id as usize]
    }

    pub fn rect(&self, (column, row): Key) -> Rect {
        let [across, down] = self.axes;
        Rect {
            x: across.start(column),
            y: down.start(row),
            width: across.side(column) as u64,
            height: down.side(row) as u64,
        }
    }

    /// The tile at a place around another, made if need be. Off a plane board there is none.
    #[inline]
    pub fn neighbour(&mut self, id: Id, place: usize) -> Result<Option<Id>> {
        match self.tile(id).around[place] {
            NOWHERE => match self.key_beside(self.key(id), place) {
                Some(key) => self.get_or_insert(key).map(Some),
                None => Ok(None),
            },
            neighbour => Ok(Some(neighbour)),
        }
    }

    fn key_beside(&self, (column, row): Key, place: usize) -> Option<Key> {
        let place = place as i64;
        self.axes[0]
            .neighbour(column, place % 3 - 1)
            .zip(self.axes[1].neighbour(row, place / 3 - 1))
    }

    pub fn contains(&self, key: Key) -> bool {
        self.ids.contains_key(&key)
    }

    /// Fails if `more` tiles do not fit in the memory.
    pub fn check_room(&self, more: u64) -> Result<()> {
        if more <= (self.most_tiles - self.len()) as u64 {
            return Ok(());
        }
        let memory = bytes(self.most_tiles as u64 * TILE_BYTES);
        let cause = format!(
            "the pattern has outgrown the {memory} of the memory budget that tiles may use"
        );
        Err(Error::too_large(cause).with_remedy(Remedy::RaiseMemory))
    }

    /// Whether a tile reaches past the coordinates.
    pub fn is_outermost(&self, key: Key) -> bool {
        matches!(self.axes[0], Axis::Unbounded) && !Rect::EVERYWHERE.contains(self.rect(key))
    }

    pub fn has_outermost(&self) -> bool {
        self.outermost > 0
    }

    pub fn get_or_insert(&mut self, key: Key) -> Result<Id> {
        if let Some(&id) = self.ids.get(&key) {
            return Ok(id);
        }
        self.check_room(1)?;
        self.outermost += usize::from(self.is_outermost(key));
        let id = self.vacant.pop().unwrap_or_else(|| self.allocate());
        self.ids.insert(key, id);
        self.keys[id as usize] = key;
        let mut walls = 0;
        for place in 0..9 {
            let beside = self.key_beside(key, place);
            walls |= Places::from(beside.is_none()) << place;
            let neighbour = beside.and_then(|key| self.ids.get(&key).copied()).unwrap_or(NOWHERE);
            self.tile_mut(id).around[place] = neighbour;
            self.tile_mut(neighbour).around[8 - place] = id;
        }
        let sides = |axis: Axis, tile| {
            [axis.neighbour(tile, -1).unwrap_or(tile), tile].map(|tile| axis.side(tile) as u8)
        };
        let widths = sides(self.axes[0], key.0);
        let heights = sides(self.axes[1], key.1);
        let tile = self.tile_mut(id);
        tile.widths = widths;
        tile.heights = heights;
        tile.walls = walls;
        Ok(id)
    }

    fn allocate(&mut self) -> Id {
        self.windows.push(Box::new(Window::EMPTY));
        self.tiles.push(Tile {
            around: [NOWHERE; 9],
            widths: [0; 2],
            heights: [0; 2],
            walls: 0,
            counts: [0; 2 * HALO],
        });
        self.counts.push(Count(0.into()));
        self.keys.push((0, 0));
        self.tiles.len() as Id - 1
    }

    /// Removes an empty tile.
    pub fn remove(&mut self, id: Id) {
        for (place, neighbour) in self.tile(id).around.into_iter().enumerate() {
            self.tile_mut(neighbour).around[8 - place] = NOWHERE;
        }
        self.ids.remove(&self.key(id));
        self.outermost -= usize::from(self.is_outermost(self.key(id)));
        self.vacant.push(id);
    }
}

/// Some of a grid's tiles, for the kernel.
pub(super) struct TileBatch<'a> {
    pub grid: &'a Grid,
    pub ids: &'a [Id],
}

impl Tiling for TileBatch<'_> {
    #[inline(always)]
    fn surroundings(&self, index: usize) -> Surroundings<'_> {
        let tile = self.grid.tile(self.ids[index]);
        let empty = self.grid.window(NOWHERE);
        let mut windows = [empty; 9];
        for (window, &id) in windows.iter_mut().zip(&tile.around) {
            // A lookup that cannot panic is dropped where the kernel does not use it.
            *window = self.grid.windows.get(id as usize).map_or(empty, |window| window);
        }
        Surroundings {
            windows,
            widths: tile.widths.map(usize::from),
            heights: tile.heights.map(usize::from),
            walls: tile.walls,
        }
    }
}
