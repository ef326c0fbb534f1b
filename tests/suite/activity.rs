//! `--measure` and `--every log`.

use std::collections::HashSet;

use lifegrid::{Every, Universe};

use crate::gpu::simulate;
use crate::support::{BINARY, Sandbox, assert_success, cells, stderr};

/// The statistics of `universe`, from lists of its cells.
fn expected(mut universe: Universe, generations: u64, every: Every) -> String {
    let first = universe.generation();
    let mut table = "generation,population,births,deaths\n".to_string();
    for generation in every.generations(generations).map(|age| first + age) {
        universe.step((generation - universe.generation()).saturating_sub(1)).unwrap();
        let before: HashSet<_> = cells(&universe).into_iter().collect();
        universe.step(generation - universe.generation()).unwrap();
        let after: HashSet<_> = cells(&universe).into_iter().collect();
        let changes = format!("{},{}", (&after - &before).len(), (&before - &after).len());
        let changes = if generation == first && first > 0 { "," } else { &changes };
        table += &format!("{generation},{},{changes}\n", after.len());
    }
    table
}

#[test]
fn births_and_deaths_are_those_of_the_generation_before_each_row() {
    let sandbox = Sandbox::new();
    for (soup, ways) in [
        (
            "--size 200x150 --topology torus",
            &["--engine stripes", "--engine tiles", "--memory 4K"][..],
        ),
        ("--size 150 --topology klein-bottle", &["", "--memory 4K"]),
        ("--size 40 --topology unbounded", &["", "--engine hashlife", "--engine stripes"]),
        ("--size 90x70 --rule StarWars", &[""]),
        ("--size 40 --topology unbounded --rule Bugs", &[""]),
    ] {
        sandbox.run(&format!("random {soup} -o soup.lgrid"));
        for (generations, every) in [(20, "1"), (45, "7"), (650, "300"), (130, "log")] {
            let table = expected(sandbox.load("soup.lgrid"), generations, every.parse().unwrap());
            let run = format!("run soup.lgrid -g {generations} --every {every}");
            for way in ways {
                let line = format!("{run} --stats - --measure births,deaths {way}");
                assert_eq!(sandbox.run(&line), table, "{soup}: {line}");
            }
        }
    }
}

#[test]
fn the_gpu_gives_them_too() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 130x70 --topology torus -o soup.lgrid");
    let line = "run soup.lgrid -g 11 --every 5 --engine gpu --stats - --measure births,deaths";
    let output = simulate(&mut sandbox.program(BINARY, line), "").output().unwrap();
    assert_success(&output);
    let table = expected(sandbox.load("soup.lgrid"), 11, 5.into());
    assert_eq!(String::from_utf8(output.stdout).unwrap(), table);
}

#[test]
fn a_run_that_stops_early_has_them_in_its_last_row() {
    let sandbox = Sandbox::new();
    for size in [64, 300] {
        sandbox.run(&format!("random --size {size} --topology torus -o soup.lgrid"));
        let run = "run soup.lgrid -g 1e6 --stop-when-stable";
        let stop = sandbox.json(run)["generation"].as_u64().unwrap();
        for every in ["100", "1000", "log"] {
            let table =
                sandbox.run(&format!("{run} --stats - --measure births,deaths --every {every}"));
            assert_eq!(table, expected(sandbox.load("soup.lgrid"), stop, every.parse().unwrap()));
        }
    }
}

#[test]
fn a_resumed_run_keeps_the_changes_of_its_first_row() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 64 -o soup.lgrid");
    sandbox.run("run soup.lgrid -g 3 -o later.lgrid");
    let run = "run later.lgrid --checkpoint saved.lgrid --stats stats.csv --every 5";
    sandbox.run(&format!("{run} -g 10 --measure deaths,births"));
    sandbox.run(&format!("{run} -g 22 --measure births,deaths"));
    sandbox.run(&format!("{run} -g 30 --measure births,deaths"));
    let table = expected(sandbox.load("later.lgrid"), 30, 5.into());
    assert_eq!(sandbox.text("stats.csv"), table);
    assert!(table.lines().nth(1).unwrap().ends_with(",,"));

    // A flag that is forgotten loses no column.
    let output = sandbox.output(&format!("{run} -g 41"), "");
    assert!(stderr(&output).contains("from generation 33"), "{}", stderr(&output));
    assert_eq!(sandbox.text("stats.csv"), expected(sandbox.load("later.lgrid"), 41, 5.into()));
}

#[test]
fn sweeps_have_the_rows_of_runs() {
    let sandbox = Sandbox::new();
    for flags in ["--size 20 --topology torus", "--size 150", "--size 16 --topology unbounded"] {
        sandbox.run(&format!("random {flags} --seed 7 -o soup.lgrid"));
        let table = expected(sandbox.load("soup.lgrid"), 60, Every::Log);
        let rows: Vec<_> = table.lines().skip(1).map(|row| format!("B3/S23,0.5,7,{row}")).collect();
        let sweep = format!("sweep {flags} --seeds 1..40 -g 60 --measure births,deaths -o -");
        let of_seed = |table: String| -> Vec<String> {
            assert!(table.starts_with("rule,density,seed,generation,population,births,deaths\n"));
            table.lines().filter(|row| row.starts_with("B3/S23,0.5,7,")).map(Into::into).collect()
        };
        assert_eq!(of_seed(sandbox.run(&format!("{sweep} --every log"))), rows, "{flags}");
        assert_eq!(of_seed(sandbox.run(&sweep)), rows[rows.len() - 1..], "{flags}");
    }
}

#[test]
fn log_records_twenty_generations_a_decade() {
    let ages: Vec<_> = Every::Log.generations(u64::MAX).collect();
    assert_eq!(ages[..13], [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]);
    for power in 1..19 {
        assert_eq!(ages.iter().filter(|age| age.checked_ilog10() == Some(power)).count(), 20);
    }
    assert!(ages.is_sorted_by(|a, b| a < b) && ages.ends_with(&[u64::MAX]));

    let sandbox = Sandbox::new();
    sandbox.copy("data/gosper-gun.rle");
    let table = sandbox.run("run gosper-gun.rle -g 1e15 --every log --stats - --measure births");
    assert_eq!(table.lines().count(), 1 + 10 + 14 * 20 + 1);
    let table = sandbox.pipe("run - -g 1e18 --every log --stats -", "bo$2bo$3o!");
    assert!(table.ends_with("\n1000000000000000000,5\n"));
    sandbox.run("run gosper-gun.rle -g 17 --every log --snapshots {}.rle -o gun.gif");
    assert!(["12.rle", "14.rle", "17.rle"].iter().all(|name| sandbox.path(name).exists()));
    assert!(!sandbox.path("13.rle").exists());
    sandbox.refuses("run gosper-gun.rle -g 1 --measure births", 2, &["--stats"]);
    sandbox.refuses("run gosper-gun.rle -g 1 --stats - --measure age", 2, &["births, deaths"]);
    sandbox.refuses("run gosper-gun.rle -g 1 --stats - --every ln", 2, &["`log`"]);
}
