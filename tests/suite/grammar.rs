//! The grammar of tables, literals and lists of cells, kind by kind, through the library.

use lifegrid::{Format, Loader, Remedy, Universe};
use proptest::prelude::*;
use proptest::sample::select;

use crate::reading::{GLIDER, assert_gliders, assert_reads, assert_refuses, read};
use crate::support::{cells, drawn, seeded};

#[test]
fn numbers_above_a_grid_are_checked_against_it() {
    let bodies = [
        "0 1 0 0\n0 0 1 0\n1 1 1 0\n",
        "0,1,0,0\n0,0,1,0\n1,1,1,0\n",
        "0100\n0010\n1110\n",
        ".*..\n..*.\n***.\n",
        ".#..\n..#.\n###.\n",
        ".1..\n..1.\n111.\n",
        "- X - -\n- - X -\nX X X -\n",
        "0 255 0 0\n0 0 255 0\n255 255 255 0\n",
    ];
    for body in bodies {
        for numbers in [
            "3 4",
            "4,3",
            "3\n4",
            "4x3",
            "3 4 20",
            "20\n4 3",
            "3 4\n5",
            "3\n4\n1",
            "3 4 5 20",
            "5",
            "3\t4 # size\n",
            "# size\n3 4",
        ] {
            for flags in ["", "--from csv"] {
                assert_gliders(flags, &[&format!("{numbers}\n{body}")]);
            }
        }
        for (numbers, count) in [("7 9", 1), ("4\n4", 2), ("3 5 20", 1), ("20", 1)] {
            let text = format!("{numbers}\n{body}");
            assert_refuses("", &text, "its 4x3 grid", &[Remedy::SkipLines { count }]);
            assert_gliders(&format!("--from txt --skip-lines {count}"), &[&text]);
        }
    }
    assert_eq!(drawn(&assert_reads("", "3 3 9\n0 1 0\n0 1 0\n0 1 0\n", &[])), ".#./.#./.#.");
    assert_eq!(drawn(&assert_reads("", "2 2\n1 1\n1 0\n", &[])), "##/#.");
    assert_eq!(drawn(&assert_reads("", "2 9\n.*\n*.\n", &["both sides"])), ".#/#.");
    assert_gliders("", &["3 4\n.x\n..x\nxxx\n"]);
    let ten = format!("10\n10\n{}", "0000000001\n".repeat(10));
    assert_eq!(assert_reads("", &ten, &[]).population(), 10);
}

#[test]
fn numbers_above_pairs_are_checked_against_them() {
    let pairs = "2 1\n3 1\n7 2\n";
    for (numbers, flags, warnings) in [
        ("3", "", &[][..]),
        ("3\n2", "", &[]),
        ("8 6 3", "", &["8x6"]),
        ("6 8\n3", "", &["8x6"]),
        ("8x6", "--size 8x6 --at 0,0", &[]),
        ("3\n8 6", "--size 8x6 --at 0,0", &[]),
        ("8\n6", "--size 8x6 --at 0,0", &[]),
        ("8 6 3 100", "--size 8x6 --at 0,0", &[]),
        ("8 6\n5", "--size 8x6 --at 0,0", &["lists 3 cells"]),
        ("8 6", "--skip-lines 1", &[]),
    ] {
        let read = assert_reads(
            &format!("--from coords {flags}"),
            &format!("{numbers}\n{pairs}"),
            warnings,
        );
        assert_eq!(cells(&read), [(2, 1), (3, 1), (7, 2)], "{numbers}");
    }
    let skip = [Remedy::SkipLines { count: 1 }];
    assert_refuses("--from coords", &format!("9\n{pairs}"), "the 3 cells", &skip);
    assert_refuses("--from coords", &format!("5 5 3\n{pairs}"), "5, 5, 3", &skip);
    let sized = assert_reads("--from coords", &format!("8 6\n{pairs}"), &["may be a size"]);
    assert_eq!(sized.population(), 4);
    assert_reads("--from coords", &format!("{pairs}-1 -1\n"), &["mark the end"]);
    let one_based = read("--from coords", "7 2 3\n2 1\n3 1\n7 2\n").unwrap();
    let remedy = Remedy::UseBoard { width: 7, height: 2, corner: -1 };
    assert_eq!(one_based.warnings()[0].remedies(), [remedy]);
}

#[test]
fn lists_of_pairs_in_any_brackets() {
    for text in [
        "(2, 1)\n(3, -1)\n",
        "[2, 1],\n[3, -1]\n",
        "[[2,1],[3,-1]]",
        "(2,1), (3,-1)",
        "cells = [(2, 1),\n  (3, -1)]  # two\n",
        "{(2, 1), (3, -1)}",
        "[\n [\n  2,\n  1\n ],\n [\n  3,\n  -1\n ]\n]",
        "row,col\n[[1,2],[-1,3]]",
        "{\"name\": \"two\", \"cells\": [[2, 1], [3, -1]]}",
        "[2 1; 3 -1]",
        ",x,y\n0,2,1\n1,3,-1\n",
        "\"y\" \"x\"\n\"1\" 1 2\n\"2\" -1 3\n",
    ] {
        assert_eq!(cells(&assert_reads("--from coords", text, &[])), [(3, -1), (2, 1)], "{text}");
    }
    let remedies = [Remedy::ReadAsCoordinates, Remedy::NameAlive];
    assert_refuses("", "(2, 1)\n(3, 1)\n", "neither means dead", &remedies);
    assert_refuses("", "3\n2 1\n3 1\n4 1\n", "line 2", &remedies);
    assert_refuses("--from coords", "[[1,2,3]]", "more than two", &[]);
}

#[test]
fn other_signs() {
    assert_gliders("", &[".1..\n..1.\n111.\n", "0X00\n00X0\nXXX0\n", "|.#..|\n|..#.|\n|###.|\n"]);
    assert_gliders("", &["\".#..\",\n\"..#.\",\n\"###.\"\n", "01 00\n00 10\n11 10\n"]);
    for (sign, text) in [
        ("X", "OXOO\nOOXO\nXXXO\n"),
        ("L", "DLDD\nDDLD\nLLLD\n"),
        ("o", "bobb\nbbob\nooob\n"),
        ("o", "*o**\n**o*\nooo*\n"),
        ("o", "OoOO\nOOoO\noooO\n"),
        ("0", ".0..\n..0.\n000.\n"),
        ("#", "X#XX\nXX#X\n###X\n"),
        ("1", "-1 1 -1 -1\n-1 -1 +1 -1\n1 1.0 1 -1\n"),
        ("1", "0,1,,0\n,,1,0\n1,1,1,0\n"),
        ("1", "3 4 5 9\n-1 1 -1 -1\n-1 -1 1 -1\n1 1 1 -1\n"),
        ("1", "0,1,2,3\n-1,1,-1,-1\n-1,-1,1,-1\n1,1,1,-1\n"),
        ("1", "V1 V2 V3 V4\n1 -1 1 -1 -1\n2 -1 -1 1 -1\n3 1 1 1 -1\n"),
        ("2", "1211\n1121\n2221\n"),
        ("black", "white,Black,white,white\nwhite,white,black,white\nblack,black,black,white\n"),
        ("🟩", "🟥🟩🟥🟥\n🟥🟥🟩🟥\n🟩🟩🟩🟥\n"),
        ("L", "grid = [\"DLDD\", \"DDLD\", \"LLLD\"]"),
    ] {
        assert_gliders(&format!("--alive {sign}"), &[text]);
        // The letters of RLE make one pattern of it, with a warning.
        let Err(error) = read("", text) else {
            assert!(text.starts_with("bob"), "{text}");
            continue;
        };
        assert!(error.remedies().contains(&Remedy::NameAlive), "{text}\n{error}");
    }
    for (sign, text) in [
        ("#", " #  \n  # \n### \n"),
        ("*", "3 4\n *\n  *\n***\n"),
        ("1", " 1  \n  1\n111\n"),
        ("X", "|   | X |   |   |\n|   |   | X |   |\n| X | X | X |   |\n"),
        ("X", "| X  |\n|  X |\n|XXX |\n"),
        ("x", ",x,,\n,,x,\nx,x,x,\n"),
    ] {
        assert_gliders(&format!("--alive {sign}"), &[text]);
        assert_gliders("", &[text]);
    }
    assert_eq!(
        drawn(&assert_reads("--alive *", "   \n * \n\n*\n   \n", &[])),
        ".../.#./.../#../..."
    );
    assert_eq!(drawn(&assert_reads("--alive 1", "1 1\n1 1\n", &[])), "##/##");
    assert_eq!(drawn(&assert_reads("--alive 1", " 1 \n 1 \n", &[])), ".#./.#.");
    let boxed = "+---+---+\n| X |   |\n+---+---+\n|   | X |\n";
    assert_eq!(drawn(&assert_reads("--alive X", boxed, &["line 1", "line 3"])), "#./.#");
    let eleven = format!("11 11\n{}.1\n", ".1..1\n".repeat(10));
    assert_eq!(assert_reads("", &eleven, &[]).size().unwrap().to_string(), "11x11");
    let wide = format!("{0} x\n{0}x\n", "x".repeat(70));
    assert_eq!(assert_reads("", &wide, &[]).size().unwrap().to_string(), "72x2");
    assert_eq!(drawn(&assert_reads("", "1 1\n1 1\n", &[])), "##/##");
    assert_eq!(cells(&assert_reads("--alive B", "x = 4, y = 1\n.ABA!", &[])), [(2, 0)]);
    assert_eq!(cells(&assert_reads("--alive X", "!Name\n.O\nX.O\n", &[])), [(0, 1)]);
    assert_reads("--alive 1", "#Life 1.06\n0 0\n", &["not used"]);
}

#[test]
fn rows_and_lines_that_only_look_like_them() {
    for (text, picture, warnings) in [
        (".x\n..x\nxxx\n", ".#./..#/###", &[][..]),
        ("1\n.1\n1\n", "#./.#/#.", &[]),
        ("0.0,1.0,1.0\n1.0,1.0,0.0\n", ".##/##.", &[]),
        ("-,-,-\n0,1,0\n", ".../.#.", &["both are read as dead"]),
        ("0 1 2\n. . #\n# # .\n", "..#/##.", &[]),
        ("3 2\n6\n11\n11\n11\n", "##/##/##", &[]),
        ("a,0,1\nb,1,0\n", ".#/#.", &[]),
        ("#00\n000\n", "#../...", &[]),
        ("1,2,3\n-,-,-\n#,-,#\n", ".../#.#", &[]),
        ("# -----\n-#\n#-\n-----\n# end\n", ".#/#.", &["line 4"]),
        (".\t#\n#\t.\n", ".#/#.", &[]),
        (". #\n. . #\n", ".#./..#", &[]),
        (".#\n  #\n###\n", ".#./..#/###", &[]),
        (".x\n\nxxx\n", ".#./.../###", &["line 2 is empty"]),
        (".x.\n\nxxx\n", ".#./###", &["line 2 is empty"]),
        (".x..\n..x.\nxx", ".#../..#./##..", &["line 3 has 2 of 4"]),
        ("\n\n0 1 0\n\n1 1 1\n\n", ".#./###", &[]),
    ] {
        assert_eq!(drawn(&assert_reads("", text, warnings)), picture, "{text}");
    }
    assert_refuses("", "010\n011\n11\n", "line 3: row 3 has 2 cells", &[]);
}

#[test]
fn a_space_is_a_dead_cell_in_patterns() {
    let glider = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];
    for text in [
        "!Name: glider\n O\n  O\nOOO\n",
        ".O \n\u{a0} O\nOOO\n",
        "!\n. O .\n. . O\nO O O\n",
        ".  O\n.  .  O\nO  O  O\n",
        "#Life 1.05\n#P 0 0\n *\n\n. *\n***\n",
        "#Life 1.05\n#P 0 -1\n  \n.*\n..*\n\n***\n",
    ] {
        assert_eq!(cells(&assert_reads("", text, &[])), glider, "{text}");
    }
    assert_eq!(
        cells(&assert_reads("", "!\n.O.\n .O.\n", &["start with spaces"])),
        [(1, 0), (2, 1)]
    );
}

#[test]
fn what_programs_print() {
    let texts = [
        "\"V1\" \"V2\" \"V3\" \"V4\"\n\"1\" 0 1 0 0\n\"2\" 0 0 1 0\n\"3\" 1 1 1 0\n",
        "\"a b\" \"c\" \"d\" \"e\"\n\"row 7\" 0 1 0 0\n\"row 3\" 0 0 1 0\n\"row 9\" 1 1 1 0\n",
        "V1\tV2\tV3\tV4\n1\t0\t1\t0\t0\n2\t0\t0\t1\t0\n3\t1\t1\t1\t0\n",
        "     [,1] [,2] [,3] [,4]\n[1,]    0    1    0    0\n[2,]    0    0    1    0\n[3,]    1    1    1    0\n",
        "   0  1  2  3\n0  0  1  0  0\n1  0  0  1  0\n2  1  1  1  0\n",
        "0,1,2,3\n0,1,0,0\n0,0,1,0\n1,1,1,0\n",
        "row,1,2,3,4\n5,0,1,0,0\n6,0,0,1,0\n7,1,1,1,0\n",
        "t,a,b,c,d\n0,0,1,0,0\n1,0,0,1,0\n2,1,1,1,0\n",
        "w,x,y,o\n0,1,0,0\n0,0,1,0\n1,1,1,0\n",
        "a,0,1,0,0\nb,0,0,1,0\nc,1,1,1,0\n",
        "# ------\n% saved\n0 1 0 0\n# 1 1 1 1\n0 0 1 0 # second\n1 1 1 0\n",
        ",5,6,7,8\n5,0,1,0,0\n6,0,0,1,0\n7,1,1,1,0\n",
        "\"5\" 0 1 0 0\n\"9\" 0 0 1 0\n\"7\" 1 1 1 0\n",
        "x,y,alive,on\n0,1,0,0\n0,0,1,0\n1,1,1,0\n",
        "| 0 1 0 0 |\n| 0 0 1 0 |\n| 1 1 1 0 |\n",
        "[.#..]\n[..#.]\n[###.]\n",
        "○●○○\n○○●○\n●●●○\n",
        "⬜\u{fe0f}⬛\u{fe0f}⬜⬜\n⬜⬜⬛⬜\n⬛⬛⬛⬜\n",
        "Bool[0 1 0 0; 0 0 1 0; 1 1 1 0]",
        "A = [0 1 0 0; ...\n 0 0 ...\n 1 0; 1 1 1 0]",
        "[[0, np.int64(1), 0, 0], [0, 0, 1, 0], [1, 1, 1, 0]]",
        "np.array([[0,1,0,0],[0,0,1,0],[1,1,1,0]], dtype=np.dtype(\"u1\"))",
        "char b[3][5] = {\".#..\", \"..#.\", \"###.\"};",
        "[\". # . .\", \". . # .\", \"# # # .\"]",
        "[[\"0100\"], [\"0010\"], [\"1110\"]]",
        "[\" #  \", \"  # \", \"### \"]",
        "A = [0 1 0 0; 0 0 1 0; 1 1 1 0];",
        "A = [0, 1, 0, 0  % top\n     0, 0, 1, 0;\n     1, 1, 1, 0]\n",
        "A = [\n0 1 0 0\n0 0 1 0\n1 1 1 0\n];\n",
        "/* a\n * glider */\nint board[3][4] = {\n  {0,1,0,0}, // top\n  {0,0,1,0},\n  {1,1,1,0},\n};\n",
        "boolean[][] g = new boolean[][]{{false,true,false,false},{false,false,true,false},{true,true,true,false}};",
        "array([[0, 1, 0, 0],\n       [0, 0, 1, 0],\n       [1, 1, 1, 0]], dtype=uint8)\n",
        "g = np.array([[0., 1., 0., 0.], [0., 0., 1., 0.], [1., 1., 1., 0.]])",
        "tensor([[[0, 1, 0, 0], [0, 0, 1, 0], [1, 1, 1, 0]]])",
        "[0, 1, 0, 0]\n[0, 0, 1, 0]\n[1, 1, 1, 0]\n",
        "((0, 1, 0, 0), (0, 0, 1, 0), (1, 1, 1, 0))",
        "[['.', '#', ' ', ''], ['.', '.', '#', '.'], ['#', '#', '#', '.']]",
        "[\".#..\", \"..#.\", \"###.\"]",
        "{\"rows\": 3, \"cols\": 4, \"grid\": [\"0100\", \"0010\", \"1110\"]}",
        "{'size': [4, 3], 'data': {'cells': [[0,1,0,0],[0,0,1,0],[1,1,1,0]]}}",
    ];
    assert_gliders("", &texts);
    assert_gliders("--from csv", &texts);
}

#[test]
fn an_object_states_facts() {
    let text = r#"{"name": "caf\u00e9 \"x\"", "grid": [[0,1],[1,1]], "rule": "B36\/S23:T2,2",
        "generation": 7, "tags": ["a]", {"b": [1]}], "wrap": null}"#;
    let board = assert_reads("", text, &["`tags`, `wrap`"]);
    assert_eq!((drawn(&board), board.name()), (".#/##".into(), Some("café \"x\"")));
    let rule = format!("{}:{}", board.rule(), board.shape().unwrap());
    assert_eq!((rule, board.generation()), ("B36/S23:T2,2".into(), 7));
    assert_refuses("", r#"{"width": 3, "height": 2, "a": [[0,1],[1,1]]}"#, "3, 2 do not", &[]);
    assert_refuses("", r#"{"start": [[1]], "end": [[0]]}"#, "`start` and `end`", &[]);
    assert_refuses("", r#"{"cells": [0, 1]}"#, "no array of rows", &[]);
}

#[test]
fn literals_that_are_not_one_board() {
    for (text, mention) in [
        ("[0,1]\n[1,1]\n\n[0,0]\n[1,0]\n", "line 4"),
        ("[[b'.' b'#']]", "column 4"),
        ("[[[0,1]],[[1,0]]]", "one board"),
        ("[[0,1]]\n[[1,0]]", "line 2"),
        ("[0 1; 1 1]'", "nothing after"),
        ("np.array([[0,1]]).T", "nothing after"),
        ("[[0 1 ... 0]\n [0 0 ... 0]]", "not printed"),
        ("[[0,,1]]", "column 5"),
        ("[0 1 0\n 1 1]", "line 2"),
        ("[[0,1],[1,0}", "`}`"),
    ] {
        assert_refuses("", text, mention, &[]);
    }
    for text in ["[0, 1, 1, 0]", "[\n0,\n1\n]", "[0][1]\n[1][1]\n"] {
        assert_refuses("", text, "flat list", &[Remedy::GiveSize]);
    }
    assert_reads("", "int g[8][8] = {{0,1},{1,1}};", &["8, 8"]);
}

#[test]
fn advice_never_turns_labels_into_cells() {
    let ages = "0,1,2\n0,2,0\n1,0,3\n";
    assert_refuses("", ages, "several values", &[Remedy::ReadAsCsvBelow { lines: 1 }]);
    assert_eq!(drawn(&assert_reads("--from csv --skip-lines 1", ages, &[])), ".#./#.#");
    assert_eq!(drawn(&assert_reads("--from csv", ages, &["like a header"])), ".##/.#./#.#");
    assert_refuses("", "0,0,2,0\n1,1,0,0\n2,0,0,3\n", "several values", &[Remedy::NameAlive]);
    let labelled = ",a,b\n0,0,2\n1,1,0\n2,0,3\n";
    assert!(read("", labelled).unwrap_err().remedies().contains(&Remedy::ReadAsCsv));
    assert_eq!(drawn(&assert_reads("--from csv", labelled, &[])), ".#/#./.#");
    assert_eq!(drawn(&assert_reads("--from csv", "x,y\n0,1\n1,1\n", &[])), ".#/##");
    assert_refuses(
        "",
        "0,1,top\n1,1,low\n",
        "`top` in column 3",
        &[Remedy::SkipLines { count: 1 }],
    );
    let short = "3 3 10\n0 1 0\n0 0 1\n";
    assert_refuses("", short, "line 1", &[Remedy::SkipLines { count: 1 }]);
    assert_reads("--alive 1", short, &["like a header"]);
    let numbered = "0,0,1,0,0\n1,0,0,1,0\n2,1,1,1,0\n";
    assert_eq!(drawn(&assert_reads("", numbered, &["counts the rows"])), GLIDER);
}

#[test]
fn every_line_that_is_passed_over_is_named() {
    for (text, warnings) in [
        ("Glider\n0,1,0,0\n0,0,1,0\n1,1,1,0\nThe end\n", &["line 1: `Glider`", "line 5"][..]),
        ("l,l,l,l\n0,1,0,0\n0,0,1,0\n1,1,1,0\n", &["line 1"]),
        ("a,b,c,d,e\n0,1,0,0,\n0,0,1,0,\n1,1,1,0,\n", &["line 1"]),
        ("(3, 4)\n0 1 0 0\n0 0 1 0\n1 1 1 0\nLive cells: 5\n", &["line 1", "line 5"]),
        ("(3, 4)\n[[0 1 0 0]\n [0 0 1 0]\n [1 1 1 0]]\n", &["line 1"]),
        ("t = 0\n3 rows\n. # . .\n. . # .\n# # # .\n5 alive\n", &["line 1", "line 2", "line 6"]),
        ("0100\n0010\n1110\n5\n", &["line 4"]),
        (
            "{\"columns\":[0,1,2,3],\"rule\":null,\"data\":[[0,1,0,0],[0,0,1,0],[1,1,1,0]]}",
            &["keys"],
        ),
        ("a,b\n0,1,0,0\n0,0,1,0\n1,1,1,0\na,b,c,d\n", &["line 1", "line 5"]),
        ("Title\n\na,b,c,d\n0,1,0,0\n0,0,1,0\n1,1,1,0\n", &["line 1"]),
        ("+----+\n|.#..|\n|..#.|\n|###.|\n+----+\n", &["line 1", "line 5"]),
        ("A\nB\nC\nD\nE\n0100\n0010\n1110\n", &["`A`", "`B`", "`C`", "2 more lines"]),
        ("import numpy\ng = [[0,1,0,0],[0,0,1,0],[1,1,1,0]]\nprint(g)", &["line 1", "line 3"]),
    ] {
        assert_eq!(drawn(&assert_reads("", text, warnings)), GLIDER, "{text}");
    }
    assert_reads("", "!Name\nA title\n.O\nThe end\n", &["line 2", "line 4"]);
    assert_reads("", "!Name\n.O\n##\n", &["line 3"]);
    assert_refuses("", "#Life 1.05\n#P 0 0\n.#.\n", "line 3", &[Remedy::ReadAsText]);
    assert_reads("--from coords", "Cells\n1 2\nTotal 1\n", &["line 1", "line 3"]);
    assert_reads("--skip-lines 2", "1 1 1\n\nTitle\n0 1 0\n", &["line 3"]);
    assert_refuses("--skip-lines 2", "0 1\n1 1\n", "ends at line 2", &[]);
}

#[test]
fn a_damaged_first_or_last_row_is_refused() {
    let skip = Remedy::SkipLines { count: 1 };
    for missing in ["NaN", "nan", "NA", "#N/A", "null", "None", "inf", "?"] {
        let row = [missing; 3].join(",");
        assert_refuses("", &format!("0,1,0\n1,1,1\n{row}\n"), "line 3", &[Remedy::NameAlive]);
        assert_refuses("", &format!("{row}\n0,1,0\n1,1,1\n"), "line 1", &[Remedy::NameAlive, skip]);
        let text = format!("1 2\n3 4\n{missing} {missing}\n");
        assert_refuses("--from coords", &text, "line 3", &[]);
    }
    let board = assert_reads("--alive 1", "1,NaN,0\n0,1,1\n", &["missing values"]);
    assert_eq!(drawn(&board), "#../.##");
    for last in ["q 6", "6 q", "1O 6", "l1,6", "6", "- 6", "1 2 3"] {
        assert_refuses("", &format!("#Life 1.06\n1 2\n{last}\n"), "line 3", &[]);
        assert_refuses("--from coords", &format!("x,y\n1,2\n{last}"), "line 3", &[]);
    }
    assert_refuses("", "#Life 1.06\nq 6\n1 2\n", "line 2", &[Remedy::SkipLines { count: 2 }]);
}

#[test]
fn the_origin_goes_where_the_caller_says() {
    for (flags, text, picture) in [
        ("--from coords --size 3x2 --at 0,0", "0,0\n2,1\n", "#../..#"),
        ("--from coords --size 3x2 --at -1,-1", "1,1\n3,2\n", "#../..#"),
        ("--size 4x2 --at 1,0", "x = 2, y = 2\no$bo!", ".#../..#."),
        ("--size 4x2 --at 0,1", "#CXRLE Pos=2,-1\nx = 1, y = 1\no!", "..#./...."),
        ("--size 4x2 --at 2,0", "O.\n.O\n", "..#./...#"),
        ("--size 3x2 --at 0,0", "1,0\n", "#../..."),
        ("--at 1,0", "1,0\n", ".#"),
        ("--size 3x2 --at 1,-1", "[M2]\n#R B3/S23\n*$\n4 0 0 0 1\n", ".#./..."),
    ] {
        assert_eq!(drawn(&assert_reads(flags, text, &[])), picture, "{flags}: {text}");
    }
    assert_eq!(cells(&assert_reads("--at 5,-7", "bo!", &[])), [(6, -7)]);
    let mut file = Vec::new();
    Universe::from_cells(&[(1, 1)]).unwrap().write(Format::Lgrid, &mut file).unwrap();
    assert_eq!(cells(&Loader::new().at(2, -3).read(&file[..]).unwrap()), [(3, -2)]);

    let place = |x, y| Remedy::PlaceAt { x, y };
    assert_refuses("--from coords --size 10", "0,0\n9,9\n", "centre", &[place(0, 0)]);
    assert_refuses("--from coords --size 10", "1,1\n10,10\n", "centre", &[place(-1, -1)]);
    let enlarge = |width, height| Remedy::EnlargeBoard { width, height };
    assert_refuses("--size 4 --at 3,0", "1,1\n", "cell (3, 0)", &[place(0, 0), enlarge(5, 4)]);
    assert_refuses("--size 4 --at 0,0", "6o!", "6x1", &[enlarge(6, 4)]);
    assert_refuses("--at 9223372036854775807,0", "bo!", "2^62", &[]);
}

proptest! {
    #![proptest_config(seeded(1500))]

    /// Long rows and many rows take paths of their own.
    #[test]
    fn any_board_in_any_dress(
        width in prop_oneof![3..9u64, 60..70u64, 127..131u64],
        height in prop_oneof![8 => 3..9u64, 1 => 1001..1004u64],
        seed in any::<u64>(),
        signs in select(&[["0", "1"], [".", "#"], [".", "1"], ["-", "X"], ["_", "*"], ["□", "■"], ["False", "True"], ["0.0", "255"]][..]),
        separator in select(&["", " ", ",", ", ", "\t", ";", "|"][..]),
        top in 0..4,
        has_labels in any::<bool>(),
    ) {
        prop_assume!(!separator.is_empty() || signs[0].chars().count() == 1);
        let size = lifegrid::Size::new(width, height).unwrap();
        let mut board = Universe::random(size, Default::default(), 0.4, seed).unwrap();
        board.set(0, 1, false).unwrap();
        board.set(1, 1, true).unwrap();
        let has_header = top == 3 && !separator.is_empty();
        let has_labels = has_labels && has_header;
        let line = |label: String, fields: Vec<String>| {
            [has_labels.then_some(label).as_slice(), &fields].concat().join(separator) + "\n"
        };
        let mut text = match top {
            1 => format!("{height} {width}\n"),
            2 => format!("# A soup\n{width}\n{height}\n"),
            _ if has_header => line("id".into(), (0..width).map(|x| format!("c{x}")).collect()),
            _ => String::new(),
        };
        for y in 0..height as i64 {
            let row = (0..width as i64).map(|x| signs[usize::from(board.get(x, y))].into());
            text += &line((y + 1).to_string(), row.collect());
        }
        prop_assert_eq!(drawn(&assert_reads("", &text, &[])), drawn(&board));
    }

    #[test]
    fn any_list_in_any_dress(
        pairs in proptest::collection::vec((select(&[0, -70, 1 << 40, -(1i64 << 61)][..]), -9..70i64, -2..2i64), 0..40),
        separator in select(&[" ", ",", ", ", "\t", ";", "  ", " , "][..]),
    ) {
        let mut expected: Vec<_> = pairs.iter().map(|&(far, x, y)| (far + x, y)).collect();
        let text: String = expected.iter().map(|(x, y)| format!("{x}{separator}{y}\n")).collect();
        expected.sort_by_key(|&(x, y)| (y, x));
        expected.dedup();
        prop_assert_eq!(cells(&assert_reads("", &format!("#Life 1.06\n{text}"), &[])), expected);
    }
}
