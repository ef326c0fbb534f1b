//! Comparisons with `bgolly`, and with the patterns that Debian's `golly` installs.

use std::path::{Path, PathBuf};

use lifegrid::{Loader, Size, Universe};

use crate::support::{Sandbox, cells, stderr};

const PATTERNS: &str = "/usr/share/golly/Patterns";

fn files_under(directory: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = paths
        .flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] })
        .collect();
    files.sort();
    files
}

/// The live cells relative to their bounding box, since bgolly's RLE has no position.
fn cropped(universe: &Universe) -> Vec<(i64, i64)> {
    let corner = universe.bounding_box().unwrap_or_default();
    cells(universe).into_iter().map(|(x, y)| (x - corner.x, y - corner.y)).collect()
}

/// What bgolly makes of `input` at the absolute `generation`.
fn bgolly(sandbox: &Sandbox, input: &Path, generation: u64) -> Universe {
    let output = sandbox
        .program("bgolly", &format!("-q -q -m {generation} -o golly.rle"))
        .arg(input)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}: {}", input.display(), stderr(&output));
    Loader::new().unbounded().load(sandbox.path("golly.rle")).unwrap()
}

#[track_caller]
fn assert_agrees(sandbox: &Sandbox, input: &Path, mut ours: Universe, generations: u64) {
    ours.step(generations).unwrap();
    let theirs = bgolly(sandbox, input, ours.generation());
    assert!(cropped(&ours) == cropped(&theirs), "{}: {ours:?}", input.display());
}

#[test]
#[ignore = "needs Debian's golly"]
fn soups() {
    let sandbox = Sandbox::new();
    for board in ["P64,64", "T64,64", "P513,300", "T513,300", "T1024,77", "P9,1000"] {
        sandbox.run(&format!("random --rule B3/S23:{board} -o soup.rle"));
        assert_agrees(&sandbox, &sandbox.path("soup.rle"), sandbox.load("soup.rle"), 300);
    }
}

#[test]
#[ignore = "needs Debian's golly"]
fn life_patterns_on_a_board() {
    let (sandbox, mut compared) = (Sandbox::new(), 0);
    for path in files_under(&Path::new(PATTERNS).join("Life")) {
        if path.extension().unwrap() != "rle" || path.parent().unwrap().ends_with("Bounded-Grids") {
            continue;
        }
        // The board is tight, so that the pattern runs into its edges.
        let bounds = Universe::load(&path).unwrap().bounding_box().unwrap();
        let side = |start: i64, length: u64| match start {
            0 => length + 6,
            _ => {
                2 * start.unsigned_abs().max(start.saturating_add_unsigned(length).unsigned_abs())
                    + 6
            }
        };
        let size = Size::new(side(bounds.x, bounds.width), side(bounds.y, bounds.height)).unwrap();
        if let (Ok(board), ..=100_000_000) =
            (Loader::new().size(size).load(&path), size.width() * size.height())
        {
            board.save(sandbox.path("placed.rle")).unwrap();
            assert_agrees(&sandbox, &sandbox.path("placed.rle"), board, 100);
            compared += 1;
        }
    }
    assert!(compared >= 120, "only {compared} patterns were compared");
}
