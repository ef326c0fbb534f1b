//! Changing cells, and making new ones from old, in any layout.

pub(super) mod clip;
pub(super) mod copies;
pub(super) mod paste;
mod rotate;
