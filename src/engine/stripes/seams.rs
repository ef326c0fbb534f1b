//! The edges of twisted and shifted boards.
//!
//! A deep halo is wrong on them: across a twist an asymmetric rule would run mirrored, and the
//! corners of a sphere are not flat. So a pass steps such a board as a plane, which spoils only the
//! cells within its depth of an edge, and those are replaced from the *seams*: four borders, twice as
//! thick, that step one generation at a time and trade edge cells in between.
//!
//! The left and right borders are kept transposed, so that all four have long rows.

use std::ops::Range;

use super::Passes;
use super::constraints::Constraints;
use crate::cells::{Board, Workspace};
use crate::engine::Context;
use crate::error::Result;
use crate::geometry::{Rect, Shape, Size, bits};
use crate::kernel::Count;

/// The seams' work grows with the depth, while the rest of a pass gets little cheaper past this.
const DEEPEST: usize = 32;
/// What a border's single generations cost besides the rule, for each row and each vector.
const BORDER_ROW_COST: f64 = 4.0;
const BORDER_VECTOR_COST: f64 = 3.0;

pub(super) struct Seams {
    /// Top, bottom, left and right.
    borders: Vec<Border>,
    edge_copies: Vec<EdgeCopy>,
}

struct Border {
    transposed: bool,
    /// The rows of the board that it holds, or the columns if it is transposed.
    lines: Range<usize>,
    /// Those lines, in a frame one cell thick. Where the frame is off the board, an [`EdgeCopy`]
    /// fills it in.
    cells: Board,
    /// Likewise those that were born in the last generation, if they are counted.
    births: Vec<u64>,
    passes: Passes,
    context: Context,
}

/// A run of up to 64 edge cells that is copied into a border's frame before each generation.
/// `from` and `to` are each the index of a border and the position of a bit in its cells.
struct EdgeCopy {
    from: (usize, usize),
    to: (usize, usize),
    count: usize,
    /// Whether the cells are read leftward from `from`.
    reversed: bool,
}

impl Seams {
    /// The deepest pass whose seams fit in `memory`, or 1 if none does, and the bytes of those seams. A
    /// flat board has no seams, and so no limit.
    pub fn limit(shape: Shape, memory: u64) -> (usize, u64) {
        if shape.topology.is_flat() {
            return (usize::MAX, 0);
        }
        // Edge copies and rings together take about as much as 24 more lines.
        let bytes =
            |depth: usize| (shape.size.width() + shape.size.height()) / 4 * (2 * depth as u64 + 24);
        let depth = (1..=DEEPEST).rfind(|&depth| bytes(depth) <= memory).unwrap_or(1);
        (depth, bytes(depth))
    }

    /// The time that the seams add to a generation, in vectors.
    pub fn cost(shape: Shape, depth: usize, limits: &Constraints) -> f64 {
        if shape.topology.is_flat() {
            return 0.0;
        }
        let row = |length: u64| length.div_ceil(64 * limits.backend.words() as u64) as f64;
        let rows = row(shape.size.width()) + row(shape.size.height()) + 2.0 * BORDER_ROW_COST;
        4.0 * depth as f64 * rows * (limits.rule_cost + BORDER_VECTOR_COST)
    }

    pub fn new(shape: Shape, depth: usize, context: &Context) -> Result<Self> {
        let width = shape.size.width() as usize;
        let height = shape.size.height() as usize;
        let mut borders = Vec::new();
        for (transposed, length, breadth) in [(false, width, height), (true, height, width)] {
            let rule = if transposed { context.rule.transposed() } else { context.rule.clone() };
            // The caller has set the memory aside, and reports progress for the board as a whole.
            let context = Context::new(rule, context.backend, Workspace::new().memory(u64::MAX));
            let thickness = breadth.min(2 * depth);
            for lines in [0..thickness, breadth - thickness..breadth] {
                let framed = Size::new(length as u64 + 2, thickness as u64 + 2)?;
                let cells = Board::empty(Shape::plane(framed), &context.workspace)?;
                let passes = Passes::new(&cells, 1, &context)?;
                borders.push(Border {
                    transposed,
                    lines,
                    cells,
                    births: Vec::new(),
                    passes,
                    context: context.clone(),
                });
            }
        }
        let mut seams = Self { borders, edge_copies: Vec::new() };
        for border in 0..4 {
            seams.add_edge_copies(border, shape);
        }
        Ok(seams)
    }

    /// Connects each cell of a border's frame that is off the board to the edge cell it stands for.
    fn add_edge_copies(&mut self, index: usize, shape: Shape) {
        let width = shape.size.width() as i64;
        let height = shape.size.height() as i64;
        let border = &self.borders[index];
        let (length, breadth) = if border.transposed { (height, width) } else { (width, height) };
        for line in border.lines.start as i64 - 1..=border.lines.end as i64 {
            // A line on the board is off it only at its two ends.
            let step = if (0..breadth).contains(&line) { length as usize + 1 } else { 1 };
            for along in (-1..=length).step_by(step) {
                let (x, y) = if border.transposed { (line, along) } else { (along, line) };
                let Some(source) = shape.resolve(x, y) else { continue };
                let edges = [source.1 == 0, source.1 == height - 1, source.0 == 0];
                let owner = edges.iter().position(|&on_it| on_it).unwrap_or(3);
                let from = (owner, self.borders[owner].bit(source));
                let to = (index, border.bit((x, y)));
                let extended =
                    self.edge_copies.last_mut().is_some_and(|copy| copy.extend(from, to));
                if !extended {
                    self.edge_copies.push(EdgeCopy { from, to, count: 1, reversed: false });
                }
            }
        }
    }

    /// The part of a board that a pass of `depth` does not spoil.
    pub fn interior(size: Size, depth: usize) -> Rect {
        let inner = |length: u64| {
            ((depth as u64).min(length) as i64, length.saturating_sub(2 * depth as u64))
        };
        let (x, width) = inner(size.width());
        let (y, height) = inner(size.height());
        Rect { x, y, width, height }
    }

    /// The cells outside the interior that are set in some `words` of each border.
    fn count(&self, size: Size, depth: usize, words: fn(&Border) -> &[u64]) -> u64 {
        let inner = Self::interior(size, depth);
        let whole = size.rect();
        let parts = [
            (0..inner.y, 0..whole.right()),
            (inner.bottom()..whole.bottom(), 0..whole.right()),
            (0..inner.x, inner.y..inner.bottom()),
            (inner.right()..whole.right(), inner.y..inner.bottom()),
        ];
        let mut population = 0;
        for (border, (lines, along)) in self.borders.iter().zip(parts) {
            for line in lines {
                let corner =
                    if border.transposed { (line, along.start) } else { (along.start, line) };
                let first = border.bit(corner);
                population += bits::count(words(border), first, (along.end - along.start) as usize);
            }
        }
        population
    }

    /// Copies the edges of `board` and steps them `depth` generations. Their count after each is
    /// added to `counts`, unless that is empty.
    pub fn step_from(
        &mut self,
        board: &Board,
        depth: usize,
        counts: &mut [Count],
        with_births: bool,
    ) -> Result<()> {
        for border in &mut self.borders {
            border.copy_from(board);
            border.context.kernel().expect(border.cells.size().area() * depth as f64);
        }
        let with_births = with_births && !counts.is_empty();
        for generation in 0..depth {
            for &EdgeCopy { from, to, count, reversed } in &self.edge_copies {
                let source = self.borders[from.0].cells.words();
                let word = if reversed {
                    bits::word_at(source, from.1 + 1 - count).reverse_bits() >> (64 - count)
                } else {
                    bits::word_at(source, from.1)
                };
                bits::copy(self.borders[to.0].cells.words_mut().0, to.1, &[word], 0, count);
            }
            for border in &mut self.borders {
                if with_births {
                    border.cells.words().clone_into(&mut border.births);
                }
                border.passes.advance(&mut border.cells, 1, None, &border.context)?;
                bits::keep_births(&mut border.births, border.cells.words());
            }
            if let Some(total) = counts.get_mut(generation) {
                let count = |words| self.count(board.size(), depth, words);
                let births = if with_births { count(|it| &it.births) } else { 0 };
                *total += Count::new(count(|it| it.cells.words()), births);
            }
        }
        Ok(())
    }

    /// Replaces the cells that a pass of `depth` has spoiled.
    pub fn patch(&self, board: &mut Board, depth: usize) {
        for (index, border) in self.borders.iter().enumerate() {
            let Range { start, end } = border.lines;
            let count = depth.min(end - start);
            let outermost = if index % 2 == 0 { start..start + count } else { end - count..end };
            border.copy_to(board, outermost);
        }
    }
}

impl EdgeCopy {
    /// Adds a cell if it continues both the source and the target, and says whether it did.
    fn extend(&mut self, from: (usize, usize), to: (usize, usize)) -> bool {
        let reversed = from.1 < self.from.1;
        let continues = self.count < 64
            && to == (self.to.0, self.to.1 + self.count)
            && (from.0, from.1.abs_diff(self.from.1)) == (self.from.0, self.count)
            && (self.count == 1 || reversed == self.reversed);
        if continues {
            self.count += 1;
            self.reversed = reversed;
        }
        continues
    }
}

impl Border {
    /// Where a cell of the board, or one just off it, is among this border's bits.
    fn bit(&self, (x, y): (i64, i64)) -> usize {
        let (along, line) = if self.transposed { (y, x) } else { (x, y) };
        (line + 1 - self.lines.start as i64) as usize * 64 * self.cells.size().stride()
            + (along + 1) as usize
    }

    fn copy_from(&mut self, board: &Board) {
        let size = board.size();
        let lines = self.lines.clone();
        let mut scan = board.pager().scan(0..board.words().len());
        if !self.transposed {
            for y in lines {
                let to = self.bit((0, y as i64));
                scan.reach(y * size.stride());
                bits::copy(self.cells.words_mut().0, to, board.row(y), 0, size.width() as usize);
            }
            return;
        }
        for (rows, columns) in blocks(size, lines) {
            let mut block = [0; 64];
            for (word, y) in block.iter_mut().zip(rows.clone()) {
                scan.reach(y * size.stride());
                *word = bits::word_at(board.row(y), columns.start);
            }
            bits::transpose(&mut block);
            for (x, word) in columns.zip(block) {
                let to = self.bit((x as i64, rows.start as i64));
                bits::copy(self.cells.words_mut().0, to, &[word], 0, rows.len());
            }
        }
    }

    fn copy_to(&self, board: &mut Board, lines: Range<usize>) {
        let size = board.size();
        let (words, pager) = board.words_mut();
        let mut scan = pager.scan(0..words.len());
        if !self.transposed {
            for y in lines {
                scan.reach(y * size.stride());
                let row = &mut words[y * size.stride()..];
                let from = self.bit((0, y as i64));
                bits::copy(row, 0, self.cells.words(), from, size.width() as usize);
            }
            return;
        }
        for (rows, columns) in blocks(size, lines) {
            let mut block = [0; 64];
            for (word, x) in block.iter_mut().zip(columns.clone()) {
                *word = bits::word_at(self.cells.words(), self.bit((x as i64, rows.start as i64)));
            }
            bits::transpose(&mut block);
            for (y, word) in rows.zip(block) {
                scan.reach(y * size.stride());
                let row = &mut words[y * size.stride()..];
                bits::copy(row, columns.start, &[word], 0, columns.len());
            }
        }
    }
}

/// The rows and columns of each block of at most 64×64 cells in some columns, from the top down.
fn blocks(size: Size, columns: Range<usize>) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
    let pieces = |whole: Range<usize>| {
        whole.clone().step_by(64).map(move |start| start..whole.end.min(start + 64))
    };
    pieces(0..size.height() as usize)
        .flat_map(move |rows| pieces(columns.clone()).map(move |columns| (rows.clone(), columns)))
}
