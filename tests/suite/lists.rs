//! Lists of live cells: with further columns, as objects, empty, and counted from a corner.

use lifegrid::{Format, Loader, Remedy, Universe};

use crate::reading::{assert_reads, assert_refuses, read};
use crate::support::{Sandbox, cells, drawn, stderr};

const TWO: [(i64, i64); 2] = [(3, -1), (2, 1)];

#[test]
fn further_columns_are_found_by_their_names() {
    for text in [
        "x,y,note\n2,1,ship\n3,-1,\"a, b\"\n",
        "x;y;note\n2;1\n3;-1;boat\n",
        "id,y,x\n0,1,2\n1,-1,3\n",
        "Row\tCol\tAge\n1\t2\t0\n-1\t3\t7\n",
        "# x y z\n2 1 0\n3 -1 0\n",
        "x,y,alive\n2,1,1\n5,5,0\n3,-1,True\n",
        "generation,x,y,color\n7,2,1,#ff0000\n7,3,-1,#00ff00\n",
        "2 1 ship\n3 -1 boat\n",
    ] {
        assert_eq!(cells(&assert_reads("--from coords", text, &[])), TWO, "{text}");
    }
    let titled = assert_reads("--from coords", "Cells as x and y\n2 1\n3 -1\n", &["line 1"]);
    assert_eq!(cells(&titled), TWO);
    for (text, cause) in [
        ("t,x,y\n0,2,1\n1,3,1\n", "line 3: `1` under `t` is a second generation"),
        ("x,y,v\n2,1,1\n3,1,0\n", "`v` has only two states"),
        ("x,y,state\n2,1,maybe\n", "`maybe` under `state`"),
        ("x,y,note\n2,1,a\n3,q,b\n", "line 3"),
        ("x,y,note\nNaN,1,a\n3,1,b\n", "line 2"),
        ("x,y,note\n#DIV/0!,1,a\n3,1,b\n", "line 2"),
        ("note,x,y\na,2,1\nb,n/a,1\n", "line 3"),
        ("x,y,note\n2,1,a\n3,1,4,5\n", "line 3"),
    ] {
        assert_refuses("--from coords", text, cause, &[]);
    }
    for text in ["x,y,note\n3,4,ship\n", "x,y,alive\n0,1,1\n1,1,0\n"] {
        let remedies = [Remedy::ReadAsCoordinates, Remedy::ReadAsCsv];
        assert_refuses("", text, "named as coordinates", &remedies);
    }
}

#[test]
fn cells_as_objects_need_no_flag() {
    for text in [
        r#"[{"x": 2, "y": 1}, {"y": -1, "x": 3}]"#,
        r#"{"name": "two", "live": [{"row": 1, "col": 2, "age": 4}, {"row": -1, "col": 3}]}"#,
        r#"[{"x":2,"y":1,"alive":true},{"x":0,"y":0,"alive":false},{"x":3,"y":-1,"alive":1}]"#,
        "{\"x\": 2, \"y\": 1}\n{\"x\": 3, \"y\": -1}\n",
        "const cells = [{x: 2, y: 1}, {x: 3, y: -1},];",
    ] {
        for flags in ["", "--from json", "--from coords"] {
            let pattern = assert_reads(flags, text, &[]);
            assert_eq!((cells(&pattern), pattern.size()), (TWO.into(), None), "{text}");
        }
    }
    assert_refuses("", r#"[{"x": 1, "y": 2}, {"x": 1}]"#, "lacks its x or its y", &[]);
    assert_refuses("", r#"[{"x": 1.5, "y": 2}]"#, "`1.5` under `x`", &[]);
    assert_refuses("", r#"[{"x": 1, "y": 2}, {"x": 1, "y": 3}"#, "end of the file", &[]);
    let marked = r#"{"grid": [[0,1,1]], "marks": [{"x": 1, "y": 2}]}"#;
    assert_eq!(drawn(&assert_reads("", marked, &["`marks`"])), ".##");
}

#[test]
fn small_pairs_are_a_grid_only_if_something_says_so() {
    let remedies = [Remedy::ReadAsCoordinates, Remedy::ReadAsCsv];
    for text in [r#"{"cells": [[0,1],[1,1]]}"#, "live = [[0,1],[1,1]]", "{(0, 1), (1, 1)}"] {
        assert_refuses("", text, "may be coordinates", &remedies);
        assert_eq!(cells(&assert_reads("--from coords", text, &[])), [(0, 1), (1, 1)]);
        assert_eq!(drawn(&assert_reads("--from csv", text, &[])), ".#/##");
    }
    for text in [
        "[[0,1],[1,1]]",
        r#"{"board": [[0,1],[1,1]]}"#,
        r#"{"width": 2, "height": 2, "cells": [[0,1],[1,1]]}"#,
    ] {
        assert_eq!(drawn(&assert_reads("", text, &[])), ".#/##");
    }
    assert_eq!(drawn(&assert_reads("", r#"{"cells": [[0,1],[0,1]]}"#, &[])), ".#/.#");
}

#[test]
fn a_list_with_no_cell_is_refused_unless_it_is_only_a_heading() {
    for text in [
        "set 1 0\nrun\n",
        "x,y\nnone\n",
        "# 1 2\n",
        "#Life 1.05\n#P 0 0\n###\n",
        "x = 3, y = 3\nbo$bo$bo!",
        "<html><body>Not found</body></html>",
    ] {
        assert_refuses("--from coords", text, "none of its lines is a cell", &[]);
    }
    assert_refuses("--from coords", "P1\n2 2\n1 0\n0 1\n", "is pbm, and not coords", &[]);
    assert_refuses("--from cells", "x = 3, y = 3\nbo$2bo$3o!", "no rows", &[]);
    for format in [Format::Coords, Format::Life] {
        let mut file = Vec::new();
        Universe::unbounded().write(format, &mut file).unwrap();
        let empty = Loader::new().format(format).read(&file[..]).unwrap();
        assert_eq!((empty.population(), empty.warnings()), (0, &[][..]));
    }
    for text in ["0\n", "[]", "x,y,note\n", "x,y,alive\n1,1,0\n"] {
        assert_eq!(assert_reads("--from coords", text, &[]).population(), 0, "{text}");
    }
}

#[test]
fn a_list_that_may_count_from_the_corner_gets_a_warning() {
    for text in ["0,0\n2,1\n", "x,y\n0,0\n2,1\n", "[[0,0],[2,1]]", "2\n0 0\n2 1\n"] {
        let centred = read("--from coords --size 8x6", text).unwrap();
        assert_eq!(centred.warnings()[0].remedies(), [Remedy::CountFromCorner], "{text}");
        assert_eq!(cells(&centred), [(4, 3), (6, 4)]);
        let placed = assert_reads("--from coords --size 8x6 --at 0,0", text, &[]);
        assert_eq!(cells(&placed), [(0, 0), (2, 1)]);
    }
    for text in ["0,0\n-2,1\n", "#Life 1.06\n0 0\n2 1\n"] {
        assert_eq!(assert_reads("--from coords --size 8x6", text, &[]).population(), 2);
    }
    let output = Sandbox::new().output("info - --from coords --size 8x6 -q", "1,1\n");
    assert!(stderr(&output).contains("use --at 0,0"), "{}", stderr(&output));
}
