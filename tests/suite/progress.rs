//! Progress, times and cancellation of the jobs other than stepping.

use std::io::{self, Write};
use std::time::Duration;

use lifegrid::{
    Activity, ErrorKind, Format, Loader, Monitor, Picture, Result, Universe, Workspace,
};

use crate::support::{Sandbox, assert_success, stderr};

fn watched_soup(size: &str, monitor: &Monitor) -> Universe {
    let workspace = Workspace::new().memory(48 << 20).monitor(monitor.clone());
    let mut soup =
        Universe::empty_in(size.parse().unwrap(), Default::default(), &workspace).unwrap();
    soup.randomize(0.3, 1).unwrap();
    soup
}

/// Calls a function at each write.
struct Spy<F>(F);

impl<F: FnMut()> Write for Spy<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn writing_reports_how_far_it_has_come_and_can_be_cancelled() {
    let monitor = Monitor::new();
    let soup = watched_soup("8192x4096", &monitor);
    for format in [Format::Lgrid, Format::Rle, Format::Macrocell, Format::Png, Format::Npy] {
        let mut seen = Vec::new();
        soup.write(format, Spy(|| seen.push(monitor.status().unwrap()))).unwrap();
        assert!(seen.iter().all(|job| job.activity() == Activity::Writing));
        assert!(seen.is_sorted_by_key(|job| (job.fraction(), job.bytes())), "{format}");
        assert!(seen.iter().any(|job| job.fraction().is_some_and(|it| it < 0.9)), "{format}");
        assert!(seen[seen.len() - 1].fraction() > Some(0.7), "{format}");

        let error = soup.write(format, Spy(|| monitor.cancel())).unwrap_err();
        assert_eq!((error.kind(), monitor.status().is_none()), (ErrorKind::Cancelled, true));
    }
}

#[test]
fn each_job_can_be_cancelled_and_leaves_the_next_alone() {
    let sandbox = Sandbox::new();
    let monitor = Monitor::new();
    let [mut soup, other] = [(); 2].map(|()| watched_soup("8192", &monitor));
    let cancel = |job: &mut (dyn FnMut() -> Result<()> + Send)| {
        // A job may end before the cancellation reaches it, and is then run again.
        let error = std::thread::scope(|scope| {
            let worker = scope.spawn(|| std::iter::repeat_with(&mut *job).find_map(Result::err));
            while !worker.is_finished() {
                monitor.cancel();
                std::thread::yield_now();
            }
            worker.join().unwrap()
        });
        assert_eq!(error.unwrap().kind(), ErrorKind::Cancelled);
        job().unwrap();
    };
    let loader = Loader::new().workspace(Workspace::new().monitor(monitor.clone()));
    for name in ["a.lgrid", "a.pbm"] {
        cancel(&mut || soup.save(sandbox.path(name)));
        cancel(&mut || loader.load(sandbox.path(name)).map(drop));
    }
    cancel(&mut || loader.clone().mapped(true).load(sandbox.path("a.lgrid")).map(drop));
    cancel(&mut || soup.diff(&other).map(drop));
    cancel(&mut || Picture::new(&soup, Picture::default_region(&soup), 99, 99).map(drop));
    cancel(&mut || soup.randomize(0.3, 1));
    assert_eq!(sandbox.files(), ["a.lgrid", "a.pbm"]);
    assert_eq!((&soup, &sandbox.load("a.lgrid")), (&other, &other));
}

#[test]
fn a_run_gives_the_times_of_reading_stepping_and_writing() {
    let sandbox = Sandbox::with_soup();
    let report = sandbox.json("run soup.lgrid -g 9 -o final.rle");
    for key in ["read_seconds", "seconds", "write_seconds"] {
        assert!(report[key].as_f64() > Some(0.0), "{key}");
    }
    assert_eq!(sandbox.json("run soup.lgrid -g 9")["write_seconds"], 0.0);
    let summary = stderr(&sandbox.output("run soup.lgrid -g 9 -o final.rle", ""));
    assert!(
        summary.contains("Reading took 0.") && summary.contains(" s, and writing "),
        "{summary}"
    );
}

#[test]
fn a_command_that_has_taken_a_while_ends_with_a_summary_unless_it_is_quiet() {
    let sandbox = Sandbox::new();
    sandbox.copy("data/glider.rle");
    let cases = [
        ("convert - out.rle", ", writing "),
        ("info -", ", counting "),
        ("diff - glider.rle", ", comparing "),
        ("show -", ", drawing "),
        ("convert - quiet.rle -q", ""),
    ];
    let children = cases.map(|(line, _)| {
        let (reader, mut writer) = io::pipe().unwrap();
        let mut command = sandbox.program(crate::support::BINARY, line);
        let piped = std::process::Stdio::piped;
        let child = command.stdin(reader).stdout(piped()).stderr(piped()).spawn().unwrap();
        // This is more than a pipe holds, so the command has started when it has been written.
        writer.write_all(&[b'\n'; 100_000]).unwrap();
        (child, writer)
    });
    std::thread::sleep(Duration::from_secs(1));
    for ((child, mut writer), (line, phase)) in children.into_iter().zip(cases) {
        writer.write_all(&sandbox.read("glider.rle")).unwrap();
        drop(writer);
        let output = child.wait_with_output().unwrap();
        assert_success(&output);
        let said = stderr(&output);
        assert_eq!(said.contains("Done in "), !phase.is_empty(), "{line}: {said}");
        assert!(said.contains(phase), "{line}: {said}");
    }
}

#[test]
#[ignore = "needs script, for a terminal"]
fn a_terminal_shows_a_long_read() {
    let sandbox = Sandbox::new();
    // The input goes on until the progress has been shown.
    let feed =
        "echo x = 0, y = 0; until grep -q reading screen; do echo 9b; sleep 0.01; done; echo o!";
    sandbox.write("job", format!("({feed}) | \"$LIFEGRID\" convert - out.rle"));
    assert_success(
        &sandbox.shell("TERM=xterm LIFEGRID=$0 timeout 60 script -qefc 'sh job' screen"),
    );
    let screen = sandbox.text("screen");
    assert!(screen.contains("reading standard input, ") && screen.contains("Done in"), "{screen}");
}

#[test]
fn bench_measures_formats_and_leaves_no_file() {
    let sandbox = Sandbox::new();
    let summary =
        sandbox.json("bench --files . --size 300x200 --rounds 1 --format raw,rle.zst -g 5");
    let [raw, packed] = &summary["results"].as_array().unwrap()[..] else { panic!("{summary}") };
    assert_eq!((&raw["bytes"], &packed["format"]), (&60_000.into(), &"rle.zst".into()));
    assert!(raw["write_seconds"].as_f64() > Some(0.0) && raw["read_seconds"].as_f64() > Some(0.0));
    assert!(sandbox.run("bench --files . --size 99 --rounds 1").contains("lgrid.zst"));
    sandbox.refuses("bench --files missing", 1, &["cannot write in `missing`"]);
    sandbox.refuses("bench --files . --format doc", 2, &["not a format"]);
    assert_eq!(sandbox.files(), [""; 0]);
}
