//! Which pixels are alive, and what else an image keeps.

use image::ExtendedColorType;
use image::codecs::bmp::BmpEncoder;
use lifegrid::{ErrorKind, Format, Loader, Remedy, Universe, Workspace};
use png::{BitDepth, ColorType};

use crate::support::{Sandbox, cells, doubts, drawn, in_repository, stderr};

/// The picture, and the remedies of all warnings.
#[track_caller]
pub fn read(loader: Loader, file: &[u8]) -> (String, Vec<Remedy>) {
    let loaded = loader.read(file).unwrap();
    let remedies =
        loaded.warnings().iter().flat_map(|warning| warning.remedies().to_vec()).collect();
    (drawn(&loaded), remedies)
}

fn pam(depth: u8, brightest: u16, pixels: &[u8]) -> Vec<u8> {
    typed_pam("", depth, brightest, pixels)
}

fn typed_pam(tuple_type: &str, depth: u8, brightest: u16, pixels: &[u8]) -> Vec<u8> {
    let header = format!(
        "P7\n# a comment\nHEIGHT 1\nWIDTH 3\nDEPTH {depth}\nMAXVAL {brightest}\nTUPLTYPE {tuple_type}\nENDHDR\n"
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
    Loader::new().read(&b"101"[..]).unwrap().write(Format::Png, &mut file).unwrap();
    for (sign, picture) in [("1", "#.#"), ("255", "#.#"), ("0", ".#.")] {
        assert_eq!(read(Loader::new().alive(sign), &file), (picture.into(), vec![]));
    }
}

#[track_caller]
pub fn assert_refused(loader: Loader, file: &[u8], cause: &str, remedies: &[Remedy]) {
    let error = loader.read(file).expect_err(cause);
    assert!(error.to_string().contains(cause), "{error}");
    assert_eq!(error.remedies(), remedies, "{error}");
}

/// A PNG of eight bits a sample, which `prepare` may give further chunks.
fn png_with(
    width: u32,
    colour: ColorType,
    pixels: &[u8],
    prepare: impl FnOnce(&mut png::Encoder<'_, &mut Vec<u8>>),
) -> Vec<u8> {
    let mut file = Vec::new();
    let height = (pixels.len() / colour.samples()) as u32 / width;
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(colour);
    encoder.set_depth(BitDepth::Eight);
    prepare(&mut encoder);
    encoder.write_header().unwrap().write_image_data(pixels).unwrap();
    file
}

fn png(width: u32, colour: ColorType, pixels: &[u8]) -> Vec<u8> {
    png_with(width, colour, pixels, |_| ())
}

fn bmp(width: u32, colour: ExtendedColorType, pixels: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let height = 8 * pixels.len() as u32 / u32::from(colour.bits_per_pixel()) / width;
    BmpEncoder::new(&mut file).encode(pixels, width, height, colour).unwrap();
    file
}

#[test]
fn the_one_colour_beside_transparency_is_alive() {
    let ink = [9, 9, 9, 0, 0, 0, 0, 255, 0, 0, 0, 0];
    let indexed = png_with(3, ColorType::Indexed, &[0, 1, 0], |encoder| {
        encoder.set_palette(&[255, 255, 255, 0, 0, 0][..]);
        encoder.set_trns(&[0][..]);
    });
    let keyed = png_with(3, ColorType::Grayscale, &[255, 0, 255], |it| it.set_trns(&[0, 255][..]));
    for file in [
        png(3, ColorType::Rgba, &ink),
        png(3, ColorType::Rgba, &[0, 0, 0, 0, 200, 0, 0, 255, 0, 0, 0, 0]),
        png(3, ColorType::GrayscaleAlpha, &[0, 0, 0, 128, 255, 0]),
        indexed,
        keyed,
        bmp(3, ExtendedColorType::Rgba8, &ink),
        typed_pam("RGB_ALPHA", 4, 255, &ink),
        typed_pam("BLACKANDWHITE_ALPHA", 2, 1, &[1, 0, 0, 1, 0, 0]),
    ] {
        assert_eq!(read(Loader::new(), &file), (".#.".into(), vec![]));
        assert_eq!(read(Loader::new().invert(true), &file), ("#.#".into(), vec![]));
    }
    // Black is no ink without transparency, nor if another colour comes, however late.
    assert_eq!(read(Loader::new(), &png(1, ColorType::GrayscaleAlpha, &[0, 255, 0, 255])).0, "./.");
    let late = png(2, ColorType::GrayscaleAlpha, &[0, 255, 0, 0, 0, 255, 0, 0, 0, 255, 9, 255]);
    assert_eq!(read(Loader::new(), &late), ("../../.#".into(), vec![]));
}

#[test]
fn colours_of_which_none_means_dead_are_refused() {
    let name = [Remedy::NameAlive];
    let two = [0, 0, 128, 255, 255, 0, 0, 0, 128];
    for file in [
        png(3, ColorType::Rgb, &two),
        bmp(3, ExtendedColorType::Rgb8, &two),
        [&b"P6 3 1 255\n"[..], &two].concat(),
        b"P3 3 1 255  0 0 128  255 255 0  0 0 128".to_vec(),
    ] {
        for loader in [Loader::new(), Loader::new().invert(true)] {
            assert_refused(loader, &file, "#000080 and the colour #ffff00", &name);
        }
        for sign in ["yellow", "#ffff00", "FFFF00"] {
            assert_eq!(read(Loader::new().alive(sign), &file), (".#.".into(), vec![]));
        }
        assert_eq!(read(Loader::new().alive("navy").alive("yellow"), &file).0, "###");
        assert_refused(Loader::new().alive("red"), &file, "no cell is `red`", &name);
    }
    assert_refused(Loader::new(), b"P5 2 1 255\n\x10\xF0", "grey 16 and the grey 240", &name);
    assert_refused(Loader::new(), &png(1, ColorType::Rgb, &two[..3]), "every pixel", &name);

    let shaded = png(4, ColorType::Grayscale, &[0, 90, 255, 255]);
    assert_refused(Loader::new(), &shaded, "too little black", &[name[0], Remedy::Invert]);
    assert_eq!(read(Loader::new().invert(true), &shaded).0, "#...");
    let ages = png(4, ColorType::Grayscale, &[0, 1, 0, 2]);
    assert_eq!(read(Loader::new(), &ages), (".#.#".into(), name.into()));
}

#[test]
fn a_picture_for_people_is_not_read_as_cells() {
    let sandbox = Sandbox::new();
    sandbox.copy("data/glider.rle");
    for style in ["", "--live-color black", "--dead-color black --grid", "--region 50,50,4x4"] {
        sandbox.run(&format!("show glider.rle {style} -o shown.png"));
        sandbox.refuses("info shown.png", 1, &["picture for people"]);
    }
    sandbox.run("show glider.rle --cell-size 1 --live-color red -o shown.png");
    assert_eq!(sandbox.json("info shown.png --alive red")["population"], 5);
    // This one has no mark.
    sandbox.copy("docs/gun.png");
    sandbox.refuses("info gun.png", 1, &["no black", "--alive"]);
}

#[test]
fn an_enlarged_picture_gets_a_warning() {
    let glider = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];
    let warnings = |live: &[(usize, usize)], zoom: usize, gap: usize| {
        let side = 5 * zoom + 1;
        let is_live = |x: usize, y: usize| {
            live.contains(&(x / zoom, y / zoom)) && x % zoom >= gap && y % zoom >= gap
        };
        let greys: Vec<_> =
            (0..side * side).map(|at| 255 * is_live(at % side, at / side) as u8).collect();
        let files = [
            png(side as u32, ColorType::Grayscale, &greys),
            bmp(side as u32, ExtendedColorType::L8, &greys),
            [format!("P5 {side} {side} 255\n").as_bytes(), &greys].concat(),
        ];
        files.map(|file| doubts(&Loader::new().read(&file[..]).unwrap()).concat())
    };
    for (zoom, gap) in [(2, 0), (3, 0), (10, 1), (70, 0)] {
        let mention = format!("about {} pixels a cell", zoom - gap);
        assert!(warnings(&glider, zoom, gap).iter().all(|it| it.contains(&mention)), "{zoom}");
    }
    assert_eq!(warnings(&glider, 1, 0), ["", "", ""]);
    assert_eq!(warnings(&[(0, 0), (1, 0), (0, 1), (1, 1)], 1, 0), ["", "", ""]);
}

#[test]
fn a_png_runs_on_as_its_universe_would() {
    let sandbox = Sandbox::new();
    for soup in [
        "--rule B36/S23:T40,30",
        "--rule B2-a/S12:K12*+1,10",
        "--size 9 --topology unbounded --rule HighLife",
    ] {
        sandbox.run(&format!("random {soup} -o soup.rle"));
        let first = sandbox.output("run soup.rle -g 7 -o half.png --json", "");
        assert_eq!(stderr(&first), "", "{soup}");
        sandbox.run("run half.png -g 8 -o parts.rle");
        sandbox.run("run soup.rle -g 15 -o whole.rle");
        sandbox.assert_same("parts.rle", "whole.rle");
    }
    let live = sandbox.load("half.png").bounding_box().unwrap();
    let torus = sandbox.json("info half.png --topology torus");
    assert_eq!((&torus["width"], &torus["topology"]), (&live.width.into(), &"torus".into()));
    let inverted = sandbox.output("convert whole.rle dark.png --invert", "");
    assert!(stderr(&inverted).contains("leaves out the unbounded plane"), "{}", stderr(&inverted));
}

#[test]
fn only_our_own_text_in_a_png_states_facts() {
    let stating = |software: &str, rule: &str| {
        let file = png_with(3, ColorType::Grayscale, &[0, 255, 0], |encoder| {
            encoder.add_text_chunk("Software".into(), software.into()).unwrap();
            if !rule.is_empty() {
                encoder.add_text_chunk("Rule".into(), rule.into()).unwrap();
            }
        });
        let board = Loader::new().read(&file[..]).unwrap();
        (format!("{}:{}", board.rule(), board.shape().unwrap()), board.warnings().len())
    };
    assert_eq!(stating("lifegrid", "B36/S23:T3,1"), ("B36/S23:T3,1".into(), 0));
    assert_eq!(stating("lifegrid", "B36/S23:T9,9"), ("B36/S23:P3,1".into(), 1));
    assert_eq!(stating("lifegrid", ""), ("B3/S23:P3,1".into(), 0));
    assert_eq!(stating("other", "of thirds"), ("B3/S23:P3,1".into(), 0));
}

#[test]
fn later_frames_get_a_warning() {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 3, 1);
    encoder.set_animated(2, 0).unwrap();
    let mut writer = encoder.write_header().unwrap();
    writer.write_image_data(&[0, 255, 0]).unwrap();
    writer.write_image_data(&[255, 0, 0]).unwrap();
    writer.finish().unwrap();
    let board = Loader::new().read(&file[..]).unwrap();
    assert_eq!(drawn(&board), ".#.");
    assert!(matches!(&doubts(&board)[..], [warning] if warning.contains("2 frames")));
}

#[test]
fn a_tuple_type_says_what_the_planes_are() {
    for file in [
        typed_pam("GRAYSCALE", 2, 255, &[0, 9, 7, 0, 0, 9]),
        typed_pam("RGB", 4, 255, &[0, 0, 0, 9, 7, 7, 7, 0, 0, 0, 0, 9]),
        typed_pam("CELLS", 1, 1, &[0, 1, 0]),
    ] {
        assert_eq!(read(Loader::new(), &file), (".#.".into(), vec![]));
    }
    assert_refused(Loader::new(), &typed_pam("CMYK", 4, 255, &[0; 12]), "`CMYK`", &[]);
    assert_refused(Loader::new(), &typed_pam("RGB", 2, 255, &[0; 6]), "DEPTH of 3", &[]);
}

#[test]
fn bitmaps_are_read_within_their_limits() {
    let file = bmp(2, ExtendedColorType::L8, &[0, 255, 0, 0, 255, 0]);
    assert_eq!(read(Loader::new(), &file), (".#/../#.".into(), vec![]));
    assert_refused(Loader::new(), &file[..file.len() - 4], "cut short", &[]);
    let mut vast = file.clone();
    vast[18..26].copy_from_slice(&[9000u32, 9000].map(u32::to_le_bytes).concat());
    let small = Loader::new().workspace(Workspace::new().memory(1 << 20));
    assert_refused(small, &vast, "16 MiB", &[Remedy::RaiseMemory]);

    let wide = Universe::from_cells(&[(0, 0), (65_535, 0)]).unwrap();
    assert_eq!(wide.write(Format::Bmp, Vec::new()).unwrap_err().kind(), ErrorKind::OutOfRange);
    // Text that starts as a bitmap does is still text.
    assert_eq!(cells(&Loader::new().read(&b"BMX track\nx = 1, y = 1\no!"[..]).unwrap()), [(0, 0)]);
}

#[test]
fn a_png_of_ours_that_states_no_rule_is_life_on_a_plane() {
    let board = Universe::load(in_repository("tests/samples/bare.png")).unwrap();
    assert_eq!((drawn(&board), board.name()), ("...../.###./.#.../.....".into(), Some("kept")));
    assert_eq!(format!("{}:{}", board.rule(), board.shape().unwrap()), "B3/S23:P5,4");
}
