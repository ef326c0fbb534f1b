//! What is remembered of the future of one level's nodes.

use crate::cells::tree::Id;
use crate::system::Array;

/// A step uses at most three numbers of generations in a level: none, the most, and a remainder.
/// One more table lets two lengths of step take turns.
const MOST_TABLES: usize = 4;

/// An entry is one of these two, or else one more than the id of the result.
pub(super) const UNKNOWN: u32 = 0;
pub(super) const PENDING: u32 = u32::MAX;

#[inline]
pub(super) fn entry_of(result: Id) -> u32 {
    result + 1
}

#[inline]
pub(super) fn result_of(entry: u32) -> Option<Id> {
    (entry != UNKNOWN && entry != PENDING).then(|| entry - 1)
}

/// For some numbers of generations, a table with an entry for each node. The oldest comes first.
#[derive(Default)]
pub(super) struct Results(pub Vec<(u64, Array<u32>)>);

impl Results {
    /// The table for `generations` in a level of `nodes`, whose results can reach `most` ahead.
    #[inline(always)]
    pub fn table(&mut self, generations: u64, most: u64, nodes: usize) -> &mut [u32] {
        let found = self.0.iter().position(|table| table.0 == generations);
        let index = found.unwrap_or_else(|| self.add(generations, most));
        let table = &mut self.0[index].1;
        table.grow(nodes);
        table
    }

    #[cold]
    fn add(&mut self, generations: u64, most: u64) -> usize {
        if self.0.len() == MOST_TABLES {
            let oldest = self.0.iter().position(|table| table.0 != 0 && table.0 != most);
            self.0.remove(oldest.unwrap_or(0));
        }
        let mut table = Array::zeroed(1);
        table[0] = entry_of(0);
        self.0.push((generations, table));
        self.0.len() - 1
    }

    pub fn bytes(&self) -> u64 {
        self.0.iter().map(|(_, table)| 4 * table.len() as u64).sum()
    }
}
