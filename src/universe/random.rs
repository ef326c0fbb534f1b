//! Universes of random cells.

use super::Universe;
use crate::cells::{Cells, Soup, SparseBlocks, Workspace};
use crate::error::{Error, ErrorKind, Remedy, Result, bytes};
use crate::geometry::{Size, Topology};
use crate::system::Activity;

impl Universe {
    /// A board under B3/S23 on which each cell is alive with probability `density`. One seed gives
    /// one soup, on every machine and in every release.
    pub fn random(size: Size, topology: Topology, density: f64, seed: u64) -> Result<Self> {
        let mut soup = Self::empty(size, topology)?;
        soup.randomize(density, seed)?;
        Ok(soup)
    }

    /// The soup that [`random`](Self::random) makes, around the origin of the unbounded plane. It
    /// must fit in half of the budget of `workspace`.
    ///
    /// ```
    /// use lifegrid::{Universe, Workspace};
    ///
    /// let soup = Universe::random_unbounded("3x1".parse()?, 1.0, 7, &Workspace::new())?;
    /// assert_eq!(soup.to_cells()?, [(-1, 0), (0, 0), (1, 0)]);
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn random_unbounded(
        size: Size,
        density: f64,
        seed: u64,
        workspace: &Workspace,
    ) -> Result<Self> {
        workspace.ranks.refuse("the unbounded plane")?;
        let room = workspace.budget() / 2;
        let too_large = || {
            let room = bytes(room);
            Error::too_large(format!(
                "on the unbounded plane the soup needs more than {room}, half of the memory budget"
            ))
            .with_remedy(Remedy::RaiseMemory)
            .with_remedy(Remedy::KeepOnBoard)
        };
        // A soup that is far too large is refused before it is made.
        let blocks = size.area() / 4096.0 * (1.0 - (1.0 - density).powi(4096));
        if blocks * SparseBlocks::BLOCK_BYTES as f64 > 1.5 * room as f64 {
            return Err(too_large());
        }
        let mut soup = Self::empty_in(size, Topology::Plane, workspace)?;
        soup.randomize(density, seed)?;
        let is_too_large = |error: &Error| error.kind() == ErrorKind::TooLarge;
        soup.to_unbounded().map_err(|error| if is_too_large(&error) { too_large() } else { error })
    }

    /// Replaces the board's cells by the soup that [`random`](Self::random) makes.
    ///
    /// ```
    /// use lifegrid::{Topology, Universe, Workspace};
    ///
    /// let size = "300x200".parse()?;
    /// let workspace = Workspace::new().memory(64 << 20);
    /// let mut soup = Universe::empty_in(size, Topology::Torus, &workspace)?;
    /// soup.randomize(0.3, 7)?;
    /// assert_eq!(soup, Universe::random(size, Topology::Torus, 0.3, 7)?);
    /// # Ok::<(), lifegrid::Error>(())
    /// ```
    pub fn randomize(&mut self, density: f64, seed: u64) -> Result<()> {
        let soup = Soup::new(density, seed)?;
        if self.cells.states() > 2 {
            let shape = self.shape().ok_or_else(|| Topology::Plane.needs_size())?;
            self.cells = Self::empty_in(shape.size, shape.topology, &self.workspace)?.cells;
        }
        if let Cells::Band(band) = &mut self.cells {
            let first = band.first_word();
            if let Some(board) = &mut band.board {
                board.fill_in_parallel(|start, words| soup.fill(first + start, words));
            }
            return Ok(());
        }
        let share = self.workspace.for_planes(self.rule.states());
        let reporter = &self.workspace.reporter;
        reporter.during(Activity::Randomizing, || {
            let board = self.cells.pack(&share)?;
            board.make_writable(&share)?;
            let whole = board.words().len() as f64;
            board.fill_in_parallel(|start, words| {
                if reporter.advance(words.len() as f64 / whole, 0).is_ok() {
                    soup.fill(start, words);
                }
            });
            reporter.check()
        })
    }
}
