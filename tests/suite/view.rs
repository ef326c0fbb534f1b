//! `lifegrid view` in a real pseudo-terminal, whose screen a terminal emulator reads.

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rustix::process::Signal;
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{LocalModes, Winsize, tcgetattr, tcsetwinsize};

use crate::support::{BINARY, Sandbox, cells, signal, wait_until};

struct Session {
    child: Child,
    keyboard: File,
    /// The other end stays open, so that its modes can be read when the viewer has gone.
    device: File,
    emulator: Arc<Mutex<vt100::Parser>>,
}

impl Session {
    /// Starts `view` on 60 columns and 21 rows, which leaves 40 dots down.
    fn start(sandbox: &Sandbox, line: &str) -> Self {
        Self::with_input(sandbox, line, None)
    }

    fn with_input(sandbox: &Sandbox, line: &str, input: Option<&str>) -> Self {
        let keyboard =
            openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
        grantpt(&keyboard).and_then(|()| unlockpt(&keyboard)).unwrap();
        let name = ptsname(&keyboard, Vec::new()).unwrap();
        let flags =
            rustix::fs::OFlags::RDWR | rustix::fs::OFlags::NOCTTY | rustix::fs::OFlags::CLOEXEC;
        let device = File::from(rustix::fs::open(name, flags, rustix::fs::Mode::empty()).unwrap());
        tcsetwinsize(&device, size(60, 21)).unwrap();
        let redirection = input.map_or(String::new(), |name| format!("< {name}"));
        let end = || Stdio::from(device.try_clone().unwrap());
        let mut command = sandbox.program("setsid", "-c sh -c");
        command.args([&format!("exec \"$0\" view {line} {redirection}"), BINARY]);
        command.env("TERM", "xterm").env("COLORTERM", "truecolor").env_remove("NO_COLOR");
        let child = command.stdin(end()).stdout(end()).stderr(end()).spawn().unwrap();

        let keyboard = File::from(keyboard);
        let emulator = Arc::new(Mutex::new(vt100::Parser::new(21, 60, 0)));
        let (mut output, shared) = (keyboard.try_clone().unwrap(), emulator.clone());
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = output.read(&mut bytes) {
                shared.lock().unwrap().process(&bytes[..count]);
            }
        });
        let session = Self { child, keyboard, device, emulator };
        session.see(" alive");
        session
    }

    fn press(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }

    fn resize(&self, columns: u16, rows: u16) {
        // The emulator cannot be as small as a terminal can.
        self.emulator.lock().unwrap().screen_mut().set_size(rows.max(2), columns.max(2));
        tcsetwinsize(&self.device, size(columns, rows)).unwrap();
    }

    fn screen(&self) -> vt100::Screen {
        self.emulator.lock().unwrap().screen().clone()
    }

    #[track_caller]
    fn see(&self, text: &str) {
        wait_until(&format!("the screen says {text:?}"), || {
            self.screen().contents().contains(text)
        });
    }

    /// Waits until these are the live dots, in half blocks.
    #[track_caller]
    fn see_dots(&self, mut expected: Vec<(i64, i64)>) {
        expected.sort_unstable();
        wait_until(&format!("the screen shows {expected:?}"), || {
            let mut dots = Vec::new();
            for (row, line) in (0..20).zip(self.screen().rows(0, 60)) {
                for (x, character) in (0..).zip(line.chars()) {
                    dots.extend("▀█".contains(character).then_some((x, 2 * row)));
                    dots.extend("▄█".contains(character).then_some((x, 2 * row + 1)));
                }
            }
            dots.sort_unstable();
            dots == expected
        });
    }

    /// Waits for the end, which must leave the terminal as it was.
    #[track_caller]
    fn end(&mut self) -> ExitStatus {
        wait_until("the viewer has ended", || self.child.try_wait().unwrap().is_some());
        wait_until("the screen is given back", || {
            let screen = self.screen();
            let has_mouse = screen.mouse_protocol_mode() != vt100::MouseProtocolMode::None;
            !screen.alternate_screen()
                && !screen.hide_cursor()
                && !screen.bracketed_paste()
                && !has_mouse
        });
        let modes = tcgetattr(&self.device).unwrap().local_modes;
        assert!(modes.contains(LocalModes::ECHO | LocalModes::ICANON | LocalModes::ISIG));
        self.child.wait().unwrap()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _it_has_usually_ended = self.child.kill();
    }
}

fn size(ws_col: u16, ws_row: u16) -> Winsize {
    Winsize { ws_row, ws_col, ws_xpixel: 0, ws_ypixel: 0 }
}

fn gun_at(sandbox: &Sandbox, generation: u64, (dx, dy): (i64, i64)) -> Vec<(i64, i64)> {
    let mut gun = sandbox.load("gosper-gun.rle");
    gun.step(generation).unwrap();
    cells(&gun.region(lifegrid::Rect { x: -dx, y: -dy, width: 60, height: 40 }).unwrap())
}

#[test]
fn it_steps_pans_and_goes_to_any_generation() {
    let sandbox = Sandbox::new();
    sandbox.copy("data/gosper-gun.rle");
    let mut view = Session::start(&sandbox, "gosper-gun.rle --region 0,0,60x40");
    view.see_dots(gun_at(&sandbox, 0, (0, 0)));
    view.press("]]]n[n");
    view.see_dots(gun_at(&sandbox, 12, (0, 0)));
    view.see("step 4");
    view.press("\x1b[Dk");
    view.see_dots(gun_at(&sandbox, 12, (8, 5)));
    // A drag from column 10 and row 10 to column 13 and row 11.
    view.press("\x1b[<0;10;10M\x1b[<32;13;11M\x1b[<0;13;11m");
    view.see_dots(gun_at(&sandbox, 12, (11, 7)));

    view.press("g1e15\r");
    view.see_dots(gun_at(&sandbox, 10u64.pow(15), (11, 7)));
    view.press("f");
    view.see(" 1:6.4e12 ");
    view.press("0g5e14\r");
    view.see_dots(gun_at(&sandbox, 5 * 10u64.pow(14), (0, 0)));
    view.press("g7\r");
    view.see_dots(gun_at(&sandbox, 7, (0, 0)));
    view.press("gsoon\r");
    view.see("expected a whole number");
    view.press("?");
    view.see("double or halve the step");
    view.press("xq");
    assert!(view.end().success());
    view.see("Left at generation 7, with --region=0,0,60x40");
}

#[test]
fn it_zooms_from_single_cells_to_all_the_coordinates() {
    let sandbox = Sandbox::new();
    sandbox.write("cell.rle", "o!");
    let mut view = Session::start(&sandbox, "cell.rle --region=-30,-20,60x40");
    view.see_dots(vec![(30, 20)]);
    view.press("+");
    view.see_dots(vec![(30, 20), (31, 20), (30, 21), (31, 21)]);
    view.press(&"-".repeat(70));
    view.see("1:1.2e18");
    view.see("paused");
    view.see_dots(vec![(30, 20)]);
    view.press("0b");
    wait_until("there is braille", || view.screen().contents().contains('\u{281B}'));
    // The wheel goes down.
    view.press("\x1b[<65;31;11M");
    wait_until("there is one dot", || view.screen().contents().contains('\u{2801}'));
}

#[test]
fn states_have_colours_and_a_stream_can_be_gone_back_to() {
    let sandbox = Sandbox::new();
    sandbox.write("row.rle", "#CXRLE Gen=5\nx = 3, y = 1, rule = 345/2/4\nABC!");
    let mut view = Session::with_input(&sandbox, "- --region 0,0,60x40", Some("row.rle"));
    view.see_dots(vec![(0, 0), (1, 0), (2, 0)]);
    let colors = [0, 1, 2].map(|x| view.screen().cell(0, x).unwrap().fgcolor());
    assert!(colors[0] != colors[1] && colors[1] != colors[2] && colors[0] != colors[2]);
    view.press("nn");
    view.see_dots(vec![(0, 0)]);
    view.press("g6\r");
    view.see_dots(vec![(0, 0), (1, 0)]);
    view.press("g4\r");
    view.see("the input starts at generation 5");
}

#[test]
fn it_saves_the_state_and_the_view_and_replaces_nothing_unasked() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 500 --topology torus -o soup.lgrid");
    sandbox.run("run soup.lgrid -g 9 -o expected.lgrid");
    sandbox.run("convert expected.lgrid expected.csv --region 5,6,60x40");
    sandbox.write("taken.rle", "precious");
    let mut view = Session::start(&sandbox, "soup.lgrid --region 5,6,60x40 --every 9 --memory 16K");
    view.press("n");
    view.see("Gen 9 ");
    for (keys, said) in [
        ("s\r", "as gen-9.lgrid"),
        ("v\r", "as view-9.png"),
        ("vpart.csv\r", "as part.csv"),
        ("snotes.doc\r", "its extension"),
        ("snowhere/a.rle\r", "nowhere/a.rle"),
        ("staken.rle\r", "Replace taken.rle?"),
        ("\r?", "these keys"),
        // A paste is no keys, and in an answer it has no Enter.
        ("x\x1b[200~sa.rle\r\x1b[201~s\x1b[200~taken\rb\x1b[201~.rle\r", "Replace taken.rle?"),
    ] {
        view.press(keys);
        view.see(said);
    }
    assert_eq!(sandbox.text("taken.rle"), "precious");
    view.press("yes\r");
    view.see("as taken.rle");
    view.press("q");
    assert!(view.end().success());
    sandbox.assert_same("gen-9.lgrid", "expected.lgrid");
    sandbox.assert_same("part.csv", "expected.csv");
    assert_eq!(sandbox.load("taken.rle"), sandbox.load("expected.lgrid"));
    sandbox.run("show expected.lgrid --region 5,6,60x40 -o expected.png");
    sandbox.assert_same("view-9.png", "expected.png");
    let files = sandbox.files();
    assert_eq!(files.len(), 8, "{files:?}");
}

#[test]
fn the_view_of_a_board_ends_at_its_edges() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 20x30 -o soup.csv");
    let mut view = Session::start(&sandbox, "soup.csv --region=-9,-5,60x40");
    view.press("vall.csv\r");
    view.see("as all.csv");
    view.press("HHvnone.csv\r");
    view.see("none of the board");
    view.press("0q");
    assert!(view.end().success());
    view.see("--region=0,0,20x30");
    sandbox.assert_same("all.csv", "soup.csv");
}

#[test]
fn long_work_is_not_lost_unasked() {
    let sandbox = Sandbox::with_soup();
    let mut view = Session::start(&sandbox, "soup.lgrid --engine stripes --every 1e15 --play");
    view.see("gen/s");
    std::thread::sleep(Duration::from_secs(14));
    // Saving the view saves no state.
    view.press("vpart.rle\rq");
    view.see("Quit, and lose");
    view.press("\rg0\r");
    view.see("Go back, and lose");
    view.press("y\r");
    view.see("Gen 0 ");
    view.press("q");
    assert!(view.end().success());
}

#[test]
fn it_answers_during_an_endless_step_and_survives_any_window() {
    let sandbox = Sandbox::with_soup();
    let mut view = Session::start(&sandbox, "soup.lgrid --engine stripes --every 1e15 --play");
    view.see("gen/s");
    view.press("?");
    view.see("play or pause");
    for (columns, rows) in [(1, 1), (3, 2), (0, 0), (200, 3), (100, 30)] {
        view.resize(columns, rows);
        view.press("xb+h?");
    }
    view.press("x ");
    view.see("paused  ?");
    assert!(view.screen().rows(0, 100).nth(29).unwrap().starts_with("Gen"));
    view.press(" \x03");
    assert_eq!(view.end().signal(), Some(Signal::INT.as_raw()));
}

#[test]
fn a_signal_or_a_failed_step_leaves_the_terminal_whole() {
    let sandbox = Sandbox::new();
    sandbox.write("filling.rle", "x = 1, y = 1, rule = B0/S\no!");
    let mut view = Session::start(&sandbox, "filling.rle --play");
    view.see("would fill the unbounded plane");
    signal(&view.child, Signal::TERM);
    assert_eq!(view.end().signal(), Some(Signal::TERM.as_raw()));
}

#[test]
fn without_a_terminal_it_names_show() {
    Sandbox::new().refuses("view missing.rle", 2, &["terminal", "lifegrid show"]);
}
