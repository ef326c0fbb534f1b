//! Each command's ordinary use, and its refusals.

use std::io::Read;

use serde_json::json;

use crate::support::{Sandbox, stderr};

#[test]
fn a_matrix_goes_through_a_pipe() {
    let stepped = Sandbox::new().pipe("run - -g 1 -o -", "[[0,1,0],[0,0,1],[1,1,1],[0,0,0]]\n");
    assert_eq!(stepped, "[[0,0,0],[1,0,1],[0,1,1],[0,1,0]]\n");
}

#[test]
fn rle_keeps_its_place_generation_and_notes() {
    let sandbox = Sandbox::new();
    let stepped = sandbox
        .pipe("run - -g 4 -o - --size 10 --topology torus", "#N Glider\nx = 3, y = 3\nbo$2bo$3o!");
    assert_eq!(
        stepped,
        "#CXRLE Pos=0,0 Gen=4\n#N Glider\nx = 3, y = 3, rule = B3/S23:T10,10\nbo$2bo$3o!\n"
    );
}

#[test]
fn stopping_and_going_on_equals_one_run() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 301x200 --topology torus -o soup.lgrid");
    sandbox.run("run soup.lgrid -g 150 -o whole.lgrid");
    for saved in ["half.lgrid", "half.rle"] {
        sandbox.run(&format!("run soup.lgrid -g 67 -o {saved}"));
        sandbox.run(&format!("run {saved} -g 83 -o rest.lgrid"));
        sandbox.assert_same("whole.lgrid", "rest.lgrid");
    }
}

#[test]
fn options_never_change_the_result() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 2100x700 -o soup.lgrid");
    sandbox.run("run soup.lgrid -g 9 --engine reference -o expected.lgrid");
    let backends =
        lifegrid::Backend::available().into_iter().map(|backend| format!("--backend {backend}"));
    for options in backends.chain(["--threads 1", "--threads 5", "--memory 16K"].map(String::from))
    {
        sandbox.run(&format!("run soup.lgrid -g 9 {options} -o actual.lgrid"));
        sandbox.assert_same("expected.lgrid", "actual.lgrid");
    }
}

#[test]
fn json_reports() {
    let sandbox = Sandbox::new();
    sandbox.copy("data/gosper-gun.rle");
    let run = sandbox.json("run gosper-gun.rle --size 512x256 -g 3e2 -o gun.lgrid --engine stripes --backend scalar --threads 2");
    let info = sandbox.json("info gun.lgrid");
    let facts = json!({"width": 512, "height": 256, "rule": "B3/S23", "topology": "plane", "generation": 300, "population": 86});
    for (key, value) in facts.as_object().unwrap() {
        assert_eq!((&run[key], &info[key]), (value, value), "{key}");
    }
    assert_eq!(
        json!([run["engine"], run["backend"], run["threads"]]),
        json!(["stripes", "scalar", 2])
    );
    let updates =
        run["cell_updates_per_second"].as_f64().unwrap() * run["seconds"].as_f64().unwrap();
    assert!((updates / (512.0 * 256.0 * 300.0) - 1.0).abs() < 1e-6);
    assert!(sandbox.run("info gun.lgrid").contains("Gosper glider gun"));
}

#[test]
fn soups_have_their_density_and_never_change() {
    let sandbox = Sandbox::new();
    for density in [0.0, 0.01, 0.3, 0.5, 1.0] {
        sandbox.run(&format!("random --size 1000 --density {density} -o soup.lgrid"));
        assert!(
            (sandbox.load("soup.lgrid").population() as f64 / 1e6 - density).abs() < 0.002,
            "{density}"
        );
    }
    sandbox.copy("tests/samples/v1-rows.lgrid");
    sandbox.run("random --size 70x5 --topology torus --density 0.3 --seed 42 -o soup.json");
    sandbox.run("convert v1-rows.lgrid sample.json");
    sandbox.assert_same("soup.json", "sample.json");
}

#[test]
fn a_matrix_is_centred_on_a_larger_board_and_can_be_inverted() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.pipe("convert - - --size 4x3", "[[1,1]]"),
        "[[0,0,0,0],[0,1,1,0],[0,0,0,0]]\n"
    );
    assert_eq!(sandbox.pipe("convert - - --invert", "[[1,0,0]]"), "[[0,1,1]]\n");
    assert_eq!(sandbox.pipe("convert - - --invert --to json", "obo!"), "[[0,1,0]]\n");
}

#[test]
fn refusals_come_before_the_work_and_change_nothing() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 2000 -o soup.lgrid");
    sandbox.write("bad.rle", "x = 3, y = 2\n3o$\n2o?!");
    sandbox.write("wide.rle", "x = 7, y = 1\n7o!");
    sandbox.write("old.rle", "precious");
    let files = sandbox.files();
    for (line, status, mentions) in [
        ("run bad.rle --size 9 -g 1 -o old.rle", 1, &["bad.rle", "line 3, column 3", "`?`"][..]),
        ("run wide.rle --size 5 -g 1 -o old.rle", 1, &["wide.rle", "7x1", "5x5"]),
        ("run wide.rle --topology torus -g 1", 1, &["--size"]),
        ("run missing.rle -g 1 -o old.rle", 1, &["missing.rle", "cannot open"]),
        (
            "run soup.lgrid -g 1e15 --engine stripes -o old.rle -o nowhere/new.rle",
            1,
            &["nowhere/new.rle"],
        ),
        ("run soup.lgrid -g 1e15 --engine stripes -o . --to rle", 1, &["directory"]),
        ("run soup.lgrid -g 1e15 --engine stripes -o old.rle -o ./old.rle", 1, &["already writes"]),
        ("run soup.lgrid -g 1e15 --engine stripes -o new.doc", 2, &["new.doc", "--to"]),
        ("run soup.lgrid -g 1e15 --engine stripes -o - --json", 2, &["standard output"]),
        ("run soup.lgrid -g -1", 2, &["whole number"]),
        ("run soup.lgrid -g 1 --backend mmx", 2, &["scalar"]),
        ("run soup.lgrid -g 1 --threads 0", 2, &["--threads"]),
        ("random --size 0x5 -o old.rle", 2, &["0x5"]),
        ("random -o old.rle", 2, &["--size"]),
        ("random --size 9 --density 2 -o old.rle", 2, &["density"]),
        ("random --size 2^40 -o new.lgrid", 1, &["not enough disk space"]),
    ] {
        sandbox.refuses(line, status, mentions);
        assert_eq!(
            (sandbox.files(), sandbox.text("old.rle")),
            (files.clone(), "precious".into()),
            "{line}"
        );
    }
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let sandbox = Sandbox::new();
    let mut child = sandbox.spawn("random --size 4096 -o - -o soup.lgrid");
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), stderr(&output)), (Some(0), String::new()));
    assert_eq!(sandbox.files(), ["soup.lgrid"]);
}

#[test]
#[cfg(not(feature = "mpi"))]
fn a_build_without_mpi_says_how_to_get_it() {
    Sandbox::new().refuses("random --size 9 -o soup.lgrid --mpi", 2, &["--features mpi"]);
    Sandbox::new().refuses("run soup.lgrid -g 1 --mpi", 2, &["--features mpi"]);
}

#[test]
fn each_help_has_an_example_and_completions_work() {
    let sandbox = Sandbox::new();
    for command in [
        "",
        "run",
        "random",
        "convert",
        "info",
        "census",
        "show",
        "bench",
        "candy",
        "bulbs",
        "completions",
    ] {
        assert!(sandbox.run(&format!("{command} --help")).contains("Example"), "{command}");
    }
    sandbox.write("script", sandbox.run("completions bash") + "COMP_WORDS=(lifegrid run --stop); COMP_CWORD=2; _lifegrid lifegrid --stop run; echo $COMPREPLY");
    assert_eq!(sandbox.program("bash", "script").output().unwrap().stdout, b"--stop-when-stable\n");
}
