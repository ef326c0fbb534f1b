//! Signals, and what a long run says and saves meanwhile.

use std::io::{BufRead, BufReader};
use std::time::Duration;

use rustix::process::Signal;

use crate::support::{Sandbox, assert_killed, assert_success, signal, stderr, wait_until};

#[test]
fn a_signal_saves_the_checkpoint_and_says_how_to_go_on() {
    for sent in [Signal::INT, Signal::TERM, Signal::HUP, Signal::USR1, Signal::XCPU] {
        let sandbox = Sandbox::with_soup();
        let child = sandbox.spawn("run soup.lgrid -g 1e15 --engine stripes --checkpoint saved.lgrid --checkpoint-every 50ms -o final.lgrid");
        wait_until("there is a checkpoint", || sandbox.path("saved.lgrid").exists());
        signal(&child, sent);
        assert_killed(
            &child.wait_with_output().unwrap(),
            sent,
            &[
                "Stopping to save the checkpoint saved.lgrid: ",
                "to write it",
                "saved in saved.lgrid",
                "same command",
            ],
        );
        assert_eq!(sandbox.files(), ["saved.lgrid", "soup.lgrid"]);

        let more = sandbox.load("saved.lgrid").generation() + 10;
        let resumed = sandbox.output(
            &format!("run soup.lgrid -g {more} --checkpoint saved.lgrid -o final.lgrid"),
            "",
        );
        assert!(stderr(&resumed).contains("Continuing from"));
        sandbox.run(&format!("run soup.lgrid -g {more} -o expected.lgrid"));
        sandbox.assert_same("expected.lgrid", "final.lgrid");
    }
}

#[test]
fn a_stalled_reader_of_the_statistics_does_not_keep_a_signal_from_saving() {
    let sandbox = Sandbox::new();
    sandbox.copy("data/pulsar.rle");
    let mut child = sandbox.spawn("run pulsar.rle -g 1e15 --stats - --checkpoint saved.lgrid");
    let pipe = child.stdout.take().unwrap();
    wait_until("the pipe is nearly full", || rustix::io::ioctl_fionread(&pipe).unwrap() >= 1 << 15);
    signal(&child, Signal::TERM);
    assert_killed(&child.wait_with_output().unwrap(), Signal::TERM, &["saved in saved.lgrid"]);
    assert!(sandbox.load("saved.lgrid").generation() > 0);
}

#[test]
fn ctrl_c_in_a_young_run_leaves_nothing_behind() {
    let sandbox = Sandbox::with_soup();
    let child =
        sandbox.spawn("run soup.lgrid -g 1e15 --engine stripes --memory 64K -o final.lgrid");
    wait_until("the run has started", || !sandbox.temporaries().is_empty());
    signal(&child, Signal::INT);
    assert_killed(&child.wait_with_output().unwrap(), Signal::INT, &["Interrupted"]);
    assert_eq!(sandbox.files(), ["soup.lgrid"]);
}

#[test]
fn a_signal_that_was_ignored_at_the_start_stays_ignored() {
    let sandbox = Sandbox::with_soup();
    let held = sandbox.hold("nohup", "run soup.lgrid -g 500 --checkpoint saved.lgrid");
    signal(&held.child, Signal::HUP);
    assert_success(&held.release());
    assert_eq!(sandbox.load("saved.lgrid").generation(), 500);
}

#[test]
fn a_stopped_run_says_at_once_what_it_waits_for_and_only_ctrl_c_cuts_that_short() {
    for (second, fatal) in [(Signal::TERM, Signal::HUP), (Signal::INT, Signal::INT)] {
        let sandbox = Sandbox::with_soup();
        let mut held = sandbox.hold("", "run soup.lgrid -g 1e15 --checkpoint saved.lgrid");
        signal(&held.child, Signal::HUP);
        let mut lines = BufReader::new(held.child.stderr.take().unwrap()).lines();
        assert!(lines.next().unwrap().unwrap().contains("under a second to write it"));
        std::thread::sleep(Duration::from_millis(500));
        signal(&held.child, second);
        if second == Signal::INT {
            held.child.wait().unwrap();
        }
        assert_killed(&held.release(), fatal, &[]);
        assert_eq!(sandbox.path("saved.lgrid").exists(), second == Signal::TERM);
    }
}

#[test]
fn ctrl_c_twice_in_a_moment_is_one_request() {
    let sandbox = Sandbox::with_soup();
    let mut held = sandbox.hold("", "run soup.lgrid -g 1e15 --checkpoint saved.lgrid");
    // On a busy machine the test may itself be too late with the second, and then proves nothing.
    loop {
        let began = std::time::Instant::now();
        signal(&held.child, Signal::INT);
        let mut lines = BufReader::new(held.child.stderr.take().unwrap()).lines();
        assert!(lines.next().unwrap().unwrap().contains("Stopping"));
        signal(&held.child, Signal::INT);
        std::thread::sleep(Duration::from_millis(50));
        let is_prompt = began.elapsed() < Duration::from_millis(150);
        assert_killed(&held.release(), Signal::INT, &[]);
        if is_prompt {
            break;
        }
        let _it_may_not_exist = std::fs::remove_file(sandbox.path("saved.lgrid"));
        held = sandbox.hold("", "run soup.lgrid -g 1e15 --checkpoint saved.lgrid");
    }
    assert!(sandbox.path("saved.lgrid").exists());
}

#[test]
fn an_interrupted_csv_loses_neither_the_earlier_file_nor_its_rows() {
    for (command, row) in [
        ("run soup.lgrid -g 1e15 --engine stripes --every 64 --stats", "\n64,"),
        ("sweep --size 200 --seeds 0..18446744073709551615 -g 99 -o", "\nB3/S23,0.5,0,99,"),
    ] {
        let sandbox = Sandbox::with_soup();
        sandbox.write("s.csv", "earlier");
        sandbox.write("s.csv.old", "earliest");
        let child = sandbox.spawn(&format!("{command} s.csv"));
        wait_until("there are rows", || sandbox.text("s.csv").contains(row));
        signal(&child, Signal::INT);
        assert_killed(&child.wait_with_output().unwrap(), Signal::INT, &["kept as s.csv.old-2"]);
        assert!(sandbox.text("s.csv").contains(row));
        assert_eq!(sandbox.text("s.csv.old-2"), "earlier");
        assert_eq!(sandbox.text("s.csv.old"), "earliest");
    }
}

#[test]
fn a_csv_with_no_rows_yet_leaves_the_earlier_file_in_place() {
    let sandbox = Sandbox::with_soup();
    sandbox.write("s.csv", "earlier");
    let mut held = sandbox.hold("", "run soup.lgrid -g 1e15 --stats s.csv");
    signal(&held.child, Signal::INT);
    held.child.wait().unwrap();

    let child = sandbox.spawn("sweep --size 2048 --rule B34/S34 -g 1e15 -o s.csv");
    let has_header = |name: &String| sandbox.path(name).metadata().is_ok_and(|it| it.len() > 0);
    wait_until("the sweep has started", || sandbox.temporaries().iter().any(has_header));
    signal(&child, Signal::INT);
    assert_killed(&child.wait_with_output().unwrap(), Signal::INT, &[]);
    assert_eq!(sandbox.text("s.csv"), "earlier");
    assert_eq!(sandbox.files(), ["s.csv", "soup.lgrid"]);

    for line in ["run soup.lgrid -g 9 --stats s.csv", "sweep --size 9 -g 9 -o s.csv"] {
        sandbox.run(line);
        assert!(sandbox.text("s.csv").contains("9,"));
        assert_eq!(sandbox.files(), ["s.csv", "soup.lgrid"]);
    }
}

#[test]
fn a_log_gets_plain_lines_of_progress_unless_the_run_is_quiet() {
    let sandbox = Sandbox::with_soup();
    let quiet = sandbox.hold("", "run soup.lgrid -g 9 --quiet");
    let mut held = sandbox.hold("", "run soup.lgrid -g 9");
    let mut lines = BufReader::new(held.child.stderr.take().unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "0%, generation 0, 0.00 cells/s, writing a file");
    assert_success(&held.release());
    assert_eq!(stderr(&quiet.release()), "");
}
