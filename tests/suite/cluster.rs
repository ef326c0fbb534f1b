//! Real ranks on this machine, under Open MPI's `mpirun`.

use std::process::{Command, Output, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::gpu::simulate;
use crate::support::{BINARY, Sandbox, assert_failure, assert_success, stderr, wait_until};

fn mpirun(sandbox: &Sandbox, ranks: usize, line: &str) -> Command {
    // Shared memory only, so that no rank opens a network port to another.
    let options = format!(
        "--allow-run-as-root --oversubscribe --timeout 100 --mca btl self,vader --mca oob_tcp_if_include lo -n {ranks}"
    );
    let mut command = sandbox.program("mpirun", &options);
    // Jobs that start and end together would otherwise race to make and remove one directory.
    let own_directory = sandbox.path("").with_extension("mpi");
    command
        .env("OMPI_MCA_orte_top_session_dir", own_directory)
        .arg(BINARY)
        .args(line.split_whitespace())
        .arg("--mpi")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

#[track_caller]
fn run(sandbox: &Sandbox, ranks: usize, line: &str) -> Output {
    let output = mpirun(sandbox, ranks, line).output().unwrap();
    assert!(output.status.success(), "{ranks} ranks, {line}: {}", stderr(&output));
    output
}

#[test]
fn each_rank_takes_a_gpu_and_all_outlive_its_failure() {
    let sandbox = Sandbox::new();
    let on_gpus = |ranks, steps: &str, settings: &str| {
        let line = format!("{steps} --engine gpu -o actual.lgrid --stats actual.csv -q");
        let output = simulate(&mut mpirun(&sandbox, ranks, &line), settings).output().unwrap();
        assert_success(&output);
        sandbox.assert_same("expected.lgrid", "actual.lgrid");
        sandbox.assert_same("expected.csv", "actual.csv");
        stderr(&output)
    };
    let steps = "run soup.lgrid -g 150 --every 7";
    for board in ["B2/S34H:T65,1", "B036/S23:P70,9", "B1357/S1357:P130,2", "B3/S23:T300,260"] {
        sandbox.run(&format!("random --rule {board} -o soup.lgrid"));
        sandbox.run(&format!("{steps} -o expected.lgrid --stats expected.csv"));
        for ranks in [1, 3] {
            assert!(!on_gpus(ranks, steps, "").contains("GPU"));
        }
    }
    on_gpus(3, steps, "devices=2 log=calls");
    let calls = sandbox.text("calls");
    assert_eq!([0, 1].map(|gpu| calls.matches(&format!("context {gpu}")).count()), [2, 1]);
    assert_eq!(on_gpus(2, steps, "fail_at=200").matches("the GPU has failed").count(), 1);

    let steps = "run soup.lgrid -g 20 --every 7 --measure births,deaths";
    sandbox.run(&format!("{steps} -o expected.lgrid --stats expected.csv"));
    on_gpus(2, steps, "");
}

#[test]
fn any_number_of_ranks_gives_the_bytes_of_one_process() {
    let sandbox = Sandbox::new();
    for (board, overrides) in [
        ("B3/S23:T1000,1203", "--threads 2"),
        ("B3/S23:P17000,301", ""),
        ("B3/S23:P70,9", "--rule B036/S23"),
        ("B2-a/S12:P99,3", "--topology torus"),
        ("B1357/S1357:P99,2", ""),
        ("B2/S34H:T65,1", ""),
        ("345/2/4:T300,203", "--synchrony 0.9 --noise 0.001"),
        ("R5,C3,M1,S34..58,B34..45,NM:P200,151", ""),
    ] {
        let soup = format!("random --rule {board} --density 0.4");
        let steps = format!("run soup.lgrid -g 301 --every 7 --measure births {overrides}");
        sandbox.run(&format!("{soup} -o soup.lgrid"));
        let expected = sandbox.json(&format!("{steps} -o expected.lgrid --stats expected.csv"));
        for ranks in 1..=4 {
            let output =
                run(&sandbox, ranks, &format!("{steps} -o actual.lgrid --stats actual.csv --json"));
            sandbox.assert_same("expected.lgrid", "actual.lgrid");
            sandbox.assert_same("expected.csv", "actual.csv");
            let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
            assert_eq!(
                (&report["population"], &report["ranks"]),
                (&expected["population"], &ranks.into())
            );
        }
        run(&sandbox, 4, &format!("{soup} -o spread.lgrid"));
        sandbox.assert_same("soup.lgrid", "spread.lgrid");
    }
}

#[test]
fn a_killed_rank_ends_the_job_and_another_number_of_ranks_resumes_it() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 2048 --topology torus -o soup.lgrid");
    let options = "--checkpoint saved.lgrid --checkpoint-every 10ms --stats actual.csv --every 50 -o actual.lgrid";
    for (signal, ranks) in [(Signal::KILL, 3), (Signal::TERM, 2)] {
        let reached = || {
            lifegrid::Universe::load(sandbox.path("saved.lgrid"))
                .map_or(0, |saved| saved.generation())
        };
        let before = reached();
        let job =
            mpirun(&sandbox, ranks, &format!("run soup.lgrid -g 1e15 {options}")).spawn().unwrap();
        wait_until("there is a new checkpoint", || reached() > before);
        let children =
            sandbox.program("pgrep", &format!("-P {}", job.id())).output().unwrap().stdout;
        let last_rank =
            String::from_utf8(children).unwrap().lines().last().unwrap().parse().unwrap();
        kill_process(Pid::from_raw(last_rank).unwrap(), signal).unwrap();
        let output = job.wait_with_output().unwrap();
        assert!(
            !output.status.success() && !stderr(&output).contains("time limit"),
            "{}",
            stderr(&output)
        );
        assert_eq!(
            stderr(&output).matches("Stopped at generation").count(),
            usize::from(signal == Signal::TERM)
        );
    }

    let generations = sandbox.load("saved.lgrid").generation() + 400;
    sandbox.run(&format!("run soup.lgrid -g {} {options}", generations - 200));
    assert!(
        stderr(&run(&sandbox, 4, &format!("run soup.lgrid -g {generations} {options}")))
            .contains("Continuing from")
    );
    sandbox.run(&format!(
        "run soup.lgrid -g {generations} --stats expected.csv --every 50 -o expected.lgrid"
    ));
    sandbox.assert_same("expected.lgrid", "actual.lgrid");
    sandbox.assert_same("expected.csv", "actual.csv");
    assert!(sandbox.files().iter().all(|name| !name.starts_with('.')));
}

#[test]
fn failures_stop_every_rank_with_one_message() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 1000 -o soup.lgrid -o soup.rle");
    sandbox.run("run soup.lgrid -g 1 --rule HighLife --checkpoint other.lgrid");
    let mut damaged = sandbox.read("soup.lgrid");
    damaged[100_000] ^= 1;
    sandbox.write("damaged.lgrid", damaged);
    let files = sandbox.files();
    for (line, status, cause) in [
        ("damaged.lgrid", 1, "checksum"),
        ("soup.rle", 1, "lifegrid convert"),
        ("soup.lgrid -o nowhere/final.lgrid", 1, "nowhere"),
        ("soup.lgrid --checkpoint other.lgrid", 1, "another rule"),
        ("soup.lgrid --memory 16K", 1, "--memory"),
        ("soup.lgrid -o final.rle", 2, "final.rle"),
        ("soup.lgrid -o /dev/null", 2, "/dev/null"),
        ("soup.lgrid --topology sphere", 2, "sphere"),
        ("soup.lgrid --stop-when-stable", 2, "--stop-when-stable"),
    ] {
        let output = mpirun(&sandbox, 3, &format!("run {line} -g 1e15")).output().unwrap();
        assert_failure(&output, status, &[cause]);
        assert_eq!(
            (stderr(&output).matches("error:").count(), sandbox.files()),
            (1, files.clone()),
            "{line}"
        );
    }
}

#[test]
fn a_task_that_has_not_joined_the_others_is_refused() {
    let sandbox = Sandbox::new();
    let task = |name: &str, tasks: &str| {
        let mut command = sandbox.program(BINARY, "random --size 64 --mpi -o soup.lgrid");
        command.env("OMPI_MCA_btl", "self").env("OMPI_MCA_ess_singleton_isolated", "1");
        command.env(name, tasks).output().unwrap()
    };
    for name in ["SLURM_STEP_NUM_TASKS", "PMI_SIZE"] {
        assert_failure(&task(name, "4"), 1, &["4 tasks", "only 1", "--mpi=pmix"]);
        assert_eq!(sandbox.files(), [""; 0]);
    }
    assert_success(&task("SLURM_STEP_NUM_TASKS", "1"));

    // Within a Slurm job, the step is that of `mpirun`'s daemons, one for each node.
    let mut within_a_job = mpirun(&sandbox, 2, "random --size 64 -o soup.lgrid");
    assert_success(&within_a_job.env("SLURM_STEP_NUM_TASKS", "4").output().unwrap());
}

#[test]
fn a_rank_that_is_bound_to_too_few_cores_is_told_the_right_command() {
    let sandbox = Sandbox::new();
    let cores = std::thread::available_parallelism().unwrap().get();
    let warns = |binding: &str, threads: &str| {
        let mut job = mpirun(&sandbox, 1, &format!("random --size 64 -o soup.lgrid {threads}"));
        let output = job.env("OMPI_MCA_hwloc_base_binding_policy", binding).output().unwrap();
        assert_success(&output);
        stderr(&output).contains("`mpirun -n 1 --bind-to none`")
    };
    assert_eq!(warns("hwthread", ""), cores > 1);
    assert_eq!(warns("hwthread", "--threads 2"), cores > 1);
    assert!(!warns("hwthread", "--threads 1"));
    assert!(!warns("none", ""));
}

#[test]
fn a_soup_for_the_unbounded_plane_is_refused() {
    let sandbox = Sandbox::new();
    let mut job = mpirun(&sandbox, 2, "random --size 64 --topology unbounded -o soup.lgrid");
    assert_failure(&job.output().unwrap(), 2, &["unbounded plane", "leave out --mpi"]);
    assert_eq!(sandbox.files(), [""; 0]);
}

#[test]
fn a_job_saves_beside_its_output_and_continues() {
    let sandbox = Sandbox::with_soup();
    let options = "--stats actual.csv --every 50 -o actual.lgrid";
    let endless = format!("run soup.lgrid -g 1e15 --checkpoint-every 10ms {options}");
    let job = mpirun(&sandbox, 2, &endless).spawn().unwrap();
    wait_until("there is a checkpoint", || sandbox.path("actual.lgrid.checkpoint").exists());
    kill_process(Pid::from_child(&job), Signal::USR1).unwrap();
    let output = job.wait_with_output().unwrap();
    assert!(!output.status.success() && stderr(&output).contains("which is saved in"));

    let goal = sandbox.load("actual.lgrid.checkpoint").generation() + 99;
    let output = run(&sandbox, 3, &format!("run soup.lgrid -g {goal} {options}"));
    assert!(stderr(&output).contains("Continuing from"));
    sandbox.run(&format!("run soup.lgrid -g {goal} {}", options.replace("actual", "expected")));
    sandbox.assert_same("expected.lgrid", "actual.lgrid");
    sandbox.assert_same("expected.csv", "actual.csv");
    assert_eq!(sandbox.files().len(), 5);
}

#[test]
fn ranks_share_the_soups_of_a_census() {
    let sandbox = Sandbox::new();
    for soups in [2, 200] {
        let alone = sandbox.json(&format!("census --soups {soups} -o one.csv --per-soup a.csv"));
        let line = format!("census --soups {soups} -o all.csv --per-soup b.csv --json");
        let shared: serde_json::Value =
            serde_json::from_slice(&run(&sandbox, 3, &line).stdout).unwrap();
        sandbox.assert_same("one.csv", "all.csv");
        sandbox.assert_same("a.csv", "b.csv");
        assert_eq!(alone["longest_lived"], shared["longest_lived"]);
    }
}
