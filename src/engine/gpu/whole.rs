//! A whole board in one slab.

use std::ops::Range;
use std::sync::Arc;

use super::program::Program;
use super::slab::{JOINED_GENERATIONS, MOST_ROWS, Slab};
use crate::cells::{Board, Layout, Workspace};
use crate::error::Result;
use crate::geometry::{Shape, Topology};
use crate::kernel::ptx::Tally;

/// The most generations that one step can count.
pub(super) const MOST_TALLIES: u64 = 4096;

pub(super) struct WholeBoard {
    slab: Slab,
    shape: Shape,
    /// The generations for which the halos and margins of a torus are still good.
    joined_for: u64,
}

/// The rows of the slab that have the board. A halo of `start` rows is on both sides of them.
fn own_rows(shape: Shape) -> Range<u64> {
    let halo = if shape.topology == Topology::Torus { JOINED_GENERATIONS } else { 1 };
    halo..halo + shape.size.height()
}

fn all_rows(shape: Shape) -> u64 {
    own_rows(shape).end + own_rows(shape).start
}

impl WholeBoard {
    /// Whether it needs at most so many `bytes` of the device's memory.
    pub fn fits(program: &Program, shape: Shape, bytes: u64) -> bool {
        let rows = all_rows(shape);
        rows <= MOST_ROWS && Slab::bytes(program, shape.size.width(), rows, MOST_TALLIES) <= bytes
    }

    pub fn new(program: &Arc<Program>, shape: Shape) -> Result<Self> {
        let slab = Slab::new(program, shape.size.width(), all_rows(shape), MOST_TALLIES)?;
        Ok(Self { slab, shape, joined_for: 0 })
    }

    pub fn load(&mut self, board: &Board) -> Result<()> {
        let rows = own_rows(self.shape);
        self.slab.start(all_rows(self.shape), rows.start as i64..rows.end as i64)?;
        let (stream, packed) = self.slab.packed();
        board.scan(|start, words| stream.write(words, packed, 8 * start as u64))?;
        self.joined_for = if self.shape.topology == Topology::Torus { 0 } else { u64::MAX };
        self.slab.weave(rows)
    }

    pub fn download(&mut self, workspace: &Workspace) -> Result<Board> {
        let mut board = Board::empty(self.shape, workspace)?;
        self.slab.unweave(own_rows(self.shape))?;
        let (stream, packed) = self.slab.packed();
        board.fill(|start, words| stream.read(words, packed, 8 * start as u64))?;
        board.check().map(|()| board)
    }

    /// Steps, and returns the tally of the last generation. If there are `counts`, the population of
    /// each is pushed onto them, and there must be a tally for each.
    pub fn step(&mut self, generations: u64, counts: Option<&mut Vec<u64>>) -> Result<Tally> {
        let rows = own_rows(self.shape);
        let tallied = if counts.is_some() { generations } else { 1 };
        self.slab.clear_tallies(tallied)?;
        let mut done = 0;
        while done < generations {
            if self.joined_for == 0 {
                self.join()?;
            }
            let stretch = self.joined_for.min(generations - done);
            self.slab.step(stretch, counts.is_some().then(|| (rows.clone(), done)))?;
            self.joined_for -= stretch;
            done += stretch;
        }
        if counts.is_none() {
            self.slab.tally(rows, 0)?;
        }
        let tallies = self.slab.read_tallies(tallied)?;
        if let Some(counts) = counts {
            counts.extend(tallies.iter().map(|tally| tally.population));
        }
        Ok(tallies[tallies.len() - 1])
    }

    /// Fills the margins and halos of a torus. On a low one, the halos repeat the board many times.
    fn join(&mut self) -> Result<()> {
        self.slab.join_sides()?;
        let height = self.shape.size.height();
        let mut good = own_rows(self.shape);
        while good.start > 0 {
            let period = (good.end - good.start) / height * height;
            let count = period.min(good.start);
            self.slab.copy_rows(good.start - count + period, good.start - count, count)?;
            self.slab.copy_rows(good.end - period, good.end, count)?;
            good = good.start - count..good.end + count;
        }
        self.joined_for = JOINED_GENERATIONS;
        Ok(())
    }
}
