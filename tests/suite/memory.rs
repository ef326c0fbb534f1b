//! Boards that exceed the memory budget, and boards of extreme shapes.

use lifegrid::{ErrorKind, Topology, Universe};

use crate::support::Sandbox;

#[test]
fn every_command_gives_the_same_bytes_from_disk() {
    let sandbox = Sandbox::new();
    for (memory, tag) in [("1G", "free"), ("64K", "tight")] {
        for line in [
            format!("random --size 5003x4001 --topology torus --density 0.3 -o {tag}-soup.lgrid"),
            format!(
                "run {tag}-soup.lgrid -g 300 -o {tag}-final.lgrid -o {tag}-final.pbm -o {tag}-final.rle"
            ),
            format!("convert {tag}-final.rle {tag}-from-rle.lgrid"),
            format!("convert {tag}-final.pbm {tag}-from-pbm.json"),
            format!("convert {tag}-from-pbm.json {tag}-from-json.pbm"),
        ] {
            sandbox.run(&format!("{line} --memory {memory}"));
        }
    }
    let files = sandbox.files();
    assert_eq!(files.len(), 14, "{files:?}");
    for name in files.iter().filter(|name| name.starts_with("free")) {
        sandbox.assert_same(name, &name.replace("free", "tight"));
    }
    sandbox.assert_same("tight-final.lgrid", "tight-from-rle.lgrid");
    sandbox.assert_same("tight-final.pbm", "tight-from-json.pbm");
}

#[test]
fn a_short_run_needs_no_more_memory_than_a_long_one() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 40000000x4 -o soup.lgrid");
    sandbox.run("run soup.lgrid -g 3 -o free.lgrid");
    sandbox.run("run soup.lgrid -g 3 --memory 30M -o tight.lgrid");
    sandbox.assert_same("free.lgrid", "tight.lgrid");
}

#[test]
fn very_wide_and_very_tall_boards() {
    let sandbox = Sandbox::new();
    for size in ["2^20x3", "3x2^20"] {
        sandbox.run(&format!("random --size {size} --topology torus -o soup.lgrid"));
        sandbox.run("run soup.lgrid -g 3 --engine reference -o expected.lgrid");
        sandbox.run("run soup.lgrid -g 3 --memory 64K -o actual.lgrid");
        sandbox.assert_same("expected.lgrid", "actual.lgrid");
    }
}

#[test]
fn rows_too_long_for_the_budget_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 2^26x1 -o soup.lgrid");
    sandbox.refuses("run soup.lgrid -g 1 --memory 1M", 1, &["--memory"]);
}

/// The board has more than 2^32 live cells, and is eight times the budget.
#[test]
#[cfg(target_os = "linux")]
fn a_large_board_stays_within_a_small_budget() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 65600x65536 --density 1 --memory 64M -o full.lgrid");
    assert_eq!(sandbox.json("info full.lgrid --memory 64M")["population"], 65600u64 * 65536);

    let peak = peak_memory(
        &sandbox,
        "run full.lgrid -g 1 --engine stripes --memory 64M -o corners.lgrid -o -",
    );
    assert!((1..96 << 20).contains(&peak), "{peak} bytes");
    assert_eq!(
        crate::support::cells(&sandbox.load("corners.lgrid")),
        [(0, 0), (65599, 0), (0, 65535), (65599, 65535)]
    );
}

/// The most bytes that were resident in a command that writes a large board to standard output.
#[cfg(target_os = "linux")]
fn peak_memory(sandbox: &Sandbox, line: &str) -> u64 {
    use std::io::Read;

    // Standard output is written last and overfills its pipe. So once it starts, the work is done
    // and the process waits with its peak still there to read.
    let mut child = sandbox.spawn(line);
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    1024 * peak.trim_end_matches("kB").trim().parse::<u64>().unwrap()
}

#[test]
#[cfg(target_os = "linux")]
fn a_png_of_one_long_row_stays_within_the_budget_or_says_why_not() {
    let sandbox = Sandbox::new();
    let peak =
        peak_memory(&sandbox, "random --size 2^29x1 --memory 16M -o row.png -o row.pbm -o -");
    assert!((1..48 << 20).contains(&peak), "{peak} bytes");

    let refused = sandbox.output("info row.png --memory 16M", "");
    crate::support::assert_failure(&refused, 1, &["row.png", "one row", "64 MiB", "--memory"]);
    assert!(!crate::support::stderr(&refused).contains("interlac"));
    sandbox.run("convert row.png read.pbm --memory 1G");
    sandbox.assert_same("row.pbm", "read.pbm");
}

#[test]
#[cfg(target_os = "linux")]
fn a_macrocell_of_long_rows_stays_within_the_budget() {
    let sandbox = Sandbox::new();
    let line = "random --size 9000001x11 --density 0.02 --memory 64K -o rows.mc -o rows.lgrid -o -";
    let peak = peak_memory(&sandbox, line);
    assert!((1..48 << 20).contains(&peak), "{peak} bytes");
    assert_eq!(sandbox.load("rows.mc"), sandbox.load("rows.lgrid"));
}

#[test]
#[cfg(target_os = "linux")]
fn turning_cropping_and_comparing_stay_within_the_budget() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 40000x30000 -o soup.lgrid");
    for line in [
        "convert soup.lgrid - --rotate 90",
        "convert soup.lgrid - --region 3,3,39000x29000 --flip horizontal",
        "diff soup.lgrid soup.lgrid -o -",
    ] {
        let peak = peak_memory(&sandbox, &format!("{line} --memory 32M"));
        assert!((1..64 << 20).contains(&peak), "{line}: {peak} bytes");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_resumed_run_holds_only_one_board() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 32768 -o soup.lgrid");
    let line = "run soup.lgrid --engine stripes --memory 180M --checkpoint saved.lgrid";
    sandbox.run(&format!("{line} -g 1"));
    let peak = peak_memory(&sandbox, &format!("{line} -g 2 -o -"));
    assert!((128 << 20..200 << 20).contains(&peak), "{peak} bytes");
}

#[test]
#[cfg(target_os = "linux")]
fn a_limit_on_the_address_space_is_named_with_one_that_will_do() {
    use crate::support::{assert_failure, assert_success, stderr};

    let sandbox = Sandbox::new();
    sandbox.run("random --size 40000 -o soup.lgrid");
    for options in ["", "--memory 32M", "--checkpoint saved.lgrid --stop-when-stable"] {
        let limited = |limit: &str| {
            sandbox.shell(&format!(
                "ulimit -v {limit}; exec \"$0\" run soup.lgrid -g 2 --threads 2 -o final.lgrid {options}"
            ))
        };
        let refused = limited("180000");
        assert_failure(&refused, 1, &["soup.lgrid", "ulimit -v", "175.8 MiB"]);
        let message = stderr(&refused);
        let advised = message.split("ulimit -v ").nth(1).unwrap().split('`').next().unwrap();
        assert_success(&limited(advised));
    }
}

#[test]
fn a_row_of_the_widest_board_is_given_or_refused() {
    for width in [1 << 30, 1 << 40] {
        let size = lifegrid::Size::new(width, 3).unwrap();
        let mut board = Universe::empty(size, Topology::Plane).unwrap();
        let last = width as usize - 1;
        board.set(last as i64, 1, true).unwrap();
        // Whether 128 GiB can be had depends on the machine.
        match board.row(1) {
            Ok(row) => assert!(row.len() == last + 1 && row[last] && !row[last - 1]),
            Err(error) => assert_eq!((error.kind(), width), (ErrorKind::TooLarge, 1 << 40)),
        }
    }
}
