//! The generator of an architecture that has none.

use super::machine::{Instruction, Machine};

pub(super) fn machine(_lanes: usize) -> Option<Machine> {
    None
}

pub(super) fn encode(_instructions: &[Instruction], _lanes: usize) -> Option<Vec<u8>> {
    None
}

pub(super) fn publish(_code: &[u8]) {}

/// # Safety
///
/// There is no code to call it with.
pub(super) unsafe fn call(_code: *const u8, _rows: [*mut u64; 7]) {
    unreachable!("no code is generated for this architecture")
}
