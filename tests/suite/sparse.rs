//! The unbounded plane, huge empty boards, and stopping when stable.

use std::collections::HashMap;

use lifegrid::{Engine, Simulation, Size, Topology, Universe};
use serde_json::json;

use crate::support::{Sandbox, cells, in_repository, step_until_stable};

#[test]
fn methuselahs_end_with_their_known_populations() {
    for (name, generations, population) in
        [("r-pentomino", 1103, 116), ("acorn", 5206, 633), ("lidka", 29055, 1625)]
    {
        let mut pattern = Universe::load(in_repository(&format!("data/{name}.rle"))).unwrap();
        pattern.step(generations).unwrap();
        assert_eq!(pattern.population(), population, "{name}");
    }
}

#[test]
fn distance_costs_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("far.rle", "3o1099511627776b3o!");
    sandbox.run("run far.rle -g 1_000_000_000_001 --memory 1M -o far.lgrid");
    let info = sandbox.json("info far.lgrid");
    assert_eq!(
        json!([info["width"], info["topology"], info["population"]]),
        json!([null, "unbounded", 6])
    );
    assert_eq!(
        info["bounding_box"],
        json!({"x": 1, "y": -1, "width": (1u64 << 40) + 4, "height": 3})
    );
    sandbox.refuses("convert far.lgrid far.pbm", 1, &["far.pbm", "RLE"]);

    sandbox.copy("data/gosper-gun.rle");
    sandbox.run("run gosper-gun.rle --size 1e6 --topology torus -g 30000 --memory 64M -o gun.rle");
    assert_eq!(sandbox.json("info gun.rle")["population"], 36 + 5000);
    assert_eq!(
        sandbox.pipe("run - -g 400000 -o - --to json", "bo$2bo$3o!"),
        "[[0,1,0],[0,0,1],[1,1,1]]\n"
    );
}

#[test]
fn auto_moves_to_tiles_and_back() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 2000 --topology torus -o soup.lgrid");
    sandbox.write("seed.rle", "x = 2, y = 2, rule = B2/S:T2000,2000\nbo$2o!");
    for (input, generations, engine) in [
        ("soup.lgrid", 100, "stripes"),
        ("soup.lgrid", 20001, "tiles"),
        ("seed.rle", 9001, "stripes"),
    ] {
        assert_eq!(
            sandbox.json(&format!("run {input} -g {generations} -o auto.lgrid"))["engine"],
            engine
        );
        sandbox.run(&format!("run {input} -g {generations} --engine stripes -o dense.lgrid"));
        sandbox.assert_same("auto.lgrid", "dense.lgrid");
    }
    assert_eq!(sandbox.json("run seed.rle -g 9001")["effective"], true);
    assert_eq!(sandbox.json("run soup.lgrid -g 20001 --memory 1M")["engine"], "stripes");
}

#[test]
fn growth_past_the_budget_stops_after_saving_the_checkpoint() {
    let sandbox = Sandbox::new();
    sandbox.copy("data/gosper-gun.rle");
    let line = "run gosper-gun.rle -g 60000 --checkpoint saved.lgrid -o resumed.rle";
    sandbox.refuses(
        &format!("{line} --engine tiles --memory 200K"),
        1,
        &["--memory", "saved in saved.lgrid"],
    );
    assert!((1..60000).contains(&sandbox.load("saved.lgrid").generation()));
    sandbox.run(line);
    sandbox.run("run gosper-gun.rle -g 60000 -o direct.rle");
    sandbox.assert_same("resumed.rle", "direct.rle");
    sandbox.refuses("run gosper-gun.rle -g 1 --rule B03/S23", 1, &["B0", "--size"]);
}

#[test]
fn stopping_reports_the_period_and_the_generation() {
    let sandbox = Sandbox::new();
    for (runs, board, limit, generation, period) in [
        ("2o$2o!", "", 100, 1, Some(1)),
        ("3o!", "", 100, 2, Some(2)),
        ("3o!", "", 1, 1, None),
        ("6bo$2o$bo3b3o!", "", 1_000_000, 130, Some(1)),
        ("bo$2bo$3o!", "", 5000, 5000, None),
        ("bo$2bo$3o!", "--size 251 --topology torus", 1_000_000, 1004, Some(1004)),
        ("o!", "--size 9 --rule B0/S", 100, 2, Some(2)),
    ] {
        sandbox.write("pattern.rle", runs);
        let report = sandbox
            .json(&format!("run pattern.rle {board} -g {limit} --stop-when-stable -o end.rle"));
        assert_eq!(
            (&report["generation"], report["period"].as_u64()),
            (&json!(generation), period),
            "{runs} {board}"
        );
        assert_eq!(sandbox.load("end.rle").generation(), generation);
    }
}

#[test]
fn every_engine_stops_at_the_first_repeat() {
    for seed in 0..40 {
        let topology = [Topology::Torus, Topology::Plane][seed as usize % 2];
        let soup =
            Universe::random(Size::new(12 + 2 * seed, 12 + 2 * seed).unwrap(), topology, 0.4, seed)
                .unwrap();
        let mut walker = Simulation::new(soup.try_clone().unwrap()).engine(Engine::Stripes);
        let mut seen = HashMap::new();
        let expected = loop {
            let generation = walker.generation();
            let alive = cells(walker.universe().unwrap());
            if alive.is_empty() {
                break (generation, Some(1));
            } else if let Some(earlier) = seen.insert(alive, generation) {
                break (generation, Some(generation - earlier));
            }
            walker.step(1).unwrap();
        };
        for engine in [Engine::Auto, Engine::Stripes, Engine::Tiles] {
            let mut simulation = Simulation::new(soup.try_clone().unwrap()).engine(engine);
            let period = step_until_stable(&mut simulation, 1_000_000);
            assert_eq!((simulation.generation(), period), expected, "seed {seed}, {engine}");
        }
    }
}

#[test]
fn a_checkpoint_does_not_move_the_stop() {
    let sandbox = Sandbox::new();
    sandbox.copy("data/glider.rle");
    let line =
        "run glider.rle --size 10 --topology torus --checkpoint saved.lgrid --stop-when-stable";
    assert_eq!(sandbox.json(&format!("{line} -g 20"))["generation"], 20);
    for _ in 0..2 {
        let report = sandbox.json(&format!("{line} -g 100"));
        assert_eq!(json!([report["generation"], report["period"]]), json!([40, 40]));
    }
}
