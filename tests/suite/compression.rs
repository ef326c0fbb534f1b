//! Files of many pieces, which are written on several threads, and `.zst`.

use std::io::Read;

use lifegrid::{Engine, Format, Simulation, Universe};
use proptest::prelude::*;

use crate::support::{Sandbox, cells, seeded};

#[test]
fn no_byte_depends_on_the_threads_or_the_budget() {
    let sandbox = Sandbox::new();
    // Below the soup there are empty bands, and the last has one far cell.
    let mut board = Universe::empty("3001x6000".parse().unwrap(), Default::default()).unwrap();
    let soup = Universe::random("2990x2500".parse().unwrap(), Default::default(), 0.5, 1).unwrap();
    board.paste(&soup, 7, 3, Default::default()).unwrap();
    board.set_cells(&[(3000, 5999)], true).unwrap();
    board.save(sandbox.path("soup.lgrid")).unwrap();
    for (name, flags) in [("a", "--threads 1"), ("b", "--threads 3"), ("c", "--memory 1M")] {
        let outputs = ["rle", "rle.gz", "rle.zst"].map(|end| format!("-o {name}.{end}")).join(" ");
        sandbox.run(&format!("run soup.lgrid -g 0 {outputs} {flags}"));
        for end in ["rle", "rle.gz", "rle.zst"] {
            sandbox.assert_same(&format!("a.{end}"), &format!("{name}.{end}"));
        }
    }
    let text = sandbox.read("a.rle");
    let mut unpacked = Vec::new();
    flate2::read::GzDecoder::new(&sandbox.read("a.rle.gz")[..]).read_to_end(&mut unpacked).unwrap();
    assert!(unpacked == text && text.len() > 5 << 20);
    assert!(text.split(|&byte| byte == b'\n').all(|line| line.len() <= 70));
    assert_eq!(sandbox.load("a.rle.zst"), board);
}

#[test]
fn a_board_that_repeats_itself_still_compresses_well() {
    let sandbox = Sandbox::new();
    let rows = Universe::random("8192x9".parse().unwrap(), Default::default(), 0.5, 1).unwrap();
    let words = rows.to_words().unwrap().repeat(400);
    let board =
        Universe::from_words("8192x3600".parse().unwrap(), Default::default(), &words).unwrap();
    for name in ["a.lgrid.gz", "a.lgrid.zst"] {
        board.save(sandbox.path(name)).unwrap();
        assert!(sandbox.read(name).len() < 8 * words.len() / 20, "{name}");
        assert_eq!(sandbox.load(name), board);
    }
}

#[test]
fn zstd_is_known_by_its_content_and_damage_is_noticed() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 300x90 -o soup.txt -o soup.txt.zst");
    let packed = sandbox.read("soup.txt.zst");
    let text = sandbox.text("soup.txt");
    assert_eq!(sandbox.pipe("convert - - --to txt", &packed), text);

    let (top, bottom) = text.as_bytes().split_at(1000);
    let skipped = b"\x50\x2A\x4D\x18\x02\0\0\0hi".to_vec();
    let frames = [skipped, zstd::encode_all(top, 1).unwrap(), zstd::encode_all(bottom, 9).unwrap()];
    assert_eq!(sandbox.pipe("convert - - --to txt", frames.concat()), text);

    let mut flipped = packed.clone();
    *flipped.last_mut().unwrap() ^= 1;
    let twice = zstd::encode_all(&packed[..], 1).unwrap();
    for (bytes, cause) in
        [(&flipped[..], "checksum"), (&packed[..900], "incomplete"), (&twice, "twice")]
    {
        sandbox.write("bad.zst", bytes);
        sandbox.refuses("info bad.zst", 1, &["bad.zst", cause]);
    }
    sandbox.refuses("run soup.txt -g 1 --stats s.csv.zst", 2, &["compressed"]);
}

/// The runs of some `cells` in reading order, one cell at a time.
fn spelled(cells: &[(i64, i64)]) -> String {
    let left = cells.iter().map(|cell| cell.0).min().unwrap_or(0);
    let mut tags = Vec::new();
    let (mut next, mut row) = (left, cells.first().map_or(0, |cell| cell.1));
    for &(x, y) in cells {
        tags.extend((row..y).map(|_| '$'));
        tags.extend((if y > row { left } else { next }..x).map(|_| 'b').chain(['o']));
        (next, row) = (x + 1, y);
    }
    let run = |run: &[char]| {
        if run.len() > 1 { format!("{}{}", run.len(), run[0]) } else { run[0].into() }
    };
    tags.chunk_by(char::eq).map(run).collect::<String>() + "!"
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn runs_are_those_of_single_cells(
        (width, height) in (1..400u64, 1..12u64),
        density in prop::sample::select(&[0.003, 0.1, 0.5, 0.9, 0.997][..]),
        engine in prop::sample::select(&[Engine::Stripes, Engine::Tiles][..]),
    ) {
        let size = lifegrid::Size::new(width, height).unwrap();
        let mut soup = Universe::random(size, Default::default(), density, width).unwrap();
        soup.set_rule("B/S012345678".parse().unwrap());
        let mut simulation = Simulation::new(soup).engine(engine);
        simulation.step(1).unwrap();
        let soup = simulation.into_universe().unwrap();
        let mut file = Vec::new();
        soup.write(Format::Rle, &mut file).unwrap();
        let text: String = String::from_utf8(file).unwrap().lines().skip(2).collect();
        prop_assert_eq!(text, spelled(&cells(&soup)));
    }
}
