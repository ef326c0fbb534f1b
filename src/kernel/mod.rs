//! Bit-sliced stepping: circuits written once over a small vector trait, and the back ends that
//! run them.
//!
//! Each bit of a vector is one cell, so one logic instruction is a gate for all of them. There are
//! two ways in: a [`Ring`] steps long rows for the stripes engine, and a [`TileKernel`] steps 64×64
//! windows for the tiles engine. Both wrap their work in a [`Job`], which a [`Backend`] runs with
//! its own vector type.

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
mod popcount;
mod prefetch;
mod ring;
mod rows;
mod scalar;
mod square;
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

/// A rule's circuit with the scratch memory that running it needs. Each thread has its own.
pub(crate) struct Kernel {
    circuit: Circuit,
    /// The values of a decision diagram's nodes. Other circuits leave it empty.
    nodes: Aligned,
    /// The general circuits always compute two rows at a time. When only one is wanted, the other
    /// is written here.
    scratch_row: Aligned,
}

impl Kernel {
    /// The fewest vectors in a ring's row. Only B3/S23 has code for a lone one.
    pub fn least_columns(circuit: &Circuit) -> usize {
        if matches!(circuit, Circuit::Life) { 1 } else { 2 }
    }

    pub fn new(circuit: &Circuit) -> Self {
        let nodes = if matches!(circuit, Circuit::Diagram(_)) { diagram::MEMORY_WORDS } else { 0 };
        let scratch_row = if matches!(circuit, Circuit::Life) {
            0
        } else {
            ring::ROW_WORDS + 2 * vector::MAX_WORDS
        };
        Self {
            circuit: circuit.clone(),
            nodes: Aligned::zeroed(nodes),
            scratch_row: Aligned::zeroed(scratch_row),
        }
    }
}
