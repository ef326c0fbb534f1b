//! The bytes for every x86 back end, decoded and run on a model of the CPU, which need not have it.

use std::array::from_fn;

use iced_x86::{Decoder, DecoderOptions, Instruction, Mnemonic, OpKind, Register};
use proptest::prelude::*;
use proptest::sample::select;

use super::assemble;
use super::native::POINTERS;
use super::program::is_transposed;
use crate::cells::mix;
use crate::geometry::bits;
use crate::kernel::code::check::neighbourhoods;
use crate::kernel::code::stencil::{Arrangement, FIRST_INPUT, Stencil};
use crate::rule::testing::any_rule;
use crate::rule::{Basis, Effort, synthesise};

type Lanes = [u64; 8];

/// It panics at any access outside the rows, at a write to an input, and at any instruction that is
/// not vector logic of the right width.
struct Cpu {
    lanes: usize,
    /// `None` until it has been written.
    registers: [Option<Lanes>; 32],
    /// Six rows, and the spills.
    rows: Vec<Vec<u64>>,
}

impl Cpu {
    fn register(&mut self, register: Register) -> &mut Option<Lanes> {
        let first =
            [Register::XMM0, Register::YMM0, Register::ZMM0][self.lanes.ilog2() as usize - 1];
        let count = if self.lanes == 8 { 32 } else { 16 };
        &mut self.registers[..count][register as usize - first as usize]
    }

    /// The row of the memory operand, and its words.
    fn memory(&mut self, instruction: &Instruction) -> (usize, &mut [u64]) {
        let row = POINTERS.iter().position(|&base| base == instruction.memory_base()).unwrap();
        let bytes = instruction.memory_displacement64() as usize;
        assert!(bytes.is_multiple_of(8) && instruction.memory_index() == Register::None);
        // SSE2 faults on any other operand that is not aligned.
        assert!(self.lanes > 2 || instruction.mnemonic() == Mnemonic::Movups);
        (row, &mut self.rows[row][bytes / 8..][..self.lanes])
    }

    fn read(&mut self, instruction: &Instruction, operand: u32) -> Lanes {
        match instruction.op_kind(operand) {
            OpKind::Register => self.register(instruction.op_register(operand)).unwrap(),
            OpKind::Immediate8 => [instruction.immediate8().into(); 8],
            _ => {
                let (_, words) = self.memory(instruction);
                from_fn(|lane| words[lane % words.len()])
            }
        }
    }

    fn execute(&mut self, instruction: &Instruction) {
        use Mnemonic::*;
        let last = instruction.op_count() - 1;
        let mut binary = |operation: fn(u64, u64) -> u64| {
            let first = self.read(instruction, last - 1);
            let second = self.read(instruction, last);
            from_fn(|lane| operation(first[lane], second[lane]))
        };
        let result = match instruction.mnemonic() {
            Prefetcht1 => return,
            Pand | Vpand | Vpandq => binary(|a, b| a & b),
            Por | Vpor | Vporq => binary(|a, b| a | b),
            Pxor | Vpxor | Vpxorq => binary(|a, b| a ^ b),
            Pandn | Vpandn | Vpandnq => binary(|a, b| !a & b),
            Psllq | Vpsllq => binary(|a, count| a << count),
            Psrlq | Vpsrlq => binary(|a, count| a >> count),
            Pcmpeqd | Vpcmpeqd => {
                assert_eq!(instruction.op_register(last - 1), instruction.op_register(last));
                [u64::MAX; 8]
            }
            Vpternlogq if instruction.immediate8() == 0xFF => [u64::MAX; 8],
            Vpternlogq => {
                let inputs = [0, 1, 2].map(|operand| self.read(instruction, operand));
                from_fn(|lane| ternary(instruction.immediate8(), inputs.map(|input| input[lane])))
            }
            Movups | Vmovdqu | Vmovdqu64 => self.read(instruction, 1),
            other => panic!("{other:?} was generated"),
        };
        if instruction.op0_kind() == OpKind::Register {
            *self.register(instruction.op0_register()) = Some(result);
        } else {
            let (row, words) = self.memory(instruction);
            assert!(!(FIRST_INPUT..6).contains(&row));
            words.copy_from_slice(&result[..words.len()]);
        }
    }
}

fn ternary(table: u8, inputs: [u64; 3]) -> u64 {
    let literal = |entry: u8, input: usize| {
        if entry >> (2 - input) & 1 == 1 { inputs[input] } else { !inputs[input] }
    };
    let entries = (0..8).filter(|entry| table >> entry & 1 == 1);
    entries.fold(0, |any, entry| any | literal(entry, 0) & literal(entry, 1) & literal(entry, 2))
}

/// The six rows in `words` after the code has run.
fn emulate(code: &[u8], words: &[u64], spill_words: usize, lanes: usize) -> Vec<u64> {
    let mut instructions: Vec<_> =
        Decoder::new(64, code, DecoderOptions::NONE).into_iter().collect();
    assert_eq!(instructions.pop().unwrap().mnemonic(), Mnemonic::Ret);
    let rows = words.chunks(words.len() / 6).map(<[u64]>::to_vec).chain([vec![0; spill_words]]);
    let mut cpu = Cpu { lanes, registers: [None; 32], rows: rows.collect() };
    for instruction in &instructions {
        cpu.execute(instruction);
    }
    cpu.rows[..6].concat()
}

proptest! {
    #![proptest_config(crate::seeded(150))]

    #[test]
    fn the_bytes_compute_the_rule_and_touch_nothing_else(
        rule in any_rule(),
        arrangement in select(&Arrangement::ALL[..]),
        columns in 1..20usize,
        effort in select(&[Effort::Quick, Effort::Thorough][..]),
    ) {
        let stencil = Stencil { arrangement, columns };
        let table = if is_transposed(stencil) { rule.table().transposed() } else { *rule.table() };
        for (lanes, basis) in [(2, Basis::TwoInput), (4, Basis::TwoInput), (8, Basis::ThreeInput)] {
            let (code, spill_words) = assemble(&synthesise(&table, basis, effort), stencil, lanes).unwrap();
            let words: Vec<_> = (0..6 * (columns + 2) * lanes).map(|at| mix(at as u64)).collect();
            let mut expected = words.clone();
            for (place, cells) in neighbourhoods(&words, stencil, lanes) {
                bits::set(&mut expected, place, rule.table().get(cells));
            }
            prop_assert!(emulate(&code, &words, spill_words, lanes) == expected, "{} lanes", lanes);
        }
    }
}
