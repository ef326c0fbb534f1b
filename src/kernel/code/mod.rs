//! A rule as a routine that steps vectors: compiled, generated or interpreted.

mod check;
mod generate;
mod interpreter;
pub(super) mod life;
pub(super) mod preparation;
pub(super) mod routine;
pub(super) mod row;
pub(super) mod stencil;
