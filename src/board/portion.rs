//! One rank's band of a board that is spread over several.

use std::ops::Range;

use super::cells::fingerprint_rows;
use super::{Board, Shape, Size, Topology, Workspace};
use crate::error::{Error, Result, bytes};

pub(crate) struct Portion {
    /// Of the whole board.
    pub shape: Shape,
    pub rows: Range<u64>,
    /// `None` if there are more ranks than rows, and this is one of the last.
    pub board: Option<Board>,
}

impl Portion {
    /// Dead cells for rank `rank` of `ranks`.
    pub fn empty(shape: Shape, rank: usize, ranks: usize, workspace: &Workspace) -> Result<Self> {
        let height = shape.size.height();
        let holders = height.min(ranks as u64);
        let boundary = |rank: usize| {
            (u128::from(height) * u128::from(holders.min(rank as u64)) / u128::from(holders)) as u64
        };
        let rows = boundary(rank)..boundary(rank + 1);
        let size = Size::new(shape.size.width(), rows.end - rows.start).ok();
        if let Some(size) = size.filter(|&size| !workspace.holds(size)) {
            let (band, budget) = (bytes(size.bytes()), bytes(workspace.budget()));
            return Err(Error::too_large(format!(
                "a rank's band of {band} must fit in three quarters of its memory budget of {budget}; use more machines, or raise --memory"
            )));
        }
        let topology =
            if shape.topology == Topology::Torus { Topology::Torus } else { Topology::Plane };
        let board =
            size.map(|size| Board::empty(Shape { size, topology }, workspace)).transpose()?;
        Ok(Self { shape, rows, board })
    }

    /// The index of its first word in the whole board.
    pub fn first_word(&self) -> usize {
        self.rows.start as usize * self.shape.size.stride()
    }

    pub fn population(&self) -> u64 {
        self.board.as_ref().map_or(0, Board::population)
    }

    /// Its term of the whole board's fingerprint.
    pub fn fingerprint(&self) -> u64 {
        let of_piece = |start, words: &[u64]| {
            fingerprint_rows(self.shape.size, self.first_word() + start, words)
        };
        self.board.as_ref().map_or(0, |board| board.summarise(of_piece, u64::wrapping_add))
    }
}
