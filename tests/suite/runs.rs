//! `Run` and its observers, as a program of the user's meets them.

use std::sync::mpsc;
use std::time::Duration;

use lifegrid::{
    Animation, Checkpoint, Control, Engine, Error, ErrorKind, Event, Observer, Output, Progress,
    Result, Run, Sample, Sampling, Simulation, Size, Start, Statistics, Stop, Topology, Universe,
};
use rustix::process::Signal;

use crate::support::{Sandbox, assert_failure, signal, stderr, step_until_stable, wait_until};

fn soup() -> Universe {
    Universe::random(Size::new(200, 150).unwrap(), Topology::Torus, 0.4, 3).unwrap()
}

fn checkpoint(sandbox: &Sandbox) -> Checkpoint {
    Checkpoint::new(Output::create(sandbox.path("saved.lgrid")).unwrap()).unwrap()
}

/// Keeps all that it is told, and calls `react` with each sample.
struct Log<F> {
    sampling: Sampling,
    react: F,
    samples: Vec<(u64, u128)>,
    calls: Vec<String>,
}

impl<F: FnMut(&Sample<'_>) -> Result<()> + Send> Log<F> {
    fn new(sampling: Sampling, react: F) -> Self {
        Self { sampling, react, samples: Vec::new(), calls: Vec::new() }
    }
}

impl<F: FnMut(&Sample<'_>) -> Result<()> + Send> Observer for Log<F> {
    fn sampling(&self) -> Sampling {
        self.sampling
    }

    fn start(&mut self, start: &Start<'_>) -> Result<()> {
        self.calls.push(format!("start {} {:?} {}", start.first(), start.resumed(), start.goal()));
        Ok(())
    }

    fn observe(&mut self, sample: &Sample<'_>) -> Result<()> {
        self.samples.push((sample.generation(), sample.population()));
        (self.react)(sample)
    }

    fn notify(&mut self, event: &Event<'_>) -> Result<()> {
        match event {
            Event::Paused => {}
            Event::Failed(error) => self.calls.push(format!("failed: {error}")),
            other => self.calls.push(format!("{other:?}")),
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.calls.push("finish".into());
        Ok(())
    }
}

fn fail_at(generation: u64) -> impl FnMut(&Sample<'_>) -> Result<()> {
    move |sample| {
        if sample.generation() == generation {
            return Err(Error::new(ErrorKind::Invalid, "no"));
        }
        Ok(())
    }
}

#[test]
fn each_observer_sees_its_own_generations_on_every_engine() {
    let mut walker = soup();
    let mut populations = vec![walker.population()];
    for _ in 0..620 {
        walker.step(1).unwrap();
        populations.push(walker.population());
    }
    let samplings = [
        (Sampling::Population { every: 0 }, 1),
        (Sampling::Population { every: 7 }, 7),
        (Sampling::Population { every: 100 }, 100),
        (Sampling::Population { every: 301 }, 301),
        (Sampling::Cells { every: 50 }, 50),
        (Sampling::Cells { every: u64::MAX }, 620),
    ];
    for engine in [Engine::Auto, Engine::Stripes, Engine::Tiles] {
        let mut start = soup();
        start.set_generation(5);
        let mut logs = samplings.map(|(sampling, _)| Log::new(sampling, |_| Ok(())));
        let run = logs.iter_mut().fold(Run::new(620), Run::observer);
        let report = run.execute(&mut Simulation::new(start).engine(engine)).unwrap();
        assert_eq!((report.stop(), report.generation(), report.stepped()), (Stop::Goal, 625, 620));
        for (log, (_, every)) in logs.iter().zip(samplings) {
            let generations = (0..620).step_by(every).chain([620]);
            let expected: Vec<_> =
                generations.map(|age| (5 + age as u64, populations[age])).collect();
            assert_eq!(log.samples, expected, "{engine}, every {every}");
        }
    }
}

#[test]
fn a_failing_observer_ends_only_itself() {
    let mut failing = Log::new(Sampling::Population { every: 1 }, fail_at(3));
    let mut sound = Log::new(Sampling::Cells { every: 10 }, |_| Ok(()));
    let mut simulation = Simulation::new(soup());
    let run = Run::new(30).observer(&mut failing).observer(&mut sound);
    let report = run.execute(&mut simulation).unwrap();
    assert_eq!((failing.samples.len(), sound.samples.len()), (4, 4));
    assert_eq!(failing.calls, ["start 0 None 30"]);
    assert_eq!(sound.calls, ["start 0 None 30", "failed: no", "finish"]);
    assert_eq!(report.generation(), 30);
    assert_eq!(report.into_result().unwrap_err().to_string(), "no");
}

#[test]
fn an_observer_that_fails_at_once_keeps_the_run_from_starting() {
    let mut simulation = Simulation::new(soup());
    let failing = Log::new(Sampling::Cells { every: 1 }, fail_at(0));
    assert!(Run::new(30).observer(failing).execute(&mut simulation).is_err());
    assert_eq!(simulation.into_universe().unwrap(), soup());
}

#[test]
fn a_cancelled_run_is_saved_and_continues() {
    let sandbox = Sandbox::new();
    let control = Control::new();
    let mut cancelling = Log::new(Sampling::Cells { every: 40 }, |sample| {
        if sample.generation() == 80 {
            control.cancel();
        }
        Ok(())
    });
    let run = Run::new(200).checkpoint(checkpoint(&sandbox)).control(control.clone());
    let error = run.observer(&mut cancelling).execute(&mut Simulation::new(soup())).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Cancelled);
    assert_eq!(
        cancelling.calls,
        ["start 0 None 200", "Saving", "Saved { generation: 80, is_continued: true }"]
    );

    let mut log = Log::new(Sampling::Cells { every: 60 }, |_| Ok(()));
    let mut simulation = Simulation::new(soup());
    let run = Run::new(200).checkpoint(checkpoint(&sandbox).every(Duration::MAX));
    assert_eq!(run.observer(&mut log).execute(&mut simulation).unwrap().stepped(), 120);
    assert_eq!(
        log.calls,
        [
            "start 0 Some(80) 200",
            "Saving",
            "Saved { generation: 200, is_continued: true }",
            "finish"
        ]
    );
    assert_eq!(log.samples.iter().map(|sample| sample.0).collect::<Vec<_>>(), [120, 180, 200]);
    let mut direct = soup();
    direct.step(200).unwrap();
    assert_eq!(simulation.into_universe().unwrap(), direct);
}

#[test]
fn a_refused_checkpoint_leaves_the_simulation_as_it_was() {
    let sandbox = Sandbox::new();
    soup().save(sandbox.path("saved.lgrid")).unwrap();
    let mut simulation = Simulation::new(soup());
    let error = Run::new(9).checkpoint(checkpoint(&sandbox)).execute(&mut simulation).unwrap_err();
    assert_eq!(error.remedies(), [lifegrid::Remedy::ReplaceCheckpoint]);
    assert_eq!(simulation.into_universe().unwrap(), soup());
}

#[test]
fn progress_is_reported_while_the_run_is_busy() {
    let (sender, statuses) = mpsc::channel();
    let progress = Progress::new(Duration::from_millis(1), move |status| {
        let _ = sender.send(status);
    });
    // The run stands at generation 25 until that has been reported.
    let mut seen = None;
    let result = &mut seen;
    let waiting = Log::new(Sampling::Cells { every: 25 }, move |sample| {
        if sample.generation() == 25 {
            *result = statuses.iter().find(|status| status.generation() == 25);
        }
        Ok(())
    });
    let run = Run::new(100).observer(progress).observer(waiting);
    assert!(run.execute(&mut Simulation::new(soup())).unwrap().failures().is_empty());
    assert_eq!(seen.unwrap().fraction(), 0.25);
    assert!(seen.unwrap().time_left().is_some());
}

#[test]
fn a_closed_pipe_ends_a_run_only_if_nothing_else_is_to_be_written() {
    let sandbox = Sandbox::new();
    sandbox.run("random --size 64 --topology torus -o soup.lgrid");
    let script = "run() { { \"$0\" run soup.lgrid --engine stripes --stats - -q \"$@\"; echo $? >&2; } | head -n 1; }
        run -g 1e15; run -g 1e5 -o final.rle";
    let output = sandbox.shell(script);
    assert_eq!(stderr(&output), "0\n0\n");
    assert_eq!(sandbox.load("final.rle").generation(), 100_000);
}

#[test]
fn a_cancelled_run_says_if_its_checkpoint_was_not_saved() {
    let sandbox = Sandbox::new();
    let control = Control::new();
    let blocking = Log::new(Sampling::Cells { every: 5 }, |sample| {
        if sample.generation() == 5 {
            std::fs::create_dir(sandbox.path("saved.lgrid"))?;
            control.cancel();
        }
        Ok(())
    });
    let run = Run::new(99).checkpoint(checkpoint(&sandbox)).control(control.clone());
    let error = run.observer(blocking).execute(&mut Simulation::new(soup())).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Io, "{error}");
}

#[test]
fn an_observer_of_populations_never_gets_cells() {
    for every in [1, 1000] {
        let mut log = Log::new(Sampling::Population { every }, |sample| {
            assert!(sample.universe().is_err() && sample.bounding_box().is_err());
            Ok(())
        });
        assert_eq!(
            Run::new(2).observer(&mut log).execute(&mut Simulation::new(soup())).unwrap().stepped(),
            2
        );
        assert!(log.samples.len() >= 2);
    }
}

#[test]
fn a_recording_cannot_serve_a_second_run() {
    let sandbox = Sandbox::new();
    let output = |name| Output::create(sandbox.path(name)).unwrap();
    let observers: [Box<dyn Observer>; 3] = [
        Box::new(Statistics::new(output("stats.csv")).unwrap()),
        Box::new(Animation::new(output("soup.gif"))),
        Box::new(Progress::new(Duration::MAX, |_| {})),
    ];
    for mut observer in observers {
        let mut simulation = Simulation::new(soup());
        assert!(Run::new(2).observer(&mut observer).execute(&mut simulation).is_ok());
        let error = Run::new(2).observer(observer).execute(&mut simulation).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
    }
    assert_eq!(sandbox.text("stats.csv").lines().count(), 4);
}

#[test]
fn death_is_noticed_in_a_run_of_no_generations() {
    assert_eq!(step_until_stable(&mut Simulation::new(Universe::unbounded()), 0), Some(1));
    assert_eq!(step_until_stable(&mut Simulation::new(soup()), 0), None);
}

#[test]
fn flags_that_clash_are_refused_before_the_input_is_opened() {
    let sandbox = Sandbox::new();
    sandbox.refuses("run missing.rle -g 1e6 -o a.gif", 2, &["--every 100"]);
    sandbox.refuses("run missing.rle -g 1 -o a.gif --checkpoint c.lgrid", 2, &["--snapshots"]);
    sandbox.refuses("run missing.rle -g 1 --stats s.csv.gz", 2, &["compressed"]);
    assert_eq!(sandbox.files(), [""; 0]);
}

#[test]
fn playing_ends_when_its_pipe_closes() {
    let script =
        "{ echo '3o!' | \"$0\" show - --play -g 1e15 --delay 0; echo $? >&2; } | head -n 1";
    assert_eq!(stderr(&Sandbox::new().shell(script)), "0\n");
}

#[test]
fn the_end_of_the_coordinates_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("far.rle", "#CXRLE Pos=4611686018427387700,0\nx = 3, y = 3\nbo$2bo$3o!");
    sandbox.refuses("run far.rle -g 5000", 1, &["end of the coordinates"]);
}

#[test]
fn a_run_whose_last_save_fails_does_not_promise_to_continue() {
    let sandbox = Sandbox::new();
    soup().save(sandbox.path("soup.lgrid")).unwrap();
    let child = sandbox.spawn("run soup.lgrid -g 1e15 --engine stripes --checkpoint saved.lgrid --stats s.csv --every 1e14");
    // The first row is written once the run has started, and signals cancel it.
    wait_until("the run has started", || {
        std::fs::read_to_string(sandbox.path("s.csv")).is_ok_and(|rows| rows.lines().count() == 2)
    });
    std::fs::create_dir(sandbox.path("saved.lgrid")).unwrap();
    signal(&child, Signal::TERM);
    let output = child.wait_with_output().unwrap();
    assert_failure(&output, 1, &["saved.lgrid", "cannot replace", &sandbox.kept()]);
    assert!(!stderr(&output).contains("continue"), "{}", stderr(&output));
}

#[test]
fn a_panic_in_the_progress_function_is_a_failure_of_that_observer() {
    let (sender, dropped) = mpsc::channel::<()>();
    let progress = Progress::new(Duration::ZERO, move |_| {
        let _held = &sender;
        panic!("on purpose");
    });
    // The run waits until the panic has dropped the function.
    let waiting = Log::new(Sampling::Cells { every: 9 }, move |_| {
        assert!(dropped.recv().is_err());
        Ok(())
    });
    let run = Run::new(9).observer(progress).observer(waiting);
    let report = run.execute(&mut Simulation::new(soup())).unwrap();
    assert_eq!((report.generation(), report.failures().len()), (9, 1));
}

#[test]
fn many_short_runs_get_an_engine_that_pays_only_in_a_long_one() -> Result<()> {
    let mut gun = Simulation::new(Universe::load("data/gosper-gun.rle")?);
    let reports = (0..20_000).map(|_| Run::new(1).execute(&mut gun));
    let engines = reports.map(|it| Ok(it?.engine())).collect::<Result<Vec<_>>>()?;
    assert_ne!(engines[0], Engine::HashLife);
    assert!(engines.contains(&Engine::HashLife));
    Ok(())
}
