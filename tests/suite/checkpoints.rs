//! The checkpoint that a run keeps beside its output without being asked.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::process::Output;

use lifegrid::{
    Checkpoint, Control, ErrorKind, Report, Run, Simulation, Statistics, Stop, Topology, Universe,
};
use rustix::process::Signal;

use crate::support::{
    Sandbox, assert_failure, assert_killed, assert_success, signal, stderr, wait_until,
};

/// Starts an endless run that saves often, and stops it once it has saved `checkpoint`. Returns the
/// generation in that file, and what the run said.
fn interrupt(sandbox: &Sandbox, arguments: &str, checkpoint: &str) -> (u64, Output) {
    let line = format!("run {arguments} -g 1e15 --engine stripes --checkpoint-every 20ms");
    let child = sandbox.spawn(&line);
    wait_until("there is a checkpoint", || sandbox.path(checkpoint).exists());
    signal(&child, Signal::TERM);
    let output = child.wait_with_output().unwrap();
    assert_killed(&output, Signal::TERM, &[&format!("which is saved in {checkpoint}.")]);
    (sandbox.load(checkpoint).generation(), output)
}

/// Runs `arguments` into `final.lgrid`, checks the result, and returns what the run said.
#[track_caller]
fn finish(sandbox: &Sandbox, arguments: &str) -> String {
    let output = sandbox.output(&format!("run {arguments} -o final.lgrid"), "");
    assert_success(&output);
    sandbox.run(&format!("run {arguments} -o expected.lgrid"));
    sandbox.assert_same("expected.lgrid", "final.lgrid");
    fs::remove_file(sandbox.path("expected.lgrid")).unwrap();
    stderr(&output)
}

#[test]
fn after_ten_seconds_a_signal_saves_and_the_command_continues() {
    let sandbox = Sandbox::with_soup();
    sandbox.run("random --size 64 --topology torus -o small.lgrid");
    let mut child =
        sandbox.spawn("run small.lgrid -g 1e15 --engine reference --threads 1 -o final.lgrid");
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    // The first line of progress comes after ten seconds.
    assert!(lines.next().unwrap().unwrap().starts_with("0%"));
    signal(&child, Signal::INT);
    assert_killed(&child.wait_with_output().unwrap(), Signal::INT, &[]);
    assert!(lines.last().unwrap().unwrap().ends_with("Run the same command again to continue."));
    assert_eq!(sandbox.files(), ["final.lgrid.checkpoint", "small.lgrid", "soup.lgrid"]);

    let goal = sandbox.load("final.lgrid.checkpoint").generation() + 7;
    assert!(finish(&sandbox, &format!("small.lgrid -g {goal}")).contains("Continuing from"));
    assert_eq!(sandbox.files(), ["final.lgrid", "small.lgrid", "soup.lgrid"]);
}

#[test]
fn it_continues_whatever_the_format_and_the_memory() {
    let sandbox = Sandbox::with_soup();
    sandbox.run("convert soup.lgrid soup.rle");
    sandbox.run("random --size 300 --topology unbounded -o pattern.rle -o pattern.mc");
    for (first, second) in [
        ("soup.lgrid --memory 64K", "soup.lgrid --memory 64K"),
        ("soup.lgrid", "soup.rle --memory 1M"),
        ("soup.rle --memory 64K", "soup.lgrid"),
        ("pattern.rle", "pattern.mc"),
        ("pattern.mc", "pattern.rle"),
    ] {
        let (saved, _) =
            interrupt(&sandbox, &format!("{first} -o final.lgrid"), "final.lgrid.checkpoint");
        let said = finish(&sandbox, &format!("{second} -g {}", saved + 3));
        assert!(said.contains("Continuing from") && !said.contains("warning"), "{first}: {said}");
        assert!(!sandbox.path("final.lgrid.checkpoint").exists());
    }
}

#[test]
fn a_file_that_is_not_this_runs_is_left_and_stops_nothing() {
    let sandbox = Sandbox::with_soup();
    sandbox.run("random --size 2048 --topology torus --seed 2 -o other.lgrid");
    let name = "final.lgrid.checkpoint";
    let (saved, _) = interrupt(&sandbox, "soup.lgrid -o final.lgrid", name);
    let sound = sandbox.read(name);
    let mut damaged = sound.clone();
    damaged[9000] ^= 1;
    let later = format!("-g {} --checkpoint-every 0", saved + 1);
    for (contents, arguments, cause) in [
        (&sound[..], format!("other.lgrid {later}"), "another input"),
        (&sound, format!("soup.lgrid --rule HighLife {later}"), "another rule"),
        (&sound, format!("soup.lgrid --stop-when-stable {later}"), "other options"),
        (&sound, format!("soup.lgrid --stats s.csv {later}"), "other options"),
        (&damaged, format!("soup.lgrid {later}"), "checksum"),
        (&damaged, format!("soup.lgrid --memory 1M {later}"), "checksum"),
        (&sound[..5000], format!("soup.lgrid {later}"), "cut short"),
        (b"my notes", format!("soup.lgrid {later}"), "does not start as"),
        (&sandbox.read("soup.lgrid"), format!("soup.lgrid {later}"), "not a checkpoint"),
    ] {
        sandbox.write(name, contents);
        let said = finish(&sandbox, &arguments);
        assert!(said.contains(cause) && !said.contains("Continuing"), "{arguments}: {said}");
        assert!(sandbox.read(name) == contents, "{arguments}");
        assert!(!sandbox.path("final.lgrid.checkpoint-2").exists());
    }
    for obstacle in ["mkfifo", "mkdir", "ln -s nowhere"] {
        assert_success(&sandbox.shell(&format!("rm -r {name} && {obstacle} {name}")));
        assert!(finish(&sandbox, "soup.lgrid -g 300 --checkpoint-every 0").contains(name));
    }
}

#[test]
fn runs_that_share_an_output_each_keep_their_own() {
    let sandbox = Sandbox::with_soup();
    let (life, _) = interrupt(&sandbox, "soup.lgrid -o final.lgrid", "final.lgrid.checkpoint");
    let (high_life, _) = interrupt(
        &sandbox,
        "soup.lgrid --rule HighLife -o final.lgrid",
        "final.lgrid.checkpoint-2",
    );
    assert!(finish(&sandbox, &format!("soup.lgrid -g {life}")).contains("Continuing"));
    let second = format!("soup.lgrid --rule HighLife -g {high_life}");
    assert!(finish(&sandbox, &second).contains("Continuing"));
    assert_eq!(sandbox.files(), ["final.lgrid", "soup.lgrid"]);
}

#[test]
fn it_can_be_turned_off_or_named() {
    let sandbox = Sandbox::with_soup();
    let (saved, _) = interrupt(&sandbox, "soup.lgrid -o final.lgrid", "final.lgrid.checkpoint");
    let said = finish(&sandbox, &format!("soup.lgrid -g {saved} --no-checkpoint"));
    assert!(!said.contains("checkpoint"), "{said}");
    let named = format!("run soup.lgrid -g {saved} --checkpoint final.lgrid.checkpoint");
    assert_failure(&sandbox.output(&named, ""), 0, &["Continuing"]);
    assert!(sandbox.path("final.lgrid.checkpoint").exists());
    sandbox.refuses("run soup.lgrid -g 1 --no-checkpoint --checkpoint a.lgrid", 2, &["cannot be"]);
}

#[test]
fn a_compressed_checkpoint_is_continued() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 1024 -o soup.lgrid");
    sandbox.run("run soup.lgrid -g 9 -o expected.lgrid");
    // The second budget has room for one board and not for two, and the third for none.
    for (name, memory) in [("a.lgrid.gz", "1G"), ("b.lgrid.zst", "200K"), ("c.lgrid.zst", "64K")] {
        let run = format!("run soup.lgrid --checkpoint {name} --memory {memory} -o final.lgrid");
        sandbox.run(&format!("{run} -g 4"));
        assert_failure(&sandbox.output(&format!("{run} -g 9"), ""), 0, &["Continuing"]);
        sandbox.assert_same("final.lgrid", "expected.lgrid");
    }
}

#[test]
fn recordings_are_continued_only_if_they_are_this_runs() {
    let recordings = "--every 50 --stats s.csv --snapshots {}.pbm";
    for (meanwhile, continues) in [
        ("true".to_owned(), true),
        ("rm s.csv".into(), false),
        ("rm 0.pbm".into(), false),
        ("\"$0\" run soup.lgrid --rule HighLife -g 9000 --every 50 --stats s.csv".into(), false),
        ("head -n 1 s.csv > cut && mv cut s.csv".into(), false),
    ] {
        let sandbox = Sandbox::new();
        sandbox.run("random --size 300 --topology torus -o soup.lgrid");
        let arguments = format!("soup.lgrid {recordings} -o final.lgrid");
        let (saved, _) = interrupt(&sandbox, &arguments, "final.lgrid.checkpoint");
        assert_success(&sandbox.shell(&meanwhile));
        let goal = saved + 120;
        let said = stderr(&sandbox.output(&format!("run {arguments} -g {goal}"), ""));
        // Up to the first row, another rule has recorded the same.
        let is_same_record = meanwhile.contains("HighLife") && saved <= 50;
        assert_eq!(said.contains("Continuing"), continues || is_same_record, "{meanwhile}: {said}");
        sandbox.run(&format!("run soup.lgrid -g {goal} --every 50 --stats expected.csv"));
        sandbox.assert_same("expected.csv", "s.csv");
        assert!(sandbox.path("0.pbm").exists());
    }
}

#[test]
fn a_run_that_records_to_a_stream_is_saved_but_starts_again() {
    let sandbox = Sandbox::with_soup();
    let arguments = "soup.lgrid --stats - --every 1e18 -o final.lgrid";
    let (saved, output) = interrupt(&sandbox, arguments, "final.lgrid.checkpoint");
    assert!(stderr(&output).contains("starts again"));
    let rows = sandbox.run(&format!("run {arguments} -g {saved}"));
    assert!(rows.starts_with("generation,population\n0,"));
    assert_eq!(sandbox.files(), ["final.lgrid", "soup.lgrid"]);
}

#[test]
fn it_is_no_more_open_than_its_output_and_fits_beside_the_longest_name() {
    let sandbox = Sandbox::with_soup();
    for memory in ["1G", "64K"] {
        let output = format!("{memory}.lgrid");
        sandbox.write(&output, "private");
        fs::set_permissions(sandbox.path(&output), fs::Permissions::from_mode(0o640)).unwrap();
        let checkpoint = format!("{output}.checkpoint");
        interrupt(&sandbox, &format!("soup.lgrid --memory {memory} -o {output}"), &checkpoint);
        assert_eq!(fs::metadata(sandbox.path(&checkpoint)).unwrap().mode() & 0o777, 0o640);
    }
    let name = format!("{}.rle", "🦀".repeat(62));
    let output =
        sandbox.output(&format!("run soup.lgrid -q -g 900 --checkpoint-every 0 -o {name}"), "");
    assert_eq!((output.status.code(), stderr(&output)), (Some(0), String::new()));
}

#[test]
fn a_checkpoint_that_may_not_be_written_stops_nothing() {
    let sandbox = Sandbox::with_soup();
    let output = sandbox.shell(
        "ulimit -f 100; \"$0\" run soup.lgrid --rule B/S -g 2000 --engine stripes \
        --checkpoint-every 0 -o final.rle",
    );
    assert_failure(&output, 0, &["the run goes on", "ulimit -f"]);
    assert_eq!(sandbox.files(), ["final.rle", "soup.lgrid"]);
}

/// The soup takes 516 KiB as a `.lgrid`, and about 1.1 MiB as RLE after these generations.
#[test]
#[ignore = "needs the right to mount a small file system"]
fn it_never_takes_the_room_of_the_run_or_its_result() {
    for (room, options) in
        [("800k", "--memory 64K -o small/final.lgrid"), ("1300k", "-o small/final.rle")]
    {
        let sandbox = Sandbox::with_soup();
        sandbox.run("run soup.lgrid -g 600 -o expected.lgrid");
        let script = format!(
            "mkdir small && mount -t tmpfs -o size={room} none small && \
            \"$1\" run soup.lgrid -g 600 --engine stripes --checkpoint-every 0 {options} && \
            \"$1\" diff -q expected.lgrid small/final.* && ls -A small"
        );
        sandbox.write("script", script);
        let output = sandbox.shell("unshare --map-root-user --mount sh script \"$0\"");
        assert_success(&output);
        assert_eq!(String::from_utf8_lossy(&output.stdout).lines().count(), 1);
    }
}

#[test]
fn a_signal_while_the_result_is_written_loses_neither() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 8192 -o soup.lgrid");
    let child = sandbox.spawn("run soup.lgrid -g 1 --checkpoint-every 0 -o final.rle");
    wait_until("the result is being written", || {
        let has_begun = |name: &String| sandbox.path(name).metadata().is_ok_and(|it| it.len() > 0);
        sandbox.temporaries().iter().any(has_begun) || sandbox.path("final.rle").exists()
    });
    signal(&child, Signal::TERM);
    child.wait_with_output().unwrap();
    assert_eq!(sandbox.load("final.rle").generation(), 1);
}

#[test]
fn a_long_run_with_no_output_says_so_at_once() {
    let sandbox = Sandbox::with_soup();
    let mut child = sandbox.spawn("run soup.lgrid -g 1e15 --engine stripes");
    let first = BufReader::new(child.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(first.contains("its result will not be kept"), "{first}");
    assert_eq!(stderr(&sandbox.output("run soup.lgrid -g 1 -q", "")), "");
}

/// A run that is cancelled at `pause`, if it gets there.
fn run_until_stable(sandbox: &Sandbox, goal: u64, pause: u64) -> lifegrid::Result<Report> {
    let mut glider = Universe::empty("32".parse()?, Topology::Torus)?;
    glider.paste(&Universe::load("data/glider.rle")?, 0, 0, Default::default())?;
    let control = Control::new();
    let token = control.clone();
    let checkpoint = Checkpoint::beside(sandbox.path("final.rle")).every(Default::default());
    Run::new(goal)
        .stop_when_stable()
        .stop_when(1, move |sample| {
            if sample.generation() == pause {
                token.cancel();
            }
            false
        })
        .observer(Statistics::new(lifegrid::Output::create(sandbox.path("s.csv"))?)?)
        .checkpoint(checkpoint)
        .control(control)
        .execute(&mut Simulation::new(glider))
}

#[test]
fn a_continued_search_stops_where_an_unbroken_one_does() {
    for (goal, pause) in [(100, 50), (130, 50), (130, 127), (5000, 100)] {
        let sandbox = Sandbox::new();
        let error = run_until_stable(&sandbox, goal, pause).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Cancelled);
        let report = run_until_stable(&sandbox, goal, u64::MAX).unwrap();
        assert_eq!(report.generation(), goal.min(128));
        assert_eq!(matches!(report.stop(), Stop::Stable { .. }), goal > 128);
        assert_eq!(report.stepped() < report.generation(), goal < 128);
        assert_eq!(sandbox.text("s.csv").lines().count() as u64, 2 + goal.min(128));
    }
}
