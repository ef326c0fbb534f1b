//! Lifespans, apgcodes, and the census of patterns and boards.

use std::collections::BTreeMap;

use lifegrid::{
    Backend, Census, Engine, Format, Lifespan, Loader, PasteMode, Simulation, Symmetry, Topology,
    Turn, Universe, Workspace,
};
use serde_json::json;

use crate::support::{Sandbox, in_repository, stderr};

const PULSAR: &str = "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401";
const TWIN_BEES: &str = "xp46_330279cx1aad3y833zx4e93x855bc";

fn pattern(text: &str) -> Universe {
    Loader::new().read(text.as_bytes()).unwrap()
}

/// Some patterns, each with its corner at an x and a y.
fn arranged(mut universe: Universe, parts: &[(&str, i64, i64)]) -> Universe {
    for &(text, x, y) in parts {
        let part = pattern(text);
        let corner = part.bounding_box().unwrap();
        let sides = universe.size().map(|it| (it.width() as i64, it.height() as i64));
        for (dx, dy) in part.to_cells().unwrap() {
            let (x, y) = (x + dx - corner.x, y + dy - corner.y);
            let (x, y) = sides.map_or((x, y), |(w, h)| (x.rem_euclid(w), y.rem_euclid(h)));
            universe.set(x, y, true).unwrap();
        }
    }
    universe
}

fn board(size: &str, topology: Topology, parts: &[(&str, i64, i64)]) -> Universe {
    arranged(Universe::empty(size.parse().unwrap(), topology).unwrap(), parts)
}

pub fn spelt(census: &Census) -> String {
    let counts: BTreeMap<_, _> =
        census.tallies().iter().map(|it| (&it.apgcode, it.count)).collect();
    counts.iter().map(|(code, count)| format!("{code}={count}")).collect::<Vec<_>>().join(" ")
}

fn objects(universe: Universe) -> String {
    spelt(&Simulation::new(universe).census(100_000).unwrap())
}

fn lifespan(universe: Universe) -> Lifespan {
    Simulation::new(universe).lifespan(100_000).unwrap()
}

#[test]
fn methuselahs_have_their_known_lifespans() {
    for (name, generation) in
        [("r-pentomino", 1103), ("acorn", 5206), ("lidka", 29_055), ("glider", 0)]
    {
        let methuselah = Universe::load(in_repository(&format!("data/{name}.rle"))).unwrap();
        assert_eq!(lifespan(methuselah), Lifespan::Settles(generation), "{name}");
    }
    let diehard = || pattern("6bo$2o$bo3b3o!");
    assert_eq!((lifespan(diehard()), objects(diehard())), (Lifespan::Settles(130), String::new()));
    assert_eq!(lifespan(Universe::unbounded()), Lifespan::Settles(0));
    // It has the population of the beehive that it becomes.
    assert_eq!(lifespan(pattern("3o$3o!")), Lifespan::Settles(1));
}

#[test]
fn a_lifespan_is_the_same_from_any_generation_and_engine_and_keeps_to_its_limit() {
    for engine in [Engine::Stripes, Engine::Tiles, Engine::HashLife] {
        let mut pentomino = Simulation::new(pattern("b2o$2o$bo!")).engine(engine);
        assert_eq!(pentomino.lifespan(1102).unwrap(), Lifespan::Unknown);
        pentomino.step(1000).unwrap();
        assert_eq!(pentomino.lifespan(103).unwrap(), Lifespan::Settles(1103));
        pentomino.step(200).unwrap();
        assert_eq!(pentomino.lifespan(1).unwrap(), Lifespan::Settles(1200));
    }
}

#[test]
fn a_spaceship_on_its_way_to_a_distant_object_has_not_settled() {
    let aimed = |distance: i64, aside: i64| {
        arranged(
            Universe::unbounded(),
            &[("bo$2bo$3o!", 0, 0), ("xs4_33", distance + aside, distance)],
        )
    };
    for aside in -9..9 {
        let near = lifespan(aimed(10, aside)).generation().unwrap();
        let expected = if near == 0 { 0 } else { near + 4 * 3000 };
        assert_eq!(lifespan(aimed(3010, aside)), Lifespan::Settles(expected), "{aside}");
        assert_eq!(objects(aimed(3010, aside)), objects(aimed(10, aside)), "{aside}");
    }
    assert_eq!(objects(aimed(3010, 9)), "xq4_153=1 xs4_33=1");
    assert_ne!(objects(aimed(3010, 0)), "xq4_153=1 xs4_33=1");
}

#[test]
fn clusters_are_split_into_the_most_objects() {
    for (text, expected) in [
        ("2ob2o$2ob2o!", "xs4_33=2"),
        ("2b3o2$o5bo$o5bo$o5bo2$2b3o!", "xp2_7=4"),
        (PULSAR, &format!("{PULSAR}=1")),
        ("xs10_32qr", "xs10_32qr=1"),
        ("xs6_39c", "xs6_39c=1"),
        (TWIN_BEES, "xp46_330279cx1aad3y833zx4e93x855bc=1"),
    ] {
        assert_eq!(objects(pattern(text)), expected, "{text}");
    }
    let fleet =
        [("xq4_153", 0, 0), ("xq4_153", 6, 0), ("xq4_6frc", 0, 900), ("xp15_4r4z4r4", 900, 0)];
    let fleet = objects(arranged(Universe::unbounded(), &fleet));
    assert_eq!(fleet, "xp15_4r4z4r4=1 xq4_153=2 xq4_6frc=1");
}

#[test]
fn objects_are_counted_once_wherever_they_lie_on_a_torus() {
    let shuttle = "xp30_w33z8kqrqk8zzzw33";
    let parts =
        [("xs4_33", 0, 0), ("xp2_7", 9, 0), (PULSAR, 20, 0), (shuttle, 50, 0), (TWIN_BEES, 0, 40)];
    let expected = objects(arranged(Universe::unbounded(), &parts));
    assert_eq!(expected.matches("=1").count(), 5);
    for (dx, dy) in [(-1, -1), (-25, -12), (-53, -45), (511, 511), (487, 500), (460, 467)] {
        let moved = parts.map(|(text, x, y)| (text, x + dx, y + dy));
        assert_eq!(objects(board("700x600", Topology::Torus, &moved)), expected, "{dx}, {dy}");
    }
    let across = [("xs4_33", -1, -1), (PULSAR, 512 - 6, -6)];
    assert_eq!(objects(board("2^30", Topology::Torus, &across)), format!("{PULSAR}=1 xs4_33=1"));
}

#[test]
fn spaceships_may_circle_a_torus() {
    let glider = ("bo$2bo$3o!", 0, 0);
    assert_eq!(objects(board("8", Topology::Torus, &[glider])), "xq4_153=1");
    assert_eq!(
        objects(board("900", Topology::Torus, &[glider, ("xs4_33", 400, 0)])),
        "xq4_153=1 xs4_33=1"
    );
    // On this one its lane drifts, until it meets the block.
    let mut drifting = board("90x93", Topology::Torus, &[glider, ("xs4_33", 40, 0)]);
    let found = objects(drifting.try_clone().unwrap());
    drifting.step(20_000).unwrap();
    assert!(found == objects(drifting) && !found.contains("xq4"), "{found}");
    for aside in 4..9 {
        let mut passing = board("20", Topology::Torus, &[glider, ("xs4_33", 10 + aside, 10)]);
        let found = objects(passing.try_clone().unwrap());
        passing.step(3001).unwrap();
        assert_eq!(found, objects(passing), "{aside}");
    }
}

#[test]
fn what_needs_the_edges_is_named_apart() {
    let leaning = [("o2bo$4o!", 5, 8), ("xs4_33", 0, 0)];
    assert_eq!(objects(board("20x10", Topology::Plane, &leaning)), "edge_xs6_9f=1 xs4_33=1");
    let stripes = [("6o!", 0, 0), ("6o!", 0, 2)];
    assert!(objects(board("6x4", Topology::Torus, &stripes)).starts_with("edge_xs12_"));
    let crashing = || board("30", Topology::Plane, &[("bo$2bo$3o!", 0, 0)]);
    assert_eq!(objects(crashing()), "xs4_33=1");
    assert!(lifespan(crashing()).generation().unwrap() > 100);
}

#[test]
fn the_still_lifes_and_oscillators_of_a_board_add_up_to_its_cells() {
    for (topology, rule) in
        [(Topology::Torus, "Life"), (Topology::Plane, "Life"), (Topology::Torus, "B2/S34H")]
    {
        let mut soup = Universe::random("1100x601".parse().unwrap(), topology, 0.3, 5).unwrap();
        soup.set_rule(rule.parse().unwrap());
        let expected =
            Simulation::new(soup.try_clone().unwrap()).threads(1).census(50_000).unwrap();
        soup.step(30_001).unwrap();
        for backend in Backend::available() {
            let ash = Simulation::new(soup.try_clone().unwrap()).backend(backend);
            assert_eq!(ash.census(50_000).unwrap(), expected, "{topology} {rule} {backend}");
        }
        // Over a common multiple of the periods, the cells of the objects are those of the board.
        let mut sum = 0;
        let mut add = |universe: Universe, count: i128| {
            let record = |_, population| sum += count * population as i128;
            Simulation::new(universe).step_counting(120, record).unwrap();
        };
        for tally in expected.tallies() {
            let mut object = pattern(&tally.apgcode);
            object.set_rule(soup.rule().clone());
            if tally.apgcode.starts_with("edge_xs") {
                object.set_rule("B/S012345678".parse().unwrap());
            }
            add(object, tally.count.into());
        }
        add(soup, -1);
        assert_eq!(sum, 0, "{topology} {rule}: {}", spelt(&expected));
    }
}

#[test]
fn a_board_beyond_the_budget_has_the_same_census() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 2100x1500 --topology torus -o soup.lgrid");
    sandbox.run("run soup.lgrid -g 30000 -o ash.lgrid");
    let expected = sandbox.run("census soup.lgrid --threads 1");
    assert_eq!(sandbox.run("census ash.lgrid --memory 256K --threads 3"), expected);
    let mut maze = Universe::empty_in(
        "3000".parse().unwrap(),
        Topology::Torus,
        &Workspace::new().memory(8 << 20),
    )
    .unwrap();
    let stripe = pattern("3000o!");
    (0..1500).for_each(|y| maze.paste(&stripe, 0, 2 * y, PasteMode::Or).unwrap());
    let error = Simulation::new(maze).census(1000).unwrap_err().to_string();
    assert!(error.contains("too large to separate"), "{error}");
}

#[test]
fn growth_is_named_as_in_catagolue() {
    let gun = || Universe::load(in_repository("data/gosper-gun.rle")).unwrap();
    assert_eq!(lifespan(gun()), Lifespan::GrowsSteadily { cells: 5, period: 30 });
    assert!(objects(gun()).contains("yl30_1_5_"));
    let engine = objects(Symmetry::default().soup("other38167").unwrap());
    assert!(engine.ends_with(" yl144_1_16_afb5f3db909e60548f086e22ee3353ac=1"), "{engine}");
    let seeds = || pattern("x = 4, y = 3, rule = B2/S\n2obo$o2bo$b3o!");
    assert_eq!(lifespan(seeds()), Lifespan::Grows);
    assert!(objects(seeds()).starts_with("zz_"));
}

#[test]
fn an_apgcode_is_the_same_for_every_phase_and_turn() {
    for code in ["xs7_178c", "xq4_27dee6", "xp8_gk2gb3z11", "xs8_33yzy133", "xs0_0"] {
        let mut object = pattern(code);
        for degrees in [90, 180, 270] {
            object.step(1).unwrap();
            object = object.turned(Turn::clockwise(degrees).unwrap()).unwrap();
            let mut written = Vec::new();
            object.write(Format::Apgcode, &mut written).unwrap();
            assert_eq!(String::from_utf8(written).unwrap(), format!("{code}\n"));
        }
    }
    let code = |text: &str| Simulation::new(pattern(text)).identify(100).unwrap().apgcode.unwrap();
    let hexagonal = |cells: &str| code(&format!("x = 2, y = 2, rule = B/S1H\n{cells}!"));
    assert_eq!([hexagonal("2o"), hexagonal("o$bo")], ["xs2_3"; 2]);
    // This rule tells rows from columns.
    assert_eq!(code("x = 2, y = 1, rule = W128\n2o!"), "xs2_11");
    assert_eq!(code("2o$2o300$300b2o$300b2o!"), "ov_s8");
}

#[test]
fn info_names_what_repeats() {
    let sandbox = Sandbox::new();
    let named = |line: &str| {
        let info = sandbox.json(&format!("info {line} --period"));
        json!([info["apgcode"], info["common_name"]])
    };
    sandbox.write("row.rle", "4o!");
    sandbox.write("crossing.rle", "x = 6, y = 6, rule = B3/S23:T6,6\no4bo5$o4bo!");
    sandbox.write("leaning.txt", "0000\n1001\n1111\n");
    assert_eq!(named("xq4_153"), json!(["xq4_153", "glider"]));
    assert_eq!(named("xq4_153/b36s23"), json!(["xq4_153", "glider"]));
    assert_eq!(named("row.rle"), json!(["xs6_696", "beehive"]));
    assert_eq!(named("crossing.rle"), json!(["xs4_33", "block"]));
    assert_eq!(named("leaning.txt"), json!([null, null]));
    let info = sandbox.json("info row.rle --lifespan");
    assert_eq!(json!([info["lifespan"], info["grows"]]), json!([2, false]));
    assert!(sandbox.run("run xq4_153 -g 4 -o -").contains("x = 3, y = 3"));
}

#[test]
fn a_code_reads_as_people_save_it_or_is_refused_with_the_cause() {
    for text in ["xs4_33", "\u{FEFF} xs4_33 \r\n\r\n", "# block\n\"xs4_33\"\n"] {
        assert_eq!(pattern(text).to_cells().unwrap(), [(0, 0), (1, 0), (0, 1), (1, 1)], "{text:?}");
    }
    for (text, cause) in [
        ("xs4_3", "has 2 cells"),
        ("xp2_", "cut short"),
        ("xp2_7y", "cut short"),
        ("xp2_7A", "small letters"),
        ("xq4_153_2", "two states"),
        ("zz_LINEAR", "does not give its cells"),
        ("xs4_33\nxp2_7", "line 2"),
        ("block", "not an apgcode"),
    ] {
        let error = Loader::new().format(Format::Apgcode).read(text.as_bytes()).unwrap_err();
        assert!(error.to_string().contains(cause), "{text}: {error}");
    }
}

#[test]
fn a_result_that_has_no_apgcode_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.copy("data/acorn.rle");
    let output = sandbox.output("run acorn.rle -g 100 -o out.apgcode", "");
    assert!(!output.status.success() && stderr(&output).contains("only a still life"));
    assert_eq!(sandbox.load(&sandbox.kept()).generation(), 100);
}

#[test]
fn the_command_writes_a_csv_or_json_and_says_what_it_cannot_count() {
    let sandbox = Sandbox::new();
    sandbox.write("two.rle", "2o3b2o3b2o6b3o$2o3b2o3b2o!");
    let rows = "apgcode,name,count,share,first_soup\nxs4_33,block,3,0.75,\nxp2_7,blinker,1,0.25,\n";
    assert_eq!(sandbox.run("census two.rle"), rows);
    let found = sandbox.json("census two.rle -o two.csv");
    assert_eq!((&found["total"], &found["objects"][1]["share"]), (&json!(4), &json!(0.25)));
    assert_eq!(sandbox.text("two.csv"), rows);

    sandbox.copy("data/acorn.rle");
    sandbox.refuses(
        "census acorn.rle -g 1000 -o two.csv",
        1,
        &["does not settle by generation 1000", "-g"],
    );
    sandbox.refuses("census acorn.rle --size 30 --topology klein-bottle", 2, &["plane or a torus"]);
    sandbox.refuses("census acorn.rle --size 30 --rule B03/S23", 2, &["B0"]);
    sandbox.refuses("census acorn.rle --soups 5", 2, &["--soups"]);
    sandbox.refuses("census acorn.rle --seed a", 2, &["--seed"]);
    sandbox.refuses("census --add two.csv --rule HighLife", 2, &["--rule"]);
    sandbox.refuses("census two.rle -o ./two.rle", 2, &["its own input"]);
    sandbox.refuses("census", 2, &["INPUT"]);
    assert_eq!(sandbox.text("two.csv"), rows);
}
