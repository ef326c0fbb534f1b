//! The GPU engine, through the simulated driver in `tests/cuda`.
//!
//! With `LIFEGRID_TEST_GPU=real`, the tests that need no fault use this machine's own driver.

use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::select;
use rustix::process::Signal;
use serde_json::Value;

use crate::support::{
    BINARY, Sandbox, assert_failure, assert_killed, assert_success, in_repository, seeded, signal,
    stderr, wait_until,
};

/// No board stays in so little, since its tallies alone take more. Bands have a few dozen rows.
const TINY_MEMORY: u64 = 30_000;

/// Makes the `command` use the simulated driver, with these `settings`.
pub fn simulate<'a>(command: &'a mut Command, settings: &str) -> &'a mut Command {
    static FOLDER: LazyLock<&Path> = LazyLock::new(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
        // Test processes may build it at the same time, so each puts a whole one in place.
        let own = tempfile::tempdir_in(folder).unwrap();
        let mut rustc = Command::new("rustc");
        rustc.args("--edition 2024 --crate-type cdylib --crate-name cuda -O --out-dir".split(' '));
        assert_success(
            &rustc.arg(own.path()).arg(in_repository("tests/cuda/lib.rs")).output().unwrap(),
        );
        std::fs::rename(own.path().join("libcuda.so"), folder.join("libcuda.so")).unwrap();
        folder
    });
    command
        .env("LD_LIBRARY_PATH", *FOLDER)
        .env("SIMULATED_GPU", settings)
        .env_remove("CUDA_VISIBLE_DEVICES")
}

fn simulated(sandbox: &Sandbox, line: &str, settings: &str) -> Output {
    simulate(sandbox.program(BINARY, line).args(["--engine", "gpu"]), settings).output().unwrap()
}

/// The command on the real GPU if that is asked for, in at most so much of its `memory`.
fn on_gpu(sandbox: &Sandbox, line: &str, memory: u64) -> Command {
    let mut command = sandbox.program(BINARY, line);
    command.args(["--engine", "gpu"]).env("LIFEGRID_GPU_MEMORY", memory.to_string());
    if std::env::var_os("LIFEGRID_TEST_GPU").is_none_or(|which| which != "real") {
        simulate(&mut command, "");
    }
    command
}

/// The JSON of a command that has succeeded with nothing to say.
#[track_caller]
fn json(output: Output) -> Value {
    assert_success(&output);
    assert_eq!(stderr(&output), "");
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Runs the soup of a `board` on the GPU and on the reference, with populations `every` so often.
#[track_caller]
fn check(board: &str, generations: u64, every: Option<u64>, memory: u64) {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("random --rule {board} --density 0.4 --seed {generations} -o soup.lgrid"));
    let line = |name: &str| {
        let stats = every.map(|every| format!("--stats {name}.csv --every {every}"));
        format!("run soup.lgrid -g {generations} -o {name}.lgrid {}", stats.unwrap_or_default())
    };
    let expected = sandbox.json(&format!("{} --engine reference", line("cpu")));
    let report = json(on_gpu(&sandbox, &line("gpu"), memory).arg("--json").output().unwrap());
    assert_eq!(
        (&report["engine"], &report["population"]),
        (&"gpu".into(), &expected["population"])
    );
    assert!(sandbox.read("cpu.lgrid") == sandbox.read("gpu.lgrid"), "{board}, {generations}");
    if every.is_some() {
        assert_eq!(sandbox.text("cpu.csv"), sandbox.text("gpu.csv"), "{board}");
    }
}

fn any_rule() -> impl Strategy<Value = String> {
    prop_oneof![
        "B3/S23",
        "B0?1?2?3?4?5?6?7?8?/S0?1?2?3?4?5?6?7?8?",
        "B(2-?a?c?i?k?)?(3-?e?j?n?q?)?4?/S1?(2-?a?i?)?(3-?r?y?)?(4-?a?t?w?)?",
        "B0?1?2?3?4?/S0?1?2?3?4?[HV]",
        "MAP[A-Za-z0-9+/]{86}",
    ]
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_rule_on_any_board_gives_the_cells_of_the_reference(
        rule in any_rule(),
        topology in "[PT]",
        width in prop_oneof![1..9u64, 60..70u64, 124..133u64, 254..259u64],
        height in prop_oneof![1..5u64, 5..140u64],
        generations in prop_oneof![1..20u64, 60..140u64],
        every in select(&[None, None, Some(1), Some(11)][..]),
        memory in select(&[u64::MAX, TINY_MEMORY][..]),
    ) {
        check(&format!("{rule}:{topology}{width},{height}"), generations, every, memory);
    }
}

/// Signals in this rule travel at the speed of light, so a margin one cell short would show.
#[test]
fn margins_and_halos_hold_across_warps_strips_and_bands() {
    for topology in ["P", "T"] {
        check(&format!("B1357/S1357:{topology}4101,21"), 137, None, u64::MAX);
        check(&format!("B1357/S1357:{topology}3,3"), 300, None, u64::MAX);
        // No slab of this much memory has the whole board, and its passes are deeper than a margin.
        check(&format!("B1357/S1357:{topology}127,1300"), 141, None, 170_000);
        check(&format!("B1357/S1357:{topology}20,40"), 1100, Some(512), TINY_MEMORY);
        check(&format!("B1357/S1357:{topology}130,900"), 9, Some(1), TINY_MEMORY);
    }
}

#[test]
fn rules_that_need_hardly_a_gate() {
    // All dead, all alive, no change, and every cell from its upper or lower left neighbour.
    let maps = ["A".repeat(42) + "P" + &"/".repeat(42) + "w", "Dw8P".repeat(21) + "Dw"];
    let maps = maps.map(|cells| format!("MAP{cells}"));
    for rule in ["B/S", "B012345678/S012345678", "B/S012345678", &maps[0], &maps[1]] {
        check(&format!("{rule}:P70,30"), 11, None, u64::MAX);
    }
}

#[test]
fn snapshots_checkpoints_cycles_and_sweeps_are_those_of_the_cpu() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 40x30 --topology torus -o soup.lgrid");
    for (line, files) in [
        ("run soup.lgrid -g 90 --every 40 --snapshots NAME{}.rle", &["40.rle", "90.rle"][..]),
        ("run soup.lgrid -g 200 --checkpoint NAME.lgrid --checkpoint-every 1ms", &[".lgrid"]),
        ("run soup.lgrid -g 5000 --stop-when-stable --stats NAME.csv", &[".csv"]),
        ("sweep --size 33 --seeds 1..4 -g 70 --every 30 -o NAME-sweep.csv", &["-sweep.csv"]),
    ] {
        sandbox.run(&line.replace("NAME", "cpu"));
        let output = on_gpu(&sandbox, &line.replace("NAME", "gpu"), u64::MAX).output().unwrap();
        assert_success(&output);
        assert!(!stderr(&output).contains("GPU"), "{}", stderr(&output));
        for file in files {
            sandbox.assert_same(&format!("cpu{file}"), &format!("gpu{file}"));
        }
    }
}

#[test]
fn a_board_on_disk_goes_through_in_bands() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 4100x2100 --topology torus -o soup.lgrid");
    sandbox.run("run soup.lgrid -g 3 -o cpu.lgrid");
    let line = "run soup.lgrid -g 3 --memory 1M -o gpu.lgrid --json";
    assert_eq!(json(on_gpu(&sandbox, line, 1 << 20).output().unwrap())["engine"], "gpu");
    sandbox.assert_same("cpu.lgrid", "gpu.lgrid");
    assert_eq!(sandbox.files(), ["cpu.lgrid", "gpu.lgrid", "soup.lgrid"]);
}

#[test]
fn an_interrupted_run_saves_its_cells() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 200 --topology torus -o soup.lgrid");
    for memory in [u64::MAX, TINY_MEMORY] {
        let saved = format!("{memory}.lgrid");
        let line = format!("run soup.lgrid -g 1e15 --checkpoint {saved} --checkpoint-every 1ms");
        let child = on_gpu(&sandbox, &line, memory).stderr(Stdio::piped()).spawn().unwrap();
        wait_until("it has saved", || sandbox.path(&saved).exists());
        signal(&child, Signal::INT);
        assert_killed(&child.wait_with_output().unwrap(), Signal::INT, &["saved"]);
        let saved = sandbox.load(&saved);
        let mut expected = sandbox.load("soup.lgrid");
        expected.step(saved.generation()).unwrap();
        assert_eq!(saved, expected);
    }
}

#[test]
fn bench_gives_a_rate_and_the_ceiling() {
    let line = "bench --size 100 -g 16 --rounds 1 --json";
    let summary = json(on_gpu(&Sandbox::new(), line, u64::MAX).output().unwrap());
    let result = &summary["results"][0];
    assert!(summary["gpu"].is_string() && result["backend"] == "gpu");
    assert!(result["cell_updates_per_second"].as_f64() > Some(0.0));
    assert!(result["ceiling"].as_f64() > Some(0.0));
}

#[test]
fn the_cells_stay_on_the_device_while_they_are_counted() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 192x50 -o soup.lgrid");
    json(simulated(&sandbox, "run soup.lgrid -g 300 --every 20 --stats s.csv --json", "log=calls"));
    let calls = sandbox.text("calls");
    let copies = |way| calls.lines().filter(|line| *line == format!("{way} 1200")).count();
    assert_eq!((copies("in"), copies("out")), (1, 0));
}

#[test]
fn a_gpu_that_cannot_be_used_is_named_before_the_work() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 200 -o soup.lgrid");
    sandbox.write("out.rle", "old");
    let line = "run soup.lgrid -g 10 -o out.rle";
    for (settings, cause) in [
        ("devices=0", "finds no GPU"),
        ("version=10020", "it has CUDA 10.2"),
        ("capability=5", "compute capability is 5"),
        ("memory=3000", "too little free memory"),
        ("wrong=1", "wrong cells"),
    ] {
        assert_failure(&simulated(&sandbox, line, settings), 1, &[cause]);
    }
    assert_failure(
        &simulated(&sandbox, "sweep --size 9 -g 1 -o out.rle", "devices=0"),
        1,
        &["no GPU"],
    );
    let mut limited = on_gpu(&sandbox, line, 1000);
    assert_failure(&limited.output().unwrap(), 1, &["too little free memory", "needs"]);
    // This machine may have a driver, or none.
    let mut real = sandbox.program(BINARY, &format!("{line} --engine gpu"));
    assert_failure(&real.env("CUDA_VISIBLE_DEVICES", "").output().unwrap(), 1, &["GPU"]);
    assert_eq!((sandbox.files().len(), sandbox.text("out.rle")), (2, "old".into()));
}

#[test]
fn no_other_job_starts_the_driver() {
    let sandbox = Sandbox::new();
    for topology in ["unbounded", "klein-bottle"] {
        sandbox.run(&format!("random --size 20 --topology {topology} -o soup.lgrid"));
        let output = simulated(&sandbox, "run soup.lgrid -g 9", "log=calls");
        assert_success(&output);
        assert!(stderr(&output).contains("warning: --engine gpu cannot step"));
    }
    let mut auto = sandbox.program(BINARY, "run soup.lgrid -g 9 --topology torus");
    assert_success(&simulate(&mut auto, "log=calls").output().unwrap());
    assert_eq!(sandbox.files(), ["soup.lgrid"]);
}

#[test]
fn a_kernel_that_spills_is_replaced_by_a_shallower_one() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 50 --topology torus -o soup.lgrid");
    sandbox.run("run soup.lgrid -g 21 -o cpu.rle");
    let mut command = sandbox.program(BINARY, "run soup.lgrid -g 21 -o gpu.rle --engine gpu");
    let output = simulate(&mut command, "longest=1000").env("RUST_LOG", "debug").output().unwrap();
    assert!(stderr(&output).contains("steps 2 generations a launch"), "{}", stderr(&output));
    sandbox.assert_same("cpu.rle", "gpu.rle");
}

/// The device fails ever later, from its first piece of work until it no longer gets so far.
#[test]
fn a_failure_at_any_point_loses_nothing() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 70x150 -o soup.lgrid");
    for (memory, generations, apart) in [(u64::MAX, 100, 2), (TINY_MEMORY, 50, 7)] {
        let line = |name: &str| {
            format!(
                "run soup.lgrid -g {generations} --every 40 --stats {name}.csv --snapshots {name}{{}}.rle -q"
            )
        };
        sandbox.run(&line("cpu"));
        let mut survived = 0;
        for fail_at in (1..).step_by(apart) {
            let mut command = sandbox.program(BINARY, &format!("{} --engine gpu", line("gpu")));
            command.env("LIFEGRID_GPU_MEMORY", memory.to_string());
            let output = simulate(&mut command, &format!("fail_at={fail_at}")).output().unwrap();
            if survived == 0 && !output.status.success() {
                assert_failure(&output, 1, &["LAUNCH_FAILED"]);
                continue;
            }
            assert_success(&output);
            for file in [".csv".into(), format!("{generations}.rle")] {
                sandbox.assert_same(&format!("cpu{file}"), &format!("gpu{file}"));
            }
            match stderr(&output).matches("warning: the GPU has failed").count() {
                0 => break,
                times => assert_eq!(times, 1),
            }
            survived += 1;
        }
        assert!(survived >= 5, "{survived}");
    }
}

#[test]
fn a_sweep_outlives_a_failure() {
    let sandbox = Sandbox::new();
    let line = "sweep --size 64 --topology torus --seeds 1..20 -g 100 -q -o";
    sandbox.run(&format!("{line} cpu.csv"));
    let output = simulated(&sandbox, &format!("{line} gpu.csv"), "fail_at=150");
    assert_success(&output);
    assert_eq!(stderr(&output).matches("the GPU has failed").count(), 1);
    sandbox.assert_same("cpu.csv", "gpu.csv");
}

#[test]
fn a_late_failure_goes_on_from_the_hosts_last_copy() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 64 --rule B1357/S02468 -o soup.lgrid");
    sandbox.run("run soup.lgrid -g 3e6 --engine stripes -o cpu.lgrid");
    let line = "run soup.lgrid -g 3e6 -o gpu.lgrid --json";
    let output = simulated(&sandbox, line, "fail_after=2500 log=calls");
    assert!(stderr(&output).contains("the GPU has failed"), "{}", stderr(&output));
    assert!(sandbox.text("calls").contains("out 512\n"));
    sandbox.assert_same("cpu.lgrid", "gpu.lgrid");
}
