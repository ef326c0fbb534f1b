//! How two sets of cells differ, and whether one is only the other moved.

pub(super) mod offset;
mod profile;
pub(super) mod surplus;
