//! Every engine and back end against the reference.

use proptest::prelude::*;
use proptest::sample::select;

use super::testing::{FLAT, any_shape, around, contexts, shape};
use super::*;
use crate::cells::{Board, Layout, Workspace};
use crate::geometry::{FARTHEST, Rect, Size, Topology};
use crate::kernel::Backend;
use crate::rule::Rule;
use crate::rule::testing::any_rule;
use crate::universe::Universe;

#[test]
fn the_reference_moves_a_glider_round_a_torus() {
    let mut board = Board::empty(shape(8, 8, Topology::Torus), &Workspace::new()).unwrap();
    board.words_mut().0[..3].copy_from_slice(&[0b010, 0b100, 0b111]);
    let context = Context::new(Rule::default(), Backend::default(), Workspace::new());
    for generation in 1..=32 {
        board = reference::step(&board, &context).unwrap();
        match generation {
            4 => assert_eq!(board.words(), [0, 0b0100, 0b1000, 0b1110, 0, 0, 0, 0]),
            32 => assert_eq!(board.words(), [0b010, 0b100, 0b111, 0, 0, 0, 0, 0]),
            _ => assert_eq!(board.population(), 5),
        }
    }
}

/// Takes a universe through `stages` in every context, each on its own engine, and compares the
/// cells after each stage and every counted population with the reference's.
fn check_stages(universe: &Universe, stages: &[(Engine, u64, bool)], threads: usize) {
    let mut reference = Simulation::new(universe.try_clone().unwrap()).engine(Engine::Reference);
    let contexts = contexts(&universe.rule);
    let start = |context: &Context| {
        let simulation = Simulation::new(universe.try_clone().unwrap()).threads(threads);
        simulation.backend(context.backend).kernel(context.kernel().clone())
    };
    let mut simulations: Vec<_> = contexts.iter().map(start).collect();
    for &(engine, generations, counting) in stages {
        let first = reference.generation();
        let changed = testing::changes(&mut reference, generations, Some(1));
        let expected: Vec<_> =
            changed.iter().map(|&(generation, population, _)| (generation, population)).collect();
        simulations = simulations.into_iter().map(|simulation| simulation.engine(engine)).collect();
        for (simulation, context) in simulations.iter_mut().zip(&contexts) {
            if counting && generations % 2 == 1 {
                let every = [Some(1), Some(4), None][generations as usize % 3];
                let mut expected = changed.clone();
                expected.retain(|it| {
                    it.0 == first + generations
                        || every.is_some_and(|every| (it.0 - first).is_multiple_of(every))
                });
                let counted = testing::changes(simulation, generations, every);
                assert_eq!(counted, expected, "{}: {universe:?}, {stages:?}", context.label());
            } else if counting {
                let mut counted = Vec::new();
                simulation
                    .step_counting(generations, |generation, population| {
                        counted.push((generation, population))
                    })
                    .unwrap();
                assert_eq!(counted, expected, "{}: {universe:?}, {stages:?}", context.label());
            } else {
                simulation.step(generations).unwrap();
            }
            let expected = reference.universe().unwrap();
            let area = Rect { x: 3, y: -5, width: 70, height: 90 };
            assert_eq!(simulation.population(), expected.population());
            assert_eq!(simulation.bounding_box(), expected.bounding_box());
            assert_eq!(simulation.region(area).unwrap(), expected.region(area).unwrap());
            let same =
                simulation.universe().unwrap().cells.equals(&reference.universe().unwrap().cells);
            assert!(same, "{}: {universe:?}, {stages:?}", context.label());
        }
    }
}

fn any_stages() -> impl Strategy<Value = Vec<(Engine, u64, bool)>> {
    let engine = select(
        &[
            Engine::Tiles,
            Engine::Tiles,
            Engine::Tiles,
            Engine::Stripes,
            Engine::Auto,
            Engine::HashLife,
            Engine::HashLife,
        ][..],
    );
    proptest::collection::vec((engine, prop_oneof![1..8u64, 8..50u64], any::<bool>()), 1..4)
}

proptest! {
    #![proptest_config(crate::seeded(80))]

    #[test]
    fn engines_agree_on_boards(
        rule in prop_oneof![Just(Rule::default()), any_rule()],
        (width, height) in (select(around([6, 12, 52, 104, 160])), select(around([6, 12, 52, 104, 160]))),
        topology in select(&FLAT[..]),
        density in select(&[0.02, 0.1, 0.4][..]),
        stages in any_stages(),
    ) {
        let mut soup = Universe::random(Size::new(width, height).unwrap(), topology, density, width).unwrap();
        soup.set_rule(rule);
        check_stages(&soup, &stages, 1);
    }

    #[test]
    fn engines_agree_on_the_unbounded_plane(
        rule in prop_oneof![Just(Rule::default()), any_rule().prop_filter("B0", |rule| !rule.fills_emptiness())],
        corner in (-70..70i64, select(&[-60, 0, 45, -(1i64 << 61)][..])),
        cells in proptest::collection::vec((0..16i64, 0..16i64), 0..120),
        stages in any_stages(),
    ) {
        let mut pattern = Universe::unbounded();
        pattern.set_rule(rule);
        for (x, y) in cells {
            pattern.set(corner.0 + x, corner.1 + y, true).unwrap();
        }
        check_stages(&pattern, &stages, 1);
    }
}

/// A glider leaves by each corner, and a blinker's ends leave and would come back.
#[test]
fn every_engine_fails_in_the_same_generation_at_the_end_of_the_coordinates() {
    let glider = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]
        .map(|(x, y)| (FARTHEST - 72 + x, FARTHEST - 80 + y));
    let blinker = [(0, FARTHEST), (1, FARTHEST), (2, FARTHEST)];
    for (cells, last) in [(&glider[..], 282), (&blinker, 0)] {
        for (right, down) in [(1, 1), (1, -1), (-1, 1), (-1, -1)] {
            let cells: Vec<_> = cells.iter().map(|(x, y)| (x * right, y * down)).collect();
            let end = |&(engine, _): &(Engine, &str)| {
                let pattern = Universe::from_cells(&cells).unwrap();
                let mut simulation = Simulation::new(pattern).engine(engine);
                let error = simulation.step(1 << 40).unwrap_err();
                assert!(error.to_string().contains("end of the coordinates"), "{engine}: {error}");
                assert_eq!(simulation.generation(), last, "{engine}");
                simulation.into_universe().unwrap()
            };
            let ends: Vec<_> = NAMES.iter().map(end).collect();
            assert!(ends.iter().all(|end| *end == ends[0]));
        }
    }
}

#[test]
fn an_oscillator_at_the_end_of_the_coordinates_reaches_any_generation() {
    let upright = [(FARTHEST - 1, -1), (FARTHEST - 1, 0), (FARTHEST - 1, 1)];
    let mut blinker = Universe::from_cells(&upright).unwrap();
    blinker.step(u64::MAX).unwrap();
    assert_eq!(blinker.to_cells().unwrap(), [(FARTHEST - 2, 0), (FARTHEST - 1, 0), (FARTHEST, 0)]);
}

#[test]
fn tiles_on_several_threads() {
    let soup = Universe::random(Size::new(1400, 1300).unwrap(), Topology::Torus, 0.3, 1).unwrap();
    for threads in 2..=5 {
        check_stages(
            &soup,
            &[(Engine::Tiles, 6, false), (Engine::Tiles, 13, threads % 2 == 0)],
            threads,
        );
    }
}

/// Gliders cross every edge, corner and seam of a 2×2 torus of tiles, and hit sleeping oscillators.
#[test]
fn gliders_wake_sleeping_tiles() {
    for (direction, offset) in [(1, 1), (1, -1), (-1, 1), (-1, -1)]
        .into_iter()
        .flat_map(|direction| (0..52).map(move |offset| (direction, offset)))
    {
        let mut board = Universe::empty(Size::new(104, 104).unwrap(), Topology::Torus).unwrap();
        let mut set = |x: i64, y: i64| {
            board
                .set(
                    (x * direction.0 + offset).rem_euclid(104),
                    (y * direction.1).rem_euclid(104),
                    true,
                )
                .unwrap()
        };
        for (x, y) in [(21, 20), (22, 21), (20, 22), (21, 22), (22, 22)] {
            set(x, y);
        }
        for x in 109..112 {
            set(x, 110);
        }
        let run = |engine| {
            let mut simulation = Simulation::new(board.try_clone().unwrap()).engine(engine);
            let mut counts = Vec::new();
            simulation.step_counting(601, |_, population| counts.push(population)).unwrap();
            (simulation.into_universe().unwrap().cells.fingerprint(), counts)
        };
        let expected = run(Engine::Stripes);
        assert!(
            expected.1[..300] == [8; 300]
                && expected.1[300..].iter().any(|&population| population != 8)
        );
        assert_eq!(run(Engine::Tiles), expected, "{direction:?} {offset}");
    }
}

proptest! {
    #![proptest_config(crate::seeded(30))]

    /// Short calls and long ones make the dense engine change its method.
    #[test]
    fn a_board_goes_from_one_dense_method_to_another(
        rule in any_rule(),
        shape in any_shape(1..100u64),
        calls in proptest::collection::vec((prop_oneof![1..4u64, 20..100u64], any::<bool>()), 2..6),
    ) {
        let mut soup = Universe::random(shape.size, shape.topology, 0.4, 1).unwrap();
        soup.set_rule(rule);
        let stage = |&(generations, counting)| (Engine::Stripes, generations, counting);
        check_stages(&soup, &calls.iter().map(stage).collect::<Vec<_>>(), 1);
    }
}
