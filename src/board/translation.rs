//! Whether some cells are only others moved.
//!
//! An *anchor* is a place that moves along with the cells. For most universes it is the corner of
//! the bounding box. On a torus the cells may lie across an edge, so there it is the column at which
//! the cyclic list of the columns' populations is least, and likewise the row.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::{Block, Board, Cells, Clip, Layout, Rect, Size, Workspace, bits, signature};
use crate::error::Result;

/// The most memory for the populations of 64 rows or columns.
const PROFILE_BYTES: u64 = 2048;

/// The populations of the rows or columns with life, 64 at a time.
type Profile = BTreeMap<i64, [u64; 64]>;

/// The ways in which cells may have moved.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Motion {
    Fixed,
    Straight,
    /// Also across the edges of a torus of this size.
    Wrapping(Size),
}

impl Cells {
    /// How far these cells must move to be those of `other`. On a torus that is the shortest way.
    pub fn offset_to(
        &self,
        other: &Self,
        motion: Motion,
        workspace: &Workspace,
    ) -> Result<Option<(i64, i64)>> {
        if self.exact_population() != other.exact_population() {
            return Ok(None);
        }
        if let Some((own, other)) = self.as_board().zip(other.as_board())
            && own.size() == other.size()
            && !has_as_many_pairs(own, other)?
        {
            return Ok(None);
        }
        let from = self.anchor(motion, workspace)?;
        let to = other.anchor(motion, workspace)?;
        let mut offset = (to.0 - from.0, to.1 - from.1);
        if let Motion::Wrapping(size) = motion {
            offset = (shortest(offset.0, size.width()), shortest(offset.1, size.height()));
        }
        Ok(self.moves_to(other, offset, motion, workspace)?.then_some(offset))
    }

    /// Whether these cells are those of `other` once they have moved by `offset`.
    pub fn moves_to(
        &self,
        other: &Self,
        offset: (i64, i64),
        motion: Motion,
        workspace: &Workspace,
    ) -> Result<bool> {
        if self.exact_population() != other.exact_population() {
            return Ok(false);
        }
        if matches!(motion, Motion::Wrapping(_)) && offset != (0, 0) {
            for clip in self.clips(offset, motion) {
                if clip.surplus_over(other)?.count > 0 {
                    return Ok(false);
                }
            }
            return Ok(true);
        }
        if self.bounding_box().map(|live| live.moved(offset)) != other.bounding_box() {
            return Ok(false);
        }
        Ok(other.surpluses(self, offset, workspace)?[0].count == 0)
    }

    /// A hash of the live cells that is the same in every layout, and wherever they have moved.
    pub fn signature(&self, motion: Motion, workspace: &Workspace) -> Result<u64> {
        let (x, y) = self.anchor(motion, workspace)?;
        match self.as_tree() {
            Some(tree) => Ok(signature::of_tree(tree, (-x, -y))),
            None => signature::of_clips(&self.clips((-x, -y), motion)),
        }
    }

    fn anchor(&self, motion: Motion, workspace: &Workspace) -> Result<(i64, i64)> {
        let size = match motion {
            Motion::Fixed => return Ok((0, 0)),
            Motion::Straight => {
                return Ok(self.bounding_box().map_or((0, 0), |live| (live.x, live.y)));
            }
            Motion::Wrapping(size) => size,
        };
        let entries = (size.width() + size.height()) / 64;
        let entries = self.sparse_blocks().map_or(entries, |blocks| entries.min(2 * blocks));
        if entries * PROFILE_BYTES > workspace.budget() {
            return self.anchor(Motion::Straight, workspace);
        }
        let mut columns = Profile::new();
        let mut rows = Profile::new();
        self.live_blocks(|x, y, block| {
            let mut block = *block;
            add_rows(&mut rows, y, &block);
            bits::transpose(&mut block);
            add_rows(&mut columns, x, &block);
            Ok(())
        })?;
        Ok((least_start(&columns, size.width()), least_start(&rows, size.height())))
    }

    /// All the cells moved by `offset`, in up to four parts if they wrap.
    fn clips(&self, offset: (i64, i64), motion: Motion) -> Vec<Clip<'_>> {
        let Motion::Wrapping(size) = motion else {
            return vec![Clip { cells: self, area: Rect::EVERYWHERE, offset }];
        };
        let mut clips = Vec::new();
        for dx in both_ways(offset.0, size.width()) {
            for dy in both_ways(offset.1, size.height()) {
                let area = size.rect().intersection(size.rect().moved((-dx, -dy)));
                clips.extend(area.map(|area| Clip { cells: self, area, offset: (dx, dy) }));
            }
        }
        clips
    }
}

/// Whether as many live cells have another 1, 2, 3 or 4 rows below them, around two boards of one
/// size. No move changes that, and it is far quicker to count than an anchor is to find.
fn has_as_many_pairs(own: &Board, other: &Board) -> Result<bool> {
    let length = own.words().len();
    let gain = |distance: usize, start: usize, piece: &[u64]| {
        let _released = other.pager().sweep(start..start + piece.len());
        let below = (start + distance) % length;
        let before_end = piece.len().min(length - below);
        let parts = [(start, below, before_end), (start + before_end, 0, piece.len() - before_end)];
        let of_part = |(upper, lower, count): (usize, usize, usize)| {
            let [own, other] =
                [own, other].map(|board| [upper, lower].map(|at| &board.words()[at..][..count]));
            if own == other { 0 } else { common_ones(own) - common_ones(other) }
        };
        parts.into_iter().map(of_part).sum::<i64>()
    };
    let has_as_many = (1..=4).all(|rows| {
        let distance = rows * own.size().stride();
        own.summarise(|start, piece| gain(distance, start, piece), |a, b| a + b) == 0
    });
    own.check()?;
    other.check()?;
    Ok(has_as_many)
}

fn common_ones([first, second]: [&[u64]; 2]) -> i64 {
    first.iter().zip(second).map(|(first, second)| i64::from((first & second).count_ones())).sum()
}

/// The forward and the backward distance that come to `distance` around a `side`.
fn both_ways(distance: i64, side: u64) -> [i64; 2] {
    let forward = distance.rem_euclid(side as i64);
    [forward, forward - side as i64]
}

fn shortest(distance: i64, side: u64) -> i64 {
    let [forward, backward] = both_ways(distance, side);
    if forward <= -backward { forward } else { backward }
}

fn add_rows(profile: &mut Profile, start: i64, block: &Block) {
    for (population, row) in profile.entry(start).or_insert([0; 64]).iter_mut().zip(block) {
        *population += u64::from(row.count_ones());
    }
}

/// Where the cyclic `profile` is least. If it repeats around its `side`, as an agar's does, no place
/// stands out. The answer is then 0, and the cells count as the same only where they are.
fn least_start(profile: &Profile, side: u64) -> i64 {
    let all = profile.iter().flat_map(|(&start, populations)| (start..).zip(*populations));
    let lines: Vec<_> = all.filter(|&(_, population)| population > 0).collect();
    let count = lines.len();
    let entry = |index: usize| {
        let (place, population) = lines[index % count];
        (population, (lines[(index + 1) % count].0 - place).rem_euclid(side as i64))
    };
    // Of two starts that agree for some length, the greater one rules out as many more after it.
    let mut starts = [0, 1];
    let mut length = 0;
    while starts[0].max(starts[1]) < count && length < count {
        let order = entry(starts[0] + length).cmp(&entry(starts[1] + length));
        length += 1;
        if order != Ordering::Equal {
            let greater = usize::from(order == Ordering::Less);
            starts[greater] += length;
            starts[greater] += usize::from(starts[0] == starts[1]);
            length = 0;
        }
    }
    if length == count { 0 } else { lines[starts[0].min(starts[1])].0 }
}
