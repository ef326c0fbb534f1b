//! Bit-sliced stepping: circuits written once over a small vector trait, and the back ends that
//! run them.

mod aligned;
#[cfg(target_arch = "aarch64")]
mod arm;
mod backend;
mod ceiling;
mod life;
mod portable;
mod prefetch;
mod ring;
mod vector;
mod weave;
#[cfg(target_arch = "x86_64")]
mod x86;

use aligned::Aligned;
pub use backend::Backend;
use backend::Job;
pub(crate) use ring::{Advance, Ring, Sides};
