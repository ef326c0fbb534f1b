//! RLE, macrocell and gzip at their edges: Golly's conventions, and damage.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use lifegrid::{Format, Loader, Size, Topology, Universe, WarningKind};

use crate::support::cells;

const ROW: [(i64, i64); 3] = [(0, 0), (1, 0), (2, 0)];
const CORNER: [(i64, i64); 4] = [(0, 0), (1, 0), (2, 0), (0, 1)];
const BOAT: &str = "[M2] (by hand)\n#R B3/S23\n**$*.*$.*$\n4 0 0 0 1\n";

#[track_caller]
fn silent_with(loader: Loader, bytes: impl AsRef<[u8]>) -> Universe {
    let text = String::from_utf8_lossy(bytes.as_ref());
    let universe = loader.read(bytes.as_ref()).unwrap_or_else(|error| panic!("{text}: {error}"));
    assert!(universe.warnings().is_empty(), "{text}: {:?}", universe.warnings());
    universe
}

#[track_caller]
fn silent(bytes: impl AsRef<[u8]>) -> Universe {
    silent_with(Loader::new(), bytes)
}

#[track_caller]
fn assert_warned(text: &str, kind: WarningKind, cause: &str) {
    let loaded = Loader::new().read(text.as_bytes()).unwrap();
    let [warning] = loaded.warnings() else { panic!("{text}: {:?}", loaded.warnings()) };
    assert_eq!(warning.kind(), kind, "{text}");
    assert!(warning.to_string().contains(cause), "{text}: {warning}");
}

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, cause: &str) {
    let text = String::from_utf8_lossy(bytes.as_ref());
    let message = Loader::new().read(bytes.as_ref()).expect_err(&text).to_string();
    assert!(message.contains(cause), "{text}: {message}");
}

fn written(universe: &Universe, format: Format) -> String {
    let mut bytes = Vec::new();
    universe.write(format, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn a_bang_above_the_runs_starts_a_comment() {
    for comments in ["!a title", "!\n! a title\n!", "#C first\n\n !a title\n#C last"] {
        for pattern in ["3o$o!", "x = 3, y = 2\n3o$o!"] {
            let universe = silent(format!("{comments}\n{pattern}"));
            assert_eq!(cells(&universe), CORNER, "{comments}");
            assert!(written(&universe, Format::Rle).contains("#C a title\n"), "{comments}");
        }
    }
    let rle = || Loader::new().format(Format::Rle);
    assert_eq!(silent_with(rle(), "#C nothing\n!\n").population(), 0);
    assert!(rle().read(&b"!a title\n"[..]).is_err());
    let dblife = rle().read(&b"!a glider\n.O\n2.O\n3O\n"[..]).unwrap_err();
    assert!(dblife.to_string().contains("dblife"), "{dblife}");
}

#[test]
fn state_letters_need_a_history_rule() {
    for header in ["x = 4, y = 2", "x = 4, y = 2, rule = B3/S23", "x = 4, y = 2, rule = 23/3/2"] {
        for (runs, cause) in [
            (".ABA!", "line 2, column 3: `B`"),
            ("2B$\n3A!", "line 2, column 2: `B`"),
            ("3B!", "line 2, column 2: `B`"),
            ("B.o!", "line 2, column 1: `B`"),
            ("A2O!", "line 2, column 3: `O`"),
            ("xA!", "line 2, column 1: `x`"),
            ("AyO!", "line 2, column 2: `y`"),
            ("AC!", "line 2, column 2: found `C`"),
        ] {
            assert_refused(format!("{header}\n{runs}"), cause);
        }
        for runs in ["3O$O!", "3O$OB!", "3oB$o!", "3O.$O!", "3A.$A!", "oAo$Ab!", "oxy$z!"] {
            assert_eq!(cells(&silent(format!("{header}\n{runs}"))), CORNER, "{runs}");
        }
    }
}

/// The corners are bgolly's.
#[test]
fn a_header_places_a_pattern_on_its_board_as_in_golly() {
    for (header, corner) in [
        ("x = 3, y = 1", (3, 3)),
        ("x = 0, y = 0", (0, 0)),
        ("x = 3, y = 0", (0, 0)),
        ("x = 9, y = 1", (0, 0)),
        ("x = 3, y = 7", (0, 0)),
        ("x = 3, y = 6", (3, 0)),
        ("#R -20 1\nx = 3, y = 1", (3, 3)),
        ("#CXRLE Pos=1,1\nx = 0, y = 0", (5, 4)),
    ] {
        let board = silent(format!("{header}, rule = B3/S23:T8,6\n3o!"));
        assert_eq!(cells(&board), ROW.map(|(x, y)| (corner.0 + x, corner.1 + y)), "{header}");
    }
    assert_eq!(cells(&silent("#R 5 5\nx = 3, y = 1\n3o!")), ROW);
}

#[test]
fn a_pattern_with_a_zero_header_is_centred_on_another_board() {
    for text in ["x = 0, y = 0\n3o!", "x = 0, y = 0, rule = B3/S23:T8,6\n3o!"] {
        let board = silent_with(Loader::new().size(Size::new(9, 9).unwrap()), text);
        assert_eq!(cells(&board), [(3, 4), (4, 4), (5, 4)]);
        assert_eq!(cells(&silent_with(Loader::new().unbounded(), text)), ROW);
    }
}

#[test]
fn a_hexagonal_map_within_a_multi_state_rule_is_in_reading_order() {
    // Only entry 64 is alive. Its one live cell is NW in reading order, and otherwise S.
    let map = "MAPAAAAAAAAAACAAAAAAAAAAA";
    for (text, born) in [
        (format!("x = 1, y = 1, rule = {map}\no!"), (0, -1)),
        (format!("x = 1, y = 1, rule = {map}History\nA!"), (1, 1)),
        (format!("x = 1, y = 1, rule = {map}==History\nA!"), (1, 1)),
        (format!("x = 1, y = 1, rule = {map}/2\no!"), (1, 1)),
        (format!("[M2]\n#R {map}History\n1 0 0 1 0\n2 0 1 0 0\n"), (1, 1)),
    ] {
        let read = Loader::new().read(text.as_bytes()).unwrap();
        let mut saved = silent(written(&read, Format::Rle));
        saved.step(1).unwrap();
        assert_eq!(cells(&saved), [born], "{text}");
    }
}

#[test]
fn runs_after_the_closing_bang_get_a_warning() {
    for (rest, place) in [
        ("$3o!", "line 2"),
        ("!o!", "line 2"),
        ("\n\nobo$\n2o!\n", "line 4"),
        ("\n2BO\n", "line 3"),
        ("\n.2A$A!", "line 3"),
        ("\nand then bo$2bo$3o!", "line 3"),
    ] {
        assert_warned(&format!("x = 3, y = 1\n3o!{rest}"), WarningKind::Ignored, place);
    }
    for rest in
        ["!", " by Bob", "\nBob!", "\nCB 1,1,1,1", "\n#C 3o$o!", "\n2b$!", "\nFor $50, 1970"]
    {
        assert_eq!(cells(&silent(format!("x = 3, y = 1\n3o!{rest}"))), ROW);
    }
}

#[test]
fn every_cut_of_our_macrocell_is_noticed() {
    let soup = Universe::random(Size::new(40, 30).unwrap(), Topology::Torus, 0.3, 1).unwrap();
    let far = silent("#CXRLE Pos=-700,90 Gen=12\n#C a note\nx = 0, y = 0\nbo$2bo900b3o$3o!");
    let field: String =
        (4..=14).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 3)).collect();
    let field = silent(format!("[M2]\n**$**$\n{field}"));
    let loader = Loader::new().format(Format::Macrocell);
    for whole in [soup, far, field] {
        let text = written(&whole, Format::Macrocell);
        assert_eq!(silent(&text), whole);
        assert_eq!(silent(text.trim_end()), whole);
        for length in 0..text.len() - 1 {
            let read = loader.read(&text.as_bytes()[..length]);
            assert!(!read.is_ok_and(|read| read.warnings().is_empty()), "{}", &text[..length]);
        }
    }
}

#[test]
fn cuts_of_other_macrocells_are_noticed_where_they_show() {
    let leaves: String = (1..=8).map(|rows| format!("{}\n", "*$".repeat(rows))).collect();
    let repeat = format!("[M2]\n*$\n4 1 0 0 0\n{leaves}{}", "4 3 4 5 6\n".repeat(10));
    for text in [
        "[M2] (golly 3.3)\n",
        "[M2] (golly 3.3)\n#R B3/S2",
        "[M2] (golly 3.3)\n#R B3/S23\n#C a no",
        "[M2] (golly 3.3)\n#R B3/S23\n**$*.",
        "[M2] (golly 3.3)\n#R B3/S23\n**$*.*$\n",
        "[M2] (golly 3.3)\n#R 23/3/2\n1 0 0 1 0\n",
        &format!("{repeat}5 0 0 0 2\n"),
        &format!("{repeat}5 2 20 0 2"),
    ] {
        assert_warned(text, WarningKind::Truncated, "cut short");
    }
    silent(format!("{repeat}5 2 20 0 2\n"));
    silent(format!("{repeat}5 2 20 0 20"));
}

#[test]
fn sound_macrocells_are_silent() {
    for text in [BOAT, BOAT.trim_end(), &format!("A boat\n{BOAT}Found in 1970.\n#C The end")] {
        assert_eq!(cells(&silent(text)), [(0, 1), (1, 1), (0, 2), (2, 2), (1, 3)]);
    }
    let ours = written(&Universe::unbounded(), Format::Macrocell);
    for text in [&ours, "[M2] (golly 3.3)\n#R B3/S23\n", "[M2] (golly 3.3)\n#R B3/S23\n#G 3\n"] {
        assert_eq!(silent(text).population(), 0);
    }
}

#[test]
fn a_damaged_node_is_not_passed_over_in_silence() {
    for last in ["S 0 0 0 2", "[ 0 0 0 2", "x*$**$"] {
        assert_warned(&format!("{BOAT}{last}\n"), WarningKind::Ignored, "line 5");
    }
    assert_warned("[M2]\n> *$\n> 4 0 0 0 1\n", WarningKind::Ignored, "line 2");
    assert_refused(format!("{BOAT}{BOAT}5 0 0 0 2\n"), "line 5");
}

#[test]
fn only_zeros_may_follow_gzip() {
    let member = |text: &str| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(text.as_bytes()).unwrap();
        encoder.finish().unwrap()
    };
    let members = [member("x = 3, y = 1\n3"), member(""), member("o!")].concat();
    for zeros in [0, 1, 9, 512, 1 << 20] {
        let mut padded = [members.clone(), vec![0; zeros]].concat();
        assert_eq!(cells(&silent(&padded)), ROW);
        assert_refused([&padded[..], b"x"].concat(), "other data follows");
        assert_refused([&padded[..], b"\x1f"].concat(), "cannot read");
        padded[members.len() - 6] ^= 1;
        assert_refused(&padded, "checksum");
    }
}
