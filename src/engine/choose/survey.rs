//! What is known of the cells and of the run when the engines are compared.

use super::costs;
use crate::cells::Cells;
use crate::cells::tree::BLOCK_LEVEL;
use crate::engine::Context;
use crate::engine::tiles::Activity;
use crate::geometry::{Rect, Shape};

/// The bounds on the tiles that are stepped to see how busy the cells are.
const FEWEST_SAMPLES: f64 = 8.0;
const MOST_SAMPLES: f64 = 128.0;

/// The stepping that is to come.
#[derive(Clone, Copy, Debug)]
pub(in crate::engine) struct Outlook {
    /// The generations after which the caller has control again.
    pub call: u64,
    /// Those between the populations that it wants on the way, if it wants any.
    pub counted_every: Option<u64>,
    /// Those stepped so far, and those expected from now on in this call and in later ones.
    pub behind: u64,
    pub ahead: u64,
}

/// How the cells are kept, which decides what it costs to move them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::engine) enum Kept {
    Rows,
    Blocks,
    Tiles,
    Tree,
}

#[derive(Debug)]
pub(in crate::engine) struct Survey {
    pub outlook: Outlook,
    pub shape: Option<Shape>,
    /// The board, or else a rectangle around the live cells.
    pub extent: Rect,
    pub kept: Kept,
    /// `None` where it is unknown, or not worth finding out yet.
    pub activity: Option<Activity>,
    /// The blocks with life in sparse cells, and how many of them may differ.
    pub blocks: f64,
    pub distinct_blocks: f64,
    /// The different nodes above those, if the cells are a tree.
    pub branches: f64,
    /// The share of its leaves that differ. Where few do, few of their futures will.
    pub distinct_share: f64,
}

impl Survey {
    pub fn new(outlook: Outlook, shape: Option<Shape>, extent: Rect) -> Self {
        Self {
            outlook,
            shape,
            extent,
            kept: Kept::Blocks,
            activity: None,
            blocks: 0.0,
            distinct_blocks: 0.0,
            branches: 0.0,
            distinct_share: 1.0,
        }
    }

    /// Fills in the rest from the `cells` themselves.
    pub fn look_at(&mut self, cells: &Cells, context: &Context) {
        let Some(blocks) = cells.sparse_blocks() else {
            self.kept = Kept::Rows;
            if self.repays_sampling(context) {
                self.activity = Some(Activity::sample(cells, MOST_SAMPLES as u64, context));
            }
            return;
        };
        self.blocks = blocks as f64;
        self.distinct_blocks = self.blocks;
        if let Some(tree) = cells.as_tree() {
            self.kept = Kept::Tree;
            self.distinct_share = tree.distinct_share();
            self.distinct_blocks = tree.nodes().count(BLOCK_LEVEL) as f64 - 1.0;
            self.branches = tree.nodes().count_branches() as f64 - self.distinct_blocks;
        }
        // Sparse cells do not tell how busy a B0 rule will be. One dense generation does.
        if !context.rule.fills_emptiness() {
            let dense = costs::ring_updates(self.extent) * self.outlook.ahead as f64;
            let count = (dense / costs::SAMPLING_UPDATES).clamp(FEWEST_SAMPLES, MOST_SAMPLES);
            self.activity = Some(Activity::sample(cells, count as u64, context));
        }
    }

    /// Whether a packed board could go to tiles, and its run is long enough to find out if it should.
    pub fn repays_sampling(&self, context: &Context) -> bool {
        self.generations_until_sampling() <= self.outlook.call
            && self.shape.is_some_and(|shape| context.workspace.holds(shape.size))
    }

    /// How much longer a run on a packed board must last for that.
    pub fn generations_until_sampling(&self) -> u64 {
        let worth = costs::SAMPLING_UPDATES / costs::folded_updates(self.extent);
        (worth as u64).saturating_sub(self.outlook.behind)
    }
}
