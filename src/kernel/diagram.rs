//! Any rule at all: an interpreter of a [`Diagram`], four vectors a node.

use super::square::{Centres, Gates, Line};
use super::vector::{MAX_WORDS, Vector};
use crate::rule::Diagram;

/// Room for this many nodes is more than any diagram needs. It is a power of two so that a mask
/// replaces bounds checks.
const NODES: usize = 32;
pub(super) const MEMORY_WORDS: usize = NODES * 4 * MAX_WORDS;

/// One signal for each vector of a square.
type Signal<V> = [V; 4];

/// Evaluates a diagram layer by layer, and keeps the value of each node in memory.
///
/// Nodes 0 and 1 are the constants false and true. They are set once and never overwritten.
pub(super) struct Interpreter<'a, V> {
    diagram: &'a Diagram,
    values: &'a mut [Signal<V>; NODES],
}

impl<'a, V: Vector> Interpreter<'a, V> {
    /// `memory` is zeroed and has [`MEMORY_WORDS`] words.
    #[inline(always)]
    pub fn new(diagram: &'a Diagram, memory: &'a mut [V]) -> Self {
        let values =
            memory.as_chunks_mut().0.first_chunk_mut().expect("the memory holds every node");
        values[1] = [values[0][0].splat(u64::MAX); 4];
        Self { diagram, values }
    }

    /// Joins 8 or 16 nodes in a binary tree, whose levels use `cells` in order from the leaves up.
    #[inline(always)]
    fn join_all<const N: usize>(&self, nodes: &[u8; N], cells: &[Signal<V>]) -> Signal<V> {
        let low =
            join(self.join_four(&nodes[..4], cells), cells[2], self.join_four(&nodes[4..8], cells));
        if N == 8 {
            return low;
        }
        join(
            low,
            cells[3],
            join(
                self.join_four(&nodes[8..12], cells),
                cells[2],
                self.join_four(&nodes[12..], cells),
            ),
        )
    }

    #[inline(always)]
    fn join_four(&self, nodes: &[u8], cells: &[Signal<V>]) -> Signal<V> {
        let low = join(self.value(nodes[0]), cells[0], self.value(nodes[1]));
        join(low, cells[1], join(self.value(nodes[2]), cells[0], self.value(nodes[3])))
    }

    #[inline(always)]
    fn value(&self, node: u8) -> Signal<V> {
        self.values[usize::from(node) % NODES]
    }
}

impl<V: Vector> Gates<V> for Interpreter<'_, V> {
    #[inline(always)]
    fn square(&mut self, lines: &[Line<V>; 4], _: Centres<'_, V>) -> [[V; 2]; 2] {
        let Diagram { cells, branches, root } = self.diagram;
        let around = [lines[0].cells, lines[1].cells, lines[2].cells, lines[3].cells];

        // The first layer is every XOR of some of the terms 1, `first`, `second` and their product.
        let [first, second] = signals(&around, &cells[..2]);
        for at in 0..4 {
            let ones = first[at].splat(u64::MAX);
            let both = first[at] & second[at];
            let mut sums = [ones.splat(0); Diagram::FUNCTIONS_OF_TWO];
            for (place, term) in [ones, first[at], second[at], both].into_iter().enumerate() {
                for lower in 0..1 << place {
                    sums[(1 << place) + lower] = sums[lower] ^ term;
                }
            }
            for (node, sum) in sums.into_iter().enumerate().skip(2) {
                self.values[node][at] = sum;
            }
        }

        let middle = signals::<V, 4>(&around, &cells[2..6]);
        for (node, branch) in (Diagram::FUNCTIONS_OF_TWO..).zip(branches) {
            self.values[node % NODES] = self.join_all(branch, &middle);
        }
        let [a, b, c, d] = self.join_all(root, &signals::<V, 3>(&around, &cells[6..]));
        [[a, b], [c, d]]
    }
}

/// Picks the given cells of the neighbourhood, for each vector of the square, out of the 4×4
/// vectors `around` it.
#[inline(always)]
fn signals<V: Vector, const N: usize>(around: &[[V; 4]; 4], cells: &[u8]) -> [Signal<V>; N] {
    let mut signals = [around[0]; N];
    for (signal, &cell) in signals.iter_mut().zip(cells) {
        let x = 2 - usize::from(cell % 3);
        let y = 2 - usize::from(cell / 3).min(2);
        *signal = [around[x][y], around[x + 1][y], around[x][y + 1], around[x + 1][y + 1]];
    }
    signals
}

/// `low ^ (cell & high)`, for each vector of the square.
#[inline(always)]
fn join<V: Vector>(mut low: Signal<V>, cell: Signal<V>, high: Signal<V>) -> Signal<V> {
    for (at, low) in low.iter_mut().enumerate() {
        *low = low.xor_and(cell[at], high[at]);
    }
    low
}
