//! Which pixels and which values of an array are alive.

use lifegrid::{Format, Loader, Remedy, Universe};

use crate::support::{drawn, in_repository};

fn npy(dtype: &str, shape: &str, data: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let header = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({shape}), }}");
    let start = [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes()].concat();
    start.into_iter().chain(data).collect()
}

/// The picture, and the remedies of all warnings.
#[track_caller]
fn read(loader: Loader, file: &[u8]) -> (String, Vec<Remedy>) {
    let loaded = loader.read_with_details(file).unwrap();
    let remedies =
        loaded.warnings().iter().flat_map(|warning| warning.remedies().to_vec()).collect();
    (drawn(&loaded.into_universe()), remedies)
}

fn pam(depth: u8, brightest: u16, pixels: &[u8]) -> Vec<u8> {
    let header = format!(
        "P7\n# a comment\nHEIGHT 1\nWIDTH 3\nDEPTH {depth}\nMAXVAL {brightest}\nTUPLTYPE ANY\nENDHDR\n"
    );
    [header.as_bytes(), pixels].concat()
}

#[test]
fn netpbm_in_colour() {
    for (file, white) in [
        (b"P3 3 1 9\n0 0 0  9 9 9  0 0 0\n".to_vec(), "9"),
        (b"P6 3 1 255\n\0\0\0\xFF\xFF\xFF\0\0\0".to_vec(), "255"),
        (b"P6 3 1 258\n\0\0\0\0\0\0\x01\x02\x01\x02\x01\x02\0\0\0\0\0\0".to_vec(), "258"),
        (pam(1, 1, &[0, 1, 0]), "1"),
        (pam(1, 258, &[0, 0, 1, 2, 0, 0]), "258"),
        (pam(2, 255, &[0, 255, 7, 1, 7, 0]), "7"),
        (pam(4, 255, &[0, 0, 0, 255, 7, 7, 7, 255, 7, 7, 7, 0]), "7"),
    ] {
        assert_eq!(read(Loader::new(), &file), (".#.".into(), vec![]), "{white}");
        assert_eq!(read(Loader::new().alive(white), &file), (".#.".into(), vec![]), "{white}");
        assert!(Loader::new().read(&file[..file.len() - 2]).is_err(), "{white}");
    }
    assert_eq!(read(Loader::new().alive("0"), b"P4 3 1\n\x40").0, "#.#");
    assert_eq!(read(Loader::new().alive("0"), b"P1 3 1\n010").0, "#.#");
    for (file, sign, cause) in [
        (pam(5, 1, &[0; 15]), "1", "DEPTH from 1 to 4"),
        (pam(1, 1, &[0; 3]), "2", "from 0 to 1"),
        (pam(1, 1, &[0; 3]), "X", "are numbers"),
    ] {
        let error = Loader::new().alive(sign).read(&file[..]).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn ink_on_white_gets_a_warning_until_it_is_settled() {
    let png = std::fs::read(in_repository("tests/cases/ink-on-white.png")).unwrap();
    for file in [&png[..], b"P2 4 1 255 255 0 255 255", b"P3 4 1 1  1 1 1  0 0 0  1 1 1  1 1 1"] {
        assert_eq!(read(Loader::new(), file).1, [Remedy::Invert]);
        let (ink, remedies) = read(Loader::new().invert(true), file);
        assert!(ink.matches('#').count() * 4 <= ink.len() && remedies.is_empty());
        assert_eq!(read(Loader::new().alive("0"), file), (ink, vec![]));
    }
}

#[test]
fn the_live_grey_of_a_one_bit_png_is_named_either_way() {
    let mut file = Vec::new();
    Universe::from_cells(&[(0, 0), (2, 0)]).unwrap().write(Format::Png, &mut file).unwrap();
    for (sign, picture) in [("1", "#.#"), ("255", "#.#"), ("0", ".#.")] {
        assert_eq!(read(Loader::new().alive(sign), &file), (picture.into(), vec![]));
    }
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
        assert_eq!(read(Loader::new(), &file), ("###".into(), vec![Remedy::NameAlive]), "{dtype}");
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
        assert!(matches!(board.warnings(), [warning] if warning.contains("missing values")));
    }
}
