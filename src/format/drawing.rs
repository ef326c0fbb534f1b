//! Drawing a pattern's cells, in its file's own coordinates, where the loader has placed it.

use super::codec::{Contents, Facts, Source};
use super::placement::Placement;
use crate::cells::Canvas;
use crate::error::{Error, Result, quote};
use crate::geometry::Rect;

pub(super) struct Drawing {
    /// Comments and warnings can still be added.
    pub facts: Facts,
    canvas: Canvas,
    pub placement: Placement,
}

impl Drawing {
    /// `facts` has all that the file states before its cells.
    pub fn new(source: &Source<'_>, facts: Facts) -> Result<Self> {
        let placement = (source.place)(&facts)?;
        Ok(Self { facts, canvas: Canvas::new(placement.shape, source.workspace)?, placement })
    }

    #[inline]
    fn placed(&self, x: i64, y: i64) -> (i64, i64) {
        let offset = self.placement.offset;
        (x.saturating_add(offset.0), y.saturating_add(offset.1))
    }

    #[inline]
    pub fn or_word(&mut self, x: i64, y: i64, word: u64) -> Result<()> {
        let (x, y) = self.placed(x, y);
        self.canvas.or_word(x, y, word)
    }

    #[inline]
    pub fn or_words(&mut self, x: i64, y: i64, words: &[u64]) -> Result<()> {
        let (x, y) = self.placed(x, y);
        self.canvas.or_words(x, y, words)
    }

    pub fn or_rows(&mut self, x: i64, y: i64, words: &[u64]) -> Result<()> {
        let (x, y) = self.placed(x, y);
        self.canvas.or_rows(x, y, words)
    }

    pub fn or_run(&mut self, x: i64, y: i64, length: u64) -> Result<()> {
        let (x, y) = self.placed(x, y);
        self.canvas.or_run(x, y, length)
    }

    /// Makes room for cells that span `extent` in about `blocks` blocks, and says whether they are
    /// all on the board. If not, there is no need to draw them: [`finish`](Self::finish) fails.
    pub fn make_room(&mut self, extent: Rect, blocks: u64) -> Result<bool> {
        let (x, y) = self.placed(extent.x, extent.y);
        let fits = self.canvas.admits(Rect { x, y, ..extent });
        if fits {
            self.canvas.make_room(blocks)?;
        }
        Ok(fits)
    }

    pub fn finish(self) -> Result<Contents> {
        if let Some(pattern) = self.canvas.overflow() {
            self.placement.check(pattern)?;
        }
        Ok(Contents { cells: self.canvas.finish()?, facts: self.facts })
    }
}

/// A generation count, which Golly may write with commas.
pub(super) fn generation(text: &str) -> Result<u64> {
    text.trim().replace(',', "").parse().map_err(|_| {
        Error::invalid(format!("the generation {} is not a whole number below 2^64", quote(text)))
    })
}
