//! The populations of a torus's columns or rows, which tell how far its cells may have moved.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use crate::cells::{Cells, Workspace, mix};
use crate::error::Result;
use crate::geometry::{Block, Size, bits};

/// The most memory for the populations of 64 lines.
const GROUP_BYTES: u64 = 2048;
/// This much may be used whatever the budget. It is enough for a torus of 2^18 cells a side.
const LEAST_BYTES: u64 = 16 << 20;
/// Of the distances that fit a profile that repeats, only so many of the shortest are offered.
const MOST_DISTANCES: u64 = 64;

/// The populations of lines, 64 at a time.
type Groups = BTreeMap<i64, [u64; 64]>;

/// A cyclic list with an *entry* for each line with life: its population, and the way to the next.
pub(in crate::cells) struct Profile {
    side: u64,
    /// The place and population of each line, from where the list of entries is least.
    lines: Vec<(i64, u64)>,
    /// The distance after which the entries repeat. It divides the side.
    spacing: u64,
}

impl Profile {
    /// Those of the columns and of the rows, unless they would not fit in memory.
    pub fn of_torus(cells: &Cells, size: Size, workspace: &Workspace) -> Result<Option<[Self; 2]>> {
        let groups = (size.width() + size.height()) / 64;
        let groups = cells.sparse_blocks().map_or(groups, |blocks| groups.min(2 * blocks));
        if groups * GROUP_BYTES > workspace.budget().max(LEAST_BYTES) {
            return Ok(None);
        }
        let mut columns = Groups::new();
        let mut rows = Groups::new();
        cells.live_blocks(|x, y, block| {
            let mut block = *block;
            add_rows(&mut rows, y, &block);
            bits::transpose(&mut block);
            add_rows(&mut columns, x, &block);
            Ok(())
        })?;
        Ok(Some([Self::new(columns, size.width()), Self::new(rows, size.height())]))
    }

    fn new(groups: Groups, side: u64) -> Self {
        let all = groups.into_iter().flat_map(|(start, populations)| (start..).zip(populations));
        let lines: Vec<_> = all.filter(|&(_, population)| population > 0).collect();
        let count = lines.len();
        let mut profile = Self { side, lines, spacing: side };
        // Of two starts that agree for some length, the greater one rules out as many more after it.
        let mut starts = [0, 1];
        let mut length = 0;
        while starts[0].max(starts[1]) < count && length < count {
            let order = profile.entry(starts[0] + length).cmp(&profile.entry(starts[1] + length));
            length += 1;
            if order != Ordering::Equal {
                let greater = usize::from(order == Ordering::Less);
                starts[greater] += length;
                starts[greater] += usize::from(starts[0] == starts[1]);
                length = 0;
            }
        }
        // No least start is ever ruled out, so two that agree all the way round are neighbours.
        if length == count && count > 0 {
            profile.spacing = profile.lines[starts[0]].0.abs_diff(profile.lines[starts[1]].0);
        }
        profile.lines.rotate_left(starts[0].min(starts[1]));
        profile
    }

    fn entry(&self, index: usize) -> (u64, u64) {
        let (place, population) = self.lines[index % self.lines.len()];
        let (next, _) = self.lines[(index + 1) % self.lines.len()];
        (population, (next - place - 1).rem_euclid(self.side as i64) as u64 + 1)
    }

    fn entries(&self) -> impl Iterator<Item = (u64, u64)> {
        (0..self.lines.len()).map(|index| self.entry(index))
    }

    /// Whether several places would do as the [`anchor`](Self::anchor).
    pub fn repeats(&self) -> bool {
        self.spacing < self.side
    }

    pub fn anchor(&self) -> i64 {
        self.lines.first().map_or(0, |&(place, _)| place)
    }

    /// It is the same wherever the cells have moved.
    pub fn hash(&self) -> u64 {
        self.entries().fold(0, |hash, (population, way)| mix(mix(hash ^ population) ^ way))
    }

    /// The moves that make this profile into `other`, each the shorter way round.
    pub fn distances_to(&self, other: &Self) -> Vec<i64> {
        if !self.entries().eq(other.entries()) {
            return Vec::new();
        }
        let count = (self.side / self.spacing).min(MOST_DISTANCES);
        let reach = ((count * self.spacing - 1) / 2) as i64;
        let first =
            (other.anchor() - self.anchor() + reach).rem_euclid(self.spacing as i64) - reach;
        (0..count).map(|index| first + (index * self.spacing) as i64).collect()
    }

    /// The first line with life after the most empty ones, if any is empty.
    pub fn after_widest_gap(&self) -> Option<i64> {
        let ways = self.entries().map(|(_, way)| way).zip(&self.lines);
        let (way, (place, _)) = ways.max().filter(|&(way, _)| way > 1)?;
        Some((place + way as i64) % self.side as i64)
    }
}

fn add_rows(groups: &mut Groups, start: i64, block: &Block) {
    for (population, row) in groups.entry(start).or_insert([0; 64]).iter_mut().zip(block) {
        *population += u64::from(row.count_ones());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_distances_are_all_the_rotations_that_fit() {
        for side in 1..=8u32 {
            for digits in 1..3u64.pow(side) {
                let line = |at: i64| digits / 3u64.pow(at.rem_euclid(side.into()) as u32) % 3;
                let moved = |by: i64| {
                    let group = |at| if at < side as usize { line(at as i64 - by) } else { 0 };
                    Profile::new([(0, std::array::from_fn(group))].into(), side.into())
                };
                let side = i64::from(side);
                for by in 0..side {
                    let fits = |&way: &i64| (0..side).all(|at| line(at - way) == line(at - by));
                    let expected: Vec<_> = (-(side - 1) / 2..=side / 2).filter(fits).collect();
                    assert_eq!(moved(0).distances_to(&moved(by)), expected, "{digits} by {by}");
                    assert_eq!(moved(0).hash(), moved(by).hash());
                }
            }
        }
    }
}
