//! Whether some cells are only others moved.
//!
//! An *anchor* is a place that moves along with the cells. For most universes it is the corner of
//! the bounding box. On a torus the cells may lie across an edge, so there it comes from their
//! [`Profile`]s, which may offer several.

use super::profile::Profile;
use crate::cells::hash::signature;
use crate::cells::{Board, Cells, Clip, Layout, PasteMode, Planes, Workspace};
use crate::error::Result;
use crate::geometry::{Rect, Size};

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
        self.offset_by_any(other, &[motion], workspace)
    }

    /// What [`offset_to`](Self::offset_to) gives for the first of the `motions` that has an offset.
    pub fn offset_by_any(
        &self,
        other: &Self,
        motions: &[Motion],
        workspace: &Workspace,
    ) -> Result<Option<(i64, i64)>> {
        if self.population() != other.population() {
            return Ok(None);
        }
        if let Some((own, other)) = self.occupied().as_board().zip(other.occupied().as_board())
            && own.size() == other.size()
            && !has_as_many_pairs(own, other)?
        {
            return Ok(None);
        }
        for &motion in motions {
            for offset in self.likely_offsets(other, motion, workspace)? {
                if self.lands_on(other, offset, motion, workspace)? {
                    return Ok(Some(offset));
                }
            }
        }
        Ok(None)
    }

    /// The moves from an anchor of these cells to one of `other`, the shortest first.
    fn likely_offsets(
        &self,
        other: &Self,
        motion: Motion,
        workspace: &Workspace,
    ) -> Result<Vec<(i64, i64)>> {
        let profiles = self.profiles(motion, workspace)?.zip(other.profiles(motion, workspace)?);
        let mut offsets = Vec::new();
        if let Some(([columns, rows], [other_columns, other_rows])) = profiles {
            let down = rows.distances_to(&other_rows);
            for dx in columns.distances_to(&other_columns) {
                offsets.extend(down.iter().map(|&dy| (dx, dy)));
            }
            offsets.sort_by_key(|(dx, dy)| dx.abs() + dy.abs());
        } else {
            let [from, to] = [self, other].map(|cells| cells.corner(motion));
            offsets.push((to.0 - from.0, to.1 - from.1));
        }
        Ok(offsets)
    }

    /// Whether these cells are those of `other` once they have moved by `offset`.
    pub fn moves_to(
        &self,
        other: &Self,
        offset: (i64, i64),
        motion: Motion,
        workspace: &Workspace,
    ) -> Result<bool> {
        Ok(self.population() == other.population()
            && self.lands_on(other, offset, motion, workspace)?)
    }

    /// Like [`moves_to`](Self::moves_to), for cells that are known to be as many.
    fn lands_on(
        &self,
        other: &Self,
        offset: (i64, i64),
        motion: Motion,
        workspace: &Workspace,
    ) -> Result<bool> {
        if self.states() > 2 || other.states() > 2 {
            for (own, other) in self.paired_planes(other, &Self::dead(self.shape())) {
                if !own.moves_to(other, offset, motion, workspace)? {
                    return Ok(false);
                }
            }
            return Ok(true);
        }
        if matches!(motion, Motion::Wrapping(_)) && offset != (0, 0) {
            for clip in self.clips(offset, motion) {
                if !clip.lies_within(other, workspace)? {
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
        let (x, y) = match self.profiles(motion, workspace)? {
            Some([columns, rows]) if columns.repeats() || rows.repeats() => {
                return Ok(columns.hash() ^ rows.hash().rotate_left(32));
            }
            Some([columns, rows]) => (columns.anchor(), rows.anchor()),
            None => self.corner(motion),
        };
        let of_plane = |plane: &Self| match plane.as_tree() {
            Some(tree) => Ok(signature::of_tree(tree, (-x, -y))),
            None => signature::of_clips(&plane.clips((-x, -y), motion)),
        };
        let hashes: Vec<_> = self.planes().iter().map(of_plane).collect::<Result<_>>()?;
        Ok(Planes::combine(hashes.into_iter()))
    }

    /// The cells of a torus on the unbounded plane, cut open at their widest gaps, if they have any.
    pub fn unrolled(&self, motion: Motion, workspace: &Workspace) -> Result<Option<Self>> {
        let Some([columns, rows]) = self.profiles(motion, workspace)? else { return Ok(None) };
        let Some((x, y)) = columns.after_widest_gap().zip(rows.after_widest_gap()) else {
            return Ok(None);
        };
        let unroll = |plane: &Self, share: &Workspace| {
            let mut cells = Self::dead(None);
            for clip in plane.clips((-x, -y), motion) {
                cells.paste(clip, PasteMode::Or, share)?;
            }
            Ok(cells)
        };
        self.map_planes(workspace, unroll).map(Some)
    }

    /// Whether the populations of a torus's columns and rows both repeat, as an agar's do.
    pub fn is_like_an_agar(&self, motion: Motion, workspace: &Workspace) -> Result<bool> {
        let profiles = self.profiles(motion, workspace)?;
        Ok(profiles.is_some_and(|profiles| profiles.iter().all(Profile::repeats)))
    }

    fn corner(&self, motion: Motion) -> (i64, i64) {
        let live = (motion != Motion::Fixed).then(|| self.bounding_box()).flatten();
        live.map_or((0, 0), |live| (live.x, live.y))
    }

    /// Those of the columns and of the rows, if the cells can wrap.
    fn profiles(&self, motion: Motion, workspace: &Workspace) -> Result<Option<[Profile; 2]>> {
        match motion {
            Motion::Wrapping(size) => Profile::of_torus(self.occupied(), size, workspace),
            Motion::Fixed | Motion::Straight => Ok(None),
        }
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
        let _released = other.pager().scan(start..start + piece.len());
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
