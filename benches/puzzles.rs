//! The candy game, in candies a second, and the bulb switcher.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use lifegrid::puzzles::bulbs;
use lifegrid::puzzles::candy::{self, Method};

fn puzzles(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("candy");
    for (method, candies) in [
        (Method::Dp, 1000),
        (Method::Dp, 20_000),
        (Method::Linear, 20_000),
        (Method::Linear, 10_000_000),
    ] {
        let scores: Vec<i64> = (0..candies)
            .map(|index: u64| (index * index % 1_000_003 % 2001) as i64 - 1000)
            .collect();
        group.sample_size(10).throughput(Throughput::Elements(candies));
        let id = BenchmarkId::new(format!("{method:?}"), candies);
        group.bench_function(id, |bencher| {
            bencher.iter(|| candy::solve(black_box(&scores), method))
        });
    }
    group.finish();
    criterion.bench_function("bulbs", |bencher| {
        bencher.iter(|| bulbs::states(black_box(u64::MAX), black_box(u64::MAX)))
    });
}

criterion_group!(benches, puzzles);
criterion_main!(benches);
