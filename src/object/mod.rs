//! Single objects, as lists of their cells: their phases, their parts, their apgcodes and their names.
//!
//! All of this takes time for each cell, and so is for what is small or rare.

pub(crate) mod apgcode;
mod names;
mod pattern;
mod phases;
mod separation;

pub(crate) use self::names::common_name;
pub(crate) use self::pattern::{Pattern, Point, Space};
pub(crate) use self::phases::Phases;
pub(crate) use self::separation::separate;
