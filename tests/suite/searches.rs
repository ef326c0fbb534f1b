//! The census of apgsearch's soups.

use std::collections::BTreeMap;
use std::fs;

use lifegrid::{Backend, Census, Output, Search, SearchReport, Simulation, Symmetry, rayon};
use rustix::process::Signal;

use crate::census::spelt;
use crate::support::{Sandbox, assert_killed, in_repository, signal, stderr, wait_until};

/// A line for each soup that leaves anything, as in `tests/census`.
fn lines(search: &Search) -> Vec<String> {
    let sandbox = Sandbox::new();
    search.execute(Some(Output::create(sandbox.path("rows")).unwrap()), |_| {}).unwrap();
    let text = sandbox.text("rows");
    let rows: Vec<Vec<_>> = text.lines().skip(1).map(|row| row.split(',').collect()).collect();
    let line = |rows: &[Vec<&str>]| {
        rows.iter().fold(rows[0][0].to_owned(), |line, row| format!("{line} {}={}", row[1], row[2]))
    };
    rows.chunk_by(|a, b| a[0] == b[0]).map(line).collect()
}

fn assert_agrees(search: Search, expected: &[&str]) {
    let expected: Vec<_> =
        expected.iter().map(|it| it.trim()).filter(|it| it.contains('=')).collect();
    assert_eq!(lines(&search.seed("example")), expected);
}

fn report(search: Search) -> SearchReport {
    search.execute(None, |_| {}).unwrap()
}

#[test]
fn each_soup_leaves_what_it_does_in_apgluxe() {
    let read = |name: &str| {
        fs::read_to_string(in_repository(&format!("tests/census/{name}.txt"))).unwrap()
    };
    for (name, rule) in [("C1", "Life"), ("highlife", "HighLife")] {
        let text = read(name);
        let expected: Vec<_> = text.lines().collect();
        for backend in Backend::available() {
            let search = Search::new(expected.len() as u64).rule(rule.parse().unwrap());
            assert_agrees(search.backend(backend), &expected);
        }
    }
    let text = read("symmetric");
    let mut symmetries: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (symmetry, line) in text.lines().filter_map(|line| line.split_once(' ')) {
        symmetries.entry(symmetry).or_default().push(line);
    }
    assert_eq!(symmetries.len(), 15);
    for (symmetry, expected) in symmetries {
        assert_agrees(
            Search::new(expected.len() as u64).symmetry(symmetry.parse().unwrap()),
            &expected,
        );
    }
}

#[test]
fn gliders_that_will_collide_are_not_counted() {
    let symmetry: Symmetry = "D2_+1".parse().unwrap();
    let found = report(Search::new(1).first(48).seed("example").symmetry(symmetry));
    assert_eq!((found.census.count("xq4_153"), found.longest_lived[0].1), (4, 1272));
    let mut soup =
        Simulation::new(symmetry.soup("example48").unwrap()).engine(lifegrid::Engine::Reference);
    let populations = [1200, 100].map(|more| soup.step(more).map(|()| soup.population()).unwrap());
    assert_eq!(populations, [398, 396]);
}

#[test]
fn a_search_agrees_with_its_soups_one_by_one_under_any_rule() {
    for (rule, symmetry) in [
        ("B3/S23", "C1"),
        ("B3/S23", "D4_+2"),
        ("B3678/S34678", "C1"),
        ("B368/S245", "C2_4"),
        ("B2/S34H", "C1"),
        ("B2n3/S23-q", "D2_x"),
        ("B3/S12V", "C1"),
    ] {
        let symmetry: Symmetry = symmetry.parse().unwrap();
        let mut expected = Census::default();
        let mut lives = Vec::new();
        for name in (0..25).map(|number| format!("s{number}")) {
            let mut soup = symmetry.soup(&name).unwrap();
            soup.set_rule(rule.parse().unwrap());
            let soup = Simulation::new(soup);
            expected.add(soup.census(100_000).unwrap()).unwrap();
            lives.push((name, soup.lifespan(100_000).unwrap().generation().unwrap()));
        }
        lives.sort_by_key(|&(_, lifespan)| !lifespan);
        let found =
            report(Search::new(25).seed("s").symmetry(symmetry).rule(rule.parse().unwrap()));
        assert_eq!(spelt(&found.census), spelt(&expected), "{rule}");
        assert_eq!(found.longest_lived, lives[..3], "{rule}");
    }
}

#[test]
fn a_soup_that_grows_is_named_whatever_the_threads() {
    let [one, several] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| report(Search::new(400).first(194_500).seed("benchseed")))
    });
    assert_eq!(one, several);
    let tallies = one.census.tallies();
    let engine =
        tallies.iter().find(|it| it.apgcode == "yl384_1_59_7aeb1999980c43b4945fb7fcdb023326");
    assert_eq!(
        (engine.unwrap().first_soup.as_deref(), one.unsettled),
        (Some("benchseed194768"), 1)
    );
}

#[test]
fn ranges_add_up_from_files_as_people_save_them() {
    let sandbox = Sandbox::new();
    let search = |rest: &str| sandbox.run(&format!("census --seed a,\"b {rest}"));
    let whole = search("--soups 300");
    assert!(whole.contains(",\"a,\"\"b0\"\n"), "{whole}");
    search("--soups 120 -o early.csv.gz");
    search("--soups 180 --first 120 -o late.csv");
    sandbox.write(
        "late.csv",
        format!("\u{FEFF}{},,,,\r\n", sandbox.text("late.csv").replace('\n', "\r\n")),
    );
    assert_eq!(sandbox.run("census --add late.csv --add early.csv.gz"), whole);
    search("--soups 120 --add late.csv -o late.csv");
    assert_eq!(sandbox.text("late.csv"), whole);
    for (text, cause) in [
        ("apgcode;count\nxs4_33;5\n", "between commas"),
        ("apgcode,count\nxs4_33,1.2E+07\n", "line 2"),
        ("apgcode,count\nxs4_33,5\n \nTotal,5\n", "`Total` is not an apgcode"),
        ("apgcode,name,count\nxs4_33,=1+1,5\n", "formula"),
        ("apgcode,count\nxs4_33,18446744073709551615\nxp2_7,1\n", "2^64"),
    ] {
        sandbox.write("bad.csv", text);
        sandbox.refuses("census --add bad.csv", 1, &["bad.csv", cause]);
    }
}

#[test]
fn the_summary_names_soups_that_can_be_had_as_files() {
    let sandbox = Sandbox::new();
    let output = sandbox.output("census --soups 50 --seed example --symmetry c2_1 --json", "");
    let found: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let longest = &found["longest_lived"][0];
    let name = longest["soup"].as_str().unwrap();
    assert!(
        stderr(&output).contains(&format!("Longest-lived: {name} ("))
            && stderr(&output).contains("Rarest: x")
    );
    sandbox.run(&format!("random --soup {name} --symmetry C2_1 -o soup.rle"));
    assert_eq!(sandbox.json("info soup.rle --lifespan")["lifespan"], longest["lifespan"]);
    assert!(sandbox.run("random --soup example0 -o -").contains("\n2ob2o2bo5bobo$"));
}

#[test]
fn an_interrupt_keeps_the_counts_of_the_first_soups() {
    let sandbox = Sandbox::new();
    let child = sandbox.spawn("census --soups 1e12 --first 7 -o counts.csv --per-soup rows.csv");
    wait_until("there are rows", || {
        sandbox.path("rows.csv").metadata().is_ok_and(|it| it.len() > 9000)
    });
    signal(&child, Signal::TERM);
    let output = child.wait_with_output().unwrap();
    assert_killed(&output, Signal::TERM, &["--add counts.csv"]);
    let message = stderr(&output);
    let next: u64 =
        message.split("--first ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
    sandbox.run(&format!("census --soups {} --first 7 -o again.csv --per-soup all.csv", next - 7));
    sandbox.assert_same("counts.csv", "again.csv");
    sandbox.assert_same("rows.csv", "all.csv");
}

#[test]
fn what_cannot_be_searched_is_refused_and_changes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("old.csv", "precious");
    for (flags, status, cause) in [
        ("--rule B2/S", 1, "exploding rule"),
        ("--rule B2/S --per-soup old.csv --json", 1, "exploding rule"),
        ("--rule B03/S23", 1, "B0"),
        ("--rule B3/S23:T30,30", 2, "unbounded plane"),
        ("--symmetry C3", 2, "D8_4"),
        ("--seed =1", 1, "formula"),
        ("--size 30", 2, "--size"),
        ("--first 18446744073709551600", 1, "2^64"),
        ("--per-soup - --json", 2, "standard output"),
    ] {
        let output = if flags.contains("old.csv") { "" } else { "-o old.csv" };
        sandbox.refuses(&format!("census --soups 1000 {output} {flags}"), status, &[cause]);
        assert_eq!(
            (sandbox.files(), sandbox.text("old.csv")),
            (vec!["old.csv".into()], "precious".into())
        );
    }
}

#[test]
fn a_sweep_stops_a_soup_one_period_after_its_lifespan() {
    let sandbox = Sandbox::new();
    let rows = sandbox
        .run("sweep --size 16 --topology unbounded --seeds 1..12 -g 20000 --stop-when-stable -o -");
    for row in rows.lines().skip(1) {
        let [seed, generation, population, period] =
            [2, 3, 4, 5].map(|column| row.split(',').nth(column).unwrap().parse::<u64>().unwrap());
        sandbox.run(&format!("random --size 16 --topology unbounded --seed {seed} -o soup.rle"));
        let lifespan = sandbox.json("info soup.rle --lifespan")["lifespan"].as_u64().unwrap();
        assert_eq!(generation, lifespan + if population > 0 { period } else { 0 }, "{row}");
        assert_eq!(
            sandbox.json(&format!("run soup.rle -g {generation}"))["population"],
            population
        );
    }
    assert!(rows.contains(",4\n"), "no glider has escaped: {rows}");
}

#[test]
fn no_soup_ends_a_search_whatever_the_memory() {
    let sandbox = Sandbox::new();
    let line = "census --soups 3 --first 596 --symmetry D2_+1 --rule B3678/S34678";
    assert_eq!(sandbox.run(&format!("{line} --memory 1M --threads 16")), sandbox.run(line));
}
