//! The `candy` and `bulbs` commands.

use serde_json::json;

use crate::support::{Sandbox, assert_failure};

#[test]
fn candy_reads_scores_however_they_come() {
    let sandbox = Sandbox::new();
    let expected = "The first player wins by 222: first 234, second 12, margin 222.\n";
    sandbox.write("scores.txt", "\u{feff}# today\r\n1\r\n5.0\r\n+233\r\n7\r\n");
    for line in [
        "candy 1 5 233 7",
        "candy [1,5, 233,7] --method linear",
        "candy --file scores.txt",
        "candy",
    ] {
        assert_eq!(sandbox.pipe(line, "(1, 5, 233, 7)"), expected);
    }
    assert_eq!(
        sandbox.json("candy"),
        json!({"winner": "tie", "margin": 0, "first": 0, "second": 0})
    );
    for line in ["candy -1 -9 -1", "candy -1,-9,-1", "candy -1, -9, -1"] {
        assert_eq!(
            sandbox.json(line),
            json!({"winner": "second", "margin": -9, "first": -10, "second": -1})
        );
    }
}

#[test]
fn candy_prints_moves_and_totals_past_64_bits() {
    let sandbox = Sandbox::new();
    let moves = "1. first takes 1 from the left\n2. second takes 9 from the left\n3. first takes 1 from the left\n";
    assert_eq!(
        sandbox.run("candy 1 9 1 --moves"),
        format!("The second player wins by 7: first 2, second 9, margin -7.\n{moves}")
    );
    assert_eq!(
        sandbox.json("candy 1 2 --moves")["moves"][0],
        json!({"player": "first", "end": "right", "score": 2})
    );
    assert!(
        sandbox
            .run(&format!("candy {0} {0} {0} --json", i64::MAX))
            .contains(r#""first":18446744073709551614"#)
    );
}

#[test]
fn a_bad_score_is_named_with_its_place() {
    let sandbox = Sandbox::new();
    assert_failure(
        &sandbox.output("candy", "1 2\n3 4x"),
        1,
        &["score 4", "`4x`", "line 2, column 3"],
    );
    sandbox.refuses("candy 1 2.5", 1, &["score 2", "`2.5`"]);
    sandbox.refuses("candy 9223372036854775808", 1, &["score 1"]);
}

#[test]
fn bulbs_counts_and_lists() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.json("bulbs 1e18 2^63"), json!({"count": 8}));
    assert_eq!(
        sandbox.run("bulbs 7 1 --list"),
        "4\n000000...  all\n101010...  even\n010101...  odd\n011011...  3k+1\n"
    );
    assert_eq!(sandbox.run("bulbs 1 2 --list"), "2\n1  any one button 2 times\n0  all, even\n");
    sandbox.refuses("bulbs 0 1", 1, &["at least 1 bulb"]);
}
