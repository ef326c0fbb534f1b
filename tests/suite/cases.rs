//! Files as people really save them: those in tests/cases, and more of each kind.

use lifegrid::{Format, Loader, Remedy, Universe};
use serde_json::{Value, json};

use crate::support::{Sandbox, assert_failure, cells, doubts, in_repository, loader_with, stderr};

fn expected() -> serde_json::Map<String, Value> {
    serde_json::from_slice(&std::fs::read(in_repository("tests/cases/expected.json")).unwrap())
        .unwrap()
}

fn flags(case: &Value) -> Vec<&str> {
    case["flags"].as_array().into_iter().flatten().map(|flag| flag.as_str().unwrap()).collect()
}

#[track_caller]
fn check(sandbox: &Sandbox, name: &str, case: &Value, variant: &str) {
    let generations = &case["generations"];
    let flags = flags(case).join(" ");
    let output =
        sandbox.output(&format!("run {name} -g {generations} {flags} -o result.lgrid --quiet"), "");
    if let Some(mentions) = case["mentions"].as_array() {
        return assert_failure(
            &output,
            1,
            &mentions
                .iter()
                .map(|mention| mention.as_str().unwrap())
                .chain([name])
                .collect::<Vec<_>>(),
        );
    }
    assert!(output.status.success(), "{name}, {variant}: {}", stderr(&output));
    assert_eq!(
        stderr(&output).contains("warning"),
        case["warning"].is_string(),
        "{name}, {variant}: {}",
        stderr(&output)
    );
    assert_result(&sandbox.load("result.lgrid"), case, &format!("{name}, {variant}"));
}

#[track_caller]
fn assert_result(result: &Universe, case: &Value, name: &str) {
    let mut expected: Vec<(i64, i64)> = serde_json::from_value(case["cells"].clone()).unwrap();
    expected.sort_by_key(|&(x, y)| (y, x));
    assert_eq!(cells(result), expected, "{name}");
    let size = result.size().map(|size| [size.width(), size.height()]);
    assert_eq!(json!(size), case["size"], "{name}");
    assert!(case["rule"].as_str().is_none_or(|rule| rule == result.rule().to_string()), "{name}");
}

#[test]
fn each_case_in_every_encoding() {
    let sandbox = Sandbox::new();
    for (name, case) in expected() {
        let bytes = std::fs::read(in_repository("tests/cases").join(&name)).unwrap();
        sandbox.write(&name, &bytes);
        check(&sandbox, &name, &case, "as it is");

        let Some(text) = str::from_utf8(&bytes)
            .ok()
            .filter(|text| !text.starts_with("P5") && !text.contains('\0'))
        else {
            continue;
        };
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let marked = format!("\u{feff}{text}");
        // In these a space is a cell.
        let is_drawn =
            [".cells", "105", "ragged-d", "dblife", "trimmed"].iter().any(|it| name.contains(it));
        let stray = match name.as_str() {
            "ones-and-spaces.txt" | "size-lines-as-rows.txt" => "\n",
            _ if is_drawn => " \t\n",
            _ => " \t\n ",
        };
        for (variant, bytes) in [
            ("CR LF", text.replace('\n', "\r\n").into_bytes()),
            ("CR", text.replace('\n', "\r").into_bytes()),
            ("CR CR LF", text.replace('\n', "\r\r\n").into_bytes()),
            ("stray spaces", text.replace('\n', stray).into_bytes()),
            ("no last line end", text.trim_end().into()),
            ("blank lines at the end", format!("{text}\n\n\x1a").into_bytes()),
            ("byte-order mark", marked.clone().into_bytes()),
            ("UTF-16LE", marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
            ("UTF-16BE", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ] {
            // In these the blank lines at the end are rows.
            let is_trimmed = ["size-then-trimmed.dat", "size-lines-as-rows.txt"].contains(&&*name);
            if is_trimmed && variant.contains("end") {
                continue;
            }
            sandbox.write(&name, bytes);
            check(&sandbox, &name, &case, variant);
        }
        if !text.is_empty() {
            sandbox
                .write(&name, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
            sandbox.refuses(&format!("info {name}"), 1, &[&name, "byte-order mark"]);
        }
    }
}

#[test]
fn each_case_from_the_library() {
    assert_eq!(expected().len(), 97);
    for (name, case) in expected() {
        let path = in_repository("tests/cases").join(&name);
        let loaded = loader_with(&flags(&case)).load(path);
        if let Some(mentions) = case["mentions"].as_array() {
            let error = loaded.expect_err(&name);
            let message = error.to_string();
            let message = message.split_once(&name).unwrap().1;
            for mention in mentions.iter().map(|mention| mention.as_str().unwrap()) {
                let is_offered = |remedy: &Remedy| match remedy {
                    Remedy::ReadAsCoordinates => mention == "--from",
                    Remedy::PlaceAt { x: 0, y: 0 } => mention == "--at",
                    Remedy::NameAlive => mention == "--alive",
                    _ => false,
                };
                let is_offered = error.remedies().iter().any(is_offered);
                assert!(is_offered != message.contains(mention), "{error}");
            }
            continue;
        }
        let mut universe = loaded.unwrap();
        assert_eq!(universe.warnings().len(), usize::from(case["warning"].is_string()), "{name}");
        universe.step(case["generations"].as_u64().unwrap()).unwrap();
        assert_result(&universe, &case, &name);
    }
}

#[test]
fn many_spellings_of_one_shape() {
    let long_comment = format!("#C {}\n3o$o!", "words ".repeat(50_000));
    for text in [
        "X=3,Y=2,RULE=life\n3O$O!",
        "x = 3; y = 2\nrule = b3/s23\n3\no $\n#C between\no!\nFound on a Tuesday.",
        "A title\nx = 3, y = 2, rule = B3/S23 3o$o!",
        "x = 1, y = 1\nAAA$A..!",
        &long_comment,
        "OOO\nO..\n",
        "My pattern\n\nO O O ! top\no . .\n\nThe end",
        "#Life 1.06\n#D words\n0\t0\n+1 0\n(2, 0)\n0.0 1e0\nDone",
        "#Life 1.05\n#R 23/3\n#P 0 0\n***\n*\n",
        "[M2]\n#R B3/S23\n1 1 1 1 0\n1 1 0 0 0\n2 1 2 0 0\n3 0 0 0 3\n",
        "[[true,TRUE,1.0],[255,-0.0,false],]",
        "// saved\n[[1. 1. 1.]\n [1. 0. 0.]]",
        "P1\n# c\n3 2\n111100",
        "P2 3 2 65535 1 9 65535 300 0 0\n",
        "a,b,c\n1,1,1\n\n1,0,0\n",
        "sep=;\n\"1,0\";\"1,0\";\"1,0\"\n1;0;0\n",
        ",0,1,2\n0,True,True,True\n1,True,False,False\n",
        "name,a,b,c\nr1,1,1,1,\nr2,1,0,0,\n",
        ",,,\n,1,1,1\n,1,0,0\n",
        "# savetxt\n1.0e+00 1.0e+00 1.0e+00\n1.0e+00 0.0e+00 0.0e+00 # last\n",
        "| a | b | c |\n|---|---|---|\n| 1 | 1 | 1 |\n| 1 | 0 | 0 |\n",
        "255\t255\t255\n255\t0\t0\nTotal of the above\n",
        "XXX\nX--\n",
        "! a note\n###\n#..\n",
        "Board\n---\n###\n#..\n",
        "id,a,b,c\n7,1,1,1\n8,1,0,0\n",
        "#Life 1.05\n#P 0 0\nOOO\nO..\n",
        "# # #\n# . .\n",
        "■■■\n■□□\n",
    ] {
        let universe = Loader::new()
            .read(text.as_bytes())
            .unwrap_or_else(|error| panic!("{text:.80}: {error}"));
        let corner = universe.bounding_box().unwrap_or_default();
        let shape: Vec<_> =
            cells(&universe).into_iter().map(|(x, y)| (x - corner.x, y - corner.y)).collect();
        assert_eq!(shape, [(0, 0), (1, 0), (2, 0), (0, 1)], "{text:.80}");
        assert!(universe.size().is_none_or(|size| size.to_string() == "3x2"), "{text:.80}");
    }
    let swapped = Loader::new().format(Format::Coords).read(&b"row;col\n5;-7\n"[..]).unwrap();
    assert_eq!(cells(&swapped), [(-7, 5)]);
}

#[test]
fn what_is_doubtful_is_refused_with_its_cause() {
    let sandbox = Sandbox::new();
    let bomb: String =
        (5..=60).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 3)).collect();
    let bomb = format!("[M2]\n#R B3/S23:T1000,1000\n*$\n4 1 1 1 1\n{bomb}");
    for (bytes, cause) in [
        (&b"x,y\n0,1\n1,1\n"[..], "--from coords"),
        (b"0 5\n5 0\n", "--from coords"),
        (b"3,4,1\n5,6,1\n", "--alive"),
        (b"[[0,1],[1,2],[2,0]]", "--from coords"),
        (b"1,,1\n1,0,1\n", "column 2 is empty"),
        (b"1,0,1\n1,0\n", "row 2 has 2 cells where row 1 has 3"),
        (b"1,0,z\n1,0,1\n", "`z` in column 3"),
        (b"#DIV/0!,0,1\n1,0,1\n", "`#DIV/0!` in column 1"),
        (b"1,0,1\nwords\n1,0,1\n", "line 2"),
        (b"!Name: g\n.O.\n..O\n000\n", "line 4"),
        (b"###\nmy board\n###\n.#.\n", "among the rows"),
        (b"#N Glider x = 3, y = 3 bo$2bo$3o!", "only comments"),
        (b"O O\n  O\n", "dead cell"),
        (b"..O\n.?O\n", "line 2, column 2"),
        (b"[[[[1]]]]", "line 1, column 4"),
        (b"[[1],[0]", "end of the file"),
        (b"[]", "no cells"),
        (b"x = 2, y = 1, rule = LifeHistory\nAF!", "boundary"),
        (b"x = 2, y = 1, rule = 345/2/4\nAD!", "only 0 to 3"),
        (b"x = 2, y = 1\nAC!", "the rule has two states"),
        (b"x = 1, y = 1\n99999999999999999999o!", "2^63"),
        (b"x = 1, y = 1\n999999999999999999o!", "--memory"),
        (b"#CXRLE Pos=9223372036854775807,0\nx = 1, y = 1\no!", "2^62"),
        (b"#Life 1.06\n0 0\n1 2 3\n", "line 3"),
        (b"[M2]\n*$\n4 1 2 0 0\n", "node 2 is not defined"),
        (b"[M2]\n*$\n4 1 0 0 0\n4 0 1 0 0\n", "cut short"),
        (bomb.as_bytes(), "does not fit"),
        (b"P4\n16 2\nabc", "cut short"),
        (b"P5 1 1 255\nab", "more data"),
        (b"PK\x03\x04", "zip"),
        (b"\x1f\x8b\x08\0\0\0\0\0\0\x03", "cannot read"),
        (b"Dear reader,", "--from"),
    ] {
        let text = String::from_utf8_lossy(bytes);
        assert_failure(&sandbox.output("info -", bytes), 1, &[cause]);
        // The library gives the same cause, and leaves any flag to the command.
        let error = Loader::new().read(bytes).expect_err(&text);
        let message = error.to_string();
        let explained = if cause.starts_with("--") {
            !error.remedies().is_empty()
        } else {
            message.contains(cause)
        };
        assert!(explained && !message.contains("--"), "{text:.60}: {message}");
    }
}

#[test]
fn what_is_unusual_is_read_with_a_warning() {
    for (text, doubt) in [
        ("[[0,1,1],[1,2,0]]", "several values"),
        ("1,1,1\n,,\n1,0,1\n", "left out"),
        ("o!\nx = 1, y = 1\no!", "first"),
    ] {
        let universe = Loader::new().read(text.as_bytes()).unwrap();
        assert!(matches!(&doubts(&universe)[..], [warning] if warning.contains(doubt)), "{text}");
    }
}
