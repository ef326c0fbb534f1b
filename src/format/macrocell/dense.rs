//! Numbering the nodes of a large and dense pattern on all threads.
//!
//! Its cells are cut into pieces, each a rectangle of *squares*, which are nodes of one level. The first
//! pieces are numbered in turn, and their nodes include nearly all the common ones. Each later piece
//! shares nodes only with those and within itself.

use super::numbering::{Known, Numbering, in_file};
use super::rows::Rows;
use crate::cells::Cells;
use crate::error::Result;
use crate::format::pipeline::Pipeline;
use crate::geometry::Rect;
use crate::system::GRANULE;
use crate::universe::Universe;

const SQUARE_LEVEL: u32 = 7;
const SIDE: i64 = 1 << SQUARE_LEVEL;
const PIECE_SQUARES: i64 = 128;
/// About the most memory that a piece takes.
const PIECE_BYTES: usize = 5 << 20;
/// The level of the upright strips that are written one after another, so that the unfinished rows
/// of nodes stay short.
const STRIP_LEVEL: u32 = 18;
/// The first pieces end with this many nodes, or this many squares that have life.
const COMMON_NODES: u64 = 64_000;
const COMMON_SQUARES: usize = 4096;
/// With less life than one cell in this many, a pattern is not dense.
const SPARSEST: u128 = 1 << 13;

/// Whether `cells` with the bounding box `bounds` are written in this way.
pub(super) fn suits(cells: &Cells, bounds: Rect) -> bool {
    let area = u128::from(bounds.width) * u128::from(bounds.height);
    let is_large = area > (PIECE_SQUARES * SIDE * SIDE) as u128 || bounds.width > 1 << STRIP_LEVEL;
    is_large && cells.population() > area / SPARSEST
}

#[derive(Default)]
struct Piece<'a> {
    area: Rect,
    words: Vec<u64>,
    numbering: Numbering<'a>,
    /// The corner and the number of each square that has life.
    squares: Vec<(i64, i64, u64)>,
}

pub(super) fn write(universe: &Universe, bounds: Rect, rows: &mut Rows<'_>) -> Result<()> {
    let Universe { cells, workspace, .. } = universe;
    let is_wide = bounds.width > 1 << STRIP_LEVEL;
    if is_wide {
        rows.start_strips(STRIP_LEVEL);
    }
    let whole = rows.aligned(bounds, SQUARE_LEVEL);
    let strips = if is_wide { rows.aligned(bounds, STRIP_LEVEL) } else { whole };
    let strip_width = if is_wide { 1 << STRIP_LEVEL } else { whole.width as i64 };
    let strips = tiles(Rect { y: whole.y, height: whole.height, ..strips }, strip_width, i64::MAX);
    let mut areas = strips.filter_map(|strip| strip.intersection(whole)).flat_map(|strip| {
        let columns = PIECE_SQUARES.min(strip.width as i64 / SIDE);
        tiles(strip, columns * SIDE, PIECE_SQUARES / columns * SIDE)
    });
    let add = |rows: &mut Rows<'_>, piece: &Piece<'_>, before: u64| {
        for &(x, y, number) in &piece.squares {
            rows.add_node(SQUARE_LEVEL, x, y, in_file(number, before))?;
        }
        let share = |part: u64, whole: u64| part as f64 / whole as f64;
        let Rect { width, height, .. } = piece.area;
        workspace.reporter.advance(share(width, whole.width) * share(height, whole.height), 0)
    };

    let mut first = Piece::default();
    let mut live_squares = 0;
    while rows.listing.numbering.last < COMMON_NODES && live_squares < COMMON_SQUARES {
        let Some(area) = areas.next() else { break };
        first.area = area;
        std::mem::swap(&mut first.numbering, &mut rows.listing.numbering);
        first.number(cells, bounds);
        std::mem::swap(&mut first.numbering, &mut rows.listing.numbering);
        add(rows, &first, 0)?;
        live_squares += first.squares.len();
    }

    let common: Known = std::mem::take(&mut rows.listing.numbering.known);
    let mut drain = |piece: &mut Piece<'_>| {
        let before = rows.listing.add_piece(&mut piece.numbering.nodes)?;
        add(rows, piece, before)
    };
    let number = |piece: &mut Piece<'_>| piece.number(cells, bounds);
    let mut pipeline = Pipeline::new(PIECE_BYTES, workspace.budget(), number);
    for area in areas {
        let piece = pipeline.add(&mut drain)?;
        piece.area = area;
        piece.numbering.start_piece(&common);
    }
    pipeline.finish(drain)?;
    rows.end_strips()
}

/// Cuts an `area` into rectangles of at most this width and height, in reading order.
fn tiles(area: Rect, width: i64, height: i64) -> impl Iterator<Item = Rect> {
    (area.y..area.bottom()).step_by(height as usize).flat_map(move |y| {
        (area.x..area.right()).step_by(width as usize).map(move |x| Rect {
            x,
            y,
            width: width.min(area.right() - x) as u64,
            height: height.min(area.bottom() - y) as u64,
        })
    })
}

impl Piece<'_> {
    fn number(&mut self, cells: &Cells, bounds: Rect) {
        let area = self.area;
        let stride = area.width as usize / 64;
        self.words.resize(stride * area.height as usize, 0);
        // The rows of a very wide board each bring in pages of their own.
        let board_row = cells.shape().map_or(1, |shape| 8 * shape.size.stride());
        let rows_held = (2 * GRANULE).div_ceil(board_row) as i64;
        for (y, words) in (area.y..).zip(self.words.chunks_mut(stride)) {
            match (bounds.y..bounds.bottom()).contains(&y) {
                true => cells.copy_row(area.x, y, words),
                false => words.fill(0),
            }
            if y % rows_held == 0 {
                cells.release_pages();
            }
        }
        self.squares.clear();
        for Rect { x, y, .. } in tiles(area, SIDE, SIDE) {
            let corner = (y - area.y) as usize * stride + (x - area.x) as usize / 64;
            let quarters = [0, 1, 64 * stride, 64 * stride + 1].map(|start| {
                let column = &self.words[corner + start..];
                let block: [_; 64] = std::array::from_fn(|row| column[row * stride]);
                self.numbering.square(SQUARE_LEVEL - 1, &block, 0)
            });
            let number = self.numbering.branch(SQUARE_LEVEL, quarters);
            self.squares.extend((number != 0).then_some((x, y, number)));
        }
    }
}
