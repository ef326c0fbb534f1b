//! Instructions as NEON machine code.

use dynasmrt::aarch64::Aarch64Relocation;
use dynasmrt::{DynasmApi, VecAssembler, dynasm};

use super::machine::{Instruction, Machine, Operand};
use crate::kernel::code::stencil::Address;
use crate::rule::Gate;

/// The general register for addresses that no instruction can hold. Rows are in 0 to 6.
const ADDRESS: u8 = 9;

/// The instruction set whose vectors have `lanes` words.
pub(super) fn machine(lanes: usize) -> Option<Machine> {
    (lanes == 2).then_some(Machine { registers: 32, lanes, reads_memory: false, overwrites: false })
}

/// Runs code from [`encode`].
///
/// # Safety
///
/// The code must be executable and published, and `rows` must point at all the memory that it reads
/// and writes.
#[inline(always)]
pub(super) unsafe fn call(code: *const u8, rows: [*mut u64; 7]) {
    // SAFETY: the code changes only vector registers, `ADDRESS` and the rows, and then returns. All
    // those registers count as clobbered here, also the eight that a C function must half preserve.
    unsafe {
        std::arch::asm!(
            "blr {}",
            in(reg) code,
            in("x0") rows[0],
            in("x1") rows[1],
            in("x2") rows[2],
            in("x3") rows[3],
            in("x4") rows[4],
            in("x5") rows[5],
            in("x6") rows[6],
            clobber_abi("C"),
        );
    }
}

/// Makes the instruction caches see new code.
pub(super) fn publish(code: &[u8]) {
    dynasmrt::cache_control::synchronize_icache(code);
    dynasmrt::cache_control::prepare_for_execution(code);
}

type Assembler = VecAssembler<Aarch64Relocation>;

#[allow(clippy::useless_conversion, reason = "the assembler's macro converts every register")]
pub(super) fn encode(instructions: &[Instruction], _lanes: usize) -> Option<Vec<u8>> {
    let mut code = Assembler::new(0);
    let number = |operand| match operand {
        Operand::Register(register) => register as u8,
        Operand::Memory(_) => unreachable!("the allocator keeps to the machine's operands"),
    };
    for &instruction in instructions {
        match instruction {
            Instruction::Move(to, Operand::Memory(from)) => {
                let (base, offset) = aligned(&mut code, from)?;
                dynasm!(code; .arch aarch64; ldr Q(to as u8), [X(base), offset]);
            }
            Instruction::Move(to, from) => {
                dynasm!(code; .arch aarch64; mov V(to as u8).B16, V(number(from)).B16);
            }
            Instruction::Store(to, from) => {
                let (base, offset) = aligned(&mut code, to)?;
                dynasm!(code; .arch aarch64; str Q(from as u8), [X(base), offset]);
            }
            // Whether this helps has not been measured on any ARM CPU.
            Instruction::Prefetch(_) => {}
            Instruction::Ones(to) => dynasm!(code; .arch aarch64; movi V(to as u8).B16, 0xFF),
            Instruction::Shift(to, from, bits) => {
                let count = u32::from(bits.unsigned_abs());
                if bits > 0 {
                    dynasm!(code; .arch aarch64; shl V(to as u8).D2, V(from as u8).D2, count);
                } else {
                    dynasm!(code; .arch aarch64; ushr V(to as u8).D2, V(from as u8).D2, count);
                }
            }
            Instruction::Gate(to, gate) => {
                let to = to as u8;
                match gate.map(number) {
                    Gate::And([a, b]) => {
                        dynasm!(code; .arch aarch64; and V(to).B16, V(a).B16, V(b).B16)
                    }
                    Gate::Or([a, b]) => {
                        dynasm!(code; .arch aarch64; orr V(to).B16, V(a).B16, V(b).B16)
                    }
                    Gate::Xor([a, b]) => {
                        dynasm!(code; .arch aarch64; eor V(to).B16, V(a).B16, V(b).B16)
                    }
                    Gate::AndNot([a, b]) => {
                        dynasm!(code; .arch aarch64; bic V(to).B16, V(a).B16, V(b).B16)
                    }
                    Gate::Not(_) | Gate::Ternary(..) => unreachable!("no such step is built"),
                }
            }
        }
    }
    dynasm!(code; .arch aarch64; ret);
    code.finalize().ok()
}

/// A register and an offset for `address`. Loads and stores hold only multiples of 16 below 2^16.
#[allow(clippy::useless_conversion, reason = "the assembler's macro converts every register")]
fn aligned(code: &mut Assembler, address: Address) -> Option<(u8, u32)> {
    let base = address.row as u8;
    let offset = u32::from(u16::try_from(8 * address.word).ok()?);
    if offset.is_multiple_of(16) {
        return Some((base, offset));
    }
    dynasm!(code; .arch aarch64; add XSP(ADDRESS), XSP(base), 8);
    Some((ADDRESS, offset - 8))
}
