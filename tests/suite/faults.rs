//! A working file that is cut short while it is mapped.

use std::fs::File;
use std::process::{Child, Stdio};

use rustix::process::Signal;

use crate::support::{BINARY, Sandbox, assert_failure, signal, wait_until};

/// Starts an endless run of `script`, does what is `meanwhile`, and truncates the working file.
fn assert_clean_error(script: &str, size: u64, meanwhile: impl Fn(&Child)) {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("random --size {size} --topology torus -o soup.lgrid"));
    let run = "run soup.lgrid -g 1e15 --engine stripes --threads 2 --memory 4M --stats s.csv";
    let mut command = sandbox.program("sh", "-c");
    command.args([&format!("{script} exec \"$0\" {run} --no-checkpoint"), BINARY]);
    let child = command.stderr(Stdio::piped()).spawn().unwrap();
    wait_until("the first pass has ended", || {
        std::fs::read_to_string(sandbox.path("s.csv")).is_ok_and(|rows| rows.contains("\n1,"))
    });
    meanwhile(&child);
    let temporaries = sandbox.temporaries();
    let working = temporaries.iter().find(|name| !name.contains("s.csv")).unwrap();
    File::options().write(true).open(sandbox.path(working)).unwrap().set_len(0).unwrap();
    assert_failure(&child.wait_with_output().unwrap(), 1, &["working file was cut short"]);
    assert_eq!(sandbox.files(), ["s.csv", "soup.lgrid"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_bus_error_that_was_only_sent_leaves_the_guard_in_place() {
    assert_clean_error("", 8192, |child| {
        for _ in 0..3 {
            signal(child, Signal::BUS);
            wait_until("the signal has been handled", || {
                let status = std::fs::read_to_string(format!("/proc/{}/status", child.id()));
                status.unwrap().contains("ShdPnd:\t0000000000000000")
            });
            std::thread::sleep(std::time::Duration::from_millis(100));
        }
    });
}

#[test]
fn recovery_takes_nothing_of_a_limit_on_data() {
    assert_clean_error("ulimit -d 40000;", 20_000, |_| ());
}
