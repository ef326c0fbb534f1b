//! Frames for video, and the region that they show.

use std::io::Cursor;

use lifegrid::{Picture, Universe};

use crate::support::{Sandbox, assert_success, in_repository, stderr};

fn sides(sandbox: &Sandbox, name: &str) -> (u32, u32) {
    png::Decoder::new(Cursor::new(sandbox.read(name))).read_info().unwrap().info().size()
}

fn gif_frames(sandbox: &Sandbox, name: &str) -> Vec<gif::Frame<'static>> {
    let decoder = gif::Decoder::new(Cursor::new(sandbox.read(name))).unwrap();
    decoder.into_iter().map(Result::unwrap).collect()
}

#[test]
fn png_snapshots_with_a_region_are_the_pictures_of_show() {
    let sandbox = Sandbox::new();
    sandbox.copy("data/acorn.rle");
    for look in ["--region=-20,-9,50x30", "--region 0,0,9x9 --cell-size 3 --grid --rule StarWars"] {
        let output = sandbox
            .output(&format!("run acorn.rle -g 40 --every 20 --snapshots {{}}.png {look}"), "");
        assert_success(&output);
        assert!(!stderr(&output).contains("leaves out"), "{}", stderr(&output));
        sandbox.run(&format!("show acorn.rle -g 20 -o expected.png {look}"));
        sandbox.assert_same("20.png", "expected.png");
    }
    sandbox.run("run acorn.rle -g 20 --every 20 --snapshots {}.png -o expected.rle");
    assert_eq!(sandbox.load("20.png"), sandbox.load("expected.rle"));
    sandbox.refuses("run acorn.rle -g 1 --snapshots {}.rle --grid", 2, &["PNG snapshots"]);
    sandbox.refuses("run acorn.rle -g 1 --snapshots {}.png --delay 1s", 2, &["FILE.gif"]);
}

#[test]
fn all_the_frames_have_one_size_also_after_a_checkpoint() {
    let sandbox = Sandbox::new();
    sandbox.copy("data/acorn.rle");
    let run =
        "run acorn.rle --every 100 --snapshots {:04}.png --cell-size 2 --checkpoint saved.lgrid";
    sandbox.run(&format!("{run} -g 300"));
    sandbox.run(&format!("{run} -g 2000"));
    let first = sides(&sandbox, "0000.png");
    assert!(first.0 > 100, "{first:?}");
    for name in ["0300.png", "0400.png", "2000.png"] {
        assert_eq!(sides(&sandbox, name), first, "{name}");
    }
}

#[test]
fn a_whole_period_loops_without_a_doubled_frame() {
    let sandbox = Sandbox::new();
    sandbox.copy("data/pulsar.rle");
    for (flags, count) in
        [("-g 2", 3), ("-g 3", 3), ("-g 6", 6), ("-g 99 --stop-when-stable", 3), ("-g 0", 1)]
    {
        sandbox.run(&format!("run pulsar.rle {flags} -o pulsar.gif"));
        let frames = gif_frames(&sandbox, "pulsar.gif");
        assert_eq!(frames.len(), count, "{flags}");
        assert!(frames.iter().zip(frames.iter().skip(3)).all(|(a, b)| a.buffer == b.buffer));
    }
}

#[test]
fn the_default_frame_leaves_out_escaping_gliders() {
    let sandbox = Sandbox::new();
    sandbox.copy("data/r-pentomino.rle");
    sandbox.run("run r-pentomino.rle -g 20000 --every 50 --cell-size 1 -o film.gif");
    let last = gif_frames(&sandbox, "film.gif").pop().unwrap();
    assert!(last.width.max(last.height) < 400, "{}x{}", last.width, last.height);
    assert_eq!(last.buffer.iter().filter(|&&shade| shade > 0).count(), 116 - 6 * 5);
}

#[test]
fn the_many_gliders_of_a_soup_are_not_its_action() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 512 --topology unbounded -o soup.lgrid");
    let mut soup = sandbox.load("soup.lgrid");
    soup.step(3000).unwrap();
    assert!(Picture::default_region(&soup).width > 1900);
    assert!((600..1300).contains(&Picture::action_region(&soup).unwrap().width));
}

#[test]
fn a_film_opens_with_all_the_parts_of_a_pattern() {
    let sandbox = Sandbox::new();
    sandbox.write("parts.rle", "2o8b2o8b2o8b2o60b2o$2o8b2o8b2o8b2o60b2o!");
    sandbox.run("run parts.rle -g 1 --cell-size 1 -o film.gif");
    let first = &gif_frames(&sandbox, "film.gif")[0];
    assert_eq!(first.buffer.iter().filter(|&&shade| shade > 0).count(), 20);
    assert!(Picture::action_region(&sandbox.load("parts.rle")).unwrap().width < 60);
}

#[test]
fn the_action_is_all_of_a_pattern_that_has_no_stragglers() {
    let load = |name: &str| Universe::load(in_repository("data").join(name)).unwrap();
    let mut stream = load("gosper-gun.rle");
    stream.step(1_000_000).unwrap();
    let twins = Universe::from_cells(&[(0, 0), (1, 0), (1 << 60, 7), (1 << 60, 8)]).unwrap();
    for pattern in [load("glider.rle"), stream, twins, Universe::unbounded()] {
        assert_eq!(Picture::action_region(&pattern).unwrap(), Picture::default_region(&pattern));
    }
}

#[test]
fn a_map_of_a_board_is_that_of_its_cells() {
    let board =
        Universe::random("1500x900".parse().unwrap(), Default::default(), 0.001, 1).unwrap();
    let pattern = Universe::from_cells(&board.to_cells().unwrap()).unwrap();
    for region in ["0,0,1500x900", "-333,-70,2600x1300", "130,7,1290x800"] {
        let [of_rows, of_blocks] =
            [&board, &pattern].map(|it| Picture::new(it, region.parse().unwrap(), 10, 7).unwrap());
        assert!(of_rows.scale() >= 128);
        assert!(
            (0..70).all(|at| of_rows.shade(at % 10, at / 10) == of_blocks.shade(at % 10, at / 10))
        );
    }
}
