//! What a plan and its panels must live with.

use crate::geometry::Size;
use crate::kernel::Backend;

#[derive(Clone, Copy, Debug)]
pub(super) struct Constraints {
    pub size: Size,
    /// Whether the left and right edges are joined.
    pub joined: bool,
    pub backend: Backend,
    pub threads: usize,
    /// The time that a cell takes, with B3/S23 as 1.
    pub rule_cost: f64,
    /// Bytes for rings, halos and mapped pages.
    pub memory: u64,
    /// Whether the board is read from or written to a mapped file.
    pub paged: bool,
    /// Whether it is too large even for the page cache, so that each pass goes through the disk.
    pub on_disk: bool,
    /// The most generations in a pass.
    pub deepest: usize,
}
