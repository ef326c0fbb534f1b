//! No flag is accepted and ignored, and an output that forgets says so.

use lifegrid::{Format, Omission, Rect, Universe};

use crate::support::{Sandbox, assert_success, cells, general_formats, stderr};

fn with_patterns() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("glider.rle", "x = 3, y = 3\nbo$2bo$3o!");
    sandbox.write("moved.rle", "#CXRLE Pos=-7,20\nx = 3, y = 3\nbo$2bo$3o!");
    sandbox.write("row.json", "[[1,1,0]]");
    sandbox
}

/// The standard error of a command that must succeed.
#[track_caller]
fn said(sandbox: &Sandbox, line: &str) -> String {
    let output = sandbox.output(line, "");
    assert!(output.status.success(), "{line}: {}", stderr(&output));
    stderr(&output)
}

/// Checks that the command gives one warning, with `mention` in it, even when it is quiet.
#[track_caller]
fn assert_warns(sandbox: &Sandbox, line: &str, mention: &str) {
    let message = said(sandbox, &format!("{line} -q"));
    assert!(message.starts_with("warning: ") && message.contains(mention), "{line}: {message}");
    assert_eq!(message.lines().count(), 1, "{line}: {message}");
}

#[test]
fn a_flag_that_has_no_effect_gets_a_warning() {
    let sandbox = with_patterns();
    for (line, mention) in [
        ("info glider.rle --size 9 --topology unbounded", "makes it the 9x9 board"),
        ("info glider.rle --size 9 --rule Life:T0,0", "suffix asks for the unbounded plane"),
        ("info glider.rle --size 9 --topology T8,6", "the topology asks for T8,6"),
        ("show glider.rle --rule Life:T8,6 --topology plane", "makes it the 8x6 plane"),
        ("convert glider.rle a.rle --rule Life:T8,6 --size 9", "makes it the 9x9 torus"),
        ("run glider.rle -g 1 --rule Life:T8,6 --topology unbounded", "it the unbounded plane"),
        ("random --rule Life:T8,6 --size 9 -o a.rle", "the rule's suffix asks for T8,6"),
        ("info glider.rle --invert", "rle input is read as it is"),
        ("show glider.rle --invert -o a.png", "rle input is read as it is"),
        ("show glider.rle --every 2 -o a.png", "--every is for --play"),
        ("show glider.rle --delay 1s -o a.png", "--delay is for --play"),
        ("show glider.rle --cell-size 4", "--cell-size is for -o FILE.png"),
        ("show glider.rle --live-color red", "--live-color is for -o FILE.png"),
        ("show glider.rle --dead-color red", "--dead-color is for -o FILE.png"),
        ("show glider.rle --grid --play -g 0", "--grid is for -o FILE.png"),
        ("show glider.rle --no-grid", "--no-grid is for -o FILE.png"),
        ("show glider.rle --grid --cell-size 1 -o a.png", "--cell-size of at least 2"),
        ("show glider.rle --live-color red --dead-color f00 -o a.png", "the same colour"),
        ("run glider.rle -g 1 --grid --region 0,0,999x9 -o a.gif", "too small for a grid"),
        ("show glider.rle --rule HighLife", "--rule shows only"),
        ("show row.json --topology torus -o a.png", "--topology shows only"),
        ("show glider.rle --size 8 --region 8,0,5x5", "outside the 8x8 plane"),
        ("show glider.rle --size 8 --region 0,-5,5x5", "outside the 8x8 plane"),
        ("run glider.rle -g 1 --size 8 --region 0,8,5x5 -o a.gif", "outside the 8x8 plane"),
        ("convert glider.rle a.rle --size 8 --region 8,0,5x5", "outside the 8x8 plane"),
        ("convert glider.rle a.rle --region 8,0,5x5", "the pattern is at 0,0,3x3"),
        ("diff glider.rle glider.rle --invert", "rle input is read as it is"),
        ("run glider.rle -g 1 --to csv", "no cells are written"),
        ("run glider.rle -g 1 --to csv -o a.gif", "a GIF is written"),
        ("run glider.rle -g 1 --to csv --snapshots {}.rle", "snapshots are written as rle"),
        ("run glider.rle -g 1 --to csv --snapshots {}.txt -o a.txt", "are written as txt"),
        ("run glider.rle -g 1 --invert -o a.pbm --snapshots {}.pbm", "not for snapshots"),
        ("run glider.rle -g 1 --invert -o a.pbm -o a.gif", "not for animations"),
        ("run glider.rle -g 1 --engine reference --backend scalar", "--backend scalar is not"),
        ("run glider.rle -g 1 --checkpoint saved.rle", "saved.rle: --checkpoint writes lgrid"),
        ("run glider.rle -g 1 --stats s.json", "s.json: --stats writes CSV, not json"),
        ("run glider.rle -g 1 --stats s.TSV", "s.TSV: --stats writes CSV, not tsv"),
    ] {
        assert_warns(&sandbox, line, mention);
    }
    assert_eq!(sandbox.text("s.json"), "generation,population\n0,5\n1,5\n");
    assert!(said(&sandbox, "candy 1 2 --method dp --moves").starts_with("warning: --method dp"));
}

#[test]
fn sensible_flags_get_no_warning() {
    let sandbox = with_patterns();
    for line in [
        "info glider.rle --rule Life:T8,6 --size 8x6 --topology torus",
        "info glider.rle --rule HighLife --size 9 --topology torus --memory 1G --threads 1",
        "info row.json --invert --topology unbounded",
        "random --size 9 --topology unbounded -o a.rle",
        "show glider.rle --size 8 --region -4,7,5x5 --topology torus",
        "show glider.rle --region 900,900,5x5",
        "show glider.rle --rule HighLife --size 8 --topology torus -g 4 -o a.png",
        "show glider.rle --play -g 2 --every 2 --delay 0 --rule HighLife",
        "run glider.rle -g 1 --to json -o - -o a.gif --snapshots {}.rle",
        "show glider.rle --cell-size 2 --grid=red --live-colour black --dead-colour white -o a.png",
        "run glider.rle -g 1 --cell-size 1 --no-grid --delay 0.07 -o a.gif",
        "run glider.rle -g 1 --to rle --snapshots {}.rle",
        "run glider.rle -g 1 --invert -o a.pbm --snapshots {}.rle",
        "run row.json -g 1 --invert -o a.gif --snapshots {}.pbm",
        "run glider.rle -g 1 --engine reference --backend auto",
        "run glider.rle -g 1 --engine tiles --backend scalar",
        "run glider.rle -g 1 --stats s.txt --checkpoint saved",
        "run glider.rle -g 1 --stats s.log --checkpoint saved.lgrid",
        "candy 1 2 --method linear --moves",
        "candy 1 2 --method dp",
    ] {
        let message = said(&sandbox, line);
        assert!(!message.contains("warning"), "{line}: {message}");
    }
}

#[test]
fn show_steps_before_it_draws_a_png() {
    let sandbox = with_patterns();
    sandbox.copy("data/r-pentomino.rle");
    sandbox.run("run r-pentomino.rle -g 100 -o later.rle");
    sandbox.run("show later.rle -o expected.png");
    sandbox.run("show r-pentomino.rle -g 100 -o actual.png");
    sandbox.assert_same("expected.png", "actual.png");

    let unsteppable = "show later.rle --rule B0/S -g 1 -o actual.png";
    assert_warns(&sandbox, unsteppable, "so generation 100 is drawn");
    sandbox.assert_same("expected.png", "actual.png");
}

#[test]
fn a_soup_can_be_on_the_unbounded_plane() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 64x31 --seed 3 -o board.rle");
    let on_board = cells(&sandbox.load("board.rle"));
    let centred: Vec<_> = on_board.iter().map(|(x, y)| (x - 32, y - 15)).collect();
    for flags in ["--rule HighLife --topology unbounded", "--rule HighLife:T0,0"] {
        sandbox.run(&format!("random --size 64x31 --seed 3 {flags} -o a.rle -o a.lgrid"));
        let soup = sandbox.load("a.rle");
        assert_eq!((soup.shape(), soup.rule().to_string()), (None, "B36/S23".into()));
        assert_eq!(cells(&soup), centred);
        assert_eq!(sandbox.load("a.lgrid"), soup);
    }

    for too_large in ["512 --memory 64K", "512 --memory 1K", "1000000000"] {
        let line = format!("random --size {too_large} --topology unbounded -o b.lgrid");
        sandbox.refuses(&line, 1, &["raise --memory", "--topology plane"]);
    }
    assert!(!sandbox.path("b.lgrid").exists());
}

#[test]
fn to_overrides_an_extension_only_for_a_lone_output() {
    let sandbox = with_patterns();
    for command in ["run glider.rle -g 1", "random --size 8"] {
        let line = format!("{command} -o keep.lgrid -o out.txt --to txt");
        assert_warns(&sandbox, &line, "keep.lgrid is written as lgrid");
        assert_eq!(sandbox.json("info keep.lgrid")["format"], "lgrid");
    }
    let beside_a_gif = "run glider.rle -g 1 -o keep.lgrid -o a.gif --to txt";
    assert_warns(&sandbox, beside_a_gif, "keep.lgrid is written as lgrid");
    sandbox.run("run glider.rle -g 1 -o lone.lgrid --to rle");
    assert!(sandbox.text("lone.lgrid").ends_with("!\n"));
}

#[test]
fn a_name_cannot_command_the_terminal() {
    let sandbox = with_patterns();
    let name = "a\x1b[2J\u{9b}\u{202e}.rle";
    sandbox.write(name, "x = 1, y = 1\no");
    for line in [
        format!("info {name}"),
        format!("info missing{name}"),
        format!("info glider.rle {name}"),
        format!("diff {name} glider.rle"),
        format!("convert glider.rle {name}.what"),
        format!("run glider.rle -g 1 -o {name}.pbm"),
    ] {
        let output = sandbox.output(&line, "");
        let all = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(all.contains(r"a\u{1b}[2J\u{9b}\u{202e}.rle"), "{all:?}");
        assert!(!all.contains(['\x1b', '\u{9b}', '\u{202e}']), "{all:?}");
    }
}

#[test]
fn the_summary_names_what_an_output_leaves_out() {
    let sandbox = with_patterns();
    for (line, expected) in [
        (
            "random --size 8 --topology torus -o a.npy -o a.rle",
            "a.npy leaves out the topology; read it back with --topology torus",
        ),
        (
            "convert moved.rle a.lif --rule HighLife",
            "a.lif leaves out the rule; read it back with --rule B36/S23",
        ),
        (
            "convert glider.rle - --to cells --topology K8*,6",
            "standard output leaves out the board's size and the topology; read it back with \
            --size 8x6 --topology 'K8*,6'",
        ),
        (
            "convert moved.rle a.pbm",
            "a.pbm leaves out the unbounded plane and the position; read it back with \
            --topology unbounded --at=-7,20",
        ),
        (
            "run glider.rle -g 4 -o a.cells --json",
            "a.cells leaves out the position and the generation; read it back with --at 1,1",
        ),
        ("run row.json -g 1 -o a.json --json", "a.json leaves out the generation."),
        (
            "run glider.rle -g 8 --snapshots {}.pbm --json",
            "{}.pbm leaves out the unbounded plane, the position and the generation; read it back \
            with --topology unbounded",
        ),
    ] {
        assert_eq!(said(&sandbox, line), format!("{expected}\n"));
        assert_eq!(said(&sandbox, &format!("{line} --quiet")), "");
    }
    for line in [
        "convert moved.rle a.cells",
        "convert moved.rle a.lif",
        "convert row.json a.npy",
        "random --size 8 -o a.png",
        "run moved.rle -g 5 --rule HighLife -o a.rle -o a.mc -o a.lgrid --snapshots {}.rle --json",
    ] {
        assert_eq!(said(&sandbox, line), "", "{line}");
    }
}

/// Reads `file` through a shell with the flags that `message` advises, and checks that it runs on
/// as `saved` does. `file` may be a redirection.
#[track_caller]
fn assert_runs_on(sandbox: &Sandbox, file: &str, message: &str, saved: &Universe) {
    let flags = message.split_once("read it back with ").map_or("", |(_, flags)| flags.trim());
    assert_success(&sandbox.shell(&format!("\"$0\" run {file} {flags} -g 9 -o back.lgrid")));
    let back = sandbox.load("back.lgrid");
    let mut expected = saved.try_clone().unwrap();
    expected.step(9).unwrap();
    assert_eq!((back.shape(), back.rule()), (expected.shape(), expected.rule()), "{message}");
    assert_eq!(cells(&back), cells(&expected), "{message}");
}

/// What really differs between `saved` and its file when that was read `back` with no options.
fn differences(saved: &Universe, back: &Universe) -> Vec<Omission> {
    let corner = |universe: &Universe| universe.bounding_box().map(|Rect { x, y, .. }| (x, y));
    let edges = |universe: &Universe| universe.topology().unwrap_or_default();
    let has_board = saved.shape().is_some();
    let facts = [
        (Omission::Rule, saved.rule() != back.rule()),
        (Omission::Size, has_board && saved.size() != back.size()),
        (Omission::Topology, edges(saved) != edges(back)),
        (Omission::Unbounded, !has_board && back.shape().is_some()),
        (Omission::Position, !has_board && corner(saved) != corner(back)),
        (Omission::Generation, saved.generation() != back.generation()),
    ];
    facts.into_iter().filter_map(|(fact, differs)| differs.then_some(fact)).collect()
}

#[test]
fn the_advised_flags_bring_back_every_board_from_every_format() {
    let sandbox = with_patterns();
    for soup in [
        "--rule B3/S23:P13,10",
        "--rule B3/S23:P13,10 --density 0",
        "--rule B36/S23:T13,10",
        "--rule B36/S23:T40,31 --density 0.01",
        "--rule B2-a/S12:T12+5,9",
        "--rule B2/S34H:T12,9-2",
        "--rule B03/S23:K12,10",
        "--rule MAPAAD/+w:K12*,10",
        "--rule B3/S23:K12*+1,10",
        "--rule W110:C13,10",
        "--rule B13/S012V:S11",
        "--size 13x10 --topology unbounded",
        "--size 13x10 --topology unbounded --rule HighLife",
        "--size 13x10 --topology unbounded --density 0",
    ] {
        sandbox.run(&format!("random {soup} -o soup.lgrid"));
        let mut saved = sandbox.load("soup.lgrid");
        saved.step(1).unwrap();
        for format in general_formats() {
            let file = format!("saved.{format}");
            let message = said(&sandbox, &format!("run soup.lgrid -g 1 -o {file} --json"));
            if *format == Format::Raw {
                assert!(format.omissions(&saved).contains(&Omission::Size), "{soup}");
                // Its size makes a board even of a pattern.
                if saved.size().is_some() {
                    assert_runs_on(&sandbox, &file, &message, &saved);
                } else {
                    let (_, flags) = message.split_once("read it back with ").unwrap();
                    let back = sandbox.json(&format!("info {file} {flags}"));
                    assert_eq!(back["population"], saved.population() as u64, "{soup}");
                }
                continue;
            }
            let lost = differences(&saved, &sandbox.load(&file));
            assert_eq!(format.omissions(&saved), lost, "{soup}, {format}");
            assert_runs_on(&sandbox, &file, &message, &saved);
        }
    }
}

#[test]
fn the_advised_flags_read_streams_inverted_files_and_snapshots() {
    let sandbox = Sandbox::new();
    sandbox.run("random --rule HighLife:K12*,10 -o soup.lgrid");
    let saved = sandbox.load("soup.lgrid");
    for format in general_formats() {
        let output = sandbox.output(&format!("convert soup.lgrid - --to {format}"), "");
        sandbox.write("stream", &output.stdout);
        assert_runs_on(&sandbox, "- < stream", &stderr(&output), &saved);
    }
    for (line, file) in [
        ("convert soup.lgrid a.pbm --invert", "a.pbm"),
        ("convert soup.lgrid a.png --invert", "a.png --invert"),
        ("convert soup.lgrid a.coords --to csv", "a.coords"),
        ("run soup.lgrid -g 3 --snapshots {}.lif --json", "0.lif"),
    ] {
        assert_runs_on(&sandbox, file, &said(&sandbox, line), &saved);
    }
}

fn write_cell(sandbox: &Sandbox, x: i64, y: i64) {
    sandbox.write("cell.lif", format!("#Life 1.06\n{x} {y}\n"));
}

/// Cells on either side of each limit of Golly's, and whether it reads them in their place.
const AROUND_32_BITS: [(i64, i64, bool); 6] = [
    ((1 << 31) - 1, (1 << 31) - 1, true),
    (-(1 << 31), 1 - (1 << 31), true),
    (1 << 31, 0, false),
    (0, (1 << 31) + 1, false),
    (-1 - (1 << 31), 0, false),
    (0, -(1 << 31), false),
];

#[test]
fn a_file_that_golly_would_show_differently_gets_a_warning() {
    let sandbox = with_patterns();
    for (line, mention) in [
        ("random --rule B03/S23:T8,8 -o a.rle", "a.rle: under the B0 rule B03/S23, Golly swaps"),
        ("random --rule B03/S23:T8,8 -o a.mc", "HashLife refuses"),
        ("random --rule B0/S8:T8,8 -o a.mc", "live cells for dead"),
        ("random --rule B0/S4V:T8,8 -o -", "live cells for dead"),
        ("run glider.rle -g 3 --rule B0/S:T8,8 --snapshots {}.rle", "{}.rle: under the B0 rule"),
        ("run glider.rle -g 2^35 --every 2^33 --snapshots {}.lif", "32 bits"),
        ("convert glider.rle a.cells --size 20000x4", "rows of 20000 cells"),
        ("convert glider.rle a.mc --size 2000000001x8", "shrink the 2000000001x8 board"),
    ] {
        assert_warns(&sandbox, line, mention);
    }
    for line in [
        "random --rule B03/S23:T8,8 -o a.lgrid -o a.lif -o a.cells -o a.pbm",
        "convert glider.rle a.rle --size 2000000000x8",
        "convert glider.rle a.lif --size 2^40",
        "convert glider.rle a.cells --size 19999x4",
    ] {
        assert_eq!(said(&sandbox, &format!("{line} -q")), "", "{line}");
    }
    for (x, y, is_within) in AROUND_32_BITS {
        write_cell(&sandbox, x, y);
        for format in ["rle", "lif", "mc", "lgrid", "coords"] {
            let message = said(&sandbox, &format!("convert cell.lif a.{format}"));
            let is_misplaced = !is_within && matches!(format, "rle" | "lif");
            assert_eq!(message.contains("32 bits"), is_misplaced, "{x},{y} in {format}");
        }
    }
}

#[test]
#[ignore = "needs Debian's golly"]
fn golly_differs_as_the_warnings_say() {
    let sandbox = Sandbox::new();
    let golly = |line: &str| sandbox.program("bgolly", &format!("-q -q {line}")).output().unwrap();
    for (x, y, is_within) in AROUND_32_BITS {
        write_cell(&sandbox, x, y);
        for format in ["rle", "lif", "mc"] {
            sandbox.run(&format!("convert cell.lif a.{format}"));
            assert_success(&golly(&format!("-h -m 0 -o golly.mc a.{format}")));
            let is_in_place = cells(&sandbox.load("golly.mc")) == [(x, y)];
            assert_eq!(is_in_place, is_within || format == "mc", "{x},{y} in {format}");
        }
    }

    // An empty torus fills under these rules, and in Golly it stays empty.
    for (rule, opens_as_macrocell) in [("B0/S", false), ("B0/S8", true)] {
        sandbox.run(&format!("random --rule {rule}:T4,4 --density 0 -o a.rle -o a.mc"));
        assert_eq!(sandbox.json("run a.rle -g 1")["population"], 16);
        assert_success(&golly("-m 1 -o golly.rle a.rle"));
        assert_eq!(sandbox.load("golly.rle").population(), 0);
        assert_eq!(golly("-h -m 0 a.mc").status.success(), opens_as_macrocell);
    }

    for (width, height) in [(19_999, 2), (20_000, 3)] {
        sandbox.run(&format!("random --size {width}x2 --density 1 -o a.cells"));
        assert_success(&golly("-m 0 -o golly.rle a.cells"));
        assert_eq!(sandbox.load("golly.rle").bounding_box().unwrap().height, height);
    }

    sandbox.write("long.rle", "#CXRLE Pos=0,0\nx = 1, y = 1, rule = B3/S23:T2000000001,8\no!");
    assert_success(&golly("-m 0 -o golly.rle long.rle"));
    assert!(sandbox.text("golly.rle").contains(":T2000000000,8"));
}
