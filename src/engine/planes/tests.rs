//! Every back end and plan against the reference.

use proptest::prelude::*;

use super::*;
use crate::cells::{Workspace, mix};
use crate::engine::Simulation;
use crate::engine::testing::{FLAT, any_shape, changes, contexts, shape};
use crate::geometry::Topology;
use crate::rule::Randomness;
use crate::rule::testing::any_wider_rule;
use crate::universe::Universe;

/// A board on which a third of the cells are alive, and some decay.
fn soup(shape: Shape, rule: &Rule, seed: u64) -> Universe {
    let state = |index: u64| match mix(seed ^ mix(index)) {
        random if random % 3 == 0 => 1,
        random if random % 5 == 0 => ((random >> 8) % u64::from(rule.states())) as u8,
        _ => 0,
    };
    let states: Vec<_> = (0..shape.size.cells() as u64).map(state).collect();
    let mut soup =
        Universe::from_states(shape.size, shape.topology, rule.clone(), &states).unwrap();
    soup.generation = seed % 1000;
    soup
}

/// The cells after so many `generations` on an `engine`, and the count after each.
fn stepped(start: &Universe, engine: Engine, generations: u64) -> (Universe, Vec<Count>) {
    let mut simulation = Simulation::new(start.try_clone().unwrap()).engine(engine);
    let counts = changes(&mut simulation, generations, Some(1)).into_iter();
    let counts =
        counts.map(|(_, population, changes)| Count { population, births: changes.births });
    (simulation.into_universe().unwrap(), counts.collect())
}

/// Makes a pass of this `depth` and then one of a single generation, in every context.
fn check_passes(start: &Universe, depth: usize, stripes: usize) {
    let shape = start.shape().unwrap();
    let (expected, populations) = stepped(start, Engine::Reference, depth as u64 + 1);
    for mut context in contexts(&start.rule) {
        context.counts_births = true;
        let mut cells = start.cells.try_clone(&context.workspace).unwrap();
        let rows = 0..shape.size.height() as i64;
        let mut passes =
            Passes::new(Plan::new(shape, rows, (depth, stripes), 0, &context), &context);
        let mut counted = passes.run(&mut cells, start.generation, depth, true, &context).unwrap();
        counted.extend(
            passes.run(&mut cells, start.generation + depth as u64, 1, true, &context).unwrap(),
        );
        assert!(cells.equals(&expected.cells), "{}: {shape}, depth {depth}", context.label());
        assert_eq!(counted, populations, "{}: {shape}", context.label());
    }
}

proptest! {
    #![proptest_config(crate::seeded(120))]

    #[test]
    fn passes_match_the_reference(
        rule in any_wider_rule(),
        mut shape in any_shape(prop_oneof![1..70u64, 60..140u64]),
        (depth, stripes, seed) in (1..7usize, 1..4usize, any::<u64>()),
    ) {
        if rule.range() > 1 && !shape.topology.is_flat() {
            shape.topology = FLAT[seed as usize % 2];
        }
        check_passes(&soup(shape, &rule, seed), if shape.topology.is_flat() { depth } else { 1 }, stripes);
    }
}

proptest! {
    #![proptest_config(crate::seeded(30))]

    #[test]
    fn wide_boards_match_the_reference(
        rule in any_wider_rule().prop_filter("it is quick", |rule| rule.range() < 10),
        width in prop_oneof![(6..14u32).prop_map(|bits| 1 << bits), 3900..4200u64, 8000..9000u64],
        (height, is_torus, depth, seed) in (1..9u64, any::<bool>(), 1..9usize, any::<u64>()),
    ) {
        check_passes(&soup(shape(width, height, FLAT[usize::from(is_torus)]), &rule, seed), depth, 2);
    }

    #[test]
    fn patterns_match_a_board_that_they_do_not_outgrow(
        rule in any_wider_rule().prop_filter("it runs there", |it| it.range() < 6 && it.check_unbounded().is_ok()),
        places in proptest::collection::vec((0..900i64, 0..900i64), 1..6),
        (generations, seed) in (1..80u64, any::<u64>()),
    ) {
        let mut board = Universe::empty("1800".parse().unwrap(), Topology::Plane).unwrap();
        board.rule = rule.clone();
        for (x, y) in places {
            let part = soup(shape(30, 20, Topology::Plane), &rule, seed);
            board.paste(&part, 420 + x, 420 + y, crate::PasteMode::Or).unwrap();
        }
        let (expected, populations) = stepped(&board, Engine::Stripes, generations);
        let (pattern, counted) = stepped(&board.to_unbounded().unwrap(), Engine::Auto, generations);
        prop_assert!(pattern == expected.to_unbounded().unwrap());
        prop_assert_eq!(counted, populations);
    }
}

#[test]
fn deep_passes_and_the_longest_ranges_match_the_reference() {
    let rule = |text: &str| text.parse::<Rule>().unwrap();
    check_passes(&soup(shape(4300, 9, Topology::Torus), &rule("Star Wars"), 1), 130, 2);
    check_passes(&soup(shape(300, 200, Topology::Plane), &rule("Bugs"), 2), 14, 3);
    for (letter, middle) in [('M', 334_000), ('N', 167_000), ('C', 262_300)] {
        let text = format!("R500,C3,S{}-500000,B9-{middle},N{letter}", middle - 100);
        let start = soup(shape(37, 29, Topology::Torus), &rule(&text), 3);
        assert!(stepped(&start, Engine::Stripes, 1) == stepped(&start, Engine::Reference, 1));
    }
}

#[test]
fn a_board_on_disk_has_the_same_history() {
    let directory = tempfile::tempdir().unwrap();
    let rule =
        "345/2/6".parse::<Rule>().unwrap().with_randomness(Randomness::new(0.8, 0.01, 5).unwrap());
    let start = soup(shape(700, 300, Topology::Torus), &rule, 4);
    let mut small = start.try_clone().unwrap();
    small.workspace = Workspace::new().memory(100_000).directory(directory.path());
    small.step(90).unwrap();
    assert!(small.cells.planes().iter().all(|plane| plane.as_board().unwrap().is_in_file()));
    assert!(small == stepped(&start, Engine::Stripes, 90).0);
}

#[test]
fn each_chance_picks_its_share_of_cells_afresh() {
    for (synchrony, noise, expected) in [(0.906, 0.0, 0.094), (0.0, 0.001, 0.999), (0.5, 0.25, 0.5)]
    {
        let mut full = Universe::random("1024".parse().unwrap(), Topology::Torus, 1.0, 1).unwrap();
        let randomness = Randomness::new(synchrony, noise, 9).unwrap();
        full.rule = "B/S".parse::<Rule>().unwrap().with_randomness(randomness);
        let [first, second] = stepped(&full, Engine::Auto, 2).1[..] else { panic!() };
        let after_two = expected * expected + (1.0 - expected) * noise;
        for (count, share) in [(first.population, expected), (second.population, after_two)] {
            let cells = f64::from(1 << 20);
            let deviations =
                (count as f64 - cells * share) / (cells * share * (1.0 - share)).sqrt();
            assert!(deviations.abs() < 4.0, "{randomness}: {count}");
        }
    }
}
