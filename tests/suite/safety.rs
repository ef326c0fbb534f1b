//! Never lose a run: real kills, failed writes and rival processes.

use std::fs;
use std::io::Read;
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::time::Duration;

use lifegrid::Universe;

use crate::support::{Sandbox, assert_failure, stderr, wait_until};

/// The snapshots serve the test twice. A run cannot get past one that is a named pipe with no
/// reader, however fast it is. And those that a run writes show where it began.
#[test]
fn a_run_killed_again_and_again_ends_with_the_same_bytes() {
    for memory in ["1G", "64K"] {
        let sandbox = Sandbox::with_soup();
        let soup = sandbox.read("soup.lgrid");
        sandbox.run("run soup.lgrid -g 6000 -o expected.lgrid");
        sandbox.write("final.lgrid", "an earlier output");
        let line = format!(
            "run soup.lgrid -g 6000 --memory {memory} --checkpoint saved.lgrid --checkpoint-every 0 \
            --every 1000 --snapshots trail/{{}}.pbm -o final.lgrid"
        );
        let snapshot = |generation: u64| sandbox.path(&format!("trail/{generation}.pbm"));
        let saved = || match sandbox.path("saved.lgrid").exists() {
            true => sandbox.load("saved.lgrid").generation(),
            false => 0,
        };
        fs::create_dir(sandbox.path("trail")).unwrap();

        for attempt in 0u64.. {
            // The first five runs are killed after a new checkpoint and before their barrier. The
            // rest are killed at any moment, later each time, until one finishes.
            let barrier = (attempt < 5).then_some(1000 * (attempt + 1));
            fs::remove_dir_all(sandbox.path("trail")).unwrap();
            fs::create_dir(sandbox.path("trail")).unwrap();
            if let Some(barrier) = barrier {
                assert!(
                    sandbox
                        .program("mkfifo", "")
                        .arg(snapshot(barrier))
                        .status()
                        .unwrap()
                        .success()
                );
            }
            let before = saved();
            let mut child = sandbox.spawn(&line);
            if barrier.is_some() {
                wait_until("there is a new checkpoint", || {
                    saved() > before || child.try_wait().unwrap().is_some()
                });
            }
            std::thread::sleep(Duration::from_micros(attempt * (1000 + attempt * 7919 % 1000)));
            child.kill().unwrap();
            let output = child.wait_with_output().unwrap();
            let message = stderr(&output);
            let finished = output.status.success();
            assert!(finished || output.status.code().is_none(), "{message}");

            assert!(saved() >= before);
            if let Some(barrier) = barrier {
                assert!(!finished && (before + 1..barrier).contains(&saved()), "{message}");
            }
            assert!(
                (0..before).step_by(1000).all(|passed| !snapshot(passed).exists()),
                "the run began again"
            );
            if before == 0 {
                assert!(snapshot(0).exists());
            } else if barrier.is_some() || finished {
                let announcement = format!("Continuing from generation {before} ");
                assert!(message.replace(',', "").contains(&announcement), "{message}");
            }
            assert!(
                [b"an earlier output".to_vec(), sandbox.read("expected.lgrid")]
                    .contains(&sandbox.read("final.lgrid"))
            );
            assert!(sandbox.files().len() <= 8, "{:?}", sandbox.files());
            if finished {
                break;
            }
        }
        assert!(sandbox.read("soup.lgrid") == soup);
        sandbox.assert_same("expected.lgrid", "final.lgrid");
        assert_eq!(
            sandbox.files(),
            ["expected.lgrid", "final.lgrid", "saved.lgrid", "soup.lgrid", "trail"]
        );
    }
}

#[test]
fn a_checkpoint_of_another_run_is_refused_and_kept() {
    let sandbox = Sandbox::with_soup();
    sandbox.run("random --size 2048 --topology torus --seed 2 -o other.lgrid");
    sandbox.run("run soup.lgrid -g 10 --checkpoint saved.lgrid");
    let saved = sandbox.read("saved.lgrid");
    sandbox.refuses(
        "run other.lgrid -g 20 --checkpoint saved.lgrid",
        1,
        &["saved.lgrid", "another input"],
    );
    sandbox.refuses(
        "run soup.lgrid -g 20 --rule B36/S23 --checkpoint saved.lgrid",
        1,
        &["another rule"],
    );
    sandbox.refuses(
        "run soup.lgrid -g 20 --topology plane --checkpoint saved.lgrid",
        1,
        &["P2048,2048"],
    );
    sandbox.refuses("run soup.lgrid -g 5 --checkpoint saved.lgrid", 1, &["past"]);
    sandbox.refuses("run soup.lgrid -g 5 --checkpoint soup.lgrid", 1, &["not a checkpoint"]);
    assert!(sandbox.read("saved.lgrid") == saved);
}

#[test]
fn two_runs_cannot_write_one_file() {
    let sandbox = Sandbox::with_soup();
    let mut first = sandbox.spawn(
        "run soup.lgrid -g 1e15 --engine stripes --checkpoint saved.lgrid -o final.lgrid --stats -",
    );
    // A temporary file is there before it is locked, but statistics come only after both claims.
    first.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    symlink("final.lgrid", sandbox.path("link.lgrid")).unwrap();
    for rival in ["-o final.lgrid", "-o link.lgrid", "--checkpoint saved.lgrid"] {
        sandbox.refuses(&format!("run soup.lgrid -g 1 {rival}"), 1, &["another run"]);
    }
    first.kill().unwrap();
    first.wait().unwrap();
    sandbox.run("run soup.lgrid -g 1 -o final.lgrid");
    assert!(sandbox.temporaries().is_empty());
}

#[test]
fn the_output_may_be_the_input() {
    for memory in ["1G", "64K"] {
        let sandbox = Sandbox::with_soup();
        sandbox.run("run soup.lgrid -g 300 -o expected.lgrid");
        fs::set_permissions(sandbox.path("soup.lgrid"), fs::Permissions::from_mode(0o640)).unwrap();
        sandbox.run(&format!("run soup.lgrid -g 300 --memory {memory} -o soup.lgrid"));
        sandbox.assert_same("expected.lgrid", "soup.lgrid");
        assert_eq!(
            fs::metadata(sandbox.path("soup.lgrid")).unwrap().permissions().mode() & 0o777,
            0o640
        );
    }
}

#[test]
fn devices_pipes_and_links_are_written_through() {
    let sandbox = Sandbox::with_soup();
    sandbox.run("run soup.lgrid -g 1 -o expected.lgrid -o /dev/null");
    assert!(fs::metadata("/dev/null").unwrap().file_type().is_char_device());

    symlink("target.lgrid", sandbox.path("link.lgrid")).unwrap();
    sandbox.run("run soup.lgrid -g 1 -o link.lgrid");
    assert!(sandbox.path("link.lgrid").is_symlink());
    sandbox.assert_same("expected.lgrid", "target.lgrid");

    let script = "mkfifo pipe && { cat pipe > piped.lgrid & \"$0\" run soup.lgrid -g 1 -o pipe && wait; } \
        && echo first > log && echo '[[1]]' | \"$0\" convert - /dev/stdout >> log";
    assert!(sandbox.shell(script).status.success());
    sandbox.assert_same("expected.lgrid", "piped.lgrid");
    assert_eq!(sandbox.text("log"), "first\n[[1]]\n");
}

/// The limit is 750 KiB or twice that, as shells count it. The soup takes 516 KiB a plane.
#[test]
fn the_room_for_all_of_a_rules_planes_is_checked_before_the_run() {
    let sandbox = Sandbox::with_soup();
    for flag in ["--checkpoint", "-o"] {
        let line = format!("run soup.lgrid -g 1000 --rule 23/3/256 --stats s.csv {flag} new.lgrid");
        let output = sandbox.shell(&format!("ulimit -f 1500; exec \"$0\" {line}"));
        assert_failure(&output, 1, &["new.lgrid", "ulimit -f"]);
        assert_eq!(sandbox.files(), ["soup.lgrid"]);
    }
}

#[test]
fn a_file_size_limit_is_an_error_that_loses_nothing() {
    let sandbox = Sandbox::with_soup();
    sandbox.write("old.rle", "precious");
    sandbox.write("old.lgrid", "precious");
    let limited =
        |line: &str| sandbox.shell(&format!("ulimit -f 100; exec \"$0\" run soup.lgrid {line}"));
    assert_failure(
        &limited("-g 1e15 --engine stripes -o old.lgrid"),
        1,
        &["old.lgrid", "ulimit -f"],
    );
    assert_failure(&limited("-g 1e15 --engine stripes --memory 64K"), 1, &["ulimit -f"]);
    assert_failure(
        &limited("-g 1e15 --engine stripes --checkpoint new.lgrid"),
        1,
        &["new.lgrid", "ulimit -f"],
    );
    assert_failure(&limited("-g 1 -o old.rle"), 1, &["old.rle", "cannot write"]);
    assert_eq!([sandbox.text("old.rle"), sandbox.text("old.lgrid")], ["precious"; 2]);
    assert_eq!(sandbox.files(), ["old.lgrid", "old.rle", "soup.lgrid"]);
}

#[test]
#[cfg(target_os = "linux")]
fn one_failed_output_does_not_stop_the_others() {
    let sandbox = Sandbox::with_soup();
    sandbox.refuses(
        "run soup.lgrid -g 3 -o /dev/full --to rle -o final.lgrid -o a.gif --stats s.csv",
        1,
        &["/dev/full", "No space left"],
    );
    assert_eq!(Universe::load(sandbox.path("final.lgrid")).unwrap().generation(), 3);
    assert_eq!(sandbox.files(), ["a.gif", "final.lgrid", "s.csv", "soup.lgrid"]);
}

#[test]
#[ignore = "needs the right to mount a small file system"]
fn a_full_disk_is_an_error_that_loses_nothing() {
    let sandbox = Sandbox::with_soup();
    sandbox.write(
        "script",
        "mkdir small && mount -t tmpfs -o size=400k none small && echo precious > small/old.rle || exit
        for options in '-g 1e15 --engine stripes -o small/new.lgrid' '-g 1e15 --engine stripes --memory 64K --work-dir small' '-g 1 -o small/old.rle'; do
            \"$1\" run soup.lgrid $options; echo $?
        done
        ls -A small; cat small/old.rle",
    );
    let output = sandbox.shell("unshare --map-root-user --mount sh script \"$0\"");
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        "1\n1\n1\nold.rle\nprecious\n",
        "{}",
        stderr(&output)
    );
    assert_eq!(stderr(&output).matches("not enough disk space").count(), 2);
    assert!(stderr(&output).contains("No space left"));
}
