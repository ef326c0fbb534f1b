//! Batches beside one large board, and stopping when stable beside a plain run, on one thread.
//!
//! The two sides take turns, and the best time of each counts.

use std::time::Instant;

use lifegrid::{Batch, Engine, Run, Simulation, Size, Topology, Universe, rayon};

const ROUNDS: usize = 7;
const GENERATIONS: u64 = 256;
/// The cells of the large board, and about those of each batch.
const CELLS: u64 = 4096 * 4096;

fn seconds(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64()
}

fn best_of_each(mut round: impl FnMut() -> [f64; 2]) -> [f64; 2] {
    let least = |best: [f64; 2], times: [f64; 2]| [best[0].min(times[0]), best[1].min(times[1])];
    (0..ROUNDS).map(|_| round()).fold([f64::INFINITY; 2], least)
}

fn soup(side: u64, topology: Topology, seed: u64) -> Simulation {
    Simulation::new(Universe::random(Size::new(side, side).unwrap(), topology, 0.5, seed).unwrap())
}

fn batches() {
    println!("side  topology  boards  G cells/s  share of 4096²");
    for side in [8, 9, 16, 25, 32, 64, 100, 128, 150, 200, 240, 250, 300, 512] {
        for topology in [Topology::Torus, Topology::Plane] {
            let boards = (CELLS / (side * side)).next_multiple_of(512);
            let soups: Vec<_> = (0..boards).map(|seed| (0.5, seed)).collect();
            let [dense, batched] = best_of_each(|| {
                let mut large = soup(4096, Topology::Torus, 1).engine(Engine::Stripes);
                let size = Size::new(side, side).unwrap();
                let mut batch = Batch::random(size, topology, &soups).unwrap();
                let dense = seconds(|| large.step(GENERATIONS).unwrap());
                [dense, seconds(|| batch.step(GENERATIONS).unwrap())]
            });
            let rate = (boards * side * side * GENERATIONS) as f64 / batched;
            let share = 100.0 * rate * dense / (CELLS * GENERATIONS) as f64;
            let topology = topology.to_string();
            println!("{side:4}  {topology:8}  {boards:6}  {:9.0}  {share:13.0}%", rate / 1e9);
        }
    }
}

fn cycles() {
    println!("\n256² soup  seed  stop at  period  ms  times a plain run");
    for (topology, seed) in
        (1..=50).flat_map(|seed| [(Topology::Torus, seed), (Topology::Plane, seed)])
    {
        let mut found = (0, 0);
        let [search, plain] = best_of_each(|| {
            let [mut searching, mut plain] = [0; 2].map(|_| soup(256, topology, seed));
            let search = seconds(|| {
                let report = Run::new(1 << 30).stop_when_stable().execute(&mut searching).unwrap();
                found.1 = report.stop().period().unwrap();
            });
            found.0 = searching.generation();
            [search, seconds(|| plain.step(found.0).unwrap())]
        });
        let topology = topology.to_string();
        let (stop, period) = found;
        println!(
            "{topology:9}  {seed:4}  {stop:7}  {period:6}  {:.1}  {:.2}",
            1e3 * search,
            search / plain
        );
    }
}

fn main() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    pool.install(batches);
    pool.install(cycles);
}
