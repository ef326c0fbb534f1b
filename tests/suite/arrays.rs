//! Which numbers of an array are alive, raw bytes, and binary files that hold no cells.

use lifegrid::{Format, Loader, Remedy, Universe};

use crate::images::{assert_refused, read};
use crate::reading::assert_refuses;
use crate::support::{Sandbox, assert_failure, doubts, drawn, loader_with};

fn npy(dtype: &str, shape: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let header = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({shape}), }}");
    let start = [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes()].concat();
    start.into_iter().chain(data).collect()
}

#[test]
fn spins_of_every_type() {
    let spins = [-1i8, 1, -1];
    for (dtype, data) in [
        ("|i1", spins.map(|spin| spin as u8).to_vec()),
        (">i2", spins.map(|spin| i16::from(spin).to_be_bytes()).concat()),
        ("<i8", spins.map(|spin| i64::from(spin).to_le_bytes()).concat()),
        ("<f2", [0xBC00u16, 0x3C00, 0xBC00].map(u16::to_le_bytes).concat()),
        (">f4", spins.map(|spin| f32::from(spin).to_be_bytes()).concat()),
        ("<f8", spins.map(|spin| f64::from(spin).to_le_bytes()).concat()),
    ] {
        let file = npy(dtype, "1, 3", data);
        assert_refused(Loader::new(), &file, "row 1 has -1", &[Remedy::NameAlive]);
        assert_refused(Loader::new().alive("2"), &file, "both -1 and 1", &[Remedy::NameAlive]);
        for (sign, picture) in [("1", ".#."), ("-1.0", "#.#")] {
            assert_eq!(read(Loader::new().alive(sign), &file), (picture.into(), vec![]), "{dtype}");
        }
    }
    let error = Loader::new().alive("-1").read(&npy("|u1", "1, 1", [255])[..]).unwrap_err();
    assert!(error.to_string().contains("can be `-1`"), "{error}");
}

#[test]
fn nan_is_no_cell() {
    let values = [1.0, -0.0, f32::INFINITY, 0.0, 1.0, f32::NAN];
    for file in [
        npy("<f4", "2, 3", values.map(f32::to_le_bytes).concat()),
        npy(">f8", "2, 3", values.map(|value| f64::from(value).to_be_bytes()).concat()),
    ] {
        let error = Loader::new().read(&file[..]).unwrap_err();
        assert!(error.to_string().contains("row 2 has NaN"), "{error}");
        let board = Loader::new().alive("0").read(&file[..]).unwrap();
        assert_eq!(drawn(&board), ".#./#..");
        assert!(matches!(&doubts(&board)[..], [warning] if warning.contains("missing values")));
    }
}

#[test]
fn values_that_may_be_states_get_a_warning_wherever_they_are() {
    let warnings = |last: u8| {
        let cells = [0, 1].into_iter().cycle().take(999 * 1000 - 1).chain([last]);
        let board = Loader::new().read(&npy("|u1", "999, 1000", cells)[..]).unwrap();
        board.warnings().iter().map(|it| it.remedies().to_vec()).collect::<Vec<_>>()
    };
    assert_eq!(warnings(2), [[Remedy::NameAlive, Remedy::ReadAsStates]]);
    assert!(warnings(1).is_empty());
}

/// Rows after a 0 and two other values are read by a quicker path.
#[test]
fn later_rows_are_checked_like_the_first() {
    let file = |dtype: &str, last: f64| {
        let bytes = |number: f64| match dtype {
            "<f4" => (number as f32).to_le_bytes().to_vec(),
            "<f8" => number.to_le_bytes().to_vec(),
            ">f8" => number.to_be_bytes().to_vec(),
            ">i2" => (number as i16).to_be_bytes().to_vec(),
            _ => (number as i64).to_le_bytes()[..dtype[2..].parse().unwrap()].to_vec(),
        };
        npy(dtype, "2, 3", [-0.0, 1.0, 2.0, 7.0, 0.0, last].into_iter().flat_map(bytes))
    };
    for dtype in ["|i1", "<i2", ">i2", "<i4", "<i8", "<f4", "<f8", ">f8"] {
        assert_eq!(read(Loader::new(), &file(dtype, 127.0)).0, ".##/#.#", "{dtype}");
        assert_refused(Loader::new(), &file(dtype, -1.0), "row 2 has -1", &[Remedy::NameAlive]);
    }
    for dtype in ["|u1", ">i2", "<u8"] {
        assert_eq!(read(Loader::new(), &file(dtype, 128.0)).0, ".##/#.#", "{dtype}");
    }
    for dtype in ["<f4", "<f8"] {
        assert_eq!(read(Loader::new(), &file(dtype, 1e30)).0, ".##/#.#", "{dtype}");
        for (number, cause) in [(0.25, "fraction"), (4194304.5, "fraction"), (f64::NAN, "NaN")] {
            assert_refused(Loader::new(), &file(dtype, number), cause, &[Remedy::NameAlive]);
        }
    }
}

#[test]
fn values_that_are_no_cells_are_refused_with_the_cause() {
    let name = [Remedy::NameAlive];
    let doubles =
        |shape, values: &[f64]| npy("<f8", shape, values.iter().flat_map(|it| it.to_le_bytes()));
    for (file, cause) in [
        (doubles("1, 3", &[0.0, 1.0, 0.02]), "0.02, which is a fraction"),
        (npy("<f2", "1, 1", 0x3800u16.to_le_bytes()), "0.5"),
        (doubles("1, 3", &[-1.0; 3]), "negative"),
        (npy("|u1", "1, 3", [1, 2, 1]), "both 1 and 2, and no 0"),
        (doubles("2, 2", &[0.0, 3.0, 4.0, 1.0]), "coordinates"),
        (doubles("2, 70", &[&[1.0; 139][..], &[0.5]].concat()), "row 2 has 0.5"),
    ] {
        assert_refused(Loader::new(), &file, cause, &name);
    }
    let ages = npy("|u1", "1, 4", [0, 1, 2, 3]);
    assert_eq!(
        read(Loader::new(), &ages),
        (".###".into(), vec![Remedy::NameAlive, Remedy::ReadAsStates])
    );
    assert_eq!(read(Loader::new().alive("1").alive("X").alive("3"), &ages).0, ".#.#");
    assert_refused(Loader::new(), &npy("|u1", "1, 3, 1", [0, 1, 0]), "a row or a column", &[]);

    for flags in ["", "--from json", "--from csv"] {
        assert_refuses(flags, "[[-1,1,1],[1,1,-1]]", "neither means dead", &name);
        assert_refuses(flags, "[[0.1,0.7,0.2]]", "neither means dead", &name);
        assert_refuses(flags, "[[-1,-1,-1]]", "every cell is `-1`", &name);
    }
    assert_refuses("--from csv", "-1,1,1\n1,1,-1\n", "neither means dead", &name);
    assert_refuses("", "[[0,0.3,0.9]]", "several values", &[name[0], Remedy::ReadAsCsv]);
}

#[test]
fn raw_bytes_need_a_size_and_then_no_name() {
    let sized = |size| loader_with(&["--size", size]);
    // The second and third start as an icon and a font do.
    for (bytes, picture) in [
        ([0, 255, 0, 255, 255, 0], ".#./##."),
        ([0, 0, 1, 0, 1, 0], "..#/.#."),
        ([0, 1, 0, 0, 0, 1], ".#./..#"),
        ([255; 6], "###/###"),
        ([0; 6], ".../..."),
    ] {
        assert_eq!(read(sized("3x2"), &bytes), (picture.into(), vec![]));
        assert_refused(sized("4x2"), &bytes, "not text", &[]);
    }
    let raw = |size| sized(size).format(Format::Raw);
    assert_refused(raw("4x2"), &[1; 6], "cut short", &[]);
    assert_refused(raw("2x2"), &[1; 6], "more data", &[]);
    assert_refused(raw("3x1"), b"010", "both 48 and 49", &[Remedy::NameAlive]);
    assert_eq!(read(raw("3x1").alive("49"), b"010").0, ".#.");

    let sandbox = Sandbox::new();
    sandbox.run("random --size 700x300 -o soup.bin -o soup.raw.gz -o soup.pbm");
    sandbox.write("soup.dat", sandbox.read("soup.bin"));
    assert_eq!(sandbox.read("soup.bin"), sandbox.load("soup.pbm").to_bytes().unwrap());
    for name in ["soup.bin", "soup.raw.gz", "soup.dat"] {
        sandbox.run(&format!("diff {name} soup.pbm --size 700x300"));
    }
    sandbox.refuses("info soup.bin", 1, &["--size"]);
    sandbox.refuses("info soup.dat --size 700x301", 1, &["cut short"]);
    sandbox.write("text.bin", "010\n011\n");
    assert_eq!(drawn(&sandbox.load("text.bin")), ".#./.##");
}

#[test]
fn a_flat_array_takes_the_rows_of_the_size() {
    let file = npy("|u1", "6,", [0, 1, 1, 0, 0, 1]);
    assert_eq!(read(loader_with(&["--size", "3x2"]), &file).0, ".##/..#");
    assert_refused(Loader::new(), &file, "6 values", &[Remedy::GiveSize]);
}

#[test]
fn no_format_is_read_from_another_formats_bytes() {
    let sandbox = Sandbox::new();
    let soup = Universe::random("16x9".parse().unwrap(), Default::default(), 0.5, 1).unwrap();
    let (binary, text): (Vec<Format>, Vec<_>) = Format::ALL.iter().partition(|it| it.is_binary());
    for written in binary {
        let mut file = Vec::new();
        soup.write(written, &mut file).unwrap();
        for &named in &text {
            let error = Loader::new().format(named).read(&file[..]).unwrap_err().to_string();
            let cause = format!("is {written}, and not {named}");
            assert!(
                error.contains(if written == Format::Raw { "not text" } else { &cause }),
                "{error}"
            );
        }
    }
    let noise: Vec<_> =
        (1..500u32).map(|at| (at.wrapping_mul(2_654_435_761) >> 13) as u8).collect();
    for (bytes, cause) in [
        (&b"MM\0*\0\0\0\x08\0\x09\x01\0"[..], "TIFF image; convert it"),
        (b"RIFF\x1a\0\0\0WEBPVP8L\x0d\0\0\0", "WEBP"),
        (b"GIF89a\x03\0\x03\0\x80\0\0", "GIF"),
        (b"\xFF\xD8\xFF\xE0\0\x10JFIF\0", "JPEG"),
        (b"%PDF-1.4\n1 0 obj\n", "PDF"),
        (b"BZh91AY&SY\x01\x02\0\x03", "bzip2"),
        (b"SQLite format 3\0\x10\0\x01", ".sqlite"),
        (&noise, "not text"),
    ] {
        for flags in ["", "--from coords", "--from cells", "--from rle"] {
            assert_failure(&sandbox.output(&format!("info - {flags}"), bytes), 1, &[cause]);
        }
    }
}
