//! Hashes of cells that are the same in every layout.

pub(super) mod fingerprint;
pub(super) mod polynomial;
pub(super) mod signature;
