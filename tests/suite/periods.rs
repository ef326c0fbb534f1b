//! The search for a period, against a list of every generation, and `info --period`.

use std::collections::HashMap;

use lifegrid::{Engine, ErrorKind, Fate, Loader, PasteMode, Simulation, Topology, Universe};
use serde_json::json;

use crate::support::{Sandbox, cells, in_repository, stderr};

/// The start, period and displacement of the first repeat, or else the generation of death.
type Ending = Option<Result<(u64, u64, (i64, i64)), u64>>;

/// Remembers every generation of the reference engine. Only on the unbounded plane may cells move.
fn by_listing(universe: &Universe, generations: u64) -> Ending {
    let engine = if universe.size().is_some() { Engine::Reference } else { Engine::Tiles };
    let mut simulation = Simulation::new(universe.try_clone().unwrap()).engine(engine);
    let mut seen = HashMap::new();
    for now in 0..=generations {
        let state = simulation.universe().unwrap();
        let live = state.bounding_box().filter(|_| state.size().is_none()).unwrap_or_default();
        let mut shape: Vec<_> =
            cells(state).iter().map(|(x, y)| (x - live.x, y - live.y)).collect();
        shape.sort_unstable();
        if shape.is_empty() && !state.rule().to_string().starts_with("B0") {
            return Some(Err(now));
        }
        if let Some((start, x, y)) = seen.insert(shape, (now, live.x, live.y)) {
            return Some(Ok((start, now - start, (live.x - x, live.y - y))));
        }
        simulation.step(1).unwrap();
    }
    None
}

fn by_search(universe: &Universe, generations: u64, engine: Engine) -> Ending {
    match Simulation::new(universe.try_clone().unwrap()).engine(engine).fate(generations).unwrap() {
        Fate::Repeats(found) => {
            Some(Ok((found.start(), found.generations(), found.displacement())))
        }
        Fate::Dies(generation) => Some(Err(generation)),
        _ => None,
    }
}

#[test]
fn small_soups_end_as_a_list_of_their_generations_says() {
    let mut kinds = [0; 4];
    for seed in 0..120 {
        let soup = Universe::random("5x4".parse().unwrap(), Topology::Plane, 0.45, seed).unwrap();
        let soup = Universe::from_cells(&cells(&soup)).unwrap();
        let expected = by_listing(&soup, 400);
        let engine = [Engine::Auto, Engine::Tiles, Engine::HashLife][seed as usize % 3];
        assert_eq!(by_search(&soup, 400, engine), expected, "seed {seed}");
        kinds[match expected {
            None => 0,
            Some(Err(_)) => 1,
            Some(Ok((_, _, (0, 0)))) => 2,
            Some(Ok(_)) => 3,
        }] += 1;
        // The bound is exact.
        if let Some(ending) = expected {
            let age = ending.map_or_else(|death| death, |(start, period, _)| start + period);
            assert_eq!(by_search(&soup, age, engine), expected, "seed {seed}");
            assert!(age == 0 || by_search(&soup, age - 1, engine).is_none(), "seed {seed}");
        }
    }
    assert!(!kinds.contains(&0), "{kinds:?}");
}

#[test]
fn boards_end_as_a_list_of_their_generations_says() {
    for rule in ["B3/S23", "B36/S125", "B03/S23", "B2/S34H"] {
        for (seed, board) in (0..).zip(["P9,7", "K8*,7", "C7,6", "S7", "T6,6", "T70,3", "T9+2,5"]) {
            let sandbox = Sandbox::new();
            sandbox.run(&format!("random --rule {rule}:{board} --seed {seed} -o a.lgrid"));
            let soup = sandbox.load("a.lgrid");
            let found = by_search(&soup, 1500, Engine::Auto);
            if !matches!(found, Some(Ok((_, _, displacement))) if displacement != (0, 0)) {
                assert_eq!(found, by_listing(&soup, 1500), "{rule}:{board}");
            }
        }
    }
}

#[test]
fn a_spaceship_is_one_on_a_board_and_across_the_edges_of_a_torus() {
    for board in ["P40,30", "T7,9", "T2000,1500", "K30*,30"] {
        let rule = format!("B3/S23:{board}");
        let sandbox = Sandbox::new();
        sandbox.copy("data/glider.rle");
        let corner = if board.starts_with('T') { "--at 0,0" } else { "" };
        sandbox.run(&format!("convert glider.rle a.lgrid --rule {rule} {corner}"));
        sandbox.run("convert a.lgrid a.lgrid --rotate 180");
        let ship = sandbox.load("a.lgrid");
        assert_eq!(by_search(&ship, 100, Engine::Auto), Some(Ok((0, 4, (-1, -1)))), "{board}");
    }
}

/// A 60×60 torus with copies of a pattern, each at a place and so many generations old.
fn torus_of(rle: &str, copies: &[(i64, i64, u64)]) -> Universe {
    let mut torus = Universe::empty("60".parse().unwrap(), Topology::Torus).unwrap();
    for &(x, y, generations) in copies {
        let mut copy = Loader::new().read(format!("x = 0, y = 0\n{rle}").as_bytes()).unwrap();
        copy.step(generations).unwrap();
        torus.paste(&copy, x, y, PasteMode::Or).unwrap();
    }
    torus
}

#[test]
fn evenly_spaced_objects_on_a_torus_have_their_own_period() {
    let glider = "bo$2bo$3o!";
    let pentadecathlon = "2bo4bo$2ob4ob2o$2bo4bo!";
    let mut opposed = torus_of(glider, &[(5, 5, 0)]);
    let backward = Universe::from_cells(&[(0, 0), (1, 0), (2, 0), (0, 1), (1, 2)]).unwrap();
    opposed.paste(&backward, 35, 5, PasteMode::Or).unwrap();
    for (index, (torus, generations, displacement)) in [
        (torus_of(glider, &[(0, 0, 0), (30, 0, 0)]), 4, (1, 1)),
        (torus_of(glider, &[(0, 0, 0), (30, 7, 0)]), 4, (1, 1)),
        (torus_of(glider, &[(0, 0, 0), (20, 40, 0), (40, 20, 0)]), 4, (1, 1)),
        (torus_of("bo2bo$o$o3bo$4o!", &[(5, 5, 0), (35, 5, 0)]), 4, (-2, 0)),
        (torus_of(pentadecathlon, &[(9, 9, 0), (9, 29, 5), (9, 49, 10)]), 15, (0, 0)),
        (opposed, 240, (0, 0)),
    ]
    .into_iter()
    .enumerate()
    {
        let expected = Some(Ok((0, generations, displacement)));
        assert_eq!(by_search(&torus, 1000, Engine::Auto), expected, "case {index}");
    }
}

#[test]
fn a_cancelled_search_ends() {
    let gun = Simulation::new(Loader::new().load(in_repository("data/gosper-gun.rle")).unwrap());
    gun.control().cancel();
    assert_eq!(gun.fate(u64::MAX).unwrap_err().kind(), ErrorKind::Cancelled);
}

#[test]
fn info_says_what_it_found() {
    let sandbox = Sandbox::new();
    for file in ["glider", "pulsar", "gosper-gun"] {
        sandbox.copy(&format!("data/{file}.rle"));
    }
    sandbox.write("lwss.rle", "x = 5, y = 4\nbo2bo$o$o3bo$4o!");
    sandbox.write("corner.rle", "x = 2, y = 2\n2o$o!");
    sandbox.write("lone.rle", "x = 1, y = 1\no!");
    for (line, ending) in [
        ("glider.rle", "4, a spaceship\ndisplacement  (1, 1)\nspeed         c/4 diagonal"),
        ("lwss.rle", "4, a spaceship\ndisplacement  (-2, 0)\nspeed         c/2 orthogonal"),
        ("pulsar.rle", "3, an oscillator\ndisplacement  (0, 0)"),
        ("corner.rle", "1, a still life from generation 1 on\ndisplacement  (0, 0)"),
        ("lone.rle", "none: it dies out at generation 1"),
        ("gosper-gun.rle", "none found by 10,000 generations; -g searches further"),
        ("glider.rle -g 3", "none found by 3 generations; -g searches further"),
    ] {
        let text = sandbox.run(&format!("info --period {line}"));
        assert!(text.contains(&format!("\nperiod        {ending}\n")), "{line}: {text}");
    }
    let keys = |line: &str| {
        let json = sandbox.json(line);
        ["period", "displacement", "speed", "repeats_from"].map(|key| json.get(key).cloned())
    };
    let found = [json!(4), json!([1, 1]), json!("c/4 diagonal"), json!(0)];
    assert_eq!(keys("info glider.rle --period"), found.map(Some));
    assert_eq!(keys("info glider.rle --period -g 3").to_vec(), vec![Some(json!(null)); 4]);
    assert_eq!(keys("info glider.rle"), [None, None, None, None]);
    sandbox.refuses("info glider.rle -g 5", 2, &["--period"]);

    sandbox.run("convert glider.rle glider.csv");
    let confined = sandbox.output("info glider.csv --period", "");
    assert!(stderr(&confined).contains("--topology unbounded gives them room"));
}
