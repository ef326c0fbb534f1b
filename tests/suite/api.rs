//! The library's basic types and calls: their names, values and kinds of error.

use std::error::Error as _;
use std::io;

use lifegrid::puzzles::bulbs::{self, Button};
use lifegrid::puzzles::candy::{self, End, Method, Totals, Winner};
use lifegrid::{
    Backend, Control, Edges, Engine, Error, ErrorKind, Format, Loader, Rect, Result, Rule,
    Simulation, Size, Topology, Universe, Workspace,
};

use crate::support::cells;

// Programs move these between threads.
const _: () = {
    const fn is_shared<T: Send + Sync + 'static>() {}
    is_shared::<(Control, Error, Loader, Rule, Simulation, Universe, Workspace)>();
};

const GLIDER: &str = "x = 3, y = 3\nbo$2bo$3o!";
const GLIDER_CELLS: [(i64, i64); 5] = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];

const ENGINES: [(Engine, &str); 4] = [
    (Engine::Auto, "auto"),
    (Engine::Stripes, "stripes"),
    (Engine::Tiles, "tiles"),
    (Engine::Reference, "reference"),
];

const FORMATS: [(Format, &[&str]); 13] = [
    (Format::Lgrid, &["lgrid"]),
    (Format::Rle, &["rle", "RLE", ".rle"]),
    (Format::Macrocell, &["mc", "macrocell"]),
    (Format::Cells, &["cells", "plaintext"]),
    (Format::Life, &["lif", "life", "life105", "life106"]),
    (Format::Coords, &["coords"]),
    (Format::Text, &["txt", "text"]),
    (Format::Csv, &["csv"]),
    (Format::Json, &["json"]),
    (Format::Pbm, &["pbm"]),
    (Format::Pgm, &["pgm"]),
    (Format::Png, &["png"]),
    (Format::Npy, &["npy"]),
];

fn read(text: &str) -> Result<Universe> {
    Loader::new().read(text.as_bytes())
}

fn soup() -> Result<Universe> {
    Universe::random(Size::new(70, 40)?, Topology::Torus, 0.3, 42)
}

fn failure<T>(result: Result<T>) -> Option<ErrorKind> {
    result.err().map(|error| error.kind())
}

#[test]
fn topologies() -> Result<()> {
    let shifted = |edges, shift: i64| Topology::ShiftedTorus { edges, shift };
    let klein = |twisted, shifted: bool| Topology::KleinBottle { twisted, shifted };
    for (topology, name, suffix) in [
        (Topology::Plane, "plane", "P8,8"),
        (Topology::Torus, "torus", "T8,8"),
        (shifted(Edges::Horizontal, 3), "shifted-torus", "T8+3,8"),
        (shifted(Edges::Vertical, -2), "shifted-torus", "T8,8-2"),
        (klein(Edges::Horizontal, true), "klein-bottle", "K8*+1,8"),
        (klein(Edges::Vertical, false), "klein-bottle", "K8,8*"),
        (Topology::CrossSurface, "cross-surface", "C8,8"),
        (Topology::Sphere, "sphere", "S8"),
    ] {
        assert_eq!(topology.to_string(), name);
        assert_eq!(Universe::empty(Size::new(8, 8)?, topology)?.topology(), Some(topology));
        let from_file = read(&format!("x = 1, y = 1, rule = B3/S23:{suffix}\no!"))?;
        assert_eq!(from_file.topology(), Some(topology));
    }
    assert_eq!(Topology::default(), Topology::Plane);

    let oblong = Size::new(8, 5)?;
    let whole_turn = Universe::empty(oblong, shifted(Edges::Horizontal, 8))?;
    assert_eq!(whole_turn.topology(), Some(Topology::Torus));
    assert_eq!(failure(Universe::empty(oblong, Topology::Sphere)), Some(ErrorKind::Invalid));
    Ok(())
}

#[test]
fn rules() -> Result<()> {
    for (text, canonical) in [
        ("Life", "B3/S23"),
        ("23/36", "B36/S23"),
        ("b36s23", "B36/S23"),
        ("Day & Night", "B3678/S34678"),
        ("B2-a/S12", "B2-a/S12"),
        ("B2/S34H", "B2/S34H"),
        ("B13/S012V", "B13/S012V"),
        ("W110", "W110"),
    ] {
        assert_eq!(text.parse::<Rule>()?.to_string(), canonical);
        assert_eq!(text.parse::<Rule>()?, canonical.parse()?);
    }
    assert_eq!(format!("{:>7}", Rule::default()), " B3/S23");
    assert_ne!(Rule::default(), "HighLife".parse()?);
    assert_eq!(failure("B9/S".parse::<Rule>()), Some(ErrorKind::Invalid));
    Ok(())
}

#[test]
fn names_of_engines_formats_and_back_ends() -> Result<()> {
    for (engine, name) in ENGINES {
        assert_eq!(format!("{engine:12}"), format!("{name:12}"));
        assert_eq!(name.to_uppercase().parse::<Engine>()?, engine);
    }
    assert_eq!(Engine::default(), Engine::Auto);
    for (format, names) in FORMATS {
        assert_eq!(format!("{format:12}"), format!("{:12}", names[0]));
        for name in names {
            assert_eq!(name.parse::<Format>()?, format);
        }
    }
    let backends = Backend::available();
    assert_eq!(format!("{:8}", backends[0]), "scalar  ");
    assert_eq!(backends.last(), Some(&Backend::default()));
    assert_eq!("auto".parse::<Backend>()?, Backend::default());
    for backend in backends {
        assert_eq!(backend.to_string().to_uppercase().parse::<Backend>()?, backend);
        assert!(backend.measure_ceiling() > 0.0);
    }
    assert_eq!(failure("nonesuch".parse::<Engine>()), Some(ErrorKind::Invalid));
    assert_eq!(failure("nonesuch".parse::<Format>()), Some(ErrorKind::Invalid));
    assert_eq!(failure("nonesuch".parse::<Backend>()), Some(ErrorKind::Invalid));
    Ok(())
}

#[test]
fn a_board() -> Result<()> {
    let size = Size::new(70, 5)?;
    let mut board = Universe::empty(size, Topology::Plane)?;
    assert_eq!((board.size(), board.generation(), board.population()), (Some(size), 0, 0));
    assert_eq!((board.rule(), board.bounding_box()), (&Rule::default(), None));
    for x in [0, 63, 64, 65] {
        board.set(x, 2, true)?;
    }
    board.set(0, 2, false)?;
    assert_eq!(failure(board.set(70, 0, true)), Some(ErrorKind::Invalid));
    assert!(board.get(64, 2) && !board.get(0, 2) && !board.get(-1, i64::MAX));
    let row = board.row(2).unwrap();
    assert_eq!((row.len(), row.iter_ones().collect()), (70, vec![63, 64, 65]));
    assert!(board.row(5).is_err());

    let copy = board.try_clone()?;
    board.step(1)?;
    assert_eq!((board.generation(), cells(&board)), (1, vec![(64, 1), (64, 2), (64, 3)]));
    assert_eq!(copy.bounding_box(), Some(Rect { x: 63, y: 2, width: 3, height: 1 }));

    board.set_rule("B/S2".parse()?);
    board.step(1)?;
    assert_eq!((board.rule().to_string(), cells(&board)), ("B/S2".into(), vec![(64, 2)]));
    assert_eq!(failure(board.step(u64::MAX)), Some(ErrorKind::Invalid));
    assert_eq!((board.generation(), board.population()), (2, 1));
    Ok(())
}

#[test]
fn the_unbounded_plane() -> Result<()> {
    let mut plane = Universe::unbounded();
    assert_eq!((plane.size(), plane.topology(), plane.row(0).ok()), (None, None, None));
    for (x, y) in GLIDER_CELLS {
        plane.set(x - 50, y - (1 << 50), true)?;
    }
    plane.step(400)?;
    assert_eq!(cells(&plane), GLIDER_CELLS.map(|(x, y)| (x + 50, y + 100 - (1 << 50))));
    assert_eq!(failure(plane.set(1 << 62, 0, true)), Some(ErrorKind::Invalid));
    plane.set_rule("B0/S".parse()?);
    assert_eq!(failure(plane.step(1)), Some(ErrorKind::Invalid));
    Ok(())
}

#[test]
fn one_seed_gives_one_soup() -> Result<()> {
    let mut soup = soup()?;
    assert_eq!(cells(&soup)[..4], [(9, 0), (12, 0), (14, 0), (21, 0)]);
    assert_eq!(soup.population(), 874);
    soup.step(50)?;
    assert_eq!(soup.population(), 287);
    let too_dense = Universe::random(Size::new(1, 1)?, Topology::Plane, 1.5, 1);
    assert_eq!(failure(too_dense), Some(ErrorKind::Invalid));
    Ok(())
}

#[test]
fn every_format_through_streams_and_files() -> Result<()> {
    let directory = tempfile::tempdir()?;
    let glider = read(GLIDER)?;
    for (format, names) in FORMATS {
        let mut bytes = Vec::new();
        glider.write(format, &mut bytes)?;
        assert_eq!(cells(&Loader::new().format(format).read(&bytes[..])?), GLIDER_CELLS);

        let path = directory.path().join(format!("glider.{}", names[0]));
        glider.save(&path)?;
        assert_eq!(std::fs::read(&path)?, bytes, "{format}");
        assert_eq!(cells(&Universe::load(&path)?), GLIDER_CELLS, "{format}");
    }
    let compressed = directory.path().join("glider.rle.gz");
    glider.save(&compressed)?;
    assert_eq!(std::fs::read(&compressed)?[..2], [0x1F, 0x8B]);
    assert_eq!(cells(&Loader::default().load(&compressed)?), GLIDER_CELLS);
    assert_eq!(failure(glider.save(directory.path().join("a.doc"))), Some(ErrorKind::Invalid));
    Ok(())
}

#[test]
fn a_loader_overrides_the_file() -> Result<()> {
    let file = "#CXRLE Pos=0,0 Gen=7\nx = 1, y = 1, rule = B36/S23:T4,4\no!".as_bytes();
    let own = Loader::new().read(file)?;
    assert_eq!((own.generation(), own.rule().to_string()), (7, "B36/S23".into()));
    assert_eq!((own.size(), cells(&own)), (Some(Size::new(4, 4)?), vec![(2, 2)]));

    let larger = Loader::new().size(Size::new(10, 6)?);
    assert_eq!(cells(&larger.read(file)?), [(5, 3)]);
    assert_eq!(larger.read(file)?.topology(), Some(Topology::Torus));
    let flat = larger.clone().topology(Topology::Plane).rule(Rule::default()).read(file)?;
    assert_eq!((flat.topology(), flat.rule()), (Some(Topology::Plane), &Rule::default()));
    let free = larger.unbounded().read(file)?;
    assert_eq!((free.size(), cells(&free)), (None, vec![(0, 0)]));

    let matrix = "[[1,0,1]]".as_bytes();
    assert_eq!(cells(&Loader::new().invert(true).read(matrix)?), [(1, 0)]);
    assert_eq!(cells(&Loader::new().invert(false).read(matrix)?), [(0, 0), (2, 0)]);
    let sizeless = Loader::new().topology(Topology::Torus).read(GLIDER.as_bytes());
    assert_eq!(failure(sizeless), Some(ErrorKind::Invalid));

    assert!(own.warnings().is_empty());
    assert_eq!(read("x = 3, y = 1\n3o")?.warnings().len(), 1);
    Ok(())
}

#[test]
fn a_workspace_limits_the_memory_and_names_the_directory() -> Result<()> {
    let directory = tempfile::tempdir()?;
    let tight = Workspace::new().memory(1024);
    let within = |workspace| Loader::new().size(Size::new(512, 512).unwrap()).workspace(workspace);

    let mut on_disk = within(tight.clone().directory(directory.path())).read(GLIDER.as_bytes())?;
    let mut in_memory = within(Workspace::default()).read(GLIDER.as_bytes())?;
    on_disk.step(8)?;
    in_memory.step(8)?;
    assert_eq!(cells(&on_disk), cells(&in_memory));
    drop(on_disk);
    assert_eq!(std::fs::read_dir(directory.path())?.count(), 0);

    let nowhere = within(tight.clone().directory(directory.path().join("missing")));
    assert_eq!(failure(nowhere.read(GLIDER.as_bytes())), Some(ErrorKind::Io));
    let long_line = Loader::new().workspace(tight).read("x = 1, y = 1\n1000000o!".as_bytes());
    assert_eq!(failure(long_line), Some(ErrorKind::TooLarge));
    Ok(())
}

#[test]
fn errors() -> Result<()> {
    let cause = |error: &Error| Some(error.source()?.downcast_ref::<io::Error>()?.kind());
    let directory = tempfile::tempdir()?;
    let missing = Universe::load(directory.path().join("missing.rle")).unwrap_err();
    assert_eq!((missing.kind(), cause(&missing)), (ErrorKind::Io, Some(io::ErrorKind::NotFound)));
    assert!(missing.to_string().contains("missing.rle"));

    let converted = Error::from(io::Error::from(io::ErrorKind::TimedOut));
    assert_eq!(converted.kind(), ErrorKind::Io);
    assert_eq!(cause(&converted), Some(io::ErrorKind::TimedOut));
    assert_eq!(failure(soup()?.write(Format::Rle, &mut [0; 4][..])), Some(ErrorKind::Io));

    let malformed = read("x = 3, y = 1\no?o!").unwrap_err();
    assert_eq!((malformed.kind(), cause(&malformed)), (ErrorKind::Invalid, None));
    Ok(())
}

#[test]
fn a_control_follows_and_cancels() -> Result<()> {
    assert_eq!(Control::default().generation(), 0.0);
    let mut simulation = Simulation::new(soup()?).engine(Engine::Stripes);
    let control = simulation.control();
    simulation.step(5)?;
    assert_eq!(control.clone().generation(), 5.0);

    let cancelled = simulation.step_counting(1 << 60, |_, _| control.cancel());
    assert_eq!(failure(cancelled), Some(ErrorKind::Cancelled));
    assert_eq!(failure(simulation.step(1)), Some(ErrorKind::Cancelled));
    let stopped = simulation.into_universe()?;
    assert!(stopped.generation() > 5);
    let mut expected = soup()?;
    expected.step(stopped.generation())?;
    assert_eq!(cells(&stopped), cells(&expected));
    Ok(())
}

#[test]
fn the_candy_game() {
    assert_eq!(Method::default(), Method::Auto);
    for method in [Method::Auto, Method::Dp, Method::Linear] {
        for (scores, first, second, winner) in [
            (&[1, 5, 233, 7][..], 234, 12, Winner::First),
            (&[1, 9, 1], 2, 9, Winner::Second),
            (&[], 0, 0, Winner::Tie),
            (&[i64::MAX; 3], (1 << 64) - 2, (1 << 63) - 1, Winner::First),
        ] {
            let totals = candy::solve(scores, method);
            assert_eq!(totals, Totals { first, second });
            assert_eq!((totals.margin(), totals.winner()), (first - second, winner));
        }
    }
    let scores = Vec::from([3, 1, 2, 4]);
    let moves = candy::moves(&scores);
    drop(scores);
    assert_eq!(moves.len(), 4);
    assert_eq!(moves.take(3).collect::<Vec<End>>(), [End::Right, End::Left, End::Right]);
}

#[test]
fn the_bulb_switcher() -> Result<()> {
    let states = bulbs::states(7, 1)?;
    assert_eq!(states.len(), 4);
    for (state, (on, button, name)) in states.into_iter().zip([
        (&[][..], Button::All, "all"),
        (&[0, 2, 4], Button::Even, "even"),
        (&[1, 3, 5], Button::Odd, "odd"),
        (&[1, 2, 4, 5], Button::EveryThird, "3k+1"),
    ]) {
        assert_eq!(state.period().len(), 6);
        assert_eq!(state.period().iter_ones().collect::<Vec<_>>(), on);
        assert_eq!(state.buttons().collect::<Vec<Button>>(), [button]);
        assert_eq!(format!("{button:6}"), format!("{name:6}"));
    }
    assert_eq!(bulbs::states(2, 0)?[0].period().len(), 2);
    assert_eq!(bulbs::states(u64::MAX, u64::MAX)?.len(), 8);
    assert_eq!(failure(bulbs::states(0, 1)), Some(ErrorKind::Invalid));
    Ok(())
}
