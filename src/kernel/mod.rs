//! Bit-sliced stepping: circuits written once over a small vector trait, and the back ends that
//! run them.

mod aligned;
#[cfg(target_arch = "aarch64")]
mod arm;
#[cfg(test)]
mod arrays;
mod backend;
mod ceiling;
mod counts;
mod diagram;
mod life;
mod prefetch;
mod ring;
mod rows;
mod scalar;
mod square;
mod tally;
mod tile;
mod vector;
mod weave;
#[cfg(target_arch = "x86_64")]
mod x86;

use aligned::Aligned;
pub use backend::Backend;
use backend::Job;
pub(crate) use prefetch::Prefetch;
pub(crate) use ring::{Advance, Ring, Sides};
pub(crate) use tile::{
    HALO, LARGEST_SIDE, MIDDLE, Places, Stepped, Surroundings, TileKernel, Tiling, Window, reach,
};

use crate::rule::Circuit;

/// A rule ready to run on one thread.
pub(crate) struct Kernel {
    circuit: Circuit,
    /// The nodes of a diagram.
    nodes: Aligned,
    /// A row for results that nobody wants.
    spare: Aligned,
}

impl Kernel {
    /// The fewest vectors in a ring's row. Only B3/S23 has code for a lone one.
    pub fn least_columns(circuit: &Circuit) -> usize {
        if matches!(circuit, Circuit::Life) { 1 } else { 2 }
    }

    pub fn new(circuit: &Circuit) -> Self {
        let nodes = if matches!(circuit, Circuit::Diagram(_)) { diagram::MEMORY_WORDS } else { 0 };
        let spare = if matches!(circuit, Circuit::Life) {
            0
        } else {
            ring::ROW_WORDS + 2 * vector::MAX_WORDS
        };
        Self {
            circuit: circuit.clone(),
            nodes: Aligned::zeroed(nodes),
            spare: Aligned::zeroed(spare),
        }
    }
}
