//! What the stripes of one pass have in common.

use std::ops::Range;
use std::sync::Arc;

use super::plan::Plan;
use crate::engine::Control;
use crate::geometry::{Rect, Size};
use crate::kernel::Routine;
use crate::system::Pager;

/// Where a stripe finds the rows as they were before the pass.
#[derive(Clone, Copy)]
pub(super) enum OldRows<'a> {
    /// Another board, which the pass leaves alone.
    Board(&'a [u64], Pager<'a>),
    /// The stripe itself, which is read ahead of being overwritten, and its halos.
    InPlace,
}

pub(super) struct Pass<'a> {
    pub plan: &'a Plan,
    /// One for each panel, or just one if there are none.
    pub routines: Vec<Arc<Routine>>,
    pub depth: usize,
    pub size: Size,
    /// Whether the left and right edges are joined.
    pub joined: bool,
    /// The rows that can hold life. On a torus they repeat without end.
    pub open_rows: Range<i64>,
    /// The cells that are counted after each generation, if any are.
    pub counted: Option<Rect>,
    pub counts_births: bool,
    pub source: OldRows<'a>,
    pub target: Pager<'a>,
    pub control: &'a Control,
}
