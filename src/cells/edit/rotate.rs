//! Turning cells in any layout.
//!
//! Packed rows are turned a *square* of up to 512×512 cells at a time, which is a whole cache line
//! of each row both before and after. Each thread fills one band of the new rows after another, and
//! a band of a working file is small enough to stay in memory until it is complete.

use rayon::prelude::*;

use crate::cells::tree::Editor;
use crate::cells::{Board, Canvas, Cells, Layout, Workspace};
use crate::error::{Error, Result};
use crate::geometry::{Block, Rect, Shape, Turn, bits};
use crate::system::Pager;

/// The most blocks along the side of a square.
const SQUARE_BLOCKS: usize = 8;
const SQUARE_SIDE: u64 = 64 * SQUARE_BLOCKS as u64;

impl Cells {
    /// A board is turned as a whole. A pattern keeps the top left corner of its bounding box.
    pub fn turned(&self, turn: Turn, workspace: &Workspace) -> Result<Self> {
        let frame = self.matrix();
        self.map_planes(workspace, |plane, share| plane.turned_within(frame, turn, share))
    }

    fn turned_within(&self, frame: Rect, turn: Turn, workspace: &Workspace) -> Result<Self> {
        let shape = self.shape().map(|shape| turn.shape(shape)).transpose()?;
        if let Some((board, shape)) = self.as_board().zip(shape) {
            return turn_board(board, turn, shape, workspace).map(Self::new);
        }
        if !Rect::EVERYWHERE.contains(turn.frame(frame)) {
            return Err(Error::invalid(
                "the turned pattern would reach 2^62 cells from the origin",
            ));
        }
        if let Some(tree) = self.as_tree() {
            let mut editor = Editor::new(workspace);
            let root = editor.import_turned(tree, turn)?;
            let live = editor.bounding_box(root).unwrap_or(frame);
            let root = editor.moved(root, (frame.x - live.x, frame.y - live.y))?;
            return Ok(Self::new(editor.finish(root)));
        }
        let mut canvas = Canvas::new(shape, workspace)?;
        self.live_blocks(|x, y, block| {
            let mut block = *block;
            turn.block(&mut block);
            let place = turn.rect(Rect::of_block(x, y), frame);
            canvas.or_rows(place.x, place.y, &block)
        })?;
        canvas.finish()
    }
}

fn turn_board(source: &Board, turn: Turn, shape: Shape, workspace: &Workspace) -> Result<Board> {
    let mut target = Board::empty(shape, workspace)?;
    let stride = shape.size.stride();
    let threads = rayon::current_num_threads() as u64;
    let resident_bytes = workspace.budget() / 2 / threads;
    let mut band_rows = shape.size.height().div_ceil(threads).next_multiple_of(SQUARE_SIDE);
    if target.is_in_file() {
        band_rows = band_rows.min(whole_blocks(resident_bytes / (8 * stride as u64)));
    }
    let (words, pager) = target.words_mut();
    let band_words = band_rows as usize * stride;
    words.par_chunks_mut(band_words).enumerate().for_each(|(index, words)| {
        let _released = pager.scan(index * band_words..index * band_words + words.len());
        let y = (index as u64 * band_rows) as i64;
        let rect = Rect { y, height: (words.len() / stride) as u64, ..shape.size.rect() };
        Band { source, turn, rect, words, pager, resident_bytes }.fill();
    });
    source.check()?;
    target.check()?;
    Ok(target)
}

/// Rounds `cells` down to whole blocks, and to at least one.
fn whole_blocks(cells: u64) -> u64 {
    (cells & !63).max(64)
}

/// Some whole rows of the turned board.
struct Band<'a> {
    source: &'a Board,
    turn: Turn,
    rect: Rect,
    words: &'a mut [u64],
    pager: Pager<'a>,
    /// How much of mapped files may be in memory for this band.
    resident_bytes: u64,
}

impl Band<'_> {
    fn fill(&mut self) {
        let board = self.source.size().rect();
        let stride = self.source.size().stride();
        let area = self.turn.inverse().rect(self.rect, self.turn.frame(board));
        let width = area.width.next_multiple_of(64).min(SQUARE_SIDE);
        let most_rows = whole_blocks(self.resident_bytes / (8 * stride as u64));
        let height = area.height.next_multiple_of(64).min(SQUARE_SIDE).min(most_rows);

        let mut blocks = vec![[0; 64]; SQUARE_BLOCKS * SQUARE_BLOCKS];
        let rows = area.y as usize * stride..area.bottom() as usize * stride;
        let mut scan = self.source.pager().scan(rows);
        let mut unreleased = 0;
        for y in (area.y..area.bottom()).step_by(height as usize) {
            scan.reach(y as usize * stride);
            for x in (area.x..area.right()).step_by(width as usize) {
                let square = Rect { x, y, width, height };
                self.read(square, &mut blocks);
                self.write(self.turn.rect(square, board), &blocks);
                // Even 64 rows of a very wide board are more than may be in memory.
                unreleased += width * height / 8;
                if unreleased > self.resident_bytes {
                    self.source.release_pages();
                    self.pager.release_all();
                    unreleased = 0;
                }
            }
        }
    }

    /// Sets `blocks` to those of the turned `square`, with [`SQUARE_BLOCKS`] to a row.
    fn read(&self, square: Rect, blocks: &mut [Block]) {
        let frame = Rect { x: 0, y: 0, width: square.width / 64, height: square.height / 64 };
        let columns = frame.width as usize;
        for block_row in 0..frame.height as i64 {
            let places: [usize; SQUARE_BLOCKS] = std::array::from_fn(|column| {
                let cell = Rect::of_cell((column % columns) as i64, block_row);
                let place = self.turn.rect(cell, frame);
                place.y as usize * SQUARE_BLOCKS + place.x as usize
            });
            let mut words = [0; SQUARE_BLOCKS];
            for (row, y) in (0..64).zip(square.y + 64 * block_row..) {
                self.source.copy_row(square.x, y, &mut words[..columns]);
                for (&place, &word) in places.iter().zip(&words[..columns]) {
                    blocks[place][row] = word;
                }
            }
            places[..columns].iter().for_each(|&place| self.turn.block(&mut blocks[place]));
        }
    }

    /// Writes the part of `blocks` that is in the band, when they cover `square`.
    fn write(&mut self, square: Rect, blocks: &[Block]) {
        let Some(part) = square.intersection(self.rect) else { return };
        let stride = self.rect.width.div_ceil(64) as usize;
        for y in part.y..part.bottom() {
            let row = (y - square.y) as usize;
            let side_by_side = &blocks[row / 64 * SQUARE_BLOCKS..][..SQUARE_BLOCKS];
            let words: [u64; SQUARE_BLOCKS] =
                std::array::from_fn(|column| side_by_side[column][row % 64]);
            let target = &mut self.words[(y - self.rect.y) as usize * stride..];
            let skipped = (part.x - square.x) as usize;
            bits::copy(target, part.x as usize, &words, skipped, part.width as usize);
        }
    }
}
