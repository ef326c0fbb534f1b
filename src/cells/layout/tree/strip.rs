//! Reading a tree by rows, in bounded memory however wide it is.
//!
//! A *strip* is up to 64 rows. It crosses at most two nodes of a column at any level down to that of
//! a block, so one descent from the root finds its blocks from left to right. Strips that follow one
//! another share the upper part of that descent, as a list of the nodes that they cross.

use std::ops::Range;

use super::{BLOCK_LEVEL, Id, Nodes, Quadtree, Tree};
use crate::cells::layout::SpanVisitor;
use crate::error::Result;
use crate::geometry::Rect;

/// Takes the x of 64 columns, and the words of a strip there.
type Visitor<'a> = &'a mut dyn FnMut(i64, &[u64]) -> Result<()>;

/// A list is made finer only while it has at most this many pairs.
const MOST_PAIRS: usize = 1 << 14;

/// The x of a node and of the one below it, and their ids.
type Pair = (i64, [Id; 2]);

struct Descent<'a> {
    nodes: &'a Nodes,
    rows: Range<i128>,
    columns: Range<i128>,
    visit: Visitor<'a>,
    /// Within those columns, the rows between the strip and this one are empty.
    next: i128,
}

fn range(start: i64, length: u64) -> Range<i128> {
    start.into()..i128::from(start) + i128::from(length)
}

impl Tree {
    /// The root as a pair at each of the two heights where a strip that crosses it can start.
    fn root_pairs(&self) -> [(i128, Pair); 2] {
        let (x, y) = self.root.corner();
        let above = y - (1 << self.root.level);
        [(above, (x as i64, [0, self.root.id])), (y, (x as i64, [self.root.id, 0]))]
    }

    /// Visits the parts with life of `strip`, which is at most 64 high, and the cells beside them up
    /// to multiples of 64.
    pub(super) fn visit_strip(&self, strip: Rect, visit: Visitor<'_>) -> Result<()> {
        let level = self.root.level;
        for (y, pair) in self.root_pairs() {
            if (y..y + (1 << level)).contains(&strip.y.into()) {
                descend(&self.nodes, level, y, &[pair], strip, visit)?;
            }
        }
        Ok(())
    }

    /// Visits the strips with life that overlap `area`, each with its top row. They are `height`
    /// rows, a power of two, and start at multiples of that.
    pub(super) fn visit_strips(
        &self,
        area: Rect,
        height: u64,
        mut visit: impl FnMut(i64, i64, &[u64]) -> Result<()>,
    ) -> Result<()> {
        let mut scan = StripScan { nodes: &self.nodes, area, height, visit: &mut visit };
        self.root_pairs()
            .into_iter()
            .try_for_each(|(y, pair)| scan.band(self.root.level, y, &[pair]))
    }
}

/// Visits a `strip` that starts in the upper nodes of `pairs`, whose top row is `y`. Returns the next
/// row below it that may have life.
fn descend(
    nodes: &Nodes,
    level: u32,
    y: i128,
    pairs: &[Pair],
    strip: Rect,
    visit: Visitor<'_>,
) -> Result<i128> {
    let rows = range(strip.y, strip.height);
    let columns = range(strip.x, strip.width);
    let mut descent = Descent { nodes, rows, columns, visit, next: i128::MAX };
    pairs.iter().try_for_each(|&(x, ids)| descent.pair(level, x.into(), y, ids))?;
    Ok(descent.next)
}

struct StripScan<'a> {
    nodes: &'a Nodes,
    area: Rect,
    height: u64,
    visit: SpanVisitor<'a>,
}

impl StripScan<'_> {
    /// Visits the strips that start in the upper nodes of `pairs`, whose top row is `y`.
    fn band(&mut self, level: u32, y: i128, pairs: &[Pair]) -> Result<()> {
        let Self { nodes, area, height, .. } = *self;
        let align = |row: i128| row & -i128::from(height);
        let mut top = align(i128::from(area.y).max(y + i128::from(height) - 1));
        let end = i128::from(area.bottom()).min(y + (1 << level));
        if pairs.is_empty() || top >= end {
            return Ok(());
        }
        if level > BLOCK_LEVEL && pairs.len() <= MOST_PAIRS {
            self.band(level - 1, y, &self.quarters(level, pairs, 0))?;
            return self.band(level - 1, y + (1 << (level - 1)), &self.quarters(level, pairs, 1));
        }
        while top < end {
            let strip = Rect { y: top as i64, height, ..area };
            let mut visit = |x, words: &[u64]| (self.visit)(x, strip.y, words);
            top = align(descend(nodes, level, y, pairs, strip, &mut visit)?);
        }
        Ok(())
    }

    /// The pairs with life of the level below that start in the upper or the lower `half`.
    fn quarters(&self, level: u32, pairs: &[Pair], half: usize) -> Vec<Pair> {
        let side = 1 << (level - 1);
        let mut quarters = Vec::new();
        for &(x, ids) in pairs {
            let [upper, lower] = ids.map(|id| self.nodes.branch(level, id));
            for column in 0..2 {
                let left = x + column as i64 * side;
                let stack = [upper[column], upper[2 + column], lower[column]];
                let ids = [stack[half], stack[half + 1]];
                if ids != [0; 2] && left < self.area.right() && left + (side - 1) >= self.area.x {
                    quarters.push((left, ids));
                }
            }
        }
        quarters
    }
}

impl Descent<'_> {
    /// Descends into a node whose corner is (`x`, `y`) and the one below it. The strip starts above
    /// the lower one.
    fn pair(&mut self, level: u32, x: i128, y: i128, [upper, mut lower]: [Id; 2]) -> Result<()> {
        let side = 1 << level;
        if x >= self.columns.end || x + side <= self.columns.start {
            return Ok(());
        }
        if lower != 0 && self.rows.end <= y + side {
            self.next = self.next.min(y + side);
            lower = 0;
        }
        if upper | lower == 0 {
            return Ok(());
        }
        if level == BLOCK_LEVEL {
            return self.blocks(x as i64, y, [upper, lower]);
        }
        let half = side / 2;
        let upper = self.nodes.branch(level, upper);
        let lower = self.nodes.branch(level, lower);
        let first = usize::from(self.rows.start >= y + half);
        for column in 0..2 {
            let left = x + column as i128 * half;
            let stack = [upper[column], upper[2 + column], lower[column], lower[2 + column]];
            self.pair(level - 1, left, y + first as i128 * half, [stack[first], stack[first + 1]])?;
            if let Some(below) = (first + 2..4).find(|&row| stack[row] != 0) {
                self.next = self.next.min(y + below as i128 * half);
            }
        }
        Ok(())
    }

    fn blocks(&mut self, x: i64, y: i128, pair: [Id; 2]) -> Result<()> {
        let leaves = self.nodes.leaves.nodes();
        let branches = pair.map(|id| self.nodes.branch(BLOCK_LEVEL, id));
        let row = |row: usize| {
            let half =
                |side| leaves[branches[row / 64][row / 32 % 2 * 2 + side] as usize][row % 32];
            u64::from(half(0)) | u64::from(half(1)) << 32
        };
        let start = (self.rows.start - y) as usize;
        let end = (self.rows.end - y) as usize;
        let bottom = if pair[1] == 0 { 64 } else { 128 };
        if let Some(below) = (end..bottom).find(|&below| row(below) != 0) {
            self.next = self.next.min(y + below as i128);
        }
        if end - start == 1 {
            let word = row(start);
            return if word == 0 { Ok(()) } else { (self.visit)(x, &[word]) };
        }
        let mut words = [0; 64];
        for (word, index) in words.iter_mut().zip(start..end) {
            *word = row(index);
        }
        if words == [0; 64] { Ok(()) } else { (self.visit)(x, &words[..end - start]) }
    }
}
