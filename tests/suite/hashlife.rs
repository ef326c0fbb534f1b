//! Patterns that only a tree can hold, through the commands.

use lifegrid::{Engine, Format, Remedy, Simulation, Universe};
use rustix::process::Signal;

use crate::support::{Sandbox, assert_killed, assert_success, signal, stderr, wait_until};

/// A square of 2^`level` cells that is tiled with blocks, four cells in every 64.
fn field_of_blocks(level: u32) -> String {
    let branch = |level| format!("{level} {0} {0} {0} {0}\n", level - 3);
    format!("[M2]\n**$**$\n{}", (4..=level).map(branch).collect::<String>())
}

/// Its population is 2^76.
fn with_field() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("field.mc", field_of_blocks(40));
    sandbox
}

#[test]
fn a_population_past_64_bits_prints_exactly() {
    let sandbox = with_field();
    let exact = (1u128 << 76).to_string();
    assert!(sandbox.pipe("info field.mc", "").contains("75,557,863,725,914,323,419,136"));
    for line in ["info field.mc --json", "run field.mc -g 1e12 --json"] {
        assert!(sandbox.pipe(line, "").contains(&format!("\"population\":{exact},")), "{line}");
    }
    let rows = sandbox.pipe("run field.mc -g 3 --every 2 --stats -", "");
    assert_eq!(rows, format!("generation,population\n0,{exact}\n2,{exact}\n3,{exact}\n"));

    let field = sandbox.load("field.mc");
    assert_eq!(field.population(), 1 << 76);
    let mut simulation = Simulation::new(field);
    let mut counts = Vec::new();
    simulation.step_counting(2, |_, count| counts.push(count)).unwrap();
    assert_eq!(counts, [1 << 76; 2]);
}

#[test]
fn a_tree_is_saved_and_resumed_without_expansion() {
    let sandbox = with_field();
    let line =
        "run field.mc --checkpoint saved.lgrid --every 500 --snapshots at-{}.mc -o end.lgrid";
    sandbox.run(&format!("{line} -g 500"));
    assert!(stderr(&sandbox.output(&format!("{line} -g 1000"), "")).contains("Continuing from"));
    for name in ["saved.lgrid", "end.lgrid", "at-500.mc", "at-1000.mc"] {
        assert!(sandbox.read(name).len() < 6000, "{name}");
        assert!(sandbox.load(name).has_same_cells(&sandbox.load("field.mc")), "{name}");
    }
    assert_eq!(sandbox.json("run field.mc -g 1e9 --stop-when-stable")["period"], 1);

    sandbox.write("field.mc", field_of_blocks(41));
    sandbox.refuses(&format!("{line} -g 2000"), 1, &["belongs to another input"]);
}

#[test]
fn a_small_result_is_written_the_same_from_every_engine() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 2200 --density 0.4 -o soup.rle");
    // One has more cells than a macrocell file is written from rows for, and one has fewer.
    for generations in [1, 101] {
        for engine in ["tiles", "hashlife"] {
            sandbox.run(&format!(
                "run soup.rle --topology unbounded -g {generations} --engine {engine} \
                 -o {engine}.lgrid -o {engine}.mc -o {engine}.rle -o {engine}.pbm --memory 40M"
            ));
        }
        for format in ["mc", "rle", "pbm"] {
            sandbox.assert_same(&format!("tiles.{format}"), &format!("hashlife.{format}"));
        }
        assert_eq!(sandbox.load("hashlife.mc"), sandbox.load("tiles.rle"));
        assert_eq!(sandbox.load("hashlife.lgrid"), sandbox.load("tiles.lgrid"));
    }
}

#[test]
fn a_macrocell_file_does_not_depend_on_the_budget_and_reads_back_under_it() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 3000 -o board.lgrid");
    sandbox.run("convert board.lgrid pattern.lgrid --topology unbounded");
    for (name, memory) in [("board", "64K"), ("pattern", "3M")] {
        sandbox.run(&format!("convert {name}.lgrid free.mc"));
        sandbox.run(&format!("convert {name}.lgrid tight.mc --memory {memory}"));
        sandbox.assert_same("free.mc", "tight.mc");
        sandbox.run(&format!("convert tight.mc back.lgrid --memory {memory}"));
        assert_eq!(sandbox.load("back.lgrid"), sandbox.load(&format!("{name}.lgrid")));
    }
}

#[test]
fn an_output_that_could_never_fit_is_refused_and_the_result_is_kept() {
    for output in ["-o final.rle", "-o final.lif.gz", "-o final.png", "-o - --to rle"] {
        let sandbox = Sandbox::new();
        sandbox.copy("data/gosper-gun.rle");
        let line = format!("run gosper-gun.rle -g 3e18 {output}");
        sandbox.refuses(&line, 1, &["write it as .mc", "is kept in"]);
        let kept = sandbox.load(&sandbox.kept());
        assert_eq!(kept.population(), 36 + 500_000_000_000_000_000, "{output}");
    }
    let sandbox = with_field();
    sandbox.refuses("convert field.mc field.rle", 1, &["field.rle", "ZiB as rle", "as .mc"]);
    sandbox.refuses("run field.mc -g 1 --engine tiles", 1, &["tiles may use", "--engine hashlife"]);
    sandbox.refuses("info field.mc --size 1000", 1, &["does not fit"]);
    assert_eq!(sandbox.files(), ["field.mc"]);
    let error = sandbox.load("field.mc").write(Format::Coords, std::io::sink()).unwrap_err();
    assert_eq!(error.remedies(), [Remedy::WriteMacrocell]);
}

#[test]
fn any_region_of_a_tree_is_shown() {
    let sandbox = with_field();
    let lines = |region: &str| -> Vec<String> {
        sandbox.pipe(&format!("show field.mc {region}"), "").lines().map(Into::into).collect()
    };
    assert_eq!(lines("--region 80000000000,-7,10x2")[0], "██      ██");
    assert!(lines("")[1].contains(&"█".repeat(90)));
    // All of the field is in the upper one of a character's two pixels.
    assert_eq!(lines(&format!("--region 0,0,{0}x{0}", i64::MAX))[0].trim_end(), "▒");
    // The field ends half way across this region.
    let half = lines(&format!("--region 0,0,{}x{}", 1u64 << 40, 1u64 << 38));
    assert!((50..=51).contains(&half[0].trim_end().chars().count()), "{half:?}");
}

#[test]
fn a_signal_saves_a_tree_in_the_middle_of_a_step() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 50 --rule B34/S34 -o soup.rle");
    let line = "run soup.rle --topology unbounded --checkpoint saved.lgrid";
    let child = sandbox.spawn(&format!("{line} -g 1e15 --engine hashlife --checkpoint-every 50ms"));
    wait_until("there is a checkpoint", || sandbox.path("saved.lgrid").exists());
    signal(&child, Signal::INT);
    assert_killed(&child.wait_with_output().unwrap(), Signal::INT, &["saved in saved.lgrid"]);
    let saved = sandbox.load("saved.lgrid");
    let generations = saved.generation();
    sandbox.run(&format!(
        "run soup.rle --topology unbounded -g {generations} --engine tiles -o tiles.lgrid"
    ));
    assert_eq!(saved, sandbox.load("tiles.lgrid"));
}

#[test]
fn a_run_that_outgrows_the_memory_saves_its_checkpoint() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 50 --rule B34/S34 -o soup.rle");
    let line = "run soup.rle --topology unbounded -g 1e9 --memory 1M --checkpoint saved.lgrid";
    for engine in ["hashlife", "auto"] {
        sandbox.refuses(&format!("{line} --engine {engine}"), 1, &["raise --memory", "saved in"]);
        assert!(sandbox.load("saved.lgrid").generation() > 500);
    }
}

#[test]
fn a_board_runs_on_another_engine_with_a_warning() {
    let sandbox = Sandbox::with_soup();
    let output = sandbox.output("run soup.lgrid -g 10 --engine hashlife", "");
    assert_success(&output);
    assert!(stderr(&output).contains("so stripes ran instead"), "{}", stderr(&output));
    sandbox.copy("data/glider.rle");
    assert_eq!(stderr(&sandbox.output("run glider.rle -g 10 --engine hashlife -q", "")), "");
}

#[test]
fn cells_of_a_tree_can_be_changed() {
    let start = Universe::from_cells(&[(0, 0), (1, 0), (2, 0)]).unwrap();
    let mut simulation = Simulation::new(start).engine(Engine::HashLife);
    simulation.step(1_000_001).unwrap();
    let mut tree = simulation.into_universe().unwrap();
    tree.set(1, 0, false).unwrap();
    tree.set(-1 << 50, 9, true).unwrap();
    assert_eq!(tree.to_cells().unwrap(), [(1, -1), (1, 1), (-1 << 50, 9)]);
}
