//! Instructions as every architecture has them.

use crate::kernel::code::stencil::Address;
use crate::rule::Gate;

/// What the generator must know of an instruction set.
#[derive(Clone, Copy)]
pub(super) struct Machine {
    pub registers: usize,
    /// The words in a vector.
    pub lanes: usize,
    /// Whether a gate can read one input from memory. It cannot be the one that is negated.
    pub reads_memory: bool,
    /// Whether every instruction overwrites an input, as three-input gates always do. With a negated
    /// input, it is that one.
    pub overwrites: bool,
}

pub(super) type Register = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operand {
    Register(Register),
    Memory(Address),
}

/// The first field is where the result goes.
#[derive(Clone, Copy, Debug)]
pub(super) enum Instruction {
    Move(Register, Operand),
    Store(Address, Register),
    Ones(Register),
    Gate(Register, Gate<Operand>),
    Shift(Register, Register, i8),
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code, reason = "only x86 takes the hint"))]
    Prefetch(Address),
}
