//! Any rule without generated code: one gate at a time, over a batch of vectors.

use std::cell::Cell;

use super::row::Row;
use super::stencil::{Neighbour, Rows, Stencil};
use crate::kernel::Scratch;
use crate::kernel::simd::vector::Vector;
use crate::rule::{Gate, INPUTS, Netlist, neighbourhood};

/// This many vectors share the cost of finding out what the next gate is.
const BATCH: usize = 8;

type Batch<V> = [Cell<V>; BATCH];

/// A netlist whose signals are slots of memory. A slot is used again once its value is dead, so that
/// all stay in the L1 cache. The inputs start in the first nine.
pub(in crate::kernel) struct Interpreter {
    /// Each gate, after the slot that it writes.
    gates: Vec<(usize, Gate<usize>)>,
    output: usize,
    slots: usize,
}

impl Interpreter {
    /// The netlist has only two-input gates.
    pub fn new(netlist: &Netlist) -> Self {
        let mut last_reader = vec![0; INPUTS + netlist.gates.len()];
        for (index, gate) in netlist.gates.iter().enumerate() {
            for &input in gate.inputs() {
                last_reader[input as usize] = index;
            }
        }
        last_reader[netlist.output as usize] = usize::MAX;

        let mut slot_of: Vec<usize> = (0..INPUTS).collect();
        let mut slots = INPUTS;
        let mut free = Vec::new();
        let mut gates = Vec::new();
        for (index, gate) in netlist.gates.iter().enumerate() {
            for &input in gate.inputs() {
                let slot = slot_of[input as usize];
                if last_reader[input as usize] == index && !free.contains(&slot) {
                    free.push(slot);
                }
            }
            let slot = free.pop().unwrap_or(slots);
            slots = slots.max(slot + 1);
            gates.push((slot, gate.map(|input| slot_of[input as usize])));
            slot_of.push(slot);
        }
        Self { gates, output: slot_of[netlist.output as usize], slots }
    }

    /// The times that it goes through a batch: once for each input and each gate.
    pub fn passes(&self) -> usize {
        INPUTS + self.gates.len()
    }

    #[inline(always)]
    pub fn step<V: Vector>(&self, stencil: Stencil, rows: Rows<Row<'_, V>>, scratch: &mut Scratch) {
        let zero = rows[0].get(0).splat(0);
        let memory = scratch.words(self.slots * BATCH * V::WORDS);
        let memory = zero.view(memory);
        let slots = Cell::from_mut(memory).as_slice_of_cells().as_chunks().0;
        // A batch is some columns of all the rows that are written.
        let width = BATCH / stencil.output_rows();
        for first in (0..stencil.columns).step_by(width) {
            let count = width.min(stencil.columns - first);
            for (slot, offset) in slots.iter().zip(neighbourhood(|dx, dy| (dx, dy))) {
                for row in 0..stencil.output_rows() {
                    let source = stencil.source((row, first), offset, V::WORDS);
                    read(&rows, source, &slot[row * width..][..count]);
                }
            }
            self.evaluate(slots);
            for row in 0..stencil.output_rows() {
                let results = &slots[self.output][row * width..][..count];
                for (index, result) in (first + 1..).zip(results) {
                    rows[row].set(index, result.get());
                }
            }
        }
    }

    #[inline(always)]
    fn evaluate<V: Vector>(&self, slots: &[Batch<V>]) {
        macro_rules! for_each {
            ($result:ident = |$($input:ident),+| $value:expr) => {{
                $(let $input = &slots[$input];)+
                for (at, result) in slots[$result].iter().enumerate() {
                    $(let $input = $input[at].get();)+
                    result.set($value);
                }
            }};
        }
        for &(result, gate) in &self.gates {
            match gate {
                Gate::Not([a]) => for_each!(result = |a| a.not()),
                Gate::And([a, b]) => for_each!(result = |a, b| a & b),
                Gate::Or([a, b]) => for_each!(result = |a, b| a | b),
                Gate::Xor([a, b]) => for_each!(result = |a, b| a ^ b),
                Gate::AndNot([a, b]) => for_each!(result = |a, b| a.and_not(b)),
                Gate::Ternary(..) => unreachable!("the netlist has only two-input gates"),
            }
        }
    }
}

/// Fills `inputs` from `source` and from the vectors that follow it.
#[inline(always)]
fn read<V: Vector>(rows: &Rows<Row<'_, V>>, source: Neighbour, inputs: &[Cell<V>]) {
    for (at, input) in inputs.iter().enumerate() {
        macro_rules! vector {
            ($address:ident) => {
                rows[$address.row].at_word($address.word + at * V::WORDS)
            };
        }
        input.set(match source {
            Neighbour::Same(own) => vector!(own),
            Neighbour::West(own, None) => vector!(own).shl(1),
            Neighbour::East(own, None) => vector!(own).shr(1),
            Neighbour::West(own, Some(beside)) => vector!(own).shl(1) | vector!(beside).shr(63),
            Neighbour::East(own, Some(beside)) => vector!(own).shr(1) | vector!(beside).shl(63),
        });
    }
}
