//! The choices themselves. No test here looks at the clock.

use super::*;
use crate::cells::Workspace;
use crate::engine::hashlife::FIRST_STEP;
use crate::engine::{Recorder, Simulation};
use crate::kernel::Backend;
use crate::universe::Universe;

fn soup(side: &str) -> Universe {
    Universe::random_unbounded(side.parse().unwrap(), 0.4, 1, &Workspace::new()).unwrap()
}

/// The engine after each advance, with repeats left out. Populations are wanted `every` so often.
fn engines_used(start: Universe, generations: u64, every: Option<u64>) -> Vec<Engine> {
    let goal = start.generation() + generations;
    // The choice depends on the back end, and every CPU has this one.
    let scalar = "scalar".parse::<Backend>().unwrap();
    let mut simulation = Simulation::new(start).backend(scalar).threads(1);
    let mut engines = Vec::new();
    while simulation.generation() < goal {
        let record = &mut |_, _, _| {};
        let recorder = every.map(|_| Recorder { first: 0, every, wants_changes: false, record });
        // A deadline that has passed allows one advance.
        simulation.step_until(goal, Some(Instant::now()), recorder).unwrap();
        engines.push(simulation.execution().engine);
    }
    engines.dedup();
    engines
}

#[test]
fn chaos_is_left_to_the_others_and_its_ash_to_hashlife() {
    let engines = engines_used(soup("2000"), 50_000, None);
    assert_eq!((engines[0], engines[engines.len() - 1]), (Engine::HashLife, Engine::HashLife));
    assert!(engines.contains(&Engine::Tiles), "{engines:?}");
    assert!(!engines_used(soup("2000"), 300, None).contains(&Engine::HashLife));
}

#[test]
fn an_edit_after_a_far_jump_does_not_bar_hashlife() {
    const JUMP: u64 = 1 << 40;
    let mut acorn = Simulation::new(Universe::load("data/acorn.rle").unwrap());
    acorn.step(JUMP).unwrap();
    acorn.edit(|universe| universe.set(5000, 0, true)).unwrap();
    // Each call is one advance, and the other engines would need billions.
    for _ in 0..20_000 {
        acorn.step_until(2 * JUMP, Some(Instant::now()), None).unwrap();
    }
    assert_eq!(acorn.generation(), 2 * JUMP);
}

#[test]
fn a_large_regular_tree_is_not_cut_into_tiles_for_a_short_run() {
    let mut gun = Universe::load("data/gosper-gun.rle").unwrap();
    gun.step(1 << 24).unwrap();
    assert_eq!(engines_used(gun, 64, None), [Engine::HashLife]);
}

#[test]
fn hashlife_counts_only_the_generations_that_are_wanted() {
    let gun = Universe::load("data/gosper-gun.rle").unwrap();
    assert_eq!(engines_used(gun, 200_000, Some(100)).last(), Some(&Engine::HashLife));
}

#[test]
fn an_engine_may_decline_a_rule() {
    let engines = |rule: &str| {
        let chooser = Chooser::new(Engine::HashLife, &Cells::dead(None), &rule.parse().unwrap());
        chooser.candidates.iter().map(|stepper| stepper.engine()).collect::<Vec<_>>()
    };
    assert_eq!(engines("B3/S23"), [Engine::HashLife]);
    assert_eq!(engines("B0/S23"), [Engine::Stripes, Engine::Tiles, Engine::Reference]);
}

/// How many laps a trial takes, if they would be this many times as slow as its rival's.
fn laps_tried(slowdowns: &[f64], entry: f64) -> usize {
    let rival = Cost { entry, generation: 1e5 };
    let own = Cost { entry: 0.0, generation: 3e5 };
    let mut outlook = Outlook { call: 1 << 14, counted_every: None, behind: 0, ahead: 1 << 14 };
    let mut trial = Trial::default();
    let mut time = 0.0;
    for (lap, slowdown) in slowdowns.iter().enumerate() {
        if trial.is_due_for_review().unwrap_or(true) && !trial.review(own, Some(rival), outlook) {
            return lap;
        }
        let generations = outlook.behind.max(FIRST_STEP);
        time += slowdown * rival.generation * generations as f64;
        trial.record(generations, time);
        outlook.behind += generations;
        outlook.ahead -= generations;
    }
    slowdowns.len()
}

#[test]
fn a_trial_outlasts_its_allowance_only_while_it_improves() {
    assert_eq!(laps_tried(&[30.0, 29.0, 1.0, 0.1], 0.0), 2);
    assert_eq!(laps_tried(&[30.0, 10.0, 9.0, 0.1], 0.0), 3);
    assert_eq!(laps_tried(&[30.0, 10.0, 2.0, 0.5, 0.5, 0.5], 0.0), 6);
    assert_eq!(laps_tried(&[200.0, 10.0], 0.0), 1);
}

#[test]
fn a_trial_goes_on_where_moving_the_cells_would_cost_more() {
    assert_eq!(laps_tried(&[3.0; 9], 0.0), 4);
    assert_eq!(laps_tried(&[3.0; 9], 1e10), 9);
}
