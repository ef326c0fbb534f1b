//! A deep pass relies on each cell whose neighbourhood is within a panel, up to the very first and last.

use super::*;
use crate::cells::mix;
use crate::geometry::bits;
use crate::kernel::{Backend, Job};

/// The next generation of the middle one of some `rows`, which are a neighbourhood high.
struct Middle<'a> {
    rule: &'a Larger,
    rows: &'a [Vec<u64>],
}

impl Job for Middle<'_> {
    type Output = Vec<u64>;

    #[inline(always)]
    fn run<V: Vector>(self, zero: V) -> Vec<u64> {
        let words = self.rows[0].len();
        let mut memory = Aligned::zeroed((self.rows.len() + 1) * (words + 2 * V::WORDS));
        let parts = memory.words().chunks_mut(words + 2 * V::WORDS);
        for (part, row) in parts.zip(self.rows) {
            part[V::WORDS..][..words].copy_from_slice(row);
        }
        let columns = words / V::WORDS;
        let vectors = Cell::from_mut(zero.view(memory.words())).as_slice_of_cells();
        let with_ghosts = |row: usize| &vectors[row * (columns + 2)..][..columns + 2];
        let last = self.rows.len() - 1;
        let middle = [last / 2, last + 1].map(|row| Row::of_vectors(with_ghosts(row)));
        let rows =
            (0..=last).map(|row| (&with_ghosts(row)[1..=columns], (row == last).then_some(middle)));
        Counter::new(self.rule, words, V::WORDS).step(rows, 0..words, zero);
        memory.words().rchunks(words + V::WORDS).next().unwrap()[..words].to_vec()
    }
}

fn check(range: u32, neighbourhood: Neighbourhood) {
    let mut rule = Larger { range, neighbourhood, birth: Vec::new(), survival: Vec::new() };
    let half = rule.cells() / 2;
    (rule.birth, rule.survival) = (vec![0..=half], vec![half..=2 * half]);
    let range = range as usize;
    let words = (2 * range + 64).div_ceil(512) * 8;
    let row = |y: usize| (0..words).map(|x| mix((range << 32 | y << 16 | x) as u64)).collect();
    let rows: Vec<Vec<u64>> = (0..=2 * range).map(row).collect();
    let is_alive = |row: &[u64], x: usize| row[x / 64] >> (x % 64) & 1 == 1;
    let next = |x: usize| {
        let counts = rows.iter().zip(-(range as i64)..).map(|(row, dy)| {
            let reach = rule.reach(dy) as usize;
            bits::count(row, x - reach, 2 * reach + 1) as u32
        });
        rule.next(is_alive(&rows[range], x), counts.sum())
    };
    let cells = range..64 * words - range;
    let expected: Vec<_> = cells.clone().map(next).collect();
    for backend in Backend::testable() {
        let found = backend.run(Middle { rule: &rule, rows: &rows });
        let found: Vec<_> = cells.clone().map(|x| is_alive(&found, x)).collect();
        assert!(found == expected, "{rule:?} on {backend}");
    }
}

#[test]
fn squares_are_counted_up_to_the_ends_of_a_row() {
    for range in (2..=170).chain((171..=500).step_by(47)) {
        check(range, Neighbourhood::Moore);
    }
}

#[test]
fn diamonds_and_circles_are_counted_up_to_the_ends_of_a_row() {
    for range in (2..=20).chain([63, 64, 65]) {
        check(range, Neighbourhood::VonNeumann);
        check(range, Neighbourhood::Circular);
    }
}
