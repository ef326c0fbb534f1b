//! Round trips through every format, and damaged copies of each.

use lifegrid::{Format, Loader, Size, Topology, Universe, Workspace};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::support::{Sandbox, cells, seeded};

const WHOLE: [Format; 3] = [Format::Lgrid, Format::Rle, Format::Macrocell];
const PLACED: [Format; 2] = [Format::Life, Format::Coords];
const GRIDS: [Format; 12] = [
    Format::Cells,
    Format::Text,
    Format::Csv,
    Format::Json,
    Format::Pbm,
    Format::Pgm,
    Format::Png,
    Format::Npy,
    Format::Ppm,
    Format::Pam,
    Format::Bmp,
    Format::Raw,
];

fn bytes(universe: &Universe, format: Format) -> Vec<u8> {
    let mut bytes = Vec::new();
    universe.write(format, &mut bytes).unwrap();
    bytes
}

/// A loader that must find the format by itself, where that is possible.
fn loader(format: Format) -> Loader {
    if format == Format::Coords { Loader::new().format(format) } else { Loader::new() }
}

fn every_format() -> Vec<Format> {
    [&WHOLE[..], &PLACED, &GRIDS].concat()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn boards_come_back(
        width in prop_oneof![1..10u64, 60..70u64, 120..200u64],
        height in prop_oneof![1..4u64, 60..70u64],
        density in select(&[0.0, 0.01, 0.5, 0.99, 1.0][..]),
        topology in select(&[Topology::Plane, Topology::Torus, Topology::CrossSurface][..]),
    ) {
        let size = Size::new(width, height).unwrap();
        let mut board = Universe::random(size, topology, density, width).unwrap();
        board.set_rule("B2-a/S12".parse().unwrap());
        for format in every_format() {
            let sized = PLACED.contains(&format) || [Format::Cells, Format::Raw].contains(&format);
            let read = if sized { loader(format).size(size) } else { loader(format) }.read(&bytes(&board, format)[..]).unwrap();
            prop_assert_eq!((cells(&read), read.size()), (cells(&board), Some(size)), "{}", format);
            // These have no place for a mark that tells a full board from ink on white.
            let is_mostly_white = 3 * board.population() > u128::from(2 * width * height);
            let may_be_ink = is_mostly_white && [Format::Pgm, Format::Ppm, Format::Pam, Format::Bmp].contains(&format);
            // Nor has a list for one that tells its lower right quarter from a count from the corner.
            let is_in_quarter = board.bounding_box().is_some_and(|live| live.x as u64 >= width / 2 && live.y as u64 >= height / 2);
            let may_count_from_corner = format == Format::Coords && is_in_quarter && width * height > 1;
            prop_assert_eq!(read.warnings().len(), usize::from(may_be_ink || may_count_from_corner), "{}", format);
            prop_assert!(!WHOLE.contains(&format) && format != Format::Png || bytes(&read, Format::Lgrid) == bytes(&board, Format::Lgrid), "{}", format);
        }
    }

    #[test]
    fn patterns_keep_their_place(
        clusters in vec((select(&[0, -64, 1 << 40, 200 - (1i64 << 62), (1 << 62) - 200][..]), -90..90i64, -90..90i64, any::<bool>()), 0..60),
    ) {
        let mut pattern = Universe::unbounded();
        for (far, x, y, sideways) in clusters {
            pattern.set(x + if sideways { far } else { 0 }, y + if sideways { 0 } else { far }, true).unwrap();
        }
        for format in WHOLE.into_iter().chain(PLACED) {
            let read = loader(format).read(&bytes(&pattern, format)[..]).unwrap();
            prop_assert_eq!((cells(&read), read.size()), (cells(&pattern), None), "{}", format);
        }
    }

    #[test]
    fn comments_stay_comments(text in "(Name: |XRLE Pos=1,1|x = 1|[rRP] 2 3|!|3o\\$|\\[M2\\]|Life 1[.]06|[ -~é\u{85}\u{2028}\x0b\x0c\0]){0,6}") {
        let original = Loader::new().read(format!("#N {text}\n#O {text}\n#C {text}\nx = 3, y = 2\n3o$o!").as_bytes()).unwrap();
        let notes = |universe: &Universe| {
            let rle = String::from_utf8(bytes(universe, Format::Rle)).unwrap();
            rle.lines().skip(1).filter(|line| line.starts_with('#')).map(|line| line[2..].trim().to_owned()).collect::<Vec<_>>()
        };
        for format in WHOLE.into_iter().chain([Format::Cells, Format::Pbm, Format::Pgm, Format::Pam, Format::Png]) {
            let read = Loader::new().read(&bytes(&original, format)[..]).unwrap();
            prop_assert_eq!((cells(&read), read.rule(), notes(&read)), (cells(&original), original.rule(), notes(&original)), "{}", format);
        }
    }
}

proptest! {
    #![proptest_config(seeded(4000))]

    /// A damaged file gives an error or a universe, and that universe can be written and read back.
    #[test]
    fn damage_never_causes_a_panic(
        format in select(every_format()),
        edits in vec((any::<Index>(), 0..4usize, "[0-9]{0,20}|[-#$!,;.*xob\n =\\[\\]\u{0}-\u{7}é]{0,3}"), 1..4),
    ) {
        let mut damaged = bytes(&Universe::random(Size::new(9, 5).unwrap(), Topology::Torus, 0.5, 1).unwrap(), format);
        for (at, removed, inserted) in edits {
            let at = at.index(damaged.len() + 1);
            damaged.splice(at..damaged.len().min(at + removed), inserted.into_bytes());
        }
        let workspace = Workspace::new().memory(1 << 20).directory("/nonexistent");
        if let Ok(read) = loader(format).workspace(workspace).read(&damaged[..]) {
            let again = Loader::new().read(&bytes(&read, Format::Rle)[..]).unwrap();
            prop_assert_eq!(cells(&again), cells(&read));
        }
    }
}

#[test]
fn gzip_goes_around_any_format_and_content_beats_the_name() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 70x9 -o soup.json");
    for format in WHOLE.into_iter().chain(GRIDS) {
        sandbox.run(&format!("convert soup.json soup.{format}.gz"));
        let mut compressed = sandbox.read(&format!("soup.{format}.gz"));
        assert_eq!(compressed[..2], [0x1F, 0x8B]);
        sandbox.write("misnamed.npy", &compressed);
        assert_eq!(
            sandbox.run("convert misnamed.npy - --to json --size 70x9"),
            sandbox.text("soup.json"),
            "{format}"
        );

        let checksum = compressed.len() - 6;
        compressed[checksum] ^= 1;
        sandbox.write("damaged.gz", &compressed);
        sandbox.refuses("info damaged.gz", 1, &["damaged.gz", "checksum"]);
    }
}

#[test]
fn rle_lines_are_short_and_break_between_tokens() {
    let soup = Universe::random(Size::new(3000, 40).unwrap(), Topology::Plane, 0.03, 1).unwrap();
    let text = String::from_utf8(bytes(&soup, Format::Rle)).unwrap();
    assert!(
        text.lines().skip(2).all(|line| line.len() <= 70 && line.ends_with(['b', 'o', '$', '!']))
    );
}
