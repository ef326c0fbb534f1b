//! The `.lgrid` format: old files open, and damaged ones do not.

use lifegrid::{Format, Loader, Topology, Universe};

use crate::support::{Sandbox, cells, in_repository};

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(in_repository("tests/samples").join(name)).unwrap()
}

#[test]
fn version_1_rows_open() {
    let soup = Universe::load(in_repository("tests/samples/v1-rows.lgrid")).unwrap();
    assert_eq!(
        (soup.size().unwrap().to_string(), soup.topology()),
        ("70x5".into(), Some(Topology::Torus))
    );
    assert_eq!((soup.rule().to_string(), soup.generation()), ("B36/S23".into(), 7));
    let bytes = sample("v1-rows.lgrid");
    for (x, y) in (0..70).flat_map(|x| (0..5).map(move |y| (x, y))) {
        assert_eq!(soup.get(x as i64, y as i64), bytes[4096 + 16 * y + x / 8] >> (x % 8) & 1 == 1);
    }
    let mut rle = Vec::new();
    soup.write(Format::Rle, &mut rle).unwrap();
    assert!(
        String::from_utf8(rle).unwrap().contains("#N Sample\n#O lifegrid\n#C Rows on a torus.\n")
    );
}

#[test]
fn version_1_blocks_open() {
    let far = Universe::load(in_repository("tests/samples/v1-blocks.lgrid")).unwrap();
    assert_eq!((far.size(), far.generation()), (None, 9));
    assert_eq!(cells(&far), [(-3, -70), (-2, -70), ((1 << 40) - 1, -69)]);
}

#[test]
fn a_version_1_checkpoint_resumes() {
    let sandbox = Sandbox::new();
    sandbox.copy("tests/samples/v1-rows.lgrid");
    sandbox.copy("tests/samples/v1-checkpoint.lgrid");
    sandbox.run("run v1-rows.lgrid -g 9 --checkpoint v1-checkpoint.lgrid -o resumed.lgrid");
    sandbox.run("run v1-rows.lgrid -g 9 -o direct.lgrid");
    sandbox.assert_same("resumed.lgrid", "direct.lgrid");
}

#[test]
fn every_flipped_bit_and_every_cut_is_noticed() {
    let loader = Loader::new().format(Format::Lgrid);
    for bytes in [sample("v1-rows.lgrid"), sample("v1-blocks.lgrid")] {
        let padding = 200..4090;
        for at in (0..bytes.len()).filter(|at| !padding.contains(at) || at % 97 == 0) {
            assert!(loader.read(&bytes[..at]).is_err(), "cut at {at}");
            let mut flipped = bytes.clone();
            flipped[at] ^= 1 << (at % 8);
            assert!(loader.read(&flipped[..]).is_err(), "flip at {at}");
        }
    }
}

#[test]
fn damage_is_named() {
    let sandbox = Sandbox::new();
    let whole = sample("v1-rows.lgrid");
    let changed = |at: usize, byte: u8| [&whole[..at], &[byte], &whole[at + 1..]].concat();
    for (bytes, cause) in [
        (whole[..4100].to_vec(), "cut short"),
        (whole[..30].to_vec(), "cut short"),
        ([&whole[..], b"x"].concat(), "damaged"),
        (changed(0, b'x'), "does not start as a .lgrid"),
        (changed(8, 2), "version 2"),
        (changed(32, 8), "header is damaged"),
        (changed(4097, !whole[4097]), "checksum"),
    ] {
        sandbox.write("bad.lgrid", bytes);
        sandbox.refuses("run bad.lgrid -g 1 -o out.lgrid", 1, &["bad.lgrid", cause]);
        assert_eq!(sandbox.files(), ["bad.lgrid"]);
    }
}
