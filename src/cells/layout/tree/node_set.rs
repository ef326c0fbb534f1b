//! The nodes of one level, each stored once.
//!
//! Nodes lie in the order of their arrival, and a node's place is its id. An *index* with linear
//! probing finds a node by its content. It is at most two thirds full. An id needs fewer than the 32
//! bits of an entry, and the others hold a *tag* from the hash, which spares most reads of other nodes.

use std::hash::BuildHasher;
use std::hint::select_unpredictable;

use bytemuck::Pod;
use foldhash::fast::FixedState;

use super::{Branch, Id, Leaf};
use crate::geometry::bits;
use crate::system::{Array, fetch};

const LEAST_SLOTS: usize = 16;
/// Lookups go through each stage this many at a time, so that their cache misses overlap.
const BATCH: usize = 64;
/// Set in every entry that is in use.
const OCCUPIED: u32 = 1 << 31;

pub(crate) trait Node: Pod + Eq {
    fn hash(&self) -> u64;
}

impl Node for Branch {
    #[inline]
    fn hash(&self) -> u64 {
        FixedState::default().hash_one(bytemuck::cast::<_, u128>(*self))
    }
}

impl Node for Leaf {
    #[inline]
    fn hash(&self) -> u64 {
        FixedState::default().hash_one(self)
    }
}

pub(crate) struct NodeSet<T> {
    /// The first is the empty node.
    nodes: Array<T>,
    index: Array<u32>,
    /// Those of the present batch.
    hashes: [u64; BATCH],
}

impl<T: Node> Default for NodeSet<T> {
    fn default() -> Self {
        Self { nodes: Array::zeroed(1), index: Array::zeroed(0), hashes: [0; BATCH] }
    }
}

#[inline]
fn slots_for(nodes: usize) -> usize {
    nodes + nodes / 2
}

/// The bits of an entry that hold the id, in an index of `slots`.
#[inline]
fn id_bits(slots: usize) -> u32 {
    (slots - 1).min(OCCUPIED as usize - 1) as u32
}

#[inline]
fn tag(hash: u64, slots: usize) -> u32 {
    ((hash >> 32) as u32 | OCCUPIED) & !id_bits(slots)
}

impl<T: Node> NodeSet<T> {
    /// The memory that a node takes just after the index has doubled.
    pub const NODE_BYTES: u64 = size_of::<T>() as u64 + 12;

    #[inline]
    pub fn nodes(&self) -> &[T] {
        &self.nodes
    }

    /// The id of a node, which is added if it is new.
    pub fn intern(&mut self, node: T) -> Id {
        let mut id = [0];
        self.intern_all(&[node], &mut id);
        id[0]
    }

    /// Adds a node that is known to be new, to a table that has no index.
    pub fn push(&mut self, node: T) -> Id {
        debug_assert!(self.index.is_empty());
        let (nodes, count) = self.nodes.with_room(1);
        nodes[*count] = node;
        *count += 1;
        *count as Id - 1
    }

    /// Sets `ids` to those of `wanted`.
    pub fn intern_all(&mut self, wanted: &[T], ids: &mut [Id]) {
        for (wanted, ids) in wanted.chunks(BATCH).zip(ids.chunks_mut(BATCH)) {
            self.intern_batch(wanted, ids);
        }
    }

    fn intern_batch(&mut self, wanted: &[T], ids: &mut [Id]) {
        let known = self.nodes.len();
        if slots_for(known + wanted.len()) > self.index.len() {
            self.reindex(wanted.len());
        }
        let index = &mut *self.index;
        let slots = index.len();
        let id_bits = id_bits(slots);

        // Each loop fetches what the next one reads, and none branches on what it has read.
        let nodes = &*self.nodes;
        let hashes = &mut self.hashes;
        for (node, hash) in wanted.iter().zip(&mut *hashes) {
            *hash = node.hash();
            fetch(index.as_ptr().wrapping_add(*hash as usize & (slots - 1)));
        }
        for (&hash, id) in hashes.iter().zip(&mut *ids) {
            let at = |step| index[(hash as usize + step) & (slots - 1)] ^ tag(hash, slots);
            let candidate = at(0).min(at(1));
            *id = select_unpredictable(candidate <= id_bits, candidate, 0);
            fetch(nodes.as_ptr().wrapping_add(*id as usize));
        }
        let mut unsettled = 0u64;
        for (node, &id) in wanted.iter().zip(&*ids).rev() {
            unsettled = 2 * unsettled + u64::from(nodes[id as usize] != *node);
        }
        if unsettled == 0 {
            return;
        }

        let (nodes, count) = self.nodes.with_room(wanted.len());
        for place in bits::ones(unsettled).map(|place| place as usize) {
            let tag = tag(hashes[place], slots);
            let mut slot = hashes[place] as usize;
            ids[place] = loop {
                let entry = &mut index[slot & (slots - 1)];
                if *entry == 0 {
                    *entry = tag | *count as u32;
                    nodes[*count] = wanted[place];
                    *count += 1;
                    break *entry ^ tag;
                }
                let id = *entry ^ tag;
                if id <= id_bits && nodes[id as usize] == wanted[place] {
                    break id;
                }
                slot += 1;
            };
        }
    }

    /// Makes a new index, with room for `more` nodes.
    #[cold]
    fn reindex(&mut self, more: usize) {
        self.drop_index();
        let slots = slots_for(self.nodes.len() + more).next_power_of_two().max(LEAST_SLOTS);
        self.index = Array::zeroed(slots);
        let index = &mut *self.index;
        let mut hashes = [0; BATCH];
        for (batch, nodes) in self.nodes.chunks(BATCH).enumerate() {
            for (node, hash) in nodes.iter().zip(&mut hashes) {
                *hash = node.hash();
                fetch(index.as_ptr().wrapping_add(*hash as usize & (slots - 1)));
            }
            for (id, &hash) in (batch * BATCH..).zip(&hashes[..nodes.len()]) {
                let mut slot = hash as usize;
                while index[slot & (slots - 1)] != 0 {
                    slot += 1;
                }
                index[slot & (slots - 1)] = tag(hash, slots) | id as u32;
            }
        }
    }

    /// Frees the index. The next lookup makes it again.
    pub fn drop_index(&mut self) {
        self.index = Array::zeroed(0);
    }

    /// Keeps the empty node and those whose entry in `new_ids` is not 0, each as `renew` changes it.
    /// The new ids must count up from 1.
    pub fn compact(&mut self, new_ids: &[Id], renew: impl Fn(T) -> T) {
        self.drop_index();
        let nodes = &mut *self.nodes;
        let mut last = 0;
        for (old, &new) in new_ids.iter().enumerate().filter(|(_, new)| **new != 0) {
            last = new as usize;
            nodes[last] = renew(nodes[old]);
        }
        self.nodes.truncate(last + 1);
    }
}
