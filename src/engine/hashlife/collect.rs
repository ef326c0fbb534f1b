//! Collecting garbage, also in the middle of a step.
//!
//! Nodes are marked from the top level down, and then moved together from the leaves up, in their
//! order. So the last nodes of a level are always its youngest. A result stays if both its nodes do.

use super::results::{PENDING, UNKNOWN, entry_of, result_of};
use super::solver::Solver;
use crate::cells::tree::{Id, LEAF_LEVEL, Nodes};
use crate::system::Array;

/// What is kept besides the pattern and the step in progress.
#[derive(Clone, Copy)]
struct Policy {
    /// The share of each level, from the youngest node back.
    youngest: f64,
    /// Whether every node that is kept keeps its results.
    results: bool,
    /// The share of the memory that all of it may take.
    most: f64,
}

/// The first of these that frees enough is used.
const POLICIES: [Policy; 4] = [
    Policy { youngest: 0.3, results: true, most: 0.6 },
    Policy { youngest: 0.1, results: true, most: 0.6 },
    Policy { youngest: 0.0, results: true, most: 0.6 },
    Policy { youngest: 0.0, results: false, most: 0.8 },
];

/// For each level from 0 up and each node, 0 if it is garbage. Others hold 1, and later the new id.
type Marks = Vec<Array<Id>>;

impl Solver {
    /// Frees what it can, and says whether that leaves room to go on.
    pub fn collect(&mut self) -> bool {
        // The marks take the place of the indexes, which would be out of date anyway.
        self.nodes.drop_indexes();
        let mut marks = Marks::new();
        let has_room = POLICIES.into_iter().any(|policy| {
            marks.clear();
            marks = self.mark(policy);
            self.marked_bytes(&marks) as f64 <= policy.most * self.memory as f64
        });
        self.compact(marks);
        has_room
    }

    fn mark(&self, policy: Policy) -> Marks {
        let top = self.nodes.top_level().max(self.root.level);
        let count = |level| if level < LEAF_LEVEL { 0 } else { self.nodes.count(level) };
        let mut marks: Marks = (0..=top).map(|level| Array::zeroed(count(level))).collect();
        marks[self.root.level as usize][self.root.id as usize] = 1;
        for level in (LEAF_LEVEL + 1..=top).rev() {
            let (lower, upper) = marks.split_at_mut(level as usize);
            let own = &mut *upper[0];
            let below = &mut *lower[level as usize - 1];
            let state = &self.levels[level as usize];
            let young = (own.len() as f64 * policy.youngest) as usize;
            own.iter_mut().rev().take(young).for_each(|mark| *mark = 1);
            state.wanted.iter().for_each(|&id| own[id as usize] = 1);

            for (branch, _) in self.nodes.branches(level).iter().zip(&*own).filter(is_marked) {
                branch.iter().for_each(|&id| below[id as usize] = 1);
            }
            for (generations, table) in &state.results.0 {
                let mut keep = |&entry| result_of(entry).map(|id| below[id as usize] = 1);
                if policy.results {
                    for (entry, _) in table.iter().zip(&*own).filter(is_marked) {
                        keep(entry);
                    }
                } else if *generations == state.generations {
                    for &id in &state.wanted {
                        keep(&table[id as usize]);
                    }
                }
            }
        }
        marks
    }

    fn marked_bytes(&self, marks: &Marks) -> u64 {
        let of_level = |level: u32| {
            let count = marks[level as usize].iter().filter(|&&mark| mark != 0).count();
            let tables = self.levels[level as usize].results.0.len();
            count as u64 * (Nodes::node_bytes(level) + 4 * tables as u64)
        };
        (LEAF_LEVEL..marks.len() as u32).map(of_level).sum()
    }

    fn compact(&mut self, mut marks: Marks) {
        for marks in &mut marks[LEAF_LEVEL as usize..] {
            // The empty node stays where it is.
            marks[0] = 0;
            for (mark, id) in marks.iter_mut().filter(|mark| **mark != 0).zip(1..) {
                *mark = id;
            }
        }
        self.nodes.leaves.compact(&marks[LEAF_LEVEL as usize], |leaf| leaf);
        for level in LEAF_LEVEL + 1..marks.len() as u32 {
            let own = &*marks[level as usize];
            let below = &*marks[level as usize - 1];
            self.nodes.table(level).compact(own, |branch| branch.map(|id| below[id as usize]));

            let state = &mut self.levels[level as usize];
            for id in state.wanted.iter_mut().chain(&mut state.missing) {
                *id = own[*id as usize];
            }
            for (_, table) in &mut state.results.0 {
                renumber(table, own, below);
            }
        }
        self.root.id = marks[self.root.level as usize][self.root.id as usize];
    }
}

fn is_marked<T>((_, mark): &(T, &Id)) -> bool {
    **mark != 0
}

/// Moves a table of results to the new ids of its `own` level and of the one `below`.
fn renumber(table: &mut Array<u32>, own: &[Id], below: &[Id]) {
    let entries = &mut **table;
    let mut last = 0;
    for (old, &new) in own.iter().enumerate().take(entries.len()).filter(is_marked) {
        last = new as usize;
        entries[last] = match result_of(entries[old]) {
            Some(0) => entry_of(0),
            Some(result) if below[result as usize] != 0 => entry_of(below[result as usize]),
            _ if entries[old] == PENDING => PENDING,
            _ => UNKNOWN,
        };
    }
    table.truncate(last + 1);
}
