//! Cells of more than two states, as bit planes.
//!
//! The first plane has the cells that are not dead. The others have each one's *age*, which is its
//! state less one, from the lowest bit up. So a live cell is in the first plane alone, and cells of two
//! states are the same with and without further planes.

use super::{BlockVisitor, Layout, SpanVisitor};
use crate::cells::{Cells, Workspace};
use crate::error::{Error, Result};
use crate::geometry::{Rect, Shape};

/// As a [`Layout`] it counts and copies the cells that are not dead. It refuses visits, so that code
/// which knows only two states drops none.
pub(crate) struct Planes {
    /// There are [`plane_count`] of them, each in a layout of two states that is no tree.
    pub(in crate::cells) planes: Vec<Cells>,
    /// No cell's state is this high.
    pub(in crate::cells) states: u16,
}

/// The planes that hold so many `states`.
pub(crate) fn plane_count(states: u16) -> usize {
    1 + (u16::BITS - (states - 2).leading_zeros()) as usize
}

impl Planes {
    /// Joins a `hash` of each plane, which is 0 for an empty one.
    pub(in crate::cells) fn combine(hashes: impl Iterator<Item = u64>) -> u64 {
        let weighted = hashes.zip((1..).step_by(2)).map(|(hash, odd)| hash.wrapping_mul(odd));
        weighted.fold(0, u64::wrapping_add)
    }

    pub(in crate::cells) fn refusal(&self) -> Error {
        Error::unsupported(format!("this needs cells of two states, and they have {}", self.states))
    }
}

impl Layout for Planes {
    fn shape(&self) -> Option<Shape> {
        self.planes[0].shape()
    }

    fn population(&self) -> u128 {
        self.planes[0].population()
    }

    fn bounding_box(&self) -> Option<Rect> {
        self.planes[0].bounding_box()
    }

    fn fingerprint(&self) -> u64 {
        Self::combine(self.planes.iter().map(Cells::fingerprint))
    }

    fn sparse_blocks(&self) -> Option<u64> {
        self.planes[0].sparse_blocks()
    }

    fn sample_blocks(&self, count: u64) -> Vec<(i64, i64)> {
        self.planes[0].sample_blocks(count)
    }

    fn copy_row(&self, x: i64, y: i64, words: &mut [u64]) {
        self.planes[0].copy_row(x, y, words);
    }

    fn copy_column(&self, x: i64, y: i64, words: &mut [u64]) {
        self.planes[0].copy_column(x, y, words);
    }

    fn visit_spans(&self, _: SpanVisitor<'_>) -> Result<()> {
        Err(self.refusal())
    }

    fn visit_blocks(&self, _: Rect, _: BlockVisitor<'_>) -> Result<()> {
        Err(self.refusal())
    }

    fn release_pages(&self) {
        self.planes.iter().for_each(Cells::release_pages);
    }

    fn check(&self) -> Result<()> {
        self.planes.iter().try_for_each(Cells::check)
    }

    fn set(&mut self, x: i64, y: i64, alive: bool, workspace: &Workspace) -> Result<()> {
        let workspace = workspace.for_planes(self.states);
        self.planes[1..].iter_mut().try_for_each(|ages| ages.set(x, y, false, &workspace))?;
        self.planes[0].set(x, y, alive, &workspace)
    }

    fn set_shape(&mut self, shape: Shape) {
        self.planes.iter_mut().for_each(|plane| plane.set_shape(shape));
    }

    fn try_clone(&self, workspace: &Workspace) -> Result<Cells> {
        let workspace = workspace.for_planes(self.states);
        let planes = self.planes.iter().map(|plane| plane.try_clone(&workspace));
        Ok(Cells::from_planes(planes.collect::<Result<_>>()?, self.states))
    }
}
