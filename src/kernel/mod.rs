//! Bit-sliced stepping: a rule's gates as vector code, and the layouts that feed it.
//!
//! Each bit of a vector is one cell, so one logic instruction is a gate for all of them. A
//! [`Kernel`] turns a rule into a [`Routine`] for one [`Stencil`], which is compiled, generated or
//! interpreted. Seven layouts call routines: a [`Ring`] takes long rows through many generations and
//! [`DirectRows`] through one, a [`Folded`] board is small or narrow, [`step_strung`] takes such a
//! board through one generation, a [`Stack`] is many of them, and a [`TileKernel`] and a
//! [`LeafKernel`] step 64×64 windows. Each wraps its work in a [`Job`], which a [`Backend`] runs with
//! its own vector type.

mod adders;
mod aligned;
#[cfg(target_arch = "aarch64")]
mod arm;
#[cfg(test)]
mod arrays;
mod backend;
mod bytes;
mod ceiling;
mod check;
mod direct;
mod folded;
mod generate;
mod interpreter;
mod leaf;
mod life;
mod narrow;
mod popcount;
mod prefetch;
mod preparation;
mod ring;
mod routine;
mod row;
mod scalar;
mod sides;
mod stencil;
mod strung;
mod tile;
mod vector;
mod weave;
#[cfg(target_arch = "x86_64")]
mod x86;

use aligned::Aligned;
pub(crate) use aligned::Scratch;
pub use backend::Backend;
use backend::Job;
pub(crate) use direct::{DirectRows, OldRow};
pub(crate) use folded::{Folded, Folding, Selection, Stack, Stacking};
pub(crate) use leaf::LeafKernel;
pub(crate) use prefetch::Prefetch;
pub(crate) use preparation::Kernel;
pub(crate) use ring::{Advance, Ring};
pub use routine::KernelKind;
pub(crate) use routine::Routine;
pub(crate) use sides::Sides;
use stencil::{Arrangement, Stencil};
pub(crate) use strung::{STRUNG_STENCIL, step_strung};
pub(crate) use tile::{
    HALO, LARGEST_SIDE, MIDDLE, Places, Stepped, Surroundings, TileKernel, Tiling, Window, reach,
};
