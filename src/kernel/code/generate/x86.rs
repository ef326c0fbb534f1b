//! Instructions as SSE2, AVX2 or AVX-512 machine code.

use iced_x86::{self as iced, Code, Encoder, IcedError, MemoryOperand};

use super::machine::{Instruction, Machine, Operand, Register};
use crate::kernel::code::stencil::Address;
use crate::rule::Gate;
use crate::system::ForkHook;

/// The registers that point at the rows, as [`call`] fills them.
pub(super) const POINTERS: [iced::Register; 7] = {
    use iced::Register::*;
    [RDI, RSI, RDX, RCX, R8, R9, RAX]
};

/// The instruction set whose vectors have `lanes` words.
pub(super) fn machine(lanes: usize) -> Option<Machine> {
    let registers = if lanes == 8 { 32 } else { 16 };
    // SSE2 reads only aligned operands from memory, and a row's neighbours need not be.
    let is_sse2 = lanes == 2;
    (lanes > 1).then_some(Machine { registers, lanes, reads_memory: !is_sse2, overwrites: is_sse2 })
}

/// Runs code from [`encode`].
///
/// # Safety
///
/// The code must be executable, the CPU must have its instructions, and `rows` must point at all the
/// memory that it reads and writes.
#[inline(always)]
pub(super) unsafe fn call(code: *const u8, rows: [*mut u64; 7]) {
    macro_rules! call_clobbering {
        ($($register:tt)*) => {
            std::arch::asm!(
                "call {}",
                in(reg) code,
                in("rdi") rows[0],
                in("rsi") rows[1],
                in("rdx") rows[2],
                in("rcx") rows[3],
                in("r8") rows[4],
                in("r9") rows[5],
                in("rax") rows[6],
                $(out($register) _,)*
            )
        };
    }
    // SAFETY: the code changes only vector registers and the rows, and then returns. An ordinary
    // call would make the compiler save its own registers, and clear the vectors' upper halves.
    unsafe {
        call_clobbering!(
            "zmm0" "zmm1" "zmm2" "zmm3" "zmm4" "zmm5" "zmm6" "zmm7"
            "zmm8" "zmm9" "zmm10" "zmm11" "zmm12" "zmm13" "zmm14" "zmm15"
            "zmm16" "zmm17" "zmm18" "zmm19" "zmm20" "zmm21" "zmm22" "zmm23"
            "zmm24" "zmm25" "zmm26" "zmm27" "zmm28" "zmm29" "zmm30" "zmm31"
        );
    }
}

/// An x86 CPU sees new code without being told.
pub(super) fn publish(_code: &[u8]) {}

pub(super) fn encode(instructions: &[Instruction], lanes: usize) -> Option<Vec<u8>> {
    // The first encoder fills a table under a lock, which a forked child must not inherit.
    extern "C" fn await_table() {
        let _ = Encoder::try_new(64);
    }
    static BEFORE_FORK: ForkHook = ForkHook::before(await_table);
    BEFORE_FORK.install();

    let mut encoder = Encoder::try_new(64).ok()?;
    for &instruction in instructions {
        encoder.encode(&Width(lanes).select(instruction).ok()?, 0).ok()?;
    }
    encoder.encode(&iced::Instruction::with(Code::Retnq), 0).ok()?;
    Some(encoder.take_buffer())
}

/// An operation's SSE2, AVX2 and AVX-512 forms.
type Forms = [Code; 3];

const LOAD: Forms =
    [Code::Movups_xmm_xmmm128, Code::VEX_Vmovdqu_ymm_ymmm256, Code::EVEX_Vmovdqu64_zmm_k1z_zmmm512];
const STORE: Forms =
    [Code::Movups_xmmm128_xmm, Code::VEX_Vmovdqu_ymmm256_ymm, Code::EVEX_Vmovdqu64_zmmm512_k1z_zmm];
const AND: Forms = [
    Code::Pand_xmm_xmmm128,
    Code::VEX_Vpand_ymm_ymm_ymmm256,
    Code::EVEX_Vpandq_zmm_k1z_zmm_zmmm512b64,
];
const OR: Forms = [
    Code::Por_xmm_xmmm128,
    Code::VEX_Vpor_ymm_ymm_ymmm256,
    Code::EVEX_Vporq_zmm_k1z_zmm_zmmm512b64,
];
const XOR: Forms = [
    Code::Pxor_xmm_xmmm128,
    Code::VEX_Vpxor_ymm_ymm_ymmm256,
    Code::EVEX_Vpxorq_zmm_k1z_zmm_zmmm512b64,
];
/// These negate their first input.
const NOT_AND: Forms = [
    Code::Pandn_xmm_xmmm128,
    Code::VEX_Vpandn_ymm_ymm_ymmm256,
    Code::EVEX_Vpandnq_zmm_k1z_zmm_zmmm512b64,
];
const SHIFT_UP: Forms = [
    Code::Psllq_xmm_imm8,
    Code::VEX_Vpsllq_ymm_ymm_imm8,
    Code::EVEX_Vpsllq_zmm_k1z_zmmm512b64_imm8,
];
const SHIFT_DOWN: Forms = [
    Code::Psrlq_xmm_imm8,
    Code::VEX_Vpsrlq_ymm_ymm_imm8,
    Code::EVEX_Vpsrlq_zmm_k1z_zmmm512b64_imm8,
];
const TERNARY: Code = Code::EVEX_Vpternlogq_zmm_k1z_zmm_zmmm512b64_imm8;

type Selected = Result<iced::Instruction, IcedError>;

/// The words in a vector: 2, 4 or 8.
#[derive(Clone, Copy)]
struct Width(usize);

impl Width {
    fn pick<T: Copy>(self, forms: [T; 3]) -> T {
        forms[self.0.ilog2() as usize - 1]
    }

    fn register(self, number: Register) -> iced::Register {
        self.pick([iced::Register::XMM0, iced::Register::YMM0, iced::Register::ZMM0])
            + number as u32
    }

    fn select(self, instruction: Instruction) -> Selected {
        use iced::Instruction as X86;
        match instruction {
            Instruction::Move(to, from) => self.two_operands(self.pick(LOAD), to, from),
            Instruction::Store(to, from) => {
                X86::with2(self.pick(STORE), memory(to), self.register(from))
            }
            Instruction::Prefetch(address) => X86::with1(Code::Prefetcht1_m8, memory(address)),
            Instruction::Ones(to) => {
                let to = self.register(to);
                match self.0 {
                    2 => X86::with2(Code::Pcmpeqd_xmm_xmmm128, to, to),
                    4 => X86::with3(Code::VEX_Vpcmpeqd_ymm_ymm_ymmm256, to, to, to),
                    _ => X86::with4(TERNARY, to, to, to, 0xFF),
                }
            }
            Instruction::Shift(to, from, bits) => {
                let code = self.pick(if bits > 0 { SHIFT_UP } else { SHIFT_DOWN });
                let count = u32::from(bits.unsigned_abs());
                match self.0 {
                    2 => X86::with2(code, self.register(to), count),
                    _ => X86::with3(code, self.register(to), self.register(from), count),
                }
            }
            Instruction::Gate(to, gate) => self.gate(to, in_operand_order(to, gate)),
        }
    }

    fn gate(self, to: Register, gate: Gate<Operand>) -> Selected {
        use Operand::{Memory, Register};
        use iced::Instruction as X86;
        let result = self.register(to);
        let (forms, first, last) = match gate {
            Gate::And([Register(first), last]) => (AND, first, last),
            Gate::Or([Register(first), last]) => (OR, first, last),
            Gate::Xor([Register(first), last]) => (XOR, first, last),
            Gate::AndNot([last, Register(first)]) => (NOT_AND, first, last),
            Gate::Ternary(table, [_, Register(middle), last]) => {
                let middle = self.register(middle);
                let table = u32::from(table);
                return match last {
                    Register(last) => {
                        X86::with4(TERNARY, result, middle, self.register(last), table)
                    }
                    Memory(last) => X86::with4(TERNARY, result, middle, memory(last), table),
                };
            }
            _ => unreachable!("the allocator keeps to the machine's operands"),
        };
        let code = self.pick(forms);
        match last {
            _ if self.0 == 2 => self.two_operands(code, to, last),
            Register(last) => X86::with3(code, result, self.register(first), self.register(last)),
            Memory(last) => X86::with3(code, result, self.register(first), memory(last)),
        }
    }

    fn two_operands(self, code: Code, to: Register, from: Operand) -> Selected {
        let to = self.register(to);
        match from {
            Operand::Register(from) => iced::Instruction::with2(code, to, self.register(from)),
            Operand::Memory(from) => iced::Instruction::with2(code, to, memory(from)),
        }
    }
}

/// Puts an input that is overwritten first, and one in memory last.
fn in_operand_order(result: Register, mut gate: Gate<Operand>) -> Gate<Operand> {
    let last = gate.inputs().len() - 1;
    if let Some(at) = gate.inputs().iter().position(|&input| input == Operand::Register(result)) {
        gate = gate.swapped(at, 0).unwrap_or(gate);
    }
    if let Some(at) = gate.inputs().iter().position(|input| matches!(input, Operand::Memory(_))) {
        gate = gate.swapped(at, last).unwrap_or(gate);
    }
    gate
}

fn memory(address: Address) -> MemoryOperand {
    MemoryOperand::with_base_displ(POINTERS[address.row], 8 * address.word as i64)
}
