//! A tree against the sparse blocks of the same cells.

use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::cells::hash::polynomial;
use crate::cells::{Cells, SparseBlocks};
use crate::geometry::FARTHEST;

/// Clusters of cells, around places that lie on the seams of nodes or far out.
fn any_cells() -> impl Strategy<Value = Vec<(i64, i64)>> {
    let centre = || select(&[0, 0, 0, 64, -1000, 1 << 40, FARTHEST - 70, 70 - FARTHEST][..]);
    let cluster =
        (centre(), centre(), proptest::collection::vec((-70..=70i64, -70..=70i64), 0..40));
    let cluster = cluster.prop_map(|(left, top, cells)| {
        cells.into_iter().map(|(x, y)| (left + x, top + y)).collect::<Vec<_>>()
    });
    proptest::collection::vec(cluster, 0..4).prop_map(|clusters| clusters.concat())
}

fn both(cells: &[(i64, i64)]) -> (SparseBlocks, Tree) {
    let mut blocks = SparseBlocks::new(None);
    cells.iter().for_each(|&(x, y)| blocks.or_rows(x, y, &[1]));
    let (nodes, root) = Nodes::of_layout(&blocks, u64::MAX).unwrap();
    (blocks, Tree::new(nodes, root))
}

/// All that can be read of a layout, also around the cell (`x`, `y`).
fn reads(layout: &dyn Layout, (x, y): (i64, i64)) -> impl PartialEq + std::fmt::Debug + use<> {
    let mut spans = Vec::new();
    let mut add_span = |x, y, words: &[u64]| {
        spans.push((x, y, words.to_vec()));
        Ok(())
    };
    // Layouts may cut their spans differently.
    let mut add_words = |x, y, words: &[u64]| {
        let mut live = (x..).step_by(64).zip(words).filter(|(_, word)| **word != 0);
        live.try_for_each(|(x, &word)| add_span(x, y, &[word]))
    };
    layout.visit_spans(&mut add_words).unwrap();
    for area in [Rect::EVERYWHERE, Rect { x: x - 30, y: y - 30, width: 70, height: 33 }] {
        layout.visit_blocks(area, &mut |x, y, block| add_span(x, y, block)).unwrap();
    }
    let mut row = [1; 3];
    let mut column = [1; 100];
    layout.copy_row(x - 70, y, &mut row);
    layout.copy_column(x - 20, y - 50, &mut column);
    (layout.population(), layout.bounding_box(), layout.fingerprint(), spans, row, column)
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn a_tree_reads_as_its_blocks_do(cells in any_cells()) {
        let (blocks, tree) = both(&cells);
        let place = cells.first().copied().unwrap_or_default();
        prop_assert_eq!(reads(&tree, place), reads(&blocks, place));
        prop_assert_eq!(tree.polynomial(), polynomial::of_blocks(&blocks));
        let count = blocks.sparse_blocks().unwrap();
        prop_assert!((count.div_ceil(2)..=2 * count).contains(&tree.blocks()));
        for (x, y) in tree.sample_blocks(5) {
            let mut block = [0; 64];
            blocks.copy_column(x, y, &mut block);
            prop_assert_ne!(block, [0; 64]);
        }
    }

    #[test]
    fn a_change_is_seen_by_no_copy(cells in any_cells(), changes in any_cells()) {
        let (mut blocks, mut tree) = both(&cells);
        let before = (Cells::new(blocks.clone()), Cells::new(tree.clone()));
        let workspace = Workspace::new();
        for (index, &(x, y)) in changes.iter().chain(cells.iter().step_by(2)).enumerate() {
            let alive = index < changes.len();
            blocks.set(x, y, alive, &workspace).unwrap();
            tree.set(x, y, alive, &workspace).unwrap();
        }
        prop_assert_eq!(reads(&tree, (0, 0)), reads(&blocks, (0, 0)));
        let (nodes, root) = Nodes::of_layout(&blocks, u64::MAX).unwrap();
        prop_assert!(tree.has_same_cells(&Tree::new(nodes, root)));
        prop_assert!(before.0.equals(&before.1));
        prop_assert_eq!(Cells::new(tree).equals(&before.1), Cells::new(blocks).equals(&before.0));
    }
}

#[test]
fn rows_that_cross_too_many_nodes_to_list_are_read_all_the_same() {
    let cells: Vec<_> = (0..40_000).map(|index| (index * 300, index * 7 % 200 - 70)).collect();
    let (blocks, tree) = both(&cells);
    assert!(reads(&tree, (0, 0)) == reads(&blocks, (0, 0)));
}

/// Checkpoints store it.
#[test]
fn the_polynomial_never_changes() {
    assert_eq!(both(&[(0, 0), (-100, 7), (1 << 40, -3)]).1.polynomial(), 529_025_108_611_928_822);
}
