//! Outputs whose directory, temporary file or file system lets them down.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use lifegrid::Output;

use crate::support::{Sandbox, assert_failure, assert_success, stderr};

/// Launchers under which system calls give the answers of other file systems.
const STRACE: &str = "strace -f -o /dev/null";
const LOCAL_LOCKS: &str = "strace -f -o /dev/null -e inject=flock:retval=0";

fn mode(sandbox: &Sandbox, name: &str) -> u32 {
    fs::metadata(sandbox.path(name)).unwrap().mode() & 0o777
}

/// The name that a temporary file of this host's would have on another.
fn from_another_host(name: &str) -> String {
    let (stem, _) = name.trim_end_matches(".tmp").rsplit_once('.').unwrap();
    format!("{stem}.node7-0123abcd-0123456789ab.tmp")
}

#[test]
fn another_hosts_files_are_left_alone_and_stop_a_run_only_if_locked() {
    let sandbox = Sandbox::with_soup();
    let claim = Output::create(sandbox.path("final.lgrid")).unwrap();
    let foreign = from_another_host(&sandbox.temporaries()[0]);
    drop(claim);
    // The first release named no host.
    let hostless = ".lifegrid-0123456789abcdef.tmp";
    sandbox.write(&foreign, "theirs");
    sandbox.write(hostless, "theirs");

    let output = sandbox.output("run soup.lgrid -g 1 -o final.lgrid", "");
    assert_failure(&output, 0, &["warning: final.lgrid", &foreign]);
    assert_eq!(sandbox.load("final.lgrid").generation(), 1);
    assert_eq!(stderr(&sandbox.output("run soup.lgrid -g 1 -q -o other.lgrid", "")), "");

    let owner = fs::File::open(sandbox.path(&foreign)).unwrap();
    owner.lock().unwrap();
    sandbox.refuses("run soup.lgrid -g 2 -o final.lgrid", 1, &["another run", &foreign]);
    assert_eq!(sandbox.temporaries(), [hostless, &foreign]);
    assert_eq!([sandbox.text(hostless), sandbox.text(&foreign)], ["theirs"; 2]);
}

#[test]
#[ignore = "needs strace"]
fn two_jobs_whose_locks_do_not_meet_both_keep_their_results() {
    for (first, second) in [(LOCAL_LOCKS, LOCAL_LOCKS), (LOCAL_LOCKS, ""), ("", LOCAL_LOCKS)] {
        let sandbox = Sandbox::with_soup();
        sandbox.run("run soup.lgrid -g 9 -o expected.lgrid");
        let held = sandbox.hold(first, "run soup.lgrid -g 9 -o first.lgrid -o first.rle");
        let temporaries = sandbox.temporaries();
        let job =
            |output| sandbox.shell(&format!("{second} \"$0\" run soup.lgrid -g 9 -o {output}"));
        assert_success(&job("second.lgrid"));
        // A job with the same output may be refused, but must not share the file.
        job("first.lgrid");
        assert_eq!(sandbox.temporaries(), temporaries);
        assert_success(&held.release());
        sandbox.assert_same("expected.lgrid", "first.lgrid");
        sandbox.assert_same("expected.lgrid", "second.lgrid");
        assert!(sandbox.temporaries().is_empty());
    }
}

#[test]
fn a_result_outlives_its_temporary_file() {
    let sandbox = Sandbox::with_soup();
    sandbox.run("run soup.lgrid -g 9 -o expected.rle");
    let held = sandbox.hold("", "run soup.lgrid -g 9 -o final.rle");
    let temporary = &sandbox.temporaries()[0];
    fs::remove_file(sandbox.path(temporary)).unwrap();
    sandbox.write(temporary, "another run's");
    assert_success(&held.release());
    sandbox.assert_same("expected.rle", "final.rle");
    assert_eq!(sandbox.text(temporary), "another run's");
}

#[test]
fn a_result_that_cannot_take_its_name_is_kept() {
    for memory in ["1G", "64K"] {
        for obstacle in ["mkdir out/final.lgrid", "rm -r out"] {
            let sandbox = Sandbox::with_soup();
            sandbox.run("run soup.lgrid -g 9 -o expected.lgrid");
            fs::create_dir(sandbox.path("out")).unwrap();
            let directory = if obstacle.starts_with("rm") { "." } else { "out" };
            let line = format!(
                "run soup.lgrid -g 9 --memory {memory} --work-dir {directory} -o out/final.lgrid"
            );
            let held = sandbox.hold("", &line);
            assert_success(&sandbox.shell(obstacle));
            let output = held.release();
            assert_failure(&output, 1, &["out/final.lgrid", "is kept in `"]);
            let message = stderr(&output);
            let kept = message.split("is kept in `").nth(1).unwrap().split('`').next().unwrap();
            sandbox.run("run soup.lgrid -g 0 -o later.rle");
            sandbox.assert_same("expected.lgrid", kept);
        }
    }
}

#[test]
#[ignore = "needs strace"]
fn a_result_is_kept_even_if_nothing_can_be_renamed_or_linked() {
    for calls in ["/^rename", "/^(rename|link)"] {
        let sandbox = Sandbox::with_soup();
        sandbox.run("run soup.lgrid -g 9 -o expected.rle");
        let output = sandbox.shell(&format!(
            "{STRACE} -e 'inject={calls}:error=EBUSY' \"$0\" run soup.lgrid -g 9 -o final.rle"
        ));
        assert_failure(&output, 1, &["final.rle", "busy", &sandbox.kept()]);
        sandbox.assert_same("expected.rle", &sandbox.kept());
        assert!(sandbox.temporaries().is_empty());
    }
}

#[test]
#[ignore = "needs strace"]
fn only_the_latest_checkpoint_that_could_not_be_renamed_is_kept() {
    let sandbox = Sandbox::with_soup();
    let output = sandbox.shell(&format!(
        "{STRACE} -e 'inject=/^rename:error=EBUSY' \"$0\" run soup.lgrid -g 500 --engine stripes \
        --checkpoint saved.lgrid --checkpoint-every 0"
    ));
    assert_failure(&output, 1, &["the run goes on", &sandbox.kept()]);
    assert_eq!(sandbox.load(&sandbox.kept()).generation(), 500);
}

#[test]
fn a_run_outlives_the_directory_of_its_checkpoint_and_working_file() {
    for memory in ["1G", "64K"] {
        let sandbox = Sandbox::with_soup();
        sandbox.run("run soup.lgrid -g 300 -o expected.lgrid");
        fs::create_dir(sandbox.path("saves")).unwrap();
        let line = format!(
            "run soup.lgrid -g 300 --engine stripes --memory {memory} -o final.lgrid \
            --checkpoint saves/saved.lgrid --checkpoint-every 0"
        );
        let held = sandbox.hold("", &line);
        fs::remove_dir_all(sandbox.path("saves")).unwrap();
        assert_failure(&held.release(), 1, &["saves/saved.lgrid", &sandbox.kept()]);
        assert_eq!(sandbox.load(&sandbox.kept()).generation(), 300);
        sandbox.assert_same("expected.lgrid", "final.lgrid");
    }
}

#[test]
fn a_resumed_run_warns_if_its_earlier_statistics_are_missing() {
    let sandbox = Sandbox::with_soup();
    let run = |goal| {
        let line = format!("run soup.lgrid -g {goal} -q --checkpoint saved.lgrid --stats s.csv");
        stderr(&sandbox.output(&line, ""))
    };
    assert_eq!([run(5), run(10)], ["", ""]);
    fs::remove_file(sandbox.path("s.csv")).unwrap();
    assert_eq!(run(15), "warning: s.csv: it did not exist, so its rows start at generation 10\n");
}

#[test]
#[ignore = "needs the right to mount a file system"]
fn a_result_that_does_not_fit_on_its_disk_is_kept_on_another() {
    let sandbox = Sandbox::with_soup();
    sandbox.run("run soup.lgrid -g 9 -o expected.rle");
    let output = sandbox.shell(
        "mkdir small && unshare --map-root-user --mount sh -c \
        'mount -t tmpfs -o size=64k none small && \"$0\" run soup.lgrid -g 9 -o small/final.rle' \"$0\"",
    );
    assert_failure(&output, 1, &["small/final.rle", "No space", &sandbox.kept()]);
    sandbox.assert_same("expected.rle", &sandbox.kept());
}

#[test]
#[ignore = "needs strace, and the right to mount a file system"]
fn outputs_that_fit_only_one_by_one_are_refused_before_any_takes_space() {
    let sandbox = Sandbox::with_soup();
    let output = sandbox.shell(
        "mkdir small && unshare --map-root-user --mount sh -c \
        'mount -t tmpfs -o size=6m none small && strace -f -e fallocate -o calls \
        \"$0\" run soup.lgrid -g 9 -o small/a.npy -o b.npy -o small/c.pgm' \"$0\"",
    );
    assert_failure(&output, 1, &["small/a.npy and small/c.pgm", "needs 8", "6 MiB free"]);
    assert!(!sandbox.text("calls").contains("fallocate"));
}

#[test]
#[ignore = "needs the right to mount a file"]
fn an_output_that_is_a_mount_point_is_refused_before_the_run() {
    let sandbox = Sandbox::with_soup();
    let output = sandbox.shell(
        "touch host.rle final.rle && unshare --map-root-user --mount sh -c \
        'mount --bind host.rle final.rle && \"$0\" run soup.lgrid -g 1e15 -o final.rle' \"$0\"",
    );
    assert_failure(&output, 1, &["final.rle", "mount point"]);
}

#[test]
#[ignore = "needs strace"]
fn a_file_system_that_cannot_sync_or_reserve_still_takes_results() {
    let sandbox = Sandbox::with_soup();
    sandbox.run("run soup.lgrid -g 9 -o expected.lgrid");
    let run = |fault: &str| {
        sandbox.shell(&format!(
            "{STRACE} -e inject={fault} \"$0\" run soup.lgrid -g 9 --memory 64K --stats s.csv -o final.lgrid"
        ))
    };
    assert_failure(&run("fsync:error=EIO"), 1, &["Input/output error"]);
    assert!(!sandbox.path("final.lgrid").exists());
    assert_success(&run("fsync,fdatasync,fallocate:error=EOPNOTSUPP"));
    sandbox.assert_same("expected.lgrid", "final.lgrid");
}

#[test]
fn statistics_whose_directory_is_removed_are_a_failure_and_are_kept() {
    let sandbox = Sandbox::with_soup();
    sandbox.run("run soup.lgrid -g 9 --every 1e18 --stats expected.csv");
    fs::create_dir(sandbox.path("logs")).unwrap();
    let held = sandbox.hold("", "run soup.lgrid -g 9 --stats logs/s.csv -o final.lgrid");
    fs::remove_dir_all(sandbox.path("logs")).unwrap();
    assert_failure(&held.release(), 1, &["logs/s.csv", "removed", &sandbox.kept()]);
    assert_eq!(sandbox.load("final.lgrid").generation(), 9);
    sandbox.assert_same("expected.csv", &sandbox.kept());
}

#[test]
fn a_temporary_file_is_never_more_open_than_its_target() {
    for target_mode in [0o600, 0o640] {
        let sandbox = Sandbox::with_soup();
        sandbox.write("final.lgrid", "private");
        fs::set_permissions(sandbox.path("final.lgrid"), Permissions::from_mode(target_mode))
            .unwrap();
        // A change of size makes a working file at once.
        let held = sandbox.hold("", "run soup.lgrid -g 9 --size 2100 --memory 64K -o final.lgrid");
        let modes: Vec<_> = sandbox.temporaries().iter().map(|name| mode(&sandbox, name)).collect();
        assert_eq!(modes, [0o600; 2]);
        assert_success(&held.release());
        assert_eq!(mode(&sandbox, "final.lgrid"), target_mode);
    }
}

#[test]
fn a_new_output_follows_the_umask() {
    let sandbox = Sandbox::with_soup();
    let script = "umask 027; \"$0\" run soup.lgrid -g 1 --memory 64K -o new.lgrid -o new.rle";
    assert_success(&sandbox.shell(script));
    assert_eq!([mode(&sandbox, "new.lgrid"), mode(&sandbox, "new.rle")], [0o640; 2]);
}

#[test]
fn an_output_may_have_the_longest_name() {
    let sandbox = Sandbox::with_soup();
    let name = format!("{}.rle", "🦀".repeat(62));
    sandbox.run(&format!("run soup.lgrid -g 1 -o {name}"));
    assert_eq!(sandbox.load(&name).generation(), 1);
}

#[test]
#[ignore = "needs setfacl"]
fn a_replaced_file_keeps_its_access_control_list_and_gains_none() {
    for options in ["-o old.lgrid", "--memory 64K -o old.lgrid", "--stats old.lgrid"] {
        for setting in ["setfacl -m u:1234:rw,g::- old.lgrid", "setfacl -d -m u:1234:rw ."] {
            let sandbox = Sandbox::with_soup();
            let script = format!("echo old > old.lgrid && chmod 640 old.lgrid && {setting}");
            assert_success(&sandbox.shell(&script));
            let list = || String::from_utf8(sandbox.shell("getfacl old.lgrid").stdout).unwrap();
            let before = list();
            assert!(before.contains("other::---"));
            sandbox.run(&format!("run soup.lgrid -g 9 {options}"));
            assert_eq!(list(), before, "{options}; {setting}");
        }
    }
}
