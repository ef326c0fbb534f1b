//! Reading and writing a 4096² soup in memory, in bytes of file a second.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use lifegrid::{Format, Loader, Size, Topology, Universe};

fn formats(criterion: &mut Criterion) {
    let soup = Universe::random(Size::new(4096, 4096).unwrap(), Topology::Torus, 0.5, 1).unwrap();
    for format in [
        Format::Lgrid,
        Format::Rle,
        Format::Macrocell,
        Format::Cells,
        Format::Life,
        Format::Coords,
        Format::Text,
        Format::Csv,
        Format::Json,
        Format::Pbm,
        Format::Png,
        Format::Npy,
    ] {
        let mut file = Vec::new();
        soup.write(format, &mut file).unwrap();
        let mut group = criterion.benchmark_group(format.to_string());
        group.sample_size(20).throughput(Throughput::Bytes(file.len() as u64));
        group.bench_function("read", |bencher| {
            bencher.iter(|| Loader::new().format(format).read(&file[..]).unwrap())
        });
        group.bench_function("write", |bencher| {
            bencher.iter(|| soup.write(format, std::io::sink()).unwrap())
        });
    }
}

criterion_group!(benches, formats);
criterion_main!(benches);
