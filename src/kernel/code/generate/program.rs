//! A circuit laid over a stencil: straight-line code in which each value is computed once.

use foldhash::HashMap;

use super::machine::Machine;
use crate::kernel::code::stencil::{
    Address, Arrangement, FETCH_AHEAD_WORDS, FIRST_INPUT, Neighbour, Stencil,
};
use crate::kernel::simd::prefetch::LINE_WORDS;
use crate::rule::{Circuit, Gate, Signal, neighbourhood};

/// One step of a program. Its index is the signal by which later steps read its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Step {
    /// A vector in memory, which stays as it is. Nothing happens until a step reads it.
    Input(Address),
    /// All ones. It takes the place of [`Gate::Not`], which x86 lacks.
    Ones,
    Gate(Gate),
    /// Shifts each lane towards its top bit, or away from it if the count is negative.
    Shift(Signal, i8),
    Store(Address, Signal),
    /// A hint to bring an address into the cache. It need not be within its row.
    Prefetch(Address),
}

impl Step {
    pub fn inputs(&self) -> &[Signal] {
        match self {
            Self::Input(_) | Self::Ones | Self::Prefetch(_) => &[],
            Self::Gate(gate) => gate.inputs(),
            Self::Shift(input, _) | Self::Store(_, input) => std::slice::from_ref(input),
        }
    }
}

/// Whether the stencil runs the circuit of the rule with rows and columns swapped.
///
/// A circuit shares most of its work along a row. Where a cell's left and right neighbours take
/// shifts, sharing is possible only between the vectors above and below each other.
pub(in crate::kernel) fn is_transposed(stencil: Stencil) -> bool {
    stencil.arrangement != Arrangement::Woven
}

pub(super) fn build(circuit: &Circuit, stencil: Stencil, machine: Machine) -> Vec<Step> {
    let Stencil { arrangement, columns } = stencil;
    // Going column by column keeps fewer values alive, and square by square is a little faster.
    let by_squares = arrangement == Arrangement::Woven && machine.registers > 16;
    let width = if by_squares { 2 } else { 1 };
    let mut builder = Builder {
        circuit,
        stencil,
        lanes: machine.lanes,
        steps: Vec::new(),
        known: HashMap::default(),
    };
    for first in (0..columns).step_by(width) {
        let group = first..columns.min(first + width);
        let outputs = (0..stencil.output_rows())
            .flat_map(|row| group.clone().map(move |column| (row, column)));
        // Gates on a single column start the longest chains, so they come first.
        for line in (first..group.end + 2).filter(|_| by_squares) {
            for output in outputs.clone() {
                builder.evaluate(output, |dx| output.1 + dx == line);
            }
        }
        for (row, column) in outputs {
            let word = column * machine.lanes;
            if arrangement == Arrangement::Plain && word.is_multiple_of(LINE_WORDS) {
                let ahead = Address { row: FIRST_INPUT + 2 + row, word: word + FETCH_AHEAD_WORDS };
                builder.add(Step::Prefetch(ahead));
            }
            let result = builder.evaluate((row, column), |_| true).expect("all inputs are known");
            let result = builder.signal(result);
            builder.add(Step::Store(Stencil::target(row, column, machine.lanes), result));
        }
    }
    builder.steps
}

/// A signal of one output's netlist. A neighbour is shifted only when it is first needed.
#[derive(Clone, Copy)]
enum Value {
    Neighbour(Neighbour),
    Computed(Signal),
}

struct Builder<'a> {
    circuit: &'a Circuit,
    stencil: Stencil,
    lanes: usize,
    steps: Vec<Step>,
    known: HashMap<Step, Signal>,
}

impl Builder<'_> {
    /// Adds those gates of one output that read only the chosen columns of its neighbourhood, and
    /// returns the output if it is among them.
    fn evaluate(
        &mut self,
        (row, column): (usize, usize),
        chosen: impl Fn(usize) -> bool,
    ) -> Option<Value> {
        let Self { circuit, stencil, lanes, .. } = *self;
        let netlist = match stencil.arrangement {
            Arrangement::Woven => &circuit.0[row][column % 2],
            Arrangement::Plain => &circuit.0[0][row],
            Arrangement::Window => &circuit.0[0][column % 2],
        };
        let sources = neighbourhood(|dx, dy| {
            let offset = if is_transposed(stencil) { (dy, dx) } else { (dx, dy) };
            chosen(dx).then(|| Value::Neighbour(stencil.source((row, column), offset, lanes)))
        });
        netlist.evaluate(sources, |gate| {
            gate.inputs().iter().all(Option::is_some).then(|| {
                let gate = gate.map(|input| input.map_or(0, |input| self.signal(input)));
                Value::Computed(self.gate(gate))
            })
        })
    }

    fn signal(&mut self, value: Value) -> Signal {
        match value {
            Value::Neighbour(Neighbour::Same(own)) => self.add(Step::Input(own)),
            Value::Neighbour(Neighbour::West(own, beside)) => self.shifted(own, beside, 1),
            Value::Neighbour(Neighbour::East(own, beside)) => self.shifted(own, beside, -1),
            Value::Computed(signal) => signal,
        }
    }

    fn shifted(&mut self, own: Address, beside: Option<Address>, direction: i8) -> Signal {
        let own = self.add(Step::Input(own));
        let moved = self.add(Step::Shift(own, direction));
        let Some(beside) = beside else { return moved };
        let beside = self.add(Step::Input(beside));
        let carry = self.add(Step::Shift(beside, -63 * direction));
        self.gate(Gate::Or([moved, carry]))
    }

    fn gate(&mut self, gate: Gate) -> Signal {
        let gate = match gate {
            Gate::Not([input]) => Gate::Xor([input, self.add(Step::Ones)]),
            other => other,
        };
        self.add(Step::Gate(gate.canonical()))
    }

    fn add(&mut self, step: Step) -> Signal {
        *self.known.entry(step).or_insert_with(|| {
            self.steps.push(step);
            self.steps.len() as Signal - 1
        })
    }
}
