//! Boards that exceed the memory budget, and boards of extreme shapes.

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
    use std::io::Read;

    let sandbox = Sandbox::new();
    sandbox.run("random --size 65600x65536 --density 1 --memory 64M -o full.lgrid");
    assert_eq!(sandbox.json("info full.lgrid --memory 64M")["population"], 65600u64 * 65536);

    // Standard output is written last and overfills its pipe. So once it starts, the work is done
    // and the process waits with its peak still there to read.
    let mut child =
        sandbox.spawn("run full.lgrid -g 1 --engine stripes --memory 64M -o corners.lgrid -o -");
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    let kibibytes: u64 = peak.trim_end_matches("kB").trim().parse().unwrap();
    assert!((1..96 << 10).contains(&kibibytes), "{kibibytes} KiB");
    assert_eq!(
        crate::support::cells(&sandbox.load("corners.lgrid")),
        [(0, 0), (65599, 0), (0, 65535), (65599, 65535)]
    );
}
