//! The run loop on a cluster of threads, against a single process.

use std::path::Path;

use super::*;
use crate::cells::{Workspace, plane_count};
use crate::engine::Engine;
use crate::error::{Error, ErrorKind};
use crate::file::{Loader, Output};
use crate::geometry::{Rect, Shape};
use crate::rule::{Randomness, Rule};
use crate::system::{Ranks, thread_ranks};
use crate::universe::Universe;

/// Some of the bands below fit in this twice, and others only once.
const MEMORY: u64 = 6000;

/// A `rule` may have `random` before it.
fn soup(suffix: &str, rule: &str, ranks: &Ranks) -> Universe {
    let shape = Shape::from_suffix(suffix).unwrap().unwrap();
    let (rule, is_random) = rule.strip_prefix("random ").map_or((rule, false), |it| (it, true));
    let mut rule: Rule = rule.parse().unwrap();
    if is_random {
        rule = rule.with_randomness(Randomness::new(0.8, 0.01, 3).unwrap());
    }
    let planes = plane_count(rule.states()) as u64;
    let memory = if ranks.is_cluster() { MEMORY * planes } else { u64::MAX };
    let workspace = Workspace::new().memory(memory).ranks(ranks.clone());
    let mut soup = Universe::empty_in(shape.size, shape.topology, &workspace).unwrap();
    soup.randomize(0.4, 5).unwrap();
    soup.set_rule(rule);
    soup
}

fn read(directory: &Path, name: &str) -> Vec<u8> {
    std::fs::read(directory.join(name)).unwrap()
}

/// Runs with a checkpoint, statistics and snapshots, all in `directory`.
fn record(simulation: &mut Simulation, generations: u64, directory: &Path) -> Result<Report> {
    let ranks = simulation.ranks().clone();
    let output = |name| Output::create_shared(directory.join(name), &ranks);
    Run::new(generations)
        .checkpoint(Checkpoint::new(output("saved.lgrid")?)?)
        .observer(Statistics::new(output("stats.csv")?)?.every(7).measure([Measure::Deaths]))
        .observer(Snapshots::new(&format!("{}/{{}}.lgrid", directory.display()))?.every(40))
        .execute(simulation)?
        .into_result()
}

#[test]
fn a_cluster_gives_what_the_reference_does() {
    let area = Rect { x: -3, y: 1, width: 80, height: 90 };
    for (suffix, rule) in [
        ("T130,75", "B3/S23"),
        ("P200,131", "B36/S23"),
        ("P70,2", "B1357/S1357"),
        ("T65,1", "B2/S34H"),
        ("T130,75", "345/2/4"),
        ("P70,3", "2/13/21"),
        ("T70,45", "R3,C5,M0,S5..12,B6..9,NN"),
        ("T40,9", "Bugs"),
        ("T130,75", "random B3/S23"),
        ("P70,30", "random /2/3"),
    ] {
        let alone = tempfile::tempdir().unwrap();
        let start = soup(suffix, rule, &Ranks::default());
        let mut expected = Simulation::new(start).engine(Engine::Reference);
        record(&mut expected, 101, alone.path()).map(drop).unwrap();

        for count in 1..=4 {
            let spread = tempfile::tempdir().unwrap();
            thread_ranks::run(count, |ranks| {
                let mut simulation = Simulation::new(soup(suffix, rule, &ranks));
                record(&mut simulation, 40, spread.path()).map(drop).unwrap();

                let mut simulation = Simulation::new(soup(suffix, rule, &ranks));
                let resumed = record(&mut simulation, 101, spread.path()).unwrap();
                assert_eq!(resumed.stepped(), 61);
                assert_eq!(simulation.population(), expected.population());
                assert_eq!(simulation.bounding_box(), expected.bounding_box());
                assert_eq!(simulation.region(area).unwrap(), expected.region(area).unwrap());
            });
            for name in ["saved.lgrid", "stats.csv", "0.lgrid", "80.lgrid", "101.lgrid"] {
                let same = read(alone.path(), name) == read(spread.path(), name);
                assert!(same, "{name} of {rule}:{suffix} on {count} ranks");
            }
        }
    }
}

/// Counts its samples, and fails at one generation.
struct FailsAt {
    generation: Option<u64>,
    samples: u64,
}

impl Observer for FailsAt {
    fn sampling(&self) -> Sampling {
        Sampling::Cells { every: 10 }
    }

    fn observe(&mut self, sample: &Sample<'_>) -> Result<()> {
        self.samples += u64::from(sample.population() > 0);
        if self.generation == Some(sample.generation()) {
            return Err(Error::too_large("it is full"));
        }
        Ok(())
    }
}

#[test]
fn what_happens_on_one_rank_happens_on_all() {
    thread_ranks::run(3, |ranks| {
        let mut simulation = Simulation::new(soup("T100,90", "B3/S23", &ranks));
        let is_last = ranks.rank() == 2;

        let mut observer = FailsAt { generation: is_last.then_some(20), samples: 0 };
        let report = Run::new(50).observer(&mut observer).execute(&mut simulation).unwrap();
        assert_eq!((report.generation(), observer.samples), (50, 3));
        let [failure] = report.failures() else { panic!("{report:?}") };
        assert_eq!((failure.kind(), failure.rank()), (ErrorKind::TooLarge, Some(2)));
        assert_eq!(failure.to_string(), "on rank 2: it is full");

        let run = Run::new(50).stop_when(5, |sample| is_last && sample.generation() == 65);
        assert_eq!(run.execute(&mut simulation).unwrap().generation(), 65);

        let mut run = Run::new(50);
        if is_last {
            run = run.observer(FailsAt { generation: None, samples: 0 });
        }
        assert_eq!(run.execute(&mut simulation).unwrap_err().kind(), ErrorKind::Unsupported);

        let control = Control::new();
        if is_last {
            control.cancel();
        }
        let error = Run::new(50).control(control).execute(&mut simulation).unwrap_err();
        assert_eq!((error.kind(), simulation.generation()), (ErrorKind::Cancelled, 65));
    });
}

#[test]
fn a_damaged_checkpoint_leaves_each_rank_its_band() {
    let directory = tempfile::tempdir().unwrap();
    let mut alone = Simulation::new(soup("T200,180", "B3/S23", &Ranks::default()));
    let population = alone.population();
    record(&mut alone, 10, directory.path()).map(drop).unwrap();
    let mut damaged = read(directory.path(), "saved.lgrid");
    damaged[5000] ^= 1;
    std::fs::write(directory.path().join("saved.lgrid"), damaged).unwrap();

    thread_ranks::run(2, |ranks| {
        let mut simulation = Simulation::new(soup("T200,180", "B3/S23", &ranks));
        let error = record(&mut simulation, 20, directory.path()).unwrap_err();
        assert!(error.to_string().contains("checksum"), "{error}");
        assert_eq!((simulation.generation(), simulation.population()), (0, population));
    });
}

#[test]
fn a_cluster_refuses_what_needs_the_whole_board() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("soup.lgrid");
    soup("T64,64", "B3/S23", &Ranks::default()).save(&path).unwrap();
    thread_ranks::run(2, |ranks| {
        let loader = Loader::new().workspace(Workspace::new().ranks(ranks.clone()));
        let simulation = || Simulation::new(loader.load(&path).unwrap());
        let gif = Output::create_shared(directory.path().join("soup.gif"), &ranks).unwrap();
        for refused in [
            loader.clone().invert(true).load(&path).map(drop),
            loader.clone().unbounded().load(&path).map(drop),
            loader.read(&b"3o!"[..]).map(drop),
            loader.load(&path).unwrap().save(directory.path().join("soup.rle")),
            Simulation::new(soup("S9", "B3/S23", &ranks)).step(1),
            simulation().engine(Engine::Tiles).step(1),
            Run::new(1).stop_when_stable().execute(&mut simulation()).map(drop),
            Run::new(1).observer(Animation::new(gif)).execute(&mut simulation()).map(drop),
        ] {
            assert_eq!(refused.unwrap_err().kind(), ErrorKind::Unsupported);
        }
    });
}
