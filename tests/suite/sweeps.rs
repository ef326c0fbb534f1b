//! `lifegrid sweep` against `random` and `run`.

use rustix::process::Signal;

use crate::support::{Sandbox, assert_killed, signal, stderr, wait_until};

/// The rows that `random` and `run` give for one board.
fn expected(
    sandbox: &Sandbox,
    board: &str,
    flags: &str,
    (rule, density, seed): (&str, &str, u64),
) -> String {
    sandbox.run(&format!(
        "random {board} --rule {rule} --density {density} --seed {seed} -o soup.lgrid"
    ));
    let result = sandbox.json(&format!("run soup.lgrid {flags} --stats stats.csv"));
    let stats = sandbox.text("stats.csv");
    let rows: Vec<_> = stats.lines().skip(1).collect();
    let first = if flags.contains("--every") { 0 } else { rows.len() - 1 };
    let row = |index: usize| {
        let period = result["period"].as_u64().filter(|_| index + 1 == rows.len());
        let period = period.map(|period| period.to_string()).unwrap_or_default();
        let period = if flags.contains("stable") { format!(",{period}") } else { String::new() };
        format!("{rule},{density},{seed},{}{period}\n", rows[index])
    };
    (first..rows.len()).map(row).collect()
}

#[test]
fn each_row_is_what_random_and_run_give() {
    let sandbox = Sandbox::new();
    for (board, flags) in [
        ("--size 25x20", "-g 30"),
        ("--size 9 --topology torus", "-g 0"),
        ("--topology K12*,10", "-g 20 --every 7"),
        ("--size 200x130 --topology torus", "-g 20 --every 10"),
        ("--size 16", "-g 60 --stop-when-stable"),
        ("--size 12 --topology torus", "-g 500 --every 25 --stop-when-stable"),
        ("--size 10 --topology unbounded", "-g 50"),
        ("--size 300 --memory 16K", "-g 5 --every 2"),
    ] {
        let period = if flags.contains("stable") { ",period" } else { "" };
        let mut rows = format!("rule,density,seed,generation,population{period}\n");
        for rule in ["B3/S23", "B36/S23"] {
            for density in ["0.35", "0"] {
                for seed in [7, 1, 2] {
                    rows += &expected(&sandbox, board, flags, (rule, density, seed));
                }
            }
        }
        let line = format!(
            "sweep {board} {flags} --rule Life --rule HighLife --density 0.35,0 --seeds 7,1..2"
        );
        assert_eq!(sandbox.run(&format!("{line} -o - --threads 1")), rows, "{line}");
        sandbox.run(&format!("{line} -o sweep.csv --threads 3"));
        assert_eq!(sandbox.text("sweep.csv"), rows, "{line}");
    }
}

#[test]
fn many_boards_and_many_rows_keep_their_order() {
    let sandbox = Sandbox::new();
    let rows = sandbox.run("sweep --size 8 --seeds 1..9000 -g 3 -o -");
    let seeds =
        rows.lines().skip(1).map(|row| row.split(',').nth(2).unwrap().parse::<u64>().unwrap());
    assert!(seeds.eq(1..=9000));
    assert!(rows.ends_with(&expected(&sandbox, "--size 8", "-g 3", ("B3/S23", "0.5", 9000))));

    let flags = "-g 300000 --every 1";
    let long = sandbox.run(&format!("sweep --size 8 --seeds 4..5 {flags} -o -"));
    let each = [4, 5].map(|seed| expected(&sandbox, "--size 8", flags, ("B3/S23", "0.5", seed)));
    assert!(long.split_once('\n').unwrap().1 == each.concat());
}

#[test]
fn rows_can_be_read_while_an_endless_sweep_goes_on_and_stay_after_it() {
    let sandbox = Sandbox::new();
    let child = sandbox.spawn("sweep --size 200 --seeds 0..18446744073709551615 -g 99 -o s.csv");
    wait_until("there are rows", || {
        std::fs::read(sandbox.path("s.csv")).is_ok_and(|rows| rows.len() > 200)
    });
    signal(&child, Signal::INT);
    assert_killed(&child.wait_with_output().unwrap(), Signal::INT, &["rows"]);
    assert!(sandbox.text("s.csv").contains("\nB3/S23,0.5,0,99,"));
    assert_eq!(sandbox.files(), ["s.csv"]);
}

#[test]
fn what_cannot_work_is_refused_before_the_file_is_replaced() {
    let sandbox = Sandbox::new();
    sandbox.write("s.csv", "old");
    for (flags, status, mention) in [
        ("", 2, "--size"),
        ("--size 8 --seeds 5..1", 2, "before it starts"),
        ("--size 8 --density 0.5,2", 2, "from 0 to 1"),
        ("--size 8x9 --topology sphere", 2, "square"),
        ("--size 8 --topology unbounded --rule Life --rule B0/S", 1, "B0"),
    ] {
        sandbox.refuses(&format!("sweep {flags} -g 1 -o s.csv"), status, &[mention]);
    }
    sandbox.refuses("sweep --size 8 -g 1 -o s.csv.gz", 2, &["compressed"]);
    assert_eq!((sandbox.files(), sandbox.text("s.csv")), (vec!["s.csv".into()], "old".into()));
}

#[test]
fn a_size_wins_over_that_of_the_topology() {
    let sandbox = Sandbox::new();
    let warning = stderr(&sandbox.output("sweep --size 8 --topology T9,9 -g 3 -o s.csv", ""));
    assert!(warning.contains("makes it the 8x8 torus"), "{warning}");
    sandbox.run("sweep --topology T8,8 -g 3 -o t.csv");
    assert_eq!(sandbox.text("s.csv"), sandbox.text("t.csv"));
}

#[test]
fn every_engine_gives_the_same_rows() {
    let sandbox = Sandbox::new();
    for topology in ["torus", "unbounded"] {
        let sweep =
            format!("sweep --size 20 --topology {topology} --seeds 1..9 -g 40 --every 7 -o - -q");
        let expected = sandbox.run(&sweep);
        for engine in ["stripes", "tiles", "hashlife", "reference"] {
            let output = sandbox.output(&format!("{sweep} --engine {engine}"), "");
            assert_eq!(String::from_utf8_lossy(&output.stdout), expected);
            assert_eq!(!output.stderr.is_empty(), (topology, engine) == ("torus", "hashlife"));
        }
    }
}

#[test]
fn a_file_of_rules_gives_what_each_rule_does_alone() {
    let sandbox = Sandbox::new();
    let life_like = (0..300).map(|n| format!("B{}{}/S{}{}", n % 4, 4 + n % 5, n % 3, 3 + n / 50));
    let rules: Vec<_> = life_like.chain(["B2-a/S12", "StarWars", "Life"].map(Into::into)).collect();
    sandbox.write("rules.txt", rules.join("\n"));
    for flags in ["--size 20", "--size 9x5 --stop-when-stable", "--size 140 --topology torus"] {
        let sweep = format!("sweep {flags} --seeds 1..2 -g 12 -o -");
        let table = sandbox.run(&format!("{sweep} --rules rules.txt"));
        let rows: Vec<_> = table.lines().skip(1).collect();
        assert_eq!(rows.len(), 2 * rules.len());
        for index in [0, 77, 255, 256, 299, 300, 301, 302] {
            let alone = sandbox.run(&format!("{sweep} --rule {}", rules[index]));
            assert!(alone.lines().skip(1).eq(rows[2 * index..][..2].iter().copied()), "{flags}");
        }
    }
}

#[test]
fn a_file_of_rules_is_read_as_people_save_it() {
    let sandbox = Sandbox::new();
    let sweep = "sweep --size 30 -g 3 -o -";
    let expected = sandbox.run(&format!("{sweep} --rule HighLife --rule Bugs"));
    let clean = "B36/S23\nR5,C0,M1,S34..58,B34..45,NM\n";
    let wide = "\u{feff}".encode_utf16().chain(clean.encode_utf16()).flat_map(u16::to_le_bytes);
    for text in [
        clean.as_bytes(),
        &wide.collect::<Vec<_>>(),
        b"\xEF\xBB\xBFrule,\r\n b36s23 ,\r\n\r\n\"R5,C0,M1,S34..58,B34..45,NM\",\r\n",
        b"# caf\xE9\rHighLife # with a replicator\rBugs#of Kellie Evans",
    ] {
        assert_eq!(sandbox.pipe(&format!("{sweep} --rules -"), text), expected);
    }
    assert_eq!(sandbox.pipe(&format!("{sweep} --rules - --rule HighLife"), "Bugs"), expected);

    for (text, cause) in [
        ("Life\r\n\r\nB9/S\r\n", "line 3"),
        ("# none\n", "no rules"),
        ("B3/S23,B2/S", "each a line"),
        ("B3/S23:T9,9", "--topology"),
    ] {
        sandbox.write("rules.txt", text);
        sandbox.refuses(&format!("{sweep} --rules rules.txt"), 1, &["rules.txt", cause]);
    }
    sandbox.refuses("sweep --size 9 -g 1 --rules rules.txt -o rules.txt", 2, &["would be lost"]);
    sandbox.refuses(&format!("{sweep} --rules none.txt"), 1, &["none.txt"]);
}

#[test]
fn sizes_are_a_list_and_densities_a_range() {
    let sandbox = Sandbox::new();
    let sweep = "sweep --rule Life --rule Seeds -g 5 -o -";
    let mut expected = "width,height,rule,density,seed,generation,population\n".to_string();
    for (size, columns) in [("8", "8,8"), ("20x9", "20,9")] {
        let table = sandbox.run(&format!("{sweep} --size {size} --density 0.1,0.2,0.3,0.85,0.9,1"));
        expected.extend(table.lines().skip(1).map(|row| format!("{columns},{row}\n")));
    }
    let flags = "--size 8,20x9 --density 0.1..0.3,0.85..0.93:0.05,1";
    assert_eq!(sandbox.run(&format!("{sweep} {flags}")), expected);
    let rows = |densities| sandbox.run(&format!("{sweep} --size 8 --density {densities}"));
    assert_eq!(rows("1e-3..3e-3"), rows("0.001,0.002,0.003"));
    for range in ["0.3..0.1", "0..2", "0..1:0", "0..1:1e-8", "0..1:x"] {
        sandbox.refuses(&format!("{sweep} --size 8 --density {range}"), 2, &["--density"]);
    }
    sandbox.refuses(&format!("{sweep} --size 8,9x8 --topology sphere"), 2, &["square"]);
    sandbox.refuses(
        &format!("{sweep} --size 8 --topology unbounded --noise 0.1"),
        1,
        &["--topology"],
    );
}
