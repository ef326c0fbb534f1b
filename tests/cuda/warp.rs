//! Running 32 threads of a kernel together.

use std::array::from_fn;

use crate::device::{Failure, Memory, Status};
use crate::ptx::{Comparison, Instruction, Kernel, Operation};

type Lanes = [u64; 32];
/// A set of lanes, with a bit for each.
type Mask = u32;

pub struct Warp<'a> {
    kernel: &'a Kernel,
    /// Those that are never written keep garbage, from the start or from the warp before.
    registers: Vec<Lanes>,
    /// The instructions before this one are faulty.
    faulty: usize,
    is_faulty: bool,
}

fn lanes(mask: Mask) -> impl Iterator<Item = usize> {
    (0..32).filter(move |lane| mask >> lane & 1 == 1)
}

fn low_bits(bits: u32) -> u64 {
    u64::MAX >> (64 - bits)
}

impl<'a> Warp<'a> {
    pub fn new(kernel: &'a Kernel, arguments: &[u64], is_faulty: bool) -> Self {
        let mut registers = vec![[0xDEAD_BEEF; 32]; kernel.registers.len()];
        let parameters = kernel.parameters.iter().copied().zip(arguments.iter().copied());
        for (register, value) in parameters.chain(kernel.constants.iter().copied()) {
            registers[register] = [value; 32];
        }
        let faulty = if is_faulty && kernel.code.len() > 2000 { kernel.code.len() / 3 } else { 0 };
        Self { kernel, registers, faulty, is_faulty: false }
    }

    /// Runs the threads from `first` on. Lanes that have parted meet again, since those that are
    /// furthest behind go first.
    pub fn run(&mut self, first: u32, block: u32, memory: &mut Memory) -> Status {
        self.registers[0] = from_fn(|lane| u64::from(first % block) + lane as u64);
        self.registers[1] = [block.into(); 32];
        self.registers[2] = [(first / block).into(); 32];
        let (mut at, mut present) = (0, Mask::MAX);
        let mut waiting: Vec<(usize, Mask)> = Vec::new();
        loop {
            let instruction = self.kernel.code.get(at).ok_or(Failure::IllegalInstruction)?;
            let holds = |guard: usize| {
                (0..32)
                    .fold(0, |mask, lane| mask | (self.registers[guard][lane] as Mask & 1) << lane)
            };
            let active = present & instruction.guard.map_or(Mask::MAX, holds);
            self.is_faulty = at < self.faulty;
            at += 1;
            match instruction.operation {
                _ if active == 0 => {}
                Operation::Return => present &= !active,
                Operation::Branch { is_uniform: true } if active != present => {
                    return Err(Failure::IllegalInstruction);
                }
                Operation::Branch { .. } => {
                    waiting.push((self.registers[instruction.operands[0]][0] as usize, active));
                    present &= !active;
                }
                _ => self.execute(instruction, active, memory)?,
            }
            if present != 0 && waiting.is_empty() {
                continue;
            }
            waiting.extend((present != 0).then_some((at, present)));
            let Some(earliest) = waiting.iter().map(|(at, _)| *at).min() else { return Ok(()) };
            at = earliest;
            present = waiting.extract_if(.., |it| it.0 == at).fold(0, |all, (_, mask)| all | mask);
        }
    }

    fn execute(&mut self, instruction: &Instruction, active: Mask, memory: &mut Memory) -> Status {
        use Operation::*;
        let Instruction { operation, bits, result_bits, ref operands, .. } = *instruction;
        match operation {
            Load | Store | AtomicAdd | AtomicGreatest => {
                return self.access(instruction, active, memory);
            }
            Any | ShuffleUp | ShuffleDown | ShuffleButterfly if active != Mask::MAX => {
                return Err(Failure::IllegalInstruction);
            }
            Split => {
                let whole = self.registers[operands[2]];
                self.write(operands[0], active, whole, bits / 2);
                self.write(operands[1], active, whole.map(|it| it >> (bits / 2)), bits / 2);
            }
            _ => self.write(operands[0], active, self.compute(instruction), result_bits),
        }
        Ok(())
    }

    fn write(&mut self, register: usize, active: Mask, values: Lanes, bits: u32) {
        let register = &mut self.registers[register];
        if active == Mask::MAX {
            *register = from_fn(|lane| values[lane] & low_bits(bits));
        } else {
            lanes(active).for_each(|lane| register[lane] = values[lane] & low_bits(bits));
        }
    }

    fn compute(&self, instruction: &Instruction) -> Lanes {
        use Operation::*;
        let Instruction { operation, bits, is_signed, ref operands, .. } = *instruction;
        let operand =
            |index: usize| operands.get(index).map_or(&[0; 32], |&it| &self.registers[it]);
        let (first, second, third) = (operand(1), operand(2), operand(3));
        let width = low_bits(bits);
        macro_rules! each {
            (|$a:pat_param, $b:pat_param, $c:pat_param| $result:expr) => {{
                let mut results = [0; 32];
                for (lane, result) in results.iter_mut().enumerate() {
                    let ($a, $b, $c) = (first[lane] & width, second[lane] & width, third[lane]);
                    *result = $result;
                }
                results
            }};
        }
        // Flipping the signs gives signed numbers the order of unsigned ones.
        let sign = u64::from(is_signed) << (bits - 1);
        let holds = |comparison, a: u64, b: u64| {
            u64::from(match comparison {
                Comparison::Equal => a == b,
                Comparison::Unequal => a != b,
                Comparison::Less => a ^ sign < b ^ sign,
                Comparison::AtLeast => a ^ sign >= b ^ sign,
            })
        };
        let distance = second[0] as usize;
        match operation {
            Move => each!(|a, _, _| a),
            Add => each!(|a, b, _| a.wrapping_add(b)),
            Subtract => each!(|a, b, _| a.wrapping_sub(b)),
            Multiply | MultiplyWide => each!(|a, b, c| a.wrapping_mul(b).wrapping_add(c)),
            Divide => each!(|a, b, _| a.checked_div(b).unwrap_or(width)),
            Remainder => each!(|a, b, _| a.checked_rem(b).unwrap_or(width)),
            Least => each!(|a, b, _| a.min(b)),
            Greatest => each!(|a, b, _| a.max(b)),
            And => each!(|a, b, _| a & b),
            Or => each!(|a, b, _| a | b),
            Not => each!(|a, _, _| !a),
            Logic => {
                let table = operand(4)[0] ^ u64::from(self.is_faulty);
                let entries: [u64; 8] = from_fn(|case| (table >> case & 1).wrapping_neg());
                let select = |by: u64, yes: u64, no: u64| by & yes | !by & no;
                each!(|a, b, c| {
                    let by_c = |case: usize| select(c, entries[case + 1], entries[case]);
                    select(a, select(b, by_c(6), by_c(4)), select(b, by_c(2), by_c(0)))
                })
            }
            ShiftLeft => each!(|a, b, _| a << b.min(32)),
            ShiftRight => each!(|a, b, _| a >> b.min(32)),
            FunnelLeft => each!(|a, b, c| (b << 32 | a) << (c & 31) >> 32),
            FunnelRight => each!(|a, b, c| (b << 32 | a) >> (c & 31)),
            CountOnes => each!(|a, _, _| a.count_ones().into()),
            HighestBit => each!(|a, _, _| a.checked_ilog2().map_or(width, u64::from)),
            Select => each!(|a, b, c| if c & 1 == 1 { a } else { b }),
            Spread(how) => each!(|a, b, _| holds(how, a, b).wrapping_neg()),
            Test(how) => each!(|a, b, _| holds(how, a, b)),
            TestAnd(how) => each!(|a, b, c| holds(how, a, b) & c),
            TestOr(how) => each!(|a, b, c| holds(how, a, b) | c),
            Any => [first.iter().fold(0, |any, lane| any | lane); 32],
            ShuffleUp => from_fn(|lane| first[lane.checked_sub(distance).unwrap_or(lane)]),
            ShuffleDown => from_fn(|lane| *first.get(lane + distance).unwrap_or(&first[lane])),
            ShuffleButterfly => from_fn(|lane| first[lane ^ distance]),
            _ => unreachable!("it has no single result"),
        }
    }

    fn access(&mut self, instruction: &Instruction, active: Mask, memory: &mut Memory) -> Status {
        let Instruction { operation, bits, ref operands, .. } = *instruction;
        let (values, place) = match operation {
            Operation::Load => operands.split_at(operands.len() - 2),
            _ => (&operands[2..], &operands[..2]),
        };
        let size = bits as usize / 8;
        for lane in lanes(active) {
            let address =
                self.registers[place[0]][lane].wrapping_add(self.registers[place[1]][lane]);
            if !address.is_multiple_of((size * values.len()) as u64) {
                return Err(Failure::MisalignedAddress);
            }
            for (bytes, &value) in
                memory.at(address, size * values.len())?.chunks_mut(size).zip(values)
            {
                let register = &mut self.registers[value][lane];
                let old = bytes.iter().rfold(0, |sum, &byte| sum << 8 | u64::from(byte));
                let new = match operation {
                    Operation::Load => {
                        *register = old;
                        continue;
                    }
                    Operation::AtomicAdd => old.wrapping_add(*register),
                    Operation::AtomicGreatest => old.max(*register),
                    _ => *register,
                };
                bytes.copy_from_slice(&new.to_le_bytes()[..size]);
            }
        }
        Ok(())
    }
}
