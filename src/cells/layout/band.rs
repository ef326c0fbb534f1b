//! One rank's band of the rows of a board that is spread over a cluster.

use std::ops::Range;

use super::{BlockVisitor, Layout, SpanVisitor};
use crate::cells::{Board, Cells, Workspace};
use crate::error::{Error, Remedy, Result, bytes};
use crate::geometry::{Rect, Shape, Size, Topology};
use crate::system::Ranks;

/// As a [`Layout`] it has the whole board's shape and coordinates, and other ranks' rows are dead.
pub(crate) struct Band {
    /// Of the whole board.
    pub shape: Shape,
    pub rows: Range<i64>,
    /// `None` if there are more ranks than rows, and this is one of the last.
    pub board: Option<Board>,
}

impl Band {
    /// How many of the ranks have rows. They are the first ones.
    pub fn holders(size: Size, ranks: &Ranks) -> usize {
        ranks.count().min(size.height() as usize)
    }

    /// The rows that this rank holds.
    pub fn own_rows(size: Size, ranks: &Ranks) -> Range<i64> {
        let holders = Self::holders(size, ranks);
        let boundary = |rank: usize| {
            (u128::from(size.height()) * rank.min(holders) as u128 / holders as u128) as i64
        };
        boundary(ranks.rank())..boundary(ranks.rank() + 1)
    }

    /// Dead cells. This can fail on one rank alone.
    pub fn empty(shape: Shape, workspace: &Workspace) -> Result<Self> {
        let rows = Self::own_rows(shape.size, &workspace.ranks);
        let Ok(size) = Size::new(shape.size.width(), rows.end.abs_diff(rows.start)) else {
            return Ok(Self { shape, rows, board: None });
        };
        if !workspace.holds(size) {
            let error = Error::too_large(format!(
                "a rank's band of {} must fit in three quarters of its memory budget of {}",
                bytes(size.bytes()),
                bytes(workspace.budget())
            ));
            return Err(error.with_remedy(Remedy::AddMachines).with_remedy(Remedy::RaiseMemory));
        }
        let board = Board::empty(own_shape(size, shape.topology), workspace)?;
        Ok(Self { shape, rows, board: Some(board) })
    }

    /// The index of its first word in the whole board.
    pub fn first_word(&self) -> usize {
        self.rows.start as usize * self.shape.size.stride()
    }

    /// The band's board and the row in it, if this rank has the whole board's row `y`.
    fn locate(&self, y: i64) -> Option<(&Board, i64)> {
        let board = self.board.as_ref().filter(|_| self.rows.contains(&y))?;
        Some((board, y - self.rows.start))
    }
}

/// A band's left and right edges are joined on a torus. Halos replace its top and bottom edges.
fn own_shape(size: Size, whole: Topology) -> Shape {
    let topology = if whole == Topology::Torus { Topology::Torus } else { Topology::Plane };
    Shape { size, topology }
}

impl Layout for Band {
    fn shape(&self) -> Option<Shape> {
        Some(self.shape)
    }

    fn population(&self) -> u128 {
        self.board.as_ref().map_or(0, Board::population)
    }

    fn bounding_box(&self) -> Option<Rect> {
        let own = self.board.as_ref()?.bounding_box()?;
        Some(Rect { y: own.y + self.rows.start, ..own })
    }

    fn fingerprint(&self) -> u64 {
        self.board.as_ref().map_or(0, |board| board.fingerprint_from_row(self.rows.start))
    }

    fn copy_row(&self, x: i64, y: i64, words: &mut [u64]) {
        match self.locate(y) {
            Some((board, y)) => board.copy_row(x, y, words),
            None => words.fill(0),
        }
    }

    fn copy_column(&self, x: i64, y: i64, words: &mut [u64]) {
        for (y, word) in (y..).zip(words) {
            self.copy_row(x, y, std::slice::from_mut(word));
        }
    }

    fn visit_spans(&self, visit: SpanVisitor<'_>) -> Result<()> {
        let Some(board) = &self.board else { return Ok(()) };
        board.visit_spans(&mut |x, y, words| visit(x, y + self.rows.start, words))
    }

    fn visit_blocks(&self, area: Rect, visit: BlockVisitor<'_>) -> Result<()> {
        let Some(board) = &self.board else { return Ok(()) };
        let own = Rect { y: self.rows.start, ..board.size().rect() };
        let mut block = [0; 64];
        for (x, y) in own.intersection(area).into_iter().flat_map(Rect::block_corners) {
            self.copy_column(x, y, &mut block);
            if block != [0; 64] {
                visit(x, y, &block)?;
            }
        }
        Ok(())
    }

    fn set(&mut self, x: i64, y: i64, alive: bool, workspace: &Workspace) -> Result<()> {
        match &mut self.board {
            Some(board) if self.rows.contains(&y) => {
                board.set(x, y - self.rows.start, alive, workspace)
            }
            _ => Ok(()),
        }
    }

    fn set_shape(&mut self, shape: Shape) {
        self.shape = shape;
        if let Some(board) = &mut self.board {
            board.set_shape(own_shape(board.size(), shape.topology));
        }
    }

    fn try_clone(&self, workspace: &Workspace) -> Result<Cells> {
        let board = self.board.as_ref().map(|board| board.duplicate(workspace)).transpose()?;
        Ok(Cells::new(Self { shape: self.shape, rows: self.rows.clone(), board }))
    }
}
