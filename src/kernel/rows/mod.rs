//! Stepping whole rows of a board, through one generation or through many.

pub(super) mod direct;
pub(super) mod long_row;
pub(super) mod ring;
pub(super) mod sides;
