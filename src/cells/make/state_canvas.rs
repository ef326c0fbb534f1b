//! Drawing cells of any states, on a [`Canvas`] for each plane.

use super::canvas::Canvas;
use crate::cells::{Cells, Workspace, no_such_state, pack_states, plane_count};
use crate::error::Result;
use crate::geometry::{Rect, Shape};

/// Short runs are gathered into this many states, which are then drawn together.
const GATHERED: usize = 4096;

/// No cell may be drawn twice.
pub(crate) struct StateCanvas {
    canvases: Vec<Canvas>,
    states: u16,
    /// The states that wait to be drawn, and the place of the first.
    gathered: Vec<u8>,
    start: (i64, i64),
}

impl StateCanvas {
    pub fn new(shape: Option<Shape>, states: u16, workspace: &Workspace) -> Result<Self> {
        let workspace = workspace.for_planes(states);
        let canvases = (0..plane_count(states)).map(|_| Canvas::new(shape, &workspace));
        let canvases = canvases.collect::<Result<_>>()?;
        Ok(Self { canvases, states, gathered: Vec::new(), start: (0, 0) })
    }

    /// Draws `states` side by side, from (`x`, `y`) on.
    pub fn draw(&mut self, x: i64, y: i64, states: &[u8]) -> Result<()> {
        self.check(states.iter().copied().max().unwrap_or(0))?;
        for (done, part) in (0..).step_by(GATHERED).zip(states.chunks(GATHERED)) {
            let mut rows = [[0; GATHERED / 64]; 9];
            for (index, states) in part.chunks(64).enumerate() {
                let words = pack_states(states, self.canvases.len());
                rows.iter_mut().zip(words).for_each(|(row, word)| row[index] = word);
            }
            for (canvas, row) in self.canvases.iter_mut().zip(&rows) {
                canvas.or_words(x.saturating_add(done), y, &row[..part.len().div_ceil(64)])?;
            }
        }
        Ok(())
    }

    /// Draws `length` cells of one `state`, from (`x`, `y`) on.
    #[inline]
    pub fn draw_run(&mut self, x: i64, y: i64, length: u64, state: u8) -> Result<()> {
        self.check(state)?;
        if state == 0 {
            return Ok(());
        }
        if length > 64 {
            let planes = 1 | u16::from(state - 1) << 1;
            let canvases = self.canvases.iter_mut().enumerate();
            let mut own = canvases.filter(|(plane, _)| planes >> plane & 1 == 1);
            return own.try_for_each(|(_, canvas)| canvas.or_run(x, y, length));
        }
        let near = self.gathered.len() as i64..(self.gathered.len() + 256).min(GATHERED) as i64;
        if y != self.start.1 || !near.contains(&x.saturating_sub(self.start.0)) {
            self.flush()?;
            self.start = (x, y);
        }
        let offset = x.abs_diff(self.start.0) as usize;
        self.gathered.resize(offset, 0);
        self.gathered.resize(offset + length as usize, state);
        Ok(())
    }

    fn check(&self, state: u8) -> Result<()> {
        if u16::from(state) < self.states { Ok(()) } else { Err(no_such_state(state, self.states)) }
    }

    fn flush(&mut self) -> Result<()> {
        let mut gathered = std::mem::take(&mut self.gathered);
        self.draw(self.start.0, self.start.1, &gathered)?;
        gathered.clear();
        self.gathered = gathered;
        Ok(())
    }

    /// See [`Canvas::overflow`].
    pub fn overflow(&mut self) -> Result<Option<Rect>> {
        self.flush().map(|()| self.canvases[0].overflow())
    }

    pub fn finish(mut self) -> Result<Cells> {
        self.flush()?;
        let planes = self.canvases.into_iter().map(Canvas::finish);
        Ok(Cells::from_planes(planes.collect::<Result<_>>()?, self.states))
    }
}
