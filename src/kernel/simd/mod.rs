//! Vectors: one small trait, its back ends, and the arithmetic on bits that every layout shares.

pub(super) mod adders;
pub(super) mod aligned;
#[cfg(target_arch = "aarch64")]
mod arm;
#[cfg(test)]
mod arrays;
pub(super) mod backend;
mod bytes;
mod ceiling;
pub(super) mod popcount;
pub(super) mod prefetch;
mod scalar;
pub(super) mod vector;
pub(super) mod weave;
#[cfg(target_arch = "x86_64")]
mod x86;
