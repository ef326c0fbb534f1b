//! Register allocation for straight-line code.
//!
//! All uses are known in advance, so the value that gives up its register is the one whose next use
//! is furthest ahead (Belady's rule). An input need not be saved first, and neither need a value
//! that has been spilled before. A gate reads either straight from memory if that is its last use,
//! or if registers are scarce.

use super::machine::{Instruction, Machine, Operand, Register};
use super::program::Step;
use crate::kernel::code::stencil::Address;
use crate::rule::{Gate, Signal};

/// Spilled values go to a seventh row.
pub(super) const SPILL_ROW: usize = 6;

const NEVER: usize = usize::MAX;
/// This many registers are left free for the gates that follow.
const SPARE_REGISTERS: usize = 3;

/// The instructions for `steps`, and the words of the spill row that they use.
pub(super) fn allocate(steps: &[Step], machine: Machine) -> (Vec<Instruction>, usize) {
    let mut allocator = Allocator::new(steps, machine);
    for (now, &step) in steps.iter().enumerate() {
        allocator.add(now, step);
    }
    (allocator.instructions, allocator.spill_words)
}

#[derive(Clone, Copy)]
struct Value {
    register: Option<Register>,
    memory: Option<Address>,
    /// The next step that reads it, after the current one.
    next_use: usize,
}

struct Allocator {
    machine: Machine,
    values: Vec<Value>,
    /// For each step, the next one that reads each of its inputs.
    later_uses: Vec<[usize; 3]>,
    holders: Vec<Option<Signal>>,
    free_spills: Vec<Address>,
    spill_words: usize,
    instructions: Vec<Instruction>,
}

impl Allocator {
    fn new(steps: &[Step], machine: Machine) -> Self {
        let mut values = vec![Value { register: None, memory: None, next_use: NEVER }; steps.len()];
        let mut later_uses = vec![[NEVER; 3]; steps.len()];
        for (now, step) in steps.iter().enumerate().rev() {
            for (later, &input) in later_uses[now].iter_mut().zip(step.inputs()) {
                *later = values[input as usize].next_use;
            }
            for &input in step.inputs() {
                values[input as usize].next_use = now;
            }
        }
        Self {
            machine,
            values,
            later_uses,
            holders: vec![None; machine.registers],
            free_spills: Vec::new(),
            spill_words: 0,
            instructions: Vec::new(),
        }
    }

    fn value(&self, signal: Signal) -> Value {
        self.values[signal as usize]
    }

    fn add(&mut self, now: usize, step: Step) {
        let inputs = step.inputs();
        for (&input, later) in inputs.iter().zip(self.later_uses[now]) {
            self.values[input as usize].next_use = later;
        }
        let (result, instruction) = match step {
            Step::Input(address) => return self.values[now].memory = Some(address),
            Step::Store(address, input) => {
                let register = self.load(input, inputs);
                (None, Instruction::Store(address, register))
            }
            Step::Prefetch(address) => (None, Instruction::Prefetch(address)),
            Step::Ones => {
                let result = self.vacate(&[]);
                (Some(result), Instruction::Ones(result))
            }
            Step::Shift(input, bits) => {
                let (result, from) = if self.machine.overwrites {
                    let register = self.expendable(input, inputs);
                    (register, register)
                } else {
                    let from = self.load(input, inputs);
                    (self.for_result(inputs), from)
                };
                (Some(result), Instruction::Shift(result, from, bits))
            }
            Step::Gate(gate) => {
                let (result, gate) = self.place_gate(gate);
                (Some(result), Instruction::Gate(result, gate))
            }
        };
        self.instructions.push(instruction);
        for &input in inputs {
            self.release_if_dead(input);
        }
        if let Some(register) = result {
            self.hold(now as Signal, register);
            self.release_if_dead(now as Signal);
        }
    }

    /// Finds the register of a gate's result, and the places of its inputs.
    fn place_gate(&mut self, gate: Gate) -> (Register, Gate<Operand>) {
        let inputs = gate.inputs();
        let overwrites = self.machine.overwrites || matches!(gate, Gate::Ternary(..));
        let overwritten = overwrites.then(|| match gate {
            Gate::AndNot([_, negated]) => negated,
            _ => self.cheapest_to_overwrite(inputs),
        });
        if let Some(input) = overwritten.filter(|&input| self.is_worth_keeping(input)) {
            self.load(input, inputs);
        }
        let readable = if matches!(gate, Gate::AndNot(_)) { &inputs[..1] } else { inputs };
        let in_memory = readable
            .iter()
            .copied()
            .filter(|&input| self.machine.reads_memory && Some(input) != overwritten)
            .filter(|&input| inputs.iter().filter(|&&other| other == input).count() == 1)
            .filter(|&input| self.value(input).register.is_none())
            .filter(|&input| !self.is_worth_keeping(input))
            .max_by_key(|&input| self.value(input).next_use);
        for &input in inputs {
            if ![in_memory, overwritten].contains(&Some(input)) {
                self.load(input, inputs);
            }
        }
        let result = match overwritten {
            Some(input) => self.expendable(input, inputs),
            None => self.for_result(inputs),
        };
        let operand = |input| match Some(input) == overwritten {
            true => Operand::Register(result),
            false => self.operand(input),
        };
        (result, gate.map(operand))
    }

    /// Whether a value is needed again, and registers are to spare.
    fn is_worth_keeping(&self, signal: Signal) -> bool {
        let free = self.holders.iter().filter(|holder| holder.is_none()).count();
        self.value(signal).next_use != NEVER && free > SPARE_REGISTERS
    }

    /// Best is an input that dies in a register, and next one that must be loaded anyway. Of two
    /// such, Zen 5 is up to a fifth faster if it overwrites the newer.
    fn cheapest_to_overwrite(&self, inputs: &[Signal]) -> Signal {
        let merit = |&input: &Signal| {
            let Value { register, next_use, .. } = self.value(input);
            (next_use == NEVER && register.is_some(), register.is_none(), next_use, input)
        };
        inputs.iter().copied().max_by_key(merit).unwrap_or(inputs[0])
    }

    fn operand(&self, signal: Signal) -> Operand {
        match self.value(signal) {
            Value { register: Some(register), .. } => Operand::Register(register),
            Value { memory: Some(address), .. } => Operand::Memory(address),
            _ => unreachable!("a value is kept until its last use"),
        }
    }

    fn load(&mut self, signal: Signal, busy: &[Signal]) -> Register {
        if let Some(register) = self.value(signal).register {
            return register;
        }
        let register = self.vacate(busy);
        self.instructions.push(Instruction::Move(register, self.operand(signal)));
        self.hold(signal, register);
        register
    }

    /// A register that has the value, and that the next instruction may overwrite.
    fn expendable(&mut self, signal: Signal, busy: &[Signal]) -> Register {
        if let Value { register: Some(register), next_use: NEVER, .. } = self.value(signal) {
            return register;
        }
        let register = self.vacate(busy);
        self.instructions.push(Instruction::Move(register, self.operand(signal)));
        register
    }

    /// A register for the result of an instruction, which may be that of an input that dies in it.
    fn for_result(&mut self, inputs: &[Signal]) -> Register {
        let values = inputs.iter().map(|&input| self.value(input));
        let dying = values.filter(|value| value.next_use == NEVER).find_map(|value| value.register);
        dying.unwrap_or_else(|| self.vacate(inputs))
    }

    /// A free register, or else the one whose value is needed last. It holds none of the `busy` signals.
    fn least_needed(&self, busy: &[Signal]) -> Register {
        let mut least = (0, 0);
        for (register, holder) in self.holders.iter().enumerate() {
            let Some(signal) = holder else { return register };
            let next_use = self.value(*signal).next_use;
            if next_use > least.1 && !busy.contains(signal) {
                least = (register, next_use);
            }
        }
        least.0
    }

    fn vacate(&mut self, busy: &[Signal]) -> Register {
        let register = self.least_needed(busy);
        let Some(signal) = self.holders[register].take() else { return register };
        self.values[signal as usize].register = None;
        if self.value(signal).memory.is_none() {
            let fresh = Address { row: SPILL_ROW, word: self.spill_words };
            let address = self.free_spills.pop().unwrap_or(fresh);
            self.spill_words = self.spill_words.max(address.word + self.machine.lanes);
            self.values[signal as usize].memory = Some(address);
            self.instructions.push(Instruction::Store(address, register));
        }
        register
    }

    fn hold(&mut self, signal: Signal, register: Register) {
        self.holders[register] = Some(signal);
        self.values[signal as usize].register = Some(register);
    }

    fn release_if_dead(&mut self, signal: Signal) {
        let value = &mut self.values[signal as usize];
        if value.next_use != NEVER {
            return;
        }
        if let Some(register) = value.register.take() {
            self.holders[register] = None;
        }
        self.free_spills.extend(value.memory.take().filter(|address| address.row == SPILL_ROW));
    }
}
