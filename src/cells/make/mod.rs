//! New cells: drawn in any order, read row by row, or random.

pub(super) mod canvas;
pub(super) mod growing;
pub(super) mod soup;
pub(super) mod state_canvas;
