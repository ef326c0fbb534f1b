//! The tiles engine, in generations a second.

use std::hint::black_box;

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use lifegrid::{Engine, Loader, Simulation, Size, Topology, Universe};

/// By this generation, most of a soup has settled into still lifes and oscillators.
const OLD_AGE: u64 = 10_000;

/// Every tile starts awake. These generations are stepped before the clock starts, so that the
/// tiles are built and the settled ones are asleep.
const WARM_UP: u64 = 24;

/// Times `step` on `generations` of `start`.
///
/// The engine skips whatever has settled, so its speed depends on the age of the pattern. Each
/// iteration therefore starts from its own copy, and all of them do the same work.
fn measure(
    criterion: &mut Criterion,
    case: &str,
    start: &Universe,
    threads: usize,
    generations: u64,
    step: fn(&mut Simulation, u64),
) {
    let set_up = || {
        let copy = start.try_clone().unwrap();
        let mut simulation = Simulation::new(copy).engine(Engine::Tiles).threads(threads);
        simulation.step(WARM_UP).unwrap();
        simulation
    };
    // Returning the simulation keeps its destruction out of the measurement.
    let run = |mut simulation| {
        step(&mut simulation, generations);
        simulation
    };
    let mut group = criterion.benchmark_group("tiles");
    group.sample_size(10).throughput(Throughput::Elements(generations));
    group.bench_function(case, |bencher| {
        bencher.iter_batched(set_up, run, BatchSize::PerIteration);
    });
}

fn step(simulation: &mut Simulation, generations: u64) {
    simulation.step(generations).unwrap();
}

fn step_counting(simulation: &mut Simulation, generations: u64) {
    let record = |_, population| {
        black_box(population);
    };
    simulation.step_counting(generations, record).unwrap();
}

fn soups(criterion: &mut Criterion) {
    let fresh = Universe::random(Size::new(2048, 2048).unwrap(), Topology::Torus, 0.5, 1).unwrap();
    measure(criterion, "fresh soup", &fresh, 1, 240, step);

    let mut old = fresh;
    old.step(OLD_AGE).unwrap();
    measure(criterion, "old soup, one thread", &old, 1, 1200, step);
    measure(criterion, "old soup, two threads", &old, 2, 1200, step);
    measure(criterion, "old soup, counting, one thread", &old, 1, 1200, step_counting);
    measure(criterion, "old soup, counting, two threads", &old, 2, 1200, step_counting);
}

/// Lidka grows from 13 cells and settles at generation 29,055.
fn unbounded(criterion: &mut Criterion) {
    let file = include_bytes!("../data/lidka.rle");
    let lidka = Loader::new().unbounded().read(&file[..]).unwrap();
    measure(criterion, "Lidka, unbounded", &lidka, 1, 30_000, step);
}

criterion_group!(benches, soups, unbounded);
criterion_main!(benches);
