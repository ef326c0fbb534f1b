//! Bit-sliced stepping: a rule's gates as vector code, and the layouts that feed it.
//!
//! Each bit of a vector is one cell, so one logic instruction is a gate for all of them. A
//! [`Kernel`] turns a rule into a [`Routine`] for one [`Stencil`]. That is [`code`], on the vectors of
//! [`simd`]. Four families of layouts call routines:
//!
//! - [`rows`] of a large board go through a [`Ring`] for many generations, or [`DirectRows`] for one.
//! - A [`folded`] board is small or narrow, and a [`Stack`] is many of them.
//! - A [`window`] of 64×64 cells serves tiles and HashLife, and taller ones serve the census.
//! - Bit [`planes`] serve the rules that have more states, a longer range or random updates.
//!
//! Each wraps its work in a [`Job`], which a [`Backend`] runs with its own vector type. A GPU has
//! kernels of its own, in [`ptx`].

mod code;
mod count;
mod folded;
mod planes;
pub(crate) mod ptx;
mod rows;
mod simd;
mod window;

pub(crate) use self::code::preparation::Kernel;
pub use self::code::routine::KernelKind;
pub(crate) use self::code::routine::Routine;
use self::code::stencil::{Arrangement, Stencil};
pub(crate) use self::count::Count;
pub(crate) use self::folded::{Folded, Folding, OwnRules, Selection, Stack, Stacking};
pub(crate) use self::planes::{Course, Panel, Wavefront};
pub(crate) use self::rows::direct::{DirectRows, OldRow};
pub(crate) use self::rows::long_row::{LONG_ROW_STENCIL, step_long_row};
pub(crate) use self::rows::ring::{Advance, Ring};
pub(crate) use self::rows::sides::Sides;
use self::simd::aligned::Aligned;
pub(crate) use self::simd::aligned::Scratch;
pub use self::simd::backend::Backend;
pub(crate) use self::simd::backend::Job;
pub(crate) use self::simd::prefetch::Prefetch;
pub(crate) use self::simd::vector::Vector;
pub(crate) use self::window::leaf::LeafKernel;
pub(crate) use self::window::regions::Regions;
pub(crate) use self::window::tile::{
    Counting, MIDDLE, Places, Stepped, Surroundings, TileKernel, Tiling, reach,
};
pub(crate) use self::window::{HALO, LARGEST_SIDE, Window};
