//! Files that are large enough to be read and written in pieces, on several threads.

use std::io::Read;

use lifegrid::{Error, Format, Loader, Universe, Workspace, rayon};

use crate::support::{Sandbox, general_formats};

/// A small budget makes small pieces, so that a megabyte has many.
const BUDGET: u64 = 24 << 20;

fn soup(size: &str, density: f64) -> Universe {
    Universe::random(size.parse().unwrap(), Default::default(), density, 3).unwrap()
}

fn bytes_of(universe: &Universe, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    universe.write(format, &mut bytes).unwrap();
    bytes
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// What comes of reading `bytes` from a file and from a stream, on one thread and on three.
fn readings(loader: Loader, bytes: &[u8]) -> Vec<Result<Universe, Error>> {
    let sandbox = Sandbox::new();
    sandbox.write("file", bytes);
    let loader = loader.workspace(Workspace::new().memory(BUDGET));
    let both = || [loader.load(sandbox.path("file")), loader.read(bytes)];
    [1, 3].into_iter().flat_map(|threads| on_threads(threads, both)).collect()
}

#[track_caller]
fn assert_reads(format: Format, bytes: &[u8], expected: &Universe) {
    let loader = Loader::new().format(format).size(expected.size().unwrap());
    for reading in readings(loader, bytes) {
        let universe = reading.unwrap();
        assert!(universe.has_same_cells(expected), "{format}");
        assert_eq!(universe.warnings(), [], "{format}");
    }
}

/// A soup whose file has from about one to a few megabytes.
fn sample(format: Format) -> Universe {
    match format {
        Format::Life | Format::Coords => soup("1001x700", 0.3),
        Format::Pbm | Format::Png | Format::Lgrid | Format::Bmp => soup("3001x3100", 0.3),
        _ => soup("1301x1100", 0.3),
    }
}

/// The start of a line that is three quarters into `text`, and its number.
fn late_line(text: &[u8]) -> (usize, usize) {
    let start = text[..text.len() / 4 * 3].iter().rposition(|&byte| byte == b'\n').unwrap() + 1;
    (start, text[..start].iter().filter(|&&byte| byte == b'\n').count() + 1)
}

const LINED: [Format; 7] = [
    Format::Rle,
    Format::Macrocell,
    Format::Cells,
    Format::Life,
    Format::Coords,
    Format::Text,
    Format::Csv,
];

#[test]
fn every_format_comes_back_whole_and_has_the_same_bytes_on_any_threads() {
    for &format in general_formats().filter(|&&format| format != Format::Bmp) {
        let board = sample(format);
        let [bytes, again] = [1, 3].map(|it| on_threads(it, || bytes_of(&board, format)));
        assert!(bytes == again && bytes.len() > 700 << 10, "{format}");
        assert_reads(format, &bytes, &board);
    }
}

#[test]
fn line_ends_marks_and_comments_far_into_a_file_change_nothing() {
    for format in LINED {
        let board = sample(format);
        let text = String::from_utf8(bytes_of(&board, format)).unwrap();
        let (top, bottom) = text.split_at(late_line(text.as_bytes()).0);
        let comment = if format == Format::Cells { "! a remark" } else { "#C a remark" };
        for variant in [
            text.replace('\n', "\r\n"),
            format!("\u{FEFF}{text}"),
            format!("{top}{}", bottom.replace('\n', "\r")),
            format!("{top}{comment}\n{bottom}"),
        ] {
            assert_reads(format, variant.as_bytes(), &board);
        }
    }
}

#[test]
fn an_error_far_into_a_file_names_its_line() {
    for format in LINED {
        let text = bytes_of(&sample(format), format);
        let (start, line) = late_line(&text);
        let fault = match format {
            Format::Macrocell => "4 0 0 999999999 0\n",
            Format::Rle => "3b?\n",
            Format::Cells => "..O?.\n",
            Format::Csv => "1,0,1\n",
            _ => "101\n",
        };
        let damaged = [&text[..start], fault.as_bytes(), &text[start..]].concat();
        for reading in readings(Loader::new().format(format), &damaged) {
            let message = reading.unwrap_err().to_string();
            let place = message.split("line ").nth(1).unwrap().split([',', ':']).next();
            assert_eq!(place, Some(&*line.to_string()), "{format}: {message}");
        }
    }
}

#[test]
fn a_run_that_cannot_be_drawn_names_its_line() {
    for rows in [3, 600_000] {
        let text = format!("x = 0, y = 0\n{}90000000000o$\n{0}!", "bo$\n".repeat(rows));
        let loader = Loader::new().workspace(Workspace::new().memory(24 << 20));
        let message = loader.read(text.as_bytes()).unwrap_err().to_string();
        assert!(message.contains(&format!("line {}, column 12", rows + 2)), "{message}");
    }
}

#[test]
fn an_error_comes_before_a_later_failure_of_its_stream() {
    struct Failing;
    impl Read for Failing {
        fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
            Err(std::io::Error::other("unplugged"))
        }
    }
    for (middle, expected) in [("?", "line 100002, column 1"), ("", "unplugged")] {
        let text = format!("x = 0, y = 0\n{}{middle}{0}", "bo$\n".repeat(100_000));
        let read = || Loader::new().read(text.as_bytes().chain(Failing));
        let message = on_threads(3, read).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn an_odd_value_or_an_end_far_into_an_array_names_its_row() {
    let board = sample(Format::Npy);
    let mut bytes = bytes_of(&board, Format::Npy);
    let start_of_row = |row: usize| 128 + 1301 * (row - 1);
    for reading in readings(Loader::new(), &bytes[..start_of_row(901) + 7]).split_off(3) {
        assert!(reading.unwrap_err().to_string().contains("ends in row 901"));
    }
    let kind = bytes.windows(3).position(|it| it == b"|u1").unwrap();
    bytes[kind + 1] = b'i';
    bytes[start_of_row(900) + 5] = 0xFF;
    for reading in readings(Loader::new(), &bytes) {
        assert!(reading.unwrap_err().to_string().contains("row 900 has -1"));
    }
}

#[test]
fn long_runs_and_long_rows_cross_pieces() {
    // The rows are longer than a piece, and have solid stretches that are too.
    let mut board = soup("1500000x4", 0.5);
    for (x, y, density) in [(100_001, 0, 1.0), (0, 1, 0.0), (200_000, 2, 1.0), (0, 3, 1.0)] {
        board.paste(&soup("1300000x1", density), x, y, lifegrid::PasteMode::Copy).unwrap();
    }
    for format in [Format::Rle, Format::Macrocell, Format::Text, Format::Npy, Format::Png] {
        assert_reads(format, &on_threads(3, || bytes_of(&board, format)), &board);
    }
    let runs = String::from_utf8(bytes_of(&board, Format::Rle)).unwrap().replace('\n', "");
    let body = runs.split_once(",4").unwrap().1.bytes().filter(|byte| !byte.is_ascii_digit());
    let tags: Vec<_> = body.collect();
    assert!(tags.windows(2).all(|pair| pair[0] != pair[1]), "runs of one kind are joined");
}

#[test]
fn a_dense_pattern_has_the_same_bytes_in_any_layout_and_budget() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 4100x4500 --density 0.2 -o board.lgrid");
    sandbox.run("run board.lgrid -g 1 --engine stripes -o a.mc -o a.rle --threads 1");
    sandbox.run("run board.lgrid -g 1 --engine tiles -o b.mc -o b.rle --threads 3");
    sandbox.run("run board.lgrid -g 1 -o c.mc -o c.rle --memory 1M");
    for name in ["b", "c"] {
        sandbox.assert_same("a.mc", &format!("{name}.mc"));
        sandbox.assert_same("a.rle", &format!("{name}.rle"));
    }
    assert_eq!(sandbox.load("a.mc"), sandbox.load("a.rle"));
}

#[test]
fn blocks_are_read_compared_and_drawn_as_rows_are() {
    let sandbox = Sandbox::new();
    for seed in [1, 2] {
        sandbox.run(&format!("random --size 9000x8200 --seed {seed} -o rows{seed}.lgrid"));
        sandbox
            .run(&format!("convert rows{seed}.lgrid {seed}.lgrid --topology unbounded --at 0,0"));
    }
    let expected = sandbox.output("diff rows1.lgrid rows2.lgrid --json --threads 1", "").stdout;
    let found = sandbox.output("diff 1.lgrid 2.lgrid --json --threads 3", "").stdout;
    assert!(found == expected && found.starts_with(b"{\"differences\":36"));
    sandbox.run("diff 1.lgrid rows1.lgrid --threads 3");
    sandbox.run("show rows1.lgrid --region -5,3,9001x8000 -o a.png --threads 1");
    sandbox.run("show 1.lgrid --region -5,3,9001x8000 -o b.png --threads 3");
    sandbox.assert_same("a.png", "b.png");

    let mut damaged = sandbox.read("1.lgrid");
    let middle = damaged.len() / 2 / 528 * 528 + 4096 + 100;
    damaged[middle] ^= 1;
    let error = Loader::new().read(&damaged[..]).unwrap_err();
    assert!(error.to_string().contains("checksum"), "{error}");
}
