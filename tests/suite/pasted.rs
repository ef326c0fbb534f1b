//! Patterns as other programs write them, and as people paste them from forums.

use lifegrid::{Format, Loader, Remedy};

use crate::reading::{assert_reads, assert_refuses};
use crate::support::{Sandbox, cells};

const GLIDER: [(i64, i64); 5] = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];

#[track_caller]
fn assert_patterns(flags: &str, texts: &[&str], warnings: &[&str]) {
    for text in texts {
        let pattern = assert_reads(flags, text, warnings);
        assert_eq!((cells(&pattern), pattern.size()), (GLIDER.into(), None), "{text}");
    }
}

#[test]
fn an_rle_without_its_end_must_reach_its_last_row() {
    let whole = "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!";
    for length in 5..whole.len() - 1 {
        assert!(Loader::new().read(&whole.as_bytes()[..length]).is_err(), "{}", &whole[..length]);
    }
    assert_refuses("", "x = 3, y = 3\nbo$2bo$", "row 2 of the header's 3", &[]);
    assert_refuses("", "bo$2bo$3", "after a count", &[]);
    let unclosed = [&whole[..whole.len() - 1], "x = 3, y = 3\nbo$2bo$3o$\n", "bo$2bo$3o"];
    assert_patterns("", &unclosed, &["no closing `!`"]);
    assert_patterns("", &["x = 3, y = 9\nbo$2bo$3o!"], &[]);
}

#[test]
fn markup_around_a_pattern() {
    let bare = [
        "[code]\nx = 3, y = 3\nbo$2bo$3o!\n[/code]\n",
        "[CODE=rle]#N glider\nbo$2bo$3o![/CODE]",
        "```rle\nx = 3, y = 3\nbo$2bo$3o!\n```\n",
        "```bo$2bo$3o!```",
        "<pre class=\"life\"><code>.O.\n..O\nOOO</code></pre>",
        "#C see the [code] tag\nx = 3, y = 3\nbo$2bo$3o!\nor [code]o![/code]",
    ];
    assert_patterns("", &bare, &[]);
    let posts = [
        "Look at this:\n[code]bo$2bo$3o![/code]\nIt moves.",
        "[quote=\"Ann\"][code]bo$2bo$3o![/code][/quote]",
        "[code]bo$2bo$3o![/code]\n[code]o![/code]",
    ];
    assert_patterns("", &posts, &["outside the block"]);
    let long = format!("[code]x = 1, y = 99999\n{}o![/code]", "o$".repeat(99_998));
    assert_eq!(assert_reads("", &long, &[]).population(), 99_999);
}

#[test]
fn rows_with_counts_or_other_signs() {
    let texts = [
        "! a glider\n.O\n2.O\n3O\n",
        ".o\n2.o\n3o\n",
        "!Name: g\n.#.\n..#\n###\n",
        "!Name: g\n-@-\n--@\n@@@\n",
        "!Name: g\n x\n  x\nxxx\n",
        "!Name: g\n□■□\n□□■\n■■■\n",
    ];
    assert_patterns("", &texts, &[]);
    assert_patterns("--from cells", &texts, &[]);
    assert_patterns("--alive ■", &texts[5..], &[]);
    let wide = assert_reads("", "!\nO100.70O\nO\n", &[]);
    assert_eq!((wide.population(), wide.get(101, 0), wide.get(170, 0)), (72, true, true));
    assert_refuses("", "!\n2O\n2O3\n", "line 3: `3` is not a count and a cell", &[]);
    for text in ["###\n###\n", "!Name: g\n #\n  #\n###\n"] {
        assert_refuses("--from cells", text, "`#` starts a comment", &[Remedy::ReadAsText]);
    }

    let sandbox = Sandbox::new();
    sandbox.write("blinker.cells", "...\n###\n...\n");
    let blinker = sandbox.load("blinker.cells");
    assert_eq!((cells(&blinker), blinker.size()), (vec![(0, 1), (1, 1), (2, 1)], None));
}

#[test]
fn the_odd_states_of_a_super_rule_are_alive() {
    assert_patterns("", &["x = 3, y = 3, rule = B3/S23Super\n.A$2.A$3A!"], &[]);
    assert_patterns("", &["x = 3, y = 3, rule = LifeSuper\nBG$HXM$ACW!"], &["marks are dropped"]);
    assert_refuses("", "x = 2, y = 1, rule = LifeSuper\nAF!", "boundary", &[]);
    let high = assert_reads("", "x = 1, y = 1, rule = B36/S23Super:T9,9\nA!", &[]);
    assert_eq!(format!("{}:{}", high.rule(), high.shape().unwrap()), "B36/S23:T9,9");
}

#[test]
fn a_script_that_changes_cells_gets_a_warning() {
    let scripts = [
        "bo$2bo$3o!\n[[ PASTE block 9 9 ]]",
        "bo$2bo$3o!\n[[ ZOOM 4\nPASTE 2o$2o! 9 9 ]]",
        "#C [[ GPS 5\n#C RANDOMIZE ]]\nbo$2bo$3o!",
    ];
    assert_patterns("", &scripts, &["script changes cells"]);
    assert_patterns("", &["#C [[ ZOOM 4 ]] PASTE it anywhere\nbo$2bo$3o!"], &[]);
}

#[test]
fn a_comment_may_give_the_rule() {
    for text in [
        "!Rule: 23/36\nOOO\n",
        "! rule = HighLife\nOOO\n",
        "!Rule B36/S23\nOOO\n",
        "# Rule: B36/S23 (HighLife)\n1,1,1\n",
        "#Life 1.06\n#D Rule: B36/S23\n0 0\n",
        "#C Rule: B2/S\nx = 3, y = 1, rule = B36/S23\n3o!",
    ] {
        assert_eq!(assert_reads("", text, &[]).rule().to_string(), "B36/S23", "{text}");
    }
    assert_reads("", "! Rule 110 in a line\nOOO\n", &[]);
    assert_reads("", "!Rule: Wireworld\nOOO\n", &["line 1: `Wireworld`"]);
    assert_eq!(assert_reads("", "!Rule: Star Wars\nOOO\n", &[]).rule().states(), 4);
    let placed = assert_reads("--at 1,2", "!Rule: B36/S23:T8,8\nO\n", &[]);
    assert_eq!((cells(&placed), placed.size()), (vec![(1, 2)], "8".parse().ok()));

    // A comment that is carried along must not become the rule.
    let life = assert_reads("", "#C Rule: B2/S\nx = 3, y = 1, rule = B3/S23\n3o!", &[]);
    let mut file = Vec::new();
    life.write(Format::Cells, &mut file).unwrap();
    assert_eq!(Loader::new().read(&file[..]).unwrap().rule(), life.rule());
}

#[test]
fn names_are_unicode() {
    let text = r#"{"name": "\ud83d\ude80 \\n 🛸", "grid": ["\u2588..", ".\u2588."]}"#;
    let board = assert_reads("", text, &[]);
    assert_eq!((board.name(), board.population()), (Some("🚀 \\n 🛸"), 2));
    let other = Loader::new().read(&b"#N caf\xE9\no!"[..]).unwrap();
    assert_eq!(other.name(), Some("caf\u{FFFD}"));
}
