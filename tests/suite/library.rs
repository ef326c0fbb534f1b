//! The public API.

use lifegrid::{
    Engine, ErrorKind, Format, Loader, Picture, Rect, Remedy, Simulation, Size, Topology, Universe,
    Workspace,
};

use crate::support::{Sandbox, cells, in_repository};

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
        assert_eq!((board.row(7).unwrap().len() as u64, board.row(side).ok()), (side, None));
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

#[test]
fn arrays_of_every_kind_hold_the_same_cells() {
    // The last board has rows that straddle the pieces in which threads fill it.
    for (width, height) in [(1, 1), (63, 3), (64, 2), (65, 70), (4400, 2100)] {
        let size = Size::new(width, height).unwrap();
        let soup = Universe::random(size, Topology::Torus, 0.1, width).unwrap();
        let bytes = soup.to_bytes().unwrap();
        let places = (0..height as i64).flat_map(|y| (0..width as i64).map(move |x| (x, y)));
        assert!(places.map(|(x, y)| u8::from(soup.get(x, y))).eq(bytes.iter().copied()));
        assert_eq!(Universe::from_bytes(size, Topology::Torus, &bytes).unwrap(), soup);

        let mut words = soup.to_words().unwrap();
        if width % 64 != 0 {
            *words.last_mut().unwrap() |= 1 << 63;
        }
        assert_eq!(Universe::from_words(size, Topology::Torus, &words).unwrap(), soup);

        let mut listed = Universe::empty(size, Topology::Torus).unwrap();
        listed.set_cells(&soup.to_cells().unwrap(), true).unwrap();
        assert_eq!(listed, soup);

        assert!(Universe::from_bytes(size, Topology::Torus, &bytes[1..]).is_err());
        assert!(Universe::from_words(size, Topology::Torus, &words[1..]).is_err());
    }
    let vast = Universe::empty("2^40".parse().unwrap(), Topology::Plane).unwrap();
    assert_eq!(vast.to_bytes().unwrap_err().kind(), ErrorKind::TooLarge);
    assert_eq!(vast.to_words().unwrap_err().kind(), ErrorKind::TooLarge);
}

#[test]
fn regions_and_pictures_take_any_rectangle() {
    let board = Universe::random(Size::new(150, 140).unwrap(), Topology::Plane, 0.3, 1).unwrap();
    let pattern = Universe::from_cells(&cells(&board)).unwrap();
    let starts = [i64::MIN, -70, 0, 64, 101, 200, i64::MAX];
    for (x, y) in starts.into_iter().flat_map(|x| starts.map(|y| (x, y))) {
        for side in [1, 65, 1 << 40] {
            let area = Rect { x, y, width: side, height: side };
            let offset = |place: i64, start| {
                place.checked_sub(start).filter(|offset| (0..side as i64).contains(offset))
            };
            let inside = cells(&board)
                .into_iter()
                .filter_map(|cell| offset(cell.0, x).zip(offset(cell.1, y)));
            let expected: Vec<_> = inside.collect();
            for universe in [&board, &pattern] {
                assert_eq!(cells(&universe.region(area).unwrap()), expected, "{area:?}");
                let lines = Picture::new(universe, area, 9, 9).unwrap().to_lines();
                assert_eq!(lines.concat().is_empty(), expected.is_empty(), "{area:?}");
            }
        }
    }
    assert!(board.region(Rect::default()).is_err());
    assert!(Picture::new(&board, Rect::default(), 9, 9).is_err());
    assert!(Picture::new(&board, Picture::default_region(&board), 0, 9).is_err());
}

#[test]
fn equality_sees_cells_and_not_layouts() {
    // A board of more than 32 MiB starts out sparse, and stripes pack it.
    let mut sparse =
        Universe::empty(Size::new(1 << 15, 1 << 14).unwrap(), Topology::Plane).unwrap();
    sparse.set_cells(&[(63, 63), (64, 63), (63, 64), (64, 64)], true).unwrap();
    let mut simulation = Simulation::new(sparse.try_clone().unwrap()).engine(Engine::Stripes);
    simulation.step(1).unwrap();
    let mut packed = simulation.into_universe().unwrap();
    assert_ne!(packed, sparse);
    packed.set_generation(0);
    packed.set_name("Block").unwrap();
    assert_eq!(packed, sparse);
    assert_eq!(sparse, packed);

    packed.set(64, 64, false).unwrap();
    packed.set(9000, 9000, true).unwrap();
    assert_ne!(packed, sparse);
    assert_ne!(sparse, packed);
}

#[test]
fn a_failed_step_leaves_the_universe_whole() {
    let gun = in_repository("data/gosper-gun.rle");
    // Under this rule the gun explodes.
    let loader = Loader::new().rule("B23/S23".parse().unwrap());
    let mut cramped =
        loader.clone().workspace(Workspace::new().memory(100 << 10)).load(&gun).unwrap();
    let error = cramped.step(1_000_000).unwrap_err();
    assert_eq!((error.kind(), error.remedies()), (ErrorKind::TooLarge, &[Remedy::RaiseMemory][..]));
    let mut free = loader.load(&gun).unwrap();
    free.step(cramped.generation()).unwrap();
    assert!(cramped.generation() > 0 && cramped == free);
}

#[test]
fn cells_leave_tiles_even_when_there_is_no_room_for_their_board() {
    let sandbox = Sandbox::new();
    let directory = sandbox.path("work");
    std::fs::create_dir(&directory).unwrap();
    let workspace = Workspace::new().memory(100 << 10).directory(&directory);
    let loader = Loader::new().size(Size::new(4096, 4096).unwrap());
    let glider = in_repository("data/glider.rle");
    let mut cramped = loader.clone().workspace(workspace).load(&glider).unwrap();
    std::fs::remove_dir_all(&directory).unwrap();

    let mut simulation = Simulation::new(cramped).engine(Engine::Tiles);
    simulation.step(400).unwrap();
    cramped = simulation.into_universe().unwrap();
    let mut free = loader.load(&glider).unwrap();
    free.step(400).unwrap();
    assert_eq!(cramped, free);
}

#[test]
fn names_and_comments_stay_text() {
    let mut pattern = Universe::from_cells(&[(0, 0)]).unwrap();
    pattern.set_comments("first\r\nx = 9, y = 9\n9o!").unwrap();
    pattern.set_name("two\nlines\r3o!").unwrap();
    for format in [Format::Lgrid, Format::Rle, Format::Macrocell, Format::Cells] {
        let mut file = Vec::new();
        pattern.write(format, &mut file).unwrap();
        let read = Loader::new().read(&file[..]).unwrap();
        assert_eq!((&read, read.name()), (&pattern, Some("two lines 3o!")), "{format}");
        assert!(read.comments().eq(["first", "x = 9, y = 9", "9o!"]), "{format}");
    }
    assert_eq!(
        pattern.set_comments(&"x".repeat(17 << 20)).unwrap_err().kind(),
        ErrorKind::OutOfRange
    );
    pattern.set_name("").unwrap();
    assert_eq!((pattern.name(), pattern.comments().count()), (None, 3));
}
