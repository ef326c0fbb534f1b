//! Grids whose signs, blanks or shape leave room for doubt.

use lifegrid::Remedy;

use crate::reading::{GLIDER, assert_gliders, assert_reads, assert_refuses};
use crate::support::{Sandbox, assert_failure, cells, drawn};

const NAME: [Remedy; 1] = [Remedy::NameAlive];

#[track_caller]
fn assert_boards(flags: &str, boards: &[(&str, &str)]) {
    for (text, picture) in boards {
        assert_eq!(drawn(&assert_reads(flags, text, &[])), *picture, "{text}");
    }
}

#[test]
fn several_signs_may_be_alive_and_one_must_match() {
    assert_gliders("--alive X --alive 1", &["0100\n0010\n1110\n", ".X..\n..1.\nX1X.\n"]);
    assert_gliders("--alive red --alive 2", &["[[0,2,0,1],[0,0,\"red\",0],[2,2,2,1]]"]);
    for (flags, text) in
        [("--alive A --alive C", "x = 3, y = 1\nABC!"), ("--alive X --alive *", "!\nXO*")]
    {
        assert_eq!(cells(&assert_reads(flags, text, &[])), [(0, 0), (2, 0)], "{text}");
    }
    for text in [
        "0 1\n1 0\n",
        "[[0,1]]",
        ".O.\n",
        "!Name: block\nOO\nOO\n",
        "2o$2o!",
        " *\n  *\n***\n",
        ",o,\n,o,\n",
        "on,off,off\noff,on,on\n",
    ] {
        assert_refuses("--alive X", text, "no cell is `X`", &NAME);
    }
    for text in ["000\n000\n", "O O O\nO O O\n", "[[0,0,0],[0,0,0]]", "!\n...\n", "x = 0, y = 0\n!"]
    {
        assert_eq!(assert_reads("--alive X", text, &["no cell is `X`"]).population(), 0, "{text}");
    }

    let sandbox = Sandbox::new();
    sandbox.write("ref.txt", "010\n011\n");
    sandbox.write("dead.txt", "OOO\nOOO\n");
    sandbox.write("right.txt", "OXO\nOXX\n");
    assert_failure(&sandbox.output("diff ref.txt dead.txt --alive X", ""), 2, &["ref.txt", "`X`"]);
    assert_failure(&sandbox.output("diff ref.txt dead.txt --alive X --alive 1", ""), 1, &[]);
    sandbox.run("diff ref.txt right.txt --alive X --alive 1");
}

#[test]
fn one_sign_among_blanks_needs_no_flag() {
    assert_boards(
        "",
        &[
            (",,\n,x,\n,,\n", ".../.#./..."),
            (";;;\n;1;1;\n;;;\n", "..../.##./...."),
            ("\t\t\n\tX\tX\n\t\t\n", ".../.##/..."),
            ("\t\t\n\tX\t\n\t\t\n", ".../.#./..."),
            (",a,b,c\n0,,x,\n1,,,\n2,x,,\n", ".#./.../#.."),
            ("id,c1,c2,c3,c4\nr1,,x,,\nr2,x,x,,\n", ".#../##.."),
            ("1,1,\n1,1,\n", "##/##"),
            (" █\n  █\n███\n", ".#./..#/###"),
            ("###\n# #\n###\n", "###/#.#/###"),
            ("   xxx\n", "...###"),
            ("## \n## \n", "##/##"),
            (" x \n  x \nxxx \n", ".#./..#/###"),
        ],
    );
    for text in ["x   x\n  x\n", "# #\n# #\n", "1   1\n  1\n"] {
        assert_refuses("", text, "every other column", &NAME);
    }
}

#[test]
fn a_size_restores_rows_that_were_trimmed() {
    let block =
        format!("{0}..##....../..##......{1}", "........../".repeat(3), "/..........".repeat(5));
    let tens = |sign: &str| format!("10\n10\n\n\n\n  {sign}\n  {sign}\n\n\n\n\n\n");
    assert_boards(
        "",
        &[
            ("3 8\n\n  ***\n\n", "......../..###.../........"),
            ("6\n4\n\n.x\n\n..x\n", "....../.#..../....../..#..."),
            ("2 3\n   \nxx \n", ".../##."),
            (&tens("##"), &block),
            (&tens("11"), &block),
            (&"11\n".repeat(12), &["##"; 12].join("/")),
        ],
    );
    let short = assert_reads("", "3 3\n\n.x\n", &["2 of its 3 rows"]);
    assert_eq!(drawn(&short), ".../.#./...");
    assert_refuses("", "3\n4\n\n.x\n", "both a 3x4 and a 4x3", &[Remedy::GiveSize]);
    assert_refuses("", "3 4\n\n.x\n\n\n", "fit both", &[Remedy::GiveSize]);
    let chosen = assert_reads("--size 4x3", "3\n4\n\n.x\n", &["2 of its 3 rows"]);
    assert_eq!(drawn(&chosen), "..../.#../....");
    assert_refuses("", "4 4\n.x..\n..x.\n", "its 4x2 grid", &[Remedy::SkipLines { count: 1 }]);
}

#[test]
fn a_flat_board_takes_the_rows_of_the_size() {
    let column: String = "010000101110".chars().flat_map(|cell| [cell, '\n']).collect();
    assert_gliders(
        "--size 4x3",
        &[
            "010000101110",
            "0,1,0,0,0,0,1,0,1,1,1,0\n",
            "3 4\n.#....#.###.\n",
            "[0, 1, 0, 0, 0, 0, 1, 0, 1, 1, 1, 0]",
            &column,
        ],
    );
    assert_boards("--size 5x3", &[("111", "...../.###./.....")]);
}

#[test]
fn boards_one_cell_wide() {
    for [dead, live] in
        [["0", "1"], [".", "#"], [".", "1"], ["-", "X"], ["False", "True"], ["0.0", "1.0"]]
    {
        let column = [live, live, dead, live].map(|cell| format!("{cell}\n"));
        let labelled = |label: fn(usize) -> String| -> String {
            column.iter().enumerate().map(|(y, cell)| label(y) + cell).collect()
        };
        let rows = column.concat();
        for text in [
            format!("4 1\n{rows}"),
            format!("4\n1\n{rows}"),
            format!("1\n4\n{rows}"),
            format!(",0\n{}", labelled(|y| format!("{y},"))),
            format!("\"V1\"\n{}", labelled(|y| format!("\"{}\" ", y + 1))),
            rows,
        ] {
            assert_boards("", &[(&text, "#/#/./#")]);
        }
    }
    assert_boards(
        "",
        &[("1 1\n0\n", "."), ("1\n1\n#\n", "#"), ("1\n1\n0\n", "#/#/."), ("x\n\nx\n", "#/./#")],
    );
}

#[test]
fn a_damaged_cell_of_a_single_column_is_no_header() {
    assert_refuses("", "NaN\n0\n1\n", "missing value", &[NAME[0], Remedy::SkipLines { count: 1 }]);
    assert_reads("", "１\n0\n1\n", &["line 1"]);
    assert_reads("", "1\n\n0\n1\n", &["line 2 is empty"]);
    assert_boards("", &[("alive\n0\n1\n", "./#")]);
}

#[test]
fn a_line_of_dashes_or_hashes_beside_a_single_sign() {
    for (text, picture, warnings) in [
        ("---\n X\n  X\nXXX\n---\n", ".#./..#/###", &["line 1", "line 5"][..]),
        ("###\n *\n  *\n***\n", ".#./..#/###", &["line 1"]),
        ("#####\nXX\nXX\n", "##/##", &["line 1"]),
        ("Title\n-----\nXXXXX\n", "#####", &["line 1", "line 2"]),
        ("-----\n##\n##\n", "##/##", &["line 1"]),
        ("---\nXXX\n---\n", ".../###/...", &[]),
        ("...\n###\n...\n", ".../###/...", &[]),
        (".\n###\n.\n", ".../###/...", &[]),
    ] {
        assert_eq!(drawn(&assert_reads("", text, warnings)), picture, "{text}");
    }
    assert_eq!(drawn(&assert_reads("--from txt", "#####\n...\n...\n", &["line 1"])), ".../...");
    assert_eq!(drawn(&assert_reads("--alive X", "#####\nXX\nXX\n", &["line 1"])), "##/##");
    assert_refuses("", "---\nXXX\nXXX\n", "line 1: these dashes", &NAME);
    assert_boards("--alive X", &[("---\nXXX\nXXX\n", ".../###/###")]);
    assert_boards("--alive #", &[("###\n000\n", "###/...")]);
}

#[test]
fn several_boards_in_one_table() {
    let skip = [Remedy::SkipLines { count: 1 }];
    for (header, odd) in [
        ("id,steps,c0,c1,c2,c3,c4,c5", "`steps`"),
        ("p1,p2,p3,p4,p5,p6,p7,label", "`label`"),
        ("start.1,start.2,start.3,start.4,stop.1,stop.2,stop.3,stop.4", "`start.1`"),
    ] {
        assert_refuses("", &format!("{header}\n0,1,0,0,1,1,0,1\n1,1,1,0,0,0,0,1\n"), odd, &skip);
    }
    assert_gliders("", &["id,c0,c1,c2,c3\n0,0,1,0,0\n1,0,0,1,0\n2,1,1,1,0\n"]);

    for text in
        ["% t = 0\n0,1\n1,0\n% t = 1\n1,1\n0,0\n", "01\n10\n\n11\n00\n", "!0\n.O\nO.\n!1\nOO\n..\n"]
    {
        assert_eq!(assert_reads("", text, &["2 blocks of 2 rows"]).population(), 4, "{text}");
    }
    let commented = "# top\n0100\n# middle\n0010\n# bottom\n1110\n";
    assert_eq!(drawn(&assert_reads("", commented, &[])), GLIDER);
}
