//! Running the binary in a directory of its own.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};

use lifegrid::{Loader, Run, Simulation, Universe};
use proptest::test_runner::{Config, RngSeed};
use rustix::process::Signal;
use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_lifegrid");

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1970), failure_persistence: None, ..Config::default() }
}

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The formats in which any board can be written.
pub fn general_formats() -> impl Iterator<Item = &'static lifegrid::Format> {
    lifegrid::Format::ALL.iter().filter(|it| it.is_writable() && **it != lifegrid::Format::Apgcode)
}

pub fn cells(universe: &Universe) -> Vec<(i64, i64)> {
    let mut cells = Vec::new();
    universe.for_each_live_cell(|x, y| cells.push((x, y)));
    cells
}

/// Steps at most `generations`, and returns the period if it stopped on a cycle.
pub fn step_until_stable(simulation: &mut Simulation, generations: u64) -> Option<u64> {
    Run::new(generations).stop_when_stable().execute(simulation).unwrap().stop().period()
}

/// What was doubtful in the file that `universe` came from.
pub fn doubts(universe: &Universe) -> Vec<String> {
    universe.warnings().iter().map(ToString::to_string).collect()
}

/// A board as rows of `.` and `#` between slashes.
pub fn drawn(board: &Universe) -> String {
    let width = board.size().expect("a board").width() as usize;
    let signs: Vec<_> =
        board.to_bytes().unwrap().iter().map(|&cell| b".#"[cell as usize]).collect();
    String::from_utf8(signs.chunks(width).collect::<Vec<_>>().join(&b'/')).unwrap()
}

/// The library's form of the command's `flags` for reading, each followed by its value.
pub fn loader_with(flags: &[&str]) -> Loader {
    flags.chunks(2).fold(Loader::new(), |loader, flag| match *flag {
        ["--from", format] => loader.format(format.parse().unwrap()),
        ["--size", size] => loader.size(size.parse().unwrap()),
        ["--alive", sign] => loader.alive(sign),
        ["--skip-lines", count] => loader.skip_lines(count.parse().unwrap()),
        ["--at", place] => {
            let (x, y) = place.split_once(',').unwrap();
            loader.at(x.parse().unwrap(), y.parse().unwrap())
        }
        _ => panic!("{flag:?} is no flag for reading"),
    })
}

pub fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into()
}

#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(120), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// The tests may have been started with signals ignored, which children would inherit. A signal that
/// has a handler starts afresh in them, and this handler does what the default would.
fn heed_signals() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        for signal in [Signal::INT, Signal::HUP] {
            let always = Arc::new(AtomicBool::new(true));
            signal_hook::flag::register_conditional_default(signal.as_raw(), always).unwrap();
        }
    });
}

/// A temporary directory. Command lines are split at spaces.
pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        heed_signals();
        Self(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap())
    }

    /// A sandbox with `soup.lgrid`, a torus of 2048 cells a side.
    pub fn with_soup() -> Self {
        let sandbox = Self::new();
        sandbox.run("random --size 2048 --topology torus -o soup.lgrid");
        sandbox
    }

    /// The names of the temporary files.
    pub fn temporaries(&self) -> Vec<String> {
        self.files().into_iter().filter(|name| name.starts_with(".lifegrid-")).collect()
    }

    /// The one file whose name starts with `kept-`.
    #[track_caller]
    pub fn kept(&self) -> String {
        let kept: Vec<_> =
            self.files().into_iter().filter(|name| name.starts_with("kept-")).collect();
        assert_eq!(kept.len(), 1, "{:?}", self.files());
        kept[0].clone()
    }

    /// Starts a `run` that stands still at its first generation, with its input loaded and its files
    /// claimed, until it is [released](Held::release). It is started by `launcher`, such as `nohup`.
    pub fn hold(&self, launcher: &str, line: &str) -> Held {
        // The run waits in a snapshot that is a named pipe, and that is more than a pipe can take.
        let directory = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let pipe = directory.path().join("0.pbm");
        assert!(self.program("mkfifo", "").arg(&pipe).status().unwrap().success());
        let mut command = self.program("env", launcher);
        command.arg(BINARY).args(line.split_whitespace()).args(["--every", "1e18", "--snapshots"]);
        command.arg(directory.path().join("{}.pbm"));
        let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut held = Held { child, pipe: None, _directory: directory };
        let opening = std::thread::spawn(move || fs::File::open(pipe));
        wait_until("the run has started", || {
            assert!(held.child.try_wait().unwrap().is_none(), "{line}: it ended too soon");
            opening.is_finished()
        });
        held.pipe = Some(opening.join().unwrap().unwrap());
        held
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    /// Copies a file of the repository here, under its own name.
    pub fn copy(&self, path: &str) {
        fs::copy(in_repository(path), self.path(path.rsplit('/').next().unwrap())).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn load(&self, name: &str) -> Universe {
        Universe::load(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn assert_same(&self, first: &str, second: &str) {
        assert!(self.read(first) == self.read(second), "{first} and {second} differ");
    }

    /// The names in the directory, hidden ones too, in order.
    pub fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn program(&self, program: &str, line: &str) -> Command {
        let mut command = Command::new(program);
        command.args(line.split_whitespace()).current_dir(self.0.path()).stdin(Stdio::null());
        command
    }

    pub fn spawn(&self, line: &str) -> Child {
        self.program(BINARY, line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    pub fn output(&self, line: &str, stdin: impl AsRef<[u8]>) -> Output {
        assert_cmd::Command::from_std(self.program(BINARY, line))
            .write_stdin(stdin.as_ref())
            .output()
            .unwrap()
    }

    /// Runs a shell script in which `$0` is the binary.
    pub fn shell(&self, script: &str) -> Output {
        self.program("sh", "-c").args([script, BINARY]).output().unwrap()
    }

    /// Runs a command that must succeed, and returns its standard output.
    #[track_caller]
    pub fn pipe(&self, line: &str, stdin: impl AsRef<[u8]>) -> String {
        let output = self.output(line, stdin);
        assert!(output.status.success(), "{line}: {}", stderr(&output));
        String::from_utf8_lossy(&output.stdout).into()
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        self.pipe(line, "")
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json"))).unwrap()
    }

    /// Runs a command that must fail with `status` and mention each of `mentions`.
    #[track_caller]
    pub fn refuses(&self, line: &str, status: i32, mentions: &[&str]) {
        assert_failure(&self.output(line, ""), status, mentions);
    }
}

/// See [`Sandbox::hold`].
pub struct Held {
    pub child: Child,
    pipe: Option<fs::File>,
    _directory: tempfile::TempDir,
}

impl Held {
    /// Lets the run go on, and waits for its end.
    pub fn release(self) -> Output {
        std::io::copy(&mut self.pipe.unwrap(), &mut std::io::sink()).unwrap();
        self.child.wait_with_output().unwrap()
    }
}

#[track_caller]
pub fn assert_success(output: &Output) {
    assert!(output.status.success(), "{}", stderr(output));
}

#[track_caller]
pub fn assert_failure(output: &Output, status: i32, mentions: &[&str]) {
    assert_eq!(output.status.code(), Some(status), "{}", stderr(output));
    assert_mentions(output, mentions);
}

#[track_caller]
pub fn assert_killed(output: &Output, signal: Signal, mentions: &[&str]) {
    assert_eq!(output.status.signal(), Some(signal.as_raw()), "{}", stderr(output));
    assert_mentions(output, mentions);
}

#[track_caller]
fn assert_mentions(output: &Output, mentions: &[&str]) {
    let message = stderr(output);
    for mention in mentions {
        assert!(message.contains(mention), "{mention:?} is not in: {message}");
    }
}

pub fn signal(child: &Child, signal: Signal) {
    rustix::process::kill_process(rustix::process::Pid::from_child(child), signal).unwrap();
}
