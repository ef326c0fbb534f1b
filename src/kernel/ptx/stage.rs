//! A rule's gates, laid over two rows of one group.

use foldhash::HashMap;

use super::GROUP_WORDS;
use crate::rule::{Basis, Effort, Gate, Table, neighbourhood, synthesise};

const WORDS: usize = GROUP_WORDS as usize;
/// The tables of a gate that passes on its first, second or third input.
const VARIABLES: [u64; 3] = [0xF0, 0xCC, 0xAA];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Node {
    /// Rows 0 and 1 are from the turn before, and rows 2 and 3 are new. The first and last columns
    /// are ghosts, which take a cell from the groups on either side.
    Cell { row: usize, column: usize },
    /// A `lop3` of earlier nodes, with the table of a [`Gate::Ternary`].
    Gate(u8, [usize; 3]),
}

/// One generation of one turn of a loop down the board: two rows in, and two rows out.
#[derive(Default)]
pub(crate) struct Stage {
    pub(super) nodes: Vec<Node>,
    /// The nodes that a turn computes, in order.
    pub(super) computed: Vec<usize>,
    /// Each node that it takes from the turn before, and the node that this was there.
    pub(super) carried: Vec<(usize, usize)>,
    /// Rows 1 and 2, a generation later.
    pub(super) outputs: [Vec<usize>; 2],
    /// Whether each node reads only rows 0 and 1.
    is_old: Vec<bool>,
    known: HashMap<Node, usize>,
}

impl Stage {
    pub fn new(table: &Table) -> Self {
        // Circuits share the sums of columns. Transposed, those are sums of rows, which carry over.
        let circuit = synthesise(&table.transposed(), Basis::ThreeInput, Effort::Thorough);
        let mut stage = Self::default();
        for column in 0..WORDS {
            for row in 0..2 {
                let cell = |x, y| Node::Cell { row: row + x, column: column + y };
                let cells = neighbourhood(|x, y| stage.add(cell(x, y)));
                let output = circuit.0[column % 2][row].evaluate(cells, |it| stage.add_gate(it));
                stage.outputs[row].push(output);
            }
        }
        let mut wanted = stage.outputs.concat();
        let mut seen = Vec::new();
        while let Some(node) = wanted.pop() {
            if seen.contains(&node) {
                continue;
            }
            seen.push(node);
            if stage.is_old[node] {
                let before = stage.two_rows_down(node);
                stage.carried.push((node, before));
                wanted.push(before);
            } else {
                stage.computed.push(node);
                wanted.extend(stage.inputs(node));
            }
        }
        stage.computed.sort_unstable();
        stage.carried.sort_unstable();
        stage
    }

    pub fn gates_per_word(&self) -> f64 {
        let gates = self.computed.iter().filter(|&&node| !self.is_cell(node));
        gates.count() as f64 / (2 * WORDS) as f64
    }

    fn is_cell(&self, node: usize) -> bool {
        matches!(self.nodes[node], Node::Cell { .. })
    }

    fn inputs(&self, node: usize) -> &[usize] {
        match &self.nodes[node] {
            Node::Cell { .. } => &[],
            Node::Gate(_, inputs) => inputs,
        }
    }

    fn two_rows_down(&mut self, node: usize) -> usize {
        match self.nodes[node] {
            Node::Cell { row, column } => self.add(Node::Cell { row: row + 2, column }),
            Node::Gate(table, inputs) => {
                let gate = Gate::Ternary(table, inputs).map(|input| self.two_rows_down(input));
                self.add_gate(gate)
            }
        }
    }

    /// A gate that depends on only three cells reads them directly. That undoes the half adders which
    /// suit a CPU, whose gates overwrite an input.
    fn add_gate(&mut self, gate: Gate<usize>) -> usize {
        let distinct = |mut nodes: Vec<usize>| {
            nodes.sort_unstable();
            nodes.dedup();
            nodes
        };
        let expanded = gate.inputs().iter().flat_map(|input| {
            if self.is_cell(*input) { std::slice::from_ref(input) } else { self.inputs(*input) }
        });
        let mut leaves = distinct(expanded.copied().collect());
        if leaves.len() > 3 || !leaves.iter().all(|&leaf| self.is_cell(leaf)) {
            leaves = distinct(gate.inputs().to_vec());
        }
        let table = gate.map(|input| self.table_over(input, &leaves)).value() as u8;
        let inputs = std::array::from_fn(|index| *leaves.get(index).unwrap_or(&leaves[0]));
        self.add(Node::Gate(table, inputs))
    }

    /// A `node` as a function of up to three `leaves`, which determine it.
    fn table_over(&self, node: usize, leaves: &[usize]) -> u64 {
        match (leaves.iter().position(|&leaf| leaf == node), self.nodes[node]) {
            (Some(index), _) => VARIABLES[index],
            (None, Node::Gate(table, inputs)) => {
                Gate::Ternary(table, inputs).map(|input| self.table_over(input, leaves)).value()
            }
            (None, Node::Cell { .. }) => unreachable!("the leaves include its cells"),
        }
    }

    fn add(&mut self, node: Node) -> usize {
        *self.known.entry(node).or_insert_with(|| {
            self.is_old.push(match node {
                Node::Cell { row, .. } => row < 2,
                Node::Gate(_, inputs) => inputs.iter().all(|&input| self.is_old[input]),
            });
            self.nodes.push(node);
            self.nodes.len() - 1
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rule::Rule;

    #[test]
    fn life_takes_eight_gates_and_five_registers_a_word() {
        let stage = Stage::new(Rule::default().table());
        assert_eq!((stage.gates_per_word(), stage.carried.len()), (8.0, 5 * WORDS));
    }
}
