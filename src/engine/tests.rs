//! Every engine and back end against the reference.

use proptest::prelude::*;
use proptest::sample::select;

use super::stripes::Stripes;
use super::*;
use crate::board::{Board, Shape, Size, Soup, Topology};

fn context(rule: Rule, backend: Backend) -> Context {
    Context { rule, backend, threads: 1, workspace: Workspace::new(), control: Control::default() }
}

fn soup(shape: Shape, seed: u64) -> Board {
    let (mut board, soup) =
        (Board::empty(shape, &Workspace::new()).unwrap(), Soup::new(0.4, seed).unwrap());
    board.fill_in_parallel(|start, words| soup.fill(start, words));
    board
}

/// Steps a soup in passes of `depth` on every back end, and compares each with the reference.
fn check_stripes(shape: Shape, rule: &Rule, generations: u64, depth: usize, stripes: usize) {
    let seed = shape.size.width() ^ generations << 20;
    let mut expected = soup(shape, seed);
    for _ in 0..generations {
        expected = reference::step(&expected, &context(rule.clone(), Backend::default())).unwrap();
    }
    for backend in Backend::testable() {
        let (context, mut board, mut left) =
            (context(rule.clone(), backend), soup(shape, seed), generations);
        let mut engine = Stripes::forced(&board, depth, stripes, &context);
        while left > 0 {
            left -= engine.pass(&mut board, left, &context).unwrap();
        }
        assert!(
            board.words() == expected.words(),
            "{backend}: {rule}:{shape}, {generations} generations, depth {depth}, {stripes} stripes"
        );
    }
}

fn shape(width: u64, height: u64, topology: Topology) -> Shape {
    Shape::new(Size::new(width, height).unwrap(), topology).unwrap()
}

const FLAT: [Topology; 2] = [Topology::Plane, Topology::Torus];

/// One less than, equal to and one more than each of `boundaries`.
fn around(boundaries: impl IntoIterator<Item = u64>) -> Vec<u64> {
    boundaries.into_iter().flat_map(|boundary| [boundary - 1, boundary, boundary + 1]).collect()
}

#[test]
fn the_reference_moves_a_glider_round_a_torus() {
    let mut board = Board::empty(shape(8, 8, Topology::Torus), &Workspace::new()).unwrap();
    board.words_mut().0[..3].copy_from_slice(&[0b010, 0b100, 0b111]);
    for generation in 1..=32 {
        board = reference::step(&board, &context(Rule::default(), Backend::default())).unwrap();
        match generation {
            4 => assert_eq!(board.words(), [0, 0b0100, 0b1000, 0b1110, 0, 0, 0, 0]),
            32 => assert_eq!(board.words(), [0b010, 0b100, 0b111, 0, 0, 0, 0, 0]),
            _ => assert_eq!(board.population(), 5),
        }
    }
}

#[test]
fn tiny_boards() {
    for (width, height) in (1..=4).flat_map(|width| (1..=4).map(move |height| (width, height))) {
        for (topology, generations) in
            FLAT.into_iter().flat_map(|topology| (1..4).map(move |count| (topology, count)))
        {
            check_stripes(shape(width, height, topology), &Rule::default(), generations, 3, 2);
        }
    }
}

#[test]
fn widths_around_every_word_vector_and_strip() {
    let strips = (6..=15).map(|power| 1 << power);
    let with_margins =
        (9..=14).flat_map(|power| [(1 << power) - 128, (1 << power) - 64, (2 << power) - 256]);
    for width in around(strips.chain(with_margins)) {
        for topology in FLAT {
            check_stripes(shape(width, 7, topology), &Rule::default(), 3, 2, 1);
        }
    }
}

#[test]
fn margins_hold_for_the_deepest_passes() {
    // Signals in this rule travel at the speed of light, so a margin one cell short would show.
    for (width, depth) in [(700, 64), (700, 65), (1100, 128), (4200, 128)] {
        for topology in FLAT {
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
