//! `--like`, which writes a table as another file is written.

use crate::support::{Sandbox, assert_success, stderr};

/// A glider on a board of 4 rows and 5 columns, in several styles.
const MODELS: [&str; 14] = [
    "0 1 0 0 0 \n0 0 1 0 0 \n1 1 1 0 0 \n0 0 0 0 0 \n",
    "0 1 0 0 0\r\n0 0 1 0 0\r\n1 1 1 0 0\r\n0 0 0 0 0",
    "\u{FEFF}0;1;0;0;0\r\n0;0;1;0;0\r\n1;1;1;0;0\r\n0;0;0;0;0\r\n",
    "4 5\n01000\n00100\n11100\n00000\n",
    "5\n4\n.*...\n..*..\n***..\n.....\n\n",
    "5 4 5\n-\tX\t-\t-\t-\n-\t-\tX\t-\t-\nX\tX\tX\t-\t-\n-\t-\t-\t-\t-\n",
    "!Name: Glider\n.O...\n..O..\nOOO..\n.....\n",
    "4 5\n *   \n  *  \n***  \n     \n",
    "|.#...|\n|..#..|\n|###..|\n|.....|\n",
    "□■□□□\n□□■□□\n■■■□□\n□□□□□\n",
    "[[0 1 0 0 0]\n [0 0 1 0 0]\n [1 1 1 0 0]\n [0 0 0 0 0]]\n",
    "[[0, 1, 0, 0, 0], [0, 0, 1, 0, 0], [1, 1, 1, 0, 0], [0, 0, 0, 0, 0]]",
    "0.0,1.0,0.0,0.0,0.0\n0.0,0.0,1.0,0.0,0.0\n1.0,1.0,1.0,0.0,0.0\n0.0,0.0,0.0,0.0,0.0\n",
    "no, yes, no, no, no\nno, no, yes, no, no\nyes, yes, yes, no, no\nno, no, no, no, no\n",
];

#[test]
fn the_same_cells_get_the_same_bytes() {
    let sandbox = Sandbox::new();
    sandbox.write("glider.txt", "01000\n00100\n11100\n00000\n");
    for model in MODELS {
        sandbox.write("model", model);
        let output = sandbox.output("convert glider.txt - --like model", "");
        assert_eq!((&*stderr(&output), &*String::from_utf8_lossy(&output.stdout)), ("", model));
    }
}

#[test]
fn a_model_may_have_more_states() {
    let sandbox = Sandbox::new();
    sandbox.write("states.rle", "x = 4, y = 2, rule = 345/2/4:P4,2\n.AB$C.AB!");
    for model in ["0 1 2 0 \r\n3 0 1 2 \r\n", "2 4\n0120\n3012\n", "[[0, 1, 2, 0], [3, 0, 1, 2]]"] {
        sandbox.write("model", model);
        assert_eq!(sandbox.run("convert states.rle - --like model"), model);
    }
}

#[test]
fn the_numbers_above_the_rows_are_those_of_the_new_board() {
    let sandbox = Sandbox::new();
    let like = |model: &str, board: &str| {
        sandbox.write("model.txt", model);
        sandbox.output("convert - - --like model.txt", board)
    };
    let wide = "0,1,1\n0,0,0\n";
    for (model, board, expected) in [
        (MODELS[3], wide, "2 3\n011\n000\n"),
        (MODELS[4], wide, "3\n2\n.**\n...\n\n"),
        ("3 3\n.#.\n..#\n###\n", wide, "2 3\n.##\n...\n"),
        ("3\n.#.\n..#\n###\n", "0,1\n1,1\n", "2\n.#\n##\n"),
        ("3 2 4\n##.\n.##\n", wide, "3 2 2\n.##\n...\n"),
        ("# cols=3 rows=2\n1 1 0\n0 1 1\n", "0,1\n1,1\n1,1\n", "# cols=2 rows=3\n0 1\n1 1\n1 1\n"),
        ("0 0 0\n0 0 0\n0 0 0\n", wide, "0 1 1\n0 0 0\n"),
    ] {
        let output = like(model, board);
        assert_eq!((&*stderr(&output), &*String::from_utf8_lossy(&output.stdout)), ("", expected));
    }
    let output = like("3 2 100\n##.\n.##\n", wide);
    assert!(stderr(&output).contains("`100` above its rows is copied"), "{}", stderr(&output));
    let output = like("# generation 3\n3 3\n0 1 0\n0 0 1\n1 1 1\n", wide);
    assert_eq!(output.stdout, b"# generation 3\n2 3\n0 1 1\n0 0 0\n");
    assert!(stderr(&like("3\n.#.\n..#\n###\n", wide)).contains("one side for a square"));
}

#[test]
fn every_command_that_writes_takes_it() {
    let sandbox = Sandbox::new();
    sandbox.write("in.dat", "a b a\na b a\na b a\n");
    let line = "run in.dat --alive b -g 1 --like in.dat -o out -o out.rle --snapshots {}.csv";
    assert_success(&sandbox.output(line, ""));
    assert_eq!(sandbox.text("out"), "a a a\nb b b\na a a\n");
    sandbox.assert_same("0.csv", "in.dat");
    assert_eq!(sandbox.load("out.rle").population(), 3);

    sandbox.write("model.txt", "- +\n+ -\n");
    assert_eq!(sandbox.run("random --size 2x1 --density 1 --like model.txt -o -"), "+ +\n");
    let output = sandbox.output("diff in.dat out --alive b --like model.txt -o - -q", "");
    assert_eq!(output.stdout, b"- + -\n+ - +\n- + -\n");
}

#[test]
fn a_style_that_cannot_be_copied_is_refused_before_the_work() {
    let sandbox = Sandbox::new();
    sandbox.copy("data/glider.rle");
    let line = "run glider.rle -g 1e18 --like model -o out.txt";
    sandbox.refuses(line, 1, &["model", "cannot open"]);
    for (model, cause) in [
        ("x = 1, y = 1\no!", "is rle, and no table"),
        ("id,a,b\nr1,0,1\nr2,1,1\n", "cannot be copied"),
        (".#\n..#\n###\n", "cannot be copied"),
        ("...\n...\n", "both signs"),
        ("a,b,c\n0,1,0\n1,1,1\n", "no labels"),
        ("0,1,2,3\n0,1,0,0\n1,1,1,0\n", "no labels"),
        ("[[0,1,0]]\n", "two rows and two columns"),
    ] {
        sandbox.write("model", model);
        sandbox.refuses(line, 1, &["model", cause]);
    }
    sandbox.write("model", MODELS[0]);
    sandbox.refuses("convert glider.rle out.png --like model", 2, &["--like is for tables"]);
    assert_eq!(sandbox.files(), ["glider.rle", "model"]);
}

#[test]
fn a_large_model_is_read_within_the_budget() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 800 -o model.csv");
    sandbox.run("run model.csv -g 0 -o copy --like model.csv --threads 2");
    sandbox.assert_same("copy", "model.csv");
    sandbox.refuses("convert copy - --like model.csv --memory 1M", 1, &["model.csv", "512 KiB"]);
}
