//! Rules with more states or a longer range, in every command and format.

use lifegrid::{Batch, Format, Loader, PasteMode, Rule, Size, Topology, Turn, Universe};

use crate::support::{Sandbox, assert_success, in_repository};

/// A spaceship of Brian's Brain, which moves right at the speed of light.
const SHIP: &str = "x = 2, y = 2, rule = /2/3\nBA$BA!\n";

fn read(text: &str) -> Universe {
    Loader::new().read(text.as_bytes()).unwrap()
}

/// The place and state of each cell that is not dead.
fn states(universe: &Universe) -> Vec<(i64, i64, u8)> {
    let mut states = Vec::new();
    universe.for_each_live_cell(|x, y| states.push((x, y, universe.state(x, y))));
    states
}

#[test]
fn a_cell_that_does_not_survive_passes_through_every_state() {
    let mut cell = read("x = 1, y = 1, rule = 23/3/256\nA!");
    for state in (2..=255).chain([0]) {
        cell.step(1).unwrap();
        assert_eq!((cell.state(0, 0), cell.population()), (state, (state > 0).into()));
    }
}

#[test]
fn formats_keep_the_states_or_refuse() {
    let sandbox = Sandbox::new();
    for rule in ["/2/3", "2/13/21", "23/3/256"] {
        for (board, generations) in [("T3,2", 2), ("T2,9", 2), ("T1,5", 1), ("T70,40", 30)] {
            let size = board[1..].replace(',', "x");
            sandbox.run(&format!("random --rule {rule}:{board} -o soup.lgrid"));
            sandbox.run(&format!("run soup.lgrid -g {generations} -o start.lgrid"));
            let start = sandbox.load("start.lgrid");
            for format in Format::ALL.iter().filter(|format| format.holds_states()) {
                if format.is_writable() {
                    let mut file = Vec::new();
                    start.write(*format, &mut file).unwrap();
                    let loader = Loader::new().rule(start.rule().clone());
                    let loader = loader.size(size.parse().unwrap()).format(*format);
                    let back = loader.read(&file[..]).unwrap();
                    assert_eq!(states(&back), states(&start), "{rule}:{board} as {format}");
                }
            }
        }
    }
    let files = sandbox.files();
    for name in ["a.png", "a.mc", "a.cells", "a.lif", "a.coords", "a.pbm", "a.ppm", "a.bmp"] {
        sandbox.refuses(&format!("run start.lgrid -g 1e15 -o {name}"), 2, &["holds two states"]);
    }
    sandbox.refuses("run start.lgrid -g 1e15 --snapshots {}.png", 2, &["holds two states"]);
    sandbox.refuses("convert start.lgrid a.npy --invert", 2, &["two states"]);
    sandbox.refuses("convert start.lgrid a.mcl", 2, &["only read"]);
    sandbox.refuses("census start.lgrid", 2, &["two states"]);
    for rule in ["Life", "StarWars"] {
        sandbox.refuses(&format!("run start.lgrid -g 1 --rule {rule}"), 1, &["has the state"]);
    }
    assert_eq!(sandbox.files(), files);
}

#[test]
fn high_states_have_gollys_letters() {
    let text = "#CXRLE Pos=0,0\nx = 6, y = 1, rule = 23/3/256\nAXpA2yOA!\n";
    let row = read(text);
    assert_eq!([0, 1, 2, 3, 4, 5].map(|x| row.state(x, 0)), [1, 24, 25, 255, 255, 1]);
    let mut written = Vec::new();
    row.write(Format::Rle, &mut written).unwrap();
    assert!(String::from_utf8(written).unwrap().ends_with(text.split_once('\n').unwrap().1));
}

#[test]
fn a_table_has_states_only_under_a_rule_that_has_them() {
    let sandbox = Sandbox::new();
    let converted = |flags: &str| {
        sandbox.pipe(&format!("convert - - --to csv {flags}"), "0,2,1\n3,0,1\n0,0,0\n")
    };
    assert_eq!(converted("--rule StarWars"), "0,2,1\n3,0,1\n0,0,0\n");
    assert_eq!(converted("--rule StarWars --alive 2"), "0,1,0\n0,0,0\n0,0,0\n");
    assert_eq!(converted("--from csv"), "0,1,1\n1,0,1\n0,0,0\n");
    sandbox.write("high.csv", "0,2,1\n3,0,1\n0,0,0\n");
    sandbox.refuses("info high.csv --rule /2/3", 1, &["high.csv", "3"]);
}

#[test]
fn mcell_files_are_read() {
    let start = "#MCell 4.20\r\n#GAME Generations\r\n#RULE 345/2/4\r\n";
    let cells = "#D A note\r\n#L .A2B$$\r\n#L C\r\n";
    let pattern = read(&format!("{start}{cells}"));
    assert_eq!((pattern.format(), pattern.rule().states()), (Some(Format::Mcell), 4));
    assert_eq!(states(&pattern), [(1, 0, 1), (2, 0, 2), (3, 0, 2), (0, 2, 3)]);

    let board = read(&format!("{start}#BOARD 8x7\r\n#WRAP 1\r\n{cells}"));
    assert_eq!(board.topology(), Some(Topology::Torus));
    assert_eq!(states(&board), [(3, 2, 1), (4, 2, 2), (5, 2, 2), (2, 4, 3)]);

    for (text, cause) in [
        ("#MCell 4.20\n#GAME Rules table\n#RULE 1,0\n#L A\n", "rule tables"),
        ("#MCell 4.20\n#GAME Life\n#RULE 23/3\n", "no cells"),
        ("#MCell 4.20\n#GAME Life\n#L A?\n", "line 3"),
        ("#MCell 4.20\n#BOARD 2x2\n#L 5A\n", "does not fit"),
    ] {
        let error = Loader::new().read(text.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn rules_that_do_not_run_are_named() {
    for (rule, cause) in [
        ("WireWorld", "rule tables"),
        ("R2,C0,S2-3,B3,NH", "hexagonal"),
        ("R2,C0,S2-3,B3,N+", "cross"),
        ("R501,C0,M1,S2..3,B3..3,NM", "500"),
        ("23/3/257", "256"),
    ] {
        let error = rule.parse::<Rule>().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    let sandbox = Sandbox::new();
    sandbox.run("random --size 64 --rule Bugs --topology sphere -o soup.rle");
    sandbox.refuses("run soup.rle -g 1", 2, &["range above 1", "sphere"]);
}

#[test]
fn cells_in_other_states_differ() {
    let sandbox = Sandbox::new();
    sandbox.write("a.rle", "x = 4, y = 1, rule = 345/2/4\nABC!");
    sandbox.write("b.rle", "x = 4, y = 1, rule = 345/2/4\nACCB!");
    let output = sandbox.output("diff a.rle b.rle --json", "");
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let counts = ["differences", "only_in_a", "only_in_b", "in_other_states"];
    assert_eq!(counts.map(|key| report[key].as_u64().unwrap()), [2, 0, 1, 1]);
    assert_eq!(output.status.code(), Some(1));
    assert_ne!(read(SHIP), read(&SHIP.replace("BA", "AB")));
}

#[test]
fn periods_count_the_states() {
    let sandbox = Sandbox::new();
    sandbox.write("ship.rle", SHIP);
    let report = sandbox.json("info ship.rle --period");
    assert_eq!((&report["period"], &report["speed"]), (&1.into(), &"c orthogonal".into()));
    assert_eq!(
        sandbox.json("run ship.rle -g 99 --topology T12,6 --stop-when-stable")["period"],
        12
    );

    // The same cells are not dead in each of the generations up to the ninth.
    sandbox.write("fading.rle", "x = 1, y = 1, rule = 23/3/10\nA!");
    assert_eq!(sandbox.json("run fading.rle -g 99 --stop-when-stable")["generation"], 9);
}

#[test]
fn a_ship_may_be_faster_than_a_cell_a_generation() {
    // Each cell lights all within its range, and so a square grows by the range.
    let mut square = read("x = 1, y = 1, rule = R40,C0,M1,S1..6561,B1..6561,NM\no!");
    square.step(7).unwrap();
    let bounds = square.bounding_box().unwrap();
    assert_eq!((bounds.x, bounds.y, square.population()), (-280, -280, 561 * 561));
}

#[test]
fn edits_keep_the_states() {
    let ship = read(SHIP);
    let turned = ship.turned(Turn::clockwise(90).unwrap()).unwrap();
    assert_eq!(states(&turned), [(0, 0, 2), (1, 0, 2), (0, 1, 1), (1, 1, 1)]);

    let size = Size::new(3, 2).unwrap();
    let rule = ship.rule().clone();
    let mut board = Universe::from_states(size, Topology::Plane, rule, &[2; 6]).unwrap();
    board.paste(&ship, 1, 0, PasteMode::Or).unwrap();
    board.set_state(0, 1, 0).unwrap();
    assert_eq!(board.to_bytes().unwrap(), [2, 2, 1, 0, 2, 1]);
    assert!(board.set_state(0, 0, 3).is_err());
    assert!(board.paste(&ship, 0, 0, PasteMode::Xor).is_err());
}

#[test]
fn pictures_give_each_state_a_colour() {
    let sandbox = Sandbox::new();
    sandbox.write("row.rle", "x = 4, y = 1, rule = 345/2/4:P4,1\n.ABC!");
    sandbox.run("show row.rle --cell-size 1 -o row.png");
    let mut decoder = png::Decoder::new(std::io::Cursor::new(sandbox.read("row.png")));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut pixels = [0; 12];
    decoder.read_info().unwrap().next_frame(&mut pixels).unwrap();
    assert_eq!(pixels.chunks(3).collect::<std::collections::HashSet<_>>().len(), 4);
}

#[test]
fn a_run_is_the_same_on_disk_and_after_a_checkpoint() {
    let sandbox = Sandbox::new();
    for rule in ["StarWars", "Bugs", "R3,C7,M0,S5..12,B6..9,NN"] {
        sandbox
            .run(&format!("random --size 1500x700 --topology torus --rule {rule} -o soup.lgrid"));
        let run = "run soup.lgrid --every 4";
        sandbox.run(&format!("{run} -g 21 -o expected.lgrid --stats expected.csv"));
        let flags = "--checkpoint saved.lgrid -o actual.lgrid --stats actual.csv";
        sandbox.run(&format!("{run} -g 8 {flags} --threads 1"));
        let output = sandbox.output(&format!("{run} -g 21 {flags} --memory 100K"), "");
        assert_success(&output);
        assert!(crate::support::stderr(&output).contains("Continuing from generation 8"));
        sandbox.assert_same("expected.lgrid", "actual.lgrid");
        sandbox.assert_same("expected.csv", "actual.csv");
        std::fs::remove_file(sandbox.path("saved.lgrid")).unwrap();
    }
}

#[test]
fn sweeps_and_batches_agree_with_runs() {
    let sandbox = Sandbox::new();
    let table = sandbox.run("sweep --size 40 --rule Bugs --rule StarWars --seeds 3 -g 9 -o -");
    let mut expected = "rule,density,seed,generation,population\n".to_string();
    for (rule, field) in [("Bugs", "\"R5,C0,M1,S34..58,B34..45,NM\""), ("StarWars", "345/2/4")] {
        sandbox.run(&format!("random --size 40 --rule {rule} --seed 3 -o soup.lgrid"));
        let population = &sandbox.json("run soup.lgrid -g 9 -o later.lgrid")["population"];
        expected += &format!("{field},0.5,3,9,{population}\n");

        let soup = sandbox.load("soup.lgrid");
        let mut bytes = soup.to_bytes().unwrap().repeat(3);
        let (size, rule) = (soup.size().unwrap(), soup.rule().clone());
        let mut batch = Batch::from_states(size, Topology::Plane, rule, &bytes).unwrap();
        batch.step(9).unwrap();
        batch.write_bytes(&mut bytes).unwrap();
        assert_eq!(bytes, sandbox.load("later.lgrid").to_bytes().unwrap().repeat(3));
    }
    assert_eq!(table, expected);
}

#[test]
fn version_3_opens() {
    let path = in_repository("tests/samples/v3-rows.lgrid");
    let rows = Universe::load(&path).unwrap();
    assert_eq!((rows.rule().to_string(), rows.generation()), ("345/2/4".into(), 7));
    let bytes = std::fs::read(path).unwrap();
    for (x, y) in (0..70).flat_map(|x| (0..9).map(move |y| (x, y))) {
        let bit = |plane: usize| bytes[4096 + 16 * (9 * plane + y) + x / 8] >> (x % 8) & 1;
        assert_eq!(rows.state(x as i64, y as i64), bit(0) + bit(1) + 2 * bit(2));
    }
    let blocks = Universe::load(in_repository("tests/samples/v3-blocks.lgrid")).unwrap();
    assert_eq!(states(&blocks), [(-70, 100, 1), (-68, 100, 26), (-67, 101, 169)]);
}

#[test]
fn only_cells_with_states_need_version_3() {
    for (rule, version) in [("Bugs", 1), ("B2o/S2m34H", 1), ("23/3/2", 1), ("/2/3", 3)] {
        let mut file = Vec::new();
        let cell = read(&format!("x = 1, y = 1, rule = {rule}\no!"));
        cell.write(Format::Lgrid, &mut file).unwrap();
        assert_eq!(file[8], version, "{rule}");
    }
}

#[test]
fn digits_side_by_side_are_no_state() {
    let sandbox = Sandbox::new();
    let convert = "convert - - --to csv --rule Bloomerang";
    assert_eq!(sandbox.pipe(convert, "110\n101\n"), "1,1,0\n1,0,1\n");
    assert_eq!(sandbox.pipe(&format!("{convert} --size 1x2"), "11\n10\n"), "11\n10\n");
    assert_eq!(sandbox.pipe(convert, "11\n12\n"), "11\n12\n");
    sandbox.write("ones.txt", "11\n10\n");
    sandbox.refuses("info ones.txt --rule Bloomerang", 1, &["one state, or a row", "1x2"]);
}

#[test]
fn a_json_objects_own_rule_gives_its_states() {
    let grid = r#""grid": [[0, 1, 2], [3, 0, 1]]"#;
    let board = read(&format!(r#"{{"rule": "345/2/4", {grid}}}"#));
    assert_eq!(board.to_bytes().unwrap(), [0, 1, 2, 3, 0, 1]);

    let sandbox = Sandbox::new();
    sandbox.write("late.json", format!(r#"{{{grid}, "rule": "345/2/4"}}"#));
    sandbox.refuses("info late.json --from json", 1, &["before its rows", "--rule"]);
    assert_eq!(sandbox.run("convert late.json - --rule StarWars"), "[[0,1,2],[3,0,1]]\n");
}

#[test]
fn mcells_colours_are_not_taken_for_states_in_silence() {
    let loader = Loader::new().rule("345/2/8".parse().unwrap());
    let read = |text: &str| loader.read(text.as_bytes()).unwrap();
    assert_eq!(read("#MCell 4.20\n#GAME Generations\n#L ABE\n").to_bytes().unwrap(), [1, 2, 5]);
    let coloured = read("#MCell 4.20\n#GAME Generations\n#RULE 345/2/4\n#L ABE\n");
    assert_eq!(coloured.to_bytes().unwrap(), [1, 2, 1]);
    assert!(coloured.warnings()[0].to_string().contains("read as alive"));
}
