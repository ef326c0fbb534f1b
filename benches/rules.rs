//! Other rules and topologies against B3/S23 on a torus, on one thread.
//!
//! This prints a table of its own, since it ranks many rules and compares cases that must take
//! turns. If `bgolly` is installed, the isotropic rules are also timed in it.

use std::process::Command;
use std::time::Instant;

use lifegrid::{Edges, Engine, Rule, Simulation, Size, Topology, Universe};

const RULES: u64 = 50;
const ROUNDS: usize = 5;
const LETTERS: [&str; 5] = ["", "ce", "aceikn", "aceijknqry", "aceijknqrtwyz"];

/// A rule in which each count, or each letter of it, is present on the toss of a coin. B0 is left
/// out, because Golly runs it differently.
fn random_rule(seed: u64, lettered: bool) -> Rule {
    let coins = Universe::random(Size::new(128, 1).unwrap(), Topology::Plane, 0.5, seed).unwrap();
    let mut tosses = (0..).map(|x| coins.get(x, 0));
    let mut conditions_from = |first: usize| {
        let mut conditions = String::new();
        for count in first..=8 {
            let letters = if lettered { LETTERS[count.min(8 - count)] } else { "" };
            let kept: String = letters.chars().filter(|_| tosses.next().unwrap()).collect();
            let present =
                if letters.is_empty() { tosses.next().unwrap() } else { !kept.is_empty() };
            if present {
                conditions += &format!("{count}{kept}");
            }
        }
        conditions
    };
    let birth = conditions_from(1);
    let survival = conditions_from(0);
    format!("B{birth}/S{survival}").parse().unwrap()
}

fn soup(side: u64, topology: Topology, rule: &Rule) -> Universe {
    let mut soup = Universe::random(Size::new(side, side).unwrap(), topology, 0.5, 1).unwrap();
    soup.set_rule(rule.clone());
    soup
}

/// The best rate of each universe in G cell updates a second, with all of them taking turns.
fn rates(universes: Vec<Universe>, generations: u64) -> Vec<f64> {
    let cells = universes[0].size().map(|size| size.width() * size.height()).unwrap();
    let simulate = |universe| Simulation::new(universe).engine(Engine::Stripes).threads(1);
    let mut cases: Vec<_> =
        universes.into_iter().map(|universe| (simulate(universe), 0f64)).collect();
    for _ in 0..ROUNDS {
        for (simulation, best) in &mut cases {
            let start = Instant::now();
            simulation.step(generations).unwrap();
            *best = best.max((cells * generations) as f64 / start.elapsed().as_secs_f64() / 1e9);
        }
    }
    cases.into_iter().map(|(_, best)| best).collect()
}

/// bgolly's rate on the same soup, from the difference between a long run and a short one.
fn golly_rate(rule: &Rule) -> Option<f64> {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("soup.rle");
    soup(4096, Topology::Torus, rule).save(&path).unwrap();
    let seconds = |generations: &str| {
        let start = Instant::now();
        let output = Command::new("bgolly")
            .args(["-q", "-q", "-m", generations])
            .arg(&path)
            .output()
            .ok()?;
        assert!(output.status.success());
        Some(start.elapsed().as_secs_f64())
    };
    Some(4096.0 * 4096.0 * 64.0 / (seconds("64")? - seconds("0")?) / 1e9)
}

fn summarise(label: &str, mut figures: Vec<f64>) {
    figures.sort_by(f64::total_cmp);
    println!("{label:52}median {:7.2}, worst {:7.2}", figures[figures.len() / 2], figures[0]);
}

fn main() {
    let life = Rule::default();
    let on_tori =
        |rules: &[Rule]| rules.iter().map(|rule| soup(4096, Topology::Torus, rule)).collect();
    let rules = |lettered| (0..RULES).map(|seed| random_rule(seed, lettered)).collect::<Vec<_>>();

    // Life runs between every two other rules, so that it has as many chances of a quiet machine.
    let mixed: Vec<_> = rules(false).into_iter().flat_map(|rule| [life.clone(), rule]).collect();
    let mixed = rates(on_tori(&mixed), 256);
    let life_rate = mixed.iter().step_by(2).copied().fold(0.0, f64::max);
    println!("B3/S23 at 4096x4096: {life_rate:.0} G cell updates a second");
    summarise(
        "Life-like, share of that",
        mixed[1..].iter().step_by(2).map(|rate| rate / life_rate).collect(),
    );

    let start = Instant::now();
    let isotropic = rules(true);
    for rule in &isotropic {
        drop(Simulation::new(soup(1, Topology::Torus, rule)));
    }
    println!("Preparing an isotropic rule: {:.2?}", start.elapsed() / RULES as u32);
    let ours = rates(on_tori(&isotropic), 64);
    summarise("Isotropic, G cell updates a second", ours.clone());
    match isotropic.iter().map(golly_rate).collect::<Option<Vec<_>>>() {
        Some(theirs) => summarise(
            "Isotropic, times bgolly",
            ours.iter().zip(theirs).map(|(ours, theirs)| ours / theirs).collect(),
        ),
        None => println!("bgolly is not installed, so there is no comparison with it."),
    }

    let topologies = [
        Topology::Torus,
        Topology::ShiftedTorus { edges: Edges::Vertical, shift: 5 },
        Topology::KleinBottle { twisted: Edges::Vertical, shifted: false },
        Topology::CrossSurface,
        Topology::Sphere,
    ];
    let by_topology =
        rates(topologies.iter().map(|&topology| soup(16384, topology, &life)).collect(), 256);
    for (topology, rate) in topologies.iter().zip(&by_topology) {
        println!(
            "16384x16384 {topology}: {rate:.0} G, {:.2} times the torus's time",
            by_topology[0] / rate
        );
    }
}
