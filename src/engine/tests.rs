//! Every engine and back end against the reference.

use proptest::prelude::*;
use proptest::sample::select;

use super::stripes::Passes;
use super::*;
use crate::board::{Board, Edges, Layout, Rect, Shape, Size, Soup, Topology, Workspace, bits};
use crate::kernel::Backend;
use crate::rule::{Rule, Table};
use crate::universe::Universe;

fn context(rule: Rule, backend: Backend) -> Context {
    Context { backend, ..Context::new(rule, Workspace::new()) }
}

fn soup(shape: Shape, seed: u64) -> Board {
    let mut board = Board::empty(shape, &Workspace::new()).unwrap();
    let soup = Soup::new(0.4, seed).unwrap();
    board.fill_in_parallel(|start, words| soup.fill(start, words));
    board
}

/// Steps a soup in passes of `depth` on every back end, and compares each with the reference.
fn check_stripes(shape: Shape, rule: &Rule, generations: u64, depth: usize, stripes: usize) {
    let seed = shape.size.width() ^ generations << 20;
    let mut expected = soup(shape, seed);
    let reference = context(rule.clone(), Backend::default());
    let mut populations = Vec::new();
    for _ in 0..generations {
        expected = reference::step(&expected, &reference).unwrap();
        populations.push(expected.population());
    }
    for backend in Backend::testable() {
        let context = context(rule.clone(), backend);
        let mut board = soup(shape, seed);
        let mut left = generations;
        let mut engine = Passes::forced(&board, depth, stripes, &context);
        let mut census = Vec::new();
        while left > 0 {
            left -= engine.advance(&mut board, left, Some(&mut census), &context).unwrap();
        }
        assert_eq!(census, populations, "{backend}: {rule}:{shape}");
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
fn margins_hold_for_the_deepest_passes() {
    // Signals in Replicator travel at the speed of light, so a margin one cell short would show.
    for (width, depth) in [(700, 64), (700, 65), (1100, 128), (4200, 128)] {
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

/// Life, Life-like, isotropic, hexagonal, von Neumann and arbitrary rules.
fn any_rule() -> impl Strategy<Value = Rule> {
    let counts = "0?1?2?3?4?5?6?7?8?";
    let lettered =
        "0?(1c?)?(2-?a?c?i?k?)?(3-?e?j?n?q?r?y?)?(4-?a?k?t?w?z?)?(5c?i?j?)?(6-?e?n?)?(7e?)?8?";
    let spelled = |pattern: String| proptest::string::string_regex(&pattern).unwrap();
    let texts = prop_oneof![
        spelled("B3/S23".into()),
        spelled(format!("B{counts}/S{counts}")),
        spelled(format!("B{lettered}/S{lettered}")),
        spelled("B0?1?2?3?4?/S0?1?2?3?4?[HV]".into()),
        spelled("MAP[A-Za-z0-9+/]{86}".into()),
    ];
    texts.prop_map(|text| text.parse().unwrap())
}

fn any_shape(sides: impl Strategy<Value = u64> + Clone) -> impl Strategy<Value = Shape> {
    let edges = || select(&[Edges::Horizontal, Edges::Vertical][..]);
    let topology = prop_oneof![
        select(&[Topology::Plane, Topology::Torus, Topology::CrossSurface, Topology::Sphere][..]),
        (edges(), -200..200i64).prop_map(|(edges, shift)| Topology::ShiftedTorus { edges, shift }),
        (edges(), any::<bool>())
            .prop_map(|(twisted, shifted)| Topology::KleinBottle { twisted, shifted }),
    ];
    (sides.clone(), sides, topology).prop_map(|(width, height, topology)| {
        shape(width, if topology == Topology::Sphere { width } else { height }, topology)
    })
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn every_circuit_on_all_512_neighbourhoods(rule in any_rule()) {
        for backend in Backend::testable() {
            let mut board = Board::empty(shape(3 * 512, 3, Topology::Plane), &Workspace::new()).unwrap();
            for (cells, bit) in (0..512).flat_map(|cells| (0..9).map(move |bit| (cells, bit))) {
                let row = &mut board.words_mut().0[24 * (2 - bit / 3)..];
                bits::set(row, 3 * cells + 2 - bit % 3, cells >> bit & 1 == 1);
            }
            let context = context(rule.clone(), backend);
            Passes::new(&board, 1, &context).unwrap().advance(&mut board, 1, None, &context).unwrap();
            let computed = Table::from_fn(|cells| bits::get(board.row(1), 3 * cells + 1));
            prop_assert_eq!(&computed, rule.table(), "{}", backend);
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

/// Takes a universe through `stages` on every back end, each on its own engine, and compares the
/// cells after each stage and every counted population with the reference's.
fn check_stages(universe: &Universe, stages: &[(Engine, u64, bool)], threads: usize) {
    let mut reference = Simulation::new(universe.try_clone().unwrap()).engine(Engine::Reference);
    let start =
        |backend| Simulation::new(universe.try_clone().unwrap()).backend(backend).threads(threads);
    let mut simulations: Vec<_> = Backend::testable().into_iter().map(start).collect();
    for &(engine, generations, counting) in stages {
        let mut expected = Vec::new();
        reference
            .step_counting(generations, |generation, population| {
                expected.push((generation, population))
            })
            .unwrap();
        simulations = simulations.into_iter().map(|simulation| simulation.engine(engine)).collect();
        for (simulation, backend) in simulations.iter_mut().zip(Backend::testable()) {
            if counting {
                let mut counted = Vec::new();
                simulation
                    .step_counting(generations, |generation, population| {
                        counted.push((generation, population))
                    })
                    .unwrap();
                assert_eq!(counted, expected, "{backend}: {universe:?}, {stages:?}");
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
            assert!(same, "{backend}: {universe:?}, {stages:?}");
        }
    }
}

fn any_stages() -> impl Strategy<Value = Vec<(Engine, u64, bool)>> {
    let engine =
        select(&[Engine::Tiles, Engine::Tiles, Engine::Tiles, Engine::Stripes, Engine::Auto][..]);
    proptest::collection::vec((engine, prop_oneof![1..8u64, 8..50u64], any::<bool>()), 1..4)
}

proptest! {
    #![proptest_config(crate::seeded(120))]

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
            let mut census = Vec::new();
            simulation.step_counting(601, |_, population| census.push(population)).unwrap();
            (simulation.into_universe().unwrap().cells.fingerprint(), census)
        };
        let expected = run(Engine::Stripes);
        assert!(
            expected.1[..300] == [8; 300]
                && expected.1[300..].iter().any(|&population| population != 8)
        );
        assert_eq!(run(Engine::Tiles), expected, "{direction:?} {offset}");
    }
}
