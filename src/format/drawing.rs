//! Placing a pattern on its board, or on the unbounded plane, as Golly does.

use super::Loader;
use crate::board::{Canvas, Rect, Shape};
use crate::error::{Error, Result};
use crate::notes::Notes;
use crate::rule::Rule;
use crate::universe::Universe;

/// What a pattern file says besides its cells.
#[derive(Default)]
pub(super) struct Heading {
    /// The rule and the board, with the loader's overrides applied. `None` if the file has none.
    pub world: Option<(Rule, Option<Shape>)>,
    /// Golly's coordinates of the pattern's (0, 0).
    pub position: Option<(i64, i64)>,
    /// The pattern's width and height, if they are known before its cells.
    pub extent: Option<(u64, u64)>,
    pub generation: u64,
    pub notes: Notes,
    pub warnings: Vec<String>,
}

/// A pattern whose cells are being read. Coordinates are the file's own.
pub(super) struct Drawing<'a> {
    loader: &'a Loader,
    pub heading: Heading,
    rule: Rule,
    canvas: Canvas,
    offset: (i64, i64),
    /// The board on which to centre the pattern once its size is known.
    destination: Option<Shape>,
}

impl<'a> Drawing<'a> {
    pub fn new(loader: &'a Loader, mut heading: Heading) -> Result<Self> {
        let (rule, shape) = heading.world.take().map_or_else(|| loader.world(""), Ok)?;
        let (offset, destination) = match (shape, heading.position, heading.extent) {
            (None, position, _) => (position.unwrap_or_default(), None),
            (Some(shape), Some((x, y)), _) => {
                let board = shape.size.centred();
                ((x.saturating_sub(board.x), y.saturating_sub(board.y)), None)
            }
            (Some(shape), None, Some(extent)) => (centring(shape, extent), None),
            (Some(shape), None, None) => ((0, 0), Some(shape)),
        };
        let canvas = Canvas::new(shape.filter(|_| destination.is_none()), &loader.workspace)?;
        Ok(Self { loader, heading, rule, canvas, offset, destination })
    }

    #[inline]
    pub fn or_word(&mut self, x: i64, y: i64, word: u64) -> Result<()> {
        self.canvas.or_word(x.saturating_add(self.offset.0), y.saturating_add(self.offset.1), word)
    }

    pub fn or_rows(&mut self, x: i64, y: i64, words: &[u64]) -> Result<()> {
        self.canvas.or_rows(x.saturating_add(self.offset.0), y.saturating_add(self.offset.1), words)
    }

    pub fn or_run(&mut self, x: i64, y: i64, length: u64) -> Result<()> {
        self.canvas.or_run(x.saturating_add(self.offset.0), y.saturating_add(self.offset.1), length)
    }

    /// Checks at once that cells spanning `extent`, in about `blocks` blocks, can all be drawn.
    pub fn expect(&mut self, extent: Rect, blocks: u64) -> Result<bool> {
        let (x, y) =
            (extent.x.saturating_add(self.offset.0), extent.y.saturating_add(self.offset.1));
        let fits = self.canvas.admits(Rect { x, y, ..extent });
        self.canvas.make_room(if fits { blocks } else { 0 }).map(|()| fits)
    }

    pub fn finish(self) -> Result<Universe> {
        let Heading { extent, generation, notes, warnings, .. } = self.heading;
        let (workspace, mut cells) = (&self.loader.workspace, self.canvas.finish()?);
        if let Some(shape) = self.destination {
            let drawn = cells.bounding_box().unwrap_or_default();
            let extent = extent.unwrap_or((drawn.right() as u64, drawn.bottom() as u64));
            cells = cells.moved(centring(shape, extent), Some(shape), workspace)?;
        }
        Ok(Universe {
            rule: self.rule,
            generation,
            notes,
            warnings,
            ..Universe::new(cells, workspace)
        })
    }
}

fn centring(shape: Shape, (width, height): (u64, u64)) -> (i64, i64) {
    let start = |board: u64, pattern: u64| (board / 2) as i64 - (pattern / 2) as i64;
    (start(shape.size.width(), width), start(shape.size.height(), height))
}

/// A generation count, which Golly may write with commas.
pub(super) fn generation(text: &str) -> Result<u64> {
    let cause =
        || format!("the generation {} is not a whole number below 2^64", crate::error::quote(text));
    text.trim().replace(',', "").parse().map_err(|_| Error::invalid(cause()))
}
