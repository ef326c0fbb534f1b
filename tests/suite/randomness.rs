//! `--synchrony` and `--noise`.

use lifegrid::Backend;

use crate::support::{Sandbox, stderr};

#[test]
fn one_seed_gives_one_history() {
    let sandbox = Sandbox::new();
    for board in ["B3/S23:T1500,700", "345/2/4:K300,200*", "R2,C0,S5-9,B7-8:P333,222"] {
        sandbox.run(&format!("random --rule {board} -o soup.lgrid"));
        let chances = "--synchrony 0.8 --noise 0.002 --seed 9";
        let run = format!("run soup.lgrid {chances} -g 20");
        sandbox.run(&format!("{run} -o expected.lgrid"));
        let backends = Backend::available().into_iter();
        let ways = ["--threads 1", "--threads 3", "--memory 100K", "--stats stats.csv --every 3"];
        for way in
            ways.map(String::from).into_iter().chain(backends.map(|it| format!("--backend {it}")))
        {
            sandbox.run(&format!("{run} {way} -o actual.lgrid"));
            assert!(
                sandbox.read("actual.lgrid") == sandbox.read("expected.lgrid"),
                "{board} {way}"
            );
        }
        sandbox.run(&format!("run soup.lgrid {chances} -g 7 -o part.rle"));
        sandbox.run(&format!("run part.rle {chances} -g 13 -o actual.lgrid"));
        sandbox.assert_same("actual.lgrid", "expected.lgrid");

        sandbox.run(&format!("{} -o other.lgrid", run.replace("--seed 9", "--seed 10")));
        assert_ne!(sandbox.load("other.lgrid"), sandbox.load("expected.lgrid"));
    }
}

#[test]
fn the_chances_are_the_shares_of_cells_that_change() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 1000 --density 0 -o empty.lgrid");
    for (flags, share) in [
        ("--noise 0.001", 0.001),
        ("--noise 1", 1.0),
        ("--rule B0/S --synchrony 0.906", 0.906),
        ("--rule B0/S --synchrony 0", 0.0),
        ("--rule B0/S --synchrony 0.25 --noise 0.1", 0.25 * 0.9 + 0.75 * 0.1),
    ] {
        let report = sandbox.json(&format!("run empty.lgrid -g 1 {flags}"));
        let deviation = f64::sqrt(1e6 * share * (1.0 - share));
        let error = report["population"].as_f64().unwrap() - 1e6 * share;
        assert!(error.abs() <= 4.0 * deviation, "{flags}: {error}");
    }
}

/// This also holds every release to the same history.
#[test]
fn a_stored_checkpoint_resumes_with_its_own_chances() {
    let sandbox = Sandbox::new();
    sandbox.copy("tests/samples/v3-rows.lgrid");
    sandbox.copy("tests/samples/v3-checkpoint.lgrid");
    let run = "run v3-rows.lgrid -g 20 --synchrony 0.75 --noise 0.01";
    let resume = format!("{run} --checkpoint v3-checkpoint.lgrid");
    sandbox.refuses(&format!("{resume} --seed 6"), 1, &["v3-checkpoint.lgrid"]);
    let output = sandbox.output(&format!("{resume} --seed 5 -o resumed.rle"), "");
    assert!(stderr(&output).contains("Continuing from generation 13"), "{}", stderr(&output));
    assert_eq!(sandbox.json(&format!("{run} --seed 5 -o direct.rle"))["population"], 237);
    sandbox.assert_same("resumed.rle", "direct.rle");
    assert!(sandbox.text("direct.rle").contains("\nCABA3.3A9.A2B.ABA2.A.B.2A10.A.A2.2C4A12.B.A$"));
}

#[test]
fn a_sweep_seeds_the_updates_as_it_does_the_soups() {
    let sandbox = Sandbox::new();
    let table = sandbox.run("sweep --size 50 --seeds 4..6 -g 30 --synchrony 0.7 -o -");
    for (row, seed) in table.lines().skip(1).zip(4..) {
        sandbox.run(&format!("random --size 50 --seed {seed} -o soup.lgrid"));
        let report = sandbox.json(&format!("run soup.lgrid -g 30 --synchrony 0.7 --seed {seed}"));
        assert_eq!(row, format!("B3/S23,0.5,{seed},30,{}", report["population"]));
    }
    assert_eq!(table.lines().count(), 4);
}

#[test]
fn what_cannot_be_random_declines() {
    let sandbox = Sandbox::new();
    sandbox.copy("data/glider.rle");
    let run = "run glider.rle -g 5 --noise 0.1";
    sandbox.refuses(run, 1, &["need a board", "--size"]);
    sandbox.refuses(&format!("{run} --size 64 --stop-when-stable"), 2, &["random updates"]);
    sandbox.refuses("sweep --size 9 -g 5 -o - --noise 0.1 --stop-when-stable", 2, &["random"]);
    sandbox.refuses("run glider.rle -g 5 --seed 2", 2, &["--synchrony"]);
    for chance in ["1.1", "-0.1", "nan"] {
        sandbox.refuses(&format!("run glider.rle -g 5 --synchrony {chance}"), 2, &["0 to 1"]);
    }
    let output = sandbox.output(&format!("{run} --size 64 --engine tiles"), "");
    assert!(stderr(&output).contains("--engine tiles cannot step random updates"));
}
