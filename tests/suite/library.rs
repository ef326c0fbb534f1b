//! The public API.

use lifegrid::{ErrorKind, Format, Loader, Rect, Size, Topology, Universe, Workspace};

use crate::support::{Sandbox, cells};

#[test]
fn cells_and_rows_agree_on_packed_and_on_sparse_boards() {
    for side in [100, 1_000_000] {
        let mut board = Universe::empty(Size::new(side, side).unwrap(), Topology::Plane).unwrap();
        for (x, y, alive) in
            [(0, 7, true), (64, 7, true), (99, 7, true), (70, 90, true), (70, 90, false)]
        {
            board.set(x, y, alive).unwrap();
        }
        assert_eq!(cells(&board), [(0, 7), (64, 7), (99, 7)]);
        assert_eq!(board.row(7).unwrap().iter_ones().collect::<Vec<_>>(), [0, 64, 99]);
        assert_eq!((board.row(7).unwrap().len() as u64, board.row(side)), (side, None));
        assert_eq!(board.bounding_box(), Some(Rect { x: 0, y: 7, width: 100, height: 1 }));
        assert!(board.get(64, 7) && !board.get(-1, 7) && !board.get(i64::MAX, i64::MIN));
        assert_eq!(board.set(side as i64, 0, true).unwrap_err().kind(), ErrorKind::Invalid);
    }
}

#[test]
fn changing_a_universe_never_changes_a_saved_file() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 500 -o soup.lgrid");
    let original = sandbox.read("soup.lgrid");
    let on_disk = Workspace::new().memory(1024).directory(sandbox.path(""));
    let mut soup = Loader::new().workspace(on_disk).load(sandbox.path("soup.lgrid")).unwrap();
    soup.set(3, 3, !soup.get(3, 3)).unwrap();
    soup.step(5).unwrap();
    soup.save(sandbox.path("five.lgrid")).unwrap();
    let five = sandbox.read("five.lgrid");
    soup.step(5).unwrap();

    let mut in_memory = sandbox.load("five.lgrid");
    in_memory.step(5).unwrap();
    assert_eq!(cells(&soup), cells(&in_memory));
    drop(soup);
    assert!(sandbox.read("soup.lgrid") == original && sandbox.read("five.lgrid") == five);
    assert_eq!(sandbox.files(), ["five.lgrid", "soup.lgrid"]);
}

#[test]
fn the_generation_cannot_overflow() {
    let mut old = Loader::new()
        .read(&b"#CXRLE Gen=18446744073709551614\nx = 1, y = 1, rule = B3/S23:P3,3\no!"[..])
        .unwrap();
    assert_eq!(old.step(2).unwrap_err().kind(), ErrorKind::Invalid);
    old.step(1).unwrap();
    let mut text = Vec::new();
    old.write(Format::Rle, &mut text).unwrap();
    assert_eq!(
        text,
        b"#CXRLE Pos=0,0 Gen=18446744073709551615\nx = 0, y = 0, rule = B3/S23:P3,3\n!\n"
    );
}
