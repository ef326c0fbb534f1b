//! Each dense scheme against the reference, on every back end and kind of code.

use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::chunks::{ChunkPlan, Chunks};
use super::passes::{Passes, constraints};
use super::whole::WholeBoard;
use crate::cells::{Board, Layout, Soup, Workspace};
use crate::engine::stepper::WorkingForm;
use crate::engine::testing::{FLAT, any_shape, around, contexts, shape};
use crate::engine::{Context, reference};
use crate::geometry::{Shape, Topology, bits};
use crate::kernel::Count;
use crate::kernel::{Backend, Folding};
use crate::rule::testing::any_rule;
use crate::rule::{Rule, Table};

fn soup(shape: Shape, seed: u64) -> Board {
    let mut board = Board::empty(shape, &Workspace::new()).unwrap();
    let soup = Soup::new(0.4, seed).unwrap();
    board.fill_in_parallel(|start, words| soup.fill(start, words));
    board
}

/// Has `step` take a soup through `generations` in every context, and push the count after each.
/// Both must be the reference's.
fn check(
    shape: Shape,
    rule: &Rule,
    generations: u64,
    step: impl Fn(&mut Board, &mut Vec<Count>, &Context),
) {
    let seed = shape.size.width() ^ generations << 20;
    let counts_births = !(shape.size.height() + generations).is_multiple_of(3);
    let mut expected = soup(shape, seed);
    let reference = Context::new(rule.clone(), Backend::default(), Workspace::new());
    let mut populations = Vec::new();
    for _ in 0..generations {
        let next = reference::step(&expected, &reference).unwrap();
        let mut count = reference::count(&expected, &next).unwrap();
        count.births *= u128::from(counts_births);
        populations.push(count);
        expected = next;
    }
    for mut context in contexts(rule) {
        context.counts_births = counts_births;
        let mut board = soup(shape, seed);
        let mut counts = Vec::new();
        step(&mut board, &mut counts, &context);
        assert_eq!(counts, populations, "{}: {shape}", context.label());
        assert!(board.words() == expected.words(), "{}: {shape}", context.label());
    }
}

fn check_stripes(shape: Shape, rule: &Rule, generations: u64, depth: usize, stripes: usize) {
    check(shape, rule, generations, |board, counts, context| {
        let mut passes = Passes::forced(board, depth, stripes, context);
        let mut left = generations;
        while left > 0 {
            left -= passes.advance(board, left, Some(counts), context).unwrap();
        }
    });
}

/// `choose` picks among the foldings that a back end has.
fn check_whole(
    shape: Shape,
    rule: &Rule,
    generations: u64,
    choose: impl Fn(&[Folding]) -> Folding,
) {
    check(shape, rule, generations, |board, counts, context| {
        let foldings: Vec<_> = Folding::candidates(shape, context.backend).collect();
        let mut whole = WholeBoard::new(board, choose(&foldings), context);
        assert_eq!(whole.population(), board.population());
        assert_eq!(whole.advance(generations, Some(counts), context), generations);
        let stepped = whole.to_board();
        board.words_mut().0.copy_from_slice(stepped.words());
    });
}

#[test]
fn tiny_boards() {
    for width in 1..=4 {
        for height in 1..=4 {
            for topology in FLAT {
                for generations in 1..4 {
                    check_stripes(
                        shape(width, height, topology),
                        &Rule::default(),
                        generations,
                        3,
                        2,
                    );
                }
            }
        }
    }
}

#[test]
fn widths_around_every_word_vector_and_panel() {
    let panels = (6..=15).map(|power| 1 << power);
    let with_margins =
        (9..=14).flat_map(|power| [(1 << power) - 128, (1 << power) - 64, (2 << power) - 256]);
    for width in around(panels.chain(with_margins)) {
        for topology in FLAT {
            check_stripes(shape(width, 7, topology), &Rule::default(), 3, 2, 1);
        }
    }
}

#[test]
fn rows_that_are_handed_over_are_stepped_and_counted_once() {
    let rule = "Replicator".parse().unwrap();
    for (width, depth, slab) in [(70, 1, 1), (200, 1, 7), (700, 2, 3), (300, 9, 5), (17000, 6, 12)]
    {
        for topology in [Topology::Plane, Topology::Torus, "klein-bottle".parse().unwrap()] {
            check(shape(width, 97, topology), &rule, 10, |board, counts, context| {
                let mut passes = Passes::forced(board, depth, 2, context);
                passes.always_share(slab);
                let mut left = 10;
                while left > 0 {
                    left -= passes.advance(board, left, Some(counts), context).unwrap();
                }
            });
        }
    }
}

#[test]
fn margins_hold_for_the_deepest_passes() {
    // Signals in Replicator travel at the speed of light, so a margin one cell short would show.
    for (width, depth) in [(700, 64), (700, 65), (1100, 128), (4200, 128), (300, 192), (4100, 512)]
    {
        for topology in FLAT {
            check_stripes(
                shape(width, 20, topology),
                &"Replicator".parse().unwrap(),
                depth as u64,
                depth,
                2,
            );
            check_stripes(shape(width, 20, topology), &Rule::default(), depth as u64, depth, 2);
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded(150))]

    #[test]
    fn heights_depths_and_stripes(
        width in select(around([2, 64, 128])),
        height in prop_oneof![1..40u64, select(around([64, 128, 256]))],
        topology in select(&FLAT[..]),
        depth in prop_oneof![1..9usize, select(&[31, 63, 64, 65, 128][..])],
        passes in 1..3u64,
        extra in 0..3u64,
        stripes in 1..=5usize,
    ) {
        check_stripes(shape(width, height, topology), &Rule::default(), depth as u64 * passes + extra - 1, depth, stripes);
    }
}

proptest! {
    #![proptest_config(crate::seeded(100))]

    #[test]
    fn every_circuit_on_all_512_neighbourhoods(rule in any_rule()) {
        for context in contexts(&rule) {
            let mut board = Board::empty(shape(3 * 512, 3, Topology::Plane), &Workspace::new()).unwrap();
            for (cells, bit) in (0..512).flat_map(|cells| (0..9).map(move |bit| (cells, bit))) {
                let row = &mut board.words_mut().0[24 * (2 - bit / 3)..];
                bits::set(row, 3 * cells + 2 - bit % 3, cells >> bit & 1 == 1);
            }
            Passes::new(&board, 1, &context).unwrap().advance(&mut board, 1, None, &context).unwrap();
            let computed = Table::from_fn(|cells| bits::get(board.row(1), 3 * cells + 1));
            prop_assert_eq!(&computed, rule.table(), "{}", context.label());
        }
    }

    #[test]
    fn any_rule_on_any_topology(
        rule in any_rule(),
        shape in any_shape(prop_oneof![1..6u64, 6..150u64, select(around([64, 128]))]),
        depth in prop_oneof![3 => 1..6usize, 1 => select(&[31, 32, 33, 48][..])],
        generations in 1..60u64,
        stripes in 1..=3usize,
    ) {
        check_stripes(shape, &rule, generations, depth, stripes);
    }
}

#[test]
fn single_generations_around_every_word_and_vector() {
    // This rule tells every neighbour from its mirror image.
    let asymmetric = format!("MAP{}", &"lifegrid+0123456789/".repeat(5)[..86]);
    for rule in [Rule::default(), asymmetric.parse().unwrap()] {
        for width in around([2, 64, 128, 256, 512, 576, 1024, 4096]) {
            for (height, topology) in [(9, Topology::Plane), (10, Topology::Torus)] {
                check_stripes(shape(width, height, topology), &rule, 2, 1, 2);
            }
        }
    }
}

#[test]
fn every_folding_of_a_board() {
    let count = Folding::candidates(shape(1, 1, Topology::Plane), Backend::default()).count();
    for (width, height) in [(1, 1), (3, 2), (64, 64), (67, 131), (1030, 5), (5, 1030)] {
        for topology in FLAT {
            for index in 0..count {
                let shape = shape(width, height, topology);
                check_whole(shape, &Rule::default(), 3, |foldings| foldings[index]);
            }
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded(100))]

    #[test]
    fn any_rule_on_any_folded_board(
        rule in any_rule(),
        shape in any_shape(prop_oneof![1..6u64, 6..200u64, select(around([64, 128]))]),
        generations in 1..8u64,
        folding in any::<Index>(),
    ) {
        check_whole(shape, &rule, generations, |foldings| *folding.get(foldings));
    }

    #[test]
    fn chunks_of_any_number_and_depth(
        // Signals in Replicator travel at the speed of light, so a halo one cell short would show.
        rule in prop_oneof![Just("Replicator".parse().unwrap()), any_rule()],
        breadth in prop_oneof![1..10u64, select(around([64]))],
        length in 900..1300u64,
        is_flat in any::<bool>(),
        topology in select(&FLAT[..]),
        depth in prop_oneof![3 => 1..6usize, 1 => Just(64)],
        count in select(&[1, 3, 4, 5, 7, 12][..]),
        threads in 1..=3usize,
    ) {
        let shape = if is_flat { shape(length, breadth, topology) } else { shape(breadth, length, topology) };
        let generations = depth as u64 * if depth < 64 { 2 } else { 1 };
        check(shape, &rule, generations, |board, counts, context| {
            let limits = constraints(board, generations, context);
            let (plan, _) = ChunkPlan::new(shape, &limits, depth, count, threads).unwrap();
            let mut chunks = Chunks::new(plan, context);
            let mut left = generations;
            while left > 0 {
                left -= chunks.advance(board, left, Some(counts), context);
            }
        });
    }
}
