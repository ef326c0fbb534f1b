//! `lifegrid diff`.

use lifegrid::{Format, Omission};
use serde_json::{Value, json};

use crate::support::{Sandbox, cells, drawn, general_formats, stderr};

/// The exit status and the standard output.
fn diff(sandbox: &Sandbox, line: &str) -> (i32, String) {
    let output = sandbox.output(&format!("diff {line}"), "");
    let status = output.status.code().unwrap();
    assert!(status < 2, "{line}: {}", stderr(&output));
    (status, String::from_utf8(output.stdout).unwrap())
}

fn diff_json(sandbox: &Sandbox, line: &str) -> (i32, Value) {
    let (status, text) = diff(sandbox, &format!("{line} --json"));
    (status, serde_json::from_str(&text).unwrap())
}

#[test]
fn a_conversion_to_any_format_is_the_same_or_has_only_moved() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 71x40 --topology torus -o board.lgrid");
    sandbox.run("random --size 71x40 --topology unbounded -o pattern.lgrid");
    for source in ["board.lgrid", "pattern.lgrid"] {
        // Raw bytes need a size, which would apply to both files.
        for format in general_formats().filter(|&&format| format != Format::Raw) {
            sandbox.run(&format!("convert {source} copy.{format}"));
            let has_moved = format.omissions(&sandbox.load(source)) == [Omission::Position];
            for line in [format!("{source} copy.{format}"), format!("copy.{format} {source}")] {
                let (status, json) = diff_json(&sandbox, &line);
                assert_eq!(status, i32::from(has_moved), "{line}");
                assert_eq!(json["differences"] != 0, has_moved, "{line}");
                assert_eq!(json["displacement"].is_array(), has_moved, "{line}");
            }
        }
    }
}

#[test]
fn differing_cells_are_counted_listed_and_written() {
    let sandbox = Sandbox::new();
    sandbox.write("a.json", "[[1,1,0],[0,0,1]]");
    sandbox.write("b.csv", "1,0,1\n1,0,1\n");
    let report = "3 cells differ: 1 alive only in a.json, 2 only in b.csv.\n\
        At (1, 0), (2, 0), (0, 1).\n";
    assert_eq!(diff(&sandbox, "a.json b.csv -o c.lgrid"), (1, report.into()));
    assert_eq!(drawn(&sandbox.load("c.lgrid")), ".##/#..");
    assert_eq!(diff(&sandbox, "a.json b.csv -o c.png -q"), (1, String::new()));
    assert_eq!(drawn(&sandbox.load("c.png")), ".##/#..");
    assert_eq!(diff(&sandbox, "a.json b.csv -o - --to csv"), (1, "0,1,1\n1,0,0\n".into()));
    let expected = json!({
        "differences": 3, "only_in_a": 1, "only_in_b": 2, "in_other_states": 0,
        "first_places": [[1, 0], [2, 0], [0, 1]], "displacement": null,
        "same_size": true, "same_rule": true, "same_generation": true,
    });
    assert_eq!(diff_json(&sandbox, "a.json b.csv"), (1, expected));
    assert_eq!(sandbox.pipe("diff a.json -", "[[1,1,0],[0,0,1]]"), "The cells are the same.\n");
}

#[test]
fn the_rule_and_generation_are_noted_but_not_counted() {
    let sandbox = Sandbox::new();
    sandbox.copy("data/pulsar.rle");
    sandbox.run("run pulsar.rle -g 3 -o later.lgrid");
    sandbox.run("convert later.lgrid other.mc --rule HighLife");
    let report = "The cells are the same.\n\
        Not counted: the rules are B3/S23 and B36/S23.\n\
        Not counted: the generations are 0 and 3.\n";
    assert_eq!(diff(&sandbox, "pulsar.rle other.mc"), (0, report.into()));
}

#[test]
fn boards_of_two_sizes_differ() {
    let sandbox = Sandbox::new();
    sandbox.write("wide.json", "[[1,0,0]]");
    sandbox.write("tall.json", "[[1],[0]]");
    let (status, report) = diff(&sandbox, "wide.json tall.json -o both.lgrid");
    assert!(status == 1 && report.contains("The sizes differ: 3x1 and 1x2"), "{report}");
    assert_eq!(drawn(&sandbox.load("both.lgrid")), ".../...");
}

#[test]
fn a_move_is_named() {
    let sandbox = Sandbox::new();
    sandbox.copy("data/glider.rle");
    sandbox.run("run glider.rle -g 2^50 -o far.mc");
    let (status, report) = diff(&sandbox, "glider.rle far.mc");
    let moved = format!("far.mc is only glider.rle moved by ({0}, {0}).", 1u64 << 48);
    assert!(status == 1 && report.contains(&moved), "{report}");

    sandbox.run("convert glider.rle torus.lgrid --topology T12,10");
    sandbox.run("run torus.lgrid -g 20 -o across.lgrid");
    assert_eq!(diff_json(&sandbox, "torus.lgrid across.lgrid").1["displacement"], json!([5, 5]));
    sandbox.run("run torus.lgrid -g 2 -o phase.lgrid");
    assert_eq!(diff_json(&sandbox, "torus.lgrid phase.lgrid").1["displacement"], json!(null));
}

#[test]
fn evenly_spaced_cells_move_around_a_torus_under_any_budget() {
    let sandbox = Sandbox::new();
    sandbox.write("a.rle", "x = 23, y = 10, rule = B3/S23:T40,40\nbo$2bo$3o5$21bo$22bo$20b3o!");
    sandbox.run("run a.rle -g 60 -o b.rle");
    for budget in ["1G", "4K"] {
        let (_, json) = diff_json(&sandbox, &format!("a.rle b.rle --memory {budget}"));
        assert_eq!(json["displacement"], json!([15, 15]), "{budget}");
    }
}

#[test]
fn a_board_on_disk_is_compared_with_any_pattern_in_either_order() {
    let sandbox = Sandbox::new();
    sandbox.copy("data/gosper-gun.rle");
    sandbox.run("run gosper-gun.rle -g 3e15 -o vast.mc");
    sandbox.run("random --size 8192 -o soup.lgrid");
    for pattern in ["vast.mc", "gosper-gun.rle -o cells.lgrid"] {
        let (_, forth) = diff_json(&sandbox, &format!("soup.lgrid {pattern} --memory 8M"));
        let (_, back) = diff_json(&sandbox, &format!("{pattern} soup.lgrid --memory 8M"));
        assert_eq!(forth["only_in_a"], back["only_in_b"]);
        assert_eq!(forth["differences"], back["differences"]);
    }
}

#[test]
fn vast_patterns_are_compared_by_their_nodes() {
    let sandbox = Sandbox::new();
    sandbox.copy("data/gosper-gun.rle");
    sandbox.run("run gosper-gun.rle -g 3e15 -o early.mc");
    sandbox.run("run early.mc -g 30 -o late.mc");
    let (status, json) = diff_json(&sandbox, "early.mc late.mc -o new.rle");
    assert_eq!((status, &json["only_in_a"], &json["only_in_b"]), (1, &json!(0), &json!(5)));
    let mut glider = cells(&sandbox.load("new.rle"));
    glider.sort_by_key(|&(x, y)| (y, x));
    assert_eq!(json["first_places"], json!(glider));
}

#[test]
fn trouble_has_the_status_2() {
    let sandbox = Sandbox::new();
    sandbox.write("a.json", "[[1]]");
    sandbox.write("bad.rle", "x = 1, y = 1\n?!");
    for (line, mention) in [
        ("a.json missing.rle", "missing.rle"),
        ("bad.rle a.json", "bad.rle: line 2"),
        ("a.json a.json -o nowhere/c.rle", "nowhere"),
        ("a.json bad.rle -o ./a.json", "names an input"),
        ("a.json a.json -o - --json", "standard output"),
        ("- -", "standard input"),
        ("a.json", "<B>"),
    ] {
        sandbox.refuses(&format!("diff {line}"), 2, &[mention]);
    }
    assert_eq!(sandbox.files(), ["a.json", "bad.rle"]);
}
