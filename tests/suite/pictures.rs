//! Seeing results: `show`, GIFs, statistics and snapshots.

use std::io::Cursor;

use lifegrid::{Color, Picture, Rect, Style, Universe};
use rustix::process::Signal;

use crate::support::{Sandbox, assert_failure, cells, signal, stderr, wait_until};

type Rgb = [u8; 3];

const BLACK: Rgb = [0, 0, 0];
const WHITE: Rgb = [255, 255, 255];
const RED: Rgb = [255, 0, 0];
const NAVY: Rgb = [0, 0, 128];
const NIGHT_BLUE: Rgb = [13, 17, 30];
const PALE_YELLOW: Rgb = [250, 245, 190];

/// The colour of each pixel, row by row.
#[derive(PartialEq)]
struct Image(Vec<Vec<Rgb>>);

impl Image {
    fn from_indices(indices: &[u8], width: usize, palette: &[u8]) -> Self {
        let (colors, _) = palette.as_chunks();
        let row = |row: &[u8]| row.iter().map(|&index| colors[usize::from(index)]).collect();
        Self(indices.chunks(width).map(row).collect())
    }

    fn from_png(file: &[u8]) -> Self {
        let mut reader = png::Decoder::new(Cursor::new(file)).read_info().unwrap();
        let mut indices = vec![0; reader.output_buffer_size().unwrap()];
        let width = reader.next_frame(&mut indices).unwrap().width as usize;
        Self::from_indices(&indices, width, reader.info().palette.as_ref().unwrap())
    }

    /// The `region` of `universe` with squares of `side` pixels that touch.
    fn of_cells(universe: &Universe, region: Rect, side: usize, live: Rgb, dead: Rgb) -> Self {
        let mut rows =
            vec![vec![dead; region.width as usize * side]; region.height as usize * side];
        for (x, y) in cells(universe) {
            let (x, y) = (x - region.x, y - region.y);
            if (0..region.width as i64).contains(&x) && (0..region.height as i64).contains(&y) {
                for row in &mut rows[y as usize * side..][..side] {
                    row[x as usize * side..][..side].fill(live);
                }
            }
        }
        Self(rows)
    }

    /// Each row as signs, which stand for the colours of `legend`.
    fn drawn(&self, legend: &[(Rgb, char)]) -> Vec<String> {
        let sign = |pixel: &Rgb| legend.iter().find(|it| it.0 == *pixel).map_or('?', |it| it.1);
        self.0.iter().map(|row| row.iter().map(sign).collect()).collect()
    }
}

#[track_caller]
fn shown(sandbox: &Sandbox, arguments: &str) -> Image {
    sandbox.run(&format!("show {arguments} -o shown.png"));
    Image::from_png(&sandbox.read("shown.png"))
}

/// Each frame, and its delay in hundredths of a second.
fn frames(file: &[u8]) -> Vec<(Image, u16)> {
    let decoder = gif::Decoder::new(file).unwrap();
    let palette = decoder.global_palette().unwrap().to_vec();
    let image =
        |frame: &gif::Frame| Image::from_indices(&frame.buffer, frame.width.into(), &palette);
    decoder.into_iter().map(Result::unwrap).map(|frame| (image(&frame), frame.delay)).collect()
}

/// A sandbox with a glider, and with a board of one live cell and one dead.
fn with_patterns() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("glider.rle", "bo$2bo$3o!");
    sandbox.write("pair.json", "[[1,0]]");
    sandbox
}

#[test]
fn by_default_cells_are_yellow_on_blue_with_gaps() {
    let image = shown(&with_patterns(), "pair.json");
    let mut expected = vec![format!(".{}{}", "#".repeat(23), ".".repeat(24)); 24];
    expected[0] = ".".repeat(48);
    assert_eq!(image.drawn(&[(PALE_YELLOW, '#'), (NIGHT_BLUE, '.')]), expected);
}

#[test]
fn a_cell_has_exactly_the_size_asked_for_on_every_layout() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 1100x150 -o board.lgrid");
    sandbox.run("random --size 1100x150 --topology unbounded -o blocks.rle -o tree.mc");
    for file in ["board.lgrid", "blocks.rle", "tree.mc"] {
        let universe = sandbox.load(file);
        for (region, side) in [("-3,-70,1200x230", 1), ("61,5,70x66", 7), ("-1,-1,4x3", 300)] {
            let look = "--no-grid --live-color navy --dead-color #F00";
            let image =
                shown(&sandbox, &format!("{file} --region {region} --cell-size {side} {look}"));
            let expected = Image::of_cells(&universe, region.parse().unwrap(), side, NAVY, RED);
            assert!(image == expected, "{file} {region}");
        }
    }
}

#[test]
fn grid_lines_are_within_the_cell_size() {
    let sandbox = with_patterns();
    for (flags, expected) in [
        ("--cell-size 1 --grid=red", "#."),
        ("--cell-size 2 --grid=red", "++++ +#+."),
        ("--cell-size 4 --grid=red", "++++++++ +###+..+ +###+..+ ++++++++"),
        ("--cell-size 2 --grid", "???? ?#?."),
        ("--cell-size 2", "##.. ##.."),
        ("--cell-size 5", ".......... .####..... .####..... .####..... .####....."),
        ("--cell-size 5 --no-grid", "#####..... #####..... #####..... #####..... #####....."),
    ] {
        let image = shown(&sandbox, &format!("pair.json --live-color black {flags}"));
        let rows = image.drawn(&[(BLACK, '#'), (WHITE, '.'), (RED, '+')]);
        assert_eq!(rows.join(" "), expected, "{flags}");
    }
}

#[test]
fn one_colour_alone_gets_a_partner_that_stands_out() {
    let sandbox = with_patterns();
    for (flag, expected) in [
        ("--live-color black", [BLACK, WHITE]),
        ("--live-colour navy", [NAVY, WHITE]),
        ("--live-color red", [RED, NIGHT_BLUE]),
        ("--dead-color white", [BLACK, WHITE]),
        ("--dead-colour 000080", [PALE_YELLOW, NAVY]),
    ] {
        assert_eq!(
            shown(&sandbox, &format!("pair.json --cell-size 1 {flag}")).0,
            [expected],
            "{flag}"
        );
    }
}

#[test]
fn a_map_runs_from_the_dead_colour_to_the_live_one() {
    let squares = Universe::from_cells(&[(0, 0), (1, 0), (0, 1), (1, 1), (2, 0)]).unwrap();
    let style = Style::new().live_color(Color::rgb(0, 0, 0));
    let map = Picture::with_style(&squares, "0,0,6x2".parse().unwrap(), 3, 1, &style).unwrap();
    let mut file = Vec::new();
    map.write_png(&mut file).unwrap();
    let [full, quarter, empty] = Image::from_png(&file).0[0][..] else { panic!("not 3 pixels") };
    assert_eq!((full, empty), (BLACK, WHITE));
    assert!(quarter.iter().all(|level| (128..192).contains(level)), "{quarter:?}");
}

#[test]
fn a_gif_has_its_style_in_every_frame() {
    let sandbox = with_patterns();
    let look = "--cell-size 9 --no-grid --dead-color white --delay 250ms";
    sandbox.run(&format!("run glider.rle -g 4 --region -1,0,80x5 {look} -o a.gif"));
    let frames = frames(&sandbox.read("a.gif"));
    assert_eq!(frames.len(), 5);
    let mut glider = sandbox.load("glider.rle");
    for frame in frames {
        let expected = Image::of_cells(&glider, "-1,0,80x5".parse().unwrap(), 9, BLACK, WHITE);
        assert!(frame == (expected, 25), "generation {}", glider.generation());
        glider.step(1).unwrap();
    }
}

#[test]
fn a_delay_that_a_gif_cannot_have_is_rounded_with_a_warning() {
    let sandbox = with_patterns();
    for (flag, hundredths, warning) in [
        ("", 6, ""),
        ("--delay 20ms", 2, ""),
        ("--delay 1.15", 115, ""),
        ("--delay 34ms", 3, "a.gif: the delay is 30ms and not 34ms, since a GIF counts"),
        ("--delay 35ms", 4, "the delay is 40ms"),
        ("--delay 10ms", 2, "browsers slow down"),
        ("--delay 0", 2, "browsers slow down"),
        ("--delay 1h", 65535, "no longer one"),
    ] {
        let said = stderr(&sandbox.output(&format!("run glider.rle -q -g 1 {flag} -o a.gif"), ""));
        assert!(said.contains(warning) && said.is_empty() == warning.is_empty(), "{flag}: {said}");
        assert_eq!(frames(&sandbox.read("a.gif"))[1].1, hundredths, "{flag}");
    }
}

#[test]
fn a_picture_that_is_too_large_is_refused_before_any_stepping() {
    let sandbox = with_patterns();
    // None of these runs would ever end.
    let endless = "glider.rle --size 200 --topology torus --engine stripes -g 1e18 --every 1e15";
    for line in [
        "show glider.rle --size 200 --topology torus -g 1e18 -o a.png",
        &format!("run {endless} -o a.gif"),
    ] {
        sandbox.refuses(&format!("{line} --cell-size 400"), 1, &["80000x80000", "at most 65535"]);
        let over_budget = format!("{line} --cell-size 100 --memory 8M");
        sandbox.refuses(&over_budget, 1, &["--memory", "--cell-size of at most 5"]);
    }
    let vast = "show glider.rle --region 0,0,2^61x2^61 --cell-size 4e9 -o a.png";
    sandbox.refuses(vast, 1, &["leave out --cell-size", "smaller --region"]);
    assert_eq!(sandbox.files(), ["glider.rle", "pair.json"]);
    sandbox.run("show glider.rle --size 200 --cell-size 5 --memory 8M -o a.png");
}

#[test]
fn bad_flags_for_pictures_are_refused() {
    let sandbox = with_patterns();
    for (flags, mention) in [
        ("--cell-size 0", "at least 1"),
        ("--cell-size 2^32", "that large"),
        ("--live-color blak", "`blak` is not a colour"),
        ("--dead-color #12é45", "is not a colour"),
        ("--grid=transparent", "opaque"),
        ("--grid --no-grid", "--no-grid"),
    ] {
        sandbox.refuses(&format!("show glider.rle -o a.png {flags}"), 2, &[mention]);
    }
    for flag in [
        "--cell-size=2",
        "--live-color=red",
        "--dead-color=red",
        "--grid",
        "--no-grid",
        "--delay=1",
    ] {
        let mention = format!("{} is for -o FILE.gif", flag.split('=').next().unwrap());
        sandbox.refuses(&format!("run glider.rle -g 1 {flag} -o a.png"), 2, &[&mention]);
    }
}

#[test]
fn show_draws_in_text() {
    let sandbox = Sandbox::new();
    let caption = "Generation 0: 5 alive on the unbounded plane\n";
    assert_eq!(
        sandbox.pipe("show - --region 0,0,3x3", "bo$2bo$3o!"),
        format!(" ▀▄\n▀▀▀\n{caption}")
    );
    assert_eq!(sandbox.pipe("show - --region -1,1,3,2", "bo$2bo$3o!"), format!(" ▄▄\n{caption}"));
    let far = sandbox.pipe("show -", "o1099511627776bo!");
    assert_eq!(far.lines().next().unwrap().replace(' ', "").chars().count(), 2);
    assert_eq!(
        sandbox.pipe("show - --play -g 6 --every 2 --delay 0", "3o!").matches("Generation").count(),
        4
    );
}

#[test]
fn statistics_and_snapshots_agree_with_separate_runs() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 300 --topology torus -o zero.lgrid");
    sandbox.run("run zero.lgrid -g 5 -o soup.lgrid");
    for (every, snapshots) in [(1, ""), (7, ""), (300, ""), (250, "--snapshots gen-{:04}.lgrid")] {
        sandbox
            .run(&format!("run soup.lgrid -g 700 --every {every} --stats stats.csv {snapshots}"));
        let mut soup = sandbox.load("soup.lgrid");
        let mut expected = "generation,population\n".to_owned();
        for generation in (5..705).step_by(every).chain([705]) {
            soup.step(generation - soup.generation()).unwrap();
            expected += &format!("{generation},{}\n", soup.population());
            if !snapshots.is_empty() {
                soup.save(sandbox.path("expected.lgrid")).unwrap();
                sandbox.assert_same("expected.lgrid", &format!("gen-{generation:04}.lgrid"));
            }
        }
        assert_eq!(sandbox.text("stats.csv"), expected);
    }
    assert_eq!(
        sandbox.pipe("run - -g 99 --stop-when-stable --stats -", "2o$o!"),
        "generation,population\n0,3\n1,4\n2,4\n"
    );
}

#[test]
fn statistics_grow_during_a_run_and_continue_from_a_checkpoint() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 1024 --topology torus -o soup.lgrid");
    let options = "--engine stripes --checkpoint saved.lgrid --checkpoint-every 20ms --stats stats.csv --every 3";
    let mut child = sandbox.spawn(&format!("run soup.lgrid -g 1e15 {options}"));
    // How far the first checkpoint is depends on the machine.
    wait_until("there is a checkpoint past the second row", || {
        sandbox.path("saved.lgrid").exists() && sandbox.load("saved.lgrid").generation() > 3
    });
    let lines = sandbox.text("stats.csv").lines().count();
    signal(&child, Signal::KILL);
    child.wait().unwrap();
    assert!(lines > 2);

    let generations = sandbox.load("saved.lgrid").generation() + 500;
    sandbox.run(&format!("run soup.lgrid -g {generations} {options}"));
    sandbox.run(&format!("run soup.lgrid -g {generations} --stats expected.csv --every 3"));
    sandbox.assert_same("stats.csv", "expected.csv");
}

#[test]
fn a_failed_snapshot_does_not_lose_the_run() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("gen-2.rle")).unwrap();
    assert_failure(
        &sandbox.output("run - -g 9 --snapshots gen-{}.rle -o final.rle", "3o!"),
        1,
        &["gen-2.rle"],
    );
    assert_eq!(sandbox.load("final.rle").generation(), 9);
    sandbox.refuses("run final.rle -g 9 --every 2", 2, &["--stats"]);
    sandbox.refuses("run final.rle -g 9 --stats final.rle", 2, &["input"]);
    sandbox.refuses("run final.rle -g 1e6 -o long.gif", 2, &["--every 100"]);
}

#[test]
fn a_gif_shows_the_cells_of_every_frame() {
    let sandbox = Sandbox::new();
    sandbox.write("diehard.rle", "x = 8, y = 3\n6bo$2o$bo3b3o!");
    for board in ["", "--size 100000"] {
        let look = "--cell-size 1 --live-color red";
        sandbox.run(&format!("run diehard.rle {board} -g 130 {look} -o a.gif --stats s.csv"));
        let count = |(Image(rows), _): &(Image, u16)| {
            rows.iter().flatten().filter(|&&pixel| pixel == RED).count().to_string()
        };
        let shown: Vec<_> = frames(&sandbox.read("a.gif")).iter().map(count).collect();
        let rows = sandbox.text("s.csv");
        let alive: Vec<_> =
            rows.lines().skip(1).map(|row| row.split_once(',').unwrap().1).collect();
        assert_eq!(shown, alive);
    }
}

#[test]
fn playing_keeps_up_with_a_pattern_that_grows_at_the_speed_of_light() {
    let sandbox = Sandbox::new();
    for every in [1, 2, 5] {
        let line = format!("show - --rule B1/S012345678 --play -g 20 --every {every} --delay 0");
        let film = sandbox.pipe(&line, "3o!");
        let frames: Vec<_> = film.split("\x1b[H").skip(1).collect();
        assert_eq!(frames.len(), 20 / every + 1);
        for frame in frames {
            let drawn = frame.matches(['▀', '▄']).count() + 2 * frame.matches('█').count();
            let caption = frame.replace(',', "");
            assert!(caption.contains(&format!(": {drawn} alive")), "{drawn}: {frame}");
        }
    }
}
