//! The `.lgrid` format: old files open, and damaged ones do not.

use lifegrid::{Format, Loader, Topology, Universe};

use crate::support::{Sandbox, assert_failure, cells, in_repository, stderr};

// Where the header's fields start, from docs/lgrid.md.
const VERSION: usize = 8;
const HEADER_LENGTH: usize = 12;
const WIDTH: usize = 16;
const HEIGHT: usize = 24;
const GENERATION: usize = 32;
const DATA_LENGTH: usize = 40;
const DATA_CHECKSUM: usize = 48;
const HEADER_CHECKSUM: usize = 52;
const LAYOUT: usize = 56;
const TEXT_LENGTH: usize = 60;
const TEXT: usize = 64;
/// Where the samples' data starts.
const DATA: usize = 4096;

/// The furthest coordinate from the origin.
const FAR: i64 = (1 << 62) - 1;

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(in_repository("tests/samples").join(name)).unwrap()
}

/// A copy of a sample to alter, which then gets the right checksums.
struct Forgery(Vec<u8>);

impl Forgery {
    /// A 70x5 torus, with two words a row.
    fn rows() -> Self {
        Self(sample("v1-rows.lgrid"))
    }

    /// The unbounded plane, with a record for each x, y and row. The row is the block's first and
    /// its last.
    fn blocks(records: &[(i64, i64, u64)]) -> Self {
        let mut words = Vec::new();
        for &(x, y, row) in records {
            words.extend([x as u64, y as u64, row]);
            words.extend([0; 62]);
            words.push(row);
        }
        let data: Vec<u8> = words.into_iter().flat_map(u64::to_le_bytes).collect();
        Self(sample("v1-blocks.lgrid")).data(&data)
    }

    fn put(mut self, at: usize, bytes: &[u8]) -> Self {
        self.0[at..][..bytes.len()].copy_from_slice(bytes);
        self
    }

    fn u32(self, at: usize, value: u32) -> Self {
        self.put(at, &value.to_le_bytes())
    }

    fn u64(self, at: usize, value: u64) -> Self {
        self.put(at, &value.to_le_bytes())
    }

    fn text(mut self, text: impl AsRef<[u8]>) -> Self {
        let text = text.as_ref();
        self.0[TEXT..DATA].fill(0);
        self.put(TEXT, text).u32(TEXT_LENGTH, text.len() as u32)
    }

    fn torus(self, width: u64, height: u64) -> Self {
        self.text(format!("rule B3/S23\nboard T{width},{height}\n"))
            .u64(WIDTH, width)
            .u64(HEIGHT, height)
    }

    fn data(mut self, data: &[u8]) -> Self {
        self.0.splice(DATA.., data.iter().copied());
        self.u64(DATA_LENGTH, data.len() as u64)
    }

    /// The file, with checksums of the header and the data as its header length divides them.
    fn sealed(self) -> Vec<u8> {
        let length = u32::from_le_bytes(self.0[HEADER_LENGTH..][..4].try_into().unwrap());
        let length = (length as usize).min(self.0.len());
        let of_data = crc32fast::hash(&self.0[length..]);
        let unsealed = self.u32(DATA_CHECKSUM, of_data).u32(HEADER_CHECKSUM, 0);
        let of_header = crc32fast::hash(&unsealed.0[..length]);
        unsealed.u32(HEADER_CHECKSUM, of_header).0
    }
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
fn a_version_2_tree_opens() {
    let gun = Universe::load(in_repository("tests/samples/v2-tree.lgrid")).unwrap();
    assert_eq!((gun.size(), gun.generation()), (None, 30 << 30));
    assert_eq!(gun.population(), 36 + (5 << 30));
    let mut expected = Universe::load(in_repository("data/gosper-gun.rle")).unwrap();
    expected.step(30 << 30).unwrap();
    assert_eq!(gun, expected);
}

#[test]
fn a_forged_tree_is_refused() {
    // One leaf with a cell, in one branch at each of the two levels above it.
    let mut sound = vec![7, 1, 1, 1];
    sound.extend([0; 15]);
    sound.extend([1, 1, 0, 1, 1, 0]);
    let read = |words: &[u64], version| {
        let data: Vec<u8> = words.iter().copied().flat_map(u64::to_le_bytes).collect();
        let file = Forgery(sample("v2-tree.lgrid")).u32(VERSION, version).data(&data).sealed();
        Loader::new().read(&file[..])
    };
    assert_eq!(cells(&read(&sound, 2).unwrap()), [(-64, -63)]);
    assert!(read(&sound, 1).unwrap_err().to_string().contains("no layout 2"));
    for (at, word, cause) in [
        (0, 6, "impossible level"),
        (0, 64, "impossible level"),
        (0, 8, "more nodes than its data"),
        (1, 2, "its root"),
        (2, u64::MAX, "more nodes than its data"),
        (3, 0, "a node is empty"),
        (20, 2, "does not exist"),
    ] {
        let mut forged = sound.clone();
        forged[at] = word;
        let message = read(&forged, 2).unwrap_err().to_string();
        assert!(message.contains(cause), "{at}: {message}");
    }
}

#[test]
fn a_version_1_checkpoint_of_a_large_pattern_resumes() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 400 --seed 1 -o soup.rle");
    // The first release gave this origin to that soup on the unbounded plane.
    let blinker =
        Forgery::blocks(&[(0, 0, 0b111)]).text("rule B3/S23\norigin 0 B3/S23 0893dc07cbc00ff4\n");
    sandbox.write("saved.lgrid", blinker.sealed());
    let report = sandbox.json("run soup.rle --topology unbounded -g 11 --checkpoint saved.lgrid");
    assert_eq!(report["population"], 6);
}

#[test]
fn a_version_1_checkpoint_resumes() {
    let sandbox = Sandbox::new();
    sandbox.copy("tests/samples/v1-rows.lgrid");
    sandbox.copy("tests/samples/v1-checkpoint.lgrid");
    sandbox.run("run v1-rows.lgrid -g 9 --checkpoint v1-checkpoint.lgrid -o resumed.lgrid");
    sandbox.run("run v1-rows.lgrid -g 9 -o direct.lgrid");
    sandbox.assert_same("resumed.lgrid", "direct.lgrid");

    // A run that ignored the checkpoint would give those bytes too. So this copy, at generation 11,
    // has only a blinker, which the 5 generations that are left turn upright.
    let blinker = Forgery(sample("v1-checkpoint.lgrid")).data(&[0; 80]).u64(DATA + 32, 0b1110);
    sandbox.write("blinker.lgrid", blinker.sealed());
    sandbox.run("run v1-rows.lgrid -g 9 --checkpoint blinker.lgrid -o resumed.lgrid");
    let resumed = sandbox.load("resumed.lgrid");
    assert_eq!((resumed.generation(), cells(&resumed)), (16, vec![(2, 1), (2, 2), (2, 3)]));
    assert_ne!(cells(&resumed), cells(&sandbox.load("direct.lgrid")));
}

#[test]
fn a_version_2_checkpoint_resumes() {
    let sandbox = Sandbox::new();
    sandbox.copy("tests/samples/v2-tree.lgrid");
    sandbox.copy("tests/samples/v2-checkpoint.lgrid");
    let output = sandbox
        .output("run v2-tree.lgrid -g 90 --checkpoint v2-checkpoint.lgrid -o resumed.mc", "");
    assert!(crate::support::stderr(&output).contains("Continuing from generation 32,212,254,750"));
    sandbox.run("run v2-tree.lgrid -g 90 -o direct.mc");
    sandbox.assert_same("resumed.mc", "direct.mc");
}

#[test]
fn every_flipped_bit_and_every_cut_is_noticed() {
    let loader = Loader::new().format(Format::Lgrid);
    for bytes in ["v1-rows.lgrid", "v1-blocks.lgrid", "v2-tree.lgrid", "v3-rows.lgrid"].map(sample)
    {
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
        (changed(8, 4), "version 4"),
        (changed(32, 8), "header is damaged"),
        (changed(4097, !whole[4097]), "checksum"),
    ] {
        sandbox.write("bad.lgrid", bytes);
        sandbox.refuses("run bad.lgrid -g 1 -o out.lgrid", 1, &["bad.lgrid", cause]);
        assert_eq!(sandbox.files(), ["bad.lgrid"]);
    }
}

/// Checks that each file is refused for its cause, both when it is mapped and when it is a stream.
#[track_caller]
fn assert_refused(cases: impl IntoIterator<Item = (Forgery, &'static str)>) {
    let sandbox = Sandbox::new();
    for (index, (forgery, cause)) in cases.into_iter().enumerate() {
        let bytes = forgery.sealed();
        sandbox.write("bad.lgrid", &bytes);
        for (input, name) in [("bad.lgrid", "bad.lgrid"), ("-", "standard input")] {
            let output = sandbox.output(&format!("run {input} -g 1 -o out.lgrid"), &bytes);
            let message = stderr(&output);
            assert_eq!(output.status.code(), Some(1), "case {index}: {message}");
            assert!(message.contains(name) && message.contains(cause), "case {index}: {message}");
            assert!(!message.contains("checksum"), "case {index}: {message}");
            assert_eq!(sandbox.files(), ["bad.lgrid"]);
        }
    }
}

#[test]
fn impossible_numbers_are_named_despite_right_checksums() {
    let rows = Forgery::rows;
    let block = || Forgery::blocks(&[(0, 0, 1)]);
    assert_eq!(rows().sealed(), sample("v1-rows.lgrid"));
    assert_refused([
        (rows().u32(VERSION, 0), "version"),
        (rows().u32(VERSION, u32::MAX), "version 4294967295"),
        (rows().u32(HEADER_LENGTH, 0), "length"),
        (rows().u32(HEADER_LENGTH, 64), "length"),
        (rows().u32(HEADER_LENGTH, 4104), "length"),
        (rows().u32(HEADER_LENGTH, 8192), "cut short"),
        (rows().u32(HEADER_LENGTH, u32::MAX - 4095), "length"),
        (rows().u64(WIDTH, 0), "disagree"),
        (rows().u64(WIDTH, 71), "disagree"),
        (rows().u64(WIDTH, u64::MAX), "disagree"),
        (rows().u64(HEIGHT, 4), "disagree"),
        (rows().u64(WIDTH, 5).u64(HEIGHT, 70), "disagree"),
        (block().u64(WIDTH, 64).u64(HEIGHT, 64), "disagree"),
        (block().torus(64, 64).u64(WIDTH, 0).u64(HEIGHT, 0), "disagree"),
        (rows().u32(LAYOUT, 2), "layout 2"),
        (rows().u32(LAYOUT, u32::MAX), "layout 4294967295"),
        (rows().u32(LAYOUT, 1), "disagree"),
        (block().u32(LAYOUT, 0), "disagree"),
        (rows().data(&[]), "data length"),
        (rows().data(&[0; 79]), "data length"),
        (rows().data(&[0; 96]), "data length"),
        (rows().u64(DATA_LENGTH, u64::MAX), "data length"),
        // This board's length is 0 in 64 bits.
        (rows().torus(1 << 40, 1 << 40).data(&[]), "data length"),
        (rows().torus(70, 6).u64(DATA_LENGTH, 96), "cut short"),
        (block().data(&[0; 520]), "data length"),
        (block().u64(DATA_LENGTH, 2 * 528), "cut short"),
        (block().u64(DATA_LENGTH, u64::MAX / 528 * 528), "cut short"),
    ]);

    let sandbox = Sandbox::new();
    let vast = rows().torus(1 << 40, 1 << 20).u64(DATA_LENGTH, 1 << 57).sealed();
    sandbox.write("vast.lgrid", &vast);
    sandbox.refuses("info vast.lgrid", 1, &["cut short"]);
    // A stream's length is not known in advance.
    assert_failure(&sandbox.output("info -", &vast), 1, &["not enough disk space"]);

    sandbox.write("old.lgrid", rows().u64(GENERATION, u64::MAX).sealed());
    assert_eq!(sandbox.json("info old.lgrid")["generation"], u64::MAX);
    sandbox.refuses("run old.lgrid -g 1", 1, &["generation"]);
}

#[test]
fn impossible_text_is_named_despite_right_checksums() {
    let rows = Forgery::rows;
    assert_refused([
        (rows().u32(TEXT_LENGTH, 4033), "longer than the header"),
        (rows().u32(TEXT_LENGTH, u32::MAX), "longer than the header"),
        (rows().u32(TEXT_LENGTH, 4032), "no key"),
        (rows().u32(TEXT_LENGTH, 0), "disagree"),
        (rows().text(b"rule B3/S23\nboard T70,5\nname \xFF\n"), "UTF-8"),
        (rows().text(b"rule B3/S23\nboard T70,5\nname \xC3"), "UTF-8"),
        (rows().text("rule B3/S23\nboard T70,5\ncolour red\n"), "key `colour`"),
        (rows().text("rule B3/S23\n\nboard T70,5\n"), "no key"),
        (rows().text("rule B9/S23\nboard T70,5\n"), "rule `B9/S23`"),
        (rows().text("rule WireWorld\nboard T70,5\n"), "rule tables"),
        (rows().text("rule\nboard T70,5\n"), "rule"),
        (rows().text("rule B3/S23\n"), "disagree"),
        (rows().text("rule B3/S23\nboard T71,5\n"), "disagree"),
        (rows().text("rule B3/S23\nboard T0,0\n"), "disagree"),
        (rows().text("rule B3/S23\nboard Q70,5\n"), "board `Q70,5`"),
        (rows().text("rule B3/S23\nboard S70,5\n"), "square"),
        (rows().torus(0, 5), "infinite"),
        (rows().torus(u64::MAX, 5), "2^40"),
    ]);
}

#[test]
fn impossible_cells_are_named_despite_right_checksums() {
    let on_board = |x, y| Forgery::blocks(&[(0, 0, 1), (x, y, 1 | 1 << 63)]).torus(100, 100);
    // A board this large is not kept as rows.
    let on_huge_board = |x, y| on_board(x, y).torus(1 << 40, 1 << 40);
    assert_refused([
        (Forgery::rows().u64(DATA + 8, 1 << 6), "past the board's width"),
        (Forgery::rows().u64(DATA + 72, 1 << 63), "past the board's width"),
        (on_board(37, 0), "does not fit"),
        (on_board(0, 37), "does not fit"),
        (on_huge_board((1 << 40) - 63, 0), "does not fit"),
        (on_huge_board(0, (1 << 40) - 63), "does not fit"),
    ]);
    for place in [-1, -64, 1 << 40, FAR, i64::MAX - 63, i64::MAX, i64::MIN] {
        for (x, y) in [(place, 0), (0, place), (place, place)] {
            assert_refused([
                (on_board(x, y), "does not fit"),
                (on_huge_board(x, y), "does not fit"),
            ]);
        }
    }
    for place in [FAR - 62, FAR + 1, -FAR - 1, i64::MAX - 63, i64::MAX, i64::MIN] {
        for (x, y) in [(place, 0), (0, place), (place, place)] {
            assert_refused([(Forgery::blocks(&[(x, y, 1 | 1 << 63)]), "2^62")]);
        }
    }
}

#[test]
fn odd_blocks_give_their_cells() {
    let sandbox = Sandbox::new();
    let blocks = Forgery::blocks;
    let corners = |x: i64, y: i64| vec![(x, y), (x + 63, y), (x, y + 63), (x + 63, y + 63)];
    let ends = 1 | 1 << 63;
    for (forgery, expected) in [
        (blocks(&[]), vec![]),
        (blocks(&[(i64::MAX, i64::MIN, 0)]), vec![]),
        // Not on multiples of 64, and at the very edges.
        (blocks(&[(-3, 5, ends)]), corners(-3, 5)),
        (blocks(&[(FAR - 63, -FAR, ends)]), corners(FAR - 63, -FAR)),
        (blocks(&[(-FAR, FAR - 63, ends)]), corners(-FAR, FAR - 63)),
        (blocks(&[(36, 36, ends)]).torus(100, 100), corners(36, 36)),
        (blocks(&[(36, 36, ends)]).torus(1 << 40, 1 << 40), corners(36, 36)),
        // Out of order, repeated and overlapping.
        (blocks(&[(63, 0, 1), (0, 0, 1), (0, 0, ends)]), corners(0, 0)),
        // Only dead cells are off the board.
        (
            blocks(&[(-63, 0, 1 << 63), (99, 0, 1)]).torus(100, 64),
            vec![(0, 0), (99, 0), (0, 63), (99, 63)],
        ),
        (blocks(&[(-63, 0, 1 << 63)]).torus(1 << 40, 64), vec![(0, 0), (0, 63)]),
    ] {
        let bytes = forgery.sealed();
        sandbox.write("odd.lgrid", &bytes);
        assert_eq!(cells(&sandbox.load("odd.lgrid")), expected);
        assert_eq!(cells(&Loader::new().read(&bytes[..]).unwrap()), expected);
    }
}
