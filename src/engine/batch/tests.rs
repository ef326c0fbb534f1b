//! Batches against the cell-by-cell reference.

use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::engine::testing::{FLAT, any_shape, contexts, shape};
use crate::engine::{Engine, Simulation};
use crate::error::ErrorKind;
use crate::rule::testing::any_rule;
use crate::universe::Universe;

fn soups(count: usize) -> Vec<(f64, u64)> {
    (0..count as u64).map(|seed| ([0.4, 1.0, 0.1][seed as usize % 3], seed)).collect()
}

/// The cells of each recorded generation of each board.
fn expected(shape: Shape, rule: &Rule, count: usize, generations: u64, every: u64) -> Vec<Vec<u8>> {
    under_own_rules(shape, &vec![rule.clone(); count], generations, every)
}

fn under_own_rules(shape: Shape, rules: &[Rule], generations: u64, every: u64) -> Vec<Vec<u8>> {
    let mut frames = Vec::new();
    for ((density, seed), rule) in soups(rules.len()).into_iter().zip(rules) {
        let mut soup = Universe::random(shape.size, shape.topology, density, seed).unwrap();
        soup.set_rule(rule.clone());
        let mut simulation = Simulation::new(soup).engine(Engine::Reference);
        for generation in (0..generations).step_by(every as usize).chain([generations]) {
            simulation.step(generation - simulation.generation()).unwrap();
            frames.push(simulation.read().unwrap().to_bytes().unwrap());
        }
    }
    frames
}

fn population(cells: &[u8]) -> u64 {
    cells.iter().map(|&cell| u64::from(cell)).sum()
}

proptest! {
    #![proptest_config(crate::seeded(40))]

    #[test]
    fn every_method_records_what_the_reference_does(
        shape in any_shape(select(&[1, 2, 3, 7, 8, 9, 17][..])),
        rule in any_rule(),
        count in select(&[1, 3, 65, 130, 515][..]),
        generations in 0..6u64,
        every in 1..4u64,
    ) {
        let frames = expected(shape, &rule, count, generations, every);
        let populations: Vec<_> = frames.iter().map(|frame| population(frame)).collect();
        let last: Vec<_> = frames.chunks(frames.len() / count).flat_map(|own| own[own.len() - 1].clone()).collect();
        let schedule = Schedule::new(generations, every);
        let contexts = contexts(&rule);
        let stacked = contexts.iter().map(|context| (Grouping::stacked(shape, context.backend), context));
        for (grouping, context) in stacked.chain([(Grouping::Single(Engine::Auto), &contexts[0])]) {
            let advance = |records: Records<'_>| {
                let mut batch = Batch::random(shape.size, shape.topology, &soups(count)).unwrap();
                batch.advance_by(&grouping, schedule, records, context.clone()).unwrap();
                let mut cells = vec![9; last.len()];
                batch.write_bytes(&mut cells).unwrap();
                assert!(cells == last, "{}", context.label());
            };
            let mut counted = vec![9; frames.len()];
            let mut recorded = vec![9; frames.len() * frames[0].len()];
            advance(Records::None);
            advance(Records::Counts(&mut counted, 1));
            advance(Records::Cells(&mut recorded));
            prop_assert_eq!(&counted, &populations, "{}", context.label());
            prop_assert!(recorded == frames.concat(), "{}", context.label());
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded(120))]

    #[test]
    fn a_few_generations_of_one_board_are_those_of_the_reference(
        width in select(&[1, 2, 62, 63, 64, 65, 126, 127, 128, 192, 256][..]),
        height in select(&[1, 2, 3, 70][..]),
        topology in select(&FLAT[..]),
        rule in any_rule(),
    ) {
        let shape = shape(width, height, topology);
        let frames = expected(shape, &rule, 1, 2, 2);
        for context in contexts(&rule) {
            let mut batch = Batch::random(shape.size, topology, &soups(1)).unwrap();
            batch.advance_by(&Grouping::LongRow, Schedule::new(2, 2), Records::None, context.clone()).unwrap();
            let mut cells = vec![9; frames[1].len()];
            batch.write_bytes(&mut cells).unwrap();
            prop_assert!(cells == frames[1], "{}", context.label());
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded(40))]

    #[test]
    fn boards_follow_their_own_rules_and_count_their_changes(
        shape in any_shape(select(&[1, 2, 3, 8, 9, 13][..])),
        texts in proptest::collection::vec("B0?1?2?3?4?5?6?7?8?/S0?1?2?3?4?5?6?7?8?", 2..300),
        others in proptest::collection::vec(any_rule(), 0..2),
        (generations, every) in (0..40u64, select(&[1, 2, 17][..])),
    ) {
        let rules: Vec<Rule> = texts.iter().map(|text| text.parse().unwrap()).chain(others).collect();
        let frames = under_own_rules(shape, &rules, generations, 1);
        let mut expected = Vec::new();
        for own in frames.chunks(generations as usize + 1) {
            for generation in Every::from(every).generations(generations).map(|it| it as usize) {
                let pairs = || own[generation.saturating_sub(1)].iter().zip(&own[generation]);
                let [births, deaths] = [(&0, &1), (&1, &0)].map(|change| pairs().filter(|it| *it == change).count());
                expected.extend([population(&own[generation]), births as u64, deaths as u64]);
            }
        }
        let backends = Backend::testable().into_iter().map(|it| (Grouping::stacked(shape, it), it));
        let alone = (rules.len() < 40).then(|| (Grouping::Single(Engine::Auto), Backend::default()));
        for (grouping, backend) in backends.chain(alone) {
            let mut batch = Batch::random(shape.size, shape.topology, &soups(rules.len())).unwrap();
            batch.set_rules(rules.clone()).unwrap();
            let mut counts = vec![9; expected.len()];
            let context = Context::new(rules[0].clone(), backend, Workspace::new());
            let schedule = Schedule::new(generations, every);
            batch.advance_by(&grouping, schedule, Records::Counts(&mut counts, 3), context).unwrap();
            prop_assert!(counts == expected, "{backend}");
        }
    }
}

#[test]
fn large_and_full_boards_are_counted_and_recorded() {
    for (width, height, count, every) in [(128, 100, 600, 1), (64, 9, 2, 20), (1100, 1000, 2, 2)] {
        let shape = shape(width, height, Topology::Torus);
        let generations = every + 1;
        let frames = expected(shape, &Rule::default(), count, generations, every);
        let batch = || Batch::random(shape.size, shape.topology, &soups(count)).unwrap();
        let mut counted = vec![0; frames.len()];
        batch().step_counting(generations, every, &mut counted).unwrap();
        assert!(counted.into_iter().eq(frames.iter().map(|frame| population(frame))), "{width}");
        let mut recorded = vec![0; frames.len() * frames[0].len()];
        batch().step_recording(generations, every, &mut recorded).unwrap();
        assert!(recorded == frames.concat(), "{width}");
    }
}

#[test]
fn any_byte_but_zero_is_alive_on_every_back_end() {
    let bytes: Vec<_> =
        (0..3_300_000u32).map(|at| if at % 7 < 3 { 0 } else { (at / 7) as u8 }).collect();
    let cells: Vec<_> = bytes.iter().map(|&byte| u8::from(byte != 0)).collect();
    for (size, length) in [("25x25", 3_300_000), ("1100x1000", 3_300_000), ("5x5", 0)] {
        let batch = Batch::from_bytes(size.parse().unwrap(), Topology::Plane, &bytes[..length]);
        let mut back = vec![9; length];
        batch.unwrap().write_bytes(&mut back).unwrap();
        assert!(back == cells[..length], "{size}");
    }
    for (backend, each) in
        Backend::testable().into_iter().flat_map(|it| [5, 64, 1000].map(|each| (it, each)))
    {
        let mut words = vec![9; 3 * usize::div_ceil(each, 64)];
        let mut back = vec![9; 3 * each];
        backend.pack(&bytes[..3 * each], each, &mut words);
        backend.unpack(&words, each, &mut back, each);
        assert_eq!(back, cells[..3 * each], "{backend}");
    }
}

#[test]
fn an_error_leaves_the_batch_as_it_was() {
    let size = "3x1".parse().unwrap();
    assert!(Batch::from_bytes(size, Topology::Plane, &[1; 4]).is_err());
    let huge = Batch::random("2^40".parse().unwrap(), Topology::Plane, &[(0.5, 1)]);
    assert_eq!(huge.unwrap_err().kind(), ErrorKind::TooLarge);
    for count in [1, 2000] {
        let mut batch = Batch::from_bytes(size, Topology::Plane, &vec![1; 3 * count]).unwrap();
        assert!(batch.step_counting(u64::MAX, 1, &mut [0; 2]).is_err());
        batch.control().cancel();
        assert_eq!(batch.step(u64::MAX).unwrap_err().kind(), ErrorKind::Cancelled);
        let mut cells = vec![0; 3 * count];
        batch.write_bytes(&mut cells).unwrap();
        assert_eq!(cells, vec![1; 3 * count]);
    }
}
