//! HashLife against tiles, over spans that are too long for the reference.

use proptest::prelude::*;
use proptest::sample::select;

use super::hashed::Hashed;
use crate::cells::Workspace;
use crate::engine::stepper::WorkingForm;
use crate::engine::{Context, Engine, Simulation};
use crate::error::{ErrorKind, Remedy};
use crate::geometry::{Size, Topology};
use crate::kernel::Backend;
use crate::rule::Rule;
use crate::rule::testing::any_rule;
use crate::universe::Universe;

fn soup(side: u64, seed: u64, corner: (i64, i64)) -> Universe {
    let board =
        Universe::random(Size::new(side, side).unwrap(), Topology::Plane, 0.4, seed).unwrap();
    let workspace = Workspace::new();
    Universe::new(board.cells.moved(corner, None, &workspace).unwrap(), &workspace)
}

fn stepped(start: &Universe, engine: Engine, generations: u64) -> Universe {
    let mut simulation = Simulation::new(start.try_clone().unwrap()).engine(engine);
    simulation.step(generations).unwrap();
    simulation.into_universe().unwrap()
}

proptest! {
    #![proptest_config(crate::seeded(40))]

    #[test]
    fn any_steps_give_the_cells_of_tiles(
        rule in prop_oneof![Just(Rule::default()), any_rule().prop_filter("B0", |rule| !rule.fills_emptiness())],
        side in 4..70u64,
        corner in (select(&[-20, 1 << 31, -(1i64 << 61)][..]), select(&[-7, 1000, (1i64 << 62) - 9000][..])),
        calls in proptest::collection::vec(prop_oneof![1..40u64, 40..300u64], 1..5),
    ) {
        let mut start = soup(side, side, corner);
        // Other rules may fill the plane, which makes long runs slow.
        let factor = if rule == Rule::default() { 7 } else { 1 };
        start.set_rule(rule);
        let mut simulation = Simulation::new(start.try_clone().unwrap()).engine(Engine::HashLife);
        for generations in calls {
            simulation.step(factor * generations).unwrap();
            start = stepped(&start, Engine::Tiles, factor * generations);
            prop_assert_eq!(simulation.population(), start.population());
            prop_assert_eq!(simulation.universe().unwrap(), &start);
        }
    }

    #[test]
    fn collections_in_mid_step_change_nothing(
        seed in 0..1000u64,
        kibibytes in 200..600u64,
        generations in 1000..3000u64,
    ) {
        let start = soup(200, seed, (-90, 5));
        let context = Context::new(Rule::default(), Backend::default(), Workspace::new().memory(kibibytes << 10));
        let mut hashed = Hashed::new(&start.cells, &context).unwrap();
        let mut remaining = generations;
        let mut collections = 0;
        while remaining > 0 {
            remaining -= hashed.advance(remaining, None, &context).unwrap();
            collections += hashed.solver.work.collections;
        }
        prop_assert!(collections > 0);
        let expected = stepped(&start, Engine::Tiles, generations);
        prop_assert!(hashed.to_cells().unwrap().equals(&expected.cells));
    }
}

#[test]
fn a_pattern_that_outgrows_the_memory_stops_whole() {
    let mut start = soup(30, 1, (0, 0));
    start.set_rule("B34/S34".parse().unwrap());
    let mut tight = start.try_clone().unwrap();
    tight.workspace = Workspace::new().memory(256 << 10);
    let mut simulation = Simulation::new(tight).engine(Engine::HashLife);
    let error = simulation.step(1 << 30).unwrap_err();
    assert_eq!((error.kind(), error.remedies()), (ErrorKind::TooLarge, &[Remedy::RaiseMemory][..]));
    let reached = simulation.generation();
    assert!(reached > 200, "{reached}");
    assert_eq!(simulation.into_universe().unwrap(), stepped(&start, Engine::Tiles, reached));
}

#[test]
fn short_steps_do_not_fill_the_budget() {
    let glider = Universe::from_cells(&[(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]).unwrap();
    let context =
        Context::new(Rule::default(), Backend::default(), Workspace::new().memory(8 << 30));
    let mut hashed = Hashed::new(&glider.cells, &context).unwrap();
    let mut generation = 0;
    for _ in 0..60_000 {
        generation += hashed.advance(1_000_000, None, &context).unwrap();
        assert!(hashed.solver.bytes() < 48 << 20, "{}", hashed.solver.bytes());
    }
    assert_eq!(hashed.bounding_box().unwrap().x, generation as i64 / 4);
}

#[test]
fn a_glider_goes_to_the_end_of_the_coordinates() {
    let glider = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];
    let mut simulation = Simulation::new(Universe::from_cells(&glider).unwrap());
    simulation.step(1 << 63).unwrap();
    let moved = glider.map(|(x, y)| (x + (1 << 61), y + (1 << 61)));
    assert!(simulation.universe().unwrap().has_same_cells(&Universe::from_cells(&moved).unwrap()));
    let error = simulation.step((1 << 63) - 1).unwrap_err();
    assert!(error.to_string().contains("end of the coordinates"), "{error}");
    assert_eq!(simulation.generation(), u64::MAX - 11);
}
