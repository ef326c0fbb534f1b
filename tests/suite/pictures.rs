//! Seeing results: `show`, statistics and snapshots.

use rustix::process::Signal;

use crate::support::{Sandbox, assert_failure, signal, wait_until};

#[test]
fn show_draws_in_text() {
    let sandbox = Sandbox::new();
    let caption = "Generation 0: 5 alive on the unbounded plane\n";
    assert_eq!(
        sandbox.pipe("show - --region 0,0,3x3", "bo$2bo$3o!"),
        format!(" ▀▄\n▀▀▀\n{caption}")
    );
    assert_eq!(sandbox.pipe("show - --region -1,1,3,2", "bo$2bo$3o!"), format!(" ▄▄\n{caption}"));
    let far = sandbox.pipe("show -", "o1099511627776bo!");
    assert_eq!(far.lines().next().unwrap().replace(' ', "").chars().count(), 2);
    assert_eq!(
        sandbox.pipe("show - --play -g 6 --every 2 --delay 0", "3o!").matches("Generation").count(),
        4
    );
}

#[test]
fn statistics_and_snapshots_agree_with_separate_runs() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 300 --topology torus -o zero.lgrid");
    sandbox.run("run zero.lgrid -g 5 -o soup.lgrid");
    for (every, snapshots) in [(1, ""), (7, ""), (300, ""), (250, "--snapshots gen-{:04}.lgrid")] {
        sandbox
            .run(&format!("run soup.lgrid -g 700 --every {every} --stats stats.csv {snapshots}"));
        let mut soup = sandbox.load("soup.lgrid");
        let mut expected = "generation,population\n".to_owned();
        for generation in (5..705).step_by(every).chain([705]) {
            soup.step(generation - soup.generation()).unwrap();
            expected += &format!("{generation},{}\n", soup.population());
            if !snapshots.is_empty() {
                soup.save(sandbox.path("expected.lgrid")).unwrap();
                sandbox.assert_same("expected.lgrid", &format!("gen-{generation:04}.lgrid"));
            }
        }
        assert_eq!(sandbox.text("stats.csv"), expected);
    }
    assert_eq!(
        sandbox.pipe("run - -g 99 --stop-when-stable --stats -", "2o$o!"),
        "generation,population\n0,3\n1,4\n2,4\n"
    );
}

#[test]
fn statistics_grow_during_a_run_and_continue_from_a_checkpoint() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 1024 --topology torus -o soup.lgrid");
    let options = "--engine stripes --checkpoint saved.lgrid --checkpoint-every 20ms --stats stats.csv --every 3";
    let mut child = sandbox.spawn(&format!("run soup.lgrid -g 1e15 {options}"));
    // How far the first checkpoint is depends on the machine.
    wait_until("there is a checkpoint past the second row", || {
        sandbox.path("saved.lgrid").exists() && sandbox.load("saved.lgrid").generation() > 3
    });
    let lines = sandbox.text("stats.csv").lines().count();
    signal(&child, Signal::KILL);
    child.wait().unwrap();
    assert!(lines > 2);

    let generations = sandbox.load("saved.lgrid").generation() + 500;
    sandbox.run(&format!("run soup.lgrid -g {generations} {options}"));
    sandbox.run(&format!("run soup.lgrid -g {generations} --stats expected.csv --every 3"));
    sandbox.assert_same("stats.csv", "expected.csv");
}

#[test]
fn a_failed_snapshot_does_not_lose_the_run() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("gen-2.rle")).unwrap();
    assert_failure(
        &sandbox.output("run - -g 9 --snapshots gen-{}.rle -o final.rle", "3o!"),
        1,
        &["gen-2.rle"],
    );
    assert_eq!(sandbox.load("final.rle").generation(), 9);
    sandbox.refuses("run final.rle -g 9 --every 2", 2, &["--stats"]);
    sandbox.refuses("run final.rle -g 9 --stats final.rle", 2, &["input"]);
    sandbox.refuses("run final.rle -g 1e6 -o long.gif", 2, &["--every 100"]);
}
